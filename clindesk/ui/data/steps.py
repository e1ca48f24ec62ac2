"""Dialogs that each make one cleaning step."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.cleaning.recipe import Step
from clindesk.tables.parsing.dates import iso_date
from clindesk.tables.table import Column
from clindesk.text import InputError, compact, mark, tr
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Choice, Label, form
from clindesk.ui.data.fields import ask_step, filled, number_in, text_field

_MOST_VALUES = 500


def has_few_values(source: Column) -> bool:
    return 0 < source.distinct <= _MOST_VALUES


class _Ticks(QListWidget):
    """A column's values, to tick."""

    def __init__(self, name: str, source: Column) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._labels, codes = source.as_classes()
        for label, count in zip(self._labels, np.bincount(codes[codes >= 0]), strict=True):
            QListWidgetItem(f"{label}  ({count})", self).setCheckState(Qt.CheckState.Unchecked)

    def ticked(self, wanted: bool = True) -> tuple[str, ...]:
        states = [self.item(at).checkState() == Qt.CheckState.Checked for at in range(self.count())]
        if not any(states):
            raise InputError(mark("Tick at least one value."))
        return tuple(
            label for label, state in zip(self._labels, states, strict=True) if state == wanted
        )


def declare_missing(parent: QWidget, source: Column) -> Step | None:
    codes = text_field(tr("Codes"))
    codes.setPlaceholderText("999; -1")
    question = tr(
        "Which values of “{column}” mean “missing”? Separate several with semicolons.",
        column=source.name,
    )

    def step() -> Step:
        typed = tuple(filter(None, map(str.strip, filled(codes).split(";"))))
        return steps.DeclareMissing(source.name, typed)

    return ask_step(
        parent, tr("Declare a code missing"), column(Label(question), form(codes)), step
    )


def merge_categories(parent: QWidget, source: Column) -> Step | None:
    levels, name = _Ticks(tr("Categories"), source), text_field(tr("New name"))
    question = tr(
        "Tick one category of “{column}” to rename it, or several to merge them.",
        column=source.name,
    )
    return ask_step(
        parent,
        tr("Merge or rename categories"),
        column(Label(question), levels, form(name)),
        lambda: steps.MergeLevels(source.name, levels.ticked(), filled(name)),
    )


def outcome_by_cutoff(parent: QWidget, source: Column) -> Step | None:
    cutoff = text_field(tr("Cut-off"), compact(float(np.nanmedian(source.values))))
    sides = ((True, tr("the high class")), (False, tr("the low class")))
    side = Choice(tr("The cut-off itself belongs to"), sides)
    name = text_field(tr("Name of the new column"), tr("{column} class", column=source.name))
    question = tr("Split “{column}” into a high and a low class.", column=source.name)
    return ask_step(
        parent,
        tr("Make an outcome with a cut-off"),
        column(Label(question), form(cutoff, side, name)),
        lambda: steps.OutcomeByCutoff(source.name, filled(name), number_in(cutoff), side.value()),
    )


def outcome_by_classes(parent: QWidget, source: Column) -> Step | None:
    levels = _Ticks(tr("Values"), source)
    cases, others = (
        text_field(tr("Call them"), tr("yes")),
        text_field(tr("Call the rest"), tr("no")),
    )
    name = text_field(tr("Name of the new column"), tr("{column} class", column=source.name))
    question = tr(
        "Tick the values of “{column}” that make up the class to detect.", column=source.name
    )

    def step() -> Step:
        if not levels.ticked(False) or filled(cases).casefold() == filled(others).casefold():
            raise InputError(mark("An outcome needs two classes, with different names."))
        classes = {filled(others): levels.ticked(False), filled(cases): levels.ticked()}
        return steps.OutcomeByClasses(source.name, filled(name), classes)

    fields = column(Label(question), levels, form(cases, others, name))
    return ask_step(parent, tr("Make an outcome by merging classes"), fields, step)


def keep_rows(parent: QWidget, source: Column) -> Step | None:
    tests: list[tuple[steps.Test, str]] = []
    if source.kind in ("number", "date"):
        tests += [
            (">=", tr("is at least")),
            (">", tr("is above")),
            ("<=", tr("is at most")),
            ("<", tr("is below")),
        ]
    levels = _Ticks(tr("Values"), source) if has_few_values(source) else None
    if levels:
        tests += [("in", tr("is one of these")), ("not-in", tr("is none of these"))]
    test = Choice(tr("Condition"), [*tests, ("present", tr("is not empty"))])
    bound = text_field(tr("Value"))
    bound.setPlaceholderText("2024-12-31" if source.kind == "date" else "")

    def show_fields() -> None:
        bound.setEnabled(test.value() not in ("in", "not-in", "present"))
        if levels:
            levels.setEnabled(test.value() in ("in", "not-in"))

    def step() -> Step:
        if levels and levels.isEnabled():
            return steps.KeepRows(source.name, test.value(), levels.ticked())
        if not bound.isEnabled():
            return steps.KeepRows(source.name, "present")
        limit = iso_date(filled(bound)) if source.kind == "date" else number_in(bound)
        return steps.KeepRows(source.name, test.value(), bound=limit)

    test.chosen.connect(show_fields)
    show_fields()
    question = Label(tr("Keep only the rows where “{column}”…", column=source.name))
    fields = column(question, form(test, bound), *([levels] if levels else []))
    return ask_step(parent, tr("Keep some rows"), fields, step)
