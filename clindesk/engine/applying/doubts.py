"""What is in doubt about a second table's units and codes. Each doubt comes with its answers."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from clindesk.engine.applying import cohort
from clindesk.engine.applying.applied import Flag
from clindesk.engine.applying.checks import Notice, far_from
from clindesk.engine.applying.matching import UNSEEN, Replayed, two_labels
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.checks.scales import conversions, second_scale_bound
from clindesk.engine.checks.values import LONG_CODES, suspect_values
from clindesk.engine.data.dataset import Predictor
from clindesk.findings import Finding, about_applying
from clindesk.findings.about_setup import SUSPECT_VALUES
from clindesk.tables.parsing.units import stated_unit
from clindesk.tables.parsing.words import unit_key
from clindesk.tables.table import Column, Table
from clindesk.text import Severity

_UNIT_RATIO = 2.0  # pounds to kilograms, at 2.2, is the closest of the usual pairs of units
_FEW_VALUES = 10
_ENOUGH_FOR_QUARTILES = 20
_FEWEST_ROWS, _LEAST_SHARE = 3, 0.03  # fewer are slips: flagged, but no reason to stop the rest
_MOST_LABELS = 8
_NEGATIVE_CODES = (-9, -99, -999, -9999)


def is_many(rows: int, total: int) -> bool:
    """Whether so many odd rows point to how the table was written, and not to a slip."""
    return rows >= max(_FEWEST_ROWS, _LEAST_SHARE * total) or 2 * rows >= total


def missing_codes(shared: SharedModel, table: Table) -> Iterator[Finding]:
    """Findings on codes such as 999. The training range settles what a few rows cannot."""
    known = {shared.model.predictors[at].name: shared.cohort.quantiles[at] for at in shared.used}
    read = (name for name in shared.kinds if name != shared.outcome and not shared.maker(name))
    columns = [column for column in map(table.find, read) if column and column.kind == "number"]
    found = {(one.columns[0], one.details["value"]): one for one in suspect_values(columns)}
    for column in (column for column in columns if column.name in known):
        values, old = column.values, known[column.name]
        far = far_from(old, values)
        for code in np.intersect1d(values[far], (99, *LONG_CODES, *_NEGATIVE_CODES)).tolist():
            if far[values != code].sum() <= np.isin(values[values != code], LONG_CODES).sum():
                details = {"value": code, "rows": int((values == code).sum()), "plain": True}
                found[column.name, code] = SUSPECT_VALUES.found((column.name,), details)
    for (name, code), finding in found.items():
        old = known.get(name, np.full(len(cohort.QUANTILES), np.nan))
        seen_in_training = old[cohort.LOW_TAIL] <= code <= old[cohort.HIGH_TAIL]
        if shared.published or not seen_in_training:
            yield finding


def other_units(shared: SharedModel, read: Replayed, converted: Sequence[str]) -> Iterator[Notice]:
    """Columns whose name or cells state another unit than the model's, and were not `converted`."""
    predictors = {shared.model.predictors[at].name: at for at in shared.used}
    known = (*shared.inputs, *(shared.model.predictors[at] for at in shared.used))
    for name, predictor in {each.name: each for each in known}.items():
        if name not in read.found or name in (*converted, *shared.ends):
            continue
        own, column = read.plain.column(read.found[name]), read.table.column(name)
        was, now = _unit(predictor), column.unit or _unit(own)
        if column.kind == "number" and was and now and _unit_key(was) != _unit_key(now):
            details: dict[str, object] = {"old": was, "new": now}
            if name in predictors:
                details |= _factors(name, shared.cohort.quantiles[predictors[name]], column.present)
            rows = np.flatnonzero(~np.isnan(column.values))
            flag = Flag(about_applying.UNIT_CHANGE.code, name, rows)
            yield about_applying.OTHER_UNIT.found((name,), details), [flag]


def _unit(column: Column | Predictor) -> str:
    return column.unit or stated_unit(column.name, "") or stated_unit(column.caption, "")


def _unit_key(unit: str) -> str:
    return unit_key(unit) or unit


def units(shared: SharedModel, x: np.ndarray, stated: Collection[str] = ()) -> Iterator[Notice]:
    """Columns whose values look like two units, or like another one unless that is `stated`."""
    for at in shared.used:
        predictor, rows = shared.model.predictors[at], np.flatnonzero(~np.isnan(x[:, at]))
        if predictor.levels or predictor.two_values or not len(rows):
            continue
        name, old, values = predictor.name, shared.cohort.quantiles[at], x[rows, at]
        if bound := _bound_of_odd_ones(old, values):
            odd = (values > 0) & ((values < bound) == (bound < old[cohort.MEDIAN]))
            side = "below" if bound < old[cohort.MEDIAN] else "above"
            details = {"rows": int(odd.sum()), side: bound, **_factors(name, old, values[odd])}
            finding = about_applying.FAR_OUTSIDE_RANGE.found(
                (name,), details | {"many": True}, "serious"
            )
            yield finding, [Flag(finding.code, name, rows[odd])]
        elif name not in stated and _is_rescaled(old, values):
            medians = {"old": float(old[cohort.MEDIAN]), "new": float(np.median(values))}
            finding = about_applying.UNIT_CHANGE.found(
                (name,), medians | _factors(name, old, values)
            )
            yield finding, [Flag(finding.code, name, rows)]


def _factors(name: str, old: np.ndarray, values: np.ndarray) -> dict[str, object]:
    """The likeliest conversions of these values to the training table's unit."""
    quartiles = old[cohort.LOWER_QUARTILE : cohort.UPPER_QUARTILE + 1]
    usual = np.log(np.repeat(quartiles[quartiles > 0], 2))  # which has just those quartiles
    odd = np.log(values[values > 0])
    return {"conversions": conversions(name, odd, usual) if len(odd) and len(usual) else []}


def _bound_of_odd_ones(old: np.ndarray, values: np.ndarray) -> float | None:
    """A value between two groups, of which one is like the training patients and one is not."""
    positive = values[values > 0]
    if len(positive) < _FEW_VALUES or not old[cohort.MEDIAN] > 0:
        return None
    bounds = [second_scale_bound(positive)]
    for side in (positive < old[cohort.MEDIAN], positive > old[cohort.MEDIAN]):
        far = side & far_from(old, positive)
        if far.any() and not far.all():
            bounds.append(_widest_gap(positive, old[cohort.MEDIAN], np.median(positive[far])))
    for bound in filter(None, bounds):
        usual, odd = positive[positive < bound], positive[positive >= bound]
        usual, odd = (odd, usual) if bound < old[cohort.MEDIAN] else (usual, odd)
        if len(usual) < _FEWEST_ROWS or not is_many(len(odd), len(values)):
            continue
        if _is_rescaled(old, odd) and _is_rare(old, odd) and not _is_rescaled(old, usual):
            return bound
    return None


def _widest_gap(values: np.ndarray, *ends: float) -> float:
    """A round value in the widest gap, as a ratio, among the values between those ends."""
    between = np.unique(np.clip([*values, *ends], min(ends), max(ends)))
    at = np.diff(np.log(between)).argmax()
    return float(f"{math.sqrt(between[at] * between[at + 1]):.3g}")


def _is_rare(old: np.ndarray, values: np.ndarray) -> bool:
    return not old[cohort.LOW_TAIL] <= np.median(values) <= old[cohort.HIGH_TAIL]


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


def codings(shared: SharedModel, x: np.ndarray, table: Table) -> Iterator[Notice]:
    """Categories that the model never saw, and a yes/no number that is written in another way."""
    for at in shared.used:
        predictor, column = (
            shared.model.predictors[at],
            table.find(shared.model.predictors[at].name),
        )
        if column is None:
            continue
        if predictor.levels:
            kind, odd = about_applying.UNSEEN_LEVEL, x[:, at] == UNSEEN
            known = [predictor.levels[level] for level in shared.seen_levels(at)]
        elif predictor.two_values and not shared.published:
            kind, known = about_applying.OTHER_CODING, two_labels(predictor)
            odd = ~np.isin(x[:, at], predictor.two_values) & ~np.isnan(column.values)
        else:
            kind, known, odd = about_applying.UNREADABLE_COLUMN, [], np.zeros(len(x), bool)
        cells = _cells(column, odd)
        if not predictor.levels:
            odd[column.unreadable_rows] = True
            cells += column.unreadable_texts
        if not odd.any() or (not known and 2 * odd.sum() < len(x)):
            continue
        usual = _cells(column, ~odd & ~np.isnan(column.values))
        details = {"rows": int(odd.sum()), **readings(cells, usual, known)}
        details["many"] = is_many(int(odd.sum()), len(x))
        severity: Severity = "serious" if 2 * odd.sum() > len(x) else "warning"
        finding = kind.found((predictor.name,), details, severity)
        yield finding, [Flag(finding.code, predictor.name, np.flatnonzero(odd))]


def _cells(column: Column, rows: np.ndarray) -> list[str]:
    return [column.label(value) for value in np.unique(column.values[rows])]


def readings(odd: Sequence[str], usual: Sequence[str], known: Sequence[str]) -> dict[str, object]:
    """The details of a finding about `odd` labels, with the ways in which they might be `known`.

    Of two labels either may be either, as 1 and 2 may be 0 and 1, or 1 and 0.
    """
    odd = sorted(set(odd))[:_MOST_LABELS]
    labels, ways = sorted({*odd, *usual}), []
    if len(labels) == len(known) == 2:
        ways = [[*map(list, zip(labels, order, strict=True))] for order in permutations(known)]
    elif (
        len(odd) * len(spare := [one for one in known if one not in usual] or known) <= _MOST_LABELS
    ):
        ways = [[[label, meant]] for label in odd for meant in spare]
    return {"levels": odd, "known": list(known), "readings": ways}


def as_answered(finding: Finding) -> Finding:
    """The finding once the user has said that all is well: no reason to distrust the risks."""
    return replace(finding, severity="warning") if finding.severity == "serious" else finding
