"""The curves, risk groups and equation of an outcome with follow-up times."""

import re
import shutil
import subprocess

import numpy as np
import openpyxl
import pytest
from pytest import approx
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.matching import Matching
from clindesk.engine.applying.shared import share
from clindesk.engine.data.curves import Curve
from clindesk.engine.metrics.risk_groups import risk_groups
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.engine.survival.incidence import incidence_band
from clindesk.jobs.job import Job
from clindesk.report.bedside.calculator import calculator_bytes
from clindesk.report.bedside.equation import equation_rows, equation_section
from clindesk.report.bedside.nomogram import nomogram_section
from clindesk.report.figures.shapes import Plot
from clindesk.report.sections.prognosis.risk_groups import risk_groups_section
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.read import sheet_from_text
from tests.engine.making import PLAIN, followed, table_of, timed_plan, with_roles

PATIENT = {"marker": 1.3, "stage": "late", "noise": -0.4}
ROW = np.array([[1.3, 1, -0.4]])


def assessed(pool, frame, **more):
    table = table_of(frame)
    plan = timed_plan(
        table, ClassifierSpec("cox", PLAIN), competing=("death",) * ("death" in set(frame.outcome))
    )
    return Assessment(run(table, with_roles(plan, **more), Job(pool)))


@pytest.fixture(scope="module", params=[0, 0.1], ids=["plain", "competing"])
def frame(request):
    return followed(500, competing=request.param).round({"follow_up_years": 1})


@pytest.fixture(scope="module")
def assessment(shared_pool, frame):
    return assessed(shared_pool, frame)


def incidence(rows):
    status = rows.outcome.map({"censored": 0, "relapse": 1, "death": 2}).to_numpy()
    if status.max() == 2:
        curve = CumIncidenceRight(rows.follow_up_years.to_numpy(), status)
        return curve.times, curve.cinc[0], curve.cinc_se[0]
    curve = SurvfuncRight(rows.follow_up_years, status)
    return curve.surv_times, 1 - curve.surv_prob, curve.surv_prob_se


def test_the_band_is_that_of_statsmodels_errors(assessment, frame):
    times, risk, error = (each[5:40] for each in incidence(frame))
    hazard = -np.log1p(-risk)
    for side, end in zip((-1, 1), incidence_band(assessment.target.follow_up), strict=True):
        expected = -np.expm1(-hazard * np.exp(side * 1.96 * error / (1 - risk) / hazard))
        assert end.at(times) == approx(expected, abs=5e-4)


def test_each_risk_groups_curve_and_numbers_at_risk_are_its_own(assessment, frame):
    groups = risk_groups(assessment.predictions("cox"))
    [plot] = (b for b in risk_groups_section(assessment).blocks if isinstance(b, Plot))
    assert [group.rows.mean() for group in groups] == approx([1 / 3] * 3, abs=0.04)
    assert groups[0].observed.high < groups[2].observed.low
    for group, line, counts in zip(groups, plot.marks, plot.counts, strict=True):
        rows = frame[group.rows]
        times, risks, _ = incidence(rows)
        risk = risks[times <= 5][-1]
        assert group.observed.value == approx(risk)
        assert line.y[-1] == approx(risk if "death" in set(frame.outcome) else 1 - risk)
        assert counts.values == tuple((rows.follow_up_years >= at).sum() for at in counts.at)


def test_risks_that_do_not_differ_make_one_group(assessment):
    assert len(risk_groups(assessment.predictions("baseline"))) == 1


def number(text):
    return float(text.replace("−", "-"))


def test_the_printed_equation_gives_the_models_risk(assessment):
    model = assessment.result.evaluations["cox"].final
    _, instruction, *grids = equation_section(model).blocks
    values = {"Constant": 1, "marker": 1.3, "stage = late": 1, "noise": -0.4}
    rows = (values.get(row[0], 0) * np.array([*map(number, row[1:-1])]) for row in grids[0].rows)
    relative = np.exp(sum(rows))
    if len(grids) == 1:
        risk = 1 - np.exp(-float(re.search(r"−([\d.]+) ×", instruction.text)[1]) * relative[0])
    else:
        periods = [row[at : at + 2] for at in (1, 4) for row in grids[1].rows if row[at]]
        risk = earlier = 0
        for a, b in np.array(periods, float) * relative:
            risk += np.exp(-earlier) * (1 - np.exp(-a - b)) * a / (a + b)
            earlier += a + b
    assert risk == approx(model.risks(ROW)[0, 1], abs=2e-4)
    exported = [row[2] for row in equation_rows(model)[1][-model.arrays["baseline"].shape[1] :]]
    assert exported == approx(model.arrays["baseline"][0])


def test_the_nomogram_reads_the_risk_by_the_horizon(shared_pool):
    shared = share(assessed(shared_pool, followed()), Recipe(), "cox")
    [plot] = nomogram_section(shared.model, shared.cohort).blocks
    _, marker, stage, noise, totals, risks = plot.marks
    printed = np.log(-np.log1p(-np.array([float(text[:-1]) / 100 for text in risks.texts])))
    for at in range(2, len(marker.at) - 1):
        points = marker.at[at] + stage.at[1] + noise.at[0]
        below = np.interp(points, np.array(totals.texts, float), totals.at)
        x = np.array([[number(marker.texts[at]), 1, number(noise.texts[0])]])
        read = -np.expm1(-np.exp(np.interp(below, risks.at, printed)))
        assert read == approx(shared.model.risks(x)[0, 1], abs=0.01)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_calculator_gives_the_models_risk(shared_pool, tmp_path):
    expected = {}
    for name, competing in (("plain", 0), ("competing", 0.1)):
        found = assessed(
            shared_pool, followed(competing=competing), curves=(Curve("marker", knots=3),)
        )
        shared, path = share(found, Recipe(), "cox"), tmp_path / f"{name}.xlsx"
        path.write_bytes(calculator_bytes(shared))
        book, expected[path.name] = openpyxl.load_workbook(path), shared.model.risks(ROW)[0, 1]
        for label, cell in book.worksheets[0].iter_rows(max_col=2):
            if label.value in PATIENT:
                cell.value = PATIENT[label.value]
        book.save(path)
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    converting = ["--convert-to", "xlsx", "--outdir", tmp_path / "out", *tmp_path.glob("*.xlsx")]
    subprocess.run([*command, *converting], check=True, capture_output=True)
    for name, risk in expected.items():
        sheet = openpyxl.load_workbook(tmp_path / "out" / name, data_only=True).worksheets[0]
        rows = sheet.iter_rows(max_col=2, values_only=True)
        assert [value for label, value in rows if "5 years" in str(label) and value] == [
            approx(risk)
        ]


def test_times_matched_under_another_name_are_checked_for_their_unit(assessment, frame):
    shared = share(assessment, Recipe(), "cox")
    for name, refused in (("follow_up_months", True), ("years followed", False)):
        sheet = sheet_from_text(frame.rename(columns={"follow_up_years": name}).to_csv(), "other")
        applied = apply_model(shared, sheet, matching=Matching({"follow_up_years": name}))
        assert ("other-time-unit" in {finding.code for finding in applied.findings}) == refused
