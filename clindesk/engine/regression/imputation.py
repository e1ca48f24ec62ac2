"""Multiple imputation by chained equations. Never used for prediction."""

import math
from collections.abc import Iterator

import numpy as np

from clindesk.engine.data.spread import deviation
from clindesk.engine.regression.design import Design
from clindesk.engine.regression.draws import CategoryDraws, Draws, NumberDraws
from clindesk.engine.regression.likelihood import by_patient
from clindesk.engine.regression.logistic import centres_are_small

_WARM_UP, _APART = 10, 2  # rounds of the chain before the first imputation, and between the others
_REFIT_AT = 3  # the round by which the first, blind fillings have worn off
_FEWEST, _MOST = 20, 50  # imputations


def imputation_count(incomplete_share: float) -> int:
    """One for each per cent of the rows that is incomplete, within limits."""
    return min(max(math.ceil(100 * incomplete_share), _FEWEST), _MOST)


def imputations(
    design: Design,
    x: np.ndarray,
    outcome: np.ndarray,
    patients: np.ndarray,
    count: int,
    seed: int,
    centres: np.ndarray | None = None,
) -> Iterator[np.ndarray]:
    """Copies of rows × predictors, the empty cells drawn afresh. `outcome` is rows × columns."""
    random = np.random.default_rng(seed)
    _, patients = np.unique(patients, return_inverse=True)
    x, empty = x.copy(), np.isnan(x)
    incomplete = np.flatnonzero(empty.any(axis=0) & ~empty.all(axis=0)).tolist()
    outcome = (outcome - outcome.mean(axis=0)) / outcome.std(axis=0)
    of_centres = _of_centres(design, x, outcome, patients, centres)
    gaps = [_Gap(x[:, at], at, patients) for at in incomplete]
    gaps = [gap for gap in gaps if len(gap.empty)]
    for gap in gaps:
        gap.fill(random.choice(gap.values, len(gap.empty)))
    features = _Features(design, x, outcome, of_centres)
    draws: list[Draws] = [
        (CategoryDraws if design.predictors[gap.predictor].levels else NumberDraws)(
            features.values, features.others(gap.predictor), gap.known, gap.values
        )
        for gap in gaps
    ]
    warm_up, apart = (_WARM_UP, _APART) if len(gaps) > 1 else (1, 1)
    for turn in range(warm_up + apart * (count - 1)):
        for gap, each in zip(gaps, draws, strict=True):
            if turn in (0, _REFIT_AT):
                each.refit()
            # A Bayesian bootstrap of patients carries the doubt about each equation itself.
            weights = random.standard_exponential(patients.max() + 1, np.float32)[patients]
            gap.fill(each.draw(gap.empty, weights, random))
            features.renew(gap.cells)
        if turn + 1 >= warm_up and (turn + 1 - warm_up) % apart == 0:
            yield x.copy()


class _Features:
    """What predicts an empty cell, standardised: the terms, the outcome, the centre, and a 1.

    Where predictors interact, the outcome goes with one of them differently at each value of the
    other, so the outcome's products with their terms are there too.
    """

    def __init__(
        self, design: Design, x: np.ndarray, outcome: np.ndarray, of_centres: np.ndarray
    ) -> None:
        self._design, self._x, self._outcome = design, x, outcome
        self._interacting = np.flatnonzero(np.isin(design.source, design.interactions))
        changing = self._changing(np.arange(len(x)))
        every = np.column_stack([changing, outcome, of_centres])
        spread = deviation(every, axis=0)
        centre, scale = every.mean(axis=0), np.where(np.ptp(every, axis=0) > 0, spread, np.inf)
        self._centre, self._scale = centre[: changing.shape[1]], scale[: changing.shape[1]]
        self.values = np.column_stack([(every - centre) / scale, np.ones(len(x))]).astype("f4")

    def _changing(self, rows: np.ndarray) -> np.ndarray:
        terms = self._design.matrix(self._x[rows])
        if not len(self._interacting):
            return terms
        products = (terms[:, self._interacting] * own[:, None] for own in self._outcome[rows].T)
        return np.column_stack([terms, *products])

    def renew(self, rows: np.ndarray) -> None:
        self.values[rows, : len(self._scale)] = (self._changing(rows) - self._centre) / self._scale

    def others(self, predictor: int) -> np.ndarray:
        """The positions of the features that are not made from that predictor."""
        own = self._design.involving(predictor)
        own = np.append(own, np.tile(own[self._interacting], self._outcome.shape[1]))
        return np.delete(np.arange(self.values.shape[1]), np.flatnonzero(own))


def _of_centres(
    design: Design,
    x: np.ndarray,
    outcome: np.ndarray,
    patients: np.ndarray,
    centres: np.ndarray | None,
) -> np.ndarray:
    """Rows × columns: a flag for each centre or, if they are small, its other patients' means."""
    if centres is None:
        return np.empty((len(x), 0))
    centres = np.unique(centres, return_inverse=True)[1]
    if not centres_are_small(centres):
        return np.asarray(centres[:, None] == np.arange(1, centres.max() + 1))
    main = np.flatnonzero(design.source < len(design.predictors))
    seen = ~np.isnan(x[:, design.source[main]])
    values = np.column_stack([design.matrix(x)[:, main], outcome])
    seen = np.column_stack([seen, np.ones(outcome.shape)])
    visits = np.unique(patients * len(x) + centres, return_inverse=True)[1]

    def among_others(own: np.ndarray) -> np.ndarray:
        return np.asarray(by_patient(own, centres)[centres] - by_patient(own, visits)[visits])

    means = among_others(seen * (values - np.average(values, 0, seen))) / (among_others(seen) + 1)
    wanted = np.append(np.isnan(x[:, design.source[main]]).any(axis=0), [True] * len(outcome.T))
    return np.asarray(means[:, wanted])


class _Gap:
    """One predictor's empty cells, which are written into `column` itself.

    What never differs between a patient's rows is copied from their other rows, or drawn once.
    """

    def __init__(self, column: np.ndarray, predictor: int, patients: np.ndarray) -> None:
        self._column, self.predictor = column, predictor
        present = ~np.isnan(column)
        own = np.full(patients.max() + 1, np.nan)
        own[patients[present]] = column[present]
        repeated = np.bincount(patients[present]).max() > 1
        constant = repeated and (own[patients[present]] == column[present]).all()
        units = patients if constant else np.arange(len(column))
        if constant:
            column[:] = own[patients]
        self.cells, filled = np.flatnonzero(np.isnan(column)), np.flatnonzero(~np.isnan(column))
        _, first, self._unit = np.unique(units[self.cells], return_index=True, return_inverse=True)
        self.empty = self.cells[first]
        self.known = filled[np.unique(units[filled], return_index=True)[1]]
        self.values = column[self.known]

    def fill(self, drawn: np.ndarray) -> None:
        self._column[self.cells] = drawn[self._unit]
