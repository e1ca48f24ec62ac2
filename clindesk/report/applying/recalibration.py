"""What recalibrating a model on a second table would gain."""

from collections.abc import Sequence
from dataclasses import replace

from clindesk.engine.applying.recalibration import SCHEME, ModelUpdate
from clindesk.report.applying.wording import cautions, update_rule, updated_equation
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name, plain_estimate_text
from clindesk.report.figures.performance import Series
from clindesk.report.figures.shapes import Plot
from clindesk.report.figures.styles import lone_style
from clindesk.report.phrases import joined, threshold_text
from clindesk.report.sections.usefulness import calibration
from clindesk.text import mark, number, tr

_METRICS = ("observed_expected", "calibration_slope", "brier", "sensitivity", "specificity")


def update_name(with_slope: bool) -> str:
    return tr("New intercept and slope") if with_slope else tr("New intercept")


def recalibration_section(
    offered: Sequence[ModelUpdate], chosen: ModelUpdate, alone: bool = True
) -> Section:
    """What the update does. Unless it stands `alone`, the curve before it is on an earlier page."""
    validated = chosen.validated
    added = (each for each in chosen.shared.caveats if each not in validated.shared.caveats)
    unchanged = tr(
        "The order of the patients, and so the AUC, stays as it is. The updated model is a new "
        "model: validate it on other patients."
    )
    blocks: tuple[Block, ...] = (
        Paragraph(_verdict(chosen), lead=True),
        Paragraph(joined(update_result(chosen), unchanged)),
        *cautions(added),
        _grid(offered, chosen),
        *_plots(chosen)[0 if alone else 1 :],
    )
    return Section("recalibration", tr("Would recalibration help?"), blocks)


def _verdict(update: ModelUpdate) -> str:
    validated = update.validated
    if update.gain.low > 0:
        sentence = mark("Updating {what} clearly improves the risks in this table.")
    elif update.gain.value > 0 and validated.risks_are_off:
        sentence = mark("Updating {what} seems to improve the risks, but the gain is uncertain.")
    elif validated.risks_are_off:
        sentence = mark("Updating {what} does not improve the risks in this table.")
    else:
        sentence = mark(
            "The risks are not clearly off in this table, so there is no need to update."
        )
    what = tr("the intercept and slope") if update.with_slope else tr("the intercept")
    scores = tr(
        "The Brier score goes from {before} to {after}; lower is better.",
        before=number(validated.estimates["brier"].value, 3),
        after=number(update.estimates["brier"].value, 3),
    )
    return joined(tr(sentence, what=what), scores)


def update_result(update: ModelUpdate) -> str:
    return joined(update_rule(update.record), updated_equation(update.shared))


def update_method(update: ModelUpdate) -> str:
    fitted = tr(
        "The update was fitted by maximum likelihood. Its figures come from {repeats} repeats of "
        "{folds}-fold cross-validation in this table, so each patient's risk is from an update "
        "fitted without that patient.",
        repeats=SCHEME.repeats,
        folds=SCHEME.folds,
    )
    weighted = tr("Censoring weights were estimated in each training fold.")
    return joined(fitted, "" if update.predictions.weights is None else weighted)


def _grid(offered: Sequence[ModelUpdate], chosen: ModelUpdate) -> Grid:
    validated = chosen.validated
    columns = (validated.estimates, *(update.estimates for update in offered))
    rows = [(metric_name(m), *(estimate_text(m, each[m]) for each in columns)) for m in _METRICS]
    rows.insert(
        3, (tr("Fall in the Brier score"), "", *(plain_estimate_text(u.gain, 4) for u in offered))
    )
    benefits = (validated.net_benefit(), *(update.net_benefit for update in offered))
    threshold = threshold_text(validated.shared.threshold)
    rows.append(
        (tr("Net benefit at {threshold}", threshold=threshold), *map(plain_estimate_text, benefits))
    )
    by_design = tr(
        "An update brings observed/expected near 1 by design: judge it by the Brier score."
    )
    return Grid(
        tr("Before and after, with 95% intervals"),
        ("", tr("As it is"), *(update_name(update.with_slope) for update in offered)),
        tuple(rows),
        joined(update_method(chosen), by_design),
    )


def _plots(update: ModelUpdate) -> list[Plot]:
    style = lone_style(update.shared.model.classifier)
    sides = {
        tr("As it is"): update.validated.predictions,
        update_name(update.with_slope): update.predictions,
    }
    return [
        replace(
            calibration.judge_series(Series(name, style, predictions), name).plot,
            title=tr("Calibration: {name}", name=name),
        )
        for name, predictions in sides.items()
    ]
