"""Saving or copying one figure or table of a page, in the report's language."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from clindesk.jobs.job import Job
from clindesk.render.layout.arrangement import is_half
from clindesk.render.outputs.characters import Rendered, font_warning
from clindesk.render.outputs.picture import DOUBLE_COLUMN, PICTURE_FORMATS, SINGLE_COLUMN, picture
from clindesk.render.outputs.table_files import TABLE_FORMATS
from clindesk.render.widgets.card import Card, Receiver
from clindesk.render.widgets.section_view import SectionView
from clindesk.report.blocks import Block, Grid
from clindesk.report.figures.shapes import Figure
from clindesk.text import language, tr
from clindesk.text.translate import speaking
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Choice, check_box, form
from clindesk.ui.files.exporting import export
from clindesk.ui.jobs import Request
from clindesk.ui.preferences import Preferences
from clindesk.ui.session import Session

_PREVIEW = QSize(560, 380)


def offer_exports(view: SectionView | Card, session: Session) -> None:
    """Lets the view's figures and tables be saved, and be copied in the report's language."""
    view.save_wanted.connect(partial(save_block, view, session))
    view.reword = partial(_reword, session)


def _reword(session: Session, block: Block, remake: Callable[[], Block], receive: Receiver) -> None:
    code = Preferences().report_language()
    if code in (None, language()):
        receive(block, None)
        return

    def work(job: Job) -> Block:
        with speaking(code):
            return remake()

    session.filing.start(Request(tr("Exporting"), work, lambda made: receive(made, code)))


def save_block(view: QWidget, session: Session, hand_over: Callable[[Receiver], None]) -> None:
    """Asks how and where to save a block, once it is handed over in the report's language."""
    window = view.window()  # by then the page may be gone

    def receive(block: Figure | Grid, code: str | None) -> None:
        if isinstance(block, Grid):
            _save_table(window, session, block, code)
        else:
            _save_figure(window, session, block, code)

    hand_over(receive)


def _save_table(parent: QWidget, session: Session, grid: Grid, code: str | None) -> None:
    kinds = {
        tr("Word document"): (".docx",),
        tr("Excel workbook"): (".xlsx",),
        tr("CSV file"): (".csv",),
    }

    def content(path: Path, job: Job) -> bytes:
        with speaking(code):
            return TABLE_FORMATS[path.suffix.lower()](grid)

    export(parent, session, tr("Save the table"), grid.title or tr("Table"), kinds, content)


def _save_figure(parent: QWidget, session: Session, figure: Figure, code: str | None) -> None:
    options = _FigureOptions(figure, code)
    if not dialogs.fill_in(parent, tr("Save the picture"), column(options)):
        return
    width, titled = options.width_choice.value(), options.titled.isChecked()
    kinds = {
        tr("PNG picture"): (".png",),
        tr("TIFF picture"): (".tif", ".tiff"),
        tr("PDF document"): (".pdf",),
        tr("SVG drawing"): (".svg",),
    }

    def content(path: Path, job: Job) -> Rendered:
        with speaking(code):
            made = PICTURE_FORMATS[path.suffix.lower()](picture(figure, width, titled))
        return Rendered(made, font_warning(figure))

    export(parent, session, tr("Save the picture"), figure.title, kinds, content)


class _FigureOptions(QWidget):
    def __init__(self, figure: Figure, code: str | None) -> None:
        super().__init__()
        self._figure, self._code = figure, code
        self.width_choice = Choice(
            tr("Width"),
            (
                (SINGLE_COLUMN, tr("Single column ({n} mm)", n=SINGLE_COLUMN)),
                (DOUBLE_COLUMN, tr("Double column ({n} mm)", n=DOUBLE_COLUMN)),
                (None, tr("As wide as it needs")),
            ),
        )
        self.width_choice.show_value(SINGLE_COLUMN if is_half(figure) else DOUBLE_COLUMN)
        self.width_choice.chosen.connect(self._show_preview)
        self.titled = check_box(tr("Include the title"), self._show_preview)
        self._preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self._preview.setFixedSize(_PREVIEW)
        self.setLayout(column(form(self.width_choice), self.titled, self._preview))
        self._show_preview()

    def _show_preview(self) -> None:
        with speaking(self._code):
            made = picture(self._figure, self.width_choice.value(), self.titled.isChecked())
        size, ratio = made.size, self.devicePixelRatioF()
        zoom = min(1, _PREVIEW.width() / size.width(), _PREVIEW.height() / size.height())
        pixmap = QPixmap.fromImage(made.image(96 * zoom * ratio))
        pixmap.setDevicePixelRatio(ratio)
        self._preview.setPixmap(pixmap)
