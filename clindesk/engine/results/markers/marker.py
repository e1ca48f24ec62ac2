"""One test or marker, on the rows that have it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.fitting.existing_scores import score_values, undecided
from clindesk.engine.metrics.auc_interval import auc_estimate
from clindesk.engine.metrics.cells import Cells, Rows
from clindesk.engine.metrics.influence import Ranking
from clindesk.engine.metrics.intervals import ALLOWANCE, Estimate, Sample
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.results.markers.picking import PICKED, Picker, Rule, aim_in_training
from clindesk.engine.results.markers.setting import Setting
from clindesk.tables.table import Table


@dataclass(frozen=True, eq=False)
class MarkerCutoff:
    """A value of the marker, and what it gives. A value that reaches it is positive."""

    rule: Rule
    value: float | None  # in its own units, or a category's rank; None if no value meets the rule
    cells: Cells
    undecided: int  # rows left out, as their cell is a limit that lies beyond this value


class Band(NamedTuple):
    """The values that reach one cut-off but not the next. None is an open end."""

    reached: float | None
    not_reached: float | None
    cells: Cells  # as if being in the band were a positive result


class Marker:
    """One test or marker. Its `values` are turned so that high means risk, and NaN if missing."""

    def __init__(self, table: Table, setting: Setting, score: ExistingScore) -> None:
        self.score, self.column, self.setting = score, table.column(score.column), setting
        self.values = score_values(table, setting.dataset, score)
        self.present = ~np.isnan(self.values)
        self.judged = self.present & setting.judged
        self.rows = setting.rows(self.judged)
        self.levels, place = np.unique(self.values[self.present], return_inverse=True)
        # For each row: its value's place, among the others and then the cases; last if missing.
        self.codes = np.full(len(self.values), 2 * len(self.levels))
        self.codes[self.present] = place + len(self.levels) * setting.is_case[self.present]

    @property
    def is_yes_no(self) -> bool:
        return len(self.levels) <= 2

    def turned(self, value: float) -> float:
        """A value from the marker's own units to those of `values`, or back."""
        return (-value if self.score.low_is_risk else value) + 0.0

    def tally(self, rows: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The weight of cases, and of the others, at each of `levels`. `weights` are of `rows`."""
        count = len(self.levels)
        held = np.bincount(self.codes[rows], weights, 2 * count + 1)
        return held[count:-1], held[:count]

    @cached_property
    def predictions(self) -> Predictions:
        """Its values as predictions, for metrics of rank alone."""
        return self.setting.ranked(self.values[None, self.judged], self.judged)

    @cached_property
    def auc(self) -> Estimate:
        ranking, places = Ranking(self.predictions, 1), self.codes[self.judged] % len(self.levels)
        ranking.tallies = [(places, *self.tally(self.judged, ranking.weights))]  # spares a sort
        return auc_estimate([ranking], Sample(self.predictions))

    def decided(self, *cutoffs: float | None) -> np.ndarray:
        """The judged rows whose side of each cut-off is known. None leaves no row in doubt."""
        rows = self.setting.dataset.rows
        unknown = [undecided(self.column, self.score, rows, c) for c in cutoffs if c is not None]
        return self.judged & ~np.any(unknown, axis=0)

    def can_cut(self, value: float) -> bool:
        return self.column.can_cut(value, not self.score.low_is_risk)

    @cached_property
    def usable(self) -> np.ndarray:
        """For each of `levels`: whether the laboratory's limits allow a cut-off there."""
        if not self.column.sides.size or self.score.order:
            return np.ones(len(self.levels), bool)
        sides = self.turned(1) * self.column.sides[self.setting.dataset.rows]
        milder, graver = (np.sort(self.values[self.present & s]) for s in (sides < 0, sides > 0))
        unknown = len(milder) - milder.searchsorted(self.levels) + graver.searchsorted(self.levels)
        return unknown <= self.column.spare_rows

    @cached_property
    def at_usable_level(self) -> np.ndarray:
        """For each row: whether its value could serve as a cut-off."""
        return np.isin(self.values, self.levels[self.usable])

    def _rows(self, rows: np.ndarray) -> Rows:
        return self.rows if np.array_equal(rows, self.judged) else self.setting.rows(rows)

    def at(self, value: float | None, rule: Rule = "typed") -> MarkerCutoff:
        bound, rows = np.inf if value is None else self.turned(value), self.decided(value)
        cells = Cells(self._rows(rows), self.values[rows] >= bound)
        return MarkerCutoff(rule, value, cells, int(self.judged.sum() - rows.sum()))

    @cached_property
    def picked(self) -> tuple[MarkerCutoff, ...]:
        """The cut-offs that the rules pick. A yes/no test has just one, so nothing is picked."""
        if self.is_yes_no:
            return (self.at(self.turned(float(self.levels[-1])), "youden"),)
        picker = Picker(*self.tally(self.judged, self.rows.weights), self.usable)
        places = (picker.youden(), picker.rule_out(), picker.rule_in())
        usable = np.append(self.usable, False)
        return tuple(
            self.at(self.turned(float(self.levels[at])) if usable[at] else None, rule)
            for rule, at in zip(PICKED, places, strict=True)
        )

    @cached_property
    def _bounds(self) -> np.ndarray:
        return np.append(self.levels, np.inf)

    def cutoffs(self, further: Iterable[float] = ()) -> list[MarkerCutoff]:
        """The usual one and the further ones that were typed, then those that are picked."""
        usual = () if self.score.cutoff is None else (self.score.cutoff,)
        return [
            *map(self.at, dict.fromkeys((*usual, *filter(self.can_cut, further)))),
            *self.picked,
        ]

    @cached_property
    def validated(self) -> dict[Rule, Cells]:
        """What each rule gives when it picks in the training folds and is tested on the rest."""
        setting = self.setting
        tested = self.present & (setting.splits.folds[0] >= 0)
        if self.is_yes_no or not tested.any():
            return {}
        sizes = setting.class_sizes(self.judged)
        flagged = np.zeros((len(PICKED), setting.splits.repeats, len(self.values)), bool)
        for fold in setting.folds:
            training = setting.class_sizes(fold.train[self.present[fold.train]])
            of_cases, of_others = map(aim_in_training, sizes, training)
            picker = Picker(*self.tally(fold.train, fold.weights), self.usable)
            places = [picker.youden(), picker.rule_out(of_cases), picker.rule_in(of_others)]
            flagged[:, fold.repeat, fold.test] = (
                self.values[fold.test] >= self._bounds[places, None]
            )
        found, whole = {}, setting.rows(tested)
        for cutoff, own in zip(self.picked, flagged, strict=True):
            kept = tested & self.decided(cutoff.value)
            rows = setting.rows(kept) if cutoff.undecided else whole
            found[cutoff.rule] = Cells(rows, own.compress(kept, axis=1), ALLOWANCE)
        return found

    def bands(self, cutoffs: Sequence[MarkerCutoff]) -> list[Band]:
        """The bands between two or more typed cut-offs, or else between rule-out and rule-in."""
        typed = [self.turned(c.value) for c in cutoffs if c.rule == "typed" and c.value is not None]
        if len(typed) > 1:
            bounds = sorted(typed)
        else:
            pair = (c.value for c in cutoffs if c.rule in ("rule-out", "rule-in"))
            bounds = [self.turned(value) for value in pair if value is not None]
            if len(bounds) < 2 or not self.levels[0] < bounds[0] < bounds[1]:
                return []
        decided = self.decided(*map(self.turned, bounds))
        rows, band = self._rows(decided), np.searchsorted(bounds, self.values[decided], "right")
        ends = pairwise([None, *map(self.turned, bounds), None])
        return [Band(*pair, Cells(rows, band == at)) for at, pair in enumerate(ends)]

    @property
    def positive_from(self) -> float | None:
        """The cut-off that makes it a yes/no test, if it is one or the user gave its usual one."""
        if self.score.cutoff is None and self.is_yes_no:
            return self.picked[0].value
        return self.score.cutoff
