"""Ways in which new patients' values are unlike those that the model learnt from."""

from collections.abc import Iterator, Sequence

import numpy as np

from clindesk.engine.applying import cohort
from clindesk.engine.applying.applied import Flag
from clindesk.engine.applying.shared import SharedModel
from clindesk.findings import Definition, Finding, about_applying
from clindesk.findings.about_setup import MOSTLY_EMPTY
from clindesk.text import Severity

Notice = tuple[Finding, Sequence[Flag]]

_COMMON = 0.1  # of the rows: a note becomes a warning
_LARGEST = 1e150  # its square is still a number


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


def far_from(quantiles: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Whether each value is far beyond the training range, of one predictor or of each."""
    low, high = quantiles[..., cohort.LOWEST], quantiles[..., cohort.HIGHEST]
    reach = 3 * (high - low)
    return (x < low - reach) | (x > high + reach) | ((x > 0) & (x < low / 5))


def far_outside_range(shared: SharedModel, x: np.ndarray, explained: set[str]) -> Iterator[Notice]:
    """Flags slips in a few rows. `explained` names the columns whose unit is in doubt."""
    far = far_from(shared.cohort.quantiles, x)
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
