from dataclasses import replace

import numpy as np
import pandas as pd
from pytest import approx
from statsmodels.duration.hazard_regression import PHReg

from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.regression.ratios import added_test, ratio_table
from tests.engine.making import followed, table_of, timed_plan


def dataset_of(frame, **more):
    table = table_of(frame)
    return build_dataset(table, timed_plan(table, "cox", **more).roles)


def test_ratios_and_the_test_of_an_added_predictor_are_those_of_statsmodels():
    frame = followed(competing=0.05).round({"follow_up_years": 0})
    dataset = dataset_of(frame, competing=("death",))
    x = np.column_stack([frame.marker, frame.stage == "late", frame.noise]).astype(float)

    def fitted(columns):
        is_event = frame.outcome == "relapse"
        return PHReg(frame.follow_up_years, x[:, columns], is_event, ties="efron").fit()

    table, whole = ratio_table(dataset, 0), fitted([0, 1, 2])
    assert table.competes
    for ours, theirs in (
        (table.of_complete.adjusted[0], whole),
        (table.of_complete.crude[0], fitted([0])),
    ):
        assert (ours.value, ours.p) == approx((theirs.params[0], theirs.pvalues[0]), rel=1e-4)
        assert (ours.low, ours.high) == approx(tuple(theirs.conf_int()[0]), rel=1e-4)
    assert added_test(dataset, (0,))[0].statistic == approx(2 * (whole.llf - fitted([1, 2]).llf))


def test_rotterdams_ratios_are_rs(from_r, real_tables):
    table = table_of(pd.read_csv(real_tables / "clinical" / "breast_rotterdam.csv"))
    roles = replace(
        propose_roles(table, "recurrence_or_death"), timing=Timing("follow_up_days", 1826.25)
    )
    found = ratio_table(build_dataset(table, roles), 0)
    in_r = {term["term"]: term for term in from_r["rotterdam"]["plain"]["terms"]}
    for at, ratio in found.of_complete.adjusted.items():
        if term := in_r.get(found.design.predictors[found.design.source[at]].name):
            assert np.exp([ratio.low, ratio.high]) == approx([term["lower"], term["upper"]])
            del in_r[term["term"]]
    assert not {"age", "positive_nodes", "pgr", "er"} & in_r.keys()


def test_an_effect_that_fades_is_found_and_a_steady_one_is_not():
    steady = [ratio_table(dataset_of(followed(150, seed)), 0) for seed in range(40)]
    assert sum(table.proportionality.overall < 0.05 for table in steady) <= 5
    early, late = followed(600, lost=0.05), followed(600, seed=1, signal=0, lost=0.05)
    survived = early.follow_up_years > 2
    early.loc[survived, "outcome"] = late.outcome
    early.loc[survived, "follow_up_years"] = 2 + late.follow_up_years
    found = ratio_table(dataset_of(early), 0).proportionality
    assert found.overall < 0.01
    assert found.by_predictor[0] < 0.001 < found.by_predictor[2]


def test_a_group_without_events_has_a_finite_ratio_and_empty_cells_are_imputed():
    frame = followed()
    spared = frame.assign(noise=(frame.outcome == "censored") & (frame.noise > 0.5))
    ratio = ratio_table(dataset_of(spared), 0).of_complete.adjusted[2]
    assert ratio.firth
    assert -np.inf < ratio.low < ratio.value < ratio.high < 0
    gaps = ratio_table(dataset_of(frame.assign(marker=frame.marker.where(frame.noise < 0.7))), 0)
    assert gaps.of_imputed.adjusted[0].low < 0.8 < gaps.of_imputed.adjusted[0].high
