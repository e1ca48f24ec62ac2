"""The outputs and roles come from the command line's own options, and the sections from the
contents, so a new one is searched without being listed here."""

import dataclasses
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from clindesk.cli import main
from clindesk.cli.arguments import parser_for
from clindesk.report.blocks import Confidential, Grid, Paragraph, Section
from clindesk.report.contents import CONTENTS
from clindesk.report.entry import Entry
from clindesk.report.exports.workbook import results_workbook
from clindesk.report.view import Length, View
from clindesk.store.files import load_study, model_bytes
from clindesk.study.study import shared_model
from clindesk.text import compact
from tests.engine.applying.clinic import csv_text
from tests.test_privacy import text_in

PATIENTS, VISITS = 60, 2
MEASUREMENTS = {"alpha": 100, "beta": 300, "gamma": 500, "delta": 700}  # where each range starts
EXTREMES = ("91.8273", "297.346")  # of alpha
IDENTIFYING = ("name", "tax", "born", "patient_id")
MARKED = re.compile(r"zq\w*|7351\d{4}|1931-\d\d|91[.,]827|297[.,]34", re.IGNORECASE)
QUICK = ("--models", "logistic", "--folds", "3", "--repeats", "1", "--jobs", "1")
PAPER = ("--regression", "--table-one", "ill")


def planted(seed=0):
    random, rows = np.random.RandomState(seed), PATIENTS * VISITS
    who = np.arange(rows) // VISITS
    letters = [f"{chr(97 + n % 26)}{chr(97 + n // 26 + 3 * seed)}" for n in who]
    values = {
        name: random.uniform(at, at + 190, rows).round(3) for name, at in MEASUREMENTS.items()
    }
    values["alpha"][[7, 31]] = [float(each) for each in EXTREMES]
    ill = (values["alpha"] - values["beta"] + 200) / 40 + random.logistic(size=rows) > 0
    return {
        "name": [f"Zq{each} Zqb{each}" for each in letters],
        "tax": [
            f"ZQ{each.upper()}31A{n:02}H501{seed}" for n, each in zip(who, letters, strict=True)
        ],
        "born": [f"1931-{1 + n % 12:02}-{1 + n % 28:02}" for n in who],
        "patient_id": (73510000 + 97 * who + seed).tolist(),
        **{name: own.tolist() for name, own in values.items()},
        "months": random.randint(1, 60, rows).tolist(),
        "ill": np.where(ill, "yes", "no").tolist(),
    }


def actions(command):
    return [action for action in parser_for(command)._actions if action.option_strings]


ROLES = [
    action.option_strings[0]
    for action in actions("compare")
    if action.metavar == "COLUMN" and not action.required
]


def parts_of(thing):
    """Every text and number that it holds, at any depth."""
    if dataclasses.is_dataclass(thing):
        names = (field.name for field in dataclasses.fields(thing))
        thing = [getattr(thing, name) for name in names if name != "handle"]  # it is never drawn
    if isinstance(thing, np.ndarray):
        yield from thing.ravel().tolist()
    elif isinstance(thing, list | tuple):
        for part in thing:
            yield from parts_of(part)
    elif isinstance(thing, str | float):
        yield thing


def marks_in(text):
    return set(MARKED.findall(re.sub(r"\d\.\d{8,}", "", text)))


def disclosed(section):
    """The marked values, the columns of which it has many exact values, and whole patients."""
    parts, columns = list(parts_of(section)), planted()
    text = " ".join(map(str, parts))
    numbers = set(re.findall(r"\d+(?:\.\d+)?", text))
    exact = {name: sum(str(value) in numbers for value in columns[name]) for name in MEASUREMENTS}
    told = [
        [
            any(compact(value, digits) in numbers for digits in range(3, 7))
            for value in columns[name]
        ]
        for name in MEASUREMENTS
    ]
    return {
        *marks_in(text),
        *(name for name, count in exact.items() if count > 12),  # more than some quartiles
        *(f"row {row}" for row in np.flatnonzero(np.all(told, axis=0))),
    }


def every_section(path, entries=CONTENTS):
    study = load_study(path)
    view = View(study.runs[-1], study.runs, Length.WITH_APPENDIX)
    for entry in entries:
        view.printed += entry.sections(view)
    return [section.on_paper() for section in view.printed]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs one in a folder that holds two planted tables, and gives its status and all it said."""
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("first.csv", "second.csv")):
        Path(name).write_text(csv_text(planted(seed)), encoding="utf-8")

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["clindesk", *words])
        return main(), "".join(capsys.readouterr())

    return run


def compare(command, *words):
    fixed = ("compare", "first.csv", "--outcome", "ill", "--save", "study.clindesk")
    return command(*fixed, *QUICK, "--as-is", "all", *words)


@pytest.mark.parametrize("role", ROLES)
def test_no_role_lets_an_identifying_column_out(command, role):
    for column in IDENTIFYING:
        status, said = compare(command, "--group", "tax", role, column, "--json")
        if status == 0:
            run = load_study(Path("study.clindesk")).runs[-1]
            said += command("report", "study.clindesk")[1]
            said += text_in(model_bytes(shared_model(run, "logistic"), "model"))
        assert marks_in(said) == set(), column


@pytest.mark.parametrize("timing", [(), ("--time", "months", "--horizon", "24")], ids=len)
def test_no_section_gives_a_patient_away(command, timing):
    asked = ("--score", "gamma", "--spline", "beta", "--log", "alpha", "--subgroup", "delta")
    more = ("--models", "logistic,tree,lasso", "--diagnose", "importance", "--added", "delta")
    assert compare(command, "--group", "name", *timing, *PAPER, *asked, *more)[0] == 0
    sections = every_section(Path("study.clindesk"))
    assert len(sections) > 20
    assert {one.key: disclosed(one) for one in sections if disclosed(one)} == {}


def test_the_search_finds_a_section_about_one_patient(command):
    def one_patient(view):
        row = tuple(compact(value, 3) for value in view.result.dataset.x[40].tolist())
        return Section("patient", "", (Grid("", row, ()),))

    assert compare(command)[0] == 0
    (section,) = every_section(Path("study.clindesk"), [Entry(one_patient)])
    assert disclosed(section) == {"row 40"}


def test_no_section_takes_what_is_confidential():
    with pytest.raises(TypeError):
        Section("patient", "", (Confidential((Paragraph("96%"),)),))


@pytest.mark.parametrize("name", ["report", "update", "apply"])
def test_no_output_file_holds_a_marked_value(qapp, command, name):
    shapes = ("--log", "alpha", "--missing", "regression", "--models", "logistic,points")
    assert compare(command, "--group", "name", *shapes)[0] == 0
    of_patients = {"--save", "--predictions"}  # these are the user's own, and say so
    outputs = {
        action.option_strings[0]: Path(action.dest + ".xlsx" * action.metavar.endswith("xlsx"))
        for action in actions(name)
        if action.type is Path and action.option_strings[0] not in of_patients
    }
    words = [name, "study.clindesk", *([] if name == "report" else ["second.csv", "--as-is=all"])]
    said = ""
    for option, path in outputs.items():
        model = ["--model=points"] if (name, option) == ("apply", "--card") else []
        status, more = command(*words, "--appendix", *model, f"{option}={path}")
        assert status == 0, more[-300:]
        said += more
    study = load_study(Path("study.clindesk"))
    workbook = results_workbook(View(study.runs[-1], study.runs).assessment)
    contents = [workbook, *(path.read_bytes() for path in outputs.values())]
    assert len(contents) > 3
    for text in (said, command(*words, "--json")[1], *map(text_in, contents)):
        assert marks_in(text) == set()
