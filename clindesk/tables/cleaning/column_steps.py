"""The steps that work on typed columns: merging categories, making outcomes, keeping rows."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from clindesk.tables.cleaning.recipe import (
    ColumnStep,
    DeclareMissing,
    KeepRows,
    MergeLevels,
    OutcomeByClasses,
    OutcomeByCutoff,
    SetKind,
)
from clindesk.tables.parsing.dates import parse_date
from clindesk.tables.parsing.levels import encode
from clindesk.tables.parsing.numbers import parse_number
from clindesk.tables.parsing.words import level_key
from clindesk.tables.table import Column, folded
from clindesk.text import InputError, mark

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass
class Cleaner:
    """Columns keep every row until the end; filters only narrow `kept`."""

    columns: dict[str, Column]  # by folded name
    kept: np.ndarray
    sides: dict[str, np.ndarray] = field(default_factory=dict)  # of cells such as <0.5

    def apply(self, step: ColumnStep) -> None:
        key = folded(step.column)
        column = self.columns[key]
        match step:
            case MergeLevels():
                if not step.into.strip():
                    raise InputError(mark("A category needs a name. Type one."))
                # The target takes in its own other spellings, as a second table may have them.
                merged = (*step.levels, step.into)
                self.columns[key] = _relabelled(column, {step.into.strip(): merged})
            case DeclareMissing() if column.kind == "category":
                self.columns[key] = _relabelled(column, {"": step.codes})
            case SetKind() if column.source and step.kind in ("category", "identifier", "text"):
                self.columns[key] = replace(column, kind=step.kind)
            case OutcomeByClasses():
                made = _relabelled(column, dict(step.classes), keep_others=False)
                self._add(step.name, column, made.levels, made.values)
            case OutcomeByCutoff():
                self._cut(column, step)
            case KeepRows():
                self.kept &= self._meets(column, step)

    def _add(self, name: str, source: Column, levels: tuple[str, ...], values: np.ndarray) -> None:
        if not name.strip() or folded(name) in self.columns:
            raise InputError(
                mark("The new column needs a name of its own, and “{name}” is not one."), name=name
            )
        self.columns[folded(name)] = Column(
            name.strip(), "category", values, levels, source=source.source or source.name
        )

    def _cut(self, column: Column, step: OutcomeByCutoff) -> None:
        if level_key(step.labels[0]) == level_key(step.labels[1]):
            raise InputError(mark("The two classes have the same name. Give each its own."))
        high = self._compare(column, ">=" if step.cutoff_is_high else ">", step.cutoff)
        self._add(step.name, column, step.labels, np.where(np.isnan(column.values), np.nan, high))

    def _compare(self, column: Column, test: str, bound: float) -> np.ndarray:
        if column.kind not in ("number", "empty"):
            raise InputError(
                mark("“{column}” does not hold numbers. Set its kind to number first."),
                column=column.name,
            )
        values, sides = column.values, self.sides.get(folded(column.name))
        if sides is not None:
            # <0.5 was read as 0.5, but it is below a cut-off of 0.5.
            values = np.nextafter(values, values + sides)
        return _COMPARISONS[test](values, bound)

    def _meets(self, column: Column, step: KeepRows) -> np.ndarray:
        if step.test == "present":
            return ~np.isnan(column.values)
        if step.test in ("in", "not-in"):
            labels, codes = column.as_classes()
            among = np.array([*_among(column, labels, step.levels), False])[codes]
            return among if step.test == "in" else ~among
        if column.kind != "date":
            return self._compare(column, step.test, _number(step.bound))
        bound = _date(step.bound)
        labels, codes = column.as_classes()
        meets = [_COMPARISONS[step.test](label[: len(bound)], bound) for label in labels]
        return np.array([*meets, False])[codes]

    def finished(self) -> list[Column]:
        if self.kept.all():
            return list(self.columns.values())
        return [_narrowed(column, self.kept) for column in self.columns.values()]


def _number(bound: float | str) -> float:
    if not isinstance(bound, str):
        return bound
    number = parse_number(bound.strip())
    if number is None:
        raise InputError(mark("“{text}” is not a number. Type one such as 18."), text=bound)
    return number.value


def _date(bound: float | str) -> str:
    readings = set(parse_date(str(bound).strip())) - {""}
    if len(readings) != 1:
        raise InputError(
            mark("“{text}” is not a clear date. Type one such as 2024-01-31."), text=bound
        )
    return readings.pop()


def _among(column: Column, labels: tuple[str, ...], wanted: Iterable[str]) -> list[bool]:
    """A value matches its exact spelling if the column has that, otherwise any spelling."""
    wanted = set(wanted)
    loose = {level_key(text) for text in wanted.difference(labels)}
    if column.kind == "number":
        loose |= {text.replace(",", ".") for text in loose}
    return [label in wanted or level_key(label) in loose for label in labels]


def _relabelled(
    column: Column, classes: dict[str, tuple[str, ...]], keep_others: bool = True
) -> Column:
    labels, codes = column.as_classes()
    renamed = list(labels) if keep_others else [""] * len(labels)
    for label, members in classes.items():
        for at in np.flatnonzero(_among(column, labels, members)):
            renamed[at] = label
    if tuple(renamed) == column.levels:
        return column
    levels, positions = encode(renamed)
    kind = "category" if column.kind in ("number", "date") else column.kind
    return replace(column, kind=kind, levels=levels, values=np.append(positions, np.nan)[codes])


def _narrowed(column: Column, kept: np.ndarray) -> Column:
    still = kept[column.unreadable_rows]
    column = replace(
        column,
        values=column.values[kept],
        unreadable_rows=(kept.cumsum() - 1)[column.unreadable_rows[still]],
        unreadable_texts=tuple(column.unreadable_texts[at] for at in still.nonzero()[0]),
    )
    if column.kind == "number":
        return column
    levels, codes = column.as_classes()
    return replace(column, levels=levels, values=np.where(codes < 0, np.nan, codes))
