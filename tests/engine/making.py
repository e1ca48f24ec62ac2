"""Small tables and plans, and the scikit-learn recipe that they are checked against."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.validation import SCHEMES, Validation
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import sheet_from_text

YES_NO_CLASSIFIERS = {
    key: one
    for key, one in CLASSIFIERS.items()
    if not (one.objection(False) or one.traits.shortens)
}

PLAIN = {"C": 1.0, "shapes": "straight"}  # under which a regression is scikit-learn's
PLAIN_LOGISTIC = ClassifierSpec("logistic", PLAIN)


def table_of(frame):
    frame = pd.DataFrame(frame)
    return build_table(sheet_from_text(frame.to_csv(index=False), "table.csv"))


def patients(rows=120, classes=2, seed=0, signal=1.0):
    """Numbers and a category, both with empty cells."""
    random = np.random.default_rng(seed)
    outcome = random.permutation(np.arange(rows) % (classes + 1) % classes)
    frame = pd.DataFrame(
        {
            "age": 60 + 9 * (random.normal(size=rows) + 0.6 * signal * outcome),
            "marker": np.exp(random.normal(size=rows) + signal * (outcome == 1)),
            "noise": random.normal(size=rows),
            "ward": np.array(["east", "north", "west"])[
                np.where(
                    random.random(rows) < 0.3 * signal, outcome % 3, random.integers(3, size=rows)
                )
            ],
            "outcome": np.array(["no", "yes", "zeta"])[outcome],
        }
    ).round(5)
    frame.loc[random.random(rows) < 0.08, "marker"] = np.nan
    frame.loc[random.random(rows) < 0.05, "ward"] = np.nan
    return frame


def visits(people=20, each=9, seed=0, signal=0.0):
    """Each patient has one outcome, and a fingerprint that gives the patient away."""
    random = np.random.default_rng(seed)
    ill = np.arange(people) % 2
    own = np.repeat(random.normal(size=(people, 3)) + signal * ill[:, None], each, axis=0)
    frame = pd.DataFrame(own + 0.05 * random.normal(size=own.shape), columns=["a", "b", "c"]).round(
        5
    )
    frame["patient"] = np.repeat([f"P{number:02}" for number in range(people)], each)
    frame["outcome"] = np.repeat(np.array(["no", "yes"])[ill], each)
    return frame


def followed(rows=300, seed=0, signal=1.0, lost=0.15, competing=0.0):
    """Constant hazards a year: 0.08 of a relapse for the average patient, `lost` of leaving."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    hazards = [lost + 0 * x[:, 0], 0.08 * np.exp(signal * (0.8 * x[:, 0] + 0.5 * (x[:, 1] > 0)))]
    times = random.exponential(size=(3, rows)) / np.maximum(
        [*hazards, competing + 0 * x[:, 0]], 1e-9
    )
    status = np.where(times.min(axis=0) > 12, 0, times.argmin(axis=0))
    return pd.DataFrame(
        {
            "marker": x[:, 0].round(4),
            "stage": np.where(x[:, 1] > 0, "late", "early"),
            "noise": x[:, 2].round(4),
            "follow_up_years": times.min(axis=0).clip(max=12).round(3),
            "outcome": np.array(["censored", "relapse", "death"])[status],
        }
    )


def timed_plan(table, *classifiers, horizon=5.0, competing=(), **more):
    timing = Timing("follow_up_years", horizon, competing)
    return with_roles(plan_of(table, *classifiers, **more), positive="relapse", timing=timing)


def plan_of(
    table, *classifiers, group=None, folds=4, repeats=1, scheme="stratified", seed=0, **more
):
    classifiers = tuple(
        ClassifierSpec(each) if isinstance(each, str) else each for each in classifiers
    )
    validation = Validation(SCHEMES[scheme].taking(folds=folds, repeats=repeats), seed=seed)
    return Plan(propose_roles(table, "outcome", group), classifiers, validation, **more)


def recipe(frame, *steps):
    x = frame.drop(columns="outcome")
    numbers = list(x.select_dtypes("number"))
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = ColumnTransformer(
        [
            ("numbers", make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
            (
                "categories",
                make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot),
                [c for c in x if c not in numbers],
            ),
        ]
    )
    *before, model = steps
    named = [(f"step{at}", step) for at, step in enumerate(before)]
    return Pipeline([("columns", columns), *named, ("model", model)]), x


def logistic_penalties(cs):
    """scikit-learn's name for the penalty, which changed in 1.10, and these values of C in it."""
    if hasattr(LogisticRegression(), "alpha"):
        return "alpha", [1 / c for c in cs]
    return "C", list(cs)


def outer_folds(result):
    return [result.splits.fold(*at, result.target.outcome) for at in result.splits.positions()]


def inner_splits(fold):
    return [
        (np.flatnonzero(fold.inner != k), np.flatnonzero(fold.inner == k))
        for k in np.unique(fold.inner)
    ]


def heart(real_tables):
    """Cleveland's complete rows, from which R's values were computed."""
    return (
        pd.read_csv(real_tables / "heart_cleveland.csv")
        .dropna()
        .rename(columns={"disease": "outcome"})
    )


def with_roles(plan, **changes):
    return replace(plan, roles=replace(plan.roles, **changes))
