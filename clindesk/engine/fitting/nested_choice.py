"""The nested choice: each outer fold scores the classifier that its inner folds preferred."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.fitting.evaluation import Evaluation
from clindesk.engine.fitting.tuning import inner_metric, merit
from clindesk.engine.resampling.splits import Splits
from clindesk.engine.spec.plan import Plan


@dataclass(frozen=True, eq=False)
class Selection:
    winners: tuple[str, ...]  # of each outer fold
    final: str  # the winner on all rows
    risks: np.ndarray  # repeats × tested rows × classes


def select(
    dataset: Dataset, plan: Plan, splits: Splits, evaluations: Mapping[str, Evaluation]
) -> Selection:
    """A tie goes to the earlier, simpler classifier."""
    keys = list(evaluations)
    folds = [splits.fold(*position, dataset.target.outcome) for position in splits.positions()]
    winners = []
    for number, fold in enumerate([*folds, splits.whole()]):
        risks = np.array([evaluations[key].inner[number] for key in keys])
        values = inner_metric(
            plan, dataset.target.positive, fold, dataset.target.outcome[fold.train], risks
        )
        winners.append(keys[int(merit(plan.metric, values).argmax())])

    tested_by = splits.folds[:, splits.tested]
    risks = np.empty_like(evaluations[keys[0]].risks)
    for (repeat, number), key in zip(splits.positions(), winners, strict=False):
        rows = tested_by[repeat] == number
        risks[repeat, rows] = evaluations[key].risks[repeat, rows]
    return Selection(tuple(winners[:-1]), winners[-1], risks)
