"""What a short model kept, how steadily, and what it loses to the full regression."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clindesk.engine.fitting.evaluation import Evaluation
from clindesk.engine.fitting.short.shortener import full_regression
from clindesk.engine.models.short import PREDICTORS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.diagnostics import SizeCurve
from clindesk.engine.results.near_copies import NEAR, near_copies
from clindesk.engine.results.score_card import has_card
from clindesk.report.bedside.score_card import card_json
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.exports.values import estimate_json
from clindesk.report.figures.shapes import Axis, Band, Line, Plot, Rule
from clindesk.report.figures.styles import metric_axis, style_of
from clindesk.report.phrases import capitalised, joined, subject
from clindesk.report.sections.model.terms import kept_plot
from clindesk.text import listing, number, quoted_list, span, tr, trn

_MOST_COPIES = 4


def short_section(assessment: Assessment, key: str, brief: bool = False) -> Section:
    """The predictors that a short model or a points score kept. Empty for any other classifier."""
    curve = next((each for each in assessment.result.size_curves if each.key == key), None)
    blocks = tuple(_blocks(assessment, curve, brief)) if curve else ()
    title = tr("{name}: the predictors kept", name=assessment.name(key))
    return Section(f"short-{key}", title, blocks)


def brief_short_sections(assessment: Assessment, keys: Sequence[str]) -> Iterator[Section]:
    """The short models of a default report, which is about the first key.

    Any other gets its list and its loss in words, unless that list fed the first key's model.
    """
    sections = {key: short_section(assessment, key, brief=True) for key in keys}
    shown = [key for key in keys if sections[key].blocks]
    whole = shown[:1] if assessment.result.plan.options.select_as_short else keys[:1]
    for key in shown:
        blocks = sections[key].blocks
        words = tuple(block for block in blocks if isinstance(block, Paragraph))
        yield replace(sections[key], blocks=blocks if key in whole else words)


def _blocks(assessment: Assessment, curve: SizeCurve, brief: bool) -> Iterator[Block]:
    evaluation = assessment.result.evaluations[curve.key]
    model = evaluation.final
    kept = np.flatnonzero(model.kept).tolist()
    yield Paragraph(
        trn(
            "{name} keeps {count} of {n} predictor: {columns}.",
            "{name} keeps {count} of {n} predictors: {columns}.",
            len(model.predictors),
            name=capitalised(subject(assessment, curve.key)),
            count=len(kept),
            columns=quoted_list((model.predictors[at].shown_name for at in kept), 12),
        ),
        lead=True,
    )
    yield Paragraph(_loss(curve))
    yield _size_plot(assessment, curve)
    yield _kept_grid(assessment, evaluation, kept)
    if not brief:
        yield from kept_plot(assessment, evaluation)


def _loss(curve: SizeCurve) -> str:
    """The difference alone, since a model has one AUC and the pick's allows for its picking."""
    loss, low, high = (number(each, 3) for each in curve.loss)
    verdict = tr("These data cannot tell the two apart.")
    if curve.loss[1] > 0:
        verdict = tr("Taken alone, this comparison favours the full model.")
    elif curve.loss[2] < 0:
        verdict = tr("Taken alone, this comparison is against the full model.")
    figures = tr(
        "Against the regression on every predictor, on the same folds and before either is picked, "
        "its loss of AUC is {loss} (95% CI {interval}).",
        loss=loss,
        interval=span(low, high),
    )
    return joined(figures, verdict if np.isfinite(curve.loss).all() else "")


def _size_plot(assessment: Assessment, curve: SizeCurve) -> Plot:
    style, name = style_of(assessment, curve.key), assessment.name(curve.key)
    own = int(assessment.result.evaluations[curve.key].final.settings[PREDICTORS.name] or 0)
    auc, low, high = curve.aucs.T
    return Plot(
        tr("AUC against the number of predictors"),
        tr(
            "The predictors were chosen again in each training fold. The band is a 95% interval. "
            "Picking the highest point would flatter it: look for where the line levels off."
        ),
        Axis(tr("Most predictors"), ticks=tuple(curve.sizes.tolist())),
        metric_axis("auc"),
        (
            Band(curve.sizes, low, high, style),
            Line(curve.sizes, auc, style, name, symbols=True),
            Rule(float(curve.full[0]), False, label=tr("Every predictor")),
            Rule(min(own, int(curve.sizes[-1])), True, style, tr("This model")),
        ),
    )


def _kept_grid(assessment: Assessment, evaluation: Evaluation, kept: list[int]) -> Grid:
    predictors, result = evaluation.final.predictors, assessment.result
    assert evaluation.kept is not None
    counts, folds = evaluation.kept.sum(axis=0), len(evaluation.kept)
    copies, rows = near_copies(result.dataset, kept), []
    for at in sorted(kept, key=lambda at: -counts[at]):
        near = (f"{predictors[n].shown_name} ({number(r)})" for n, r in copies[at].items())
        often = tr("{count} of {total}", count=int(counts[at]), total=folds)
        required = predictors[at].name in result.plan.options.required
        others = listing(near, _MOST_COPIES) or "–"
        rows.append((predictors[at].shown_name, others, tr("required") if required else often))
    caption = tr(
        "A near-copy has a rank correlation of at least {least} with the predictor, either way, "
        "and could have been kept in its place.",
        least=number(NEAR, 1),
    )
    header = (tr("Predictor"), tr("Near-copies (correlation)"), tr("Folds that kept it"))
    width = 3 if folds > 1 or result.plan.options.required else 2
    shown = tuple(row[:width] for row in rows)
    return Grid(tr("The predictors kept"), header[:width], shown, caption, text_columns=2)


def short_json(assessment: Assessment, key: str) -> dict[str, Any]:
    """What a short model or points score adds to its entry under `models`."""
    result = assessment.result
    curve = next((each for each in result.size_curves if each.key == key), None)
    if curve is None:
        return {}
    model = result.evaluations[key].final
    names = [predictor.name for predictor in model.predictors]

    copies = near_copies(result.dataset, np.flatnonzero(model.kept).tolist())
    by_size = zip(curve.sizes.tolist(), curve.aucs, strict=True)
    return {
        "auc_by_size": [{"predictors": size, **estimate_json(auc)} for size, auc in by_size],
        "full": {
            "model": full_regression(result.dataset)[0],
            "auc": estimate_json(curve.full),
            "loss": estimate_json(curve.loss),
        },
        "near_copies": {
            names[at]: {names[other]: r for other, r in own.items()} for at, own in copies.items()
        },
        **({"table": card_json(model)} if has_card(model) else {}),
    }
