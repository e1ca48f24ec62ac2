"""Equations as journals print them are read as printed, or refused."""

import random

import numpy as np
import pytest
from scipy.special import expit

from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.origin import Published
from clindesk.engine.applying.published.building import published_model
from clindesk.engine.applying.published.naming import meanings_of
from clindesk.engine.applying.published.reading import read_equation
from clindesk.engine.applying.published.worked import worked_patient
from clindesk.engine.features.arithmetic import worked_out
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.report.applying.typed import score_in_use
from clindesk.report.bedside.nomogram import nomogram_section
from clindesk.tables.build import build_table
from clindesk.text import InputError
from tests.engine.applying.clinic import sheet_of

RANDOM = np.random.RandomState(0)
X = {
    "age": RANDOM.randint(30, 90, 60) * 1.0,
    "plt": RANDOM.randint(50, 400, 60) * 1000.0,
    "psa": np.append(0.3, RANDOM.uniform(1, 90, 59).round(2)),
    "IL-6": RANDOM.uniform(7, 30, 60).round(1),
}
AGE, PLT, PSA = X["age"], X["plt"], X["psa"]


def sheet(**changes):
    columns = {name: values.tolist() for name, values in (X | changes).items()}
    return sheet_of(columns | {"y": ["yes", "no"] * 30})


def typed(equation, columns=None, **changes):
    published = Published("Rossi", equation, "y", "yes", columns or {})
    return published_model(published, build_table(sheet(**changes)))


def score(text):
    parts = read_equation(text).items()
    return sum(w * (worked_out(part.steps, X[part.name]) if part else 1) for part, w in parts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("−3·2 + 0·04×age", -3.2 + 0.04 * AGE),
        ("−3.2 + 0.04·age.", -3.2 + 0.04 * AGE),
        ("−3.2 + 4 × 10⁻² × age", -3.2 + 0.04 * AGE),
        ("-3.2 + 0.7*(plt < 150,000)", -3.2 + 0.7 * (PLT < 150_000)),
        ("-3,2 + 0,7*(plt < 150.000)", -3.2 + 0.7 * (PLT < 150_000)),
        ("-3,2 + 1,234*age", -3.2 + 1.234 * AGE),
        (
            "ln[p/(1 − p)] = 1 + 2(age/10)⁻⁰·⁵ + −3 log₁₀(psa)",
            1 + 2 * (AGE / 10) ** -0.5 - 3 * np.log10(PSA),
        ),
        ("1 + 4E–02 × (age − 50)₊³", 1 + 0.04 * (AGE - 50).clip(0) ** 3),
        ("−3·2 + 0·04·age − 2·5·10⁻⁶·plt", -3.2 + 0.04 * AGE - 2.5e-6 * PLT),
        ("−3.2 + 4·10⁻²·age + 2.5 10⁻⁶ plt", -3.2 + 0.04 * AGE + 2.5e-6 * PLT),
        ("−3·2 + 0·7×(plt < 150.000)", -3.2 + 0.7 * (PLT < 150_000)),
        (
            "1 + 0.5 x I(age > 65) + 2√psa − √(age/10)",
            1 + 0.5 * (AGE > 65) + 2 * PSA**0.5 - (AGE / 10) ** 0.5,
        ),
        ("1 + age x 0.04 −\n0.3*ln(psa)", 1 + 0.04 * AGE - 0.3 * np.log(PSA)),
    ],
)
def test_print_is_read_as_it_was_meant(text, expected):
    assert score(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("−3.2 + 4 × 10−2 × age", "10-2"),
        ("1 + 4×103×age", "103"),
        ("-3.2 + 0.04\nage", "0.04"),
        ("-3.2 + 0.04*age −\n− 0.3*psa", "age -"),
        ("-3 + 2·5·age", "2·5"),
        ("-0·5 + 2·10−3·age", "2·10-3"),
        ("-0·5 + 2·5·3·age", "2·5·3"),
        ("-3.2 + 1,200*age", "1,200"),
        ("1\n0.31\n10⁻⁶ plt", "0.31"),
        ("1 + age/2 10³", "10^"),
        ("1 + √psa/10", "√psa"),
        ("1 + 0.3 × ln psa", "ln psa"),
        ("1 + 0.3 × logPSA", "logPSA"),
        ("-3 + 2*(plt < 150,000)", "150,000"),
        ("1 + 0.3*(age/10)−0.5 + 0.1*psa", "-0.5"),
        ("0.1*psa + 0.3*(age/10)−2 × ln(age/10)", "-2"),
        ("1 + 0.04 (0.01) × age", "(0.01)"),
        ("1 + 0.04*age [12]", "[12]"),
        ("0.04*age* − 3.2", "age*"),
        ("1 + 0.1*age + 0.3*(age − 50)", "0.3"),
        ("1 + 0.3*(age − 50)+ − 0.1*psa", "+ -"),
        ("1 + age^1/2", "^1/2"),
        ("1 + 004*age", "004"),
        ("1 + 0.3*ln(IL-6)", "IL-6"),
        ("1 + 0.04*age + 0.001*age2", "age2"),
        ("1 + 0.7*(plt < 150)", "plt < 150"),
        ("ln((1 − p)/p) = 1 + 0.04*age", "only the score"),
        ("1 − 0.93^exp(0.04*age)", "only the score"),
        ("1/(1 + exp(−(1 + 0.04*age + 0.1*psa)))", "only the score"),
    ],
)
def test_a_refusal_quotes_the_place_in_doubt(text, place):
    with pytest.raises(InputError) as refused:
        typed(text, {"IL": "IL-6", "age2": "age", "ln psa": "psa", "logPSA": "psa"})
    assert place in str(refused.value)


RAISED = str.maketrans("0123456789-.", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻·")


def printed(draw, damaged):
    """An equation in one house style, and its score. Damage is what copying from a PDF does."""
    point, minus, times = (
        draw.choice(each) for each in ("..,·", "-−–", ["*", "×", " × ", " x ", "·", " "])
    )
    gap, thousands = draw.choice(["", " ", "\u2009"]), draw.choice(["", ",", ".", "\u2009"])

    def number(value):
        return f"{value:g}".replace(".", point)

    def power(value):
        lost = damaged and draw.random() < 0.5
        return number(value).replace("-", minus) if lost else f"{value:g}".translate(RAISED)

    exponent, small = draw.choice([-2, -1, -0.5, 0.5, 2, 3]), draw.randint(2, 6)
    terms = [
        (f"(age/10){power(exponent)}", (AGE / 10) ** exponent),
        (f"ln(psa{gap}+{gap}1)", np.log(PSA + 1)),
        (f"(plt{gap}<{gap}150{thousands}000)", PLT < 150_000),
        (f"10{power(-small)}{times}plt", PLT / 10**small),
        (f"(age{gap}{minus}{gap}60)", AGE - 60),
    ]
    total = -round(draw.uniform(0.1, 9), 2)
    text = draw.choice(["", "logit(p) = ", "LP="]) + minus + number(-total)
    for name, values in draw.sample(terms, draw.randint(1, 4)):
        weight = round(draw.uniform(0.1, 3), draw.randint(1, 4)) * draw.choice([1, -1])
        text += f"{gap}{'+' if weight > 0 else minus}{gap}{number(abs(weight))}{times}{name}"
        total = total + weight * values
    spaces = [at for at, letter in enumerate(text) if letter == " "]
    if damaged and spaces:
        at = draw.choice(spaces)
        text = f"{text[:at]}\n{text[at + 1 :]}"
    return text, total


@pytest.mark.parametrize(("damaged", "least_read"), [(False, 0.88), (True, 0.3)])
def test_journals_styles_round_trip_or_are_refused(damaged, least_read):
    draw, read = random.Random(1), 0
    for _ in range(2000):
        text, expected = printed(draw, damaged)
        try:
            found = score(text)
        except InputError:
            continue
        assert found == pytest.approx(expected), text
        read += 1
    assert read > 2000 * least_read


def test_the_worked_patient_and_the_printed_score_are_what_the_model_computes():
    text = "-1 + 0.04*(age - 60) + 0.3*ln(psa)"
    shared, table = typed(text), build_table(sheet())
    parts = read_equation(text)
    patient = worked_patient(parts, meanings_of(parts, {}, table), table)
    risks = shared.model.risks(np.array([list(patient.values.values())]))
    assert patient.risk == pytest.approx(risks[0, shared.positive])
    assert score(score_in_use(shared)) == pytest.approx(score(text))
    updated = ScoringOutputs(shared, apply_model(shared, sheet()), True, False).updated_model
    assert score(score_in_use(updated)) == pytest.approx(score(text))


def test_one_bad_row_is_flagged_and_the_rest_are_scored():
    psa = np.append(0.0, PSA[1:])
    shared = typed("-1 + 0.3*ln(psa)", psa=psa)
    done = ScoringOutputs(shared, apply_model(shared, sheet(psa=psa)))
    header, rows = done.prediction_rows()
    first, *rest = (dict(zip(header, row, strict=True)) for row in rows)
    assert first["risk"] == first["predicted"] == "" and "psa" in first["flags"]
    assert [row["risk"] for row in rest] == pytest.approx(expit(-1 + 0.3 * np.log(psa[1:])))
    assert done.json()["rows"] == done.json()["scored"] == 59
    assert done.report(appendix=True).sections


@pytest.mark.parametrize(("term", "limit"), [("ln(psa)", 0), ("ln(psa - 0.25)", 0.25)])
def test_a_rounded_range_stays_where_the_logarithm_exists(term, limit):
    shared = typed(f"-1 + 0.3*{term}", psa=PSA + 0.0179).anonymous
    assert limit < shared.cohort.quantiles[0, 0] < 0.3179
    assert nomogram_section(shared.model, shared.cohort).blocks
