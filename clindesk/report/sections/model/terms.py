"""What a regression made of its predictors: each one's curve, and which of them it kept."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.equation import equation
from clindesk.engine.features.effects import Kind
from clindesk.engine.fitting.evaluation import Evaluation
from clindesk.engine.fitting.model import Model
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Block, Paragraph, Section
from clindesk.report.figures.effects import cut_short
from clindesk.report.figures.shapes import Axis, Boxes, Line, Plot, Style
from clindesk.report.figures.styles import style_of
from clindesk.text import tr, trn

_MOST_ROWS = 25
_MOST_CURVES = 6  # of those that a regression shaped by itself
_TAIL = 0.025  # of the patients, at each end, among whom a curve is too unsure to draw


def has_terms_to_show(model: Model) -> bool:
    """Whether it drops predictors or bends along one."""
    return model.classifier.traits.sparse or bool(_curved(model))


def _curved(model: Model) -> list[int]:
    """The measurements along which a regression's score is no straight line."""
    if not (model.classifier.traits.takes_curves and model.arrays):
        return []
    effects = equation(model).effects
    return [one.predictors[0] for one in effects if one.kind in (Kind.CURVE, Kind.LOGARITHM)]


def shapes_section(assessment: Assessment, key: str, only_chosen: bool = False) -> Section:
    """A plot for each curve that the user chose and, unless `only_chosen`, the model's own."""
    evaluation, blocks = assessment.result.evaluations.get(key), []
    if evaluation:
        model, dataset = evaluation.final, assessment.result.dataset
        style = style_of(assessment, key)
        plots = {at: _curve(model, dataset, at, style) for at in _curved(model)}
        blocks = [plots.pop(at) for at in list(plots) if model.predictors[at].curved]
        if not only_chosen:
            blocks += sorted(plots.values(), key=_rise, reverse=True)[:_MOST_CURVES]
    return Section("shapes", tr("The model's curves"), tuple(blocks))


def _rise(plot: Plot) -> float:
    return max(float(np.ptp(mark.y)) for mark in plot.marks if isinstance(mark, Line))


def _curve(model: Model, dataset: Dataset, at: int, style: Style) -> Plot:
    predictor, column = model.predictors[at], dataset.x[:, at]
    low, high = np.nanquantile(column, (_TAIL, 1 - _TAIL)).tolist()
    values = (np.geomspace if predictor.log else np.linspace)(low, high, 101)
    x = np.tile(model.preparation.fill, (len(values), 1))
    x[:, at] = values
    target = dataset.target
    caption = tr(
        "The final model's risk along the middle 95% of the values, for a patient who has the "
        "median or the commonest category in all else. A slight bend may be chance."
    )
    return Plot(
        tr("Risk by {name}", name=predictor.shown_name),
        caption,
        Axis(predictor.title),
        Axis(model.risk_name(target.detected), low=0, percent=True),
        (Line(values, model.risks(x)[:, target.positive], style),),
        "half",
    )


def kept_section(assessment: Assessment, key: str) -> Section:
    """The predictors kept by a classifier that drops them by itself. Empty for any other."""
    evaluation = assessment.result.evaluations.get(key)
    sparse = evaluation is not None and evaluation.final.classifier.traits.sparse
    blocks = tuple(_kept(assessment, evaluation)) if evaluation and sparse else ()
    title = tr("{name}: the predictors kept", name=assessment.name(key))
    return Section(f"kept-{key}", title, blocks, model=key)


def _kept(assessment: Assessment, evaluation: Evaluation) -> Iterator[Block]:
    model, name = evaluation.final, assessment.name(evaluation.final.key)
    final = model.kept
    yield Paragraph(
        trn(
            "{name}, fitted to all rows, kept {count} of {n} predictor.",
            "{name}, fitted to all rows, kept {count} of {n} predictors.",
            len(final),
            name=name,
            count=int(final.sum()),
        )
    )
    yield from kept_plot(assessment, evaluation)


def kept_plot(assessment: Assessment, evaluation: Evaluation) -> Iterator[Plot]:
    """How often each predictor was kept. Nothing if there was a single fold."""
    model, final = evaluation.final, evaluation.final.kept
    if evaluation.kept is None or len(evaluation.kept) < 2:
        return
    counts, folds = evaluation.kept.sum(axis=0), len(evaluation.kept)
    order = np.lexsort((~final, -counts))
    if len(order) > _MOST_ROWS:  # those that were never kept would come in no meaningful order
        order = order[(final | (counts > 0))[order]][:_MOST_ROWS]
    caption = tr(
        "Each training fold chose its own penalty and predictors. One that is kept in only some "
        "folds may owe its place to luck, or share it with a similar predictor. The folds have "
        "most patients in common, so another study would agree less."
    )
    rows, shares, marks = np.arange(len(order)), counts[order] / folds, []
    for among, style, label in (
        (final[order], style_of(assessment, evaluation.final.key), tr("In the final model")),
        (~final[order], Style(faint=True), tr("Not in the final model")),
    ):
        if among.any():
            own = rows[among]
            marks.append(Boxes(0 * own, shares[among], own - 0.3, own + 0.3, style, label))
    yield Plot(
        tr("How often each predictor was kept"),
        cut_short(caption, len(counts), len(order)),
        Axis(tr("Share of the folds"), 0, 1, percent=True),
        Axis("", names=tuple(model.predictors[at].shown_name for at in order)),
        tuple(marks),
        "rows",
        tuple(tr("{count} of {total}", count=int(counts[at]), total=folds) for at in order),
    )
