"""Outputs are checked first, and one that fails spares the others."""

import errno
import json
import shutil
from pathlib import Path

import pytest

from clindesk.cli import commands
from clindesk.tables import export

QUICK = ("--outcome", "outcome", "--models", "logistic,tree", "--folds", 3, "--repeats", 2)


def test_predictions_too_many_for_excel_are_refused_before_the_run(
    clindesk, table, tmp_path, monkeypatch
):
    assert clindesk("compare", table, *QUICK, "--predictions", tmp_path / "all.csv")[0] == 0
    lines = len((tmp_path / "all.csv").read_text().splitlines())
    monkeypatch.setattr(export, "_XLSX_ROWS", lines)
    assert clindesk("compare", table, *QUICK, "--predictions", tmp_path / "all.xlsx")[0] == 0

    monkeypatch.setattr(export, "_XLSX_ROWS", lines - 1)
    monkeypatch.setattr(commands, "run", lambda *_, **__: pytest.fail("the run began"))
    status, _, errors = clindesk("compare", table, *QUICK, "--predictions", tmp_path / "x.xlsx")
    assert (status, "Excel" in errors) == (2, True)


@pytest.mark.parametrize("failing", ["s.clindesk", "p.csv"])
def test_one_failed_output_spares_the_others(clindesk, table, tmp_path, monkeypatch, failing):
    rename = Path.replace

    def full_disk(draft, target):
        if target.name == failing:
            raise OSError(errno.ENOSPC, "")
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", full_disk)
    names = {"--save": "s.clindesk", "--predictions": "p.csv", "--pdf": "r.pdf"}
    outputs = [word for option, name in names.items() for word in (option, tmp_path / name)]
    status, output, errors = clindesk("compare", table, *QUICK, *outputs, "--one-page", "--json")
    assert (status, failing in errors, bool(json.loads(output))) == (2, True, True)
    assert {path.name for path in tmp_path.iterdir()} == {table.name, *names.values()} - {failing}


def test_a_saved_studys_table_is_never_an_output(clindesk, table, tmp_path):
    study, before = tmp_path / "s.clindesk", table.read_bytes()
    other = shutil.copy(table, tmp_path / "other.csv")
    assert clindesk("compare", table, *QUICK, "--save", study)[0] == 0
    assert clindesk("report", study, "--predictions", table)[0] == 2
    assert clindesk("apply", study, other, "--predictions", table)[0] == 2
    assert table.read_bytes() == before
