"""The outcome that a run predicts."""

import contextlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clindesk.engine.data.proposal import MAX_CLASSES
from clindesk.tables.parsing.words import level_key
from clindesk.tables.table import Column, number_label
from clindesk.text import InputError, listing, mark, quoted


@dataclass(frozen=True, eq=False)
class Target:
    """Each row's class. Of two classes, the one to detect comes second."""

    column: str
    classes: tuple[str, ...]
    positive: int  # the class to detect
    outcome: np.ndarray  # rows: positions in `classes`
    caption: str = ""  # the column's label

    @property
    def is_multiclass(self) -> bool:
        return len(self.classes) > 2

    @property
    def detected(self) -> str:
        return self.classes[self.positive]

    @property
    def shown_name(self) -> str:
        return self.caption or self.column

    @property
    def label(self) -> str:
        """The class to detect, with its column, since a class may be called "1" or "yes"."""
        return quoted(f"{self.shown_name} = {self.detected}")

    @property
    def is_case(self) -> np.ndarray:
        return self.outcome == self.positive

    @cached_property
    def counts(self) -> np.ndarray:
        """Rows in each class."""
        return np.bincount(self.outcome, minlength=len(self.classes))

    @property
    def commonest(self) -> int:
        return int(self.counts.argmax())


def read_target(column: Column, detected: str) -> tuple[np.ndarray, Target]:
    """The positions of the rows that have an outcome, and their target."""
    labels, codes = column.as_classes()
    _check_classes(column, labels, codes)
    positive = find_class(labels, detected)
    if positive is None:
        raise InputError(
            mark("The outcome “{column}” has no class “{name}”. Choose among {classes}."),
            column=column.name,
            name=detected,
            classes=listing(map(quoted, labels), most=MAX_CLASSES),
        )
    rows = np.flatnonzero(codes >= 0)
    if len(labels) == 2 and positive == 0:  # so that the classes' spelling changes no result
        return rows, Target(column.name, labels[::-1], 1, 1 - codes[rows], column.caption)
    return rows, Target(column.name, labels, positive, codes[rows], column.caption)


def find_class(labels: tuple[str, ...], wanted: str) -> int | None:
    """As written, or else as the reader would have read it: `SI` for `sì`, `1.0` for `1`."""
    forms = [level_key(wanted)]
    with contextlib.suppress(ValueError):
        forms.append(number_label(float(wanted.replace(",", "."))))
    alike = (at for at, label in enumerate(labels) if level_key(label) in forms)
    return labels.index(wanted) if wanted in labels else next(alike, None)


def _check_classes(column: Column, labels: tuple[str, ...], codes: np.ndarray) -> None:
    if not labels:
        raise InputError(
            mark("The outcome “{column}” is empty in every row. Choose another column."),
            column=column.name,
        )
    if len(labels) == 1:
        raise InputError(
            mark(
                "The outcome “{column}” has only one class, “{name}”. Choose a column with two "
                "or more classes, or add patients of another class."
            ),
            column=column.name,
            name=labels[0],
        )
    scattered = len(labels) > max(3, (codes >= 0).sum() / 2)
    if len(labels) <= MAX_CLASSES and not scattered:
        return
    if column.kind == "number":
        raise InputError(
            mark(
                "The outcome “{column}” is a continuous measurement, with {count} different "
                "values. Choose a column with a few classes, or make one from it with a cut-off."
            ),
            column=column.name,
            count=len(labels),
        )
    raise InputError(
        mark(
            "The outcome “{column}” has {count} different values, too many to be classes (the "
            "limit is {limit}, each with two patients or more). Choose another column, or merge "
            "classes."
        ),
        column=column.name,
        count=len(labels),
        limit=MAX_CLASSES,
    )
