"""A workbook that gives a regression's risks, with live formulas and no macros."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

from clindesk.engine.applying.form import FormField
from clindesk.engine.applying.shared import SharedModel, check_shareable
from clindesk.engine.applying.words import in_words
from clindesk.engine.results.score_card import has_card, score_card
from clindesk.report.applying.model_card import model_blocks, research_use
from clindesk.report.applying.wording import cautions, classifier_name
from clindesk.report.bedside.inputs import calculator_inputs
from clindesk.report.bedside.ranges import Extent, extent_of
from clindesk.report.bedside.workings import Formula, Workings, address, sheet_prefix, write_cell
from clindesk.report.blocks import Bullets, Paragraph
from clindesk.report.phrases import joined
from clindesk.tables.cleaning.derivations import Bands, Derivation
from clindesk.tables.table import folded
from clindesk.text import InputError, compact, mark, span, tr

_WIDTHS = (36, 24, 20, 50)  # letters: name, answer, range, check
_ANSWER, _RANGE, _CHECK = 1, 2, 3
_ENTRY = {"locked": False, "bg_color": "#FFF9DB", "border": 1, "border_color": "#B0B0B0"}
_STYLES: dict[str, dict[str, object]] = {
    "title": {"bold": True, "font_size": 15},
    "bold": {"bold": True},
    "head": {"bold": True, "bottom": 1},
    "text": {"text_wrap": True, "valign": "top"},
    "muted": {"font_color": "#595959", "indent": 1},
    "warning": {"font_color": "#B3261E", "text_wrap": True, "valign": "top"},
    "check": {"font_color": "#B3261E"},
    "name": {"bold": True, "font_size": 13, "text_wrap": True, "valign": "vcenter"},
    "risk": {"bold": True, "font_size": 15, "align": "right", "bg_color": "#E3EEF8", "border": 1},
    "worked": {"align": "right"},
    "number": {**_ENTRY, "align": "right"},
    "choice": {**_ENTRY, "align": "right", "num_format": "@"},  # so that 1-2 never becomes a date
    "date": {**_ENTRY, "align": "right", "num_format": "yyyy-mm-dd"},
}


def check_calculable(shared: SharedModel) -> None:
    """Raises `InputError` if this model can have no calculator."""
    if shared.model.adjustment and shared.model.classifier.traits.has_equation:
        raise InputError(
            mark("Once recalibrated, a model of competing events has no equation or calculator.")
        )
    if not shared.model.has_equation:
        raise InputError(
            mark(
                "A calculator needs a regression, and {classifier} is not one. Choose a "
                "regression, such as the logistic one."
            ),
            classifier=classifier_name(shared),
        )
    if not shared.has_equation:
        serious = (each.text for each in cautions(shared.caveats) if each.severity == "serious")
        raise InputError(mark("No calculator is made for this model. {why}"), why=joined(*serious))
    check_shareable(shared)


def calculator_bytes(shared: SharedModel) -> bytes:
    """An .xlsx file. It holds no row of the table and no count of a category."""
    import xlsxwriter

    check_calculable(shared)
    shared = in_words(shared)
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        styles = {name: book.add_format(each) for name, each in _STYLES.items()}
        below, above = (f"{compact(each)}%" for each in (0.1, 99.9))
        styles["risk"].set_num_format(f'[<0.001]"< {below}";[>0.999]"> {above}";0.0%')
        front, back = book.add_worksheet(tr("Calculator")), book.add_worksheet(tr("Workings"))
        _Front(front, back, styles, shared).fill()
        back.set_column(0, 0, 48)
        back.set_column(1, 2 + len(shared.model.classes), 18)
        for sheet in (front, back):
            sheet.protect(options={"format_columns": True, "format_rows": True})  # no password
            sheet.fit_to_pages(1, 0)
    return output.getvalue()


def _said(text: str) -> str:
    """One of the program's own sentences, inside a formula."""
    return '"{}"'.format(text.replace('"', '""'))


class _Front:
    """The sheet on which values are entered and the risk is read."""

    def __init__(self, sheet: Any, back: Any, styles: dict[str, Any], shared: SharedModel) -> None:
        self._sheet, self._styles, self._shared, self._row = sheet, styles, shared, 0
        self._workings, self._back = Workings(back, styles["head"], shared), sheet_prefix(back)
        self._positions = {folded(shared.model.predictors[at].name): at for at in shared.used}

    def _put(self, column: int, content: object, style: str = "") -> None:
        write_cell(self._sheet, self._row, column, content, self._styles.get(style))

    def _line(self, content: str | Formula, style: str = "text") -> None:
        """Writes a line across the sheet, and sets its height, which a merged row needs."""
        letters = len(content) if isinstance(content, str) else 0
        self._sheet.merge_range(self._row, 0, self._row, _CHECK, "", self._styles[style])
        self._sheet.set_row(self._row, 22 if style == "title" else 16 * (1 + letters // 125))
        self._put(0, content, style)
        self._row += 1

    def fill(self) -> None:
        shared, sheet, workings = self._shared, self._sheet, self._workings
        fields, derived = calculator_inputs(shared)
        classes = shared.model.classes if len(shared.model.classes) > 2 else (shared.detected,)
        names = [
            one.risk_name(f"{shared.outcome} = {name}")
            for one in shared.model.each_horizon
            for name in classes
        ]
        for column, width in enumerate(_WIDTHS):
            sheet.set_column(column, column, width)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        self._line(shared.title or tr("Predicting “{outcome}”", outcome=shared.outcome), "title")
        care = tr("Do not use this risk to decide on a patient's care.")
        self._line(joined(research_use(), care), "warning")
        for caution in cautions(shared.caveats):
            self._line(caution.on_paper or caution.text, "warning")
        first = self._row + len(names) + has_card(shared.model) + 3
        answers = [(field, address(first + at, _ANSWER)) for at, field in enumerate(fields)]
        for field in (field for field in fields if field.choices):
            workings.list_choices(field)
        workings.read([(field, sheet_prefix(sheet) + cell) for field, cell in answers], derived)
        self._begun = f"COUNTA({answers[0][1]}:{answers[-1][1]})>0"
        self._row += 1
        self._risks(
            names,
            [self._back + cell for cell in workings.risks()],
            first,
            len(fields) + len(derived),
        )
        for column, title in enumerate(
            (tr("Predictor"), tr("Value"), tr("Range in the study"), "")
        ):
            self._put(column, title, "head")
        self._row += 1
        sheet.set_selection(first, _ANSWER, first, _ANSWER)
        if len(classes) == 1:
            sheet.freeze_panes(first, 0)
        for field in fields:
            self._ask(field)
        for step in derived:
            self._show(step)
        self._row += 1
        self._line(tr("The model"), "bold")
        for text in _about(shared):
            self._line(text)

    def _risks(self, names: Sequence[str], cells: Sequence[str], first: int, count: int) -> None:
        """Writes the risks, and warnings from the checks in the `count` rows from `first` on."""
        for name, cell in zip(names, cells, strict=True):
            self._sheet.set_row(self._row, 36)
            self._put(0, name, "name")
            self._put(_ANSWER, Formula(f'IF({self._begun},IFERROR({cell},""),"")'), "risk")
            self._row += 1
        if has_card(self._shared.model):
            card, score = score_card(self._shared.model), self._back + self._workings.score
            total = f"ROUND(({score}-({card.constant!r}))/({card.slope!r}),0)"
            self._put(0, tr("Total points"), "bold")
            self._put(_ANSWER, Formula(f'IF({self._begun},IFERROR({total},""),"")'), "worked")
            self._row += 1
        checks = f"{address(first, _CHECK)}:{address(first + count - 1, _CHECK)}"
        messages = (
            (f"NOT({self._begun})", tr("Enter the patient's values in the yellow cells.")),
            (f"ISERROR({cells[0]})", tr("There is no risk until the marked values are corrected.")),
            (
                f"SUMPRODUCT(--({checks}={_said(_outside())}))>0",
                tr("A value is outside the study's range, so this risk may be far off."),
            ),
            (
                f"SUMPRODUCT(--({checks}={_said(_unknown())}))>0",
                tr("Some values are not known, so this risk is less sure."),
            ),
        )
        self._line(Formula(_first_of(messages)), "warning")

    def _ask(self, field: FormField) -> None:
        column, cell = field.column, (self._row, _ANSWER, self._row, _ANSWER)
        rule: dict[str, object]
        if field.choices:
            style, wrong = "choice", tr("Choose from the list.")
            texts, _ = self._workings.lists[column.name]
            rule = {"validate": "list", "source": f"={self._back}{texts}"}
        else:
            style, wrong = "number", tr("Enter a number.")
            rule = {"validate": "decimal", "criteria": ">", "value": -1e15}
            if field.is_date:
                style, wrong = "date", tr("Enter a date.")
            elif column.log:
                wrong = tr("Enter a number above 0.")
        self._sheet.data_validation(*cell, {**rule, "error_message": wrong})
        self._sheet.write_blank(self._row, _ANSWER, None, self._styles[style])
        self._put(0, column.shown_name if field.choices else column.title)
        self._check(column.name, wrong, ranged=not field.choices)

    def _show(self, step: Derivation) -> None:
        at = self._positions.get(folded(step.name))
        predictor = None if at is None else self._shared.model.predictors[at]
        self._put(0, predictor.title if predictor else step.name)
        given = self._back + self._workings.given[folded(step.name)]
        if isinstance(step, Bands):
            self._put(_RANGE, tr("(worked out)"), "muted")
        else:
            self._put(_ANSWER, Formula(f'IFERROR({given},"")'), "worked")
        self._check(step.name, tr("It cannot be worked out from these values."), ranged=True)

    def _check(self, name: str, wrong: str, ranged: bool) -> None:
        """Ends a predictor's row with its range and the check of what was typed."""
        at = self._positions.get(folded(name))
        given = self._back + self._workings.given[folded(name)]
        messages = [(f"ISERROR({given})", wrong)]
        if at is not None:
            messages += [(f"NOT({self._begun})", ""), (f'{given}=""', _unknown())]
            if ranged and not self._shared.model.predictors[at].levels:
                extent = extent_of(self._shared.cohort, at)
                messages.append((f"OR({given}<{extent.low!r},{given}>{extent.high!r})", _outside()))
                self._put(_RANGE, _range_text(extent), "muted")
        self._put(_CHECK, Formula(_first_of(messages)), "check")
        self._row += 1


def _outside() -> str:
    return tr("Outside the study's range. Check the unit.")


def _unknown() -> str:
    return tr("Not known: the model fills it in.")


def _range_text(extent: Extent) -> str:
    return span(compact(extent.low, 12), compact(extent.high, 12))


def _first_of(messages: Sequence[tuple[str, str]]) -> str:
    """A formula for the first message whose condition holds."""
    opened = "".join(f"IF({condition},{_said(text)}," for condition, text in messages)
    return opened + '""' + ")" * len(messages)


def _about(shared: SharedModel) -> Iterator[str]:
    for block in model_blocks(shared):
        if isinstance(block, Paragraph):
            yield block.text
        elif isinstance(block, Bullets):
            yield from block.items
