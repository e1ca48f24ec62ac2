"""The flow from a file's rows to those analysed."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.results.result import Result
from clindesk.report.estimates import group_size, rows_text
from clindesk.report.figures.shapes import Flow, Stage
from clindesk.report.phrases import joined, size_text
from clindesk.text import span, tr, trn


def exclusions(result: Result) -> list[tuple[str, int]]:
    """Each reason, and the rows that it was the first to leave out."""
    table, outcome = result.table, result.table.column(result.plan.roles.outcome)
    by_condition = [
        (
            tr("Did not meet the condition on “{column}”", column=table.column(name).shown_name),
            count,
        )
        for name, count in table.filtered
    ]
    others = table.rows_read - len(table) - sum(count for _, count in by_condition)
    untimed, time = 0, result.plan.roles.time
    if time:
        untimed = int((np.isnan(table.column(time).values) & ~np.isnan(outcome.values)).sum())
    reasons = (
        (tr("Left out by the user"), others),
        *by_condition,
        (tr("No outcome"), outcome.missing),
        (tr("No follow-up time"), untimed),
        (tr("Other empty cells"), len(table) - outcome.missing - untimed - len(result.dataset)),
    )
    return [(reason, count) for reason, count in reasons if count]


def flow_diagram(result: Result) -> Flow:
    read, dataset = result.table.rows_read, result.dataset
    left_out = [f"{reason}: {count}" for reason, count in exclusions(result)]
    if left_out:
        left_out.insert(0, trn("{n} row left out", "{n} rows left out", read - len(dataset)))
    stages = (
        Stage((trn("{n} row in the file", "{n} rows in the file", read),)),
        Stage(
            (tr("Analysed: {size}", size=size_text(result)), *_analysed(result)), tuple(left_out)
        ),
    )
    unit = "" if dataset.grouped else tr("Each row counts as one patient.")
    folds = "" if result.plan.markers_only else _folds(result)
    return Flow(tr("From the file to the analysis"), joined(unit, folds), stages)


def _analysed(result: Result) -> Iterator[str]:
    dataset, target = result.dataset, result.target
    names, numbers = target.standings
    for at, name in enumerate(names):
        rows = np.flatnonzero(numbers == at)
        size = group_size(result, rows) if dataset.has_repeats else len(rows)
        yield f"{target.standing_label(name)}: {size}"
    incomplete = int(np.isnan(dataset.x).any(axis=1).sum())
    if incomplete and not result.plan.markers_only:
        yield tr("With empty cells, filled in: {size}", size=rows_text(result, incomplete))


def _folds(result: Result) -> str:
    target = result.target
    folds = [result.splits.fold(*at, target.outcome) for at in result.splits.positions()]

    def extent(counts: list[int]) -> str:
        low, high = min(counts), max(counts)
        return str(low) if low == high else span(str(low), str(high))

    sizes = {
        "training": extent([len(fold.train) for fold in folds]),
        "test": extent([len(fold.test) for fold in folds]),
        "learnt": extent([int(target.is_case[fold.train].sum()) for fold in folds]),
        "tested": extent([int(target.is_case[fold.test].sum()) for fold in folds]),
    }
    if min(len(fold.test) for fold in folds) < FEWEST_PATIENTS:  # its cases would describe it
        return tr(
            "Rows for training: {training}; for testing: {test}. The final models use all the "
            "analysed rows.",
            **sizes,
        )
    return tr(
        "Rows for training: {training} ({learnt} with {target}); for testing: {test} ({tested}). "
        "The final models use all the analysed rows.",
        target=target.label,
        **sizes,
    )
