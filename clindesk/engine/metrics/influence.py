"""A figure as a value and every row's pull on it, from which variances follow."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clindesk.engine.metrics import ranks
from clindesk.engine.metrics.counts import Counts, Proportion, divide
from clindesk.engine.metrics.predictions import Predictions


class Linear(NamedTuple):
    """A figure whose sampling error is about the sum of its rows' influences."""

    value: float
    influence: np.ndarray  # repeats × rows
    parts: np.ndarray  # rows, or repeats × rows: each row's part in the denominator


UNDEFINED = Linear(math.nan, np.zeros((1, 1)), np.zeros((1, 1)))


def macro_mean(figures: list[Linear]) -> Linear:
    if len(figures) == 1:
        return figures[0]
    if any(math.isnan(figure.value) for figure in figures):
        return UNDEFINED
    return Linear._make(sum(field) / len(figures) for field in zip(*figures, strict=True))


def mean_over_rows(values: np.ndarray, weights: np.ndarray | None) -> Linear:
    """The mean of rows, or repeats × rows. With weights, that of weight × value over all rows."""
    rows = values.shape[-1]
    parts = np.full(rows, 1 / rows)
    if weights is not None:
        relative = divide(weights, weights.mean())
        values, parts = values * relative, parts * relative
    value = float(values.mean())
    return Linear(value, (values - value) / rows, parts)


def mean_of(values: np.ndarray, predictions: Predictions) -> Linear:
    """The mean over the predictions' rows, allowing for censoring weights that those rows gave."""
    mean, follow_up = mean_over_rows(values, predictions.weights), predictions.follow_up
    if predictions.case_control:  # only the spread within each class is chance
        is_case, weighted = predictions.outcome == predictions.positive, values * mean.parts
        for rows in (is_case, ~is_case):
            weighted[..., rows] -= weighted[..., rows].mean()
        return mean._replace(influence=weighted)
    if follow_up is None or predictions.weights is None:
        return mean
    centred = predictions.weights * (values - mean.value) / values.shape[-1]
    return mean._replace(influence=follow_up.allowing_for_weights(centred))


class ConfusionCounts:
    """One confusion matrix, summed over repeats. A row's influence is its cell's × its weight."""

    def __init__(self, predictions: Predictions, called: np.ndarray):
        classes, weights = predictions.classes, predictions.row_weights
        self.positive, self.judged = predictions.positive, predictions.judged_classes
        self.repeats = len(called)
        self.weights = predictions.weights
        self.total = self.repeats * weights.sum()
        self.cells = predictions.outcome * classes + called
        actual = np.eye(classes).repeat(classes, axis=0)
        named = np.tile(np.eye(classes), (classes, 1))
        self.one_row = Counts.of_margins(actual * named, actual, named, 1)  # cells × classes
        self.counts = self._counts(weights)
        self.rows = self.counts if self.weights is None else self._counts(weights > 0)
        self.present = np.flatnonzero(self.counts.tp + self.counts.fn)

    def _counts(self, weights: np.ndarray) -> Counts:
        tiled = np.tile(weights, self.repeats)
        in_cell = np.bincount(self.cells.ravel(), tiled, minlength=len(self.one_row.tp))
        return Counts(*(in_cell @ field for field in self.one_row))

    def by_class(self, proportion: Proportion) -> tuple[np.ndarray, np.ndarray]:
        """Cells × classes: a row's influence on each class's share, and its part in it."""
        top, bottom = proportion(self.counts)
        row_top, row_bottom = proportion(self.one_row)
        scale = divide(1, bottom)
        return (row_top - top * scale * row_bottom) * scale, row_bottom * scale

    @staticmethod
    def over_classes(
        influence: np.ndarray, parts: np.ndarray, classes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        return influence[:, classes].sum(1) / len(classes), parts[:, classes].sum(1) / len(classes)

    def linear(self, value: float, influence: np.ndarray, parts: np.ndarray) -> Linear:
        """The figure by row, from the influence and the part of a row in each cell."""
        by_row = [(self.repeats * by_cell)[self.cells] for by_cell in (influence, parts)]
        if self.weights is not None:  # a cell that holds no weight may be undefined
            by_row = [np.where(self.weights > 0, one * self.weights, 0) for one in by_row]
        return Linear(value, *by_row)

    def share(self, proportion: Proportion) -> Linear:
        value = float(self.counts.judged(divide(*proportion(self.counts)), self.positive))
        return self.linear(value, *self.over_classes(*self.by_class(proportion), self.judged))


class Ranking:
    """One class against the rest. `cases` and `controls` are sums of weights."""

    def __init__(self, predictions: Predictions, detected: int):
        self.predictions = predictions
        self.is_case = predictions.outcome == detected
        self.weights = predictions.row_weights
        self.by_side = self.weights * self.is_case, self.weights * ~self.is_case
        self.cases, self.controls = (float(side.sum()) for side in self.by_side)
        self.risks = predictions.risks[..., detected]
        self.scores = predictions.ranked[..., detected]

    @cached_property
    def tallies(self) -> list[tuple[np.ndarray, ...]]:
        return [ranks.tally(self.is_case, scores, self.weights)[1:] for scores in self.scores]

    def auc(self) -> Linear:
        """The AUC, with DeLong's placements taken across folds, since one has too few rows."""
        if not (self.cases and self.controls):
            return UNDEFINED
        placements = np.empty(self.scores.shape)
        for repeat, (place, cases, controls) in enumerate(self.tallies):
            beaten = (controls.cumsum() - controls / 2) / self.controls
            beating = 1 - (cases.cumsum() - cases / 2) / self.cases
            placements[repeat] = np.where(self.is_case, beaten[place], beating[place])
        parts = self.weights / np.where(self.is_case, self.cases, self.controls)
        weights = self.predictions.weights
        of_cases = None if weights is None else weights[self.is_case]
        pooled = np.average(placements[:, self.is_case], 1, of_cases, keepdims=True).clip(0, 1)
        influence = (placements - pooled) * parts * self._small_sample_factor()
        if self.predictions.pooled or self.predictions.fixed:
            return Linear(float(pooled.mean()), influence, parts / 2)
        repeats = zip(self.scores, self.predictions.folds, strict=True)
        aucs = np.concatenate(
            [ranks.fold_aucs(self.is_case, *repeat, weights) for repeat in repeats]
        )
        defined = ~np.isnan(aucs)
        if not defined.any():
            return UNDEFINED
        shares = self._fold_precisions()[defined] if self.predictions.uneven else None
        return Linear(float(np.average(aucs[defined], weights=shares)), influence, parts / 2)

    def _fold_precisions(self) -> np.ndarray:
        """Cases × controls ÷ both, for each fold that has rows, one repeat after another."""
        each = (np.unique(folds, return_inverse=True)[1] for folds in self.predictions.folds)
        cases, controls = np.hstack([[np.bincount(f, side) for side in self.by_side] for f in each])
        return divide(cases * controls, cases + controls)

    def _small_sample_factor(self) -> np.ndarray:
        """Makes sums of squares divide by one less than each class's patients, as DeLong's do."""
        patients = self.predictions.patients
        sizes = [len(np.bincount(patients, side).nonzero()[0]) for side in self.by_side]
        return np.where(self.is_case, *(math.sqrt(size / max(size - 1, 1)) for size in sizes))

    def average_precision(self) -> Linear:
        if not self.cases:
            return UNDEFINED
        values, influence = [], np.empty(self.scores.shape)
        for repeat, (place, cases, controls) in enumerate(self.tallies):
            flagged = ranks.at_or_above(cases + controls)
            flagged[flagged == 0] = 1  # at the top, rows that weigh nothing
            precision = ranks.at_or_above(cases) / flagged
            values.append(cases @ precision / self.cases)
            # Any row dilutes the precision of the cases at or below it; a case also adds to it.
            dilution = (cases * precision / flagged).cumsum()
            gain = precision - values[-1] + (cases / flagged).cumsum()
            influence[repeat] = (self.is_case * gain[place] - dilution[place]) / self.cases
        value = min(float(sum(values) / len(values)), 1.0)
        return Linear(value, influence * self.weights, self.by_side[0] / self.cases)


def rankings(predictions: Predictions) -> list[Ranking]:
    return [Ranking(predictions, detected) for detected in predictions.judged_classes]
