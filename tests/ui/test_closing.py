"""Once the window has closed, nothing that was under way or put off starts anything."""

import threading

import psutil
from PySide6.QtCore import QTimer

from clindesk.ui.app import open_window
from clindesk.ui.controls import dialogs
from clindesk.ui.jobs import Request
from tests.ui.driver import leave_as_a_crash_would, wait_until


def children():
    return set(psutil.Process().children())


def let_timers_fire():
    fired = threading.Event()
    QTimer.singleShot(200, fired.set)
    wait_until(fired.is_set)


def test_a_window_closed_at_once_starts_no_worker_and_asks_nothing(user, table_file, monkeypatch):
    user.open(table_file)
    let_timers_fire()
    leave_as_a_crash_would(user.session.study)
    asked, earlier = [], children()
    with monkeypatch.context() as patched:
        patched.setattr(dialogs, "ask", lambda *question: asked.append(question))
        second = open_window(None, "en")
        assert second.close()
        let_timers_fire()
    second.deleteLater()
    assert children() <= earlier
    assert not asked


def test_workers_are_not_replaced_after_a_job_that_ends_with_the_window_closed(user):
    computing = user.session.computing
    wait_until(computing.pool.process_ids)
    computing.start(Request("", lambda job: None, lambda _: user.window.close()))
    wait_until(lambda: not user.window.isVisible())
    assert not computing.pool.process_ids()
