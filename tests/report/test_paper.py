import io
from dataclasses import replace

import docx
import pytest

from clindesk.engine.data.missing import MISSING_RULES
from clindesk.engine.results.assessment import Assessment
from clindesk.render.outputs.word import docx_bytes
from clindesk.report.document import build_report
from clindesk.report.estimates import estimate_text
from clindesk.report.exports.paper import paper_sheets
from clindesk.report.figures.flow import exclusions
from clindesk.report.figures.shapes import Line
from clindesk.report.methods.results import results_section
from clindesk.report.sections.comparison.roc import curves_section
from clindesk.report.sections.conclusion import conclusion
from clindesk.report.sections.ratios import ratios_section
from clindesk.study.study import Study
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import DropRows, KeepRows, Recipe


def test_each_row_leaves_the_flow_for_its_first_reason(run_of):
    run = run_of("usual")  # its first row has no outcome, and its second no age
    marker, ward = (run.result.table.column(name) for name in ("marker", "ward"))
    east, empty = ward.values == ward.levels.index("east"), (0, 1)
    low = marker.values < marker.values[list(empty)].min()
    dropped = [at for at in range(2, 40) if low[at] or east[at]][:3]
    levels = tuple({ward.label(ward.values[at]) for at in empty})
    unwanted = ~(ward.values[:, None] == ward.values[list(empty)]).any(axis=1)
    steps = (
        DropRows(tuple(at + 2 for at in dropped)),
        KeepRows("marker", ">=", bound=marker.values[list(empty)].min()),
        KeepRows("ward", "in", levels),
    )
    low[dropped] = unwanted[dropped] = False
    plan = run.result.plan
    plan = replace(plan, roles=replace(plan.roles, missing=MISSING_RULES["complete"]))
    result = replace(run.result, table=build_table(run.sheet, Recipe(steps=steps)), plan=plan)
    counts = [count for _, count in exclusions(result)]
    assert counts == [3, low.sum(), (unwanted & ~low).sum(), 1, 1]
    assert sum(counts) + len(result.dataset) == 120


def test_another_reference_level_inverts_the_ratio(assessed):
    def ratio(level, reference):
        sheets = paper_sheets(assessed("usual", ratios=True, references={"ward": reference}))
        ((_, rows),) = sheets.values()
        return [row[2:] for row in rows if row[0] == f"ward: {level}"][1]

    value, low, high, p = ratio("east", "=1+1")
    assert ratio("=1+1", "east") == pytest.approx((1 / value, 1 / high, 1 / low, p))


def test_the_results_quote_the_rules_auc_or_say_why_no_model_is_fit(assessed, case):
    found = assessed(case, ratios=True)
    text = " ".join(block.text for block in results_section(found, []).blocks)
    assert "nan" not in text.split() and "nan" not in repr(ratios_section(found).blocks[:4])
    if case in ("noise", "leak"):
        assert conclusion(found)[0] in text
    elif case in ("usual", "scores", "hold-out"):
        assert estimate_text("auc", found.estimate(found.quoted, "auc")) in text
        assert estimate_text("npv", found.estimate(found.result.pick, "npv")) in text


def test_the_roc_legend_has_each_interval(assessed):
    found = assessed("usual")
    roc = next(block for block in curves_section(found).blocks if hasattr(block, "marks"))
    labels = [mark.label for mark in roc.marks if isinstance(mark, Line)][1:]
    for label, key in zip(labels, found.result.competitors, strict=True):
        assert label.endswith(estimate_text("auc", found.auc(key)))


def test_word_numbers_every_table_and_holds_the_results(qapp, run_of):
    run = run_of("usual", subgroups=("ward",))
    study = Study(run.sheet, run.recipe, run.result.table, run.result.plan, (run,))
    word = docx.Document(io.BytesIO(docx_bytes(build_report(study, run))))
    captions = [each.text for each in word.paragraphs if each.style.name == "Caption"]
    assert sum(text.startswith("Table") for text in captions) == len(word.tables)
    drafted = results_section(Assessment(run.result, run.reporting), []).blocks
    assert {block.text for block in drafted} < {each.text for each in word.paragraphs}
