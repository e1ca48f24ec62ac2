"""How a table was read, for the terminal."""

import numpy as np

from clindesk.engine.data.proposals.roles import Proposal
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.report.phrases import joined
from clindesk.tables.cleaning.recipe import assumptions
from clindesk.tables.table import KIND_NAMES, Column, Table
from clindesk.text import compact, listing, tr


def contents(column: Column) -> str:
    """A column's values in a few words."""
    values = column.present
    if column.kind == "number" and len(values):
        low, median, high = (compact(value) for value in np.quantile(values, (0, 0.5, 1)))
        return tr("from {low} to {high}, median {median}", low=low, high=high, median=median)
    if column.kind == "category":
        counts = np.bincount(values.astype(int), minlength=len(column.levels))
        return listing(f"{level} ({n})" for level, n in zip(column.levels, counts, strict=True))
    return ""


def _proposed(proposal: Proposal) -> str:
    if proposal.outcome is None:
        return tr("No column has a few classes, as an outcome must.")
    said = tr(
        "Proposed outcome: “{column}”, detecting “{name}”.",
        column=proposal.outcome,
        name=proposal.positive,
    )
    return said if proposal.sure else joined(said, tr("That is a guess: check it."))


def table_section(table: Table, proposal: Proposal) -> Section:
    """How each column was read, for the terminal."""
    size = tr("Rows: {rows}. Columns: {columns}.", rows=len(table), columns=len(table.columns))
    header = (tr("Column"), tr("Kind"), tr("Values"), tr("Missing"))
    rows = tuple(
        (c.name, tr(KIND_NAMES[c.kind]), contents(c), str(c.missing)) for c in table.columns
    )
    blocks: tuple[Block, ...] = (
        Paragraph(" ".join((size, *assumptions(table)))),
        Grid("", header, rows, text_columns=3),
        Paragraph(_proposed(proposal)),
        *(Caution(finding.text(), finding.severity) for finding in table.findings),
    )
    return Section("table", table.name, blocks)
