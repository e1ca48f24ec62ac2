"""The number of workers follows the memory and the job, and never decides an answer."""

import errno
import os
import time

import psutil
import pytest

from clindesk.jobs import capacity, process
from clindesk.jobs import pool as pooling
from clindesk.jobs.job import Job, TaskFailed
from clindesk.jobs.pool import Pool, Task
from tests.jobs import memory_stand_ins as stand_ins

GB = 1 << 30


@pytest.fixture
def make_pool(monkeypatch):
    """On a computer with six cores and memory to spare."""
    monkeypatch.setattr(pooling, "all_cores", lambda: 6)
    monkeypatch.setattr(capacity, "free_bytes", lambda: 16 * GB)
    pools = []

    def made(*arguments):
        pools.append(Pool(*arguments))
        return pools[-1]

    yield made
    for pool in pools:
        pool.close()


@pytest.fixture
def others():
    return {child.pid for child in psutil.Process().children()}


def workers_used(pool, seconds, context=None):
    tasks = [Task(stand_ins.process_id, seconds=seconds / 8) for _ in range(8)]
    return len(set(Job(pool).gather(context, tasks)))


@pytest.mark.parametrize(
    ("chosen", "free", "seconds", "data", "expected"),
    [
        (None, 16 * GB, 0.5, 0, 2),
        (None, 16 * GB, 600, 0, 6),
        (None, 1.5 * GB, 600, 0, 3),
        (None, 1.5 * GB, 600, 30 << 20, 1),
        (None, 0.35 * GB, 600, 0, 1),
        (3, 16 * GB, 0.5, 0, 3),
        (1, 16 * GB, 600, 0, 1),
    ],
)
def test_workers_fit_the_job_the_memory_and_the_users_choice(
    make_pool, monkeypatch, chosen, free, seconds, data, expected
):
    monkeypatch.setattr(capacity, "free_bytes", lambda: int(free))
    assert workers_used(make_pool(chosen), seconds, bytes(data)) == expected


def test_two_wait_for_a_job_and_all_but_one_leave_when_idle(make_pool, monkeypatch):
    pool = make_pool()
    pool.start()
    assert len(pool.process_ids()) == 2
    monkeypatch.setattr(pooling, "IDLE_SECONDS", 0.01)
    assert workers_used(pool, 8) == 4
    pool._idle_timer.join()
    assert len(pool.process_ids()) == 1
    assert workers_used(pool, 8) == 4


def test_a_lower_choice_holds_from_the_next_job(make_pool):
    pool = make_pool(3)
    workers_used(pool, 1)
    pool.chosen_size = 1
    assert workers_used(pool, 1) == len(pool.process_ids()) == 1


def test_no_task_waits_for_a_new_worker_while_another_is_ready(make_pool):
    pool = make_pool(2, stand_ins.only_the_first_warms_up)
    pool.start()
    while pool.warming:
        time.sleep(0.01)
    assert workers_used(pool, 1) == 1


@pytest.mark.parametrize("killed", [False, True] if os.name == "posix" else [False])
def test_a_task_that_lacked_memory_beside_others_is_done_with_fewer(make_pool, others, killed):
    pool = make_pool(4)
    tasks = [Task(stand_ins.needs_the_memory_to_itself, (n, killed)) for n in range(6)]
    assert Job(pool).gather(others, tasks) == list(range(6))


def test_workers_leave_when_the_memory_runs_short(make_pool, monkeypatch, others):
    monkeypatch.setattr(capacity, "free_bytes", lambda: 0)
    tasks = [Task(stand_ins.waits_to_be_alone, (n,)) for n in range(5)]
    assert Job(make_pool(3)).gather(others, tasks) == list(range(5))


def test_a_job_goes_on_when_no_further_worker_can_start(make_pool, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    pool = make_pool()
    pool.start()
    monkeypatch.setattr(process.subprocess, "Popen", refuse)
    assert workers_used(pool, 600) == 2


@pytest.mark.parametrize(
    ("context", "function"),
    [
        (None, stand_ins.asks_for_too_much),
        (None, stand_ins.answers_too_much),
        (stand_ins.TooLargeToReceive(), stand_ins.process_id),
    ],
)
def test_a_worker_that_lacks_memory_even_alone_says_so(make_pool, context, function):
    pool = make_pool(2)
    with pytest.raises(TaskFailed) as caught:
        Job(pool).gather(context, [Task(function)])
    assert caught.value.failure.cause == "memory"
    assert workers_used(pool, 1) == 2


def test_an_answer_that_the_parent_has_no_room_for_does_not_hang_the_job(make_pool, monkeypatch):
    def no_room(pipe):
        pipe.read(8)
        raise MemoryError

    monkeypatch.setattr(process, "receive", no_room)
    with pytest.raises(TaskFailed) as caught:
        workers_used(make_pool(1), 1)
    assert caught.value.failure.cause == "memory"


def test_workers_cannot_ask_wmi(make_pool, tmp_path, monkeypatch):
    (tmp_path / "_wmi.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert stand_ins.finds_wmi(None)
    assert Job(make_pool(1)).gather(None, [Task(stand_ins.finds_wmi)]) == [False]
