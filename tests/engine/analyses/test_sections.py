import io
import json
import re
from dataclasses import replace

import numpy as np
import pypdf
import pytest

from clindesk.engine.analyses import folds
from clindesk.engine.analyses.permutation.run import add_permutation
from clindesk.engine.analyses.registry import KINDS, add_diagnostic, applies
from clindesk.engine.resampling.holdout import Holdout
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.leave_one_out import LeaveOneOut
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.spec.plan import ClassifierSpec, Options
from clindesk.engine.spec.search_kinds import GRID, SEARCHES
from clindesk.render.outputs.pdf import pdf_bytes
from clindesk.report.blocks import Caution, Grid, Paragraph, Report
from clindesk.report.figures.shapes import Boxes, Matrix, Plot, Rule
from clindesk.report.sections.choice import search_section, selection_section
from clindesk.report.sections.diagnostics import diagnostics_json, requested_sections
from clindesk.report.sections.learning import folds_section, overfitting_section
from clindesk.report.sections.model.importance import importance_section
from clindesk.report.sections.model.tree import tree_section
from clindesk.report.sections.permutation import chance_section

THRICE = Validation(StratifiedKFold(folds=4))
SMALL_FOREST = ClassifierSpec("forest", {"n_estimators": 5}, {})
STUDIES = {
    "groups, three classes, halving": {
        "table": {"patients": 24, "visits": 2, "classes": 3, "missing": True},
        "validation": Validation(StratifiedKFold(folds=2, repeats=1)),
        "search": SEARCHES["halving-random"],
        "draws": 5,
    },
    "hold-out, PCA, balance": {
        "table": {"patients": 30, "extra": 3},
        "validation": Validation(Holdout()),
        "options": Options(select=4, pca=2, balance=True),
        "metric": "lr_positive",
    },
    "tiny, leave-one-out": {
        "table": {"patients": 6},
        "validation": Validation(LeaveOneOut()),
        "metric": "precision",
    },
}


def words(section):
    return " ".join(each.text for each in section.blocks if isinstance(each, Paragraph | Caution))


def only(section, kind):
    (block,) = (each for each in section.blocks if isinstance(each, kind))
    return block


@pytest.mark.parametrize("study", STUDIES)
def test_everything_reaches_the_pdf_and_json(result_of, job, study, qapp):
    result = result_of("logistic", "tree", SMALL_FOREST, permutations=3, **STUDIES[study])
    for kind, key in [*((kind, "tree") for kind in KINDS), ("inside", "forest")]:
        assert applies(kind, key)
        result = add_diagnostic(result, kind, key, job)
    sections = requested_sections(Assessment(result))
    expected = ["chance", "overfitting", "folds", "importance"]
    assert [section.key for section in sections] == expected
    a = Assessment(result)
    sections += filter(
        lambda one: one.blocks, (selection_section(a), search_section(a, "tree"), tree_section(a))
    )
    pdf = pypdf.PdfReader(io.BytesIO(pdf_bytes(Report("", "", "", tuple(sections)))))
    text = " ".join(word for page in pdf.pages for word in page.extract_text().split())
    assert all(section.title in text for section in sections)
    assert not re.search(r"\b(nan|inf|None)\b", text)
    written = json.dumps(diagnostics_json(result), allow_nan=False)
    assert "seconds" not in written
    assert len(json.loads(written)["tree"]) == len(KINDS)


def test_what_was_not_run_has_no_blocks(result_of):
    a = Assessment(result_of("svm-linear"))
    by_key = (
        search_section,
        chance_section,
        overfitting_section,
        folds_section,
        importance_section,
    )
    sections = [selection_section(a), tree_section(a), *(each(a, "svm-linear") for each in by_key)]
    assert not any(section.blocks for section in sections)
    assert (requested_sections(a), diagnostics_json(a.result)) == ([], {})


def test_selection_counts_wins_and_names_the_pick(result_of):
    result = result_of("logistic", "tree")
    winners = ("tree", "logistic", "tree", "tree")
    selection = replace(result.selection, winners=winners, final="tree")
    section = selection_section(Assessment(replace(result, selection=selection)))
    assert [row[:2] for row in only(section, Grid).rows[:2]] == [
        ("Decision tree", "3 of 4"),
        ("Logistic regression", "1 of 4"),
    ]
    assert "pick is decision tree" in words(section)


def test_a_heat_map_shows_each_candidates_inner_score(result_of):
    space = {"max_depth": (None, 1), "min_samples_leaf": (40, 2, 10)}
    result = result_of(ClassifierSpec("tree", space=space), search=GRID)
    matrix, evaluation = (
        only(search_section(Assessment(result), "tree"), Matrix),
        result.evaluations["tree"],
    )
    assert (matrix.y.names, matrix.x.names) == (("1", "No limit"), ("2", "10", "40"))
    assert matrix.texts[1][2].startswith(f"{evaluation.trace[-1, 0, 0]:.3f}")
    assert "chosen" in np.ravel(matrix.texts)[matrix.shades.argmax()]


@pytest.mark.parametrize("search", ["grid", "random"])
def test_three_settings_get_a_plot_each_and_no_simpler_edge_is_advised(result_of, search):
    space = {"criterion": ("gini", "entropy"), "max_depth": (1, 2), "select": (1, 2, None)}
    tree = ClassifierSpec("tree", {"prior": 0}, space)
    section = search_section(Assessment(result_of(tree, search=SEARCHES[search])), "tree")
    titles = [each.title for each in section.blocks if isinstance(each, Plot)]
    assert titles == ["Impurity measure", "Greatest depth", "Predictors kept"]
    assert "Greatest depth = 1" in words(section)
    assert not any(isinstance(each, Caution) for each in section.blocks)


def test_the_histogram_holds_every_shuffle_and_p_is_never_zero(result_of, job):
    result = result_of("logistic", validation=THRICE)
    result = add_permutation(result, "logistic", 99, "accuracy", 0.5, job)
    test = result.permutations["logistic"]
    assert "0 of 99 shuffles scored as well as the real outcomes (p = 0.010)" in words(
        chance_section(Assessment(result), "logistic")
    )
    for done in (0, 1, 30, 99):
        partial = {"logistic": replace(test, shuffled=test.shuffled[:done])}
        section = chance_section(Assessment(replace(result, permutations=partial)), "logistic")
        marks = only(section, Plot).marks
        assert sum(sum(mark.top) for mark in marks if isinstance(mark, Boxes)) == done
        assert [mark.at for mark in marks if isinstance(mark, Rule)] == [test.observed]
        assert ("p = " in words(section)) == (done == 99)


def test_a_score_that_differs_from_the_headline_is_explained(result_of):
    result = result_of("tree", table={"signal": 0}, validation=THRICE, permutations=19)
    text = words(chance_section(Assessment(result), "tree"))
    assert "only the first of the 3 repeats" in text
    assert "this could be chance" in text


@pytest.mark.parametrize(("depth", "verdict"), [(1, "too simple"), (None, "too complex")])
def test_the_models_own_setting_is_placed_on_the_curve(result_of, job, depth, verdict):
    tree = ClassifierSpec("tree", {"max_depth": depth, "min_samples_leaf": 1, "prior": 0})
    result = result_of(tree, table={"patients": 600})
    result = add_diagnostic(result, "validation-curve", "tree", job)
    assert verdict in overfitting_section(Assessment(result), "tree").blocks[0].text


@pytest.mark.parametrize(
    ("table", "validation", "answer"),
    [
        ({"patients": 1000}, THRICE, "levelled off"),
        ({"patients": 400, "extra": 200, "signal": 3}, THRICE, "would probably help"),
        ({"signal": 0}, THRICE, "cannot tell"),
        ({}, None, "takes three repeats"),
        ({"patients": 8}, None, "too few patients"),
    ],
)
def test_would_more_patients_help(result_of, job, table, validation, answer):
    result = result_of("logistic", table=table, validation=validation)
    result = add_diagnostic(result, "learning-curve", "logistic", job)
    assert answer in overfitting_section(Assessment(result), "logistic").blocks[0].text


def test_leave_one_out_is_skipped_with_a_word(result_of, job, monkeypatch):
    monkeypatch.setattr(folds, "MAX_LEAVE_ONE_OUT", 10)
    result = result_of("logistic", table={"patients": 12})
    result = add_diagnostic(result, "folds", "logistic", job, "brier")
    section = folds_section(Assessment(result), "logistic")
    assert "Leave-one-out was skipped" in words(section)
    assert section.blocks[2].title == "Brier score against k"


def test_a_network_that_ran_out_of_passes_says_so(result_of):
    section = importance_section(
        Assessment(result_of(ClassifierSpec("mlp", {"max_iter": 3}))), "mlp"
    )
    assert "did not converge in 5 of 5 fits" in words(section)
    assert len(only(section, Plot).marks[0].y) == 3


def test_odds_ratios_name_units_and_the_commonest_category(result_of):
    names = only(importance_section(Assessment(result_of("logistic")), "logistic"), Plot).y.names
    assert names[0] == "age, per 10 years"
    assert "ward: <b>{0}</b> against north" in names
