"""The few predictors that best reproduce a full model's risks, and a regression on them.

This is projection predictive selection (Piironen and Vehtari). The full model's risks have far less
noise than the outcomes, so choosing and fitting by them hardly overfits.
"""

from collections.abc import Collection, Sequence

import numpy as np

from clindesk.engine.models.classifier import Arrays, Training
from clindesk.engine.models.linear.logistic import Logistic

_LEAST_RISK = 1e-9
_NOTHING = 1e-8  # a share of a sum of squares
_NEARLY_FREE = {"C": 1_000.0}  # keeps the weights of a predictor's categories defined


def working_scores(risks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows × classes of centred log risks, and how much an error in each row matters."""
    logs = np.log(risks.clip(_LEAST_RISK))
    return logs - logs.mean(axis=1, keepdims=True), 1 - (risks**2).sum(axis=1) + _LEAST_RISK


def forward_order(
    features: np.ndarray,
    source: np.ndarray,
    risks: np.ndarray,
    count: int,
    required: Sequence[int] = (),
    forbidden: Collection[int] = (),
) -> list[int]:
    """Up to `count` predictors: those required, then each one that adds most to the earlier ones.

    `source` is each feature's predictor. The fit is weighted least squares on the log odds.
    """
    scores, weights = working_scores(risks)
    left, x = (
        (each - np.average(each, axis=0, weights=weights)) * np.sqrt(weights)[:, None]
        for each in (scores, features)
    )
    x = np.ascontiguousarray(x.T) / np.linalg.norm(x, axis=0).clip(1e-150)[:, None]
    own: dict[int, list[int]] = {}
    for at, predictor in enumerate(source.tolist()):
        if predictor not in forbidden:
            own.setdefault(predictor, []).append(at)
    order, enough = [at for at in required if at in own], _NOTHING * (left**2).sum()
    for step in range(min(max(count, len(order)), len(own))):
        if step == len(order):
            gains = _gains(x, left, own)
            best = max(gains, key=lambda predictor: (gains[predictor], -predictor))
            if order and gains[best] <= enough:
                break
            order.append(best)
        axes, lengths, _ = np.linalg.svd(x[own.pop(order[step])].T, full_matrices=False)
        axes = axes[:, lengths**2 > _NOTHING]
        x -= x @ axes @ axes.T
    return order


def _gains(x: np.ndarray, scores: np.ndarray, own: dict[int, list[int]]) -> dict[int, float]:
    """By predictor, the sum of squares that its features (rows of `x`) explain."""
    gains: dict[int, float] = {}
    overlaps = x @ scores
    for size in {len(features) for features in own.values()}:
        alike = [predictor for predictor, features in own.items() if len(features) == size]
        positions = np.array([own[predictor] for predictor in alike])
        blocks, shared = x[positions], overlaps[positions]
        solved = np.linalg.solve(blocks @ blocks.mT + _NOTHING * np.eye(size), shared)
        gains |= dict(zip(alike, (solved * shared).sum(axis=(1, 2)).tolist(), strict=True))
    return gains


def fitted_to(risks: np.ndarray, features: np.ndarray) -> Arrays:
    """The logistic regression nearest to these risks (rows × classes), with the same mean."""
    rows, classes = risks.shape
    labels, weights = np.repeat(np.arange(classes), rows), risks.T.ravel().clip(_LEAST_RISK)
    stacked = Training(np.tile(features, (classes, 1)), labels[None], classes, 0, weights[None])
    return Logistic().fit(stacked, _NEARLY_FREE)
