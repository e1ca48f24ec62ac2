"""The rows and columns of a table that a run uses, as arrays."""

import contextlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clindesk.engine.data.proposal import MAX_CLASSES, can_predict
from clindesk.engine.data.roles import Roles
from clindesk.tables.parsing.words import level_key
from clindesk.tables.table import Column, Table, number_label
from clindesk.text import InputError, listing, mark, quoted


@dataclass(frozen=True)
class Predictor:
    name: str
    levels: tuple[str, ...] = ()  # empty for a number
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Dataset:
    rows: np.ndarray  # positions in the table of the rows that have an outcome
    x: np.ndarray  # rows × predictors: numbers or positions in `levels`; NaN where missing
    predictors: tuple[Predictor, ...]
    outcome: np.ndarray  # positions in `classes`
    classes: tuple[str, ...]
    positive: int
    patients: np.ndarray  # without a patient column, each row has its own number
    grouped: bool

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def patient_count(self) -> int:
        return int(self.patients.max()) + 1

    @cached_property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.outcome, minlength=len(self.classes))

    @cached_property
    def features(self) -> int:
        """How many columns the predictors become once categories are spread out."""
        return sum(len(predictor.levels) or 1 for predictor in self.predictors)

    @cached_property
    def outcome_varies(self) -> bool:
        """Whether some patient has rows of different classes."""
        return bool((classes_held(self.outcome, self.patients).sum(axis=1) > 1).any())


def classes_held(outcome: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Patients × classes: whether the patient has a row of that class."""
    held = np.zeros((patients.max() + 1, outcome.max() + 1), dtype=bool)
    held[patients, outcome] = True
    return held


def build_dataset(table: Table, roles: Roles) -> Dataset:
    classes, positive, codes = _outcome(table.column(roles.outcome), roles.positive)
    rows = np.flatnonzero(codes >= 0)
    columns = _predictor_columns(table, roles, rows)
    return Dataset(
        rows=rows,
        x=np.column_stack([column.values[rows] for column in columns]),
        predictors=tuple(Predictor(column.name, column.levels, column.unit) for column in columns),
        outcome=codes[rows],
        classes=classes,
        positive=positive,
        patients=patient_numbers(table, roles.group, rows),
        grouped=roles.group is not None,
    )


def patient_numbers(table: Table, group: str | None, rows: np.ndarray) -> np.ndarray:
    """Numbered in order of appearance. A row with no patient code is a patient of its own."""
    if group is None:
        return np.arange(len(rows))
    _, first, codes = np.unique(
        table.column(group).values[rows], return_index=True, return_inverse=True, equal_nan=False
    )
    return np.argsort(np.argsort(first))[codes]


def _find_class(labels: tuple[str, ...], wanted: str) -> int | None:
    """As written, or else as the reader would have read it: `SI` for `sì`, `1.0` for `1`."""
    forms = [level_key(wanted)]
    with contextlib.suppress(ValueError):
        forms.append(number_label(float(wanted.replace(",", "."))))
    alike = (at for at, label in enumerate(labels) if level_key(label) in forms)
    return labels.index(wanted) if wanted in labels else next(alike, None)


def _outcome(column: Column, detected: str) -> tuple[tuple[str, ...], int, np.ndarray]:
    labels, codes = column.as_classes()
    _check_classes(column, labels, codes)
    positive = _find_class(labels, detected)
    if positive is None:
        raise InputError(
            mark("The outcome “{column}” has no class “{name}”. Choose among {classes}."),
            column=column.name,
            name=detected,
            classes=listing(map(quoted, labels), most=MAX_CLASSES),
        )
    if len(labels) == 2 and positive == 0:
        # The class to detect always comes second, so that its spelling changes no result.
        return labels[::-1], 1, np.where(codes < 0, codes, 1 - codes)
    return labels, positive, codes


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


def _predictor_columns(table: Table, roles: Roles, rows: np.ndarray) -> list[Column]:
    if roles.group == roles.outcome:
        raise InputError(
            mark("“{column}” cannot be both the outcome and the patient column. Change one."),
            column=roles.outcome,
        )
    named = (table.column(name) for name in roles.predictors)
    columns = [c for c in named if can_predict(c) and c.name not in (roles.outcome, roles.group)]
    if not any(_varies(column.values[rows]) for column in columns):
        raise InputError(
            mark(
                "There is no usable predictor. Choose at least one column of numbers or "
                "categories that differs between patients; identifiers, dates and free text "
                "cannot be predictors."
            )
        )
    return columns


def _varies(values: np.ndarray) -> bool:
    present = values[~np.isnan(values)]
    return len(present) > 0 and bool(present.min() < present.max())
