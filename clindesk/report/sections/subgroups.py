"""Does the model in focus work for everyone?"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clindesk.engine.checks.groups import differences_among
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.metrics.estimates import estimate
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.subgroups import (
    AT_THRESHOLD,
    LEAST_GAP,
    OF_RISKS,
    Subdivision,
    subdivision,
)
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name, rows_word
from clindesk.report.figures.comparison import auc_axis
from clindesk.report.figures.shapes import Axis, Plot, Rule, Style
from clindesk.report.figures.styles import style_of, whiskers
from clindesk.report.phrases import (
    case_note,
    joined,
    subject,
    threshold_rule,
)
from clindesk.report.sections.findings import unreliable
from clindesk.text import mark, number, p_value, quoted_list, span, tr

SUBGROUPS_TITLE = mark("Does it work for everyone? (subgroups)")

_IN_SUBGROUPS = ("auc", "sensitivity", "specificity", "calibration_intercept")
_UNEVEN = {
    "sensitivity": mark(
        "{name} misses clearly more of the cases in some subgroups of {columns} than in others "
        "(sensitivity)."
    ),
    "specificity": mark(
        "{name} raises false alarms clearly more often in some subgroups of {columns} than in "
        "others (specificity)."
    ),
}


def pooling_note() -> str:
    return tr(
        "A subgroup of fewer than {least} patients is joined to the next smallest, so that no "
        "patient is singled out.",
        least=FEWEST_PATIENTS,
    )


def subgroup_verdict(divided: Subdivision, name: str, in_sentence: str) -> str:
    """The subgroups' verdict, in the words of any finding. Both names are the model's."""
    return joined(_of_risks(divided, name, in_sentence), *_at_threshold(divided, in_sentence))


def _of_risks(divided: Subdivision, name: str, in_sentence: str) -> str:
    of_risks = divided.gaps(OF_RISKS)
    if all(math.isnan(gap.p) for gap in of_risks):
        return tr("These subgroups cannot be compared: too few hold both cases and non-cases.")
    return joined(*(finding.text() for finding in differences_among(of_risks, name))) or tr(
        "The AUC and calibration of {name} show no clear difference between subgroups. Small "
        "subgroups can hide a real one.",
        name=in_sentence,
    )


def _at_threshold(divided: Subdivision, name: str) -> Iterator[str]:
    clear = [gap for gap in divided.gaps(AT_THRESHOLD) if gap.is_clear]
    for metric, sentence in _UNEVEN.items():
        if columns := dict.fromkeys(gap.column for gap in clear if gap.metric == metric):
            yield tr(sentence, name=name, columns=quoted_list(columns))


def _differences(divided: Subdivision) -> Grid:
    cells: dict[str, list[str]] = {}
    for gap in divided.gaps(OF_RISKS):
        low, high = gap.difference.low, gap.difference.high
        if math.isfinite(high - low):
            text = f"{number(gap.difference.value)} ({span(number(low), number(high))})"
        else:
            text = tr("not defined")
        p = "" if math.isnan(gap.p) else p_value(gap.p)
        cells.setdefault(divided.title(gap), []).extend((text, p))
    return Grid(
        tr("Each subgroup less all the others"),
        ("", *(text for metric in OF_RISKS for text in (metric_name(metric), "p"))),
        tuple((name, *row) for name, row in cells.items()),
        tr(
            "Differences with their own 95% intervals. One counts as clear if its p, adjusted by "
            "Holm's method, is under {level}, and it reaches {auc} of AUC or {intercept} of "
            "intercept.",
            level=number(divided.significance),
            auc=number(LEAST_GAP["auc"]),
            intercept=number(LEAST_GAP["calibration_intercept"], 1),
        ),
    )


def subgroups_section(assessment: Assessment) -> Section:
    """The focus's performance in each chosen subgroup, against all the other patients."""
    title, key = tr(SUBGROUPS_TITLE), assessment.focus
    if not assessment.reporting.subgroups:
        none = tr("No subgroups were chosen. Choose a column such as sex, centre or age.")
        return Section("subgroups", title, (Paragraph(none),))
    divided, name = subdivision(assessment, key), assessment.name(key)
    lead = Paragraph(subgroup_verdict(divided, name, subject(assessment, key)), lead=True)
    notes = joined(case_note(assessment), threshold_rule(assessment))
    style, counted = style_of(assessment, key), rows_word(assessment.result)
    figures = subgroup_figures(divided, name, style, counted, notes)
    return Section("subgroups", title, (lead, *unreliable(assessment), *figures))


def subgroup_figures(
    divided: Subdivision, model: str, style: Style, counted: str, notes: str
) -> list[Block]:
    """The subgroups' plot and tables. `counted` heads the sizes, and `notes` open their caption."""
    groups = divided.subgroups()
    names = tuple(map(divided.title, groups))
    aucs = [one.estimates["auc"] for one in groups]
    overall = estimate(divided.predictions, "auc", 1.0).value
    plot = Plot(
        tr("{name} in each subgroup", name=model),
        tr("Lines are 95% intervals. The upright line is the AUC of all patients together."),
        auc_axis([auc.low for auc in aucs]),
        Axis("", names=names),
        (
            Rule(overall, vertical=True),
            whiskers(aucs, range(len(aucs)), style),
        ),
        size="rows",
        row_notes=tuple(estimate_text("auc", auc) for auc in aucs),
    )
    grid = Grid(
        "",
        ("", counted, tr("Cases"), *map(metric_name, _IN_SUBGROUPS)),
        tuple(
            (
                name,
                number(one.rows, 0),
                number(one.cases, 0),
                *(estimate_text(metric, one.estimates[metric]) for metric in _IN_SUBGROUPS),
            )
            for name, one in zip(names, groups, strict=True)
        ),
        joined(
            notes,
            tr("An intercept above 0 means that the subgroup's risks are too low."),
            pooling_note(),
        ),
    )
    return [plot, grid, _differences(divided)] if divided.gaps(OF_RISKS) else [plot, grid]


def example_subgroups_section(assessment: Assessment) -> Section:
    """Subgroups by the predictor with the fewest values, so that the page does not open empty."""
    result = assessment.result
    values = [len(np.unique(column[~np.isnan(column)])) for column in result.dataset.x.T]
    name = result.dataset.predictors[int(np.argmin([n if n > 1 else np.inf for n in values]))].name
    example = subgroups_section(
        Assessment(result, replace(assessment.reporting, subgroups=(name,)))
    )
    note = tr(
        "An example, split by “{column}”. Only the columns that you choose enter the report.",
        column=name,
    )
    return replace(example, blocks=(Caution(note, "note"), *example.blocks))
