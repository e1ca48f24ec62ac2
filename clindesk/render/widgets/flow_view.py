"""A flow diagram on screen."""

from PySide6.QtWidgets import QWidget

from clindesk.render.layout.drawing import Look
from clindesk.render.layout.flow import flow_drawing
from clindesk.render.widgets.canvas import Canvas
from clindesk.render.widgets.card import FigureCard
from clindesk.report.figures.shapes import Flow


class FlowView(FigureCard):
    block: Flow
    body: Canvas

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.add_picture_buttons()
        self.body = Canvas(self)

    def arrange_body(self, look: Look, width: int, height: int | None) -> tuple[float, float]:
        self.body.show_drawing(flow_drawing(self.block, look, width))
        self.body.setAccessibleDescription(". ".join(self.block.in_words()))
        return width, self.body.drawing.height

    def is_complete(self) -> bool:
        return self.body.is_complete()
