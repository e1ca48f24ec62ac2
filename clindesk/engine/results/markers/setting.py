"""What all the markers of a run share: the rows, their outcomes and the folds."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.metrics.cells import Rows
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.splits import Splits
from clindesk.engine.resampling.validation import draw_splits
from clindesk.engine.spec.plan import Plan


class Training(NamedTuple):
    """One outer fold."""

    repeat: int
    train: np.ndarray
    test: np.ndarray
    weights: np.ndarray | None  # of the training rows


class Setting:
    """The outcome and folds that markers share. `rows` are masks or row numbers of the dataset."""

    def __init__(self, dataset: Dataset, plan: Plan, splits: Splits) -> None:
        self.dataset, self.is_case = dataset, dataset.target.is_case
        # Beside classifiers, a marker has the rows on which they were tested.
        self.judged = (splits.folds[0] >= 0) | plan.markers_only
        self._validation, self._splits = plan.validation, splits
        # Thousands of folds that each hold one class would take long, and rank nobody.
        self.scheme = StratifiedKFold() if splits.pooled else plan.validation.scheme

    @cached_property
    def splits(self) -> Splits:
        if not self._splits.pooled:
            return self._splits
        return draw_splits(self.dataset, replace(self._validation, scheme=self.scheme))

    def weights(self, rows: np.ndarray) -> np.ndarray | None:
        """Censoring weights, estimated from these rows alone."""
        target = self.dataset.target
        return target.outcomes[rows].weights if target.timing else None

    def rows(self, rows: np.ndarray) -> Rows:
        patients = self.dataset.patients[rows] if self.dataset.has_repeats else None
        return Rows(self.is_case[rows], self.weights(rows), patients)

    @cached_property
    def _is_known(self) -> np.ndarray:
        return self.dataset.target.outcomes.is_known

    def class_sizes(self, rows: np.ndarray) -> tuple[int, int]:
        """How many cases and others there are, without the censored."""
        cases = np.count_nonzero(self.is_case[rows])
        return int(cases), int(np.count_nonzero(self._is_known[rows]) - cases)

    @cached_property
    def folds(self) -> list[Training]:
        found = []
        for repeat, number in self.splits.positions():
            fold = self.splits.fold(repeat, number, self.dataset.target.outcome)
            found.append(Training(repeat, fold.train, fold.test, self.weights(fold.train)))
        return found

    def ranked(self, scores: np.ndarray, rows: np.ndarray, fitted: bool = False) -> Predictions:
        """Predictions from scores (repeats × rows) of which only the order counts."""
        folds = self.splits.folds[:, rows] if fitted else np.zeros(scores.shape, int)
        return Predictions(
            self.is_case[rows].astype(int),
            np.broadcast_to(scores[..., None], (*scores.shape, 2)),
            folds,
            self.dataset.patients[rows],
            positive=1,
            fixed=not fitted or self.scheme.one_test_set,
            uneven=fitted and self.scheme.uneven_folds,
        ).followed(self.dataset.target.outcomes[rows].follow_up)
