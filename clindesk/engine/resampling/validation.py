"""The schemes on offer, and the splits that one of them draws from a seed."""

from dataclasses import dataclass, field

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.resampling.holdout import Holdout
from clindesk.engine.resampling.k_fold import KFold, StratifiedKFold
from clindesk.engine.resampling.later import LaterPatients
from clindesk.engine.resampling.leave_one_out import LeaveOneOut
from clindesk.engine.resampling.scheme import Scheme
from clindesk.engine.resampling.splits import Splits
from clindesk.text import InputError, mark

SCHEMES: dict[str, type[Scheme]] = {
    each.key: each
    for each in (StratifiedKFold, KFold, LeaveOneOut, Holdout, LeaveOneCentreOut, LaterPatients)
}


@dataclass(frozen=True)
class Validation:
    """How a run is validated. The inner folds tune, calibrate and choose."""

    scheme: Scheme = field(default_factory=StratifiedKFold)
    inner_folds: int = 3
    seed: int = 0


class LoneClass(InputError):
    """Raised when a class has only one patient."""

    def __init__(self, name: str) -> None:
        super().__init__(
            mark(
                "Only one patient is in the class “{name}”, so it cannot be both learnt and "
                "tested. Merge it with another class, leave that patient out, or add patients."
            ),
            name=name,
        )
        self.name = name


def draw_splits(dataset: Dataset, validation: Validation, stream: int = 0) -> Splits:
    """The folds that the scheme deals. `stream` gives others from the same seed."""
    if dataset.patients_by_class.min() < 2:
        raise LoneClass(dataset.target.classes[int(dataset.patients_by_class.argmin())])
    # RandomState's stream is frozen, so a seed gives the same folds under every numpy.
    random = np.random.RandomState([validation.seed, stream])
    priority = random.permutation(len(dataset))
    dealt = validation.scheme.deal(dataset, validation.inner_folds, random)
    folds, blocks = dealt[:, 0].copy(), dealt[:, 1].copy()
    quota, parted = _quota(dataset, folds), _parted_patients(dataset, folds[0])
    return Splits(folds, blocks, validation.inner_folds, quota, priority, parted)


def _parted_patients(dataset: Dataset, folds: np.ndarray) -> np.ndarray | None:
    patients, folds = dataset.patients[folds >= 0], folds[folds >= 0]
    some_fold = np.empty(dataset.patient_count, dtype=int)
    some_fold[patients] = folds
    return dataset.patients if (some_fold[patients] != folds).any() else None


def _quota(dataset: Dataset, folds: np.ndarray) -> np.ndarray | None:
    count = int(folds.max()) + 1
    if count == 1:
        return None
    cells = np.zeros((len(folds), count, len(dataset.target.classes)), dtype=int)
    used = folds[0] >= 0
    at = (np.arange(len(folds))[:, None], folds[:, used], dataset.target.outcome[used])
    np.add.at(cells, at, 1)
    if ((cells > 0).sum(axis=2) > 1).mean() >= 0.5:
        return None
    return np.maximum(cells[0].sum(axis=0) - cells.max(axis=(0, 1)), 1)
