"""A typed equation worked through for a typical patient, to be checked against its paper."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clindesk.engine.applying.published.building import term_of
from clindesk.engine.applying.published.naming import Meaning, with_levels
from clindesk.engine.applying.published.reading import Sum
from clindesk.engine.fitting.adjustment import LogHazard, LogOdds
from clindesk.tables.parsing.units import stated_unit
from clindesk.tables.table import Column, Table


@dataclass(frozen=True)
class WorkedPatient:
    """An invented patient: each column's commonest category, or its median to two digits."""

    values: Mapping[str, str | float]  # by the equation's names
    amounts: tuple[float, ...]  # what each part adds, in the equation's order
    risk: float
    units: Mapping[str, str]  # of the values, as far as the table states them


def worked_patient(
    parts: Sum, meant: Mapping[str, Meaning], table: Table, baseline_survival: float | None = None
) -> WorkedPatient:
    """A typical patient's sum; Cox's if given a baseline."""
    columns = {name: meaning.column for name, meaning in meant.items()}
    typical = {name: _typical(column) for name, column in columns.items()}
    amounts = []
    for part, weight in with_levels(parts, meant).items():
        if part:
            term = term_of(part, columns[part.name], 0, table)
            weight *= float(term.of(np.array([typical[part.name]]))[0])
        amounts.append(weight)
    score = np.array(sum(amounts))
    if baseline_survival is None:
        risk = LogOdds().risks(score)
    else:
        risk = LogHazard().risks(score + np.log(-np.log(baseline_survival)))
    values = {n: columns[n].label(v) if columns[n].levels else v for n, v in typical.items()}
    units = {name: stated_unit(column.name, column.unit) for name, column in columns.items()}
    return WorkedPatient(values, tuple(amounts), float(risk), units)


def _typical(column: Column) -> float:
    present = column.present
    if column.levels:
        return float(np.bincount(present.astype(int), minlength=1).argmax())
    low, median, high = np.quantile(present, (0, 0.5, 1), method="lower")
    digits = next((n for n in range(2, 9) if low <= float(f"{median:.{n}g}") <= high), 9)
    return float(f"{median:.{digits}g}")
