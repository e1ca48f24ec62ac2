"""The options that say how predictors are chosen."""

from argparse import Namespace

from clindesk.engine.data.roles import Roles
from clindesk.engine.spec.plan import Options, Plan
from clindesk.engine.spec.shortening import shortens
from clindesk.tables.table import Table
from clindesk.text import InputError, mark


def options_from(options: Namespace, table: Table, roles: Roles) -> Options:
    required, forbidden = (
        tuple(table.column(name).name for name in names)
        for names in (options.require, options.forbid)
    )
    for name in required:
        if name not in roles.predictors:
            raise InputError(
                mark("“{column}” is not a predictor, so it cannot be required."), column=name
            )
    as_short = options.select_by == "short"
    if as_short and not options.select:
        raise InputError(mark("{option} needs {other}."), option="--select-by", other="--select")
    return Options(options.select, options.pca, options.balance, as_short, required, forbidden)


def check_shortlist(plan: Plan) -> None:
    """Raises `InputError` if required or forbidden predictors would change nothing."""
    if (plan.options.required or plan.options.forbidden) and not shortens(plan):
        raise InputError(
            mark("--require and --forbid are for short models. Add short or points to --models.")
        )
