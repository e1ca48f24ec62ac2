import numpy as np
import pytest

from clindesk.engine.checks.after import findings
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.findings.about_predictors import NON_LINEAR
from clindesk.report.sections.model.terms import shapes_section
from clindesk.study.remedies import with_remedy
from tests.engine.making import PLAIN_LOGISTIC, plan_of, table_of


def table_with(effect):
    random = np.random.default_rng(0)
    a, b, c = random.normal(size=(3, 500)).round(3)
    ill = effect(a, b) + c > random.logistic(size=500)
    return table_of({"a": a, "b": b, "c": c, "outcome": np.where(ill, "yes", "no")})


def test_a_u_shape_is_named_and_the_remedy_finds_it(job):
    table = table_with(lambda a, b: 1.5 * (a**2 - 1))
    plan = plan_of(table, PLAIN_LOGISTIC, "svm-rbf")
    before = Assessment(run(table, plan, job))
    [finding] = NON_LINEAR.among(findings(before))
    assert finding.columns == ("a",)
    [remedy] = NON_LINEAR.remedies(finding)
    after = Assessment(run(table, with_remedy(table, plan, remedy), job))
    assert not NON_LINEAR.among(findings(after))
    assert after.estimate("logistic", "auc").value > before.estimate("logistic", "auc").value + 0.1
    [plot] = shapes_section(after, "logistic").blocks
    [line] = plot.marks
    assert line.y == pytest.approx(1 / (1 + np.exp(1.5 * (1 - line.x**2))), abs=0.15)


def test_no_spline_is_suggested_for_an_interaction(job):
    table = table_with(lambda a, b: 2 * a * b)
    assessment = Assessment(run(table, plan_of(table, "logistic", "svm-rbf"), job))
    aucs = [assessment.estimate(key, "auc").value for key in ("logistic", "svm-rbf")]
    assert aucs[1] > aucs[0] + 0.05
    assert not NON_LINEAR.among(findings(assessment))
