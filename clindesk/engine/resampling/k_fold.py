"""Repeated k-fold cross-validation, stratified or plain."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.resampling.scheme import Scheme, dealt_into, in_turn
from clindesk.engine.resampling.splits import Splits
from clindesk.text import InputError, mark, tr, trn
from clindesk.text.ranges import check_range

DEFAULT_FOLDS = 10
MAX_REPEATS = 100


@dataclass(frozen=True)
class KFold(Scheme):
    """Tests on each of k folds. A class too small for the folds asked for lowers their number."""

    folds: int = DEFAULT_FOLDS
    repeats: int = 3

    key = "kfold"
    name = mark("Plain k-fold")
    help = mark("The same, but dealt without looking at the outcome, so the mix varies.")

    def check(self) -> None:
        check_range(tr("Folds"), self.folds, 2, 1_000_000)
        check_range(tr("Repeats"), self.repeats, 1, MAX_REPEATS)

    def strata(self, dataset: Dataset) -> np.ndarray:
        return np.zeros(dataset.patient_count, dtype=int)

    def deal(self, dataset: Dataset, inner_folds: int, random: np.random.RandomState) -> np.ndarray:
        most = int(dataset.patients_by_class.min())
        # The default is nobody's mistake: on a tiny table it is lowered like any other.
        if self.folds > dataset.patient_count and self.folds != DEFAULT_FOLDS:
            raise InputError(
                mark(
                    "There are more folds ({folds}) than patients ({patients}). Choose at most "
                    "{most} folds, or leave-one-out."
                ),
                folds=self.folds,
                patients=dataset.patient_count,
                most=most,
            )
        turns = (
            in_turn(self.strata(dataset), random)[dataset.patients] for _ in range(self.repeats)
        )
        return np.array([dealt_into(min(self.folds, most), turn, inner_folds) for turn in turns])

    def describe(self, dataset: Dataset, splits: Splits, rows: Callable[[int], str]) -> str:
        return trn(
            "{folds}-fold cross-validation",
            "{n} repeats of {folds}-fold cross-validation",
            splits.repeats,
            folds=splits.count,
        )

    def size(self, splits: Splits | None) -> str:
        folds = splits.count if splits else self.folds
        return tr("{folds}-fold × {repeats}", folds=folds, repeats=self.repeats)


@dataclass(frozen=True)
class StratifiedKFold(KFold):
    """K folds that each get the same mix of classes."""

    key = "stratified"
    name = mark("Stratified k-fold")
    help = mark(
        "Patients are dealt into k folds, each with the same mix of classes. Each fold in turn is "
        "tested by a model that learnt from the others. The usual choice."
    )

    def strata(self, dataset: Dataset) -> np.ndarray:
        return dataset.strata

    def describe(self, dataset: Dataset, splits: Splits, rows: Callable[[int], str]) -> str:
        return trn(
            "stratified {folds}-fold cross-validation",
            "{n} repeats of stratified {folds}-fold cross-validation",
            splits.repeats,
            folds=splits.count,
        )


def as_k_fold(scheme: Scheme, **settings: int) -> KFold:
    """The scheme itself if it has folds to set, or else the usual one."""
    return (type(scheme) if isinstance(scheme, KFold) else StratifiedKFold).taking(
        **scheme.settings | settings
    )
