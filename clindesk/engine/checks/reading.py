"""The findings of reading that bear on a set-up. One that cannot change its answer asks nothing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clindesk.engine.checks.scales import conversions
from clindesk.engine.data.roles import Roles
from clindesk.engine.spec.plan import Plan
from clindesk.findings import Finding, about_cells
from clindesk.tables.cleaning.column_steps import written_in
from clindesk.tables.parsing.numbers import parse_number
from clindesk.tables.parsing.words import unit_key
from clindesk.tables.table import Column, Table

_FEW_CELLS = 0.02  # of a predictor's


def columns_used(table: Table, roles: Roles) -> set[str]:
    """The names of the columns that have a role, and of those that they were made from."""
    scores = (score.column for score in roles.existing_scores)
    found = map(table.find, (roles.outcome, *roles.taken, *roles.predictors, *scores))
    return {name for column in found if column for name in column.lineage}


def reading_findings(table: Table, plan: Plan, unused_too: bool = False) -> Iterator[Finding]:
    roles = replace(plan.roles, predictors=()) if plan.markers_only else plan.roles
    used = columns_used(table, roles)
    for finding in table.findings:
        column = table.find(finding.columns[0]) if finding.columns else None
        if column is None:
            yield finding
        elif used.intersection(finding.columns):
            if finding.definition is about_cells.MIXED_UNITS:
                yield from _with_conversions(finding, column)
            else:
                slight = column.name != roles.outcome and _is_slight(finding, column)
                yield _as_note(finding) if slight else finding
        elif finding.definition is about_cells.MIXED_COLUMN and column.kind == "text":
            yield finding  # it was left out for that very reason
        elif unused_too or column.kind not in ("number", "category"):
            yield _as_note(finding)


def _as_note(finding: Finding) -> Finding:
    return replace(finding, severity="note") if finding.is_question else finding


def _is_slight(finding: Finding, column: Column) -> bool:
    """A misspelling never is: however rare, it has a line in Table 1 and a ratio of its own."""
    return finding.definition is about_cells.EMPTY_OR_NO and (
        column.missing < _FEW_CELLS * len(column.values)
    )


def _with_conversions(finding: Finding, column: Column) -> Iterator[Finding]:
    """The finding with the conversions on offer; nothing if a step has converted every odd cell."""
    numbers = filter(None, map(parse_number, set(column.unreadable_texts)))
    units = {unit_key(number.unit): number.unit for number in sorted(numbers) if number.unit}
    usual, found, cells = np.log(column.values[column.values > 0]), [], 0
    for unit in units.values():
        values = np.array(list(written_in(column, unit).values()))
        cells += len(values)
        if len(usual) and (values > 0).any():
            odd = np.log(values[values > 0])
            found += [[*each, unit] for each in conversions(column.name, odd, usual)]
    if cells:
        finding = replace(finding, details={**finding.details, "conversions": found})
        yield _as_note(finding) if cells < _FEW_CELLS * len(column.values) else finding
