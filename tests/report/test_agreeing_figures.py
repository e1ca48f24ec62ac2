"""Figures that are printed together do not contradict each other."""

from types import SimpleNamespace

from clindesk.engine.results.assessment import Assessment
from clindesk.report.markers.tables import whole_cells
from clindesk.report.sections.comparison.measures import comparisons_section


def test_the_pick_and_a_score_get_no_second_p_value_among_the_pairs(run_of):
    run = run_of("scores")
    assessment, result = Assessment(run.result, run.reporting), run.result
    rows = comparisons_section(assessment).blocks[-1].rows
    has_p = {
        frozenset((pair.a, pair.b)): any(map(str.isdigit, row[-1]))
        for pair, row in zip(assessment.comparisons, rows, strict=True)
    }
    assert has_p[frozenset(result.evaluations)]
    assert [has_p[frozenset((result.pick, key))] for key in result.score_risks].count(True) == 0


def test_estimated_counts_add_up_to_the_patients():
    cells = SimpleNamespace(tp=100.7, fn=60.8, fp=180.9, tn=357.6)  # rounded alone, 701
    assert whole_cells(cells) in ([101, 61, 181, 357], [100, 61, 181, 358])
