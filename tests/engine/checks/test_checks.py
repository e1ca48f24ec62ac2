import numpy as np
import pandas as pd
import pytest

from clindesk.engine.checks.after import findings
from clindesk.engine.checks.before import check_before
from clindesk.engine.data.proposals.patients import patient_columns
from clindesk.engine.data.proposals.roles import propose_outcome, propose_roles
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.study import examples
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import read_sheet, sheet_from_text
from tests.engine.making import patients, plan_of, table_of, visits


def before(table, plan=None):
    fitter = set_up(table, plan or plan_of(table, "logistic"))
    found = check_before(table, fitter.dataset, fitter.plan, fitter.splits)
    assert all(finding.text() for finding in found)
    return found


def alarms(found):
    return {(finding.code, *finding.columns) for finding in found if finding.severity != "note"}


@pytest.mark.parametrize("seed", range(8))
def test_a_clean_table_raises_no_alarm(job, seed):
    table = table_of(patients(rows=500, seed=seed))
    result = run(table, plan_of(table, "logistic", folds=5), job)
    assert alarms(findings(Assessment(result))) == set()


def test_the_examples_raise_no_serious_finding():
    for text, group in ((examples.breast_cancer(), None), (examples.synthetic_visits(), "patient")):
        table = build_table(sheet_from_text(text, "example"))
        assert patient_columns(table) == ([group] if group else [])
        plan = Plan(
            propose_roles(table, propose_outcome(table).name, group), (ClassifierSpec("logistic"),)
        )
        assert plan.roles.positive in ("malignant", "yes")
        assert {code for code, *_ in alarms(before(table, plan))} <= {"few-events"}


@pytest.mark.parametrize(
    ("name", "make", "code"),
    [
        (
            "grade",
            lambda ill, r: np.where(ill, r.integers(4, 6, len(ill)), r.integers(1, 4, len(ill))),
            "outcome-leak",
        ),
        ("dose", lambda ill, r: r.random(len(ill)) + 2 * ill, "outcome-leak"),
        (
            "drug",
            lambda ill, r: np.where(ill, r.choice(["ace", "statin"], len(ill)), "placebo"),
            "outcome-leak",
        ),
        ("biopsy", lambda ill, r: np.where(ill, r.random(len(ill)), np.nan), "outcome-leak"),
        ("followup_days", lambda ill, r: r.integers(30, 900, len(ill)), "follow-up-time"),
        (
            "weight",
            lambda ill, r: np.append([999, 999], r.normal(75, 12, len(ill) - 2)),
            "suspect-values",
        ),
        (
            "pressure",
            lambda ill, r: np.append([0], r.normal(130, 18, len(ill) - 1)),
            "suspect-values",
        ),
        ("score", lambda ill, r: np.append([-9], r.integers(0, 5, len(ill) - 1)), "suspect-values"),
        (
            "ferritin",
            lambda ill, r: np.where(r.random(len(ill)) < 0.7, np.nan, r.random(len(ill))),
            "mostly-empty",
        ),
    ],
)
def test_a_doubtful_column_is_named(name, make, code):
    frame = patients(rows=500)
    frame[name] = make((frame["outcome"] == "yes").to_numpy(), np.random.default_rng(1))
    assert (code, name) in alarms(before(table_of(frame)))


def test_true_zeros_and_high_values_are_not_suspect():
    frame, random = patients(rows=500), np.random.default_rng(0)
    frame["cigarettes"] = random.poisson(14, 500) * (random.random(500) < 0.4) // 4
    frame["saturation"] = np.minimum(random.normal(96, 2, 500).round(), 99)
    frame["agitation"] = random.choice([-1, 0, 1, 2], 500)
    frame["dose"] = random.normal(40, 10, 500).round() * (random.random(500) < 0.4)
    frame["stenosis"] = np.abs(random.normal(0, 30, 500)).round()
    assert alarms(before(table_of(frame))) == set()


def test_repeated_patients_are_an_alarm_until_the_column_is_chosen():
    table = table_of(visits())
    assert ("repeated-patients", "patient") in alarms(before(table))
    assert ("repeated-patients", "patient") not in alarms(
        before(table, plan_of(table, "tree", group="patient"))
    )


def test_copies_are_found_but_coincidences_are_not():
    frame = patients(rows=500)
    (found,) = (
        f for f in before(table_of(pd.concat([frame, frame[:20]]))) if f.code == "duplicate-rows"
    )
    assert found.details["file_rows"] == list(range(502, 522))
    random = np.random.default_rng(0)
    symptoms = (random.normal(size=(60, 1)) + 0.7 * random.normal(size=(60, 17)) > 0.3).astype(int)
    coarse = pd.DataFrame(symptoms, columns=[*"abcdefghijklmnop", "outcome"])
    assert "duplicate-rows" not in [finding.code for finding in before(table_of(coarse))]


def test_rows_with_no_outcome_are_left_out_and_counted():
    frame = patients()
    frame.loc[:6, "outcome"] = np.nan
    (found,) = (f for f in before(table_of(frame)) if f.code == "missing-outcome")
    assert found.details["rows"] == 7


def test_noise_is_no_better_than_chance_and_comes_first(job):
    table = table_of(patients(rows=90, signal=0))
    found = findings(
        Assessment(run(table, plan_of(table, ClassifierSpec("tree", {"max_depth": None})), job))
    )
    assert found[0].code == "no-better-than-chance"
    assert {("overfitting",), ("few-events",)} <= alarms(found)
    assert all(finding.text() for finding in found)


@pytest.mark.parametrize(
    ("name", "outcome", "positive", "serious"),
    [
        ("heart_cleveland", "disease", "yes", set()),
        ("colon_alon", "tissue", "tumour", set()),
        ("asah", "outcome", "Poor", {("outcome-leak", "gos6")}),
        ("parkinsons_voice", "status", "1", {("repeated-patients", "subject")}),
        ("wilms_tumour", "rel", "1", {("follow-up-time", "edrel")}),
        ("flchain", "death", "1", {("outcome-leak", "chapter"), ("follow-up-time", "futime")}),
    ],
)
def test_real_tables(real_tables, name, outcome, positive, serious):
    table = build_table(read_sheet(real_tables / f"{name}.csv"))
    roles = propose_roles(table, propose_outcome(table).name)
    assert (roles.outcome, roles.positive) == (outcome, positive)
    found = before(table, Plan(roles, (ClassifierSpec("logistic"),)))
    assert alarms(f for f in found if f.severity == "serious") == serious


def test_a_code_for_missing_in_the_outcome_is_named_and_not_the_class_to_detect():
    frame = patients()
    frame["outcome"] = np.where(frame.index < 5, 9, frame["outcome"] == "yes")
    table = table_of(frame)
    assert propose_roles(table, "outcome").positive == "1"
    assert ("unknown-outcome", "outcome") in alarms(before(table))


@pytest.mark.parametrize(
    ("stray", "rows", "code"),
    [
        ("n.p.", 3, "unknown-outcome"),
        ("999", 3, "unknown-outcome"),
        ("Perso al follow-up", 30, "unknown-outcome"),
        ("doubtful", 3, "tiny-class"),
        ("NR", 30, None),
        ("graft lost", 30, None),
    ],
)
def test_a_stray_third_class_is_named(stray, rows, code):
    frame = patients(rows=200)
    frame.loc[: rows - 1, "outcome"] = stray
    found = [f for f in before(table_of(frame)) if "levels" in f.details]
    expected = [(code, {"levels": [stray], "rows": rows})] if code else []
    assert [(f.code, f.details) for f in found] == expected


@pytest.mark.parametrize("rows", [1, 4, 200])
def test_values_in_another_unit_are_counted(rows):
    frame = patients(rows=500)
    frame["white_cells"] = np.random.default_rng(0).lognormal(9, 0.35, 500).round()
    frame.loc[10 : 9 + rows, "white_cells"] /= 1000
    (found,) = (f for f in before(table_of(frame)) if f.code == "mixed-scales")
    assert (found.details["rows"], found.details["first"]) == (rows, 12)
    assert 500 < 1 / found.details["times"] < 2000


def test_haemoglobin_in_grams_per_litre_stands_out():
    frame = patients(rows=200)
    frame["hb"] = np.random.default_rng(0).normal(13, 1.6, 200).round(1)
    frame.loc[:2, "hb"] = [130, 138, 117]
    assert ("mixed-scales", "hb") in alarms(before(table_of(frame)))


def test_skewed_markers_are_not_taken_for_two_units():
    frame, random = patients(rows=100), np.random.default_rng(0)
    for n in range(15):
        frame[f"skewed{n}"] = random.lognormal(1, 2, 100)
        frame[f"near_zero{n}"] = random.exponential(5, 100)
    assert "mixed-scales" not in {f.code for f in before(table_of(frame))}


@pytest.mark.parametrize("name", ["hospital_number", "study_no", "cartella"])
def test_patients_are_recognised_by_their_alike_rows_whatever_the_name(name):
    frame = visits(people=40, each=4).rename(columns={"patient": name})
    frame[name] = np.repeat(np.random.default_rng(0).choice(9000, 40, replace=False), 4)
    assert patient_columns(table_of(frame.sample(frac=1, random_state=0))) == [name]


def test_centres_and_measurements_are_not_patients():
    frame, random = patients(rows=300), np.random.default_rng(0)
    frame["centre_id"] = random.integers(1, 9, 300)
    frame["site"] = [f"H{number:02}" for number in random.integers(25, size=300)]
    frame["years"] = frame["age"].round()
    for name in "abcdef":
        frame[name] = frame["age"] + random.normal(size=300)
    assert patient_columns(table_of(frame.sort_values("age"))) == []


def test_a_leak_with_a_few_gaps_is_still_serious():
    frame = patients(rows=300)
    known = (frame["outcome"] == "yes") & (frame.index % 12 > 0)
    frame["cause"] = np.where(known, np.resize(["heart", "lung"], 300), None)
    frame["copy"] = known.astype(int)
    serious = [f for f in before(table_of(frame)) if f.severity == "serious"]
    assert alarms(serious) == {("outcome-leak", "cause"), ("outcome-leak", "copy")}


@pytest.mark.parametrize(
    ("names", "raised"),
    [
        (
            "futime|OS (months)|rfs_months|follow-up|months_followed|last_contact_days"
            "|days_to_death|Mesi di follow-up",
            True,
        ),
        ("5-FU|dose_5_fu|fu_dose|missed_followups|time_to_treatment|length_of_stay", False),
    ],
)
def test_names_of_follow_up_time(names, raised):
    frame, random = patients(), np.random.default_rng(0)
    for name in names.split("|"):
        frame[name] = random.gamma(2, 10, len(frame)).round(1)
    found = {f.columns[0] for f in before(table_of(frame)) if f.code == "follow-up-time"}
    assert found == (set(names.split("|")) if raised else set())


@pytest.mark.parametrize("name", ["patient", "hospital_number"])
def test_what_a_patient_keeps_from_visit_to_visit_stays_a_predictor(name):
    frame, random = (
        visits(people=40, each=4).rename(columns={"patient": name}),
        np.random.default_rng(0),
    )
    frame["age"] = np.repeat(random.integers(30, 90, 40), 4)
    frame["ldl"] = np.repeat(random.integers(90, 190, 40), 4)
    assert {"age", "ldl"} < set(propose_roles(table_of(frame), "outcome").predictors)
