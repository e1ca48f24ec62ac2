"""Tests and markers on the command line."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Grid, Section
from clindesk.report.exports.terminal import as_text
from clindesk.report.figures.shapes import Boxes
from clindesk.report.markers.sections import values_section
from clindesk.report.markers.verdicts import yes_no_verdicts
from clindesk.report.markers.wording import bound_text
from clindesk.report.methods.command import command
from clindesk.report.view import View
from clindesk.store.files import load_study
from clindesk.tables.cleaning.recipe import NameLevels, Recipe
from tests.engine.making import followed

TABLE = Path(__file__).parents[1] / "reference" / "markers.csv"
ALONE = ("compare", TABLE, "--outcome", "outcome", "--models", "none", "--jobs", 1)


def test_cutoffs_come_in_the_order_given_with_exact_counts(as_json):
    typed = ("--cutoff", "albumin=36", "--cutoff", "albumin=41", "--cutoff", "stage=III")
    found = as_json(*ALONE, "--score-low", "albumin", *typed, "--prevalence", 0.1)
    albumin, stage = (found["models"][name] for name in ("albumin", "stage"))
    rules = [(each["rule"], "validated" in each) for each in albumin["cutoffs"]]
    assert rules == [("typed", False)] * 2 + [(r, True) for r in ("youden", "rule-out", "rule-in")]
    known = pd.read_csv(TABLE).dropna(subset="albumin")
    for cutoff in albumin["cutoffs"]:
        counts = pd.crosstab(known.outcome, known.albumin <= cutoff["value"]).to_numpy().ravel()
        assert [cutoff[cell] for cell in ("tn", "fp", "fn", "tp")] == counts.tolist()
        odds = cutoff["metrics"]["lr_positive"]["estimate"] / 9
        assert cutoff["at_prevalence"]["precision"]["estimate"] == pytest.approx(odds / (1 + odds))
    assert albumin["bands"][1]["share"] == pytest.approx(known.albumin.between(37, 41).mean())
    assert (albumin["cutoff"], stage["cutoff"]) == (36, "III")
    assert found["comparisons"][0]["p_unadjusted"] == found["comparisons"][0]["p"]
    assert found["recommendation"]["model"] is None


def test_a_study_of_markers_reopens_and_its_printed_command_repeats_it(
    as_json, tmp_path, monkeypatch
):
    frame = pd.read_csv(TABLE)
    frame["stage"] = frame.stage.map({"I": "local", "II": "deep", "III": "nodal", "IV": "distant"})
    monkeypatch.chdir(tmp_path)
    frame.to_csv("named.csv", index=False)
    options = ("--order", "stage=local,deep,nodal,distant", "--cutoff", "stage=nodal")
    more = ("--cutoff", "crp=3", "--cutoff", "crp=9", "--subgroup", "scan", "--save", "a.clindesk")
    found = as_json("compare", "named.csv", *ALONE[2:], *options, *more, "--docx", "a.docx")
    ranks = frame.stage.map({"local": 0, "deep": 1, "nodal": 2, "distant": 3})
    stage, seen = found["models"]["stage"], frame.scan == 1
    assert stage["metrics"]["auc"]["estimate"] == pytest.approx(roc_auc_score(frame.outcome, ranks))
    in_group = [*stage["subgroups"]["scan"].values()][1]["metrics"]["auc"]["estimate"]
    assert in_group == pytest.approx(roc_auc_score(frame.outcome[seen], ranks[seen]))
    assert as_json("report", "a.clindesk") == found
    assert as_json(*shlex.split(command(load_study(Path("a.clindesk")).runs[-1]))[1:]) == found


def test_a_study_with_a_test_not_done_reopens(as_json, tmp_path):
    frame, saved = pd.read_csv(TABLE), tmp_path / "a.clindesk"
    frame.loc[:19, "stage"] = "not done"
    frame.to_csv(tmp_path / "a.csv", index=False)
    options = (*ALONE[2:], "--cutoff", "stage=III", "--save", saved)
    found = as_json("compare", tmp_path / "a.csv", *options)
    high = frame.stage.isin(["III", "IV"])
    assert found["models"]["stage"]["cutoffs"][0]["tp"] == (frame.outcome[high] == "yes").sum()
    assert as_json("report", saved) == found


def test_a_table_too_wide_for_the_terminal_repeats_its_cutoffs():
    row = ("procalcitonin", "≥ 0.25", *["95% (90–98%) of all"] * 8)
    grid = Grid("", tuple("abcdefghij"), (row,), text_columns=2)
    lines = [line for line in as_text([Section("s", "S", (grid,))]).splitlines() if "95%" in line]
    assert len(lines) > 1 and all("≥ 0.25" in line for line in lines)


def test_what_needs_a_model_is_refused(clindesk, tmp_path):
    saved, risks = tmp_path / "a.clindesk", ("--predictions", tmp_path / "risks.csv")
    assert clindesk(*ALONE, "--score", "crp", "--save", saved)[0] == 0
    for words in (
        ALONE,
        (*ALONE, "--score", "crp", "--added", "crp"),
        (*ALONE, "--cutoff", "stage=V"),
        (*ALONE, "--score", "stage", "--order", "stage=I,II"),
        ("report", saved, *risks),
        ("report", saved, "--calculator", tmp_path / "a.xlsx"),
        ("apply", saved, TABLE),
    ):
        status, _, errors = clindesk(*words)
        assert (status, "Traceback" in errors) == (2, False), words


def test_no_figure_shows_a_small_group_or_an_extreme_value(clindesk, tmp_path):
    frame = pd.read_csv(TABLE)
    frame.loc[frame.crp.idxmax(), "crp"] = 412.7
    frame.to_csv(tmp_path / "t.csv", index=False)
    scores = ("--score", "crp", "--score", "stage", "--score-low", "albumin", "--as-is", "all")
    clindesk("compare", tmp_path / "t.csv", *ALONE[2:], *scores, "--save", tmp_path / "a.clindesk")
    view = View(load_study(tmp_path / "a.clindesk").runs[-1], ())
    plots = values_section(view.assessment).blocks
    for marker, plot in zip(view.result.panel.markers, plots, strict=True):
        values = marker.turned(marker.values)
        sides = (marker.setting.is_case, ~marker.setting.is_case)
        for boxes, side in zip((m for m in plot.marks if isinstance(m, Boxes)), sides, strict=True):
            inner = np.asarray(boxes.right[:-1])
            counts = np.bincount(np.searchsorted(inner, values[side & marker.present], "right"))
            assert len(counts) > 2
            assert counts.min() >= 5
            assert boxes.right[-1] < 100


def test_stage_is_the_score_to_beat_and_added_value_has_the_difference_in_c(clindesk, tmp_path):
    frame = followed(500)
    frame["stage"] = frame.stage.map({"early": "stage I", "late": "stage II"})
    frame.to_csv(tmp_path / "t.csv", index=False)
    timing = ("--time", "follow_up_years", "--horizon", 5, "--positive", "relapse")
    quick = ("--models", "cox", "--folds", 4, "--repeats", 3, "--jobs", 1, "--json")
    words = ("compare", tmp_path / "t.csv", "--outcome", "outcome", *timing, *quick)
    found = json.loads(clindesk(*words, "--score", "stage", "--added", "marker")[1])
    assert found["models"]["stage"]["standing"] == "adds"
    c_index = found["added_value"]["metrics"]["c_index"]
    assert c_index["with"] == found["models"]["cox"]["metrics"]["c_index"]
    gain = c_index["with"]["estimate"] - c_index["without"]["estimate"]
    assert (
        0 < c_index["difference"]["low"] < gain == pytest.approx(c_index["difference"]["estimate"])
    )


@pytest.mark.parametrize(("flag", "sign"), [("--score-low", "<"), ("--score", ">")])
def test_a_typed_sign_leaves_the_value_itself_out(as_json, clindesk, flag, sign):
    marker = (*ALONE, flag, "albumin", "--as-is", "all", "--cutoff")
    cutoff = as_json(*marker, f"albumin={sign}38")["models"]["albumin"]["cutoffs"][0]
    frame = pd.read_csv(TABLE).dropna(subset="outcome")
    assert (frame.albumin == 38).any()
    assert cutoff["tp"] + cutoff["fp"] == len(frame.query(f"albumin {sign} 38"))
    assert clindesk(*marker, f"albumin={'>' if sign == '<' else '<'}38")[0] == 2


def test_a_value_under_the_limit_of_detection_does_not_reach_it(as_json, tmp_path):
    random = np.random.default_rng(0)
    ill = random.random(300) < 0.3
    level = np.exp(random.normal(-3 + 2 * ill, 1.2)).round(2)
    frame = pd.DataFrame({"pct": np.where(level < 0.02, "<0.02", level), "outcome": ill * 1})
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    study = tmp_path / "a.clindesk"
    found = as_json("compare", path, *ALONE[2:], "--cutoff", "pct=0.02", "--save", study)
    cutoff = found["models"]["pct"]["cutoffs"][0]
    counts = pd.crosstab(ill, level >= 0.02).to_numpy().ravel().tolist()
    assert [cutoff[cell] for cell in ("tn", "fp", "fn", "tp")] == counts and counts[0] > 10
    assert as_json("report", study) == found


def test_an_order_keeps_the_reference_level_and_both_are_printed(as_json, tmp_path):
    order = ",".join(sorted(pd.read_csv(TABLE).stage.dropna().unique(), reverse=True))
    asked = ("--score", "stage", "--reference", "stage=II", "--order", f"stage={order}")
    as_json(*ALONE, *asked, "--as-is", "all", "--save", study := tmp_path / "a.clindesk")
    run = load_study(study).runs[0]
    assert run.result.table.column("stage").reference == "II"
    names = tuple((name, name) for name in order.split(","))
    as_in_the_window = Recipe(steps=(NameLevels("stage", names, "II"),))
    assert command(replace(run, recipe=as_in_the_window)) == command(run)


@pytest.mark.parametrize(("flag", "sign"), [("--score", ">"), ("--score-low", "<")])
def test_a_strict_cutoff_holds_when_an_update_brings_more_decimals(as_json, tmp_path, flag, sign):
    random = np.random.default_rng(0)
    ill = random.random(300) < 0.4
    level = 50 + (1 if sign == ">" else -1) * random.normal(8 * ill - 5, 6).round()
    beyond = level > 50 if sign == ">" else level < 50
    cells = np.where(beyond, f"{sign}50", level.astype(int))
    frame = pd.DataFrame({"patient": range(300), "test": cells, "outcome": ill * 1})
    table, study = tmp_path / "a.csv", tmp_path / "a.clindesk"
    frame.to_csv(table, index=False)
    asked = (*ALONE[2:], flag, "test", "--cutoff", f"test={sign}50", "--save", study)
    first = as_json("compare", table, *asked)["models"]["test"]["cutoffs"][0]
    assert first["tp"] + first["fp"] == beyond.sum() and (level == 50).any()

    frame.loc[300] = 300, "50.004" if sign == ">" else "49.996", 1
    frame.to_csv(table, index=False)
    as_json("update", study, table, "--jobs", 1, "--save", study)
    second = as_json("report", study)["models"]["test"]["cutoffs"][0]
    assert (second["tp"], second["fp"]) == (first["tp"] + 1, first["fp"])
    run = load_study(study).runs[-1]
    assert f"test={sign}50" in shlex.split(command(run))
    marker = run.result.panel.best
    assert bound_text(marker, marker.score.cutoff) == f"{sign} 50"
    assert bound_text(marker, marker.score.cutoff, reached=False) == f"{'≤≥'[sign == '<']} 50"


def test_a_test_that_is_called_more_specific_is_also_called_less_sensitive(as_json, tmp_path):
    random = np.random.default_rng(1)
    ill = random.random(900) < 0.3
    rates = {"a": (0.95, 0.7), "b": (0.7, 0.3), "c": (0.4, 0.03)}
    results = {name: random.random(900) < np.where(ill, *own) for name, own in rates.items()}
    frame = pd.DataFrame(results).astype(int)
    frame.assign(outcome=ill * 1).to_csv(table := tmp_path / "a.csv", index=False)
    scores = [word for name in rates for word in ("--score", name)]
    study = tmp_path / "a.clindesk"
    as_json("compare", table, *ALONE[2:], *scores, "--as-is", "all", "--save", study)
    said = yes_no_verdicts(Assessment(load_study(study).runs[0].result))
    ranked = [tuple(re.findall("“(.)”", sentence)) for sentence in said]
    assert ranked and set(ranked) == {pair[::-1] for pair in ranked}


def test_a_scale_is_listed_in_its_own_order(as_json, tmp_path):
    random, steps = np.random.default_rng(0), ["Low", "Moderate", "High", "Unknown"]
    frame = pd.read_csv(TABLE)
    frame["Wells"] = random.choice(steps, len(frame))
    frame.to_csv(table := tmp_path / "a.csv", index=False)
    found = as_json("compare", table, *ALONE[2:], "--score-low", "albumin", "--subgroup", "Wells")
    listed = found["models"]["albumin"]["subgroups"]["Wells"]
    assert [*listed][:3] == steps[:3]
    known = frame.dropna(subset="albumin")
    assert [listed[step]["rows"] for step in steps[:3]] == [
        (known.Wells == s).sum() for s in steps[:3]
    ]
