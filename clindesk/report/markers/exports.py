"""Tests and markers for programs and spreadsheets."""

from collections.abc import Iterator
from dataclasses import astuple

from clindesk.engine.checks.after import findings
from clindesk.engine.metrics.cells import Cells
from clindesk.engine.metrics.estimates import estimate
from clindesk.engine.metrics.thresholds import at_prevalence
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.marker_groups import aucs_by_group
from clindesk.engine.results.markers.marker import Marker, MarkerCutoff
from clindesk.report.estimates import metric_name
from clindesk.report.exports.results import comparisons_json, public_name, study_json
from clindesk.report.exports.values import (
    Json,
    Sheet,
    confusion_json,
    count_json,
    estimate_headings,
    joint_test_json,
    json_number,
    metrics_json,
)
from clindesk.report.markers.tables import MEASURES, cutoffs_of, measures
from clindesk.report.markers.verdicts import auc_pairs, positive_text
from clindesk.report.markers.wording import RULE_NAMES, bound_text
from clindesk.text import tr

_COUNTED = (*MEASURES, "accuracy")
_CELLS = ("tp", "fp", "fn", "tn")


def markers_alone_json(assessment: Assessment) -> Json:
    """The keys of `result_json`, as far as a run with no classifier has them."""
    return {
        **study_json(assessment),
        "predictors": [],
        "models": {m.column.name: _alone(assessment, m) for m in assessment.result.panel.markers},
        "baseline": None,
        "selection": None,
        "recommendation": dict.fromkeys(("model", "metric", "expected", "p", "shuffles")),
        "comparisons": comparisons_json(assessment),
        "findings": [finding.json(finding.on_paper()) for finding in findings(assessment)],
    }


def _alone(assessment: Assessment, marker: Marker) -> Json:
    estimates = {"auc": marker.auc}
    if assessment.target.timing:
        estimates |= {m: estimate(marker.predictions, m, 0.5) for m in ("c_index", "uno_c")}
    found: Json = {"metrics": metrics_json(estimates), "rows": int(marker.judged.sum())}
    found |= {"cutoff": _value(marker, marker.positive_from), "standing": None}
    if marker.positive_from is not None:
        cells = marker.at(marker.positive_from).cells
        found["metrics"] |= _metrics(cells)
        found["confusion"] = confusion_json(cells.predictions.row_weights.reshape(2, 2))
    for one in aucs_by_group(assessment, marker):
        own = {"rows": one.rows, "cases": one.cases, "metrics": metrics_json({"auc": one.auc})}
        found.setdefault("subgroups", {}).setdefault(one.column.name, {})[one.level] = own
    return found


def with_markers(found: Json, assessment: Assessment) -> Json:
    """A run's JSON, with each marker's cut-offs and the comparisons that only markers have."""
    result, models = assessment.result, dict(found["models"])
    if not result.has_markers:
        return found
    for marker in result.panel.markers:
        cutoffs, name = cutoffs_of(assessment, marker), public_name(assessment, marker.score.key)
        models[name] = models[name] | {
            "cutoff": _value(marker, marker.positive_from),
            "cutoffs": [_cutoff(assessment, marker, cutoff) for cutoff in cutoffs],
            "bands": [
                {
                    "reaches": _value(marker, band.reached),
                    "short_of": _value(marker, band.not_reached),
                    "share": json_number(band.cells.flagged_share),
                    "cases": count_json(band.cells.tp),
                    "others": count_json(band.cells.fp),
                    **metrics_json({"likelihood_ratio": band.cells.estimate("lr_positive")}),
                }
                for band in marker.bands(cutoffs)
            ],
        }
    more = {"mcnemar": list(_mcnemar(assessment)), "combination": _combination(assessment)}
    return found | {"models": models} | more


def _value(marker: Marker, value: float | None) -> float | str | None:
    """A cut-off's value, or its category's name."""
    order = marker.score.order
    return marker.column.levels[order[int(value)]] if order and value is not None else value


def _metrics(cells: Cells) -> Json:
    return metrics_json({metric: cells.estimate(metric) for metric in _COUNTED})


def _cutoff(assessment: Assessment, marker: Marker, cutoff: MarkerCutoff) -> Json:
    found: Json = {"rule": cutoff.rule, "value": _value(marker, cutoff.value)}
    found |= {cell: count_json(getattr(cutoff.cells, cell)) for cell in _CELLS}
    found |= {"undecided": cutoff.undecided, "metrics": _metrics(cutoff.cells)}
    if prevalence := assessment.reporting.prevalence:
        ppv, npv = at_prevalence(cutoff.cells, prevalence)
        found["at_prevalence"] = metrics_json({"precision": ppv, "npv": npv})
    if validated := marker.validated.get(cutoff.rule):
        found["validated"] = _metrics(validated)
    return found


def _mcnemar(assessment: Assessment) -> Iterator[Json]:
    for pair in assessment.result.panel.yes_no_pairs:
        yield {
            "a": public_name(assessment, pair.first.score.key),
            "b": public_name(assessment, pair.second.score.key),
            "metric": pair.metric,
            "only_a": count_json(pair.found.only_first),
            "only_b": count_json(pair.found.only_second),
            **metrics_json({"difference": pair.found.difference}),
            "p": json_number(pair.p),
            "p_unadjusted": json_number(pair.found.p),
        }


def _combination(assessment: Assessment) -> Json | None:
    if (found := assessment.result.panel.combination) is None:
        return None
    test = found.test
    return {
        "rows": found.rows,
        "best": public_name(assessment, found.best.score.key),
        **metrics_json({"auc": found.auc, "difference": found.gain.estimate}),
        "verdict": found.verdict,
        **joint_test_json(test),
    }


def marker_sheets(assessment: Assessment) -> dict[str, Sheet]:
    """The markers' tables by sheet name, unrounded. None for a run with no marker."""
    result = assessment.result
    if not result.has_markers:
        return {}
    ends = estimate_headings()
    pairs = [
        (assessment.name(p.a), assessment.name(p.b), "auc", p.estimate, p.p_unadjusted, p.p)
        for p in auc_pairs(assessment)
    ] + [
        (
            positive_text(p.first),
            positive_text(p.second),
            p.metric,
            p.found.difference,
            p.found.p,
            p.p,
        )
        for p in result.panel.yes_no_pairs
    ]
    head = (tr("Test"), tr("Positive if"), tr("Cut-off"), *map(str.upper, _CELLS), tr("Measure"))
    sheets: dict[str, Sheet] = {
        tr("Tests and markers"): (
            (*head, *ends, tr("Cross-validated")),
            [row for marker in result.panel.markers for row in _lines(assessment, marker)],
        ),
        tr("Pairs of tests"): (
            (
                tr("First"),
                tr("Second"),
                tr("Measure"),
                tr("Difference"),
                *ends[1:],
                "p",
                tr("Adjusted p"),
            ),
            [
                (a, b, metric_name(metric), *map(json_number, (*astuple(difference), *p_values)))
                for a, b, metric, difference, *p_values in pairs
            ],
        ),
    }
    return {name: sheet for name, sheet in sheets.items() if sheet[1]}


def _lines(assessment: Assessment, marker: Marker) -> Iterator[tuple[object, ...]]:
    name = marker.column.name
    yield name, *[None] * 6, metric_name("auc"), *map(json_number, astuple(marker.auc)), None
    for cutoff in cutoffs_of(assessment, marker):
        if cutoff.value is None:
            continue
        head = (name, bound_text(marker, cutoff.value), tr(RULE_NAMES[cutoff.rule]))
        counts = [count_json(getattr(cutoff.cells, cell)) for cell in _CELLS]
        validated = marker.validated.get(cutoff.rule)
        expected = measures(assessment, validated) if validated else {}
        for metric, found in measures(assessment, cutoff.cells).items():
            figures = map(json_number, astuple(found))
            again = json_number(expected[metric].value) if expected else None
            yield *head, *counts, metric_name(metric), *figures, again
