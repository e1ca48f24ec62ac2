import docx
import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox

from clindesk.render.widgets.grid_view import GridView
from clindesk.render.widgets.plot_view import PlotView
from clindesk.text import tr
from clindesk.text.translate import speaking
from clindesk.ui.preferences import Preferences
from tests.render.test_live_plot import at, drag


def threshold_plot(user):
    user.go("usefulness")
    views = user.panel.view.views()
    return next(view for view in views if isinstance(view, PlotView) and view.block.handle)


def press_save(user, view):
    next(each for each in view.findChildren(QAbstractButton) if each.text() == "Save…").click()
    user.settle()


def test_a_plot_is_dragged_and_saved_as_it_is_seen_and_a_table_alone(compared, tmp_path):
    view = threshold_plot(compared)
    handle, plot = view.block.handle, view.body
    drag(plot, at(plot, *handle.at), at(plot, 0.7, 1))
    compared.settle()
    reporting, moved = compared.session.run.reporting, view.block.handle
    assert reporting.rule == "risk" and reporting.risk < 0.3
    index = list(handle.values).index(reporting.risk)
    assert moved.at == pytest.approx((handle.x[index], handle.y[index]))

    user = compared
    hidden, *kept = view.body.drawing.entries
    QTest.keyClick(view.body, Qt.Key.Key_1)

    def double_column(dialog):
        dialog.findChild(QComboBox).setCurrentIndex(1)
        user.confirm(dialog)

    with user.answering(double_column, user.file(tmp_path / "roc.pdf")):
        press_save(user, view)
    (page,) = PdfReader(tmp_path / "roc.pdf").pages
    text = " ".join(page.extract_text().split())
    assert float(page.mediabox.width) * 25.4 / 72 == pytest.approx(175, abs=0.3)
    assert hidden not in text and all(label in text for label in kept)
    assert "1 − Specificity" in text and view.block.title not in text

    table = next(each for each in user.panel.view.views() if isinstance(each, GridView))
    with user.answering(user.file(tmp_path / "table.xlsx")):
        press_save(user, table)
    header, *rows = openpyxl.load_workbook(tmp_path / "table.xlsx").active.values
    assert header == table.block.header and len(rows) == len(table.block.rows)


def test_exports_warn_of_a_missing_character_and_suit_an_italian_excel(compared, tmp_path):
    user = compared
    for title, warned in (("SpO₂", False), ("SpO\u0378", True)):
        user.session.change_reporting(title=title)
        path = tmp_path / f"{warned}.docx"
        with user.answering(user.file(path)):
            user.menu("Export for Word…")
        assert docx.Document(path).paragraphs[0].text == title
        assert ("U+0378" in user.window.banner.text) == warned

    path = tmp_path / "rischi.csv"
    user.window.switch_language("it")
    user.settle()
    user.go("report")
    with user.answering(user.file(path)):
        user.click("Esporta previsioni…")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfrow;")
    assert pd.read_csv(path, sep=";", decimal=",")["risk"].between(0, 1).all()


def test_a_figure_or_table_leaves_in_the_reports_language(compared, qapp, tmp_path):
    user = compared
    Preferences().set_report_language("it")
    view = threshold_plot(user)
    assert next(iter(view.body.drawing.entries)) == "Chance"
    QTest.keyClick(view.body, Qt.Key.Key_1)
    with user.answering(user.confirm, user.file(tmp_path / "roc.pdf")):
        press_save(user, view)
    text = " ".join(PdfReader(tmp_path / "roc.pdf").pages[0].extract_text().split())
    with speaking("it"):
        assert tr("Sensitivity") in text and tr("Chance") not in text and "AUC 0," in text

    table = next(each for each in user.panel.view.views() if isinstance(each, GridView))
    table.copy()
    user.settle()
    with user.answering(user.file(tmp_path / "table.csv")):
        press_save(user, table)
    with speaking("it"):
        header = [tr(head) for head in table.block.header]
    assert header != list(table.block.header)
    assert qapp.clipboard().text().splitlines()[0].split("\t") == header
    assert (tmp_path / "table.csv").read_text("utf-8-sig").splitlines()[0].split(";") == header


def test_a_table_is_still_saved_if_its_page_goes_while_it_is_translated(compared, tmp_path):
    user = compared
    Preferences().set_report_language("it")
    user.go("usefulness")
    table = next(each for each in user.panel.view.views() if isinstance(each, GridView))
    columns = len(table.block.header)
    with user.answering(user.file(tmp_path / "table.csv")):
        table.save()
        user.panel.view.show_blocks([])
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        user.settle()
    assert len(pd.read_csv(tmp_path / "table.csv", sep=";").columns) == columns
