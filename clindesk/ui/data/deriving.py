"""The dialogs that each derive a new column."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from clindesk.tables.cleaning import derivations
from clindesk.tables.cleaning.derivations import TIME_UNITS, Derivation
from clindesk.tables.cleaning.recipe import Step
from clindesk.tables.parsing.numbers import typed_value
from clindesk.tables.parsing.words import BIRTH_WORDS, name_words
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, compact, mark, tr
from clindesk.text.spread import spread_digits
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Choice, Label, form
from clindesk.ui.data.fields import ask_step, filled, text_field


def partners(table: Table, source: Column) -> list[str]:
    """The other columns of its kind."""
    return [each.name for each in table.columns if each.kind == source.kind and each is not source]


def _ask(
    parent: QWidget,
    table: Table,
    title: str,
    explanation: str,
    controls: list[Choice | QLineEdit],
    usual_name: Callable[[], str],
    make: Callable[[str], Derivation],
) -> Step | None:
    """Asks for a derivation, whose name follows the choices until the user types one."""
    name = text_field(tr("Name of the new column"), usual_name())
    name.setMinimumWidth(300)

    def rename() -> None:
        if not name.isModified():
            name.setText(usual_name())

    def step() -> Step:
        if table.find(filled(name)):
            raise InputError(
                mark("The new column needs a name of its own, and “{name}” is not one."),
                name=filled(name),
            )
        return make(filled(name))

    for control in controls:
        if isinstance(control, Choice):
            control.chosen.connect(rename)
    return ask_step(parent, title, column(Label(explanation), form(*controls, name)), step)


def _partner(title: str, table: Table, source: Column) -> Choice:
    return Choice(title, [(name, name) for name in partners(table, source)], letters=24)


def logarithm(table: Table, parent: QWidget, source: Column) -> Step | None:
    base = Choice(tr("Base"), [("e", tr("e (natural)")), ("2", tr("2 (doublings)")), ("10", "10")])
    return _ask(
        parent,
        table,
        tr("Logarithm"),
        tr("Take the logarithm of “{column}”. Zero or less has none.", column=source.name),
        [base],
        lambda: f"{'ln' if base.value() == 'e' else 'log' + base.value()} {source.name}",
        lambda name: derivations.Logarithm(name, source.name, base.value()),
    )


def ratio(table: Table, parent: QWidget, source: Column) -> Step | None:
    other = _partner(tr("Divided by"), table, source)
    return _ask(
        parent,
        table,
        tr("Ratio"),
        tr("Divide “{column}” by another column.", column=source.name),
        [other],
        lambda: f"{source.name} / {other.value()}",
        lambda name: derivations.Quotient(name, source.name, other.value()),
    )


def difference(table: Table, parent: QWidget, source: Column) -> Step | None:
    other = _partner(tr("Minus"), table, source)
    return _ask(
        parent,
        table,
        tr("Difference"),
        tr("Subtract another column from “{column}”.", column=source.name),
        [other],
        lambda: f"{source.name} − {other.value()}",
        lambda name: derivations.Subtraction(name, source.name, other.value()),
    )


def time_between(table: Table, parent: QWidget, source: Column) -> Step | None:
    end = _partner(tr("Until"), table, source)
    unit = Choice(tr("Unit"), [(key, tr(name)) for key, (name, _) in TIME_UNITS.items()])
    is_age = bool(name_words(source.name) & BIRTH_WORDS)
    unit.show_value("years" if is_age else "days")
    usual_name = mark("Age at {end}") if is_age else mark("{start} to {end}")
    return _ask(
        parent,
        table,
        tr("Time between two dates"),
        tr("Count the time from “{column}” to a later date.", column=source.name),
        [end, unit],
        lambda: tr(usual_name, start=source.name, end=end.value()),
        lambda name: derivations.TimeBetween(
            name, source.name, end.value(), unit.value(), unit.currentText()
        ),
    )


def bands(table: Table, parent: QWidget, source: Column) -> Step | None:
    thirds = np.nanquantile(source.values, (1 / 3, 2 / 3))
    digits = spread_digits(thirds[0], thirds[1] - thirds[0], usual=2)
    proposed = source.within_limits(thirds.tolist())
    cutoffs = text_field(
        tr("Cut-offs"), "; ".join(dict.fromkeys(compact(x, digits) for x in proposed))
    )

    def make(name: str) -> Derivation:
        texts = filter(None, map(str.strip, filled(cutoffs).split(";")))
        values = {typed_value(text, cutoffs.accessibleName()) for text in texts}
        return derivations.Bands(name, source.name, tuple(sorted(values)))

    explanation = tr(
        "Cut “{column}” into bands. Separate the cut-offs with semicolons: each is the lowest "
        "value of a band. Bands lose information, so a model usually does better with the number.",
        column=source.name,
    )
    usual = tr("{column} band", column=source.name)
    return _ask(parent, table, tr("Bands"), explanation, [cutoffs], lambda: usual, make)
