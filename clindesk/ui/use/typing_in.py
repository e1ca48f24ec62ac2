"""The dialog in which someone else's equation is typed in and matched to a table."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QWidget

from clindesk.engine.applying.origin import Published
from clindesk.engine.applying.published.building import published_model
from clindesk.engine.applying.published.naming import evident_meaning, meanings, meanings_of
from clindesk.engine.applying.published.reading import names_in, read_equation
from clindesk.engine.applying.published.worked import worked_patient
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.proposals.patients import patient_columns
from clindesk.engine.data.timing import Timing
from clindesk.render.widgets.section_view import SectionView
from clindesk.report.applying.typed import as_read, worked_blocks
from clindesk.report.blocks import Block, Caution, Paragraph
from clindesk.study.planning import first_plan
from clindesk.tables.table import Table
from clindesk.text import InputError, compact, mark, tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import clear, column, follow_in_tab_order, holder, row, scrolling
from clindesk.ui.controls.widgets import Choice, Label, form
from clindesk.ui.files.blocks import save_block
from clindesk.ui.session import Session
from clindesk.ui.use.typed_outcome import TypedOutcome, number_in, text_line

_MOST_NAMES = 100
_PAUSE_MS = 250


def ask_equation(
    parent: QWidget, session: Session, table: Table, earlier: SharedModel | None = None
) -> SharedModel | None:
    """Asks for a published equation. `earlier` is a typed model, to be corrected."""
    fields = _Fields(table, earlier)
    fields.reading.save_wanted.connect(partial(save_block, fields, session))
    title = tr("A published model, on “{name}”", name=table.name)
    return fields.model if dialogs.fill_in(parent, title, column(fields), fields.build) else None


class _Fields(QWidget):
    def __init__(self, table: Table, earlier: SharedModel | None) -> None:
        super().__init__()
        self._table = table
        self.model: SharedModel | None = None
        typed = (earlier and earlier.published) or _proposed(table)
        self._matched, timing = dict(typed.columns), typed.timing
        self._choices: dict[str, Choice] = {}
        self.source = text_line(tr("Name or paper"), typed.source, tr("Such as Rossi 2019"))
        self.kind = Choice(
            tr("Kind of model"), [(False, tr("Logistic regression")), (True, tr("Cox regression"))]
        )
        self._ends = ends = TypedOutcome(self, table, typed, earlier.steps if earlier else ())
        survival = compact(typed.baseline_survival, 12) if typed.baseline_survival < 1 else ""
        self.survival = text_line(
            tr("Baseline survival"), survival, tr("At the horizon, such as 0.93")
        )
        codes = [
            (c.name, c.name)
            for c in table.columns
            if c.name in (*patient_columns(table), typed.group)
        ]
        self.group = Choice(tr("Patient column"), [(None, tr("None")), *codes], 24)
        self.threshold = text_line(tr("Threshold (%)"), compact(100 * typed.threshold, 12), "")
        self.equation = QPlainTextEdit(typed.equation, tabChangesFocus=True)
        self.equation.setAccessibleName(tr("Equation"))
        self.equation.setPlaceholderText(
            tr("-5.2 + 0.04*(age - 60) + 0.7*(sex = male) + 0.3*ln(glucose)")
        )
        self.equation.setFixedHeight(100)
        self._rule, self._grid = Label(tone="muted"), QGridLayout()
        self._grid.setColumnStretch(0, 1)
        self._grid.setVerticalSpacing(2)
        self._area = scrolling(column(self._grid, None))
        self._area.setMinimumHeight(110)
        self.reading = SectionView()
        self.reading.setMinimumSize(560, 400)
        self.blocks: tuple[Block, ...] = ()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._show_reading)
        self._timed = (ends.time, ends.horizon, ends.unit, self.survival, ends.competing)
        first = (self.source, self.kind, ends.outcome, ends.event_name)
        self._form = form(*first, *self._timed, self.group, self.threshold)
        self._form.setRowVisible(self.group, bool(codes))
        right = column(Label(tr("Equation")), self.equation, self._rule, self.reading)
        right.setStretchFactor(self.reading, 1)
        left = holder(column(self._form, self._area))
        left.setMinimumWidth(left.sizeHint().width())  # with the rows of a Cox model in it
        self.setLayout(row(left, right, spacing=24))

        self.kind.show_value(bool(timing))
        self.group.show_value(typed.group)
        self._show_kind()
        self._show_names()
        self.kind.chosen.connect(lambda: ends.suit(self.kind.value()))
        self.equation.textChanged.connect(self._show_names)
        ends.changed.connect(self._show_kind)
        ends.changed.connect(self._show_names)
        self.survival.textChanged.connect(self._show_names)

    def _show_kind(self) -> None:
        cox = self.kind.value()
        for field in self._timed:
            self._form.setRowVisible(field, cox)
        self._form.setRowVisible(self._ends.unit, cox and self._ends.unit.value() is not None)
        rule = tr("Risk = 1 / (1 + exp(−score)). Type the score, with its intercept.")
        if cox:
            rule = tr(
                "Risk = 1 − baseline survival^exp(score). Type the score, less any mean that the "
                "paper takes from it."
            )
        ratios = tr("For an odds or hazard ratio of 1.5, the weight is ln(1.5).")
        self._rule.setText(f"{rule} {ratios}")

    def _show_names(self) -> None:
        """Offers a column for each name. While the text is unreadable, the last names stay."""
        self._matched |= {name: c.value() for name, c in self._choices.items() if c.value()}
        self._pause.start()
        try:
            parts = read_equation(self.equation.toPlainText())
        except InputError:
            return
        if (names := names_in(parts)[:_MOST_NAMES]) == list(self._choices):
            return
        clear(self._grid)
        usable = [
            (one.key, one.key.replace(one.column.name, one.column.title, 1))
            for one in meanings(self._table)
        ]
        self._choices = {name: Choice(name, usable, 16) for name in names}
        for line, (name, choice) in enumerate(self._choices.items()):
            evident = evident_meaning(self._table, name, parts)
            choice.setPlaceholderText(tr("Choose a column…"))
            choice.show_value(self._matched.get(name) or (evident and evident.key))
            choice.chosen.connect(self._show_names)
            self._grid.addWidget(Label(tr("“{name}” stands for", name=name)), line, 0)
            self._grid.addWidget(choice, line, 1)
        follow_in_tab_order(self.equation, self._area)

    def _show_reading(self) -> None:
        """What was read and, once every name has its column, a worked patient."""
        blocks: list[Block] = []
        try:
            parts = read_equation(self.equation.toPlainText())
            blocks.append(Paragraph(as_read(parts)))
            chosen = {name: each.value() for name, each in self._choices.items() if each.value()}
            survival = number_in(self.survival) if self.kind.value() else None
            if list(chosen) == names_in(parts) and (survival is None or 0 < survival < 1):
                meant = meanings_of(parts, chosen, self._table)
                patient = worked_patient(parts, meant, self._table, survival)
                blocks += worked_blocks(parts, patient, self._timing())
        except InputError as error:
            typed = self.equation.toPlainText().strip()
            blocks.append(Caution(str(error)) if typed else Paragraph(str(error)))
        self.blocks = tuple(blocks)
        self.reading.show_blocks(self.blocks)

    def _timing(self) -> Timing | None:
        return self._ends.timing() if self.kind.value() else None

    def build(self) -> None:
        """Raises `InputError` until the answers make a model."""
        ends = self._ends
        asked = (ends.outcome, ends.event_name, *[ends.time] * self.kind.value())
        for choice in asked:
            if choice.value() is None:
                raise InputError(mark("Choose a value for “{name}”."), name=choice.accessibleName())
        published = Published(
            " ".join(self.source.text().split()),
            self.equation.toPlainText(),
            ends.outcome.value(),
            ends.event_name.value(),
            {name: each.value() for name, each in self._choices.items() if each.value()},
            self.group.value(),
            threshold=number_in(self.threshold) / 100,
        )
        if timing := self._timing():
            published = replace(
                published, timing=timing, baseline_survival=number_in(self.survival)
            )
        self.model = published_model(published, self._table, ends.steps)


def _proposed(table: Table) -> Published:
    """The outcome that a study of this table would start from."""
    if (plan := first_plan(table)) is None:
        return Published("", "", "", "")
    roles = plan.roles
    return Published("", "", roles.outcome, roles.positive, {}, roles.group, roles.timing)
