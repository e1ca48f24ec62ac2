import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from clindesk.report.methods.command import arguments
from clindesk.store.files import load_study

QUICK = (
    "--outcome",
    "outcome",
    "--models",
    "logistic",
    "--folds",
    "3",
    "--repeats",
    "1",
    "--jobs",
    "1",
)


def trial(rows=600, seed=0):
    """The drug raises the odds in the late stage alone."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.normal(60, 10, rows).round(),
            "noise": random.normal(size=rows).round(2),
            "drug": random.choice(["no", "yes"], rows, p=[0.6, 0.4]),
            "stage": random.choice(["early", "late", "middle"], rows, p=[0.45, 0.3, 0.25]),
        }
    )
    linear = 0.06 * (frame.age - 65) + 1.5 * ((frame.drug == "yes") & (frame.stage == "late"))
    return frame.assign(outcome=np.where(random.logistic(size=rows) < linear, "yes", "no"))


def fitted(frame, terms):
    return smf.logit(f"y ~ {terms}", frame.assign(y=(frame.outcome == "yes") * 1)).fit(disp=0)


@pytest.fixture
def regression(as_json, tmp_path):
    def run(frame, *words):
        frame.to_csv(tmp_path / "trial.csv", index=False)
        return as_json("compare", tmp_path / "trial.csv", *QUICK, "--regression", *words)[
            "regression"
        ]

    return run


def test_a_subgroups_ratios_are_those_of_that_one_interaction(regression):
    frame, words = trial(), ("--ratio-of", "drug", "--ratio-by", "stage", "--ratio-by", "age")
    by_stage, by_age = regression(frame, *words)["subgroups"]
    assert [by_stage] == regression(frame, "--interaction", "drug:stage")["interactions"]
    fit = fitted(frame, "age + noise + stage + stage:drug")
    for found in by_stage["ratios"]:
        name = f"stage[{found['at']}]:drug[T.yes]"
        assert (found["beta"], found["se"]) == pytest.approx((fit.params[name], fit.bse[name]))
    assert by_stage["p"] < 0.01 < by_age["p"] and len(by_stage["ratios"]) == 3


def test_an_interaction_survives_the_imputation_of_one_of_its_predictors(regression):
    frame = trial(3000)
    (full,) = regression(frame, "--interaction", "drug:stage")["interactions"]
    frame.loc[np.random.default_rng(1).random(len(frame)) < 0.4, "drug"] = None
    (found,) = regression(frame, "--interaction", "drug:stage")["interactions"]
    betas = [[one["beta"] for one in each["ratios"]] for each in (full, found, found["imputed"])]
    assert betas[2] == pytest.approx(betas[1], abs=0.1)
    assert betas[2] == pytest.approx(betas[0], abs=0.3) and found["imputed"]["p"] < 0.001


def test_a_level_in_which_nobody_was_treated_has_no_ratio(regression):
    frame = trial()
    frame.loc[frame.stage == "early", "drug"] = "no"
    (found,) = regression(frame, "--interaction", "drug:stage")["interactions"]
    late = fitted(
        frame.assign(
            a=1 * frame.stage.eq("late") * frame.drug.eq("yes"),
            b=1 * frame.stage.eq("middle") * frame.drug.eq("yes"),
        ),
        "age + noise + stage + a + b",
    ).params["a"]
    assert [one["at"] for one in found["ratios"]] == ["late", "middle"] and found["test"]["df"] == 1
    assert found["ratios"][0]["beta"] == pytest.approx(late)


def test_a_separated_level_gets_the_same_profile_interval_whichever_is_the_reference(regression):
    frame = trial()
    frame.loc[(frame.stage == "late") & (frame.drug == "yes"), "outcome"] = "yes"
    early, late = (
        regression(frame, "--interaction", "drug:stage", "--versus", f"stage={level}")[
            "interactions"
        ][0]["ratios"][1]
        for level in ("early", "late")
    )
    assert early["firth"] and early["low"] > 5
    for key in ("estimate", "low", "high"):
        assert early[key] == pytest.approx(late[key], rel=1e-3)


def test_the_sentence_for_the_results_quotes_the_imputed_ratio(regression, clindesk, tmp_path):
    frame = trial(1500)
    full = fitted(frame, "age + noise + drug + stage").params["age"]
    lost = (frame.outcome == "yes") & (frame.age > 60) & (np.arange(len(frame)) % 4 > 0)
    frame.loc[lost, "noise"] = np.nan
    age = regression(frame)["terms"][0]
    assert age["adjusted"]["high"] < np.exp(full)
    assert age["imputed"]["beta"] == pytest.approx(full, abs=0.002)
    assert age["imputed_crude"]["beta"] == pytest.approx(fitted(frame, "age").params["age"])
    printed = clindesk("compare", tmp_path / "trial.csv", *QUICK, "--per", "age=10")[1]
    assert f"age, per 10, OR {age['imputed']['estimate'] ** 10:.2f}" in " ".join(printed.split())


def test_a_reference_that_no_complete_row_has_is_kept(regression):
    frame = trial()
    frame.loc[frame.stage == "middle", "noise"] = np.nan
    found = regression(frame, "--versus", "stage=middle")
    stages = [term for term in found["terms"] if term["column"] == "stage"]
    assert [(term["reference"], term["adjusted"]) for term in stages] == [("middle", None)] * 2
    expected = fitted(frame, "age + drug + C(stage, Treatment('middle'))").params.filter(
        like="stage"
    )
    assert [term["imputed"]["beta"] for term in stages] == pytest.approx(list(expected), abs=0.05)
    assert "reference-incomplete" in [note["code"] for note in found["notes"]]


def test_a_reference_that_no_analysed_row_has_is_never_replaced_quietly(
    regression, clindesk, tmp_path
):
    frame = trial()
    frame.loc[frame.stage == "middle", "outcome"] = None
    found = regression(frame, "--reference", "stage=middle")
    assert "reference-absent" in [note["code"] for note in found["notes"]]
    assert clindesk("compare", tmp_path / "trial.csv", *QUICK, "--versus", "stage=middle")[0] == 2


def test_a_spline_that_separates_the_classes_leaves_every_ratio(regression):
    frame = trial(200)
    frame["outcome"] = np.where(frame.age > 63, "yes", "no")
    found = regression(frame, "--spline", "age", "--as-is", "all")
    assert len(found["terms"]) == 4 and found["curves"][0]["p"] < 1e-6
    assert all(term["crude"] and term["adjusted"]["firth"] for term in found["terms"])


def test_ratios_of_the_kept_predictors_are_those_of_a_run_without_the_others(
    regression, as_json, tmp_path, monkeypatch
):
    frame, saved = trial(), tmp_path / "s.clindesk"
    words = (
        "--select",
        "3",
        "--kept-by",
        "logistic",
        "--coefficients",
        "--ratio-of",
        "drug",
        "--ratio-by",
        "stage",
    )
    found = regression(frame, *words, "--save", saved)
    model = load_study(saved).runs[0].result.evaluations["logistic"].final
    (dropped,) = (
        one.name for one, kept in zip(model.predictors, model.kept, strict=True) if not kept
    )
    assert found["terms"] == regression(frame, "--exclude", dropped)["terms"]
    assert "selected" in [note["code"] for note in found["notes"]]
    monkeypatch.chdir(tmp_path)
    assert found == as_json(*arguments(load_study(saved).runs[0]))["regression"]


@pytest.mark.parametrize(
    "words",
    [
        "--kept-by lasso",
        "--ratio-of age",
        "--ratio-by age",
        "--ratio-of age --ratio-by age",
        "--ratio-of age --ratio-by outcome",
    ],
)
def test_a_bad_request_gets_one_message(clindesk, table, words):
    status, output, errors = clindesk("compare", table, *QUICK, *words.split())
    assert (status, output, len(errors.splitlines())) == (2, "", 1)
