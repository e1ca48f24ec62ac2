"""The dialog that overrides how a file is read, whether it is open or was refused."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from clindesk.jobs.job import Job
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.sheet import ENCODINGS, SEPARATORS, ReadChoices, ReadOptions, Refusal
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Choice, Label, form
from clindesk.ui.jobs import Request
from clindesk.ui.session import Notice, Session

Reading = tuple[ReadOptions, Recipe]
_AUTOMATIC = ReadOptions(), Recipe()


def ask_reading(
    parent: QWidget, choices: ReadChoices, options: ReadOptions, recipe: Recipe
) -> Reading | None:
    """Asks how to read; None if cancelled. Another sheet drops the header row and the steps."""
    automatic = (None, tr("Automatic"))
    rows = [(n, tr("Row {n}", n=n)) for n in choices.header_rows]
    header = Choice(tr("Column names"), [automatic, (0, tr("There are none")), *rows])
    decimal = Choice(tr("Decimal mark"), [automatic, (".", tr("Point")), (",", tr("Comma"))])
    sheet = Choice(tr("Sheet"), [(name, name) for name in choices.sheets], letters=24)
    encoding = Choice(
        tr("Encoding"), [automatic, *((k, tr(name)) for k, name in ENCODINGS.items())]
    )
    separator = Choice(
        tr("Separator"), [automatic, *((k, tr(name)) for k, name in SEPARATORS.items())]
    )
    header.show_value(recipe.header_row)
    decimal.show_value(recipe.decimal)
    sheet.show_value(choices.sheet)
    encoding.show_value(options.encoding)
    separator.show_value(options.separator)

    offered = {
        sheet: choices.sheets,
        encoding: choices.encoding,
        separator: choices.separator,
        header: rows,
        decimal: rows,
    }
    fields = column(form(*(field for field, applies in offered.items() if applies)))
    fields.addWidget(Label(tr("The file itself is never changed."), "muted"))
    if not dialogs.fill_in(parent, tr("How the file is read"), fields):
        return None
    options = replace(options, encoding=encoding.value(), separator=separator.value())
    if sheet.value() not in (None, choices.sheet):
        return replace(options, sheet=sheet.value()), Recipe(decimal=decimal.value())
    return options, replace(recipe, header_row=header.value(), decimal=decimal.value())


def start_reading(
    parent: QWidget,
    session: Session,
    read: Callable[[Job, ReadOptions, Recipe], Any],
    finished: Callable[[Any], None],
    reading: Reading = _AUTOMATIC,
    retry: Callable[[Callable[[], None]], None] = lambda start: start(),
) -> None:
    """Reads a file on a thread. A refusal leads to the options; `retry` may put off a new try."""

    def work(job: Job) -> Any:
        try:
            return read(job, *reading)
        except Refusal as refusal:
            return refusal

    def ended(answer: Any) -> None:
        if isinstance(answer, Refusal):
            action = tr("Reading options…"), lambda: choose(answer)
            session.noticed.emit(Notice(str(answer), "serious", action))
        else:
            finished(answer)

    def choose(refusal: Refusal) -> None:
        if chosen := ask_reading(parent.window(), refusal.choices, *reading):
            retry(lambda: start_reading(parent, session, read, finished, chosen, retry))
        else:
            ended(refusal)

    session.filing.start(Request(tr("Opening"), work, ended))
