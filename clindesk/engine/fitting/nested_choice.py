"""The rule that picks a classifier, and the nested cross-validation that tests that rule."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clindesk.engine.fitting.evaluation import Evaluation
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.fitting.tuning import merit
from clindesk.engine.spec.plan import Plan


@dataclass(frozen=True, eq=False)
class Selection:
    """What the rule picked in each outer fold, from its training rows alone, and in the end."""

    winners: tuple[str, ...]  # of each outer fold
    final: str
    risks: np.ndarray  # repeats × tested rows × classes: the winners'
    by_inner_folds: bool = True  # whether `final` rests on inner scores, not on those reported


def simplest_within_margin(plan: Plan, values: np.ndarray) -> np.ndarray:
    """The rule. `values` is the plan's metric for classifiers × …, the simplest first."""
    merits = merit(plan.metric, values)
    return (merits >= merits.max(axis=0) - (plan.margin or 0) - 1e-13).argmax(axis=0)


def select(fitter: Fitter, evaluations: Mapping[str, Evaluation], by_outer_folds: str) -> Selection:
    """The nested choice in each fold. `by_outer_folds` is the pick by the reported scores."""
    keys, plan, splits = list(evaluations), fitter.plan, fitter.splits
    winners = []
    for number, position in enumerate(splits.positions()):
        fold = splits.fold(*position, fitter.target.outcome)
        risks = np.array([evaluations[key].inner[number] for key in keys])
        values = fitter.score(plan.metric, fitter.target.outcomes[fold.train], risks, fold.inner)
        winners.append(keys[simplest_within_margin(plan, values)])

    tested_by = splits.folds[:, splits.tested]
    risks = np.empty_like(evaluations[keys[0]].risks)
    for (repeat, number), key in zip(splits.positions(), winners, strict=True):
        rows = tested_by[repeat] == number
        risks[repeat, rows] = evaluations[key].risks[repeat, rows]
    alone = plan.validation.scheme.one_test_set  # which must play no part in the choice
    return Selection(tuple(winners), winners[0] if alone else by_outer_folds, risks, alone)
