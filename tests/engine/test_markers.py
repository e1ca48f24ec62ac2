"""Tests and markers as they stand, against pROC, statsmodels and a simulated truth."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.proportion import proportion_confint

from clindesk.engine.data.category_order import rising_order
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.metrics.cells import Cells, Rows
from clindesk.engine.metrics.estimates import Performance
from clindesk.engine.metrics.mcnemar import mcnemar
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.jobs.job import Job
from clindesk.report.markers.tables import MEASURES
from clindesk.tables.parsing.levels import encode
from clindesk.tables.table import Column
from clindesk.text import InputError
from tests.engine.making import followed, plan_of, table_of, timed_plan, with_roles

REFERENCE = Path(__file__).parents[1] / "reference"
FROM_R = json.loads((REFERENCE / "markers.json").read_text())
SCORES = tuple(ExistingScore(name, name == "albumin") for name in FROM_R["markers"])


def judged(frame, job, *scores, models=(), **more):
    table = table_of(frame)
    scores = tuple(ExistingScore(each) if isinstance(each, str) else each for each in scores)
    plan = plan_of(table, *models, **{"folds": 5, "repeats": 3} | more)
    return run(table, with_roles(plan, existing_scores=scores), job)


@pytest.fixture(scope="module")
def invented():
    return pd.read_csv(REFERENCE / "markers.csv")


@pytest.fixture(scope="module", params=[(), ("logistic",)], ids=["alone", "beside a classifier"])
def result(request, invented, shared_pool):
    return judged(invented, Job(shared_pool), *SCORES, models=request.param, repeats=1)


def test_aucs_and_their_intervals_are_those_of_proc(result):
    for score in SCORES:
        expected = pytest.approx(FROM_R["markers"][score.column]["auc"], abs=1e-9)
        assert list(vars(Assessment(result).estimate(score.key, "auc")).values()) == expected
        assert list(vars(result.panel.by_key[score.key].auc).values()) == expected


def test_every_pair_has_delongs_test_on_the_rows_that_have_both(result):
    for pair, expected, holm in zip(
        result.panel.pairs, FROM_R["pairs"], FROM_R["holm"], strict=True
    ):
        assert (pair.a, pair.b) == (f"score:{expected['a']}", f"score:{expected['b']}")
        assert pair.p == pytest.approx(holm)
        for each in (pair, Assessment(result).comparison(pair.a, pair.b)):
            found = each.low, each.high, each.p_unadjusted
            assert found == pytest.approx((expected["low"], expected["high"], expected["p"]))


def test_every_cutoff_has_procs_counts(result):
    for marker in result.panel.markers:
        points = pd.DataFrame(FROM_R["markers"][marker.column.name]["points"])
        cells = (marker.at(marker.turned(level)).cells for level in marker.levels)
        found = {(each.tp, each.fp, each.fn, each.tn) for each in cells}
        flagging = points[points.tp + points.fp > 0]
        assert found == set(flagging[["tp", "fp", "fn", "tn"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("name", ["crp", "albumin", "stage"])
def test_the_picked_cutoffs_are_the_best_of_procs_points(result, name):
    from_r, marker = FROM_R["markers"][name], result.panel.by_key[f"score:{name}"]
    points = pd.DataFrame(from_r["points"])
    youden, rule_out, rule_in = (each.cells for each in marker.picked)
    assert (youden.tp, youden.fp) in zip(
        from_r["youden"]["tp"], from_r["youden"]["fp"], strict=True
    )
    sensitive = points[points.tp >= 0.95 * points.tp.max()]
    specific = points[points.tn >= 0.95 * points.tn.max()]
    assert (rule_out.tn, rule_out.tp) == max(zip(sensitive.tn, sensitive.tp, strict=True))
    assert (rule_in.tp, rule_in.tn) == max(zip(specific.tp, specific.tn, strict=True))
    assert all(marker.turned(c.value) in marker.levels for c in marker.picked if c.value)


def test_yes_no_tests_have_rs_exact_mcnemar_test(result):
    found = {pair.metric: pair.found.p for pair in result.panel.yes_no_pairs}
    assert found == pytest.approx(FROM_R["mcnemar"])


def test_beside_a_classifier_a_score_has_the_counts_of_a_value_of_its_own(invented, job):
    found = Assessment(judged(invented, job, *SCORES[:2], models=("logistic",), repeats=2))
    for score in SCORES[:2]:
        value, known = found.cutoff(score.key).value, invented.dropna(subset=score.column)
        own = known[score.column]
        counts = pd.crosstab(known.outcome, own <= value if score.low_is_risk else own >= value)
        assert found.confusion(score.key) == pytest.approx(counts.to_numpy())


def test_intervals_and_bands_are_those_of_statsmodels(result, invented):
    marker, known = result.panel.markers[0], invented.dropna(subset="crp")
    cutoffs = marker.cutoffs((8, 2))
    assert [each.value for each in cutoffs[:2]] == [8, 2]
    cells = cutoffs[0].cells
    ppv = cells.estimate("precision")
    wilson = proportion_confint(cells.tp, cells.tp + cells.fp, method="wilson")
    assert (ppv.low, ppv.high) == pytest.approx(wilson)
    _, middle, _ = marker.bands(cutoffs)
    inside = known.crp.between(2, 8, "left")
    table = Table2x2(pd.crosstab(known.outcome, inside).to_numpy()[::-1, ::-1])
    expected = (table.riskratio, *table.riskratio_confint())
    assert list(vars(middle.cells.estimate("lr_positive")).values()) == pytest.approx(expected)
    assert middle.cells.flagged_share == pytest.approx(inside.mean())


def test_four_cells_give_what_their_weighted_and_repeated_rows_give():
    random = np.random.default_rng(0)
    patients = np.arange(60).repeat(3)
    is_case, weights = patients < 25, random.uniform(0.2, 2, 180)
    flagged = random.normal(size=60)[patients] + 0.4 * random.normal(size=180) + is_case > 0.5
    risks, folds = np.eye(2)[flagged.astype(int)][None], np.zeros((1, 180), int)
    whole = Predictions(is_case.astype(int), risks, folds, patients, 1, True, weights=weights)
    cells = Cells(Rows(is_case, weights, patients), flagged)
    for metric in MEASURES:
        expected = vars(Performance.at(whole, 0.5).estimate(metric))
        assert vars(cells.estimate(metric)) == pytest.approx(expected)


def test_copies_of_a_patients_row_add_no_evidence(invented, job):
    once = invented.assign(patient=[f"P{at}" for at in range(len(invented))])
    thrice = judged(pd.concat([once] * 3), job, *SCORES, group="patient").panel
    assert [p.p_unadjusted for p in thrice.pairs] == pytest.approx(
        [p["p"] for p in FROM_R["pairs"]]
    )
    for pair in thrice.yes_no_pairs:
        first, second = pair.found.only_first / 3, pair.found.only_second / 3
        assert pair.found.p == pytest.approx(
            2 * norm.sf(abs(first - second) / (first + second) ** 0.5)
        )


def test_two_tests_that_always_agree_do_not_differ():
    right = np.arange(20) > 4
    found = mcnemar(right, right, None, None)
    assert found.p == 1
    assert found.difference.low < 0 < found.difference.high


def test_cross_validation_takes_the_flattery_out_of_a_picked_cutoff(job):
    random, ill, errors = np.random.default_rng(1), np.arange(100) < 30, []
    noise = {f"m{at}": random.normal(size=100).round(4) for at in range(60)}
    for marker in judged({**noise, "outcome": ill.astype(int)}, job, *noise).panel.markers:
        both = (marker.picked[0].cells, marker.validated["youden"])
        errors.append([cells.estimate("balanced_accuracy").value - 0.5 for cells in both])
    own, validated = np.mean(errors, axis=0)
    assert own > 0.05
    assert abs(validated) < 0.02


@pytest.mark.parametrize(("second", "verdict"), [(1.0, "better"), (0.0, "unclear")])
def test_combining_helps_only_with_new_information(job, second, verdict):
    random, ill = np.random.default_rng(2), np.arange(500) < 200
    frame = pd.DataFrame({"a": random.normal(1.2 * ill), "b": random.normal(second * ill)}).round(3)
    found = judged(frame.assign(outcome=ill.astype(int)), job, "a", "b").panel.combination
    columns = ([found.best.column.name], ["a", "b"])
    alone, both = (sm.Logit(ill, sm.add_constant(frame[own])).fit(disp=0) for own in columns)
    assert found.verdict == verdict
    assert found.test.statistic == pytest.approx(2 * (both.llf - alone.llf))
    assert found.auc.value == pytest.approx(roc_auc_score(ill, both.predict()), abs=0.015)


def test_at_a_horizon_censoring_does_not_bias_the_table(job):
    found = []
    for lost in (0.15, 0.0):  # the same patients and events, with and without losses
        table = table_of(followed(6000, lost=lost))
        plan = with_roles(timed_plan(table), existing_scores=(ExistingScore("marker", cutoff=0.5),))
        marker = run(table, plan, job).panel.best
        cells = marker.cutoffs()[0].cells
        found.append([marker.auc.value, *(cells.estimate(m).value for m in MEASURES[:4])])
    assert found[0] == pytest.approx(found[1], abs=0.02)


def alone_at_a_horizon(frame, job):
    table = table_of(frame)
    return run(
        table, with_roles(timed_plan(table), existing_scores=(ExistingScore("marker"),)), job
    )


def test_censoring_that_depends_on_a_marker_is_allowed_for(job):
    frame, random = followed(6000, lost=0.0), np.random.default_rng(1)
    left = random.exponential(8 * np.exp(-0.5 * frame.marker))
    cut = frame.assign(
        follow_up_years=np.minimum(left, frame.follow_up_years),
        outcome=frame.outcome.mask(left < frame.follow_up_years, "censored"),
    )
    truth, found = (alone_at_a_horizon(each, job).panel.best.at(0.5).cells for each in (frame, cut))
    for metric in MEASURES[:2]:
        assert found.estimate(metric).value == pytest.approx(truth.estimate(metric).value, abs=0.03)


def test_a_column_that_only_describes_the_patients_sets_no_weight(job):
    frame = followed(600)
    visits = frame.assign(visits=np.random.default_rng(1).poisson(4 * frame.follow_up_years))
    plain, described = (alone_at_a_horizon(each, job) for each in (frame, visits))
    assert "visits" in described.plan.roles.predictors
    assert described.panel.best.auc == plain.panel.best.auc
    assert described.findings == plain.findings


def test_a_horizon_that_a_markers_high_values_never_reach_is_asked_about(job):
    frame = followed(600)
    left = np.random.default_rng(1).exponential(5 * np.exp(-1.5 * frame.marker))
    frame["outcome"] = frame.outcome.mask(left < frame.follow_up_years, "censored")
    frame["follow_up_years"] = np.minimum(left, frame.follow_up_years)
    (asked,) = (each for each in alone_at_a_horizon(frame, job).findings if each.is_question)
    assert (asked.code, asked.columns) == ("horizon-out-of-reach", ("marker",))
    assert asked.details["earlier"] < 5


@pytest.mark.parametrize(("name", "word"), [("swab", "not done"), ("stage", "Unknown")])
def test_a_test_that_was_not_done_has_no_result(invented, job, name, word):
    skipped = invented.index % 7 == 0
    empty, worded = (
        judged(invented.assign(**{name: invented[name].mask(skipped, cell)}), job, name)
        for cell in (np.nan, word)
    )
    assert word in worded.table.column(name).levels
    assert worded.panel.best.auc == empty.panel.best.auc
    assert (worded.panel.best.present == empty.panel.best.present).all()


def test_a_marker_in_two_units_is_found_and_other_columns_raise_nothing(invented, job):
    grams = invented.albumin.where(invented.index % 3 > 0, invented.albumin / 10)
    frame = invented.assign(albumin=grams, twin=grams, leak=invented.outcome)
    found = judged(frame, job, SCORES[1]).findings
    assert {each.columns for each in found} == {("albumin",)}
    assert "mixed-scales" in {each.code for each in found}


def test_a_score_that_no_tested_row_has_is_refused(invented, job):
    first = judged(invented, job, "scan", scheme="holdout")
    frame = invented.assign(scan=invented.scan.mask(first.splits.folds[0] >= 0))
    assert judged(frame, job, "scan", scheme="holdout").panel.best.auc.low > 0.5
    with pytest.raises(InputError, match="scan"):
        judged(frame, job, "scan", scheme="holdout", models=("logistic",))


def category(*labels):
    return Column("result", "category", *encode(labels)[::-1])


@pytest.mark.parametrize(
    "rising",
    [
        ("I", "IIa", "IIb", "IV", "V", "IX"),
        ("stage 2", "stage 10", "stage 11"),
        ("pT1", "pT2a", "pT2b", "pT3"),
        ("Low", "Intermediate", "High"),
        ("negativo", "dubbio", "positivo"),
        ("normal", "abnormal"),
        ("no", "yes"),
    ],
)
def test_an_evident_order_is_found(rising):
    column = category(*rising)
    assert tuple(column.levels[at] for at in rising_order(column)) == rising


@pytest.mark.parametrize(
    "names", [("east", "north", "west"), ("I", "II", "X?"), ("T1", "T2", "N1")]
)
def test_any_other_order_is_never_guessed(job, names):
    frame = {"result": np.resize(names, 60), "outcome": np.resize([0, 1], 60)}
    with pytest.raises(InputError, match="--order"):
        judged(frame, job, "result")
