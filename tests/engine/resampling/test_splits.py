import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clindesk.engine.fitting.tuning import subsample
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.text import InputError
from tests.engine.making import outer_folds, patients, plan_of, table_of, visits

SCHEMES = ["stratified", "kfold", "loo", "holdout"]


@given(st.sampled_from(SCHEMES), st.integers(2, 10), st.integers(0, 99))
def test_no_patient_is_on_both_sides_of_any_fold(scheme, folds, seed):
    table = table_of(visits())
    fitter = set_up(
        table,
        plan_of(table, "tree", group="patient", scheme=scheme, folds=folds, repeats=2, seed=seed),
    )
    owner = fitter.dataset.patients
    for fold in [*outer_folds(fitter), fitter.splits.whole()]:
        assert not set(owner[fold.train]) & set(owner[fold.test])
        assert len(set(zip(owner[fold.train], fold.inner, strict=True))) == len(
            set(owner[fold.train])
        )
        assert set(fold.inner) == {0, 1, 2}


@given(st.integers(2, 12), st.integers(0, 99))
def test_stratified_folds_share_each_class_evenly(folds, seed):
    table = table_of(patients(classes=3))
    fitter = set_up(table, plan_of(table, "tree", folds=folds, seed=seed))
    for label in range(3):
        counts = np.bincount(
            fitter.splits.folds[0, fitter.target.outcome == label], minlength=folds
        )
        assert np.ptp(counts) <= 1


def test_grouped_repeats_differ_when_patients_have_distinct_sizes():
    frame = visits(each=20)
    table = table_of(frame[frame.groupby("patient").cumcount() <= frame.index // 20])
    folds = set_up(table, plan_of(table, "tree", group="patient", repeats=5)).splits.folds
    together = {(repeat[:, None] == repeat).tobytes() for repeat in folds}
    assert len(together) == 5


def test_a_small_class_lowers_the_fold_count_with_a_notice(job):
    table = table_of(
        {"x": np.random.default_rng(0).normal(size=40), "outcome": ["yes"] * 3 + ["no"] * 37}
    )
    result = run(table, plan_of(table, "logistic", folds=10), job)
    assert result.splits.count == 3
    assert "fewer-folds" in [finding.code for finding in result.findings]


def test_more_folds_than_patients_is_refused():
    table = table_of(visits())
    with pytest.raises(InputError, match=r"more folds \(25\) than patients \(20\)"):
        set_up(table, plan_of(table, "tree", group="patient", folds=25))


@pytest.mark.parametrize(
    "spec", [ClassifierSpec("logistic", {"C": 1e-4}), ClassifierSpec("svm-linear")]
)
def test_leave_one_out_is_not_biased_on_noise(job, spec):
    """Uncorrected, the strongly regularised model scores 0."""
    scores = []
    for seed in range(20):
        table = table_of(patients(rows=21, seed=seed, signal=0))
        result = run(table, plan_of(table, spec, scheme="loo"), job)
        scores.append(Assessment(result).estimate(spec.key, "auc").value)
    assert 0.38 < np.mean(scores) < 0.62


@pytest.mark.parametrize("share", [0.01, 1 / 9, 1 / 3])
def test_halving_keeps_every_class_and_whole_patients(share):
    frame = visits(people=60, each=3)
    frame["outcome"] = np.where(frame.index < 6, "yes", "no")
    table = table_of(frame)
    fitter = set_up(table, plan_of(table, "tree", group="patient"))
    kept = subsample(fitter, np.arange(180), fitter.target.outcome, share)
    assert len(kept) < 90
    assert set(fitter.target.outcome[kept]) == {0, 1}
    assert set(np.unique(fitter.dataset.patients[kept], return_counts=True)[1]) == {3}
