import pytest

from clindesk.store.archive import FORMAT_VERSION
from clindesk.store.files import load_study
from tests.store.make_format_sample import SAMPLES, STUDY


@pytest.fixture(scope="session")
def sample_path():
    return SAMPLES / f"version-{FORMAT_VERSION}" / STUDY


@pytest.fixture(scope="session")
def sample(sample_path):
    return load_study(sample_path)
