"""Correcting, deriving, naming and updating, by pointing and clicking."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.form import patient_values
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.study.study import shared_model
from clindesk.ui.controls.widgets import Choice
from tests.engine.making import patients
from tests.study.test_updating import sheet_of


@pytest.fixture
def ward():
    random, frame = np.random.default_rng(0), patients(120).drop(columns=["noise", "ward"])
    seen = pd.Timestamp("2020-01-15") + pd.to_timedelta(random.integers(300, size=120), "D")
    more = {
        "patient_id": [f"P{n:03}" for n in range(120)],
        "onset": (seen - pd.to_timedelta(random.integers(1, 40, 120), "D")).astype(str),
        "seen": seen.astype(str),
        "stage": random.integers(1, 4, 120),
        "smoker": random.integers(2, size=120),
    }
    return pd.DataFrame(more).join(frame.replace({"no": "1", "yes": "2"}))


def quickly(user):
    user.session.change_plan(
        classifiers=(ClassifierSpec("logistic"),), validation=Validation(StratifiedKFold(3, 1))
    )
    user.settle()


def filling(user, typed=(), chosen=()):
    def answer(dialog):
        for name, text in dict(typed).items():
            user.type(name, text, dialog, wait=False)
        for name, text in dict(chosen).items():
            user.choose(name, text, dialog, wait=False)
        user.confirm(dialog)

    return answer


def change(user, name, action, **answers):
    columns = user.panel.columns
    columns.view.selectRow([each.name for each in columns.model.columns].index(name))
    columns.menu.aboutToShow.emit()
    with user.answering(filling(user, **answers)):
        next(each for each in columns.menu.actions() if each.text() == action).trigger()
    user.settle()


def test_a_study_is_set_up_once_and_lives_on(user, ward, tmp_path):
    session, path = user.session, tmp_path / "ward.csv"
    ward[:100].to_csv(path, index=False)
    user.open(path)
    opened, original = session.study, path.read_bytes()
    names = {f"Name of “{code}”": name for code, name in enumerate(("mild", "fair", "bad"), 1)}
    change(user, "stage", "Name the categories…", typed=names, chosen={"Reference level": "fair"})
    change(user, "age", "Label and unit…", typed={"Label": "Age at onset", "Unit": "years"})
    change(user, "marker", "Derive its logarithm…")
    change(user, "marker", "Derive a ratio…", chosen={"Divided by": "age"})
    change(user, "age", "Derive bands…", typed={"Cut-offs": "55; 65"})
    change(user, "onset", "Derive the time to another date…")
    view = user.panel.rows.view
    view.setCurrentIndex(view.model().index(4, list(ward).index("age")))
    with user.answering(filling(user, {"Correct value": "71"})):
        user.click("Correct…")
    view.selectRow(6)
    user.click("Leave out", user.panel.rows)
    assert user.panel.steps.view.count() == 8
    assert path.read_bytes() == original

    set_up = session.study
    for _ in range(8):
        user.menu("Undo")
    assert session.study is opened
    for _ in range(8):
        user.menu("Redo")
    assert session.study is set_up

    quickly(user)
    user.review(lambda page: page.reject())
    assert not session.run

    def detect(page):
        user.choose("Class to detect", "1", page)
        user.confirm(page)

    user.review(detect)
    assert session.run.result.dataset.target.detected == "1"
    assert not session.stale

    ward[::-1].to_csv(path, index=False)
    QApplication.sendEvent(user.window, QEvent(QEvent.Type.WindowActivate))
    user.settle()
    with user.answering(user.button("Reload it"), user.confirm):
        user.click("Update…", user.window.banner)
    user.click("Run", user.window.banner)  # with no second question
    assert [len(run.result.table) for run in session.study.runs] == [99, 119]
    ward.loc[4, "age"] = 71
    expected, table = ward[::-1].drop([6]), session.study.table
    days = pd.to_datetime(expected["seen"]) - pd.to_datetime(expected["onset"])
    for name, values in {
        "age": expected["age"],
        "ln marker": np.log(expected["marker"]),
        "marker / age": expected["marker"] / expected["age"],
        "age band": np.digitize(expected["age"], (55, 65)),
        "onset to seen": days.dt.days,
    }.items():
        np.testing.assert_allclose(table.column(name).values, values, rtol=1e-10)
    stage = table.column("stage")
    assert (stage.levels, stage.reference) == (("mild", "fair", "bad"), "fair")

    user.go("use")
    user.panel.tabs.setCurrentWidget(user.panel.patient)
    user.settle()
    fields = user.panel.patient.fields
    assert set(fields) == {"stage", "smoker", "age", "marker", "onset", "seen"}
    assert isinstance(fields["smoker"], Choice)
    answers = {"age": "58", "marker": "2", "onset": "2021-01-01", "seen": "2021-01-11"}
    shared = shared_model(session.run, "logistic")
    x, _ = patient_values(shared, answers | {"stage": "bad", "smoker": "1.0"})
    second = pd.DataFrame([answers | {"stage": 3, "smoker": 1}] * 2)
    np.testing.assert_allclose(x[-4:], [np.log(2), 2 / 58, 1, 10])
    risks = apply_model(shared, sheet_of(second)).risks
    np.testing.assert_allclose(risks[0], shared.model.risks(x[None])[0])


def test_a_second_sheet_is_joined_once_its_rows_are_settled(user, ward, tmp_path):
    earlier = ward[["patient_id", "onset", "marker"]]
    later = earlier.assign(onset="2023-01-01", marker=99)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        ward.drop(columns=["onset", "marker"]).to_excel(book, sheet_name="Ward", index=False)
        pd.concat([later[3:], earlier[3:]]).to_excel(book, sheet_name="Labs", index=False)
    user.open(tmp_path / "t.xlsx")

    def answer(dialog):
        summary = user.find("What the join would do", within=dialog).toPlainText()
        assert "“P000”, “P001” and “P002”" in summary
        user.confirm(dialog)
        assert dialog.isVisible()
        user.choose("Row to take", "The last “onset”", dialog)
        user.confirm(dialog)

    with user.answering(user.confirm, answer):
        user.click("Join a second sheet")
    study = user.session.study
    assert study.table.column("marker").values[3:] == pytest.approx(ward["marker"][3:], nan_ok=True)
    assert "marker" in study.plan.roles.predictors
    user.menu("Undo")
    assert not user.session.study.table.find("marker")


def test_an_update_waits_for_the_meaning_of_a_new_outcome_value(user, ward, tmp_path):
    ward["outcome"] = ward["outcome"].map({"1": "no", "2": "yes"})
    ward.to_csv(tmp_path / "t.csv", index=False)
    user.open(tmp_path / "t.csv")
    cases = user.session.study.table.column("outcome").values.sum()
    ward.loc[ward.index[ward["outcome"] == "yes"][:9], "outcome"] = "present"
    ward.to_csv(tmp_path / "t.csv", index=False)

    def answer(dialog):
        user.confirm(dialog)
        assert dialog.isVisible()
        filling(user, chosen={"Your answer": "“present” means “yes”"})(dialog)

    with user.answering(user.button("Reload it"), answer, user.confirm):
        user.click("Update the table")
    outcome = user.session.study.table.column("outcome")
    assert (outcome.levels, outcome.values.sum()) == (("no", "yes"), cases)


def test_dates_of_birth_are_drawn_on_the_calendar_and_give_an_age_in_years(user, ward, tmp_path):
    days = np.random.default_rng(1).exponential(3000, len(ward)).round()
    born = pd.Timestamp("1940-01-01") + pd.to_timedelta(days, "D")
    ward.drop(columns=["onset", "age"]).assign(born=born).to_csv(tmp_path / "a.csv", index=False)
    user.open(tmp_path / "a.csv")
    model = user.panel.columns.model
    bars = model.bars([column.name for column in model.columns].index("born"))
    counts = np.histogram(days, len(bars))[0]
    assert bars == pytest.approx(counts / counts.max())
    change(user, "born", "Derive the time to another date…")
    ages = (pd.to_datetime(ward["seen"]) - born).dt.days / 365.25
    assert user.session.study.table.column("Age at seen").values == pytest.approx(ages, abs=0.01)
