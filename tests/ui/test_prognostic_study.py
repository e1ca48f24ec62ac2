"""From a clinic's two sheets to a Word file, in the window alone."""

from dataclasses import replace

import docx
import pandas as pd

from clindesk.engine.resampling.k_fold import StratifiedKFold
from tests.engine.survival.clinic import dated


def test_two_sheets_become_a_prognostic_paper_within_25_actions(user, tmp_path):
    frame = dated(400)[0].assign(Record=[f"R-{row:04}" for row in range(400)])
    frame["stage"] = frame.stage.map({"early": "I", "late": "II"})
    later = ["Relapse", "Relapse date", "Date of death", "Last visit"]
    with pd.ExcelWriter(path := tmp_path / "clinic.xlsx") as book:
        frame.drop(columns=later).to_excel(book, sheet_name="Baseline", index=False)
        frame[["Record", *later]][::-1].to_excel(book, sheet_name="Follow-up", index=False)
    user.open(path)
    with user.answering(user.confirm, user.confirm):
        user.click("Join a second sheet")
    user.click("Time to “Relapse date”; death competes")
    user.type("Predict the risk by", "5")
    user.type("Also by", "1, 3")
    user.choose("Curves by", "stage")
    assert not user.panel.steps.isVisible()  # the curves have their room
    user.go("tests")
    user.choose("Add a test or marker", "stage")
    plan = user.session.plan
    validation = replace(plan.validation, scheme=StratifiedKFold(3, repeats=1))
    user.session.change_plan(classifiers=plan.classifiers[:1], validation=validation)
    user.click("Run")
    user.go("ratios")
    user.click("Put the ratios in the report")
    user.go("report")
    with user.answering(user.file(tmp_path / "paper.docx")):
        user.click("Export for Word…")
    assert user.actions + 2 <= 25  # the driver does not count typing

    result = user.session.run.result
    assert result.plan.roles.predictors == ("marker", "stage", "noise")
    assert result.target.timing.horizons == (365.25, 1095.75, 1826.25)
    assert not result.plan.as_is
    paper = docx.Document(tmp_path / "paper.docx")
    headings = {each.text for each in paper.paragraphs if each.style.name.startswith("Heading")}
    assert {"Curves by group", "Risk by each horizon", "Nomogram"} <= headings
    assert any("Adjusted HR" in cell.text for table in paper.tables for cell in table.rows[0].cells)
