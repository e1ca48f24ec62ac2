import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.origin import Published
from clindesk.engine.applying.published.building import published_model
from clindesk.engine.data.timing import Timing
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.report.applying.wording import updated_equation
from clindesk.store.files import load_either, load_model, load_study, save_model, save_study
from clindesk.study.applying import ModelStudy, OtherTable, apply_to
from clindesk.tables.build import build_table
from clindesk.text import InputError
from tests.engine.applying.clinic import patients, sheet_of
from tests.engine.making import followed

COLUMNS = patients() | {"CA 125": [*range(40)] * 2, "grade": [1, 2, 3, 1] * 20}
AGE, MARKER, GRADE, CITY = (np.array(COLUMNS[n]) for n in ("age", "CA 125", "grade", "city"))
SHEET = sheet_of(COLUMNS)


def model_of(equation, **more):
    published = replace(Published("Rossi", equation, "disease", "sì"), **more)
    return published_model(published, build_table(SHEET))


@pytest.mark.parametrize(
    ("equation", "score"),
    [
        ("logit(p) = −3 + 0,05 × Age", -3 + 0.05 * AGE),
        ("-3\n0.05 x age\n-0.4 (city = forli)", -3 + 0.05 * AGE - 0.4 * (CITY == "Forlì")),
        (
            "0.2 + 0.3(age - 60)/10 - 1e-3*(age - 60)²",
            0.2 + 0.03 * (AGE - 60) - (AGE - 60) ** 2 / 1e3,
        ),
        ('1 - ln(1.5)*ln("CA 125" + 1)', 1 - np.log(1.5) * np.log(MARKER + 1)),
        ("0 + 2*(age/100)^-0.5 - 2^2*(age/100)^3", 2 * (AGE / 100) ** -0.5 - 4 * (AGE / 100) ** 3),
        (
            "0 + [age ≥ 55]*(age < 65) + 0.5*(grade = 3)",
            (AGE >= 55) * (AGE < 65) + 0.5 * (GRADE == 3),
        ),
        (
            "1 - 1e-4*max(age - 50; 0)³ + sqrt(age)/-9",
            1 - (AGE - 50).clip(0) ** 3 / 1e4 - AGE**0.5 / 9,
        ),
    ],
)
def test_an_equation_gives_the_risks_worked_out_by_hand(equation, score, tmp_path):
    save_model(model_of(equation), tmp_path / "model")
    shared = load_model(tmp_path / "model")
    done = ScoringOutputs(shared, apply_model(shared, SHEET))
    assert done.applied.risks[:, 1] == pytest.approx(expit(score))
    assert not [one for one in done.applied.findings if one.severity == "serious"]
    assert "nomogram" in {section.key for section in done.report(appendix=True).sections}


@pytest.mark.parametrize(
    "equation",
    [
        "",
        "3",
        "0.1*age",  # no intercept
        "1 + age*grade",
        "1 + 0.1*age 0.2*grade",
        "1 + 0.1*(age",
        "1 + log(age)",
        "1 + ln(grade - 1)",  # of 0, in half the rows
        "1 + city",
        "1 + (city = Rome)",
        "1 + (grade = 4)",
        "1 + height",
        "1 + (disease = sì)",
        "1 + age/0",
        "1 + " + "(" * 500 + "age" + ")" * 500,
        "1 + open('file')",
    ],
)
def test_a_doubtful_equation_is_refused(equation):
    with pytest.raises(InputError):
        model_of(equation)


def test_names_are_matched_and_the_event_may_be_either_class():
    shared = model_of("-3 + 0.05*years", columns={"Years": "age"}, positive="no")
    applied = apply_model(shared, SHEET)
    assert applied.risks[:, shared.positive] == pytest.approx(expit(-3 + 0.05 * AGE))
    assert (applied.outcome == shared.positive).tolist() == [d == "no" for d in COLUMNS["disease"]]


AS_NAMED = {
    "Age (years)": AGE.tolist(),
    "Stage": ["I", "II", "III", "II"] * 20,
    "Sex": ["M", "F", "F", "F", "M"] * 16,
    "smoker": ["no", "no", "yes", "yes", "no"] * 16,
    "grade": COLUMNS["grade"],
    "disease": COLUMNS["disease"],
}


def named(equation, **columns):
    published = Published("Rossi", equation, "disease", "sì", columns)
    return published_model(published, build_table(sheet_of(AS_NAMED)))


def test_a_papers_names_stand_for_columns_and_for_categories(tmp_path):
    equation = (
        "-3 + 0.05 × age (years) + 0.5 (if stage II) + 0.3 × (male − 0.4) + smoker + 2 (grade 3)"
    )
    save_model(named(equation, male="Sex=M"), tmp_path / "model")
    shared = load_model(tmp_path / "model")
    stage, sex, smoker = (np.array(AS_NAMED[name]) for name in ("Stage", "Sex", "smoker"))
    score = -3.12 + 0.05 * AGE + 0.5 * (stage == "II") + 0.3 * (sex == "M") + (smoker == "yes")
    expected = expit(score + 2 * (GRADE == 3))
    for model in (shared, named(equation, **shared.published.columns)):
        assert apply_model(model, sheet_of(AS_NAMED)).risks[:, 1] == pytest.approx(expected)


@pytest.mark.parametrize(
    "equation", ["1 + age (months)", "1 + sex", "1 + 2*(stage IV)", "1 + non smoker", "1 + male^2"]
)
def test_a_name_that_does_not_plainly_fit_is_refused(equation):
    with pytest.raises(InputError):
        named(equation, male="grade = 3")


@pytest.mark.parametrize("with_slope", [False, True])
def test_the_printed_update_of_a_cox_equation_gives_the_updated_risks(with_slope):
    frame = followed(400)
    sheet, timing = sheet_of(frame.to_dict("list")), Timing("follow_up_years", 5)
    published = Published("R", "1.2*(marker - 1)", "outcome", "relapse", {}, None, timing, 0.8)
    shared = published_model(published, build_table(sheet))
    updated = ScoringOutputs(shared, apply_model(shared, sheet), True, with_slope).updated_model
    survival, *slope = map(float, re.findall(r"\d\.\d+", updated_equation(updated)))
    by_hand = 1 - survival ** np.exp(np.prod(slope) * 1.2 * (frame.marker - 1))
    assert apply_model(updated, sheet).risks[:, 1] == pytest.approx(by_hand, abs=2e-4)


def test_a_saved_validation_keeps_its_rare_values_and_still_withholds_them(tmp_path):
    frame = followed(200)
    frame.loc[:1, "outcome"], frame.loc[2, "stage"] = "moved to Zanzibar", "seen by Dr Bruno"
    sheet, timing = sheet_of(frame.to_dict("list")), Timing("follow_up_years", 5)
    published = Published(
        "R", "marker + (stage = late)", "outcome", "relapse", {}, None, timing, 0.7
    )
    other = OtherTable(sheet, build_table(sheet))
    study = ModelStudy(published_model(published, other.plain), other)
    save_study(study, tmp_path / "work")
    opened = load_either(tmp_path / "work")
    before, after = (
        ScoringOutputs(s.shared, apply_to(s.shared, None, s.other)) for s in (study, opened)
    )
    assert after.json() == before.json() and after.json()["rows"] == 200
    assert "Bruno" not in repr(after.report()) + repr(opened.shared.anonymous)
    with pytest.raises(InputError):
        load_study(tmp_path / "work")


def test_the_true_cox_equation_is_found_to_be_calibrated():
    frame = followed(3000)
    sheet, timing = sheet_of(frame.to_dict("list")), Timing("follow_up_years", 5)
    equation = "0.8*marker + 0.5*(stage = late)"
    published = Published("Truth", equation, "outcome", "relapse", {}, None, timing, np.exp(-0.4))
    shared = published_model(published, build_table(sheet))
    done = ScoringOutputs(shared, apply_model(shared, sheet))
    hazard = 0.4 * np.exp(0.8 * frame.marker + 0.5 * (frame.stage == "late"))
    assert done.applied.risks[:, 1] == pytest.approx(-np.expm1(-hazard))
    for metric in ("observed_expected", "cox_slope"):
        assert done.validated.estimates[metric].low < 1 < done.validated.estimates[metric].high
    assert done.report(appendix=True).sections and done.update is None
