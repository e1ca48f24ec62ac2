"""Joins a second sheet or file, once the user has seen who is unmatched or repeated."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QWidget
from shiboken6 import isValid

from clindesk.findings import Finding, about_joins, ranked
from clindesk.jobs.job import Job
from clindesk.study.joining import proposed_join, replanned
from clindesk.study.opening import read_cells
from clindesk.study.steps import with_step
from clindesk.study.study import Study
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Join, Recipe
from clindesk.tables.sheet import ReadOptions
from clindesk.tables.sources import sources_of
from clindesk.tables.table import Table
from clindesk.text import InputError, mark, quoted_list, tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Choice, Label, form
from clindesk.ui.files.reading_options import start_reading
from clindesk.ui.jobs import Request
from clindesk.ui.session import Session

_MOST_CODES = 500

Accepted = Callable[[Join, Table], None]


@dataclass(frozen=True, eq=False)
class _Trial:
    """What a join would do."""

    step: Join
    other_columns: tuple[str, ...]
    table: Table  # as it was, if there is a problem
    added: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    problem: InputError | None = None


def _tried(study: Study, step: Join) -> _Trial:
    names = tuple(each.name for each in sources_of(step.sheet, Recipe()).columns.values())
    try:
        table = build_table(study.sheet, with_step(study.recipe, step))
    except InputError as problem:
        return _Trial(step, names, study.table, problem=problem)
    added = tuple(each.name for each in table.columns if not study.table.find(each.name))
    new = (one for one in table.findings if one not in study.table.findings)
    return _Trial(
        step, names, table, added, tuple(f for f in new if f.definition in about_joins.ALL)
    )


def ask_join(parent: QWidget, session: Session) -> None:
    """Joins to the study's table."""
    if study := session.study:
        choose_join(parent, session, study, partial(_add, session, study))


def join_sheet(parent: QWidget, session: Session, name: str) -> None:
    """Joins that sheet of the study's own workbook."""
    if (study := session.study) and session.source:
        _read(parent, session, study, session.source, name, partial(_add, session, study))


def _add(session: Session, study: Study, step: Join, _: Table) -> None:
    if session.study and session.study.sheet is study.sheet:
        session.add_step(step, replanned)


def choose_join(parent: QWidget, session: Session, study: Study, then: Accepted) -> None:
    """Asks for a sheet to join, from the workbook of `study` or from another file."""
    used = {study.sheet.sheet_name, *(step.title for step in study.recipe.joins)}
    sheets = [name for name in study.sheet.sheet_names if name not in used]
    source = Choice(tr("Sheet"), [*zip(sheets, sheets, strict=True), ("", tr("Another file…"))], 24)
    if sheets and not dialogs.fill_in(parent, tr("Join a second sheet"), column(form(source))):
        return
    if source.value() and (origin := study.sheet.origin):
        _read(parent, session, study, Path(origin.path), source.value(), then)
    elif path := dialogs.ask_table_to_open(parent, tr("Join a second sheet")):
        _read(parent, session, study, path, None, then)


def _read(
    parent: QWidget, session: Session, study: Study, path: Path, sheet: str | None, then: Accepted
) -> None:
    def work(job: Job, options: ReadOptions, _: Recipe) -> _Trial:
        cells = read_cells(job, path, replace(options, sheet=options.sheet or sheet))
        return _tried(study, proposed_join(study, cells))

    def finished(trial: _Trial) -> None:
        fields = _Fields(session, study, trial, path)
        title = tr("Join “{sheet}”", sheet=trial.step.title)
        if dialogs.fill_in(parent, title, column(fields), fields.check):
            then(fields.step(), fields.trial.table)

    start_reading(parent, session, work, finished)


class _Fields(QWidget):
    def __init__(self, session: Session, study: Study, trial: _Trial, path: Path) -> None:
        super().__init__()
        self._session, self._study, self._path, self._pending = session, study, path, 0
        read = [each.name for each in study.table.columns if each.lineage == {each.name}]
        self._sheet = Choice(tr("Sheet"), letters=24)
        self._code = Choice(tr("Patient's code in the table"), zip(read, read, strict=True), 24)
        self._other = Choice(tr("Patient's code in the second sheet"), letters=24)
        self._row = Choice(tr("Row to take"), letters=34)
        self._form = form(self._sheet, self._code, self._other, self._row)
        self._summary = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._summary.setAccessibleName(tr("What the join would do"))
        self._summary.setMinimumSize(560, 190)
        promise = Label(tr("No row is added or lost, and the files are never changed."), "muted")
        self.setLayout(column(self._form, self._summary, promise, spacing=10))
        self._sheet.chosen.connect(self._read_sheet)
        self._code.chosen.connect(self._match)
        self._other.chosen.connect(self._match)
        self._row.chosen.connect(self._take)
        self._show(trial, ask=True)

    def step(self) -> Join:
        return self.trial.step

    def check(self) -> None:
        if self._pending:
            raise InputError(mark("The rows are still being matched. Try again in a moment."))
        if self.trial.problem:
            raise self.trial.problem
        if about_joins.WHICH_ROW.among(self.trial.findings):
            raise InputError(mark("Choose which row to take."))

    def _read_sheet(self) -> None:
        study, path, options = self._study, self._path, ReadOptions(self._sheet.value())
        self._try(lambda job: proposed_join(study, read_cells(job, path, options)), ask=True)

    def _match(self) -> None:
        step = Join(self.step().sheet, self._code.value(), self._other.value())
        self._try(lambda _: step, ask=True)

    def _take(self) -> None:
        if answer := self._row.value():
            step = replace(self.step(), take=answer.take, date=answer.date, start=answer.start)
            self._try(lambda _: step, ask=False)

    def _try(self, make: Callable[[Job], Join], ask: bool) -> None:
        study, shown = self._study, self.trial

        def work(job: Job) -> _Trial:
            try:
                return _tried(study, make(job))
            except InputError as problem:
                return _Trial(shown.step, shown.other_columns, study.table, problem=problem)

        def ended() -> None:
            self._pending -= 1

        def finished(trial: _Trial) -> None:
            ended()
            if isValid(self):
                self._show(trial, ask)

        self._pending += 1
        self._session.filing.start(Request(tr("Opening"), work, finished, stopped=ended))

    def _show(self, trial: _Trial, ask: bool) -> None:
        """Shows a trial join. `ask` if the codes are new, to ask afresh which row to take."""
        self.trial, sheet = trial, trial.step.sheet
        self._sheet.offer(zip(sheet.sheet_names, sheet.sheet_names, strict=True))
        self._other.offer(zip(trial.other_columns, trial.other_columns, strict=True))
        self._sheet.show_value(sheet.sheet_name)
        self._code.show_value(trial.step.column)
        self._other.show_value(trial.step.other_column)
        self._form.setRowVisible(self._sheet, len(sheet.sheet_names) > 1)
        if ask:
            answers = [a for f in about_joins.WHICH_ROW.among(trial.findings) for a in f.answers]
            self._row.offer([(None, tr("Choose…")), *((each, each.label) for each in answers)])
            self._row.show_value(None)
            self._form.setRowVisible(self._row, bool(answers))
        self._summary.setPlainText("\n\n".join(_summary(trial)))


def _summary(trial: _Trial) -> Iterator[str]:
    if trial.problem:
        yield str(trial.problem)
        return
    if not about_joins.UNMATCHED.among(trial.findings):
        yield tr("Every patient of the table is in “{sheet}”.", sheet=trial.step.title)
    for finding in ranked(trial.findings):
        if finding.definition in (about_joins.UNMATCHED, about_joins.UNUSED):
            yield f"{finding.on_paper()}\n{about_joins.patients_named(finding, _MOST_CODES)}"
        else:
            yield finding.text()
    yield tr("New columns: {columns}.", columns=quoted_list(trial.added, 20))
