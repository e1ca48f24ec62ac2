"""What every validation scheme provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.roles import Roles
from clindesk.engine.resampling.splits import Splits
from clindesk.text import InputError, mark, tr

MAX_LEAVE_ONE_OUT = 5_000  # folds


@dataclass(frozen=True)
class Scheme(ABC):
    """A way to split patients. Its fields are its settings, under their command-line names."""

    key: ClassVar[str]
    name: ClassVar[str]
    help: ClassVar[str]
    one_test_set: ClassVar[bool] = False  # so its estimates are those of one fixed model
    uneven_folds: ClassVar[bool] = False  # so each counts by its size in the AUC

    @classmethod
    def taking(cls, **offered: Any) -> Self:
        """A scheme with those of the offered settings that it has, and that are not None."""
        own = {field.name: offered.get(field.name) for field in fields(cls)}
        return cls(**{name: value for name, value in own.items() if value is not None})

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self)

    def once(self) -> Self:
        """This scheme with one repeat."""
        return self.taking(**self.settings | {"repeats": 1})

    def check(self) -> None:  # noqa: B027
        """Raise `InputError` if a setting is out of range."""

    def splits_by(self, roles: Roles) -> str | None:
        """The column that decides each row's side. None if chance does."""
        return None

    def check_against(self, dataset: Dataset) -> None:  # noqa: B027
        """Raise `InputError` if it cannot split these rows."""

    @abstractmethod
    def deal(self, dataset: Dataset, inner_folds: int, random: np.random.RandomState) -> np.ndarray:
        """Repeats × 2 × rows: as `Splits.folds` and `Splits.blocks`. A patient has one block."""

    @abstractmethod
    def describe(self, dataset: Dataset, splits: Splits, rows: Callable[[int], str]) -> str:
        """The scheme as it ran, for a sentence. `rows` words a count as patients or as rows."""

    def particulars(self, dataset: Dataset, splits: Splits) -> Iterator[str]:
        """Further sentences for the methods."""
        return iter(())

    def fold_names(self, dataset: Dataset, splits: Splits) -> tuple[str, ...]:
        return tuple(tr("Fold {n}", n=number + 1) for number in range(splits.count))

    def size(self, splits: Splits | None) -> str:
        """A few characters for its folds and repeats, if the name leaves them open."""
        return ""

    def flags(self) -> list[tuple[str, object]]:
        """The options of `clindesk compare` that ask for it."""
        return [("cv", self.key), *((k.replace("_", "-"), v) for k, v in self.settings.items())]


def check_training(dataset: Dataset, usable: np.ndarray, tested: np.ndarray, where: str) -> None:
    """Raise `InputError` if the patients who are not tested lack a class. Takes masks of rows."""
    train = usable & ~np.isin(dataset.patients, dataset.patients[tested])
    for label, name in enumerate(dataset.target.classes):
        if len(np.unique(dataset.patients[train & (dataset.target.outcomes.strata == label)])) < 2:
            raise InputError(
                mark(
                    "Fewer than two patients {where} are in the class “{name}”, too few to learn "
                    "from. Split the patients in another way."
                ),
                where=where,
                name=name,
            )


def in_turn(strata: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """Each patient's turn when they are shuffled, then dealt one stratum after another."""
    order = random.permutation(len(strata))
    return np.argsort(order[np.argsort(strata[order], kind="stable")])


def dealt_into(count: int, turn: np.ndarray, inner_folds: int) -> np.ndarray:
    """2 × turns: fold and block, when patients go round `count` folds like cards."""
    folds = blocks = turn % count
    if (count - 1) % inner_folds and count - 1 < 2 * inner_folds:  # too few to share out evenly
        blocks = folds * inner_folds + (turn // count + folds) % inner_folds
    return np.array([folds, blocks])
