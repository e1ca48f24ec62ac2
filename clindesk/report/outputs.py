"""A result for programs and spreadsheets. The JSON's keys are promised to scripts for ever."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from clindesk.engine.assessment import BASELINE, Assessment
from clindesk.engine.checks.after import findings
from clindesk.engine.classifiers import CLASSIFIERS
from clindesk.engine.plan import SELECTION
from clindesk.engine.stats.confusion import predicted
from clindesk.engine.stats.curves import decision_curve
from clindesk.engine.stats.estimates import Estimate, per_class
from clindesk.engine.stats.predictions import Predictions
from clindesk.engine.stats.thresholds import predictive_values
from clindesk.figures.common import contenders, metric_name, rows_word
from clindesk.report.diagnostics import diagnostics_json
from clindesk.report.findings import caution, words
from clindesk.report.measures import scores_by_fold, training_auc
from clindesk.report.phrases import classes_of
from clindesk.report.subgroups import subgroups
from clindesk.text import Finding, tr

Json = dict[str, Any]
Rows = list[tuple[object, ...]]
Sheet = tuple[tuple[str, ...], Rows]

_THRESHOLDS = np.arange(1, 20) / 20  # of net benefit


def _number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _count(value: float) -> int | float:
    return round(value) if abs(value - round(value)) < 1e-9 else float(value)


def _ends(estimate: Estimate) -> tuple[float | None, ...]:
    return _number(estimate.value), _number(estimate.low), _number(estimate.high)


def _estimate(estimate: Estimate) -> Json:
    return dict(zip(("estimate", "low", "high"), _ends(estimate), strict=True))


def metrics_json(estimates: Mapping[str, Estimate]) -> Json:
    return {metric: _estimate(estimate) for metric, estimate in estimates.items()}


def confusion_json(counts: np.ndarray) -> list[list[int | float]]:
    return [[_count(count) for count in row] for row in counts.tolist()]


def finding_json(finding: Finding) -> Json:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "columns": list(finding.columns),
        "message": words(finding),
    }


def public_name(a: Assessment, key: str) -> str:
    """A score goes by its column, unless a classifier of this run has that very name."""
    if key not in a.result.marker_risks:
        return key
    return key if a.name(key) in a.result.evaluations else a.name(key)


def result_json(a: Assessment) -> Json:
    result, dataset = a.result, a.result.dataset
    return {
        "rows": len(dataset),
        "classes": dict(zip(dataset.classes, dataset.class_counts.tolist(), strict=True)),
        "positive": dataset.classes[dataset.positive],
        "predictors": list(result.plan.roles.predictors),
        "models": {public_name(a, key): _model(a, key) for key in result.competitors},
        "baseline": _performance(a, BASELINE),
        "selection": _selection(a),
        "comparisons": [
            {
                "a": public_name(a, pair.a),
                "b": public_name(a, pair.b),
                "difference": _number(pair.difference),
                "low": _number(pair.low),
                "high": _number(pair.high),
                "p": _number(pair.p),
                "verdict": bool(pair.verdict),
            }
            for pair in a.comparisons
        ],
        "findings": [finding_json(finding) for finding in findings(a)],
        **({"diagnostics": diagnostics_json(result)} if result.diagnostics else {}),
    }


def _performance(a: Assessment, key: str) -> Json:
    found = {
        "metrics": metrics_json(a.estimates(key)),
        "confusion": confusion_json(a.confusion(key)),
    }
    if test := a.result.permutations.get(key):
        return {**found, "permutation": {"p": test.p, "count": len(test.shuffled)}}
    return found


def _net_benefit(predictions: Predictions) -> Iterator[tuple[float, Estimate, float]]:
    """Each threshold, the model's net benefit, and that of treating everyone."""
    curve = decision_curve(predictions, _THRESHOLDS)
    model = curve.model
    for at, threshold in enumerate(_THRESHOLDS.tolist()):
        yield (
            threshold,
            Estimate(model.y[at], model.low[at], model.high[at]),
            float(curve.treat_all.y[at]),
        )


def _per_class(a: Assessment, key: str) -> dict[str, dict[str, Estimate]]:
    predictions = a.predictions(key)
    if predictions.classes == 2:
        return {}
    return dict(zip(a.result.dataset.classes, per_class(predictions), strict=True))


def _model(a: Assessment, key: str) -> Json:
    model = _performance(a, key)
    model["net_benefit"] = [
        {"threshold": threshold, **_estimate(benefit), "treat_all": everyone}
        for threshold, benefit, everyone in _net_benefit(a.against_rest(key))
    ]
    model["threshold"] = a.cutoff(key).typical
    if a.lens.prevalence:
        ppv, npv = predictive_values(a.against_rest(key), a.cutoff(key).applied, a.lens.prevalence)
        model["at_prevalence"] = metrics_json({"precision": ppv, "npv": npv})
    if key in CLASSIFIERS:
        model["training_auc"] = _number(training_auc(a, key))
        model["settings"] = dict(a.result.evaluations[key].final.settings)
    if classes := _per_class(a, key):
        model["per_class"] = {name: metrics_json(own) for name, own in classes.items()}
    for one in subgroups(a, key):
        model.setdefault("subgroups", {}).setdefault(one.column, {})[one.level] = {
            "rows": one.rows,
            "cases": one.cases,
            "metrics": metrics_json(one.estimates),
        }
    return model


def _selection(a: Assessment) -> Json | None:
    selection, metric = a.result.selection, a.result.plan.metric
    if selection is None:
        return None
    wins = Counter(selection.winners)
    return {
        **_performance(a, SELECTION),
        "chosen": {key: wins[key] for key in a.result.evaluations},
        "final": selection.final,
        "optimism": _number(a.estimate(a.best, metric).value - a.estimate(SELECTION, metric).value),
    }


def prediction_rows(a: Assessment) -> Sheet:
    result, dataset = a.result, a.result.dataset
    many = len(dataset.classes) > 2
    risk_names = tuple(f"risk_{name}" for name in dataset.classes) if many else ("risk",)
    tested = result.splits.tested
    numbers = result.table.data_rows[dataset.rows[tested]].tolist()
    outcomes = [dataset.classes[at] for at in dataset.outcome[tested]]
    rows: Rows = []
    for key in result.competitors:
        predictions, name = a.predictions(key), public_name(a, key)
        classes, called = classes_of(a, key), predicted(predictions, a.cutoff(key).applied)
        risks = predictions.risks if many else predictions.risks[..., 1:]
        if many and predictions.classes == 2:  # a score has a risk for the class to detect alone
            risks = np.full((*called.shape, len(dataset.classes)), None)
            risks[..., dataset.positive] = predictions.risks[..., 1]
        for repeat, folds in enumerate(predictions.folds.tolist()):
            each = zip(
                numbers, folds, outcomes, called[repeat], risks[repeat].tolist(), strict=True
            )
            rows += [
                (row, name, repeat + 1, fold + 1, outcome, classes[call], *risk)
                for row, fold, outcome, call, risk in each
            ]
    return ("row", "model", "repeat", "fold", "outcome", "predicted", *risk_names), rows


def result_sheets(a: Assessment) -> dict[str, Sheet]:
    """By sheet name. Shares run from 0 to 1, and what is undefined is None."""
    model, measure = tr("Model"), tr("Measure")
    ends = (tr("Estimate"), tr("95% CI, low"), tr("95% CI, high"))
    count = rows_word(a.result)
    sheets: dict[str, Sheet] = {
        tr("Measures"): (
            (model, measure, *ends),
            [
                row
                for key in (*contenders(a), BASELINE)
                for row in _measured(a.estimates(key), a.name(key))
            ],
        ),
        tr("Classes"): (
            (model, tr("Class"), measure, *ends),
            [
                row
                for key in a.result.evaluations
                for name, own in _per_class(a, key).items()
                for row in _measured(own, a.name(key), name)
            ],
        ),
        tr("Comparisons"): (
            (tr("First"), tr("Second"), measure, tr("Difference"), *ends[1:], tr("Adjusted p")),
            _comparison_rows(a),
        ),
        tr("Confusion"): ((model, tr("True"), tr("Predicted"), count), _confusion_rows(a)),
        tr("Folds"): (
            (model, tr("Repeat"), tr("Fold"), metric_name(a.result.plan.metric)),
            _fold_rows(a),
        ),
        tr("Net benefit"): (
            (model, tr("Threshold"), *ends, tr("Treat everyone")),
            [
                (a.name(key), threshold, *_ends(benefit), everyone)
                for key in a.result.competitors
                for threshold, benefit, everyone in _net_benefit(a.against_rest(key))
            ],
        ),
        tr("Subgroups"): (
            (model, tr("Column"), tr("Subgroup"), count, tr("Cases"), measure, *ends),
            [
                row
                for key in a.result.competitors
                for one in subgroups(a, key)
                for row in _measured(
                    one.estimates, a.name(key), one.column, one.level, one.rows, one.cases
                )
            ],
        ),
        tr("Findings"): (
            (tr("Code"), tr("Finding")),
            [(finding.code, caution(a, finding).text) for finding in findings(a)],
        ),
    }
    return {name: sheet for name, sheet in sheets.items() if sheet[1]}


def _measured(estimates: Mapping[str, Estimate], *labels: object) -> Rows:
    return [(*labels, metric_name(metric), *_ends(one)) for metric, one in estimates.items()]


def _comparison_rows(a: Assessment) -> Rows:
    return [
        (
            a.name(pair.a),
            a.name(pair.b),
            metric_name(a.result.plan.metric),
            *map(_number, (pair.difference, pair.low, pair.high)),
            _number(pair.p) if pair.verdict else None,
        )
        for pair in a.comparisons
    ]


def _confusion_rows(a: Assessment) -> Rows:
    return [
        (a.name(key), classes_of(a, key)[true], classes_of(a, key)[called], _count(count))
        for key in a.result.competitors
        for (true, called), count in np.ndenumerate(a.confusion(key))
    ]


def _fold_rows(a: Assessment) -> Rows:
    return [
        (a.name(key), repeat + 1, fold + 1, _number(score))
        for key, scores in scores_by_fold(a).items()
        for (repeat, fold), score in np.ndenumerate(scores)
    ]
