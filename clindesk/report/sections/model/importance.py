"""The measures of importance that are given on request, beside the Shapley values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from clindesk.engine.analyses.interpretation import StepEffect, effects, impurity_importance
from clindesk.engine.fitting.model import Model
from clindesk.engine.fitting.tuning import merit
from clindesk.engine.models.mlp.mlp import Mlp
from clindesk.engine.models.trees.forest import Forest
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.diagnostics import Importance, OutOfBag, diagnostics_of
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.report.estimates import metric_name
from clindesk.report.figures import effects as plots
from clindesk.report.figures.search import fine_text
from clindesk.report.figures.styles import style_of
from clindesk.text import listing, mark, quoted, tr, trn

_MOST_NAMED = 3
_MOST_CLASSES = 6
_WORTH_MORE_TREES = 0.02


def importance_section(assessment: Assessment, key: str) -> Section:
    """What one classifier's risks depend on."""
    blocks: list[Block] = []
    if key in assessment.result.evaluations:
        model = assessment.result.evaluations[key].final
        for part in diagnostics_of(assessment.result.diagnostics, Importance, key):
            blocks += _importance(assessment, model, part)
        own = {Forest.key: _forest, Mlp.key: _network}.get(key)
        traits = model.classifier.traits
        own = _odds if traits.has_equation and not traits.shortens else own
        if own and model.arrays:
            blocks += own(assessment, model)
    if blocks and isinstance(blocks[0], Paragraph):
        blocks[0] = replace(blocks[0], lead=True)
    return Section("importance", tr("Other measures of importance"), tuple(blocks))


def unfolded_section(assessment: Assessment, key: str) -> Section:
    """The model's insides once an analysis was asked for. Until then, only how a network learnt."""
    parts = assessment.result.diagnostics
    asked = any(isinstance(part, Importance | OutOfBag) and part.key == key for part in parts)
    section = importance_section(assessment, key) if asked or key == Mlp.key else None
    if section and not asked:
        return replace(section, title=tr("How the network learnt"))
    return section or Section("importance", "", ())


def _names(model: Model, positions: Sequence[int]) -> str:
    distinct = list(dict.fromkeys(positions))[:_MOST_NAMED]
    return listing(quoted(model.predictors[at].shown_name) for at in distinct)


def _importance(assessment: Assessment, model: Model, part: Importance) -> Iterator[Block]:
    order = plots.largest_first(part.drops[:, 0])
    clear = [int(part.predictors[at]) for at in order if part.drops[at, 1] > 0]
    name = assessment.name(part.key)
    if clear:
        yield Paragraph(
            tr(
                "{name} relies most clearly on {predictors} to predict new patients.",
                name=name,
                predictors=_names(model, clear),
            )
        )
    else:
        yield Paragraph(
            tr(
                "{name}: no predictor stands out clearly. Shuffling any one of them cost no more "
                "than chance could explain in a table of this size.",
                name=name,
            )
        )
    yield plots.importance_plot(model, part, style_of(assessment, part.key))
    yield Paragraph(" ".join(_importance_notes(assessment, part)), small=True)


def _importance_notes(assessment: Assessment, part: Importance) -> Iterator[str]:
    yield tr(
        "This shows what the model uses: not what causes the outcome, nor what would be lost if "
        "it were fitted again without that predictor. Predictors that carry the same information "
        "stand in for each other. Among many, some come top by luck."
    )
    if len(part.predictors) < (total := len(assessment.result.dataset.predictors)):
        yield tr(
            "Of the {total} predictors, only the {count} most strongly linked to the outcome in "
            "the whole table were shuffled, which flatters them.",
            total=total,
            count=len(part.predictors),
        )
    if part.rows < len(assessment.result.splits.tested):
        yield tr("The scores come from a random sample of {rows} rows.", rows=part.rows)


def _forest(assessment: Assessment, model: Model) -> Iterator[Block]:
    shares, style = impurity_importance(model), style_of(assessment, model.key)
    if shares.any():
        used = [at for at in plots.largest_first(shares).tolist() if shares[at] > 0]
        yield Paragraph(
            tr("The forest's trees gain most from {predictors}.", predictors=_names(model, used))
        )
        yield plots.impurity_plot(model, style)
    else:
        yield Paragraph(tr("The forest's trees found no question to ask."))
    trees = int(model.settings["n_estimators"] or 0)
    for part in diagnostics_of(assessment.result.diagnostics, OutOfBag, model.key):
        yield Paragraph(_enough_trees(part, trees))
        yield plots.out_of_bag_plot(part, trees, style)
        tuned = len(assessment.result.evaluations[model.key].candidates) > 1
        if tuned or model.settings["select"]:
            yield Paragraph(
                tr(
                    "Settings or predictors were chosen on all rows, so these out-of-bag scores "
                    "are optimistic. Read the shape of the line, and quote the validated score."
                ),
                small=True,
            )


def _enough_trees(part: OutOfBag, trees: int) -> str:
    scores = np.array([part.scores[part.trees == trees][0], part.scores[-1]])
    evidence = tr(
        "Out of bag, this forest scores {own} ({metric}), and one of {most} trees scores {last}.",
        own=fine_text(part.metric, scores[0]),
        metric=metric_name(part.metric),
        most=int(part.trees[-1]),
        last=fine_text(part.metric, scores[1]),
    )
    if np.isnan(scores).any():
        return evidence
    if np.diff(merit(part.metric, scores))[0] > _WORTH_MORE_TREES:
        return tr("More trees may help.") + " " + evidence
    return tr("The forest has enough trees.") + " " + evidence


def _network(assessment: Assessment, model: Model) -> Iterator[Block]:
    passes, evaluation = len(model.arrays["loss"]), assessment.result.evaluations[model.key]
    if model.converged:
        yield Paragraph(
            trn(
                "The network finished learning (converged) after {n} pass over the patients.",
                "The network finished learning (converged) after {n} passes over the patients.",
                passes,
            )
        )
    else:
        yield Paragraph(
            trn(
                "The network was still learning when it reached its limit of {n} pass.",
                "The network was still learning when it reached its limit of {n} passes.",
                passes,
            )
        )
    if stopped := evaluation.unconverged + (not model.converged):
        yield Caution(
            tr(
                "It did not converge in {count} of {fits} fits. Allow more passes (epochs) in its "
                "settings, and run again.",
                count=stopped,
                fits=len(evaluation.chosen),
            )
        )
    yield plots.loss_plot(model, style_of(assessment, model.key))


def _odds(assessment: Assessment, model: Model) -> Iterator[Block]:
    found = effects(model, assessment.result.dataset)
    if not found:
        return
    shown = [found[at] for at in plots.largest_first(np.array([each.spread for each in found]))]
    lead = mark("In the logistic regression fitted to all rows, {predictors} moved the odds most.")
    if model.classifier.traits.learns_from_times:
        lead = mark("In the Cox regression fitted to all rows, {predictors} moved the hazard most.")
    yield Paragraph(tr(lead, predictors=_names(model, [effect.predictor for effect in shown])))
    if len(model.classes) == 2:
        yield plots.odds_plot(model, shown, len(found), style_of(assessment, model.key))
    else:
        yield _odds_grid(assessment, model, shown, len(found))
    yield Paragraph(" ".join(_odds_notes(model)), small=True)


def _odds_grid(
    assessment: Assessment, model: Model, shown: Sequence[StepEffect], total: int
) -> Grid:
    dataset, reference = assessment.result.dataset, assessment.target.commonest
    ranked = [dataset.target.positive, *np.argsort(-dataset.target.counts, kind="stable").tolist()]
    others = [at for at in dict.fromkeys(ranked) if at != reference]
    caption = tr(
        "Each figure multiplies the odds of that class rather than “{reference}”, the commonest, "
        "with the other predictors held equal. Above 1 need not mean that the class's own risk "
        "rises, since a third class may gain more.",
        reference=model.classes[reference],
    )
    if len(others) > _MOST_CLASSES:
        others = others[:_MOST_CLASSES]
        caption += " " + tr("The rarest classes are left out.")
    rows = tuple(
        (
            plots.effect_name(model, effect),
            *(plots.ratio_text(plots.odds_ratio(effect, at, reference)) for at in others),
        )
        for effect in shown
    )
    return Grid(
        tr("Odds ratios against “{reference}”", reference=model.classes[reference]),
        (tr("Predictor"), *(model.classes[at] for at in others)),
        rows,
        plots.cut_short(caption, total),
    )


def _odds_notes(model: Model) -> Iterator[str]:
    yield tr(
        "The model's penalty pulls the ratios towards 1 (shrinkage), so they differ from a "
        "statistics package's and have no intervals. They describe this model, not causes."
    )
    if model.classifier.traits.learns_from_times:
        yield tr(
            "This model uses follow-up only as far as the horizon, so its ratios may also be "
            "further from 1 than those for the whole follow-up."
        )
    if any(predictor.levels for predictor in model.predictors):
        yield tr("Each category is set against its reference level, by default the commonest.")
    if model.settings["select"]:
        yield tr("Only the predictors that were kept are listed, and being picked flatters them.")
    if model.preparation.components is not None:
        yield tr("The weights of the PCA components have been taken back to the predictors.")
