"""Every metric, the paired comparisons, and training scores beside test scores."""

import math
from collections.abc import Iterator

import numpy as np

from clindesk.engine.checks.after import OVERFITTING_GAP
from clindesk.engine.data.small_counts import withheld
from clindesk.engine.metrics.by_centre import LEAST_PATIENTS
from clindesk.engine.metrics.comparisons import Comparison
from clindesk.engine.metrics.confusion import fold_scores
from clindesk.engine.metrics.estimates import Estimate, per_class
from clindesk.engine.metrics.registry import METRICS, metrics_for
from clindesk.engine.results.assessment import BASELINE, Assessment
from clindesk.engine.spec.plan import SELECTION
from clindesk.report.blocks import Block, Bullets, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name, rows_word, unit_text, value_text
from clindesk.report.figures.comparison import (
    difference_label,
    difference_plot,
    difference_text,
    fold_plot,
    training_plot,
)
from clindesk.report.figures.styles import contenders
from clindesk.report.phrases import (
    calling_rule,
    capitalised,
    case_note,
    joined,
    macro_note,
    subject,
    subjects,
)
from clindesk.report.sections.comparison.existing_scores import against_score, reversed_scores
from clindesk.report.sections.comparison.verdicts import among_classifiers
from clindesk.report.sections.findings import unreliable
from clindesk.text import number, p_value, tr, trn

_MOST_COLUMNS = 4  # of estimates with their intervals, across a page
_MOST_FOLDS = 50
_PER_CLASS = ("auc", "sensitivity", "specificity", "precision")


def cell(key: str, metric: str, estimate: Estimate) -> str:
    if key == BASELINE and not METRICS[metric].baseline_varies:
        return value_text(metric, estimate.value)
    return estimate_text(metric, estimate)


def measures_section(assessment: Assessment, fold_table: bool = True) -> Section:
    """Every metric. Without `fold_table`, for print, the folds' scores are only plotted."""
    if assessment.target.is_multiclass:
        scope = tr(
            "Accuracy and MCC are over all classes, and calibration is for {target}.",
            target=assessment.target.label,
        )
    else:
        scope = case_note(assessment)
    opening = joined(
        tr("Every figure is from patients that the model had not learnt from, with its 95% CI."),
        macro_note(assessment),
        scope,
        calling_rule(assessment),
        _to_quote(assessment),
    )
    blocks = (
        Paragraph(opening),
        *_all_metrics(assessment),
        *_classes(assessment),
        *_folds(assessment, fold_table),
    )
    return Section("measures", tr("All measures"), blocks)


def _to_quote(assessment: Assessment) -> str:
    if not assessment.result.selection:
        return ""
    return tr(
        "The AUC to quote for {name} is under “{nested}”, which allows for its having been chosen.",
        name=subject(assessment, assessment.result.pick),
        nested=assessment.name(SELECTION),
    )


def _all_metrics(assessment: Assessment) -> Iterator[Grid]:
    keys = (*contenders(assessment), BASELINE)
    metrics = metrics_for(assessment.target.follow_up)
    size = math.ceil(len(keys) / math.ceil(len(keys) / _MOST_COLUMNS))
    for start in range(0, len(keys), size):
        part, last = keys[start : start + size], start + size >= len(keys)
        yield Grid(
            tr("Measures, continued") if start else tr("Measures"),
            ("", *map(assessment.name, part)),
            tuple(
                (
                    metric_name(metric),
                    *(cell(key, metric, assessment.estimates(key)[metric]) for key in part),
                )
                for metric in metrics
            ),
            tr("A figure is not defined where it would divide by zero.") if last else "",
            row_help=tuple(f"{tr(one.plain)}. {tr(one.help)}" for one in metrics.values()),
        )


def _classes(assessment: Assessment) -> Iterator[Grid]:
    if not assessment.target.is_multiclass:
        return
    dataset = assessment.result.dataset
    for key in assessment.result.evaluations:
        predictions = assessment.predictions(key)
        counts = np.bincount(predictions.outcome, minlength=len(dataset.target.classes))
        yield Grid(
            tr("{name}: each class against the rest", name=assessment.name(key)),
            (tr("Class"), rows_word(assessment.result), *map(metric_name, _PER_CLASS)),
            tuple(
                (name, str(count), *(estimate_text(metric, own[metric]) for metric in _PER_CLASS))
                for name, count, own in zip(
                    dataset.target.classes, counts, per_class(predictions), strict=True
                )
            ),
        )


def scores_by_fold(assessment: Assessment) -> dict[str, np.ndarray]:
    """Each competitor's scores on the plan's metric, repeats × folds. Empty if folds have none."""
    splits, metric = assessment.result.splits, assessment.result.plan.metric
    if splits.pooled or splits.count == 1:
        return {}
    found = {}
    for key in assessment.result.competitors:
        own = assessment.predictions(key)
        found[key] = fold_scores(own, metric, assessment.cutoff(key).applied)
        if assessment.result.plan.validation.scheme.uneven_folds:  # each fold is a centre
            found[key][:, withheld(own.folds[0], own.patients, LEAST_PATIENTS)] = np.nan
    return found


def _folds(assessment: Assessment, table: bool) -> Iterator[Block]:
    splits, metric, scores = (
        assessment.result.splits,
        assessment.result.plan.metric,
        scores_by_fold(assessment),
    )
    if splits.pooled:
        yield Paragraph(tr("Most folds hold a single class, so folds have no scores of their own."))
    if not scores:
        return
    yield fold_plot(assessment, scores)
    if not table:
        return
    positions = splits.positions()
    cut_short = tr(
        "These are the first {shown} of {count} folds. The exported workbook has them all.",
        shown=_MOST_FOLDS,
        count=len(positions),
    )
    yield Grid(
        tr("{metric} in each fold", metric=metric_name(metric)),
        (tr("Repeat"), tr("Fold"), *map(assessment.name, scores)),
        tuple(
            (
                str(repeat + 1),
                str(fold + 1),
                *(value_text(metric, own[repeat, fold]) for own in scores.values()),
            )
            for repeat, fold in positions[:_MOST_FOLDS]
        ),
        cut_short if len(positions) > _MOST_FOLDS else "",
        text_columns=2,
    )


def comparisons_section(assessment: Assessment) -> Section:
    """Every pair's difference, with a verdict where the scheme allows one."""
    title, metric = tr("Is one better than another?"), assessment.result.plan.metric
    if not assessment.comparisons:
        alone = tr("There is only one classifier, and so nothing to compare it with.")
        return Section("comparisons", title, (Paragraph(alone),))
    verdicts = [among_classifiers(assessment)] if len(assessment.result.evaluations) > 1 else []
    scores = assessment.result.plan.roles.existing_scores
    verdicts += [against_score(assessment, score) for score in scores]
    caption = tr(
        "The first minus the second, on the same test patients. The p-value is adjusted for "
        "the number of pairs (Holm) and decides the verdict; the interval is not, so it can "
        "exclude zero where there is no clear difference."
    )
    if assessment.target.is_multiclass and assessment.result.score_risks:
        on_one = tr(
            "Pairs with an existing score are for {target} alone.", target=assessment.target.label
        )
        caption = joined(caption, on_one)
    if scores and metric == "auc":
        own = tr("The sentences on scores use the quoted AUC instead, and count only the scores.")
        caption = joined(caption, own)
    backwards = reversed_scores(assessment)
    pairs = Grid(
        tr("Every pair"),
        (tr("First"), tr("Second"), tr("Verdict"), difference_label(metric), tr("Adjusted p")),
        tuple(
            _pair(assessment, pair, pair.verdict and not {pair.a, pair.b} & backwards)
            for pair in assessment.comparisons
        ),
        caption,
        text_columns=3,
    )
    more = [Bullets(tuple(verdicts[1:]))] if verdicts[1:] else []
    blocks: tuple[Block, ...] = (
        Paragraph(verdicts[0], lead=True),
        *unreliable(assessment),
        *more,
        difference_plot(assessment),
        pairs,
    )
    return Section("comparisons", title, blocks)


def _pair(assessment: Assessment, pair: Comparison, judged: bool) -> tuple[str, ...]:
    result, sides = assessment.result, {pair.a, pair.b}
    # The sentence on a score is the one answer, and allows for fewer comparisons than this table.
    pick_and_score = result.pick in sides and not sides.isdisjoint(result.score_risks)
    if judged and pick_and_score and result.plan.metric == "auc":
        verdict, judged = tr("See above"), False
    elif not judged:
        verdict = tr("No verdict")
    elif assessment.is_ahead(pair.a, pair.b):
        verdict = tr("First is better")
    elif assessment.is_ahead(pair.b, pair.a):
        verdict = tr("Second is better")
    else:
        verdict = tr("No clear difference")
    gap = difference_text(assessment.result.plan.metric, pair.estimate)
    return (
        assessment.name(pair.a),
        assessment.name(pair.b),
        verdict,
        gap,
        p_value(pair.p) if judged else "–",
    )


def training_auc(assessment: Assessment, key: str) -> float:
    """The mean over the outer folds."""
    scores = assessment.result.evaluations[key].training_auc
    return math.nan if np.isnan(scores).all() else float(np.nanmean(scores))


def training_section(assessment: Assessment) -> Section:
    """Each classifier's AUC on its own training patients, against that on new ones."""
    aucs = {
        key: (training_auc(assessment, key), assessment.estimate(key, "auc").value)
        for key in assessment.result.evaluations
    }
    overfitted = [
        key for key, (training, test) in aucs.items() if training - test > OVERFITTING_GAP
    ]
    if overfitted:
        lead = trn(
            "{names} does much better on its training patients than on new ones: it overfits.",
            "{names} do much better on their training patients than on new ones: they overfit.",
            len(overfitted),
            names=subjects(assessment, overfitted),
        )
    else:
        lead = tr("No classifier does much better on its training patients than on new ones.")
    grid = Grid(
        "",
        ("", tr("Training AUC"), tr("Test AUC"), tr("Gap"), tr("Overfitting")),
        tuple(
            (assessment.name(key), unit_text(training), unit_text(test), *_gap(training - test))
            for key, (training, test) in aucs.items()
        ),
        tr(
            "A gap above {gap} counts as marked. Some gap is normal, above all for a forest. Only "
            "the test AUC says how a model would do on new patients.",
            gap=number(OVERFITTING_GAP),
        ),
    )
    blocks = (Paragraph(capitalised(lead), lead=True), training_plot(assessment, aucs), grid)
    return Section("training", tr("Training and test scores"), blocks)


def _gap(gap: float) -> tuple[str, str]:
    if math.isnan(gap):
        return number(gap), "–"
    if gap > OVERFITTING_GAP:
        return number(gap), tr("marked")
    return number(gap), tr("some") if gap > OVERFITTING_GAP / 2 else tr("little or none")
