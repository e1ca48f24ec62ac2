"""A confusion matrix as a figure."""

import numpy as np

from clindesk.engine.metrics.counts import divide
from clindesk.report.estimates import share_text
from clindesk.report.figures.shapes import Axis, Matrix
from clindesk.text import mark, tr

# Of two classes, the one to detect is always the second.
_CELLS = (
    (mark("True negatives"), mark("False alarms")),
    (mark("Missed cases"), mark("True positives")),
)


def _shared_out(total: int, counts: np.ndarray) -> np.ndarray:
    """Whole numbers that add up to `total`, in proportion to `counts`: the largest remainders."""
    exact = total * counts / (counts.sum() or 1)
    whole = np.floor(exact).astype(int)
    whole[np.argsort(whole - exact, kind="stable")[: total - whole.sum()]] += 1
    return whole


def whole_counts(counts: np.ndarray, total: int | None = None) -> np.ndarray:
    """True × predicted classes as whole patients, who add up to their own number or to `total`.

    Each true class is rounded first, so that its size holds still as the threshold moves.
    """
    sizes = _shared_out(total or round(counts.sum()), counts.sum(axis=1).round(6))
    return np.array([_shared_out(size, row) for size, row in zip(sizes, counts, strict=True)])


def confusion_matrix(
    title: str, caption: str, classes: tuple[str, ...], counts: np.ndarray, key: str = ""
) -> Matrix:
    """A matrix whose cells have a count, its share of the true class and, if 2 × 2, a name."""
    shares = divide(counts, counts.sum(axis=1, keepdims=True))
    whole = whole_counts(counts)

    def text(true: int, predicted: int) -> str:
        count, share = whole[true, predicted], shares[true, predicted]
        figures = f"{count}\n{share_text(share)}" if count else "0"
        if len(classes) > 2:
            return figures
        return f"{tr(_CELLS[true][predicted])}\n{figures}"

    every = range(len(classes))
    texts = tuple(tuple(text(true, predicted) for predicted in every) for true in every)
    x, y = Axis(tr("Predicted"), names=classes), Axis(tr("True"), names=classes)
    return Matrix(title, caption, x, y, shares, texts, key)
