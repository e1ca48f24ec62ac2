"""What the calculator asks for, and the columns that it works out from the answers."""

from dataclasses import replace

from clindesk.engine.applying.form import FormField, form_fields
from clindesk.engine.applying.shared import SharedModel
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.derivations import Bands, Derivation
from clindesk.tables.cleaning.recipe import (
    ColumnStep,
    FillEmpty,
    KeepRows,
    LabelColumn,
    MakesColumn,
    Recipe,
    Replay,
)
from clindesk.tables.readers.packing import make_sheet, pack_rows
from clindesk.tables.table import folded


def calculator_inputs(shared: SharedModel) -> tuple[list[FormField], list[Derivation]]:
    """The fields to fill in, and the derivations in an order in which each has its inputs.

    A derived number that was then recoded has no formula, and is asked for itself.
    """
    recoded = [
        step
        for step in shared.steps
        if isinstance(step, Derivation)
        and not isinstance(step, Bands)
        and _recodings(shared, step.name)
    ]
    plain = replace(shared, steps=tuple(step for step in shared.steps if step not in recoded))
    fields = form_fields(plain)
    asked = {folded(field.column.name) for field in fields}
    wanted = {folded(shared.model.predictors[at].name) for at in shared.used} - asked
    derived: list[Derivation] = []
    for step in reversed(plain.steps):
        if isinstance(step, Derivation) and folded(step.name) in wanted:
            derived.insert(0, step)
            wanted |= set(map(folded, step.inputs)) - asked
    return fields, derived


def band_names(shared: SharedModel, bands: Bands) -> list[str]:
    """What each band is called once the study has named or merged them. Empty means missing."""
    lowest = [[bands.cutoffs[0] - abs(bands.cutoffs[0]) - 1], *([each] for each in bands.cutoffs)]
    columns, widths = pack_rows(iter(lowest), True, len(lowest), lambda _: None)
    sheet = make_sheet("", columns, widths, column_names=(bands.column,))
    recipe = Recipe(steps=(bands, *_recodings(shared, bands.name)))
    table = build_table(sheet, replay=Replay(recipe, kinds={bands.column: "number"}))
    labels, codes = table.column(bands.name).as_classes()
    return [labels[code] if code >= 0 else "" for code in codes.tolist()]


def _recodings(shared: SharedModel, name: str) -> list[ColumnStep]:
    others = MakesColumn | KeepRows | LabelColumn | FillEmpty
    return [
        s for s in shared.steps if not isinstance(s, others) and folded(s.column) == folded(name)
    ]
