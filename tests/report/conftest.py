from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.resampling.holdout import Holdout
from clindesk.engine.resampling.k_fold import KFold, StratifiedKFold
from clindesk.engine.resampling.leave_one_out import LeaveOneOut
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec, Options, Plan
from clindesk.engine.spec.search_kinds import GRID
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.study.study import Run
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.read import sheet_from_text


def table_text(patients=120, visits=1, classes=2, signal=1.5, extra=None, noise=0):
    """Age and the marker carry the signal. The first row has no outcome and the second no age."""
    random = np.random.RandomState(3)
    age, existing = random.randint(30, 90, patients), random.randn(patients)
    liability = signal * ((age - 60) / 17 + existing) + random.randn(patients)
    outcome = liability.argsort().argsort() * classes // patients
    columns = {
        "patient": [f"P{number:04}" for number in range(patients)],
        "age": age,
        "marker": existing.round(4),
        "ward": random.choice(["east", "<b>{0}</b>", "=1+1"], patients),
        **{f"gene {number}": random.randn(patients).round(3) for number in range(noise)},
        "state": np.array(["well", "ill", "worse"])[outcome],
    }
    if extra:
        columns[extra] = (
            outcome * 10 + random.rand(patients) if extra == "grade" else random.rand(patients)
        ).round(3)
    rows = [[str(cell) for cell in row] for row in zip(*columns.values(), strict=True)]
    rows = [list(row) for row in rows for _ in range(visits)]
    rows[0][list(columns).index("state")] = rows[1][1] = ""
    return "\n".join(",".join(row) for row in [list(columns), *rows])


_BOTH = (ClassifierSpec("logistic"), ClassifierSpec("tree"))
_FOLDS = Validation(StratifiedKFold(folds=4))
_GROUPED = {"group": "patient"}
_SCORES = {"existing_scores": (ExistingScore("marker"), ExistingScore("age", low_is_risk=True))}

# How the table, the roles and the plan differ from the usual.
CASES = {
    "usual": ({}, {}, {}),
    "scores": ({}, _SCORES, {}),
    "noise": ({"signal": 0}, {}, {}),
    "leak": ({"extra": "grade"}, {}, {}),
    "follow-up": ({"extra": "futime"}, {}, {}),
    "ungrouped": ({"patients": 40, "visits": 3}, {}, {}),
    "grouped": ({"patients": 40, "visits": 3}, _GROUPED, {}),
    "few patients": ({"patients": 16, "visits": 3}, _GROUPED, {}),
    "classes": ({"classes": 3}, _SCORES, {}),
    "one repeat": ({}, _SCORES, {"validation": Validation(KFold(4, 1))}),
    "hold-out": (
        {},
        {},
        {
            "validation": Validation(Holdout(test_share=0.4), seed=7),
            "classifiers": (
                ClassifierSpec("logistic", space={"C": (0.1, 1.0)}),
                ClassifierSpec("tree", {"max_depth": None}),
            ),
            "search": GRID,
            "permutations": 19,
        },
    ),
    "leave-one-out": (
        {"patients": 30},
        {},
        {"validation": Validation(LeaveOneOut()), "classifiers": _BOTH[:1]},
    ),
    "wide": (
        {"patients": 40, "noise": 200},
        {},
        {"options": Options(5, 3, True), "metric": "accuracy", "classifiers": _BOTH[:1]},
    ),
}


@pytest.fixture(scope="session")
def run_of():
    """The run of one of `CASES`, reported with these fields."""
    pool = Pool(1)

    @cache
    def finished(case):
        table_changes, role_changes, plan_changes = CASES[case]
        sheet = sheet_from_text(table_text(**table_changes), "my ward.csv")
        table = build_table(sheet)
        roles = replace(propose_roles(table, "state"), positive="ill", **role_changes)
        plan = replace(Plan(roles, _BOTH, _FOLDS), **plan_changes)
        return Run(sheet, Recipe(), run(table, plan, Job(pool)))

    yield lambda case, **reporting: replace(finished(case), reporting=Reporting(**reporting))
    pool.close()


@pytest.fixture(scope="session")
def assessed(run_of):
    return lambda case, **reporting: Assessment(run_of(case).result, Reporting(**reporting))


@pytest.fixture(params=CASES)
def case(request):
    return request.param
