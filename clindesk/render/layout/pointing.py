"""What is drawn over a plot on screen: a reading, a marked part, and the threshold's grip."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from clindesk.render.layout.drawing import Drawing, Look, Symbols
from clindesk.render.layout.fonts import text_width, wrap
from clindesk.render.layout.marks import Frame
from clindesk.render.layout.theme import translucent
from clindesk.report.figures.shapes import Axis, Handle

RISK = Axis("", percent=True)
_PAD, _ASIDE = 6, 14


def outline(drawing: Drawing, box: QRectF, look: Look, tinted: bool = False) -> None:
    if tinted:
        drawing.fill(
            box.x(), box.y(), box.width(), box.height(), translucent(look.theme.accent, 0.12)
        )
    drawing.surround(box, look.theme.accent)


def ring(drawing: Drawing, at: QPointF, look: Look, size: float = 11) -> None:
    x, y, accent = np.array([at.x()]), np.array([at.y()]), look.theme.accent
    drawing.shapes.append(Symbols(x, y, "circle", size, translucent(accent, 0.25), look.theme.ink))


def callout(
    drawing: Drawing, lines: Sequence[str], hint: str, at: QPointF, within: QRectF, look: Look
) -> None:
    """A box of text below and to the right of a point, or wherever there is room."""
    size, theme = look.size - 1, look.theme
    most = min(26 * size, within.width() - 2 * _PAD - 2)
    said = [part for line in lines for part in wrap(line, most, size)]
    hints, text = wrap(hint, most, size) if hint else [], Drawing()
    height = text.write(said, _PAD, _PAD - 2, size, theme.ink)
    height += text.write(hints, _PAD, _PAD - 2 + height, size, theme.muted) + 2 * _PAD - 3
    width = text_width("\n".join(said + hints), size) + 2 * _PAD
    left, top = (
        max(1, start + _ASIDE if start + _ASIDE + need < room else start - _ASIDE - need)
        for start, need, room in (
            (at.x(), width, within.width()),
            (at.y(), height, within.height()),
        )
    )
    drawing.fill(left, top, width, height, translucent(theme.paper, 0.95))
    drawing.surround(QRectF(left, top, width, height), theme.muted, 0.8)
    drawing.place(text, left, top)


def _grip_point(handle: Handle, frame: Frame) -> QPointF:
    x, y = handle.at
    if y is None:
        return QPointF(frame.x([x])[0], frame.box.top() + 9)
    return frame.point(x, y)


def grip(drawing: Drawing, frame: Frame, handle: Handle) -> None:
    at = _grip_point(handle, frame)
    if frame.holds(at.x(), at.y()):
        ring(drawing, at, frame.look, 17)


def distance_to(handle: Handle, frame: Frame, point: QPointF) -> float:
    """The distance to the grip, or to anywhere on an upright line."""
    at, box = _grip_point(handle, frame), frame.box
    if not frame.holds(at.x(), at.y()):
        return np.inf
    if handle.y is None:
        at.setY(min(max(point.y(), box.top()), box.bottom()))
    return float(np.hypot(*(at - point).toTuple()))


def along(handle: Handle, frame: Frame, point: QPointF) -> tuple[int, QPointF]:
    """The place on the handle's path that is nearest to a pixel, and its own pixel."""
    x = frame.x(handle.x)
    y = frame.y(handle.y) if handle.y is not None else np.full(len(x), point.y())
    index = int(np.nanargmin(np.hypot(x - point.x(), y - point.y())))
    return index, QPointF(x[index], y[index])
