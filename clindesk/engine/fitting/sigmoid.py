"""Decision values become risks through a rising sigmoid (Platt scaling)."""

from dataclasses import dataclass

import numpy as np

# Per standard deviation of the decision values. On noise a free slope runs backwards half the
# time, which would turn the model's ranking upside down.
_LEAST_SLOPE = 0.01


def expit(logit: np.ndarray) -> np.ndarray:
    """The logistic function, safe from overflow."""
    return 1 / (1 + np.exp(-np.maximum(logit, -700)))


@dataclass(frozen=True, eq=False)
class Sigmoid:
    """One curve for two classes, else one for each class. Leading axes are separate fits."""

    slope: np.ndarray
    intercept: np.ndarray

    def risks(self, decisions: np.ndarray) -> np.ndarray:
        """Risks from decision values, both (…, rows, classes)."""
        curves = self.slope.shape[-1]
        risks = expit(
            decisions[..., -curves:] * self.slope[..., None, :] + self.intercept[..., None, :]
        )
        if curves == 1:
            return np.concatenate([1 - risks, risks], axis=-1)
        return risks / risks.sum(axis=-1, keepdims=True)


def fit_sigmoid(
    decisions: np.ndarray, outcomes: np.ndarray, weights: np.ndarray | None = None
) -> Sigmoid:
    """Platt's curve. `decisions` is (…, rows, classes); `outcomes` and `weights` are (…, rows)."""
    classes = decisions.shape[-1]
    labels = np.arange(classes) if classes > 2 else np.array([1])
    values = np.ascontiguousarray(np.swapaxes(decisions[..., -len(labels) :], -1, -2))
    member = outcomes[..., None, :] == labels[:, None]
    weight = np.ones(member.shape) if weights is None else weights[..., None, :] + 0.0 * member
    cases = (weight * member).sum(axis=-1, keepdims=True)
    others = weight.sum(axis=-1, keepdims=True) - cases
    # Platt's softened targets keep the slope finite when the classes separate.
    targets = np.where(member, (cases + 1) / (cases + 2), 1 / (others + 2))

    share = weight / (cases + others)
    mean = (share * values).sum(axis=-1, keepdims=True)
    spread = np.sqrt((share * (values - mean) ** 2).sum(axis=-1, keepdims=True))
    spread[spread < 1e-12] = 1
    slope, intercept = _newton((values - mean) / spread, targets, share)
    slope = slope / spread
    return Sigmoid(slope[..., 0], (intercept - slope * mean)[..., 0])


def _newton(z: np.ndarray, targets: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    def total(terms: np.ndarray) -> np.ndarray:
        return terms.sum(axis=-1, keepdims=True)

    def loss(slope: np.ndarray, intercept: np.ndarray) -> np.ndarray:
        logit = slope * z + intercept
        softplus = np.maximum(logit, 0) + np.log1p(np.exp(-np.abs(logit)))
        return total(share * (softplus - targets * logit))

    reach = np.abs(z).max(axis=-1, keepdims=True)
    mean_target, mean_product = total(share * targets), total(share * targets * z)
    flat = np.log(mean_target / (1 - mean_target))
    slope = np.zeros_like(mean_product)
    intercept = slope + flat
    for _ in range(100):
        risk = expit(slope * z + intercept)
        weighted = share * risk
        curvature = weighted * (1 - risk)
        tilted = curvature * z
        h00, h01, h11 = total(curvature) + 1e-12, total(tilted), total(tilted * z) + 1e-12
        g0, g1 = mean_target - total(weighted), mean_product - total(weighted * z)
        determinant = h00 * h11 - h01**2
        step0, step1 = (h11 * g0 - h01 * g1) / determinant, (h00 * g1 - h01 * g0) / determinant
        size = np.maximum(np.abs(step0), np.abs(step1))
        # With a rare class or an outlier a full step can overshoot. One that moves no row's
        # logit by more than 1 cannot, so the loss is worked out only for the longer ones.
        if (np.abs(step0) + reach * np.abs(step1)).max() > 1:
            before = loss(slope, intercept) + 1e-12
            for _ in range(60):
                worse = loss(slope + step1, intercept + step0) > before
                if not worse.any():
                    break
                step0, step1 = step0 / (1 + worse), step1 / (1 + worse)
        intercept, slope = intercept + step0, slope + step1
        if size.max() < 1e-5:
            break
    floored = slope < _LEAST_SLOPE
    return np.where(floored, _LEAST_SLOPE, slope), np.where(floored, flat, intercept)
