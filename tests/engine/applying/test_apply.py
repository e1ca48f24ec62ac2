import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, confusion_matrix, roc_auc_score

from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.matching import Matching, Rows
from clindesk.engine.applying.overlap import _same_values
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.spec.plan import Options
from clindesk.report.applying.external import external_sections
from clindesk.report.applying.methods import methods_section
from clindesk.report.applying.patient import patient_blocks
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.report.applying.wording import no_interval
from clindesk.report.blocks import Grid, Paragraph
from clindesk.store.files import load_either, save_model, save_study
from clindesk.study.applying import OtherTable
from clindesk.study.study import shared_model
from clindesk.tables.build import build_table
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.cleaning.derivations import Logarithm
from clindesk.tables.readers.read import sheet_from_text
from clindesk.text import InputError
from tests.engine.applying.clinic import (
    apply_saved,
    csv_text,
    patients,
    run_on,
    sheet_of,
    study_of,
    without,
)


@pytest.fixture
def new():
    return patients(60, seed=1, prefix="Q")


def scored(run, table, **matching):
    shared = shared_model(run, "logistic")
    sheet = sheet_of(table) if isinstance(table, dict) else table
    done = ScoringOutputs(
        shared, apply_model(shared, sheet, Matching(as_is=("all",), **matching), run.result)
    )
    json.dumps(done.json(), allow_nan=False)  # every finding has its words
    assert done.report().sections and done.sections() and done.prediction_rows()
    return done


def codes(done):
    return {finding.code for finding in done.applied.findings}


def flagged(done, code):
    return {f.column: f.rows.tolist() for f in done.applied.flags if f.code == code}


def test_the_estimates_are_those_of_scikit_learn(trained, new):
    done = scored(trained, new)
    model = done.json()["models"]["logistic"]
    ill, risk = np.array(new["disease"]) == "sì", done.applied.risks[:, 1]
    assert model["metrics"]["auc"]["estimate"] == pytest.approx(roc_auc_score(ill, risk))
    assert model["metrics"]["brier"]["estimate"] == pytest.approx(brier_score_loss(ill, risk))
    (_, false_alarms), (_, found) = matrix = confusion_matrix(ill, risk >= 0.5)
    assert model["confusion"] == matrix.tolist()
    assert model["net_benefit"][0]["estimate"] == pytest.approx((found - false_alarms) / 60)
    assert done.json()["classes"] == {"no": (~ill).sum(), "sì": ill.sum()}
    assert codes(done) <= {"filled-in", "outside-range", "few-events", "identifier"}
    assert [f.columns for f in done.applied.findings if f.code == "identifier"] == [("patient",)]


def test_the_interval_is_that_of_a_fixed_model(trained, new):
    from statsmodels.stats.proportion import proportion_confint

    done = scored(trained, new)
    missed, found = done.validated.confusion[1]
    sensitivity = done.validated.estimates["sensitivity"]
    expected = proportion_confint(found, missed + found, method="wilson")
    assert (sensitivity.low, sensitivity.high) == pytest.approx(expected)


def test_order_case_accents_and_decimal_commas_change_nothing(trained, new):
    messy = {f" {name.upper()} ": list(cells) for name, cells in reversed(new.items())}
    messy[" CITY "] = [city.upper().replace("Ù", "U") for city in new["city"]]
    messy[" DISEASE "] = [label.upper().replace("Ì", "I") for label in new["disease"]]
    text = csv_text(messy).replace(",", ";").replace(".", ",")
    clean, same = scored(trained, new), scored(trained, sheet_from_text(text, "x.csv"))
    assert same.prediction_rows()[1][0][:5] == clean.prediction_rows()[1][0][:5]
    assert same.json()["models"] == clean.json()["models"]


def test_a_table_of_one_patient_gives_the_same_risk(trained, new):
    alone = scored(trained, {name: cells[:1] for name, cells in without(new, "disease").items()})
    assert alone.applied.risks == pytest.approx(scored(trained, new).applied.risks[:1])
    assert "metrics" not in alone.json()["models"]["logistic"]


def test_an_absent_column_is_refused_unless_mapped_or_not_recorded(trained, new):
    renamed = {"Anni" if name == "age" else name: cells for name, cells in new.items()}
    with pytest.raises(InputError, match="no column for “age”"):
        scored(trained, renamed)
    mapped = scored(trained, renamed, columns={"age": "Anni"})
    assert np.array_equal(mapped.applied.risks, scored(trained, new).applied.risks)
    emptied = scored(trained, new | {"age": [""] * 60})
    for table in (renamed, new):
        blank = scored(trained, table, columns={"age": None})
        assert np.array_equal(blank.applied.risks, emptied.applied.risks)
        assert "mostly-empty" in codes(blank)


def test_the_affected_rows_are_flagged(trained, new):
    new["city"][4], new["age"][7], new["disease"][9], new["disease"][11] = "Asti", 140, "", "dubbio"
    done = scored(trained, new)
    assert flagged(done, "unseen-level") == {"city": [4]}
    assert 7 in flagged(done, "outside-range")["age"]
    assert flagged(done, "missing-outcome") == {"disease": [9]}
    assert flagged(done, "unknown-class") == {"disease": [11]}
    header, rows = done.prediction_rows()
    assert header[:7] == ["row", "model", "outcome", "predicted", "risk", "patient", "flags"]
    assert (rows[4][0], rows[4][5]) == (5, "Q0004")
    assert "unseen category: city" in rows[4][6]
    assert (done.json()["rows"], len(rows)) == (58, 60)


@pytest.mark.parametrize("factor", [1 / 18, 2.2, 1000])
def test_a_change_of_units_is_noticed(trained, new, factor):
    new["glucose"] = [value and round(value * factor, 2) for value in new["glucose"]]
    assert list(flagged(scored(trained, new), "unit-change")) == ["glucose"]


@pytest.mark.parametrize("made", [(), (Logarithm("log Hb", "Hb (g/dL)"),)])
def test_another_unit_in_a_columns_name_is_asked_about_however_near_the_values(one_worker, made):
    old = patients()
    hb = np.array(old.pop("age")) / 5
    used = {"predictors": ("log Hb" if made else "Hb (g/dL)",)}
    study = run_on(one_worker, old | {"Hb (g/dL)": hb.tolist()}, steps=made, changes=used)
    shared = shared_model(study, "logistic")

    def applied(name, values, *answers):
        matching = Matching({"Hb (g/dL)": name}, answers=answers)
        return apply_model(shared, sheet_of(old | {name: values.tolist()}), matching)

    right, molar = applied("Hgb [g/dl]", hb), ("Hb (mmol/L)", hb / 1.611)
    assert not right.questions
    assert [question.code for question in applied(*molar).questions] == ["other-unit"]
    converted = applied(*molar, steps.ConvertUnit("Hb (g/dL)", 1.611))
    assert not converted.questions and converted.risks == pytest.approx(right.risks)


def test_a_change_of_units_is_noticed_in_a_skewed_marker(one_worker, new):
    random = np.random.RandomState(0)
    run = run_on(one_worker, patients() | {"bnp": random.lognormal(6, 1, 80).round().tolist()})
    bnp = random.lognormal(6, 1, 60).round()
    for factor, noticed in ((1, []), (3.5, ["bnp"]), (1 / 3.5, ["bnp"])):
        done = scored(run, new | {"bnp": (bnp * factor).round().tolist()})
        assert list(flagged(done, "unit-change")) == noticed


@pytest.mark.parametrize("factor", [18, 1 / 18])
def test_some_rows_in_another_unit_are_flagged(trained, new, factor):
    new["glucose"][::4] = [value and round(value * factor, 1) for value in new["glucose"][::4]]
    changed = [row for row in range(0, 60, 4) if new["glucose"][row]]
    assert flagged(scored(trained, new), "far-outside-range") == {"glucose": changed}


def test_the_exact_name_wins_over_one_in_other_capitals(trained, new):
    both = scored(trained, {"AGE": [1] * 60} | new)
    assert np.array_equal(both.applied.risks, scored(trained, new).applied.risks)


def test_empty_cells_mean_no_in_a_second_table_too(one_worker, new):
    ticked = patients() | {"smoker": ["x", "", ""] * 26 + ["x", ""]}
    run = run_on(one_worker, ticked, steps=(steps.FillEmpty("smoker", "no"),))
    empty, spelt = (scored(run, new | {"smoker": [cell] * 60}) for cell in ("", "no"))
    assert np.array_equal(empty.applied.risks, spelt.applied.risks)
    assert not codes(empty) & {"mostly-empty", "unseen-level"}


def test_an_older_cohort_is_not_a_change_of_units(trained, new):
    assert "unit-change" not in codes(scored(trained, new | {"age": [a + 25 for a in new["age"]]}))


def test_training_patients_are_found_by_their_values_or_their_code(trained, new):
    old = patients()
    for name in ("age", "glucose", "year", "city"):
        new[name][2] = old[name][10]
    new["patient"][5] = old["patient"][20].lower()
    done = scored(trained, new)
    assert flagged(done, "seen-patients") == {"": [2]}
    assert flagged(done, "seen-codes") == {"patient": [5]}
    again = scored(trained, old)
    assert flagged(again, "seen-patients") == {"": list(range(80))}
    final = trained.result.evaluations["logistic"].final
    assert np.array_equal(again.applied.risks, final.risks(trained.result.dataset.x))


def test_a_model_alone_knows_its_own_table_and_says_what_it_cannot_check(trained, new):
    shared = shared_model(trained, "logistic")
    reversed_rows = {name: cells[::-1] for name, cells in patients().items()}
    for table, code in ((reversed_rows, "same-cohort"), (new, "overlap-unchecked")):
        done = ScoringOutputs(shared, apply_model(shared, sheet_of(table)))
        assert codes(done) & {"same-cohort", "overlap-unchecked"} == {code}
        section = done.sections()[0]
        assert section.title.startswith("Not a validation") == (code == "same-cohort")
        assert section.blocks[0].text.startswith("Do not rely") == (code == "same-cohort")


def test_equal_values_mean_nothing_with_coarse_predictors(one_worker, new):
    coarse = run_on(one_worker, without(patients(), "age", "glucose"))
    assert not codes(scored(coarse, new)) & {"seen-patients", "equal-values"}


def test_one_match_may_be_chance_where_training_patients_have_twins(one_worker, new):
    old = patients()
    for name in ("age", "glucose", "year", "city"):
        new[name][2] = old[name][0] = old[name][1]
    done = scored(run_on(one_worker, old), new)
    assert codes(done) & {"seen-patients", "equal-values"} == {"equal-values"}
    assert flagged(done, "seen-patients") == {"": [2]}


@pytest.mark.parametrize(("matches", "code"), [(1, "equal-values"), (3, "seen-patients")])
def test_one_match_among_hundreds_does_not_condemn_a_table(one_worker, matches, code):
    old, new = patients(300), patients(200, 1, "Q")
    for name in ("age", "glucose", "year", "city"):
        new[name][:matches] = old[name][:matches]
    done = scored(run_on(one_worker, old), new)
    assert codes(done) & {"seen-patients", "equal-values"} == {code}


def test_an_outcome_coded_in_another_way_is_refused_unless_mapped(one_worker, new):
    def coded(columns, no, yes):
        return columns | {"disease": [yes if label == "sì" else no for label in columns["disease"]]}

    run = run_on(one_worker, coded(patients(), 0, 1))
    expected = scored(run, coded(new, "0.0", "1.0")).json()["models"]
    with pytest.raises(InputError, match="holds “1” and “2”, but the model knows “0” and “1”"):
        scored(run, coded(new, 1, 2))
    assert (
        scored(run, coded(new, 1, 2), levels={"disease": {"1": "0", "2": "1"}}).json()["models"]
        == expected
    )


def test_a_table_of_one_class_has_no_auc(trained, new):
    done = scored(trained, new | {"disease": ["no"] * 60})
    assert done.json()["models"]["logistic"]["metrics"]["auc"]["estimate"] is None
    assert "absent-class" in codes(done)


def test_cleaning_steps_are_repeated(one_worker, new):
    cleaning = (
        steps.DeclareMissing("age", ("999",)),
        steps.MergeLevels("city", ("Lodi", "Cantù"), "Lombardia"),
        steps.OutcomeByCutoff("glucose", "high", 110),
        steps.KeepRows("visits", ">=", bound=3),
        steps.KeepRows("high", "present"),
    )
    run = run_on(
        one_worker, patients() | {"visits": [*range(10)] * 8}, steps=cleaning, outcome="high"
    )
    new["age"][0], new["visits"] = 999, [*range(9, -1, -1)] * 6
    kept = [row for row in range(60) if new["visits"][row] >= 3 and new["glucose"][row]]
    done = scored(run, new)
    assert (done.applied.data_rows - 1).tolist() == kept
    assert done.applied.outcome.tolist() == [new["glucose"][row] >= 110 for row in kept]
    assert flagged(done, "filled-in") == {"age": [0]}
    assert "rows-left-out" in codes(done) and "unseen-level" not in codes(done)
    assert len(scored(run, new, rows=Rows.ALL).applied) == 60
    assert "conditions-unmet" in codes(scored(run, new | {"visits": [0] * 60}))
    unknown = scored(run, new | {"glucose": [""] * 60})
    assert len(unknown.applied) == 42


def test_repeated_rows_do_not_narrow_the_interval(one_worker, new):
    run = run_on(one_worker, patients(visits=2), group="patient")
    once = scored(run, new).validated.estimates["auc"]
    repeated = {name: cells * 4 for name, cells in new.items()}
    grouped = scored(run, repeated).validated.estimates["auc"]
    assert grouped.high - grouped.low == pytest.approx(once.high - once.low, rel=0.1)
    assert "no-patient-column" in codes(scored(run, without(repeated, "patient")))


def test_a_predictor_that_was_not_kept_is_not_needed(one_worker, new):
    run = run_on(one_worker, patients(), options=Options(select=1))
    assert scored(run, {"age": new["age"], "x": new["city"]}).json()["predictors"] == ["age"]


def test_three_classes_have_a_risk_each(one_worker, new):
    done = scored(run_on(one_worker, patients(), outcome="city"), new)
    assert done.prediction_rows()[0][4:7] == ["risk_Cantù", "risk_Forlì", "risk_Lodi"]
    expected = roc_auc_score(new["city"], done.applied.risks, multi_class="ovr")
    assert done.validated.estimates["auc"].value == pytest.approx(expected)


def test_the_section_follows_the_runs_threshold(trained, new):
    applied = scored(trained, new).applied
    run = (
        replace(trained, reporting=Reporting(risk=0.2))
        .with_external(applied)
        .with_external(applied)
    )
    [section] = external_sections(run)
    rows = {r[0]: r[1:] for b in section.blocks if isinstance(b, Grid) for r in b.rows}
    ill = applied.risks[applied.outcome == 1, 1]
    assert rows["Sensitivity (recall)"][1].startswith(f"{(ill >= 0.2).mean():.0%}")
    assert "Net benefit at 20%" in rows
    old, now = (np.array(columns["age"]) for columns in (patients(), new))
    smd = (now.mean() - old.mean()) / np.sqrt((now.var(ddof=1) + old.var(ddof=1)) / 2)
    assert float(rows["age"][2]) == pytest.approx(smd, abs=0.005)


def test_a_study_and_its_model_file_give_the_same_json(trained, new, tmp_path):
    study, model, table = (
        tmp_path / "study",
        tmp_path / "model",
        sheet_from_text(csv_text(new), "new.csv"),
    )
    save_study(study_of(trained), study)
    save_model(shared_model(trained, "logistic"), model)
    expected, table = scored(trained, new).json(), OtherTable(table, build_table(table))
    assert (
        ScoringOutputs(*apply_saved(load_either(study), "study", table, "logistic")).json()
        == expected
    )
    alone = ScoringOutputs(*apply_saved(load_either(model), model.name, table)).json()
    alone["findings"].pop([each["code"] for each in alone["findings"]].index("overlap-unchecked"))
    assert alone == expected
    with pytest.raises(InputError, match=r"no model “forest”\. Choose among logistic"):
        apply_saved(load_either(study), study.name, table, "forest")


def test_strangers_with_coarse_values_are_not_taken_for_training_patients():
    def coarse(random, rows=300):
        means, spreads, steps = (60, 4.4, 135), (10, 0.45, 18), (1, 0.1, 2)
        return (random.normal(means, spreads, (rows, 3)) / steps).round()

    def is_alarmed(old, new):
        dataset = SimpleNamespace(x=old, patients=np.arange(len(old)))
        return _same_values(SimpleNamespace(used=(0, 1, 2)), SimpleNamespace(dataset=dataset), new)[
            1
        ]

    random = np.random.RandomState(0)
    pairs = [(coarse(random), coarse(random, 1000)) for _ in range(100)]
    assert sum(is_alarmed(*pair) for pair in pairs) <= 1
    assert all(is_alarmed(old, np.vstack([old[:40], new[:260]])) for old, new in pairs)


@pytest.mark.parametrize("key", ["logistic", "short", "points"])
def test_a_patients_risk_has_an_interval_or_is_said_to_have_none(one_worker, key):
    run = run_on(one_worker, patients(), (key,))
    shown = patient_blocks(shared_model(run, key), run.result.dataset.x[0])
    assert (Paragraph(no_interval()) in list(shown)) == (key != "logistic")


def test_the_methods_name_a_recoded_column(trained, new):
    shared = shared_model(trained, "logistic")
    sheet = sheet_of(new | {"city": [name.replace("Lodi", "LO") for name in new["city"]]})
    applied = apply_model(shared, sheet, Matching(levels={"city": {"LO": "Lodi"}}))
    assert "city" in repr(methods_section(ScoringOutputs(shared, applied).validated))
