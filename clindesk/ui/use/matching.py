"""Asking the user about the columns and values of a second table that did not match."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from clindesk.engine.applying.applied import AppliedRisks
from clindesk.engine.applying.matching import Matching, lacking, match_columns, namesake, two_labels
from clindesk.engine.applying.shared import SharedModel
from clindesk.findings.about_applying import OTHER_CODING, UNKNOWN_CLASS, UNSEEN_LEVEL
from clindesk.tables.table import Table
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column, scrolling
from clindesk.ui.controls.widgets import Choice, Label

MOST_QUESTIONS = 60  # with more, this is not the table that the user meant

_LEAST_LINES, _LINE_HEIGHT = 5, 34
Values = Mapping[str, Sequence[str]]  # by the model's name for a column


def unmatched_columns(shared: SharedModel, plain: Table) -> list[str]:
    """The model's columns that have no namesake: predictors, the outcome, the patient column."""
    found = match_columns(shared, plain, Matching())
    wanted = [shared.model.predictors[at].name for at in shared.used]
    wanted += filter(None, (*shared.ends, shared.group))
    absent = (each for name in wanted for each in lacking(shared, name, found))
    return list(dict.fromkeys(absent))


def unmatched_values(applied: AppliedRisks | None, matching: Matching) -> Values:
    """The values to match. Those already matched stay on the list, so that they can be changed."""
    values = {name: list(levels) for name, levels in matching.levels.items()}
    for finding in applied.findings if applied else ():
        if finding.definition in (UNSEEN_LEVEL, OTHER_CODING, UNKNOWN_CLASS):
            values.setdefault(finding.columns[0], []).extend(finding.details["levels"])
    return {name: list(dict.fromkeys(labels)) for name, labels in values.items() if labels}


def ask_matching(
    parent: QWidget,
    shared: SharedModel,
    plain: Table,
    matching: Matching,
    columns: Sequence[str],
    values: Values,
) -> Matching | None:
    taken = set(match_columns(shared, plain, Matching()).values())
    spare = [each.name for each in plain.columns if each.name not in taken]
    likely = {name: own.name for name in columns if (own := namesake(plain, name))}
    so_far = {**likely, **matching.columns}
    for_columns = {
        name: _choice(name, tr("Not recorded"), spare, so_far.get(name)) for name in columns
    }
    known = {each.name: each.levels or two_labels(each) for each in shared.model.predictors}
    known[shared.outcome] = shared.outcome_values
    for_values = {
        (name, label): _choice(
            f"{name}: {label}",
            tr("None of these"),
            known.get(name, ()),
            matching.levels.get(name, {}).get(label),
        )
        for name, labels in values.items()
        for label in labels
    }
    about_columns = tr(
        "“{name}” has no column with these names. Choose the column that holds each. A predictor "
        "that was not recorded takes the training patients' typical value.",
        name=plain.name,
    )
    about_values = tr("The model does not know these values. Choose what each stands for.")
    fields = column(*_group(about_columns, for_columns), *_group(about_values, for_values))
    if not dialogs.fill_in(parent, tr("Match the table to the model"), fields):
        return None
    levels = {**matching.levels, **{name: {} for name in values}}
    for (name, label), choice in for_values.items():
        if choice.value():
            levels[name] = {**levels[name], label: choice.value()}
    chosen = {name: choice.value() for name, choice in for_columns.items()}
    return replace(matching, columns={**matching.columns, **chosen}, levels=levels)


def _choice(name: str, none: str, options: Sequence[str], chosen: str | None) -> Choice:
    choice = Choice(name, [(None, none), *((each, each) for each in options)], letters=22)
    choice.show_value(chosen if chosen in options else None)
    return choice


def _group(explanation: str, choices: Mapping[Any, Choice]) -> list[QWidget]:
    if not choices:
        return []
    grid = QGridLayout()
    grid.setColumnStretch(0, 1)
    for line, choice in enumerate(choices.values()):
        grid.addWidget(Label(choice.accessibleName()), line, 0)
        grid.addWidget(choice, line, 1)
    area = scrolling(column(grid, None))
    area.setMinimumHeight(min(len(choices), _LEAST_LINES) * _LINE_HEIGHT)
    return [Label(explanation), area]
