"""Whether an updated table still means by its outcome what the study did."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from clindesk.engine.data.roles import Roles
from clindesk.engine.data.target import find_class
from clindesk.findings import Finding, about_updates
from clindesk.tables.cleaning.derivations import TIME_UNITS
from clindesk.tables.table import Column, Table

_FEWEST = 3  # rows, below which a change is a correction of those rows
_SAME_TIMES, _SIMILAR_TIMES = 1.25, 3  # the most that times may grow: of the same rows, and of any
_NEAR_A_UNIT = 0.1


def outcome_changes(old: Table, new: Table, roles: Roles, pairs: np.ndarray) -> Iterator[Finding]:
    """The questions to answer first. `pairs` is 2 × rows: their positions in `old` and in `new`."""
    before, after = old.column(roles.outcome), new.column(roles.outcome)
    competing = roles.timing.competing if roles.timing else ()
    events = (roles.positive, *competing)
    unmet = list(_new_values(before, after, events, bool(roles.timing)))
    source = old.find(before.source), new.find(before.source)
    if source[0] and source[1] and source[0].kind == "category":  # its new values are in no class
        unmet += _new_values(source[0], source[1], (), False)
    yield from unmet
    known, labels = before.as_classes()[0], after.as_classes()[0]
    # A new value, asked about or named by the user, accounts for those that have gone.
    if not unmet and all(find_class(known, label) is not None for label in labels):
        if gone := [name for name in competing if find_class(labels, name) is None]:
            yield about_updates.LOST_COMPETING.found((after.name,), {"levels": gone})
        elif recoded := _recoded(before, after, pairs, events if roles.timing else None):
            yield about_updates.RECODED_OUTCOME.found((after.name,), {"levels": recoded})
    if roles.time:
        was, now = (_event_times(table, roles.outcome, roles.time, events) for table in (old, new))
        yield from _rescaled(roles.time, was, now, pairs)


def _new_values(
    before: Column, after: Column, named: tuple[str, ...], timed: bool
) -> Iterator[Finding]:
    known, labels = before.as_classes()[0], after.as_classes()[0]
    if new := [label for label in labels if find_class((*known, *named), label) is None]:
        gone = [label for label in known if find_class(labels, label) is None]
        details = {"levels": new, "known": gone or list(known), "timed": timed}
        yield about_updates.NEW_OUTCOME.found((after.name,), details)


def _recoded(
    before: Column, after: Column, pairs: np.ndarray, events: tuple[str, ...] | None
) -> list[str]:
    """The classes that most of their rows have left. With follow-up, only `events` are final."""
    (known, old), (labels, new) = before.as_classes(), after.as_classes()
    found = []
    for at, label in enumerate(known):
        now, place = new[pairs[1][old[pairs[0]] == at]], find_class(labels, label)
        final = events is None or find_class(events, label) is not None
        left = np.count_nonzero(now != place)
        if final and left >= _FEWEST and 2 * left > len(now):
            found.append(label)
    return found


def _event_times(table: Table, outcome: str, time: str, events: tuple[str, ...]) -> np.ndarray:
    """The times of events: NaN in rows with none, whose time grows with every visit."""
    labels, codes = table.column(outcome).as_classes()
    ended = np.array([*(find_class(events, label) is not None for label in labels), False])[codes]
    times = table.column(time).values
    return np.where(ended & (times > 0), times, np.nan)


def _rescaled(name: str, old: np.ndarray, new: np.ndarray, pairs: np.ndarray) -> Iterator[Finding]:
    ratios = new[pairs[1]] / old[pairs[0]]
    if np.count_nonzero(ratios > 0) >= _FEWEST:
        ratio, allowed = np.nanmedian(ratios), _SAME_TIMES
    elif (old > 0).any() and (new > 0).any():
        ratio, allowed = np.nanmedian(new) / np.nanmedian(old), _SIMILAR_TIMES
    else:
        return
    if not 1 / allowed <= ratio <= allowed:
        factors = (a / b for (_, a), (_, b) in permutations(TIME_UNITS.values(), 2))
        factor = min(factors, key=lambda each: abs(np.log(each * ratio)))
        is_unit = abs(np.log(factor * ratio)) < _NEAR_A_UNIT
        details = {"times": float(ratio), "factor": factor if is_unit else 0}
        yield about_updates.TIME_RESCALED.found((name,), details)
