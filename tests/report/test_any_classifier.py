"""What the report says of a classifier follows from what the classifier declares."""

from dataclasses import replace

import numpy as np

from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import Options
from clindesk.report.figures.styles import contenders, style_of
from clindesk.report.methods.procedure import imbalance
from tests.engine.making import YES_NO_CLASSIFIERS, patients, plan_of, table_of


def test_every_competitor_has_a_colour_of_its_own(job):
    table = table_of(patients(60))
    plan = plan_of(table, *(key for key in YES_NO_CLASSIFIERS if key != "boosting"), folds=2)
    plan = replace(plan, roles=replace(plan.roles, existing_scores=(ExistingScore("age"),)))
    assessment = Assessment(run(table, plan, job))
    styles = [style_of(assessment, key).index for key in contenders(assessment)]
    assert len(set(styles)) == len(styles)


def test_class_weights_are_claimed_only_where_they_were_used(job):
    table, keys = table_of(patients()), ("naive-bayes", "knn")
    plain = run(table, plan_of(table, *keys), job)
    balanced = run(table, plan_of(table, *keys, options=Options(balance=True)), job)
    for key, weighted in zip(keys, (True, False), strict=True):
        same = np.array_equal(plain.evaluations[key].risks, balanced.evaluations[key].risks)
        assert same != weighted
        assert balanced.evaluations[key].weights_undone == weighted
    assert "nearest neighbours" in imbalance(balanced)

    alone = run(table, plan_of(table, "knn", options=Options(balance=True)), job)
    assert imbalance(alone) == imbalance(plain)
    assert "balanced-risks" not in [finding.code for finding in alone.findings]
