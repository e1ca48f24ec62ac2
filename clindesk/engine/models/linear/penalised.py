"""What logistic regression and the linear SVM share: all but their loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier, FastPath, Training
from clindesk.engine.models.parameters import C_RANGE, C, Parameter, Space


def _suits_newton(rows: int, features: int, classes: int, hinge: bool) -> bool:
    """Whether the Hessian is quick to make, and in little memory."""
    terms = min(rows, features) * (classes if classes > 2 and not hinge else 1)
    return terms <= 600 and terms * rows <= 10_000_000


def _scores(values: np.ndarray, as_risks: bool) -> np.ndarray:
    return outputs.risks(values) if as_risks else outputs.decisions(values)


@dataclass(frozen=True)
class Newton(FastPath):
    """The fast path for an L2 penalty, with the squared hinge loss or else the log loss."""

    hinge: bool
    settings = ("C", "shapes")  # shapes are in the features
    takes_censored_rows = True

    def covers(self, training: Training) -> bool:
        return _suits_newton(len(training.x), training.x.shape[1], training.classes, self.hinge)

    def fit(self, training: Training, settings: Any) -> Arrays:
        from clindesk.engine.models.linear import fast_path

        return fast_path.fit(training, settings["C"], hinge=self.hinge)

    def score_many(
        self, training: Training, candidates: Sequence[Any], x: np.ndarray
    ) -> np.ndarray:
        from clindesk.engine.models.linear import fast_path

        cs = [settings["C"] for settings in candidates]
        return _scores(fast_path.values(training, cs, self.hinge, x), not self.hinge)


class Penalised(Classifier):
    """A linear model with an L2 penalty: log loss if it gives risks, or else squared hinge."""

    parameters: ClassVar[tuple[Parameter, ...]] = (C,)

    def complexity(self, features: int) -> Space:
        return {"C": C_RANGE}

    def extract(self, fitted: Any) -> Arrays:
        return outputs.linear_arrays(fitted)

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return _scores(outputs.linear_values(arrays, x), self.traits.gives_risks)

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        outputs, terms = classes if classes > 2 else 1, min(rows, features)
        if not _suits_newton(rows, features, classes, hinge=not self.traits.gives_risks):
            return len(candidates) * vectors * 5e-8 * rows * (features + 20) * outputs**0.5
        if self.traits.gives_risks:
            first = 4e-4 + rows * (5e-7 * outputs + 1e-9 * (terms * outputs) ** 2)
            further = rows * outputs * (7e-8 + 1.5e-9 * terms)
            if 3 * terms * outputs > rows:  # separable: only a firm penalty lets vectors share work
                further = first / 30 if max(each["C"] for each in candidates) < 0.1 else first
        else:
            first = outputs * (4e-4 + rows * (5e-7 + 1e-9 * terms**2))
            further = 0.28 * first
        set_up = 4e-4 + rows * features * (2e-8 + 4e-10 * terms)
        return set_up + (0.4 + 0.6 * len(candidates)) * (first + (vectors - 1) * further)
