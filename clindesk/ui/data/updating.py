"""Notices that a study's file has changed, and brings the study up to date."""

from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QLayout, QWidget

from clindesk.findings.remedies import AddStep, Remedy
from clindesk.jobs.job import Job
from clindesk.render.widgets.section_view import SectionView
from clindesk.report.exports.changes import changes_section
from clindesk.study.joining import joined_anew
from clindesk.study.opening import read_anew
from clindesk.study.remedies import with_remedy
from clindesk.study.source import SourceWatch
from clindesk.study.study import Study
from clindesk.study.updating import Update, update
from clindesk.tables.cleaning.recipe import Recipe, Step, step_for
from clindesk.tables.sheet import ReadOptions
from clindesk.text import InputError, mark, tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Choice, Label, form
from clindesk.ui.files.reading_options import start_reading
from clindesk.ui.jobs import Request
from clindesk.ui.session import Notice, Session


class SourceWatcher(QObject):
    """Looks at the file when a study opens, and when the user comes back from another program."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session, self._watch = window, session, SourceWatch()
        session.opened.connect(self._begin)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._look()
        return False

    def _begin(self) -> None:
        self._watch = SourceWatch()
        self._look()

    def _look(self) -> None:
        study, watch = self._session.study, self._watch
        if study is None:
            return
        sheets = (study.sheet, *(step.sheet for step in study.recipe.joins))

        def changed(_: Job) -> list[str]:
            return [sheet.name for sheet in sheets if sheet.origin and watch.is_news(sheet.origin)]

        if any(sheet.origin for sheet in sheets):
            self._session.watching.start_latest(Request("", changed, partial(self._report, study)))

    def _report(self, study: Study, changed: list[str]) -> None:
        session = self._session
        if changed and session.study and session.study.sheet is study.sheet:
            text = tr("“{name}” has changed since this study read it.", name=changed[0])
            action = tr("Update…"), partial(ask_update, self._window, session)
            session.noticed.emit(Notice(text, "warning", action))


def ask_update(parent: QWidget, session: Session) -> None:
    """Offers an update from this file or another. Nothing changes until the user has seen it."""
    if session.study is None:
        return
    origin = session.study.sheet.origin
    answer = 1
    if origin:
        answer = dialogs.ask(
            parent,
            tr("Bring the study up to date with its table?"),
            tr(
                "You will see what has changed first. The table was read from {path}",
                path=origin.path,
            ),
            (tr("Reload it"), tr("Take another file…"), tr("Cancel")),
        )
    if origin and answer == 0:
        _compare(parent, session, Path(origin.path))
    elif answer == 1 and (path := dialogs.ask_table_to_open(parent, tr("Update the table"))):
        _compare(parent, session, path)


def _compare(parent: QWidget, session: Session, path: Path, answers: tuple[Step, ...] = ()) -> None:
    study = session.study
    if study is None:
        return

    def work(job: Job, options: ReadOptions, _: Recipe) -> Update:
        sheet = read_anew(job, path, study.sheet, options)
        joins = joined_anew(job, study, sheet)
        return update(study, sheet, lambda _: job.advance(0), joins, lambda _: answers)

    def is_current() -> bool:
        now = session.study
        if now and now.sheet is study.sheet and (now.table, now.plan) != (study.table, study.plan):
            _compare(parent, session, path, answers)  # the set-up changed meanwhile
            return False
        return bool(now and now.sheet is study.sheet)

    def finished(found: Update) -> None:
        given = _confirm(parent, found) if is_current() else None
        if given is None:
            return
        if steps := [step_for(each) for each in given if isinstance(each, AddStep)]:
            _compare(parent, session, path, (*answers, *steps))  # to be seen with what they change
        elif is_current():
            table, plan = found.study.table, found.study.plan
            plan = plan and reduce(partial(with_remedy, table), given, plan)
            session.take_update(replace(found, study=replace(found.study, plan=plan)))

    start_reading(parent, session, work, finished)


def _confirm(parent: QWidget, found: Update) -> list[Remedy] | None:
    """The answers to its questions, if it has any. None if the user cancels."""
    section, view = changes_section(found, with_cells=True), SectionView()
    view.setMinimumSize(640, 260)
    view.show_blocks(section.blocks)
    kept = tr(
        "OK takes the new table. The roles, the other steps and the classifiers are kept, and "
        "earlier runs keep the rows that they saw."
    )
    asked: list[QWidget | QLayout] = []
    choices: list[Choice] = []
    for question in found.questions:
        offered = ((answer, answer.label) for answer in question.answers)
        choices.append(Choice(tr("Your answer"), [(None, tr("Choose…")), *offered], 30))
        asked += [Label(question.text(), "serious"), form(choices[-1])]

    def check() -> None:
        if not all(choice.value() for choice in choices):
            raise InputError(mark("Answer the question about the outcome first, or cancel."))

    if not dialogs.fill_in(parent, section.title, column(*asked, view, Label(kept)), check):
        return None
    return [choice.value() for choice in choices]
