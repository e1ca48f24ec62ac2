import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.missing import MISSING_RULES
from clindesk.engine.features.preparation import learn_preparation
from clindesk.engine.run import run
from clindesk.text import InputError
from tests.engine.making import PLAIN_LOGISTIC, patients, plan_of, table_of, with_roles


def fitted(job, frame, rule):
    table = table_of(frame)
    return run(table, with_roles(plan_of(table, PLAIN_LOGISTIC), missing=MISSING_RULES[rule]), job)


def final_risks(result):
    return result.evaluations["logistic"].final.risks(result.dataset.x)[:, 1]


def test_indicators_equal_scikit_learns(job):
    frame = patients().drop(columns="ward")
    x = SimpleImputer(strategy="median", add_indicator=True).fit_transform(frame.iloc[:, :3])
    x[:, :3] = StandardScaler().fit_transform(x[:, :3])
    expected = LogisticRegression(tol=1e-10).fit(x, frame.outcome).predict_proba(x)[:, 1]
    assert final_risks(fitted(job, frame, "indicator")) == pytest.approx(expected, abs=1e-6)


def test_complete_cases_equal_a_table_without_the_others(job):
    frame = patients()
    result = fitted(job, frame, "complete")
    assert result.dataset.rows.tolist() == frame.dropna().index.tolist()
    assert final_risks(result) == pytest.approx(final_risks(fitted(job, frame.dropna(), "median")))


def test_complete_cases_are_refused_when_they_lose_a_class(job):
    frame = patients()
    frame.loc[frame.outcome == "yes", "marker"] = np.nan
    with pytest.raises(InputError):
        fitted(job, frame, "complete")


def test_regression_imputation_is_a_ridge_regression_on_the_known_rows():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 3))
    x[:, 0] = 50 + 8 * x[:, 1] + random.normal(size=200)
    x[:30, 0] = np.nan
    predictors = tuple(map(Predictor, "abc"))
    filled = learn_preparation(x, predictors, MISSING_RULES["regression"]).filled(x)
    inputs = StandardScaler().fit(x[30:, 1:]).transform(x[:, 1:])
    expected = Ridge(5).fit(inputs[30:], x[30:, 0]).predict(inputs[:30])
    assert filled[:30, 0] == pytest.approx(expected.clip(np.nanmin(x[:, 0]), np.nanmax(x[:, 0])))
    assert np.array_equal(filled[30:], x[30:])


def test_regression_imputation_gives_categories_and_answers_that_exist(job):
    size = np.linspace(0, 1, 90)
    frame = pd.DataFrame({"size": size, "large": (size > 0.5) * 1, "outcome": ["no", "yes"] * 45})
    frame["stage"] = np.where(size > 0.5, "late", "early")
    prepared = fitted(job, frame, "regression").evaluations["logistic"].final.preparation
    x = np.array([[0.02, np.nan, 0], [0.98, np.nan, 1], [0.02, 0, np.nan], [0.98, 1, np.nan]])
    assert prepared.filled(x)[:, 1:].tolist() == [[0, 0], [1, 1], [0, 0], [1, 1]]
