import os
from pathlib import Path

import pytest
from hypothesis import settings

from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.text import set_language

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["LANGUAGE"] = "en"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def real_tables():
    """The folder of public clinical tables, which are not part of the project."""
    return _folder("CLINDESK_DATA")


@pytest.fixture(scope="session")
def reference_values():
    """The folder of predictions and the statistics that R computed from them."""
    return _folder("CLINDESK_REFERENCE")


@pytest.fixture(autouse=True)
def english():
    set_language("en")
    yield
    set_language("en")


@pytest.fixture(scope="session")
def shared_pool():
    pool = Pool(2)
    yield pool
    pool.close()


@pytest.fixture
def job(shared_pool):
    return Job(shared_pool)
