"""Writes the sample files of the current format version, from invented patients.

    python -m tests.store.make_format_sample

Run it when the version is raised. The samples of released versions are never written again.
"""

import json
from dataclasses import replace
from pathlib import Path

from clindesk.engine.analyses.added_value import add_reduced
from clindesk.engine.analyses.registry import KINDS, add_diagnostic, applies
from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.matching import Matching, Rows
from clindesk.engine.applying.origin import Published
from clindesk.engine.applying.published.building import published_model
from clindesk.engine.data.curves import Curve
from clindesk.engine.data.missing import MISSING_RULES
from clindesk.engine.data.roles import ExistingScore, Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.data.wording import Wording
from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.resampling.holdout import Holdout
from clindesk.engine.resampling.k_fold import KFold
from clindesk.engine.resampling.later import LaterPatients
from clindesk.engine.resampling.leave_one_out import LeaveOneOut
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Answers, Reporting, TableOne
from clindesk.engine.spec.plan import ClassifierSpec, Options
from clindesk.engine.spec.search_kinds import GRID
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.store.archive import FORMAT_VERSION
from clindesk.store.files import (
    MODEL_SUFFIX,
    STUDY_SUFFIX,
    load_either,
    load_model,
    load_study,
    save_model,
    save_study,
)
from clindesk.store.tags import VOCABULARY
from clindesk.study.applying import ModelStudy, OtherTable, apply_to
from clindesk.study.study import shared_model
from clindesk.tables.build import build_table
from clindesk.tables.cleaning import dated_outcome, derivations
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.readers.read import read_sheet
from clindesk.tables.sheet import Origin, ReadOptions
from tests.engine.applying.clinic import csv_text, patients, run_on, sheet_of, study_of
from tests.engine.making import YES_NO_CLASSIFIERS

SAMPLES = Path(__file__).parent / "samples"
STUDY, MODEL = f"study{STUDY_SUFFIX}", f"model{MODEL_SUFFIX}"
PAPER = f"paper{STUDY_SUFFIX}"  # from version 2 on
TRIED = f"tried{STUDY_SUFFIX}"  # from version 3 on

_STEPS = (
    steps.SetKind("year", "number"),
    steps.SetDecimal("glucose", "."),
    steps.SetDateOrder("seen", "day-first"),
    steps.DeclareMissing("glucose", ("999",)),
    steps.KeepAsCategory("drug", ("NA",)),
    steps.KeepSpellings("drug"),
    steps.FillEmpty("city", "Altro"),
    steps.ConvertUnit("age", 12.0, below=0.5),
    steps.MergeLevels("city", ("Lodi",), "Altro"),
    steps.OutcomeByCutoff("age", "elderly", 65.0),
    steps.OutcomeByClasses("disease", "ill", {"ill": ("sì",), "well": ("no",)}),
    steps.KeepRows("age", ">=", bound=35.0),
    steps.IncludeRows((2,)),
    steps.DropRows((12,)),
)
_DERIVING = (
    steps.EditCell(3, "age", 61.5),
    steps.Join(
        sheet_of({"months": [1, 8, 8], "ward": ["A", "B", "C"]}), "months", "months", "first"
    ),
    steps.NameLevels("drug", (("DA", "treated"), ("NA", "untreated")), "untreated"),
    steps.LabelColumn("age", "Età", "years"),
    derivations.Logarithm("log age", "age"),
    derivations.Bands("age band", "age", (55.0, 65.0)),
    derivations.Quotient("ratio", "glucose", "age"),
    derivations.Subtraction("born", "year", "age"),
    derivations.TimeBetween("wait", "referred", "seen", "days"),
    dated_outcome.DatedStatus("end", "seen", ("operated",), (), ("censored", "operated")),
    dated_outcome.DatedTime("days", "seen", ("operated",), (), "referred"),
)
_SPACES = {
    "logistic": {"C": (0.1, 1.0), "select": (2, None)},
    "tree": {"max_depth": (2, None)},
    "svm-rbf": {"gamma": ("scale", 0.1)},
}


def _patients(count, seed, prefix):
    columns = patients(count, seed, prefix, visits=2)
    columns["glucose"][5], columns["glucose"][6] = 999, "clotted"
    columns["seen"] = [f"{row % 28 + 1:02}/03/2020" for row in range(count)]
    columns["referred"] = [f"{row % 28 + 1:02}/01/2020" for row in range(count)]
    columns["operated"] = [f"{row % 28 + 1:02}/02/2020" * (row % 2) for row in range(count)]
    columns["months"] = [row * 7 % 40 + 1 for row in range(count)]
    columns["status"] = [
        "relapse" if ill == "sì" else ("alive", "died")[row % 4 == 0]
        for row, ill in enumerate(columns["disease"])
    ]
    columns["drug"] = [("NA", "DA")[row % 3 == 0] for row in range(count)]
    return columns


def _spec(key):
    settings = {"n_estimators": 12} if key in ("forest", "boosting") else {}
    return ClassifierSpec(key, settings, _SPACES.get(key, {}))


def _study(pool):
    columns = _patients(72, 0, "P")
    three_classes = run_on(
        pool,
        columns,
        ("logistic", "svm-linear"),
        _STEPS,
        roles=Roles("city", "Forlì", ("age", "glucose", "year", "disease")),
        options=Options(pca=2, balance=True),
    )
    predictors = ("age", "glucose", "year", "city", "drug")
    run = run_on(
        pool,
        columns,
        steps=_STEPS,
        roles=Roles("ill", "ill", predictors, "patient", (ExistingScore("glucose"),)),
        classifiers=tuple(map(_spec, YES_NO_CLASSIFIERS)),
        search=GRID,
        permutations=9,
    )
    result = run.result
    for kind in KINDS:
        for key in ("tree", "forest") if kind == "inside" else ("logistic",):
            assert applies(kind, key)
            result = add_diagnostic(result, kind, key, Job(pool))
    reporting = Reporting(
        "logistic", "youden", subgroups=("city",), answers=Answers(True), title="Età <b>"
    )
    run = replace(run, result=result, reporting=reporting)
    other = _patients(40, 1, "Q")
    other["city"][0], other["Years"] = "Asti", other.pop("age")
    matching = Matching({"age": "Years"}, only=(steps.KeepRows("Years", ">", bound=30),))
    applied = apply_model(shared_model(run, "logistic"), sheet_of(other), matching, result)
    return study_of(three_classes, run.with_external(applied))


def _paper(pool):
    """A run for each scheme, with curves, imputation, added value and follow-up."""
    columns, cleaning = _patients(72, 0, "P"), (*_STEPS[2:6], *_DERIVING)
    curves = (Curve("age", knots=3), Curve("ratio", log=True))
    roles = Roles("disease", "sì", ("age", "ratio", "drug"), curves=curves)
    roles = replace(roles, interactions=(("age", "drug"),))
    timed = Roles("status", "relapse", ("log age", "drug"), timing=Timing("months", 24, ("died",)))
    score = ExistingScore("glucose", cutoff=126.0)
    runs = [
        run_on(pool, columns, keys, cleaning, roles=own, validation=Validation(scheme))
        for keys, own, scheme in (
            (("logistic",), replace(roles, missing=MISSING_RULES["indicator"]), LeaveOneOut()),
            (("logistic",), replace(roles, missing=MISSING_RULES["regression"]), Holdout()),
            (("logistic",), replace(roles, centre="city"), LeaveOneCentreOut()),
            (("lasso", "short", "points"), replace(roles, date="year"), LaterPatients("2021")),
            (("cox", "tree"), replace(timed, existing_scores=(score,)), KFold(3, 1)),
        )
    ]
    last = runs.pop()
    markers = replace(roles, existing_scores=(score, ExistingScore("age band")))
    alone = run_on(pool, columns, (), cleaning, roles=markers)
    runs.append(replace(alone, reporting=Reporting(cutoffs={"glucose": (100.0, 140.0)})))
    result = add_reduced(last.result, "cox", ("drug",), Job(pool))
    reporting = Reporting(
        table_one=TableOne(p_values=True), ratios=True, ratio_units={"age": 10}, coefficients=True
    )
    reporting = replace(reporting, name="main", words=(Wording("age", "Age", "years"),))
    last = replace(last, result=result, reporting=reporting)
    applied = apply_model(shared_model(last, "cox"), sheet_of(_patients(40, 1, "Q")))
    study = study_of(*runs, last.with_external(applied))
    origin = Origin("training.csv", ReadOptions(), "0" * 64)
    return replace(study, sheet=replace(study.sheet, origin=origin))


def _recalibrated(pool):
    """By name: a published equation and a tree, updated on a table where their risks are off."""
    columns = _patients(120, 3, "S")
    published = Published("Rossi", "-3 + 0.1*age + 0.2*(year > 2019)", "disease", "sì")
    tree = run_on(pool, patients(), ("tree",))
    models = {
        "typed": published_model(published, build_table(sheet_of(columns))),
        "updated": shared_model(tree, "tree"),
    }
    for name, shared in models.items():
        yield name, ScoringOutputs(shared, apply_model(shared, sheet_of(columns))).update.shared


def _tried(shared):
    """A model on a table of its user's, with answers and conditions."""
    columns = _patients(60, 4, "T")
    columns["Months"] = [round(12 * age) for age in columns.pop("age")]
    sheet, converted = sheet_of(columns), (steps.ConvertUnit("age", 1 / 12),)
    only = (steps.KeepRows("year", ">", bound=2016),)
    matching = Matching({"age": "Months"}, {}, Rows.ALL, only, ("city",), answers=converted)
    return ModelStudy(shared, OtherTable(sheet, build_table(sheet), matching=matching))


def layout():
    """The names that files hold."""
    return {tag: list(stored.fields) for tag, stored in sorted(VOCABULARY.by_tag.items())}


def figures(folder):
    """Numbers worked out afresh from what was stored, by name."""
    sheet = read_sheet(folder / "new.csv")
    found = _study_figures(load_study(folder / STUDY), sheet)
    for path in folder.glob(f"*{MODEL_SUFFIX}"):
        as_written = Matching(as_is=("all",))  # a mend of the table is no change in the model
        found[path.stem] = apply_model(load_model(path), sheet, as_written).risks.ravel().tolist()
    if (folder / TRIED).exists():
        tried = load_either(folder / TRIED)
        found["tried"] = apply_to(tried.shared, None, tried.other).risks.ravel().tolist()
    if (folder / PAPER).exists():
        more = _study_figures(load_study(folder / PAPER), sheet)
        found |= {f"paper {name}": values for name, values in more.items()}
    return found


def _study_figures(study, sheet):
    found = {}
    for number, run in enumerate(study.runs):
        assessment = Assessment(run.result, run.reporting)
        for key in run.result.competitors:
            estimates = [assessment.estimate(key, name) for name in ("auc", "accuracy", "brier")]
            found[f"{number} {key} estimates"] = [v for e in estimates for v in vars(e).values()]
        for marker in run.result.panel.markers if run.result.plan.markers_only else ():
            counts = [n for each in marker.cutoffs() for n in (each.cells.tp, each.cells.fp)]
            found[f"{number} {marker.score.key}"] = [marker.auc.value, *counts]
        for key in run.result.evaluations:
            risks = apply_model(shared_model(run, key), sheet).risks
            found[f"{number} {key} risks"] = risks.ravel().tolist()
        for key, test in run.result.permutations.items():
            found[f"{number} {key} p"] = [test.p]
    return found


def write_samples(folder):
    folder.mkdir(parents=True, exist_ok=True)
    pool = Pool(1)
    try:
        study, paper = _study(pool), _paper(pool)
        for name, updated in _recalibrated(pool):
            save_model(updated, folder / f"{name}{MODEL_SUFFIX}")
    finally:
        pool.close()
    shared = shared_model(study.runs[-1], "logistic")
    save_study(study, folder / STUDY)
    save_model(shared, folder / MODEL)
    save_study(paper, folder / PAPER)
    save_study(_tried(load_model(folder / f"typed{MODEL_SUFFIX}")), folder / TRIED)
    (folder / "new.csv").write_text(csv_text(_patients(14, 2, "R")), "utf-8", newline="")
    expected = figures(folder)
    for name, content in (("expected.json", expected), ("layout.json", layout())):
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        (folder / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    write_samples(SAMPLES / f"version-{FORMAT_VERSION}")
