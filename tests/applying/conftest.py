import pytest

from clindesk.engine.pool import Pool
from tests.applying.clinic import patients, run_on


@pytest.fixture(scope="package")
def one_worker():
    pool = Pool(1)
    yield pool
    pool.close()


@pytest.fixture(scope="package")
def trained(one_worker):
    return run_on(one_worker, patients())
