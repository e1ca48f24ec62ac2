import json
import sys

import pytest

from clindesk.cli import main
from tests.engine.making import patients


@pytest.fixture
def clindesk(monkeypatch, capsys):
    """Runs a command in this process, and gives its status, output and errors."""

    def call(*words):
        monkeypatch.setattr(sys, "argv", ["clindesk", *map(str, words)])
        status = main()
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def as_json(clindesk):
    def call(*words):
        status, output, errors = clindesk(*words, "--json")
        assert (status, errors) == (0, "")
        return json.loads(output)

    return call


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "ward.csv"
    patients().to_csv(path, index=False)
    return path
