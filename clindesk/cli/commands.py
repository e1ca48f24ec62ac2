"""What each command does."""

import atexit
import codecs
import contextlib
import json
import math
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from clindesk.cli.answers import asking
from clindesk.cli.applying import other_table_from, published_from, typed_sections
from clindesk.cli.follow_up import with_dated_outcome
from clindesk.cli.joining import joined
from clindesk.cli.outputs import check_outputs, wants_workbook, write_outputs
from clindesk.cli.paper import added_from, set_against, with_paper
from clindesk.cli.plans import diagnostics_from, plan_from, reporting_from, steps_from, with_answers
from clindesk.cli.updating import updated
from clindesk.engine.analyses.added_value import add_reduced
from clindesk.engine.analyses.registry import add_diagnostic
from clindesk.engine.applying.matching import replayed
from clindesk.engine.applying.published.building import published_model
from clindesk.engine.data.quoting import Quoter, referred_to
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.models.short import Points
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.case_control import sampling_findings
from clindesk.engine.results.horizons import key_with_horizons
from clindesk.engine.run import run, set_up
from clindesk.findings import Finding
from clindesk.jobs.job import Job, Progress
from clindesk.jobs.pool import Pool, all_cores
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.report.applying.validation_json import origin_json
from clindesk.report.blocks import Section
from clindesk.report.document import build_report, terminal_sections
from clindesk.report.exports.changes import changes_json, changes_section
from clindesk.report.exports.inspection import inspection_json, table_section
from clindesk.report.exports.results import prediction_rows
from clindesk.report.exports.run_json import run_json
from clindesk.report.exports.terminal import as_text
from clindesk.report.view import Length, View
from clindesk.store.files import load_either, load_study, save_model
from clindesk.study.applying import apply_to, saved_model
from clindesk.study.markers import check_has_model
from clindesk.study.mending import ready_to_run
from clindesk.study.opening import open_file
from clindesk.study.rerun import run_again
from clindesk.study.self_test import self_test
from clindesk.study.study import Run, Study, shared_model
from clindesk.study.updating import Update
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.derivations import Derivation
from clindesk.tables.cleaning.recipe import DecimalMark, Recipe
from clindesk.tables.export import check_fits_excel
from clindesk.tables.sheet import ReadOptions
from clindesk.text import InputError, duration, mark, percent, tr
from clindesk.text.ranges import check_range

_pools: dict[int, Pool] = {}


def _inspect(options: Namespace) -> int:
    table = _open(options).table
    cells = options.show_cells
    _print(options, lambda: inspection_json(table, cells), lambda: [table_section(table, cells)])
    return 0


def _compare(options: Namespace) -> int:
    opened = _open(options)
    if steps := steps_from(options, opened.table):
        recipe = replace(opened.recipe, steps=(*opened.recipe.steps, *steps))
        opened = Study(opened.sheet, recipe, build_table(opened.sheet, recipe))
    opened = with_dated_outcome(opened, options)
    if options.positive and (outcome := opened.table.find(options.outcome or "")):
        options.positive = referred_to(options.positive, outcome, opened.table)
    plan = plan_from(options, opened.table)
    reporting, diagnostics = (
        reporting_from(options, opened.table, plan),
        diagnostics_from(options, plan),
    )
    reporting = with_paper(reporting, options, opened.table, plan)
    added = added_from(options, opened.table, plan)
    within = math.inf if options.permutations == "auto" else 0
    check_outputs(options, opened)
    opened = _ready(replace(opened, plan=plan), sampling_findings(plan, reporting))
    plan = opened.plan or plan
    _check_outputs(options, opened)
    with _progress_cleared():
        result = run(opened.table, plan, _job(options.jobs), test_within=within)
        for key, kind in diagnostics:
            subject = key or Assessment(result, reporting).classifier
            result = add_diagnostic(result, kind, subject, _job(options.jobs))
        if added:
            subject = Assessment(result, reporting).classifier
            result = add_reduced(result, subject, added, _job(options.jobs))
    finished = Run(opened.sheet, opened.recipe, result, reporting)
    study = Study(opened.sheet, opened.recipe, opened.table, plan, (finished,))
    return _report_on(study, options)


def _update(options: Namespace) -> int:
    check_outputs(options)
    saved = load_study(options.study)
    if saved.plan is None:
        raise InputError(
            mark("“{name}” has no outcome yet. Open it and choose one."), name=options.study.name
        )
    job = _job(options.jobs)
    found = updated(options, saved, _read_options(options), Job(job.pool))
    found = replace(found, study=_ready(with_answers(options, found.study)))
    _check_outputs(options, found.study)
    with _progress_cleared():
        study = run_again(found.study, job)
    return _report_on(study, options, found)


def _ready(study: Study, also: Sequence[Finding] = ()) -> Study:
    with asking(lambda: Quoter(study.table, study.plan.roles.group if study.plan else None)):
        return ready_to_run(study, also)


def _check_outputs(options: Namespace, study: Study) -> None:
    """Refuses, before the study's set-up is run, outputs that could not be written."""
    check_outputs(options, study)
    if (plan := study.plan) and wants_workbook(options):
        splits = set_up(study.table, plan).splits
        models = len(plan.classifiers) + len(plan.roles.existing_scores)
        check_fits_excel(1 + models * int((splits.folds >= 0).sum()))


@contextlib.contextmanager
def _progress_cleared() -> Iterator[None]:
    try:
        yield
    finally:
        if sys.stderr.isatty():
            print(f"\r{'':60}\r", end="", file=sys.stderr)


def _report(options: Namespace) -> int:
    study = load_study(options.study)
    if not study.runs:
        raise InputError(
            mark("“{name}” has no results yet. Open it and press Run."), name=options.study.name
        )
    if options.against is not None:
        study = set_against(study, options.against)
    check_outputs(options, study)
    return _report_on(study, options)


def _report_on(study: Study, options: Namespace, found: Update | None = None) -> int:
    latest = study.runs[-1]
    assessment = Assessment(latest.result, latest.reporting)
    view = View(latest, study.runs, assessment=assessment)
    if latest.reporting.ratios or options.appendix:
        with _progress_cleared():
            view.assessment.ratio_analyses.work_out(_job(vars(options).get("jobs")))
    written = write_outputs(
        options,
        lambda: prediction_rows(assessment),
        lambda: build_report(study, latest, _length(options)),
        lambda: shared_model(latest, _regression(assessment, options)),
        study,
    )
    _print(
        options,
        lambda: run_json(view) | (changes_json(found) if found else {}),
        lambda: [*([changes_section(found)] if found else []), *terminal_sections(view)],
    )
    return 0 if written else 2


def _regression(assessment: Assessment, options: Namespace) -> str:
    """The one with several horizons, the one described, or else the first with an equation."""
    check_has_model(assessment.result)
    if options.card and Points.key in assessment.result.evaluations:
        return Points.key
    first = key_with_horizons(assessment.result) or assessment.classifier
    keys = (first, *assessment.result.evaluations)
    return next((key for key in keys if CLASSIFIERS[key].traits.has_equation), keys[0])


def _length(options: Namespace) -> Length:
    if options.one_page:
        return Length.ONE_PAGE
    return Length.WITH_APPENDIX if options.appendix else Length.SHORT


def _apply(options: Namespace) -> int:
    saved = load_either(options.study)
    check_outputs(options, saved if isinstance(saved, Study) else None)
    shared, run = saved_model(saved, options.study.name, options.model)
    other = other_table_from(options, _open(options), shared)
    with_slope = None if options.update is None else options.update == "slope"

    def quoter() -> Quoter:
        named = replayed(shared, other.sheet, other.layout, other.matching).table
        return Quoter(named, shared.group, shared.personal)

    with asking(quoter):
        applied = apply_to(shared, run, other)
        scored = ScoringOutputs(shared, applied, bool(options.recalibrate), with_slope)
    model = scored.updated_model if options.recalibrate else shared
    report = partial(scored.report, options.appendix)
    written = write_outputs(options, scored.prediction_rows, report, lambda: model)
    _print(options, scored.json, scored.sections)
    return 0 if written else 2


def _equation(options: Namespace) -> int:
    check_outputs(options)
    opened = _open(options)
    dated, table = with_dated_outcome(opened, options), opened.table
    steps = tuple(step for step in dated.recipe.steps if isinstance(step, Derivation))
    shared = published_model(published_from(options, dated.table), table, steps)
    save_model(shared, options.save)
    _print(options, lambda: origin_json(shared), lambda: typed_sections(shared, table))
    return 0


def _self_test(options: Namespace) -> int:
    test = self_test(_job(None))
    summary = {"passed": test.passed, "figures": test.figures, "wrong": test.wrong}
    print(json.dumps(summary, indent=2) if options.json else test.describe())
    return 0 if test.passed else 1


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "inspect": _inspect,
    "compare": _compare,
    "report": _report,
    "apply": _apply,
    "update": _update,
    "equation": _equation,
    "self-test": _self_test,
}


def _read_options(options: Namespace) -> ReadOptions:
    separator = "\t" if options.separator in ("tab", "\\t") else options.separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(mark("--separator takes one character, or “tab”."))
    try:
        encoding = options.encoding and codecs.lookup(options.encoding).name
        "".encode(encoding or "utf-8")  # refuses codecs that are not for text
    except LookupError:
        raise InputError(
            mark("There is no encoding “{name}”. Try utf-8 or cp1252."), name=options.encoding
        ) from None
    return ReadOptions(options.sheet, encoding, separator)


def _open(options: Namespace) -> Study:
    reading = _read_options(options)
    check_range("--header-row", options.header_row, 0, 10_000_000)
    marks: dict[str, DecimalMark] = {"point": ".", "comma": ","}
    recipe = Recipe(options.header_row, marks.get(options.decimal))
    job = Job(_job(vars(options).get("jobs")).pool)
    sheet, table = open_file(job, options.table, reading, recipe)
    return joined(options, Study(sheet, recipe, table), job)


def _job(workers: int | None) -> Job:
    size = all_cores() if workers in (None, -1) else workers or 0
    check_range("--jobs", size, 1, max(64, all_cores()))
    if size not in _pools:
        _pools[size] = Pool(size)
        atexit.register(_pools[size].close)
    return Job(_pools[size], on_progress=_show_progress if sys.stderr.isatty() else None)


def _show_progress(progress: Progress) -> None:
    left = tr("about {time} left", time=duration(progress.seconds_left or 0))
    print(f"\r{percent(progress.share):>4}  {left:<54}", end="", file=sys.stderr, flush=True)


def _print(
    options: Namespace, summary: Callable[[], Any], sections: Callable[[], Sequence[Section]]
) -> None:
    print(json.dumps(summary(), indent=2, allow_nan=False) if options.json else as_text(sections()))
