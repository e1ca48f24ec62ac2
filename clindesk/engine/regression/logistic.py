"""The likelihood of a yes/no outcome, plain and with Firth's penalty."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from clindesk.engine.newton import Point
from clindesk.engine.regression.likelihood import Likelihood, Response, Wording, by_patient
from clindesk.text import mark


class LogisticLikelihood(Likelihood):
    """`weights` are for rows. `ridge` is the precision of a normal prior on every coefficient."""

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
    """Plus half the log-determinant of the information. That information is logistf's."""

    def at(self, coefficients: np.ndarray) -> Point:
        value, residuals, variances = self._rows(coefficients)
        weighted = self._weights * variances
        sizes, directions = np.linalg.eigh(self._information(weighted))
        if sizes[0] <= 0:
            return Point(coefficients, -math.inf, np.zeros_like(sizes), np.eye(len(sizes)))
        whitened = self.x @ (directions / np.sqrt(sizes))
        leverages = weighted * np.einsum("ij,ij->i", whitened, whitened)
        from_half = residuals - self._signs / 2  # ½ − risk
        return Point(
            coefficients,
            value + float(np.log(sizes).sum()) / 2,
            (self._weights * residuals + leverages * from_half) @ self.x,
            self._information(weighted + leverages * variances),
        )


@dataclass(frozen=True, eq=False)
class BinaryResponse(Response):
    """A yes/no outcome, whose ratios are odds ratios."""

    is_case: np.ndarray  # rows
    wording = Wording(
        mark("Odds ratios"),
        mark("Odds ratio"),
        mark("OR"),
        mark("logistic regression"),
        mark("A ratio above 1 goes with higher odds of {target}, and one below 1 with lower odds."),
    )

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.is_case[rows])

    def likelihood(self, x: np.ndarray) -> Likelihood:
        return LogisticLikelihood(x, self.is_case, np.ones(len(x)))

    def firth(self, x: np.ndarray, patients: np.ndarray) -> Likelihood:
        # A separated term has no residuals from which to tell how alike a patient's rows are,
        # so the rows are first discounted by how alike their outcomes are.
        residuals = self.is_case - self.is_case.mean()
        design_effect = (by_patient(residuals[:, None], patients) ** 2).sum() / (residuals**2).sum()
        return FirthLikelihood(x, self.is_case, np.full(len(x), 1 / max(design_effect, 1)))

    def events(self, patients: np.ndarray) -> int:
        """Those of the rarer class."""
        return min(len(np.unique(patients[side])) for side in (self.is_case, ~self.is_case))

    def for_imputation(self) -> np.ndarray:
        return self.is_case[:, None].astype(float)
