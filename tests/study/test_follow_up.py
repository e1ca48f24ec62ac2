"""What is proposed for a table with follow-up, and what follows a change of roles."""

from dataclasses import replace

import numpy as np
import pytest

from clindesk.engine.data.timing import Timing
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.study.planning import (
    carried_over,
    first_plan,
    preview,
    with_event,
    with_group,
    with_outcome,
    with_time,
)
from tests.engine.making import followed, table_of

FRAME = followed(competing=0.04)
TABLE = table_of(FRAME)


def keys(plan):
    return [spec.key for spec in plan.classifiers]


def test_the_event_is_neither_death_nor_censoring_and_death_competes():
    plan = first_plan(TABLE)
    assert (plan.roles.positive, plan.roles.timing.competing) == ("relapse", ("death",))
    assert plan.roles.predictors == ("marker", "stage", "noise")
    assert keys(plan)[0] == "cox"
    dying = with_event(TABLE, plan, "death")
    assert dying.roles.timing == replace(plan.roles.timing, competing=())
    assert with_event(TABLE, dying, "relapse").roles.timing == plan.roles.timing


def test_times_are_not_proposed_if_everyone_was_followed_alike_or_for_another_outcome():
    assert first_plan(table_of(followed(lost=0))).roles.timing is None
    other = with_outcome(TABLE, first_plan(TABLE), "stage")
    assert other.roles.timing is None
    assert "follow_up_years" not in other.roles.predictors
    assert "cox" not in keys(other)


def test_the_set_up_can_still_run_when_times_come_or_go():
    timed = replace(first_plan(TABLE), classifiers=(ClassifierSpec("cox"),), metric="c_index")
    for plain in (with_time(TABLE, timed, None), with_group(TABLE, timed, "follow_up_years")):
        assert plain.roles.timing is None
        assert preview(TABLE, plain, ()).problem is None
    again = with_time(TABLE, replace(plain, classifiers=(ClassifierSpec("knn"),)), timed.roles.time)
    assert (keys(again), again.roles.group) == (["cox"], None)


def test_a_renamed_status_still_competes_and_a_lost_column_takes_the_times_with_it():
    plan = first_plan(TABLE)
    renamed = table_of(FRAME.assign(outcome=FRAME.outcome.replace("death", "exitus")))
    assert carried_over(plan, TABLE, renamed).roles.timing.competing == ("exitus",)
    without = carried_over(plan, TABLE, table_of(FRAME.drop(columns="follow_up_years")))
    assert without.roles.timing is None
    assert "cox" not in keys(without)


@pytest.mark.parametrize(("count", "unit"), [(5, "years"), (18, "months"), (30, "days")])
def test_a_horizon_reads_back_in_the_unit_it_was_given_in(count, unit):
    timing = Timing("time", np.nan, unit="days").by(count, unit)
    assert (timing.shown_horizon, timing.shown_unit) == (count, unit)
