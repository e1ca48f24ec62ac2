"""A plot on screen."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QWidget

from clindesk.render.layout.drawing import Look
from clindesk.render.layout.plot import plot_drawings
from clindesk.render.widgets.card import FigureCard
from clindesk.render.widgets.live_plot import LivePlot
from clindesk.report.figures.shapes import Plot
from clindesk.text import mark

_RELAYOUT = (QEvent.Type.Resize, QEvent.Type.PaletteChange, QEvent.Type.Show)


class PlotView(FigureCard):
    """A plot's card. In a layout of its own, `show_figure` fits the plot to the room it has."""

    block: Plot
    body: LivePlot
    _alone = False

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.body = LivePlot(self)
        self._reset = self.add_button(mark("Reset zoom"), mark("Reset zoom"), self._reset_zoom)
        self._reset.hide()
        self.add_picture_buttons()
        self.body.viewpoint_changed.connect(self._offer_reset)
        self._natural = 0

    def show_figure(self, plot: Plot) -> None:
        self._alone = True
        width = max(self.width(), self.minimumSizeHint().width())
        drawing = plot_drawings(plot, self.look(), width)[0]
        self.present(plot, width, self.height())
        self._natural = round(drawing.height) + self._height - self.body.height()
        self.updateGeometry()

    def arrange_body(self, look: Look, width: int, height: int | None) -> tuple[float, float]:
        self.body.show_plot(self.block, look, width, height)
        return width, self.body.drawing.height

    def seeing(self) -> Callable[[Plot], Plot]:
        viewpoint, shown = self.body.viewpoint, self.block
        return lambda plot: viewpoint.carried(shown, plot).applied(plot)

    def _offer_reset(self) -> None:
        self._reset.setVisible(self.body.viewpoint.zoomed)

    def _reset_zoom(self) -> None:
        self.body.setFocus()  # the button is about to vanish
        self.body.reset_zoom()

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
