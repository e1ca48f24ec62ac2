"""Joining, and updates that must not go wrong in silence."""

import json

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QLockFile

from clindesk.cli import commands
from clindesk.report.methods.command import arguments
from clindesk.store.atomic import lock_beside
from clindesk.store.files import load_study
from clindesk.ui.files import locking

QUICK = ("--models", "logistic", "--folds", 3, "--repeats", 1, "--jobs", 1)
TIMED = ("--outcome", "status", "--positive", "relapse", "--time", "months", "--horizon", 24)
ROWS = 160


@pytest.fixture
def ward():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "patient_id": [f"P{n:03}" for n in rng.permutation(ROWS)],
            "age": rng.integers(40, 85, ROWS),
            "marker": rng.normal(5, 1, ROWS).round(2),
            "months": rng.uniform(1, 60, ROWS).round(1),
            "status": rng.choice(["relapse", "died", "censored"], ROWS, p=[0.5, 0.2, 0.3]),
        }
    )


@pytest.fixture
def saved(as_json, ward, tmp_path):
    ward.to_csv(tmp_path / "t.csv", index=False)
    paths = tmp_path / "a.clindesk", tmp_path / "t.csv"
    first = as_json("compare", paths[1], *TIMED, "--competing", "died", *QUICK, "--save", paths[0])
    return *paths, first


def questions(clindesk, *words):
    status, output, _ = clindesk(*words, "--json")
    assert status == 2
    return json.loads(output)["questions"]


def test_an_update_that_changes_what_the_outcome_means_asks(clindesk, as_json, saved, ward):
    study, table, first = saved
    changes = {
        "new-outcome-value": ward.replace({"died": "deceased"}),
        "time-unit-changed": ward.assign(months=ward["months"] * 365.25 / 12),
        "competing-event-gone": ward.replace({"died": "censored"}),
        "outcome-recoded": ward.replace({"relapse": "censored", "censored": "relapse"}),
    }
    command = ("update", study, table, "--jobs", 1)
    for code, changed in changes.items():
        changed.to_csv(table, index=False)
        (question,) = questions(clindesk, *command)
        assert question["code"] == code
        answered = as_json(*command, *question["answers"][0])
        if question["answers"][0][0] == "--as-is":
            assert code in {finding["code"] for finding in answered["findings"]}
        else:
            assert answered["models"] == first["models"]
    changes["new-outcome-value"].to_csv(table, index=False)
    assert as_json(*command, "--competing", "deceased")["models"] == first["models"]


def test_longer_follow_up_is_no_change_of_meaning(as_json, saved, ward):
    study, table, _ = saved
    followed = ward.index[ward["status"] == "censored"]
    ward.loc[followed, "months"] += 30
    ward.loc[followed[5:], "status"] = "relapse"
    ward.to_csv(table, index=False)
    assert as_json("update", study, table, "--jobs", 1)["changes"]["edited"] == len(followed)


def test_of_two_overlapping_updates_one_is_refused(clindesk, saved, monkeypatch):
    study, table, _ = saved
    command, run_again = ("update", study, table, "--save", study, "--jobs", 1), commands.run_again
    statuses = []

    def overtaken(*given):
        monkeypatch.setattr(commands, "run_again", run_again)
        statuses.append(clindesk(*command)[0])
        return run_again(*given)

    monkeypatch.setattr(commands, "run_again", overtaken)
    statuses.append(clindesk(*command)[0])
    assert (statuses, len(load_study(study).runs)) == ([0, 2], 2)

    before, lock = study.read_bytes(), QLockFile(str(lock_beside(study)))
    monkeypatch.setattr(locking, "WAIT_MILLISECONDS", 0)
    assert lock.tryLock(0)
    assert (clindesk(*command)[0], study.read_bytes()) == (2, before)
    lock.unlock()


def workbook(path, ward):
    with pd.ExcelWriter(path) as book:
        ward[["patient_id", "age", "marker"]].to_excel(book, sheet_name="Baseline", index=False)
        later = ward[["patient_id", "months", "status"]].sort_values("months")
        later.to_excel(book, sheet_name="Follow-up", index=False)


def test_a_joined_study_equals_one_table_and_survives_an_update(as_json, ward, tmp_path):
    book, flat, study = (tmp_path / name for name in ("t.xlsx", "t.csv", "a.clindesk"))
    set_up = (*TIMED, "--competing", "died", *QUICK)
    joining = ["--join", "Follow-up", "--on", "patient_id"]
    workbook(book, ward[:130])
    ward.to_csv(flat, index=False)
    as_json("compare", book, *joining, *set_up, "--save", study)
    assert arguments(load_study(study).runs[0])[2:6] == joining
    workbook(book, ward)
    updated = as_json("update", study, book, "--jobs", 1)
    assert updated["changes"] == {"added": 30, "removed": 0, "edited": 0}
    assert updated["models"] == as_json("compare", flat, *set_up)["models"]


def test_repeated_rows_stop_a_run_and_a_joined_file_is_spared(clindesk, as_json, ward, tmp_path):
    table, labs, study = (tmp_path / name for name in ("t.csv", "labs.csv", "a.clindesk"))
    ward["ill"] = ward.pop("status").eq("relapse") * 1
    ward.drop(columns="months").assign(surgery="2020-06-15").to_csv(table, index=False)
    rows = ward[["patient_id"]].rename(columns={"patient_id": "code"})
    after = rows.assign(taken="2021-01-20", crp=ward["ill"] * 50 + ward["marker"])
    pd.concat([after, rows.assign(taken="2020-06-13", crp=ward["months"])]).to_csv(
        labs, index=False
    )
    command = (
        "compare",
        table,
        "--join",
        labs,
        "--on",
        "patient_id=code",
        "--outcome",
        "ill",
        *QUICK,
    )
    asked = {each["code"]: each["answers"] for each in questions(clindesk, *command)}
    answer = asked["join-which-row"][0]
    assert clindesk(*command, *answer, "--predictions", labs)[0] == 2
    as_json(*command, *answer, "--save", study)
    assert load_study(study).table.column("crp").values.tolist() == ward["months"].tolist()
    labs.unlink()
    assert as_json("update", study, table, "--jobs", 1)["update"]["not_read_again"] == ["labs.csv"]


def test_with_a_start_date_no_later_row_is_taken(as_json, ward, tmp_path):
    table, labs, study = (tmp_path / name for name in ("t.csv", "labs.csv", "a.clindesk"))
    end = pd.Timestamp("2020-06-15") + pd.to_timedelta((30 * ward["months"]).round(), "D")
    rows, relapse = ward[["patient_id"]], end.where(ward["status"] == "relapse")
    rows.assign(age=ward["age"], surgery="2020-06-15", relapse=relapse, seen=end).to_csv(
        table, index=False
    )
    days = {"2020-06-16": 99, "2020-06-14": ward["marker"], "2020-01-20": 0}
    pd.concat(rows.assign(taken=day, crp=crp) for day, crp in days.items()).to_csv(
        labs, index=False
    )
    dates = ("--start", "surgery", "--event-date", "relapse", "--last-seen", "seen")
    joining = ("--join", labs, "--on", "patient_id")
    as_json("compare", table, *joining, *dates, "--horizon", 730, *QUICK, "--save", study)
    assert load_study(study).table.column("crp").values.tolist() == ward["marker"].tolist()
