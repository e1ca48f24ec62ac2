"""The rows and columns of a table that a run uses, as arrays."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from clindesk.engine.data.calendar import Calendar, read_calendar
from clindesk.engine.data.centres import Centres, read_centres
from clindesk.engine.data.copies import with_copies_as_one
from clindesk.engine.data.curves import check_curve
from clindesk.engine.data.missing import MEDIAN, MissingRule
from clindesk.engine.data.outcomes import Outcomes
from clindesk.engine.data.proposals.roles import can_predict
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.target import Target, read_target
from clindesk.engine.data.timed_target import read_timed_target
from clindesk.tables.naming import Titled
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, mark


@dataclass(frozen=True)
class Predictor(Titled):
    """A column that models may read."""

    name: str
    levels: tuple[str, ...] = ()  # empty for a number
    unit: str = ""
    caption: str = ""
    reference: int | None = None  # in `levels`, if the user chose one; otherwise use the commonest
    # Not compared, since the models in older files lack it while their tables give it.
    two_values: tuple[float, ...] = field(default=(), compare=False)
    log: bool = False  # with `knots`, its `Curve` in a regression
    knots: int = 0
    modifiers: tuple[str, ...] = ()  # the predictors on which a regression lets its effect depend
    value_names: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, column: Column) -> "Predictor":
        levels = column.levels
        reference = levels.index(column.reference) if column.reference in levels else None
        words = column.unit, column.caption
        named = column.value_names
        return cls(column.name, levels, *words, reference, column.two_values, value_names=named)

    def against(self, level: str | None) -> "Predictor":
        """The predictor with that reference level, if it has such a level."""
        return replace(self, reference=self.levels.index(level)) if level in self.levels else self

    @property
    def curved(self) -> bool:
        return self.log or self.knots > 0

    @property
    def term_count(self) -> int:
        """The most columns that it becomes: one for each category, or a spline's."""
        return len(self.levels) or max(1, self.knots - 1)


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows that have an outcome, as arrays."""

    rows: np.ndarray  # positions in the table of the rows that have an outcome
    x: np.ndarray  # rows × predictors: numbers or positions in `levels`; NaN where missing
    predictors: tuple[Predictor, ...]
    target: Target
    patients: np.ndarray  # without a patient column, each row has its own number
    grouped: bool
    missing: MissingRule = MEDIAN
    centres: Centres | None = None
    calendar: Calendar | None = None
    incomplete: int = 0  # rows that have an outcome, and were left out for their empty cells

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def patient_count(self) -> int:
        return int(self.patients.max()) + 1

    @property
    def has_repeats(self) -> bool:
        """Whether some patient has several rows. A patient column alone does not say so."""
        return self.patient_count < len(self)

    @cached_property
    def features(self) -> int:
        """How many columns the predictors become once categories are spread out."""
        return sum(predictor.term_count for predictor in self.predictors)

    @cached_property
    def _held(self) -> np.ndarray:
        return classes_held(self.target.outcomes.strata, self.patients)

    @property
    def patients_by_class(self) -> np.ndarray:
        """How many patients have a row of each class. The censored are in none."""
        return self._held.sum(axis=0)[: len(self.target.classes)]

    @cached_property
    def strata(self) -> np.ndarray:
        """Each patient's class; where the outcome varies, the rarest class that the patient has."""
        return np.where(self._held, self._held.sum(axis=0), np.inf).argmin(axis=1)

    @cached_property
    def outcome_varies(self) -> bool:
        """Whether some patient has rows of different classes, or of different times."""
        kinds = self.target.outcomes.kinds
        return len(np.unique(self.patients * (kinds.max() + 1) + kinds)) > self.patient_count

    @cached_property
    def uncensored(self) -> "Dataset":
        """The rows whose class is known, as a plain outcome, for checks that take no weights."""
        known = np.flatnonzero(self.target.outcomes.is_known)
        if len(known) == len(self):
            return self
        target = self.target.with_outcomes(Outcomes(self.target.outcome[known]))
        patients = np.unique(self.patients[known], return_inverse=True)[1]
        return replace(
            self, rows=self.rows[known], x=self.x[known], target=target, patients=patients
        )

    def with_outcomes(self, outcomes: Outcomes) -> "Dataset":
        return replace(self, target=self.target.with_outcomes(outcomes))


def classes_held(outcome: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Patients × classes: whether the patient has a row of that class."""
    held = np.zeros((patients.max() + 1, outcome.max() + 1), dtype=bool)
    held[patients, outcome] = True
    return held


def build_dataset(table: Table, roles: Roles) -> Dataset:
    """Raises `InputError` if the roles leave nothing to predict, or nothing to predict from."""
    if roles.timing:
        rows, target = read_timed_target(table, roles.outcome, roles.positive, roles.timing)
    else:
        rows, target = read_target(table.column(roles.outcome), roles.positive)
    columns = _predictor_columns(table, roles, rows)
    if roles.missing.drops_rows:
        return _complete_cases(table, roles, columns, rows)
    x = np.column_stack([column.values[rows] for column in columns])
    patients = patient_numbers(table, roles.group, rows)
    return Dataset(
        rows=rows,
        x=x,
        predictors=tuple(_predictor(column, roles, rows) for column in columns),
        target=target.given([*columns, *map(table.column, roles.markers)], rows),
        patients=with_copies_as_one(table, rows, patients) if roles.copies_together else patients,
        grouped=roles.group is not None or roles.copies_together,
        missing=roles.missing,
        centres=read_centres(table.column(roles.centre), rows) if roles.centre else None,
        calendar=read_calendar(table.column(roles.date), rows) if roles.date else None,
    )


def _predictor(column: Column, roles: Roles, rows: np.ndarray) -> Predictor:
    curve = roles.curve(column.name)
    if curve.log or curve.knots:
        check_curve(curve, column, rows)
    modifiers = tuple(b for a, b in roles.active_interactions if a == column.name)
    return replace(Predictor.of(column), log=curve.log, knots=curve.knots, modifiers=modifiers)


def _complete_cases(table: Table, roles: Roles, columns: list[Column], rows: np.ndarray) -> Dataset:
    """The dataset of complete rows. The others lose their outcome, so classes are checked anew."""
    empty = np.isnan([column.values for column in columns])
    outcome, incomplete = table.column(roles.outcome), empty.sum(axis=0) > 0
    kept = rows[~incomplete[rows]]
    if len(np.unique(outcome.values[kept])) < len(np.unique(outcome.values[rows])):
        raise InputError(
            mark(
                "Only {count} of {total} rows have every predictor, and a class of the outcome is "
                "not among them. Leave out “{column}”, which is the emptiest, or have the empty "
                "cells filled."
            ),
            count=len(kept),
            total=len(rows),
            column=columns[empty[:, rows].sum(axis=1).argmax()].name,
        )
    blanked = replace(outcome, values=np.where(incomplete, np.nan, outcome.values))
    thinned = replace(table, columns=tuple(blanked if c is outcome else c for c in table.columns))
    complete = build_dataset(thinned, replace(roles, missing=MEDIAN))
    return replace(complete, missing=roles.missing, incomplete=len(rows) - len(kept))


def patient_numbers(table: Table, group: str | None, rows: np.ndarray) -> np.ndarray:
    """Each row's patient, numbered as they appear. A row with no code is a patient of its own."""
    if group is None:
        return np.arange(len(rows))
    _, first, codes = np.unique(
        table.column(group).values[rows], return_index=True, return_inverse=True, equal_nan=False
    )
    return np.argsort(np.argsort(first))[codes]


def _predictor_columns(table: Table, roles: Roles, rows: np.ndarray) -> list[Column]:
    if roles.group == roles.outcome:
        raise InputError(
            mark("“{column}” cannot be both the outcome and the patient column. Change one."),
            column=roles.outcome,
        )
    for name in (roles.centre, roles.date):
        if (roles.outcome, *roles.taken).count(name) > 1:
            raise InputError(mark("“{column}” is given two roles. Change one."), column=name)
    named = (table.column(name) for name in roles.predictors)
    barred = (roles.outcome, roles.group, roles.date, roles.time)
    columns = [c for c in named if can_predict(c) and c.name not in barred]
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
