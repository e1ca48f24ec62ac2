import pandas as pd
import pytest

from clindesk.store.files import load_study
from tests.engine.making import patients

QUICK = ("--outcome", "outcome", "--models", "logistic", "--folds", 3, "--repeats", 1, "--jobs", 1)


def codes(result):
    return {finding["code"] for finding in result["findings"]}


@pytest.fixture
def ward():
    frame = patients(100)
    frame.insert(0, "stage", [1, 2, 3, 2] * 25)
    frame.insert(0, "patient_id", [f"P{n:03}" for n in range(100)])
    return frame


def test_an_updated_study_equals_a_fresh_one(as_json, ward, tmp_path):
    old, new, study = (tmp_path / name for name in ("old.csv", "new.xlsx", "a.clindesk"))
    ward[:80].to_csv(old, index=False)
    ward.loc[[5, 6], "age"] += 1
    ward.drop([0, 1, 2]).sample(frac=1, random_state=0).to_excel(new, index=False)
    set_up = (
        *(*QUICK, "--exclude", "noise", "--category", "stage", "--reference", "stage=3"),
        *("--regression", "--subgroup", "ward", "--added", "marker", "--permutations", "auto"),
    )
    first = as_json("compare", old, *set_up, "--save", study)
    updated = as_json("update", study, new, "--save", study, "--jobs", 1)
    assert updated.pop("changes") == {"added": 20, "removed": 3, "edited": 2}
    assert updated.pop("update")["matched_by"] == ["patient_id"]
    assert updated == as_json("compare", new, *set_up) == as_json("report", study)
    levels = [term["level"] for term in updated["regression"]["terms"] if term["column"] == "stage"]
    assert set(levels) == {"1", "2"}
    assert [len(run.result.table) for run in load_study(study).runs] == [first["rows"], 97]


def test_what_cannot_update_leaves_every_file_alone(clindesk, ward, tmp_path):
    old, new, study = (tmp_path / name for name in ("old.csv", "new.csv", "a.clindesk"))
    ward.to_csv(old, index=False)
    ward.drop(columns="outcome").to_csv(new, index=False)
    clindesk("compare", old, *QUICK, "--save", study)
    before = [path.read_bytes() for path in (old, study)]
    assert clindesk("update", study, new, "--save", study, "--jobs", 1)[0] == 2
    assert clindesk("update", study, old, "--save", old, "--jobs", 1)[0] == 2
    assert clindesk("update", study, old, "--pdf", study, "--jobs", 1)[0] == 2
    assert [path.read_bytes() for path in (old, study)] == before


@pytest.mark.parametrize("given", ["stage", "stage=9", "nothing=1", "age=60"])
def test_a_reference_that_is_no_level_is_refused(clindesk, ward, tmp_path, given):
    ward.assign(age=range(100)).to_csv(tmp_path / "t.csv", index=False)
    assert clindesk("compare", tmp_path / "t.csv", *QUICK, "--reference", given)[0] == 2


@pytest.mark.parametrize(("case", "other", "sure"), [("yes", "no", True), ("2", "1", False)])
def test_a_guessed_class_is_owned_up_to(as_json, ward, tmp_path, case, other, sure):
    path = tmp_path / "t.csv"
    ward.replace({"yes": case, "no": other}).to_csv(path, index=False)
    proposal = as_json("inspect", path)["proposal"]
    assert proposal == {"outcome": "outcome", "positive": case, "sure": sure}
    assert ("class-assumed" in codes(as_json("compare", path, *QUICK, "--as-is", "all"))) == (
        not sure
    )
    assert "class-assumed" not in codes(as_json("compare", path, *QUICK, "--positive", case))


def test_copied_rows_raise_one_alarm_only(as_json, tmp_path):
    frame = patients(40, signal=0).drop(columns="ward")
    frame.insert(0, "sodium", [130 + n * 7 % 15 for n in range(40)])
    frame["age"], frame["cpk"] = frame["age"].round(), (400 + 100 * frame.pop("noise")).round()
    pd.concat([frame] * 10).to_csv(tmp_path / "t.csv", index=False)
    result = as_json("compare", tmp_path / "t.csv", *QUICK, "--as-is", "duplicate-rows")
    assert result["predictors"] == ["sodium", "age", "marker", "cpk"]
    assert codes(result) & {"duplicate-rows", "outcome-leak", "coded-category"} == {
        "duplicate-rows"
    }
