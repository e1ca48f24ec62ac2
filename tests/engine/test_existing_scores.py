"""An existing score gets a fair trial."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.report.exports.results import prediction_rows, result_json
from clindesk.report.sections.comparison.existing_scores import standing
from clindesk.text import InputError
from tests.engine.making import plan_of, table_of, with_roles


def cohort(rows=600, seed=0):
    """`truth` is the logit of the risk, which `a` and `b` add up to."""
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, rows)).round(3)
    truth = 1.2 * (a + b) - 1
    risk = 1 / (1 + np.exp(-truth))
    outcome = np.where(random.random(rows) < risk, "yes", "no")
    columns = {"a": a, "b": b, "truth": truth, "per_cent": 100 * risk, "share": risk}
    return pd.DataFrame({**columns, "outcome": outcome}).round(4)


def trial(frame, job, score, predictors=("a", "b")):
    table = table_of(frame)
    plan = plan_of(table, "logistic", folds=5, repeats=3)
    return Assessment(
        run(table, with_roles(plan, predictors=predictors, existing_scores=(score,)), job)
    )


def test_a_score_with_empty_cells_is_judged_on_the_rows_that_have_it(job):
    frame, score = cohort(), ExistingScore("truth")
    frame.loc[::3, "truth"] = np.nan
    found, has_it = trial(frame, job, score), frame.truth.notna().to_numpy()

    def auc_by_fold(values):
        each = zip(found.result.splits.folds, values, strict=True)
        return np.mean(
            [
                roc_auc_score(frame.outcome[rows], own[rows])
                for folds, own in each
                for rows in ((folds == fold) & has_it for fold in range(5))
            ]
        )

    own = auc_by_fold([frame.truth.to_numpy()] * 3)
    model = auc_by_fold(found.predictions("logistic").risks[..., 1])
    whole = roc_auc_score(frame.outcome[has_it], frame.truth[has_it])
    assert found.estimate(score.key, "auc").value == pytest.approx(whole)
    assert found.comparison("logistic", score.key).difference == pytest.approx(model - own)
    assert standing(found, score) == "does-not-beat"
    assert found.confusion(score.key).sum() == pytest.approx(400)
    assert result_json(found)["models"]["truth"]["rows"] == 400
    assert sum(row[1] == "truth" for row in prediction_rows(found)[1]) == 3 * 400


def test_its_interval_is_as_wide_as_that_of_a_table_of_those_rows_alone(job):
    frame, score = cohort(), ExistingScore("share", is_risk=True)
    frame.loc[::2, "share"] = np.nan
    among_all, alone = (trial(rows, job, score) for rows in (frame, frame.dropna()))
    for metric in ("auc", "sensitivity", "brier", "calibration_slope", "observed_expected"):
        one, other = (vars(each.estimate(score.key, metric)) for each in (among_all, alone))
        assert one == pytest.approx(other, abs=1e-9), metric


@pytest.mark.parametrize("column", ["per_cent", "share"])
def test_a_risk_is_judged_as_it_stands(job, column):
    frame, score = cohort(), ExistingScore(column, is_risk=True)
    found, is_case = trial(frame, job, score).estimates(score.key), frame.outcome == "yes"
    assert found["auc"].value == pytest.approx(roc_auc_score(is_case, frame[column]))
    assert found["brier"].value == pytest.approx(brier_score_loss(is_case, frame.share), abs=1e-5)
    assert found["observed_expected"].value == pytest.approx(
        is_case.sum() / frame.share.sum(), 1e-4
    )


@pytest.mark.parametrize("low_is_risk", [False, True])
def test_a_cutoff_in_its_own_units_gives_exact_counts(job, low_is_risk):
    frame = cohort()
    frame["points"] = frame.truth.round() * (-1 if low_is_risk else 1)
    frame.loc[:20, "points"] = np.nan
    score = ExistingScore("points", low_is_risk, cutoff=-1 if low_is_risk else 1)
    found, known = trial(frame, job, score), frame.dropna()
    counts = pd.crosstab(known.outcome, known.truth.round() >= 1).to_numpy()
    assert found.confusion(score.key) == pytest.approx(counts)
    wilson = proportion_confint(counts[1, 1], counts[1].sum(), method="wilson")
    for one in (
        found.estimate(score.key, "sensitivity"),
        found.estimates(score.key)["sensitivity"],
    ):
        assert (one.low, one.high) == pytest.approx(wilson, abs=1e-3)


@pytest.mark.parametrize(
    ("column", "predictors", "expected"),
    [
        ("a", ("a", "b"), "adds"),
        ("a", ("truth",), "beats"),
        ("truth", ("a",), "worse"),
        ("truth", ("truth", "a"), "does-not-add"),
    ],
)
def test_a_model_that_uses_the_score_adds_to_it_and_any_other_beats_it(
    job, column, predictors, expected
):
    score = ExistingScore(column)
    assert standing(trial(cohort(), job, score, predictors), score) == expected


def test_what_cannot_be_a_risk_or_a_score_is_refused(job):
    frame = cohort(100)
    with pytest.raises(InputError, match="truth"):
        trial(frame, job, ExistingScore("truth", is_risk=True))
    frame.loc[frame.outcome == "yes", "truth"] = np.nan
    with pytest.raises(InputError, match="truth"):
        trial(frame, job, ExistingScore("truth"))
