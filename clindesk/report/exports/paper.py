"""Table 1, the ratios and the paired gains, for scripts and spreadsheets, if asked for."""

from collections.abc import Sequence
from dataclasses import astuple

from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.gains import NET_BENEFIT, Gains, added_gains, are_paired, run_gains
from clindesk.engine.results.reporting import TableOne
from clindesk.engine.results.table_one.characteristics import Characteristic, Groups
from clindesk.engine.results.table_one.described import described_columns
from clindesk.report.exports.ratios import ratios_sheet, regression_json
from clindesk.report.exports.values import (
    Json,
    Sheet,
    estimate_headings,
    joint_test_json,
    json_number,
    metrics_json,
    named_numbers,
)
from clindesk.report.figures.flow import exclusions
from clindesk.report.sections.gains.parts import measure_name
from clindesk.report.sections.gains.runs import differences, other_run
from clindesk.study.study import Run
from clindesk.text import tr


def paper_json(assessment: Assessment, runs: Sequence[Run]) -> Json:
    """The keys for Table 1, ratios and added value, as far as they were asked for."""
    result, found = assessment.result, {}
    if assessment.reporting.table_one != TableOne():
        found["patients"] = _patients(assessment)
    if assessment.reporting.ratios:
        found["regression"] = regression_json(assessment)
    if (gains := added_gains(assessment)) and result.reduced:
        found["added_value"] = {"model": result.reduced.key, **_gains(gains, "without", "with")}
    if (other := other_run(assessment, runs)) and are_paired(result, other.result):
        found["against"] = {
            "differs": [list(row) for row in differences(other, assessment)],
            **_gains(run_gains(assessment, other), "other", "this"),
        }
    return found


def paper_sheets(assessment: Assessment) -> dict[str, Sheet]:
    """The paper's tables by sheet name, unrounded. Ratios are in the report's units."""
    ends = estimate_headings()
    sheets: dict[str, Sheet] = {}
    if assessment.reporting.ratios:
        sheets[tr(assessment.ratios.wording.title)] = ratios_sheet(assessment)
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
        named_numbers(found.levels, own[:, 0])
        if found.levels
        else named_numbers(("mean", "sd", "q1", "median", "q3"), own)
        for own in found.figures
    )
    return {
        "missing": found.missing,
        "all": everyone,
        "groups": dict(zip(groups.names, each, strict=True)),
        "smd": json_number(found.difference),
        "p": found.test and json_number(found.test.p),
    }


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
        **joint_test_json(test),
        "metrics": each,
    }
