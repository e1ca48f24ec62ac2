"""What every validation scheme provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.resampling.splits import Splits


@dataclass(frozen=True)
class Scheme(ABC):
    """A way to split patients. Its fields are its settings, under their command-line names."""

    key: ClassVar[str]
    name: ClassVar[str]
    help: ClassVar[str]
    one_test_set: ClassVar[bool] = False  # so its estimates are those of one fixed model

    @classmethod
    def taking(cls, **offered: Any) -> Self:
        """With those of the offered settings that it has, and that are not None."""
        own = {field.name: offered.get(field.name) for field in fields(cls)}
        return cls(**{name: value for name, value in own.items() if value is not None})

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self)

    def once(self) -> Self:
        """With one repeat."""
        return self.taking(**self.settings | {"repeats": 1})

    def check(self) -> None:  # noqa: B027
        """Raise `InputError` if a setting is out of range."""

    @abstractmethod
    def deal(self, dataset: Dataset, inner_folds: int, random: np.random.RandomState) -> np.ndarray:
        """Repeats × 2 × patients: the fold that tests each (-1 if none does), and its block."""

    @abstractmethod
    def describe(self, dataset: Dataset, splits: Splits, rows: Callable[[int], str]) -> str:
        """As it ran, for a sentence. `rows` words a count as patients or as rows."""

    def size(self, splits: Splits | None) -> str:
        """A few characters for its folds and repeats, if the name leaves them open."""
        return ""

    def flags(self) -> list[tuple[str, object]]:
        """The options of `clindesk compare` that ask for it."""
        return [("cv", self.key), *((k.replace("_", "-"), v) for k, v in self.settings.items())]


def in_turn(strata: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """Each patient's turn when they are shuffled, then dealt one stratum after another."""
    order = random.permutation(len(strata))
    return np.argsort(order[np.argsort(strata[order], kind="stable")])


def dealt_into(count: int, turn: np.ndarray, inner_folds: int) -> np.ndarray:
    """2 × patients: fold and block, when patients go round `count` folds like cards."""
    folds = blocks = turn % count
    if (count - 1) % inner_folds and count - 1 < 2 * inner_folds:  # too few to share out evenly
        blocks = folds * inner_folds + (turn // count + folds) % inner_folds
    return np.array([folds, blocks])
