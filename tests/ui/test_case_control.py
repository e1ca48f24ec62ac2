from clindesk.engine.results.assessment import Assessment
from clindesk.study.study import shared_model
from tests.ui.driver import wait_until


def test_the_page_before_the_run_takes_the_prevalence(user, table_file, monkeypatch):
    monkeypatch.setattr("clindesk.ui.session.TEST_WITHIN", 0)  # no permutation test
    user.open(table_file)
    user.session.change_plan(classifiers=user.session.plan.classifiers[:1])

    def answer(page):
        user.choose("Were cases and controls sampled separately?", "Yes", page, wait=False)
        user.type("Your prevalence, %", "2,7", page, wait=False)
        wait_until(page.run_button.isEnabled, 20)
        page.run_button.click()

    user.review(answer)
    run = user.session.run
    assessment = Assessment(run.result, run.reporting)
    assert abs(assessment.predictions("logistic").mean_risk - 0.027) < 0.01
    assert round(shared_model(run, "logistic").prevalence, 9) == 0.027
