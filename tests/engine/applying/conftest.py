import pytest

from clindesk.jobs.pool import Pool
from tests.engine.applying.clinic import patients, run_on


@pytest.fixture(scope="package")
def one_worker():
    pool = Pool(1)
    yield pool
    pool.close()


@pytest.fixture(scope="package")
def trained(one_worker):
    return run_on(one_worker, patients())
