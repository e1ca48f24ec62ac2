import csv

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog
from sklearn.metrics import roc_auc_score

from clindesk.engine.plan import Entry, Validation
from clindesk.engine.pool import Pool
from clindesk.figures.shapes import Plot
from clindesk.report.blocks import Bullets, Caution, Heading
from clindesk.store.files import load_model, load_study
from clindesk.ui import dialogs
from clindesk.ui.widgets import Choice
from clindesk.ui.window import Window
from tests.applying.clinic import csv_text, patients, run_on, study_of, without


class User:
    """Works the window, and answers its dialogs."""

    def __init__(self, qtbot, monkeypatch, folder):
        self.qtbot, self.folder, self.window = qtbot, folder, Window()
        self.session = self.window.session
        self.path, self.answer, self.matches, self.asked, self.complaints = None, 0, {}, [], []
        for name in ("ask_file_to_open", "ask_file_to_save"):
            monkeypatch.setattr(dialogs, name, lambda *_: self.path)
        monkeypatch.setattr(dialogs, "ask", self._ask)
        monkeypatch.setattr(QDialog, "exec", lambda dialog: self._match(dialog))
        for runner in self.session.runners:
            runner.failed.connect(self.complaints.append)
        self.window.show()

    def _ask(self, parent, question, detail, answers):
        self.asked.append(detail)
        return self.answer

    def _match(self, dialog):
        choices = dialog.findChildren(Choice)
        self.asked.append([choice.accessibleName() for choice in choices])
        for choice in choices:
            choice.show_value(self.matches.get(choice.accessibleName()))
        return QDialog.DialogCode.Accepted

    @property
    def panel(self):
        return self.window.workspace.panel

    def wait(self):
        def idle():
            page = self.window.workspace and self.window.workspace.page
            busy = any(runner.busy for runner in self.session.runners)
            return not busy and (page != "use" or self.panel.is_complete())

        self.qtbot.waitUntil(idle, timeout=120_000)

    def use(self, tab):
        self.window.show_page("use")
        self.wait()
        page = getattr(self.panel, tab)
        self.panel.tabs.setCurrentWidget(page)
        return page

    def click(self, button, file=None):
        assert button.isVisible() and button.isEnabled()
        self.path = file and self.folder / file
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        self.wait()
        return self.path

    def choose(self, choice, value):
        choice.show_value(value)
        choice.activated.emit(choice.currentIndex())
        self.wait()

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.wait()

    def table(self, name, columns):
        (self.folder / name).write_bytes(csv_text(columns).encode())
        return name


@pytest.fixture
def user(qtbot, monkeypatch, tmp_path):
    monkeypatch.setenv("CLINDESK_HOME", str(tmp_path / "home"))
    user = User(qtbot, monkeypatch, tmp_path)
    yield user
    user.answer = 1  # Don't save
    user.window.close()
    user.window.deleteLater()
    assert user.complaints == []


@pytest.fixture(scope="module")
def run():
    pool = Pool(1)
    try:
        return run_on(pool, patients(), ("logistic", "tree", "svm-rbf"))
    finally:
        pool.close()


def said(page, kind):
    return [block.text for block in page.blocks if isinstance(block, kind)]


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_the_heart_validation_reaches_the_studys_pdf(user, real_tables):
    user.window.opener.open(real_tables / "heart_cleveland.csv")
    user.wait()
    user.session.change_plan(entries=(Entry("logistic"),), validation=Validation(repeats=1))
    user.window.run()
    user.wait()
    page = user.use("table")
    user.click(page.open_button, real_tables / "heart_hungarian.csv")
    assert user.asked == []
    assert "“st_slope”, “major_vessels” and “thallium”" in said(page, Caution)[0]

    rows = rows_of(user.click(page.risks_button, "risks.csv"))
    auc = roc_auc_score([r["outcome"] == "yes" for r in rows], [float(r["risk"]) for r in rows])
    assert 0.86 < auc < 0.91
    user.path = user.folder / "heart.pdf"
    user.window.export_pdf()
    user.wait()
    text = pdf_text(user.path)
    assert f"On the 294 patients of “heart_hungarian.csv”: AUC {auc:.2f}" in text
    assert "The two cohorts" in text
    assert "Equation of the logistic model" in text


def test_one_patient(user, run):
    user.session.begin(study_of(run))
    page = user.use("patient")
    user.choose(user.panel.classifier, "logistic")
    assert said(page, Heading) == []
    user.type(page.fields["age"], "101,5")
    user.choose(page.fields["city"], "Forlì")
    x = np.array([[101.5, np.nan, np.nan, 1]])
    risk = run.result.evaluations["logistic"].final.risks(x)[0, 1]
    assert said(page, Heading) == [f"Risk of “disease = sì”: {risk:.1%}"]
    assert "“age” is 101.5, outside the range" in said(page, Caution)[0]
    [shares] = [block for block in page.blocks if isinstance(block, Plot)]
    assert shares.y.names[0] == "age = 101.5"

    user.choose(user.panel.classifier, "tree")
    [path] = [block for block in page.blocks if isinstance(block, Bullets)]
    assert any(step.startswith("age >") for step in path.items)
    user.type(page.fields["age"], "old")
    assert said(page, Heading) == []
    assert "not a plain number" in said(page, Caution)[0]


def test_a_table_with_other_names_and_codes_is_matched_and_kept(user, run):
    new = patients(50, 1, "Q")
    other = without(new, "age", "year") | {
        "Anni": new["age"],
        "city": [city.replace("Lodi", "LO") for city in new["city"]],
        "disease": [int(label == "sì") for label in new["disease"]],
    }
    user.session.begin(study_of(run))
    page = user.use("table")
    user.matches = {"age": "Anni", "disease: 0": "no", "disease: 1": "sì", "city: LO": "Lodi"}
    user.click(page.open_button, user.table("other.csv", other))
    assert user.asked == [["age", "year"], ["disease: 0", "disease: 1"]]
    assert any("“LO”" in text for text in said(page, Caution))
    user.click(page.match_button)
    assert not any("“LO”" in text for text in said(page, Caution))

    user.path = user.folder / "kept.clindesk"
    user.window.saver.save()
    user.wait()
    [applied] = load_study(user.path).runs[0].external
    assert applied.outcome.tolist() == other["disease"]
    user.click(page.remove_button)
    assert user.session.run.external == ()


def test_a_colleague_opens_the_model_alone(user, run):
    user.session.begin(study_of(run))
    page = user.use("sharing")
    user.choose(user.panel.classifier, "svm-rbf")
    user.answer = 1
    assert not user.click(page.model_button, "m.clindesk-model").exists()
    assert "support vectors" in user.asked[0]
    user.answer = 0
    model = user.click(page.model_button, "m.clindesk-model")
    assert load_model(model).model.key == "svm-rbf"

    user.window.opener.open(model)
    user.wait()
    assert user.session.study is None
    page, new = user.use("table"), patients(30, 1, "Q")
    user.click(page.open_button, user.table("new.csv", without(new, "disease")))
    rows = rows_of(user.click(page.risks_button, "risks.csv"))
    assert [row["patient"] for row in rows] == new["patient"]
    user.click(page.open_button, user.table("known.csv", new))
    text = pdf_text(user.click(page.pdf_button, "own.pdf"))
    auc = roc_auc_score(np.array(new["disease"]) == "sì", [float(row["risk"]) for row in rows])
    assert f"On the 30 patients of “known.csv”: AUC {auc:.2f}" in text

    table = user.click(page.risks_button, "known.csv")
    assert "never changed" in user.complaints.pop()
    assert table.read_bytes() == csv_text(new).encode()
