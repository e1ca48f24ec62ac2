"""Asking for a second table's subgroups, and for an existing score to compare the model with."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from clindesk.engine.applying.matching import Matching, match_columns
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.centres import holds_places
from clindesk.engine.data.roles import ExistingScore
from clindesk.study.applying import OtherTable
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Choice, form


def ask_rivals(parent: QWidget, shared: SharedModel, other: OtherTable) -> Matching | None:
    """Asks for subgroups and scores, showing those already chosen and room for one more of each."""
    matching = other.matching
    found = match_columns(shared, other.plain, matching)
    ends = [found.get(name) for name in shared.ends]
    columns = [each for each in other.plain.columns if each.name not in ends]
    groupable = [
        (c.name, c.name) for c in columns if c.kind in ("number", "category") or holds_places(c)
    ]
    numbers = [(c.name, c.name) for c in columns if c.kind == "number"]
    none = (None, tr("None"))
    directions = [(False, tr("High values mean risk")), (True, tr("Low values mean risk"))]

    subgroups, scores = [], []
    for name in (*matching.subgroups, None):
        subgroups.append(Choice(tr("Split by"), [none, *groupable], letters=24))
        subgroups[-1].show_value(name)
    for score in (*matching.scores, None):
        own = Choice(tr("Existing score"), [none, *numbers], letters=24)
        direction = Choice(tr("Its direction"), directions)
        own.show_value(score and score.column)
        direction.show_value(bool(score and score.low_is_risk))
        scores.append((own, direction))
    fields = column(form(*subgroups, *(each for pair in scores for each in pair)))
    if not dialogs.fill_in(parent, tr("Subgroups and scores"), fields):
        return None
    directed = {own.value(): direction.value() for own, direction in scores if own.value()}
    return replace(
        matching,
        subgroups=tuple(dict.fromkeys(each.value() for each in subgroups if each.value())),
        scores=tuple(ExistingScore(*pair) for pair in directed.items()),
    )
