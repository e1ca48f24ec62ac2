"""Each metric as a value and every row's pull on it, from which variances follow."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clindesk.engine.metrics import ranks
from clindesk.engine.metrics.confusion import judged_classes, ranked
from clindesk.engine.metrics.counts import (
    RATIOS,
    SHARES,
    Counts,
    by_class,
    count_metric,
    divide,
    mcc_terms,
)
from clindesk.engine.metrics.predictions import Predictions


class Linear(NamedTuple):
    """A figure whose sampling error is about the sum of its rows' influences."""

    value: float
    influence: np.ndarray  # repeats × rows
    weights: np.ndarray  # rows, or repeats × rows: each row's part in the denominator


UNDEFINED = Linear(math.nan, np.zeros((1, 1)), np.zeros((1, 1)))


def macro_mean(parts: list[Linear]) -> Linear:
    if len(parts) == 1:
        return parts[0]
    if any(math.isnan(part.value) for part in parts):
        return UNDEFINED
    return Linear._make(sum(field) / len(parts) for field in zip(*parts, strict=True))


class ConfusionCounts:
    """The count metrics of one confusion matrix. A row's influence depends on its cell alone."""

    def __init__(self, outcome: np.ndarray, called: np.ndarray, classes: int, positive: int):
        self.positive = positive
        self.repeats = len(called)
        self.cells = outcome * classes + called
        matrix = np.bincount(self.cells.ravel(), minlength=classes**2).reshape(classes, classes)
        self.counts = Counts.of_matrix(matrix)
        self.present = np.flatnonzero(matrix.sum(1))
        self.judged = np.array([positive]) if classes == 2 else self.present
        actual = np.eye(classes).repeat(classes, axis=0)
        named = np.tile(np.eye(classes), (classes, 1))
        self.one_row = Counts.of_margins(actual * named, actual, named, 1)  # cells × classes

    def linear(self, metric: str) -> Linear:
        value = float(count_metric(metric, self.counts, self.positive))
        if math.isnan(value):
            return UNDEFINED
        influence, weights = self._by_cell(metric, value)
        return Linear(
            value, (self.repeats * influence)[self.cells], (self.repeats * weights)[self.cells]
        )

    def _by_cell(self, metric: str, value: float) -> tuple[np.ndarray, np.ndarray]:
        if metric == "accuracy":
            rows = self.cells.size
            return (self.one_row.tp.sum(1) - value) / rows, np.full(len(self.one_row.tp), 1 / rows)
        if metric == "mcc":
            return self._mcc(value), self._by_cell("balanced_accuracy", value)[1]
        if metric == "balanced_accuracy":
            classes, (influence, weights) = self.present, self._share("sensitivity")
        else:
            by_kind = self._ratio if metric in RATIOS else self._share
            classes, (influence, weights) = self.judged, by_kind(metric)
        return influence[:, classes].sum(1) / len(classes), weights[:, classes].sum(1) / len(
            classes
        )

    def _share(self, metric: str) -> tuple[np.ndarray, np.ndarray]:
        top, bottom = SHARES[metric](self.counts)
        row_top, row_bottom = SHARES[metric](self.one_row)
        scale = divide(1, bottom)
        return (row_top - top * scale * row_bottom) * scale, row_bottom * scale

    def _ratio(self, metric: str) -> tuple[np.ndarray, np.ndarray]:
        top, bottom = RATIOS[metric]
        (above, case_weights), (below, control_weights) = self._share(top), self._share(bottom)
        influence = above - by_class(metric, self.counts) * below
        return divide(influence, by_class(bottom, self.counts)), (
            case_weights + control_weights
        ) / 2

    def _mcc(self, value: float) -> np.ndarray:
        _, true, predicted = mcc_terms(self.counts)
        tp, fn, fp, tn = self.counts
        row = self.one_row
        d_covariance = row.tp @ tn + row.tn @ tp - row.fp @ fn - row.fn @ fp
        d_true = (row.tp + row.fn) @ (tn + fp) + (row.tn + row.fp) @ (tp + fn)
        d_predicted = (row.tp + row.fp) @ (tn + fn) + (row.tn + row.fn) @ (tp + fp)
        scale = math.sqrt(true * predicted)
        return d_covariance / scale - value / 2 * (d_true / true + d_predicted / predicted)


class Ranking:
    """The threshold-free metrics of one class against the rest."""

    def __init__(self, predictions: Predictions, detected: int):
        self.predictions = predictions
        self.is_case = predictions.outcome == detected
        self.cases = int(self.is_case.sum())
        self.controls = len(self.is_case) - self.cases
        self.risks = predictions.risks[..., detected]
        self.scores = ranked(predictions)[..., detected]

    @cached_property
    def tallies(self) -> list[tuple[np.ndarray, ...]]:
        return [ranks.tally(self.is_case, scores)[1:] for scores in self.scores]

    def linear(self, metric: str) -> Linear:
        by_name = {"auc": self._auc, "average_precision": self._precision, "brier": self._brier}
        return by_name[metric]()

    def _brier(self) -> Linear:
        errors, rows = np.square(self.risks - self.is_case), len(self.is_case)
        value = float(errors.mean())
        return Linear(value, (errors - value) / rows, np.full(rows, 1 / rows))

    def _auc(self) -> Linear:
        """DeLong's placements. They are taken across folds, since one fold has too few rows."""
        if not (self.cases and self.controls):
            return UNDEFINED
        placements = np.empty(self.scores.shape)
        for repeat, (place, cases, controls) in enumerate(self.tallies):
            beaten = (controls.cumsum() - controls / 2) / self.controls
            beating = 1 - (cases.cumsum() - cases / 2) / self.cases
            placements[repeat] = np.where(self.is_case, beaten[place], beating[place])
        weights = np.where(self.is_case, 1 / self.cases, 1 / self.controls)
        pooled = placements[:, self.is_case].mean(1, keepdims=True)
        influence = (placements - pooled) * weights * self._small_sample_factor()
        if self.predictions.pooled or self.predictions.fixed:
            return Linear(float(pooled.mean()), influence, weights / 2)
        repeats = zip(self.scores, self.predictions.folds, strict=True)
        aucs = np.concatenate([ranks.fold_aucs(self.is_case, *repeat) for repeat in repeats])
        aucs = aucs[~np.isnan(aucs)]
        return Linear(float(aucs.mean()), influence, weights / 2) if aucs.size else UNDEFINED

    def _small_sample_factor(self) -> np.ndarray:
        """Makes sums of squares divide by one less than each class's patients, as DeLong's do."""
        patients = self.predictions.patients
        sizes = [len(np.bincount(patients[r]).nonzero()[0]) for r in (self.is_case, ~self.is_case)]
        return np.where(self.is_case, *(math.sqrt(size / max(size - 1, 1)) for size in sizes))

    def _precision(self) -> Linear:
        if not self.cases:
            return UNDEFINED
        values, influence = [], np.empty(self.scores.shape)
        for repeat, (place, cases, controls) in enumerate(self.tallies):
            flagged = ranks.at_or_above(cases + controls)
            precision = ranks.at_or_above(cases) / flagged
            values.append(cases @ precision / self.cases)
            # Any row dilutes the precision of the cases at or below it; a case also adds to it.
            dilution = (cases * precision / flagged).cumsum()
            gain = precision - values[-1] + (cases / flagged).cumsum()
            influence[repeat] = (self.is_case * gain[place] - dilution[place]) / self.cases
        return Linear(float(sum(values) / len(values)), influence, self.is_case / self.cases)


def rankings(predictions: Predictions) -> list[Ranking]:
    return [Ranking(predictions, detected) for detected in judged_classes(predictions)]
