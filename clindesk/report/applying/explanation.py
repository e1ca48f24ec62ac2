"""Why a model gave its risks to other patients: one in the form, or a whole table."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from clindesk.engine.applying.applied import AppliedRisks
from clindesk.engine.applying.explaining import explain_patient
from clindesk.engine.applying.shared import SharedModel
from clindesk.report.blocks import Section
from clindesk.report.figures.explanation import steps_plot
from clindesk.report.figures.shapes import Plot
from clindesk.report.figures.styles import lone_style
from clindesk.report.phrases import joined
from clindesk.report.sections.model.explanation import (
    explanation_blocks,
    explanation_json,
    not_a_cause,
)
from clindesk.text import percent, tr

_MOST_STEPS = 12


def patient_explanation(
    shared: SharedModel, x: np.ndarray, of: int, named: Callable[[int], str]
) -> Iterator[Plot]:
    """The plot of what moves a patient's risk of class `of`. `named` words a predictor's value."""
    found = explain_patient(shared, x, of)
    if not len(found.columns):
        return
    order = np.argsort(-abs(found.effects[0]), kind="stable")
    effects = found.effects[0, order]
    shown = len(order) if len(order) <= _MOST_STEPS else _MOST_STEPS - 1
    names = list(map(named, found.columns[order[:shown]].tolist()))
    if shown < len(order):
        names.append(tr("The other {n} predictors", n=len(order) - shown))
        effects = np.append(effects[:shown], effects[shown:].sum())
    caption = tr(
        "{risk}: from the average of {average} to this patient's {own}. The figures are "
        "percentage points.",
        risk=shared.model.risk_name(shared.model.classes[of]),
        average=percent(found.baseline, 1),
        own=percent(found.baseline + effects.sum(), 1),
    )
    yield steps_plot(names, effects, found.baseline, joined(caption, not_a_cause()))


def table_explanation(shared: SharedModel, applied: AppliedRisks) -> list[Section]:
    """One section if the table's risks were explained, and otherwise none."""
    if (part := applied.explanation) is None:
        return []
    model = shared.anonymous.model
    style = lone_style(model.classifier)
    blocks = explanation_blocks(model, part, shared.detected, style, brief=True, table=True)
    return [Section("explanation", tr("What matters? (SHAP)"), tuple(blocks))]


def table_explanation_json(shared: SharedModel, applied: AppliedRisks) -> dict[str, Any]:
    """The key `explanation`, if the table's risks were explained."""
    part = applied.explanation
    return {"explanation": explanation_json(shared.model, part)} if part else {}


def effect_columns(shared: SharedModel, applied: AppliedRisks) -> dict[str, Any]:
    """The columns `baseline` and the effects, which add up to `risk`, for the exported risks."""
    part = applied.explanation
    if part is None or part.by_row is None:
        return {}
    names = (f"effect_{shared.model.predictors[at].name}" for at in part.columns)
    return {
        "risk": applied.risks[:, shared.positive].tolist(),
        "baseline": [part.baseline] * len(applied),
        **dict(zip(names, part.by_row.T.tolist(), strict=True)),
    }
