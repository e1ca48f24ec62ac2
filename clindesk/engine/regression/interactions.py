"""One predictor's ratios at each level of another, and the test that they differ."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.small_counts import common_values, is_small
from clindesk.engine.data.spread import deviation
from clindesk.engine.features.terms import Category
from clindesk.engine.regression.collinearity import Collinearity
from clindesk.engine.regression.design import Design
from clindesk.engine.regression.inference import Fit, JointTest, LogRatio


@dataclass(frozen=True, eq=False)
class Stratum:
    """The ratios at one value of the other predictor, for one unit of each term.

    A spline's stands under its first term, and sets the upper quartile against the lower.
    """

    value: float
    patients: int | None  # who have that value, unless it is a measurement's quartile
    ratios: dict[int, LogRatio]


@dataclass(frozen=True, eq=False)
class InteractionRatios:
    """The ratios of the first predictor at each level of the second, and the reverse."""

    pair: tuple[int, int]
    test: JointTest | None  # None if no term of the interaction can be estimated
    strata: tuple[Stratum, ...]
    reverse: tuple[Stratum, ...]


def quartiles(values: np.ndarray) -> list[float]:
    """The distinct quartiles, rounded for print; if they are all one, also an SD above it."""
    values = values[~np.isnan(values)]
    found = np.unique(np.quantile(values, (0.25, 0.5, 0.75)))
    if len(found) == 1:  # most are tied, and the others may be single patients' own
        found = np.append(found, found[0] + (deviation(values) or 1))
    places = 1 - math.floor(math.log10(np.diff(found).min()))
    # A small positive value keeps two digits, so that it still has a logarithm.
    return [round(one, places) or float(f"{one:.2g}") for one in found.tolist()]


def interaction_ratios(
    design: Design,
    fit: Fit,
    collinearity: Collinearity,
    x: np.ndarray,
    patients: np.ndarray,
) -> Iterator[InteractionRatios]:
    """Each interaction's ratios. `fit` holds the kept terms, and `x` is its rows × predictors."""
    kept = collinearity.kept

    def strata(of: int, by: int) -> Iterator[Stratum]:
        modifier = design.predictors[by]
        grouped = bool(modifier.levels or modifier.two_values)
        values = common_values(x[:, by], patients)[0].tolist() if grouped else quartiles(x[:, by])
        for value in values:
            inside = x[:, by] == value if grouped else np.ones(len(x), bool)
            ends, ratios = np.tile(design.usual, (2, 1)), {}
            ends[:, by] = value
            for term, step, sides in _steps(design, of, x[:, of]):
                ends[:, of] = step
                weights = np.diff(design.matrix(ends), axis=0)[0]
                shown = not any(is_small(patients[inside & side]) for side in sides)
                if shown and weights[term] and collinearity.can_estimate(weights):
                    unit = weights[term] if design.has_ratio(term) else 1
                    ratios[term] = fit.contrast(weights[kept] / unit)
            yield Stratum(value, len(np.unique(patients[inside])) if grouped else None, ratios)

    for effect, pair in enumerate(design.interactions, len(design.predictors)):
        own = np.flatnonzero(design.source[kept] == effect)
        test = fit.test(own) if len(own) else None
        yield InteractionRatios(pair, test, tuple(strata(*pair)), tuple(strata(*pair[::-1])))


def _steps(
    design: Design, predictor: int, values: np.ndarray
) -> Iterator[tuple[int, tuple[float, float], list[np.ndarray]]]:
    """For each ratio: its term, the two values that it compares, and the rows that it describes."""
    for at in design.own_terms(predictor):
        term, two = design.terms[at], design.predictors[predictor].two_values
        if isinstance(term, Category):
            two = (design.references[predictor], term.level)
        if two:
            yield at, (two[0], two[1]), [values == end for end in two]
        else:
            low, *_, high = quartiles(values)
            yield at, (low, high), [~np.isnan(values)]
            return
