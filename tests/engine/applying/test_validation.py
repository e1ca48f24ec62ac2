"""The rows that are scored, and what an external validation says beyond its estimates."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from clindesk.engine.applying.adequacy import precisions
from clindesk.engine.applying.matching import Matching, Rows
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.results.reporting import Reporting
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.store.files import load_study, save_study
from clindesk.study.applying import OtherTable
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import KeepRows
from clindesk.text import InputError
from tests.engine.applying.clinic import apply_saved, patients, run_on, sheet_of, study_of


def applied_to(run, columns, **matching):
    sheet = sheet_of(columns)
    other = OtherTable(sheet, build_table(sheet), matching=Matching(**matching))
    return ScoringOutputs(*apply_saved(study_of(run), "study", other))


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        (KeepRows("hospital", "in", ("H001",)), lambda row: row["hospital"] == "H001"),
        (KeepRows("year", "<", bound=2020), lambda row: row["year"] < 2020),
    ],
)
def test_other_places_and_times_are_scored_and_ineligible_patients_are_counted(
    one_worker, condition, holds
):
    table = patients(200) | {"hospital": ["H001"] * 100 + [f"H{n:03}" for n in range(2, 12)] * 10}
    run = run_on(one_worker, table, steps=(condition, KeepRows("age", ">=", bound=50)))
    columns = {name: np.array(cells) for name, cells in table.items()}
    eligible, inside = columns["age"] >= 50, holds(columns)
    expected = {
        Rows.ELIGIBLE: eligible,
        Rows.OUTSIDE: eligible & ~inside,
        Rows.STUDY: eligible & inside,
        Rows.ALL: np.ones(200, bool),
    }
    for rows, scored in expected.items():
        applied = applied_to(run, table, rows=rows, subgroups=("hospital",)).applied
        assert (applied.data_rows - 1).tolist() == np.flatnonzero(scored).tolist()
        assert applied.left_out == (~scored).sum()
        (hospital,) = applied.subgroups
        assert [*map(hospital.label, hospital.values)] == columns["hospital"][scored].tolist()
        codes = {finding.code for finding in applied.findings}
        assert ("seen-patients" in codes) == (rows is not Rows.OUTSIDE)
        assert ("other-setting" in codes) == (rows is Rows.ELIGIBLE)
        assert all(
            one.columns == ("patient",) for one in applied.findings if one.code == "seen-codes"
        )


def test_the_runs_subgroups_follow_it_and_a_score_meets_it_on_its_own_rows(trained, tmp_path):
    new = patients(600, 1, "Q")
    ill, city = np.array(new["disease"]) == "sì", np.array(new["city"])
    noise, has = np.random.default_rng(0).normal(size=600), np.arange(600) % 4 > 0
    new["fitness"] = np.where(has, (noise - 0.3 * ill).astype(str), "").tolist()
    run = replace(trained, reporting=Reporting(subgroups=("city",)))
    done = applied_to(run, new, scores=(ExistingScore("fitness", low_is_risk=True),))
    found, risk = done.json(), done.applied.risks[:, 1]
    for name, own in found["models"]["logistic"]["subgroups"]["city"].items():
        expected = roc_auc_score(ill[city == name], risk[city == name])
        assert own["metrics"]["auc"]["estimate"] == pytest.approx(expected)
    aucs = [roc_auc_score(ill[has], each[has]) for each in (risk, 0.3 * ill - noise)]
    (pair,) = found["comparisons"]
    assert (pair["difference"], pair["p"] < 0.001) == (pytest.approx(aucs[0] - aucs[1]), True)
    assert found["models"]["fitness"]["rows"] == 450

    sections = {section.key: section for section in done.report(appendix=True).sections}
    cited = {key for row in sections["tripod"].blocks[1].rows for key in row[-1].sections}
    assert {"size", "scores", "subgroups", "methods"} <= cited <= sections.keys()
    assert sections.keys() - {each.key for each in done.report().sections} >= {"measures"}

    save_study(study_of(run.with_external(done.applied)), tmp_path / "study")
    (kept,) = load_study(tmp_path / "study").runs[0].external
    assert ScoringOutputs(done.shared, kept).json() == found
    for name in ("disease", "patient"):
        with pytest.raises(InputError):
            applied_to(run, new, subgroups=(name,))


def test_a_table_of_the_size_asked_for_gives_about_the_width_wanted(trained):
    small = precisions(applied_to(trained, patients(300, 1, "Q")).validated)
    assert not any(each.suffices for each in small[1:])
    for at, each in enumerate(small):
        larger = precisions(applied_to(trained, patients(each.needed, 2, "R")).validated)[at]
        assert larger.needed == pytest.approx(each.needed, rel=0.35)


def test_a_stray_coincidence_in_a_large_table_is_no_overlap(trained):
    old, new = patients(), patients(400, 1, "Q")
    for copies, code in ((2, "equal-values"), (20, "seen-patients")):
        table = {name: [*old[name][:copies], *new[name][copies:]] for name in new}
        assert code in {finding.code for finding in applied_to(trained, table).applied.findings}
