"""Keeps the counts in the records of mends true when a study's rows change."""

from collections.abc import Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from clindesk.engine.checks.mendable import duplicate_rows, repeated_patients
from clindesk.findings import Finding
from clindesk.findings.remedies import AddStep, GroupBy, KeepCopiesTogether
from clindesk.study.study import Study
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import DeclareMissing, step_for
from clindesk.tables.table import Table
from clindesk.text import InputError

# Counting builds the table again, and every change to the set-up asks for the counts.
_emptied: WeakKeyDictionary[Table, dict[DeclareMissing, int]] = WeakKeyDictionary()


def recounted(study: Study) -> tuple[Finding, ...]:
    """The records of its mends, for its present rows. One that mends none of them is dropped."""
    assert study.plan is not None
    table, roles, records = study.table, study.plan.roles, study.plan.mended
    emptied = _cells_emptied(study, [step for step in map(_emptying, records) if step])

    def afresh(record: Finding) -> Iterator[Finding]:
        if isinstance(record.mend, KeepCopiesTogether):
            yield from duplicate_rows(table, roles)
        elif isinstance(record.mend, GroupBy):
            found = repeated_patients(table, replace(roles, group=None))
            yield from (each for each in found if each.columns == record.columns)
        elif not (step := _emptying(record)) or step not in emptied:
            yield record
        elif emptied[step]:
            yield replace(record, details={**record.details, "rows": emptied[step]})

    return tuple(each for record in records for each in afresh(record))


def _emptying(record: Finding) -> DeclareMissing | None:
    step = step_for(record.mend) if isinstance(record.mend, AddStep) else None
    return step if isinstance(step, DeclareMissing) and "rows" in record.details else None


def _cells_emptied(study: Study, steps: list[DeclareMissing]) -> dict[DeclareMissing, int]:
    """For each step, the cells that would not be empty without it."""
    table, counts = study.table, _emptied.setdefault(study.table, {})
    while tried := {step.column: step for step in steps if step not in counts}:
        others = tuple(step for step in study.recipe.steps if step not in tried.values())
        try:
            bare = build_table(study.sheet, replace(study.recipe, steps=others))
        except InputError:  # a later step needs one of them
            break
        for name, step in tried.items():
            empty = table.file_rows[np.isnan(table.column(name).values)]
            filled = bare.file_rows[~np.isnan(bare.column(name).values)]
            counts[step] = int(np.isin(empty, filled).sum())
    return counts
