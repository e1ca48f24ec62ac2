"""Measurements whose effect bends, where a flexible classifier has beaten the regressions."""

from collections.abc import Iterator

import numpy as np
import scipy

from clindesk.engine.data.curves import USUAL_KNOTS, can_curve
from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.spread import deviation
from clindesk.engine.features.splines import basis_column, place_knots
from clindesk.engine.fitting.model import Model
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import Assessment
from clindesk.findings import Finding
from clindesk.findings.about_predictors import NON_LINEAR

_LEAST_GAIN = 0.01  # in AUC
_BY_CHANCE = 0.05  # shared among all the measurements and classes tried
_MOST_TRIED, _MOST_ROWS = 200, 20_000


def bends(assessment: Assessment) -> Iterator[Finding]:
    """The predictors that bend, each tested: a gain may be from interactions, not bends."""
    evaluations, dataset = assessment.result.evaluations, assessment.result.dataset
    aucs = {key: assessment.estimate(key, "auc").value for key in evaluations}
    ranked = sorted(aucs, key=lambda key: -aucs[key])
    straight = next((key for key in ranked if CLASSIFIERS[key].traits.takes_curves), None)
    if straight is None or not aucs[ranked[0]] - aucs[straight] >= _LEAST_GAIN:
        return
    if found := bent_predictors(evaluations[straight].final, dataset):
        details = {"classifier": CLASSIFIERS[ranked[0]].name, "auc": aucs[ranked[0]]}
        names = (dataset.predictors[at].name for at in found)
        yield NON_LINEAR.found(names, {**details, "other": aucs[straight]})


def bent_predictors(regression: Model, dataset: Dataset) -> list[int]:
    """The measurements that would fit better with a spline, the clearest first."""
    if len(dataset.predictors) > _MOST_TRIED:
        return []
    rows = np.arange(0, len(dataset), 1 + len(dataset) // _MOST_ROWS)
    tried = [
        at
        for at, predictor in enumerate(dataset.predictors)
        if not (predictor.levels or predictor.knots) and can_curve(dataset.x[rows, at])
    ]
    target, risks = dataset.target, regression.risks(dataset.x[rows])
    classes = range(len(target.classes)) if target.is_multiclass else [target.positive]
    p = {at: min(_p(dataset, rows, at, k, risks[:, k]) for k in classes) for at in tried}
    return sorted((at for at in p if p[at] < _BY_CHANCE / len(p) / len(classes)), key=p.__getitem__)


def _p(dataset: Dataset, rows: np.ndarray, at: int, label: int, risks: np.ndarray) -> float:
    """A score test of a spline's bends against the regression, with a patient-level variance."""
    known = ~np.isnan(dataset.x[rows, at])
    rows, risks = rows[known], risks[known].clip(1e-6, 1 - 1e-6)
    values = dataset.x[rows, at]
    values = np.log(values) if dataset.predictors[at].log else values
    values = (values - values.mean()) / deviation(values)
    knots = place_knots(values, USUAL_KNOTS)
    if len(knots) < 3:
        return 1.0
    curved = np.column_stack([basis_column(values, knots, k) for k in range(len(knots) - 2)])
    # What the regression could have fitted anyway is no evidence, even if its penalty held it back.
    straight = np.column_stack([np.ones(len(rows)), scipy.special.logit(risks), values])
    root = np.sqrt(risks * (1 - risks))[:, None]
    curved -= straight @ np.linalg.lstsq(root * straight, root * curved)[0]
    each = curved * ((dataset.target.outcome[rows] == label) - risks)[:, None]
    scores = np.column_stack([np.bincount(dataset.patients[rows], column) for column in each.T])
    total = scores.sum(axis=0)
    return float(
        scipy.special.chdtrc(len(total), total @ np.linalg.pinv(scores.T @ scores) @ total)
    )
