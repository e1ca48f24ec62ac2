from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from clindesk.engine.data.calendar import date_columns, read_calendar
from clindesk.engine.data.centres import centre_columns
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.centres import centres_of
from clindesk.engine.results.drift import drift
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.search_kinds import SEARCHES
from clindesk.text import InputError
from tests.engine.making import PLAIN_LOGISTIC, outer_folds, recipe, table_of
from tests.engine.multicentre import by_centre, by_date, hospitals


def codes(result):
    return {finding.code for finding in result.findings}


def test_leaving_a_centre_out_gives_scikit_learns_risks(job):
    frame = hospitals()
    result = run(table := table_of(frame), by_centre(table, PLAIN_LOGISTIC), job)
    pipeline, x = recipe(
        frame.drop(columns=["hospital", "admitted"]), LogisticRegression(tol=1e-10)
    )
    expected = cross_val_predict(
        pipeline,
        x,
        frame.outcome,
        groups=frame.hospital,
        cv=LeaveOneGroupOut(),
        method="predict_proba",
    )
    assert result.plan.roles.predictors == ("age", "marker", "sex")
    assert result.evaluations["logistic"].risks[0] == pytest.approx(expected, abs=1e-5)
    aucs = [c.estimates["auc"].value for c in centres_of(Assessment(result), "logistic").each]
    each = frame.assign(risk=expected[:, 1]).groupby("hospital")
    assert aucs == pytest.approx([roc_auc_score(g.outcome, g.risk) for _, g in each], abs=1e-3)


@pytest.mark.parametrize(("count", "whole"), [(3, False), (4, True), (7, True)])
def test_inner_folds_keep_centres_whole_where_there_are_enough(count, whole):
    fitter = set_up(table := table_of(hospitals([80] * count)), by_centre(table))
    centres = fitter.dataset.centres.of_rows
    for fold in (*outer_folds(fitter), fitter.splits.whole()):
        pairs = set(zip(centres[fold.train], fold.inner, strict=True))
        assert (len(pairs) == len(set(centres[fold.train]))) == whole
        assert len(set(zip(fold.inner, fitter.target.outcome[fold.train], strict=True))) == 6


@pytest.mark.parametrize("plan_for", [by_centre, by_date])
def test_a_patient_is_never_on_both_sides_and_an_unplaced_row_on_neither(plan_for, job):
    frame = hospitals()
    frame["patient"] = [f"P{n}" for n in np.random.default_rng(1).integers(450, size=len(frame))]
    frame.loc[:9, ["hospital", "admitted"]] = None
    table = table_of(frame)
    plan = replace(plan_for(table, "logistic", "tree", group="patient"), search=SEARCHES["grid"])
    result = run(table, replace(plan, permutations=3), job)
    patients = result.dataset.patients
    for fold in outer_folds(result):
        assert not set(patients[fold.train]) & set(patients[fold.test])
        inner = set(zip(patients[fold.train], fold.inner, strict=True))
        assert len(inner) == len(set(patients[fold.train]))
        assert min(fold.train.min(), fold.test.min()) >= 10
        if result.dataset.centres:
            assert not set(frame.hospital[fold.train]) & set(frame.hospital[fold.test])
        else:
            assert frame.admitted[fold.train].max() < "2020" <= frame.admitted[fold.test].min()
    assert {"unplaced-rows", "patients-on-both-sides"} <= codes(result)
    assert result.selection and not result.failures


def test_a_tiny_centre_does_not_sway_the_auc(job):
    frame = hospitals([200, 200, 200, 2])
    frame.loc[600:, ["age", "marker", "outcome"]] = [[90, 3, "no"], [30, -3, "yes"]]
    assessment = Assessment(run(table := table_of(frame), by_centre(table), job))
    large = [c.estimates["auc"].value for c in centres_of(assessment, "logistic").shown]
    assert assessment.estimate("logistic", "auc").value == pytest.approx(np.mean(large), abs=0.01)


def test_later_patients_are_scored_by_a_model_of_the_earlier_ones(job):
    frame = hospitals()
    result = run(table := table_of(frame), by_date(table, PLAIN_LOGISTIC), job)
    pipeline, x = recipe(frame.drop(columns="admitted"), LogisticRegression(tol=1e-10))
    later = frame.admitted >= "2020"
    expected = pipeline.fit(x[~later], frame.outcome[~later]).predict_proba(x[later])
    assert result.evaluations["logistic"].risks[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("typed", ["2020", "2020-01", "2020-01-01", "1 Jan 2020"])
def test_the_split_may_be_a_year_a_month_or_a_date(typed):
    frame = hospitals()
    fitter = set_up(table := table_of(frame), by_date(table, split_at=typed))
    assert fitter.splits.tested.tolist() == np.flatnonzero(frame.admitted >= "2020").tolist()


def test_a_column_of_years_splits_alike_and_is_no_predictor():
    frame = hospitals()
    frame["admitted"] = frame.admitted.str[:4]
    table = table_of(frame)
    plan = by_date(table)
    ticked = replace(plan.roles, predictors=(*plan.roles.predictors, "admitted"))
    fitter = set_up(table, replace(plan, roles=ticked))
    assert "admitted" not in fitter.plan.roles.predictors
    assert len(fitter.splits.tested) == (frame.admitted >= "2020").sum()


def test_drift_shows_a_fall_in_risk(job):
    frame = hospitals([1500] * 2, later_shift=-1.0)
    found = drift(Assessment(run(table := table_of(frame), by_date(table), job)), "logistic")
    years = pd.to_datetime(frame.admitted).dt.year
    assert found.earlier.rate.value == pytest.approx((frame.outcome[years < 2020] == "yes").mean())
    assert found.later.rate.high < found.earlier.rate.low
    assert sum(period.rows for period in found.periods) == len(frame)
    tested = [period for period in found.periods if period.estimates]
    assert sum(period.rows for period in tested) == (years >= 2020).sum()
    assert all(period.estimates["observed_expected"].high < 1 for period in tested)


@pytest.mark.parametrize("typed", ["", "2010", "2030", "soon", "03/04/2020"])
def test_a_split_that_cannot_work_is_refused(typed):
    with pytest.raises(InputError):
        set_up(table := table_of(hospitals()), by_date(table, split_at=typed))


@pytest.mark.parametrize("fault", ["no column", "one centre", "predictor", "all cases in one"])
def test_centres_that_cannot_be_left_out_are_refused(fault):
    frame = hospitals([100] if fault == "one centre" else [100] * 3)
    if fault == "all cases in one":
        frame.loc[100:, "outcome"] = "no"
    plan = by_centre(table := table_of(frame))
    changes = {"no column": {"centre": None}, "predictor": {"predictors": ("age", "hospital")}}
    with pytest.raises(InputError):
        set_up(table, replace(plan, roles=replace(plan.roles, **changes.get(fault, {}))))


def test_what_is_proposed_as_the_centre_and_the_date():
    frame = hospitals()
    frame["Codice centro"] = frame.hospital.str[1:].astype(int)
    frame["tumour_site"], frame["days_in_hospital"] = frame.hospital, frame["Codice centro"]
    frame["date_of_birth"], frame["year"] = frame.admitted, frame.admitted.str[:4]
    table = table_of(frame)
    assert centre_columns(table) == ["hospital", "Codice centro"]
    assert date_columns(table) == ["admitted", "year"]
    for name in date_columns(table):
        assert read_calendar(table.column(name), np.arange(len(table))).usual_split() == "2020"
