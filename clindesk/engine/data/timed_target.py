"""A time and a status, read as whether the event happened by a horizon."""

import math
from dataclasses import replace

import numpy as np

from clindesk.engine.data.proposals.follow_up import (
    reads_as_censored,
    status_codes,
    supported_horizon,
    time_unit,
)
from clindesk.engine.data.proposals.roles import MAX_CLASSES
from clindesk.engine.data.target import Target, class_named
from clindesk.engine.data.timing import Timing
from clindesk.engine.survival.follow_up import EVENT, FollowUp
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, compact, mark, tr
from clindesk.text.ranges import check_range

_MOST_FURTHER = 4  # horizons: more would crowd the table and the nomogram
_FEWEST = 2  # on each side of the horizon: one to learn from, and one to test


class UnsupportedHorizon(InputError):
    """Raised when the follow-up cannot support this horizon, though another would do."""


def read_timed_target(
    table: Table, outcome: str, event: str, timing: Timing
) -> tuple[np.ndarray, Target]:
    """The positions of the rows that have a time and a status, and their target."""
    status, time = table.column(outcome), table.column(timing.column)
    check_times(table, time, status.name)
    labels, codes = status.as_classes()
    if not 0 < len(labels) <= MAX_CLASSES:
        raise InputError(
            mark(
                "“{column}” cannot be the status: it has {count} different values. Choose the "
                "column that says how each patient's follow-up ended."
            ),
            column=status.name,
            count=len(labels),
        )
    event = labels[class_named(status, labels, event)]
    named = {class_named(status, labels, name) for name in timing.competing}
    competing = tuple(labels[at] for at in sorted(named))
    if event in competing:
        raise InputError(
            mark("“{name}” cannot be both the event and a competing event. Change one."), name=event
        )
    timing = replace(
        timing, column=time.name, competing=competing, unit=timing.unit or time_unit(time)
    )
    timing = replace(timing, also_at=tuple(sorted({*timing.also_at} - {timing.horizon})))
    check_range(tr("Further horizons"), len(timing.also_at), 0, _MOST_FURTHER)
    rows = np.flatnonzero((codes >= 0) & ~np.isnan(time.values))
    ends = status_codes(labels, event, competing)[codes[rows]]
    follow_up = FollowUp(time.values[rows], ends, timing.horizon, timing.also_at)
    for horizon in (timing.horizon, *timing.also_at):
        _check_horizon(follow_up.at(horizon), timing.at(horizon), event)
    classes, is_case = (_without(event, labels), event), follow_up.is_case.astype(int)
    return rows, Target(status.name, classes, 1, is_case, status.caption, timing, follow_up, labels)


def _without(event: str, labels: tuple[str, ...]) -> str:
    """A name for not having the event. It is stored, so it is the same in every language."""
    others = [label for label in labels if label != event]
    if len(others) == 1 and not reads_as_censored(others[0]):
        return others[0]
    return f"no {event}" if len(event) > 3 and event[0].isalpha() else f"≠ {event}"


def check_times(table: Table, time: Column, outcome: str) -> None:
    """Raises `InputError` unless the column holds lengths of time."""
    if time.kind != "number" or time.name == outcome:
        raise InputError(
            mark(
                "“{column}” cannot be the follow-up time. Choose a column of numbers other than "
                "the status or, in the window, the dates on which follow-up began and ended."
            ),
            column=time.name,
        )
    if len(negative := np.flatnonzero(time.values < 0)):
        raise InputError(
            mark(
                "The follow-up time “{column}” is negative in row {row} (such rows: {count}), so "
                "it ends before it starts. Correct the times or their dates, or empty those cells."
            ),
            column=time.name,
            row=int(table.file_rows[negative[0]]),
            count=len(negative),
        )


def _both_ways(timing: Timing) -> str:
    """The horizon as the column has it, and as people say it."""
    own = timing.own_horizon_text if timing.unit else compact(timing.horizon, 7)
    return own if timing.shown_unit == timing.unit else f"{timing.horizon_text} = {own}"


def _check_horizon(follow_up: FollowUp, timing: Timing, event: str) -> None:
    if not (0 < timing.horizon < math.inf):
        raise UnsupportedHorizon(
            mark("The horizon must be a time above 0, in the unit of “{column}”."),
            column=timing.column,
        )
    if (follow_up.status == EVENT).sum() < _FEWEST:
        raise InputError(
            mark(
                "Fewer than two rows have both the event “{name}” and a time in “{column}”. Check "
                "the event and the times."
            ),
            name=event,
            column=timing.column,
        )
    values = {
        "horizon": timing.horizon_text,
        "proposed": _both_ways(replace(timing, horizon=supported_horizon(follow_up, timing.unit))),
        "column": timing.column,
    }
    if follow_up.is_event_free.sum() < _FEWEST:
        raise UnsupportedHorizon(
            mark(
                "The horizon ({horizon}) is past the follow-up: too few patients are still at "
                "risk, and the longest time in “{column}” is {longest}. Choose an earlier one, "
                "such as {proposed}."
            ),
            longest=compact(follow_up.time.max(), 7),
            **values,
        )
    if follow_up.is_case.sum() < _FEWEST:
        raise UnsupportedHorizon(
            mark(
                "There are too few events by the horizon ({horizon}). Choose a later one, such as "
                "{proposed}, in the unit of “{column}”."
            ),
            **values,
        )
