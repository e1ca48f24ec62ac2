"""The real window and its report in Italian."""

import dataclasses
import os
import re
import subprocess
import sys

import polib
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QTabBar,
    QTabWidget,
    QTextBrowser,
    QWidget,
)

from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.engine.spec.search_kinds import GRID
from clindesk.paths import RESOURCES
from clindesk.render.widgets.section_view import SectionView
from clindesk.text import language, tr
from clindesk.ui.appearance import apply_language
from clindesk.ui.preferences import Preferences
from clindesk.ui.results.tabs import TABS
from tests.engine.making import patients

COLUMNS = {"age": "età", "marker": "esame", "noise": "rumore", "ward": "reparto"}
VALUES = {"east": "est", "north": "nord", "west": "ovest", "yes": "sì"}
NAMES = "english italiano letter python numpy scipy scikit learn numba"
# What is not prose: the command line, versions and the address of TRIPOD+AI.
VERBATIM = re.compile(
    r"clindesk compare .*?(?=Appendice|Questi risultati)"
    r"|(ClinDesk|Python|[Nn]um[Pp]y|[Ss]ci[Pp]y|learn|[Nn]umba) [\d.]+\w*"
    r"|doi:\S+"
)
# Fields of blocks that are for the program, and are never shown.
UNSEEN = {"key", "severity", "size"}
REQUESTS = {
    "chance": ["Run the permutation test"],
    "overfitting": [
        "Draw the validation curve",
        "Would more patients help?",
        "How many folds?",
        "Try several values of k",
    ],
    "explanation": [
        "Explain this classifier",
        "Other measures of importance",
        "Measure each predictor's importance",
    ],
    "tree": ["Would other patients give the same tree?"],
}


@pytest.fixture(autouse=True)
def english_afterwards(qapp):
    yield
    apply_language("en")


def words(text):
    plain = re.sub(r"<[^<>]*>|&#?\w+;|\{\w+\}", " ", text).replace("&", "")
    return set(re.findall(r"[^\W\d_]{2,}", plain.lower()))


def italian_words():
    catalogue = polib.pofile(str(RESOURCES / "locale" / "it.po"))
    texts = [text for entry in catalogue for text in (entry.msgstr, *entry.msgstr_plural.values())]
    return words(" ".join([*texts, *COLUMNS.values(), *VALUES.values(), NAMES]))


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | list):
        for each in value:
            yield from strings(each)
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            if field.name not in UNSEEN:
                yield from strings(getattr(value, field.name))


def widget_texts(widget):
    yield from (widget.toolTip(), widget.accessibleName(), widget.accessibleDescription())
    match widget:
        case QLabel() | QAbstractButton() | QAbstractSpinBox():
            yield widget.text()
        case QLineEdit():
            yield from (widget.text(), widget.placeholderText())
        case QComboBox():
            yield from map(widget.itemText, range(widget.count()))
        case QTabBar():
            yield from map(widget.tabText, range(widget.count()))
        case SectionView():
            yield from strings([view.block for view in widget.views()])
        case QAbstractItemView() if hasattr(widget, "horizontalHeader"):
            model = widget.model()
            for at in range(model.columnCount()):
                yield model.headerData(at, Qt.Orientation.Horizontal)
                yield model.index(0, at).data()


def shown(window):
    texts = [action.text() for action in window.menuBar().findChildren(QAction)]
    for widget in window.findChildren(QWidget):
        if widget.isVisible():
            texts += widget_texts(widget)
    return {text for text in texts if isinstance(text, str)}


def table(path, seed):
    frame = patients(seed=seed).rename(columns=COLUMNS | {"outcome": "esito"}).replace(VALUES)
    frame.to_csv(path, index=False, sep=";", decimal=",")
    return path


def tour(user, folder):
    """Stops at every page of a study with a search, every analysis and an external validation."""
    yield "start"
    with user.answering(user.file(table(folder / "pazienti.csv", 0))):
        user.menu(tr("Open…"))
    yield "data"
    user.go("classifiers")
    user.click(tr("Thorough"))
    user.click(tr("Settings of {classifier}", classifier=tr("Logistic regression")))
    user.click(tr("More options"))
    yield "classifiers"
    user.go("validation")
    yield "validation"
    user.session.change_plan(
        classifiers=(ClassifierSpec("logistic"), ClassifierSpec("tree")),
        validation=Validation(StratifiedKFold(folds=3)),
        search=GRID,
        permutations=0,
    )
    user.click(tr("Run"))
    for page in (tab for tab in TABS if tab.applies(user.session)):
        user.go(page.key)
        if page.key == "chance":
            user.click(tr("Repeat the whole procedure on each shuffle"))
            user.type(tr("Shuffles"), "19")
        if page.key == "subgroups":
            user.choose(tr("Split by"), "esame")
        for action in REQUESTS.get(page.key, ()):
            user.click(tr(action))
        yield page.key
    user.menu(tr("Compare or repeat runs"))
    yield "runs"
    user.go("use")
    user.type("esame", "1,5")
    for at in range(3):
        user.panel.findChild(QTabWidget).setCurrentIndex(at)
        user.settle()
        if at == 1:
            with user.answering(user.file(table(folder / "altri.csv", 1))):
                user.click(tr("Open a table…"))
        yield f"use-{at}"
    user.go("report")
    with user.answering(user.file(folder / "rapporto.pdf")):
        user.click(tr("Export PDF…"), user.window.workspace.sidebar)
    yield "report"


def test_no_english_word_and_no_decimal_point_is_left(user, tmp_path):
    user.menu("Italiano")
    texts = set()
    for _ in tour(user, tmp_path):
        texts |= shown(user.window)
    pages = PdfReader(tmp_path / "rapporto.pdf").pages
    report = " ".join(" ".join(page.extract_text() for page in pages).split())
    for part in ("Validazione esterna", "curva di apprendimento", "Quanti fold?", "IC 95%"):
        assert part in report
    prose = VERBATIM.sub(" ", "\n".join([*texts, report]))
    assert words(prose) - italian_words() == set()
    assert re.findall(r".{,30}\d\.\d.{,30}", prose) == []
    assert re.findall(r".{,30}\d,\d+%?, -?\d.{,30}", prose) == [], "a list that cannot be read"
    assert re.search(r"AUC 0,\d\d", report)


def test_the_switch_keeps_the_study_and_is_remembered(compared):
    compared.go("confusion")
    study, run = compared.session.study, compared.session.run
    compared.menu("Italiano")
    assert (language(), Preferences().language()) == ("it", "it")
    assert compared.session.study is study
    assert compared.session.run is run
    assert compared.window.workspace.page == "confusion"
    assert "Classe prevista" in compared.texts()
    compared.menu("Guida in dieci minuti")
    assert "Esporta PDF" in compared.window.findChild(QTextBrowser).toPlainText()
    compared.menu("English")
    assert "Classe prevista" not in compared.texts()
    assert compared.session.run is run


@pytest.mark.skipif(sys.platform != "linux", reason="LANGUAGE is a Linux setting")
@pytest.mark.parametrize(("system", "expected"), [("it", "it"), ("de", "en")])
def test_the_language_follows_the_systems(system, expected, tmp_path):
    code = "from clindesk.ui.preferences import Preferences; print(Preferences().language())"
    variables = {"LANGUAGE": system, "LC_ALL": "C.UTF-8", "CLINDESK_HOME": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", code], env=os.environ | variables)
    assert said.decode().strip() == expected
