"""A regression's equation, from which a reader can compute a risk by hand."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.equation import Equation, equation
from clindesk.engine.features.terms import Cube, Empty, Held, Product, Single, Spline, Term
from clindesk.engine.fitting.model import Model
from clindesk.engine.models.links import Link
from clindesk.engine.results.score_card import has_card
from clindesk.report.bedside.score_card import card_section
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.phrases import joined
from clindesk.text import compact, decimal_mark, number, tr

MOST_TERMS = 250  # about six pages

_FEWEST_DIGITS, _MOST_DIGITS = 4, 15
_SCORE_ERROR = 2e-4  # moves a risk by at most 0.01 percentage points
_REACH = 5  # standard deviations from the mean, for which that holds


def equation_section(
    model: Model, most: int = MOST_TERMS, origin: str = "", against: Mapping[str, str] | None = None
) -> Section:
    """A model's equation, or its points card. `origin` says what it is, if not a final model.

    `origin` says what it is, if not a run's final model. `against` is the ratios' references.
    """
    if has_card(model):
        return card_section(model)
    solved = equation(model, against)
    terms = len(solved.terms)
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
        fitted = tr(
            "{classifier}, fitted to all rows, has this equation.",
            classifier=tr(model.classifier.name),
        )
        how = joined(origin or fitted, *_instructions(model, solved))
        blocks = (
            Paragraph(how),
            *map(Paragraph, _to_risks(model)),
            _grid(model, solved, penalised=not origin),
            *_baseline(model, replace(solved, link=_link(model.each_horizon[-1]))),
        )
    return Section("equation", tr("The model's equation"), blocks)


def _link(model: Model) -> Link:
    return model.classifier.link(model.arrays)


def _to_risks(model: Model) -> Iterator[str]:
    """How the scores become the risk by each horizon. Competing hazards share their periods."""
    *earlier, last = each = model.each_horizon
    for one in each if len(model.arrays["coef"]) == 1 else [last]:
        yield _link(one).describe(one.risk_name(one.classes[1]))
    if earlier and len(model.arrays["coef"]) > 1:
        yield joined(
            *(
                tr(
                    "{risk}: stop after period {n}.",
                    risk=one.risk_name(one.classes[1]),
                    n=len(_link(one).baseline_rows()),
                )
                for one in earlier
            )
        )


def shared_equation_section(shared: SharedModel) -> Section:
    origin = ""
    if shared.recalibrations:
        origin = tr("This is the model after its recalibration.")
    elif shared.published:
        origin = tr("This is the typed equation, with its brackets multiplied out.")
    return equation_section(shared.model, origin=origin)


def has_printed_equation(model: Model) -> bool:
    return model.classifier.traits.has_equation and len(equation(model).terms) <= MOST_TERMS


def equation_rows(model: Model) -> tuple[tuple[str, ...], list[tuple[object, ...]]]:
    """The header and rows of the whole equation, unrounded, for a spreadsheet."""
    solved = equation(model)
    rows: list[tuple[object, ...]] = [(tr("Constant"), "", *solved.constant.tolist(), "")]
    for term, weights in zip(solved.terms, solved.weights.tolist(), strict=True):
        name, category = term.label(model.predictors)
        rows.append((name, category, *weights, _if_empty(model, term)))
    for one in model.each_horizon:
        when = one.timing.horizon_text if one.timing and model.by_horizon else ""
        rows += [(name, when, *figures, "") for name, figures in _link(one).baseline_rows()]
    return (tr("Predictor"), tr("Category"), *score_headings(model, solved), tr("If empty")), rows


def score_headings(model: Model, solved: Equation) -> tuple[str, ...]:
    """The heading above each column of weights."""
    several = len(solved.constant) > 1
    return tuple(solved.link.score_names(model.classes)) if several else (tr("Weight"),)


def _if_empty(model: Model, term: Term) -> str | float:
    """The predictor's own value, before any logarithm or cube."""
    if model.preparation.imputation or isinstance(term, Empty) or not isinstance(term, Single):
        return ""
    predictor, fill = model.predictors[term.predictor], model.preparation.fill[term.predictor]
    named = predictor.levels or (predictor.is_yes_no and fill in predictor.two_values)
    return predictor.value_text(fill) if named else float(fill)


def _parts(term: Term) -> tuple[Term, ...]:
    """The term, with those that it is made of."""
    if isinstance(term, Product):
        return term, term.first, term.second
    return (term, term.base) if isinstance(term, Cube) else (term,)


def _instructions(model: Model, solved: Equation) -> Iterator[str]:
    parts = {part for term in solved.terms for part in _parts(term)}
    kinds = {type(part) for part in parts}
    yield tr("Start from the constant. For each measurement, add its value times its weight.")
    if solved.references:
        yield tr("Add the weight of each of the patient's categories; a reference adds nothing.")
    if Held in kinds:
        yield tr(
            "Square brackets give a measurement's limits: a value outside them counts as the "
            "nearer limit."
        )
    if any(isinstance(part, Single) and part.logged for part in parts):
        yield tr("The natural logarithm is written ln.")
    if Cube in kinds:
        yield tr(
            "A spline has a line for each knot: take the knot from the value and, if the result "
            "is above 0, add its cube times the weight."
        )
    if Product in kinds:
        yield tr(
            "On a line with ×, multiply the two parts, and then the weight. A category counts as "
            "1 if it is the patient's, and otherwise as 0."
        )
    if model.preparation.imputation:
        yield tr(
            "By hand, every value must be known: ClinDesk and the calculator workbook estimate "
            "one that is not from the others."
        )
    else:
        yield tr("Where a value is not known, use the one under “If empty”.")
    if Empty in kinds:
        yield tr("Then also add the weight of its line “not known”, if it has one.")
    yield tr("The sum is the score.")


def _grid(model: Model, solved: Equation, penalised: bool) -> Grid:
    digits = _digits(model, solved)
    rows = [(tr("Constant"), *(_weight_text(each, digits) for each in solved.constant), "")]
    filled: set[tuple[int, ...]] = set()
    for term, weights in zip(solved.terms, solved.weights.tolist(), strict=True):
        # A wide table is split, and only its first column is repeated: so that names the term.
        name = term.name(model.predictors)
        if term in solved.references:
            name = tr("{name} (reference)", name=name)
        fill = "" if term.predictors in filled else _if_empty(model, term)
        filled.add(term.predictors)
        texts = (_weight_text(each, digits) for each in weights)
        rows.append((name, *texts, fill if isinstance(fill, str) else compact(fill, 12)))
    caption = [tr("Weights are in the table's own units, and are shrunk by the penalty.")]
    if not penalised:
        caption = [tr("Weights are in the table's own units.")]
    if model.preparation.components is not None:
        caption.append(tr("The principal components have been multiplied out."))
    if len(solved.predictors) < len(model.predictors):
        caption.append(tr("Predictors that are not listed were not kept."))
    header = (tr("Predictor"), *score_headings(model, solved), tr("If empty"))
    width = len(header) - bool(model.preparation.imputation)
    return Grid(
        tr("Weights of the equation"),
        header[:width],
        tuple(row[:width] for row in rows),
        " ".join(caption),
    )


def _baseline(model: Model, solved: Equation) -> Iterator[Grid]:
    """The baseline hazards in two halves. A single figure is already in the instruction."""
    cells = [
        (str(at), *(compact(each, 5) for each in figures))
        for at, (_, figures) in enumerate(solved.link.baseline_rows(), 1)
    ]
    if len(solved.constant) > 1 and cells:
        half = math.ceil(len(cells) / 2)
        pairs = zip_longest(cells[:half], cells[half:], fillvalue=("", "", ""))
        yield Grid(
            tr("Baseline hazards, at scores of 0"),
            (tr("Period"), *score_headings(model, solved)) * 2,
            tuple((*left, *right) for left, right in pairs),
            tr("The periods divide the time up to the horizon, with about as many events in each."),
            text_columns=0,
        )


def _weight_text(weight: float, digits: int) -> str:
    if not 1e-9 < abs(weight) < 1e12:
        return compact(weight, digits)
    return number(weight, max(0, digits - 1 - math.floor(math.log10(abs(weight)))))


def _digits(model: Model, solved: Equation) -> int:
    """Digits enough that rounding cannot be seen in a risk, even with a value such as a year."""
    largest = _largest_values(model, solved)
    values = np.array([1, *(largest.get(term, 1) for term in solved.terms)])
    exact = np.vstack([solved.constant, solved.weights])
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS):
        texts = (_weight_text(weight, digits) for weight in exact.flat)
        printed = [float(text.replace(decimal_mark(), ".").replace("−", "-")) for text in texts]
        if (values @ abs(np.reshape(printed, exact.shape) - exact)).max() < _SCORE_ERROR:
            return digits
    return _MOST_DIGITS


def _largest_values(model: Model, solved: Equation) -> dict[Term, float]:
    """The largest values that a measurement's terms are likely to take."""
    prepared = model.preparation
    reach = zip(prepared.terms, abs(prepared.centre) + _REACH * prepared.scale, strict=True)
    largest: dict[Term, float] = {term: float(value) for term, value in reach if term.standardised}
    for spline in (term for term in prepared.terms if isinstance(term, Spline)):
        low, high = spline.knots[0], spline.knots[-1]
        largest |= dict.fromkeys(spline.spelt_out(), (2 * (high - low)) ** 3)
        largest[spline.base] = max(abs(low), abs(high)) + high - low
    for term in solved.terms:
        base = term.base if isinstance(term, Cube) else term
        if isinstance(term, Single) and isinstance(base, Held):
            largest[term] = float(abs(term.of(np.array([base.low, base.high]))).max())
    for product in (term for term in prepared.terms if isinstance(term, Product)):
        first, second = (largest.get(part, 1) for part in (product.first, product.second))
        largest[Product(product.first, product.second)] = first * second
    return largest
