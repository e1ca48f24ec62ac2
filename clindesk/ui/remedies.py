"""What one click can do about a finding, or about what stops a run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from clindesk.engine.fitting.cost import OutOfReach
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import LoneClass, Validation
from clindesk.study.planning import with_group, with_predictors
from clindesk.tables import notices
from clindesk.tables.cleaning.recipe import DropRows, Step
from clindesk.tables.parsing.levels import near_misses
from clindesk.tables.table import Column, number_label
from clindesk.text import Finding, InputError, tr, trn
from clindesk.ui.session import Session

_PAGES = {
    "imbalance": (lambda: tr("Choose a threshold"), "usefulness"),
    "case-control": (lambda: tr("Enter the prevalence"), "usefulness"),
    "no-better-than-chance": (lambda: tr("Test against chance"), "chance"),
    "overfitting": (lambda: tr("Look closer"), "overfitting"),
    "poor-calibration": (lambda: tr("Look closer"), "calibration"),
    "follow-up-time": (lambda: tr("Answer"), "report"),
}


def remedies(finding: Finding, session: Session) -> list[tuple[str, Callable[[], object]]]:
    if edit := _edit(finding, session):
        return [(edit[0], partial(_carry_out, session, edit[1]))]
    if finding.code in _PAGES and session.run:
        label, page = _PAGES[finding.code]
        return [(label(), partial(session.page_wanted.emit, page))]
    return [_adding(session, *remedy) for remedy in notices.remedies(finding)]


def fixes(problem: InputError, session: Session) -> list[tuple[str, Callable[[], object]]]:
    if isinstance(problem, OutOfReach):
        label = tr("Leave this classifier out") if problem.key else tr("Use 10 folds")
        return [(label, partial(_bring_within_reach, session, problem.key))]
    if isinstance(problem, LoneClass) and session.study and session.plan:
        outcome = session.study.table.column(session.plan.roles.outcome)
        if len(outcome.as_classes()[0]) > 2:
            return [_adding(session, *_without_class(outcome, problem.name))]
    return []


def _adding(session: Session, label: str, step: Step) -> tuple[str, Callable[[], object]]:
    return label, partial(session.add_step, step)


def _without_class(outcome: Column, name: str) -> tuple[str, Step]:
    """A slip of the keyboard is a real outcome, and must not be lost."""
    for typed, meant in near_misses(outcome):
        if typed == name:
            return notices.merging(outcome.name, typed, meant)
    return notices.counting_as_missing(outcome.name, (name,))


def _bring_within_reach(session: Session, key: str | None) -> None:
    plan = session.plan
    if plan and key:
        session.change_plan(classifiers=tuple(spec for spec in plan.classifiers if spec.key != key))
    elif plan:
        session.change_plan(
            validation=Validation(StratifiedKFold(repeats=1), seed=plan.validation.seed)
        )


def _carry_out(session: Session, edit: Callable[[], object]) -> None:
    """A finished run keeps its finding, so the click would seem to have done nothing."""
    before = session.plan
    edit()
    if session.run and session.plan != before:
        session.tell(tr("Done. Run again to see the new results."), (tr("Run"), session.start_run))


def _edit(finding: Finding, session: Session) -> tuple[str, Callable[[], object]] | None:
    code, columns = finding.code, finding.columns
    if code in ("outcome-leak", "mostly-empty") or finding.details.get("used") is True:
        label = trn("Leave it out", "Leave them out", len(columns))
        return label, partial(_leave_out, session, columns)
    if code == "repeated-patients":
        return tr("Use as patient column"), partial(_group_by, session, columns[0])
    if code == "suspect-values":
        value = number_label(finding.details["value"])
        return _adding(session, *notices.counting_as_missing(columns[0], (value,)))
    if code in ("unknown-outcome", "tiny-class"):
        return _adding(session, *notices.counting_as_missing(columns[0], finding.details["levels"]))
    if code == "duplicate-rows":
        copies = DropRows(tuple(finding.details["file_rows"]))
        return _adding(session, tr("Leave the copies out"), copies)
    if code == "balanced-risks":
        return tr("Turn balancing off"), partial(_unbalance, session)
    if code == "score-direction":
        low_is_risk = not finding.details["low_is_risk"]
        return tr("Reverse it"), partial(_direct, session, columns[0], low_is_risk)
    return None


def _leave_out(session: Session, columns: tuple[str, ...]) -> None:
    if session.study and session.plan:
        session.set_plan(with_predictors(session.study.table, session.plan, columns, used=False))


def _group_by(session: Session, column: str) -> None:
    if session.study and session.plan and session.study.table.find(column):
        session.set_plan(with_group(session.study.table, session.plan, column))


def _unbalance(session: Session) -> None:
    if session.plan:
        session.change_plan(options=replace(session.plan.options, balance=False))


def _direct(session: Session, column: str, low_is_risk: bool) -> None:
    if session.plan:
        existing_scores = tuple(
            replace(existing, low_is_risk=low_is_risk) if existing.column == column else existing
            for existing in session.plan.roles.existing_scores
        )
        session.change_plan(roles=replace(session.plan.roles, existing_scores=existing_scores))
