"""Someone else's equation, from typing it in to saving its recalibration."""

import docx
import numpy as np
import openpyxl
import pytest
from PySide6.QtWidgets import QPlainTextEdit

from clindesk.engine.applying.apply import apply_model
from clindesk.paths import private_folder
from clindesk.render.widgets.section_view import SectionView
from clindesk.report.blocks import Confidential, Grid
from clindesk.store.files import load_either, load_model
from clindesk.text import tr
from clindesk.text.translate import speaking
from tests.engine.applying.clinic import save_ward_model, sheet_of, ward
from tests.engine.making import followed
from tests.ui.driver import pause, wait_until

NEW = ward(200, 1)


def test_a_cox_equation_is_typed_corrected_validated_and_recalibrated(user, tmp_path):
    frame, model = followed(500), tmp_path / "updated.clindesk-model"
    frame.to_csv(tmp_path / "ward.csv", index=False)

    def write(dialog, equation):
        dialog.findChild(QPlainTextEdit).setPlainText(equation)
        pause()

    def typing(dialog):
        user.choose("Kind of model", "Cox regression", dialog, wait=False)
        user.choose("Class to detect", "relapse", dialog, wait=False)
        write(dialog, "8*psa + 0.5*(stage = late)")
        for name, text in {
            "Name or paper": "Rossi",
            "Horizon": "5",
            "Baseline survival": "0,9",
        }.items():
            user.type(name, text, dialog, wait=False)
        user.confirm(dialog)
        assert dialog.isVisible()  # no column is called psa
        user.choose("psa", "marker", dialog, wait=False)
        user.confirm(dialog)

    def correcting(dialog):
        write(dialog, "0.8*psa + 0.5*(stage = late)")
        user.confirm(dialog)

    def rivals(dialog):
        user.choose("Split by", "stage", dialog, wait=False)
        user.choose("Existing score", "noise", dialog, wait=False)
        user.confirm(dialog)

    with user.answering(user.file(tmp_path / "ward.csv"), typing):
        user.click("Type in a published model…")
    with user.answering(correcting):
        user.click("Correct the equation…")
    with user.answering(rivals):
        user.click("Subgroups and scores…")
    applied = user.session.scored[1]
    score = 0.8 * frame.marker + 0.5 * (frame.stage == "late")
    assert applied.risks[:, 1] == pytest.approx(1 - 0.9 ** np.exp(score))
    assert [each.name for each in (*applied.subgroups, *applied.score_columns)] == [
        "stage",
        "noise",
    ]

    user.click("Recalibrate", user.window.banner)
    with user.answering(user.file(model)):
        user.click("Save the updated model…")
    updated = load_model(model)
    (record,) = updated.recalibrations
    assert (updated.published.source, record.table) == ("Rossi", "ward.csv")
    assert record.intercept == pytest.approx(np.log(0.4 / -np.log(0.9)), abs=0.3)


def test_some_rows_are_recalibrated_and_every_export_gives_that_update(user, tmp_path):
    frame = followed(400).assign(year=np.arange(400) % 8 + 2012)
    frame.to_csv(tmp_path / "ward.csv", index=False)

    def typing(dialog):
        user.choose("Kind of model", "Cox regression", dialog, wait=False)
        user.choose("Class to detect", "relapse", dialog, wait=False)
        dialog.findChild(QPlainTextEdit).setPlainText("0.8*marker + 0.5*(stage = late)")
        for name, text in (("Name or paper", "R"), ("Horizon", "5"), ("Baseline survival", "0.9")):
            user.type(name, text, dialog, wait=False)
        user.confirm(dialog)

    def by_year(dialog):
        user.choose("Choose rows by", "year", dialog, wait=False)
        user.confirm(dialog)

    def from_2016(dialog):
        user.type("Value", "2016", dialog, wait=False)
        user.confirm(dialog)

    with user.answering(user.file(tmp_path / "ward.csv"), typing):
        user.click("Type in a published model…")
    with user.answering(by_year, from_2016):
        user.click("Only some rows…")
    assert user.session.scored[1].data_rows.tolist() == list(frame.index[frame.year >= 2016] + 1)

    user.click("Recalibrate", user.window.banner)
    user.choose("What to update", "New intercept and slope")
    with user.answering(user.file(tmp_path / "new.clindesk-model")):
        user.click("Save the updated model…")
    with user.answering(user.file(tmp_path / "new.xlsx")):
        user.click("Export its calculator…")
    user.panel.tabs.setCurrentWidget(user.panel.table)
    with user.answering(user.file(tmp_path / "new.docx")):
        user.click("Export its own report…")
    (record,) = load_model(tmp_path / "new.clindesk-model").recalibrations
    assert (record.patients, record.table) == (200, "ward.csv, year ≥ 2016")
    sheet = openpyxl.load_workbook(tmp_path / "new.xlsx").worksheets[0]
    labels = [row[0] or "" for row in sheet.values]
    assert "Risk of “outcome = relapse” by 5 years" in labels
    paper = [each.text for each in docx.Document(tmp_path / "new.docx").paragraphs]
    assert all(f"{record.slope:.4f}" in " ".join(texts) for texts in (labels, paper))

    before = user.session.scored[1]
    with user.answering(user.file(tmp_path / "work.clindesk")):
        user.menu("Save study")
    user.menu("Close study")
    (tmp_path / "ward.csv").unlink()
    user.open(tmp_path / "work.clindesk")
    wait_until(lambda: user.session.scored and user.panel.is_complete(), 20)
    assert user.session.scored[1].risks.tolist() == before.risks.tolist()
    assert not user.window.isWindowModified()
    with user.answering(user.file(tmp_path / "again.docx")):
        user.click("Export its own report…")
    assert [each.text for each in docx.Document(tmp_path / "again.docx").paragraphs] == paper

    with user.answering(user.confirm):
        user.click("Only some rows…")
    assert user.window.isWindowModified()
    assert len(user.session.scored[1]) == 400


def test_a_typed_model_shows_a_worked_patient_and_is_not_discarded_unasked(user, tmp_path):
    table, model = tmp_path / "ward.csv", tmp_path / "typed.clindesk"
    frame = followed(200).drop(columns="follow_up_years")
    frame.to_csv(table, index=False)

    def typing(dialog):
        user.choose("Kind of model", "Logistic regression", dialog, wait=False)
        user.type("Name or paper", "Rossi", dialog, wait=False)
        dialog.findChild(QPlainTextEdit).setPlainText("−3·2 + 0·5×(stage = late) + 0·4×marker")
        fields = dialog.findChild(SectionView).parent()
        wait_until(lambda: any(isinstance(block, Grid) for block in fields.blocks), 20)
        assert [row[1] for row in fields.blocks[-1].rows] == ["−3.2", "0.5", "0.4"]
        user.confirm(dialog)

    with user.answering(user.file(table), typing):
        user.click("Type in a published model…")
    typed = user.session.shared
    wait_until(lambda: any(private_folder().glob("recovery/*/*.clindesk")), 20)
    assert len(load_either(next(private_folder().glob("recovery/*/*.clindesk"))).other.plain) == 200
    with user.answering(user.button("Cancel")):
        user.menu("Close study")
    assert user.session.shared is typed and user.window.isWindowModified()
    assert not user.window.workspace.sidebar.export_button.isVisible()
    with user.answering(user.button("Save"), user.file(model)):
        user.menu("Close study")
    assert user.session.shared is None
    assert load_either(model).shared.published == typed.published


def test_a_unit_in_doubt_holds_back_the_risks_until_one_click_converts_it(user, tmp_path):
    user.open(save_ward_model(tmp_path / "ward.clindesk-model"))
    user.type("glucose", "6.1")
    wait_until(user.panel.is_complete, 20)
    assert "Risk of" not in user.texts()
    user.click("Multiply them by 18.016")
    assert float(user.panel.patient.fields["glucose"].text()) == pytest.approx(6.1 * 18.016, 1e-4)
    assert "Risk of" in user.texts()

    NEW.assign(glucose=NEW.glucose / 18.016).to_csv(tmp_path / "new.csv", index=False)
    user.panel.tabs.setCurrentWidget(user.panel.table)
    with user.answering(user.file(tmp_path / "new.csv")):
        user.click("Open a table…")
    assert not user.panel.table.risks_button.isEnabled()
    user.click("Multiply them by 18.016")
    applied = user.session.scored[1]
    assert user.panel.table.risks_button.isEnabled() and not applied.questions
    assert applied.risks[:, 1].mean() == pytest.approx((NEW.disease == "yes").mean(), abs=0.07)
    user.click("Ask again")
    assert user.session.scored[1].questions


def test_a_namesake_in_another_unit_is_proposed_and_converted_by_a_typed_factor(user, tmp_path):
    frame = NEW.drop(columns="disease").assign(ID=[f"P{row:03}" for row in range(len(NEW))])
    model = save_ward_model(tmp_path / "ward.clindesk-model")
    expected = apply_model(load_model(model), sheet_of(frame.to_dict("list"))).risks
    frame["glucose (mg)"] = frame.pop("glucose") / 4.321
    frame.to_csv(tmp_path / "new.csv", index=False)

    def factor(dialog):
        user.confirm(dialog)
        assert dialog.isVisible()
        user.type("Multiply the values by", "4.321", dialog, wait=False)
        user.confirm(dialog)

    user.open(model)
    user.panel.tabs.setCurrentWidget(user.panel.table)
    with user.answering(user.file(tmp_path / "new.csv"), user.confirm):
        user.click("Open a table…")
    assert user.window.isWindowModified()
    with user.answering(factor):
        user.click("Another factor…")
    assert user.session.scored[1].risks == pytest.approx(expected)
    (listed,) = (each for each in user.panel.table.blocks if isinstance(each, Confidential))
    assert [row[1] for row in listed.blocks[0].rows[:2]] == ["P000", "P001"]

    user.choose("Language of the report", "Italiano")
    with user.answering(user.file(tmp_path / "new.docx")):
        user.click("Export its own report…")
    with speaking("it"):
        assert tr("Summary") in [p.text for p in docx.Document(tmp_path / "new.docx").paragraphs]
