"""Marked values are planted in every kind of column and step, and sought in all that is shared."""

import io
import re
import zipfile
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from pypdf import PdfReader

from clindesk.engine.analyses.registry import KINDS, add_diagnostic
from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.matching import Matching
from clindesk.engine.data.personal import is_impersonal
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Reporting, TableOne
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.render.outputs.documents import as_pdf, as_word
from clindesk.render.outputs.pdf import default_paper
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.report.bedside.calculator import calculator_bytes
from clindesk.report.document import build_report
from clindesk.report.exports.workbook import results_workbook
from clindesk.report.view import Length
from clindesk.store import codec
from clindesk.store.files import load_model, model_bytes
from clindesk.store.tags import VOCABULARY
from clindesk.study.study import shared_model
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.cleaning.derivations import Derivation
from tests.engine.applying.clinic import QUICK, patients, run_on, sheet_of, study_of

MARKED = re.compile(r"zq\w*|73\.?51\d*|1931-\d\d", re.IGNORECASE)
ROWS, VISITS = 240, 6  # so one patient's rows are never a small count
LARGEST, LONGEST = 217.351, 73.517


def planted(seed=0):
    """A marked value is one patient's, on all their rows."""
    columns, who = patients(ROWS, seed), np.arange(ROWS) // VISITS
    letters = [f"{chr(97 + n % 26)}{chr(97 + n // 26 + 2 * seed)}" for n in who]

    def own(common, **rare):
        rare = {patient: value for value, patient in rare.items()}
        return [rare.get(patient, cell) for patient, cell in zip(who, common, strict=True)]

    return columns | {
        "patient": [f"Zq{each} Zqb{each}" for each in letters],
        "x1": [f"ZQ-{n}-{seed}" for n in who],
        "x2": (73510000 + 977 * who + seed).tolist(),
        "born": [f"1931-{1 + n % 12:02}-{1 + n % 28:02}" for n in who],
        "notes": [f"seen at home by zq{each} on visit {row}" for row, each in enumerate(letters)],
        "tick": own([""] * ROWS, Zqtick=3),
        "city": own(columns["city"], Zqrare=1, Zqrara=2, Zqgone=3, Zqmerged=4, zqrare=5, Zqout=6),
        "grade": own(np.resize(["low", "mid", "high"], ROWS), Zqcode=7, Zqfirst=8, Zqreal=9),
        "glucose": own(columns["glucose"], **{"ask Zqlab": 10, "7351234": 11, str(LARGEST): 12}),
        "months": own((1 + who * 7 % 40).tolist(), **{str(LONGEST): 14}),
        "status": own(
            np.where(np.equal(columns["disease"], "sì"), "died", "alive"), transplant=15, Zqlost=16
        ),
        "state": own(columns["disease"], Zqstate=13 + seed),
    }


CLEANING = (
    steps.SetKind("x1", "category"),
    steps.KeepRows("patient", "not-in", ("Zqua Zqbua",)),
    steps.KeepRows("x2", "not-in", (str(73510000 + 977 * 21),)),
    steps.KeepRows("born", "not-in", ("1931-11-23",)),
    steps.KeepRows("city", "not-in", ("Zqout",)),
    steps.MergeLevels("patient", ("Zqxa Zqbxa",), "Zqya Zqbya"),
    steps.MergeLevels("city", ("Zqmerged",), "Lodi"),
    steps.DeclareMissing("city", ("Zqgone",)),
    steps.DeclareMissing("glucose", ("7351234", "999")),
    steps.KeepAsCategory("grade", ("Zqreal",)),
    steps.FillEmpty("notes", "Zqfill"),
    steps.NameLevels("grade", (("Zqfirst", "Zqfirst"), ("Zqcode", "unusual")), "Zqfirst"),
    steps.OutcomeByClasses("state", "ill", {"yes": ("sì", "Zqstate"), "no": ("no",)}),
    steps.EditCell(100, "city", "Zqtyped"),
    steps.DropRows((101,)),
    steps.Join(
        sheet_of(
            {"x1": ["ZQ-1-0", "ZQ-1-0", "ZQ-2-0", "ZQ-none"], "lab": ["Zqa", "Zqb", "Zqc", "d"]}
        ),
        *("x1", "x1", "first"),
    ),
    steps.MergeLevels("lab", ("Zqa",), "other"),
)
# These hold no value of a cell.
UNQUOTING = (
    *(steps.SetDecimal, steps.SetDateOrder, steps.KeepSpellings, steps.LabelColumn),
    *(steps.ConvertUnit, steps.OutcomeByCutoff, steps.IncludeRows, Derivation),
)


_USUAL = Roles("ill", "yes", ("age", "glucose", "city", "grade", "tick"), "patient")
ROLES = {
    "grouped": _USUAL,
    "names as a predictor": replace(_USUAL, predictors=("age", "patient"), group=None),
    "centres": replace(_USUAL, predictors=("age", "glucose"), centre="city"),
    "time to event": replace(
        _USUAL, outcome="status", positive="died", timing=Timing("months", 20, ("transplant",))
    ),
}


@pytest.fixture(scope="module", params=ROLES)
def run(request):
    pool, roles = Pool(1), ROLES[request.param]
    made = run_on(
        pool,
        planted(),
        steps=CLEANING,
        outcome="ill",
        roles=roles,
        classifiers=(
            ClassifierSpec("logistic"),
            ClassifierSpec("cox") if roles.timing else ClassifierSpec("tree", {"max_depth": None}),
        ),
        validation=Validation(LeaveOneCentreOut()) if roles.centre else QUICK,
    )
    result = made.result
    for kind in KINDS if roles is _USUAL else ():
        result = add_diagnostic(result, kind, "tree", Job(pool))
    pool.close()
    subgroups = ("city", "x1", "patient", "born")
    reporting = Reporting(subgroups=subgroups, ratios=True, table_one=TableOne(by="grade"))
    reporting = replace(reporting, curves_by=("city", "grade", "glucose", "patient"))
    made = replace(made, result=result, reporting=replace(reporting, references={"city": "Zqrara"}))
    return made.with_external(second_table(made).applied)


def second_table(run):
    shared, matching = shared_model(run, "logistic"), Matching(levels={"city": {"Zqrara": "Lodi"}})
    columns = planted(seed=1)
    columns["city"][-1] = "Zqnew"
    return ScoringOutputs(
        shared, apply_model(shared, sheet_of(columns), matching, run.result), recalibrate=True
    )


def text_in(content):
    if content.startswith(b"%PDF"):
        reader = PdfReader(io.BytesIO(content))
        return " ".join([repr(reader.metadata), *(page.extract_text() for page in reader.pages)])
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = (name for name in archive.namelist() if name.endswith((".xml", ".json")))
        return " ".join(archive.read(name).decode() for name in parts)


def marks_in(text):
    """Long decimals are left aside, where any digits may turn up."""
    return set(MARKED.findall(re.sub(r"\d\.\d{5,}|\"\d+\"(?=[ />])", "", text)))


def test_every_kind_of_step_is_planted_in():
    planted_in = {type(step) for step in CLEANING}
    others = [kind for kind in get_args(steps.Step) if kind not in planted_in]
    assert all(issubclass(kind, UNQUOTING) for kind in others)


def test_a_short_text_is_printed_however_rare_only_if_it_is_a_step_of_a_scale():
    steps_of_scales = ["0", "T1a", "IIb", "IV", "++", "B", "A+"]
    short = [*steps_of_scales, "HIV", "MR", "m.r"]
    assert [text for text in short if is_impersonal(text, distinct=10)] == steps_of_scales
    assert not is_impersonal("T1a", distinct=11)


def test_the_search_finds_them_in_the_study(run):
    assert len(marks_in(repr(codec.encode(study_of(run), VOCABULARY)[0]))) > 100


def test_no_report_holds_one(qapp, run):
    report = build_report(study_of(run), run, Length.WITH_APPENDIX)
    assert marks_in(repr(report)) == set()
    assert {"Forlì", "unusual", "999"} <= set(re.findall(r"\w+", repr(report)))
    assert marks_in(repr(second_table(run).report(True))) == set()
    files = [results_workbook(Assessment(run.result, run.reporting))]
    if run.result.diagnostics:
        files += [render(report, default_paper()).content for render in (as_pdf, as_word)]
    for content in files:
        assert marks_in(text_in(content)) == set()


@pytest.mark.parametrize("run", ["grouped"], indirect=True)
@pytest.mark.parametrize("key", ["logistic", "tree"])
def test_no_model_holds_one_and_its_risks_hold_for_all_others(run, key, tmp_path):
    shared, path = shared_model(run, key), tmp_path / "model"
    with pytest.raises(TypeError, match="Personal"):
        codec.encode(shared, VOCABULARY)
    path.write_bytes(model_bytes(shared, path.name))
    assert marks_in(text_in(path.read_bytes())) == set()
    opened = load_model(path)
    assert LARGEST in shared.cohort.quantiles
    assert not any(LARGEST in array for array in codec.encode(opened, VOCABULARY)[1])

    columns = planted(seed=1)
    later = {name: cells[24 * VISITS :] for name, cells in columns.items()}
    later["city"][0] = "Zqrare"
    exact, exported = (apply_model(each, sheet_of(later)) for each in (shared, opened))
    assert np.array_equal(exact.risks[1:], exported.risks[1:])
    unseen = [flag.rows.tolist() for flag in exported.flags if flag.code == "unseen-level"]
    assert unseen == [[0]]


@pytest.mark.parametrize("run", ["grouped", "time to event"], indirect=True)
def test_no_calculator_or_recalibrated_model_holds_one(run):
    regressions = (shared_model(run, key) for key in run.result.evaluations if key != "tree")
    for shared in (*regressions, second_table(run).updated_model):
        contents = [model_bytes(shared, "model")]
        if shared.model.classifier.traits.has_equation:
            contents.append(calculator_bytes(replace(shared, caveats=())))
        for text in map(text_in, contents):
            assert "Forlì" in text or "Forl\\u00ec" in text
            assert marks_in(text) == set()
