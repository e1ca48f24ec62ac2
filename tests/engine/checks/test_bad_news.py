"""What an overall score hides, each against a table that has the fault and one that has not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from clindesk.engine.analyses.empty_cells import empty_branches
from clindesk.engine.checks.after import findings
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.subgroups import AT_THRESHOLD, OF_RISKS, gaps
from clindesk.engine.run import run, set_up
from clindesk.report.blocks import Caution
from clindesk.report.sections.model.tree import tree_rules
from clindesk.report.sections.subgroups import subgroups_section
from clindesk.report.sections.summary import first_page
from clindesk.study.planning import first_plan, preview
from clindesk.study.remedies import with_remedy
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe, step_for
from clindesk.tables.readers.read import sheet_from_text
from clindesk.text import InputError
from tests.engine.making import plan_of, table_of


def cohort(rows, shift=0.0, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)).round(4), columns=["a", "b"])
    logit = frame["a"] + 0.7 * frame["b"] + shift
    return frame.assign(outcome=(random.random(rows) < expit(logit)).astype(int)), random


def assessed(frame, job, model="logistic", reporting=None, **more):
    table = table_of(frame)
    plan = plan_of(table, model, **more)
    used = tuple(name for name in plan.roles.predictors if name != "unused")
    plan = replace(plan, roles=replace(plan.roles, predictors=used))
    return Assessment(run(table, plan, job), reporting)


def coded(found, code):
    return next((finding for finding in found if finding.code == code), None)


def told(assessment, code):
    """The finding, which page one must then give in full."""
    finding = coded(findings(assessment), code)
    cautions = [b.text for b in first_page(assessment, ()).blocks if isinstance(b, Caution)]
    assert finding is None or finding.text() in cautions
    return finding


def before(frame, code, **more):
    table = table_of(frame)
    return coded(preview(table, plan_of(table, "logistic", **more), ()).findings, code)


@pytest.mark.parametrize("apart", [0, 3])
def test_a_class_that_cannot_be_told_from_another(job, apart):
    random, kind = np.random.default_rng(0), np.repeat([0, 1, 2], [200, 170, 80])
    x = random.normal(size=(450, 2)) + np.array([[3, 0], [0, 0], [0, apart]])[kind]
    frame = {"a": x[:, 0], "b": x[:, 1], "outcome": np.array(["well", "benign", "cancer"])[kind]}
    assessment = assessed(frame, job)
    finding = told(assessment, "weak-class")
    assert bool(finding) == (not apart)
    if finding:
        assert (finding.details["name"], finding.details["other"]) == ("cancer", "benign")
        at = assessment.target.classes.index("cancer")
        called = assessment.predictions("logistic").risks[0, kind == 2].argmax(axis=1)
        assert finding.details["sensitivity"] == pytest.approx((called == at).mean())
        assert finding.details["auc"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("fault", [None, "calibration", "discrimination"])
def test_a_subgroup_is_judged_by_the_interval_of_its_difference(job, fault):
    frame, random = cohort(2000)
    inside = random.random(2000) < 0.4
    logit = frame["a"] + 0.7 * frame["b"]
    own = {None: logit, "calibration": logit + 1, "discrimination": 0.2 * logit}[fault]
    frame["outcome"] = (random.random(2000) < expit(np.where(inside, own, logit))).astype(int)
    frame["unused"] = np.where(inside, "B", "A")
    assessment = assessed(frame, job, reporting=Reporting(subgroups=("unused",)))
    finding = told(assessment, "subgroup-difference")
    assert set(finding.details if finding else ()) - {"classifier"} == {fault} - {None}
    auc, intercept = gaps(assessment, "logistic", OF_RISKS)
    risks, y = assessment.predictions("logistic").risks[0, :, 1], frame["outcome"]
    plain = roc_auc_score(y[inside], risks[inside]) - roc_auc_score(y[~inside], risks[~inside])
    assert auc.difference.value == pytest.approx(plain, abs=0.01)
    if fault != "discrimination":
        assert intercept.difference.low < bool(fault) < intercept.difference.high
    if finding:
        assert finding.text() in subgroups_section(assessment).blocks[0].text


def test_subgroups_at_different_risks_differ_at_the_threshold_but_raise_no_warning(job):
    frame, _ = cohort(2000)
    frame["unused"] = np.where(frame["b"] > 0, "old", "young")
    assessment = assessed(frame, job, reporting=Reporting(subgroups=("unused",)))
    assert told(assessment, "subgroup-difference") is None
    assert all(gap.is_clear for gap in gaps(assessment, "logistic", AT_THRESHOLD))
    lead = subgroups_section(assessment).blocks[0].text
    assert all(f"({metric})" in lead for metric in AT_THRESHOLD)


@pytest.mark.parametrize(("rows", "severity"), [(200, "warning"), (600, "note"), (1200, None)])
def test_a_hold_out_is_judged_by_its_smaller_class(rows, severity):
    frame, _ = cohort(rows)
    finding = before(frame, "small-holdout", scheme="holdout")
    assert (finding and finding.severity) == severity
    if finding:
        table, (remedy,) = table_of(frame), finding.definition.remedies(finding)
        plan = with_remedy(table, plan_of(table, "logistic", scheme="holdout"), remedy)
        assert coded(preview(table, plan, ()).findings, "small-holdout") is None


def test_a_test_left_undone_in_the_well_is_a_finding_and_a_rule(job):
    frame, random = cohort(1000)
    empty = random.random(1000) < np.where(frame["outcome"], 0.15, 0.7)
    frame["lactate"] = np.where(empty, np.nan, random.normal(size=1000).round(4))
    assessment = assessed(frame, job, "tree")
    finding = told(assessment, "informative-missing")
    assert finding.columns == ("lactate",)
    assert finding.details["when_empty"] == pytest.approx(frame["outcome"][empty].mean())
    model, x = assessment.result.evaluations["tree"].final, assessment.result.dataset.x
    rules = tree_rules(model, empty_branches(model, x))
    assert any("lactate is empty" in rule.conditions for rule in rules)


@pytest.mark.parametrize("by", ["luck", "a"])
def test_cells_that_are_empty_by_luck_or_by_another_predictor_say_nothing(by):
    frame, random = cohort(2000)
    chance = 0.4 if by == "luck" else expit(frame["a"])
    frame["lactate"] = np.where(random.random(2000) < chance, np.nan, random.normal(size=2000))
    assert before(frame, "informative-missing") is None


@pytest.mark.parametrize(
    ("effects", "is_code"), [((-2, 2, -1, 2, -2), True), ((-2, -2, -1.8, 1.5, 2), False)]
)
def test_codes_are_told_from_grades_and_one_click_mends_them(effects, is_code):
    site = np.random.default_rng(1).integers(5, size=600)
    frame = cohort(600, np.array(effects)[site])[0].assign(v=site + 1)
    finding = before(frame, "coded-category")
    assert bool(finding) == is_code
    assert before(frame.rename(columns={"v": "tumour site"}), "coded-category")
    if finding:
        recipe = Recipe(steps=(step_for(finding.definition.remedies(finding)[0]),))
        table = build_table(sheet_from_text(frame.to_csv(index=False), "t.csv"), recipe)
        assert len(table.column("v").levels) == 5
        assert not coded(preview(table, plan_of(table, "logistic"), ()).findings, "coded-category")


@pytest.mark.parametrize(
    ("make", "by"),
    [
        (lambda flag, r: flag.astype(int), "values"),
        (lambda flag, r: r.random(len(flag)) - 2 * flag, "values"),
        (
            lambda flag, r: np.where(flag, "hospice", r.choice(["home", "ward"], len(flag))),
            "values",
        ),
        (lambda flag, r: np.where(flag, r.random(len(flag)), np.nan), "emptiness"),
    ],
)
def test_a_leak_of_a_rare_outcome(make, by):
    frame, random = cohort(1500, -3.5)
    frame["care"] = make((frame["outcome"] == 1) | (random.random(1500) < 0.025), random)
    finding = before(frame, "outcome-leak")
    assert (finding.columns, finding.severity, finding.details) == (
        ("care",),
        "serious",
        {"by": by},
    )


def test_a_strong_marker_of_a_rare_outcome_is_asked_about_but_no_flaw():
    frame, random = cohort(1500, -3.5)
    frame["troponin"] = random.normal(size=1500) + 2.5 * frame["outcome"]  # an AUC of 0.96
    assert before(frame, "outcome-leak").severity == "warning"
    frame["troponin"] -= frame["outcome"]  # an AUC of 0.86
    assert before(frame, "outcome-leak") is None


@pytest.mark.parametrize(("expected", "too_few"), [(0.6, True), (0.9, False)])
def test_the_sample_size_is_judged_once_by_the_expected_auc(job, expected, too_few):
    frame, _ = cohort(200)
    earlier = before(frame, "few-events", expected_auc=expected)
    assert bool(earlier) == too_few
    assert told(assessed(frame, job, expected_auc=expected), "few-events") == earlier


def test_an_expected_auc_of_chance_is_refused():
    table = table_of(cohort(100)[0])
    with pytest.raises(InputError):
        set_up(table, plan_of(table, "logistic", expected_auc=0.5))


@pytest.mark.parametrize(("shift", "suited"), [(-3.5, 0.05), (0, 0.5), (3.5, 0.95)])
def test_the_window_proposes_the_threshold_that_the_finding_offers(job, shift, suited):
    frame, _ = cohort(2000, shift)
    table = table_of(frame)
    assert set_up(table, first_plan(table)).plan.threshold == suited
    assessment = assessed(frame, job)
    finding = told(assessment, "threshold-unsuited")
    offered = [remedy.risk for remedy in finding.definition.remedies(finding)] if finding else [0.5]
    assert offered == [suited]
    assert told(Assessment(assessment.result, Reporting(risk=suited)), "threshold-unsuited") is None
