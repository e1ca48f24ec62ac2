"""A flow diagram: stages down the left, and to the right what leaves between them."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF

from clindesk.render.layout.drawing import CENTRE, LEFT, Area, Drawing, Look
from clindesk.render.layout.fonts import wrap
from clindesk.report.figures.shapes import Flow

_PAD, _GAP, _ARROW, _HEAD = 4, 5, 16, 5
_WIDEST = 62  # in heights of a letter


def flow_drawing(flow: Flow, look: Look, width: float) -> Drawing:
    drawing, used = Drawing(), min(width, _WIDEST * look.size) - 2
    left = (width - used) / 2
    # With nothing at the side, the stages stand in the middle.
    middle = left + used * (0.3 if any(stage.left_out for stage in flow.stages) else 0.5)
    side, top = middle + 2 * _ARROW, 1.0
    for number, stage in enumerate(flow.stages):
        if number:
            foot = top + _ARROW
            if stage.left_out:
                room = QRectF(side, top + _GAP, left + used - side, 0)
                box = _box(drawing, stage.left_out, room, look, LEFT)
                _arrow(drawing, (middle, box.center().y()), (side, box.center().y()), look)
                foot = box.bottom() + _GAP
            _arrow(drawing, (middle, top), (middle, foot), look)
            top = foot
        room = QRectF(middle - 0.3 * used, top, 0.6 * used, 0)
        top = _box(drawing, stage.lines, room, look, CENTRE).bottom()
    drawing.height = top + 1
    return drawing


def _box(drawing: Drawing, texts: Sequence[str], room: QRectF, look: Look, align: float) -> QRectF:
    """Draws a box of texts, growing down from `room`. The first text is its heading."""
    inner, y = room.width() - 4 * _PAD, room.top() + _PAD
    for number, text in enumerate(texts):
        lines, x = wrap(text, inner, look.size, not number), room.left() + 2 * _PAD + align * inner
        y += drawing.write(lines, x, y, look.size, look.theme.ink, align, bold=not number)
    box = QRectF(room.left(), room.top(), room.width(), y + _PAD - room.top())
    drawing.surround(box, look.theme.muted, 0.8)
    return box


def _arrow(
    drawing: Drawing, start: tuple[float, float], end: tuple[float, float], look: Look
) -> None:
    tail, tip = np.array([start, end])
    along = _HEAD * np.sign(tip - tail)
    base, across = tip - along, 0.6 * along[::-1]
    drawing.stroke([tail[0], base[0]], [tail[1], base[1]], look.theme.muted, 0.8)
    x, y = np.transpose([tip, base + across, base - across])
    drawing.shapes.append(Area(x, y, look.theme.muted))
