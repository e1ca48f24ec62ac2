"""Models read back in the table's own terms must say what the models do."""

import re

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from clindesk.engine.analyses.interpretation import effects, impurity_importance
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.spec.plan import ClassifierSpec, Options
from clindesk.report.blocks import Bullets
from clindesk.report.figures.shapes import Tree
from clindesk.report.figures.tree import MOST_LEAVES
from clindesk.report.sections.model.tree import tree_path, tree_rules, tree_section
from tests.engine.making import logistic_penalties

DEEP = ClassifierSpec("tree", {"max_depth": None, "min_samples_leaf": 1})
SIGNS = {"<": np.less, "≤": np.less_equal, ">": np.greater, "≥": np.greater_equal}


def holds(condition, model, x):
    """Reads a condition as a person would."""
    at, predictor = next((i, p) for i, p in enumerate(model.predictors) if p.name in condition)
    values = x[:, at]
    before, after = condition.removesuffix(" years").split(predictor.name)
    if predictor.levels:
        named = re.split(", | or ", after.removeprefix(" = ").removeprefix(" is not "))
        among = np.isin(values, [predictor.levels.index(name) for name in named])
        return among if after.startswith(" = ") else ~among
    sign, limit = after.split()
    met = SIGNS[sign](values, float(limit))
    if before:
        limit, sign = before.split()
        met &= SIGNS[sign](float(limit), values)
    return met


@pytest.mark.parametrize("classes", [2, 3])
def test_rules_reproduce_the_trees_risks_even_on_a_threshold(result_of, classes):
    result = result_of(DEEP, table={"patients": 300, "classes": classes, "missing": True})
    model, random = result.evaluations["tree"].final, np.random.RandomState(0)
    new = np.column_stack(
        [
            random.randint(60, 180, 5000) / 2,
            random.randint(0, 4, 5000),
            (random.randint(0, 6000, 5000) / 2e6).round(7),
        ]
    )
    x = np.vstack([new, result.dataset.x])
    filled = np.where(np.isnan(x), model.preparation.fill, x)
    risks, matches = np.zeros((len(x), classes)), np.zeros(len(x))
    for rule in tree_rules(model):
        assert len(rule.conditions) <= 3
        met = np.all([holds(each, model, filled) for each in rule.conditions], axis=0)
        risks[met] = model.arrays["shares"][rule.leaf]
        matches += met
    assert (matches == 1).all()
    assert risks == pytest.approx(model.risks(x))
    for row in new[:40]:
        assert all(holds(step, model, row[None]) for step in tree_path(model, row))


def test_a_path_owns_up_to_missing_and_unseen_values(result_of):
    model = result_of(DEEP, table={"signal": 3}).evaluations["tree"].final
    assert re.fullmatch(r"age is empty.* 53 years", tree_path(model, [np.nan, 0, 0])[0])
    steps = [step for age in range(30, 90) for step in tree_path(model, [age, -1, 0.001])]
    wards = [step for step in steps if "ward" in step]
    assert wards
    assert all(step.startswith("ward is not") for step in wards)


def test_thresholds_follow_the_languages_decimal_mark(result_of, monkeypatch):
    rules = tree_rules(model := result_of(DEEP).evaluations["tree"].final)
    monkeypatch.setattr("clindesk.report.figures.tree.decimal_mark", lambda: ",")
    assert any("0.00" in each for rule in rules for each in rule.conditions)
    assert not any("." in each for rule in tree_rules(model) for each in rule.conditions)


def test_a_huge_tree_is_cut_to_its_largest_groups(result_of):
    result = result_of(DEEP, table={"patients": 2000, "signal": 0})
    assert len(tree_rules(result.evaluations["tree"].final)) > 500
    blocks = {type(block): block for block in tree_section(Assessment(result)).blocks}

    def leaves(node):
        return [leaf for child in node.children for leaf in leaves(child)] or [node]

    shown = leaves(blocks[Tree].root)
    assert len(shown) == MOST_LEAVES
    assert sum(int(leaf.lines[1].split()[0]) for leaf in shown) == 2000
    assert len(blocks[Bullets].items) == 16


@pytest.mark.parametrize("classes", [2, 3])
def test_odds_ratios_equal_an_unscaled_fit(result_of, classes):
    result = result_of(
        ClassifierSpec("logistic", {"C": 1e6, "shapes": "straight"}),
        table={"patients": 400, "classes": classes},
    )
    x = result.dataset.x
    raw = np.column_stack([x[:, 0] / 10, x[:, [1]] == [0, 2, 3], x[:, 2] / 0.001])
    name, (none,) = logistic_penalties([np.inf])
    fit = LogisticRegression(**{name: none}, solver="newton-cg", tol=1e-10, max_iter=1000)
    weights = fit.fit(raw, result.target.outcome).coef_
    expected = weights[0] if classes == 2 else weights[1] - weights[0]
    found = effects(result.evaluations["logistic"].final, result.dataset)
    assert [each.step for each in found] == [10, 1, 1, 1, 0.001]
    assert [each.log_odds[1] - each.log_odds[0] for each in found] == pytest.approx(
        expected, abs=1e-3
    )


def test_odds_ratios_after_pca_are_what_the_model_does(result_of):
    result = result_of("logistic", table={"extra": 3}, options=Options(select=4, pca=2))
    model = result.evaluations["logistic"].final
    found = effects(model, result.dataset)
    assert len({each.predictor for each in found}) == 4
    for effect in found:
        x = np.tile(model.preparation.fill, (2, 1))
        at = effect.predictor
        x[1, at] = x[0, at] + effect.step if effect.level < 0 else effect.level
        before, after = np.diff(np.log(model.risks(x)))[:, 0]
        assert np.diff(effect.log_odds)[0] == pytest.approx(after - before)


@pytest.mark.parametrize("pca", [None, 3])
def test_impurity_importance_is_shared_out_among_the_columns(result_of, pca):
    result = result_of("forest", table={"signal": 3}, options=Options(pca=pca))
    shares = impurity_importance(result.evaluations["forest"].final)
    assert (len(shares), shares.argmax(), shares.sum()) == (3, 0, pytest.approx(1))
