"""Logistic regression whose penalty drops weak predictors: the lasso and the elastic net."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier, FastPath, Training, Traits
from clindesk.engine.models.distinct_rows import distinct
from clindesk.engine.models.parameters import Parameter, Settings, Space
from clindesk.text import mark

_STRENGTH = Parameter(
    "lambda",
    mark("Penalty (lambda)"),
    mark("Higher values keep fewer predictors. It is tuned inside each fold."),
    0.02,
    "number",
    low=1e-5,
    high=10,
    log=True,
)
_MIX = Parameter(
    "l1_ratio",
    mark("Share of lasso in the penalty"),
    mark("At 1 it is the lasso. Lower values keep more predictors, with smaller weights."),
    0.5,
    "number",
    low=0.01,
    high=1,
)
# On standardised columns, the lasso keeps nothing from 0.5 up.
_STRENGTHS = (0.3, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02, 0.015, 0.01, 0.005, 0.002, 0.001)
_EXACT, _FOR_RANKING = 1e-10, 1e-7  # the largest gradient that counts as zero


def _penalty(settings: Any) -> tuple[float, float]:
    return float(settings["lambda"]), float(settings.get("l1_ratio", 1))


class Coordinates(FastPath):
    settings = ("lambda", "l1_ratio")

    def fit(self, training: Training, settings: Any) -> Arrays:
        from clindesk.engine.models.linear.coordinates import solve

        (weights,), converged = solve(training, 0, [_penalty(settings)], _EXACT)
        intercept = weights[:, -1] - (weights[:, -1].mean() if len(weights) > 1 else 0)
        coef = weights[:, :-1].copy()
        return {"coef": coef, "intercept": intercept, "converged": np.array(converged)}

    def score_many(
        self, training: Training, candidates: Sequence[Any], x: np.ndarray
    ) -> np.ndarray:
        from clindesk.engine.models.linear.coordinates import solve

        penalties, vectors = list(map(_penalty, candidates)), range(len(training.outcomes))
        weights = np.stack([solve(training, at, penalties, _FOR_RANKING)[0] for at in vectors], 1)
        rows, place = distinct(x)  # identical rows must tie exactly
        logits = weights[..., :-1] @ rows.T + weights[..., -1:]
        return outputs.risks(logits.take(place, axis=-1).swapaxes(2, 3))


class Lasso(Classifier):
    key = "lasso"
    name = mark("Lasso")
    description = mark(
        "A logistic regression that drops the predictors that add little, which leaves a shorter "
        "equation. How many it keeps is tuned inside each fold."
    )
    parameters: ClassVar[tuple[Parameter, ...]] = (_STRENGTH,)
    traits = Traits(has_equation=True, takes_curves=True, sparse=True, always_tuned=True)
    fast_path = Coordinates()

    def space(self, features: int) -> Space:
        return {"lambda": _STRENGTHS}

    def complexity(self, features: int) -> Space:
        return {"lambda": _STRENGTHS}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from clindesk.engine.models.linear.saga import PerRowPenalty

        return PerRowPenalty(*_penalty(settings), seed)

    def extract(self, fitted: Any) -> Arrays:
        return outputs.linear_arrays(fitted)

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return outputs.risks(outputs.linear_values(arrays, x))

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Settings], vectors: int
    ) -> float:
        kept, steps = min(features, rows / 2), 4 if classes == 2 else 30 * classes
        step = 1e-5 + rows * (2e-8 + 4e-10 * features + 1e-10 * kept**2) + 2e-8 * kept**2
        return 2e-4 + vectors * (len(candidates) + 1) * steps * step


class ElasticNet(Lasso):
    key = "elastic-net"
    name = mark("Elastic net")
    description = mark(
        "Between the lasso and plain logistic regression: it drops weak predictors, but tends to "
        "keep related ones together. Its penalty is tuned inside each fold."
    )
    parameters = (_STRENGTH, _MIX)

    def space(self, features: int) -> Space:
        return {"lambda": (0.6, *_STRENGTHS)}
