"""The likelihood of a yes/no outcome, plain and with Firth's penalty."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clindesk.engine.newton import Point
from clindesk.engine.regression.conditional import ConditionalLikelihood
from clindesk.engine.regression.firth import inverse_root
from clindesk.engine.regression.likelihood import (
    CentreMethod,
    Likelihood,
    RatioWording,
    Response,
    by_patient,
)
from clindesk.text import mark

# A term for each centre inflates a log-ratio by about one part in the centres' mean size.
_SMALL_CENTRES = 25  # rows
_MOST_CENTRE_TERMS = 100


def centres_are_small(centres: np.ndarray) -> bool:
    """Whether the rows' centres, numbered from 0, are too small or too many for a term each."""
    count = int(centres.max(initial=0)) + 1
    return len(centres) < _SMALL_CENTRES * count or count > _MOST_CENTRE_TERMS


class LogisticLikelihood(Likelihood):
    """A logistic likelihood with row `weights`. `ridge` is a normal prior's precision on all."""

    def __init__(
        self, x: np.ndarray, is_case: np.ndarray, weights: np.ndarray, ridge: float = 0.0
    ) -> None:
        self.x = np.column_stack([x, np.ones(len(x))])
        self._signs, self._weights, self._ridge = np.where(is_case, 1.0, -1.0), weights, ridge

    def _rows(self, coefficients: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The log-likelihood, and each row's residual and variance, exact far into the tails."""
        margins = self._signs * (self.x @ coefficients)
        tails = np.exp(-np.abs(margins))
        missed = np.where(margins > 0, tails, 1) / (1 + tails)
        value = float(self._weights @ (np.minimum(margins, 0) - np.log1p(tails)))
        return value, self._signs * missed, tails / (1 + tails) ** 2

    def _information(self, variances: np.ndarray) -> np.ndarray:
        rooted = self.x * np.sqrt(variances)[:, None]
        return rooted.T @ rooted

    def at(self, coefficients: np.ndarray) -> Point:
        value, residuals, variances = self._rows(coefficients)
        prior = self._ridge * np.eye(len(coefficients))
        return Point(
            coefficients,
            value - float(coefficients @ prior @ coefficients) / 2,
            (self._weights * residuals) @ self.x - prior @ coefficients,
            self._information(self._weights * variances) + prior,
        )

    def row_scores(self, coefficients: np.ndarray) -> np.ndarray:
        return self.x * (self._weights * self._rows(coefficients)[1])[:, None]


class FirthLikelihood(LogisticLikelihood):
    """The likelihood plus half the log-determinant of the information, as logistf has it."""

    penalised = True

    def at(self, coefficients: np.ndarray) -> Point:
        value, residuals, variances = self._rows(coefficients)
        weighted = self._weights * variances
        information = self._information(weighted)
        if (root := inverse_root(information)) is None:
            return Point(coefficients, -math.inf, np.zeros_like(coefficients), information)
        whitened = self.x @ root.T
        leverages = weighted * np.einsum("ij,ij->i", whitened, whitened)
        from_half = residuals - self._signs / 2  # ½ − risk
        return Point(
            coefficients,
            value - float(np.log(root.diagonal()).sum()),
            (self._weights * residuals + leverages * from_half) @ self.x,
            self._information(weighted + leverages * variances),
        )


@dataclass(frozen=True, eq=False)
class BinaryResponse(Response):
    """A yes/no outcome, whose ratios are odds ratios."""

    is_case: np.ndarray  # rows
    centres: np.ndarray | None = None  # rows: numbered from 0
    wording = RatioWording(
        mark("Odds ratios"),
        mark("Odds ratio"),
        mark("OR"),
        mark("logistic regression"),
        mark("A ratio above 1 goes with higher odds of {target}, and one below 1 with lower odds."),
    )

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.is_case[rows])

    def within(self, centres: np.ndarray) -> Self:
        return replace(self, centres=centres)

    def informative(self, centres: np.ndarray) -> np.ndarray:
        return np.isin(centres, np.intersect1d(centres[self.is_case], centres[~self.is_case]))

    @property
    def centre_method(self) -> CentreMethod | None:
        if self.centres is None:
            return None
        return "conditional" if centres_are_small(self.centres) else "term"

    def _with_centres(self, x: np.ndarray) -> np.ndarray:
        if self.centres is None:
            return x
        return np.column_stack([x, self.centres[:, None] == np.arange(1, self.centres.max() + 1)])

    def likelihood(self, x: np.ndarray) -> Likelihood:
        if self.centres is not None and self.centre_method == "conditional":
            return ConditionalLikelihood(x, self.is_case, self.centres)
        return LogisticLikelihood(self._with_centres(x), self.is_case, np.ones(len(x)))

    def firth(self, x: np.ndarray, patients: np.ndarray) -> Likelihood:
        # A separated term has no residuals from which to tell how alike a patient's rows are,
        # so the rows are first discounted by how alike their outcomes are.
        residuals = self.is_case - self.is_case.mean()
        design_effect = (by_patient(residuals[:, None], patients) ** 2).sum() / (residuals**2).sum()
        weight = 1 / max(design_effect, 1)
        if self.centres is not None and self.centre_method == "conditional":
            return ConditionalLikelihood(x, self.is_case, self.centres, weight, firth=True)
        return FirthLikelihood(self._with_centres(x), self.is_case, np.full(len(x), weight))

    def events(self, patients: np.ndarray) -> int:
        """How many patients the rarer class has."""
        return min(len(np.unique(patients[side])) for side in (self.is_case, ~self.is_case))

    def for_imputation(self) -> np.ndarray:
        return self.is_case[:, None].astype(float)
