"""A table as the JSON of `clindesk inspect`."""

from typing import Any

import numpy as np

from clindesk.tables.table import Column, Table


def describe_table(table: Table) -> dict[str, Any]:
    """The JSON of `inspect`."""
    return {
        "rows": len(table),
        "columns": [_describe_column(column) for column in table.columns],
        "findings": [finding.json(finding.text()) for finding in table.findings],
    }


def _describe_column(column: Column) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": column.name, "kind": column.kind, "missing": column.missing}
    present = column.present
    if column.kind == "number":
        entry["mean"] = float(present.mean()) if len(present) else None
    elif column.kind == "category":
        counts = np.bincount(present.astype(int), minlength=len(column.levels))
        entry["levels"] = dict(zip(column.levels, counts.tolist(), strict=True))
    elif column.kind == "date" and column.levels:
        entry["first"], entry["last"] = column.levels[0], column.levels[-1]
    return entry
