import json

import numpy as np
import pytest


@pytest.fixture(scope="session")
def from_r(reference_values):
    return json.loads((reference_values / "clinical" / "clinical.json").read_text())


@pytest.fixture(scope="session")
def scored(reference_values):
    """A file of times, statuses and risks, by its name."""
    folder = reference_values / "clinical"
    return lambda name: np.genfromtxt(folder / f"{name}.csv", delimiter=",", names=True)


@pytest.fixture(scope="session")
def clinical(real_tables):
    def read(name):
        path = real_tables / "clinical" / f"{name}.csv"
        return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")

    return read
