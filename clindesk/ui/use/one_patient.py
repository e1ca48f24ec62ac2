"""A form for one patient's values, with the risk beside it."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QLineEdit

from clindesk.engine.applying import cohort
from clindesk.engine.applying.patient import typed_number
from clindesk.engine.applying.shared import SharedModel
from clindesk.report.applying.model_card import research_use
from clindesk.report.applying.patient import patient_blocks
from clindesk.report.blocks import Block, Paragraph
from clindesk.tables.parsing.words import level_key
from clindesk.text import compact, span, tr
from clindesk.ui.controls.layouts import clear, column, follow_in_tab_order, holder, row, scrolling
from clindesk.ui.controls.widgets import Choice, Label, button, tip
from clindesk.ui.session import Session
from clindesk.ui.use.tab import UseTab

_MOST_FIELDS = 40  # at a time; the others are reached by their names
_PAUSE_MS = 300


class OnePatient(UseTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._typed: dict[str, str] = {}  # by predictor; never saved
        self._shown_for: SharedModel | None = None
        self.fields: dict[str, QLineEdit | Choice] = {}
        self.search = QLineEdit(placeholderText=tr("Find a predictor"), clearButtonEnabled=True)
        self.search.setAccessibleName(tr("Find a predictor"))
        self.search.textChanged.connect(self._show_fields)
        self._note = Label(tone="muted")
        self.clear_button = button(tr("Clear the form"), self._clear)
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnStretch(0, 1)
        self._area = scrolling(column(self._grid, None))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.refresh)

        form = holder(column(self._note, self.search, self._area, row(self.clear_button, None)))
        form.setMaximumWidth(420)
        layout = row(form, self.view, spacing=12)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(layout)

    def is_complete(self) -> bool:
        return not self._pause.isActive() and super().is_complete()

    def refresh(self) -> None:
        if self.subject is None:
            return
        shared = self.subject.shared
        if shared is not self._shown_for:
            self._shown_for = shared
            self._show_fields()
        self.draw(partial(_blocks, shared, dict(self._typed)))

    def _show_fields(self) -> None:
        shared = self._shown_for
        if shared is None:
            return
        predictors, many = shared.model.predictors, len(shared.used) > _MOST_FIELDS
        wanted = level_key(self.search.text()) if many else ""
        found = [at for at in shared.used if wanted in level_key(predictors[at].name)]
        shown = sorted(found, key=lambda at: level_key(predictors[at].name) != wanted)[
            :_MOST_FIELDS
        ]
        partly = tr(
            "{shown} of {total} predictors are shown. With so many, it is quicker to put the "
            "patient in a file and open it under “A second table”.",
            shown=len(shown),
            total=len(shared.used),
        )
        usual = tr("Leave empty what is not known. In grey: the training patients' range.")
        self._note.setText(partly if many else usual)
        self.search.setVisible(many)
        clear(self._grid)
        self.fields = {predictors[at].name: self._field(shared, at) for at in shown}
        for line, field in enumerate(self.fields.values()):
            label = Label(field.accessibleName())
            label.setToolTip(tip(label.text()))
            self._grid.addWidget(label, line, 0)
            self._grid.addWidget(field, line, 1)
        follow_in_tab_order(self.search, self._area)

    def _field(self, shared: SharedModel, at: int) -> QLineEdit | Choice:
        predictor = shared.model.predictors[at]
        name, typed = predictor.name, self._typed.get(predictor.name, "")
        if predictor.levels:
            levels = (predictor.levels[level] for level in shared.seen_levels(at))
            options = [("", tr("Not known")), *((level, level) for level in levels)]
            choice = Choice(name, options, letters=14)
            choice.show_value(typed if typed in predictor.levels else "")
            choice.chosen.connect(partial(self._on_chosen, name))
            return choice
        ends = shared.cohort.quantiles[at, [cohort.LOWEST, cohort.HIGHEST]]
        edit = QLineEdit(typed, placeholderText=span(*map(compact, ends)))
        edit.setAccessibleName(predictor.title)
        edit.textEdited.connect(partial(self._on_typed, name))
        return edit

    def _on_chosen(self, name: str) -> None:
        choice = self.fields[name]
        assert isinstance(choice, Choice)
        self._typed[name] = choice.value()
        self.refresh()

    def _on_typed(self, name: str, text: str) -> None:
        self._typed[name] = text
        self._pause.start()

    def _clear(self) -> None:
        self._typed.clear()
        self._show_fields()
        self.refresh()


def _blocks(shared: SharedModel, typed: Mapping[str, str]) -> Iterable[Block]:
    x = np.full(len(shared.model.predictors), np.nan)
    for at in shared.used:
        predictor = shared.model.predictors[at]
        text = typed.get(predictor.name, "")
        if not predictor.levels:
            x[at] = typed_number(shared, at, text)
        elif text in predictor.levels:
            x[at] = predictor.levels.index(text)
    if np.isnan(x).all():
        prompt = tr("Enter a patient's values, and the risk appears here. They are not saved.")
        return Paragraph(prompt), Paragraph(research_use(), small=True)
    return patient_blocks(shared, x)
