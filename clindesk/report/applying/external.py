"""An external validation: a final model, unchanged, on the patients of a second table."""

from collections.abc import Iterable, Iterator

import numpy as np

from clindesk.engine.applying.applied import AppliedRisks, ValidationEstimates
from clindesk.engine.applying.recalibration import wants_recalibration
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.personal import redacted
from clindesk.engine.data.target import outcome_label
from clindesk.engine.metrics.intervals import NOT_DEFINED
from clindesk.findings.about_applying import (
    RECALIBRATED_HERE,
    ROWS_LEFT_OUT,
    SAME_COHORT,
    SEEN_PATIENTS,
)
from clindesk.report.applying.adequacy import (
    score_verdicts,
    scores_section,
    size_verdict,
)
from clindesk.report.applying.cohorts import cohort_grid
from clindesk.report.applying.methods import answers_given, methods_section
from clindesk.report.applying.wording import cautions, decision_rule, mends, model_name, target
from clindesk.report.blocks import Block, Grid, Heading, Paragraph, Section
from clindesk.report.estimates import (
    estimate_phrase,
    estimate_text,
    metric_name,
    plain_estimate_text,
    share_text,
)
from clindesk.report.figures.matrices import confusion_matrix
from clindesk.report.figures.performance import Series, roc_plot
from clindesk.report.figures.shapes import Figure
from clindesk.report.figures.styles import lone_style
from clindesk.report.phrases import estimated_counts, joined, threshold_text
from clindesk.report.sections.prognosis.follow_up import follow_up_blocks
from clindesk.report.sections.prognosis.horizons import horizons_grid
from clindesk.report.sections.prognosis.risk_groups import group_blocks, side_by_side
from clindesk.report.sections.subgroups import SUBGROUPS_TITLE, subgroup_figures, subgroup_verdict
from clindesk.report.sections.usefulness import calibration, decision
from clindesk.study.study import Run, shared_model
from clindesk.text import listing, mark, tr, trn

_METRICS = (
    "auc",
    "c_index",
    "uno_c",
    "observed_expected",
    "calibration_slope",
    "cox_slope",
    "calibration_intercept",
    "brier",
    "sensitivity",
    "specificity",
    "precision",
    "npv",
    "accuracy",
)


def external_sections(run: Run) -> list[Section]:
    """One for each validation in the run, at the run's present threshold."""
    return [
        external_section(ValidationEstimates(shared_model(run, applied.key), applied))
        for applied in run.external
        if applied.has_outcome
    ]


def external_section(validated: ValidationEstimates) -> Section:
    """The whole validation as one section, for the window and for its study's report."""
    blocks = [*summary(validated), *plots(validated), matrix(validated)]
    further = (groups_section, scores_section, subgroups_section, cohorts_section, methods_section)
    for section in (make(validated) for make in further):
        blocks += (Heading(section.title), *section.blocks) if section.blocks else ()
    return Section("external", validation_title(validated), tuple(blocks))


def validation_title(validated: ValidationEstimates) -> str:
    applied = validated.applied
    seen = sum(f.details["rows"] for f in SEEN_PATIENTS.among(applied.findings))
    title = mark("External validation: {classifier} on “{name}”")
    if 2 * seen > len(applied) or SAME_COHORT.among(applied.findings):
        title = mark("Not a validation: {classifier} on its own training patients, in “{name}”")
    elif RECALIBRATED_HERE.among(applied.findings):
        title = mark("Not a validation: {classifier} on the table that recalibrated it, “{name}”")
    return tr(title, classifier=model_name(validated.shared), name=applied.name)


def summary(validated: ValidationEstimates) -> Iterator[Block]:
    yield from _headline(validated)
    yield from (*mends(validated.applied), *cautions(validated.applied.findings))
    yield estimate_grid(validated)


def _lead(validated: ValidationEstimates) -> Iterator[str]:
    """The opening sentences, with any rows left out: page one of a study quotes only these."""
    shared, applied = validated.shared, validated.applied
    yield trn(
        "On the {n} patient of “{name}”: {external}.",
        "On the {n} patients of “{name}”: {external}.",
        applied.cohort.patients,
        name=applied.name,
        external=estimate_phrase("auc", validated.estimates["auc"]),
    )
    if shared.has_estimates:
        before = mark("On the training table: {internal}.")
        if shared.recalibrations:
            before = mark("On the recalibration table: {internal}.")
        yield tr(before, internal=estimate_phrase("auc", shared.auc))
    if ROWS_LEFT_OUT.among(applied.findings):
        yield tr(
            "The study's conditions left out {count} of the table's {total} rows.",
            count=applied.left_out,
            total=applied.left_out + len(applied),
        )


def _headline(validated: ValidationEstimates) -> Iterator[Paragraph]:
    shared, applied, predictions = validated.shared, validated.applied, validated.predictions
    flawed = any(finding.severity == "serious" for finding in applied.findings)
    if flawed:
        yield Paragraph(tr("Do not rely on these figures: see the serious caution."), lead=True)
    yield Paragraph(joined(*_lead(validated)), lead=not flawed)
    sentence = mark(
        "The mean risk of {target} was {risk}, and {observed} were in fact in that class."
    )
    if shared.timing:
        sentence = mark("The mean risk of {target} was {risk}, and the observed risk {observed}.")
    overall = tr(
        sentence,
        target=target(shared),
        risk=share_text(predictions.risks[..., shared.positive].mean()),
        observed=share_text(predictions.observed_share),
    )
    if judged := judgements(validated):
        right, useful = judged
        remedy = tr("Recalibrating it on this table may correct that.")
        overall = joined(overall, right, remedy if wants_recalibration(validated) else "", useful)
    yield Paragraph(overall)
    yield Paragraph(
        joined(*score_verdicts(validated), _fairness(validated), size_verdict(validated))
    )


def judgements(validated: ValidationEstimates) -> list[str]:
    """The verdicts on calibration and on usefulness. None unless two classes were seen."""
    parts = (calibration, decision) if len(np.unique(validated.predictions.outcome)) > 1 else ()
    return [part.judge_series(_series(validated), tr("the model")).verdict for part in parts]


def groups_section(validated: ValidationEstimates) -> Section:
    """The follow-up and risk groups in the second table. Empty without follow-up times."""
    shared, predictions = validated.shared, validated.predictions
    blocks: tuple[Block, ...] = ()
    if shared.timing and predictions.follow_up:
        event = outcome_label(shared.outcome, shared.detected, None)
        followed = follow_up_blocks(
            predictions.follow_up, shared.timing, event, predictions.patients
        )
        blocks = side_by_side(*followed, *group_blocks(predictions, shared.timing, tr("the model")))
        if validated.horizons:
            blocks += (horizons_grid(validated.horizons, shared.timing),)
    return Section("risk_groups", tr("Follow-up and risk groups"), blocks)


def _fairness(validated: ValidationEstimates) -> str:
    if not validated.applied.subgroups:
        return ""
    name = validated.shared.model.classifier.name
    return subgroup_verdict(validated.subdivision, name, tr("the model"))


def subgroups_section(validated: ValidationEstimates) -> Section:
    """The model's figures in each subgroup. Empty unless subgroups were chosen."""
    shared, cohort = validated.shared, validated.applied.cohort
    blocks: list[Block] = []
    if validated.applied.subgroups:
        counted = tr("Patients") if cohort.patients == cohort.rows else tr("Rows")
        rule = tr(
            "A risk of {threshold} or more counts as “{name}”.",
            threshold=threshold_text(float(validated.subdivision.threshold)),
            name=shared.detected,
        )
        style = lone_style(shared.model.classifier)
        figures = subgroup_figures(validated.subdivision, model_name(shared), style, counted, rule)
        blocks = [Paragraph(_fairness(validated)), *figures]
    return Section("subgroups", tr(SUBGROUPS_TITLE), tuple(blocks))


def cohorts_section(validated: ValidationEstimates) -> Section:
    shared, applied = validated.shared, validated.applied
    blocks: tuple[Block, ...] = cohort_grid(shared, applied.cohort), *reading_notes(shared, applied)
    return Section("cohorts", tr("Patients"), blocks)


def _series(validated: ValidationEstimates) -> Series:
    shared = validated.shared
    style = lone_style(shared.model.classifier)
    return Series(model_name(shared), style, validated.predictions)


def estimate_grid(validated: ValidationEstimates, metrics: Iterable[str] = _METRICS) -> Grid:
    shared, threshold = validated.shared, threshold_text(validated.shared.threshold)
    before = {**shared.estimates, "auc": shared.auc}
    rows = [
        (
            metric_name(metric),
            estimate_text(metric, before.get(metric, NOT_DEFINED)),
            estimate_text(metric, validated.estimates[metric]),
        )
        for metric in metrics
        if metric in validated.estimates
    ]
    last = shared.recalibrations[-1] if shared.recalibrations else shared.cohort
    old, new = (max(c) / sum(c) for c in (last.class_counts, validated.applied.cohort.class_counts))
    rows += [
        (tr("Accuracy of guessing the commonest class"), share_text(old), share_text(new)),
        (
            tr("Net benefit at {threshold}", threshold=threshold),
            plain_estimate_text(shared.net_benefit),
            plain_estimate_text(validated.net_benefit()),
        ),
        (
            tr("Net benefit of treating everyone"),
            "",
            plain_estimate_text(validated.net_benefit(True)),
        ),
    ]
    caption, external = " ".join(_method(validated)), tr("This table (external)")
    if not shared.has_estimates:
        title = tr("Performance, with 95% intervals")
        return Grid(title, ("", external), tuple(row[::2] for row in rows), caption)
    if shared.recalibrations:
        earlier = tr("Recalibration table (cross-validated)")
    elif shared.validation.scheme.one_test_set:
        earlier = tr("Training table (test set)")
    else:
        earlier = tr("Training table (cross-validated)")
    title = tr("Performance in the two cohorts, with 95% intervals")
    return Grid(title, ("", earlier, external), tuple(rows), caption)


def _method(validated: ValidationEstimates) -> Iterator[str]:
    shared, applied = validated.shared, validated.applied
    yield tr(
        "The final model was applied as it is, with nothing refitted or recalibrated, so the "
        "external intervals reflect only the number of patients in this table."
    )
    if applied.cohort.patients < applied.cohort.rows:
        yield tr("They count patients, not rows.")
    if validated.predictions.weights is not None:
        yield tr("They allow for censoring by weights, which were estimated in this table.")
    yield decision_rule(shared)
    if len(shared.model.classes) > 2:
        yield tr(
            "Calibration and net benefit are those of “{name}”. Other figures of one class against "
            "the rest, such as the AUC, are means over the classes.",
            name=shared.detected,
        )


def reading_notes(shared: SharedModel, applied: AppliedRisks) -> Iterator[Paragraph]:
    if applied.renamed:
        pairs = [
            tr("“{own}” as “{name}”", own=own, name=name) for name, own in applied.renamed.items()
        ]
        matched = tr("Columns read under another name: {pairs}.", pairs=listing(pairs, 20))
        yield Paragraph(matched, small=True)
    if decided := joined(*answers_given(shared, applied)):
        yield Paragraph(decided, small=True)
    if applied.steps:
        repeated = redacted(applied.steps, shared.personal)
        steps = " ".join(step.describe() for step in repeated)
        yield Paragraph(
            tr("Cleaning steps repeated on this table: {steps}", steps=steps), small=True
        )


def plots(validated: ValidationEstimates) -> Iterator[Figure]:
    series = _series(validated)
    if len(np.unique(validated.predictions.outcome)) > 1:
        caption = tr("The nearer the top left corner, the better.")
        yield roc_plot(tr("ROC curve in this table"), caption, [series])
        yield calibration.judge_series(series, series.name).plot
        yield decision.judge_series(series, series.name).plot


def matrix(validated: ValidationEstimates) -> Figure:
    shared, counted = validated.shared, validated.predictions.weights is None
    title = tr("True and predicted classes in this table")
    estimated = "" if counted else joined(tr("Counts are rows."), estimated_counts())
    return confusion_matrix(
        title, joined(decision_rule(shared), estimated), shared.model.classes, validated.confusion
    )
