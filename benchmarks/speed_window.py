"""How soon the window shows, its longest stalls, and how fast Cancel acts. Needs a display."""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication
from speed_clock import until_quiet, wanted
from speed_jobs import CLEVELAND, COLON, WILMS, enlarged, registry

from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.ui.app import open_window
from clindesk.ui.controls import dialogs
from clindesk.ui.results.pages import PAGES
from clindesk.ui.results.panel import ResultsPanel
from clindesk.ui.review import ReviewPage

SHOWN = """
from PySide6.QtWidgets import QApplication, QMainWindow
application = QApplication([])
{}
while not window.windowHandle().isExposed():
    application.processEvents()
window.repaint()
print(flush=True)
import os; os._exit(0)
"""
EMPTY = "import pyqtgraph\nwindow = QMainWindow()\nwindow.show()"
OURS = "import clindesk.cli.arguments, clindesk.ui.app\nwindow = clindesk.ui.app.open_window(None)"


def start_up(lines):
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", SHOWN.format(lines)], stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        return time.perf_counter() - start


def watch(act, done, linger=0.5):
    """Seconds until done, and the longest gap between ticks of a 5 ms timer until just after."""
    loop, ticks, ended = QEventLoop(), [time.perf_counter()], []

    def tick():
        ticks.append(time.perf_counter())
        if not ended and done():
            ended.append(ticks[-1])
        if ended and ticks[-1] - ended[0] >= linger:
            loop.quit()

    def begin():
        act()
        timer.start()

    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    QTimer.singleShot(0, begin)
    loop.exec()
    timer.stop()
    return ended[0] - ticks[0], max(b - a for a, b in itertools.pairwise(ticks))


def idle(window):
    panel = window.workspace and window.workspace.panel
    drawn = not isinstance(panel, ResultsPanel) or panel.is_complete()
    return drawn and not any(runner.busy for runner in window.session.runners)


def first_start(window):
    """The workers compile from the moment that the window shows."""
    pool = window.session.computing.pool
    seconds, stall = watch(lambda: None, lambda: pool.process_ids() and not pool.warming, linger=0)
    print(f"Fresh installation: ready to run | {seconds:.2f} | {1000 * stall:.0f}")


def waive_questions(window):
    """Or no run would start."""
    session = window.session
    if questions := session.state.checked.questions:
        codes = (*session.plan.as_is, *(each.code for each in questions))
        watch(lambda: session.change_plan(as_is=codes), lambda: idle(window))


def show_review(window):
    page = ReviewPage(window, window.session)
    page.show()
    QTimer.singleShot(200, page.deleteLater)


def stalls(window, folder, only):
    session = window.session

    def measure(act, linger=0.3):
        return watch(act, lambda: idle(window), linger)

    def report(name, act):
        seconds, stall = measure(act)
        print(f"{name} | {seconds:.2f} | {1000 * stall:.0f}")

    for name, (path, _, _) in (("Cleveland", CLEVELAND), ("Wilms", WILMS), ("Colon", COLON)):
        if not wanted(name, only):
            continue
        report(f"Open {name}", partial(window.opener.open, path))
        report(f"Before the run of {name}", partial(show_review, window))
        waive_questions(window)
        report(f"Run {name}", session.start_run)
        assert session.run
        keys = [tab.key for page in PAGES for tab in page.tabs(session)]
        keys += ["report", "use", "classifiers", "validation"]
        pages = {key: measure(partial(window.show_page, key), 0.05) for key in keys}
        seconds, stalled = zip(*pages.values(), strict=True)
        worst = sorted(pages, key=lambda key: -pages[key][1])[:3]
        named = ", ".join(f"{key} {1000 * pages[key][1]:.0f}" for key in worst)
        print(
            f"{len(keys)} pages of {name} | {sum(seconds):.2f} | {1000 * max(stalled):.0f}: {named}"
        )
        report(f"Export {name}", window.saver.export_pdf)
        until_quiet()
    if wanted(name := "Open 100,000 rows", only):
        report(name, partial(window.opener.open, registry(100_000, folder)[0]))


def cancelling(window, folder):
    session, delays = window.session, []
    watch(
        lambda: window.opener.open(enlarged(CLEVELAND, 30, folder)[0]),
        lambda: idle(window),
    )
    waive_questions(window)
    session.change_plan(classifiers=(ClassifierSpec("svm-rbf", {"C": 1000.0}),))
    for _ in range(3):
        watch(session.start_run, lambda: True, linger=3)
        assert session.computing.busy
        delays.append(watch(window.cancel, lambda: not session.computing.busy)[0])
    print(f"\nCancelling an RBF SVM in mid-fit: {1000 * max(delays):.0f} ms at worst")


def main(only):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CLINDESK_HOME"] = folder
        pairs = [(start_up(EMPTY), start_up(OURS)) for _ in range(5)]
        empty, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"\nStart-up: {ours:.2f} s, an empty window {empty:.2f} s, ratio {ours / empty:.1f}")

        application = QApplication([])
        dialogs.ask = lambda *_: 1  # don't save
        dialogs.ask_file_to_save = lambda *_: Path(folder) / "report.pdf"
        os.environ["NUMBA_CACHE_DIR"] = folder
        window = open_window(None)
        print("\nAction | Time, s | Longest stall, ms")
        first_start(window)
        stalls(window, folder, only)
        if wanted("Cancelling", only):
            cancelling(window, folder)
        window.close()
        application.quit()


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "")
