from dataclasses import replace

import pytest

from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Answers
from clindesk.jobs.worker import Failure
from clindesk.report.blocks import Caution
from clindesk.report.estimates import estimate_text, p_phrase, share_text, unit_text
from clindesk.report.exports.terminal import as_text
from clindesk.report.sections.comparison.existing_scores import against_score, standing
from clindesk.report.sections.comparison.measures import comparisons_section
from clindesk.report.sections.findings import findings_section
from clindesk.report.sections.summary import conclusion, first_page, summary_section


def cautions(section):
    return [block for block in section.blocks if isinstance(block, Caution)]


def test_a_sound_result_leads_with_the_simplest_classifier_and_its_auc(assessed):
    a = assessed("usual")
    lead = conclusion(a)[0]
    assert lead.startswith("Recommended model: logistic regression")
    assert f"AUC {a.estimate('selection', 'auc').value:.2f}," in lead


@pytest.mark.parametrize(
    ("case", "column"), [("leak", "grade"), ("follow-up", "futime"), ("ungrouped", "patient")]
)
def test_a_serious_flaw_takes_the_lead_and_nothing_is_recommended(assessed, case, column):
    lead, remedy, *rest = conclusion(assessed(case))
    assert lead.startswith("Do not rely on these results")
    assert f"“{column}”" in remedy
    assert "prefer" not in " ".join(rest)
    assert cautions(first_page(assessed(case), ()))[0].severity == "serious"


def test_late_predictors_take_the_lead(assessed):
    a = assessed("usual", answers=Answers(known_at_decision=False))
    assert conclusion(a)[0].startswith("Do not rely")


def test_noise_is_called_chance_even_if_the_user_dismisses_that(assessed):
    a = assessed("noise", dismissed=("no-better-than-chance",))
    assert "do not predict “state” clearly better than chance" in conclusion(a)[0]
    assert "prefer" not in as_text([summary_section(a), comparisons_section(a)])


def test_a_dismissed_leak_still_qualifies_the_lead_and_is_marked(assessed):
    a = assessed("leak", dismissed=("outcome-leak\tgrade",))
    assert "right to dismiss" in conclusion(a)[0]
    for section in (first_page(a, ()), findings_section(a)):
        assert cautions(section)[0].text.startswith("Dismissed by the user: “grade”")


def test_existing_scores_get_a_verdict(assessed):
    a = assessed("scores")
    scores = a.result.plan.roles.existing_scores
    assert {score.column: standing(a, score) for score in scores} == {"marker": "adds", "age": None}
    for score in scores:
        assert f"“{score.column}” (AUC {a.estimate(score.key, 'auc').value:.2f}" in " ".join(
            conclusion(a)
        )


@pytest.mark.parametrize(("low", "explained"), [(0.002, True), (-0.002, False)])
def test_an_interval_that_seems_to_belie_the_verdict_comes_with_its_adjusted_p(
    assessed, monkeypatch, low, explained
):
    a = assessed("scores")
    score = next(one for one in a.result.plan.roles.existing_scores if one.column == "marker")
    pair = replace(a.comparison(a.result.pick, score.key), low=low, high=0.13, p=0.088)
    monkeypatch.setattr(f"{standing.__module__}.gain_over_score", lambda *_: pair)
    assert standing(a, score) == "does-not-add"
    assert (p_phrase(0.088) in against_score(a, score)) == explained


def test_one_repeat_gives_no_verdict(assessed):
    a = assessed("one repeat")
    text = " ".join(conclusion(a)) + as_text([comparisons_section(a)])
    assert "no verdict" in text
    for verdict in ("clearly beat", "clearly worse", "is better  ", "prefer", "No clear diff"):
        assert verdict not in text


def test_the_permutation_p_is_on_page_one(assessed):
    assert (
        "0 of 19 runs on shuffled outcomes did as well (p = 0.050)"
        in conclusion(assessed("hold-out"))[-1]
    )


def test_a_missing_classifier_is_awaited_unless_it_failed(run_of):
    result = run_of("usual").result
    partial = replace(result, evaluations={"tree": result.evaluations["tree"]}, selection=None)
    assert "provisional: 1 classifier" in conclusion(Assessment(partial))[1]
    failed = Assessment(replace(partial, failures={"logistic": Failure("memory", "")}))
    assert "provisional" not in " ".join(conclusion(failed))
    assert "Logistic regression has no result" in as_text([first_page(failed, ())])


def test_the_window_summary_opens_with_the_answer_and_has_no_cautions(assessed):
    section = summary_section(assessed("leak"))
    assert section.blocks[0].lead
    assert not cautions(section)


def test_answers_are_stated_or_said_to_be_missing(assessed):
    grid = findings_section(assessed("usual", answers=Answers(True, None, False))).blocks[-1]
    assert [row[1] for row in grid.rows] == ["Yes", "No answer given", "No"]


def test_rounding_never_claims_perfection():
    assert [unit_text(v) for v in (1, 0.99999, 0.996, 0.994)] == ["1.00", "0.999", "0.996", "0.99"]
    assert [share_text(v) for v in (0, 0.0001, 0.9999, 1)] == ["0%", "0.1%", "99.9%", "100%"]
    assert p_phrase(1e-30) == "p < 0.001"
    assert estimate_text("sensitivity", Estimate(0.8, 0.7, 0.9)) == "80% (70–90%)"
    assert estimate_text("precision", Estimate(*[float("nan")] * 3)) == "not defined"
