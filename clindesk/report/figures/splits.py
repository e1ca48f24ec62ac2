"""A small picture of how a scheme splits the patients."""

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.resampling.splits import UNUSED, Splits
from clindesk.engine.spec.plan import Plan
from clindesk.report.figures.shapes import Axis, Boxes, Plot, Style
from clindesk.text import tr

_MOST_PATIENTS = 600
_MOST_FOLDS = 10
_MOST_CLASSES = 8
_TEST_COLOUR = 8


def splits_figure(dataset: Dataset, splits: Splits, plan: Plan) -> Plot:
    """A plot of the folds. Patients run across, sorted by class, each as wide as their rows."""
    first_rows = np.unique(dataset.patients, return_index=True)[1]
    classes, standing = dataset.target.standings
    order = np.argsort(standing[first_rows], kind="stable")
    scheme, across = plan.validation.scheme, tr("Rows, sorted by outcome")
    if column := scheme.splits_by(plan.roles):
        order = order[np.argsort(splits.folds[0, first_rows[order]], kind="stable")]
        order = order[splits.folds[0, first_rows[order]] != UNUSED]
        across = tr("Rows, sorted by “{column}” and outcome", column=column)
    elif splits.count > _MOST_PATIENTS:  # leave-one-out: show the patients of the folds shown
        order = order[np.argsort(splits.folds[0, first_rows[order]] >= _MOST_FOLDS, kind="stable")]
        others = order[_MOST_FOLDS:]
        order = np.append(order[:_MOST_FOLDS], _evenly(others, _MOST_PATIENTS - _MOST_FOLDS))
    shown = _evenly(order, _MOST_PATIENTS)
    widths = np.bincount(dataset.patients)[shown]
    # A sample stands for all the rows, so that the axis ends at their number.
    widths = (
        widths
        * np.bincount(dataset.patients)[order if column else slice(None)].sum()
        / widths.sum()
    )
    right = np.cumsum(widths).astype(float)
    outcome, tested_by = (
        standing[first_rows[shown]],
        splits.folds[0, first_rows[shown]],
    )
    folds = min(splits.count, _MOST_FOLDS)

    def boxes(which: np.ndarray, lines: np.ndarray, style: Style, label: str) -> Boxes:
        return Boxes(
            right[which] - widths[which], right[which], lines - 0.36, lines + 0.36, style, label
        )

    lines = np.arange(1.0, folds + 1)
    training = Boxes(
        0 * lines,
        0 * lines + right[-1],
        lines - 0.36,
        lines + 0.36,
        Style(faint=True),
        tr("Learnt from"),
    )
    tested = (tested_by >= 0) & (tested_by < folds)
    marks = [training, boxes(tested, tested_by[tested] + 1.0, Style(_TEST_COLOUR), tr("Tested"))]
    for label, name in enumerate(classes):
        members = outcome == label
        legend = name if len(classes) <= _MOST_CLASSES else ""
        marks.append(boxes(members, np.zeros(members.sum()), Style(label), legend))
    names = (tr("Outcome"), *scheme.fold_names(dataset, splits)[:folds])
    caption = tr(
        "Each line is one model: it learns from the pale patients and is tested on the others. "
        "Shown: {shown} of {patients} patients, and {folds} of {all_folds} folds.",
        shown=len(shown),
        patients=dataset.patient_count,
        folds=folds,
        all_folds=splits.count * splits.repeats,
    )
    x = Axis(across, 0, float(right[-1]))
    return Plot(
        tr("How these patients are split"), caption, x, Axis("", names=names), tuple(marks), "rows"
    )


def _evenly(items: np.ndarray, most: int) -> np.ndarray:
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]
