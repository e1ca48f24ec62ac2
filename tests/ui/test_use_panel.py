import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.metrics import roc_auc_score

from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.jobs.pool import Pool
from clindesk.store.files import load_model, load_study
from clindesk.study.study import shared_model
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.widgets import Choice
from clindesk.ui.shell.window import Window
from tests.engine.applying.clinic import csv_text, patients, run_on, study_of, without
from tests.ui.driver import Driver, wait_until


class ModelUser(Driver):
    def visit(self, tab):
        self.go("use")
        self.panel.tabs.setCurrentWidget(getattr(self.panel, tab))
        self.settle()

    def enter(self, name, text):
        self.type(name, text)
        wait_until(self.panel.is_complete)

    def with_file(self, button, path, *answers):
        with self.answering(self.file(path), *answers):
            self.click(button)
        return path

    def matching(self, answers):
        def answer(dialog):
            choices = dialog.findChildren(Choice)
            assert [each.accessibleName() for each in choices] == list(answers)
            for choice, text in zip(choices, answers.values(), strict=True):
                choice.setCurrentText(text)
            self.confirm(dialog)

        return answer


@pytest.fixture
def user(qapp, monkeypatch, tmp_path):
    monkeypatch.setenv("CLINDESK_HOME", str(tmp_path / "home"))
    user = ModelUser(Window())
    user.window.show()
    yield user
    user.close()


@pytest.fixture(scope="module")
def run():
    pool = Pool(1)
    try:
        return run_on(pool, patients(), ("logistic", "tree", "svm-rbf"))
    finally:
        pool.close()


def written(path, columns):
    path.write_bytes(csv_text(columns).encode())
    return path


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_the_heart_validation_reaches_the_studys_pdf(user, real_tables, tmp_path):
    user.open(real_tables / "heart_cleveland.csv")
    user.session.change_plan(
        classifiers=(ClassifierSpec("logistic"),), validation=Validation(StratifiedKFold(repeats=1))
    )
    user.settle()
    user.click("Run")
    user.visit("table")
    user.with_file("Open a table…", real_tables / "heart_hungarian.csv")
    assert "empty in “st_slope”, “major_vessels” and “thallium”" in user.texts()

    rows = rows_of(user.with_file("Export the risks…", tmp_path / "risks.csv"))
    auc = roc_auc_score([r["outcome"] == "yes" for r in rows], [float(r["risk"]) for r in rows])
    assert 0.86 < auc < 0.91
    text = pdf_text(user.with_file("Export PDF…", tmp_path / "heart.pdf"))
    assert f"On the 294 patients of “heart_hungarian.csv”: AUC {auc:.2f}" in text
    assert "The two cohorts" in text
    assert "The model's equation" in text


def test_one_patient(user, run):
    user.session.begin(study_of(run))
    user.visit("patient")
    user.choose("Classifier", "Logistic")
    assert "Risk of" not in user.texts()
    user.enter("age", "101,5")
    user.choose("city", "Forlì")
    x = np.array([[101.5, np.nan, np.nan, 1]])
    risk = run.result.evaluations["logistic"].final.risks(x)[0, 1]
    assert f"Risk of “disease = sì”: {risk:.1%}" in user.texts()
    for words in ("“age” is 101.5, outside the range", "age = 101.5", "for research"):
        assert words in user.texts()

    user.choose("Classifier", "Decision tree")
    assert "age >" in user.texts()
    user.enter("age", "old")
    assert "Risk of" not in user.texts()
    assert "not a plain number" in user.texts()


def test_a_table_with_other_names_and_codes_is_matched_and_kept(user, run, tmp_path):
    new = patients(50, 1, "Q")
    other = without(new, "age", "year") | {
        "Anni": new["age"],
        "city": [city.replace("Lodi", "LO") for city in new["city"]],
        "disease": [int(label == "sì") for label in new["disease"]],
    }
    columns = {"age": "Anni", "year": "Not recorded"}
    classes = {"disease: 0": "no", "disease: 1": "sì"}
    user.session.begin(study_of(run))
    user.visit("table")
    table = written(tmp_path / "other.csv", other)
    user.with_file("Open a table…", table, user.matching(columns), user.matching(classes))
    assert "which the model never saw" in user.texts()
    with user.answering(user.matching(columns | classes | {"city: LO": "Lodi"})):
        user.click("Match columns and values…")
    assert "which the model never saw" not in user.texts()

    with user.answering(user.file(tmp_path / "kept.clindesk")):
        user.window.saver.save()
    user.settle()
    [applied] = load_study(tmp_path / "kept.clindesk").runs[0].external
    assert applied.outcome.tolist() == other["disease"]
    user.click("Remove")
    assert user.session.run.external == ()


def test_a_colleague_opens_the_model_alone(user, run, tmp_path, monkeypatch):
    def declining(box):
        assert "of your 80 rows" in box.text()
        user.button("Cancel")(box)

    model, new = tmp_path / "m.clindesk-model", patients(30, 1, "Q")
    user.session.begin(study_of(run))
    user.visit("sharing")
    user.choose("Classifier", "RBF SVM")
    with user.answering(declining):
        user.click("Export the model…")
    with user.answering(user.button("Export"), user.file(model)):
        user.click("Export the model…")
    assert load_model(model).model.key == "svm-rbf"

    user.open(model)
    assert user.session.study is None
    user.visit("table")
    user.with_file("Open a table…", written(tmp_path / "new.csv", without(new, "disease")))
    rows = rows_of(user.with_file("Export the risks…", tmp_path / "risks.csv"))
    assert [row["patient"] for row in rows] == new["patient"]
    table = user.with_file("Open a table…", written(tmp_path / "known.csv", new))
    text = pdf_text(user.with_file("Export its own report…", tmp_path / "own.pdf"))
    auc = roc_auc_score(np.array(new["disease"]) == "sì", [float(row["risk"]) for row in rows])
    assert f"On the 30 patients of “known.csv”: AUC {auc:.2f}" in text

    # Qt's own question about replacing the file is not the subject here.
    monkeypatch.setattr(dialogs, "ask_file_to_save", lambda *_: table)
    user.click("Export the risks…")
    assert "never changed" in user.window.banner.text
    assert table.read_bytes() == csv_text(new).encode()


def test_a_validation_of_a_model_alone_outlives_a_change_of_language(user, run, tmp_path):
    user.session.begin(shared_model(run, "logistic"))
    user.visit("table")
    user.with_file("Open a table…", written(tmp_path / "known.csv", patients(30, 1, "Q")))
    for language in ("it", "en"):
        user.window.switch_language(language)
        user.settle()
    user.visit("table")
    assert "On the 30 patients of “known.csv”" in user.texts()


def test_from_a_spline_chosen_by_hand_to_the_calculator(user, run, tmp_path):
    user.session.begin(study_of(run))
    user.session.change_plan(classifiers=(ClassifierSpec("logistic"),))
    user.go("classifiers")
    user.click("Curves and empty cells")
    user.choose("Measurement", "glucose")
    user.choose("Shape", "Spline of the logarithm, 3")
    for rule in ("Fill, and note", "Fill with the usual"):
        user.choose("Empty cells", rule)
        user.session.start_run()
        user.settle()
        terms = user.session.run.result.evaluations["logistic"].final.preparation.terms
        own = [type(term).__name__ for term in terms if term.predictor == 1]
        assert own == ["Log", "Spline", "Empty"]  # a regression that tunes itself always tries it
        assert user.session.run.result.plan.roles.missing.flags == (rule == "Fill, and note")
        user.go("classifiers")
    user.visit("sharing")
    assert "Nomogram" in user.texts()
    workbook = openpyxl.load_workbook(user.with_file("Export a calculator…", tmp_path / "a.xlsx"))
    assert "ln(glucose)" in {row[0] for row in workbook.worksheets[1].values}


def test_a_second_table_gets_its_outcome_from_another_sheet(user, run, tmp_path):
    new = pd.DataFrame(patients(50, 1, "Q"))
    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        new.drop(columns="disease").to_excel(book, sheet_name="Ward", index=False)
        new[["patient", "disease"]][::-1].to_excel(book, sheet_name="Later", index=False)
    user.session.begin(study_of(run))
    user.visit("table")
    user.with_file("Open a table…", tmp_path / "new.xlsx")
    with user.answering(user.confirm, user.confirm):
        user.click("Join…")
    assert user.session.scored[1].outcome.tolist() == (new["disease"] == "sì").tolist()
