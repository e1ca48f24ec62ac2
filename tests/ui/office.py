"""Two windows that save, export, open and quit at bad moments, on a slow drive that fails."""

import errno
import os
import random
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox
from shiboken6 import isValid

from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.ui.app import open_window
from clindesk.ui.errors import log_path
from clindesk.ui.jobs import Request
from tests.engine.making import patients
from tests.ui.driver import Driver, pause, wait_until
from tests.ui.ledger import Ledger

_FAULTS = (errno.ENOSPC, errno.EIO, errno.EACCES)
_FAULTY_SHARE = 0.08  # of flushes, and of renames


class Office:
    def __init__(self, folder, seed):
        self.folder, self.random, self._disk = folder, random.Random(seed), random.Random(seed)
        for number in range(2):
            table = patients(50 + 10 * number, seed=number)
            table.to_csv(folder / f"table{number}.csv", index=False)
        self.ledger, self.users, self._answered = Ledger(folder), [], []
        self.counts = self.ledger.counts
        self._timer = QTimer(interval=10)
        self._timer.timeout.connect(self._watch_dialogs)

    def play(self, moves, quits=0.15):
        choices = {
            self._type_title: 4,
            self._run: 3,
            lambda user: user.window.saver.save(): 4,
            lambda user: user.window.saver.save(ask=True): 1,
            lambda user: user.window.saver.export_predictions(): 2,
            lambda user: user.window.saver.export_pdf(): 0.3,
            lambda user: user.window.cancel(): 1,
            lambda user: user.session.undo(): 0.5,
            lambda user: user.window.close(): quits,
            self._open: 1.5,
            self._stall: 1,
            self._wait: 3,
        }
        with (
            self.ledger,
            mock.patch.object(os, "fsync", self._faulty(os.fsync, (0, 0, 0.1))),
            mock.patch.object(Path, "replace", self._faulty(Path.replace, (0,))),
        ):
            self._timer.start()
            try:
                for _ in range(moves):
                    self._keep_windows(2)
                    user = self.random.choice(self.users)
                    move = self.random.choices(list(choices), list(choices.values()))[0]
                    move(user) if user.session.study else self._begin(user)
                    pause(self.random.choice((0, 0, 0.02, 0.1)))
                    self.ledger.check()
                    assert not log_path().exists(), log_path().read_text()
            finally:
                while self.users:
                    self._wait(self.users[0])
                    self.users[0].window.close()
                    self._wait(self.users[0])
                    self._keep_windows(0)
                self._timer.stop()
        self.ledger.check_folder()

    def _faulty(self, real, delays):
        def call(*arguments):
            if delay := self._disk.choice(delays):
                time.sleep(delay)
            if self._disk.random() < _FAULTY_SHARE:
                self.counts["disk errors"] += 1
                raise OSError(self._disk.choice(_FAULTS), "")
            return real(*arguments)

        return call

    def _keep_windows(self, count):
        for user in [each for each in self.users if not each.window.isVisible()]:
            self.ledger.leaves(user.session)
            self.users.remove(user)
            user.window.deleteLater()
            self.counts["quits"] += 1
        while len(self.users) < count:
            self.users.append(Driver(open_window(None, "en")))
            self.users[-1].session.computing.pool.chosen_size = 1
            self.ledger.watch(self.users[-1].session)

    def _begin(self, user):
        pause(0.05)
        self._open(user)
        self._wait(user)
        self._run(user)
        self._wait(user)

    def _open(self, user):
        studies, tables = (sorted(self.folder.glob(each)) for each in ("*.clindesk", "table?.csv"))
        user.window.opener.open(self.random.choice([*studies * 3, *tables]))

    def _type_title(self, user):
        user.session.change_reporting(title=f"Title{self.random.randrange(10**6)}")

    def _run(self, user):
        if user.session.study:
            validation = Validation(StratifiedKFold(3, 1), seed=self.random.randrange(10**6))
            classifiers = (ClassifierSpec("logistic"),)
            user.session.set_plan(
                replace(user.session.plan, validation=validation, classifiers=classifiers)
            )
            user.window.run()

    def _stall(self, user):
        user.session.filing.start(Request("", lambda _: time.sleep(0.4), lambda _: None))

    def _wait(self, user):
        session = user.session
        pause()
        wait_until(
            lambda: (
                not (user.window.isVisible() and (session.filing.busy or session.computing.busy))
            )
        )

    def _watch_dialogs(self):
        dialog = QApplication.activeModalWidget()
        self._answered = [earlier for earlier in self._answered if isValid(earlier)]
        if dialog and dialog not in self._answered:
            self._answered.append(dialog)
            QTimer.singleShot(0, dialog, lambda: self._answer(dialog))

    def _answer(self, dialog):
        user = next((each for each in self.users if each.window is dialog.parent()), None)
        if isinstance(dialog, QMessageBox):
            self.ledger.press(user and user.session, self.random.choice(dialog.buttons()))
        elif isinstance(dialog, QFileDialog):
            names = {"clindesk": ("a", "b"), "pdf": ("report",)}
            suffix = dialog.defaultSuffix().replace("xlsx", "csv")
            name = self.random.choice(names.get(suffix, ("risks", "risks", "risks", "own")))
            name = Path(user.session.study.table.name).stem if name == "own" else name
            user.file(self.folder / f"{name}.{suffix}")(dialog)
            if not dialog.isVisible():  # else the user would not replace that file
                self.ledger.named(user.session, self.folder / f"{name}.{suffix}")
        if dialog.isVisible():
            dialog.reject()
