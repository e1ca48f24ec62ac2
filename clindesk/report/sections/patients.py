"""The rows from file to analysis, and what the patients were like. No patient's own values."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.data.dataset import Dataset, classes_held
from clindesk.engine.data.small_counts import WITHHELD, allows_quartiles, pooled, small_counts_note
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.engine.results.subgroups import levels
from clindesk.report.blocks import Grid, Section
from clindesk.report.estimates import rows_text, rows_word, share_text
from clindesk.report.phrases import joined
from clindesk.tables.table import Column
from clindesk.text import compact, span, tr

_ALL_SHOWN = 40  # predictors
_FIRST_SHOWN = 15  # when there are more


def patients_section(assessment: Assessment) -> Section:
    return Section(
        "patients",
        tr("The patients"),
        (_flow(assessment.result), _characteristics(assessment.result)),
    )


def _flow(result: Result) -> Grid:
    table, dataset = result.table, result.dataset
    steps = [
        (tr("Data rows in the file"), table.rows_read),
        (tr("Left out by the user's conditions"), table.rows_read - len(table)),
        (tr("Left out for having no outcome"), len(table) - len(dataset)),
    ]
    rows = [(name, str(count), "", "") for name, count in steps]
    everyone = np.arange(len(dataset))
    rows.append((tr("Analysed, and used for the final models"), *_sizes(result, [everyone])))
    incomplete = np.flatnonzero(np.isnan(dataset.x).any(axis=1))
    rows.append((tr("Of these, with empty cells filled in"), *_sizes(result, [incomplete])))
    folds = [result.splits.fold(*at, dataset.target.outcome) for at in result.splits.positions()]
    single = len(folds) == 1
    training = tr("In the training set") if single else tr("In each training set")
    testing = tr("In the hold-out set") if single else tr("In each test fold")
    rows.append((training, *_sizes(result, [fold.train for fold in folds])))
    rows.append((testing, *_sizes(result, [fold.test for fold in folds])))
    header = ("", tr("Rows"), tr("Rows with {target}", target=result.target.label), tr("Patients"))
    width = 4 if dataset.grouped else 3
    return Grid(
        tr("From the file to the analysis"),
        header[:width],
        tuple(row[:width] for row in rows),
        _patients_by_class(result) if dataset.grouped else tr("Each row counts as one patient."),
    )


def _sizes(result: Result, sets: list[np.ndarray]) -> tuple[str, str, str]:
    """Rows, cases and patients, as ranges where the sets differ."""
    dataset = result.dataset

    def extent(counts: list[int]) -> str:
        low, high = min(counts), max(counts)
        return str(low) if low == high else span(str(low), str(high))

    return (
        extent([len(rows) for rows in sets]),
        extent(
            [int((dataset.target.outcome[rows] == dataset.target.positive).sum()) for rows in sets]
        ),
        extent([len(np.unique(dataset.patients[rows])) for rows in sets]),
    )


def _patients_by_class(result: Result) -> str:
    dataset = result.dataset
    return tr(
        "Of the {patients} patients, {cases} have at least one row with {target}.",
        patients=dataset.patient_count,
        cases=int(
            classes_held(dataset.target.outcome, dataset.patients)[:, dataset.target.positive].sum()
        ),
        target=result.target.label,
    )


def _characteristics(result: Result) -> Grid:
    dataset, names = result.dataset, result.plan.roles.predictors
    shown = names if len(names) <= _ALL_SHOWN else names[:_FIRST_SHOWN]
    scores = [existing.column for existing in result.plan.roles.existing_scores]
    groups = [
        np.ones(len(dataset), bool),
        *(dataset.target.outcome == at for at in range(len(dataset.target.classes))),
    ]
    caption = tr(
        "Median (quartiles) for measurements; number (share of known values) for categories."
    )
    caption = joined(caption, small_counts_note())
    if dataset.grouped:
        caption = joined(caption, tr("Patients with more rows count for more."))
    if len(shown) < len(names):
        first = tr(
            "These are the first {shown} of {count} predictors.", shown=len(shown), count=len(names)
        )
        caption = joined(caption, first)
    heads = (
        f"{name}\n{rows_text(result, int(inside.sum()))}"
        for name, inside in zip((tr("All"), *dataset.target.classes), groups, strict=True)
    )
    return Grid(
        tr("{rows} by “{outcome}”", rows=rows_word(result), outcome=result.target.shown_name),
        ("", *heads, tr("Missing")),
        tuple(
            row
            for name in dict.fromkeys((*shown, *scores))
            for row in _described(result.table.column(name), dataset, groups)
        ),
        caption,
    )


def _described(
    column: Column, dataset: Dataset, groups: list[np.ndarray]
) -> Iterator[tuple[str, ...]]:
    values = column.values[dataset.rows]
    known = ~np.isnan(values)
    missing = str(int((~known).sum()))
    if not known.any() or (column.kind == "number" and len(np.unique(values[known])) > 2):
        yield (
            column.title,
            *(_quartiles(values, dataset.patients, known & inside) for inside in groups),
            missing,
        )
        return
    patients = dataset.patients[known]
    found = levels(column, dataset.rows[known], patients)
    large = {level for level, _ in pooled(found, patients)}
    for position, (level, has) in enumerate(found):
        overall, *by_class = (_count(has[inside[known]]) for inside in groups)
        cells = by_class if level in large else [WITHHELD] * len(by_class)
        yield (
            column.level_title(level),
            overall,
            *cells,
            "" if position else missing,
        )


def _quartiles(values: np.ndarray, patients: np.ndarray, inside: np.ndarray) -> str:
    if not allows_quartiles(patients[inside]):
        return WITHHELD
    values = values[inside]
    low, median, high = (compact(value, 3) for value in np.quantile(values, (0.25, 0.5, 0.75)))
    return f"{median} ({span(low, high)})"


def _count(has: np.ndarray) -> str:
    return f"{has.sum()} ({share_text(float(has.mean()))})" if len(has) else "–"
