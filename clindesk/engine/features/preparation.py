"""Imputation, scaling, one-hot coding, selection and PCA, learnt from training rows alone."""

from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.data.dataset import Predictor


@dataclass(frozen=True, eq=False)
class Preparation:
    """Turns predictors into features: a standardised number, or 0/1 for one category."""

    fill: np.ndarray  # predictors: the median, or the commonest category
    source: np.ndarray  # features: the predictor that each comes from
    level: np.ndarray  # features: the category that it marks; -1 for a number
    centre: np.ndarray  # features
    scale: np.ndarray  # features
    components: np.ndarray | None = None  # components × features, after PCA

    def apply(self, x: np.ndarray) -> np.ndarray:
        features = np.where(np.isnan(x), self.fill, x).take(self.source, axis=1)
        marks = self.level >= 0
        if marks.any():
            features = np.where(marks, features == self.level, features)
        features -= self.centre
        features /= self.scale
        return features if self.components is None else features @ self.components.T


def learn_preparation(x: np.ndarray, predictors: tuple[Predictor, ...]) -> Preparation:
    columns = np.ascontiguousarray(x.T)
    missing = np.isnan(columns)
    present = len(x) - missing.sum(axis=1)
    ordered, each = np.sort(columns, axis=1), np.arange(len(columns))
    fill = (ordered[each, (present - 1) // 2] + ordered[each, present // 2]) / 2
    fill[present == 0] = 0
    constant = ordered[:, 0] == ordered[each, present - 1]

    source: list[int] = []
    level: list[int] = []
    for position in np.flatnonzero(present).tolist():
        seen = [-1]
        if predictors[position].levels:
            counts = np.bincount(ordered[position, : present[position]].astype(int))
            fill[position] = counts.argmax()
            seen = counts.nonzero()[0].tolist()
        source += [position] * len(seen)
        level += seen

    filled = np.where(missing, fill[:, None], columns)
    centre, scale = filled.mean(axis=1), np.where(constant, 1.0, filled.std(axis=1))
    sources, levels = np.array(source, dtype=int), np.array(level, dtype=int)
    number = levels < 0
    return Preparation(
        fill,
        sources,
        levels,
        np.where(number, centre[sources], 0.0),
        np.where(number, scale[sources], 1.0),
    )


def strongest(
    preparation: Preparation, features: np.ndarray, outcome: np.ndarray, count: int
) -> np.ndarray:
    """The features of the `count` predictors with the highest ANOVA F.

    A predictor with categories ranks by its strongest one, and is kept whole.
    """
    members = (outcome == np.unique(outcome)[:, None]).astype(float)
    centred = features - features.mean(axis=0)
    between = ((members @ centred) ** 2 / members.sum(axis=1)[:, None]).sum(axis=0)
    total = np.einsum("ij,ij->j", centred, centred)
    # F rises with the share of the variance that lies between the classes.
    share = np.divide(between, total, out=np.zeros_like(total), where=total > 1e-12)
    strength = np.full(len(preparation.fill), -1.0)
    np.maximum.at(strength, preparation.source, share)
    kept = np.argsort(-strength, kind="stable")[:count]
    return np.flatnonzero(np.isin(preparation.source, kept))


def restricted(preparation: Preparation, kept: np.ndarray) -> Preparation:
    return Preparation(
        preparation.fill,
        preparation.source[kept],
        preparation.level[kept],
        preparation.centre[kept],
        preparation.scale[kept],
    )


def with_components(preparation: Preparation, features: np.ndarray, count: int) -> Preparation:
    mean = features.mean(axis=0)
    _, spread, directions = np.linalg.svd(features - mean, full_matrices=False)
    # Past the rank there is only rounding error, which a tree would happily split on.
    rank = max(1, int((spread > 1e-9 * spread[0]).sum()))
    components = directions[: min(count, rank)]
    largest = components[np.arange(len(components)), np.abs(components).argmax(axis=1)]
    return replace(
        preparation,
        centre=preparation.centre + mean * preparation.scale,
        components=components * np.sign(largest)[:, None],
    )
