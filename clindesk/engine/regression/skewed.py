"""A second look at skewed measurements, whose straight line a few high values can flatten."""

import numpy as np

from clindesk.engine.features.shapes import shaped_terms
from clindesk.engine.features.terms import Held, Number
from clindesk.engine.regression.design import Design
from clindesk.engine.regression.sample import Sample


def p_as_logarithms(
    design: Design, sample: Sample, matrix: np.ndarray, kept: np.ndarray
) -> dict[int, float]:
    """By term: the adjusted p-value of each skewed straight line, once all are logarithms."""
    straight = [
        at
        for at in kept.tolist()
        if isinstance(design.terms[at], Number) and design.source[at] in design.apart
    ]
    shapes = shaped_terms(np.array(straight, int), np.sort(matrix.T[straight]), bends=False)
    logged, skewed = matrix.copy(), []
    for at, (base, *_) in shapes.items():
        if isinstance(base, Held) and base.shift is not None and design.has_ratio(at):
            logged[:, at] = np.log(matrix[:, at] + base.shift)
            skewed.append(at)
    if not skewed:
        return {}
    try:
        fit = sample.adjusted(logged[:, kept])
        return {at: fit.contrast(1.0 * (kept == at)).p for at in skewed}
    except np.linalg.LinAlgError:
        return {}
