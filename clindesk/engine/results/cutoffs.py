"""The risk above which a patient is called a case."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.fitting.existing_scores import reaches_cutoff, score_values, undecided
from clindesk.engine.metrics import thresholds
from clindesk.engine.metrics.ranks import at_or_above
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import SELECTION


@dataclass(frozen=True, eq=False)
class Cutoff:
    applied: float | np.ndarray  # one for all, or repeats × tested rows
    typical: float  # the one to show, and to use on new patients
    optimistic: bool = False  # picked on the very predictions that it is judged on
    typed: bool = False  # an existing score's, in its own units, so nothing was learnt
    value: float | None = None  # an existing score's, in its own units; None if it flags nobody


def cutoff(result: Result, key: str, reporting: Reporting) -> Cutoff:
    """A threshold that depends on the data is picked inside the training folds, where it can be."""
    existing = result.existing_score(key)
    if existing and existing.cutoff is not None:
        return _in_own_units(result, existing, existing.cutoff)
    if existing and result.scores_unfitted and not existing.is_risk:
        return _of_raw_score(result, existing, reporting)
    if reporting.rule == "risk":
        risk = result.plan.threshold if reporting.risk is None else reporting.risk
        return Cutoff(risk, risk)
    inner = _inner_risks(result, key)
    if not inner:
        tested = result.predictions(key)
        is_case, risks = tested.outcome == tested.positive, tested.risks[..., tested.positive]
        risk = _pick(reporting, is_case, risks, tested.weights)
        return Cutoff(risk, risk, optimistic=True)

    dataset, splits = result.dataset, result.splits
    target, picked = dataset.target, []
    for position, risks in zip(splits.positions(), inner, strict=False):
        train = splits.fold(*position, target.outcome).train
        weights = target.outcomes[train].weights
        picked.append(_pick(reporting, target.is_case[train], risks[:, target.positive], weights))
    by_fold = np.reshape(picked, (splits.repeats, splits.count))
    applied = np.take_along_axis(by_fold, splits.folds[:, splits.tested], axis=1)
    return Cutoff(applied, float(np.median(picked)))


def _inner_risks(result: Result, key: str) -> tuple[np.ndarray, ...]:
    if key == SELECTION and result.selection:
        winners = enumerate(result.selection.winners)
        return tuple(result.evaluations[winner].inner[number] for number, winner in winners)
    return result.evaluations[key].inner if key in result.evaluations else ()


def _in_own_units(result: Result, existing: ExistingScore, value: float) -> Cutoff:
    """A cut-off in the score's own values, not their risks, so that the counts are exact."""
    values = score_values(result.table, result.dataset, existing)[result.splits.tested]
    values, risks = values[result.judged(existing.key)], result.predictions(existing.key).risks
    flagged = reaches_cutoff(values, existing, value)
    applied = np.broadcast_to(np.where(flagged, 0.0, np.inf), risks.shape[:2])
    edge = flagged & (values == values[flagged].min(initial=np.inf))
    typical = float(np.median(risks[:, edge, 1])) if edge.any() else 1.0
    return Cutoff(applied, typical, typed=True, value=value)


def _of_raw_score(result: Result, existing: ExistingScore, reporting: Reporting) -> Cutoff:
    """The value of the score that the threshold's rule leads to, so that its counts are exact."""
    tested = result.predictions(existing.key)
    assert tested.ranking is not None
    risk = result.plan.threshold if reporting.risk is None else reporting.risk
    levels, counts = np.unique(tested.ranking, return_counts=True)
    if reporting.rule == "risk":  # the value that flags as many as its mapped risks do
        flagged = (tested.risks[..., 1] >= risk).sum(axis=1).mean()
        nearest = np.abs(np.append(at_or_above(counts), 0) - flagged).argmin()
        edge = float(np.append(levels, np.inf)[nearest])
    else:
        edge = _pick(reporting, tested.outcome == 1, tested.ranking, tested.weights)
    edge = _decisive(result, existing, levels, edge)
    value = -edge if existing.low_is_risk else edge
    exact = _in_own_units(result, existing, value)
    return Cutoff(
        exact.applied,
        risk if reporting.rule == "risk" else exact.typical,
        optimistic=reporting.rule != "risk",
        value=value if edge <= levels[-1] else None,
    )


def _decisive(result: Result, existing: ExistingScore, levels: np.ndarray, edge: float) -> float:
    """The nearest level at which no cell such as <0.6 is left without a side."""
    turn = -1 if existing.low_is_risk else 1
    column, tested = result.table.column(existing.column), result.dataset.rows[result.splits.tested]

    def decides(level: float) -> bool:
        return not undecided(column, existing, tested, turn * level).any()

    if edge > levels[-1] or decides(edge):
        return edge
    nearest = np.argsort(abs(np.arange(len(levels)) - np.searchsorted(levels, edge)), kind="stable")
    return float(next(filter(decides, levels[nearest]), np.inf))


def _pick(
    reporting: Reporting, is_case: np.ndarray, risks: np.ndarray, weights: np.ndarray | None = None
) -> float:
    if reporting.rule == "sensitivity":
        return thresholds.for_sensitivity(is_case, risks, reporting.target, weights)
    if reporting.rule == "specificity":
        return thresholds.for_specificity(is_case, risks, reporting.target, weights)
    return thresholds.youden(is_case, risks, weights)
