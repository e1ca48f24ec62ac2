"""From a file to a PDF, by clicking."""

import re

import pytest
from pypdf import PdfReader
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from clindesk import __version__
from clindesk.engine.results.assessment import Assessment
from clindesk.render.widgets.matrix_view import MatrixView
from clindesk.ui.preferences import Preferences
from clindesk.ui.results.cell_rows import CellRows
from clindesk.ui.results.pages import PAGES
from clindesk.ui.results.tabs import TABS


def click_to_pdf(user, table, pdf):
    with user.answering(user.file(table)):
        user.click("Open a table or a study…")
    user.click("Run")
    return user.export_pdf(pdf)


def test_from_a_file_to_a_pdf(user, table_file, tmp_path):
    pages = click_to_pdf(user, table_file, tmp_path / "report.pdf")
    assert user.actions <= 6
    a = Assessment(user.session.run.result)
    assert list(a.result.evaluations) == [
        "logistic",
        "tree",
        "svm-linear",
        "svm-rbf",
        "forest",
        "mlp",
    ]
    assert f"AUC {a.estimate(a.quoted, 'auc').value:.2f}" in pages[0]
    assert f"p = {a.result.permutations[a.chance_test].p:.3f}" in pages[0]
    assert len(pages) <= 8
    assert "not a medical device" in pages[0]
    assert f"Page {len(pages)} of {len(pages)}" in pages[-1]
    assert not any(page.images for page in PdfReader(tmp_path / "report.pdf").pages)
    assert user.find("Open it").isEnabled()
    assert user.window.windowTitle().replace("[*]", "") == "ward.csv – ClinDesk"
    assert Preferences().recent() == [table_file]
    assert Preferences().folder() == tmp_path


def test_cleveland(user, real_tables, tmp_path):
    pages = click_to_pdf(user, real_tables / "heart_cleveland.csv", tmp_path / "heart.pdf")
    assert user.actions <= 6
    assert [test.p for test in user.session.run.result.permutations.values()] == [2 / 200]
    assert re.search(r"“disease = yes”.*AUC 0\.9\d", pages[0])


@pytest.mark.parametrize("example", ["Breast cancer", "Kidney clinic (synthetic)"])
def test_examples(user, example):
    user.click(example)
    assert user.session.plan.roles.group == ("patient" if "synthetic" in example else None)
    assert example in user.window.windowTitle()
    assert user.find("Run").isEnabled()


def test_dropping_and_pasting(user, table_file):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(table_file)])
    drop = QDropEvent(
        QPointF(),
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    user.window.dropEvent(drop)
    user.settle()
    assert len(user.session.study.table) == 120

    QApplication.clipboard().setText("t\ty\n28,7\t1\n30,1\t0\n27,5\t1\n31,9\t0\n")
    user.menu("Paste a table")
    assert user.session.study.table.column("t").values[0] == 28.7


def test_every_page_shows_something(compared):
    assert len(PAGES) <= 8
    assert sorted(key for page in PAGES for key in page.tab_keys) == sorted(t.key for t in TABS)
    for tab in (tab for page in PAGES for tab in page.tabs(compared.session)):
        compared.go(tab.key)
        assert len(compared.panel.view.views()) > (
            tab.key not in ("runs", "explanation", "added", "terms")
        ), tab.key
        compared.click("Explain")
        assert tab.help in compared.texts()
        compared.click("Explain")


def test_a_message_moves_no_control(compared):
    compared.go("usefulness")
    controls = [compared.find(name) for name in ("Steps", "Run", "Explain", "Threshold or target")]
    before = [each.mapToGlobal(each.rect().topLeft()) for each in controls]
    compared.session.complain("A long message. " * 20)
    compared.settle()
    assert compared.window.banner.isVisible()
    assert [each.mapToGlobal(each.rect().topLeft()) for each in controls] == before


def test_a_cell_of_the_matrix_lists_its_rows(compared):
    compared.go("confusion")
    matrix = next(view for view in compared.panel.view.views() if isinstance(view, MatrixView))
    matrix.cell_clicked.emit("logistic", 1, 0)
    compared.settle()
    result = compared.session.run.result
    missed = (result.evaluations["logistic"].risks[..., 1] < 0.5).any(axis=0) & (
        result.target.outcome == 1
    )
    model = compared.window.findChild(CellRows).view.model()
    listed = {int(model.index(row, 0).data()) for row in range(model.rowCount())}
    assert listed == set(result.table.file_rows[missed])


def test_overwriting_asks_first(compared, tmp_path):
    path = tmp_path / "old.pdf"
    path.write_text("precious")

    def refuse(dialog):
        compared.file(path)(dialog)
        dialog.reject()

    with compared.answering(refuse, compared.button("No")):
        compared.click("Export PDF…")
    assert path.read_text() == "precious"


def test_the_tables_own_file_is_never_replaced(compared, table_file):
    before = table_file.read_bytes()
    with compared.answering(compared.file(table_file), compared.button("Yes")):
        compared.menu("Export predictions…")
    assert "never changed" in compared.window.banner.text
    assert table_file.read_bytes() == before


def test_shortcuts_and_about(compared):
    compared.window.activateWindow()
    assert QTest.qWaitForWindowActive(compared.window)
    QTest.keyClick(compared.window, Qt.Key.Key_4, Qt.KeyboardModifier.ControlModifier)
    compared.settle()
    compared.find("Seed").setFocus()
    compared.type("Seed", "7", wait=False)
    QTest.keyClick(compared.window, Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    compared.settle()
    assert compared.session.run.result.plan.validation.seed == 7
    QTest.keyClick(compared.window, Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier)
    assert compared.window.workspace.page == "patients"
    compared.menu("About ClinDesk")
    assert f"ClinDesk {__version__}" in [
        label.text() for label in compared.window.findChildren(QLabel)
    ]


def test_users_text_stays_text(user, tmp_path):
    path = tmp_path / "odd.csv"
    rows = [
        f"{n * 7 % 11}.5,{'a&b' if n % 3 else '{0}'},{'=1+1' if n % 2 else '<i>no</i>'}"
        for n in range(40)
    ]
    path.write_text("\n".join(["<b>x</b>,R&D,outcome", *rows]))
    user.open(path)
    assert user.find("Class to detect").currentText().startswith(("=1+1", "<i>no</i>"))
    user.session.change_plan(classifiers=user.session.plan.classifiers[:2])
    user.click("Run")
    labels = (label for label in user.window.findChildren(QLabel) if label.text())
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    text = " ".join(user.export_pdf(tmp_path / "odd.pdf"))
    assert all(literal in text for literal in ("<b>x</b>", "R&D", "{0}", "=1+1", "<i>no</i>"))
