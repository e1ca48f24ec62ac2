"""A cell such as <0.6 is never counted on a side of a cut-off that it may not be on."""

import numpy as np
import pandas as pd
import pytest

from clindesk.engine.fitting.existing_scores import read_cutoff
from clindesk.tables.build import build_table
from clindesk.text import InputError
from tests.engine.applying.clinic import sheet_of

COUNTS = ("tn", "fp", "fn", "tp")


@pytest.fixture(params=["<", "≤", ">", "≥"])
def assays(request, tmp_path):
    """A table whose later assay stops at 6, with the truth, the cells it hides, and its flag."""
    random, low = np.random.default_rng(0), request.param in ">≥"
    ill = random.random(600) < 0.45
    level = (6 + (-1 if low else 1) * random.normal(2.5 * ill - 1.8, 1)).round(2)
    hidden = (np.arange(600) >= 400) & (level > 6 if low else level < 6)
    cells = np.where(hidden, f"{request.param}6", level)
    other = (random.random(600) < 0.2 + 0.5 * ill) * 1
    frame = pd.DataFrame({"test": cells, "swab": other, "outcome": ill * 1})
    frame.to_csv(tmp_path / "a.csv", index=False)
    words = (tmp_path / "a.csv", "--outcome", "outcome", "--jobs", 1, "--as-is", "all")
    return frame.assign(level=level, hidden=hidden), low, words, "--score-low" if low else "--score"


def true_counts(truth, low, cutoff):
    """By the values that the cells stand for, without those that the cut-off leaves in doubt."""
    known = truth[~truth.hidden] if (cutoff > 6 if low else cutoff < 6) else truth
    positive = known.level <= cutoff if low else known.level >= cutoff
    return np.bincount(2 * known.outcome + positive, minlength=4).tolist()


def test_every_cutoff_has_the_counts_of_the_true_values(as_json, assays):
    truth, low, words, flag = assays
    doubtful, clear = (6.5, 5.5) if low else (5.5, 6.5)
    typed = ("--cutoff", f"test={doubtful}", "--cutoff", f"test={clear}")
    found = as_json("compare", *words, "--models", "none", flag, "test", "--score", "swab", *typed)
    test = found["models"]["test"]
    for cutoff in test["cutoffs"]:
        assert [cutoff[cell] for cell in COUNTS] == true_counts(truth, low, cutoff["value"])
        assert sum(cutoff[cell] for cell in COUNTS) + cutoff["undecided"] == len(truth)
    assert [each["undecided"] for each in test["cutoffs"][:2]] == [truth.hidden.sum(), 0]

    known = truth[~truth.hidden]
    assert sum(band["cases"] + band["others"] for band in test["bands"]) == len(known)
    well = known[known.outcome == 0]
    flagged = well.level <= doubtful if low else well.level >= doubtful
    pair = next(each for each in found["mcnemar"] if each["metric"] == "specificity")
    assert pair["only_a"] + pair["only_b"] == (flagged != well.swab).sum()


@pytest.mark.parametrize("typed", [True, False])
def test_a_score_beside_a_classifier_has_them_too(as_json, assays, typed):
    truth, low, words, flag = assays
    asked = ("--cutoff", f"test={6.5 if low else 5.5}") if typed else ()
    test = as_json("compare", *words, "--models", "logistic", flag, "test", *asked)["models"][
        "test"
    ]
    counts = np.ravel(test["confusion"]).round().tolist()
    if typed:
        assert counts == true_counts(truth, low, test["cutoff"])
    else:
        assert sum(counts) == len(truth)
        assert counts in [true_counts(truth, low, level) for level in truth.level.unique()]


def test_a_second_table_ranks_a_limit_as_a_study_does(as_json, assays, tmp_path):
    truth, _, words, flag = assays
    truth.loc[:40, "test"] = "6"
    truth[["test", "swab", "outcome"]].to_csv(words[0], index=False)
    study = tmp_path / "a.clindesk"
    own = as_json("compare", *words, "--models", "logistic", flag, "test", "--save", study)
    applied = as_json("apply", study, words[0], flag, "test", "--as-is", "all")
    first, second = (
        each["models"]["test"]["metrics"]["auc"]["estimate"] for each in (own, applied)
    )
    assert first == pytest.approx(second)


@pytest.mark.parametrize(
    ("cell", "low", "refused", "taken"),
    [("<10", False, "3", "10"), (">39", False, "45", ">39"), ("≥40", True, "40", "<40")],
)
def test_a_cutoff_past_all_that_was_measured_is_refused(cell, low, refused, taken):
    cells = [cell] * 8 + [str(value) for value in range(10, 40)]
    column = build_table(sheet_of({"test": cells, "y": ["1"] * len(cells)})).column("test")
    assert not column.straddles(read_cutoff(column, taken, low), not low).any()
    with pytest.raises(InputError, match=cell):
        read_cutoff(column, refused, low)
