"""A study of tests and markers, from the file to its report."""

from pathlib import Path

import docx
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from clindesk.engine.data.roles import ExistingScore
from clindesk.render.widgets.live_plot import LivePlot
from clindesk.ui.results.pages import PAGES

TABLE = Path(__file__).parents[1] / "reference" / "markers.csv"


def set_up(user, *names):
    user.open(TABLE)
    user.go("tests")
    for name in names:
        user.choose("Add a test or marker", name)
    user.click("Alone, with no classifier")


def test_three_markers_reach_a_word_file_in_twelve_actions(user, tmp_path):
    set_up(user, "crp", "stage", "swab")
    user.click("Run")
    user.go("report")
    with user.answering(user.file(tmp_path / "markers.docx")):
        user.click("Export for Word…")
    assert user.actions <= 12
    tables = docx.Document(tmp_path / "markers.docx").tables
    cells = {cell.text for table in tables for row in table.rows for cell in row.cells}
    (clear, alarms), (missed, found) = pd.crosstab(
        *map(pd.read_csv(TABLE).get, ("outcome", "swab"))
    ).values
    assert f"{found} / {alarms}\n{missed} / {clear}" in cells


def test_the_mouse_drags_a_cutoff_which_reads_in_the_markers_units(user):
    set_up(user, "crp")
    user.click("Run")
    user.go("cutoffs")
    plot = next(each for each in user.panel.findChildren(LivePlot) if each.isVisible())
    start = plot.frame.point(plot.seen.handle.at[0], 0.05).toPoint()
    QTest.mousePress(plot, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(plot, start + QPoint(80, 0))
    readout = plot.readout
    QTest.mouseRelease(plot, Qt.MouseButton.LeftButton, pos=start + QPoint(80, 0))
    user.settle()
    (value,) = user.session.run.reporting.cutoffs["crp"]
    assert value > user.session.run.result.panel.best.picked[0].value
    assert readout == [f"≥ {value:g}"]
    user.go("report")
    assert "predictors" not in user.texts()


def test_cutoffs_are_typed_and_dragged_and_every_page_opens(user):
    set_up(user, "albumin", "stage")
    user.choose("Direction of albumin", "Low values mean risk")
    user.type("Usual cut-off of stage", "iii")
    scores = (ExistingScore("albumin", low_is_risk=True), ExistingScore("stage", cutoff=2))
    assert user.session.plan.roles.existing_scores == scores
    user.click("Run")
    user.go("cutoffs")
    user.choose("Classifier in view", "albumin")
    user.type("Further cut-offs", ">35")
    assert user.window.banner.text and not user.session.run.reporting.cutoffs
    user.type("Further cut-offs", "<35")
    assert "< 35" in user.texts() and not user.window.banner.text
    user.type("Further cut-offs", "35; 40,5")
    assert user.session.run.reporting.cutoffs == {"albumin": (35, 40.5)}
    user.click("Add one to drag")
    user.panel.view.threshold_dragged.emit(42.0)
    user.settle()
    assert user.session.run.reporting.cutoffs == {"albumin": (35, 40.5, 42)}
    assert "≤ 42" in user.texts()
    for tab in (tab for page in PAGES for tab in page.tabs(user.session)):
        user.go(tab.key)
        assert not user.window.banner.text.startswith("Something went wrong"), tab.key
    user.go("use")
    user.go("markers")
    assert "≤ 42" in user.texts()
    user.go("tests")
    user.click("Beside the classifiers")
    assert user.session.plan.classifiers
