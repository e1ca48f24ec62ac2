"""What a statistical reviewer checks: one story throughout, true methods, no patient shown."""

from dataclasses import replace

import numpy as np
import pytest

from clindesk.engine.checks.after import findings
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.checks.size import requirement
from clindesk.engine.checks.too_few import too_few_to_say
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.permutation import Permutation
from clindesk.engine.results.reporting import Answers
from clindesk.engine.results.subgroups import subgroups
from clindesk.findings import Finding
from clindesk.report.applying import external
from clindesk.report.blocks import Grid
from clindesk.report.exports.terminal import as_text
from clindesk.report.methods import procedure
from clindesk.report.sections.choice import selection_section
from clindesk.report.sections.comparison.measures import comparisons_section
from clindesk.report.sections.conclusion import conclusion
from clindesk.report.sections.patients import patients_section
from clindesk.report.sections.summary import summary_section
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import sheet_from_text
from tests.report.test_document import pages, report_of


def text_of(*sections):
    return " ".join(as_text(sections).split())


def with_tests(result, keys, shuffles=99):
    """As if no shuffle had done as well."""
    test = Permutation("auc", 0.5, 0.7, np.full(shuffles, 0.5), shuffles, False)
    return Assessment(replace(result, permutations=dict.fromkeys(keys, test)))


def with_choice(a, **changes):
    return Assessment(
        replace(a.result, selection=replace(a.result.selection, **changes)), a.reporting
    )


@pytest.mark.parametrize("keys", [("selection", "logistic", "tree"), ("selection",)])
def test_a_passed_permutation_test_does_not_change_the_recommendation(run_of, keys):
    a = with_tests(run_of("noise").result, keys)
    assert recommended(a) is None
    assert too_few_to_say(a) and "no model should be used" in conclusion(a)[0]
    assert "p = 0.010" in conclusion(a)[-1]


def test_each_sample_size_names_its_criterion(assessed):
    a = assessed("leave-one-out")
    few = next(one for one in findings(a) if one.code == "few-events")
    overall = requirement(a.result.dataset, a.result.plan).size.for_overall_risk
    text = procedure.sample_size(a)
    assert f"{few.details['needed']} patients to limit overfitting, and for {overall} to" in text


def test_the_methods_describe_the_intervals_scores_and_extreme_risks(assessed):
    text = repr(procedure.parts(assessed("scores"), ()))
    for said in ("can be zero", "rank their own values", "exactly 0 or 1 were moved inwards"):
        assert said in text
    assert "All variances" not in text


@pytest.mark.parametrize(
    ("case", "reporting"), [("noise", {}), ("leak", {}), ("usual", {"answers": Answers(False)})]
)
def test_no_section_recommends_a_classifier_under_a_serious_finding(assessed, case, reporting):
    a = with_choice(assessed(case, **reporting), final="tree")
    assert "should not be used" in text_of(selection_section(a))
    for section in (comparisons_section(a), selection_section(a)):
        text = text_of(section)
        assert not [w for w in ("prefer", "suggests", "as the best") if w in text.lower()]


def test_a_reversed_score_is_not_said_to_be_beaten(assessed):
    a = assessed("scores")
    section = comparisons_section(a)
    for text in (" ".join(conclusion(a)), text_of(section)):
        assert "seems to run the other way" in text
        assert "the existing score “age”" not in text
    assert {row[2] for row in section.blocks[-1].rows if "age" in row[:2]} == {"No verdict"}


def test_wins_are_called_spread_out_only_when_they_are(assessed):
    def caption(*winners):
        blocks = selection_section(with_choice(assessed("usual"), winners=winners)).blocks
        return next(block.caption for block in blocks if isinstance(block, Grid))

    assert "spread out" in caption("tree", "logistic")
    assert caption("tree", "tree") == ""


def test_a_hold_out_report_speaks_of_no_outer_folds(run_of):
    text = text_of(*report_of(run_of("hold-out")).sections)
    folds = ("all folds", "each fold", "Folds won", "outer fold", "and folds")
    assert [said for said in folds if said in text] == []


def test_rows_of_repeated_patients_are_not_called_patients(assessed):
    assert "Data: 119 rows" in text_of(summary_section(assessed("ungrouped")))
    assert "Data: 119 patients" in text_of(summary_section(assessed("usual")))


def test_a_rare_category_is_pooled_in_subgroups_and_not_split_by_outcome(run_of):
    run = run_of("usual", subgroups=("ward",))
    table = run.result.table
    values = np.arange(len(table)) % 3 // 2 * 1.0
    values[5] = 2
    ward = replace(table.column("ward"), values=values, levels=("east", "west", "prison"))
    columns = tuple(ward if one.name == "ward" else one for one in table.columns)
    a = Assessment(replace(run.result, table=replace(table, columns=columns)), run.reporting)
    found = subgroups(a, "logistic")
    assert [(one.level, one.rows) for one in found] == [("east", 79), ("west + (other)", 40)]
    rows = {row[0]: row[1:4] for row in patients_section(a).blocks[1].rows}
    assert rows["ward: (other)"] == ("1 (1%)", "–", "–")
    assert rows["ward: west"][1:] == ("–", "–")
    assert "–" not in rows["ward: east"]


def test_quartiles_need_ten_patients_however_many_rows_they_have(run_of):
    result = run_of("few patients").result
    existing = next(
        r for r in patients_section(Assessment(result)).blocks[1].rows if r[0] == "marker"
    )
    assert existing[1] != "–"
    assert existing[2:4] == ("–", "–")


def test_the_pdf_counts_the_cells_that_the_window_quotes(qapp, run_of):
    rows = [f"{n + 0.5},{n % 2}" for n in range(40)] + ["ask Mrs Rossi,1"]
    (found,) = build_table(sheet_from_text("\n".join(["crp,y", *rows]), "a.csv")).findings
    assert "“ask Mrs Rossi” in row 42" in found.text()
    run = run_of("usual")
    printed = " ".join(
        pages(report_of(replace(run, result=replace(run.result, findings=(found,)))))
    )
    assert "counts as missing: 1 cell." in printed
    assert "Rossi" not in printed
    assert "row 42" not in printed
    assert external.cautions([found])[0].on_paper.endswith("missing: 1 cell.")


@pytest.mark.parametrize(
    ("code", "details"),
    [
        ("one-column", {"cell": "Rossi;54"}),
        ("near-miss", {"pairs": [["Rossi", "Rosi"]]}),
        ("merged-spellings", {"groups": [["Rossi", "rossi"]]}),
    ],
)
def test_other_quotations_stay_off_paper(code, details):
    found = Finding(code, "note", ("name",), details)
    assert "Rossi" in found.text()
    assert "Rossi" not in found.on_paper()
