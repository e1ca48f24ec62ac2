"""Over- and underfitting, the worth of more patients, and the number of folds."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.diagnostics import (
    NEGLIGIBLE,
    FoldsCurve,
    LearningCurve,
    ValidationCurve,
    diagnostics_of,
)
from clindesk.engine.spec.search import searchable
from clindesk.report.blocks import Block, Caution, Heading, Paragraph, Section
from clindesk.report.estimates import metric_name, value_text
from clindesk.report.figures.learning import folds_plots, learning_plot, validation_plot
from clindesk.report.figures.search import fine_text, setting_text
from clindesk.report.figures.styles import style_of
from clindesk.text import span, tr

_LITTLE = 0.03  # the most that doubling the patients may have gained, on a level curve


def overfitting_section(assessment: Assessment, key: str) -> Section:
    """The validation and learning curves that were asked for."""
    blocks: list[Block] = []
    for curve in diagnostics_of(assessment.result.diagnostics, ValidationCurve, key):
        blocks += _validation(assessment, curve, lead=not blocks)
    for learning in diagnostics_of(assessment.result.diagnostics, LearningCurve, key):
        first = not blocks
        if not first:
            blocks.append(Heading(tr("Would more patients help?")))
        blocks.append(Paragraph(_more_patients(assessment, learning), lead=first))
        blocks.append(learning_plot(learning, style_of(assessment, key)))
    return Section("overfitting", tr("Is it overfitting?"), tuple(blocks))


def folds_section(assessment: Assessment, key: str) -> Section:
    """The latest trial of several numbers of folds; empty if there was none."""
    curves = diagnostics_of(assessment.result.diagnostics, FoldsCurve, key)
    blocks = tuple(_folds(assessment, curves[-1])) if curves else ()
    return Section("folds", tr("How many folds?"), blocks)


def _validation(assessment: Assessment, curve: ValidationCurve, lead: bool) -> Iterator[Block]:
    yield Paragraph(_zone_verdict(assessment, curve), lead=lead)
    if assessment.estimate(curve.key, "auc").low <= 0.5:
        yield Caution(
            tr("This classifier is not clearly better than chance, so the zones may be noise.")
        )
    yield validation_plot(curve, style_of(assessment, curve.key))
    if lead:
        yield Paragraph(
            tr(
                "A value picked from this curve has seen the test patients, so its score would be "
                "optimistic. To tune a setting and still get a fair score, use a search."
            ),
            small=True,
        )


def _zone_verdict(assessment: Assessment, curve: ValidationCurve) -> str:
    parameter = searchable(curve.key)[curve.parameter]
    own = _own_value(assessment, curve)
    ends = sorted({float(curve.values[at]) for at in curve.best_zone})
    zone = [setting_text(parameter, end) for end in ends]
    values = {
        "name": assessment.name(curve.key),
        "setting": tr(parameter.label),
        "own": setting_text(parameter, own),
        "zone": span(*zone) if len(zone) == 2 else zone[0],
    }
    order = np.argsort(curve.values)
    place = np.interp(np.log(own or np.inf), np.log(curve.values[order]), order)
    first, last = curve.best_zone
    if np.isnan(place) or np.isnan(curve.test[curve.best, 0]):
        return tr("{name}: the best zone for “{setting}” is {zone}.", **values)
    if place < first - 0.5:
        return tr(
            "{name} looks too simple (underfitting): “{setting}” is {own}, and new patients are "
            "predicted best at {zone}.",
            **values,
        )
    if place > last + 0.5:
        return tr(
            "{name} looks too complex (overfitting): “{setting}” is {own}, and new patients are "
            "predicted best at {zone}.",
            **values,
        )
    return tr(
        "{name} is about as complex as these patients allow: “{setting}” is {own}, in or next to "
        "the best zone ({zone}).",
        **values,
    )


def _own_value(assessment: Assessment, curve: ValidationCurve) -> float | None:
    """The final model's value of the setting. None is no limit."""
    model = assessment.result.evaluations[curve.key].final
    own = model.settings[curve.parameter]
    if isinstance(own, str):  # automatic: the fitted model holds the number
        return float(model.arrays.get(curve.parameter, np.nan))
    return own


def _more_patients(assessment: Assessment, curve: LearningCurve) -> str:
    gain, low, high = curve.gain
    anyway = tr("More patients would in any case narrow the intervals.")
    if len(curve.patients) < 2:
        return tr("There are too few patients to draw a learning curve.") + " " + anyway
    values = {"name": assessment.name(curve.key)}
    if not curve.verdict:
        answer = tr(
            "{name}: it takes three repeats of k-fold validation to say whether more patients "
            "would help.",
            **values,
        )
    elif low > 0 and gain >= NEGLIGIBLE:
        answer = tr("{name} was still improving, so more patients would probably help.", **values)
    elif high < _LITTLE and assessment.estimate(curve.key, "auc").low > 0.5:
        answer = tr(
            "{name} has levelled off, so more patients of the same kind would add little.", **values
        )
    else:
        answer = tr("{name}: these data cannot tell whether more patients would help.", **values)
    evidence = tr(
        "From {half} to {all} training patients, the score ({metric}) went from {before} to "
        "{after}: a gain of {gain}, 95% CI {interval}.",
        half=round(curve.patients[curve.half]),
        all=round(curve.patients[-1]),
        metric=metric_name(curve.metric),
        before=fine_text(curve.metric, curve.test[curve.half, 0]),
        after=fine_text(curve.metric, curve.test[-1, 0]),
        gain=fine_text(curve.metric, gain),
        interval=span(fine_text(curve.metric, low), fine_text(curve.metric, high)),
    )
    return f"{answer} {evidence} {anyway}"


def _folds(assessment: Assessment, curve: FoldsCurve) -> Iterator[Block]:
    at = curve.folds.tolist().index(curve.suggested)
    yield Paragraph(
        tr(
            "{name}: the suggested number of folds is {folds} ({metric} {score}).",
            folds=curve.suggested,
            name=assessment.name(curve.key),
            metric=metric_name(curve.metric),
            score=value_text(curve.metric, curve.scores[at].mean()),
        ),
        lead=True,
    )
    why = tr(
        "Few folds train on few patients, and understate the model; many take longer. The "
        "suggestion is the lowest k from 5 up at which the score has settled, or else as near to "
        "10 as the smallest class allows. Picking the k that scores best would flatter the model."
    )
    if curve.leave_one_out:
        reference = tr(
            "Leave-one-out gives {score}. It is a reference and not a ceiling: it has noise of its "
            "own, and k folds can score above it.",
            score=value_text(curve.metric, curve.leave_one_out[0]),
        )
    else:
        reference = tr("Leave-one-out was skipped: it would take too long on this table.")
    yield Paragraph(f"{why} {reference}")
    yield from folds_plots(curve, style_of(assessment, curve.key))
    if len(assessment.result.evaluations[curve.key].candidates) > 1:
        yield Paragraph(
            tr(
                "These fits use the settings tuned on all rows, with no new search. They are for "
                "comparing values of k: the scores are a little optimistic, and a run takes longer."
            ),
            small=True,
        )
