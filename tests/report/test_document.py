import io
import shlex
from dataclasses import replace

import pytest
from pypdf import PdfReader

from clindesk.cli.arguments import parse
from clindesk.cli.plans import plan_from, reporting_from
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.spec.completion import complete_plan
from clindesk.findings import Finding
from clindesk.render.outputs.pdf import pdf_bytes
from clindesk.report.document import build_report
from clindesk.report.exports.terminal import as_text
from clindesk.report.methods import procedure
from clindesk.report.methods.command import command
from clindesk.report.view import Length
from clindesk.study.study import Study
from clindesk.tables.cleaning.recipe import DeclareMissing, DropRows, Recipe


def report_of(run, length=Length.WITH_APPENDIX, runs=1):
    return build_report(
        Study(run.sheet, run.recipe, run.result.table, runs=(run,) * runs), run, length
    )


def pages(report):
    reader = PdfReader(io.BytesIO(pdf_bytes(report)))
    return [" ".join(page.extract_text().split()) for page in reader.pages]


def test_every_kind_of_run_gives_a_whole_report_with_no_patient_in_it(run_of, case):
    run = run_of(case, subgroups=("age", "ward"), prevalence=0.1, rule="sensitivity")
    report = report_of(run)
    text, keys = as_text(report.sections), [section.key for section in report.sections]
    assert (keys[0], keys[-1]) == ("summary", "tripod")
    assert max(map(len, text.splitlines())) <= 100
    assert "ward: <b>{0}</b>" in text
    assert not {"nan", "nan%", "inf", "None)"} & set(text.split())
    assert "P00" not in text


def test_a_partial_result_with_a_score_in_focus_gives_a_report(run_of):
    run = run_of("classes", focus="score:marker", rule="youden")
    result = replace(
        run.result, evaluations={"tree": run.result.evaluations["tree"]}, selection=None
    )
    sections = {one.key: one for one in report_of(replace(run, result=result)).sections}
    assert "“marker” finds" in sections["threshold"].blocks[0].text


def test_the_summary_is_one_page_with_the_users_own_words(qapp, run_of):
    run = run_of("scores", title="A <b>{0}</b> study", author="R. Rossi", notes="A pilot.")
    (page,) = pages(report_of(run, Length.ONE_PAGE, runs=3))
    for words in ("A <b>{0}</b> study", "R. Rossi", "A pilot.", "one of 3 runs", "medical device"):
        assert words in page


def test_the_checklist_names_the_right_page(qapp, run_of):
    printed = pages(report_of(run_of("usual")))
    number = next(n for n, page in enumerate(printed, 1) if "From the file to the analysis" in page)
    assert f"were analysed. {number} " in " ".join(printed[-2:])


@pytest.mark.parametrize(
    ("case", "said", "unsaid"),
    [
        (
            "usual",
            ["3 repeats of stratified 4-fold", "marginal likelihood", "Holm"],
            ["A permutation test"],
        ),
        (
            "hold-out",
            ["DeLong", "grid search", "19 shuffles", "seed 7"],
            ["empirical", "mean over"],
        ),
        ("leave-one-out", ["pooled", "empirical rules"], ["nested", "Holm"]),
        ("grouped", ["119 rows from 40 patients", "clustering"], ["existing score"]),
        ("one repeat", ["were not tested", "existing scores"], ["stratified", "two-sided"]),
        ("wide", ["The 5 predictors", "3 principal components", "weighted"], ["nested"]),
    ],
)
def test_the_methods_say_what_this_run_did(run_of, case, said, unsaid):
    text = repr(procedure.parts(Assessment(run_of(case).result), ()))
    assert [words for words in said if words not in text] == []
    assert [words for words in unsaid if words in text] == []


def test_the_printed_command_asks_for_the_same_run(run_of, case):
    run = run_of(case, subgroups=("age",), prevalence=0.1, rule="specificity", target=0.8)
    result = run.result
    options = parse(shlex.split(command(run))[1:])
    plan = complete_plan(plan_from(options, result.table), result.table, result.dataset)
    assert options.table.name == "my ward.csv"
    stopping = {each.code for each in result.findings if each.is_question or each.mend}
    assert set(plan.as_is) == stopping
    assert replace(plan, as_is=()) == result.plan
    assert reporting_from(options, result.table, plan) == run.reporting


def test_cleaning_steps_are_listed_and_some_have_no_command(run_of):
    run = replace(run_of("usual"), recipe=Recipe(steps=(DeclareMissing("age", ("999",)),)))
    text = as_text(report_of(run).sections)
    assert "cells holding “999” were counted as missing" in text
    assert "--missing-code age=999" in text
    assert command(replace(run, recipe=Recipe(steps=(DropRows((5,)),)))) is None


def test_page_one_holds_many_cautions_and_counts_the_rest(qapp, run_of):
    run = run_of("scores", notes="word " * 78, title="A long title " * 8)
    details = {"rows": 3, "value": 999}
    found = tuple(Finding("suspect-values", "serious", (f"x{n}",), details) for n in range(30))
    run = replace(run, result=replace(run.result, findings=found))
    (page,) = pages(report_of(run, Length.ONE_PAGE, runs=2))
    assert "“x0” is 999" in page
    assert "more findings" in page
