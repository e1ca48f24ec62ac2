from dataclasses import replace

import pytest

from clindesk.engine.run import run
from clindesk.jobs.job import Job
from clindesk.study.state import StudyState
from clindesk.study.study import Study
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.read import sheet_from_text
from tests.engine.making import patients, plan_of


@pytest.fixture(scope="session")
def study():
    """Three classes, set up and not yet run."""
    sheet = sheet_from_text(patients(90, classes=3).to_csv(index=False), "ward.csv")
    table = build_table(sheet)
    return Study(sheet, Recipe(), table, plan_of(table, "logistic", "tree"))


@pytest.fixture(scope="session")
def result(study, shared_pool):
    return run(study.table, study.plan, Job(shared_pool))


@pytest.fixture
def other_result(result):
    """As if run with another seed."""
    validation = replace(result.plan.validation, seed=1)
    return replace(result, plan=replace(result.plan, validation=validation))


@pytest.fixture
def opened(study):
    return StudyState(study, saved=study)


@pytest.fixture
def compared(opened, result):
    return opened.with_result(opened.study, result)
