"""The outputs and roles come from the command line's own options, and the sections from the
contents, so a new one is searched without being listed here."""

import dataclasses
import io
import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from clindesk.cli import main
from clindesk.cli.arguments import parser_for
from clindesk.report.blocks import Confidential, Grid, Paragraph, Section
from clindesk.report.contents import CONTENTS
from clindesk.report.entry import Entry
from clindesk.report.exports.workbook import results_workbook
from clindesk.report.figures.shapes import Plot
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


SITES = {"North": 50, "South": 38, "West": 30, "Tiny": 2}


def write(name, columns):
    Path(name).write_text(csv_text(columns), encoding="utf-8")


def tables_in_json(part):
    """The sizes of the groups that have counts of outcomes, for each table of groups in it."""
    inside = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    groups = [one for one in inside if isinstance(one, dict) and "rows" in one]
    if isinstance(part, dict) and "joined" in part:
        inside, groups = (), [*part["each"].values(), *filter(None, [part["joined"]])]
    if sizes := [g["rows"] for g in groups if g.get("cases", g.get("events")) is not None]:
        yield sizes
    for one in inside:
        yield from tables_in_json(one)


def tables_in_rows(header, rows):
    """Likewise in a grid or sheet, where a group's size stands before its cases."""
    for at in (at for at, name in enumerate(header) if name in ("Cases", "Events")):
        tables = defaultdict(dict)
        for row in rows:
            if any(site in str(row[at - 2]) for site in (*SITES, "other", "rare")):
                tables[row[0] if "Measure" in header else ""][row[at - 2]] = int(row[at - 1])
        yield from (list(table.values()) for table in tables.values())


def tables_in_study(path):
    """Likewise in the workbook, and in the sections of the PDF, the Word file and the terminal."""
    study = load_study(path)
    workbook = results_workbook(View(study.runs[-1], study.runs).assessment)
    for sheet in openpyxl.load_workbook(io.BytesIO(workbook)):
        header, *rows = sheet.values
        yield from tables_in_rows(header, rows)
    for block in (block for section in every_section(path) for block in section.blocks):
        if isinstance(block, Grid):
            yield from tables_in_rows(block.header, block.rows)
        if isinstance(block, Plot) and (sizes := re.findall(r"\(\d+/(\d+)\)", str(block.y.names))):
            yield list(map(int, sizes))


@pytest.mark.parametrize(
    "design",
    [(), ("--time", "months", "--horizon", "24"), ("--models", "none", "--score", "alpha")],
    ids=["classes", "follow-up", "markers"],
)
def test_no_table_of_groups_leaves_a_few_patients_to_be_found_by_subtraction(command, design):
    columns = {name: own for name, own in planted().items() if name not in IDENTIFYING}
    sites = np.random.RandomState(0).permutation(np.repeat([*SITES], [*SITES.values()]))
    write("first.csv", columns | {"site": sites.tolist()})
    searched = 0
    for role in ROLES:
        status, said = compare(command, *design, role, "site", "--json")
        if status == 0 and (tables := list(tables_in_json(json.loads(said)))):
            on_paper = list(tables_in_study(Path("study.clindesk")))
            assert on_paper, role
            for sizes in (*tables, *on_paper):
                assert min(sizes) >= 5 and not 0 < PATIENTS * VISITS - sum(sizes) < 5, role
            searched += 1
    assert searched >= 2


@pytest.mark.parametrize(
    "design",
    [
        ("--subgroup", "site", "--table-one", "ill", "--describe", "site"),
        ("--time", "months", "--horizon", "24", "--curves-by", "site", "--table-one", "site"),
        ("--models", "none", "--score", "alpha"),
    ],
    ids=["classes", "follow-up", "markers"],
)
def test_no_figure_tells_whether_a_case_was_a_tiny_centres_or_the_next_ones(command, design):
    columns = {name: own for name, own in planted().items() if name not in IDENTIFYING}
    sites = np.repeat(["North", "South", "West", "Small", "Tiny"], [48, 38, 25, 6, 3])
    ill = np.array(columns["ill"]) == "yes"
    small = np.flatnonzero(sites == "Small")[0]
    pair = [small, np.flatnonzero((sites == "West") & (ill != ill[small]))[0]]
    outputs = []
    for _ in range(2):
        write("first.csv", columns | {"site": sites.tolist()})
        status, said = compare(command, *design, "--centre", "site", "--json")
        assert status == 0 and "West + (other)" in said
        outputs.append(json.loads(said, parse_float=lambda text: round(float(text), 8)))
        sites[pair] = sites[pair[::-1]]
    assert outputs[0] == outputs[1]


def test_a_tiny_centre_has_no_score_as_a_fold(command):
    columns = {name: own for name, own in planted().items() if name not in IDENTIFYING}
    write("first.csv", columns | {"site": np.repeat([*SITES], [*SITES.values()]).tolist()})
    words = ("--outcome=ill", "--centre=site", "--cv=centre", "--metric=accuracy", "--jobs=1")
    assert command("compare", "first.csv", *words, "--models=logistic", "--save=s.clindesk")[0] == 0
    study = load_study(Path("s.clindesk"))
    workbook = results_workbook(View(study.runs[-1], study.runs).assessment)
    _, *folds = openpyxl.load_workbook(io.BytesIO(workbook))["Folds"].values
    scored = [name for name, fold in zip(sorted(SITES), folds, strict=True) if fold[-1] is not None]
    assert scored == ["North", "South"]


def untidy(seed=0):
    """A table in which every kind of column has cells that only one patient's rows hold."""
    columns, rows = planted(seed), PATIENTS * VISITS
    random = np.random.RandomState(seed)

    def column(usual, *odd):
        cells = [str(each) for each in random.choice(usual, rows)]
        cells[: len(odd) * VISITS] = np.repeat(odd, VISITS).tolist()
        return cells

    numbers = random.normal(40, 5, 50).round(1)
    columns["born"] = [f"{1 + n // VISITS % 12:02}/{1 + n // 24:02}/1931" for n in range(rows)]
    return columns | {
        "ward": column(["Surgery", "Medicine"], "Surgzqery", "Surgeryzq", "Zq Zqb", "zq  zqb"),
        "arm": column(["Standard", "Intensive"], "Standazqd", "Stanzqard"),
        "unit": column(["Cardiozlogy", "Oncology"], "Cardiozqlogy", "Cardiozqogy"),
        "sodium": column(numbers, "see Zq", "[Zq Zqb]", "<91.8273", "91.8273*", "91.8273 Zq"),
        "weight (kg)": column(numbers, "91.8273 lb", "297.346 lb"),
        "mixed": column([*numbers, *["high", "low", "raised", "normal"] * 15], "Zq"),
        "age": column(numbers.round(), "7351.0001", "7351.0001"),
        "note": column([""], "Zq left"),
        "seen": column(["2020-03-14", "2020-05-20"], "1931-05-06", "ask Zq"),
        "ill": ["Zq moved", *columns["ill"][1:]],
    }


def told(said):
    return marks_in(said) | {*re.findall(r"\d\d/\d\d/1931|7351\.", said)}


def test_inspect_quotes_no_patient_unless_asked_to(command):
    write("first.csv", untidy())
    assert len(told(command("inspect", "first.csv", "--show-cells")[1])) > 5
    status, said = command("inspect", "first.csv")
    assert (status, told(said)) == (0, set())
    assert re.search(r"months +number +from 1 to 60,", said) and max(planted()["months"]) == 59


def test_the_json_of_inspect_is_exact_but_for_names_births_and_messages(command):
    carers = [f"Zq{chr(97 + n // 8)} Zqb" for n in range(PATIENTS * VISITS)]
    write("first.csv", untidy() | {"patient": carers})
    shared, exact = (
        json.loads(command("inspect", "first.csv", "--json", *more)[1])
        for more in ((), ("--show-cells",))
    )
    assert len(told(str(exact["findings"]))) > 5 and told(str(shared["findings"])) == set()
    changed = {one["name"]: one for one in shared["columns"] if one not in exact["columns"]}
    born = changed.pop("born")
    assert (born["first"], born["last"]) == ("1931-01-01", "1931-12-31")
    assert changed.keys() <= {*IDENTIFYING, "patient"}
    named = [one for one in shared["columns"] if one["name"] in ("name", "tax", "patient")]
    assert told(str(named)) == set()


@pytest.mark.parametrize("name", ["compare", "update", "apply"])
def test_no_question_quotes_a_patient_and_every_answer_by_row_works(command, name):
    first = untidy()
    words = ["compare", "first.csv", "--outcome", "ill", "--group", "name", *QUICK]
    if name != "compare":
        first["ill"], timing = planted()["ill"], ("--time", "months", "--horizon", "24")
        write("first.csv", first)
        assert command(*words, *timing, "--as-is=all", "--save=study.clindesk")[0] == 0
        second = untidy(1)
        second["arm"][20:26] = ["Zq other"] * 2 + ["Zq third"] * 4
        write("second.csv", second)
        words = [name, "study.clindesk", "second.csv"]
    write("first.csv", first)

    def questions(*answer):
        status, said = command(*words, *answer, "--json")
        assert told(said) == set(), answer
        assert said.startswith("{"), said
        return json.JSONDecoder().raw_decode(said)[0].get("questions", []) if status else []

    answers = [answer for question in questions() for answer in question["answers"]]
    by_row = [answer for answer in answers if "row:" in str(answer)]
    assert by_row
    for answer in by_row:
        assert answer not in [one for left in questions(*answer) for one in left["answers"]]


def test_no_refusal_lists_an_identifying_column(command):
    write("first.csv", untidy())
    assigning = [a for a in actions("compare") if str(a.metavar).startswith("COLUMN=")]
    assert len(assigning) > 8
    for option in (action.option_strings[0] for action in assigning):
        words = ("compare", "first.csv", "--outcome=ill", "--positive=yes", *QUICK)
        for column in ("name", "ward"):
            assert told(command(*words, option, f"{column}=absent")[1]) == set(), option
