"""The table of accuracy at each cut-off, and that of the bands between cut-offs."""

from collections.abc import Iterator, Sequence

import numpy as np

from clindesk.engine.metrics.cells import Cells
from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.thresholds import at_prevalence
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.markers.marker import Marker, MarkerCutoff
from clindesk.report.blocks import Block, Grid
from clindesk.report.estimates import estimate_text, rows_word, share_text, value_text
from clindesk.report.figures.matrices import whole_counts
from clindesk.report.markers.wording import (
    MOST_NAMED,
    RULE_NAMES,
    band_text,
    bound_text,
    cutoff_text,
    name_of,
)
from clindesk.report.phrases import case_note, joined
from clindesk.text import compact, listing, mark, tr

MEASURES = ("sensitivity", "specificity", "precision", "npv", "lr_positive", "lr_negative")
_BLANK = "–"


def cutoffs_of(assessment: Assessment, marker: Marker) -> list[MarkerCutoff]:
    """A marker's typed cut-offs, then those that are picked."""
    return marker.cutoffs(assessment.reporting.cutoffs.get(marker.column.name, ()))


def main_cutoff(assessment: Assessment, marker: Marker) -> MarkerCutoff:
    """A marker's first typed cut-off, or else Youden's."""
    return cutoffs_of(assessment, marker)[0]


def censoring_note(assessment: Assessment) -> str:
    """The note that counts are estimates under censoring. Empty where they are exact."""
    follow_up = assessment.target.follow_up
    if follow_up is None or not follow_up.is_censored.any():
        return ""
    return tr("The tests' counts are estimates: those still followed stand in for the censored.")


def undecided_note(assessment: Assessment, markers: Sequence[Marker]) -> str:
    """The note on what laboratory limits did to the cut-offs. Empty if they did nothing."""
    markers = [marker for marker in markers if marker.column.sides.size]
    lacking = [
        f"{cutoff_text(marker, cutoff.value)} (n = {cutoff.undecided})"
        for marker in markers
        for cutoff in cutoffs_of(assessment, marker)
        if cutoff.undecided and cutoff.value is not None
    ]
    refused = [  # an update can bring limits that the table lacked when these were typed
        cutoff_text(marker, value)
        for marker in markers
        for value in assessment.reporting.cutoffs.get(marker.column.name, ())
        if not marker.can_cut(value)
    ]
    narrowed = [name_of(marker) for marker in markers if not marker.usable[1:].all()]
    notes = {
        mark(
            "A result beyond a laboratory limit is left out at any cut-off of which it could lie "
            "on either side: {items}."
        ): lacking,
        mark("Laboratory limits leave too many results undecided for figures at {items}."): refused,
        mark("For {items}, cut-offs were picked only within the laboratory limits."): narrowed,
    }
    return joined(
        *(
            tr(note, items=listing(dict.fromkeys(own), MOST_NAMED))
            for note, own in notes.items()
            if own
        )
    )


def measures(assessment: Assessment, cells: Cells) -> dict[str, Estimate]:
    """A 2 × 2 table's measures, with predictive values at the user's prevalence if there is one."""
    found = {metric: cells.estimate(metric) for metric in MEASURES}
    if prevalence := assessment.reporting.prevalence:
        found["precision"], found["npv"] = at_prevalence(cells, prevalence)
    return found


def whole_cells(cells: Cells) -> list[int]:
    """TP, FN, FP and TN as whole rows that add up, since under censoring they are estimates."""
    return whole_counts(np.array([[cells.tp, cells.fn], [cells.fp, cells.tn]])).ravel().tolist()


def accuracy_grid(assessment: Assessment, markers: Sequence[Marker]) -> Grid:
    """The table of accuracy, with a pair of figures in each cell, to fit an upright page."""
    header = (
        tr("Test"),
        tr("Positive if"),
        tr("TP / FP\nFN / TN"),
        tr("Sensitivity\nSpecificity"),
        tr("Cross-\nvalidated"),
        tr("PPV\nNPV"),
        tr("LR+\nLR−"),
    )
    lines = [header, *(row for marker in markers for row in _rows(assessment, marker))]
    picks = any(marker.validated for marker in markers)
    head, *rows = lines if picks else [(*line[:4], *line[5:]) for line in lines]
    caption = joined(*_caption(assessment, picks), undecided_note(assessment, markers))
    return Grid(tr("Accuracy at each cut-off"), head, tuple(rows), caption, text_columns=2)


def _rows(assessment: Assessment, marker: Marker) -> Iterator[tuple[str, ...]]:
    cutoffs = cutoffs_of(assessment, marker)
    if marker.is_yes_no and any(c.value == cutoffs[-1].value for c in cutoffs[:-1]):
        cutoffs.pop()
    name, auc = marker.column.shown_name, estimate_text("auc", marker.auc)
    head = f"{name}, n = {marker.judged.sum()}\nAUC {auc}"
    for cutoff in cutoffs:
        cells, rule = cutoff.cells, tr(RULE_NAMES[cutoff.rule])
        if cutoff.value is None or (cutoff.rule != "typed" and cells.fn + cells.tn == 0):
            yield head, f"{tr('No value')}\n{rule}", *[_BLANK] * 5
        else:
            bound, found = bound_text(marker, cutoff.value), measures(assessment, cells)
            texts = [estimate_text(metric, found[metric]) for metric in MEASURES]
            tp, fn, fp, tn = whole_cells(cells)
            yield (
                head,
                bound if marker.is_yes_no else f"{bound}\n{rule}",
                f"{tp} / {fp}\n{fn} / {tn}",
                "\n".join(texts[:2]),
                _validated(marker.validated.get(cutoff.rule)),
                "\n".join(texts[2:4]),
                "\n".join(texts[4:]),
            )
        head = ""


def _validated(cells: Cells | None) -> str:
    if cells is None:
        return _BLANK
    return "\n".join(value_text(metric, cells.estimate(metric).value) for metric in MEASURES[:2])


def _caption(assessment: Assessment, picks: bool) -> Iterator[str]:
    yield case_note(assessment)
    yield tr(
        "Brackets hold 95% CIs. TP, FP, FN, TN: true and false positives, false and true negatives."
    )
    yield censoring_note(assessment)
    yield tr("PPV, NPV: predictive values. LR: likelihood ratio.")
    if prevalence := assessment.reporting.prevalence:
        yield tr(
            "The predictive values are for patients of whom {share}% are cases.",
            share=compact(100 * prevalence),
        )
    if picks:
        yield tr(
            "Youden's cut-off has the greatest sensitivity plus specificity; rule-out keeps a "
            "sensitivity of 95% or more, and rule-in such a specificity. Picked on these patients, "
            "they flatter themselves. The cross-validated sensitivity and specificity come from "
            "picking them afresh in each fold, and are a fairer guide."
        )


def bands_grid(assessment: Assessment, markers: Sequence[Marker]) -> Iterator[Block]:
    """The table of bands between cut-offs. Nothing where no marker has a pair of them."""
    rows = tuple(
        (
            "" if at else marker.column.shown_name,
            band_text(marker, band),
            share_text(band.cells.flagged_share),
            f"{band.cells.tp:.0f}",
            f"{band.cells.fp:.0f}",
            estimate_text("lr_positive", band.cells.estimate("lr_positive")),
        )
        for marker in markers
        for at, band in enumerate(marker.bands(cutoffs_of(assessment, marker)))
    )
    header = (
        tr("Test"),
        tr("Band"),
        rows_word(assessment.result),
        tr("Cases"),
        tr("Others"),
        tr("Likelihood ratio (95% CI)"),
    )
    caption = tr(
        "The bands lie between the given cut-offs if there are two or more, and otherwise between "
        "rule-out and rule-in. The test leaves the patients of a middle band undecided. A result "
        "multiplies the odds of being a case by its band's likelihood ratio."
    )
    if rows:
        yield Grid(tr("Between the cut-offs"), header, rows, caption, text_columns=2)
