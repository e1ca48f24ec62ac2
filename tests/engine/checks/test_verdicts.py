"""Verdicts against a simulated truth, and against each other."""

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.net_benefit import TRUTHS, breaking_even, fixed
from clindesk.engine.checks.after import findings
from clindesk.engine.checks.verdicts import (
    WANTED_WIDTHS,
    Calibration,
    Risks,
    net_benefit,
    verdicts,
    width,
)
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.results.assessment import Assessment
from clindesk.report.sections.conclusion import conclusion
from clindesk.report.sections.usefulness.calibration import calibration_verdict
from clindesk.text import tr
from tests.engine.applying.clinic import run_on

NO_ERROR = (Risks.RIGHT, Risks.NO_CLEAR_ERROR, Risks.TOO_FEW)


def calibration(truth, count, seed=0):
    """Of risks whose log-odds are normal, where the true log-odds are `truth` of them."""
    random, rows = np.random.default_rng(seed), np.arange(count)
    given = random.normal(-0.5, 1.2, count)
    outcome, risks = (random.random(count) < expit(truth(given))).astype(int), expit(given)
    both = np.stack([1 - risks, risks], axis=-1)[None]
    return Calibration.of(Predictions(outcome, both, rows[None] % 10, rows, positive=1))


@pytest.mark.parametrize(
    ("truth", "count", "verdict"),
    [
        (lambda x: x, 6000, Risks.RIGHT),
        (lambda x: x, 500, Risks.NO_CLEAR_ERROR),
        (lambda x: x, 30, Risks.TOO_FEW),
        (lambda x: 0.5 * x, 2000, Risks.TOO_EXTREME),
        (lambda x: 2 * x, 2000, Risks.TOO_TIMID),
        (lambda x: x - 0.5, 2000, Risks.TOO_HIGH),
        (lambda x: x + 0.5, 2000, Risks.TOO_LOW),
        (lambda x: 0 * x, 2000, Risks.UNRELATED),
        (lambda x: x + 0.9 * np.cos(4 * (x + 0.5)), 4000, Risks.UNEVEN),
    ],
)
def test_calibration_is_judged_as_it_was_simulated(truth, count, verdict):
    assert calibration(truth, count).verdict is verdict


def test_no_calibration_verdict_contradicts_its_figures():
    random, seen = np.random.default_rng(1), set()
    for seed in range(150):
        slope, shift = random.choice([1, 1, 0.7, 1.3]), random.choice([0, 0, -0.25, 0.25])
        count = int(random.choice([60, 300, 1500, 5000]))
        found = calibration(lambda x, slope=slope, shift=shift: slope * x + shift, count, seed)
        seen.add(found.verdict)
        if found.verdict in NO_ERROR:
            assert not found.is_poor
            assert all(one.low <= 1 <= one.high for one in (found.ratio, found.slope))
        if found.verdict is Risks.RIGHT:
            assert width("observed_expected", found.ratio) <= WANTED_WIDTHS["observed_expected"]
    assert len(seen) >= 7


def test_no_two_verdicts_on_a_run_conflict(shared_pool):
    random, seen = np.random.default_rng(2), set()
    for _ in range(24):
        count, signal = random.choice([60, 200, 700]), random.choice([0.3, 0.6, 1.5])
        x = random.normal(size=(4, count)).round(2)
        ill = signal * x[0] + random.choice([0, -2]) + random.logistic(size=count) > 0
        columns = {f"x{at}": own.tolist() for at, own in enumerate(x)}
        columns["disease"] = np.where(ill, "yes", "no").tolist()
        keys = (str(random.choice(["logistic", "naive-bayes", "knn"])),)
        found = Assessment(run_on(shared_pool, columns, keys).result)
        judged, codes = verdicts(found), {finding.code for finding in findings(found)}
        recommends = conclusion(found)[0].startswith(tr("Recommended model"))
        assert recommends == (judged.is_useful and not judged.calibration.is_poor)
        assert "poor-calibration" not in codes or judged.calibration.verdict not in NO_ERROR
        assert "overall-risk" not in codes or judged.has_enough_patients
        assert "few-events" not in codes or not judged.has_enough_patients
        far = judged.beats_chance and abs(judged.auc.value - 0.8) > 0.06
        assert not far or "size-assumption" in codes
        seen.add((recommends, judged.beats_chance))
    assert len(seen) == 3


def flagging(cases, visits=1):
    """A fixed model that rightly flags so many patients, and gives 300 others one low risk."""
    outcome = np.array([1] * (cases * visits) + [0] * 290 + [1] * 10)
    risk = np.where(np.arange(len(outcome)) < cases * visits, 0.9, 1 / 30)
    patients = np.concatenate([np.arange(cases).repeat(visits), cases + np.arange(300)])
    risks = np.stack([1 - risk, risk], axis=-1)[None]
    return Predictions(outcome, risks, patients[None] * 0, patients, positive=1, fixed=True)


@pytest.mark.parametrize(("cases", "visits", "useful"), [(9, 1, 0), (9, 3, 0), (10, 1, 1)])
def test_a_clear_net_benefit_rests_on_ten_patients(cases, visits, useful):
    curve = net_benefit(flagging(cases, visits))
    assert (np.minimum(curve.over_all.low, curve.over_none.low) > 0).sum() > 2
    assert bool(curve.clear_range) == useful


def test_a_model_that_only_breaks_even_is_seldom_called_useful():
    random, truth = np.random.default_rng(0), TRUTHS["AUC 0.85"]

    def claims(given, tables):
        drawn = (fixed(truth, given, random, 400) for _ in range(tables))
        return np.mean([bool(net_benefit(each).clear_range) for each in drawn])

    assert claims(breaking_even(truth), 150) <= 0.05 and claims(truth, 20) == 1


def test_risks_that_are_too_low_throughout_are_not_called_too_high_at_the_top():
    found = calibration(lambda x: 0.8 * x + 0.8, 4000)
    assert (found.verdict, found.level) == (Risks.TOO_EXTREME, Risks.TOO_LOW)
    only_low = calibration_verdict("m", calibration(lambda x: x + 0.5, 2000))
    assert calibration_verdict("m", found).startswith(only_low)
