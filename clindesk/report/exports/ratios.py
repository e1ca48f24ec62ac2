"""The ratios for scripts and spreadsheets, unrounded. A rare category has none, as on paper."""

import math
from collections.abc import Sequence
from dataclasses import astuple
from itertools import chain

from clindesk.engine.features.terms import Category, Log
from clindesk.engine.regression.inference import JointTest, LogRatio
from clindesk.engine.regression.interactions import InteractionRatios, Stratum
from clindesk.engine.regression.ratio_curves import RatioCurve
from clindesk.engine.regression.ratios import RatioTable
from clindesk.engine.results.assessment import Assessment
from clindesk.report.exports.values import (
    Json,
    Sheet,
    estimate_headings,
    joint_test_json,
    json_number,
)
from clindesk.report.sections.ratios.interactions import Line, lines_of
from clindesk.report.sections.ratios.notes import notes
from clindesk.report.sections.ratios.terms import Contrast, contrasts
from clindesk.text import tr


def _contrasts(assessment: Assessment) -> list[Contrast]:
    dataset, units = assessment.result.dataset, assessment.reporting.ratio_units
    return list(contrasts(assessment.ratios, dataset, units))


def ratios_sheet(assessment: Assessment) -> Sheet:
    """The ratios as a sheet, for the units that the report prints."""
    table, lines = assessment.ratios, _contrasts(assessment)
    fits = {
        tr("Crude"): table.of_complete.crude,
        tr("Adjusted"): table.of_complete.adjusted,
        tr("Crude, imputed"): table.of_imputed.crude,
        tr("Imputed"): table.of_imputed.adjusted,
    }
    found = [(line, fit, ratios) for line in lines for fit, ratios in fits.items()]
    dataset = assessment.result.dataset
    within: list[Line] = []
    for each in table.leading.interactions:
        within += chain(*lines_of(table, dataset, lines, each))
    for pair, own in assessment.ratio_analyses.subgroups.items():
        if split := own.leading.interaction(pair):
            within += lines_of(own, dataset, lines, split)[0]
    found += [(line.contrast, line.where, line.stratum.ratios) for line in within]
    extra = 2 if assessment.reporting.coefficients else 0
    rows: list[tuple[object, ...]] = []
    for line, fit, ratios in found:
        ratio, p = line.of(ratios)
        if line.term is not None and not math.isnan(ratio.value):
            beta = (line.step * ratios[line.term].value, line.step * ratios[line.term].error)
            rows.append((line.name, fit, *map(json_number, (*astuple(ratio), p, *beta[:extra]))))
    ends = estimate_headings()
    return (tr("Predictor"), tr("Model"), *ends, "p", *("β", tr("Standard error"))[:extra]), rows


def regression_json(assessment: Assessment) -> Json:
    """The ratios as JSON, for one unit: of the complete rows, with `imputed` beside them."""
    table = assessment.ratios
    shown = [one.term for one in _contrasts(assessment) if not one.withheld]
    complete, imputed = table.of_complete, table.of_imputed
    return {
        "rows": table.complete.rows,
        "events": table.complete.events,
        "parameters": table.complete.parameters,
        "imputations": table.imputations,
        "quoted": "imputed" if table.imputations else "adjusted",
        "centres": table.centre_method,
        "kept_by": table.kept_by,
        "terms": [
            _term(table, at)
            | {
                "crude": _ratio(complete.crude.get(at)),
                "adjusted": _ratio(complete.adjusted.get(at)),
            }
            | (
                {
                    "imputed": _ratio(imputed.adjusted.get(at)),
                    "imputed_crude": _ratio(imputed.crude.get(at)),
                }
                if table.imputations
                else {}
            )
            for at in sorted({*complete.crude, *imputed.crude}.intersection(shown))
        ],
        "curves": [
            {"column": table.design.predictors[at].name}
            | _curve(complete.curves.get(at) or curve)
            | ({"imputed": _curve(curve)} if table.imputations else {})
            for at, curve in table.leading.curves.items()
        ],
        "interactions": [_interaction(table, each) for each in table.leading.interactions],
        "subgroups": [
            _interaction(own, found)
            for pair, own in assessment.ratio_analyses.subgroups.items()
            if (found := own.leading.interaction(pair))
        ],
        "notes": [{"code": note.code, "message": note.caution.text} for note in notes(table)],
    }


def _term(table: RatioTable, at: int) -> Json:
    term, position = table.design.terms[at], int(table.design.source[at])
    predictor = table.design.predictors[position]
    found: Json = {"column": predictor.name, "level": None}
    if not table.design.has_ratio(at):
        found["spline"] = True
    elif isinstance(term, Category):
        found["level"] = predictor.levels[term.level]
        found["reference"] = predictor.levels[table.design.references[position]]
    elif isinstance(term, Log):
        found["log"] = True
    return found


def _ratio(ratio: LogRatio | None) -> Json | None:
    if ratio is None:
        return None
    names = ("estimate", "low", "high", "p", "beta", "se")
    figures = map(json_number, (*ratio.ratio(), ratio.p, ratio.value, ratio.error))
    return {**dict(zip(names, figures, strict=True)), "firth": ratio.firth}


def _p(test: JointTest | None) -> float | None:
    return json_number(test.p) if test else None


def _curve(curve: RatioCurve) -> Json:
    names = ("value", "estimate", "low", "high")
    return {
        "p": _p(curve.test),
        "p_nonlinear": _p(curve.bend),
        "reference": curve.reference,
        "points": [
            dict(zip(names, map(json_number, (value, *ratios)), strict=True))
            for value, ratios in zip(curve.values, curve.ratios, strict=True)
        ],
    }


def _interaction(table: RatioTable, leading: InteractionRatios) -> Json:
    predictors = table.design.predictors

    def ratios(strata: Sequence[Stratum], by: int) -> list[Json]:
        levels = predictors[by].levels
        return [
            {"at": levels[int(one.value)] if levels else one.value, "patients": one.patients}
            | _term(table, term)
            | (_ratio(ratio) or {})
            for one in strata
            for term, ratio in one.ratios.items()
        ]

    def figures(found: InteractionRatios) -> Json:
        test, (first, second) = found.test, found.pair
        return {
            **joint_test_json(test),
            "ratios": ratios(found.strata, second),
            "reverse": ratios(found.reverse, first),
        }

    return (
        {"columns": [predictors[at].name for at in leading.pair]}
        | figures(table.of_complete.interaction(leading.pair) or leading)
        | ({"imputed": figures(leading)} if table.imputations else {})
    )
