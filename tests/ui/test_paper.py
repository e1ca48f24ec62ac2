from dataclasses import replace

from openpyxl import load_workbook

from clindesk.report.blocks import Grid
from clindesk.report.figures.shapes import Flow, Plot


def shown(user, kind):
    return [view.block for view in user.panel.view.views() if isinstance(view.block, kind)]


def test_what_a_paper_needs_is_asked_for_by_clicks_and_reaches_the_report(compared, tmp_path):
    user = compared
    user.go("patients")
    user.choose("Group by", "ward")
    user.click("P-values")
    (table_one,) = shown(user, Grid)
    assert len(shown(user, Flow)) == 1 and table_one.header[-1] == "p"
    assert [head.split("\n")[0] for head in table_one.header[2:5]] == ["east", "north", "west"]

    user.go("ratios")
    user.type("per", "5")
    assert user.session.run.reporting.ratio_units == {"age": 5}
    user.choose("Ratio of", "ward")
    user.choose("against", "west")
    assert user.session.run.reporting.references == {"ward": "west"}
    assert shown(user, Grid)[0].rows[3][:2] == ("ward: west", "1 (reference)")
    grids, plots = shown(user, Grid), shown(user, Plot)
    user.go("added")
    user.choose("Mark as new", "marker")
    assert user.session.run.result.reduced.left_out == (1,)
    grids, plots = grids + shown(user, Grid), plots + shown(user, Plot)
    assert len(grids) == len(plots) == 2
    printed = " ".join(user.export_pdf(tmp_path / "report.pdf"))
    assert all(cell in printed for grid in (table_one, *grids) for cell in grid.rows[0])
    user.click("Clear")
    assert user.session.run.result.reduced is None

    user.choose("Classifier in view", "Decision tree")
    user.go("bedside")  # the tree has no equation, so the regression is shown
    assert user.panel.header.about.value() == "logistic" and user.panel.header.about.count() == 1
    assert ("ward = west (reference)", "0") in [row[:2] for row in shown(user, Grid)[0].rows]
    with user.answering(user.file(tmp_path / "calculator.xlsx")):
        user.click("Export a calculator…")
    assert "marker" in {row[0] for row in load_workbook(tmp_path / "calculator.xlsx").active.values}

    roles = user.session.plan.roles
    user.session.change_plan(roles=replace(roles, predictors=("age", "noise", "ward")))
    user.click("Run")
    user.go("runs")
    user.choose("Compare with", "Run 1")
    _, differs, gains = shown(user, Grid)
    assert [row[1:] for row in differs.rows] == [("marker", "–")] and len(gains.rows) == 3
