"""The Data, Classifiers and Validation panels."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.spec.plan import Options
from clindesk.ui.data.models import KIND, NAME
from clindesk.ui.notices import Message
from clindesk.ui.remedies import fixes
from tests.engine.making import patients, visits


def opened(user, tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_text(content if isinstance(content, str) else content.to_csv(index=False))
    user.open(path)
    return user.session


def change_column(user, name, action):
    columns = user.panel.columns
    columns.view.selectRow([column.name for column in columns.model.columns].index(name))
    columns.menu.aboutToShow.emit()
    next(each for each in columns.menu.actions() if each.text().startswith(action)).trigger()
    user.settle()


def filled(user, ticks=(), **fields):
    def answer(dialog):
        for name, text in fields.items():
            user.type(name, text, within=dialog, wait=False)
        for list_name, position in ticks:
            user.find(list_name, within=dialog).item(position).setCheckState(Qt.CheckState.Checked)
        user.confirm(dialog)

    return user.answering(answer)


@pytest.mark.parametrize(
    ("content", "outcome", "words"),
    [
        ("x,outcome\n" + "1,a\n2,a\n3,a\n5,a\n", "outcome", "only one class"),
        (patients(), "age", "continuous measurement"),
        (
            "id,outcome\n" + "".join(f"P{n},{n % 2}\n" for n in range(20)),
            "outcome",
            "no usable predictor",
        ),
    ],
    ids=["one class", "continuous", "no predictor"],
)
def test_what_cannot_run_is_said_before_the_run(user, tmp_path, content, outcome, words):
    opened(user, tmp_path, content)
    user.choose("Outcome", outcome)
    assert words in user.texts()
    assert not user.find("Run").isEnabled()
    assert words in user.find("Run").toolTip()


def test_a_bad_file_loses_nothing(user, table_file, tmp_path):
    user.open(table_file)
    opened(user, tmp_path, "")
    assert "empty" in user.window.banner.text
    assert user.session.study.table.name == "ward.csv"


def test_searching_and_unticking_predictors(user, table_file):
    user.open(table_file)
    user.type("Search the columns", "AR")
    model = user.panel.columns.model
    assert [model.index(row, NAME).data() for row in range(model.rowCount())] == ["marker", "ward"]
    assert model.index(1, KIND).data() == "category"
    user.click("None")
    assert user.session.plan.roles.predictors == ("age", "noise")
    user.choose("Outcome", "ward")
    assert user.session.plan.roles.predictors == ("age", "noise", "outcome")
    user.click("Leave out", user.window.banner)
    assert user.session.plan.roles.predictors == ("age", "noise")


def test_remedies_take_one_click(user, tmp_path):
    frame = visits(people=60, each=2)
    frame["verdict"] = frame["outcome"].map({"yes": "ill", "no": "well"})
    frame.loc[:1, "a"] = 999
    session = opened(user, tmp_path, frame[["verdict", *frame.columns[:-1]]])
    assert session.plan.roles.group == "patient"
    user.choose("Patient column", "None")
    user.click("Undo the mend")
    assert (session.plan.roles.group, session.study.table.column("a").missing) == (None, 0)
    for remedy in ("Use as patient column", "Leave it out", "Count as missing"):
        user.click(remedy)
    assert session.plan.roles.group == "patient"
    assert session.plan.roles.predictors == ("a", "b", "c")
    assert session.study.table.column("a").missing == 2
    user.click("Undo")
    assert session.study.table.column("a").missing == 0


@pytest.mark.parametrize("rows", [1, 3])
def test_unknown_outcomes_go_in_one_click_and_come_back_by_keyboard(user, qtbot, tmp_path, rows):
    frame = patients()
    frame.loc[: rows - 1, "outcome"] = "n.p."
    session = opened(user, tmp_path, frame)
    user.click("Undo the mend")
    user.click("Count as missing")
    assert session.preview.fitter.target.classes == ("no", "yes")
    search = user.panel.columns.search
    user.window.activateWindow()
    search.setFocus()
    qtbot.waitUntil(search.hasFocus)
    qtbot.keySequence(search, QKeySequence("Ctrl+Z"))
    user.settle()
    assert session.study.recipe.steps == ()
    assert user.window.banner.text.startswith("Undone: ")


def test_a_slip_in_one_outcome_is_merged_and_not_dropped(user, tmp_path):
    frame = patients()
    frame.loc[0, "outcome"] = "yse"
    session = opened(user, tmp_path, frame)
    assert [label for label, _ in fixes(session.preview.problem, session)] == [
        "Merge “yse” into “yes”"
    ]


def test_a_remedy_after_the_run_offers_to_run_again(user, tmp_path):
    frame = patients()
    frame.insert(0, "verdict", frame["outcome"].map({"yes": "ill", "no": "well"}))
    session = opened(user, tmp_path, frame)
    session.change_plan(classifiers=session.plan.classifiers[:1])
    user.click("Run")
    user.click("Leave it out")
    user.go("use")
    assert "from other settings" in user.texts()
    user.go("summary")
    session.set_plan(session.run.result.plan)
    user.click("Leave it out")
    user.click("Run", user.window.banner)
    assert "verdict" not in session.run.result.plan.roles.predictors
    user.go("runs")
    assert "Run 1: Do not rely" in user.texts() and "Run 2: " not in user.texts()


def test_copies_can_be_left_out(user, tmp_path):
    frame = patients()
    session = opened(user, tmp_path, frame.iloc[[*range(120), 3, 4, 5, 6]])
    assert session.preview.fitter.dataset.patient_count == 120
    user.click("Undo the mend")
    user.click("Leave the copies out")
    assert session.study.table.file_rows.tolist() == list(range(2, 122))


def test_cleaning_steps_reach_the_report(user, table_file, tmp_path):
    original = table_file.read_bytes()
    user.open(table_file)
    session = user.session
    with filled(user, [("Categories", 0), ("Categories", 2)], **{"New name": "wings"}):
        change_column(user, "ward", "Merge")
    with filled(user, Value="50,5"):
        change_column(user, "age", "Keep only")
    with filled(user, **{"Cut-off": "1.5"}):
        change_column(user, "marker", "Make an outcome with")
    table = session.study.table
    assert set(table.column("ward").levels) == {"north", "wings"}
    assert table.column("age").values.min() >= 50.5
    assert (session.plan.roles.outcome, session.plan.roles.positive) == ("marker class", "≥ 1.5")
    assert "marker" not in session.plan.roles.predictors

    session.change_plan(classifiers=session.plan.classifiers[:1])
    user.click("Run")
    text = " ".join(user.export_pdf(tmp_path / "report.pdf"))
    assert all(step.describe() in text for step in session.study.recipe.steps)
    assert table_file.read_bytes() == original


def test_unreadable_cells_are_shown_with_their_rows(user, tmp_path):
    frame = patients().astype({"age": object})
    frame.loc[9, "age"] = "haemolysed"
    opened(user, tmp_path, frame)
    user.choose("Rows shown", "Rows with cells that")
    model = user.panel.rows.view.model()
    assert model.rowCount() == 1
    assert model.headerData(0, Qt.Orientation.Vertical) == "11"
    assert model.index(0, 0).data() == "haemolysed"
    assert model.index(0, 0).data(Qt.ItemDataRole.BackgroundRole).isValid()


def test_the_reading_can_be_overridden(user, tmp_path):
    session = opened(user, tmp_path, "dose;y\n" + "1.250;a\n2.500;b\n" * 6)

    def answer(dialog):
        user.choose("Decimal mark", "Comma", dialog, wait=False)
        user.choose("Encoding", "Western European (Windows", dialog, wait=False)
        user.confirm(dialog)

    with user.answering(answer):
        user.click("Change how the file is read")
    assert np.unique(session.study.table.column("dose").values).tolist() == [1250, 2500]
    assert "Windows-1252" in user.panel.assumed.text()


def test_a_missing_header_is_put_right_from_its_warning(user, tmp_path):
    session = opened(user, tmp_path, "1,2\n" + "3,0\n4,1\n" * 6)
    assert len(session.study.table) == 13

    def answer(dialog):
        user.choose("Column names", "Row 1", dialog, wait=False)
        user.confirm(dialog)

    with user.answering(answer):
        user.click("Reading options…")
    assert [column.name for column in session.study.table.columns] == ["1", "2"]


def test_unusual_classifiers_are_folded_away_until_ticked(user, table_file):
    user.open(table_file)
    user.go("classifiers")
    usual = {"short", "points", *(spec.key for spec in user.session.plan.classifiers)}
    assert {key for key, tick in user.panel.ticks.items() if tick.isVisible()} == usual
    user.click("More classifiers")
    user.click("Naive Bayes")
    user.click("More classifiers")
    in_sight = {key for key, tick in user.panel.ticks.items() if tick.isVisible()}
    assert in_sight == usual | {"naive-bayes"}


def test_settings_searches_and_scores(user, table_file):
    user.open(table_file)
    user.go("classifiers")
    user.click("Settings of Decision tree")
    user.type("Greatest depth", "deep")
    assert "must be a whole number" in user.find("Run").toolTip()
    user.type("Greatest depth", "3")
    user.click("Thorough")
    user.type("Fewest patients in a leaf: values to search", "4; 8, 16")
    user.click("More options")
    user.click("Reduce to principal components (PCA)")
    user.go("tests")
    user.choose("Add a test or marker", "marker")
    user.type("Usual cut-off of marker", "0,5")
    user.choose("Direction of marker", "Low values mean risk")
    plan = user.session.preview.fitter.plan
    assert (plan.search.key, plan.permutations, plan.options) == ("grid", 0, Options(pca=5))
    assert plan.spec("tree").settings["max_depth"] == 3
    assert plan.spec("tree").space == {"min_samples_leaf": (4, 8, 16)}
    assert plan.roles.existing_scores == (ExistingScore("marker", low_is_risk=True, cutoff=0.5),)
    assert "Takes about" in user.texts()


def test_the_picture_follows_the_scheme(user, table_file):
    user.open(table_file)
    user.go("validation")
    user.type("Folds (k)", "4")
    assert len(user.panel.picture.block.y.names) == 5
    user.type("Folds (k)", "500")
    assert "more folds (500) than patients (120)" in user.texts()
    user.click("Hold-out")
    assert len(user.panel.picture.block.y.names) == 2


def test_a_long_warning_is_shown_whole(user, tmp_path):
    frame = patients()
    frame.insert(0, "verdict", frame["outcome"] == "yes")
    user.window.resize(1100, 700)
    opened(user, tmp_path, frame)
    label = user.panel.findings.findChild(Message).label
    assert (
        2 * label.fontMetrics().height()
        <= label.heightForWidth(label.width())
        <= label.height()
        < 90
    )
