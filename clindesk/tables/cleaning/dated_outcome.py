"""The two steps that make a status and a follow-up time out of a clinic's dates."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from clindesk.findings import Finding, about_dates
from clindesk.tables.cleaning.derivations import Derivation, days_of
from clindesk.tables.parsing.words import DEATH_WORDS, name_words
from clindesk.tables.table import Column
from clindesk.text import quoted_list, tr

S = TypeVar("S")

_AGREEMENT = 0.8  # of the rows on each side, between a yes/no column and a date being there
_MOST_ROWS_NAMED = 50
_DATE_WORDS = frozenset("date dt dat data of di del della dell on at".split())
_STATUS_WORDS = frozenset("status stato event evento outcome esito".split())


@dataclass(frozen=True)
class DatedEnd(Derivation):
    """The end of follow-up: the first event of any kind or, without one, the date in `column`."""

    events: tuple[str, ...]
    competing: tuple[str, ...]
    takes = "date"

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.column, *self.events, *self.competing

    def ends(self, columns: Sequence[Column]) -> tuple[np.ndarray, np.ndarray]:
        """Rows: the day, and 0 if censored, 1 for the event, or 2 on for each competing one.

        The event wins a tie. A date that cannot be read is an event on an unknown day.
        """
        last_seen, *dated = columns[: 1 + len(self.events) + len(self.competing)]
        days = np.array([np.nan_to_num(days_of(each), nan=np.inf) for each in dated])
        for own, column in zip(days, dated, strict=True):
            own[column.unreadable_rows] = -np.inf
        first, seen = days.min(axis=0), days_of(last_seen)
        kinds = np.maximum(days.argmin(axis=0) - len(self.events) + 2, 1)
        day = np.where(first < np.inf, first, seen)
        status = np.where(first < np.inf, kinds, np.where(np.isnan(seen), np.nan, 0))
        return np.where(np.isfinite(day), day, np.nan), status

    def _first_in_sheet(self, cells: Sequence[str]) -> tuple[str, str]:
        """Formulas for whether there is any event, and for the first one's date."""
        dated = ",".join(cells[1 : 1 + len(self.events) + len(self.competing)])
        return f"COUNT({dated})", f"MIN({dated})"


@dataclass(frozen=True)
class DatedStatus(DatedEnd):
    labels: tuple[str, ...]  # censored, the event, then each competing event

    def derive(self, *columns: Column) -> Column:
        return Column(self.name, "category", self.ends(columns)[1], self.labels, ordered=True)

    def formula(self, *cells: str) -> str:
        count, first = self._first_in_sheet(cells)
        chosen = "0"
        for at, cell in reversed(list(enumerate(cells[1:]))):
            chosen = f"IF({cell}={first},{max(at - len(self.events) + 2, 1)},{chosen})"
        return f"IF({count},{chosen},0)"

    def describe(self) -> str:
        event = tr(
            "“{name}” is “{label}” where there is a date in {columns}.",
            name=self.name,
            label=self.labels[1],
            columns=quoted_list(self.events),
        )
        if not self.competing:
            return event
        earlier = tr("An earlier date in {columns} competes.", columns=quoted_list(self.competing))
        return f"{event} {earlier}"

    def echoes(self, columns: Sequence[Column], others: Iterable[Column]) -> Iterator[Column]:
        """Those of `others` that are named after one of its dates, and say whether it is there."""
        for other in others:
            if any(saying_yes(other, dated) is not None for dated in columns[1:]):
                yield other


@dataclass(frozen=True)
class DatedTime(DatedEnd):
    """The length of follow-up, in days. A row whose follow-up ends before it starts has none."""

    start: str
    unit_name: str = ""  # in the language in which the step was made

    @property
    def inputs(self) -> tuple[str, ...]:
        return *super().inputs, self.start

    def derive(self, *columns: Column) -> Column:
        days = self.ends(columns)[0] - days_of(columns[-1])
        return self._numbers(np.where(days >= 0, days, np.nan), self.unit_name)

    def formula(self, *cells: str) -> str:
        count, first = self._first_in_sheet(cells)
        return f"IF({count},{first},{cells[0]})-{cells[-1]}"

    def describe(self) -> str:
        return tr(
            "“{name}” is the days from “{start}” to the first date in {columns} or, without one, "
            "to “{column}”.",
            name=self.name,
            start=self.start,
            columns=quoted_list((*self.events, *self.competing)),
            column=self.column,
        )

    def findings(
        self, columns: Sequence[Column], others: Iterable[Column], file_rows: np.ndarray
    ) -> Iterator[Finding]:
        """Dates that contradict each other or a yes/no column. A row numbered 0 is passed over."""
        last_seen, *dated, start = columns
        deaths = [each for each in dated if name_words(each.name) & DEATH_WORDS]
        living = [each for each in dated if each not in deaths]
        days = {each.name: days_of(each) for each in columns}
        impossible = [(start, each) for each in (*dated, last_seen)]
        impossible += [(each, death) for each in living for death in deaths]
        odd = [(each, last_seen) for each in living] + [(last_seen, death) for death in deaths]
        for kind, pairs in ((about_dates.OUT_OF_ORDER, impossible), (about_dates.ODD_ORDER, odd)):
            for first, second in pairs:
                if details := _named(days[second.name] < days[first.name], file_rows):
                    yield kind.found((first.name, second.name), details)
        for other in (each for each in others if not each.made_from):
            for each in dated:
                if (says := saying_yes(other, each)) is None:
                    continue
                differs = (says == np.isnan(each.values)) & ~np.isnan(other.values)
                if details := _named(differs, file_rows):
                    yield about_dates.DATE_DISAGREES.found((other.name, each.name), details)


def status_in_words(
    steps: tuple[S, ...], column: str, label: str, names: Mapping[str, str]
) -> tuple[S, ...]:
    """The steps for print. If dates make that column, it takes the user's label and names."""
    return tuple(
        replace(step, name=label or column, labels=tuple(names.get(x, x) for x in step.labels))
        if isinstance(step, DatedStatus) and step.name == column
        else step
        for step in steps
    )


def _named(rows: np.ndarray, file_rows: np.ndarray) -> dict[str, object]:
    numbers = file_rows[rows & (file_rows > 0)].tolist()
    return {"count": len(numbers), "file_rows": numbers[:_MOST_ROWS_NAMED]} if numbers else {}


def event_name(column: str) -> str:
    """What a column of dates is the date of: "Relapse", from "Date of relapse"."""
    words = re.split(r"[\s_.-]+|(?<=[a-z])(?=[A-Z])", re.sub(r"[(\[].*", "", column))
    name = " ".join(word for word in words if word and not name_words(word) & _DATE_WORDS)
    return name[:1].upper() + name[1:] or column


def saying_yes(column: Column, dated: Column) -> np.ndarray | None:
    """Rows: where a status column says that the dated event happened. None for any other column."""
    own, named = name_words(column.name), name_words(event_name(dated.name))
    alike = own & (named | _STATUS_WORDS) or (own & DEATH_WORDS and named & DEATH_WORDS)
    if not (alike and column.kind in ("number", "category") and 0 < column.distinct <= 5):
        return None
    codes, has_date = column.as_classes()[1] + 1, ~np.isnan(dated.values)
    means_yes = np.bincount(codes, has_date) > np.bincount(codes) / 2
    says = means_yes[codes]
    sides = (has_date, ~has_date)
    agrees = all(side.any() and (says == has_date)[side].mean() >= _AGREEMENT for side in sides)
    return says if agrees else None
