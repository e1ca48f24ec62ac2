"""What each ratio compares: a level with its reference, or values so many units apart."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset, Predictor
from clindesk.engine.data.small_counts import WITHHELD, is_small
from clindesk.engine.data.spread import deviation
from clindesk.engine.features.terms import Category, Log
from clindesk.engine.metrics.intervals import NOT_DEFINED, Estimate
from clindesk.engine.regression.inference import LogRatio
from clindesk.engine.regression.ratios import RatioTable
from clindesk.engine.results.assessment import Assessment
from clindesk.text import compact, number, span, tr

_LARGEST = 1000  # ratio that is written out


@dataclass(frozen=True)
class Contrast:
    """A line of the table. A reference level and a curve have no term."""

    name: str
    predictor: int
    term: int | None = None
    step: float = 1.0  # in the term's own units
    withheld: bool = False
    in_full: str = ""  # for a sentence, where `name` leaves the reference to another line

    def of(self, ratios: Mapping[int, LogRatio]) -> tuple[Estimate, float]:
        """The ratio and its p-value, which are undefined where there is none."""
        if self.term not in ratios or self.term is None or self.withheld:
            return NOT_DEFINED, math.nan
        return Estimate(*ratios[self.term].ratio(self.step)), ratios[self.term].p


def usual_unit(values: np.ndarray) -> float:
    """The largest power of ten within the interquartile range, such as 10 for years of age."""
    values = values[~np.isnan(values)]
    spread = float(np.ptp(np.quantile(values, (0.25, 0.75))) or deviation(values)) or 1.0
    unit = 10.0 ** math.floor(math.log10(spread) + 1e-9)
    return max(unit, 1.0) if (values == values.round()).all() else unit


def takes_a_unit(predictor: Predictor) -> bool:
    """Whether its ratio is for a step along a straight line."""
    return not (predictor.levels or predictor.two_values or predictor.curved)


def unit_of(dataset: Dataset, predictor: int, chosen: Mapping[str, float]) -> float:
    """The step that a ratio is given for: the user's, or else a round one."""
    return chosen.get(dataset.predictors[predictor].name) or usual_unit(dataset.x[:, predictor])


def contrasts(
    table: RatioTable, dataset: Dataset, units: Mapping[str, float]
) -> Iterator[Contrast]:
    """The lines of the table of ratios, in the order of the predictors."""
    design = table.design
    for at, predictor in enumerate(dataset.predictors):
        terms = design.own_terms(at)
        if not terms:
            continue
        if predictor.levels:
            yield from _levels(table, dataset, at, terms)
        elif not design.has_ratio(terms[0]):
            yield Contrast(tr("{name}, as a curve", name=predictor.title), at)
        elif isinstance(design.terms[terms[0]], Log):
            name = tr("{name}, per doubling", name=predictor.shown_name)
            yield Contrast(name, at, terms[0], math.log(2))
        elif predictor.two_values:
            low, high = predictor.two_values
            rare = _is_rare(dataset, at, low) or _is_rare(dataset, at, high)
            yield Contrast(versus(predictor, high, low), at, terms[0], high - low, rare)
        else:
            unit = unit_of(dataset, at, units)
            amount = f"{compact(unit, 12)} {predictor.unit}".rstrip()
            name = tr("{name}, per {amount}", name=predictor.shown_name, amount=amount)
            yield Contrast(name, at, terms[0], unit)


def _levels(
    table: RatioTable, dataset: Dataset, at: int, terms: tuple[int, ...]
) -> Iterator[Contrast]:
    predictor, reference = dataset.predictors[at], table.design.references[at]
    if _is_rare(dataset, at, reference):  # every ratio would tell of those few patients
        yield Contrast(predictor.title, at, terms[0], withheld=True)
        return
    if len(terms) > 1:
        yield Contrast(predictor.level_title(predictor.levels[reference]), at)
    rare = False
    for term in terms:
        category = table.design.terms[term]
        assert isinstance(category, Category)
        if _is_rare(dataset, at, category.level):
            rare = True
        elif len(terms) > 1:
            name = predictor.level_title(predictor.levels[category.level])
            yield Contrast(name, at, term, in_full=versus(predictor, category.level, reference))
        else:
            yield Contrast(versus(predictor, category.level, reference), at, term)
    if rare:
        yield Contrast(predictor.level_title(tr("(other)")), at, terms[0], withheld=True)


def _is_rare(dataset: Dataset, at: int, value: float) -> bool:
    return is_small(dataset.patients[dataset.x[:, at] == value])


def versus(predictor: Predictor, value: float, reference: float) -> str:
    """What a ratio compares, such as "Sex: male vs female"."""
    return tr(
        "{name}: {level} vs {reference}",
        name=predictor.shown_name,
        level=predictor.value_text(value),
        reference=predictor.value_text(reference),
    )


def ratio_flags(assessment: Assessment) -> Iterator[tuple[str, object]]:
    """The options of `clindesk compare` for what is added to the ratios."""
    analyses, predictors = assessment.ratio_analyses, assessment.result.dataset.predictors
    yield "coefficients", assessment.reporting.coefficients or None
    yield "kept-by", analyses.kept_by
    yield "ratio-of", assessment.reporting.ratio_of if analyses.splits else None
    yield from (("ratio-by", predictors[by].name) for _, by in analyses.splits)


def coefficient_text(line: Contrast, ratios: Mapping[int, LogRatio]) -> str:
    """β and its standard error for the line's step, such as "0.615 (0.222)"."""
    if line.term is None:
        return ""
    if line.withheld or line.term not in ratios:
        return WITHHELD
    ratio = ratios[line.term]
    return f"{number(line.step * ratio.value, 3)} ({number(line.step * ratio.error, 3)})"


def ratio_text(ratio: Estimate) -> str:
    """A ratio such as "1.85 (1.20–2.87)", with more decimals where an end would pass for 1 or 0."""
    if math.isnan(ratio.value):
        return WITHHELD
    ends = (ratio.low, ratio.high)
    decimals = 3 if any(round(end, 2) == 1 for end in ends) else 2

    def written(value: float) -> str:
        if value >= _LARGEST:
            return f"> {_LARGEST}"
        if value < 1 / _LARGEST:
            return f"< {number(1 / _LARGEST, 3)}"
        return number(
            value, 0 if value >= 100 else 1 if value >= 10 else 3 if value < 0.1 else decimals
        )

    low, high = map(written, ends)
    between = tr("{low} to {high}", low=low, high=high) if " " in low + high else span(low, high)
    return f"{written(ratio.value)} ({between})"
