"""Short models share the full regression's fits, which changes no result."""

from dataclasses import replace

import numpy as np

from clindesk.engine.analyses.sizes import add_size_curves
from clindesk.engine.fitting.evaluation import evaluate_fit
from clindesk.engine.models.linear import evidence
from clindesk.engine.run import run, set_up
from tests.engine.making import patients, plan_of, table_of


def test_a_training_set_is_tuned_once_for_all_three(monkeypatch):
    table, calls, tuned = table_of(patients()), [], evidence.tuned_prior
    plan = plan_of(table, "logistic", "short", "points")
    keys = [spec.key for spec in plan.classifiers]
    alone = [evaluate_fit(set_up(table, plan), key, 0, True) for key in keys]
    monkeypatch.setattr(evidence, "tuned_prior", lambda *given: calls.append(1) or tuned(*given))
    fitter = set_up(table, plan)
    for key, own in zip(keys, alone, strict=True):
        shared = evaluate_fit(fitter, key, 0, True)
        assert np.array_equal(shared.risks, own.risks) and np.array_equal(shared.inner, own.inner)
    assert len(calls) == fitter.splits.inner_folds + 1


def test_the_size_curve_is_the_same_during_the_folds_and_after(job):
    table = table_of(patients())
    result = run(table, plan_of(table, "logistic", "short"), job)
    (during,), (after,) = (
        each.size_curves for each in (result, add_size_curves(replace(result, size_curves=()), job))
    )
    assert during is not after
    assert np.array_equal(during.aucs, after.aucs) and np.array_equal(during.loss, after.loss)
