"""Predictors that give the outcome away: by their values, or by being empty."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clindesk.engine.checks.strength import auc_error, emptiness, strengths
from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.roles import Roles
from clindesk.findings import Finding
from clindesk.findings.about_setup import OUTCOME_LEAK
from clindesk.tables.parsing.words import name_words
from clindesk.tables.table import Table
from clindesk.text import Severity

# The share of guessing's errors that one predictor must put right, for a serious finding and for
# a warning. Strong honest markers (tumour size in the breast cancer table) stay just under 0.8.
# Being empty is no marker at all, so less is asked of it.
_SETTLED = {"values": (0.9, 0.82), "emptiness": (0.75, 0.5)}
# A rule can single out a rare class and still put right few of guessing's errors. It is judged by
# its sensitivity less its false-alarm rate (Youden's index), with one imagined miss against luck.
_RARE = 0.25
_SINGLED_OUT = (0.95, 0.9)
_MEASUREMENT_AUC, _FEW_VALUES_AUC = 0.9, 0.85
_EMPTINESS_AUC = 0.72
_OUTSTANDING, _LEAD = 0.07, 0.1  # of AUC: so much less will do for one that leads all by so much
_MOST_STRONG = 3  # where more are that strong, the outcome is simply easy to tell
_AFTERWARDS = frozenset(
    "after post postop postoperative discharge discharged final autopsy death died dead outcome "
    "subsequent later los dopo postoperatorio postoperatoria dimissione decesso esito".split()
)
_BEFOREHAND = frozenset(
    "prior previous past history hx family baseline pre before risk score menopausal pregresso "
    "pregressa precedente familiare rischio".split()
)
_VAGUE = frozenset("status stato class classe group type days months years year binary".split())
_BY_CHANCE = 0.01  # of any one predictor in the table doing so by luck


def derived_from_outcome(table: Table, roles: Roles) -> Iterator[Finding]:
    """Predictors made from the outcome: however weak, they cannot be known beforehand."""
    # Not the time's own sources: age, too, is worked out from the date of entry.
    related = {*table.column(roles.outcome).lineage, roles.time}
    for column in map(table.column, roles.predictors):
        if column.made_from and column.name != roles.outcome and column.lineage & related:
            yield OUTCOME_LEAK.found((column.name,), {"by": "derivation"})


def leaks(dataset: Dataset) -> Iterator[Finding]:
    """Predictors for which guessing the commonest class at each value is nearly perfect.

    A number is cut at its best threshold, or taken value by value where it has few.
    """
    for start in range(0, len(dataset.predictors), 64):
        block = np.ascontiguousarray(dataset.x[:, start : start + 64].T)
        tally = _Tally.of(block, dataset)
        singled_out = _singled_out(tally, dataset).tolist()
        for offset, errors in enumerate(_errors(tally, dataset).tolist()):
            predictor = dataset.predictors[start + offset]
            by_cut, by_value, values, by_emptiness = errors
            rules = [("emptiness", by_emptiness, 2)]
            rules += [("values", by_value, values)] if values <= dataset.patient_count / 4 else []
            rules += [("values", by_cut, 2)] if not predictor.levels else []
            found = [(_severity(dataset, *rule), rule[0]) for rule in rules]
            at_cut, by_level, when_empty = singled_out[offset]
            index = max(when_empty, by_level, 0 if predictor.levels else at_cut)
            way = "emptiness" if _rare_severity(dataset, when_empty) else "values"
            found.insert(0, (_rare_severity(dataset, index), way))
            for severity in ("serious", "warning"):
                if by := next((by for level, by in found if level == severity), None):
                    own_sign = dataset.target.is_multiclass and not any(one[0] for one in found[1:])
                    details = {"by": by} | (
                        {"own_sign": True} if own_sign and by == "values" else {}
                    )
                    yield OUTCOME_LEAK.found((predictor.name,), details, severity)
                    break


def suspiciously_strong(dataset: Dataset) -> Iterator[Finding]:
    """Predictors that are far stronger alone than the rest, or strong and named like hindsight."""
    if dataset.target.is_multiclass:
        return
    aucs, sides = strengths(dataset), dataset.patients_by_class[::-1].tolist()
    alone = (aucs >= _FEW_VALUES_AUC).sum() <= _MOST_STRONG
    by_luck = auc_error(0.5, *sides)
    # In a column of ticks, being empty is a value like any other.
    is_tick = np.fmin.reduce(dataset.x, axis=0) == np.fmax.reduce(dataset.x, axis=0)
    when_empty = emptiness(dataset)
    aucs, when_empty = np.where(is_tick, when_empty, aucs), np.where(is_tick, 0.5, when_empty)
    for at in np.flatnonzero(when_empty > max(_EMPTINESS_AUC, 0.5 + 4 * by_luck)):
        yield OUTCOME_LEAK.found((dataset.predictors[at].name,), {"by": "emptiness"}, "warning")
    second = np.sort(aucs)[-2] if len(aucs) > _MOST_STRONG else 1.0
    for at in np.flatnonzero(aucs > max(0.55, 0.5 + 2 * by_luck)):
        predictor, auc = dataset.predictors[at], float(aucs[at])
        few_values = predictor.levels or predictor.two_values or is_tick[at]
        least = _FEW_VALUES_AUC if few_values else _MEASUREMENT_AUC
        least -= _OUTSTANDING * (auc - second >= _LEAD)
        is_clear = auc - 2 * auc_error(auc, *sides) > least - 0.07 and auc > 0.5 + 3 * by_luck
        if alone and auc >= least and is_clear:
            yield OUTCOME_LEAK.found((predictor.name,), {"by": "values"}, "warning")
        elif _is_named_like_hindsight(predictor.name, dataset.target.column):
            yield OUTCOME_LEAK.found((predictor.name,), {"by": "name"}, "warning")


def _is_named_like_hindsight(name: str, outcome: str) -> bool:
    words = name_words(name)
    of_the_outcome = {word for word in name_words(outcome) if len(word) > 3} - _VAGUE
    return bool(words & (_AFTERWARDS | of_the_outcome)) and not words & _BEFOREHAND


def _rare_severity(dataset: Dataset, index: float) -> Severity | None:
    """How grave it is to single out a rare class. One diagnosis of many may have its own sign."""
    serious, warning = _SINGLED_OUT
    if index < warning:
        return None
    return "serious" if index >= serious and not dataset.target.is_multiclass else "warning"


def _severity(dataset: Dataset, by: str, errors: int, guesses: int) -> Severity | None:
    rows, counts = len(dataset), dataset.target.counts.tolist()
    settled = 1 - errors / (rows - max(counts))
    serious, warning = _SETTLED[by]
    if settled < warning:
        return None
    # Of all the ways to arrange the outcomes, how few would such a rule have fitted as well?
    arrangements = math.lgamma(rows + 1) - sum(math.lgamma(count + 1) for count in counts)
    misplaced = math.lgamma(rows + 1) - math.lgamma(errors + 1) - math.lgamma(rows - errors + 1)
    fitted = guesses * math.log(len(counts)) + misplaced
    if arrangements - fitted < math.log(len(dataset.predictors) / _BY_CHANCE):
        return None
    return "serious" if settled >= serious else "warning"


class _Tally(NamedTuple):
    """Rows by class. The distinct values of all the predictors lie end to end, empty cells last."""

    below: np.ndarray  # classes × values: at or below that value
    within: np.ndarray  # classes × values: at that value
    missing: np.ndarray  # classes × predictors
    starts: np.ndarray  # predictors: where each one's values begin

    @classmethod
    def of(cls, block: np.ndarray, dataset: Dataset) -> "_Tally":
        """The tally of `block`, which is predictors × rows."""
        classes = range(len(dataset.target.classes))
        order = np.argsort(block, axis=1)
        values, outcome = np.take_along_axis(block, order, axis=1), dataset.target.outcome[order]
        empty = np.isnan(values)
        values[empty] = np.inf
        last = np.ones(values.shape, dtype=bool)  # of a run of equal values
        last[:, :-1] = values[:, 1:] != values[:, :-1]
        predictor, end = np.nonzero(last)
        below = np.array([np.cumsum(outcome == k, axis=1)[predictor, end] for k in classes])
        starts = np.flatnonzero(np.diff(predictor, prepend=-1))
        within = np.diff(below, axis=1, prepend=0)
        within[:, starts] = below[:, starts]
        missing = np.array([(empty & (outcome == k)).sum(axis=1) for k in classes])
        return cls(below, within, missing, starts)

    @property
    def values(self) -> np.ndarray:
        """How many each predictor has."""
        return np.diff(self.starts, append=self.below.shape[1])


def _errors(tally: _Tally, dataset: Dataset) -> np.ndarray:
    """Predictors × (errors at the best cut, errors by value, values, errors by emptiness)."""
    rows, counts = len(dataset), dataset.target.counts
    below, within, missing, starts = tally
    by_cut = below.max(axis=0) + (counts[:, None] - below).max(axis=0)
    return np.column_stack(
        [
            rows - np.maximum.reduceat(by_cut, starts),
            rows - np.add.reduceat(within.max(axis=0), starts),
            tally.values,
            rows - missing.max(axis=0) - (counts[:, None] - missing).max(axis=0),
        ]
    )


def _singled_out(tally: _Tally, dataset: Dataset) -> np.ndarray:
    """Predictors × (at the best cut, by value, by emptiness): the highest index of a rare class."""
    rows, counts = len(dataset), dataset.target.counts
    best = np.zeros((len(tally.starts), 3))
    for k in np.flatnonzero(counts < _RARE * rows):
        below, within, missing = (
            np.abs(part[k] / counts[k] - (part.sum(axis=0) - part[k]) / (rows - counts[k]))
            for part in (tally.below, tally.within, tally.missing)
        )
        patients = dataset.patients_by_class[k]
        by_value = np.add.reduceat(within, tally.starts) / 2 * (tally.values <= patients / 4)
        indices = np.column_stack([np.maximum.reduceat(below, tally.starts), by_value, missing])
        best = np.maximum(best, indices - 1 / (patients + 1))
    return best
