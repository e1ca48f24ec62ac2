"""Asking which rows of a second table are to be scored."""

from PySide6.QtWidgets import QWidget

from clindesk.engine.data.centres import holds_places
from clindesk.tables.cleaning.recipe import KeepRows
from clindesk.tables.table import Table
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Choice, Label, form
from clindesk.ui.data.steps import keep_rows


def ask_conditions(
    parent: QWidget, table: Table, before: tuple[KeepRows, ...]
) -> tuple[KeepRows, ...]:
    """The conditions with one more, or none at all, or as they were if the user cancels."""
    usable = (
        c for c in table.columns if c.kind in ("number", "category", "date") or holds_places(c)
    )
    again = [(None, tr("None: all rows again"))] * bool(before)
    by = Choice(tr("Choose rows by"), [*again, *((c.name, c.name) for c in usable)], letters=24)
    standing = (Label(each.describe()) for each in before)
    if not dialogs.fill_in(parent, tr("Keep some rows"), column(*standing, form(by))):
        return before
    if by.value() is None:
        return ()
    new = keep_rows(parent, table.column(by.value()))
    if not isinstance(new, KeepRows):
        return before
    return (*(one for one in before if (one.column, one.test) != (new.column, new.test)), new)
