"""How soon the window shows, its longest stalls, and how fast Cancel acts. Needs a display."""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication
from speed_jobs import CLEVELAND, COLON, WILMS, enlarged

from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.ui.app import open_window
from clindesk.ui.controls import dialogs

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


def stalls(window, folder):
    session = window.session

    def idle():
        return not any(runner.busy for runner in session.runners)

    def report(name, act):
        seconds, stall = watch(act, idle)
        print(f"{name} | {seconds:.2f} | {1000 * stall:.0f}")

    print("\nAction | Time, s | Longest stall, ms")
    watch(lambda: None, idle, linger=5)  # workers warm up
    large = enlarged(CLEVELAND, 100, folder)
    for name, (path, _, _) in (
        ("Cleveland", CLEVELAND),
        ("Wilms", WILMS),
        ("Colon", COLON),
        ("30,300 rows", large),
    ):
        report(f"Open {name}", lambda path=path: window.opener.open(path))
        if path != large[0]:
            report(f"Run {name}", window.run)
            report(f"Export {name}", window.saver.export_pdf)


def cancelling(window, folder):
    session, delays = window.session, []
    watch(
        lambda: window.opener.open(enlarged(CLEVELAND, 30, folder)[0]),
        lambda: not session.filing.busy,
    )
    session.change_plan(classifiers=(ClassifierSpec("svm-rbf", {"C": 1000.0}),))
    for _ in range(3):
        watch(window.run, lambda: True, linger=4)
        assert session.computing.busy
        delays.append(watch(window.cancel, lambda: not session.computing.busy)[0])
    print(f"\nCancelling an RBF SVM in mid-fit: {1000 * max(delays):.0f} ms at worst")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CLINDESK_HOME"] = folder
        pairs = [(start_up(EMPTY), start_up(OURS)) for _ in range(7)]
        empty, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"\nStart-up: {ours:.2f} s, an empty window {empty:.2f} s, ratio {ours / empty:.1f}")

        application = QApplication([])
        dialogs.ask = lambda *_: 1  # don't save
        dialogs.ask_file_to_save = lambda *_: Path(folder) / "report.pdf"
        window = open_window(None)
        stalls(window, folder)
        cancelling(window, folder)
        window.close()
        application.quit()


if __name__ == "__main__":
    main()
