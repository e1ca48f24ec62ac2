import pytest

from clindesk.store.files import load_study
from tests.store.make_format_sample import SAMPLES, STUDY


@pytest.fixture(scope="session")
def sample_path():
    return max(SAMPLES.iterdir()) / STUDY


@pytest.fixture(scope="session")
def sample(sample_path):
    return load_study(sample_path)
