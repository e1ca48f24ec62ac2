"""A cell such as <0.6 is never counted on a side of a cut-off that it may not be on."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from clindesk.engine.fitting.existing_scores import read_cutoff
from clindesk.engine.results.subgroups import levels
from clindesk.tables.build import build_table
from clindesk.text import InputError
from tests.engine.applying.clinic import sheet_of

COUNTS = ("tn", "fp", "fn", "tp")


@pytest.fixture(params=["<", "≤", ">", "≥"])
def clinic(request, tmp_path):
    """A test whose best cut-off lies among the values that another assay gives only as a limit."""
    random, low = np.random.default_rng(0), request.param in ">≥"
    ill = random.random(600) < 0.45
    level = (6 + (-1 if low else 1) * random.normal(2.5 * ill - 1.8, 1)).round(2)
    swab = (random.random(600) < 0.2 + 0.5 * ill) * 1
    truth = pd.DataFrame({"level": level, "swab": swab, "outcome": ill * 1})
    table = tmp_path / "a.csv"

    def hide(count):
        beyond = level > 6 if low else level < 6
        truth["hidden"] = beyond & (beyond.cumsum() <= count)
        truth["test"] = np.where(truth.hidden, f"{request.param}6", level)
        truth[["test", "swab", "outcome"]].to_csv(table, index=False)

    def counts(cutoff):
        """By the true values, without the cells that the cut-off leaves in doubt."""
        known = truth[~truth.hidden] if (cutoff > 6 if low else cutoff < 6) else truth
        positive = known.level <= cutoff if low else known.level >= cutoff
        return np.bincount(2 * known.outcome + positive, minlength=4).tolist()

    flag = "--score-low" if low else "--score"
    words = ("compare", table, "--outcome", "outcome", "--jobs", 1, "--as-is", "all", flag, "test")
    doubtful, clear = (6.5, 5.5) if low else (5.5, 6.5)
    return SimpleNamespace(**locals())


def test_a_few_cells_in_doubt_are_left_out(as_json, clinic):
    clinic.hide(5)
    typed = ("--cutoff", f"test={clinic.doubtful}", "--cutoff", f"test={clinic.clear}")
    found = as_json(*clinic.words, "--models", "none", "--score", "swab", *typed)
    test = found["models"]["test"]
    for cutoff in test["cutoffs"]:
        assert [cutoff[cell] for cell in COUNTS] == clinic.counts(cutoff["value"])
        assert sum(cutoff[cell] for cell in COUNTS) + cutoff["undecided"] == 600
    assert [each["undecided"] for each in test["cutoffs"][:2]] == [5, 0]
    assert sum(band["cases"] + band["others"] for band in test["bands"]) == 595

    well = clinic.truth.query("not hidden and outcome == 0")
    flagged = well.level <= clinic.doubtful if clinic.low else well.level >= clinic.doubtful
    pair = next(each for each in found["mcnemar"] if each["metric"] == "specificity")
    assert pair["only_a"] + pair["only_b"] == (flagged != well.swab).sum()

    beside = as_json(*clinic.words, "--models", "logistic", *typed[:2])["models"]["test"]
    assert np.ravel(beside["confusion"]).round().tolist() == clinic.counts(clinic.doubtful)


@pytest.mark.parametrize("threshold", [0.01, 0.45])
def test_with_many_cutoffs_are_picked_where_every_cell_has_a_side(as_json, clinic, threshold):
    clinic.hide(150)
    asked = ("--models", "logistic", "--threshold", threshold)
    test = as_json(*clinic.words, *asked)["models"]["test"]
    youden, rule_out, rule_in = test["cutoffs"]
    assert rule_out["value"] is None
    for cutoff in (youden, rule_in):
        assert [cutoff[cell] for cell in COUNTS] == clinic.counts(cutoff["value"])
        assert sum(cutoff[cell] for cell in COUNTS) == 600
    whole = [c for c in map(clinic.counts, clinic.level) if sum(c) == 600]
    assert np.ravel(test["confusion"]).round().tolist() in whole
    index = [tp / (tp + fn) + tn / (tn + fp) for tn, fp, fn, tp in whole]
    found = (youden["metrics"][name]["estimate"] for name in ("sensitivity", "specificity"))
    assert sum(found) == pytest.approx(max(index), abs=0.005)


def test_an_update_gives_no_figure_at_a_cutoff_now_in_doubt(as_json, clindesk, clinic, tmp_path):
    clinic.hide(0)
    typed = [("--cutoff", f"test={value}") for value in (clinic.clear, clinic.doubtful)]
    further, usual = tmp_path / "further.clindesk", tmp_path / "usual.clindesk"
    as_json(*clinic.words, "--models", "none", *typed[0], *typed[1], "--save", further)
    as_json(*clinic.words, "--models", "none", *typed[1], "--save", usual)
    clinic.hide(150)
    as_json("update", further, clinic.table, "--jobs", 1, "--save", further)
    cutoffs = as_json("report", further)["models"]["test"]["cutoffs"]
    assert [each["value"] for each in cutoffs if each["rule"] == "typed"] == [clinic.clear]
    code, _, said = clindesk("update", usual, clinic.table, "--jobs", 1)
    assert code == 2 and "150" in said


def test_a_second_table_ranks_a_limit_as_a_study_does(as_json, clinic, tmp_path):
    clinic.level[:40] = 6
    clinic.hide(150)
    own = as_json(*clinic.words, "--models", "logistic", "--save", study := tmp_path / "a.clindesk")
    applied = as_json("apply", study, clinic.table, clinic.flag, "test", "--as-is", "all")
    aucs = [each["models"]["test"]["metrics"]["auc"]["estimate"] for each in (own, applied)]
    assert aucs[0] == pytest.approx(aucs[1])


def column_of(cells):
    return build_table(sheet_of({"test": cells, "y": ["1"] * len(cells)})).column("test")


@pytest.mark.parametrize("cell", ["<10", "≤10", ">39", "≥39"])
@pytest.mark.parametrize("low", [False, True])
def test_a_refused_cutoff_comes_with_one_that_is_taken(cell, low):
    column = column_of([cell] * 8 + [str(value) for value in range(10, 40)])
    with pytest.raises(InputError) as refusal:
        read_cutoff(column, "3" if cell[0] in "<≤" else "45", low)
    assert (refusal.value.values["cell"], refusal.value.values["count"]) == (cell, 8)
    nearest = read_cutoff(column, refusal.value.values["nearest"], low)
    assert not column.straddles(nearest, not low).any()


@pytest.mark.parametrize(("sign", "limit"), [("<", 5), ("<", 8), ("≥", 9), (">", 7)])
def test_automatic_bands_hold_the_true_values(sign, limit):
    level = np.random.default_rng(0).lognormal(1.9, 0.7, 600).round(1)
    hidden = (np.arange(600) < 300) & (level < limit if sign == "<" else level > limit)
    column = column_of(np.where(hidden, f"{sign}{limit}", level).tolist())
    bands = [level[inside] for _, inside in levels(column, np.arange(600), np.arange(600))]
    assert len(bands) > 1 and sum(map(len, bands)) == 600
    assert all(lower.max() < upper.min() for lower, upper in pairwise(bands))
