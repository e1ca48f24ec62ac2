import os

import pytest

from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool, Task
from clindesk.jobs.worker import Failure, in_turn


def process(context, fault=None):
    if fault:
        raise fault
    return os.getpid()


def die(context):
    os._exit(1)


@pytest.fixture(scope="module")
def pool():
    pool = Pool(2)
    yield pool
    pool.close()


def test_a_bundle_goes_to_one_worker(pool):
    found = Job(pool).gather(None, [Task(process, bundle=at // 3) for at in range(6)])
    assert found[0] != found[3]
    assert found == [found[0]] * 3 + [found[3]] * 3


def test_each_task_of_a_bundle_fails_or_is_dropped_by_itself(pool):
    tasks = [
        Task(process, (ValueError(),), "fails", bundle=0),
        Task(process, (), "dropped", bundle=0),
        Task(process, (), "works", bundle=0),
        Task(process, (), "beside a death", bundle=1),
        Task(die, (), "dies", bundle=1),
    ]
    with Job(pool).answers(None, tasks, dropped={"dropped"}) as answers:
        causes = {task.key: getattr(answer, "cause", None) for task, answer in answers}
    assert causes == {"fails": "error", "works": None, "beside a death": "died", "dies": "died"}


def test_a_bundle_that_runs_out_of_memory_can_be_tried_again_whole():
    assert in_turn(None, (process, ()), (process, (MemoryError(),))) == Failure("memory")
