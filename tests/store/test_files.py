import io
import json
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from clindesk.store import archive
from clindesk.store.files import load_either, load_model, load_study, save_study
from clindesk.text import InputError
from tests.store.make_format_sample import MODEL


def rewritten(source, target, change):
    """`change` gets the members, by name."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        members = {name: old.read(name) for name in old.namelist()}
        change(members)
        for name, content in members.items():
            new.writestr(name, content)
    return target


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_saving_what_was_opened_changes_nothing(sample, tmp_path):
    first, second = tmp_path / "a.clindesk", tmp_path / "b.clindesk"
    save_study(sample, first)
    again = load_study(first)
    save_study(again, second)
    assert first.read_bytes() == second.read_bytes()
    assert again.sheet is again.runs[-1].sheet
    assert again.table is again.runs[-1].result.table
    assert (again.plan, again.recipe) == (sample.plan, sample.recipe)


def test_a_cut_or_scratched_file_is_refused_or_read_unchanged(sample_path, tmp_path):
    content, path = sample_path.with_name(MODEL).read_bytes(), tmp_path / "m"
    chance, whole = random.Random(0), load_model(sample_path.with_name(MODEL))
    for length in (0, 3, len(content) // 2, len(content) - 1):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match="damaged or incomplete"):
            load_model(path)
    refused = 0
    for at in chance.sample(range(len(content)), 120):
        path.write_bytes(content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :])
        try:
            opened = load_model(path)
        except InputError as error:
            refused += "damaged" in str(error) or "too large" in str(error)
        else:
            assert np.array_equal(opened.model.arrays["coef"], whole.model.arrays["coef"])
            assert repr(opened.estimates) == repr(whole.estimates)
    assert refused > 80


def test_a_newer_file_says_so(sample_path, tmp_path):
    def change(members):
        members["manifest.json"] = json.dumps({"version": archive.FORMAT_VERSION + 1})

    with pytest.raises(InputError, match="newer version"):
        load_study(rewritten(sample_path, tmp_path / "s", change))


@pytest.mark.parametrize(
    ("tag", "field", "value"),
    [
        ("Validation", "scheme", {"record": {"class": "scheme:bootstrap", "fields": {}}}),
        ("Plan", "search", "bayesian"),
        ("Plan", "metric", "lift"),
        ("Entry", "key", "transformer"),
        ("Entry", "settings", {"pairs": [["dropout", 0.1]]}),
        ("Model", "key", "transformer"),
        ("Permutation", "metric", "lift"),
        ("Importance", "metric", "lift"),
        ("Column", "kind", "image"),
        ("Lens", "rule", "costs"),
        ("Finding", "code", "full-moon"),
        ("Flag", "code", "full-moon"),
        ("Study", "later_field", 1),
    ],
)
def test_whatever_this_release_lacks_is_from_a_newer_one(sample_path, tmp_path, tag, field, value):
    def change(members):
        records = json.loads(members["objects.json"])
        next(each for each in records if each["class"] == tag)["fields"][field] = value
        members["objects.json"] = json.dumps(records)

    with pytest.raises(InputError, match="newer version"):
        load_study(rewritten(sample_path, tmp_path / "s", change))


def test_an_unknown_cause_of_a_flaw_is_from_a_newer_release(sample_path, tmp_path):
    def caused_by(code):
        def change(members):
            records = json.loads(members["objects.json"])
            fields = next(each for each in records if each["class"] == "Finding")["fields"]
            fields.update(code="flawed-study", details={"pairs": [["cause", code]]})
            members["objects.json"] = json.dumps(records)

        return rewritten(sample_path, tmp_path / code, change)

    assert load_study(caused_by("outcome-leak")).runs
    with pytest.raises(InputError, match="newer version"):
        load_study(caused_by("full-moon"))


def test_an_oversized_file_is_neither_unpacked_nor_written(
    sample, sample_path, tmp_path, monkeypatch
):
    def change(members):
        members["arrays/0.npy"] = bytes(3_000_000)  # would be "damaged" if it were read

    path = rewritten(sample_path, tmp_path / "s", change)
    monkeypatch.setattr(archive, "MAX_BYTES", 2_000_000)
    with pytest.raises(InputError, match=r"too large.* 2 MB"):
        load_study(path)
    monkeypatch.setattr(archive, "MAX_BYTES", 20_000)
    before = path.read_bytes()
    with pytest.raises(InputError, match="was not saved"):
        save_study(sample, path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    "content",
    [npy(np.array([None])), npy(np.zeros(3)).replace(b"(3,), }" + b" " * 9, b"(3000000000,), }")],
    ids=["objects", "longer than its content"],
)
def test_an_array_that_is_not_plain_is_refused(sample_path, tmp_path, content):
    path = rewritten(sample_path, tmp_path / "s", lambda m: m.update({"arrays/0.npy": content}))
    with pytest.raises(InputError, match="damaged"):
        load_study(path)


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("SheetColumn", "codes"),
        ("Column", "values"),
        ("Splits", "folds"),
        ("Evaluation", "risks"),
        ("Evaluation", "chosen"),
        ("Preparation", "centre"),
        ("Preparation", "scale"),
        ("Selection", "risks"),
        ("LearningCurve", "test"),
        ("Applied", "outcome"),
        ("Cohort", "quantiles"),
    ],
)
def test_arrays_that_do_not_fit_together_are_refused(sample_path, tmp_path, name, field):
    def change(members):
        record = next(r for r in json.loads(members["objects.json"]) if r["class"] == name)
        member = f"arrays/{record['fields'][field]['array']}.npy"
        members[member] = npy(np.load(io.BytesIO(members[member]))[..., :-1])

    with pytest.raises(InputError, match="damaged"):
        load_study(rewritten(sample_path, tmp_path / "s", change))


def test_the_wrong_kind_of_file_is_named(sample_path, tmp_path):
    with pytest.raises(InputError, match="a model alone"):
        load_study(sample_path.with_name(MODEL))
    with pytest.raises(InputError, match="a whole study"):
        load_model(sample_path)
    with pytest.raises(InputError, match="not a ClinDesk study"):
        load_either(sample_path.with_name("new.csv"))
    with pytest.raises(InputError, match="not found"):
        load_either(tmp_path / "gone")
    with pytest.raises(InputError, match="not a file"):
        load_either(tmp_path)


def test_a_study_that_could_not_be_read_back_does_not_replace_the_file(sample, tmp_path):
    path = tmp_path / "s"
    path.write_bytes(b"old")
    with pytest.raises(ValueError, match="Plan"):
        save_study(replace(sample, plan=replace(sample.plan, draws="many")), path)
    assert path.read_bytes() == b"old"


def test_a_file_has_changed_only_if_its_contents_have(sample, tmp_path):
    path = tmp_path / "work.clindesk"
    mine = save_study(sample, path)
    save_study(sample, path)
    assert not mine.has_changed()
    save_study(replace(sample, runs=sample.runs[:-1]), path)
    assert mine.has_changed()
    path.write_bytes(b"something else")
    assert mine.has_changed()
    path.unlink()
    assert not mine.has_changed()


def test_an_error_of_ours_is_not_called_damage(monkeypatch):
    monkeypatch.setattr("clindesk.store.files.migrated", None)
    with pytest.raises(InputError, match="arrived whole"):
        load_study(min(Path(__file__).parent.rglob("*.clindesk")))
