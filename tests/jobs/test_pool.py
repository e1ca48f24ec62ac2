import pickle
import subprocess
import sys
import threading
from argparse import Namespace
from dataclasses import dataclass

import psutil
import pytest

from clindesk.engine import run as running
from clindesk.engine.checks.after import findings
from clindesk.engine.results.assessment import Assessment
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Cancelled, Pool, Task
from clindesk.jobs.process import packed
from tests.engine import stand_ins
from tests.engine.making import patients, plan_of, table_of
from tests.jobs import memory_stand_ins


@pytest.fixture
def pool():
    pool = Pool(2)
    yield pool
    pool.close()


def test_estimates_follow_the_time_factor_that_workers_measure_and_outlive_them():
    pool = Pool(2, warm_up=stand_ins.three_times_slower)
    assert pool.seconds(10) == 5
    assert Job(pool).gather(1, [Task(stand_ins.square, (n,)) for n in range(2)]) == [1, 2]
    assert (pool.warming, pool.seconds(10)) == (False, 15)
    pool.close()
    assert pool.seconds(10) == 15


def test_cancelling_ends_busy_workers_and_the_pool_carries_on(pool):
    pool.start()
    workers, job = pool.process_ids(), Job(pool)
    threading.Timer(0.3, job.cancel.set).start()
    with pytest.raises(Cancelled):
        job.gather(None, [Task(stand_ins.wait_for_ever) for _ in range(4)])
    assert not any(map(psutil.pid_exists, workers))
    assert Job(pool).gather(1, [Task(stand_ins.square, (n,)) for n in range(5)]) == [
        1,
        2,
        5,
        10,
        17,
    ]


@pytest.mark.parametrize(
    ("task", "words"),
    [(stand_ins.tree_dies, "stopped unexpectedly"), (stand_ins.tree_raises, "no luck")],
)
def test_one_classifiers_failure_loses_no_other(pool, monkeypatch, task, words):
    monkeypatch.setattr(running, "evaluate_fit", task)
    table = table_of(patients())
    result = running.run(table, plan_of(table, "logistic", "tree", "svm-linear"), Job(pool))
    assert list(result.evaluations) == ["logistic", "svm-linear"]
    assert set(result.selection.winners) <= {"logistic", "svm-linear"}
    (failed,) = (finding for finding in findings(Assessment(result)) if finding.code == "failed")
    assert failed.text().startswith("Decision tree has no result.")
    assert words in failed.text()


def test_workers_end_when_their_parent_is_killed():
    script = (
        "from clindesk.jobs.job import Job\n"
        "from clindesk.jobs.pool import Pool, Task\n"
        "from tests.engine.stand_ins import square, wait_for_ever\n"
        "pool = Pool(1)\n"
        "with Job(pool).answers(0, [Task(square, (1,)), Task(wait_for_ever)]) as answers:\n"
        "    for _ in answers: print(pool.process_ids()[0], flush=True)\n"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    alive = psutil.wait_procs([worker], timeout=5)[1]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


@dataclass
class Caching:
    """Gains an attribute while it is being packed, as a cached property does on another thread."""

    part: object = None


class Interrupting:
    def __init__(self, owner):
        self.owner = owner

    def __reduce__(self):
        vars(self.owner)[f"cached{len(vars(self.owner))}"] = 1
        return int, (7,)


def test_a_jobs_data_may_be_looked_at_while_it_is_packed():
    data = Caching()
    data.part, data.other = Interrupting(data), 1
    assert pickle.loads(packed("context", data))[1].part == 7


def test_a_jobs_data_leaves_the_worker_with_it():
    pool = Pool(1)
    for _ in range(2):
        Job(pool).gather(Namespace(), [Task(memory_stand_ins.ties_a_knot)])
    assert Job(pool).gather(1, [Task(memory_stand_ins.still_held)]) == [[False, False]]
    pool.close()
