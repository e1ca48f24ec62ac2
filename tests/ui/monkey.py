"""A user who clicks anything at any time, and what must hold whatever they do."""

import random
from pathlib import Path

import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QSpinBox,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from clindesk.engine.run import set_up
from clindesk.jobs.pool import all_cores
from clindesk.text import tr
from clindesk.ui.errors import log_path
from clindesk.ui.results.panel import ResultsPanel
from tests.engine.making import followed, patients, visits
from tests.engine.survival.clinic import dated
from tests.ui.driver import pause, wait_until
from tests.ui.ledger import Ledger

CONTROLS = (QAbstractButton, QComboBox, QSpinBox, QSlider, QLineEdit, QAbstractItemView)
TYPED = ("", "1", "3", "0,5", "-2", "abc", "<b>{0}", "2; 4", "1e999", "yes")


class Monkey:
    def __init__(self, user, tables, folder, seed):
        self.user, self.window, self.session = user, user.window, user.session
        self.tables, self.folder, self.random = tables, folder, random.Random(seed)
        self._answered, self._ledger = [], Ledger(folder)
        self._ledger.watch(self.session)
        self._others = set(psutil.Process().children())
        self._timer = QTimer(interval=10)
        self._timer.timeout.connect(self._watch_dialogs)

    def play(self, moves):
        with self._ledger:
            self._play(moves)
        self._ledger.check_folder()

    def _play(self, moves):
        self._timer.start()
        choices = {
            self._click: 12,
            self._visit: 5,
            self._menu: 2,
            self._run: 2,
            self._check: 2,
            self.window.cancel: 0.5,
            self._reload: 0.3,
        }
        try:
            for _ in range(moves):
                if not self.window.workspace:
                    self._reload()
                    self.user.settle()
                self.random.choices(list(choices), list(choices.values()))[0]()
                pause(self.random.choice((0, 0, 0.01, 0.05)))
                for dialog in self.window.findChildren(QDialog):
                    dialog.close()
                self._ledger.check()
                assert not log_path().exists(), log_path().read_text()
            self._check()
        finally:
            self._timer.stop()

    def _check(self):
        """Once the window is idle, what it shows belongs to the present state."""
        session, patience = self.session, iter(range(600))
        wait_until(lambda: not session.computing.busy or next(patience, None) is None)
        session.computing.cancel()
        self.user.settle()
        assert not session.arriving
        pools = [runner.pool for runner in session.runners]
        started = {child.pid for child in set(psutil.Process().children()) - self._others}
        assert started <= {pid for pool in pools for pid in pool.process_ids()}
        assert all(len(pool.process_ids()) <= all_cores() for pool in pools)
        if not session.study:
            return
        assert session.preview.table is session.study.table
        assert session.preview.plan is session.study.plan
        if session.run and not session.stale:
            assert set_up(session.study.table, session.plan).plan == session.run.result.plan
        panel = self.user.panel
        if session.run and isinstance(panel, ResultsPanel):
            assert panel.is_complete()
            assert panel.stale.isVisible() == session.stale

    def _reload(self):
        self.window.opener.open(
            self.random.choice([*self.tables, *self.folder.glob("*.clindesk*")])
        )

    def _run(self):
        if self.session.preview and not self.session.preview.problem:
            self.window.run()

    def _visit(self):
        if self.window.workspace:
            steps = self.window.workspace.sidebar.steps
            item = steps.item(self.random.randrange(steps.count()))
            if not item.isHidden() and item.flags() & Qt.ItemFlag.ItemIsEnabled:
                steps.setCurrentItem(item)
            for tabs in self.window.findChildren(QTabBar):
                if tabs.isVisible():
                    tabs.setCurrentIndex(self.random.randrange(tabs.count()))

    def _menu(self):
        menus = [menu for menu in self.window.findChildren(QMenu) if menu.parent().isVisible()]
        self._trigger(self.random.choice(menus))

    def _trigger(self, menu):
        menu.aboutToShow.emit()
        actions = [
            a
            for a in menu.actions()
            if a.isEnabled() and a.text() and not a.menu() and a.shortcut().toString() != "Ctrl+Q"
        ]
        if actions:
            self.random.choice(actions).trigger()

    def _click(self):
        self._use(self.window.centralWidget())

    def _use(self, within):
        usable = [
            w
            for w in within.findChildren(QWidget)
            if isinstance(w, CONTROLS)
            and w.isVisible()
            and w.isEnabled()
            and w.accessibleName()
            and w.accessibleName() != tr("Open it")
        ]  # that would start a PDF viewer
        if not usable:
            return
        control, pick = self.random.choice(usable), self.random
        if isinstance(control, QAbstractButton):
            menu = getattr(control, "menu", lambda: None)()
            self._trigger(menu) if menu else control.click()
        elif isinstance(control, QComboBox) and control.count():
            control.setCurrentIndex(pick.randrange(control.count()))
            control.activated.emit(control.currentIndex())
        elif isinstance(control, QSpinBox | QSlider):
            control.setValue(pick.choice((0, 2, 3, 5, 40)))
        elif isinstance(control, QLineEdit):
            control.selectAll()
            QTest.keyClicks(control, pick.choice(TYPED))
            control.editingFinished.emit()
        else:
            for key in (*[Qt.Key.Key_Down] * pick.randrange(4), Qt.Key.Key_Space):
                QTest.keyClick(control, key)

    def _watch_dialogs(self):
        dialog = QApplication.activeModalWidget()
        self._answered = [earlier for earlier in self._answered if isValid(earlier)]
        if dialog and dialog not in self._answered:
            self._answered.append(dialog)
            QTimer.singleShot(0, dialog, lambda: self._answer(dialog))

    def _answer(self, dialog):
        if isinstance(dialog, QFileDialog):
            saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            new = self.folder / f"file{self.random.randrange(10**9)}"
            self._ledger.named(self.session, Path(f"{new}.{dialog.defaultSuffix()}"))
            self.user.file(new if saving else self.random.choice(self.tables))(dialog)
        elif hasattr(dialog, "buttons"):
            self._ledger.press(self.session, self.random.choice(dialog.buttons()))
        else:
            for _ in range(4):
                self._use(dialog)
            self.user.confirm(dialog)
        if dialog.isVisible():
            dialog.reject()


def write_tables(folder):
    frames = {
        "two": patients(60),
        "three": patients(75, classes=3),
        "visits": visits(16, 3),
        "tiny": patients(7),
        "followed": followed(120, competing=0.05),
        "dated": dated(120)[0],
    }
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    (folder / "empty.csv").write_text("")
    return sorted(folder.glob("*.csv"))
