import pytest

from clindesk.study.planning import carried_over, first_plan, preview, with_outcome, with_predictors
from clindesk.tables.cleaning.derivations import Bands, Quotient
from clindesk.tables.cleaning.recipe import NameLevels, OutcomeByCutoff
from tests.engine.making import patients
from tests.study.test_updating import study_on


@pytest.fixture
def frame():
    return patients(60).assign(stage=[1, 2, 3] * 20, stroke=[0, 1, 1, 0, 0] * 12)


def found_in(table, plan):
    return {(one.code, *one.columns) for one in preview(table, plan, ()).findings}


def test_changing_the_outcome_puts_the_former_one_back(frame):
    study = study_on(frame)
    plan = with_outcome(study.table, study.plan, "stroke")
    assert {"outcome", "stroke"} & set(plan.roles.predictors) == {"outcome"}
    assert with_outcome(study.table, plan, "outcome") == study.plan


def test_a_guess_stands_until_the_user_has_spoken(frame):
    study = study_on(frame.drop(columns="outcome"))
    assert (study.plan.roles.outcome_guessed, study.plan.roles.class_guessed) == (True, False)
    assert carried_over(study.plan, study.table, study.table).roles.unconfirmed
    assert not with_outcome(study.table, study.plan, "stroke").roles.unconfirmed
    roles = with_outcome(study.table, study.plan, "stage").roles
    assert roles.unconfirmed
    assert not roles.detecting("1").unconfirmed


def test_naming_is_offered_for_what_looks_coded(frame):
    for cleaning, offered in (((), True), ((NameLevels("stage", (("1", "early"),)),), False)):
        table = study_on(frame, *cleaning).table
        assert (("possible-codes", "stage") in found_in(table, first_plan(table))) == offered


@pytest.mark.parametrize("step", [Quotient("new", "noise", "age"), Bands("new", "age", (55.0,))])
def test_what_is_derived_from_the_outcome_is_a_leak(frame, step):
    study = study_on(frame, OutcomeByCutoff("age", "old", 62), step)
    assert study.plan.roles.outcome == "old"
    assert "new" not in study.plan.roles.predictors
    ticked = with_predictors(study.table, study.plan, ["new"], used=True)
    assert ("outcome-leak", "new") in found_in(study.table, ticked)
