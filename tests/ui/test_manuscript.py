from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget

from clindesk.report.blocks import Grid
from clindesk.store.files import load_study
from clindesk.text import language
from clindesk.ui.words import WordsTable
from tests.ui.test_paper import shown


def test_words_and_lines_take_effect_with_no_new_run(compared, tmp_path):
    user, result = compared, compared.session.run.result

    def name(dialog):
        table = dialog.findChild(WordsTable)
        table.item(table.lines["age", None], 1).setText("Age at onset")
        table.item(table.lines["age", None], 2).setText("years")
        table.item(table.lines["ward", "east"], 1).setText("Surgery")
        user.confirm(dialog)

    def ward_first(dialog):
        lines = dialog.findChild(QListWidget)
        for item in map(lines.item, range(lines.count())):
            if item.text() not in ("age", "ward"):
                item.setCheckState(Qt.CheckState.Unchecked)
        lines.setCurrentItem(lines.findItems("ward", Qt.MatchFlag.MatchExactly)[0])
        for _ in range(lines.count()):
            user.button("Move up")(dialog)
        user.confirm(dialog)

    user.go("patients")
    with user.answering(ward_first):
        user.click("Choose the lines…")
    with user.answering(name):
        user.click("Names and units…")
    lines = ["ward: Surgery", "ward: north", "ward: west", "Age at onset (years)"]
    assert [row[0] for row in shown(user, Grid)[0].rows] == lines
    assert user.session.run.result is result and not user.session.state.stale
    with user.answering(user.file(tmp_path / "s.clindesk")):
        user.menu("Save study")
    assert load_study(tmp_path / "s.clindesk").runs[0].reporting == user.session.run.reporting


def test_the_report_has_a_language_of_its_own(compared, tmp_path):
    compared.go("report")
    compared.choose("Language of the report", "Italiano")
    printed = " ".join(compared.export_pdf(tmp_path / "report.pdf"))
    assert "sensibilità" in printed and " the " not in printed and language() == "en"


def test_nothing_about_one_run_carries_into_the_next(compared):
    user = compared
    user.go("runs")
    user.type("Name of this run", "main")
    user.session.change_reporting(focus="tree", author="Team", subgroups=("ward",))
    user.session.change_plan(roles=replace(user.session.plan.roles, predictors=("age", "marker")))
    user.click("Run")
    first, second = (run.reporting for run in user.session.state.runs)
    assert (first.name, first.focus, second.name, second.focus) == ("main", "tree", "", None)
    assert (second.author, second.subgroups) == ("Team", ("ward",))
