"""The steps down the left of the window, with Run and Export PDF below them."""

from collections.abc import Callable

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from clindesk.render.layout.theme import blend
from clindesk.text import duration, mark, tr, trn
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Label, button, theme, tip
from clindesk.ui.results.pages import PAGES, page_of
from clindesk.ui.session import Session

STEPS = {
    "data": mark("Data"),
    "classifiers": mark("Classifiers"),
    "tests": mark("Tests and markers"),
    "validation": mark("Validation"),
    "summary": mark("Results"),
    "report": mark("Report"),
    "use": mark("Use the model"),
}
_KEY, _NUMBER, _DETAIL = (Qt.ItemDataRole.UserRole + offset for offset in range(3))
Index = QModelIndex | QPersistentModelIndex


class _StepDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line = option.fontMetrics.height()
        padding = 10 if index.data(_NUMBER) else 5
        return QSize(0, line * (2 if index.data(_DETAIL) else 1) + padding)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, box, state = theme(), option.rect, QStyle.StateFlag
        painter.save()
        if option.state & (state.State_Selected | state.State_MouseOver):
            selected = bool(option.state & state.State_Selected)
            strength = (0.3 if option.state & state.State_HasFocus else 0.18) if selected else 0.06
            painter.fillRect(box, blend(colours.paper, colours.accent, strength))
            if selected:
                painter.fillRect(QRect(box.left(), box.top(), 3, box.height()), colours.accent)
        number, detail, line = index.data(_NUMBER), index.data(_DETAIL), option.fontMetrics.height()
        font = QFont(option.font)
        font.setBold(bool(number))
        enabled = option.state & state.State_Enabled
        painter.setPen(colours.ink if enabled else blend(colours.paper, colours.ink, 0.45))
        top = box.top() + (5 if number else 2)
        self._write(painter, font, QRect(12, top, 20, line), number)
        self._write(painter, font, QRect(30, top, box.width() - 34, line), index.data())
        painter.setPen(colours.muted)
        self._write(painter, option.font, QRect(30, top + line, box.width() - 34, line), detail)
        painter.restore()

    def _write(self, painter: QPainter, font: QFont, box: QRect, text: str | None) -> None:
        if text:
            painter.setFont(font)
            shown = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)


class Sidebar(QWidget):
    page_chosen = Signal(str)

    def __init__(
        self, session: Session, run: Callable[[], None], export: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self.steps = QListWidget()
        self.steps.setFrameShape(QFrame.Shape.NoFrame)
        self.steps.setMouseTracking(True)
        self.steps.setAccessibleName(tr("Steps"))
        self.steps.setItemDelegate(_StepDelegate(self.steps))
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._items: dict[str, QListWidgetItem] = {}
        for number, (key, title) in enumerate(STEPS.items(), 1):
            self._add(key, tr(title), str(number))
            if key == "summary":
                for page in PAGES[1:]:
                    self._add(page.key, tr(page.title), "")
                    self._items[page.key].setData(_DETAIL, page.contents and tr(page.contents))
        self.steps.currentItemChanged.connect(self._on_chosen)

        self.run_button = button(tr("Run"), run)
        font = self.run_button.font()
        font.setBold(True)
        self.run_button.setFont(font)
        self.run_button.setMinimumHeight(32)
        self.export_button = button(tr("Export PDF…"), export)
        self._hint = Label(tone="muted")
        self._once_warm = QTimer(self, singleShot=True, interval=500)  # the pace is known only then
        self._once_warm.timeout.connect(self._refresh)
        actions = column(self._hint, self.run_button, self.export_button, spacing=5, margin=8)
        self.setLayout(column(self.steps, actions, spacing=0))
        texts = (
            text for item in self._items.values() for text in (item.text(), item.data(_DETAIL))
        )
        widest = max(self.fontMetrics().horizontalAdvance(text) for text in texts if text)
        self.setFixedWidth(max(210, widest + 52))
        for signal in (
            session.changed,
            session.checked,
            session.run_changed,
            session.computing.changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def select(self, key: str) -> None:
        """Marks the step, or the page that holds that tab."""
        with QSignalBlocker(self):
            self.steps.setCurrentItem(self._items[key if key in STEPS else page_of(key).key])

    def step(self, direction: int) -> None:
        """Goes to the next page that can be shown, or the previous one."""
        enabled = Qt.ItemFlag.ItemIsEnabled
        shown = [
            item for item in self._items.values() if not item.isHidden() and item.flags() & enabled
        ]
        at = next((at for at, item in enumerate(shown) if item is self.steps.currentItem()), 0)
        self.steps.setCurrentItem(shown[(at + direction) % len(shown)])

    def _add(self, key: str, title: str, number: str) -> None:
        item = self._items[key] = QListWidgetItem(title, self.steps)
        item.setData(_KEY, key)
        item.setData(_NUMBER, number)

    def _on_chosen(self, item: QListWidgetItem | None) -> None:
        if item:
            self.page_chosen.emit(item.data(_KEY))

    def _refresh(self) -> None:
        session = self._session
        for key, detail in self._details().items():
            self._items[key].setData(_DETAIL, detail)
        ready = session.run or (session.displayed and session.displayed.result.is_compared)
        for page in PAGES[1:]:
            item, named = self._items[page.key], page.named_for(session)
            item.setHidden(not (ready and page.tabs(session)))
            item.setText(tr(named.title))
            item.setData(_DETAIL, named.contents and tr(named.contents))
        for key in STEPS:
            usable = session.study is not None or key == "use"
            flags = Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEnabled
            self._items[key].setFlags(flags if usable else Qt.ItemFlag.NoItemFlags)

        obstacle, known = self._obstacle(), session.preview
        self.run_button.setEnabled(not obstacle)
        self.run_button.setToolTip(tip(obstacle or tr("Compare the classifiers (Ctrl+R).")))
        exportable = session.state.exportable is not None
        self.export_button.setEnabled(exportable)
        self.export_button.setToolTip(
            tip(tr("Save the report (Ctrl+P).") if exportable else tr("Run the comparison first."))
        )
        for each in (self.run_button, self.export_button):  # a lone model's page has its own
            each.setVisible(session.study is not None)
        hint = ""
        if known and known.problem and session.study:
            hint = tr("Cannot run yet: see the message below the page.")
        elif known and known.cost and known.cost.fits and not obstacle:
            time = duration(session.computing.pool.seconds(known.cost.seconds))
            if session.computing.pool.warming:
                self._once_warm.start()
            hint = tr("Takes about {time}", time=time)
            if known.longer.seconds > known.cost.seconds / 3:
                seconds = session.computing.pool.seconds((known.cost + known.longer).seconds)
                if (most := duration(seconds)) != time:
                    hint = tr("Takes about {time}, or up to {most}", time=time, most=most)
        self._hint.setText(hint)
        self._hint.setVisible(bool(hint))

    def _obstacle(self) -> str:
        session = self._session
        if session.study is None:
            return tr("Open a table first.")
        if session.computing.busy:
            return tr("Wait for the present job, or cancel it.")
        return str(session.preview.problem or "") if session.preview else ""

    def _details(self) -> dict[str, str]:
        study, plan = self._session.study, self._session.plan
        details = dict.fromkeys(("data", "classifiers", "tests", "validation"), "")
        if study:
            details["data"] = trn("{n} row", "{n} rows", len(study.table))
        if plan:
            chosen = len(plan.classifiers)
            details["classifiers"] = (
                trn("{n} chosen", "{n} chosen", chosen)
                if not plan.search.tunes
                else trn("{n} chosen, with a search", "{n} chosen, with a search", chosen)
            )
            if scores := plan.roles.existing_scores:
                details["tests"] = trn("{n} chosen", "{n} chosen", len(scores))
            fitter = self._session.preview and self._session.preview.fitter
            scheme = plan.validation.scheme
            details["validation"] = scheme.size(fitter.splits if fitter else None) or tr(
                scheme.name
            )
        return details
