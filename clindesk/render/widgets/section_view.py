"""A scrolling page of blocks, laid out a few at a time so that the window never stalls."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, pairwise

from PySide6.QtCore import QEvent, QPoint, QTimer, Signal
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from clindesk.render.layout.arrangement import is_half, paired
from clindesk.render.widgets.block_view import BlockView, BulletsView, CautionView, TextView
from clindesk.render.widgets.card import Card, Rewording
from clindesk.render.widgets.flow_view import FlowView
from clindesk.render.widgets.grid_view import GridView
from clindesk.render.widgets.matrix_view import MatrixView
from clindesk.render.widgets.plot_view import PlotView
from clindesk.render.widgets.tree_view import TreeView
from clindesk.report.blocks import Block, Bullets, Caution, Confidential, Grid, Heading, Paragraph
from clindesk.report.figures.shapes import Figure, Flow, Matrix, Plot, Tree
from clindesk.text import tr

Remake = Callable[[], Iterable[Block | Confidential]]

_VIEWS: dict[type, Callable[[QWidget], BlockView]] = {
    Heading: TextView,
    Paragraph: TextView,
    Bullets: BulletsView,
    Caution: CautionView,
    Grid: GridView,
    Plot: PlotView,
    Matrix: MatrixView,
    Tree: TreeView,
    Flow: FlowView,
}
_MARGIN, _GUTTER = 18, 28
_NARROWEST, _PAIRS_FROM, _WIDEST, _LONE_HALF = 320, 760, 1280, 540
_TURN = 0.008  # seconds of work after which the event loop gets its turn


class SectionView(QScrollArea):
    """Shows blocks on the screen, one below another."""

    cell_clicked = Signal(str, int, int)
    save_wanted = Signal(object)  # as a card's
    threshold_dragged = Signal(float)
    reword: Rewording | None = None  # for its cards

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._blocks: tuple[Block, ...] = ()
        self._shareable: list[Block] = []  # the figures and tables that are not confidential
        self._remake: Remake | None = None
        self._views: dict[int, BlockView] = {}  # by the position of their block
        self._waiting: list[int] = []
        self._planned_for = 0
        self._rows: list[list[int]] = []
        self._columns: dict[int, tuple[int, int]] = {}  # each block's left edge and width
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._work)
        self._page = QWidget()
        self.setWidget(self._page)
        self.setFrameShape(QFrame.Shape.NoFrame)
        for widget in (self.viewport(), self._page):
            widget.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAccessibleName(tr("Results"))

    def show_blocks(
        self, blocks: Sequence[Block | Confidential], remake: Remake | None = None
    ) -> None:
        """Shows the blocks. `remake` makes them again, for an export in another language."""
        opened = (one.blocks if isinstance(one, Confidential) else (one,) for one in blocks)
        self._blocks = tuple(chain.from_iterable(opened))
        self._shareable, self._remake = _cards(blocks), remake
        self._hand_over_views()
        self._plan()
        self._work()

    def is_complete(self) -> bool:
        """Whether every block has been drawn."""
        return not self._waiting and all(view.is_complete() for view in self._views.values())

    def views(self) -> list[BlockView]:
        """The views so far, in the order of their blocks."""
        return [self._views[index] for index in sorted(self._views)]

    def _hand_over_views(self) -> None:
        """Each block gets the view that had its title or text, or else any of its kind."""
        spare, self._views = self.views(), {}
        for likeness in (_name, type):
            alike: dict[object, list[BlockView]] = {}
            for view in spare:
                alike.setdefault(likeness(view.block), []).append(view)
            for index, block in enumerate(self._blocks):
                if index not in self._views and alike.get(likeness(block)):
                    self._views[index] = alike[likeness(block)].pop(0)
            spare = [view for views in alike.values() for view in views]
        for view in spare:
            view.hide()
            view.deleteLater()

    def _plan(self) -> None:
        self._planned_for = self.width()
        # Always leaving room for the scroll bar keeps the width steady as the page grows.
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 2 * _MARGIN
        width, blocks = min(max(room, _NARROWEST), _WIDEST), self._blocks
        self._rows = paired(blocks) if width >= _PAIRS_FROM else [[i] for i in range(len(blocks))]
        half, self._columns = (width - _GUTTER) // 2, {}
        for row in self._rows:
            if len(row) == 2:
                self._columns[row[0]] = (_MARGIN, half)
                self._columns[row[1]] = (_MARGIN + half + _GUTTER, half)
            else:
                lone = is_half(blocks[row[0]])
                self._columns[row[0]] = (_MARGIN, min(width, _LONE_HALF) if lone else width)
        self._page.resize(width + 2 * _MARGIN, self._page.height())
        self._waiting = list(range(len(blocks)))

    def _work(self) -> None:
        deadline = time.perf_counter() + _TURN
        while self._waiting and time.perf_counter() < deadline:
            index = self._waiting.pop(0)
            if index not in self._views:
                self._views[index] = self._new_view(self._blocks[index])
            view, width = self._views[index], self._columns[index][1]
            view.resize(width, view.present(self._blocks[index], width))
            if isinstance(view, Card):
                self._offer_export(view, self._blocks[index])
        self._stack()
        if self._waiting:
            self._timer.start()
        else:
            controls = [control for view in self.views() for control in view.controls()]
            for first, second in pairwise([self, *controls]):
                QWidget.setTabOrder(first, second)

    def _offer_export(self, card: Card, block: Block) -> None:
        at = next((at for at, one in enumerate(self._shareable) if one is block), None)
        card.allow_export(at is not None)
        card.reword, card.remake = self.reword, None
        if at is not None and self._remake:
            card.remake = partial(_card_at, self._remake, at)

    def _new_view(self, block: Block) -> BlockView:
        view = _VIEWS[type(block)](self._page)
        if isinstance(view, Card):
            view.save_wanted.connect(self.save_wanted)
        if isinstance(view, PlotView):
            view.body.threshold_dragged.connect(self.threshold_dragged)
        if isinstance(view, MatrixView):
            view.cell_clicked.connect(self.cell_clicked)
        if isinstance(view, GridView):
            view.body.cursor_moved.connect(self._reveal)
        return view

    def _stack(self) -> None:
        y, after_card = 0, False
        for row in self._rows:
            views = {index: self._views[index] for index in row if index in self._views}
            if not views:
                continue
            card = isinstance(next(iter(views.values())), Card)
            apart = card or after_card or isinstance(self._blocks[row[0]], Heading)
            y += (18 if apart else 8) if y else 14
            for index, view in views.items():
                view.move(self._columns[index][0], y)
                view.show()
            y += max(view.height() for view in views.values())
            after_card = card
        # Shrinking before the end would drag the scroll position along.
        least = self._page.height() if self._waiting else 0
        self._page.resize(self._page.width(), max(y + _MARGIN, least))

    def _reveal(self, on_screen: QPoint) -> None:
        point = self._page.mapFromGlobal(on_screen)
        self.ensureVisible(point.x(), point.y(), 0, 40)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._planned_for:
            self._plan()
            self._work()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and self._blocks:
            self._plan()
            self._timer.start()  # by then the change has reached the views too


def _cards(blocks: Iterable[Block | Confidential]) -> list[Block]:
    return [block for block in blocks if isinstance(block, Grid | Figure)]


def _card_at(remake: Remake, at: int) -> Block:
    return _cards(remake())[at]


def _name(block: Block) -> object:
    if isinstance(block, Heading | Paragraph | Bullets | Caution):
        return block
    return type(block), block.title
