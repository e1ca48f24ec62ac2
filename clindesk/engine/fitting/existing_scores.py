"""An existing score, judged on the classifiers' folds and on the rows that have it."""

import math

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.personal import quotable
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.data.target import find_class
from clindesk.engine.fitting.evaluation import by_row
from clindesk.engine.fitting.sigmoid import fit_sigmoid
from clindesk.engine.resampling.splits import Splits
from clindesk.engine.spec.scores import category_order, check_cutoff
from clindesk.tables.parsing.numbers import parse_number, typed_value
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, mark, quoted_list


def score_values(table: Table, dataset: Dataset, existing: ExistingScore) -> np.ndarray:
    """An existing score in each row, turned so that high values mean risk. NaN where missing."""
    return turned_values(table.column(existing.column), existing, dataset.rows)


def turned_values(column: Column, existing: ExistingScore, rows: np.ndarray) -> np.ndarray:
    """`score_values` for those rows of any table's column."""
    values = column.values[rows]
    if existing.order:
        ranks = np.full(len(column.levels) + 1, np.nan)
        ranks[list(existing.order)] = range(len(existing.order))
        values = ranks[np.nan_to_num(values, nan=-1).astype(int)]
    turn = -1 if existing.low_is_risk else 1
    values = turn * values
    if column.sides.size and not (existing.order or existing.is_risk):
        # <0.02 and >50 were read as 0.02 and 50. The milder becomes a number that can be printed.
        sides = turn * column.sides[rows]
        milder = np.round(values - 10.0**-column.decimals, column.decimals)
        values = np.where(sides == -1, milder, turn * column.beside_limits[rows])
    return values


def undecided(
    column: Column, existing: ExistingScore, rows: np.ndarray, cutoff: float
) -> np.ndarray:
    """For those rows: whether the cell, such as <0.6, could lie on either side of the cut-off."""
    return column.straddles(cutoff, not existing.low_is_risk)[rows]


def strict_limit(column: Column, cutoff: float, low_is_risk: bool) -> float | None:
    """The 50 of a cut-off like “>50”, which is kept as the very next float. None for any other."""
    limit = math.nextafter(cutoff, math.inf if low_is_risk else -math.inf)
    is_strict = cutoff != 0 and limit == float(f"{limit:.12g}") and cutoff not in column.values
    return limit if is_strict else None


def _number_cutoff(column: Column, text: str, low_is_risk: bool) -> float:
    """The mildest float that is positive, so that “<35” holds whatever values are added later."""
    value, number = typed_value(text, column.name, column.unit), parse_number(text)
    if not (number and number.limit):
        return value
    if (number.limit[0] in "<≤") != low_is_risk:
        raise InputError(
            mark(
                "The sign in “{text}” runs against the direction of “{column}”. Change the "
                "direction, or type just the value from which the test is positive."
            ),
            text=text,
            column=column.name,
        )
    if number.limit not in ("<", ">"):
        return value
    return math.nextafter(value, -math.inf if low_is_risk else math.inf)


def read_cutoff(column: Column, text: str, low_is_risk: bool) -> float:
    """A typed number in the column's own units, or the rank of a typed category."""
    if column.kind != "category":
        cutoff = _number_cutoff(column, text, low_is_risk)
        check_cutoff(column, cutoff, low_is_risk)
        return cutoff
    names = tuple(column.levels[at] for at in category_order(column))
    if (rank := find_class(names, text.strip())) is None:
        raise InputError(
            mark("“{column}” has no category “{name}”. Choose among {names}."),
            column=column.name,
            name=text,
            names=quoted_list(quotable(column), 20),
        )
    return float(rank)


def check_tested(table: Table, dataset: Dataset, splits: Splits, existing: ExistingScore) -> None:
    """Raises `InputError` if the score could meet the classifiers on no row."""
    if np.isnan(score_values(table, dataset, existing)[splits.tested]).all():
        raise InputError(
            mark("“{column}” is empty for every tested patient. Cross-validate, or leave it out."),
            column=existing.column,
        )


def in_per_cent(values: np.ndarray) -> bool:
    """Whether a column of risks runs to 100 rather than to 1."""
    return bool(np.nanmax(values) > 1)


def reaches_cutoff(values: np.ndarray, existing: ExistingScore, cutoff: float) -> np.ndarray:
    """Whether `score_values` are at or above the cut-off; at or below, if low values mean risk."""
    return values >= (-cutoff if existing.low_is_risk else cutoff)


def score_risks(
    table: Table, dataset: Dataset, splits: Splits, existing: ExistingScore
) -> np.ndarray:
    """Repeats × tested rows × (rest, class to detect).

    A risk stays as it is. Any other score is mapped to risks in the training folds.
    """
    values = score_values(table, dataset, existing)
    has_it = ~np.isnan(values)
    complete = np.where(has_it, values, np.nanmedian(values))  # stand-ins, which are never judged
    if existing.is_risk:
        risk = complete[splits.tested] / (100 if in_per_cent(values) else 1)
        return np.tile(np.column_stack([1 - risk, risk]), (splits.repeats, 1, 1))
    is_case = dataset.target.is_case.astype(int)
    decisions = np.column_stack([-complete, complete])
    fold_risks = []
    for repeat, number in splits.positions():
        fold = splits.fold(repeat, number, dataset.target.outcome)
        train = fold.train[has_it[fold.train]] if has_it[fold.train].any() else fold.train
        sigmoid = fit_sigmoid(
            decisions[train], is_case[train], dataset.target.outcomes[train].weights
        )
        fold_risks.append(sigmoid.risks(decisions[fold.test]))
    return by_row(splits, fold_risks)
