"""Class weights and case-control sampling leave no trace in the risks."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss, precision_score

from clindesk.engine.checks.after import findings
from clindesk.engine.checks.verdicts import verdicts
from clindesk.engine.equation import equation
from clindesk.engine.fitting.adjustment import offset_risks
from clindesk.engine.fitting.offsets import matching_offsets
from clindesk.engine.results.assessment import BASELINE, Assessment
from clindesk.engine.results.reporting import Answers, Reporting
from clindesk.engine.spec.plan import Options
from clindesk.store.files import load_model, save_model
from clindesk.study.study import shared_model
from tests.engine.applying.clinic import run_on

RANDOM = np.random.RandomState(0)
X = RANDOM.normal(size=(40_000, 2)).round(2)
TRUE_RISK = expit(-3.3 + X @ [1.2, 0.8])
IS_CASE = RANDOM.uniform(size=len(X)) < TRUE_RISK
SAMPLED = Reporting(prevalence=float(IS_CASE.mean()), answers=Answers(sampled_separately=True))


def table_of(rows, case="yes", other="no"):
    outcome = np.where(IS_CASE[rows], case, other).tolist()
    return {"a": X[rows, 0].tolist(), "b": X[rows, 1].tolist(), "disease": outcome}


@pytest.fixture(scope="module")
def case_control(one_worker):
    rows = np.concatenate([np.flatnonzero(side)[:300] for side in (IS_CASE, ~IS_CASE)])
    columns = table_of(RANDOM.permutation(rows), "A", "B")  # the case is the first class
    made = run_on(one_worker, columns, ("logistic", "naive-bayes"), changes={"positive": "A"})
    return replace(made, reporting=SAMPLED)


@pytest.mark.parametrize("key", ["logistic", "naive-bayes", "svm-linear"])
def test_class_weights_do_not_inflate_the_risks(one_worker, key, tmp_path):
    made = run_on(one_worker, table_of(np.arange(800)), (key,), options=Options(balance=True))
    share = IS_CASE[:800].mean()
    assert made.result.predictions(key).mean_risk == pytest.approx(share, abs=0.01)
    save_model(shared_model(made, key), tmp_path / "model")
    shared = load_model(tmp_path / "model")
    assert shared.model.risks(X[:800])[:, 1].mean() == pytest.approx(share, abs=0.01)
    assert not shared.balanced and shared.model.has_equation == (key == "logistic")


def test_offsets_give_every_class_its_share():
    risks, classes = RANDOM.dirichlet([2, 2, 2], 500), RANDOM.choice(3, 500, p=[0.8, 0.15, 0.05])
    moved = offset_risks(risks, matching_offsets(risks, classes, None))
    assert moved.mean(axis=0) == pytest.approx(np.bincount(classes) / 500)


@pytest.mark.parametrize("key", ["logistic", "naive-bayes"])
def test_a_shared_model_of_a_case_control_study_gives_the_true_risks(case_control, key, tmp_path):
    save_model(shared_model(case_control, key), tmp_path / "model")
    shared = load_model(tmp_path / "model")
    risks = shared.model.risks(X)[:, shared.positive]
    assert risks.mean() == pytest.approx(TRUE_RISK.mean(), rel=0.15)
    assert abs(risks - TRUE_RISK).mean() < 0.02
    assert shared.threshold < 0.15 and "case-control" not in [one.code for one in shared.caveats]


def test_the_equations_constant_loses_the_known_shift(case_control):
    plain = equation(case_control.result.evaluations["logistic"].final)
    corrected = equation(shared_model(case_control, "logistic").model)
    assert corrected.weights == pytest.approx(plain.weights)
    sign = 1 if case_control.result.target.positive else -1
    assert corrected.constant - plain.constant == pytest.approx(sign * logit(SAMPLED.prevalence))


def test_it_is_judged_at_the_prevalence(case_control):
    assessment, share = Assessment(case_control.result, SAMPLED), SAMPLED.prevalence
    tested, found = assessment.against_rest("logistic"), assessment.estimates("logistic")
    is_case, risks = tested.outcome == 1, tested.risks[0, :, 1]
    weights = np.where(is_case, share, 1 - share)
    flagged = risks >= assessment.cutoff("logistic").typical
    assert found["brier"].value == pytest.approx(
        brier_score_loss(is_case, risks, sample_weight=weights)
    )
    assert found["precision"].value == pytest.approx(
        precision_score(is_case, flagged, sample_weight=weights)
    )
    ratio = found["observed_expected"]
    assert ratio.value == pytest.approx(share / np.average(risks, weights=weights))
    assert ratio.low < 1 < ratio.high
    plain = Assessment(case_control.result).estimate("logistic", "auc")
    assert found["auc"].value == pytest.approx(plain.value)
    assert found["auc"].low == pytest.approx(plain.low, abs=0.003)
    assert assessment.estimate(BASELINE, "accuracy").value == pytest.approx(1 - share)
    assert verdicts(assessment).is_useful and verdicts(assessment).calibration.strays.max() < 0.05
    assert not {"case-control", "poor-calibration"} & {one.code for one in findings(assessment)}


def test_with_no_prevalence_it_is_asked_for(case_control):
    unknown = Assessment(case_control.result, replace(SAMPLED, prevalence=None))
    assert [one.code for one in findings(unknown) if one.is_question] == ["case-control"]
