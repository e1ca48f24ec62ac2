"""The calculator's second sheet: the formulas from a patient's values to the risks.

A value that is not known is empty text. One that cannot be used is an error, which reaches the
risk, so that none is shown.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clindesk.engine.applying.form import FormField, missing_numbers
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.applying.words import renamed
from clindesk.engine.data.timing import by_horizon
from clindesk.engine.equation import equation
from clindesk.report.bedside.equation import score_headings
from clindesk.report.bedside.inputs import band_names
from clindesk.tables.cleaning.derivations import Bands, Derivation
from clindesk.tables.export import write_text
from clindesk.tables.table import folded
from clindesk.text import tr


@dataclass(frozen=True)
class Formula:
    """A spreadsheet formula. Any other text is written as text."""

    text: str


def write_cell(sheet: Any, row: int, column: int, content: object, style: Any = None) -> None:
    if isinstance(content, Formula):
        # With no stored result, every spreadsheet works it out on opening.
        sheet.write_formula(row, column, f"={content.text}", style, "")
    elif isinstance(content, str):
        write_text(sheet, row, column, content, style)
    else:
        sheet.write_number(row, column, content, style)


def address(row: int, column: int) -> str:
    from xlsxwriter.utility import xl_rowcol_to_cell

    return str(xl_rowcol_to_cell(row, column, True, True))


def sheet_prefix(sheet: Any) -> str:
    return f"'{sheet.name}'!"


class Workings:
    """Fills a sheet downwards. Addresses are its own, without the sheet's name."""

    def __init__(self, sheet: Any, bold: Any, shared: SharedModel) -> None:
        self._sheet, self._bold, self._shared, self._row = sheet, bold, shared, -1
        self._model = shared.model
        self._positions = {folded(self._model.predictors[at].name): at for at in shared.used}
        self.given: dict[str, str] = {}  # by folded column: a number, or a category's position
        self.score = ""  # the cell of the first score, once `risks` has been called
        self.lists: dict[str, tuple[str, str]] = {}  # by column: its choices, and their values

    def _add(self, *cells: object) -> int:
        self._row += 1
        for column, content in enumerate(cells):
            write_cell(self._sheet, self._row, column, content)
        return self._row

    def _head(self, *titles: str) -> int:
        """Gives the first row beneath."""
        self._row += 1 + (self._row >= 0)
        for column, title in enumerate(titles):
            write_cell(self._sheet, self._row, column, title, self._bold)
        return self._row + 1

    def _since(self, first: int, column: int) -> str:
        return f"{address(first, column)}:{address(self._row, column)}"

    def list_choices(self, field: FormField) -> None:
        levels = field.column.levels
        first = self._head(field.column.shown_name, tr("Code"))
        for answer, shown in field.choices:
            self._add(" ".join(shown.split()), levels.index(answer) if levels else float(answer))
        self.lists[field.column.name] = self._since(first, 0), self._since(first, 1)

    def read(self, answers: Sequence[tuple[FormField, str]], derived: Sequence[Derivation]) -> None:
        """Writes what is read from the fields, each with the cell that holds its answer."""
        self._head(tr("As entered"), tr("Value"))
        for field, cell in answers:
            formula = f'IF(TRIM({cell})="","",{self._answer(field, cell)})'
            self._give(field.column.name, field.column.title, formula)
        for step in derived:
            cells = [self.given[folded(name)] for name in step.inputs]
            value = step.formula(*cells)
            if isinstance(step, Bands):
                value = f"CHOOSE(1+{value},{','.join(self._band_levels(step))})"
            elif self._is_logged(step.name):
                value = f"IF({value}>0,{value},NA())"
            unknown = ",".join(f'{cell}=""' for cell in cells)
            self._give(step.name, step.name, f'IF(OR({unknown}),"",{value})')

    def _give(self, name: str, title: str, formula: str) -> None:
        self.given[folded(name)] = address(self._add(title, Formula(formula)), 1)

    def _is_logged(self, name: str) -> bool:
        at = self._positions.get(folded(name))
        return at is not None and self._model.predictors[at].log

    def _answer(self, field: FormField, cell: str) -> str:
        if field.choices:
            texts, values = self.lists[field.column.name]
            same = f"EXACT({texts},TRIM({cell}))"  # MATCH would take * and ? for wildcards
            return f"IF(SUMPRODUCT(--{same})=1,SUMPRODUCT({same}*{values}),NA())"
        value = f"IF({cell}>0,{cell},NA())" if self._is_logged(field.column.name) else cell
        if codes := missing_numbers(self._shared, field.column.name):
            value = f'IF(OR({",".join(f"{cell}={code!r}" for code in codes)}),"",{value})'
        return f"IF(ISNUMBER({cell}),{value},NA())"

    def _band_levels(self, step: Bands) -> list[str]:
        at = self._positions[folded(step.name)]
        column = self._model.predictors[at]
        known = {column.levels[level]: str(level) for level in self._shared.seen_levels(at)}
        names = renamed(column, tuple(band_names(self._shared, step)))
        return [known.get(name, "NA()") if name else '""' for name in names]

    def _given(self, at: int) -> str:
        return self.given[folded(self._model.predictors[at].name)]

    def _filled(self, title: str, otherwise: dict[int, object]) -> dict[int, str]:
        """By predictor, the cell with its value or else with what stands in for it."""
        self._head(title, tr("If empty"), tr("Value"))
        cells = {}
        for at, stand_in in otherwise.items():
            given, row = self._given(at), self._row + 1
            value = Formula(f'IF({given}="",{address(row, 1)},{given})')
            cells[at] = address(self._add(self._model.predictors[at].title, stand_in, value), 2)
        return cells

    def _estimates(self, usual: dict[int, str]) -> dict[int, object]:
        """By predictor, a formula that estimates an empty cell as `Imputation.estimated` does."""
        imputation = self._model.preparation.imputation
        assert imputation is not None
        columns = list(zip(imputation.source.tolist(), imputation.level.tolist(), strict=True))
        inputs = [usual[at] if level < 0 else f"({usual[at]}={level})" for at, level in columns]
        estimates: dict[int, object] = {}
        self._head(tr("Regressions for empty cells"), tr("Code"), tr("Value"))
        for at in usual:
            own, first = np.flatnonzero(imputation.source == at).tolist(), self._row + 1
            for column in own:
                weights = enumerate(imputation.weights[column].tolist())
                terms = "".join(f"+({weight!r})*{inputs[k]}" for k, weight in weights if weight)
                fitted = Formula(f"{float(imputation.constant[column])!r}{terms}")
                level = columns[column][1]
                self._add(self._model.predictors[at].title, "" if level < 0 else level, fitted)
            low, high = imputation.limits[own[0]].tolist()
            codes, values, value = self._since(first, 1), self._since(first, 2), address(first, 2)
            if self._model.predictors[at].levels:
                estimates[at] = Formula(f"INDEX({codes},MATCH(MAX({values}),{values},0))")
            elif imputation.two_valued[own[0]]:
                estimates[at] = Formula(f"IF({value}>{(low + high) / 2!r},{high!r},{low!r})")
            else:
                estimates[at] = Formula(f"MIN(MAX({value},{low!r}),{high!r})")
        return estimates

    def risks(self) -> list[str]:
        """Writes the risks, after `read`. Returns their cells as in `Link.formulas`, by horizon."""
        model, solved = self._model, equation(self._model)
        fills: dict[int, object] = {at: float(model.preparation.fill[at]) for at in model.used}
        used = self._filled(tr("With usual values in the gaps"), fills)
        if model.preparation.imputation:
            used = self._filled(tr("With estimates in the gaps"), self._estimates(used))
        headings = score_headings(model, solved)
        first = self._head(tr("The model's equation"), tr("Value"), *headings)
        self._add(tr("Constant"), 1, *solved.constant.tolist())
        given = {at: self._given(at) for at in used}
        for term, weights in zip(solved.terms, solved.weights.tolist(), strict=True):
            formula = Formula(term.in_sheet(given if term.sees_gaps else used))
            self._add(term.name(model.predictors), formula, *weights)
        columns = range(2, 2 + len(headings))
        sums = [f"SUMPRODUCT({self._since(first, 1)},{self._since(first, k)})" for k in columns]
        row = self._add(tr("Score"), "", *map(Formula, sums))
        self.score = address(row, 2)
        scores = [address(row, column) for column in columns]
        cells: list[str] = []
        for one in model.each_horizon:
            link = one.classifier.link(one.arrays)
            formulas = link.formulas(scores)
            row = self._add(by_horizon(tr("Risk"), one.timing), "", *map(Formula, formulas))
            self._add(link.describe(one.risk_name(one.classes[1])))
            cells += (address(row, 2 + at) for at in range(len(formulas)))
        return cells
