"""What the three tabs have in common."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from clindesk.engine.applying.shared import SharedModel
from clindesk.render.widgets.section_view import SectionView
from clindesk.report.blocks import Block, Caution, Confidential
from clindesk.study.study import Run
from clindesk.tables.export import Rows, excel_csv_bytes, xlsx_bytes
from clindesk.text import InputError, tr
from clindesk.ui.files.blocks import offer_exports
from clindesk.ui.files.exporting import export
from clindesk.ui.jobs import Request
from clindesk.ui.session import Session


@dataclass(frozen=True, eq=False)
class Subject:
    """The model in use, and the run that it comes from unless it was opened alone."""

    shared: SharedModel
    run: Run | None = None
    position: int = -1  # of that run in the study


class UseTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.subject: Subject | None = None
        self.blocks: tuple[Block | Confidential, ...] = ()
        self.view = SectionView()
        offer_exports(self.view, session)
        self._asked = self._answered = 0

    def show_subject(self, subject: Subject) -> None:
        self.subject = subject
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def is_complete(self) -> bool:
        return (
            self.subject is not None and self._asked == self._answered and self.view.is_complete()
        )

    def draw(self, blocks: Callable[[], Iterable[Block | Confidential]]) -> None:
        """Works out blocks on a thread. Only the latest that were asked for are shown."""
        self._asked = turn = self._asked + 1

        def work(_: object) -> tuple[Block | Confidential, ...]:
            try:
                return tuple(blocks()) if turn == self._asked else ()
            except InputError as error:
                return (Caution(str(error), "serious"),)

        def finished(made: tuple[Block | Confidential, ...] = ()) -> None:
            if isValid(self) and turn == self._asked:
                self._answered, self.blocks = turn, made
                self.view.show_blocks(made, blocks)

        self.session.drawing.start(Request("", work, finished, stopped=finished))

    def export_rows(
        self,
        title: str,
        name: str,
        table: Callable[[], tuple[Sequence[object], Rows]],
        caution: str = "",
    ) -> None:
        def content(path: Path, _: object) -> bytes:
            made = table()
            return (
                excel_csv_bytes(*made)
                if path.suffix.lower() == ".csv"
                else xlsx_bytes({name: made})
            )

        kinds = {tr("Excel workbook"): (".xlsx",), tr("CSV file"): (".csv",)}
        export(self, self.session, title, name, kinds, content, caution)
