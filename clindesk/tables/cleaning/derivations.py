"""Steps that work a new column out of others. Each row's value depends on that row alone."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar, Literal

import numpy as np

from clindesk.tables.table import Column, Kind, number_label
from clindesk.text import InputError, compact, listing, mark, tr

TimeUnit = Literal["hours", "days", "weeks", "months", "years"]
LogBase = Literal["e", "2", "10"]

# Each unit's name, and its mean length in days.
TIME_UNITS: dict[TimeUnit, tuple[str, float]] = {
    "hours": (mark("hours"), 1 / 24),
    "days": (mark("days"), 1),
    "weeks": (mark("weeks"), 7),
    "months": (mark("months"), 365.25 / 12),
    "years": (mark("years"), 365.25),
}
_LOGARITHMS = {"e": np.log, "2": np.log2, "10": np.log10}
_DIGITS = 12
_SMALLEST, _LARGEST = 1e-100, 1e100


@dataclass(frozen=True)
class Derivation(ABC):
    """Makes the column `name`. A row that lacks an input has no value in it."""

    name: str
    column: str
    takes: ClassVar[Kind] = "number"

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.column,)

    @abstractmethod
    def derive(self, *columns: Column) -> Column:
        """The new column, from the columns that `inputs` names."""

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def formula(self, *cells: str) -> str:
        """What `derive` does, as a formula on these cells. A band goes by its position."""

    def _numbers(self, values: np.ndarray, unit: str = "") -> Column:
        """A column of the values, rounded so that 1.2 − 0.9 does not miss a cut-off of 0.3."""
        values = np.where(abs(values) < _LARGEST, values, np.nan)
        scale = 10 ** (_DIGITS - np.ceil(np.log10(np.maximum(abs(values), _SMALLEST))))
        return Column(self.name, "number", np.round(values * scale) / scale, unit=unit)


@dataclass(frozen=True)
class Logarithm(Derivation):
    base: LogBase = "e"

    def derive(self, *columns: Column) -> Column:
        with np.errstate(all="ignore"):
            made = self._numbers(_LOGARITHMS[self.base](columns[0].values))
        return replace(made, sides=columns[0].sides)

    def formula(self, *cells: str) -> str:
        return f"LN({cells[0]})" if self.base == "e" else f"LOG({cells[0]},{self.base})"

    def describe(self) -> str:
        return tr(
            "“{name}” is the logarithm of “{column}”, to base {base}.",
            name=self.name,
            column=self.column,
            base=self.base,
        )


@dataclass(frozen=True)
class Bands(Derivation):
    """A number cut into ordered categories."""

    cutoffs: tuple[float, ...]  # rising; each is the lowest value of a band

    @property
    def labels(self) -> tuple[str, ...]:
        """The bands' names, alike in every language, since a model knows its categories by them."""
        texts = [number_label(cutoff) for cutoff in self.cutoffs]
        between = (f"≥ {low}, < {high}" for low, high in pairwise(texts))
        return (f"< {texts[0]}", *between, f"≥ {texts[-1]}")

    def derive(self, *columns: Column) -> Column:
        if not self.cutoffs or any(low >= high for low, high in pairwise(self.cutoffs)):
            raise InputError(mark("Give one cut-off or more, each above the one before."))
        values = columns[0].values
        bands = np.where(np.isnan(values), np.nan, np.digitize(values, self.cutoffs))
        return Column(self.name, "category", bands, self.labels, ordered=True)

    def formula(self, *cells: str) -> str:
        return "+".join(f"(ROUND({cells[0]}-({cutoff!r}),{_DIGITS})>=0)" for cutoff in self.cutoffs)

    def describe(self) -> str:
        return tr(
            "“{name}” is “{column}” in bands, cut at {cutoffs}.",
            name=self.name,
            column=self.column,
            cutoffs=listing((compact(cutoff, 15) for cutoff in self.cutoffs), len(self.cutoffs)),
        )


@dataclass(frozen=True)
class _OfTwo(Derivation):
    other: str

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.column, self.other


@dataclass(frozen=True)
class Quotient(_OfTwo):
    def derive(self, *columns: Column) -> Column:
        with np.errstate(all="ignore"):
            return self._numbers(columns[0].values / columns[1].values)

    def formula(self, *cells: str) -> str:
        return "/".join(cells)

    def describe(self) -> str:
        return tr(
            "“{name}” is “{column}” divided by “{other}”.",
            name=self.name,
            column=self.column,
            other=self.other,
        )


@dataclass(frozen=True)
class Subtraction(_OfTwo):
    def derive(self, *columns: Column) -> Column:
        first, second = columns
        unit = first.unit if first.unit == second.unit else ""
        return self._numbers(first.values - second.values, unit)

    def formula(self, *cells: str) -> str:
        return "-".join(cells)

    def describe(self) -> str:
        return tr(
            "“{name}” is “{column}” minus “{other}”.",
            name=self.name,
            column=self.column,
            other=self.other,
        )


@dataclass(frozen=True)
class TimeBetween(_OfTwo):
    """The time from the date in `column` to that in `other`."""

    unit: TimeUnit = "days"
    unit_name: str = ""  # for the new column, in the language in which the step was made
    takes = "date"

    def derive(self, *columns: Column) -> Column:
        start, end = map(days_of, columns)
        return self._numbers((end - start) / TIME_UNITS[self.unit][1], self.unit_name)

    def formula(self, *cells: str) -> str:
        return f"({cells[1]}-{cells[0]})/{TIME_UNITS[self.unit][1]!r}"

    def describe(self) -> str:
        return tr(
            "“{name}” is the time from “{column}” to “{other}”, in {unit}.",
            name=self.name,
            column=self.column,
            other=self.other,
            unit=tr(TIME_UNITS[self.unit][0]),
        )


def days_of(dates: Column) -> np.ndarray:
    """Days since 1970. A date that gives only the month counts from its first day."""
    labels, codes = dates.as_classes()
    return np.append(np.array(labels, "datetime64[s]").astype(float) / 86400, np.nan)[codes]
