"""How a table was read, for the terminal and the JSON of `inspect`."""

from dataclasses import asdict, replace

import numpy as np

from clindesk.engine.data.personal import rare_levels, redacted, with_stand_ins
from clindesk.engine.data.proposals.patients import naming_columns
from clindesk.engine.data.proposals.roles import Proposal, propose
from clindesk.engine.data.quoting import Quoter
from clindesk.engine.data.rounding import rounded_out
from clindesk.engine.data.small_counts import WITHHELD, allows_quartiles
from clindesk.findings import Finding
from clindesk.findings.definition import BY_ROW
from clindesk.findings.questions import by_row_note
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.report.exports.values import Json
from clindesk.report.phrases import joined
from clindesk.tables.cleaning.recipe import assumptions
from clindesk.tables.parsing.words import BIRTH_WORDS, name_words
from clindesk.tables.summary import describe_table
from clindesk.tables.table import KIND_NAMES, Column, Table, folded
from clindesk.text import compact, listing, tr


def contents(column: Column) -> str:
    """A column's values in a few words."""
    values = column.present
    if column.kind == "number" and len(values):
        return _range(*np.quantile(values, (0, 0.5, 1)))
    if column.kind == "category":
        counts = np.bincount(values.astype(int), minlength=len(column.levels))
        return listing(f"{level} ({n})" for level, n in zip(column.levels, counts, strict=True))
    return ""


def _range(*figures: float) -> str:
    low, median, high = map(compact, figures)
    return tr("from {low} to {high}, median {median}", low=low, high=high, median=median)


def inspection_json(table: Table, with_cells: bool = False) -> Json:
    """The JSON of `inspect`. Scripts check by it how a file was read, so its columns are exact.

    Unless `with_cells`, that leaves out patients' names and codes, and the days of their births.
    """
    messages, proposal = _messages(table, with_cells), propose(table)
    if not with_cells:
        naming = naming_columns(table, None)
        named = (c for c in table.columns if c.kind == "category" and folded(c.name) in naming)
        table = redacted(table, with_stand_ins({column.name: column.levels for column in named}))
    found = describe_table(table)
    for entry in () if with_cells else found["columns"]:
        if "first" in entry and name_words(entry["name"]) & BIRTH_WORDS:
            entry |= {"first": f"{entry['first'][:4]}-01-01", "last": f"{entry['last'][:4]}-12-31"}
    findings = [*map(Finding.json, table.findings, messages)]
    return found | {"findings": findings, "proposal": asdict(proposal)}


def table_section(table: Table, with_cells: bool = False) -> Section:
    """How each column was read. Unless `with_cells`, none of it may identify a patient."""
    messages, proposal, note = _messages(table, with_cells), propose(table), ""
    values = [*map(contents, table.columns)]
    if not with_cells:
        quoter = Quoter(table)
        if proposal.outcome and proposal.positive and not proposal.sure:
            said = quoter.said(table.column(proposal.outcome), proposal.positive)
            proposal = replace(proposal, positive=said)
        names = (column.name for column in table.columns if column.kind == "category")
        shared = redacted(table, rare_levels(table, names, None))
        values = [_rounded_contents(column, quoter.patients) for column in shared.columns]
        note = _privacy_note(BY_ROW in joined(proposal.positive or "", *messages))
    size = tr("Rows: {rows}. Columns: {columns}.", rows=len(table), columns=len(table.columns))
    header = (tr("Column"), tr("Kind"), tr("Values"), tr("Missing"))
    described = zip(table.columns, values, strict=True)
    rows = tuple((c.name, tr(KIND_NAMES[c.kind]), own, str(c.missing)) for c, own in described)
    blocks: tuple[Block, ...] = (
        Paragraph(" ".join((size, *assumptions(table)))),
        Grid("", header, rows, text_columns=3),
        Paragraph(_proposed(proposal)),
        *map(Caution, messages, (finding.severity for finding in table.findings)),
        Paragraph(note),
    )
    return Section("table", table.name, blocks)


def _messages(table: Table, with_cells: bool) -> list[str]:
    if with_cells or not table.findings:
        return [finding.text() for finding in table.findings]
    return [finding.on_paper() for finding in map(Quoter(table).vetted, table.findings)]


def _rounded_contents(column: Column, patients: np.ndarray) -> str:
    if column.kind != "number":
        return contents(column)
    if not allows_quartiles(patients[~np.isnan(column.values)]):
        return WITHHELD
    low, median, high = np.quantile(column.present, (0, 0.5, 1)).tolist()
    width = 10 * (high - low)  # so that the oldest of patients aged 37 to 96 is at most 100
    return _range(rounded_out(low, width, False), median, rounded_out(high, width, True))


def _privacy_note(by_row: bool) -> str:
    said = tr("To protect patients, ranges are rounded and rare values left out. See --show-cells.")
    return joined(said, by_row_note() if by_row else "")


def _proposed(proposal: Proposal) -> str:
    if proposal.outcome is None:
        return tr("No column has a few classes, as an outcome must.")
    said = tr(
        "Proposed outcome: “{column}”, detecting “{name}”.",
        column=proposal.outcome,
        name=proposal.positive,
    )
    return said if proposal.sure else joined(said, tr("That is a guess: check it."))
