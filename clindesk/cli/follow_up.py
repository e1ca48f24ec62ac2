"""The options for an outcome from dates, further horizons and curves by group."""

from argparse import ArgumentParser, Namespace

from clindesk.cli.answers import not_among
from clindesk.engine.data.proposals.dates import dated_steps
from clindesk.engine.data.roles import Roles
from clindesk.engine.results.curves_by import curve_columns
from clindesk.findings.about_dates import OutcomeDates
from clindesk.study.steps import with_step
from clindesk.study.study import Study
from clindesk.tables.build import build_table
from clindesk.tables.table import Table
from clindesk.text import InputError, mark


def add_follow_up_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("with follow-up times; repeatable").add_argument
    add(
        "--also-at",
        action="append",
        default=[],
        type=float,
        metavar="T",
        help="a further horizon, from the same Cox regression",
    )
    add("--curves-by", action="append", default=[], metavar="COLUMN", help="a curve for each level")
    add_date_options(parser)


def add_date_options(parser: ArgumentParser) -> None:
    title = "an outcome from dates, in place of --outcome and --time; horizons are in days"
    add = parser.add_argument_group(title).add_argument
    add("--start", metavar="COLUMN", help="when follow-up began")
    add("--last-seen", metavar="COLUMN", help="the last contact")
    for flag, purpose in (
        ("--event-date", "empty if there was no event; of several, the first to come counts"),
        ("--competing-date", "of what rules the event out, such as death"),
    ):
        add(flag, action="append", default=[], metavar="COLUMN", help=f"{purpose}; repeatable")


def curves_from(options: Namespace, table: Table, roles: Roles) -> tuple[str, ...]:
    """The columns of `--curves-by`, as the table spells them."""
    columns = [table.column(name) for name in options.curves_by]
    if columns and not roles.timing:
        raise InputError(mark("{option} needs {other}."), option="--curves-by", other="--time")
    able = curve_columns(table, roles) if columns else []
    for column in columns:
        if column not in able:
            raise not_among("--curves-by", column.name, (each.name for each in able))
    return tuple(dict.fromkeys(column.name for column in columns))


def with_dated_outcome(study: Study, options: Namespace) -> Study:
    """The study with any status and time from dates, which `options` is changed to name."""
    needed = (options.start, options.event_date, options.last_seen)
    if not any((*needed, options.competing_date)):
        if options.outcome is None:
            raise InputError(
                mark("Give --outcome, or the dates --start, --event-date and --last-seen.")
            )
        return study
    if not all(needed) or options.horizon is None:
        raise InputError(
            mark("An outcome from dates needs --start, --event-date, --last-seen and --horizon.")
        )
    dates = OutcomeDates(
        options.start, tuple(options.event_date), options.last_seen, tuple(options.competing_date)
    )
    status, time = dated_steps(study.table, dates)
    recipe = with_step(with_step(study.recipe, status), time)
    table = build_table(study.sheet, recipe)
    made = table.column(status.name)
    # The answer to a question is added to a command that names the yes/no form of this outcome.
    other = options.outcome and table.column(options.outcome).name not in made.lineage
    if other or options.time or options.competing:
        raise InputError(
            mark("The dates take the place of --outcome, --time and --competing. Leave those out.")
        )
    seen = made.as_classes()[0]
    if status.labels[1] not in seen:
        raise InputError(
            mark("No row has the event: “{column}” holds no date that comes first."),
            column=status.events[0],
        )
    options.outcome, options.positive, options.time = status.name, status.labels[1], time.name
    options.competing = [label for label in status.labels[2:] if label in seen]
    return Study(study.sheet, recipe, table)
