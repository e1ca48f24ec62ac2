"""Analyses on request, and ways of looking that refit nothing."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.results.assessment import Assessment
from clindesk.report.figures.shapes import Matrix
from tests.engine.making import patients


def test_analyses_enter_the_report_only_once_run(compared, tmp_path):
    titles = ("All the permutation tests", "How many folds?", "Would more patients help?")
    before = " ".join(compared.export_pdf(tmp_path / "before.pdf"))
    evaluations = compared.session.run.result.evaluations
    for page, actions in {
        "chance": ["Repeat the whole procedure on each shuffle", "Run the permutation test"],
        "overfitting": [
            "Draw the validation curve",
            "Would more patients help?",
            "How many folds?",
            "Try several values of k",
            "Use the suggested k",
        ],
        "explanation": ["Other measures of importance", "Measure each predictor's importance"],
        "tree": ["Would other patients give the same tree?"],
    }.items():
        compared.go(page)
        for action in actions:
            compared.click(action)
    result = compared.session.run.result
    assert result.evaluations is evaluations
    assert len(result.permutations["logistic"].shuffled) == 999
    assert len(result.diagnostics) == 5
    assert compared.session.plan.validation.scheme.folds == result.diagnostics[2].suggested
    after = " ".join(compared.export_pdf(tmp_path / "after.pdf"))
    assert [(title in before, title in after) for title in titles] == [(False, True)] * 3


def test_the_slider_moves_the_matrix_and_refits_nothing(compared):
    result = compared.session.run.result
    compared.go("usefulness")
    for _ in range(3):
        QTest.keyClick(compared.find("Threshold or target"), Qt.Key.Key_PageDown)
    compared.settle()
    run = compared.session.run
    assert run.result is result
    assert run.reporting.risk == 0.2
    found = Assessment(result, run.reporting).confusion("logistic")[1, 1]
    blocks = (view.block for view in compared.panel.view.views())
    matrix = next(block for block in blocks if isinstance(block, Matrix))
    name, count, _ = matrix.texts[1][1].splitlines()
    assert (name, int(count)) == ("True positives", round(found))
    assert matrix.texts[1][0].startswith("Missed cases")
    compared.choose("Choose the threshold by", "Youden")
    assert "Youden" in compared.texts()
    assert not compared.session.stale


def test_what_the_user_writes_and_dismisses_is_in_the_report(compared, tmp_path):
    compared.go("subgroups")
    compared.choose("Split by", "ward")
    assert "north" in compared.texts()
    compared.go("report")
    compared.type("Title", "Ward audit")
    compared.choose("Was everyone followed for the same time?", "No")
    compared.choose("Length", "One-page")
    compared.go("summary")
    compared.click("Dismiss")
    (page,) = compared.export_pdf(tmp_path / "short.pdf")
    assert "Ward audit" in page
    assert "followed for different times" in page
    assert "ismissed" in page


def test_looking_at_a_classifier_does_not_change_the_report(compared):
    compared.go("calibration")
    compared.choose("Classifier in view", "Decision tree")
    assert "decision tree" in compared.texts()
    assert compared.session.run.reporting.focus is None
    compared.go("report")
    compared.choose("Classifier described in detail", "Decision tree")
    assert compared.session.run.reporting.focus == "tree"


def test_the_prevalence_is_typed(compared):
    compared.go("usefulness")
    compared.type("Your prevalence, %", "2,5")
    assert compared.session.run.reporting.prevalence == 0.025
    assert "2.5%" in compared.texts()


def test_another_of_three_classes_needs_no_new_run(user, tmp_path):
    patients(classes=3).to_csv(tmp_path / "three.csv", index=False)
    user.open(tmp_path / "three.csv")
    user.session.change_plan(classifiers=user.session.plan.classifiers[:1])
    user.click("Run")
    evaluations = user.session.run.result.evaluations
    user.go("usefulness")
    user.choose("Class to detect", "zeta")
    assert "outcome = zeta" in user.texts()
    assert user.session.run.result.evaluations is evaluations
    assert not user.session.stale


def test_a_new_run_says_that_added_analyses_stay_behind(compared):
    compared.go("explanation")
    compared.click("Explain this classifier")
    compared.go("validation")
    compared.type("Seed", "3")
    compared.click("Run")
    assert "earlier run" in compared.window.banner.text


def test_an_existing_scores_threshold_is_given_in_its_own_units(user, tmp_path):
    frame = patients(rows=300)
    frame.insert(0, "grade", (frame["outcome"] == "yes") * 2 + frame.index % 4)
    frame.to_csv(tmp_path / "graded.csv", index=False)
    user.open(tmp_path / "graded.csv")
    plan = user.session.plan
    user.session.change_plan(
        classifiers=plan.classifiers[:1],
        roles=replace(plan.roles, existing_scores=(ExistingScore("grade"),)),
    )
    user.click("Run")
    user.go("usefulness")
    user.choose("Classifier in view", "grade")
    assert "“grade” ≥ 3" in user.texts()


def test_a_leak_is_pointed_out_once_on_every_page_of_figures(user, tmp_path):
    frame = patients()
    frame.insert(0, "stay", (frame["outcome"] == "yes") * 20 + frame.index % 5)
    frame.to_csv(tmp_path / "leak.csv", index=False)
    user.open(tmp_path / "leak.csv")
    user.session.change_plan(classifiers=user.session.plan.classifiers[:2])
    user.click("Run")
    for page in ("measures", "confusion", "curves", "tree", "calibration", "chance"):
        user.go(page)
        blocks = [getattr(view.block, "text", "") for view in user.panel.view.views()]
        assert sum("Do not rely on these figures" in text for text in blocks) == 1, page
