"""The options that join a second sheet or file, and the steps that they stand for."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Literal

from clindesk.cli.outputs import check_outputs
from clindesk.findings import about_joins
from clindesk.findings.questions import stop_for_questions, waivers
from clindesk.jobs.job import Job
from clindesk.study.opening import read_cells
from clindesk.study.steps import with_step
from clindesk.study.study import Study
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Join, Recipe
from clindesk.tables.joining import date_columns
from clindesk.tables.sheet import ReadOptions, Sheet
from clindesk.tables.sources import sources_of
from clindesk.tables.table import folded
from clindesk.text import InputError, mark, quoted_list

_RULES = ("first", "last", "latest")


def add_join_options(parser: ArgumentParser, command: str) -> None:
    add = parser.add_argument_group("a second sheet or file; all repeatable").add_argument
    for flag, metavar, purpose in (
        ("--join", "SHEET_OR_FILE", "add its columns; for update, a joined sheet's new version"),
        ("--on", "COLUMN[=OTHER]", "the patient's code, and its name there if that differs"),
        ("--join-row", "[SHEET=]RULE", "first, last (up to the start) or latest (however late)"),
        ("--join-date", "[SHEET=]COLUMN", "its column that dates each row"),
        ("--join-start", "[SHEET=]COLUMN", "no row after this date is taken; default --start"),
    ):
        if (flag, command) != ("--on", "update"):
            add(flag, action="append", default=[], metavar=metavar, help=purpose)


def joined(options: Namespace, study: Study, job: Job) -> Study:
    """The study with the columns of each `--join`."""
    if bool(options.join) != bool(options.on) or len(options.on) not in (0, 1, len(options.join)):
        raise InputError(mark("--join needs --on: one for all the sheets, or one for each."))
    for at, name in enumerate(options.join):
        on, sheet = options.on[at % len(options.on)], sheet_named(name, study.sheet, job)
        own, _, other = (on, "", "") if study.table.find(on) else on.partition("=")
        step = Join(sheet, study.table.column(own).name, other or own)
        study = _with_join(study, with_row_options(options, step), options)
    if options.join:
        check_outputs(options, study)  # none may replace a joined file
    say_who_is_unmatched(options, study)
    return study


def sheet_named(name: str, table: Sheet, job: Job) -> Sheet:
    """A sheet of the table's workbook, another file, or FILE:SHEET."""
    if table.origin and folded(name) in map(folded, table.sheet_names):
        return read_cells(job, Path(table.origin.path), ReadOptions(name))
    file, _, sheet = name.rpartition(":")
    if not Path(name).exists() and Path(file).is_file():
        return read_cells(job, Path(file), ReadOptions(sheet))
    if table.sheet_names and not Path(name).exists():
        raise InputError(
            mark("“{name}” is neither a file nor one of the sheets {sheets}."),
            name=name,
            sheets=quoted_list(table.sheet_names, 20),
        )
    return read_cells(job, Path(name), ReadOptions())


def with_row_options(options: Namespace, step: Join) -> Join:
    """The join, with what the options say about which of a patient's rows it takes."""
    rule, date, start = (
        _given(texts, step.title)
        for texts in (options.join_row, options.join_date, options.join_start)
    )
    if rule not in ("", *_RULES):
        raise InputError(mark("--join-row takes first, last or latest, not “{text}”."), text=rule)
    if not (rule or date or start):
        return step
    date = date or step.date or _only_date(step.sheet)
    if rule == "latest":
        return replace(step, take="last", date=date, start="")
    start = start or step.start or (date and vars(options).get("start")) or ""
    if (start or rule == "last") and not (date and start):
        raise InputError(
            mark(
                "The last row up to the start needs --join-date and --join-start. To use later "
                "rows too, give --join-row latest."
            )
        )
    take: Literal["first", "last"] = "first" if rule == "first" or not start else "last"
    return replace(step, take=take if rule or start else "", date=date, start=start)


def _given(texts: list[str], title: str) -> str:
    """The value for this sheet, or else one for any."""
    own = (text[len(title) + 1 :] for text in texts if folded(text).startswith(f"{folded(title)}="))
    return next(own, next((text for text in texts if "=" not in text), ""))


def _only_date(sheet: Sheet) -> str:
    dates = date_columns(sources_of(sheet, Recipe()))
    return dates[0] if len(dates) == 1 else ""


def _with_join(study: Study, step: Join, options: Namespace) -> Study:
    """The study with the join. Given a start date, repeated measurements give their last by it."""

    def built(step: Join) -> Study:
        recipe = with_step(study.recipe, step)
        return Study(study.sheet, recipe, build_table(study.sheet, recipe))

    start = vars(options).get("start")
    outcome = (options.last_seen, *options.event_date, *options.competing_date) if start else ()
    gives_outcome = not all(map(study.table.find, filter(None, outcome)))
    if step.take or gives_outcome or not (start and study.table.find(start)):
        return built(step)
    date = step.date or _only_date(step.sheet)
    unsettled = built(replace(step, date=date, start=start) if date else step)
    asked = about_joins.WHICH_ROW.among(unsettled.table.findings)
    if date and any(
        one.details["repeated"] and one.details["sheet"] == step.title for one in asked
    ):
        return built(replace(step, take="last", date=date, start=start))
    return unsettled


def say_who_is_unmatched(options: Namespace, study: Study) -> None:
    """Prints counts before any result, or stops to ask. `inspect` lists their rows instead."""
    found = [one for one in study.table.findings if one.definition in about_joins.ALL]
    if options.command != "inspect":
        stop_for_questions(found, waivers(vars(options).get("as_is", ())))
        for finding in () if options.json else found:
            print(finding.on_paper())
