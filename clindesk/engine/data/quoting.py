"""Which of a table's cells the terminal may quote. Any other goes by its row, as in `row:17`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from clindesk.engine.data.personal import Personal, is_impersonal, patients_in
from clindesk.engine.data.proposals.patients import naming_columns
from clindesk.engine.data.small_counts import allows_quartiles, is_small
from clindesk.findings import Finding, about_cells, about_joins
from clindesk.findings.definition import BY_ROW, VETTED
from clindesk.tables.parsing.numbers import parse_number
from clindesk.tables.table import Column, Table, folded, number_label
from clindesk.text import InputError, mark

_REFERENCE = re.compile(BY_ROW + r"(\d{1,9})")
# Details that hold values of the finding's column, at any depth.
_OF_VALUES = ("levels", "pairs", "readings", "name", "value")


def referred_to(text: str, column: Column, table: Table) -> str:
    """The value that `row:N` stands for in that column. Any other text stands for itself."""
    if not (match := _REFERENCE.fullmatch(text)) or text in column.levels:
        return text
    unreadable = dict(zip(column.unreadable_rows.tolist(), column.unreadable_texts, strict=True))
    for at in np.flatnonzero(table.file_rows == int(match[1])).tolist():
        if value := column.label(column.values[at]) or unreadable.get(at):
            return value
    raise InputError(
        mark("“{column}” has no value in row {row}."), column=column.name, row=match[1]
    )


class Quoter:
    """Takes out of findings whatever too few of a table's patients share."""

    def __init__(self, table: Table, group: str | None = None, personal: Iterable[Personal] = ()):
        """`personal` are values of the study's own table, which an answer might offer."""
        group = group if table.find(group or "") else None
        self._table, self._naming = table, naming_columns(table, group)
        self.patients = patients_in(table, group)
        self._personal = {(folded(one.column), one.value) for one in personal}

    def said(self, column: Column, text: str) -> str:
        """The value or, if it may identify a patient, a reference to a row that holds it."""
        rows = _holders(column, text)
        if not len(rows) or self._is_common(column, text, rows):
            return text
        return f"{BY_ROW}{self._table.file_rows[rows[0]]}"

    def vetted(self, finding: Finding) -> Finding:
        """A copy whose `on_paper` says all that it safely can, and whose answers quote no more."""
        details, column = dict(finding.details), self._table.find((*finding.columns, "")[0])
        if finding.definition in about_joins.ALL and "codes" in details:
            details["codes"] = [""] * len(details["codes"])
        elif column is None:
            return finding
        else:
            details |= self._of_column(column, details)
        is_median = isinstance(details.get("new"), float)
        details[VETTED] = not (
            finding.definition is about_cells.TWO_DIGIT_YEARS  # the oldest patient's, perhaps
            or details.get("groups") == []
            or (is_median and not allows_quartiles(self.patients))
        )
        return replace(finding, details=details)

    def _of_column(self, column: Column, details: dict[str, Any]) -> dict[str, Any]:
        def is_personal(text: str) -> bool:
            return (folded(column.name), text) in self._personal

        def may_quote(text: str) -> bool:
            return self._is_common(column, text, _holders(column, text))

        def said(part: Any) -> Any:
            if isinstance(part, list | tuple):
                return [*map(said, part)]
            return self.said(column, part) if isinstance(part, str) and part not in known else part

        known = [one for one in details.get("known", ()) if not is_personal(one)]
        ways = details.get("readings", ())
        ways = [way for way in ways if not any(is_personal(meant) for _, meant in way)]
        new = details | {"known": known, "readings": ways}
        new |= {name: said(new[name]) for name in _OF_VALUES if name in new}
        new["cells"] = [cell * may_quote(cell) for cell in details.get("cells", ())]
        new["groups"] = [each for each in details.get("groups", ()) if may_quote(each[0])]
        if details.get("may_be_real") and not may_quote(text := number_label(details["value"])):
            new["value"] = self.said(column, text)
        return {name: new[name] for name in details}

    def _is_common(self, column: Column, text: str, rows: np.ndarray) -> bool:
        if folded(column.name) in self._naming:
            return False
        return is_impersonal(text, column.distinct) or not is_small(self.patients[rows])


def _holders(column: Column, text: str) -> np.ndarray:
    """The rows that hold this text, as their category, as their number or as an unreadable cell."""
    rows = column.unreadable_rows[[each == text for each in column.unreadable_texts]]
    if len(rows) or column.kind == "date":
        return rows
    if text in column.levels:
        return np.flatnonzero(column.values == column.levels.index(text))
    number = column.kind == "number" and parse_number(text)
    return np.flatnonzero(column.values == number.value) if number else rows
