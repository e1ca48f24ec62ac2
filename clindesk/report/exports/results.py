"""A result for programs and spreadsheets. The JSON's keys are promised to scripts for ever."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

import numpy as np

from clindesk.engine.checks.after import findings
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.checks.verdicts import verdicts
from clindesk.engine.metrics.by_centre import ByCentre, Centre
from clindesk.engine.metrics.confusion import predicted
from clindesk.engine.metrics.estimates import Estimate, per_class
from clindesk.engine.metrics.kinds.timed import observed_risk
from clindesk.engine.metrics.plot_points import decision_curve
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.thresholds import predictive_values
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import BASELINE, Assessment
from clindesk.engine.results.centres import centres_of
from clindesk.engine.results.drift import Drift, drift
from clindesk.engine.results.subgroups import Subgroup, subgroups
from clindesk.engine.spec.plan import SELECTION
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.engine.survival.summary import FollowUpSummary
from clindesk.report.estimates import metric_name, rows_word
from clindesk.report.exports.values import (
    Json,
    Rows,
    Sheet,
    confusion_json,
    estimate_headings,
    estimate_json,
    json_number,
    metrics_json,
)
from clindesk.report.figures.matrices import whole_counts
from clindesk.report.figures.styles import contenders
from clindesk.report.phrases import classes_of
from clindesk.report.sections.comparison.existing_scores import standing
from clindesk.report.sections.comparison.measures import scores_by_fold, training_auc
from clindesk.report.sections.diagnostics import diagnostics_json
from clindesk.report.sections.findings import caution
from clindesk.report.sections.model.short import short_json
from clindesk.study.markers import check_has_model
from clindesk.text import tr

_THRESHOLDS = np.arange(1, 20) / 20  # of net benefit


def _ends(estimate: Estimate) -> tuple[float | None, ...]:
    return json_number(estimate.value), json_number(estimate.low), json_number(estimate.high)


def _group_json(group: Centre | Subgroup) -> Json:
    return {"rows": group.rows, "cases": group.cases, "metrics": metrics_json(group.estimates)}


def centres_json(found: ByCentre) -> Json:
    return {
        "each": {one.name: _group_json(one) for one in found.each},
        "joined": found.joined and {"name": found.joined.name, **_group_json(found.joined)},
        "pooled": {
            metric: {
                **estimate_json(pooled.mean),
                "prediction_low": json_number(pooled.prediction_low),
                "prediction_high": json_number(pooled.prediction_high),
                "i_squared": json_number(pooled.i_squared),
                "centres": pooled.centres,
            }
            for metric, pooled in found.pooled.items()
        },
    }


def periods_json(found: Drift) -> list[Json]:
    return [
        {
            "name": period.name,
            "rows": period.rows,
            "rate": estimate_json(period.rate),
            "metrics": period.estimates and metrics_json(period.estimates),
        }
        for period in found.periods
    ]


def follow_up_json(follow_up: FollowUp | None, patients: np.ndarray) -> Json:
    """The keys that only an outcome with follow-up times has."""
    if follow_up is None:
        return {}
    return {
        "observed_risk": estimate_json(observed_risk(follow_up, patients)),
        "follow_up": {"horizon": follow_up.horizon, **asdict(FollowUpSummary.of(follow_up))},
    }


def public_name(assessment: Assessment, key: str) -> str:
    """A score goes by its column, unless a classifier of this run has that very name."""
    if not assessment.result.existing_score(key):
        return key
    column = assessment.result.panel.by_key[key].column.name
    return key if column in assessment.result.evaluations else column


def study_json(assessment: Assessment) -> Json:
    """The keys on the rows and their outcome."""
    dataset = assessment.result.dataset
    return {
        "rows": len(dataset),
        "classes": dict(zip(dataset.target.classes, dataset.target.counts.tolist(), strict=True)),
        "positive": dataset.target.detected,
        **follow_up_json(dataset.target.follow_up, dataset.patients),
    }


def comparisons_json(assessment: Assessment) -> list[Json]:
    return [
        {
            "a": public_name(assessment, pair.a),
            "b": public_name(assessment, pair.b),
            "difference": json_number(pair.difference),
            "low": json_number(pair.low),
            "high": json_number(pair.high),
            "p": json_number(pair.p),
            "p_unadjusted": json_number(pair.p_unadjusted),
            "verdict": bool(pair.verdict),
        }
        for pair in assessment.comparisons
    ]


def result_json(assessment: Assessment) -> Json:
    """The JSON of `compare` and `report`, whose keys are a released contract."""
    result = assessment.result
    return {
        **study_json(assessment),
        "predictors": list(result.plan.roles.predictors),
        "models": {
            public_name(assessment, key): _model(assessment, key) for key in result.competitors
        },
        "baseline": _performance(assessment, BASELINE),
        "selection": _selection(assessment),
        "recommendation": _recommendation(assessment),
        "comparisons": comparisons_json(assessment),
        "findings": [finding.json(finding.on_paper()) for finding in findings(assessment)],
        **({"diagnostics": diagnostics_json(result)} if result.diagnostics else {}),
    }


def _performance(assessment: Assessment, key: str) -> Json:
    found: Json = {
        "metrics": metrics_json(assessment.estimates(key)),
        "confusion": confusion_json(assessment.confusion(key)),
    }
    if key != BASELINE and (centres := centres_of(assessment, key)):
        found["centres"] = centres_json(centres)
    if key != BASELINE and (changes := drift(assessment, key)):
        found["periods"] = periods_json(changes)
    if test := assessment.result.permutations.get(key):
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


def _per_class(assessment: Assessment, key: str) -> dict[str, dict[str, Estimate]]:
    predictions = assessment.predictions(key)
    if predictions.classes == 2:
        return {}
    return dict(zip(assessment.target.classes, per_class(predictions), strict=True))


def _model(assessment: Assessment, key: str) -> Json:
    model = _performance(assessment, key)
    model["net_benefit"] = [
        {"threshold": threshold, **estimate_json(benefit), "treat_all": everyone}
        for threshold, benefit, everyone in _net_benefit(assessment.against_rest(key))
    ]
    model["threshold"] = assessment.cutoff(key).typical
    if assessment.reporting.prevalence:
        ppv, npv = predictive_values(
            assessment.against_rest(key),
            assessment.cutoff(key).applied,
            assessment.reporting.prevalence,
        )
        model["at_prevalence"] = metrics_json({"precision": ppv, "npv": npv})
    if key in CLASSIFIERS:
        model["training_auc"] = json_number(training_auc(assessment, key))
        evaluation = assessment.result.evaluations[key]
        model["settings"] = dict(evaluation.final.settings)
        traits = CLASSIFIERS[key].traits
        if (traits.sparse or traits.shortens) and evaluation.kept is not None:
            final, shares = evaluation.final, evaluation.kept.mean(axis=0).tolist()
            each = zip(final.predictors, shares, final.kept.tolist(), strict=True)
            model["kept"] = {one.name: {"folds": share, "final": kept} for one, share, kept in each}
        model |= short_json(assessment, key)
    if existing := assessment.result.existing_score(key):
        model["rows"] = int(assessment.result.judged(key).sum())
        model["cutoff"], model["standing"] = existing.cutoff, standing(assessment, existing)
    if classes := _per_class(assessment, key):
        model["per_class"] = {name: metrics_json(own) for name, own in classes.items()}
    return model | subgroups_json(subgroups(assessment, key))


def subgroups_json(groups: Iterable[Subgroup]) -> Json:
    found: Json = {}
    for one in groups:
        found.setdefault("subgroups", {}).setdefault(one.column, {})[one.level] = _group_json(one)
    return found


def _recommendation(assessment: Assessment) -> Json:
    result, test = assessment.result, assessment.chance_test
    judged = verdicts(assessment)
    return {
        "model": recommended(assessment),
        "metric": result.plan.metric,
        "expected": estimate_json(assessment.estimate(assessment.quoted, result.plan.metric)),
        "p": result.permutations[test].p if test else None,
        "shuffles": len(result.permutations[test].shuffled) if test else None,
        "calibration": judged.calibration.verdict.value,
        "useful": judged.is_useful,
        "enough_patients": judged.has_enough_patients,
    }


def _selection(assessment: Assessment) -> Json | None:
    selection, metric = assessment.result.selection, assessment.result.plan.metric
    if selection is None:
        return None
    wins = Counter(selection.winners)
    return {
        **_performance(assessment, SELECTION),
        "chosen": {key: wins[key] for key in assessment.result.evaluations},
        "final": selection.final,
        "optimism": json_number(
            assessment.estimate(assessment.best, metric).value
            - assessment.estimate(SELECTION, metric).value
        ),
    }


def prediction_rows(assessment: Assessment) -> Sheet:
    """One line for each tested row, competitor and repeat."""
    check_has_model(assessment.result)
    result, dataset = assessment.result, assessment.result.dataset
    many = dataset.target.is_multiclass
    risk_names = tuple(f"risk_{name}" for name in dataset.target.classes) if many else ("risk",)
    rows: Rows = []
    for key in result.competitors:
        predictions, name = assessment.predictions(key), public_name(assessment, key)
        classes, called = (
            classes_of(assessment, key),
            predicted(predictions, assessment.cutoff(key).applied),
        )
        risks = predictions.risks if many else predictions.risks[..., 1:]
        if many and predictions.classes == 2:  # a score has a risk for the class to detect alone
            risks = np.full((*called.shape, len(dataset.target.classes)), None)
            risks[..., dataset.target.positive] = predictions.risks[..., 1]
        tested = result.splits.tested[result.judged(key)]
        numbers = result.table.data_rows[dataset.rows[tested]].tolist()
        ends = dataset.target.outcomes[tested]
        outcomes = np.where(
            ends.is_known, np.take(dataset.target.classes, ends.classes), ""
        ).tolist()
        timed: list[tuple[object, ...]] = [()] * len(tested)
        if seen := ends.follow_up:
            columns = (seen.time, seen.status, predictions.row_weights)
            timed = list(zip(*(column.tolist() for column in columns), strict=True))
        for repeat, folds in enumerate(predictions.folds.tolist()):
            each = zip(
                numbers, folds, outcomes, called[repeat], risks[repeat].tolist(), timed, strict=True
            )
            rows += [
                (row, name, repeat + 1, fold + 1, outcome, classes[call], *risk, *end)
                for row, fold, outcome, call, risk, end in each
            ]
    last = (*risk_names, *(("time", "status", "weight") if dataset.target.timing else ()))
    return ("row", "model", "repeat", "fold", "outcome", "predicted", *last), rows


def result_sheets(assessment: Assessment) -> dict[str, Sheet]:
    """The results by sheet name. Shares run from 0 to 1, and what is undefined is None."""
    model, measure = tr("Model"), tr("Measure")
    ends = estimate_headings()
    count = rows_word(assessment.result)
    sheets: dict[str, Sheet] = {
        tr("Measures"): (
            (model, measure, *ends),
            [
                row
                for key in (*contenders(assessment), BASELINE)
                for row in _measured(assessment.estimates(key), assessment.name(key))
            ],
        ),
        tr("Classes"): (
            (model, tr("Class"), measure, *ends),
            [
                row
                for key in assessment.result.evaluations
                for name, own in _per_class(assessment, key).items()
                for row in _measured(own, assessment.name(key), name)
            ],
        ),
        tr("Comparisons"): (
            (tr("First"), tr("Second"), measure, tr("Difference"), *ends[1:], tr("Adjusted p")),
            _comparison_rows(assessment),
        ),
        tr("Confusion"): ((model, tr("True"), tr("Predicted"), count), _confusion_rows(assessment)),
        tr("Folds"): (
            (model, tr("Repeat"), tr("Fold"), metric_name(assessment.result.plan.metric)),
            _fold_rows(assessment),
        ),
        tr("Net benefit"): (
            (model, tr("Threshold"), *ends, tr("Treat everyone")),
            [
                (assessment.name(key), threshold, *_ends(benefit), everyone)
                for key in assessment.result.competitors
                for threshold, benefit, everyone in _net_benefit(assessment.against_rest(key))
            ],
        ),
        tr("Subgroups"): (
            (model, tr("Column"), tr("Subgroup"), count, tr("Cases"), measure, *ends),
            [
                row
                for key in assessment.result.competitors
                for one in subgroups(assessment, key)
                for row in _measured(
                    one.estimates, assessment.name(key), one.column, one.level, one.rows, one.cases
                )
            ],
        ),
        tr("Centres"): (
            (model, tr("Centre"), count, tr("Cases"), measure, *ends),
            [
                row
                for key in assessment.result.competitors
                if (centres := centres_of(assessment, key))
                for one in centres.shown
                for row in _measured(
                    one.estimates, assessment.name(key), one.name, one.rows, one.cases
                )
            ],
        ),
        tr("Findings"): (
            (tr("Code"), tr("Finding")),
            [
                (finding.code, caution(assessment, finding).on_paper)
                for finding in findings(assessment)
            ],
        ),
    }
    return {name: sheet for name, sheet in sheets.items() if sheet[1]}


def _measured(estimates: Mapping[str, Estimate], *labels: object) -> Rows:
    return [(*labels, metric_name(metric), *_ends(one)) for metric, one in estimates.items()]


def _comparison_rows(assessment: Assessment) -> Rows:
    return [
        (
            assessment.name(pair.a),
            assessment.name(pair.b),
            metric_name(assessment.result.plan.metric),
            *map(json_number, (pair.difference, pair.low, pair.high)),
            json_number(pair.p) if pair.verdict else None,
        )
        for pair in assessment.comparisons
    ]


def _confusion_rows(assessment: Assessment) -> Rows:
    return [
        (
            assessment.name(key),
            classes_of(assessment, key)[true],
            classes_of(assessment, key)[called],
            int(count),
        )
        for key in assessment.result.competitors
        for (true, called), count in np.ndenumerate(whole_counts(assessment.confusion(key)))
    ]


def _fold_rows(assessment: Assessment) -> Rows:
    return [
        (assessment.name(key), repeat + 1, fold + 1, json_number(score))
        for key, scores in scores_by_fold(assessment).items()
        for (repeat, fold), score in np.ndenumerate(scores)
    ]
