"""An outcome from dates, on the command line."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

from clindesk.engine.applying.words import in_words
from clindesk.engine.data.proposals.dates import dated_steps, proposed_dates
from clindesk.engine.data.proposals.roles import propose_predictors
from clindesk.engine.data.wording import Wording
from clindesk.report.document import build_report
from clindesk.report.methods.command import arguments
from clindesk.store.files import load_study
from clindesk.study.study import shared_model
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.derivations import TimeBetween
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.read import sheet_from_text
from tests.engine.survival.clinic import dated

DATES = ("--start", "Surgery", "--event-date", "Relapse date", "--last-seen", "Last visit")
COMPETING = (*DATES, "--competing-date", "Date of death")
QUICK = ("--horizon", 1826, "--models", "cox", "--folds", 3, "--repeats", 1, "--jobs", 1)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(frame, name="clinic.csv"):
        frame.to_csv(name, index=False)
        return name

    return write


def cleaned(frame, *more):
    sheet = sheet_from_text(frame.to_csv(index=False), "clinic")
    table = build_table(sheet)
    return build_table(sheet, Recipe(steps=(*more, *dated_steps(table, proposed_dates(table)))))


def test_death_competes_or_is_part_of_the_event(as_json, saved):
    frame, days, ends = dated()
    found = as_json("compare", saved(frame), *COMPETING, *QUICK)
    curve = CumIncidenceRight(days, ends)
    assert found["observed_risk"]["estimate"] == approx(curve.cinc[0][curve.times <= 1826][-1])
    assert found["predictors"] == ["marker", "stage", "noise"]
    found = as_json("compare", "clinic.csv", *DATES, "--event-date", "Date of death", *QUICK)
    curve = SurvfuncRight(days, ends > 0)
    free = curve.surv_prob[curve.surv_times <= 1826][-1]
    assert found["observed_risk"]["estimate"] == approx(1 - free)


def test_the_methods_and_the_model_give_the_status_the_users_words(as_json, saved):
    as_json("compare", saved(dated()[0]), *COMPETING, *QUICK, "--save", "a.clindesk")
    study = load_study(Path("a.clindesk"))
    words = (Wording("Status", "Zend", names={"Relapse": "Zback"}),)
    run = replace(study.runs[0], reporting=replace(study.runs[0].reporting, words=words))
    printed = in_words(shared_model(run, "cox")).steps[0]
    assert (printed.name, printed.labels[1]) == ("Zend", "Zback")
    assert printed.describe() in repr(build_report(study, run))


def test_a_typed_equation_takes_its_outcome_from_the_dates(as_json, saved):
    typed = ("--equation", "0.8*marker", "--source", "Li", "--baseline-survival", 0.7)
    as_json("equation", saved(dated()[0]), *typed, *COMPETING, *QUICK[:2], "--save", "li.model")
    other, days, ends = dated(400, seed=1)
    found = as_json("apply", "li.model", saved(other, "other.csv"))
    curve = CumIncidenceRight(days, ends)
    assert found["observed_risk"]["estimate"] == approx(curve.cinc[0][curve.times <= 1826][-1])


def test_the_run_is_repeated_by_its_command_and_validated_on_other_dates(as_json, saved):
    options = (*COMPETING, *QUICK, "--curves-by", "stage")
    first = as_json("compare", saved(dated()[0]), *options, "--save", "a.clindesk")
    again = as_json(*arguments(load_study(Path("a.clindesk")).runs[-1]), "--jobs", 1)
    assert (again["models"], again["curves_by"]) == (first["models"], first["curves_by"])
    other, days, ends = dated(400, seed=1)
    found = as_json("apply", "a.clindesk", saved(other.drop(columns="Relapse"), "other.csv"))
    assert found["follow_up"]["events"] == ((ends == 1) & (days <= 1826)).sum()
    new = as_json("apply", "a.clindesk", saved(other[["marker", "stage", "noise"]], "new.csv"))
    assert new["rows"] == 400


def test_dates_that_contradict_are_named_by_row_but_not_on_paper():
    frame, _, ends = dated()
    early, undated = (ends == 1).nonzero()[0][[50, 60]]
    frame.loc[early, "Relapse date"] = pd.Timestamp("2001-01-01")
    frame.loc[undated, "Relapse date"] = pd.NaT
    table = cleaned(frame)
    found = {f.code: f for f in table.findings if f.is_question}
    for code, row in (("dates-out-of-order", early + 2), ("date-disagrees", undated + 2)):
        assert found[code].details["file_rows"] == [row]
        assert str(row) in found[code].text()
        assert str(row) not in found[code].on_paper()
    assert table.column("Follow-up").missing == 1


def test_an_unreadable_event_date_is_not_taken_for_no_event():
    frame, _, ends = dated()
    row = (ends == 1).argmax()
    frame["Relapse date"] = frame["Relapse date"].dt.strftime("%Y-%m-%d")
    frame.loc[row, "Relapse date"] = "last spring"
    table = cleaned(frame)
    assert table.column("Status").values[row] == 1
    assert pd.isna(table.column("Follow-up").values[row])


def test_an_age_worked_out_from_the_start_date_is_still_a_predictor():
    table = cleaned(dated()[0], TimeBetween("age", "Birth", "Surgery", "years"))
    assert propose_predictors(table, "Status", "Follow-up") == ("marker", "stage", "noise", "age")


@pytest.mark.parametrize(
    "wrong",
    [
        DATES[:4],
        (*DATES, "--outcome", "stage"),
        (*DATES, "--competing-date", "Surgery"),
        (*DATES, "--competing-date", "marker"),
        (*DATES, "--curves-by", "Relapse"),
        (),
    ],
)
def test_options_that_make_no_outcome_are_refused(clindesk, saved, wrong):
    assert clindesk("compare", saved(dated()[0]), *wrong, *QUICK)[0] == 2
