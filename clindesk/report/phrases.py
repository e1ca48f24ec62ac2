"""Phrases that several sections need."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from clindesk.engine.data.timing import Timing
from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.kinds.timed import observed_risk
from clindesk.engine.metrics.thresholds import proposed
from clindesk.engine.models.linear.cox import Cox
from clindesk.engine.models.short import Points, Short
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import SELECTION
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.engine.survival.summary import FollowUpSummary
from clindesk.report.estimates import rows_text, share_text
from clindesk.report.markers.wording import own_cutoffs
from clindesk.text import language, listing, mark, percent, quoted, span, tr

RESEARCH_USE = mark("These results are for research. ClinDesk is not a medical device.")


def two_classes(assessment: Assessment) -> tuple[str, ...]:
    """The names of the classes in `against_rest`."""
    target = assessment.target
    return (tr("Any other"), target.detected) if target.is_multiclass else target.classes


def classes_of(assessment: Assessment, key: str) -> tuple[str, ...]:
    return (
        two_classes(assessment)
        if key in assessment.result.score_risks
        else assessment.target.classes
    )


def subject(assessment: Assessment, key: str) -> str:
    """A competitor's name inside a sentence, which may then need to be `capitalised`."""
    name = assessment.name(key)
    # Italian would need an article, which differs from name to name; quoted, it needs none.
    if assessment.result.existing_score(key) or language() == "it":
        return quoted(name)
    if key == SELECTION:
        return "the nested choice"
    if key in (Short.key, Points.key):
        return f"the {name.lower()}"
    return name if name[:2].isupper() or key == Cox.key else name[0].lower() + name[1:]


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def focus_first(assessment: Assessment, key: str | None = None) -> list[str]:
    """The classifiers' keys, led by that one or else by the one that is described."""
    return list(dict.fromkeys([key or assessment.classifier, *assessment.result.evaluations]))


def subjects(assessment: Assessment, keys: Iterable[str]) -> str:
    return listing(subject(assessment, key) for key in keys)


def case_note(assessment: Assessment) -> str:
    if assessment.target.is_multiclass:
        sentence = mark("A case has {target}; all other classes are taken together.")
    else:
        sentence = mark("A case is a patient with {target}.")
    return tr(sentence, target=assessment.target.label)


def size_text(result: Result) -> str:
    dataset = result.dataset
    if not dataset.has_repeats:
        return rows_text(result, len(dataset))
    return tr(
        "{rows} rows from {patients} patients", rows=len(dataset), patients=dataset.patient_count
    )


def class_sizes(result: Result) -> str:
    """The classes with their sizes, to follow "the outcome was" in a sentence."""
    dataset, target = result.dataset, result.target
    if target.timing and target.follow_up:
        return _ends(target.detected, target.timing, target.follow_up, dataset.patients)
    return listing(
        tr("“{name}” in {n} ({share})", name=name, n=count, share=share_text(count / len(dataset)))
        for name, count in zip(dataset.target.classes, dataset.target.counts, strict=True)
    )


def _ends(event: str, timing: Timing, follow_up: FollowUp, patients: np.ndarray) -> str:
    ends = FollowUpSummary.of(follow_up)
    parts = [
        tr(
            "“{name}” by {horizon} in {n} (observed risk {risk})",
            name=event,
            horizon=timing.horizon_text,
            n=ends.events,
            risk=risk_phrase(observed_risk(follow_up, patients)),
        ),
        tr("a competing event in {n}", n=ends.competing) if ends.competing else "",
        tr("unknown (censored earlier) in {n}", n=ends.censored) if ends.censored else "",
    ]
    return listing(filter(None, parts))


def risk_phrase(risk: Estimate) -> str:
    """A risk for a sentence, such as "6.4%, 95% CI 5.2–7.8%"."""
    value, low, high = (percent(each, 1) for each in (risk.value, risk.low, risk.high))
    interval = span(low.removesuffix("%"), high)
    return tr("{value}, 95% CI {interval}", value=value, interval=interval)


def estimated_counts() -> str:
    return tr("They are estimates, in which those still followed stand in for the censored.")


def scheme_text(result: Result) -> str:
    """The scheme in words, as it ran: the folds may be fewer than were asked for."""
    scheme = result.plan.validation.scheme
    return scheme.describe(result.dataset, result.splits, partial(rows_text, result))


def threshold_text(risk: float) -> str:
    return percent(risk, 0 if abs(100 * risk - round(100 * risk)) < 1e-9 else 1)


def threshold_rule(assessment: Assessment) -> str:
    """How the threshold of every competitor was picked."""
    return joined(_risk_rule(assessment), *own_cutoffs(assessment))


def _risk_rule(assessment: Assessment) -> str:
    reporting = assessment.reporting
    if reporting.rule == "risk":
        risk = threshold_text(assessment.cutoff(assessment.classifier).typical)
        rule = tr("A predicted risk of {risk} or more counts as positive.", risk=risk)
        suited = proposed(assessment.result.shares[assessment.target.positive])
        if reporting.risk is None and assessment.result.plan.threshold == suited != 0.5:
            return joined(rule, tr("That is a round figure near the outcome's frequency."))
        return rule
    sentence = {
        "sensitivity": mark("The threshold aims at a sensitivity of {target}."),
        "specificity": mark("The threshold aims at a specificity of {target}."),
        "youden": mark("The threshold maximises sensitivity plus specificity (Youden's index)."),
    }[reporting.rule]
    aim = tr(sentence, target=threshold_text(reporting.target))
    optimistic = [key for key in assessment.result.competitors if assessment.cutoff(key).optimistic]
    if not optimistic:
        return joined(aim, tr("It was picked inside the training folds."))
    if len(optimistic) == len(assessment.result.competitors):
        return joined(aim, tr("It was picked on the test predictions, which is optimistic."))
    mixed = tr(
        "It was picked inside the training folds, except for {names}: there it was picked on "
        "the test predictions, which is optimistic.",
        names=subjects(assessment, optimistic),
    )
    return joined(aim, mixed)


def calling_rule(assessment: Assessment) -> str:
    """How a risk becomes the predicted class of the confusion matrix."""
    if assessment.target.is_multiclass:
        return tr("The predicted class is the one with the highest risk.")
    return threshold_rule(assessment)


def macro_note(assessment: Assessment) -> str:
    """The note that figures are macro means. Empty for two classes."""
    if not assessment.target.is_multiclass:
        return ""
    note = tr("Figures are means over the classes, each taken against the rest (macro means).")
    if assessment.result.score_risks:
        note += " " + tr(
            "An existing score's are for {target} alone.", target=assessment.target.label
        )
    return note


def joined(*sentences: str) -> str:
    return " ".join(map(capitalised, filter(None, sentences)))
