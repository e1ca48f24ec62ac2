"""The interactions that a command line names."""

from collections.abc import Sequence

from clindesk.cli.answers import splits_at
from clindesk.engine.data.curves import check_interactions
from clindesk.tables.table import Table
from clindesk.text import InputError, mark


def read_interactions(
    texts: Sequence[str], table: Table, predictors: Sequence[str]
) -> tuple[tuple[str, str], ...]:
    """The pairs of columns, each typed as A:B."""
    pairs = tuple(_pair(text, table) for text in texts)
    check_interactions(pairs, predictors)
    return pairs


def _pair(text: str, table: Table) -> tuple[str, str]:
    """The two columns in A:B, whose own names may hold a colon."""
    cuts = splits_at(":", text)
    if not cuts:
        raise InputError(
            mark("Write an interaction as two columns with a colon between, not “{text}”."),
            text=text,
        )
    first, second = next((cut for cut in cuts if all(map(table.find, cut))), cuts[0])
    return table.column(first).name, table.column(second).name
