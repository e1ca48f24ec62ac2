"""A time to an event as a regression's response, and the test of proportional hazards."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy

from clindesk.engine.data.spread import deviation
from clindesk.engine.newton import Point
from clindesk.engine.regression.firth import with_firths_penalty
from clindesk.engine.regression.likelihood import (
    CentreMethod,
    Likelihood,
    RatioWording,
    Response,
    by_patient,
)
from clindesk.engine.survival.cox import PartialLikelihood, RiskSets
from clindesk.engine.survival.follow_up import EVENT, FollowUp
from clindesk.engine.survival.incidence import cumulative_hazard, cumulative_incidence
from clindesk.text import mark


class CoxLikelihood(Likelihood):
    """Cox's likelihood, summed over strata. `firth` penalises it, and each row counts `weight`."""

    def __init__(
        self, x: np.ndarray, response: "HazardResponse", firth: bool = False, weight: float = 1.0
    ) -> None:
        self.x, self.penalised, self._weight = x, firth, weight
        time, is_event = response.follow_up.time, response.follow_up.status == EVENT
        centres = np.zeros(len(x), int) if response.centres is None else response.centres
        self.rows = np.split(np.argsort(centres, kind="stable"), np.bincount(centres).cumsum()[:-1])
        self._sets = [RiskSets(x[own], time[own], is_event[own]) for own in self.rows]

    def strata(self, coefficients: np.ndarray) -> list[PartialLikelihood]:
        return [PartialLikelihood(sets, coefficients) for sets in self._sets]

    def at(self, coefficients: np.ndarray) -> Point:
        parts = self.strata(coefficients)
        plain = Point(
            coefficients,
            sum(part.value for part in parts),
            np.sum([part.gradient for part in parts], axis=0),
            np.sum([part.information for part in parts], axis=0),
        )

        def skew(inverse: np.ndarray) -> np.ndarray:
            return np.sum([part.log_determinant_gradient(inverse) for part in parts], axis=0)

        return with_firths_penalty(plain, skew, self._weight) if self.penalised else plain

    def row_scores(self, coefficients: np.ndarray) -> np.ndarray:
        scores = np.empty(self.x.shape)
        for own, part in zip(self.rows, self.strata(coefficients), strict=True):
            scores[own] = part.row_scores
        return self._weight * scores


@dataclass(frozen=True, eq=False)
class HazardResponse(Response):
    """A timed outcome: hazard ratios over the whole follow-up, cause-specific if events compete."""

    follow_up: FollowUp
    centres: np.ndarray | None = None  # rows: numbered from 0
    wording = RatioWording(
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

    def within(self, centres: np.ndarray) -> Self:
        return replace(self, centres=centres)

    def informative(self, centres: np.ndarray) -> np.ndarray:
        return np.isin(centres, centres[self.follow_up.status == EVENT])

    @property
    def centre_method(self) -> CentreMethod | None:
        return None if self.centres is None else "strata"

    def likelihood(self, x: np.ndarray) -> Likelihood:
        return CoxLikelihood(x, self)

    def firth(self, x: np.ndarray, patients: np.ndarray) -> Likelihood:
        residuals = self.for_imputation() @ [[1], [-1]]
        design_effect = (by_patient(residuals, patients) ** 2).sum() / (residuals**2).sum()
        return CoxLikelihood(x, self, True, 1 / max(design_effect, 1))

    def events(self, patients: np.ndarray) -> int:
        return len(np.unique(patients[self.follow_up.status == EVENT]))

    def for_imputation(self) -> np.ndarray:
        """The event, and the cumulative hazard at the row's time (White and Royston)."""
        hazard = cumulative_hazard(self.follow_up).at(self.follow_up.time)
        return np.column_stack([self.follow_up.status == EVENT, hazard])

    def proportionality(
        self, x: np.ndarray, coefficients: np.ndarray, source: np.ndarray, patients: np.ndarray
    ) -> "Proportionality":
        """The tests of proportional hazards at the maximum. `source` gives each term's effect."""
        scale, is_event = deviation(x, axis=0), self.follow_up.status == EVENT
        likelihood = CoxLikelihood((x - x.mean(axis=0)) / scale, self)
        fits, whole = likelihood.strata(coefficients * scale), likelihood.at(coefficients * scale)
        curve = cumulative_incidence(FollowUp(self.follow_up.time, is_event.astype(int), 0))
        whens = [curve.at(np.nextafter(f.sets.times, -np.inf))[f.sets.tie] for f in fits]
        middle = np.concatenate(whens).mean()
        timed = [(fit, when - middle) for fit, when in zip(fits, whens, strict=True)]
        mixed, squared = (
            np.sum([fit.information_weighted(when**power) for fit, when in timed], axis=0)
            for power in (1, 2)
        )
        explained = np.linalg.solve(whole.information, mixed)
        variance = squared - mixed @ explained
        parts = np.concatenate([when[:, None] * fit.schoenfeld for fit, when in timed])
        score = parts.sum(axis=0) - whole.gradient @ explained
        strata = zip(likelihood.rows, fits, strict=True)
        events = np.concatenate([own[fit.sets.order[fit.sets.events]] for own, fit in strata])
        summed = by_patient(parts, patients[events])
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
