"""What the mends and checks add to a default comparison, and how long their page takes to build.

Run: QT_QPA_PLATFORM=offscreen python benchmarks/speed_checks.py. Times are seconds of CPU.
"""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
from PySide6.QtWidgets import QApplication, QWidget
from traps import checked

from clindesk.engine.checks.before import check_before
from clindesk.engine.run import run, set_up
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.study.mending import ready_to_run
from clindesk.study.planning import preview
from clindesk.study.state import StudyState
from clindesk.ui.review import ReviewPage
from clindesk.ui.session import Session

SIZES = ((300, 12), (3000, 12), (300, 120))  # rows and predictors


def seconds(work: Callable[[], object]) -> float:
    """Of this process and its workers."""

    def now() -> float:
        workers = (sum(each.cpu_times()[:2]) for each in psutil.Process().children(recursive=True))
        return time.process_time() + sum(workers)

    start = now()
    work()
    return now() - start


def measure(rows: int, predictors: int, job: Job, session: Session, window: QWidget) -> str:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.lognormal(3, 0.3, (rows, predictors)).round(1)).add_prefix("x")
    frame["y"] = np.where(np.log(frame["x0"]) + 0.3 * random.normal(size=rows) > 3.1, "yes", "no")
    study = checked(frame, ("--as-is", "outcome-leak"))[0]  # x0 alone tells the outcome
    table, plan = study.table, study.plan
    fitter = set_up(table, plan)
    again = seconds(lambda: check_before(table, fitter.dataset, fitter.plan, fitter.splits))
    checks = again + seconds(lambda: ready_to_run(study))  # a run checks once more, for its report
    whole = seconds(lambda: run(table, plan, job))
    session.state = replace(StudyState(study), preview=preview(table, plan, ()))
    page = seconds(lambda: ReviewPage(window, session).grab())
    size = f"{rows} × {predictors}"
    return f"| {size} | {checks:.3f} | {whole:.2f} | {checks / whole:.1%} | {page:.3f} |"


def main() -> None:
    application, window = QApplication([]), QWidget()
    session, pool = Session(window), Pool(1)
    measure(100, 3, Job(pool), session, window)  # warms the worker and the fonts
    print("| Table | Checks | Comparison | Share | The page |\n|---|--:|--:|--:|--:|")
    for rows, predictors in SIZES:
        print(measure(rows, predictors, Job(pool), session, window), flush=True)
    pool.close()
    session.close()
    application.quit()


if __name__ == "__main__":
    main()
