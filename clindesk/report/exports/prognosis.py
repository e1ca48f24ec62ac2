"""The JSON that only an outcome with follow-up times has."""

from collections.abc import Sequence

from clindesk.engine.applying.applied import ValidationEstimates
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.curves_by import CurvesBy
from clindesk.engine.results.horizons import AtHorizon
from clindesk.report.exports.values import Json, estimate_json, json_number, metrics_json
from clindesk.report.sections.prognosis.curves_by import wanted_curves


def prognosis_json(assessment: Assessment) -> Json:
    """The JSON's `curves_by` and `horizons`, where they were asked for."""
    curves = {each.column.name: _curves(each) for each in wanted_curves(assessment)}
    return ({"curves_by": curves} if curves else {}) | _horizons(assessment.horizons)


def second_table_json(validated: ValidationEstimates) -> Json:
    """A second table's `horizons` and `one_curve`, where it has them."""
    pooled = metrics_json(validated.by_one_curve)
    return _horizons(validated.horizons) | ({"one_curve": pooled} if pooled else {})


def _horizons(horizons: Sequence[AtHorizon]) -> Json:
    """`horizons`, if there are several."""
    found = [
        {
            "horizon": each.horizon,
            "observed_risk": estimate_json(each.observed),
            "metrics": metrics_json(each.metrics),
        }
        for each in horizons
    ]
    return {"horizons": found} if found else {}


def _curves(curves: CurvesBy) -> Json:
    test = curves.test
    return {
        "test": test and ("gray" if test.is_gray else "log-rank"),
        "chi_square": test and test.chi_square,
        "df": test and test.freedom,
        "p": json_number(curves.p),
        "groups": {
            group.name: {
                "rows": int(group.rows.sum()),
                "events": group.events,
                "median": json_number(group.median.value),
                "median_interval": [json_number(group.median.low), json_number(group.median.high)],
                "risk": estimate_json(group.risk),
            }
            for group in curves.groups
        },
    }
