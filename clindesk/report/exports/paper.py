"""Table 1, the ratios and the paired gains, for scripts and spreadsheets, if asked for."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from typing import Any

from clindesk.engine.features.terms import Category, Log, Single
from clindesk.engine.regression.inference import JointTest, LogRatio
from clindesk.engine.regression.ratios import RatioTable
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.characteristics import Characteristic, Groups
from clindesk.engine.results.described import described_columns
from clindesk.engine.results.gains import NET_BENEFIT, Gains, added_gains, are_paired, run_gains
from clindesk.engine.results.reporting import TableOne
from clindesk.report.exports.results import Json, Sheet, json_number, metrics_json
from clindesk.report.figures.flow import exclusions
from clindesk.report.sections.gains.parts import measure_name
from clindesk.report.sections.gains.runs import differences, other_run
from clindesk.report.sections.ratios.notes import notes
from clindesk.report.sections.ratios.terms import contrasts
from clindesk.study.study import Run
from clindesk.text import tr


def paper_json(assessment: Assessment, runs: Sequence[Run]) -> Json:
    """The keys for Table 1, ratios and added value, as far as they were asked for."""
    result, found = assessment.result, {}
    if assessment.reporting.table_one != TableOne():
        found["patients"] = _patients(assessment)
    if assessment.reporting.ratios:
        found["regression"] = _regression(assessment.ratios)
    if (gains := added_gains(assessment)) and result.reduced:
        found["added_value"] = {"model": result.reduced.key, **_gains(gains, "without", "with")}
    if (other := other_run(assessment, runs)) and are_paired(result, other.result):
        found["against"] = {
            "differs": [list(row) for row in differences(other, assessment)],
            **_gains(run_gains(assessment, other), "other", "this"),
        }
    return found


def paper_sheets(assessment: Assessment) -> dict[str, Sheet]:
    """By sheet name, unrounded. Ratios are for the units that the report prints."""
    ends = (tr("Estimate"), tr("95% CI, low"), tr("95% CI, high"))
    sheets: dict[str, Sheet] = {}
    if assessment.reporting.ratios:
        table = assessment.ratios
        fits = {
            tr("Crude"): table.crude,
            tr("Adjusted"): table.adjusted,
            tr("Imputed"): table.imputed,
        }
        lines = contrasts(table, assessment.result.dataset, assessment.reporting.ratio_units)
        found = ((line.name, fit, *line.of(fits[fit])) for line in lines for fit in fits)
        sheets[tr(table.wording.title)] = (
            (tr("Predictor"), tr("Model"), *ends, "p"),
            [
                (name, fit, *map(json_number, (*astuple(ratio), p)))
                for name, fit, ratio, p in found
                if not math.isnan(ratio.value)
            ],
        )
    if gains := added_gains(assessment):
        sides = tr("Without the new predictors"), tr("With the new predictors"), tr("Difference")
        sheets[tr("Added value")] = (
            (tr("Measure"), tr("Model"), *ends),
            [
                (measure_name(gains, key), side, *map(json_number, figures))
                for key, change in gains.changes.items()
                for side, figures in zip(sides, astuple(change), strict=True)
            ],
        )
    return sheets


def _named(names: Sequence[str], figures: Any) -> Json:
    return dict(zip(names, map(json_number, figures), strict=True))


def _patients(assessment: Assessment) -> Json:
    result = assessment.result
    groups = Groups(result, assessment.reporting.table_one)
    columns = described_columns(assessment, groups, whole=True)
    return {
        "rows_read": result.table.rows_read,
        "left_out": [{"reason": reason, "rows": count} for reason, count in exclusions(result)],
        "by": groups.column and groups.column.name,
        "counts": "patients" if groups.counts_patients else "rows",
        "groups": dict(zip(groups.names, groups.sizes[1:], strict=True)),
        "columns": {c.name: _characteristic(groups.describe(c), groups) for c in columns},
    }


def _characteristic(found: Characteristic, groups: Groups) -> Json:
    everyone, *each = (
        _named(found.levels, own[:, 0])
        if found.levels
        else _named(("mean", "sd", "q1", "median", "q3"), own)
        for own in found.figures
    )
    return {
        "missing": found.missing,
        "all": everyone,
        "groups": dict(zip(groups.names, each, strict=True)),
        "smd": json_number(found.difference),
        "p": found.test and json_number(found.test.p),
    }


def _regression(table: RatioTable) -> Json:
    design = table.design
    return {
        "rows": table.complete.rows,
        "events": table.complete.events,
        "parameters": table.complete.parameters,
        "imputations": table.imputations,
        "terms": list(_terms(table)),
        "curves": [
            {
                "column": design.predictors[at].name,
                "p": _p(curve.test),
                "p_nonlinear": _p(curve.bend),
                "reference": curve.reference,
                "points": [
                    _named(("value", "estimate", "low", "high"), (value, *ratios))
                    for value, ratios in zip(curve.values, curve.ratios, strict=True)
                ],
            }
            for at, curve in table.curves.items()
        ],
        "notes": [{"code": note.code, "message": note.caution.text} for note in notes(table)],
    }


def _terms(table: RatioTable) -> Iterator[Json]:
    for at in sorted({*table.crude, *table.imputed}):
        term = table.design.terms[at]
        assert isinstance(term, Single)
        predictor = table.design.predictors[term.predictor]
        found: Json = {"column": predictor.name, "level": None}
        if isinstance(term, Category):
            found["level"] = predictor.levels[term.level]
            found["reference"] = predictor.levels[table.design.references[term.predictor]]
        elif isinstance(term, Log):
            found["log"] = True
        found |= {"crude": _ratio(table.crude.get(at)), "adjusted": _ratio(table.adjusted.get(at))}
        yield found | ({"imputed": _ratio(table.imputed.get(at))} if table.imputations else {})


def _ratio(ratio: LogRatio | None) -> Json | None:
    if ratio is None:
        return None
    figures = _named(("estimate", "low", "high", "p"), (*ratio.ratio(), ratio.p))
    return {**figures, "firth": ratio.firth}


def _p(test: JointTest | None) -> float | None:
    return json_number(test.p if test else math.nan)


def _gains(gains: Gains, before: str, after: str) -> Json:
    each = {
        key: metrics_json({before: one.before, after: one.after, "difference": one.difference})
        for key, one in gains.changes.items()
    }
    each[NET_BENEFIT]["threshold"] = gains.threshold
    test = gains.test[0] if gains.added else None
    return {
        "columns": [gains.result.dataset.predictors[at].name for at in gains.added],
        "difference": each["auc"]["difference"],
        "verdict": gains.verdict,
        "p": _p(test),
        "test": test
        and {"method": test.method, "chi2": json_number(test.statistic), "df": test.freedom},
        "metrics": each,
    }
