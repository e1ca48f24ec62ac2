"""The risk above which a patient is called a case."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.lens import Lens
from clindesk.engine.plan import SELECTION
from clindesk.engine.result import Result
from clindesk.engine.stats import thresholds


@dataclass(frozen=True, eq=False)
class Cutoff:
    applied: float | np.ndarray  # one for all, or repeats × tested rows
    typical: float  # the one to show, and to use on new patients
    optimistic: bool = False  # picked on the very predictions that it is judged on


def cutoff(result: Result, key: str, lens: Lens) -> Cutoff:
    """A threshold that depends on the data is picked inside the training folds, where it can be."""
    if lens.rule == "risk":
        risk = result.plan.threshold if lens.risk is None else lens.risk
        return Cutoff(risk, risk)
    inner = _inner_risks(result, key)
    if not inner:
        tested = result.predictions(key)
        risk = _pick(lens, tested.outcome == tested.positive, tested.risks[..., tested.positive])
        return Cutoff(risk, risk, optimistic=True)

    dataset, splits = result.dataset, result.splits
    is_case = dataset.outcome == dataset.positive
    picked = [
        _pick(
            lens, is_case[splits.fold(*position, dataset.outcome).train], risks[:, dataset.positive]
        )
        for position, risks in zip(splits.positions(), inner, strict=False)
    ]
    by_fold = np.reshape(picked, (splits.repeats, splits.count))
    applied = np.take_along_axis(by_fold, splits.folds[:, splits.tested], axis=1)
    return Cutoff(applied, float(np.median(picked)))


def _inner_risks(result: Result, key: str) -> tuple[np.ndarray, ...]:
    if key == SELECTION and result.selection:
        winners = enumerate(result.selection.winners)
        return tuple(result.evaluations[winner].inner[number] for number, winner in winners)
    return result.evaluations[key].inner if key in result.evaluations else ()


def _pick(lens: Lens, is_case: np.ndarray, risks: np.ndarray) -> float:
    if lens.rule == "sensitivity":
        return thresholds.for_sensitivity(is_case, risks, lens.target)
    if lens.rule == "specificity":
        return thresholds.for_specificity(is_case, risks, lens.target)
    return thresholds.youden(is_case, risks)
