"""A long seeded run of random clicks, with cancelling, reloading and closing during runs.

    python -m benchmarks.stress_window [--windows N] [--moves N] [--seed N]

It stops at the first crash, stale result or leaked process, and prints memory as it goes.
"""

import argparse
import gc
import os
import sys
import tempfile
import traceback
from pathlib import Path

import psutil
from PySide6.QtWidgets import QApplication

from clindesk.ui.app import open_window
from clindesk.ui.errors import unexpected
from tests.ui.driver import Driver, pause
from tests.ui.monkey import Monkey, write_tables


def log(kind, error, trace):
    traceback.print_exception(error)
    unexpected(error)  # the monkey stops when it finds the log


def one_window(folder, moves, seed):
    user = Driver(open_window(None, "en"))
    tables = write_tables(folder)
    Monkey(user, tables, folder, seed).play(moves)
    user.session.start_run()
    pause(0.05)
    user.close()  # in the middle of that run
    user.window.deleteLater()
    pause()
    gc.unfreeze()  # the window freezes whatever is alive as it starts
    QApplication.clipboard().clear()  # Qt's offscreen one crashes at exit if it holds a table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", type=int, default=8)
    parser.add_argument("--moves", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, me = QApplication([]), psutil.Process()
    sys.excepthook = log
    print("Seed | Memory, MB | Widgets left | Processes left")
    for seed in range(options.seed, options.seed + options.windows):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["CLINDESK_HOME"] = str(Path(folder, "home"))
            one_window(Path(folder), options.moves, seed)
        gc.collect()
        pause()
        memory = me.memory_info().rss / 2**20
        print(
            f"{seed} | {memory:.0f} | {len(application.allWidgets())} | {len(me.children())}",
            flush=True,
        )
        if me.children():
            sys.exit("A worker process was left behind")


if __name__ == "__main__":
    main()
