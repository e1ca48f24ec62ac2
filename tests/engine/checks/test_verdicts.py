"""Verdicts against a simulated truth, and against each other."""

import numpy as np
import pytest
from scipy.special import expit

from clindesk.engine.checks.after import findings
from clindesk.engine.checks.verdicts import WANTED_WIDTHS, Calibration, Risks, verdicts, width
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.results.assessment import Assessment
from clindesk.report.sections.conclusion import conclusion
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
