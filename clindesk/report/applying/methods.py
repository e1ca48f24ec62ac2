"""What an external validation did, for a paper, and where it meets TRIPOD+AI."""

from collections.abc import Iterator

import numpy as np

from clindesk import __version__
from clindesk.engine.applying.applied import AppliedRisks, ValidationEstimates
from clindesk.engine.applying.recalibration import ModelUpdate
from clindesk.engine.applying.shared import SharedModel
from clindesk.report.applying.adequacy import score_method, size_verdict
from clindesk.report.applying.recalibration import update_method, update_result
from clindesk.report.applying.wording import (
    classifier_name,
    decision_rule,
    origin,
    target,
)
from clindesk.report.blocks import Section
from clindesk.report.estimates import estimate_phrase
from clindesk.report.methods.checklist import Item, checklist_section
from clindesk.report.methods.decisions import mends_and_answers
from clindesk.report.methods.follow_up import one_curve_text, weighting
from clindesk.report.methods.paragraphs import under_headings
from clindesk.report.methods.procedure import clear_benefit, fixed_intervals
from clindesk.report.phrases import joined
from clindesk.text import listing, quoted_list, tr


def methods_section(validated: ValidationEstimates, update: ModelUpdate | None = None) -> Section:
    """The validation's methods. `update` is the recalibration that the report shows, if any."""
    applied = validated.applied
    software = tr("Analyses used ClinDesk {version}.", version=__version__)
    what = (*origin(validated.shared), _data(validated), _flow(validated), _missing(validated))
    decided = joined(
        *mends_and_answers(applied.mended, (), ()), *answers_given(validated.shared, applied)
    )
    how = (
        _measures(validated),
        decision_rule(validated.shared),
        score_method() if applied.scores else "",
        _fairness(validated) if applied.subgroups else "",
        tr(
            "The table's size was judged by the widths of the intervals, and by whether each class "
            "had 100 patients."
        ),
        joined(tr("The model was then recalibrated on these patients."), update_method(update))
        if update
        else "",
        software,
    )
    parts = {
        tr("The model and the patients"): joined(*what, decided),
        tr("Measures of performance"): joined(*how),
    }
    return Section("methods", tr("Methods"), tuple(under_headings(parts)))


def answers_given(shared: SharedModel, applied: AppliedRisks) -> Iterator[str]:
    """A sentence for each answer to a question about the second table."""
    for column, levels in applied.recoded.items():
        if column != shared.outcome:  # how many patients had each value is no longer known
            yield tr("Some values of “{column}” were recoded.", column=column)
            continue
        pairs = [tr("“{own}” as “{name}”", own=own, name=name) for own, name in levels.items()]
        yield tr(
            "Values of “{column}” read under another name: {pairs}.",
            column=column,
            pairs=listing(pairs, 20),
        )
    yield from (step.describe() for step in applied.answers)
    yield from mends_and_answers((), applied.findings, applied.as_is)


def _data(validated: ValidationEstimates) -> str:
    return tr(
        "We applied the model, unchanged, to {patients} patients in “{name}”, of whom {cases} had "
        "{target}.",
        patients=validated.applied.cohort.patients,
        name=validated.applied.name,
        cases=validated.patients_by_side[0],
        target=target(validated.shared),
    )


def _flow(validated: ValidationEstimates) -> str:
    selection, lost = validated.applied.selection, _lost(validated.applied)
    if not selection.conditions:
        return lost or tr("No row was left out.")
    aside = tr("Rows of the file that this set aside: {count}.", count=selection.others)
    return joined(*(each.describe() for each in selection.conditions), aside, lost)


def _lost(applied: AppliedRisks) -> str:
    scored = int(applied.has_risk.sum())
    counts = {"unmet": applied.left_out, "unknown": scored - applied.cohort.rows}
    unscored = tr(
        "Rows left out for a value that gave no risk: {count}.", count=len(applied) - scored
    )
    if not any(counts.values()):
        return "" if scored == len(applied) else unscored
    left_out = tr(
        "Of {total} rows, {unmet} were left out by the study's conditions, and {unknown} for "
        "having no outcome.",
        total=len(applied) + applied.left_out,
        **counts,
    )
    return left_out if scored == len(applied) else joined(left_out, unscored)


def _missing(validated: ValidationEstimates) -> str:
    shared, cohort = validated.shared, validated.applied.cohort
    cells = int(np.sum(cohort.rows - cohort.present[list(shared.used)]))
    if not cells:
        return tr("No predictor values were missing.")
    if shared.model.preparation.imputation:
        return tr(
            "Missing predictor values ({cells}) were estimated from the other predictors, by the "
            "model's own regressions.",
            cells=cells,
        )
    if shared.published:
        return tr(
            "Missing predictor values ({cells}) were replaced by the median or commonest category "
            "of the whole table on which the equation was typed in.",
            cells=cells,
        )
    return tr(
        "Missing predictor values ({cells}) were replaced by the median or commonest category that "
        "is kept with the model.",
        cells=cells,
    )


def _measures(validated: ValidationEstimates) -> str:
    predictions, cohort = validated.predictions, validated.applied.cohort
    measured = tr(
        "We assessed discrimination by the area under the ROC curve (AUC), calibration by the "
        "observed/expected ratio, intercept, slope and a plot, and clinical utility by net benefit."
    )
    censored = weighting(predictions.follow_up) if predictions.follow_up else ""
    censored = joined(censored, one_curve_text(validated.by_one_curve))
    slopes = tr(
        "The calibration slope is that of the log odds at the horizon; Cox's is that of the log "
        "cumulative hazard, in a Cox regression up to the horizon."
    )
    clustered = tr("Variances allow for the clustering of rows within patients.")
    return joined(
        measured,
        fixed_intervals(),
        clear_benefit(),
        "" if predictions.weights is None else censored,
        tr("Harrell's and Uno's C indices count events up to the horizon.")
        if predictions.follow_up
        else "",
        slopes if "cox_slope" in validated.estimates else "",
        clustered if cohort.patients < cohort.rows else "",
    )


def _fairness(validated: ValidationEstimates) -> str:
    if not validated.applied.subgroups:
        return tr("Not assessed: no subgroups were chosen.")
    columns = quoted_list((column.name for column in validated.applied.subgroups), most=20)
    return tr(
        "Performance was compared across subgroups of {columns}, with Holm's adjustment.",
        columns=columns,
    )


def external_checklist(validated: ValidationEstimates, update: ModelUpdate | None) -> Section:
    """The TRIPOD+AI checklist. `update` is the recalibration that the report shows, if any."""
    return checklist_section(_items(validated, update))


def _items(validated: ValidationEstimates, update: ModelUpdate | None) -> Iterator[Item]:
    shared, methods = validated.shared, ("methods",)
    matched = tr("Columns and categories were matched to the model's, and checked for new values.")
    yield "7", tr("Data preparation"), matched, ("summary", "cohorts")
    yield "10", tr("Sample size"), size_verdict(validated), ("size",)
    yield "11", tr("Missing data"), _missing(validated), ("cohorts", "methods")
    calculated = tr("By the model as it was given, with nothing refitted.")
    measured = tr("Discrimination, calibration and net benefit, with their plots.")
    yield "12e", tr("Measures"), measured, methods
    if update:
        yield "12f", tr("Model updating"), update_method(update), ("recalibration",)
    yield "12g", tr("How risks were calculated"), calculated, ("model", "equation")
    yield "14", tr("Fairness"), _fairness(validated), ("subgroups",)
    output = tr(
        "{name} gives a risk of {target}.", name=classifier_name(shared), target=target(shared)
    )
    yield "15", tr("Model output"), joined(output, decision_rule(shared)), ("model",)
    yield "20a", tr("Participant flow"), _flow(validated), methods
    described = tr("Predictors are summarised, with their missing values.")
    yield "20b", tr("Characteristics"), described, ("cohorts",)
    beside = tr("The predictors and outcome are set beside those of the training table.")
    if not shared.published:
        yield "20c", tr("Comparison with the development data"), beside, ("cohorts",)
    yield "21", tr("Patients and events"), _data(validated), ("cohorts",)
    score = estimate_phrase("auc", validated.estimates["auc"])
    pages = ("summary", "external", "scores", "subgroups")
    yield "23a", tr("Performance"), tr("In this table: {score}.", score=score), pages
    if update:
        yield "24", tr("The updated model"), update_result(update), ("recalibration",)
