"""How a model in use is named and introduced, wherever it appears."""

import math
from collections.abc import Iterable, Iterator

from clindesk.engine.applying.applied import AppliedRisks
from clindesk.engine.applying.origin import Published, Recalibration
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.target import outcome_label
from clindesk.findings import Finding
from clindesk.findings.alike import together
from clindesk.report.applying.typed import score_in_use
from clindesk.report.blocks import Caution
from clindesk.report.estimates import estimate_phrase
from clindesk.report.phrases import joined, threshold_text
from clindesk.tables.table import folded
from clindesk.text import compact, listing, mark, number, tr

_LONGEST_NAME = 40


def classifier_name(shared: SharedModel) -> str:
    """The name of the model's classifier, in the user's language."""
    return tr(shared.model.classifier.name)


def model_name(shared: SharedModel) -> str:
    """The model's name, for titles and legends."""
    name = classifier_name(shared)
    if shared.published and len(shared.published.source) <= _LONGEST_NAME:
        name = shared.published.source
    return tr("{name} (recalibrated)", name=name) if shared.recalibrations else name


def target(shared: SharedModel) -> str:
    """The class to detect, with its column, since a class may be called "1" or "yes"."""
    return outcome_label(shared.outcome, shared.detected, shared.timing)


def decision_rule(shared: SharedModel) -> str:
    if len(shared.model.classes) > 2:
        return tr("Each patient is put in the likeliest class.")
    values = {"threshold": threshold_text(shared.threshold), "name": shared.detected}
    if shared.timing:
        sentence = mark("A risk of {threshold} or more by {horizon} counts as “{name}”.")
        return tr(sentence, horizon=shared.timing.horizon_text, **values)
    return tr("A risk of {threshold} or more counts as “{name}”.", **values)


def no_interval() -> str:
    return tr(
        "This model gives no 95% interval for a patient's risk. The risk is still an estimate, and "
        "may be well off."
    )


def cautions(findings: Iterable[Finding]) -> list[Caution]:
    """Findings as they read for a model in use."""
    return [
        Caution(one.text(applied=True), one.severity, one.on_paper(applied=True))
        for one in together(findings, least=3)
    ]


def mends(applied: AppliedRisks) -> list[Caution]:
    """What was put right in a second table, unasked."""
    return [Caution(one.as_mended(), "note") for one in together(applied.mended, least=4)]


def origin(shared: SharedModel) -> Iterator[str]:
    """Who made the model and on what, then each recalibration."""
    if shared.published:
        yield from _typed(shared, shared.published)
    else:
        yield tr(
            "{classifier} for the risk of {target}, fitted on {date} to {patients} patients.",
            classifier=classifier_name(shared),
            target=target(shared),
            date=shared.date,
            patients=shared.cohort.patients,
        )
    if shared.prevalence:
        yield tr(
            "Its cases and controls were sampled separately, so its risks were corrected to a "
            "prevalence of {prevalence}.",
            prevalence=threshold_text(shared.prevalence),
        )
    yield from map(update_text, shared.recalibrations)
    if shared.has_estimates:
        yield tr("Estimated on that table: {auc}.", auc=estimate_phrase("auc", shared.auc))


def _typed(shared: SharedModel, published: Published) -> Iterator[str]:
    yield tr(
        "{classifier} for the risk of {target}, typed in on {date} from “{source}”.",
        classifier=classifier_name(shared),
        target=target(shared),
        date=shared.date,
        source=published.source,
    )
    yield tr("Its score was read as: {equation}.", equation=score_in_use(shared))
    if published.timing:
        survival = compact(published.baseline_survival, 12)
        yield tr("Its risk is 1 − {survival}^exp(score).", survival=survival)
    pairs = [
        tr("“{own}” as “{name}”", own=own, name=name)
        for name, own in published.columns.items()
        if folded(own) != folded(name)
    ]
    if pairs:
        yield tr("Columns read under another name: {pairs}.", pairs=listing(pairs, len(pairs)))


def update_text(record: Recalibration) -> str:
    when = tr(
        "On {date} it was recalibrated on {patients} patients of “{name}” ({cases} with the "
        "outcome).",
        date=record.date,
        patients=record.patients,
        name=record.table,
        cases=record.cases,
    )
    return joined(when, update_rule(record))


def updated_equation(shared: SharedModel) -> str:
    """A recalibrated Cox equation in its paper's form. Empty for any other model."""
    if not (shared.published and shared.timing and shared.model.has_equation):
        return ""
    slope = math.prod(record.slope or 1 for record in shared.recalibrations)
    return tr(
        "The updated risk is 1 − {survival}^exp({times}score), with the published score.",
        survival=number(math.exp(-shared.model.arrays["baseline"].item()), 4),
        times="" if slope == 1 else f"{number(slope, 4)} × ",
    )


def update_rule(record: Recalibration) -> str:
    return tr(
        "The update is: new {scale} = {intercept} + {slope} × old {scale}.",
        scale=tr("log cumulative hazard") if record.on_log_hazard else tr("log odds"),
        intercept=number(record.intercept, 4),
        slope="1" if record.slope is None else number(record.slope, 4),
    )
