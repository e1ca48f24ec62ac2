"""The dialog that makes the outcome, or just its follow-up time, from dates."""

from functools import partial

from PySide6.QtWidgets import QWidget

from clindesk.engine.data.proposals.dates import proposed_dates
from clindesk.engine.data.proposals.follow_up import follow_up_dates
from clindesk.findings.about_dates import OutcomeDates
from clindesk.study.dated_outcome import dates_in, steps_for, with_dated_plan, with_dated_steps
from clindesk.study.follow_up import time_between
from clindesk.study.planning import with_time
from clindesk.tables.table import Table
from clindesk.text import InputError, mark, tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Choice, Label, form
from clindesk.ui.session import Session


def take_dates(session: Session, dates: OutcomeDates) -> None:
    """Makes the outcome from these dates, as one change that can be undone."""
    if study := session.study:
        steps = steps_for(study.table, study.recipe, dates)
        session.change_recipe(
            partial(with_dated_steps, steps=steps), partial(with_dated_plan, steps=steps)
        )


class _Fields:
    """The dialog's dates. Without one for the event, the outcome column says who had it."""

    def __init__(self, names: list[str], likely: OutcomeDates) -> None:
        dates = [(name, name) for name in names]
        by_status = (None, tr("None: the outcome column tells"))
        self.start = Choice(tr("Follow-up began on"), dates, letters=28)
        self.event = Choice(tr("Date of the event"), [*dates, by_status], letters=28)
        self.death = Choice(tr("Date of death"), [(None, tr("None")), *dates], letters=28)
        roles = ((True, tr("Competes with the event")), (False, tr("Is part of the event")))
        self.competes = Choice(tr("Death"), roles, letters=28)
        self.last_seen = Choice(tr("Last seen on"), dates, letters=28)
        self.all = (self.start, self.event, self.death, self.competes, self.last_seen)
        event, death, *_ = (*likely.events, *likely.competing, None, None)
        shown = (likely.start, event, death, len(likely.events) < 2, likely.last_seen)
        for choice, value in zip(self.all, shown, strict=True):
            choice.show_value(value)
            choice.chosen.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.death.setEnabled(bool(self.event.value()))
        self.competes.setEnabled(bool(self.event.value() and self.death.value()))

    def dates(self) -> OutcomeDates:
        start, event, death, competes, last_seen = (choice.value() for choice in self.all)
        ends = tuple(filter(None, (event, event and death)))
        if len({start, last_seen, *ends}) < 2 + len(ends):
            raise InputError(mark("One column was chosen for two purposes. Choose each only once."))
        events = ends[:1] if competes else ends
        return OutcomeDates(start, events, last_seen, ends[len(events) :])


def ask_dates(parent: QWidget, table: Table, likely: OutcomeDates | None) -> OutcomeDates | None:
    """The dates that the user chooses. With no events among them, they make the time alone."""
    names = [each.name for each in table.columns if each.kind == "date"]
    if len(names) < 2:
        return None
    start, end = follow_up_dates(table) or (names[0], names[-1])
    fields = _Fields(names, likely or OutcomeDates(start, (), end))
    explanation = tr(
        "The date of the event is empty if nothing happened. Death can compete with the event, "
        "for the risk of the event itself, or be part of it, as in disease-free survival."
    )
    without = tr(
        "With no date of the event, the last date must be the event's where there was one."
    )
    layout = column(Label(explanation), form(*fields.all), Label(without, "muted"))
    accepted = dialogs.fill_in(parent, tr("Follow-up from dates"), layout, check=fields.dates)
    return fields.dates() if accepted else None


def use_dates(parent: QWidget, session: Session) -> None:
    """Asks for the dates, starting from those in use or else the likeliest."""
    if (study := session.study) is None:
        return
    table, outcome = study.table, session.plan.roles.outcome if session.plan else ""
    likely = dates_in(study.recipe) or proposed_dates(table, outcome)
    if (dates := ask_dates(parent, table, likely)) is None:
        return
    if dates.events:
        take_dates(session, dates)
    else:
        made = time_between(table, dates.start, dates.last_seen)
        session.add_step(made, partial(with_time, name=made.name))
