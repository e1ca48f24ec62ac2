"""A decision tree as boxes and branches, or as an indented outline when it outgrows the page."""

import math
from dataclasses import dataclass, field
from itertools import zip_longest

from PySide6.QtCore import QRectF

from clindesk.render.layout.drawing import CENTRE, Drawing, Look
from clindesk.render.layout.fonts import text_width, wrap
from clindesk.render.layout.marks import legend
from clindesk.render.layout.theme import blend
from clindesk.report.figures.shapes import Boxes, Node, Style, Tree

_PAD, _BAR, _GAP, _STUB = 6, 6, 10, 12


@dataclass(eq=False)
class Placed:
    node: Node
    level: int
    heading: list[str]
    details: list[str]
    branch: list[str]
    width: float
    height: float
    x: float = 0  # of its middle
    y: float = 0
    children: list["Placed"] = field(default_factory=list)


class Diagram:
    """Each parent above the middle of its children, and sub-trees as close as they can get."""

    def __init__(self, root: Node, look: Look, levels: float = math.inf) -> None:
        self.look = look
        self.nodes = [self._measured(root, 0)]
        for placed in self.nodes:  # grows as it goes, so parents come before their children
            if placed.level + 1 < levels:
                placed.children = [
                    self._measured(c, placed.level + 1) for c in placed.node.children
                ]
                self.nodes += placed.children
        self.levels = self.nodes[-1].level + 1
        self.whole = not any(p.node.children and not p.children for p in self.nodes)
        self.width = self._spread()
        self.height = self._stack() + (2 if self.whole else _STUB + 2)

    def _measured(self, node: Node, level: int) -> Placed:
        size = self.look.size
        most = 13.5 * size
        heading = wrap(node.lines[0], most, size, bold=True) if node.lines else []
        details = [part for line in node.lines[1:] for part in wrap(line, most, size)]
        branch = wrap(node.branch, most, size) if node.branch else []
        widest = max(
            text_width("\n".join(heading), size, bold=True),
            text_width("\n".join(details + branch), size),
        )
        height = (len(heading) + len(details)) * self.look.line + _PAD + _BAR + 2
        return Placed(node, level, heading, details, branch, widest + 2 * _PAD, height)

    def _spread(self) -> float:
        outlines: dict[Placed, list[tuple[float, float]]] = {}  # left and right, level by level
        for placed in reversed(self.nodes):
            below: list[tuple[float, float]] = []
            for child in placed.children:
                outline = outlines.pop(child)
                overlaps = (a[1] - b[0] + _GAP for a, b in zip(below, outline, strict=False))
                child.x = max(overlaps, default=0)
                moved = [(left + child.x, right + child.x) for left, right in outline]
                below = [((a or b)[0], (b or a)[1]) for a, b in zip_longest(below, moved)]
            middle = placed.children[-1].x / 2 if placed.children else 0
            for child in placed.children:
                child.x -= middle
            below = [(left - middle, right - middle) for left, right in below]
            outlines[placed] = [(-placed.width / 2, placed.width / 2), *below]
        outline = outlines[self.nodes[0]]
        self.nodes[0].x = 1 - min(left for left, _ in outline)
        for placed in self.nodes:
            for child in placed.children:
                child.x += placed.x
        return self.nodes[0].x + max(right for _, right in outline) + 1

    def _stack(self) -> float:
        levels: list[list[Placed]] = [[] for _ in range(self.levels)]
        for placed in self.nodes:
            levels[placed.level].append(placed)
        self._forks, y = [], 1.0
        for depth, level in enumerate(levels):
            if depth:
                self._forks.append(y + 9)
                y += 22 + max(len(placed.branch) for placed in level) * self.look.line
            for placed in level:
                placed.y = y
            y += max(placed.height for placed in level)
        return y

    def reach(self, placed: Placed) -> QRectF:
        """The rectangle that holds all that `draw` adds for a node."""
        left = min(p.x - p.width / 2 for p in (placed, *placed.children))
        right = max(p.x + p.width / 2 for p in (placed, *placed.children))
        bottom = placed.children[0].y if placed.children else placed.y + placed.height + _STUB
        return QRectF(left - 1, placed.y - 1, right - left + 2, bottom - placed.y + 2)

    def draw(self, drawing: Drawing, placed: Placed) -> None:
        """Add a node, with the branches to its children."""
        look, theme, node = self.look, self.look.theme, placed.node
        left, top, foot = placed.x - placed.width / 2, placed.y, placed.y + placed.height
        grey = blend(theme.paper, theme.ink, 0.42)
        for child in placed.children:
            fork, words = self._forks[placed.level], child.y - 5 - len(child.branch) * look.line
            x = [placed.x, placed.x, child.x, child.x, math.nan, child.x, child.x]
            y = [foot, fork, fork, words, math.nan, child.y - 5, child.y]
            drawing.stroke(x, y, grey)
            drawing.write(child.branch, child.x, words, look.size, theme.ink, CENTRE)
        if node.children and not placed.children:
            for step in range(3):
                drawing.fill(placed.x - 1, foot + 3 + 4 * step, 2, 2, theme.muted)
        fill = theme.paper
        if node.shares and not node.children:
            fill = theme.tint(theme.colour(Style(node.shares.index(max(node.shares)))))
        drawing.fill(left, top, placed.width, placed.height, fill)
        _share_bar(drawing, node, QRectF(left, foot - _BAR, placed.width, _BAR), look)
        drawing.surround(QRectF(left, top, placed.width, placed.height), grey, 0.8)
        top += _PAD - 2
        top += drawing.write(placed.heading, placed.x, top, look.size, theme.ink, CENTRE, bold=True)
        drawing.write(placed.details, placed.x, top, look.size, theme.muted, CENTRE)

    def drawing(self) -> Drawing:
        drawing = Drawing(self.height)
        for placed in self.nodes:
            self.draw(drawing, placed)
        return drawing


def _share_bar(drawing: Drawing, node: Node, box: QRectF, look: Look) -> None:
    left = box.left()
    for index, share in enumerate(node.shares):
        if share > 0:
            width = share * box.width()
            gap = min(1.0, width) if left > box.left() else 0
            colour = look.theme.fill(Style(index))
            drawing.fill(left + gap, box.top(), width - gap, box.height(), colour)
            left += width


def class_legend(tree: Tree, look: Look, width: float) -> Drawing:
    swatches = [Boxes([], [], [], [], Style(i), name) for i, name in enumerate(tree.classes)]
    return legend(swatches, look, width)


def top_of(tree: Tree, look: Look, width: float, tallest: float) -> Diagram:
    """A diagram of as many levels as fit."""
    fitting = Diagram(tree.root, look, 1)
    while not fitting.whole:
        deeper = Diagram(tree.root, look, fitting.levels + 1)
        if deeper.width > width or deeper.height > tallest:
            break
        fitting = deeper
    return fitting


def outline(tree: Tree, look: Look, width: float) -> list[Drawing]:
    """One row for each node, hanging from its parent."""
    rows = []
    # With each node, whether each level down to its own has more siblings to come.
    waiting: list[tuple[Node, tuple[bool, ...]]] = [(tree.root, ())]
    while waiting:
        node, more = waiting.pop()
        rows.append((node, more))
        waiting += [(child, (*more, i > 0)) for i, child in enumerate(reversed(node.children))]
    step = min(14.0, 0.45 * width / max(1, *(len(more) for _, more in rows)))
    return [_outline_row(node, more, step, look, width) for node, more in rows]


def _outline_row(
    node: Node, more: tuple[bool, ...], step: float, look: Look, width: float
) -> Drawing:
    theme, size, drawing = look.theme, look.size, Drawing()
    left, right, x, y = len(more) * step, width - 56, len(more) * step, 0.0
    parts = (
        (node.branch and node.branch + ":", theme.ink, False),
        ("".join(node.lines[:1]), theme.ink, True),
        (" · ".join(node.lines[1:]), theme.muted, False),
    )
    for text, colour, bold in parts:
        if not text:
            continue
        if x > left and x + text_width(text, size, bold) > right:
            x, y = left + step, y + look.line
        lines = wrap(text, right - x, size, bold)
        y += drawing.write(lines, x, y, size, colour, bold=bold) - look.line
        x += text_width(lines[-1], size, bold) + 0.7 * size
    drawing.height, middle = y + look.line + 2, look.line / 2
    _share_bar(drawing, node, QRectF(width - 48, middle - 3, 48, _BAR), look)
    grey = blend(theme.paper, theme.ink, 0.35)
    for level, continues in enumerate(more):
        x = (level + 0.3) * step
        if continues:
            drawing.stroke([x, x], [0, drawing.height], grey, 0.7)
        if level == len(more) - 1:
            drawing.stroke([x, x, left - 0.2 * step], [0, middle, middle], grey, 0.7)
    if node.children:
        drawing.stroke([left + 0.3 * step] * 2, [look.line, drawing.height], grey, 0.7)
    return drawing
