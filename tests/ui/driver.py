"""Works the real window the way a user does: by clicks, keys and dialogs."""

import contextlib
import time

from pypdf import PdfReader
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialogButtonBox,
    QLabel,
    QLineEdit,
    QWidget,
)

from clindesk.paths import private_folder
from clindesk.render.widgets.section_view import SectionView
from clindesk.store.recovery import Recovery
from clindesk.text import tr
from clindesk.ui.controls.dialogs import is_asking
from clindesk.ui.results.pages import page_of
from clindesk.ui.results.panel import ResultsPanel
from clindesk.ui.review import ReviewPage
from clindesk.ui.shell.sidebar import STEPS


def pause(seconds=0.005):
    # Unlike QTest.qWait, this lets the job threads have the interpreter meanwhile.
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    time.sleep(seconds)


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        pause()


def leave_as_a_crash_would(study):
    crashed = Recovery(private_folder() / "recovery")
    crashed.keep(study)
    crashed._own[1].close()  # the lock goes with a process that dies


class Driver:
    def __init__(self, window):
        self.window, self.session = window, window.session
        self.actions = 0
        self._reviewing = False
        self._reviewer = QTimer(interval=10)
        self._reviewer.timeout.connect(self._pass_review)
        self._reviewer.start()

    def _pass_review(self):
        """Unless a test is there to answer, the page before a run is passed, questions and all."""
        page = QApplication.activeModalWidget()
        if not isinstance(page, ReviewPage) or page.parent() is not self.window or self._reviewing:
            return
        known = self.session.state.checked
        if known and known.problem:
            page.reject()
        elif known and known.questions:
            self.session.change_plan(as_is=(*known.plan.as_is, *(q.code for q in known.questions)))
        elif page.run_button.isEnabled():
            self.actions += 1
            page.run_button.click()

    def review(self, answer):
        """Presses Run, and gives the page before the run to `answer`, which must close it."""
        self._reviewing = True
        try:
            with self.answering(answer, reviews=True):
                self.click("Run", self.window.workspace.sidebar)
        finally:
            self._reviewing = False

    @property
    def panel(self):
        return self.window.workspace.panel

    def settle(self):
        for _ in range(3):
            pause()
            wait_until(self._is_idle)

    def _is_idle(self):
        if any(runner.busy for runner in self.session.runners):
            return False
        if self.window.leaving.postponed and not is_asking():
            return False
        panel = self.window.workspace and self.panel
        if self.window.workspace and not panel:
            return False
        if isinstance(panel, ResultsPanel) and self.session.run and not panel.is_complete():
            return bool(self.window.banner.text.startswith("Something went wrong"))
        views = self.window.findChildren(SectionView)
        return all(view.is_complete() for view in views if view.isVisible())

    def find(self, name, kind=QWidget, within=None):
        found = (within or self.window).findChildren(kind)
        return next(each for each in found if each.accessibleName() == name and each.isVisible())

    def click(self, name, within=None, wait=True):
        target = self.find(name, QAbstractButton, within)
        assert target.isEnabled()
        self.actions += 1
        spot = target.rect().center()
        spot.setX(min(spot.x(), 10))  # a check box reacts only on its box and text
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=spot)
        if wait:
            self.settle()
        elif name == tr("Run"):  # the page before the run waits for the checks
            wait_until(lambda: not self.session._when_checked)

    def choose(self, name, text, within=None, wait=True):
        box = self.find(name, within=within)
        self.actions += 1
        index = box.findText(text)
        index = index if index >= 0 else box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0, text
        box.setCurrentIndex(index)
        box.activated.emit(index)
        if wait:
            self.settle()

    def type(self, name, text, within=None, wait=True):
        field = self.find(name, within=within)
        field = field if isinstance(field, QLineEdit) else field.findChild(QLineEdit)
        field.selectAll()
        QTest.keyClicks(field, text)
        if wait:
            QTest.keyClick(
                field.parent() if field.accessibleName() != name else field, Qt.Key.Key_Return
            )
            self.settle()

    def go(self, key):
        """To a step, or to a tab of the results."""
        page = key if key in STEPS else page_of(key).key
        steps = self.window.workspace.sidebar.steps
        items = (steps.item(at) for at in range(steps.count()))
        item = next(each for each in items if each.data(Qt.ItemDataRole.UserRole) == page)
        assert not item.isHidden()
        steps.scrollToItem(item)
        self.actions += 1
        QTest.mouseClick(
            steps.viewport(), Qt.MouseButton.LeftButton, pos=steps.visualItemRect(item).center()
        )
        self.settle()
        if self.window.workspace.page != key:
            tabs = self.panel.header.tabs
            at = next(at for at in range(tabs.count()) if tabs.tabData(at) == key)
            self.actions += 1
            QTest.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(at).center())
            self.settle()

    def menu(self, text):
        menus = self.window.menuBar().findChildren(QWidget)
        next(a for menu in menus for a in menu.actions() if a.text() == text).trigger()
        self.settle()

    def open(self, path):
        with self.answering(self.file(path)):
            self.menu("Open…")

    def export_pdf(self, path):
        """The text of each page of the report."""
        with self.answering(self.file(path)):
            self.click("Export PDF…", self.window.workspace.sidebar)
        return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]

    def texts(self):
        """Every sentence that can be seen."""
        labels = [label.text() for label in self.window.findChildren(QLabel) if label.isVisible()]
        views = [view for view in self.window.findChildren(SectionView) if view.isVisible()]
        return "\n".join([*labels, *(repr(each.block) for view in views for each in view.views())])

    @contextlib.contextmanager
    def answering(self, *answers, reviews=False):
        """Each answer is given the next modal dialog, and must close it."""
        waiting, answered, errors = list(answers), [], []

        def look():
            dialog = QApplication.activeModalWidget()
            if isinstance(dialog, ReviewPage) and not reviews:
                return
            if dialog and waiting and not any(dialog is earlier for earlier in answered):
                answered.append(dialog)
                self.actions += 1
                answer = waiting.pop(0)
                QTimer.singleShot(0, dialog, lambda: attempt(answer, dialog))

        def attempt(answer, dialog):
            try:
                answer(dialog)
            except Exception as error:
                errors.append(error)
                dialog.reject()

        timer = QTimer(interval=10)
        timer.timeout.connect(look)
        timer.start()
        try:
            yield
        finally:
            timer.stop()
        if errors:
            raise errors[0]
        assert not waiting, "a dialog was expected"

    @staticmethod
    def file(path):
        def answer(dialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        return answer

    @staticmethod
    def button(text):
        def answer(dialog):
            buttons = dialog.findChildren(QAbstractButton)
            next(each for each in buttons if each.text().replace("&", "") == text).click()

        return answer

    @staticmethod
    def confirm(dialog):
        dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok).click()

    @staticmethod
    def give_up(box):
        destructive = box.ButtonRole.DestructiveRole
        next(each for each in box.buttons() if box.buttonRole(each) == destructive).click()

    def close(self):
        self._reviewer.stop()
        if self.window.isVisible():
            session = self.session
            unsaved = session.unsaved or bool(session.study and session.computing.busy)
            with self.answering(*[self.give_up] * unsaved):
                self.window.close()
