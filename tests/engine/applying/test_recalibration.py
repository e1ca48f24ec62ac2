import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.origin import Published
from clindesk.engine.applying.published.building import published_model
from clindesk.engine.data.timing import Timing
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.store.files import load_model, save_model
from clindesk.study.study import shared_model
from clindesk.tables.build import build_table
from clindesk.text import InputError
from tests.engine.applying.clinic import patients, run_on, sheet_of
from tests.engine.making import followed


def on(shared, columns, *choices):
    return ScoringOutputs(shared, apply_model(shared, sheet_of(columns)), *choices)


def codes(scored):
    return {finding.code for finding in scored.applied.findings}


def ward(count, intercept, slope, seed=0):
    """The model takes the log odds to be the marker itself."""
    random = np.random.default_rng(seed)
    marker = random.normal(size=count)
    ill = random.random(count) < expit(intercept + slope * marker)
    return {"marker": marker.tolist(), "ill": np.where(ill, "yes", "no").tolist()}


@pytest.fixture(scope="module")
def typed():
    published = Published("Rossi", "0 + 1*marker", "ill", "yes")
    return published_model(published, build_table(sheet_of(ward(300, 0, 1, 9))))


@pytest.mark.parametrize(
    ("truth", "update"), [((0, 1), None), ((-1, 1), False), ((-0.5, 0.5), True)]
)
def test_the_update_is_the_one_that_the_truth_calls_for(typed, truth, update):
    found = on(typed, ward(2000, *truth)).update
    assert (found and found.with_slope) is update
    if found:
        assert found.line == pytest.approx(truth, abs=0.12)
        new = pd.DataFrame(ward(20_000, *truth, seed=1))
        risk = found.shared.model.risks(new[["marker"]].to_numpy())[:, 1]
        ill = new.ill == "yes"
        gain = ((ill - expit(new.marker)) ** 2 - (ill - risk) ** 2).mean()
        assert 0 < found.gain.low < gain < found.gain.high


def test_the_gain_is_cross_validated_with_patients_kept_whole():
    gains = []
    for seed in range(12):
        table = {name: cells * 3 for name, cells in ward(40, 0, 1, seed).items()}
        table["patient"] = [f"P{number}" for number in range(40)] * 3
        published = Published("Rossi", "0 + marker", "ill", "yes", group="patient")
        shared = published_model(published, build_table(sheet_of(table)))
        update = on(shared, table, True, False).update
        assert (np.ptp(update.predictions.folds.reshape(3, 3, 40), axis=1) == 0).all()
        gains.append(update.gain.value)
    assert np.mean(gains) < 0  # the model was right, so an update can only add noise


@pytest.mark.parametrize("key", ["logistic", "tree", "svm-linear"])
@pytest.mark.parametrize("with_slope", [False, True])
def test_the_saved_model_gives_the_fitted_risks_of_statsmodels(
    one_worker, tmp_path, key, with_slope
):
    shared, new = shared_model(run_on(one_worker, patients(), (key,)), key), patients(250, 1, "Q")
    new["disease"][:60] = ["no"] * 60
    before = on(shared, new, True, with_slope)
    save_model(before.updated_model, tmp_path / "model")
    updated = load_model(tmp_path / "model")
    risk = before.applied.risks[:, 1]
    old = logit(risk.clip(0.005, 0.995) if key == "tree" else risk)
    x = sm.add_constant(old)[:, : 1 + with_slope]
    fit = sm.GLM(before.applied.outcome, x, sm.families.Binomial(), offset=old * (not with_slope))
    after = on(updated, new, True, with_slope)
    assert after.applied.risks[:, 1] == pytest.approx(fit.fit().fittedvalues, abs=1e-6)
    assert "recalibrated-here" in codes(after)
    assert "recalibrated-here" not in codes(on(updated, patients(250, 2, "R")))
    assert [(one.table, one.patients) for one in updated.recalibrations] == [("second.csv", 250)]
    assert updated.has_equation == (key == "logistic")

    twice = after.updated_model
    assert on(twice, new).applied.risks == pytest.approx(after.applied.risks, abs=1e-6)
    assert len(twice.recalibrations) == 2


@pytest.mark.parametrize("competing", [0, 0.1])
def test_a_cox_equation_is_brought_to_the_true_risks(competing):
    frame = followed(2500, competing=competing)
    timing = Timing("follow_up_years", 5, ("death",) if competing else ())
    published = Published(
        "Rossi", "1.6*marker + (stage = late)", "outcome", "relapse", {}, None, timing, 0.9
    )
    table = frame.to_dict("list")
    before = on(published_model(published, build_table(sheet_of(table))), table)
    hazard = 0.08 * np.exp(0.8 * frame.marker + 0.5 * (frame.stage == "late"))
    truth = hazard / (hazard + competing) * -np.expm1(-5 * (hazard + competing))
    risk = on(before.updated_model, table).applied.risks[:, 1]
    assert abs(risk - truth).mean() < 0.02 < 0.1 < abs(before.applied.risks[:, 1] - truth).mean()

    x = sm.add_constant(1.6 * frame.marker + (frame.stage == "late") + np.log(-np.log(0.9)))
    known = before.validated.predictions
    family = sm.families.Binomial(sm.families.links.CLogLog())
    fit = sm.GLM(known.outcome, x, family, var_weights=known.weights + 1e-12).fit(tol=1e-12)
    assert before.update.line == pytest.approx(fit.params.tolist(), abs=0.002)


def test_what_cannot_be_recalibrated_is_refused(typed):
    tables = (ward(15, 0, 1), {"marker": [0.1, 0.2], "other": [1, 2]})
    for table in tables:
        with pytest.raises(InputError):
            assert on(typed, table, True).updated_model
    backwards = ward(500, 0, -1)
    with pytest.raises(InputError):
        assert on(typed, backwards, True, True).updated_model
    caveats = on(typed, backwards, True).updated_model.caveats
    assert "no-better-than-chance" in {caveat.code for caveat in caveats}
