"""Several horizons from one Cox regression, against a simulated truth."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from pytest import approx
from statsmodels.duration.survfunc import CumIncidenceRight

from clindesk.engine.applying.applied import ValidationEstimates
from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.shared import share
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.jobs.job import Job
from clindesk.report.bedside.calculator import calculator_bytes
from clindesk.report.bedside.nomogram import nomogram_section
from clindesk.store.files import load_model, save_model
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.read import sheet_from_text
from clindesk.text import InputError
from tests.engine.making import PLAIN, followed, table_of, timed_plan, with_roles

PATIENT, ROW = {"marker": 0.5, "stage": "late", "noise": 1.0}, np.array([[0.5, 1, 1.0]])


def cohort(death, rows=5000, seed=0):
    """`noise` has no bearing on relapse, and doubles the hazard of death."""
    frame, random = followed(rows, seed), np.random.default_rng(seed + 100)
    dies = random.exponential(size=rows) / (death * 2.0**frame.noise + 1e-12)
    frame.loc[dies < frame.follow_up_years, "outcome"] = "death"
    return frame.assign(follow_up_years=np.minimum(frame.follow_up_years, dies.round(3)))


def plan_for(table, death, horizon=3.0, also_at=(5.0, 1.0), key="cox"):
    spec = ClassifierSpec(key, PLAIN)
    plan = timed_plan(table, spec, horizon=horizon, competing=("death",) * bool(death))
    return with_roles(plan, timing=replace(plan.roles.timing, also_at=also_at))


@pytest.fixture(scope="module", params=[0, 0.06], ids=["plain", "competing"])
def death(request):
    return request.param


@pytest.fixture(scope="module")
def assessment(shared_pool, death):
    table = table_of(cohort(death))
    return Assessment(run(table, plan_for(table, death), Job(shared_pool)))


def test_each_horizon_s_risks_are_true_and_rise(assessment, death):
    frame, found = cohort(death), assessment.horizons
    own = 0.08 * np.exp(0.8 * frame.marker + 0.5 * (frame.stage == "late"))
    both = own + death * 2.0**frame.noise
    status = frame.outcome.map({"censored": 0, "relapse": 1, "death": 2})
    curve = CumIncidenceRight(frame.follow_up_years, status)
    assert [each.horizon for each in found] == [1, 3, 5]
    risks = [each.predictions.risks[0, :, 1] for each in found]
    for each, predicted in zip(found, risks, strict=True):
        assert abs(predicted - own / both * -np.expm1(-both * each.horizon)).mean() < 0.025
        assert each.observed.value == approx(curve.cinc[0][curve.times <= each.horizon][-1])
        assert each.metrics["observed_expected"].value == approx(1, abs=0.05)
    assert (np.diff(risks, axis=0) > 0).all()
    assert found[1].metrics["auc"] == assessment.estimate("cox", "auc")


def test_the_fit_is_that_of_the_last_horizon_alone(assessment, death, job):
    table, model = assessment.result.table, assessment.result.evaluations["cox"].final
    alone = run(table, plan_for(table, death, 5.0, ()), job).evaluations["cox"].final
    assert model.arrays["coef"] == approx(alone.arrays["coef"])
    assert model.by_horizon[5].risks(ROW) == approx(alone.risks(ROW), abs=1e-3)
    assert model.by_horizon[3].risks(ROW) == approx(model.risks(ROW))


def test_a_model_file_scores_and_validates_every_horizon(assessment, death, tmp_path):
    save_model(share(assessment, Recipe(), "cox"), path := tmp_path / "a.clindesk-model")
    shared, other = load_model(path), cohort(death, seed=1)
    applied = apply_model(shared, sheet_from_text(other.to_csv(index=False), "other"))
    ratios = [
        each.metrics["observed_expected"] for each in ValidationEstimates(shared, applied).horizons
    ]
    assert [ratio.value for ratio in ratios] == approx([1, 1, 1], abs=0.2)


def figures(ruler):
    return np.array([float(text.rstrip("%").replace("−", "-")) for text in ruler.texts])


def test_the_nomogram_reads_each_horizon_s_risk(assessment, death):
    shared = share(assessment, Recipe(), "cox")
    plots = nomogram_section(shared.model, shared.cohort).blocks
    named = [dict(zip(plot.y.names, plot.marks, strict=True)) for plot in plots]

    def total(rulers):
        numbers = (
            np.interp(PATIENT[name], figures(rulers[name]), rulers[name].at)
            for name in ("marker", "noise")
            if len(rulers[name].at) > 1  # else it is too short to be worth a point
        )
        return sum(numbers) + rulers["stage"].at[1]

    assert len(plots) == 1 + bool(death)
    totals = named[-1]["Total points"]
    below = np.interp(total(named[-1]), figures(totals), totals.at)
    for horizon, model in shared.model.by_horizon.items():
        lines = {name: one for name, one in named[-1].items() if f"{horizon:g} year" in name}
        read = [np.interp(below, line.at, figures(line) / 100) for line in lines.values()]
        if len(lines) > 1:
            levels = [float(name.split()[-3]) for name in lines]
            read = [np.interp(total(named[0]), levels, read)]
        assert read == approx([model.risks(ROW)[0, 1]], abs=0.015)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_one_calculator_gives_each_horizon_s_risk(assessment, tmp_path):
    shared, path = share(assessment, Recipe(), "cox"), tmp_path / "a.xlsx"
    path.write_bytes(calculator_bytes(shared))
    book = openpyxl.load_workbook(path)
    for label, cell in book.worksheets[0].iter_rows(max_col=2):
        if label.value in PATIENT:
            cell.value = PATIENT[label.value]
    book.save(path)
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    converting = ["--convert-to", "xlsx", "--outdir", tmp_path / "out", path]
    subprocess.run([*command, *converting], check=True, capture_output=True)
    sheet = openpyxl.load_workbook(tmp_path / "out" / path.name, data_only=True).worksheets[0]
    rows = sheet.iter_rows(max_col=2, values_only=True)
    found = [value for label, value in rows if " year" in str(label) and value]
    assert found == approx([each.risks(ROW)[0, 1] for each in shared.model.each_horizon])


@pytest.mark.parametrize(
    "more",
    [{"also_at": (50.0,)}, {"also_at": (-1.0,)}, {"also_at": (1, 2, 4, 5, 6)}, {"key": "logistic"}],
)
def test_horizons_that_cannot_be_given_are_refused(more):
    table = table_of(followed())
    with pytest.raises(InputError):
        set_up(table, plan_for(table, 0, **more))
