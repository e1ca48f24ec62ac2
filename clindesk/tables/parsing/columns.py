"""One column's cells become a typed Column, with findings for whatever took a decision."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from clindesk.findings import Definition, Finding, about_cells
from clindesk.findings.definition import FEWEST_QUOTED
from clindesk.tables.cleaning.recipe import DateOrder
from clindesk.tables.parsing import words
from clindesk.tables.parsing.bands import by_their_numbers
from clindesk.tables.parsing.dates import date_from_number, parse_date, read_dates
from clindesk.tables.parsing.durations import are_times_of_day, minutes_text, read_minutes
from clindesk.tables.parsing.false_dates import numbers_behind
from clindesk.tables.parsing.kinds import (
    are_codes,
    are_open_bands,
    are_pressures,
    is_redcap_own,
    kind_of_codes,
    kind_of_text,
    may_be_days,
    may_identify,
    numbers_identify,
    vary_as_measurements,
)
from clindesk.tables.parsing.levels import encode, encode_numbers, unify_spellings
from clindesk.tables.parsing.numbers import HAS_DIGIT, parse_number, read_numbers
from clindesk.tables.parsing.units import letter_flags, stated_unit, with_degree_scale
from clindesk.tables.parsing.words import level_key, unit_key
from clindesk.tables.sheet import EXCEL_DAY_ONE, SheetColumn
from clindesk.tables.table import Column, Kind, number_label
from clindesk.text import Severity

_CELLS_SHOWN = 5
_IN_BRACKETS = re.compile(r"\[[^\W\d][^\d\[\]]{3,}\]")
_SHORT_CODE = re.compile("[A-Z]{2,3}")


@dataclass
class Settings:
    """What the recipe and the rest of the file say about reading one column."""

    kind: Kind | None = None
    decimal: str | None = None
    date_order: DateOrder | None = None
    missing: set[str] = field(default_factory=set)  # as level keys
    real: set[str] = field(default_factory=set)
    keep_spellings: bool = False
    spellings: tuple[str, ...] = ()
    unit: str = ""
    blank: str = ""  # what an empty cell stands for
    day_one: str = EXCEL_DAY_ONE
    in_redcap_export: bool = False


class ColumnReader:
    """Reads a column by its entries, the texts and then the stored numbers, each only once."""

    def __init__(
        self,
        name: str,
        cells: SheetColumn,
        rows: np.ndarray,
        file_rows: np.ndarray,
        settings: Settings,
        file_mark: Callable[[], str | None],
    ) -> None:
        self.name, self.file_rows, self.settings = name, file_rows, settings
        self.labelled, self.caption = cells.labelled, cells.caption
        self.level_order = cells.level_order
        self.findings: list[Finding] = []
        self.marks: set[str] = set()

        texts, codes = cells.texts(), cells.codes[rows]
        texts[0] = settings.blank
        counts = np.bincount(codes, minlength=len(texts) + len(cells.numbers))
        used = counts > 0
        self.texts = list(compress(texts, used.tolist()))
        self.stored = cells.numbers[used[len(texts) :]]
        self.entries = (used.cumsum() - 1)[codes]
        self.counts = counts[used]
        self.numbers = read_numbers(self._as_amounts(), self.stored, settings.decimal, file_mark)
        not_numbers = np.isnan(self.numbers.values).nonzero()[0].tolist()
        self.keys = {entry: level_key(self.text(entry)) for entry in not_numbers}
        self.absent = {entry for entry, key in self.keys.items() if not key}
        if settings.missing:
            self._apply_declared_missing()
        self.placeholders = self._placeholders()
        self.tokens = {
            entry
            for entry, key in self.keys.items()
            if (key in words.MISSING or entry in self.placeholders)
            and key not in settings.real
            and entry not in self.absent
        }

    def _placeholders(self) -> set[int]:
        """What an export wrote for no value: in brackets, where the real values have none."""
        marked = {at: key for at, key in self.keys.items() if key.startswith(words.OPENING_MARKS)}
        if not marked:
            return set()
        found = {at for at, key in marked.items() if words.is_placeholder(key)}
        bracketed = {at for at, key in marked.items() if _IN_BRACKETS.fullmatch(key)}
        has_bare_values = len(self.counts) > len(marked) + len(self.absent)
        return found | bracketed if has_bare_values else found

    def _as_amounts(self) -> list[str]:
        """The texts, with times such as 1:20 and false dates spelt as the numbers that they are."""
        kind = self.settings.kind
        if self.labelled or kind not in (None, "number"):
            return self.texts
        if days := numbers_behind(self.name, self.texts, self.settings.day_one):
            self._report(about_cells.DATES_AS_NUMBERS, days)
            # Never three decimals, which could be taken for thousands.
            return [
                f"{days[at]:.5f}".removesuffix(".00000") if at in days else text
                for at, text in enumerate(self.texts)
            ]
        minutes = read_minutes(self.texts)
        if not minutes:
            return self.texts
        if kind is None and are_times_of_day(list(minutes.values())):
            self.findings.append(about_cells.TIMES_OF_DAY.found((self.name,)))
            return self.texts
        self._report(about_cells.TIMES_AS_MINUTES, minutes)
        return [
            minutes_text(minutes[at]) if at in minutes else text
            for at, text in enumerate(self.texts)
        ]

    def text(self, entry: int) -> str:
        beyond = entry - len(self.texts)
        return self.texts[entry] if beyond < 0 else number_label(self.stored[beyond])

    @cached_property
    def others(self) -> list[int]:
        """The entries that are neither numbers nor any way of saying "missing"."""
        return [at for at in self.keys if at not in self.absent and at not in self.tokens]

    def read(self) -> Column:
        column = self._typed()
        return replace(column, caption=self.caption) if self.caption else column

    def _typed(self) -> Column:
        kind = self.settings.kind
        if kind == "empty":
            return Column(self.name, "empty", np.full(len(self.entries), np.nan))
        if kind == "number":
            return self._as_numbers()
        if kind is None and is_redcap_own(
            self.name, self.texts, self.numbers.values, self.settings.in_redcap_export
        ):
            self.findings.append(about_cells.REDCAP_COLUMN.found((self.name,)))
            return self._as_levels("text")
        if kind == "date" or (kind is None and self._holds_dates()):
            return self._as_dates()
        if self.labelled or not self._holds_numbers():
            return self._as_levels(kind or ("category" if self.labelled else None))
        if kind is None and self._holds_open_bands():
            self._report(about_cells.OPEN_BANDS, self.numbers.limits.keys() - self.absent)
            return self._as_levels("category", self.tokens)
        values = self.numbers.values[self.entries]
        present = values[~np.isnan(values)]
        if are_codes(self.name, self.texts, self.settings.unit):
            if kind is None and vary_as_measurements(self.name, present):
                self.findings.append(about_cells.PADDED_NUMBERS.found((self.name,)))
                return self._as_numbers()
            filled = len(self.entries) - self._cells(self.absent | self.tokens)
            distinct = len(self.counts) - len(self.absent | self.tokens)
            return self._as_levels(kind or kind_of_codes(self.name, distinct, filled), self.tokens)
        if kind is None and not numbers_identify(self.name, present):
            bare = not (self.numbers.units or self.settings.unit)
            if bare and may_be_days(present):
                self.findings.append(about_cells.POSSIBLE_DATES.found((self.name,)))
            elif bare and may_identify(self.name, present):
                self.findings.append(about_cells.POSSIBLE_IDENTIFIER.found((self.name,)))
            return self._as_numbers()
        self._report_doubtful_numbers()
        if self.others or self.numbers.limits or self.numbers.units:
            return self._as_levels(kind or "identifier", self.tokens)
        return Column(self.name, kind or "identifier", *encode_numbers(values))

    def _apply_declared_missing(self) -> None:
        codes = self.settings.missing
        keys = list(map(level_key, self.texts))
        spelt = np.array([key in codes for key in keys] + [False] * len(self.stored), bool)
        # A code that occurs as typed has the value it was read as: 9.999 may be 9999.
        typed = map(parse_number, codes.difference(keys))
        values = [number.value for number in typed if number and not number.limit]
        exact = np.ones(len(spelt), bool)
        exact[list(self.numbers.limits)] = False
        values += self.numbers.values[spelt & exact].tolist()
        declared = spelt | (exact & np.isin(self.numbers.values, values))
        self.numbers.values[declared] = np.nan
        self.absent.update(declared.nonzero()[0].tolist())
        self.keys.update(dict.fromkeys(self.absent, ""))

    def _cells(self, entries: Iterable[int]) -> int:
        return sum(map(self.counts.item, entries))

    def _holds_numbers(self) -> bool:
        readable = len(self.entries) - self._cells(self.keys)
        distinct = len(self.counts) - len(self.keys)
        # Bands such as <40 and ≥40 have no ordinary number among them.
        if distinct <= len(self.numbers.limits.keys() - self.absent) or self.settings.real:
            return False
        if not self.others:
            return True
        unreadable = self._cells(self.others)
        if distinct > 10:
            return readable > unreadable or len({self.keys[at] for at in self.others}) <= 3
        # Grades such as 4a or 3+, and bands such as 1-5, make the numbers beside them categories.
        graded = self._cells(at for at in self.others if self.keys[at][0].isdigit())
        return graded < 2 and (readable >= 4 * unreadable or unreadable == 1 < readable)

    def _holds_open_bands(self) -> bool:
        limits = list(self.numbers.limits.keys() - self.absent)
        if not limits:
            return False
        exact = np.delete(self.numbers.values, [*limits, *self.keys])
        readable = len(self.entries) - self._cells(self.keys)
        return are_open_bands(exact, self.numbers.values[limits], readable)

    def _holds_dates(self) -> bool:
        if self.labelled:
            return False
        if self.others:
            sample = [self.text(at) for at in self.others[:: len(self.others) // 20 + 1]]
            if not any(any(parse_date(text)) for text in filter(HAS_DIGIT, sample)):
                return False
            dated = self._cells(at for at in self.others if any(parse_date(self.text(at))))
            return 2 * dated > len(self.entries) - self._cells(self.absent | self.tokens)
        values = self.numbers.values[~np.isnan(self.numbers.values)]
        if not len(values) or values[0] < 5000:
            return False
        named = words.name_words(self.name) & words.DATE_WORDS
        spelt_out = len(values) > 4 and values.min() > 1e7
        return bool(named or spelt_out) and all(map(date_from_number, values.tolist()))

    def _rows_of(self, entries: Iterable[int]) -> np.ndarray:
        wanted = np.zeros(len(self.counts), bool)
        wanted[list(entries)] = True
        return wanted[self.entries].nonzero()[0]

    def _report(
        self,
        what: Definition,
        entries: Iterable[int],
        severity: Severity | None = None,
        **more: Any,
    ) -> None:
        """A finding that shows the first cells holding these entries, if there are any."""
        entries = list(entries)
        if entries:
            rows = self._rows_of(entries)
            details = {
                "count": len(rows),
                "rows": self.file_rows[rows[:_CELLS_SHOWN]].tolist(),
                "cells": [self.text(at)[:60] for at in self.entries[rows[:_CELLS_SHOWN]].tolist()],
            }
            self.findings.append(what.found((self.name,), details | more, severity))

    def _report_codes(self, what: Definition, entries: Iterable[int]) -> None:
        entries = list(entries)
        if entries:
            # Whatever is in brackets counts as missing, and it may be a remark on one patient.
            rare = [self.text(at) for at in entries if self._is_a_remark(at)]
            more = {"rare_codes": rare} if rare else {}
            self._report(what, entries, None, codes=sorted(set(map(self.text, entries))), **more)

    def _is_a_remark(self, entry: int) -> bool:
        return self.counts[entry] < FEWEST_QUOTED and not words.says_missing(self.keys[entry])

    def _with_unreadable(self, column: Column, entries: list[int]) -> Column:
        if not entries:
            return column
        rows = self._rows_of(entries)
        texts = tuple(map(self.text, self.entries[rows].tolist()))
        return replace(column, unreadable_rows=rows, unreadable_texts=texts)

    def _report_doubtful_numbers(self) -> None:
        doubtful = [at for at in self.numbers.doubtful if at not in self.absent]
        self._report(about_cells.AMBIGUOUS_NUMBER, doubtful, mark=self.numbers.guess)

    def _as_numbers(self) -> Column:
        self.marks = self.numbers.marks
        unit, foreign = self._settle_units()
        self.numbers.values[foreign] = np.nan
        limits = self.numbers.limits.keys() - self.absent - set(foreign)
        self._report_doubtful_numbers()
        self._report(about_cells.DETECTION_LIMIT, limits)
        self._report_codes(about_cells.MISSING_CODES, self.tokens)
        if self.others:
            codes = sorted(set(map(self.text, self.others)))[:20]
            self._report(about_cells.UNREADABLE_NUMBERS, self.others, codes=codes)
        column = Column(self.name, "number", self.numbers.values[self.entries], unit=unit)
        if limits:
            sides = np.zeros(len(self.counts), np.int8)
            sides[list(limits)] = [self.numbers.limits[at] for at in limits]
            column = replace(column, sides=sides[self.entries])
        return self._with_unreadable(column, self.others + foreign)

    def _settle_units(self) -> tuple[str, list[int]]:
        """The column's unit, and the entries that are in another."""
        if not (self.numbers.units or self.numbers.flagged):
            return self.settings.unit, []
        units = {at: unit for at, unit in self.numbers.units.items() if at not in self.absent}
        stated = stated_unit(self.name, self.settings.unit)
        letters = letter_flags(units, stated, len(self.counts) - len(self.keys))
        # With one letter and no unit to go by, it could yet be hours or litres.
        unsure = len({units.pop(at) for at in letters}) == 1 and not stated
        flagged = {*self.numbers.flagged, *letters} - self.absent
        self._report(about_cells.LABORATORY_FLAGS, flagged, "warning" if unsure else None)
        if not units:
            return self.settings.unit, []
        units = with_degree_scale(units, stated)
        tally: Counter[str] = Counter()
        for at, unit in units.items():
            tally[unit] += self.counts[at]
        unit = stated or min(tally, key=lambda unit: (-tally[unit], unit))
        foreign = [at for at in units if unit_key(units[at]) != unit_key(unit)]
        self._report(about_cells.MIXED_UNITS, foreign, unit=unit)
        if unit == "%" and len(self.stored) and abs(self.stored).max() <= 1:
            # A spreadsheet stores 45% as 0.45, but keeps <5% as text.
            self.numbers.values[len(self.texts) :] *= 100
            self._report(about_cells.STORED_PERCENTAGES, units)
        elif not stated and len(units) < len(self.counts) - len(self.keys):
            self._report(about_cells.PARTIAL_UNIT, units.keys() - set(foreign), unit=unit)
        return unit, foreign

    def _as_dates(self) -> Column:
        of_birth = bool(words.name_words(self.name) & words.BIRTH_WORDS)
        dates = read_dates(self.texts, self.settings.date_order, of_birth)
        if years := dates.inferred_years:
            details = {"first": years[0], "last": years[-1]}
            self.findings.append(about_cells.TWO_DIGIT_YEARS.found((self.name,), details))
        labels = dates.labels + [""] * len(self.stored)
        counted = (~np.isnan(self.numbers.values)).nonzero()[0].tolist()
        for at in counted:
            labels[at] = date_from_number(float(self.numbers.values[at]))
        for at in self.absent:
            labels[at] = ""
        unreadable = [at for at in self.others + counted if not labels[at]]
        self._report(about_cells.AMBIGUOUS_DATE, dates.doubtful, order=dates.order)
        self._report(about_cells.SWAPPED_DATES, dates.restored, order=dates.order)
        self._report(about_cells.NUMBERS_AS_DATES, (at for at in counted if labels[at]))
        self._report(about_cells.UNREADABLE_DATES, unreadable)
        self._report_codes(about_cells.MISSING_CODES, self.tokens)
        levels, positions = encode(labels, order=None)
        column = Column(self.name, "date", positions[self.entries], levels)
        return self._with_unreadable(column, unreadable)

    def _missing_among_categories(self) -> set[int]:
        """The missing entries. NA is a category among DA and AD, as is a dash beside a plus."""
        rest = {self.text(at) for at in self.others}
        yes_or_no = any(level_key(text) in words.SYNONYMS[0] | words.SYNONYMS[1] for text in rest)
        coded = not yes_or_no and 2 in map(len, rest) and all(map(_SHORT_CODE.fullmatch, rest))
        signed = any(text.startswith("+") for text in rest)
        missing = {at for at in self.tokens if self.keys[at] in words.SURELY_MISSING}
        missing |= self.tokens & self.placeholders
        unsure = {at for at in self.tokens if self.keys[at] in words.PROBABLY_MISSING}
        dashes = {at for at in unsure if self.keys[at] in words.DASHES}
        kept = {at for at in unsure if coded and self.text(at).isupper()}
        self._report_codes(about_cells.CODE_KEPT, kept)
        missing |= unsure - kept - (dashes if signed else set())
        self._report_codes(
            about_cells.CODE_OR_CATEGORY if rest else about_cells.MISSING_CODES, missing
        )
        return missing

    def _as_levels(self, kind: Kind | None, missing: set[int] | None = None) -> Column:
        labels = self.texts + [number_label(value) for value in self.stored.tolist()]
        if missing is None:
            missing = self._missing_among_categories() if self.tokens else set()
        for at in missing | self.absent:
            labels[at] = ""
        merged: dict[str, list[str]] = {}
        if not self.settings.keep_spellings:
            labels, merged = unify_spellings(labels, self.counts, self.settings.spellings)
        levels, positions = encode(labels)
        if kind is None:
            filled = len(self.entries) - self._cells(missing | self.absent)
            kind = kind_of_text(self.name, levels, filled) if levels else "empty"
            self._report_mixture(kind, filled)
            if kind == "text" and are_pressures(levels):
                self._report(about_cells.BLOOD_PRESSURE, self.others)
        if merged and kind != "text":
            groups = [[level, *merged[level]] for level in levels if level in merged][:20]
            self.findings.append(
                about_cells.MERGED_SPELLINGS.found((self.name,), {"groups": groups})
            )
        ordered = False
        if kind == "category":
            in_order, ordered = self._in_order(levels)
            if tuple(in_order) != levels:
                place = {level: at for at, level in enumerate(in_order)}
                levels, positions = encode(labels, place.get)
        return Column(self.name, kind, positions[self.entries], levels, ordered=ordered)

    def _in_order(self, levels: tuple[str, ...]) -> tuple[list[str], bool]:
        """The levels as the file's codes or their own numbers run, and whether that is an order."""
        if not self.level_order:
            return by_their_numbers(levels)
        place = {level_key(label): at for at, label in enumerate(self.level_order)}
        return sorted(levels, key=lambda level: place.get(level_key(level), len(place))), True

    def _report_mixture(self, kind: Kind, filled: int) -> None:
        plain = len(self.counts) - len(self.keys) - len(self.numbers.limits)
        if kind != "identifier" and plain >= 5:
            readable = len(self.entries) - self._cells(self.keys)
            if 4 * readable >= filled:
                self._report(about_cells.MIXED_COLUMN, self.others)
