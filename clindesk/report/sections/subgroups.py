"""Does the model in focus work for everyone?"""

import math
from itertools import combinations

from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.metrics.estimates import estimate
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.subgroups import (
    Subgroup,
    subgroups,
)
from clindesk.report.blocks import Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name, rows_word
from clindesk.report.figures.comparison import auc_axis
from clindesk.report.figures.shapes import Axis, Plot, Rule
from clindesk.report.figures.styles import style_of, whiskers
from clindesk.report.phrases import (
    capitalised,
    case_note,
    joined,
    subject,
    threshold_rule,
)
from clindesk.report.sections.findings import unreliable
from clindesk.text import listing, mark, number, quoted, tr

_UNEVEN = {
    "auc": mark(
        "{name} tells patients apart better in some subgroups of {columns} than in others."
    ),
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


def subgroup_verdict(name: str, groups: list[Subgroup]) -> str:
    pairs = [(one, other) for one, other in combinations(groups, 2) if one.column == other.column]
    uneven = []
    for metric, sentence in _UNEVEN.items():
        ends = (
            (one.column, one.estimates[metric], other.estimates[metric]) for one, other in pairs
        )
        if apart := [column for column, x, y in ends if x.low > y.high or y.low > x.high]:
            columns = listing(map(quoted, dict.fromkeys(apart)))
            uneven.append(tr(sentence, name=name, columns=columns))
    if uneven:
        return joined(*uneven)
    if all(math.isnan(x.estimates["auc"].value + y.estimates["auc"].value) for x, y in pairs):
        return tr("These subgroups cannot be compared: too few hold both cases and non-cases.")
    return tr(
        "The AUC, sensitivity and specificity of {name} show no clear difference between "
        "subgroups: their intervals overlap. Small subgroups can hide a real one.",
        name=name,
    )


_IN_SUBGROUPS = ("auc", "sensitivity", "specificity", "calibration_intercept")


def subgroups_section(assessment: Assessment) -> Section:
    title, groups = (
        tr("Does it work for everyone? (subgroups)"),
        subgroups(assessment, assessment.focus),
    )
    if not groups:
        none = tr("No subgroups were chosen. Choose a column such as sex, centre or age.")
        return Section("subgroups", title, (Paragraph(none),))
    columns = (assessment.result.table.column(one.column) for one in groups)
    names = tuple(
        column.level_title(one.level) for column, one in zip(columns, groups, strict=True)
    )
    aucs = [one.estimates["auc"] for one in groups]
    overall = estimate(assessment.against_rest(assessment.focus), "auc", 1.0).value
    plot = Plot(
        tr("{name} in each subgroup", name=assessment.name(assessment.focus)),
        tr("Lines are 95% intervals. The upright line is the AUC of all patients together."),
        auc_axis([auc.low for auc in aucs]),
        Axis("", names=names),
        (
            Rule(overall, vertical=True),
            whiskers(aucs, range(len(aucs)), style_of(assessment, assessment.focus)),
        ),
        size="rows",
        row_notes=tuple(estimate_text("auc", auc) for auc in aucs),
    )
    grid = Grid(
        "",
        ("", rows_word(assessment.result), tr("Cases"), *map(metric_name, _IN_SUBGROUPS)),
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
            case_note(assessment),
            threshold_rule(assessment),
            tr("An intercept above 0 means that the subgroup's risks are too low."),
            pooling_note(),
        ),
    )
    lead = subgroup_verdict(subject(assessment, assessment.focus), groups)
    opening = Paragraph(capitalised(lead), lead=True)
    return Section("subgroups", title, (opening, *unreliable(assessment), plot, grid))
