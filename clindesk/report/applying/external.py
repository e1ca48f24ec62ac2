"""An external validation: a final model, unchanged, on the patients of a second table."""

from collections.abc import Iterable, Iterator

import numpy as np

from clindesk.engine.applying.applied import Applied, Validated
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.personal import redacted
from clindesk.engine.data.target import outcome_label
from clindesk.engine.metrics.intervals import NOT_DEFINED, Estimate
from clindesk.findings import Finding
from clindesk.findings.about_applying import SAME_COHORT, SEEN_PATIENTS
from clindesk.report.applying.cohorts import cohort_grid
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_phrase, estimate_text, metric_name, share_text
from clindesk.report.figures.curves import Series, roc_plot
from clindesk.report.figures.matrices import confusion_matrix
from clindesk.report.figures.shapes import Figure
from clindesk.report.figures.styles import lone_style
from clindesk.report.phrases import estimated_counts, joined, threshold_text
from clindesk.report.sections.usefulness import calibration, decision
from clindesk.study.study import Run, shared_model
from clindesk.text import listing, mark, number, span, tr, trn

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
        external_section(Validated(shared_model(run, applied.key), applied))
        for applied in run.external
    ]


def external_section(validated: Validated) -> Section:
    blocks = (*summary(validated), *details(validated))
    return Section("external", validation_title(validated), blocks)


def validation_title(validated: Validated) -> str:
    applied = validated.applied
    seen = sum(f.details["rows"] for f in SEEN_PATIENTS.among(applied.findings))
    title = mark("External validation: {classifier} on “{name}”")
    if 2 * seen > len(applied) or SAME_COHORT.among(applied.findings):
        title = mark("Not a validation: {classifier} on its own training patients, in “{name}”")
    return tr(title, classifier=classifier_name(validated.shared), name=applied.name)


def summary(validated: Validated) -> Iterator[Block]:
    yield from _headline(validated)
    yield from cautions(validated.applied.findings)
    yield _estimate_grid(validated)


def decision_rule(shared: SharedModel) -> str:
    if len(shared.model.classes) > 2:
        return tr("Each patient is put in the likeliest class.")
    return tr(
        "A risk of {threshold} or more counts as “{name}”.",
        threshold=threshold_text(shared.threshold),
        name=shared.detected,
    )


def classifier_name(shared: SharedModel) -> str:
    """In the user's language."""
    return tr(shared.model.classifier.name)


def target(shared: SharedModel) -> str:
    """The class to detect, with its column, since a class may be called "1" or "yes"."""
    return outcome_label(shared.outcome, shared.detected, shared.timing)


def cautions(findings: Iterable[Finding]) -> list[Caution]:
    """Findings as they read for a model in use."""
    return [
        Caution(one.text(applied=True), one.severity, one.on_paper(applied=True))
        for one in findings
    ]


def _headline(validated: Validated) -> Iterator[Paragraph]:
    shared, applied, predictions = validated.shared, validated.applied, validated.predictions
    flawed = any(finding.severity == "serious" for finding in applied.findings)
    if flawed:
        yield Paragraph(tr("Do not rely on these figures: see the serious caution."), lead=True)
    yield Paragraph(
        trn(
            "On the {n} patient of “{name}”: {external}. On the training table: {internal}.",
            "On the {n} patients of “{name}”: {external}. On the training table: {internal}.",
            applied.cohort.patients,
            name=applied.name,
            external=estimate_phrase("auc", validated.estimates["auc"]),
            internal=estimate_phrase("auc", shared.auc),
        ),
        lead=not flawed,
    )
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
    if len(np.unique(predictions.outcome)) > 1:
        judges = calibration.judge_series, decision.judge_series
        verdicts = (judge(_series(validated), tr("the model")).verdict for judge in judges)
        overall = joined(overall, *verdicts)
    yield Paragraph(overall)


def _series(validated: Validated) -> Series:
    shared = validated.shared
    style = lone_style(shared.model.classifier)
    return Series(classifier_name(shared), style, validated.predictions)


def _benefit_text(benefit: Estimate) -> str:
    if np.isnan(benefit.value):
        return tr("not defined")
    return f"{number(benefit.value)} ({span(number(benefit.low), number(benefit.high))})"


def _estimate_grid(validated: Validated) -> Grid:
    shared, threshold = validated.shared, threshold_text(validated.shared.threshold)
    rows = [
        (
            metric_name(metric),
            estimate_text(metric, {**shared.estimates, "auc": shared.auc}.get(metric, NOT_DEFINED)),
            estimate_text(metric, validated.estimates[metric]),
        )
        for metric in _METRICS
        if metric in validated.estimates
    ]
    shares = [max(c.class_counts) / c.rows for c in (shared.cohort, validated.applied.cohort)]
    rows += [
        (tr("Accuracy of guessing the commonest class"), *map(share_text, shares)),  # type: ignore[list-item]
        (
            tr("Net benefit at {threshold}", threshold=threshold),
            _benefit_text(shared.net_benefit),
            _benefit_text(validated.net_benefit()),
        ),
        (tr("Net benefit of treating everyone"), "", _benefit_text(validated.net_benefit(True))),
    ]
    held_out = shared.validation.scheme.one_test_set
    return Grid(
        tr("Performance in the two cohorts, with 95% intervals"),
        (
            "",
            tr("Training table (test set)") if held_out else tr("Training table (cross-validated)"),
            tr("This table (external)"),
        ),
        tuple(rows),
        " ".join(_method(validated)),
    )


def _method(validated: Validated) -> Iterator[str]:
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


def details(validated: Validated) -> Iterator[Block]:
    yield from _figures(validated)
    yield cohort_grid(validated.shared, validated.applied.cohort)
    yield from reading_notes(validated.shared, validated.applied)


def reading_notes(shared: SharedModel, applied: Applied) -> Iterator[Paragraph]:
    if applied.renamed:
        pairs = [
            tr("“{own}” as “{name}”", own=own, name=name) for name, own in applied.renamed.items()
        ]
        matched = tr("Columns read under another name: {pairs}.", pairs=listing(pairs, 20))
        yield Paragraph(matched, small=True)
    for column, levels in applied.recoded.items():
        if column != shared.outcome:  # how many patients had each value is no longer known
            recoded = tr("Some values of “{column}” were recoded.", column=column)
            yield Paragraph(recoded, small=True)
            continue
        pairs = [tr("“{own}” as “{name}”", own=own, name=name) for own, name in levels.items()]
        recoded = tr(
            "Values of “{column}” read under another name: {pairs}.",
            column=column,
            pairs=listing(pairs, 20),
        )
        yield Paragraph(recoded, small=True)
    if applied.steps:
        repeated = redacted(applied.steps, shared.personal)
        steps = " ".join(step.describe() for step in repeated)
        yield Paragraph(
            tr("Cleaning steps repeated on this table: {steps}", steps=steps), small=True
        )


def _figures(validated: Validated) -> Iterator[Figure]:
    shared, predictions = validated.shared, validated.predictions
    series = _series(validated)
    if len(np.unique(predictions.outcome)) > 1:
        caption = tr("The nearer the top left corner, the better.")
        yield roc_plot(tr("ROC curve in this table"), caption, [series])
        yield calibration.judge_series(series, series.name).plot
        yield decision.judge_series(series, series.name).plot
    title = tr("True and predicted classes in this table")
    estimated = (
        "" if predictions.weights is None else joined(tr("Counts are rows."), estimated_counts())
    )
    yield confusion_matrix(
        title, joined(decision_rule(shared), estimated), shared.model.classes, validated.confusion
    )
