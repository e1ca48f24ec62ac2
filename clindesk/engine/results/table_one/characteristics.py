"""Table 1: what the patients of a run were like, in all and in groups."""

import math
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.small_counts import allows_quartiles, withheld
from clindesk.engine.data.spread import deviation
from clindesk.engine.results.reporting import TableOne
from clindesk.engine.results.result import Result
from clindesk.engine.results.subgroups import levels, pooled_levels
from clindesk.engine.results.table_one import differences
from clindesk.engine.results.table_one.differences import GroupTest
from clindesk.tables.table import Column
from clindesk.text import tr

MOST_GROUPS = 8


@dataclass(frozen=True, eq=False)
class Characteristic:
    """A line of Table 1: of all, then each group. A figure that could single someone out is NaN."""

    column: Column
    missing: int
    levels: tuple[str, ...]  # empty for a measurement
    # A measurement: sets × (mean, SD, lower quartile, median, upper quartile).
    # A category: sets × levels × (count, share of the known values).
    figures: np.ndarray
    difference: float  # standardised
    test: GroupTest | None


class Groups:
    """The analysed rows, shared out by the outcome or another column.

    A patient with several rows counts once, unless some patient has rows in two groups.
    """

    def __init__(self, result: Result, wanted: TableOne) -> None:
        dataset, self.wanted = result.dataset, wanted
        self._rows, self._patients = dataset.rows, dataset.patients
        self._centre = result.plan.roles.centre
        self.column, self.names, numbers = _grouping(result, wanted)
        first = np.unique(self._patients, return_index=True)[1]
        self.counts_patients = bool((numbers[first][self._patients] == numbers).all())
        self._merged = self.counts_patients and len(first) < len(numbers)
        if self._merged:
            self._units, self._numbers = np.arange(len(first)), numbers[first]
        else:
            self._units, self._numbers = self._patients, numbers
        unplaced = np.isnan(self.column.values[self._rows] if self.column else numbers)
        # Those of whom nobody knows the group are described, but compared with no one.
        self._compared = ~unplaced[first] if self._merged else ~unplaced
        everyone = np.ones(len(self._numbers), bool)
        self._sets = [everyone, *(self._numbers == at for at in range(len(self.names)))]

    @property
    def sizes(self) -> list[int]:
        """How many rows there are in all, and then in each group."""
        return [int(inside.sum()) for inside in self._sets]

    def describe(self, column: Column) -> Characteristic:
        values = column.values[self._rows]
        known = ~np.isnan(values)
        if not known.any() or (column.kind == "number" and len(np.unique(values[known])) > 2):
            return self._measurement(column, values)
        return self._category(column, known)

    def _measurement(self, column: Column, values: np.ndarray) -> Characteristic:
        if self._merged:
            sums = np.bincount(self._patients, np.nan_to_num(values))
            counts = np.bincount(self._patients, ~np.isnan(values))
            values = sums / np.where(counts, counts, np.nan)
        known = ~np.isnan(values)
        figures = np.full((len(self._sets), 5), np.nan)
        for at, inside in enumerate(self._sets):
            if allows_quartiles(self._units[inside & known]):
                own = values[inside & known]
                figures[at] = (
                    own.mean(),
                    deviation(own, ddof=1),
                    *np.quantile(own, (0.25, 0.5, 0.75)),
                )
        shown = np.isfinite(figures[1:, 0])
        if np.count_nonzero(~shown) == 1:
            figures[0, :2] = np.nan  # or the hidden group's mean would follow from the others
        compared = self._compare(values[:, None], known, False) if shown.sum() > 1 else None
        return Characteristic(column, int((~known).sum()), (), figures, *compared or _NOTHING)

    def _category(self, column: Column, known: np.ndarray) -> Characteristic:
        found = levels(column, self._rows[known], self._patients[known], self._centre)
        members = np.zeros((len(known), len(found)), bool)
        members[known] = np.transpose([has for _, has in found])
        level_of = np.where(known, members.argmax(axis=1), -1)
        hidden = np.isin(np.arange(len(found)), withheld(level_of, self._patients))
        if self._merged:
            # A tie goes to the patient's first value, or it would always favour the first level.
            votes, rows = members.astype(float), np.flatnonzero(known)
            votes[rows[np.unique(self._patients[rows], return_index=True)[1]]] *= 1.5
            tallies = np.column_stack([np.bincount(self._patients, own) for own in votes.T])
            members = (tallies.argmax(axis=1)[:, None] == np.arange(len(found))) & (tallies > 0)
        known = members.sum(axis=1) > 0
        counts = np.array([members[inside].sum(axis=0) for inside in self._sets], float)
        totals = counts.sum(axis=1, keepdims=True)
        figures = np.stack([counts, counts / np.where(totals, totals, np.nan)], axis=-1)
        figures[1:, hidden] = np.nan
        compared = _NOTHING if hidden.all() else self._compare(members, known, True)
        names = tuple(name for name, _ in found)
        return Characteristic(column, int((~known).sum()), names, figures, *compared)

    def _compare(
        self, columns: np.ndarray, known: np.ndarray, shares: bool
    ) -> tuple[float, GroupTest | None]:
        rows = known & self._compared
        columns, groups = columns[rows], np.unique(self._numbers[rows], return_inverse=True)[1]
        if not groups.any() or (columns == columns[0]).all():
            return _NOTHING
        columns = columns[:, columns.any(axis=0)]
        if not shares:  # no comparison depends on the unit, but squares in a tiny one would vanish
            columns = np.ldexp(columns, -np.frexp(np.abs(columns).max())[1])
        free = columns[:, 1:] if shares else columns
        difference = differences.standardised_difference(free, groups, shares)
        if not self.wanted.p_values:
            return difference, None
        if not self.counts_patients:
            ranked = not (shares or self.wanted.means)
            free = differences.mid_ranks(free[:, 0])[:, None] if ranked else free
            return difference, differences.compare_clustered(free, groups, self._units[rows])
        if shares:
            return difference, differences.compare_shares(columns, groups)
        test = differences.compare_means if self.wanted.means else differences.compare_ranks
        return difference, test(columns[:, 0], groups)


_NOTHING = (math.nan, None)


def _grouping(
    result: Result, wanted: TableOne
) -> tuple[Column | None, tuple[str, ...], np.ndarray]:
    """The column that makes the groups if one does, their names, and each row's group.

    With follow-up there are none by default: who is censored says nothing about the patients.
    """
    dataset, target = result.dataset, result.target
    if wanted.by_test_set and result.plan.validation.scheme.one_test_set:
        tested = np.isin(np.arange(len(dataset)), result.splits.tested)
        return None, (tr("Training"), tr("Test")), tested.astype(int)
    if target.timing and not wanted.by:
        return None, (), np.zeros(len(dataset), int)
    column = result.table.column(wanted.by or target.column)
    if column.name == target.column and not target.timing:
        return column, target.classes, target.outcome
    found = pooled_levels(column, dataset.rows, dataset.patients, result.plan.roles.centre)
    numbers = np.argmax([inside for _, inside in found], axis=0)
    return column, tuple(name for name, _ in found), numbers


def can_group(column: Column | None) -> bool:
    """A category with few enough levels to head a table's columns, or a number, cut into bands."""
    if column is None or column.kind not in ("number", "category"):
        return False
    most = math.inf if column.kind == "number" else MOST_GROUPS
    return 2 <= column.distinct <= most
