"""What one click can do about a finding, or about what stops a run."""

from collections.abc import Callable
from functools import partial, reduce

from PySide6.QtWidgets import QWidget

from clindesk.engine.data.timed_target import UnsupportedHorizon
from clindesk.engine.fitting.cost import OutOfReach
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import LoneClass, Validation
from clindesk.findings import Finding
from clindesk.findings.about_dates import TakeDates
from clindesk.findings.about_joins import JoinSheet, TakeRow
from clindesk.findings.remedies import (
    AddStep,
    ChangeReading,
    NameCodes,
    OpenPage,
    Remedy,
    SetThreshold,
    Several,
    UseDates,
    counting_as_missing,
    merging,
)
from clindesk.study.follow_up import with_proposed_horizon
from clindesk.study.joining import with_row_taken
from clindesk.study.remedies import with_remedy
from clindesk.study.steps import with_step
from clindesk.tables.cleaning.recipe import step_for
from clindesk.tables.parsing.levels import near_misses
from clindesk.tables.table import Column
from clindesk.text import InputError, tr
from clindesk.ui.controls.dialogs import is_asking
from clindesk.ui.data.follow_up_dates import take_dates, use_dates
from clindesk.ui.data.joining import join_sheet
from clindesk.ui.data.naming import can_name, name_codes
from clindesk.ui.data.reading import change_reading
from clindesk.ui.session import Session


def remedies(finding: Finding, session: Session) -> list[tuple[str, Callable[[], object]]]:
    pages = session.run and not is_asking()
    offered = (one for one in finding.answers if pages or not isinstance(one, OpenPage))
    return [
        _action(session, one)
        for one in offered
        if not isinstance(one, Several) or _is_one_change(one)
    ]


def _is_one_change(several: Several) -> bool:
    """Whether it needs no dialog and goes to no page, so that it can be done for all at once."""
    return all(isinstance(each, AddStep) or each.options for each in several.remedies)


def fixes(problem: InputError, session: Session) -> list[tuple[str, Callable[[], object]]]:
    if isinstance(problem, OutOfReach):
        label = tr("Leave this classifier out") if problem.key else tr("Use 10 folds")
        return [(label, partial(_bring_within_reach, session, problem.key))]
    if isinstance(problem, UnsupportedHorizon):
        return [(tr("Use the proposed horizon"), partial(_propose_horizon, session))]
    if isinstance(problem, LoneClass) and session.study and session.plan:
        outcome = session.study.table.column(session.plan.roles.outcome)
        if len(outcome.as_classes()[0]) > 2:
            return [_action(session, _without_class(outcome, problem.name))]
    return []


def _action(session: Session, remedy: Remedy) -> tuple[str, Callable[[], object]]:
    if isinstance(remedy, AddStep):
        return remedy.label, partial(session.add_step, step_for(remedy))
    if isinstance(remedy, Several) and isinstance(remedy.remedies[0], AddStep):
        steps = [step_for(each) for each in remedy.remedies if isinstance(each, AddStep)]
        return remedy.label, partial(session.change_recipe, partial(reduce, with_step, steps))
    if isinstance(remedy, NameCodes):
        return remedy.label, partial(_name_codes, session, remedy.column)
    if isinstance(remedy, ChangeReading):
        return remedy.label, partial(change_reading, _window(session), session)
    if isinstance(remedy, TakeDates):
        return remedy.label, partial(take_dates, session, remedy.dates)
    if isinstance(remedy, JoinSheet):
        return remedy.label, partial(join_sheet, _window(session), session, remedy.sheet)
    if isinstance(remedy, TakeRow):
        return remedy.label, partial(session.change_recipe, partial(with_row_taken, answer=remedy))
    if isinstance(remedy, UseDates):
        return remedy.label, partial(use_dates, _window(session), session)
    if isinstance(remedy, SetThreshold):
        return remedy.label, partial(session.change_reporting, rule="risk", risk=remedy.risk)
    if isinstance(remedy, OpenPage):
        return remedy.label, partial(session.page_wanted.emit, remedy.page)
    return remedy.label, partial(_change_plan, session, remedy)


def _window(session: Session) -> QWidget:
    window = session.parent()
    assert isinstance(window, QWidget)
    return window


def _name_codes(session: Session, name: str) -> None:
    source = session.study and session.study.table.find(name)
    if source and can_name(source) and (step := name_codes(_window(session), source)):
        session.add_step(step)


def _propose_horizon(session: Session) -> None:
    study, plan = session.study, session.plan
    if study and plan:
        session.set_plan(with_proposed_horizon(study.table, plan))


def _without_class(outcome: Column, name: str) -> AddStep:
    """A slip of the keyboard is a real outcome, and must not be lost."""
    for typed, meant in near_misses(outcome):
        if typed == name:
            return merging(outcome.name, typed, meant)
    return counting_as_missing(outcome.name, (name,))


def _bring_within_reach(session: Session, key: str | None) -> None:
    plan = session.plan
    if plan and key:
        session.change_plan(classifiers=tuple(spec for spec in plan.classifiers if spec.key != key))
    elif plan:
        session.change_plan(
            validation=Validation(StratifiedKFold(repeats=1), seed=plan.validation.seed)
        )


def _change_plan(session: Session, remedy: Remedy) -> None:
    """Applies a remedy and says so, since a finished run keeps its finding."""
    before = session.plan
    if session.study and before:
        session.set_plan(with_remedy(session.study.table, before, remedy))
    if session.run and session.plan != before and not is_asking():
        session.tell(
            tr("Done. Run again to see the new results."), (tr("Run"), session.run_wanted.emit)
        )
