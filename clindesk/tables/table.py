"""A table of typed columns: what reading and cleaning give, and what the engine takes."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Literal

import numpy as np

from clindesk.findings import Finding
from clindesk.tables.naming import Titled
from clindesk.text import InputError, listing, mark, quoted

Kind = Literal["number", "category", "date", "identifier", "text", "empty"]

KIND_NAMES: dict[Kind, str] = {
    "number": mark("number"),
    "category": mark("category"),
    "date": mark("date"),
    "identifier": mark("identifier"),
    "text": mark("free text"),
    "empty": mark("empty"),
}


def number_label(value: float) -> str:
    """A number as text, the same in every language: `1`, not `1.0`."""
    return f"{value + 0.0:.15g}"


def folded(name: str) -> str:
    """The form in which names and class values are matched."""
    return name.strip().casefold()


@dataclass(frozen=True, eq=False)
class Column(Titled):
    """A number column holds its values. Any other holds positions in `levels`.

    `values` is float64 either way, and NaN where the cell is missing.
    """

    name: str
    kind: Kind
    values: np.ndarray
    levels: tuple[str, ...] = ()
    unit: str = ""
    source: str = ""  # the file's column that a cleaning step made this one from
    # Cells that count as missing because they could not be read: positions and what they hold.
    unreadable_rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    unreadable_texts: tuple[str, ...] = ()
    caption: str = ""  # the label that the file or the user gave it
    reference: str = ""  # the level that the user chose to set the others against
    ordered: bool = False  # the levels are in the user's, the file's or their numbers' order
    given_names: tuple[str, ...] = ()  # levels that the user worded, in place of the file's
    made_from: tuple[str, ...] = ()  # of a derived column: all that it rests on, at any remove
    value_names: tuple[tuple[str, str], ...] = ()
    # For each row: −1 if its cell was like <0.5, 1 if like >1000, twice that with ≤ or ≥; or empty.
    sides: np.ndarray = field(default_factory=lambda: np.empty(0, np.int8))

    @cached_property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    @property
    def present(self) -> np.ndarray:
        """Its values without the missing ones."""
        return self.values[~np.isnan(self.values)]

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.present))

    @property
    def beside_limits(self) -> np.ndarray:
        """The values, nudged past their limits: <0.5 was read as 0.5, but is below that cut-off."""
        values, sides = self.values, self.sides
        return np.nextafter(values, values + sides * (abs(sides) == 1)) if sides.size else values

    def straddles(self, cutoff: float, cutoff_is_high: bool = True) -> np.ndarray:
        """Rows that could lie on either side of the cut-off, as <0.6 could of 0.5, if not of 0."""
        if not self.sides.size or self.kind != "number":
            return np.zeros(len(self.values), bool)
        lowest_high = cutoff if cutoff_is_high else np.nextafter(cutoff, np.inf)
        ends = self.beside_limits
        under = (self.sides < 0) & (ends >= lowest_high) & ((cutoff > 0) | (ends <= 0))
        return under | ((self.sides > 0) & (ends < lowest_high))

    def placed(self, *cutoffs: float, cutoff_is_high: bool = True) -> np.ndarray:
        """The values to set against the cut-offs. NaN where a limit leaves the side unknown."""
        unknown = np.any([self.straddles(each, cutoff_is_high) for each in cutoffs], axis=0)
        return np.where(unknown, np.nan, self.beside_limits)

    @property
    def spare_rows(self) -> int:
        """How many may straddle a cut-off. They are extreme, so leaving out more would bias it."""
        return (len(self.values) - self.missing) // 100

    def can_cut(self, cutoff: float, cutoff_is_high: bool = True) -> bool:
        return bool(self.straddles(cutoff, cutoff_is_high).sum() <= self.spare_rows)

    def within_limits(self, cuts: list[float]) -> list[float]:
        """The cuts, with any that too many cells such as <5 straddle moved to the nearest limit."""
        if all(map(self.can_cut, cuts)):
            return cuts
        limits = np.unique(self.values[self.sides != 0]).tolist()
        usable = [*filter(self.can_cut, (*cuts, *limits))]
        return sorted({min(usable, key=lambda at: abs(at - cut)) for cut in cuts if usable})

    @cached_property
    def decimals(self) -> int:
        """How many decimals its values are written with, or 9 if more."""
        present = self.present
        return next((n for n in range(9) if np.allclose(present.round(n), present, 1e-12, 0)), 9)

    @cached_property
    def two_values(self) -> tuple[float, ...]:  # type: ignore[override]
        if self.kind != "number" or self.missing == len(self.values):
            return ()
        low, high = float(np.nanmin(self.values)), float(np.nanmax(self.values))
        return (
            (low, high)
            if low < high and not ((self.values > low) & (self.values < high)).any()
            else ()
        )

    @property
    def lineage(self) -> set[str]:
        """Its name, and those of the columns that it was made from."""
        return {self.name, self.source, *self.made_from} - {""}

    def holds_the_same_as(self, other: "Column") -> bool:
        pairs = ((getattr(self, each.name), getattr(other, each.name)) for each in fields(self))
        return all(
            np.array_equal(own, others, equal_nan=True)
            if isinstance(own, np.ndarray)
            else own == others
            for own, others in pairs
        )

    def as_classes(self) -> tuple[tuple[str, ...], np.ndarray]:
        """The labels that occur, and each row's position among them (-1 where missing)."""
        present = ~np.isnan(self.values)
        distinct, positions = np.unique(self.values[present], return_inverse=True)
        codes = np.full(len(self.values), -1)
        codes[present] = positions
        return tuple(self.label(value) for value in distinct), codes

    def label(self, value: float) -> str:
        """A value as text, the same in every language: `1`, not `1.0`."""
        if np.isnan(value):
            return ""
        if self.kind != "number":
            return self.levels[int(value)]
        code = number_label(value)
        return dict(self.value_names).get(code, code)


@dataclass(frozen=True)
class Assumed:
    """How the file was read. Row numbers are the file's."""

    sheet: str = ""
    encoding: str = ""
    separator: str = ""
    decimal_marks: tuple[str, ...] = ()  # those met in numbers that were stored as text
    header_row: int = 0  # 0 where no row holds the column names
    units_row: int = 0
    skipped_rows: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns of equal length."""

    name: str  # the file's name, without its folder
    columns: tuple[Column, ...]
    file_rows: np.ndarray  # each row's number as a spreadsheet shows it
    data_rows: np.ndarray  # each row's number among the data rows before any filter, from 1
    rows_read: int  # data rows before any filter
    findings: tuple[Finding, ...] = ()
    assumed: Assumed = Assumed()
    # For each condition on rows: its column, and the rows that it was the first to leave out.
    filtered: tuple[tuple[str, int], ...] = ()

    def __len__(self) -> int:
        return len(self.file_rows)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        loose = {folded(column.name): column for column in reversed(self.columns)}
        return loose | {column.name: column for column in self.columns}

    def holds_the_same_as(self, other: "Table") -> bool:
        return (
            np.array_equal(self.file_rows, other.file_rows)
            and len(self.columns) == len(other.columns)
            and all(map(Column.holds_the_same_as, self.columns, other.columns))
        )

    def sharing_columns_with(self, other: "Table") -> "Table":
        """This table, holding the other's columns where they are alike, which saves memory."""
        pairs = ((own, other.find(own.name)) for own in self.columns)
        columns = tuple(old if old and old.holds_the_same_as(own) else own for own, old in pairs)
        return replace(self, columns=columns)

    def find(self, name: str) -> Column | None:
        """The column of that name, whatever its letter case and outer spaces."""
        return self._by_name.get(name) or self._by_name.get(folded(name))

    def column(self, name: str) -> Column:
        found = self.find(name)
        if found is None:
            raise InputError(
                mark("The table has no column “{name}”. Choose among {columns}."),
                name=name,
                columns=listing((quoted(column.name) for column in self.columns), most=20),
            )
        return found
