"""Finds the dates that make an outcome, and the steps that make it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clindesk.engine.data.proposals.follow_up import (
    BIRTH_NAME,
    START_NAME,
    plain_name,
    reads_as_death,
)
from clindesk.findings.about_dates import OutcomeDates
from clindesk.tables.cleaning.dated_outcome import DatedStatus, DatedTime, event_name
from clindesk.tables.cleaning.derivations import days_of
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, mark, tr

_NEARLY_ALL = 0.9  # of the rows
_LAST = re.compile(r"follow ?up|\bfu\b|\blast|ultim|exit|uscita|censor")
_EVENT = re.compile(r"relaps|recurr|recidiv|progress|event|metasta|failure")


def _says(pattern: re.Pattern[str], column: Column) -> bool:
    return bool(pattern.search(plain_name(column)))


def proposed_dates(table: Table, outcome: str = "") -> OutcomeDates | None:
    """The outcome's dates, if the table has a start, an often empty later date and a last visit.

    Of several events, the one named like the `outcome` column is taken. Death competes with it.
    """
    dates = [c for c in table.columns if c.kind == "date" and not _says(BIRTH_NAME, c)]
    if len(dates) < 3:
        return None
    days = {column: days_of(column) for column in dates}
    known = {column: ~np.isnan(own) for column, own in days.items()}

    def follows(late: Column, early: Column) -> bool:
        gaps = (days[late] - days[early])[known[late] & known[early]]
        return len(gaps) > 1 and (gaps >= 0).mean() >= _NEARLY_ALL and np.median(gaps) > 0

    full = [column for column in dates if known[column].mean() >= _NEARLY_ALL]
    seen = [column for column in dates if _says(_LAST, column)]
    starts = [column for column in full if column not in seen]
    if not (starts and seen):
        return None
    start = max(starts, key=lambda column: _says(START_NAME, column))
    last_seen = min(seen, key=lambda column: column.missing)
    later = [c for c in dates if c not in (start, *seen) and c.missing and follows(c, start)]
    deaths = [column for column in later if reads_as_death(column.name)]
    named = set(re.findall(r"[a-z]{3,}", event_name(outcome).lower()))
    events = [c for c in later if _says(_EVENT, c) or named & set(plain_name(c).split())]
    events = deaths if deaths and reads_as_death(outcome) else events or deaths
    if not (events and follows(last_seen, start)):
        return None
    event = max(events, key=lambda column: bool(named & set(plain_name(column).split())))
    competing = () if event in deaths else tuple(column.name for column in deaths[:1])
    return OutcomeDates(start.name, (event.name,), last_seen.name, competing)


class DatedSteps(NamedTuple):
    status: DatedStatus
    time: DatedTime


def dated_steps(table: Table, dates: OutcomeDates) -> DatedSteps:
    """The steps that make the status and the time, under names that are free."""
    start, last_seen = (table.column(name).name for name in (dates.start, dates.last_seen))
    events, competing = (
        tuple(table.column(name).name for name in names)
        for names in (dates.events, dates.competing)
    )
    chosen = (start, last_seen, *events, *competing)
    if len(set(chosen)) < len(chosen):
        raise InputError(mark("One column was chosen for two purposes. Choose each only once."))
    labels = (tr("censored"), _either(map(event_name, events)), *map(event_name, competing))
    if len(set(labels)) < len(labels):
        labels = (tr("censored"), _either(events), *competing)
    status, time = (free_name(table, usual) for usual in (tr("Status"), tr("Follow-up")))
    return DatedSteps(
        DatedStatus(status, last_seen, events, competing, labels),
        DatedTime(time, last_seen, events, competing, start, tr("days")),
    )


def _either(names: Iterable[str]) -> str:
    *others, last = names
    return tr("{first} or {last}", first=", ".join(others), last=last) if others else last


def free_name(table: Table, usual: str) -> str:
    """That name or, if a column has it, the same with a number."""
    names = (usual, *(f"{usual} {count}" for count in range(2, len(table.columns) + 2)))
    return next(name for name in names if not table.find(name))
