"""A confusion matrix as a figure."""

import numpy as np

from clindesk.engine.stats.counts import divide
from clindesk.figures.common import count_text, share_text
from clindesk.figures.shapes import Axis, Matrix
from clindesk.text import tr


def confusion_matrix(
    title: str, caption: str, classes: tuple[str, ...], counts: np.ndarray, key: str = ""
) -> Matrix:
    """Each cell has its count, and its share of the true class."""
    shares = divide(counts, counts.sum(axis=1, keepdims=True))
    texts = tuple(
        tuple(
            f"{count_text(count)}\n{share_text(share)}" if count else "0"
            for count, share in zip(row, own, strict=True)
        )
        for row, own in zip(counts, shares, strict=True)
    )
    x, y = Axis(tr("Predicted"), names=classes), Axis(tr("True"), names=classes)
    return Matrix(title, caption, x, y, shares, texts, key)
