"""How a table was read, for the terminal and the JSON of `inspect`."""

import calendar
from dataclasses import asdict, replace

import numpy as np

from clindesk.engine.data.personal import rare_levels, redacted
from clindesk.engine.data.proposals.roles import Proposal, propose
from clindesk.engine.data.quoting import Quoter
from clindesk.engine.data.rounding import rounded_out
from clindesk.engine.data.small_counts import WITHHELD, allows_quartiles, is_small
from clindesk.findings.definition import BY_ROW
from clindesk.findings.questions import by_row_note
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.report.exports.values import Json
from clindesk.report.phrases import joined
from clindesk.tables.cleaning.recipe import assumptions
from clindesk.tables.parsing.words import BIRTH_WORDS, name_words
from clindesk.tables.summary import describe_table
from clindesk.tables.table import KIND_NAMES, Column, Table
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


class Inspection:
    """A table's columns and findings. Unless `with_cells`, none of it may identify a patient."""

    def __init__(self, table: Table, with_cells: bool = False) -> None:
        self._table, self._proposal, self._with_cells = table, propose(table), with_cells
        self._findings = [(one, one.text()) for one in table.findings]
        if with_cells:
            return
        quoter = Quoter(table)
        self._patients = quoter.patients
        self._findings = [(one, quoter.vetted(one).on_paper()) for one in table.findings]
        names = (column.name for column in table.columns if column.kind == "category")
        self._table = redacted(table, rare_levels(table, names, None))
        outcome, positive = self._proposal.outcome, self._proposal.positive
        if outcome and positive and not self._proposal.sure:
            said = quoter.said(table.column(outcome), positive)
            self._proposal = replace(self._proposal, positive=said)

    def json(self) -> Json:
        found = describe_table(self._table)
        if not self._with_cells:
            for column, entry in zip(self._table.columns, found["columns"], strict=True):
                if is_small(self._patients[~np.isnan(column.values)]):
                    entry |= dict.fromkeys(entry.keys() & {"mean", "first", "last"})
                elif "first" in entry:
                    entry["first"], entry["last"] = _period(column)
        findings = [finding.json(message) for finding, message in self._findings]
        return found | {"findings": findings, "proposal": asdict(self._proposal)}

    def section(self) -> Section:
        table = self._table
        size = tr("Rows: {rows}. Columns: {columns}.", rows=len(table), columns=len(table.columns))
        header = (tr("Column"), tr("Kind"), tr("Values"), tr("Missing"))
        rows = tuple(
            (c.name, tr(KIND_NAMES[c.kind]), self._values(c), str(c.missing)) for c in table.columns
        )
        proposed = _proposed(self._proposal)
        by_row = BY_ROW in joined(proposed, *(message for _, message in self._findings))
        blocks: tuple[Block, ...] = (
            Paragraph(" ".join((size, *assumptions(table)))),
            Grid("", header, rows, text_columns=3),
            Paragraph(proposed),
            *(Caution(message, finding.severity) for finding, message in self._findings),
            Paragraph("" if self._with_cells else _privacy_note(by_row)),
        )
        return Section("table", table.name, blocks)

    def _values(self, column: Column) -> str:
        if self._with_cells or column.kind != "number":
            return contents(column)
        if not allows_quartiles(self._patients[~np.isnan(column.values)]):
            return WITHHELD
        low, median, high = np.quantile(column.present, (0, 0.5, 1)).tolist()
        width = high - low
        return _range(rounded_out(low, width, False), median, rounded_out(high, width, True))


def _period(column: Column) -> tuple[str, str]:
    """The first and last dates, rounded outwards to whole months, or for births to whole years."""
    first, last = column.levels[0], column.levels[-1]
    if name_words(column.name) & BIRTH_WORDS:
        return f"{first[:4]}-01-01", f"{last[:4]}-12-31"
    return f"{first[:7]}-01", f"{last[:7]}-{calendar.monthrange(int(last[:4]), int(last[5:7]))[1]}"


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
