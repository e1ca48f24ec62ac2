"""Checks whose findings may be mended. They need no dataset, which a mend may first allow."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.checks.reading import columns_used
from clindesk.engine.checks.values import suspect_values
from clindesk.engine.data.copies import originals
from clindesk.engine.data.dataset import patient_numbers
from clindesk.engine.data.proposals.follow_up import plain_deaths, reads_as_alive, reads_as_death
from clindesk.engine.data.proposals.guesses import unknown_classes
from clindesk.engine.data.proposals.patients import grouping_columns
from clindesk.engine.data.proposals.roles import MAX_CLASSES
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.data.target import find_class
from clindesk.findings import Finding, about_setup
from clindesk.findings.about_follow_up import STATUS_CENSORED
from clindesk.tables.table import Table
from clindesk.text import Severity


def mendable_findings(table: Table, roles: Roles) -> Iterator[Finding]:
    yield from unclear_outcomes(table, roles)
    # A code is declared in the file's own column, whatever was then made from it.
    measured = columns_used(table, roles) - {roles.outcome, roles.group, roles.centre, roles.date}
    yield from suspect_values(c for c in table.columns if {c.name} == c.lineage <= measured)
    yield from repeated_patients(table, roles)
    if not roles.copies_together:
        yield from duplicate_rows(table, roles)


def _with_outcome(table: Table, roles: Roles) -> np.ndarray:
    return np.flatnonzero(~np.isnan(table.column(roles.outcome).values))


def unclear_outcomes(table: Table, roles: Roles) -> Iterator[Finding]:
    """Classes that mean "not known" or, with follow-up, statuses that may not be censoring."""
    labels, codes = table.column(roles.outcome).as_classes()
    if len(labels) > MAX_CLASSES:
        return
    given = (roles.positive, *(roles.timing.competing if roles.timing else ()))
    named = {find_class(labels, name) for name in given}
    counts = np.bincount(codes[codes >= 0]).tolist()
    others = {label: counts[at] for at, label in enumerate(labels) if at not in named}
    unknown = [label for label in unknown_classes(labels) if label in others]
    if roles.timing:
        yield from _statuses(roles, others, unknown)
    elif unknown:
        details = {"levels": unknown, "rows": sum(others[label] for label in unknown)}
        yield about_setup.UNKNOWN_OUTCOME.found((roles.outcome,), details)


def _statuses(roles: Roles, censored: dict[str, int], unknown: list[str]) -> Iterator[Finding]:
    # Some status must mean that the patient was still followed, so a lone one is given the benefit.
    is_doubtful = any if len(censored) > 1 else all
    doubtful = [
        label
        for label in reversed(censored)
        if is_doubtful((reads_as_death(label), not reads_as_alive(label)))
    ]
    if doubtful:
        deaths = plain_deaths(tuple(censored), roles.positive)
        common = [label for label in doubtful if censored[label] >= FEWEST_PATIENTS]
        details = {
            "levels": list(censored),
            "deaths": list(deaths),
            "doubtful": common,
            "unknown": [label for label in unknown if label in common],
        }
        lone = len(common) == 1 and len(doubtful) == len(censored) > 1  # beside a few strays
        matters = deaths or (common and not lone)
        yield STATUS_CENSORED.found((roles.outcome,), details, None if matters else "note")


def repeated_patients(table: Table, roles: Roles) -> Iterator[Finding]:
    for name in () if roles.group else grouping_columns(table):
        codes = table.column(name).values[_with_outcome(table, roles)]
        codes = codes[~np.isnan(codes)]
        patients = len(np.unique(codes))
        if name not in (roles.outcome, *roles.taken) and patients < len(codes):
            severity: Severity = "serious" if patients < 0.9 * len(codes) else "warning"
            details = {"patients": patients, "rows": len(codes)}
            yield about_setup.REPEATED_PATIENTS.found((name,), details, severity)


def duplicate_rows(table: Table, roles: Roles) -> Iterator[Finding]:
    rows = _with_outcome(table, roles)
    copy = originals(table, rows, patient_numbers(table, roles.group, rows)) != np.arange(len(rows))
    if copy.any():
        details = {"rows": int(copy.sum()), "file_rows": table.file_rows[rows[copy]].tolist()}
        severity: Severity = "warning" if copy.mean() > 0.02 else "note"
        yield about_setup.DUPLICATE_ROWS.found((), details, severity)
