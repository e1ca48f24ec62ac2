"""The subgroups that a column makes of the tested rows."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clindesk.engine.data.small_counts import common_values, pooled
from clindesk.engine.metrics.estimates import Estimate
from clindesk.engine.metrics.subgroups import subgroup_estimates
from clindesk.engine.results.assessment import Assessment
from clindesk.tables.table import Column
from clindesk.text import compact, tr

_FEW_VALUES = 6
_MOST_LEVELS = 20
_ROWS_FOR_QUARTERS = 400


@dataclass(frozen=True)
class Subgroup:
    column: str
    level: str
    rows: int
    cases: int
    estimates: dict[str, Estimate]  # of the class to detect against the rest


def subgroups(assessment: Assessment, key: str) -> list[Subgroup]:
    result, predictions = assessment.result, assessment.against_rest(key)
    tested = result.dataset.rows[result.splits.tested]
    columns = {
        column.name: column for column in map(result.table.column, assessment.reporting.subgroups)
    }
    return [
        Subgroup(
            name,
            level,
            int(inside.sum()),
            int(predictions.outcome[inside].sum()),
            subgroup_estimates(predictions, inside, assessment.cutoff(key).applied),
        )
        for name, column in columns.items()
        for level, inside in pooled(
            levels(column, tested, predictions.patients), predictions.patients
        )
    ]


def levels(column: Column, rows: np.ndarray, patients: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """Names and masks that share out `rows`, none of them empty. `patients` is for those rows."""
    values = column.values[rows]
    missing = np.isnan(values)
    if column.kind == "number" and len(np.unique(values[~missing])) > _FEW_VALUES:
        found = _bands(values, _cuts(values[~missing]))
    else:
        common, counts = common_values(values, patients)
        named = common[np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])]
        found = [(column.label(value), values == value) for value in named]
        found.append((tr("(other)"), ~missing & ~np.isin(values, named)))
    found.append((tr("(missing)"), missing))
    return [(name, inside) for name, inside in found if inside.any()]


def _cuts(values: np.ndarray) -> list[float]:
    """Round numbers near the thirds or, with enough rows, the quarters."""
    parts = 4 if len(values) >= _ROWS_FOR_QUARTERS else 3
    exact = np.quantile(values, np.arange(1, parts) / parts)
    gap = float(np.ptp(exact)) / (parts - 2) or float(np.ptp(values)) / parts
    power = 10.0 ** math.floor(math.log10(gap))
    step = power * max(factor for factor in (1, 2, 5) if factor * power <= gap * (1 + 1e-9))
    rounded = {float(f"{round(cut / step) * step:.12g}") for cut in exact}
    least = values.min()
    cuts = sorted(cut for cut in rounded if least < cut <= values.max())
    return cuts or [float(values[values > least].min())]


def _bands(values: np.ndarray, cuts: list[float]) -> list[tuple[str, np.ndarray]]:
    texts = [compact(cut, 12) for cut in cuts]
    between = (tr("{low} to < {high}", low=low, high=high) for low, high in pairwise(texts))
    band = np.where(np.isnan(values), -1, np.digitize(values, cuts))
    names = (f"< {texts[0]}", *between, f"≥ {texts[-1]}")
    return [(name, band == position) for position, name in enumerate(names)]
