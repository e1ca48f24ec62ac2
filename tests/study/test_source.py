"""No export replaces a table that the study was read from."""

from dataclasses import replace

import pytest

from clindesk.study.source import check_not_source, digest_of
from clindesk.study.study import Run
from clindesk.tables.sheet import Origin, ReadOptions
from clindesk.text import InputError


def read_from(study, path):
    path.write_text(f"the table in {path.name}")
    origin = Origin(str(path), ReadOptions(), digest_of(path))
    return replace(study, sheet=replace(study.sheet, name=path.name, origin=origin))


def spared(path, study):
    with pytest.raises(InputError):
        check_not_source(path, study)


def test_a_table_is_spared_when_edited_linked_or_moved(study, tmp_path):
    table, moved = tmp_path / "ward.csv", tmp_path / "moved"
    study = read_from(study, table)
    (tmp_path / "link.csv").hardlink_to(table)
    original = table.read_bytes()
    table.write_text("edited")
    spared(table, study)
    spared(tmp_path / "link.csv", study)
    moved.mkdir()
    spared(table.rename(moved / "ward.csv"), study)
    (moved / "renamed.csv").write_bytes(original)
    spared(moved / "renamed.csv", study)


def test_the_table_of_an_earlier_run_or_an_old_study_is_spared(study, result, tmp_path):
    earlier = read_from(study, tmp_path / "may.csv")
    run = Run(earlier.sheet, earlier.recipe, result)
    spared(tmp_path / "may.csv", replace(read_from(study, tmp_path / "june.csv"), runs=(run,)))
    spared(tmp_path / "may.csv", replace(study, sheet=replace(earlier.sheet, origin=None)))


def test_a_namesake_elsewhere_may_be_replaced(study, tmp_path):
    study = read_from(study, tmp_path / "ward.csv")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "ward.csv").write_text("earlier predictions")
    assert check_not_source(tmp_path / "out" / "ward.csv", study) is None
