"""The fields that say what a typed equation predicts: columns of the table, or its dates."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from clindesk.engine.applying.origin import Published
from clindesk.engine.data.proposals.dates import dated_steps, proposed_dates
from clindesk.engine.data.proposals.follow_up import time_columns, time_unit
from clindesk.engine.data.proposals.roles import MAX_CLASSES
from clindesk.engine.data.timing import Timing
from clindesk.findings.about_dates import OutcomeDates
from clindesk.study.dated_outcome import dates_in
from clindesk.study.follow_up import time_between
from clindesk.tables.build import with_derived
from clindesk.tables.cleaning.dated_outcome import DatedStatus
from clindesk.tables.cleaning.derivations import TIME_UNITS, Derivation
from clindesk.tables.cleaning.recipe import Recipe, Step
from clindesk.tables.parsing.numbers import typed_value
from clindesk.tables.table import Table
from clindesk.text import InputError, compact, mark, tr
from clindesk.ui.controls.widgets import Choice
from clindesk.ui.data.follow_up_dates import ask_dates

_DATES = object()  # the entry that asks for dates


def text_line(name: str, text: str, hint: str) -> QLineEdit:
    line = QLineEdit(text, placeholderText=hint)
    line.setMinimumWidth(230)
    line.setAccessibleName(name)
    return line


def number_in(line: QLineEdit) -> float:
    if not line.text().strip():
        raise InputError(mark("Choose a value for “{name}”."), name=line.accessibleName())
    return typed_value(line.text().strip(), line.accessibleName())


class TypedOutcome(QObject):
    """The outcome and, for a Cox equation, its follow-up. `steps` make them out of dates."""

    changed = Signal()

    def __init__(
        self, parent: QWidget, table: Table, typed: Published, steps: Sequence[Step]
    ) -> None:
        super().__init__(parent)
        self._parent, self._plain = parent, table
        self._dates = [column.name for column in table.columns if column.kind == "date"]
        self.outcome = Choice(tr("Outcome"), letters=24)
        self.event_name = Choice(tr("Class to detect"), letters=24)
        self.time = Choice(tr("Follow-up time"), letters=24)
        self.horizon = text_line(tr("Horizon"), "", "")
        self.unit = Choice(
            tr("Unit of the horizon"), ((u, tr(n[0])) for u, n in TIME_UNITS.items())
        )
        self.competing = Choice(tr("Competing event"), letters=24)
        made = tuple(step for step in steps if isinstance(step, Derivation))
        fit = all({*step.inputs} <= {*self._dates} and not table.find(step.name) for step in made)
        self._derive(made if fit else ())
        timing, times = typed.timing, (each.name for each in time_columns(table, typed.outcome))
        self.outcome.show_value(typed.outcome)
        self._show_values(typed.positive, timing.competing if timing else ())
        self._show_time(timing.column if timing else next(times, None))
        if timing and typed.equation:
            self.horizon.setText(compact(timing.horizon * timing.scale_to(self.unit.value()), 12))
        self.outcome.chosen.connect(self._show_values)
        self.time.chosen.connect(self._choose_time)
        self.unit.chosen.connect(self.changed)
        self.horizon.textChanged.connect(self.changed)

    def suit(self, cox: bool) -> None:
        """Takes the likeliest dates for a Cox equation with no time. A logistic one takes none."""
        if cox and self.time.value() is None:
            if dates := proposed_dates(self._plain, self.outcome.value() or ""):
                self._take(dates)
        elif self.steps and not cox:
            self._drop_dates()
            self._show_time(None)
        self.changed.emit()

    def timing(self) -> Timing | None:
        """The follow-up, once its column is chosen. Raises `InputError` without a horizon."""
        if (name := self._time) is None:
            return None
        timing = Timing(name, 0, self.competing.value() or (), time_unit(self._table.column(name)))
        return timing.by(number_in(self.horizon), self.unit.value() or "")

    def _derive(self, steps: tuple[Derivation, ...]) -> None:
        self.steps, self._table = steps, with_derived(self._plain, steps)
        columns, outcome = self._table.columns, self.outcome.value()
        self.outcome.offer((c.name, c.name) for c in columns if 2 <= c.distinct <= MAX_CLASSES)
        self.outcome.show_value(outcome)
        by_dates = [(_DATES, tr("From dates…"))] * (len(self._dates) > 1)
        self.time.offer([*by_dates, *((c.name, c.name) for c in columns if c.kind == "number")])

    def _drop_dates(self) -> None:
        self._derive(())
        if self.outcome.value() is None:
            self._show_values()

    def _take(self, dates: OutcomeDates) -> None:
        table = self._plain
        self._drop_dates()
        if dates.events:
            self._derive(tuple(dated_steps(table, dates)))
        else:
            self._derive((time_between(table, dates.start, dates.last_seen),))
        if isinstance(status := self.steps[0], DatedStatus):
            seen = self._table.column(status.name).as_classes()[0]
            self.outcome.show_value(status.name)
            self._show_values(status.labels[1], tuple(x for x in status.labels[2:] if x in seen))
        self._show_time(self.steps[-1].name)

    def _choose_time(self) -> None:
        if (name := self.time.value()) is _DATES:
            self.time.show_value(self._time)
            likely = dates_in(Recipe(steps=self.steps)) or proposed_dates(self._plain)
            if dates := ask_dates(self._parent, self._plain, likely):
                self._take(dates)
        elif name != self._time:
            self._drop_dates()
            self._show_time(name)
        self.changed.emit()

    def _show_time(self, name: str | None) -> None:
        self.time.show_value(name)
        self._time: str | None = self.time.value()
        unit = self._time and time_unit(self._table.column(self._time))
        self.unit.show_value("years" if self.steps else unit)  # as papers give it
        self.horizon.setPlaceholderText("" if unit else tr("In that column's unit"))

    def _show_values(self, event: str = "", competing: tuple[str, ...] = ()) -> None:
        name = self.outcome.value()
        labels = self._table.column(name).as_classes()[0] if name else ()
        self.event_name.offer((label, label) for label in labels)
        self.event_name.show_value(event)
        options = dict.fromkeys([(), competing, *((label,) for label in labels)])
        self.competing.offer((each, ", ".join(each) or tr("None")) for each in options)
        self.competing.show_value(competing)
