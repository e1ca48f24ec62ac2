"""Opening tables, examples, pasted cells, studies and models."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication, QWidget

from clindesk.jobs.job import Job
from clindesk.store.files import MODEL_SUFFIX, STUDY_SUFFIX, load_model, load_study
from clindesk.study import examples
from clindesk.study.opening import open_file, open_text
from clindesk.study.planning import first_plan
from clindesk.study.study import Study
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.limits import SUFFIXES
from clindesk.tables.sheet import ReadOptions, Sheet
from clindesk.tables.table import Table
from clindesk.text import mark, tr
from clindesk.ui.controls import dialogs
from clindesk.ui.files.reading_options import start_reading
from clindesk.ui.jobs import Request
from clindesk.ui.preferences import Preferences
from clindesk.ui.session import Session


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
)


class Opener:
    """`may_leave` calls its argument once unsaved work has been saved or given up."""

    def __init__(
        self, parent: QWidget, session: Session, may_leave: Callable[[Callable[[], object]], None]
    ) -> None:
        self._parent, self._session, self._may_leave = parent, session, may_leave

    def choose_file(self) -> None:
        kinds = {
            tr("Tables, studies and models"): (*SUFFIXES, STUDY_SUFFIX, MODEL_SUFFIX),
            tr("All files"): ("",),
        }
        if path := dialogs.ask_file_to_open(self._parent, tr("Open"), kinds):
            self.open(path)

    def open(self, path: Path) -> None:
        session, suffix = self._session, path.suffix.lower()

        def work(job: Job, options: ReadOptions, recipe: Recipe) -> dict[str, Any]:
            if suffix == STUDY_SUFFIX:
                return {"study": load_study(path), "path": path}
            if suffix == MODEL_SUFFIX:
                return {"study": None, "shared": load_model(path), "model_file": path}
            sheet, table = open_file(job, path, options, recipe)
            return {"study": Study(sheet, recipe, table, first_plan(table))}

        def finished(opened: dict[str, Any]) -> None:
            preferences = Preferences()
            preferences.add_recent(path)
            preferences.set_folder(path.absolute().parent)
            session.begin(**opened)

        leave = self._may_leave
        leave(lambda: start_reading(self._parent, session, work, finished, retry=leave))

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
        self._start(lambda job: _new_study(*open_text(job, text, name)), self._session.begin)

    def _start(self, work: Callable[[Job], Any], finished: Callable[[Any], None]) -> None:
        self._may_leave(lambda: self._session.filing.start(Request(tr("Opening"), work, finished)))


def _new_study(sheet: Sheet, table: Table) -> Study:
    return Study(sheet, Recipe(), table, first_plan(table))


def read_again(session: Session, options: ReadOptions, recipe: Recipe) -> None:
    """The same file with another sheet, encoding or separator. On failure nothing changes."""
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
