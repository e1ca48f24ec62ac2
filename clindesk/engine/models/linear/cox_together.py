"""Cox regression for many shuffles of follow-up at once, on the same rows."""

from collections.abc import Sequence

import numpy as np

from clindesk.engine.models.compiled import kernel
from clindesk.engine.models.linear import descent
from clindesk.engine.models.linear.fast_path import principal_axes
from clindesk.engine.survival.ordering import stable_order

_TOLERANCE, _STEPS = 1e-7, (0, 60)
_CELLS_AT_ONCE = 100_000  # keeps the vectors solved together in the processor's cache


def fits(
    x: np.ndarray, time: np.ndarray, is_event: np.ndarray, cs: Sequence[float]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For values of C × vectors: the weights, the hazard's rises, and whether they converged.

    `time` and `is_event` are vectors × rows. So are the rises, each at one row of its time.
    """
    centre = x.mean(axis=0)
    axes = principal_axes(x - centre)
    columns = np.ascontiguousarray(((x - centre) @ axes).T)
    runs = np.array_split(np.arange(len(time)), min(len(time), 1 + time.size // _CELLS_AT_ONCE))
    solved = (_path(columns, time[run], is_event[run], cs) for run in runs)
    weights, rises, converged = (np.concatenate(each, axis=1) for each in zip(*solved, strict=True))
    coef = weights @ axes.T
    rises *= np.exp(-coef @ centre)[..., None]
    return coef, rises, converged


@np.errstate(all="ignore")
def _path(
    columns: np.ndarray, time: np.ndarray, is_event: np.ndarray, cs: Sequence[float]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`fits` on uncorrelated axes. Each penalty starts where a stronger one ended."""
    order, every = stable_order(time), np.arange(len(time))
    ordered = (np.take_along_axis(each, order, 1) for each in (time.astype(float), is_event))
    in_order = [np.ascontiguousarray(each) for each in (order, *ordered)]
    observed = (is_event @ columns.T)[:, None]
    usual = is_event.sum(axis=1)[:, None, None] * (columns**2).mean(axis=1)

    def expected(weights: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hazards = weights[:, 0] @ columns
        rises = np.zeros(hazards.shape)
        _share_out(np.exp(hazards, out=hazards), rises, vectors, *in_order)
        return hazards, rises

    def gradient(weights: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        return (expected(weights, vectors)[0] @ columns.T)[:, None] - observed[vectors]

    weights, found = np.zeros(observed.shape), {}
    for c in sorted(cs):
        penalty = np.array(1 / c)
        weights, converged = descent.descend(gradient, penalty, usual, weights, _TOLERANCE, _STEPS)
        found[c] = weights[:, 0], expected(weights, every)[1], converged
    path, rises, converged = map(np.array, zip(*map(found.__getitem__, cs), strict=True))
    return path, rises, converged


@kernel
def _share_out(hazards, rises, vectors, order, time, is_event):  # type: ignore[no-untyped-def]
    """Turns each row's hazard into its expected events, with Efron's ties, and fills in `rises`.

    Those two are for the given `vectors` alone. `time` and `is_event` follow `order`.
    """
    count = hazards.shape[1]
    steps, spared = np.empty(count), np.empty(count)
    for at in range(len(vectors)):
        own, rows, times, events = (
            hazards[at],
            order[vectors[at]],
            time[vectors[at]],
            is_event[vectors[at]],
        )
        at_risk, tied_hazard, tied = 0.0, 0.0, 0
        for place in range(count - 1, -1, -1):
            hazard = own[rows[place]]
            at_risk += hazard
            tied_hazard += hazard * events[place]
            tied += events[place]
            steps[place] = 0.0
            if place and times[place - 1] == times[place]:
                continue
            if tied:
                rise, gone = 1 / at_risk, 0.0
                for number in range(1, tied):
                    part = 1 / (at_risk - number / tied * tied_hazard)
                    rise, gone = rise + part, gone + number / tied * part
                steps[place] = rises[at, rows[place]] = rise
                spared[place] = gone
            tied_hazard, tied = 0.0, 0
        total = gone = 0.0
        for place in range(count):
            if steps[place]:
                total, gone = total + steps[place], spared[place]
            own[rows[place]] *= total - gone * events[place]
