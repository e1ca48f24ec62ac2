"""The ratio along a measurement that enters a regression as several terms, such as a spline."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.regression.design import Design
from clindesk.engine.regression.inference import Fit, JointTest

_POINTS = 60
_RANGE = (0.05, 0.95)  # of the values: beyond it, the ends would be single patients' own


@dataclass(frozen=True, eq=False)
class RatioCurve:
    """A predictor's ratios along its range, adjusted for the other predictors."""

    test: JointTest  # of no association at all
    bend: JointTest | None  # of its first term being enough
    reference: float  # the median, at which the ratio is 1
    values: np.ndarray  # points: of the predictor, rising
    ratios: np.ndarray  # points × (ratio, low, high), with Wald's 95% interval
    firth: bool


def ratio_curve(
    design: Design, fit: Fit, kept: np.ndarray, predictor: int, known: np.ndarray
) -> RatioCurve:
    """A predictor's curve of ratios. `fit` holds the terms `kept`, and saw the values `known`."""
    own = np.flatnonzero(design.source[kept] == predictor)
    known = known[~np.isnan(known)]
    reference = float(np.median(known))
    low, high = np.quantile(known, _RANGE)
    values = np.union1d(np.linspace(low, high, _POINTS), [reference])
    x = np.full((len(values), len(design.predictors)), np.nan)
    x[:, predictor] = values
    terms = design.matrix(x)[:, kept]
    contrasts = terms - terms[values == reference]
    ratios = np.array([fit.wald(each).ratio() if each.any() else (1, 1, 1) for each in contrasts])
    bend = fit.test(own[1:]) if len(own) > 1 else None
    return RatioCurve(fit.test(own), bend, reference, values, ratios, fit.firth)
