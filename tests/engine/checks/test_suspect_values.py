import numpy as np
import pytest

from clindesk.engine.checks.values import suspect_values
from clindesk.findings.about_setup import MIXED_SCALES
from clindesk.findings.alike import together
from clindesk.study.planning import preview
from tests.engine.making import patients, plan_of, table_of


@pytest.mark.parametrize(
    ("make", "suspects"),
    [
        (lambda random: random.choice([-1, 1], 120, p=[0.75, 0.25]), []),
        (lambda random: random.poisson(0.8, 120), []),
        (lambda random: random.integers(40, 300, 120) * (random.random(120) > 0.45), [0]),
    ],
    ids=["two codes", "a count", "0 for not measured"],
)
def test_a_code_for_missing_is_told_from_a_real_value(make, suspects):
    table = table_of(patients(120).assign(x=make(np.random.default_rng(0))))
    found = suspect_values(table.columns)
    assert [finding.details["value"] for finding in found] == suspects


@pytest.mark.parametrize(
    ("values", "code", "rows", "handling"),
    [
        (lambda random: random.integers(20, 90, 400), 999, 1, "mended"),
        (lambda random: random.integers(0, 2, 400), 9, 12, "mended"),
        (lambda random: random.integers(0, 11, 400), -99, 5, "mended"),
        (lambda random: random.integers(20, 90, 400), 99, 30, "asked"),
        (lambda random: random.lognormal(6, 1, 400).round(), 999, 20, "asked"),
        (lambda random: random.normal(130, 15, 400).round(), 0, 20, "asked"),
        (lambda random: random.lognormal(6, 1, 400).round(), 999, 1, "nothing"),
        (lambda random: random.integers(1, 13, 400) / 10, 0, 30, "nothing"),
    ],
)
def test_only_a_plain_code_is_mended(values, code, rows, handling):
    x = np.append([code] * rows, values(np.random.default_rng(0))[rows:])
    found = list(suspect_values([table_of(patients(400).assign(x=x)).column("x")]))
    seen = ["mended" if one.mend else "asked" if one.is_question else "caution" for one in found]
    assert (seen or ["nothing"]) == [handling]


def test_one_odd_row_is_one_note():
    random = np.random.default_rng(0)
    frame = patients(200).assign(**{f"lab{n}": random.normal(100, 9, 200) for n in range(8)})
    frame.loc[7, "lab0":] *= 1000
    table = table_of(frame)
    known = preview(table, plan_of(table, "logistic"), ())
    [note] = MIXED_SCALES.among(together(known.findings))
    assert (note.severity, len(note.columns), known.questions) == ("note", 8, [])
