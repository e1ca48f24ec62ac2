"""A time to an event as a regression's response, and the test of proportional hazards."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from clindesk.engine.data.spread import deviation
from clindesk.engine.newton import Point
from clindesk.engine.regression.likelihood import Likelihood, Response, Wording, by_patient
from clindesk.engine.survival.cox import PartialLikelihood, RiskSets
from clindesk.engine.survival.follow_up import EVENT, FollowUp
from clindesk.engine.survival.incidence import cumulative_hazard, cumulative_incidence
from clindesk.text import mark


class CoxLikelihood(Likelihood):
    """With `firth`, plus half the log-determinant of the information. Each row counts `weight`."""

    def __init__(
        self, x: np.ndarray, follow_up: FollowUp, firth: bool = False, weight: float = 1.0
    ) -> None:
        self.x, self._firth, self._weight = x, firth, weight
        self._sets = RiskSets(x, follow_up.time, follow_up.status == EVENT)

    def at(self, coefficients: np.ndarray) -> Point:
        plain, weight = PartialLikelihood(self._sets, coefficients), self._weight
        value, gradient = weight * plain.value, weight * plain.gradient
        if self._firth:
            sizes = np.linalg.eigvalsh(plain.information)
            if sizes[0] <= 1e-12:
                return Point(coefficients, -math.inf, np.zeros_like(sizes), np.eye(len(sizes)))
            value += float(np.log(sizes).sum()) / 2
            gradient += plain.log_determinant_gradient / 2
        return Point(coefficients, value, gradient, weight * plain.information)

    def row_scores(self, coefficients: np.ndarray) -> np.ndarray:
        return self._weight * PartialLikelihood(self._sets, coefficients).row_scores


@dataclass(frozen=True, eq=False)
class HazardResponse(Response):
    """Its ratios are hazard ratios over the whole follow-up, cause-specific if events compete."""

    follow_up: FollowUp
    wording = Wording(
        mark("Hazard ratios"),
        mark("Hazard ratio"),
        mark("HR"),
        mark("Cox regression of the whole follow-up, with Efron's ties"),
        mark(
            "A ratio above 1 goes with a higher rate of {target} among the patients still at "
            "risk, and one below 1 with a lower rate."
        ),
    )

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.follow_up[rows])

    def likelihood(self, x: np.ndarray) -> Likelihood:
        return CoxLikelihood(x, self.follow_up)

    def firth(self, x: np.ndarray, patients: np.ndarray) -> Likelihood:
        residuals = self.for_imputation() @ [[1], [-1]]
        design_effect = (by_patient(residuals, patients) ** 2).sum() / (residuals**2).sum()
        return CoxLikelihood(x, self.follow_up, True, 1 / max(design_effect, 1))

    def events(self, patients: np.ndarray) -> int:
        return len(np.unique(patients[self.follow_up.status == EVENT]))

    def for_imputation(self) -> np.ndarray:
        """The event, and the cumulative hazard at the row's time (White and Royston)."""
        hazard = cumulative_hazard(self.follow_up).at(self.follow_up.time)
        return np.column_stack([self.follow_up.status == EVENT, hazard])

    def proportionality(
        self, x: np.ndarray, coefficients: np.ndarray, source: np.ndarray, patients: np.ndarray
    ) -> "Proportionality":
        """At the maximum for rows × terms. `source` gives each term's predictor."""
        scale, is_event = deviation(x, axis=0), self.follow_up.status == EVENT
        sets = RiskSets((x - x.mean(axis=0)) / scale, self.follow_up.time, is_event)
        fit = PartialLikelihood(sets, coefficients * scale)
        curve = cumulative_incidence(FollowUp(self.follow_up.time, is_event.astype(int), 0))
        when = curve.at(np.nextafter(sets.times, -np.inf))[sets.tie]
        when -= when.mean()
        mixed = fit.information_weighted(when)
        explained = np.linalg.solve(fit.information, mixed)
        variance = fit.information_weighted(when**2) - mixed @ explained
        parts = when[:, None] * fit.schoenfeld
        score = parts.sum(axis=0) - fit.gradient @ explained
        summed = by_patient(parts, patients[sets.order[sets.events]])
        design_effect = max(float((summed**2).sum() / ((parts**2).sum() or 1)), 1)

        def p(terms: np.ndarray) -> float:
            inverse = np.linalg.pinv(variance[np.ix_(terms, terms)])
            statistic = score[terms] @ inverse @ score[terms] / design_effect
            return float(scipy.special.chdtrc(terms.sum(), max(statistic, 0)))

        by_predictor = {at: p(source == at) for at in np.unique(source).tolist()}
        return Proportionality(p(source >= 0), by_predictor)


@dataclass(frozen=True)
class Proportionality:
    """Grambsch and Therneau's score tests of effects that drift along the Kaplan–Meier curve."""

    overall: float  # p-values
    by_predictor: dict[int, float]
