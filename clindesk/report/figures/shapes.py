"""A figure, described once for the screen and the PDF. All text is plain and already translated."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

Numbers = np.ndarray | tuple[float, ...] | list[float]  # NaN leaves a gap


@dataclass(frozen=True)
class Style:
    """A colour from the palette, with the dash and symbol that go with it in a grey print."""

    index: int | None = None  # None is the neutral grey of references
    faint: bool = False


NEUTRAL = Style()


@dataclass(frozen=True)
class Axis:
    """A limit that is None follows the marks."""

    label: str
    low: float | None = None
    high: float | None = None
    log: bool = False
    percent: bool = False  # shares from 0 to 1, shown as percentages
    names: tuple[str, ...] = ()  # categories at 0, 1, 2…; a vertical axis lists them downwards
    ticks: tuple[float, ...] = ()  # in place of automatic ones
    journal_label: str = ""  # its usual name in a paper, where `label` is a plainer one
    hidden: bool = False  # for a horizontal one, where the rows have rulers


@dataclass(frozen=True, eq=False)
class Line:
    """Points joined in order."""

    x: Numbers
    y: Numbers
    style: Style = NEUTRAL
    label: str = ""  # in the legend, if not empty
    symbols: bool = False


@dataclass(frozen=True, eq=False)
class Points:
    """Symbols, with whiskers where low and high ends are given."""

    x: Numbers
    y: Numbers
    style: Style = NEUTRAL
    label: str = ""
    x_ends: tuple[Numbers, Numbers] | None = None
    y_ends: tuple[Numbers, Numbers] | None = None
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Band:
    """The area between two curves, such as an interval."""

    x: Numbers
    low: Numbers
    high: Numbers
    style: Style = NEUTRAL
    label: str = ""


@dataclass(frozen=True, eq=False)
class Boxes:
    """Filled rectangles: the bars of a histogram or chart, or the stretches of a split."""

    left: Numbers
    right: Numbers
    bottom: Numbers
    top: Numbers
    style: Style = NEUTRAL
    label: str = ""


@dataclass(frozen=True)
class Rule:
    """A reference line across the whole plot."""

    at: float
    vertical: bool
    style: Style = NEUTRAL
    label: str = ""


@dataclass(frozen=True)
class Zone:
    """A shaded stretch of the horizontal axis, named at its top."""

    left: float
    right: float
    name: str
    style: Style = NEUTRAL


@dataclass(frozen=True, eq=False)
class Ruler:
    """A line with figures of its own, on one row of a "rows" plot, as in a nomogram."""

    row: int
    at: Numbers  # on the horizontal axis
    texts: tuple[str, ...]
    style: Style = NEUTRAL
    label: str = ""
    minor: Numbers = ()  # ticks with no figure
    guides: int = 0  # its ticks run down through so many rows


Mark = Line | Points | Band | Boxes | Rule | Zone | Ruler


@dataclass(frozen=True, eq=False)
class Handle:
    """Lets the threshold be dragged on screen. The plot's own marks show where it is."""

    at: tuple[float, float | None]  # with no height, it is an upright line
    values: Numbers  # the thresholds on offer, each at its `x` and `y`
    x: Numbers
    y: Numbers | None = None
    readings: tuple[str, ...] = ()  # of the values, if they are not risks


@dataclass(frozen=True, eq=False)
class Counts:
    """A line of figures beneath the horizontal axis, such as one group's numbers at risk."""

    name: str
    at: Numbers
    values: tuple[int, ...]
    style: Style = NEUTRAL


@dataclass(frozen=True, eq=False)
class Plot:
    """Marks on a pair of axes."""

    title: str
    caption: str  # how to read it
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    # "half" may sit beside a neighbour of the same size. "rows" is as tall as `y.names` needs.
    size: Literal["wide", "half", "rows"] = "wide"
    row_notes: tuple[str, ...] = ()  # to the right of each of `y.names`, such as "0.90 (0.84–0.94)"
    handle: Handle | None = None
    counts: tuple[Counts, ...] = ()
    counts_title: str = ""

    def for_journal(self) -> "Plot":
        """This plot with the axis names that readers of a paper expect."""
        x, y = (replace(axis, label=axis.journal_label or axis.label) for axis in (self.x, self.y))
        return replace(self, x=x, y=y)


@dataclass(frozen=True, eq=False)
class Matrix:
    """Shaded cells with text: a confusion matrix or a heat map."""

    title: str
    caption: str
    x: Axis  # `names` heads the columns
    y: Axis  # `names` heads the rows
    shades: np.ndarray  # rows × columns, from 0 to 1; NaN is blank
    texts: tuple[tuple[str, ...], ...]  # may hold line breaks
    key: str = ""  # if not empty, cells can be clicked, and the click carries this


@dataclass(frozen=True)
class Node:
    """One box of a tree diagram."""

    lines: tuple[str, ...]  # the first is its heading
    shares: tuple[float, ...]  # of each class
    branch: str = ""  # on the line from its parent
    children: tuple["Node", ...] = ()


@dataclass(frozen=True, eq=False)
class Tree:
    """A decision tree as a diagram."""

    title: str
    caption: str
    classes: tuple[str, ...]
    root: Node


@dataclass(frozen=True)
class Stage:
    """A box of a flow diagram. The first of its lines is its heading, as is that of `left_out`."""

    lines: tuple[str, ...]
    left_out: tuple[str, ...] = ()  # on the way to it


@dataclass(frozen=True, eq=False)
class Flow:
    """A flow diagram, from the file's rows to those analysed."""

    title: str
    caption: str
    stages: tuple[Stage, ...]

    def in_words(self) -> list[str]:
        return [line for stage in self.stages for line in (*stage.left_out, *stage.lines)]


Figure = Plot | Matrix | Tree | Flow
