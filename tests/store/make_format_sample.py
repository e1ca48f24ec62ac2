"""Writes the sample files of the current format version, from invented patients.

    python -m tests.store.make_format_sample

Run it when the version is raised. The samples of released versions are never written again.
"""

import json
from dataclasses import replace
from pathlib import Path

from clindesk.engine.analyses.registry import KINDS, add_diagnostic, applies
from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.matching import Matching
from clindesk.engine.data.roles import ExistingScore, Roles
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Answers, Reporting
from clindesk.engine.spec.plan import ClassifierSpec, Options
from clindesk.engine.spec.search_kinds import GRID
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.store.archive import FORMAT_VERSION
from clindesk.store.files import MODEL_SUFFIX, STUDY_SUFFIX, save_model, save_study
from clindesk.store.tags import VOCABULARY
from clindesk.study.study import shared_model
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.readers.read import read_sheet
from tests.engine.applying.clinic import csv_text, patients, run_on, sheet_of, study_of

SAMPLES = Path(__file__).parent / "samples"
STUDY, MODEL = f"study{STUDY_SUFFIX}", f"model{MODEL_SUFFIX}"

_STEPS = (
    steps.SetKind("year", "number"),
    steps.SetDecimal("glucose", "."),
    steps.SetDateOrder("seen", "day-first"),
    steps.DeclareMissing("glucose", ("999",)),
    steps.KeepAsCategory("drug", ("NA",)),
    steps.KeepSpellings("drug"),
    steps.FillEmpty("city", "Altro"),
    steps.MergeLevels("city", ("Lodi",), "Altro"),
    steps.OutcomeByCutoff("age", "elderly", 65.0),
    steps.OutcomeByClasses("disease", "ill", {"ill": ("sì",), "well": ("no",)}),
    steps.KeepRows("age", ">=", bound=35.0),
    steps.IncludeRows((2,)),
    steps.DropRows((12,)),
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
        classifiers=tuple(map(_spec, CLASSIFIERS)),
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
    matching = Matching({"age": "Years"})
    applied = apply_model(shared_model(run, "logistic"), sheet_of(other), matching, result)
    return study_of(three_classes, run.with_external(applied))


def layout():
    """The names that files hold."""
    return {tag: list(stored.fields) for tag, stored in sorted(VOCABULARY.by_tag.items())}


def figures(study, shared, table):
    """Numbers worked out afresh from what was stored, by name."""
    sheet = read_sheet(table)
    found = {"model": apply_model(shared, sheet).risks.ravel().tolist()}
    for number, run in enumerate(study.runs):
        assessment = Assessment(run.result, run.reporting)
        for key in run.result.competitors:
            estimates = [assessment.estimate(key, name) for name in ("auc", "accuracy", "brier")]
            found[f"{number} {key} estimates"] = [v for e in estimates for v in vars(e).values()]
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
        study = _study(pool)
    finally:
        pool.close()
    shared = shared_model(study.runs[-1], "logistic")
    save_study(study, folder / STUDY)
    save_model(shared, folder / MODEL)
    (folder / "new.csv").write_text(csv_text(_patients(14, 2, "R")), "utf-8", newline="")
    expected = figures(study, shared, folder / "new.csv")
    for name, content in (("expected.json", expected), ("layout.json", layout())):
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        (folder / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    write_samples(SAMPLES / f"version-{FORMAT_VERSION}")
