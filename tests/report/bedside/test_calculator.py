"""The workbook is filled in, LibreOffice works it out, and the risks are the model's."""

import datetime
import io
import shutil
import subprocess
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from clindesk.engine.applying.apply import apply_model
from clindesk.engine.data.curves import Curve
from clindesk.engine.data.missing import MISSING_RULES
from clindesk.engine.data.wording import Wording
from clindesk.engine.results.reporting import Reporting
from clindesk.report.bedside.calculator import calculator_bytes
from clindesk.study.study import shared_model
from clindesk.tables.cleaning.derivations import Bands, Logarithm, Quotient, TimeBetween
from clindesk.tables.cleaning.recipe import DeclareMissing, MergeLevels
from clindesk.text import InputError, set_language
from tests.engine.applying.clinic import patients, run_on, sheet_of

WARDS = ("east", "*", 'A "1"', "1-2")  # to a spreadsheet, a wildcard, quotes and a date
FORMULA = "=1+1"
STEPS = (
    MergeLevels("ward", ("east",), FORMULA),
    DeclareMissing("age", ("999",)),
    Quotient("ratio", "glucose", "age"),
    Logarithm("log ratio", "ratio", "2"),
    Bands("era", "year", (2017, 2019, 2021)),
    MergeLevels("era", ("< 2017", "≥ 2021"), "ends"),
    TimeBetween("stay", "admitted", "left", "weeks"),
)
WORDS = (Wording("era", names={"ends": "early or late"}),)  # of a band that is worked out
CURVES = (Curve("age", knots=4), Curve("glucose", True, 3))
PLAIN = ("age", "glucose", "year", "city", "ward", "smoker")
MODELS = {
    "curves": ("logistic", {"curves": CURVES, "missing": MISSING_RULES["indicator"]}),
    "tuned": ("logistic", {"interactions": (("age", "city"), ("glucose", "smoker"))}),
    "estimates": ("lasso", {"missing": MISSING_RULES["regression"]}),
    "derived": ("logistic", {"predictors": ("age", "log ratio", "era", "stay")}),
    "points": ("points", {}),
    "classes": ("elastic-net", {"outcome": "grade", "positive": "high"}),
}


def clinic(count, seed):
    columns, random = patients(count, seed, visits=2), np.random.default_rng(seed)
    admitted = np.datetime64("2020-01-01") + random.integers(300, size=count)
    severity = np.array(columns["age"]) + random.normal(0, 5, count)
    return columns | {
        "ward": random.choice(WARDS, count).tolist(),
        "smoker": random.integers(2, size=count).tolist(),
        "admitted": list(map(str, admitted)),
        "left": list(map(str, admitted + random.integers(1, 40, count))),
        "grade": np.array(["low", "middle", "high"])[np.digitize(severity, (55, 65))].tolist(),
    }


def newcomers():
    new = clinic(4, 1)
    new["city"][0] = new["smoker"][0] = new["year"][1] = ""
    new["age"][1], new["year"][2], new["ward"][:3] = 999, 2019, WARDS[:3]
    return new


def filled_in(content, values):
    book = openpyxl.load_workbook(io.BytesIO(content))
    for name, cell in book.worksheets[0].iter_rows(max_col=2):
        value = values.get(name.value, "")
        if value == "" or cell.protection.locked:
            continue
        value = FORMULA if value == "east" else value
        if name.value == "smoker":
            value = ("no (0)", "yes (1)")[value]
        is_date = name.value in ("admitted", "left")
        cell.value = datetime.date.fromisoformat(value) if is_date else value
        if isinstance(cell.value, str):
            cell.data_type = "s"
    return book


@pytest.fixture(scope="module")
def models(shared_pool):
    made = {}
    for name, (key, changes) in MODELS.items():
        changes = {"predictors": PLAIN, **changes}
        run = run_on(shared_pool, clinic(300, 0), (key,), STEPS, group="patient", changes=changes)
        made[name] = shared_model(replace(run, reporting=Reporting(words=WORDS)), key)
    return made


@pytest.fixture(scope="module")
def worked_out(models, tmp_path_factory):
    """By case, the recalculated workbook."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder, new = tmp_path_factory.mktemp("calculators"), newcomers()
    rows = [dict(zip(new, row, strict=True)) for row in zip(*new.values(), strict=True)]
    contents = {name: calculator_bytes(shared) for name, shared in models.items()}
    cases = {f"{name} {at}": (name, row) for name in models for at, row in enumerate(rows)}
    for case, change in {
        "usual": {},
        "old": {"age": 140},
        "text": {"age": "sixty"},
        "zero": {"glucose": 0},
        "unlisted": {"city": "Asti"},
    }.items():
        cases[case] = "curves", rows[2] | change
    for case, (name, values) in cases.items():
        filled_in(contents[name], values).save(folder / f"{case}.xlsx")
    (folder / "untouched.xlsx").write_bytes(contents["curves"])
    set_language("it")
    filled_in(calculator_bytes(models["derived"]), rows[2]).save(folder / "italian.xlsx")
    set_language("en")
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    converting = ["--convert-to", "xlsx", "--outdir", folder / "out", *folder.glob("*.xlsx")]
    subprocess.run([*command, *converting], check=True, capture_output=True)
    done = (folder / "out").iterdir()
    return {path.stem: openpyxl.load_workbook(path, data_only=True) for path in done}


def risks(book):
    rows = book.worksheets[0].iter_rows(max_col=2, values_only=True)
    return [value for name, value in rows if str(name).startswith(("Risk of", "Rischio di"))]


def flagged(book):
    rows = book.worksheets[0].iter_rows(max_col=4, values_only=True)
    return [name for name, _, _, check in rows if check]


@pytest.mark.parametrize("name", MODELS)
def test_it_gives_the_models_risks(models, worked_out, name):
    expected = apply_model(models[name], sheet_of(newcomers())).risks
    found = [risks(worked_out[f"{name} {at}"]) for at in range(len(expected))]
    np.testing.assert_allclose(found, expected if name == "classes" else expected[:, 1:], atol=1e-9)


def test_the_italian_one_gives_the_same(worked_out):
    assert risks(worked_out["italian"]) == risks(worked_out["derived 2"])


def test_a_value_out_of_range_is_marked_and_one_that_cannot_be_used_gives_no_risk(worked_out):
    assert flagged(worked_out["usual"]) == []
    assert flagged(worked_out["old"]) == ["age"]
    assert 0 < risks(worked_out["old"])[0] <= 1
    for case, column in (("text", "age"), ("zero", "glucose"), ("unlisted", "city")):
        assert (flagged(worked_out[case]), risks(worked_out[case])) == ([column], [None])


def test_as_it_is_saved_it_is_worked_out_on_opening_and_shows_no_risk(models, worked_out):
    book, model = worked_out["untouched"], models["curves"].model
    assert (risks(book), flagged(book)) == ([None], [])
    [risk] = [row[2] for row in book.worksheets[1].values if row[0] == "Risk"]
    assert risk == pytest.approx(model.risks(np.full((1, len(PLAIN)), np.nan))[0, 1])


def test_categories_drop_down_and_stay_text_and_no_patient_or_macro_is_in_it(models):
    content = calculator_bytes(models["curves"])
    front, back = openpyxl.load_workbook(io.BytesIO(content)).worksheets
    lists = [each for each in front.data_validations.dataValidation if each.type == "list"]
    cells = [[row[0] for row in back[each.formula1.split("!")[1]]] for each in lists]
    assert {FORMULA, *WARDS[1:]} in [
        {cell.value for cell in own if cell.data_type == "s"} for own in cells
    ]
    assert len(lists) == 3
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert not [name for name in archive.namelist() if not name.endswith((".xml", ".rels"))]
        whole = "".join(archive.read(name).decode() for name in archive.namelist())
    assert "not a medical device" in whole
    assert "P00" not in whole
    oldest = max(clinic(300, 0)["age"])
    assert not any(f"{edge}{oldest}{end}" in whole for edge in ">–;" for end in "<)")


def test_it_is_refused_for_a_tree_and_for_a_model_no_better_than_chance(shared_pool):
    columns = patients() | {"disease": ["no", "sì"] * 40}
    run = run_on(shared_pool, columns, ("logistic", "tree"))
    for key, cause in (("tree", "needs a regression"), ("logistic", "chance")):
        with pytest.raises(InputError, match=cause):
            calculator_bytes(shared_model(run, key))
