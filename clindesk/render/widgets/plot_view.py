"""A plot on screen."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QWidget

from clindesk.render.layout.drawing import Look
from clindesk.render.layout.plot import plot_drawings
from clindesk.render.widgets.canvas import Canvas
from clindesk.render.widgets.card import FigureCard
from clindesk.report.figures.shapes import Plot

_RELAYOUT = (QEvent.Type.Resize, QEvent.Type.PaletteChange, QEvent.Type.Show)


class PlotView(FigureCard):
    """In a layout of its own, `show_figure` fits the plot to whatever room the widget has."""

    block: Plot
    body: Canvas
    _alone = False

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.add_picture_buttons()
        self.body = Canvas(self)
        self._natural = 0

    def show_figure(self, plot: Plot) -> None:
        self._alone = True
        width = max(self.width(), self.minimumSizeHint().width())
        drawing = plot_drawings(plot, self.look(), width)[0]
        self.present(plot, width, self.height())
        self._natural = round(drawing.height) + self._height - self.body.height()
        self.updateGeometry()

    def arrange_body(self, look: Look, width: int, height: int | None) -> tuple[float, float]:
        drawing = plot_drawings(self.block, look, width, height=height)[0]
        self.body.show_drawing(drawing)
        return width, drawing.height

    def is_complete(self) -> bool:
        return self.body.is_complete()

    def sizeHint(self) -> QSize:
        return QSize(480, self._natural)

    def minimumSizeHint(self) -> QSize:
        return QSize(260, min(self._natural, 220))

    def event(self, event: QEvent) -> bool:
        if self._alone and event.type() in _RELAYOUT:
            self.show_figure(self.block)
        return super().event(event)
