"""What a model relies on, and how its fitting went."""

from collections.abc import Sequence

import numpy as np

from clindesk.engine.analyses.interpretation import StepEffect, impurity_importance
from clindesk.engine.fitting.model import Model
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.results.diagnostics import Importance, OutOfBag
from clindesk.report.estimates import metric_name, share_text
from clindesk.report.figures.search import fine_text
from clindesk.report.figures.shapes import Axis, Boxes, Line, Plot, Points, Rule, Style
from clindesk.report.figures.styles import metric_axis
from clindesk.report.figures.tree import measurement
from clindesk.text import compact, mark, number, span, tr

MOST_ROWS = 15


def largest_first(values: np.ndarray) -> np.ndarray:
    return np.argsort(-values, kind="stable")[:MOST_ROWS]


def cut_short(caption: str, total: int, most: int = MOST_ROWS) -> str:
    """The caption, which says so if only the `most` strongest are shown."""
    some = tr("The {shown} strongest of {total} are shown.", shown=most, total=total)
    return f"{caption} {some}" if total > most else caption


def importance_plot(model: Model, part: Importance, style: Style) -> Plot:
    order = largest_first(part.drops[:, 0])
    drops = part.drops[order]
    texts = [[fine_text(part.metric, value) for value in drop] for drop in drops]
    caption = tr(
        "How much worse the score on test patients gets when one predictor's values are shuffled "
        "({shuffles} times), with a cautious 95% interval.",
        shuffles=part.shuffles,
    )
    label = tr("Loss of score ({metric})", metric=metric_name(part.metric))
    points = Points(drops[:, 0], np.arange(len(order)), style, x_ends=(drops[:, 1], drops[:, 2]))
    return Plot(
        tr("What the model relies on (permutation importance)"),
        cut_short(caption, len(part.drops)),
        Axis(label, percent=METRICS[part.metric].is_share),
        Axis("", names=tuple(model.predictors[at].shown_name for at in part.predictors[order])),
        (Rule(0, True), points),
        "rows",
        tuple(f"{value} ({span(low, high)})" for value, low, high in texts),
    )


def impurity_plot(model: Model, style: Style) -> Plot:
    shares = impurity_importance(model)
    order = largest_first(shares)
    rows = np.arange(len(order))
    caption = tr(
        "Each predictor's share of the forest's splitting work, on its training patients. It "
        "favours predictors with many different values, and credits even useless ones."
    )
    if model.preparation.components is not None:
        caption += " " + tr("Each PCA component's share is divided among its predictors.")
    return Plot(
        tr("What the forest splits on (impurity importance)"),
        cut_short(caption, len(shares)),
        Axis(tr("Share of the impurity removed"), low=0, percent=True),
        Axis("", names=tuple(model.predictors[at].shown_name for at in order)),
        (Boxes(0 * rows, shares[order], rows - 0.3, rows + 0.3, style),),
        "rows",
        tuple(share_text(share) for share in shares[order]),
    )


def out_of_bag_plot(part: OutOfBag, trees: int, style: Style) -> Plot:
    return Plot(
        tr("Score against the number of trees (out of bag)"),
        tr(
            "Each patient is scored only by the trees that never saw any of that patient's rows. "
            "Those are about a third of the trees, so the line understates a small forest. Where "
            "it is flat, more trees add nothing."
        ),
        Axis(tr("Trees"), log=True),
        metric_axis(part.metric),
        (Line(part.trees, part.scores, style), Rule(trees, True, label=tr("This forest"))),
    )


def loss_plot(model: Model, style: Style) -> Plot:
    loss = model.arrays["loss"]
    return Plot(
        tr("Training error by pass (loss curve)"),
        tr("The line flattens when the network has stopped learning from its training patients."),
        Axis(tr("Passes over the patients (epochs)"), low=0),
        Axis(tr("Loss"), low=0),
        (Line(np.arange(1, len(loss) + 1), loss, style, symbols=len(loss) < 10),),
    )


def effect_name(model: Model, effect: StepEffect) -> str:
    predictor = model.predictors[effect.predictor]
    name = predictor.shown_name
    if effect.empty:
        return f"{name}: {tr('not known')}"
    if effect.level >= 0 or predictor.two_values or effect.between:
        compared = effect.between or predictor.two_values or (effect.reference, effect.level)
        reference, level = map(predictor.value_text, compared)
        return tr(
            "{name}: {level} against {reference}", name=name, level=level, reference=reference
        )
    if effect.step == 1 and not predictor.unit:
        return tr("{name}, per unit", name=name)
    return tr("{name}, per {step}", name=name, step=measurement(effect.step, predictor.unit))


def odds_ratio(effect: StepEffect, of: int, against: int) -> float:
    return float(np.exp(np.clip(effect.log_odds[of] - effect.log_odds[against], -700, 700)))


def ratio_text(ratio: float) -> str:
    return number(ratio) if 0.1 <= ratio < 100 else compact(ratio, 2 if ratio < 1 else 3)


def odds_plot(model: Model, shown: Sequence[StepEffect], total: int, style: Style) -> Plot:
    """The model's own odds ratios, of two classes of which the second is the one to detect."""
    ratios = [odds_ratio(effect, 1, 0) for effect in shown]
    title, ratio = tr("The model's own, shrunken odds ratios"), tr("Odds ratio")
    caption = mark(
        "Above 1, the odds of “{name}” are higher; below 1, lower. The other predictors are held "
        "equal. The strongest in these patients come first."
    )
    if model.classifier.traits.learns_from_times:
        title, ratio = tr("The model's own, shrunken hazard ratios"), tr("Hazard ratio")
        caption = mark(
            "Above 1, the rate of “{name}” is higher; below 1, lower. The other predictors are "
            "held equal. The strongest in these patients come first."
        )
    return Plot(
        title,
        cut_short(tr(caption, name=model.classes[1]), total),
        Axis(ratio, log=True),
        Axis("", names=tuple(effect_name(model, effect) for effect in shown)),
        (Rule(1, True), Points(ratios, np.arange(len(shown)), style)),
        "rows",
        tuple(map(ratio_text, ratios)),
    )
