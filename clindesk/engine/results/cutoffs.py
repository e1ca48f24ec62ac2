"""The risk above which a patient is called a case."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.metrics import thresholds
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import SELECTION


@dataclass(frozen=True, eq=False)
class Cutoff:
    applied: float | np.ndarray  # one for all, or repeats × tested rows
    typical: float  # the one to show, and to use on new patients
    optimistic: bool = False  # picked on the very predictions that it is judged on


def cutoff(result: Result, key: str, reporting: Reporting) -> Cutoff:
    """A threshold that depends on the data is picked inside the training folds, where it can be."""
    if reporting.rule == "risk":
        risk = result.plan.threshold if reporting.risk is None else reporting.risk
        return Cutoff(risk, risk)
    inner = _inner_risks(result, key)
    if not inner:
        tested = result.predictions(key)
        risk = _pick(
            reporting, tested.outcome == tested.positive, tested.risks[..., tested.positive]
        )
        return Cutoff(risk, risk, optimistic=True)

    dataset, splits = result.dataset, result.splits
    is_case = dataset.target.is_case
    picked = [
        _pick(
            reporting,
            is_case[splits.fold(*position, dataset.target.outcome).train],
            risks[:, dataset.target.positive],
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


def _pick(reporting: Reporting, is_case: np.ndarray, risks: np.ndarray) -> float:
    if reporting.rule == "sensitivity":
        return thresholds.for_sensitivity(is_case, risks, reporting.target)
    if reporting.rule == "specificity":
        return thresholds.for_specificity(is_case, risks, reporting.target)
    return thresholds.youden(is_case, risks)
