"""The dialog that overrides how the file is read."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.sheet import ENCODINGS, SEPARATORS, ReadOptions
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Choice, Label, form
from clindesk.ui.files.opening import read_again
from clindesk.ui.session import Session

_HEADER_ROWS = 100


def change_reading(parent: QWidget, session: Session) -> None:
    study, options = session.study, session.read_options
    if study is None:
        return
    automatic = (None, tr("Automatic"))
    rows = [(n, tr("Row {n}", n=n)) for n in study.sheet.row_numbers[:_HEADER_ROWS].tolist()]
    header = Choice(tr("Column names"), [automatic, (0, tr("There are none")), *rows])
    decimal = Choice(tr("Decimal mark"), [automatic, (".", tr("Point")), (",", tr("Comma"))])
    sheet = Choice(tr("Sheet"), [(name, name) for name in study.sheet.sheet_names], letters=24)
    encoding = Choice(
        tr("Encoding"), [automatic, *((k, tr(name)) for k, name in ENCODINGS.items())]
    )
    separator = Choice(
        tr("Separator"), [automatic, *((k, tr(name)) for k, name in SEPARATORS.items())]
    )
    header.show_value(study.recipe.header_row)
    decimal.show_value(study.recipe.decimal)
    sheet.show_value(study.sheet.sheet_name)
    encoding.show_value(options.encoding)
    separator.show_value(options.separator)

    needs_file = [sheet] if study.sheet.sheet_names else [encoding]
    if study.sheet.separator:
        needs_file.append(separator)
    fields = column(form(*(needs_file if session.source else []), header, decimal))
    fields.addWidget(Label(tr("The file itself is never changed."), "muted"))
    if not dialogs.fill_in(parent, tr("How the file is read"), fields):
        return

    recipe = replace(study.recipe, header_row=header.value(), decimal=decimal.value())
    other_sheet = sheet.value() not in (None, study.sheet.sheet_name)
    wanted = ReadOptions(
        sheet.value() if other_sheet else options.sheet, encoding.value(), separator.value()
    )
    if wanted != options:
        read_again(session, wanted, Recipe(decimal=recipe.decimal) if other_sheet else recipe)
    elif recipe != study.recipe:
        session.change_recipe(lambda _: recipe)
