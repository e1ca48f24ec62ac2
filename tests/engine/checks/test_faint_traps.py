"""Traps that lie close to what an honest table holds, each beside its honest twin."""

import numpy as np
import pandas as pd
import pytest

from clindesk.engine.checks.scales import mixed_scales
from clindesk.study.mending import mended
from clindesk.study.planning import first_plan, preview
from clindesk.study.study import Study
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe, step_for
from clindesk.tables.readers.read import sheet_from_text

ROWS = 900


def raised(frame):
    sheet = sheet_from_text(frame.to_csv(index=False, sep="\t"), "ward")
    table = build_table(sheet)
    study = mended(Study(sheet, Recipe(), table, first_plan(table)))
    found = (*study.plan.mended, *preview(study.table, study.plan, ()).questions)
    return {(one.code, *one.columns) for one in found}


@pytest.fixture
def random():
    return np.random.default_rng(11)


@pytest.fixture
def coarse(random):
    """Many of its rows are rightly equal."""
    frail = random.normal(size=ROWS)

    def sign():
        return np.where(frail + random.normal(size=ROWS) > 0.3, "yes", "no")

    age = (62 + 6 * frail + random.normal(0, 11, ROWS)).round()
    return pd.DataFrame({"age": age} | {n: sign() for n in ("cough", "fever", "pain", "outcome")})


def test_copies_are_told_from_chance_in_a_coarse_table(coarse, random):
    assert coarse.duplicated().sum() > 200
    assert raised(coarse) == set()
    assert raised(pd.concat([coarse] * 2)) == {("duplicate-rows",)}
    finer = coarse.assign(nodes=random.poisson(random.gamma(2, 3, ROWS)))
    assert finer.duplicated().sum() > 10
    assert raised(finer) == set()
    assert raised(pd.concat([finer, finer[::4]])) == {("duplicate-rows",)}


def test_large_groups_of_equal_rows_are_never_kept_together(coarse):
    assert raised(pd.concat([coarse.drop(columns="age")] * 2)) == set()


def test_a_sign_that_leads_all_others_by_far_is_asked_about(coarse, random):
    def sign():
        slips = random.random(ROWS) < 0.18
        return np.where((coarse["outcome"] == "yes") ^ slips, "seen", "unseen")

    coarse.insert(0, "drain", sign())
    assert raised(coarse) == {("outcome-leak", "drain")}
    coarse.insert(0, "scan", sign())
    assert raised(coarse) == set()


def test_a_hump_in_the_risk_marks_codes_but_not_a_measurement(coarse, random):
    value = random.integers(1, 10, ROWS)
    is_case = random.random(ROWS) < 0.15 + 0.025 * (value - 5) ** 2
    coarse["outcome"] = np.where(is_case, "yes", "no")
    assert raised(coarse.assign(unit=value)) == {("coded-category", "unit")}
    assert raised(coarse.assign(sodium=value + 134)) == set()


def test_overlapping_humps_are_two_units_only_under_a_name_that_fits(coarse, random):
    values = (random.lognormal(4.3, 0.23, ROWS) * random.choice([1, 2.2], ROWS)).round(1)
    assert raised(coarse.assign(weight=values)) == {("mixed-scales", "weight")}
    assert raised(coarse.assign(pulse=values)) == set()


def test_overlapping_units_are_told_by_their_decimals(coarse, random):
    whole = random.lognormal(4.7, 0.25, ROWS).round()
    mixed = np.where(random.random(ROWS) < 0.3, (whole / 2.4).round(1), whole)
    assert raised(coarse.assign(assay=mixed)) == {("mixed-scales", "assay")}
    assert raised(coarse.assign(assay=mixed.round())) == set()
    three_digits = [float(f"{value:.3g}") for value in random.normal(250, 80, ROWS).clip(3)]
    assert raised(coarse.assign(assay=three_digits)) == set()


@pytest.mark.parametrize(
    ("name", "mean", "rows", "factor"),
    [("strain", -18, 30, 100), ("weight", 75, 2, 10), ("creatinine", 1, 12, 1 / 88.42)],
)
def test_the_first_answer_restores_the_values_in_a_small_table(random, name, mean, rows, factor):
    true = mean * random.lognormal(0, 0.2, 100)
    written = np.where(np.arange(100) < rows, true / factor, true)
    sheet = sheet_from_text(pd.DataFrame({name: written, "ill": "no"}).to_csv(index=False), "ward")
    table = build_table(sheet)
    (found,) = mixed_scales(table.columns, table.file_rows)
    assert found.is_question and found.details["rows"] == rows
    converted = build_table(sheet, Recipe(steps=(step_for(found.answers[0]),)))
    assert converted.column(name).values == pytest.approx(true, rel=1e-4)


def test_a_misspelling_is_asked_about_however_few_rows_have_it(coarse, random):
    urgency = random.choice(["Elective", "Urgent", "Emergency"], ROWS)
    assert raised(coarse.assign(urgency=urgency)) == set()
    urgency[0] = "Emergancy"
    assert raised(coarse.assign(urgency=urgency)) == {("near-miss", "urgency")}


def test_a_negative_code_is_found_among_negative_values(coarse, random):
    excess = random.normal(-6, 4, ROWS).round(1)
    assert raised(coarse.assign(excess=excess)) == set()
    excess[:60] = -9
    assert raised(coarse.assign(excess=excess)) == {("suspect-values", "excess")}


def test_counts_do_not_hide_a_column_of_codes(coarse, random):
    code = np.arange(ROWS) % 3 + 1
    is_case = np.arange(ROWS) // 3 < np.array([0, 105, 75, 106])[code]
    coarse = coarse.assign(unit=code, outcome=np.where(is_case, "yes", "no"))
    counts = {f"count{n}": random.poisson(2, ROWS) for n in range(15)}
    assert raised(coarse.assign(**counts)) == {("coded-category", "unit")}
