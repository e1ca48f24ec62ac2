"""Each trap is mended, or stops the command with options that give the sound table's figures."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from clindesk.report.methods.command import command
from clindesk.report.methods.decisions import decisions
from clindesk.store.files import load_study
from clindesk.study.mending import mended
from clindesk.study.planning import first_plan
from clindesk.study.study import Study
from clindesk.study.updating import update
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import KeepRows, Recipe
from clindesk.tables.readers.read import sheet_from_text
from tests.traps import followed, traps, ward

TRAPS = traps()
QUICK = ("--models", "logistic", "--folds", "3", "--repeats", "1", "--jobs", "1")


@pytest.fixture
def compare(tmp_path):
    """The words that compare a frame."""

    def words(frame, options=None, name="ward.csv"):
        frame.to_csv(tmp_path / name, index=False)
        given = {"outcome": "outcome"} | (options or {})
        flags = (word for k, v in given.items() if v is not None for word in (f"--{k}", v))
        return ("compare", tmp_path / name, *flags, *QUICK)

    return words


@pytest.fixture
def questions(clindesk):
    def asked(*words):
        status, output, errors = clindesk(*words, "--json")
        found = json.loads(output)["questions"]
        assert status == 2
        assert all(word in errors for one in found for word in one["answers"][0])
        return found

    return asked


def figures(result):
    found = [result["rows"], result.get("observed_risk", {}).get("estimate", 0)]
    for model in result["models"].values():
        found += [model["metrics"][name]["estimate"] for name in ("auc", "sensitivity")]
    return found


def codes(found):
    return [each["code"] for each in found]


@pytest.mark.parametrize("trap", TRAPS.values(), ids=TRAPS)
def test_a_trap_gives_the_sound_figures_or_its_question(as_json, questions, compare, trap):
    words = compare(trap.frame, trap.options)
    if trap.answer:
        [question] = questions(*words)
        assert question["code"] == trap.code
        result = as_json(*words, *question["answers"][0])
    else:
        result = as_json(*words)
        assert trap.code in codes(result["mended"])
    assert trap.code not in codes(result["findings"])
    sound = compare(trap.sound, trap.options | trap.sound_options, "sound.csv")
    right = figures(as_json(*sound, "--as-is", "all"))
    assert figures(result) == approx(right, abs=1e-3)
    waived = as_json(*words, "--as-is", trap.code)
    assert trap.code in codes(waived["findings"])
    assert trap.code not in codes(waived["mended"])
    if trap.code not in ("duplicate-rows", "empty-or-no"):  # which harm other classifiers
        assert figures(waived) != approx(right, abs=1e-3)


def test_a_converted_unit_is_not_found_again_in_a_second_table(as_json, compare, tmp_path):
    [trap] = [trap for trap in TRAPS.values() if trap.code == "mixed-units"]
    words, study = compare(trap.frame), tmp_path / "ward.clindesk"
    as_json(*words, "--convert", "glucose=18.016:in:mmol/L", "--save", study)
    assert "mixed-units" not in codes(as_json("apply", study, words[1])["findings"])


def test_a_sound_table_is_neither_mended_nor_asked_about(as_json, compare):
    assert as_json(*compare(ward()[0]()))["mended"] == []


def test_which_value_is_the_event(as_json, questions, compare):
    frame, timed = followed(), {"time": "followup_months", "horizon": 36}
    is_event = frame.pop("outcome") == 1
    right = figures(as_json(*compare(frame.assign(outcome=is_event * 1), timed)))
    words = compare(frame.assign(CNSR=~is_event * 1), timed | {"outcome": "CNSR"})
    [question] = questions(*words)
    assert question["answers"] == [["--positive", "0"], ["--positive", "1"]]
    assert figures(as_json(*words, "--positive", 0)) == approx(right)
    labels = np.where(is_event, "1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE")
    result = as_json(*compare(frame.assign(outcome=labels), timed))
    assert (figures(result), result["mended"]) == (approx(right), [])


@pytest.mark.parametrize("death", ["died of disease", "alive or dead tumour free"])
def test_a_death_that_is_not_plain_is_asked_about(questions, compare, death):
    frame = followed()
    frame["outcome"] = np.array(["alive", "relapse", death])[frame["outcome"]]
    options = {"time": "followup_months", "horizon": 36, "positive": "relapse"}
    [question] = questions(*compare(frame, options))
    assert question["answers"][0] == ["--competing", death]


@pytest.mark.parametrize("name", ["entry", "from"])
def test_follow_up_that_starts_late_is_refused(questions, compare, name):
    frame = followed().query("followup_months > 12").rename(columns={"followup_months": "stop"})
    frame = frame.assign(outcome=(frame["outcome"] == 1) * 1, **{name: 12})
    options = {"time": "stop", "horizon": 36, "exclude": name}
    if name == "from":  # known only by each row's starting where the patient's last one stopped
        frame["patient"] = [f"P{n}" for n in frame.index]
        frame = pd.concat([frame.assign(stop=12, outcome=0, **{name: 0}), frame])
    [question] = questions(*compare(frame, options))
    assert (question["code"], question["columns"]) == ("late-entry", [name])


def test_mends_and_answers_are_kept_and_replayed(as_json, questions, compare, tmp_path):
    sound = ward()[0]()
    is_case, at = sound["outcome"] == "yes", np.arange(len(sound))
    marker = np.random.default_rng(0).normal(size=len(sound)).round(2) + 2.6 * is_case
    sound = sound.assign(marker=marker, age=sound["age"].mask(at % 20 == 0))
    glucose = sound["glucose"].mask(at % 4 == 0, sound["glucose"] / 18.016)
    messy = sound.assign(age=sound["age"].fillna(999), glucose=glucose)
    words, study = compare(messy), tmp_path / "ward.clindesk"
    leak, units = questions(*words)
    first = as_json(*words, *leak["answers"][-1], *units["answers"][0], "--save", study)
    assert first["recommendation"]["model"] == "logistic"
    run = load_study(study).runs[0]
    assert [
        name in " ".join(decisions(run.result, run.reporting)) for name in ("age", "marker")
    ] == [True] * 2
    again = shlex.split(command(run))[3:]
    assert figures(as_json(*words[:2], *again, "--jobs", 1)) == figures(first)

    risks = []
    for name, frame in (("a.csv", messy), ("b.csv", sound)):
        frame.drop(columns="outcome").to_csv(tmp_path / name, index=False)
        as_json("apply", study, tmp_path / name, "--predictions", tmp_path / "risks.csv")
        risks.append(pd.read_csv(tmp_path / "risks.csv")["risk"].to_numpy())
    assert risks[0] == approx(risks[1], abs=1e-5)

    update = ("update", study, words[1], "--jobs", 1)
    assert figures(as_json(*update)) == figures(first)
    messy.assign(age=messy["age"].mask(at % 10 == 1, 0)).to_csv(words[1], index=False)
    [zeros] = questions(*update)
    assert zeros["answers"][0] == ["--missing-code", "age=0"]
    assert "suspect-values" not in codes(as_json(*update, *zeros["answers"][0])["findings"])


@pytest.mark.parametrize(
    "words",
    [
        ("--as-is", "full-moon"),
        ("--convert", "age=0"),
        ("--convert", "age=2:near:3"),
        ("--convert", "outcome=2"),
        ("--missing-code", "age"),
        ("--kind", "height=date"),
    ],
)
def test_a_bad_answer_is_refused(clindesk, compare, words):
    status, output, errors = clindesk(*compare(ward()[0]()), *words, "--json")
    assert (status, output, errors.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("code", [1111, 5555, -7])
def test_a_code_of_the_clinics_own_is_asked_about_and_never_mended(compare, questions, code):
    frame = ward()[0]()
    frame.loc[::20, "glucose"] = code
    (asked,) = questions(*compare(frame))
    assert asked["answers"][0] == ["--missing-code", f"glucose={code}"]


def test_the_methods_count_a_mend_in_the_rows_that_were_analysed():
    frame = ward()[0]()
    at = np.arange(len(frame))
    frame["glucose"] = frame["glucose"].mask(at % 10 == 0, 999).mask(at % 25 == 1, -99)

    def sheet(rows):
        return sheet_from_text(rows.to_csv(index=False, sep="\t"), "ward")

    def counts(study):
        of_rows = (one for one in mended(study).plan.mended if one.code != "rare-outcome")
        return {one.details.get("value"): one.details["rows"] for one in of_rows}

    first = sheet(pd.concat([frame[:300], frame[2:32:2]]).assign(ward=lambda f: f.index % 97 / 7))
    table = build_table(first)
    study = mended(Study(first, Recipe(), table, first_plan(table)))
    assert counts(study) == {999: 33, -99: 13, None: 15}
    later = update(study, sheet(frame.assign(ward=at % 97 / 7))).study
    assert counts(later) == {999: 60, -99: 24}
    recipe = replace(later.recipe, steps=(*later.recipe.steps, KeepRows("age", ">=", bound=65)))
    old = frame["glucose"][frame["age"] >= 65]
    fewer = replace(later, recipe=recipe, table=build_table(later.sheet, recipe))
    assert counts(fewer) == {code: (old == code).sum() for code in (999, -99)}


def test_the_mended_threshold_is_not_reported_once_another_is_in_use(as_json, compare):
    trap = next(each for each in TRAPS.values() if each.code == "rare-outcome")
    words = compare(trap.frame, trap.options)
    assert "rare-outcome" in codes(as_json(*words)["mended"])
    assert "rare-outcome" not in codes(as_json(*words, "--pick-threshold", "youden")["mended"])
