"""A table from several hospitals over seven years, and plans that split it by either."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.resampling.later import LaterPatients
from clindesk.engine.resampling.validation import Validation
from tests.engine.making import plan_of


def hospitals(sizes=(100,) * 6, seed=0, later_shift=0.0):
    """`later_shift` is added to the log odds from 2020 on."""
    random, rows = np.random.default_rng(seed), sum(sizes)
    centre = np.repeat(np.arange(len(sizes)), sizes)
    admitted = (np.datetime64("2015-01-01") + random.integers(7 * 365, size=rows)).astype(str)
    age, marker, male = *random.normal(size=(2, rows)), random.random(rows) < 0.5
    odds = -1 + 0.8 * age + marker + 0.4 * male + random.normal(0, 0.3, len(sizes))[centre]
    ill = random.random(rows) < expit(odds + later_shift * (admitted >= "2020"))
    return pd.DataFrame(
        {
            "hospital": [f"H{number + 1}" for number in centre],
            "admitted": admitted,
            "age": (60 + 10 * age).round(1),
            "marker": marker.round(3),
            "sex": np.where(male, "male", "female"),
            "outcome": np.where(ill, "yes", "no"),
        }
    )


def _plan(table, scheme, classifiers, group, **role):
    plan = plan_of(table, *(classifiers or ["logistic"]), group=group)
    predictors = tuple(name for name in plan.roles.predictors if name not in role.values())
    roles = replace(plan.roles, predictors=predictors, **role)
    return replace(plan, roles=roles, validation=Validation(scheme))


def by_centre(table, *classifiers, group=None):
    return _plan(table, LeaveOneCentreOut(), classifiers, group, centre="hospital")


def by_date(table, *classifiers, group=None, split_at="2020"):
    return _plan(table, LaterPatients(split_at), classifiers, group, date="admitted")
