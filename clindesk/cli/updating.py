"""The options of `update` bring a saved study onto a changed table."""

from argparse import Namespace
from dataclasses import replace
from functools import partial

from clindesk.cli.answers import answer_steps, asking
from clindesk.cli.joining import say_who_is_unmatched, sheet_named, with_row_options
from clindesk.engine.data.personal import rare_levels
from clindesk.engine.data.quoting import Quoter, referred_to
from clindesk.findings.definition import BY_ROW
from clindesk.findings.questions import stop_for_questions, waivers
from clindesk.jobs.job import Job
from clindesk.study.joining import joined_anew
from clindesk.study.opening import read_anew
from clindesk.study.study import Study
from clindesk.study.updating import Update, update
from clindesk.tables.sheet import ReadOptions
from clindesk.text import InputError, mark


def updated(options: Namespace, saved: Study, reading: ReadOptions, job: Job) -> Update:
    """The study on the new table. Raises `Unanswered` if the outcome may mean something else."""
    sheet = read_anew(job, options.table, saved.sheet, reading)
    if options.join and len(options.join) != len(saved.recipe.joins):
        raise InputError(
            mark("Give --join once for each sheet that the study has joined ({count}), or never."),
            count=len(saved.recipe.joins),
        )
    named = zip(saved.recipe.joins, options.join, strict=False)
    given = [replace(step, sheet=sheet_named(name, sheet, job)) for step, name in named]
    joins = [
        step and with_row_options(options, step) for step in given or joined_anew(job, saved, sheet)
    ]
    assert saved.plan is not None
    roles = saved.plan.roles
    if BY_ROW in "".join((*options.competing, *options.positive)):
        table = update(saved, sheet, joins=joins).study.table
        for names in (options.competing, options.positive):
            names[:] = (referred_to(name, table.column(roles.outcome), table) for name in names)
    study, answers = _with_named_events(saved, options), partial(answer_steps, options)
    found = update(study, sheet, joins=joins, answers=answers)
    rare = partial(rare_levels, saved.table, [roles.outcome], roles.group)
    with asking(lambda: Quoter(found.study.table, roles.group, rare())):
        stop_for_questions(found.questions, waivers(options.as_is))
    say_who_is_unmatched(options, found.study)
    return found


def _with_named_events(study: Study, options: Namespace) -> Study:
    """The study with the events of `--positive` and `--competing`, which need no question."""
    assert study.plan is not None
    roles = study.plan.roles
    for name in options.positive:
        roles = roles.detecting(name)
    if timing := roles.timing:
        competing = tuple(dict.fromkeys((*timing.competing, *options.competing)))
        roles = replace(roles, timing=replace(timing, competing=competing))
    return replace(study, plan=replace(study.plan, roles=roles))
