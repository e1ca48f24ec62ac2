"""Who was classed rightly and wrongly."""

import numpy as np

from clindesk.engine.metrics.confusion import predicted as predicted_classes
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.case_control import AtPrevalence
from clindesk.report.blocks import Block, Paragraph, Section
from clindesk.report.estimates import rows_are_patients, share_text
from clindesk.report.figures.matrices import confusion_matrix
from clindesk.report.phrases import calling_rule, classes_of, estimated_counts, joined
from clindesk.tables.table import Column
from clindesk.text import compact, tr

MOST_PREDICTORS = 100  # listed for the rows of a cell


def counts_note(assessment: Assessment) -> str:
    repeats = assessment.result.splits.repeats
    unit = (
        tr("Counts are patients.")
        if rows_are_patients(assessment.result)
        else tr("Counts are rows.")
    )
    if assessment.target.outcomes.weights is not None:
        unit = joined(unit, estimated_counts())
    if isinstance(assessment.result, AtPrevalence):
        unit = tr("Counts are those expected of as many patients, at the true prevalence.")
    averaged = tr("They are averaged over {n} repeats, and rounded.", n=repeats)
    shares = tr("Percentages are of the true class.")
    return joined(unit, averaged if repeats > 1 else "", shares)


def confusion_section(assessment: Assessment) -> Section:
    """A matrix for each competitor, in whole patients."""
    opening = tr("The diagonal holds the right predictions; every other cell is a mistake.")
    matrices = (
        confusion_matrix(
            assessment.name(key), "", classes_of(assessment, key), assessment.confusion(key), key
        )
        for key in assessment.result.competitors
    )
    blocks: tuple[Block, ...] = (
        Paragraph(joined(opening, calling_rule(assessment), counts_note(assessment))),
        *matrices,
    )
    return Section("confusion", tr("Confusion matrices"), blocks)


def rows_in_cell(
    assessment: Assessment, key: str, true: int, predicted: int
) -> tuple[tuple[str, ...], tuple[tuple[str, ...], ...]]:
    """Patients' own values, as text, in the file's order. For the window only."""
    result, predictions = assessment.result, assessment.predictions(key)
    table, roles, repeats = result.table, result.plan.roles, result.splits.repeats
    times = (predicted_classes(predictions, assessment.cutoff(key).applied) == predicted).sum(
        axis=0
    )
    inside = np.flatnonzero(
        (predictions.outcome == true) & (times > 0) & (predictions.row_weights > 0)
    )
    rows = result.judged_rows(key)[inside]
    of_class = predicted if predictions.classes > 2 else predictions.positive
    codes = (
        [roles.group]
        if roles.group
        else [c.name for c in table.columns if c.kind == "identifier"][:1]
    )
    scores = [existing.column for existing in roles.existing_scores if existing.key == key]
    names = dict.fromkeys((*scores, *roles.predictors[:MOST_PREDICTORS]))
    columns = [
        (tr("Row in the file"), [str(number) for number in table.file_rows[rows]]),
        *((name, _cells(table.column(name), rows, 15)) for name in codes),
        (tr("Repeats in this cell"), [f"{count}/{repeats}" for count in times[inside]]),
        (
            tr("Mean risk of “{name}”", name=classes_of(assessment, key)[of_class]),
            [share_text(risk) for risk in predictions.risks[:, inside, of_class].mean(axis=0)],
        ),
        *((name, _cells(table.column(name), rows, 7)) for name in names),
    ]
    header, cells = zip(*columns, strict=True)
    return header, tuple(zip(*cells, strict=True))


def _cells(column: Column, rows: np.ndarray, digits: int) -> list[str]:
    values = column.values[rows].tolist()
    if column.kind != "number":
        return [column.label(value) for value in values]
    return ["" if np.isnan(value) else compact(value, digits) for value in values]
