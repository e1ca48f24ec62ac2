"""What logistic regression and the linear SVM share: all but their loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import FEW_VECTORS, Arrays, Classifier, FastPath, Training
from clindesk.engine.models.parameters import C_RANGE, C, Parameter, Space


def _suits_newton(rows: int, features: int, classes: int, hinge: bool, vectors: int) -> bool:
    """Whether the Hessian is quick to make, and in little memory. Shuffles seldom need one."""
    terms = min(rows, features) * (classes if classes > 2 and not hinge else 1)
    most = 2_000 if vectors >= FEW_VECTORS and not hinge else 600
    return terms <= most and terms * rows <= 10_000_000


def _scores(values: np.ndarray, as_risks: bool) -> np.ndarray:
    return outputs.risks(values) if as_risks else outputs.decisions(values)


@dataclass(frozen=True)
class Newton(FastPath):
    """The fast path for an L2 penalty, with the squared hinge loss or else the log loss."""

    hinge: bool
    settings = ("C", "shapes")  # shapes are in the features
    takes_censored_rows = True

    def covers(self, training: Training) -> bool:
        rows, features = training.x.shape
        return _suits_newton(rows, features, training.classes, self.hinge, len(training.outcomes))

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
        if not _suits_newton(rows, features, classes, not self.traits.gives_risks, vectors):
            return len(candidates) * vectors * 5e-8 * rows * (features + 20) * outputs**0.5
        if self.traits.gives_risks:
            first = 4e-4 + rows * (5e-7 * outputs + 1e-9 * (terms * outputs) ** 2)
            further = 1e-5 + rows * outputs * (5e-8 + 9e-10 * terms)
            # Rows that can be separated share their work only under a firm penalty.
            if 2 * terms > rows and max(each["C"] for each in candidates) >= 0.1:
                further = first / 2
        else:
            first = outputs * (4e-4 + rows * (5e-7 + 1e-9 * terms**2))
            further = first * (0.7 if 3 * terms > rows else 0.25)
        set_up = 4e-4 + rows * features * (2e-8 + 4e-10 * terms)
        return set_up + (0.4 + 0.6 * len(candidates)) * (first + (vectors - 1) * further)
