"""A confusion matrix as a figure."""

import numpy as np

from clindesk.engine.metrics.counts import divide
from clindesk.report.estimates import count_text, share_text
from clindesk.report.figures.shapes import Axis, Matrix
from clindesk.text import mark, tr

# Of two classes, the one to detect is always the second.
_CELLS = (
    (mark("True negatives"), mark("False alarms")),
    (mark("Missed cases"), mark("True positives")),
)


def confusion_matrix(
    title: str, caption: str, classes: tuple[str, ...], counts: np.ndarray, key: str = ""
) -> Matrix:
    """Each cell has its count, its share of the true class and, with two classes, its name."""
    shares = divide(counts, counts.sum(axis=1, keepdims=True))

    def text(true: int, predicted: int) -> str:
        count, share = counts[true, predicted], shares[true, predicted]
        figures = f"{count_text(count)}\n{share_text(share)}" if count else "0"
        if len(classes) > 2:
            return figures
        return f"{tr(_CELLS[true][predicted])}\n{figures}"

    every = range(len(classes))
    texts = tuple(tuple(text(true, predicted) for predicted in every) for true in every)
    x, y = Axis(tr("Predicted"), names=classes), Axis(tr("True"), names=classes)
    return Matrix(title, caption, x, y, shares, texts, key)
