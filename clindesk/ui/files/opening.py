"""Opening tables, examples, pasted cells, studies and models."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication, QWidget

from clindesk.jobs.job import Job
from clindesk.store.files import MODEL_SUFFIX, STUDY_SUFFIX, StudyFile, load_either, load_model
from clindesk.study import examples
from clindesk.study.applying import ModelStudy, OtherTable
from clindesk.study.opening import open_file, open_text
from clindesk.study.planning import first_plan
from clindesk.study.study import Study
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.limits import SUFFIXES
from clindesk.tables.sheet import ReadOptions, Sheet
from clindesk.tables.table import Table
from clindesk.text import mark, tr
from clindesk.ui.controls import dialogs
from clindesk.ui.files.leaving import Consent, Leaving
from clindesk.ui.files.reading_options import start_reading
from clindesk.ui.jobs import Request
from clindesk.ui.preferences import Preferences
from clindesk.ui.session import Session
from clindesk.ui.use.typing_in import ask_equation


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    text: Callable[[], str]


EXAMPLES = (
    Example(
        mark("Breast cancer"),
        mark("569 biopsies, benign or malignant. Real data, from the University of Wisconsin."),
        examples.breast_cancer,
    ),
    Example(
        mark("Kidney clinic (synthetic)"),
        mark("180 invented patients with several visits each. Synthetic data, for practice only."),
        examples.synthetic_visits,
    ),
    Example(
        mark("Colon surgery (synthetic)"),
        mark("700 invented patients with follow-up times: the risk of relapse by five years."),
        examples.synthetic_follow_up,
    ),
)


class Opener:
    def __init__(self, parent: QWidget, session: Session, leaving: Leaving) -> None:
        self._parent, self._session, self._leaving = parent, session, leaving

    def choose_file(self) -> None:
        kinds = {
            tr("Tables, studies and models"): (*SUFFIXES, STUDY_SUFFIX, MODEL_SUFFIX),
            tr("All files"): ("",),
        }
        if path := dialogs.ask_file_to_open(self._parent, tr("Open"), kinds):
            self.open(path)

    def open(self, path: Path) -> None:
        session, suffix = self._session, path.suffix.lower()
        known: StudyFile | None = None  # the file of the study on screen, when the reading began

        def work(job: Job, options: ReadOptions, recipe: Recipe) -> dict[str, Any]:
            nonlocal known
            known = session.file
            if suffix == STUDY_SUFFIX:
                # In this order, a change in between can only lead to a needless question.
                return {"file": StudyFile.found_at(path), "study": load_either(path)}
            if suffix == MODEL_SUFFIX:
                return {"study": load_model(path), "model_file": path}
            sheet, table = open_file(job, path, options, recipe)
            return {"study": Study(sheet, recipe, table, first_plan(table))}

        def finished(opened: dict[str, Any]) -> None:
            if session.file is not known and session.path == path:  # saved since it was read
                self.open(path)
                return
            preferences = Preferences()
            preferences.add_recent(path)
            preferences.set_folder(path.absolute().parent)
            session.begin(**opened)

        self._start(partial(start_reading, self._parent, session, work), finished)

    def type_equation(self) -> None:
        """Asks for someone else's model, with the table on which it is to be tried."""
        title = tr("Open the table on which to try the model")
        if not (path := dialogs.ask_table_to_open(self._parent, title)):
            return

        def work(job: Job, options: ReadOptions, recipe: Recipe) -> OtherTable:
            return OtherTable(*open_file(job, path, options, recipe), recipe)

        def finished(other: OtherTable) -> None:
            if shared := ask_equation(self._parent, self._session, other.plain):
                self._session.begin(ModelStudy(shared, other), unsaved=True)

        self._start(partial(start_reading, self._parent, self._session, work), finished)

    def open_example(self, example: Example) -> None:
        self._open_text(example.text, tr(example.title))

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        if "\n" not in text.strip():
            self._session.complain(
                tr(
                    "There is no table on the clipboard. In your spreadsheet, select the cells "
                    "with their column names, and copy them."
                )
            )
        else:
            self._open_text(text, tr("Pasted table"))

    def _open_text(self, text: str | Callable[[], str], name: str) -> None:
        def work(job: Job) -> Study:
            return _new_study(*open_text(job, text, name))

        start = self._session.filing.start
        self._start(lambda then: start(Request(tr("Opening"), work, then)), self._session.begin)

    def _start(
        self, read: Callable[[Callable[[Any], None]], None], finished: Callable[[Any], None]
    ) -> None:
        """Asks before reading, and again afterwards if the user has gone on working meanwhile."""

        def arrived(given: Consent, opened: Any) -> None:
            self._leaving.ask(lambda _: finished(opened), given)

        self._leaving.ask(lambda given: read(partial(arrived, given)))


def _new_study(sheet: Sheet, table: Table) -> Study:
    return Study(sheet, Recipe(), table, first_plan(table))


def read_again(session: Session, options: ReadOptions, recipe: Recipe) -> None:
    """Reads the file with another sheet, encoding or separator. On failure nothing changes."""
    source, study = session.source, session.study
    if source is None or study is None:
        return

    def finished(read: tuple[Sheet, Table]) -> None:
        old, new = study.sheet.origin, read[0].origin
        if old and new and old.digest != new.digest:  # corrections would land on other rows
            session.complain(
                tr(
                    "“{name}” has changed since it was read. Update the table first.",
                    name=source.name,
                )
            )
        elif session.study and session.study.sheet is study.sheet:
            session.set_table(read[0], recipe, read[1])

    session.filing.start(
        Request(tr("Opening"), lambda job: open_file(job, source, options, recipe), finished)
    )
