"""The proposed plan suits the table's size."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from clindesk.engine.resampling.holdout import Holdout
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.study.planning import carried_over, first_plan, preview, with_group, with_scheme
from clindesk.study.sizing import explanation
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import sheet_from_text


def registry(rows, prevalence=0.2):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.integers(20, 90, rows), "bed": np.arange(rows) % 500})
    frame["outcome"] = np.where(random.random(rows) < prevalence, "yes", "no")
    return build_table(sheet_from_text(frame.to_csv(index=False), "registry.csv"))


@pytest.mark.parametrize(
    ("rows", "prevalence", "scheme"),
    [
        (10_000, 0.2, StratifiedKFold()),
        (10_001, 0.2, StratifiedKFold(folds=5)),
        (30_000, 0.2, Holdout()),
        (30_000, 0.01, StratifiedKFold(folds=5, repeats=1)),
    ],
)
def test_the_proposed_plan_can_run_and_says_what_it_chose(rows, prevalence, scheme):
    table = registry(rows, prevalence)
    plan = first_plan(table)
    assert plan.validation.scheme == scheme
    assert preview(table, plan, ()).problem is None
    usual = scheme == StratifiedKFold()
    assert ("svm-rbf" in [spec.key for spec in plan.classifiers]) == usual
    assert bool(explanation(table, plan)) != usual


def test_the_proposal_follows_the_table_and_the_users_own_choice_stays():
    large, small = registry(30_000), registry(400)
    plan = first_plan(large)
    assert carried_over(plan, large, small).validation.scheme == StratifiedKFold()
    # 500 patients, however many rows they have, are too few for one test set.
    assert with_group(large, plan, "bed").validation.scheme == StratifiedKFold(5, 1)
    own = with_scheme(large, plan, Holdout(0.4))
    assert carried_over(own, large, small).validation.scheme == Holdout(0.4)
    assert explanation(large, own) != explanation(large, plan)
    assert not explanation(large, replace(own, classifiers=first_plan(small).classifiers))
