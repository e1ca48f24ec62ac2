"""The dialogs that name a column's codes, and label a column for the report."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QToolButton, QWidget

from clindesk.tables.cleaning.recipe import LabelColumn, NameLevels, Step
from clindesk.tables.table import Column
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, scrolling
from clindesk.ui.controls.widgets import Choice, Label, form
from clindesk.ui.data.fields import ask_step, filled, text_field

MOST_CODES = 60
_LINES_IN_SIGHT = 9


def can_name(source: Column) -> bool:
    return source.kind in ("number", "category") and 0 < source.distinct <= MOST_CODES


class _Codes(QWidget):
    """A line for each code: its count, its name, and arrows that move it."""

    def __init__(self, source: Column) -> None:
        super().__init__()
        labels, codes = source.as_classes()
        self._order = list(labels)
        self._counts = dict(zip(labels, np.bincount(codes[codes >= 0]).tolist(), strict=True))
        usual = {"0": tr("no"), "1": tr("yes")} if source.is_yes_no else {}
        self._names = {code: usual.get(code, code) for code in labels}
        self._lines: list[tuple[Label, Label, QLineEdit]] = []
        self.reference = Choice(tr("Reference level"), letters=22)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(10)
        grid.setColumnStretch(2, 1)
        for at, title in enumerate((tr("Value"), tr("Rows"), tr("Name"))):
            grid.addWidget(Label(title, "muted", wrap=False), 0, at)
        for at in range(len(labels)):
            line = Label(wrap=False), Label(tone="muted", wrap=False), text_field("")
            line[2].textEdited.connect(self._on_named)
            self._lines.append(line)
            for across, widget in enumerate((*line, self._arrow(at, -1), self._arrow(at, 1))):
                grid.addWidget(widget, at + 1, across)
        self._show(source.reference or max(labels, key=self._counts.__getitem__))

    def step(self, name: str) -> Step:
        typed = (filled(field) for _, _, field in self._lines)
        names = dict(zip(self._order, typed, strict=True))
        return NameLevels(name, tuple(names.items()), names[self.reference.value()])

    def _arrow(self, at: int, by: int) -> QToolButton:
        arrow = QToolButton(arrowType=Qt.ArrowType.UpArrow if by < 0 else Qt.ArrowType.DownArrow)
        name = tr("Move line {n} up", n=at + 1) if by < 0 else tr("Move line {n} down", n=at + 1)
        arrow.setAccessibleName(name)
        arrow.setFocusPolicy(Qt.FocusPolicy.ClickFocus if by > 0 else Qt.FocusPolicy.StrongFocus)
        arrow.setEnabled(0 <= at + by < len(self._order))
        arrow.clicked.connect(lambda: self._swap(at, at + by))
        return arrow

    def _swap(self, one: int, other: int) -> None:
        self._order[one], self._order[other] = self._order[other], self._order[one]
        self._show(self.reference.value())

    def _on_named(self) -> None:
        typed = (field.text() for _, _, field in self._lines)
        self._names = dict(zip(self._order, typed, strict=True))
        self._offer_references(self.reference.value())

    def _show(self, reference: str) -> None:
        for code, (value, count, field) in zip(self._order, self._lines, strict=True):
            value.setText(code[:40])
            count.setText(str(self._counts[code]))
            field.setText(self._names[code])
            field.setAccessibleName(tr("Name of “{code}”", code=code))
        self._offer_references(reference)

    def _offer_references(self, chosen: str) -> None:
        self.reference.offer((code, self._names[code] or code) for code in self._order)
        self.reference.show_value(chosen)


def name_codes(parent: QWidget, source: Column) -> Step | None:
    codes = _Codes(source)
    area = scrolling(column(codes, None))
    line = codes.sizeHint().height() // (source.distinct + 1)
    area.setMinimumSize(480, min(codes.sizeHint().height() + 4, line * _LINES_IN_SIGHT))
    question = tr(
        "Name each value of “{column}”, and put them in the order that tables should follow. "
        "Values with one name are merged.",
        column=source.name,
    )
    note = Label(tr("Odds ratios set each category against the reference level."), "muted")
    fields = column(Label(question), area, form(codes.reference), note)
    return ask_step(parent, tr("Name the categories"), fields, lambda: codes.step(source.name))


def label_column(parent: QWidget, source: Column) -> Step | None:
    caption, unit = text_field(tr("Label"), source.caption), text_field(tr("Unit"), source.unit)
    caption.setPlaceholderText(source.name)
    question = tr("What should the results and the report call “{column}”?", column=source.name)
    note = Label(tr("The unit is only shown: no value is converted."), "muted")

    def step() -> Step:
        return LabelColumn(source.name, *(" ".join(f.text().split()) for f in (caption, unit)))

    fields = column(Label(question), form(caption, unit), note)
    return ask_step(parent, tr("Label and unit"), fields, step)
