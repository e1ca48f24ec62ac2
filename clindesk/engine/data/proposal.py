"""Sensible first choices for a table that has just been opened."""

import re

import numpy as np

from clindesk.engine.data.patients import patient_columns
from clindesk.engine.data.roles import Roles
from clindesk.tables.parsing.words import LOST, NO_OUTCOME, level_key
from clindesk.tables.table import Column, Table, folded

MAX_CLASSES = 20

_OUTCOME_WORDS = frozenset(
    "outcome esito target class classe label diagnosis diagnosi disease malattia status stato "
    "event evento death died dead decesso deceduto mortality relapse rel recidiva response "
    "risposta result y".split()
)
_CASE_WORDS = frozenset(
    "yes y sì si s true vero positive positivo positiva pos + case caso disease diseased ill sick "
    "malato malata malignant maligno maligna tumour tumor tumore cancer dead died death deceased "
    "morto morta deceduto deceduta poor bad sfavorevole present presente abnormal patologico "
    "relapse recidiva event evento high alto".split()
)
_CONTROL_WORDS = frozenset(
    "no n not non none false falso negative negativo negativa neg - control controllo healthy sano "
    "sana benign benigno benigna normal normale alive vivo viva survived good favorevole absent "
    "assente low basso".split()
)


def _words(name: str) -> set[str]:
    return set(re.split(r"[\s_.:/()]+|(?<=\w)-", folded(name)))


def _distinct(column: Column) -> int:
    return len(np.unique(column.values[~np.isnan(column.values)]))


def can_predict(column: Column) -> bool:
    return column.kind in ("number", "category")


def is_outcome_like(column: Column) -> bool:
    return bool(column.source or _words(column.name) & _OUTCOME_WORDS)


def propose_outcome(table: Table) -> str | None:
    """A column with few classes: made for the purpose, named like an outcome, or the last."""
    best: tuple[tuple[bool, ...], str] | None = None
    last = len(table.columns) - 1
    for position, column in enumerate(table.columns):
        classes = _distinct(column) if can_predict(column) else 0
        if not 2 <= classes <= min(MAX_CLASSES, len(table) // 2):
            continue
        merit = (
            bool(column.source),
            is_outcome_like(column),
            column.missing < len(table) / 2,
            position == last,
            classes == 2,
        )
        if best is None or merit >= best[0]:
            best = (merit, column.name)
    return best and best[1]


def unknown_classes(labels: tuple[str, ...]) -> list[str]:
    """Classes such as "lost", or a 9 beside 0 and 1, which usually stand for "not known"."""
    codes = {label for label in labels if re.fullmatch(r"-?9+|-1|88+|77+", label)}
    if any(label.isdigit() and label not in set("012345") for label in set(labels) - codes):
        codes.clear()
    found = [
        label
        for label in labels
        if label in codes or level_key(label) in NO_OUTCOME or LOST.fullmatch(level_key(label))
    ]
    return found if len(labels) - len(found) > 1 else []


def propose_positive(outcome: Column) -> str:
    """The class that reads like the disease; else the higher of two codes; else the rarest."""
    labels, codes = outcome.as_classes()
    if not labels:
        return ""
    unknown = unknown_classes(labels)
    if outcome.kind == "number" or outcome.source:
        return next(label for label in reversed(labels) if label not in unknown)
    counts = np.bincount(codes[codes >= 0])

    def merit(position: int) -> tuple[bool, bool, int, int]:
        words = _words(labels[position])
        return not words & _CONTROL_WORDS, bool(words & _CASE_WORDS), -counts[position], position

    return labels[max((at for at, label in enumerate(labels) if label not in unknown), key=merit)]


def propose_predictors(table: Table, outcome: str, group: str | None) -> tuple[str, ...]:
    related, taken = table.column(outcome).lineage, {group, *patient_columns(table)}
    return tuple(
        column.name
        for column in table.columns
        if can_predict(column) and column.name not in taken and not column.lineage & related
    )


def propose_roles(table: Table, outcome: str, group: str | None = None) -> Roles:
    column = table.column(outcome)
    group = table.column(group).name if group else None
    predictors = propose_predictors(table, column.name, group)
    return Roles(column.name, propose_positive(column), predictors, group)
