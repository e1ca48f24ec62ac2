import pickle

import numpy as np
import pytest

from clindesk.engine.data.roles import Roles
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.tables.table import Column, Table

WARDS = ("east", "north", "south", "<b>{0}</b>")


class InProcess(Pool):
    """Runs tasks where it stands, which spares each test a worker's start."""

    def _answers(self, context, tasks, cancel, on_progress):
        _, (_language, received) = pickle.loads(context)
        return ((task, task.function(received, *task.arguments)) for task in tasks)


def simulated(patients=120, visits=1, classes=2, signal=1.0, missing=False, extra=0):
    """Age matters most, then the ward; the marker and any extra columns are noise."""
    random = np.random.RandomState(1)
    code = np.arange(patients).repeat(visits)
    age = random.randint(30, 90, patients).astype(float)
    ward = random.choice(4, patients, p=[0.2, 0.4, 0.2, 0.2]).astype(float)
    liability = signal * ((age - 60) / 10 + 1.5 * (ward == 2)) + random.randn(patients)
    outcome = liability.argsort().argsort() * classes // patients
    if missing:
        age[::9], ward[::11] = np.nan, np.nan
    columns = (
        Column("age", "number", age[code], unit="years"),
        Column("ward", "category", ward[code], WARDS),
        Column("marker", "number", (0.003 * random.rand(len(code))).round(6)),
        *(Column(f"gene {at}", "number", random.randn(len(code))) for at in range(extra)),
        Column("patient", "number", code.astype(float)),
        Column(
            "state", "category", outcome[code].astype(float), ("well", "ill", "worse")[:classes]
        ),
    )
    rows = np.arange(1, len(code) + 1)
    return Table("simulated", columns, rows, rows, len(code))


@pytest.fixture(scope="session")
def job():
    return Job(InProcess(1))


@pytest.fixture(scope="session")
def result_of(job):
    def result(*classifiers, table=None, validation=None, **plan):
        table = simulated(**(table or {}))
        group = "patient" if len(table) > table.column("patient").values.max() + 1 else None
        roles = Roles("state", "ill", tuple(column.name for column in table.columns[:-2]), group)
        classifiers = tuple(
            ClassifierSpec(each) if isinstance(each, str) else each for each in classifiers
        )
        validation = validation or Validation(StratifiedKFold(folds=4, repeats=1))
        return run(table, Plan(roles, classifiers, validation, **plan), job)

    return result
