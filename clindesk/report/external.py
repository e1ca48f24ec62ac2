"""An external validation: a final model, unchanged, on the patients of a second table."""

from collections.abc import Iterable, Iterator

import numpy as np

from clindesk.engine.applying import wording
from clindesk.engine.applying.applied import Applied, Validated
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.classifiers import CLASSIFIERS
from clindesk.engine.stats import curves
from clindesk.engine.stats.intervals import Estimate
from clindesk.figures.common import (
    count_text,
    estimate_phrase,
    estimate_text,
    metric_name,
    share_text,
    thinned,
)
from clindesk.figures.shapes import NEUTRAL, Axis, Band, Line, Plot, Points, Rule, Style
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.report.cohorts import cohort_grid
from clindesk.store.study import Run, shared_model
from clindesk.tables import notices
from clindesk.text import Finding, listing, number, span, tr, trn

_WORDING = {**notices.WORDING, **wording.WORDING}
_METRICS = (
    "auc",
    "calibration_slope",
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
    return tr(
        "External validation: {classifier} on “{name}”",
        classifier=classifier_name(validated.shared),
        name=validated.applied.name,
    )


def summary(validated: Validated) -> Iterator[Block]:
    yield from _headline(validated)
    yield from cautions(validated.applied.findings)
    yield _estimate_grid(validated)


def decision_rule(shared: SharedModel) -> str:
    if len(shared.model.classes) > 2:
        return tr("Each patient is put in the likeliest class.")
    return tr(
        "A risk of {threshold} or more counts as “{name}”.",
        threshold=share_text(shared.threshold),
        name=shared.detected,
    )


def classifier_name(shared: SharedModel) -> str:
    return tr(CLASSIFIERS[shared.model.key].name)


def finding_text(finding: Finding) -> str:
    """Some codes are those of a run's findings too, but read differently for a second table."""
    return _WORDING[finding.code](finding)


def cautions(findings: Iterable[Finding]) -> list[Caution]:
    return [Caution(finding_text(finding), finding.severity) for finding in findings]


def _headline(validated: Validated) -> Iterator[Paragraph]:
    shared, applied, predictions = validated.shared, validated.applied, validated.predictions
    yield Paragraph(
        trn(
            "On the {n} patient of “{name}”: {external}. On the training table: {internal}.",
            "On the {n} patients of “{name}”: {external}. On the training table: {internal}.",
            applied.cohort.patients,
            name=applied.name,
            external=estimate_phrase("auc", validated.estimates["auc"]),
            internal=estimate_phrase("auc", shared.estimates["auc"]),
        ),
        lead=True,
    )
    overall = tr(
        "The model gave “{name}” a mean risk of {risk}, and {observed} had it.",
        name=shared.detected,
        risk=share_text(predictions.risks[..., shared.positive].mean()),
        observed=share_text((predictions.outcome == shared.positive).mean()),
    )
    yield Paragraph(" ".join((overall, *_calibration_verdict(validated))))


def _calibration_verdict(validated: Validated) -> Iterator[str]:
    intercept, slope = (validated.estimates[f"calibration_{n}"] for n in ("intercept", "slope"))
    if intercept.low > 0:
        yield tr("Its risks are too low for these patients.")
    elif intercept.high < 0:
        yield tr("Its risks are too high for these patients.")
    if slope.high < 1:
        yield tr("Its risks are too extreme: high ones too high, and low ones too low.")
    elif slope.low > 1:
        yield tr("Its risks stay too close to the average.")


def _benefit_text(benefit: Estimate) -> str:
    if np.isnan(benefit.value):
        return tr("not defined")
    return f"{number(benefit.value)} ({span(number(benefit.low), number(benefit.high))})"


def _estimate_grid(validated: Validated) -> Grid:
    shared, threshold = validated.shared, share_text(validated.shared.threshold)
    rows = [
        (
            metric_name(metric),
            estimate_text(metric, shared.estimates[metric]),
            estimate_text(metric, validated.estimates[metric]),
        )
        for metric in _METRICS
    ]
    shares = [max(c.class_counts) / c.rows for c in (shared.cohort, validated.applied.cohort)]
    rows += [
        (tr("Accuracy of guessing the commonest class"), *map(share_text, shares)),  # type: ignore[list-item]
        (
            tr("Net benefit at {threshold}", threshold=threshold),
            _benefit_text(shared.net_benefit),
            _benefit_text(validated.net_benefit()),
        ),
        (tr("Net benefit of treating all"), "", _benefit_text(validated.net_benefit(True))),
    ]
    held_out = shared.validation.scheme == "holdout"
    return Grid(
        tr("Performance in the two cohorts, with 95% intervals"),
        (
            "",
            tr("Training table (hold-out)") if held_out else tr("Training table (cross-validated)"),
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
    yield decision_rule(shared)
    if len(shared.model.classes) > 2:
        yield tr(
            "Calibration and net benefit are those of “{name}”. Other figures of one class against "
            "the rest, such as the AUC, are means over the classes.",
            name=shared.detected,
        )


def details(validated: Validated) -> Iterator[Block]:
    yield _confusion(validated)
    yield from _plots(validated)
    yield cohort_grid(validated.shared, validated.applied.cohort)
    yield from reading_notes(validated.applied)


def reading_notes(applied: Applied) -> Iterator[Paragraph]:
    if applied.renamed:
        pairs = [
            tr("“{own}” as “{name}”", own=own, name=name) for name, own in applied.renamed.items()
        ]
        matched = tr("Columns read under another name: {pairs}.", pairs=listing(pairs, 20))
        yield Paragraph(matched, small=True)
    if applied.steps:
        steps = " ".join(step.describe() for step in applied.steps)
        yield Paragraph(
            tr("Cleaning steps repeated on this table: {steps}", steps=steps), small=True
        )


def _confusion(validated: Validated) -> Grid:
    classes = validated.shared.model.classes
    return Grid(
        tr("True and predicted classes in this table"),
        (tr("True class"), *(tr("Predicted “{name}”", name=label) for label in classes)),
        tuple(
            (label, *map(count_text, counts))
            for label, counts in zip(classes, validated.confusion, strict=True)
        ),
    )


def _share_axis(label: str) -> Axis:
    return Axis(label, 0, 1, percent=True)


def _plots(validated: Validated) -> Iterator[Plot]:
    shared, predictions = validated.shared, validated.predictions
    style, name = Style(CLASSIFIERS[shared.model.key].rank), classifier_name(shared)
    if len(np.unique(predictions.outcome)) < 2:
        return
    roc = curves.roc(predictions)
    yield Plot(
        tr("ROC curve in this table"),
        tr(
            "The nearer the curve comes to the top left corner, the better patients are told apart."
        ),
        _share_axis(tr("False alarms (1 − specificity)")),
        _share_axis(tr("Cases found (sensitivity)")),
        (Line((0, 1), (0, 1), NEUTRAL, tr("Chance")), Line(*thinned(roc.x, roc.y), style, name)),
        "half",
    )
    points = curves.calibration_points(predictions)
    yield Plot(
        tr("Calibration in this table"),
        tr(
            "Each point is a group of patients with similar risks, with its 95% interval. Above "
            "the diagonal the model's risks were too low; below it, too high."
        ),
        _share_axis(tr("Predicted risk")),
        _share_axis(tr("Observed share with “{name}”", name=shared.detected)),
        (
            Line((0, 1), (0, 1), NEUTRAL, tr("Ideal")),
            Points(points.x, points.y, style, name, y_ends=(points.low, points.high)),
        ),
        "half",
    )
    decision = curves.decision_curve(predictions)
    model, everyone = decision.model, decision.treat_all
    top = max(float(model.high.max()), 0.01) * 1.05
    yield Plot(
        tr("Net benefit in this table"),
        tr(
            "The model is useful at the thresholds where its curve lies above both treating all "
            "and treating none. The band is its 95% interval."
        ),
        _share_axis(tr("Risk threshold")),
        Axis(tr("Net benefit"), -top / 4, top),
        (
            Band(model.x, model.low, model.high, style),
            Rule(0, False, Style(faint=True), tr("Treat none")),
            Line(everyone.x, everyone.y, NEUTRAL, tr("Treat all")),
            Line(model.x, model.y, style, name),
        ),
    )
