"""Ways in which new patients' values are unlike those that the model learnt from."""

from collections.abc import Iterator, Sequence

import numpy as np

from clindesk.engine.applying import cohort
from clindesk.engine.applying.applied import Flag
from clindesk.engine.applying.matching import UNSEEN
from clindesk.engine.applying.shared import SharedModel
from clindesk.findings import Definition, Finding, about_applying
from clindesk.findings.about_setup import MOSTLY_EMPTY
from clindesk.tables.parsing.words import unit_key
from clindesk.tables.table import Table
from clindesk.text import Severity

Notice = tuple[Finding, Sequence[Flag]]

_UNIT_RATIO = 2.0  # pounds to kilograms, at 2.2, is the closest of the usual pairs of units
_FEW_VALUES = 10
_ENOUGH_FOR_QUARTILES = 20
_COMMON = 0.1  # of the rows: a note becomes a warning
_LEVELS_SHOWN = 8
_LARGEST = 1e150  # its square is still a number


def unseen_levels(shared: SharedModel, x: np.ndarray, table: Table) -> Iterator[Notice]:
    for at in shared.used:
        predictor = shared.model.predictors[at]
        rows = np.flatnonzero(x[:, at] == UNSEEN) if predictor.levels else np.empty(0, int)
        if len(rows):
            column = table.column(predictor.name)
            details = {
                "rows": len(rows),
                "levels": [column.label(v) for v in np.unique(column.values[rows])[:_LEVELS_SHOWN]],
                "known": [predictor.levels[level] for level in shared.seen_levels(at)],
            }
            severity: Severity = "serious" if 2 * len(rows) > len(x) else "warning"
            finding = about_applying.UNSEEN_LEVEL.found((predictor.name,), details, severity)
            yield finding, [Flag(finding.code, predictor.name, rows)]


def _cells(shared: SharedModel, what: Definition, marked: np.ndarray) -> tuple[list[Flag], int]:
    """A flag for each predictor with marked cells, and how many rows have any."""
    flags = [
        Flag(what.code, shared.model.predictors[at].name, np.flatnonzero(marked[:, at]))
        for at in shared.used
        if marked[:, at].any()
    ]
    return flags, int(marked[:, list(shared.used)].any(axis=1).sum())


def unworkable(shared: SharedModel, x: np.ndarray) -> np.ndarray:
    """Rows × predictors: values of which a term cannot be worked out, or that would overflow."""
    prepared = shared.model.preparation
    bad = abs(x) > _LARGEST
    with np.errstate(all="ignore"):
        terms = prepared.expand(np.where(bad, np.nan, x))
    rows, at = np.nonzero(~(abs(terms) < _LARGEST))
    bad[rows, prepared.source[at]] = True
    return bad


def without_risk(shared: SharedModel, bad: np.ndarray) -> Iterator[Notice]:
    flags, rows = _cells(shared, about_applying.NO_RISK, bad)
    if flags:
        yield about_applying.NO_RISK.found((f.column for f in flags), {"rows": rows}), flags


def outside_range(shared: SharedModel, x: np.ndarray) -> Iterator[Notice]:
    low, high = shared.cohort.quantiles[:, [cohort.LOWEST, cohort.HIGHEST]].T
    flags, rows = _cells(shared, about_applying.OUTSIDE_RANGE, (x < low) | (x > high))
    if flags:
        # In any new cohort, each predictor has a value or two just past the old extremes.
        reach = (high - low) / 2
        far = ((x < low - reach) | (x > high + reach)).any()
        common = max(len(flag.rows) for flag in flags) > _COMMON * len(x)
        columns = tuple(flag.column for flag in flags)
        details: dict[str, object] = {"rows": rows}
        yield (
            about_applying.OUTSIDE_RANGE.found(
                columns, details, "warning" if far or common else "note"
            ),
            flags,
        )


def far_outside_range(shared: SharedModel, x: np.ndarray, explained: set[str]) -> Iterator[Notice]:
    """As when some rows are in another unit. `explained` names the columns where all are."""
    low, high = shared.cohort.quantiles[:, [cohort.LOWEST, cohort.HIGHEST]].T
    reach = 3 * (high - low)
    far = (x < low - reach) | (x > high + reach) | ((x > 0) & (x < low / 5))
    far[:, [predictor.name in explained for predictor in shared.model.predictors]] = False
    flags, rows = _cells(shared, about_applying.FAR_OUTSIDE_RANGE, far)
    if flags:
        severity: Severity = "serious" if rows > _COMMON * len(x) else "warning"
        columns = tuple(flag.column for flag in flags)
        yield about_applying.FAR_OUTSIDE_RANGE.found(columns, {"rows": rows}, severity), flags


def empty_cells(shared: SharedModel, x: np.ndarray) -> Iterator[Notice]:
    flags, _ = _cells(shared, about_applying.FILLED_IN, np.isnan(x))
    mostly = [flag for flag in flags if 2 * len(flag.rows) > len(x)]
    if mostly:
        columns = tuple(flag.column for flag in mostly)
        severity: Severity = "serious" if 2 * len(mostly) > len(shared.used) else "warning"
        yield MOSTLY_EMPTY.found(columns, severity=severity), mostly
    if rest := [flag for flag in flags if 2 * len(flag.rows) <= len(x)]:
        rows = len(np.unique(np.concatenate([flag.rows for flag in rest])))
        yield about_applying.FILLED_IN.found(tuple(f.column for f in rest), {"rows": rows}), rest


def changed_units(shared: SharedModel, x: np.ndarray, table: Table | None) -> Iterator[Notice]:
    shifted: list[Flag] = []
    medians = []
    for at in shared.used:
        predictor, rows = shared.model.predictors[at], np.flatnonzero(~np.isnan(x[:, at]))
        if predictor.levels or not len(rows):
            continue
        flag = Flag(about_applying.UNIT_CHANGE.code, predictor.name, rows)
        column = table.find(predictor.name) if table else None
        old, new = predictor.unit, column.unit if column else ""
        if old and new and (unit_key(old) or old) != (unit_key(new) or new):
            details = {"old": old, "new": new}
            yield about_applying.OTHER_UNIT.found((predictor.name,), details), [flag]
        elif _is_rescaled(shared.cohort.quantiles[at], x[rows, at]):
            shifted.append(flag)
            medians.append((shared.cohort.quantiles[at, cohort.MEDIAN], np.median(x[rows, at])))
    if shifted:
        columns = tuple(flag.column for flag in shifted)
        first = {"old": float(medians[0][0]), "new": float(medians[0][1])}
        yield about_applying.UNIT_CHANGE.found(columns, first), shifted


def _quartiles_moved(old: np.ndarray, values: np.ndarray) -> bool:
    """A skewed marker is so widely spread that, in another unit, its median is still not rare."""
    middle = slice(cohort.LOWER_QUARTILE, cohort.UPPER_QUARTILE + 1)
    before, now = old[middle], np.quantile(values, cohort.QUANTILES[middle])
    if not (before[0] > 0 and now[0] > 0):
        return False
    return bool((now >= _UNIT_RATIO * before).all() or (before >= _UNIT_RATIO * now).all())


def _is_rescaled(old: np.ndarray, values: np.ndarray) -> bool:
    """The typical value is now one that was rare or unknown, and a multiple of what it was."""
    if len(values) >= _ENOUGH_FOR_QUARTILES and _quartiles_moved(old, values):
        return True
    few = len(values) < _FEW_VALUES
    low, high = old[[cohort.LOWEST, cohort.HIGHEST] if few else [cohort.LOW_TAIL, cohort.HIGH_TAIL]]
    median, before = float(np.median(values)), old[cohort.MEDIAN]
    if low <= median <= high or median == 0:
        return False
    # A few values, or a column that was mostly zero, are judged against the nearer end instead.
    if few or before == 0:
        before = low if median < low else high
    return bool(before * median > 0 and not 1 / _UNIT_RATIO < median / before < _UNIT_RATIO)
