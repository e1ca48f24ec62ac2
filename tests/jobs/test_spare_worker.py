import os
import time

import pytest

from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool, Task


def the_second_compiles_for_ever(worker):
    time.sleep(3600 * (worker == 1))


def process(context):
    time.sleep(0.05)
    return os.getpid()


@pytest.mark.parametrize(("seconds", "replaced"), [(1, False), (100, True)])
def test_only_a_long_job_replaces_the_worker_that_is_still_compiling(seconds, replaced):
    pool = Pool(2, the_second_compiles_for_ever)
    pool.start()
    while pool.warming:
        time.sleep(0.01)
    first, spare = pool.process_ids()
    found = Job(pool).gather(None, [Task(process, seconds=seconds / 4) for _ in range(4)])
    assert first in found and spare not in found
    assert (spare not in pool.process_ids()) == replaced
    assert len(pool.process_ids()) == 2
    pool.close()
