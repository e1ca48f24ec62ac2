"""Checks that a column can serve as a test, marker or existing score."""

from dataclasses import replace

import numpy as np

from clindesk.engine.data.category_order import rising_order
from clindesk.engine.data.dataset import Dataset, build_dataset
from clindesk.engine.data.missing import MEDIAN
from clindesk.engine.data.roles import ExistingScore, Roles
from clindesk.engine.spec.plan import Plan
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, compact, mark


def can_be_score(column: Column) -> bool:
    return column.kind in ("number", "category")


def category_order(column: Column) -> tuple[int, ...]:
    """Positions in its levels, the lowest first. Raises `InputError` if only the user can say."""
    order = rising_order(column)
    if order is None:
        raise InputError(
            mark(
                "The categories of “{column}” have no evident order, which a test or score needs. "
                "Order them with “Name the categories…” on the Data page, or with --order."
            ),
            column=column.name,
        )
    return order


def check_cutoff(column: Column, cutoff: float, low_is_risk: bool) -> None:
    """Raises `InputError` if laboratory limits leave too many results without a side."""
    if column.can_cut(cutoff, not low_is_risk):
        return
    unknown = np.flatnonzero(column.straddles(cutoff, not low_is_risk))
    farthest = unknown[np.abs(column.values[unknown] - cutoff).argmax()]
    sign = {-2: "≤", -1: "<", 1: ">", 2: "≥"}[int(column.sides[farthest])]
    limit = compact(column.values[farthest], 12)
    strict = {("≥", True): "<", ("≤", False): ">"}.get((sign, low_is_risk), "")
    raise InputError(
        mark(
            "“{column}” cannot be cut at {cutoff}: results such as “{cell}” could lie on either "
            "side (n = {count}). Try “{nearest}”, or keep only the patients of a laboratory that "
            "can tell."
        ),
        column=column.name,
        cutoff=compact(cutoff, 12),
        cell=sign + limit,
        count=len(unknown),
        nearest=strict + limit,
    )


def without_fitting(plan: Plan, table: Table) -> Plan:
    """A plan of markers alone. Its predictors only describe the patients, and cost no row."""
    roles = plan.roles
    markers = (table.column(score.column).name for score in roles.existing_scores)
    described = (*roles.predictors, *markers)
    roles = replace(roles, predictors=tuple(dict.fromkeys(described)), missing=MEDIAN)
    return replace(plan, roles=roles, permutations=0)


def planned_dataset(table: Table, plan: Plan) -> Dataset:
    """The plan's dataset. With markers alone, they model censoring: no other column is checked."""
    dataset = build_dataset(table, plan.roles)
    if not (plan.markers_only and plan.roles.timing):
        return dataset
    return replace(dataset, target=only_markers(table, dataset, plan.roles).target)


def only_markers(table: Table, dataset: Dataset, roles: Roles) -> Dataset:
    """The dataset, with the markers as the only predictors."""
    columns = [table.column(name) for name in roles.markers]
    names = {column.name for column in columns}
    kept = [at for at, one in enumerate(dataset.predictors) if one.name in names]
    x, predictors = dataset.x[:, kept], tuple(dataset.predictors[at] for at in kept)
    target = dataset.target.given(columns, dataset.rows)
    return replace(dataset, x=x, predictors=predictors, target=target)


def complete_score(existing: ExistingScore, table: Table, dataset: Dataset) -> ExistingScore:
    """The score with its column's own spelling, and the order of its categories."""
    column = table.column(existing.column)
    if not can_be_score(column) or column.name in dataset.target.columns:
        raise InputError(
            mark(
                "“{column}” cannot serve as an existing score. Choose a column of numbers or "
                "categories other than the outcome."
            ),
            column=column.name,
        )
    order = category_order(column) if column.kind == "category" else ()
    if existing.cutoff is not None:
        check_cutoff(column, existing.cutoff, existing.low_is_risk)
    values = column.values[dataset.rows]
    known = np.isin(values, order) if order else ~np.isnan(values)
    if len(np.unique(dataset.target.is_case[known])) < 2:
        raise InputError(
            mark(
                "“{column}” cannot serve as an existing score: it is empty for every case, or for "
                "every other patient."
            ),
            column=column.name,
        )
    if existing.is_risk and not (
        column.kind == "number" and 0 <= values[known].min() <= values[known].max() <= 100
    ):
        raise InputError(
            mark(
                "“{column}” cannot be a risk: it has values below 0 or above 100. Add it as a "
                "score, with its direction."
            ),
            column=column.name,
        )
    if order and existing.cutoff not in (None, *range(len(order))):
        raise InputError(
            mark("The cut-off of “{column}” is not one of its categories. Choose it again."),
            column=column.name,
        )
    return replace(existing, column=column.name, order=order)
