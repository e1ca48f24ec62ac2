"""Two windows save, export, open and quit at random, on a drive that is slow and often fails.

    python -m benchmarks.stress_files [--rounds N] [--moves N] [--seed N]

It stops at the first file that does not hold what was on screen, or the first work lost unasked.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from PySide6.QtWidgets import QApplication

from benchmarks.stress_window import log
from tests.ui.driver import pause
from tests.ui.office import Office


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--moves", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, total = QApplication([]), Counter()
    sys.excepthook = log
    for seed in range(options.seed, options.seed + options.rounds):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["CLINDESK_HOME"] = str(Path(folder, "home"))
            office = Office(Path(folder).resolve(), seed)
            office.play(options.moves)
        pause()
        total += office.counts
        print(seed, dict(office.counts), flush=True)
    print("In all:", dict(total))
    application.quit()


if __name__ == "__main__":
    main()
