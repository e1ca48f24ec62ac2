import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from clindesk.report.methods.command import arguments
from clindesk.store.files import load_study, save_study
from tests.engine.making import heart, patients, visits

QUICK = ("--outcome", "outcome", "--models", "logistic", "--folds", "4", "--jobs", "1")


@pytest.fixture
def written(tmp_path):
    def write(frame):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return tmp_path / "table.csv"

    return write


@pytest.fixture(scope="module")
def r(reference_values):
    return json.loads((reference_values / "clinical" / "clinical.json").read_text())["heart"]


def test_table_one_is_rs(as_json, written, real_tables, r):
    words = ("compare", written(heart(real_tables)), *QUICK, "--p-values")
    ranks, means = (as_json(*words, *more)["patients"]["columns"] for more in ((), ("--means",)))
    expected = {name: own for name, own in r["table1"].items() if name != "source"}
    assert set(expected) == set(ranks)
    for name, wanted in expected.items():
        found = ranks[name]
        if "levels" in wanted:
            counts = np.array([wanted["no"], wanted["yes"]])
            small = stats.contingency.expected_freq(counts).min() < 5
            assert found["p"] == pytest.approx(wanted["p_fisher" if small else "p_chi2"], 1e-7)
            assert abs(found["smd"]) == pytest.approx(abs(wanted["smd"]), 1e-7)
            for group in () if small else ("no", "yes"):
                assert found["groups"][group] == dict(
                    zip(wanted["levels"], wanted[group], strict=True)
                )
            continue
        assert (found["p"], means[name]["p"], found["smd"]) == pytest.approx(
            (wanted["p_wilcoxon"], wanted["p_welch"], wanted["smd"]), 1e-7
        )
        for group, own in {"all": found["all"], **found["groups"]}.items():
            assert own == pytest.approx({key: wanted[group][key] for key in own}, 1e-9)


def test_the_test_of_an_added_predictor_is_rs(as_json, written, real_tables, r):
    for wanted in r["added_predictor"]["tests"]:
        path = written(heart(real_tables)[["age", "sex", "chest_pain", wanted["added"], "outcome"]])
        found = as_json("compare", path, *QUICK, "--added", wanted["added"])["added_value"]
        assert (found["p"], found["test"]["df"]) == pytest.approx((wanted["p"], wanted["df"]), 1e-6)


def test_ratios_are_for_one_unit_whatever_is_printed(as_json, written):
    frame = patients().dropna()
    words = ("compare", written(frame), *QUICK)
    found = as_json(*words, "--regression", "--per", "age=10")["regression"]
    reference = frame["ward"].mode()[0]
    formula = f"y ~ age + marker + noise + C(ward, Treatment('{reference}'))"
    fit = smf.logit(formula, frame.assign(y=(frame["outcome"] == "yes") * 1)).fit(disp=0)
    assert (found["rows"], len(found["terms"])) == (len(frame), 5)
    for term in found["terms"]:
        name = next(n for n in fit.params.index if (term["level"] or term["column"]) in n)
        wanted = [*np.exp([fit.params[name], *fit.conf_int().loc[name]]), fit.pvalues[name]]
        own = [term["adjusted"][key] for key in ("estimate", "low", "high", "p")]
        assert own == pytest.approx(wanted, 1e-5)
    assert not {"regression", "added_value", "patients"} & set(as_json(*words))


def test_a_chosen_unit_raises_the_printed_ratio_to_that_power(clindesk, as_json, table):
    words = ("compare", table, *QUICK, "--per", "age=7")
    age = as_json(*words)["regression"]["terms"][0]
    line = next(line for line in clindesk(*words)[1].splitlines() if line.startswith("age, per 7 "))
    for fit in ("imputed_crude", "imputed", "adjusted"):
        assert f"{age[fit]['estimate'] ** 7:.2f} (" in line


@pytest.mark.parametrize(
    "more", [(), ("--search", "grid"), ("--select", "4"), ("--pca", "5"), ("--cv", "holdout")]
)
def test_the_reduced_model_is_the_run_without_those_columns(as_json, table, more):
    words = ("compare", table, *(QUICK[:4] if "holdout" in more else QUICK), *more)
    full = as_json(*words, "--added", "Marker", "--added", "ward")
    without = as_json(*words, "--exclude", "marker", "--exclude", "ward")
    for metric in ("auc", "brier"):
        new, old = (run["models"]["logistic"]["metrics"][metric] for run in (full, without))
        found = full["added_value"]["metrics"][metric]
        assert found["with"] == pytest.approx(new) and found["without"] == pytest.approx(old)
        assert found["difference"]["estimate"] == pytest.approx(new["estimate"] - old["estimate"])
    benefit = full["added_value"]["metrics"]["net_benefit"]
    gain = benefit["with"]["estimate"] - benefit["without"]["estimate"]
    assert benefit["difference"]["estimate"] == pytest.approx(gain)


def test_a_real_marker_gains_and_noise_does_not(as_json, written):
    path = written(patients(400))
    real, noise = (
        as_json("compare", path, *QUICK, "--added", name)["added_value"]
        for name in ("marker", "noise")
    )
    assert (real["verdict"], noise["verdict"]) == ("better", "unclear")
    assert real["p"] < 0.001 and noise["p"] > 0.05


def test_copies_of_a_patients_row_are_no_evidence(as_json, written):
    frame = visits(60, 1, signal=0.7)
    asked = (*QUICK, "--group", "patient", "--added", "c", "--regression", "--p-values")
    once, often = (as_json("compare", written(pd.concat([frame] * n)), *asked) for n in (1, 6))
    assert often["patients"]["groups"] == {"no": 30, "yes": 30}
    for name, own in once["patients"]["columns"].items():
        assert often["patients"]["columns"][name]["p"] == pytest.approx(own["p"])
    assert often["added_value"]["test"]["method"] == "clustered"

    def widths(run):
        gain, ratio = run["added_value"]["difference"], run["regression"]["terms"][0]["adjusted"]
        return gain["high"] - gain["low"], np.log(ratio["high"] / ratio["low"])

    assert widths(often) == pytest.approx(widths(once), 0.3)  # rows would give 0.41 times


def test_a_patient_whose_rows_disagree_counts_as_their_first(as_json, written):
    first = visits(60, 1).assign(pain=["mild"] * 20 + ["severe"] * 40)
    second = first.assign(pain=["severe"] * 20 + ["mild"] * 40)
    path = written(pd.concat([first, second]))
    found = as_json("compare", path, *QUICK, "--group", "patient", "--p-values")["patients"]
    assert found["columns"]["pain"]["all"] == {"mild": 20, "severe": 40}


def test_a_saved_study_and_its_printed_command_give_the_same(as_json, table, monkeypatch):
    monkeypatch.chdir(table.parent)
    asked = ("--added", "marker", "--per", "age=2.5", "--table-one", "ward", "--means")
    first = as_json("compare", table, *QUICK, *asked, "--save", "s.clindesk")
    run = load_study(table.parent / "s.clindesk").runs[0]
    assert first == as_json("report", "s.clindesk") == as_json(*arguments(run))
    assert "age=2.5" in arguments(run)


def test_the_printed_command_repeats_table_one_and_the_explanation(as_json, table, monkeypatch):
    monkeypatch.chdir(table.parent)
    asked = ("--describe", "ward", "--describe", "age", "--by-test-set", "--explain")
    held_out = ("--outcome", "outcome", "--models", "logistic", "--cv", "holdout", "--jobs", 1)
    first = as_json("compare", table, *held_out, *asked, "--save", "s.clindesk")
    assert first == as_json(*arguments(load_study(table.parent / "s.clindesk").runs[0]))


def test_two_runs_compare_only_on_the_same_folds(as_json, clindesk, table, tmp_path):
    path, runs = tmp_path / "s.clindesk", []
    for more in (("--exclude", "marker"), ("--seed", "1"), ("--set", "logistic.C=0.01"), ()):
        latest = as_json("compare", table, *QUICK, "--added", "age", *more, "--save", path)
        runs += load_study(path).runs
    save_study(replace(load_study(path), runs=tuple(runs)), path)
    added = as_json("compare", table, *QUICK, "--added", "marker")["added_value"]
    nested, shrunk = (as_json("report", path, "--against", n)["against"] for n in (1, 3))
    assert (nested["difference"], nested["p"]) == (added["difference"], added["p"])
    assert [row[1:] for row in nested["differs"]] == [["–", "marker"]]
    assert shrunk["p"] is None and len(shrunk["differs"]) == 1 and "0.01" in shrunk["differs"][0][1]
    assert shrunk["metrics"]["auc"]["this"] == latest["models"]["logistic"]["metrics"]["auc"]
    assert [clindesk("report", path, "--against", n)[0] for n in (0, 2, 4)] == [2, 0, 2]
    assert "against" not in as_json("report", path, "--against", 2)


@pytest.mark.parametrize(
    "words",
    [
        "--added outcome",
        "--added marker --exclude marker",
        "--added age --added marker --added noise --added ward",
        "--per age",
        "--per age=0",
        "--per age=nan",
        "--per ward=2",
        "--table-one nothing",
    ],
)
def test_a_bad_request_gets_one_message(clindesk, table, words):
    status, output, errors = clindesk("compare", table, *QUICK, *words.split())
    assert (status, output, len(errors.splitlines())) == (2, "", 1)
