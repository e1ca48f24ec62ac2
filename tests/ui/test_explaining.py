import pandas as pd
import pytest
from pypdf import PdfReader

from tests.engine.making import patients


def test_a_model_a_patient_and_a_second_table_are_explained(compared, tmp_path):
    user = compared
    user.go("explanation")
    user.click("Explain this classifier")
    (part,) = user.session.run.result.diagnostics
    assert len(part.columns) == 4 and "SHAP summary" in user.texts()
    user.go("side_by_side")
    user.click("Decision tree")
    assert user.session.run.reporting.side_by_side == ("logistic",)
    report = " ".join(user.export_pdf(tmp_path / "report.pdf"))
    assert "SHAP summary" in report and "side by side" in report and "Shapley" in report

    user.go("use")
    user.panel.tabs.setCurrentWidget(user.panel.patient)
    user.settle()
    user.choose("ward", "north")
    assert "Why this risk?" in user.texts()

    patients(seed=1).to_csv(tmp_path / "second.csv", index=False)
    user.panel.tabs.setCurrentWidget(user.panel.table)
    user.settle()
    with user.answering(user.file(tmp_path / "second.csv")):
        user.click("Open a table…")
    user.click("Explain (SHAP)")
    with user.answering(user.file(tmp_path / "risks.csv")):
        user.click("Export the risks…")
    rows = pd.read_csv(tmp_path / "risks.csv")
    totals = rows["baseline"] + rows.filter(like="effect_").sum(axis=1)
    assert totals.tolist() == pytest.approx(rows["risk"].tolist())


def test_a_points_score_is_made_printed_and_continued_with(compared, tmp_path):
    user = compared
    user.go("classifiers")
    user.click("Points score")
    user.click("Require or forbid predictors")
    user.choose("Forbid", "noise")
    user.click("Run")
    user.go("short")
    assert "AUC against the number of predictors" in user.texts()
    with user.answering(user.file(tmp_path / "card.pdf")):
        user.click("Export the card…")
    (page,) = PdfReader(tmp_path / "card.pdf").pages
    assert "marker" in page.extract_text() and "noise" not in page.extract_text()
    user.click("Continue with these")
    user.click("Run")
    tree = user.session.run.result.evaluations["tree"].final
    assert [tree.predictors[at].name for at in tree.used] == ["age", "marker", "ward"]
