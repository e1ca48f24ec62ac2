"""A typed equation as it was read, and worked through for one patient."""

import re
from collections.abc import Iterable, Iterator

from clindesk.engine.applying.published.reading import Part, Sum
from clindesk.engine.applying.published.worked import WorkedPatient
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.timing import Timing, by_horizon
from clindesk.engine.equation import equation
from clindesk.engine.features.arithmetic import in_words
from clindesk.report.blocks import Block, Grid, Paragraph
from clindesk.text import compact, number, percent, tr


def _part_text(part: Part | None) -> str:
    if part is None:
        return ""
    if part.level is not None:
        return f"({part.name} = {part.level})"
    return in_words(part.steps, part.name)


def _sum_text(terms: Iterable[tuple[str, float]]) -> str:
    texts = (
        f"{'−' if weight < 0 else '+'} {compact(abs(weight), 8)}" + (name and f" × {name}")
        for name, weight in terms
    )
    return re.sub("^− ", "−", " ".join(texts).removeprefix("+ "))


def as_read(parts: Sum) -> str:
    """The equation with its brackets multiplied out, so that a slip of the hand shows."""
    constant_first = sorted(parts.items(), key=lambda pair: pair[0] is not None)
    terms = ((_part_text(part), weight) for part, weight in constant_first)
    return tr("Read as: {equation}", equation=_sum_text(terms))


def score_in_use(shared: SharedModel) -> str:
    """The score as it was read, from the weights that give the risks, before any recalibration."""
    model, solved = shared.model, equation(shared.model)
    constant, weights = float(solved.constant[0]), solved.weights[:, 0]
    for record in reversed(shared.recalibrations):
        constant -= 0 if record.on_log_hazard else record.intercept
        constant, weights = constant / (record.slope or 1), weights / (record.slope or 1)
    terms = [("", constant)] if round(constant, 10) else []
    for term, weight in zip(solved.terms, weights.tolist(), strict=True):
        name, level = term.label(model.predictors)
        terms += [(f"({name} = {level})" if level else name, weight)] if weight else []
    return _sum_text(terms)


def worked_blocks(parts: Sum, patient: WorkedPatient, timing: Timing | None) -> Iterator[Block]:
    """The typical patient's risk, and what each term adds to it."""
    yield Paragraph(
        tr(
            "Check against the paper: a typical patient scores {score}, a risk of {risk}.",
            score=number(sum(patient.amounts), 3),
            risk=by_horizon(percent(patient.risk, 1), timing),
        ),
        lead=True,
    )
    rows: list[tuple[str, ...]] = []
    for (part, weight), amount in zip(parts.items(), patient.amounts, strict=True):
        value = patient.values[part.name] if part else ""
        shown = value if isinstance(value, str) else compact(value, 9).replace("-", "−")
        shown += f" {patient.units[part.name]}".rstrip() if part else ""
        name = _part_text(part) or tr("Constant")
        cells = (name, compact(weight, 8).replace("-", "−"), shown, number(amount, 3))
        rows.insert(len(rows) if part else 0, cells)
    yield Grid("", (tr("Term"), tr("Weight"), tr("Patient's value"), tr("Adds")), tuple(rows))
