"""The logistic model's equation, from which a reader can compute a risk by hand."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from clindesk.engine.applying.equation import Equation, equation
from clindesk.engine.fitting.model import Model
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.text import compact, decimal_mark, number, tr

MOST_TERMS = 250  # about six pages

_FEWEST_DIGITS, _MOST_DIGITS = 4, 15
_SCORE_ERROR = 2e-4  # moves a risk by at most 0.01 percentage points
_REACH = 5  # standard deviations from the mean, for which that holds


def equation_section(model: Model, most: int = MOST_TERMS) -> Section:
    """For a logistic model alone."""
    terms = len(model.preparation.source)
    blocks: tuple[Block, ...]
    if MOST_TERMS >= terms > most:
        elsewhere = tr(
            "The equation has {count} terms. It is printed in the report with the appendix.",
            count=terms,
        )
        blocks = (Paragraph(elsewhere),)
    elif terms > MOST_TERMS:
        too_long = tr(
            "The equation has {count} terms, too many to print or to use by hand. Export it whole "
            "from “Use the model”, or keep only the strongest predictors and run again.",
            count=terms,
        )
        blocks = (Paragraph(too_long),)
    else:
        blocks = (*map(Paragraph, _instructions(model)), _grid(model))
    return Section("equation", tr("Equation of the logistic model"), blocks)


def equation_rows(model: Model) -> tuple[tuple[str, ...], list[tuple[object, ...]]]:
    """The header and rows of the whole equation, unrounded, for a spreadsheet."""
    solved, prepared = equation(model), model.preparation
    rows: list[tuple[object, ...]] = [(tr("Constant"), "", *solved.constant.tolist(), "")]
    for term, weights in zip(prepared.terms, solved.weights.tolist(), strict=True):
        predictor, fill = model.predictors[term.predictor], prepared.fill[term.predictor]
        named = predictor.levels or (predictor.is_yes_no and fill in predictor.two_values)
        usual = predictor.value_text(fill) if named else fill
        rows.append((*term.describe(predictor), *weights, usual))
    return _header(model), rows


def _instructions(model: Model) -> Iterator[str]:
    yield tr(
        "This is the final model, fitted to all rows. Start from the constant. For each "
        "measurement, add its value times its weight. For each predictor with categories, add "
        "the weight of the patient's category (nothing, if it is not listed). Where a value is "
        "not known, use the one under “If empty”. The sum is the score."
    )
    if len(model.classes) == 2:
        yield tr("Risk of “{name}” = 1 / (1 + exp(−score))", name=model.classes[1])
    else:
        yield tr(
            "Work out one score for each class, from its own column. The risk of a class is "
            "exp(its score) divided by the sum of exp(score) over all classes."
        )


def _header(model: Model) -> tuple[str, ...]:
    scores = (tr("Weight"),) if len(model.classes) == 2 else model.classes
    return (tr("Predictor"), tr("Category"), *scores, tr("If empty"))


def _grid(model: Model) -> Grid:
    digits = _digits(model, equation(model))

    def printed(name: Any, category: Any, *figures: Any) -> tuple[str, ...]:
        """A wide table is split, and only its first column is repeated: so that names the term."""
        weights = (_weight_text(weight, digits) for weight in figures[:-1])
        return (f"{name} = {category}" if category else name, *weights, _fill_text(figures[-1]))

    header, rows = equation_rows(model)
    caption = [tr("Weights are in the table's own units, and are shrunk by the penalty (L2).")]
    if model.preparation.components is not None:
        caption.append(tr("The principal components have been multiplied out."))
    if len(np.unique(model.preparation.source)) < len(model.predictors):
        caption.append(tr("Predictors that are not listed were not kept, and play no part."))
    return Grid(
        tr("Weights of the final model"),
        (header[0], *header[2:]),
        tuple(printed(*row) for row in rows),
        " ".join(caption),
    )


def _fill_text(fill: object) -> str:
    return compact(fill, 12) if isinstance(fill, float) else str(fill)


def _weight_text(weight: float, digits: int) -> str:
    if not 1e-9 < abs(weight) < 1e12:
        return compact(weight, digits)
    return number(weight, max(0, digits - 1 - math.floor(math.log10(abs(weight)))))


def _digits(model: Model, solved: Equation) -> int:
    """Enough that rounding cannot be seen in a risk, even for a value such as a calendar year."""
    prepared = model.preparation
    scaled = [term.standardised for term in prepared.terms]
    largest = np.where(scaled, abs(prepared.centre) + _REACH * prepared.scale, 1)
    exact, values = np.vstack([solved.constant, solved.weights]), np.append(1, largest)
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS):
        printed = [float(_weight_text(w, digits).replace(decimal_mark(), ".")) for w in exact.flat]
        if (values @ abs(np.reshape(printed, exact.shape) - exact)).max() < _SCORE_ERROR:
            return digits
    return _MOST_DIGITS
