"""The subgroups that a column makes of the tested rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from clindesk.engine.data.category_order import rising_order
from clindesk.engine.data.rounding import power_of_ten
from clindesk.engine.data.small_counts import Group, common_values, pooled, withheld
from clindesk.engine.metrics.by_centre import LEAST_PATIENTS
from clindesk.engine.metrics.comparisons import holm
from clindesk.engine.metrics.estimates import Estimate, Performance
from clindesk.engine.metrics.predictions import Predictions, Threshold
from clindesk.engine.metrics.subgroups import (
    bounded_intercept,
    difference,
    mean_risk_and_rate,
    subgroup_estimates,
    subset,
)
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.tables.table import Column
from clindesk.text import compact, tr

OF_RISKS = ("auc", "calibration_intercept")
# These differ between subgroups whose risks are right, if some are at higher risk than others.
AT_THRESHOLD = ("sensitivity", "specificity")
LEAST_GAP = {"auc": 0.05, "calibration_intercept": 0.2, "sensitivity": 0.05, "specificity": 0.05}
# Its intervals have no allowance, and far out in their tails they are a little too narrow.
_FOR_A_FIXED_MODEL = 0.02
_FEW_VALUES = 6
_MOST_LEVELS = 20
_ROWS_FOR_QUARTERS = 400


@dataclass(frozen=True)
class Subgroup:
    """One level of a column, and how a model does in it."""

    column: str
    level: str
    rows: int
    cases: int
    estimates: dict[str, Estimate]  # of the class to detect against the rest


@dataclass(frozen=True)
class Gap:
    """A subgroup against all the other rows, on one metric. Pairs are in that order."""

    column: str
    level: str
    metric: str
    values: tuple[float, float]
    predicted: tuple[float, float]  # the mean risks
    observed: tuple[float, float]  # the shares of cases
    difference: Estimate  # the 95% interval is for this gap alone, with no adjustment
    p_unadjusted: float
    p: float = math.nan  # adjusted by Holm's method
    significance: float = SIGNIFICANCE

    @property
    def is_clear(self) -> bool:
        return self.p < self.significance and abs(self.difference.value) >= LEAST_GAP[self.metric]


@dataclass(frozen=True, eq=False)
class Subdivision:
    """Some predictions, shared out by each of some columns in turn."""

    predictions: Predictions  # of the class to detect against the rest
    threshold: Threshold
    columns: Sequence[Column]
    rows: np.ndarray  # the predictions' positions in those columns
    centre: str | None = None  # the centre column

    @cached_property
    def _levels(self) -> dict[str, list[Group]]:
        patients = self.predictions.patients
        return {c.name: pooled_levels(c, self.rows, patients, self.centre) for c in self.columns}

    @property
    def significance(self) -> float:
        return _FOR_A_FIXED_MODEL if self.predictions.fixed else SIGNIFICANCE

    def title(self, one: Subgroup | Gap) -> str:
        return next(c for c in self.columns if c.name == one.column).level_title(one.level)

    def subgroups(self) -> list[Subgroup]:
        return [
            Subgroup(
                name,
                level,
                int(inside.sum()),
                int(self.predictions.outcome[inside].sum()),
                subgroup_estimates(self.predictions, inside, self.threshold),
            )
            for name, found in self._levels.items()
            for level, inside in found
        ]

    def gaps(self, metrics: tuple[str, ...]) -> list[Gap]:
        """Each subgroup's gap on each metric, tested as one family. Two subgroups make one gap."""
        if metrics not in self._known:
            found = list(self._gaps(metrics))
            adjusted = zip(found, holm([gap.p_unadjusted for gap in found]), strict=True)
            level = self.significance
            self._known[metrics] = [replace(gap, p=p, significance=level) for gap, p in adjusted]
        return self._known[metrics]

    @cached_property
    def _known(self) -> dict[tuple[str, ...], list[Gap]]:
        return {}

    def _gaps(self, metrics: tuple[str, ...]) -> Iterator[Gap]:
        thresholds = np.broadcast_to(self.threshold, self.predictions.folds.shape)
        for name, found in self._levels.items():
            for level, inside in found if len(found) > 2 else found[1:]:
                own, rest = (
                    Performance.at(subset(self.predictions, rows), thresholds[:, rows])
                    for rows in (inside, ~inside)
                )
                predicted, observed = zip(
                    mean_risk_and_rate(own.predictions),
                    mean_risk_and_rate(rest.predictions),
                    strict=True,
                )
                for metric in metrics:
                    one, other = _estimate(own, metric), _estimate(rest, metric)
                    values, gap = (one.value, other.value), difference(one, other)
                    yield Gap(name, level, metric, values, predicted, observed, *gap)


# Every section asks for the findings, and they for the gaps.
_subdivisions: WeakKeyDictionary[Assessment, dict[str, Subdivision]] = WeakKeyDictionary()


def subdivision(assessment: Assessment, key: str) -> Subdivision:
    """One competitor's predictions, shared out by every column that the user chose."""
    known, result = _subdivisions.setdefault(assessment, {}), assessment.result
    if key not in known:
        columns = [result.table.column(name) for name in assessment.reporting.subgroups]
        predictions, threshold = assessment.against_rest(key), assessment.cutoff(key).applied
        rows, centre = result.judged_rows(key), result.plan.roles.centre
        known[key] = Subdivision(predictions, threshold, columns, rows, centre)
    return known[key]


def subgroups(assessment: Assessment, key: str) -> list[Subgroup]:
    return subdivision(assessment, key).subgroups()


def gaps(assessment: Assessment, key: str, metrics: tuple[str, ...]) -> list[Gap]:
    return subdivision(assessment, key).gaps(metrics) if assessment.reporting.subgroups else []


def _estimate(performance: Performance, metric: str) -> Estimate:
    found = performance.estimate(metric)
    if metric == "calibration_intercept" and math.isnan(found.value):
        return bounded_intercept(performance.predictions)
    return found


def pooled_levels(
    column: Column, rows: np.ndarray, patients: np.ndarray, centre: str | None
) -> list[Group]:
    """The groups that a table by this column may describe: `levels`, with the small ones joined."""
    return pooled(levels(column, rows, patients, centre), patients)


def levels(
    column: Column, rows: np.ndarray, patients: np.ndarray, centre: str | None = None
) -> list[Group]:
    """Names and masks that share out `rows`, none of them empty. `patients` is for those rows.

    The `centre` column is shared out as in the figures by centre, or one table less the other
    would give the tiny centres away.
    """
    values = column.values[rows]
    missing = np.isnan(values)
    if column.name == centre:
        found = _centres(column, values, patients)
    elif column.kind == "number" and len(np.unique(values[~missing])) > _FEW_VALUES:
        cuts = column.within_limits(_cuts(values[~missing]))
        values = column.placed(*cuts)[rows]
        missing = np.isnan(values)
        found = _bands(values, cuts) if cuts else [(tr("All"), ~missing)]
    else:
        found = _categories(column, values, *common_values(values, patients), tr("(other)"))
    found.append((tr("(missing)"), missing))
    return [(name, inside) for name, inside in found if inside.any()]


def _categories(
    column: Column, values: np.ndarray, common: np.ndarray, counts: np.ndarray, rest: str
) -> list[Group]:
    """A group for each of the commonest of `common`, and one called `rest` for the other values."""
    named = common[np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])]
    found = [(column.label(value), values == value) for value in _rising(column, named)]
    return [*found, (rest, ~np.isnan(values) & ~np.isin(values, named))]


def _rising(column: Column, values: np.ndarray) -> list[float]:
    """The values, with a scale such as low, medium and high in its own order."""
    order = rising_order(column) if column.kind == "category" and len(column.levels) > 2 else None
    rank = {level: at for at, level in enumerate(order or ())}
    return sorted(values, key=lambda value: rank.get(value, len(rank)))


def _centres(column: Column, values: np.ndarray, patients: np.ndarray) -> list[Group]:
    distinct, numbers = np.unique(values, return_inverse=True)
    hidden = distinct[withheld(np.where(np.isnan(values), -1, numbers), patients, LEAST_PATIENTS)]
    common, counts = common_values(values, patients)
    own = ~np.isin(common, hidden)
    rest = " + ".join(
        [*map(column.label, common[~own & (counts >= LEAST_PATIENTS)]), tr("(other)")]
    )
    return _categories(column, values, common[own], counts[own], rest)


def _cuts(values: np.ndarray) -> list[float]:
    """Round numbers near the thirds or, with enough rows, the quarters."""
    parts = 4 if len(values) >= _ROWS_FOR_QUARTERS else 3
    exact = np.quantile(values, np.arange(1, parts) / parts)
    gap = float(np.ptp(exact)) / (parts - 2) or float(np.ptp(values)) / parts
    power = power_of_ten(gap)
    step = power * max(factor for factor in (1, 2, 5) if factor * power <= gap * (1 + 1e-9))
    rounded = {float(f"{round(cut / step) * step:.12g}") for cut in exact}
    least = values.min()
    cuts = sorted(cut for cut in rounded if least < cut <= values.max())
    return cuts or [float(values[values > least].min())]


def _bands(values: np.ndarray, cuts: list[float]) -> list[Group]:
    texts = [compact(cut, 12) for cut in cuts]
    between = (tr("{low} to < {high}", low=low, high=high) for low, high in pairwise(texts))
    band = np.where(np.isnan(values), -1, np.digitize(values, cuts))
    names = (f"< {texts[0]}", *between, f"≥ {texts[-1]}")
    return [(name, band == position) for position, name in enumerate(names)]
