"""The follow-up time, its unit, the horizon and the competing events."""

import math
import re
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from clindesk.engine.data.proposals.follow_up import reads_as_censored
from clindesk.engine.data.proposals.roles import MAX_CLASSES
from clindesk.engine.data.timing import Timing
from clindesk.study.planning import with_time, with_timing
from clindesk.tables.cleaning.derivations import TIME_UNITS, TimeUnit
from clindesk.tables.parsing.numbers import typed_value
from clindesk.text import InputError, compact, decimal_mark, tr
from clindesk.ui.controls.layouts import clear, column, follow_in_tab_order, holder, row
from clindesk.ui.controls.widgets import Choice, Label, check_box, name_of, tip
from clindesk.ui.data.follow_up_dates import use_dates
from clindesk.ui.session import Session

_DATES = object()  # the entry that asks for dates
_MOST_TICKS = 4  # in one line


def _units() -> list[tuple[TimeUnit, str]]:
    return [(unit, tr(name)) for unit, (name, _) in TIME_UNITS.items()]


class TimeChoice(Choice):
    def __init__(self, session: Session) -> None:
        super().__init__(tr("Follow-up time"), letters=8)
        self._session = session
        self.setToolTip(
            tip(
                tr(
                    "If patients were followed for different times, choose the time to the event "
                    "or to the last contact. The question is then the risk by a horizon."
                )
            )
        )
        self.chosen.connect(self._choose)
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, plan = self._session.study, self._session.plan
        self.setEnabled(plan is not None)
        options: list[tuple[object, str]] = [(None, tr("None"))]
        if study and plan:
            others = [c for c in study.table.columns if c.name != plan.roles.outcome]
            if sum(c.kind == "date" for c in others) > 1:
                options.append((_DATES, tr("From dates…")))
            times = (c.name for c in others if c.kind == "number" or c.name == plan.roles.time)
            options += [(name, name) for name in times]
        self.offer(options)
        self.show_value(plan and plan.roles.time)

    def _choose(self) -> None:
        study, plan, chosen = self._session.study, self._session.plan, self.value()
        if chosen is _DATES:
            self._refresh()
            use_dates(self.window(), self._session)
        elif study and plan and chosen != plan.roles.time:
            self._session.set_plan(with_time(study.table, plan, chosen))


class TimingControls(QWidget):
    """The follow-up's unit, horizons and competing events. Hidden while there is no time."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.unit = Choice(tr("The times are in"), _units())
        self.unit.setPlaceholderText(tr("Choose…"))
        self.horizon = QLineEdit()
        self.horizon.setAccessibleName(tr("Predict the risk by"))
        self.horizon.setToolTip(tip(tr("The horizon. Enough patients must be followed that long.")))
        self.horizon.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 10))
        self.horizon_unit = Choice(tr("Unit of the horizon"), _units())
        self.also_at = QLineEdit(placeholderText=tr("such as 1 3"))
        self.also_at.setAccessibleName(tr("Also by"))
        self.also_at.setToolTip(
            tip(tr("Further horizons, in the same unit. Cox regression gives the risk by each."))
        )
        self.also_at.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 13))
        self.also_at.editingFinished.connect(self._choose_further)
        self.ticks: dict[str, QCheckBox] = {}
        self._competing = column(spacing=2)
        self._competing_name = Label(tr("Competing events"), wrap=False)
        line = row(name_of(self.unit), self.unit, name_of(self.horizon), self.horizon)
        line.insertSpacing(2, 12)
        line.addWidget(self.horizon_unit)
        line.addWidget(name_of(self.also_at))
        line.addWidget(self.also_at)
        line.addSpacing(12)
        line.addLayout(row(self._competing_name, self._competing, None))
        self.setLayout(line)
        self.unit.chosen.connect(self._choose_unit)
        self.horizon.editingFinished.connect(self._choose_horizon)
        self.horizon_unit.chosen.connect(self._choose_horizon)
        session.plan_changed.connect(self._refresh)
        self._typed: tuple[float, str] | None = None  # the horizon last set here, and its unit
        self._refresh()

    def _timing(self) -> Timing | None:
        return self._session.plan.roles.timing if self._session.plan else None

    def _refresh(self) -> None:
        study, plan, timing = self._session.study, self._session.plan, self._timing()
        if not (study and plan and timing):
            self.hide()
            return
        if self.parentWidget():
            self.show()
        self.unit.show_value(timing.unit)
        self.horizon_unit.setVisible(bool(timing.unit))
        if self._typed != (timing.horizon, timing.unit):  # else it stays in the user's own unit
            self._typed = None
            self.horizon.setText(compact(timing.shown_horizon, 7))
            self.horizon_unit.show_value(timing.shown_unit)
        scale = timing.scale_to(self.horizon_unit.value() or timing.unit)
        self.also_at.setText("  ".join(compact(each * scale, 3) for each in timing.also_at))
        labels = study.table.column(plan.roles.outcome).as_classes()[0]
        others = [label for label in labels if label != plan.roles.positive]
        offered = [label for label in others if not reads_as_censored(label)]
        if not 1 < len(others) < MAX_CLASSES:
            offered = []
        self._offer_statuses([label for label in others if label in (*offered, *timing.competing)])
        for label, tick in self.ticks.items():
            tick.setChecked(label in timing.competing)

    def _offer_statuses(self, labels: list[str]) -> None:
        self._competing_name.setVisible(bool(labels))
        if labels == list(self.ticks):
            return
        clear(self._competing)
        why = tr("Tick what rules the event out, as death does. The rest count as censored.")
        self.ticks = {label: check_box(label, self._choose_competing, why) for label in labels}
        ticks = list(self.ticks.values())
        for tick in ticks:
            tick.setMaximumWidth(self.fontMetrics().horizontalAdvance("0" * 20))
        for at in reversed(range(0, len(ticks), _MOST_TICKS)):
            line = holder(row(*ticks[at : at + _MOST_TICKS], None))
            self._competing.insertWidget(0, line)
            follow_in_tab_order(self.also_at, line)

    def _set(self, timing: Timing) -> None:
        if self._session.study and self._session.plan:
            self._session.set_plan(
                with_timing(self._session.study.table, self._session.plan, timing)
            )

    def _choose_unit(self) -> None:
        study, plan, timing = self._session.study, self._session.plan, self._timing()
        if study and plan and timing and self.unit.value() != timing.unit:
            afresh = with_time(study.table, plan, timing.column, self.unit.value()).roles.timing
            assert afresh is not None
            self._set(replace(afresh, competing=timing.competing))

    def _choose_horizon(self) -> None:
        if (timing := self._timing()) is None:
            return
        unit = self.horizon_unit.value() or timing.unit
        try:
            typed = typed_value(self.horizon.text(), self.horizon.accessibleName(), example=5)
        except InputError as problem:
            self._session.complain(str(problem))
            self._typed = None
            self._refresh()
            return
        if unit == timing.shown_unit and math.isclose(typed, timing.shown_horizon, rel_tol=1e-6):
            return
        timing = timing.by(typed, unit)
        self._typed = timing.horizon, timing.unit
        self._set(timing)

    def _choose_further(self) -> None:
        if (timing := self._timing()) is None or not self.also_at.isModified():
            return
        self.also_at.setModified(False)
        unit = self.horizon_unit.value() or timing.unit
        separators = r"[;\s]|,(?!\d)" if decimal_mark() == "," else r"[;,\s]"
        words = filter(None, re.split(separators, self.also_at.text()))
        try:
            typed = [typed_value(word, self.also_at.accessibleName(), example=3) for word in words]
        except InputError as problem:
            self._session.complain(str(problem))
            self._refresh()
            return
        further = {timing.by(each, unit).horizon for each in typed}
        self._set(replace(timing, also_at=tuple(sorted(further))))

    def _choose_competing(self) -> None:
        if timing := self._timing():
            ticked = tuple(label for label, tick in self.ticks.items() if tick.isChecked())
            self._set(replace(timing, competing=ticked))
