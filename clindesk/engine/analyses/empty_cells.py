"""Where a tree sends the rows whose cells were empty, and so were filled in."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.analyses.interpretation import split_at
from clindesk.engine.fitting.model import Model
from clindesk.engine.models.trees.nodes import single_precision

_OFTEN = 0.1  # a predictor that is empty less often than this is not worth a word in each rule
_MOSTLY = 0.8  # of a branch's rows are empty
_NARROW = 0.1  # of the measured values, at most, lie in such a branch


@dataclass(frozen=True)
class EmptyBranch:
    """The side of a split that takes the empty cells of the predictor that it asks about."""

    isolates: bool  # the answers about that predictor, down to here, admit little else
    measured: int  # rows with a value that those answers admit too


def empty_branches(model: Model, x: np.ndarray) -> dict[int, EmptyBranch]:
    """The branches that empty cells take, by the node they lead to. `x` is the training rows."""
    empty = np.isnan(x)
    if not empty.any() or model.preparation.components is not None:
        return {}
    features, found = single_precision(model.preparation.apply(x)), {}
    # With each node, the rows that the answers so far admit, taking each predictor alone.
    often = np.flatnonzero(empty.mean(axis=0) >= _OFTEN).tolist()
    waiting = [(0, {source: np.arange(len(x)) for source in often})]
    while waiting:
        node, admitted = waiting.pop()
        split = split_at(model, node)
        if split is None:
            continue
        left, right = (int(model.arrays[side][node]) for side in ("left", "right"))
        if (rows := admitted.get(split.source)) is None:
            waiting += [(left, admitted), (right, admitted)]
            continue
        values = features[rows, model.arrays["feature"][node]].astype(float)
        below = values <= model.arrays["threshold"][node]
        lacking = empty[:, split.source]
        for child, kept in ((left, rows[below]), (right, rows[~below])):
            waiting.append((child, admitted | {split.source: kept}))
            if lacking[kept].any():
                measured = int((~lacking[kept]).sum())
                mostly = lacking[kept].mean() >= _MOSTLY and measured <= _NARROW * (~lacking).sum()
                found[child] = EmptyBranch(bool(mostly), measured)
    return found
