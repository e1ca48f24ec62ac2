"""Invented patients, and quick runs on them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.store.files import save_model
from clindesk.study.applying import apply_to, saved_model
from clindesk.study.study import Run, Study, shared_model
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.export import csv_bytes
from clindesk.tables.readers.read import sheet_from_text

QUICK = Validation(StratifiedKFold(folds=3, repeats=1))
CITIES = ("Cantù", "Forlì", "Lodi")


def patients(count=80, seed=0, prefix="P", visits=1):
    """Columns by name."""
    random = np.random.RandomState(seed)
    age, glucose = random.normal(60, 10, count).round(1), random.normal(110, 20, count).round(1)
    city = random.randint(3, size=count)
    score = (age - 60) / 8 + (glucose - 110) / 25 + (city == 1) + random.logistic(size=count)
    return {
        "patient": [f"{prefix}{number // visits:04}" for number in range(count)],
        "age": age.tolist(),
        "glucose": ["" if row % 17 == 3 else value for row, value in enumerate(glucose.tolist())],
        "year": random.randint(2015, 2024, count).tolist(),
        "city": [CITIES[at] for at in city],
        "disease": ["sì" if value > 0.3 else "no" for value in score],
    }


def csv_text(columns):
    return csv_bytes(list(columns), zip(*columns.values(), strict=True)).decode()


def sheet_of(columns, name="second.csv"):
    return sheet_from_text(csv_text(columns), name)


def without(columns, *names):
    return {name: cells for name, cells in columns.items() if name not in names}


def run_on(
    pool, columns, keys=("logistic",), steps=(), outcome="disease", group=None, changes=None, **plan
):
    """`changes` are to the roles."""
    sheet, recipe = sheet_of(columns, "training.csv"), Recipe(steps=steps)
    table = build_table(sheet, recipe)
    settings = {
        "roles": replace(propose_roles(table, outcome, group), **changes or {}),
        "classifiers": tuple(map(ClassifierSpec, keys)),
        "validation": QUICK,
    }
    return Run(sheet, recipe, run(table, Plan(**settings | plan), Job(pool)))


def study_of(*runs):
    last = runs[-1]
    return Study(last.sheet, last.recipe, last.result.table, last.result.plan, runs)


def ward(rows, seed):
    random = np.random.RandomState(seed)
    frame = pd.DataFrame(
        {
            "glucose": random.lognormal(4.75, 0.2, rows).round(2),
            "weight": random.normal(75, 9, rows).round(2),
            "smoker": random.randint(2, size=rows),
            "sex": random.choice(["female", "male"], rows),
        }
    )
    score = (frame.glucose - 120) / 20 + frame.weight / 12 + frame.smoker + (frame.sex == "male")
    return frame.assign(disease=np.where(score + random.logistic(size=rows) > 7.5, "yes", "no"))


def save_ward_model(path):
    pool = Pool(1)
    save_model(shared_model(run_on(pool, ward(300, 0).to_dict("list")), "logistic"), path)
    pool.close()
    return path


def apply_saved(saved, name, other, model=None):
    shared, own_run = saved_model(saved, name, model)
    return shared, apply_to(shared, own_run, other)
