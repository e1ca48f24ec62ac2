"""Leave one centre out: internal-external cross-validation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.centres import Centres
from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.small_counts import is_small
from clindesk.engine.resampling.scheme import MAX_LEAVE_ONE_OUT, Scheme, check_training, in_turn
from clindesk.engine.resampling.splits import UNUSED, Splits
from clindesk.text import InputError, mark, tr

_LEAST_IN_INNER_FOLD = 3  # patients of each class


@dataclass(frozen=True)
class LeaveOneCentreOut(Scheme):
    """Makes each centre a fold. A row with no centre might be anyone's, so no fold uses it."""

    key = "centre"
    name = mark("Leave one centre out")
    help = mark(
        "Will it work in another hospital? Each centre in turn is tested by a model that learnt "
        "from the others."
    )
    uneven_folds = True

    def splits_by(self, roles: Roles) -> str | None:
        return roles.centre

    def check_against(self, dataset: Dataset) -> None:
        centres = _centres(dataset)
        if len(centres) < 2:
            raise InputError(
                mark("“{column}” names fewer than two centres, so none can be left out."),
                column=centres.column,
            )
        if len(centres) > MAX_LEAVE_ONE_OUT:
            raise InputError(
                mark(
                    "“{column}” names {count} centres, and at most {most} can be left out in turn. "
                    "Choose another centre column, or 10-fold cross-validation."
                ),
                column=centres.column,
                count=len(centres),
                most=MAX_LEAVE_ONE_OUT,
            )
        if any(predictor.name == centres.column for predictor in dataset.predictors):
            raise InputError(
                mark(
                    "“{column}” cannot be a predictor when each centre is left out: no model would "
                    "have met the centre that it is tested on. Leave it out of the predictors."
                ),
                column=centres.column,
            )
        for number in _indispensable(dataset, centres):
            side = tr("outside the centre “{name}”", name=centres.names[number])
            check_training(dataset, centres.of_rows >= 0, centres.of_rows == number, side)

    def deal(self, dataset: Dataset, inner_folds: int, random: np.random.RandomState) -> np.ndarray:
        centres = _centres(dataset)
        blocks = _ranks_by_size(dataset)
        if not keeps_centres_whole(dataset, inner_folds):
            turn = in_turn(blocks * _strata_count(dataset) + dataset.strata, random)
            blocks = blocks * inner_folds + turn % inner_folds
        folds = np.where(centres.of_rows >= 0, centres.of_rows, UNUSED)
        return np.array([[folds, blocks[dataset.patients]]])

    def describe(self, dataset: Dataset, splits: Splits, rows: Callable[[int], str]) -> str:
        return tr(
            "leave-one-centre-out cross-validation over the {count} centres in “{column}”",
            count=splits.count,
            column=_centres(dataset).caption or _centres(dataset).column,
        )

    def particulars(self, dataset: Dataset, splits: Splits) -> Iterator[str]:
        if keeps_centres_whole(dataset, splits.inner_folds):
            yield tr("Inner folds, where they were needed, also kept centres whole.")
        else:
            yield tr(
                "Inner folds, where they were needed, mixed the training centres, which were too "
                "few or too small to be kept whole."
            )
        if splits.patients is not None:
            yield tr(
                "A patient seen in several centres was left out of training whenever one of "
                "them was tested."
            )

    def fold_names(self, dataset: Dataset, splits: Splits) -> tuple[str, ...]:
        """The centres' names, but for tiny ones: a column chosen by mistake may name patients."""
        centres, numbered = _centres(dataset), super().fold_names(dataset, splits)
        return tuple(
            numbered[at] if is_small(dataset.patients[centres.of_rows == at]) else name
            for at, name in enumerate(centres.names)
        )


def _centres(dataset: Dataset) -> Centres:
    if dataset.centres is None:
        raise InputError(mark("To leave one centre out, choose the centre column."))
    return dataset.centres


def _indispensable(dataset: Dataset, centres: Centres) -> list[int]:
    """The only centres that can leave a class short: those that saw its first two patients."""
    known, found = centres.of_rows >= 0, {0}
    for label in range(len(dataset.target.classes)):
        two = np.unique(dataset.patients[known & (dataset.target.outcomes.strata == label)])[:2]
        found.update(centres.of_rows[known & np.isin(dataset.patients, two)].tolist())
    return sorted(found)


def _strata_count(dataset: Dataset) -> int:
    """The classes, and one more for the censored."""
    return len(dataset.target.classes) + 1


def _ranks_by_size(dataset: Dataset) -> np.ndarray:
    """Patients: their centre's rank, so that dealing centres in turn gives even inner folds."""
    centres = _centres(dataset)
    homes = centres.homes(dataset.patients)
    order = np.argsort(-np.bincount(homes[homes >= 0], minlength=len(centres)), kind="stable")
    return np.append(np.argsort(order), len(centres))[homes]


def keeps_centres_whole(dataset: Dataset, inner_folds: int) -> bool:
    """Whether inner folds of whole centres all hold every class, whichever centre is left out."""
    count = len(_centres(dataset))
    held = np.zeros((count + 1, _strata_count(dataset)), dtype=int)
    np.add.at(held, (_ranks_by_size(dataset), dataset.strata), 1)
    held = held[:count][held[:count].any(axis=1), : len(dataset.target.classes)]
    return all(
        (others[fold::inner_folds].sum(axis=0) >= _LEAST_IN_INNER_FOLD).all()
        for others in (np.delete(held, out, axis=0) for out in range(len(held)))
        for fold in range(inner_folds)
    )
