"""The options of `apply` become a `Matching`, and those of `equation` a `Published`."""

from argparse import Namespace

from clindesk.cli.markers import existing_scores_from
from clindesk.cli.plans import timing_from
from clindesk.engine.applying.matching import Matching, Rows
from clindesk.engine.applying.origin import Published
from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.tables.table import Table
from clindesk.text import InputError, mark


def matching_from(options: Namespace, table: Table) -> Matching:
    if options.update and not options.recalibrate:
        raise InputError(mark("{option} needs {other}."), option="--update", other="--recalibrate")
    return Matching(
        rows=Rows(options.rows),
        subgroups=tuple(dict.fromkeys(table.column(name).name for name in options.subgroup)),
        scores=existing_scores_from(options, table),
    )


def published_from(options: Namespace, table: Table) -> Published:
    timing = timing_from(options, table)
    if bool(timing) != (options.baseline_survival is not None):
        raise InputError(mark("A Cox equation needs --time, --horizon and --baseline-survival."))
    positive = options.positive or propose_roles(table, options.outcome).positive
    return Published(
        options.source,
        options.equation,
        options.outcome,
        positive,
        _columns(options),
        options.group,
        timing,
        options.baseline_survival if timing else 1.0,
        options.threshold,
    )


def _columns(options: Namespace) -> dict[str, str]:
    pairs = [text.partition("=") for text in options.column]
    if not all(name.strip() and own.strip() for name, _, own in pairs):
        raise InputError(mark("--column takes NAME=COLUMN, such as age=eta."))
    return {name.strip(): own.strip() for name, _, own in pairs}
