"""The outcome that a run predicts."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clindesk.engine.data.outcomes import Outcomes, class_counts
from clindesk.engine.data.proposals.roles import MAX_CLASSES
from clindesk.engine.data.timing import Timing, by_horizon, event_statuses, outcome_columns
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.tables.parsing.words import level_key
from clindesk.tables.table import Column, number_label
from clindesk.text import InputError, listing, mark, quoted, tr


@dataclass(frozen=True, eq=False)
class Target:
    """Each row's class. Of two classes, the one to detect comes second.

    With follow-up times the classes are "the event by the horizon" and the rest. A row that was
    censored earlier is in neither: it is held as 0, so count rows through `outcomes.weights`.
    """

    column: str
    classes: tuple[str, ...]
    positive: int  # the class to detect
    outcome: np.ndarray  # rows: positions in `classes`
    caption: str = ""  # the column's label
    timing: Timing | None = None
    follow_up: FollowUp | None = None
    statuses: tuple[str, ...] = ()  # with follow-up, all the column's values

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.outcome, self.follow_up)

    def with_outcomes(self, outcomes: Outcomes) -> "Target":
        return replace(self, outcome=outcomes.classes, follow_up=outcomes.follow_up)

    def given(self, columns: Sequence[Column], rows: np.ndarray) -> "Target":
        """This target, with any censoring modelled on those rows of these columns."""
        if not (self.timing and self.follow_up) or self.timing.one_curve:
            return self
        columns = [each for each in dict.fromkeys(columns) if each.kind in ("number", "category")]
        x = np.column_stack([np.empty((len(rows), 0)), *(each.values[rows] for each in columns)])
        levels = [len(each.levels) for each in columns]
        return replace(self, follow_up=self.follow_up.given(x, levels))

    @property
    def is_timed(self) -> bool:
        return self.timing is not None

    @property
    def also_at(self) -> tuple[float, ...]:
        """The further horizons, if any."""
        return self.timing.also_at if self.timing else ()

    @property
    def has_competing(self) -> bool:
        """Whether some status rules the event out."""
        return len(event_statuses(self.detected, self.timing)) > 1

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that make the outcome."""
        return outcome_columns(self.column, self.timing)

    @property
    def fingerprint(self) -> bytes:
        """Bytes that differ between targets from which a classifier could learn differently."""
        arrays = [self.outcome]
        if follow_up := self.follow_up:
            arrays += (follow_up.time, follow_up.status)
            arrays += [follow_up.covariates.values] if follow_up.covariates else []
        return b"".join(each.tobytes() for each in arrays) + repr(self.timing).encode()

    @property
    def third_metric(self) -> str:
        """The key of the measure that a paper gives after sensitivity and specificity."""
        return "c_index" if self.timing else "accuracy"

    @property
    def title(self) -> str:
        """What is predicted, for a heading."""
        return self.label if self.timing else quoted(self.shown_name)

    def standing_label(self, name: str) -> str:
        """One of `standings`, so that it can be read on its own."""
        return name if self.timing else f"{self.shown_name} = {name}"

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
        return outcome_label(self.shown_name, self.detected, self.timing)

    @property
    def event_label(self) -> str:
        """The class to detect with its column, and no horizon."""
        return outcome_label(self.shown_name, self.detected, None)

    @property
    def is_case(self) -> np.ndarray:
        return self.outcome == self.positive

    @property
    def standings(self) -> tuple[tuple[str, ...], np.ndarray]:
        """Names of groups, and each row's. With follow-up: where rows stand at the horizon."""
        if not (self.timing and self.follow_up):
            return self.classes, self.outcome
        event = by_horizon(self.detected, self.timing)
        names = (
            tr("Free of the event"),
            event,
            tr("Competing event"),
            tr("Censored before the horizon"),
        )
        ends = np.where(self.follow_up.is_censored, 3, self.follow_up.status_by_horizon)
        held, numbers = np.unique(ends, return_inverse=True)
        return tuple(names[at] for at in held), numbers

    @cached_property
    def counts(self) -> np.ndarray:
        """Rows in each class; with censoring, an estimate."""
        return class_counts(self.outcomes, len(self.classes))

    @cached_property
    def shares(self) -> np.ndarray:
        """Each class's share; with censoring, the observed risk by the horizon and the rest."""
        held = np.bincount(self.outcome, self.outcomes.pooled.weights, len(self.classes))
        return held / held.sum()

    @property
    def prevalence(self) -> float:
        return float(self.shares[self.positive])

    @property
    def commonest(self) -> int:
        return int(self.counts.argmax())


def outcome_label(column: str, detected: str, timing: Timing | None) -> str:
    return by_horizon(quoted(f"{column} = {detected}"), timing)


def read_target(column: Column, detected: str) -> tuple[np.ndarray, Target]:
    """The positions of the rows that have an outcome, and their target."""
    labels, codes = column.as_classes()
    _check_classes(column, labels, codes)
    positive = class_named(column, labels, detected)
    rows = np.flatnonzero(codes >= 0)
    if len(labels) == 2 and positive == 0:  # so that the classes' spelling changes no result
        return rows, Target(column.name, labels[::-1], 1, 1 - codes[rows], column.caption)
    return rows, Target(column.name, labels, positive, codes[rows], column.caption)


def class_named(column: Column, labels: tuple[str, ...], name: str) -> int:
    """The position of `name` among the column's classes. Raises `InputError` if it is none."""
    position = find_class(labels, name)
    if position is None:
        raise InputError(
            mark("The outcome “{column}” has no class “{name}”. Choose among {classes}."),
            column=column.name,
            name=name,
            classes=listing(map(quoted, labels), most=MAX_CLASSES),
        )
    return position


def find_class(labels: tuple[str, ...], wanted: str) -> int | None:
    """The class's position, as written or as the reader reads: `SI` for `sì`, `1.0` for `1`."""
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
