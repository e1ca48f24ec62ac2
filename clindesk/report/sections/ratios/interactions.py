"""Ratios within the levels of another predictor: interactions, and the forest plot of subgroups."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.metrics.intervals import NOT_DEFINED, Estimate
from clindesk.engine.regression.interactions import InteractionRatios, Stratum, quartiles
from clindesk.engine.regression.ratios import RatioTable
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.report.blocks import Block, Caution, Grid, Paragraph
from clindesk.report.estimates import p_phrase
from clindesk.report.figures.forest import ForestRow, forest_plot, ratio_axis
from clindesk.report.phrases import joined
from clindesk.report.sections.ratios.terms import Contrast, coefficient_text, ratio_text, versus
from clindesk.text import p_value, quoted_list, tr


class Line(NamedTuple):
    """One comparison, at one value of the other predictor."""

    contrast: Contrast
    where: str
    stratum: Stratum

    @property
    def figures(self) -> tuple[Estimate, float]:
        return self.contrast.of(self.stratum.ratios)


def lines_of(
    table: RatioTable, dataset: Dataset, contrasts: Sequence[Contrast], found: InteractionRatios
) -> tuple[list[Line], list[Line]]:
    """The first predictor's at each level of the second, and the reverse."""

    def lines(of: int, by: int, strata: Sequence[Stratum]) -> Iterator[Line]:
        modifier = dataset.predictors[by]
        for contrast in _comparisons(table, dataset, contrasts, of):
            for stratum in strata:
                yield Line(
                    contrast, modifier.level_title(modifier.value_text(stratum.value)), stratum
                )

    first, second = found.pair
    return [*lines(first, second, found.strata)], [*lines(second, first, found.reverse)]


def _comparisons(
    table: RatioTable, dataset: Dataset, contrasts: Sequence[Contrast], at: int
) -> list[Contrast]:
    terms, predictor = table.design.own_terms(at), dataset.predictors[at]
    if terms and not table.design.has_ratio(terms[0]):
        low, *_, high = quartiles(dataset.x[:, at])
        return [Contrast(versus(predictor, high, low), at, terms[0])]
    own = (one for one in contrasts if one.predictor == at and one.term is not None)
    return [replace(one, name=one.in_full or one.name) for one in own if not one.withheld]


def _p(found: InteractionRatios) -> float:
    return found.test.p if found.test else math.nan


def verdict(table: RatioTable, found: InteractionRatios) -> str:
    """Whether the ratios differ between the levels."""
    first, second = (table.design.predictors[at].shown_name for at in found.pair)
    names, p = {"first": first, "second": second}, _p(found)
    if math.isnan(p):
        return tr(
            "The interaction of “{first}” and “{second}” cannot be estimated from these patients.",
            **names,
        )
    if p < SIGNIFICANCE:
        return tr(
            "The ratio for “{first}” depends on “{second}” (test of interaction, {p}).",
            p=p_phrase(p),
            **names,
        )
    return tr(
        "The ratio for “{first}” does not clearly depend on “{second}” (test of interaction, {p}).",
        p=p_phrase(p),
        **names,
    )


def interaction_blocks(assessment: Assessment, contrasts: Sequence[Contrast]) -> Iterator[Block]:
    """A table for each interaction in the run, with a forest plot if it is of one ratio."""
    table, dataset = assessment.ratios, assessment.result.dataset
    betas = assessment.reporting.coefficients
    for found in table.leading.interactions:
        own, reverse = lines_of(table, dataset, contrasts, found)
        first, second = (dataset.predictors[at].shown_name for at in found.pair)
        title = tr("Interaction of “{first}” and “{second}”", first=first, second=second)
        rows = []
        for line in (*own, *reverse):
            ratio, p = line.figures
            cells = (ratio_text(ratio), "" if math.isnan(p) else p_value(p))
            beta = (coefficient_text(line.contrast, line.stratum.ratios),) * betas
            rows.append((line.contrast.name, line.where, *cells, *beta))
        ratio_heading = tr("Adjusted {ratio}\n(95% CI)", ratio=tr(table.wording.short))
        header = (tr("Predictor"), tr("Among patients with"), ratio_heading, "p")
        shared = any(
            set(found.pair) & set(o.pair) for o in table.leading.interactions if o != found
        )
        held = tr("Any third predictor that interacts with these is at its reference or median.")
        caption = joined(verdict(table, found), held if shared else "")
        if rows:
            yield Grid(title, (*header, *(tr("β (SE)"),) * betas), tuple(rows), caption, 2)
        if len({line.contrast for line in own}) == 1:
            yield from _forests(table, [(found, own)], None)


def subgroup_blocks(assessment: Assessment, contrasts: Sequence[Contrast]) -> Iterator[Block]:
    """A forest plot for each of the chosen predictor's ratios, with every subgroup in it."""
    dataset, parts = assessment.result.dataset, []
    reporting, design = assessment.reporting, assessment.ratios.design
    asked = {reporting.ratio_of, *reporting.ratio_by} if reporting.ratio_by else set()
    unused = (one for at, one in enumerate(design.predictors) if not design.own_terms(at))
    if left_out := [one.shown_name for one in unused if one.name in asked]:
        yield Caution(
            tr(
                "These are not in the regression, so they make no subgroups: {names}.",
                names=quoted_list(left_out),
            )
        )
    for pair, table in assessment.ratio_analyses.subgroups.items():
        if found := table.leading.interaction(pair):
            parts.append((found, lines_of(table, dataset, contrasts, found)[0]))
        else:
            few = tr(
                "There are too few events to give the ratio by “{name}”.",
                name=dataset.predictors[pair[1]].shown_name,
            )
            yield Caution(few)
    yield from _forests(assessment.ratios, parts, assessment.ratios)
    if parts:
        yield Paragraph(
            tr(
                "Each column's subgroups come from a regression of their own, with that one "
                "interaction added. Go by the test of interaction, not by which intervals cross 1. "
                "Among many subgroups, one may differ by chance."
            ),
            small=True,
        )


def _forests(
    table: RatioTable,
    parts: Sequence[tuple[InteractionRatios, Sequence[Line]]],
    overall: RatioTable | None,
) -> Iterator[Block]:
    for contrast in dict.fromkeys(line.contrast for _, lines in parts for line in lines):
        rows = []
        for found, lines in parts:
            drawn = [
                line
                for line in lines
                if line.contrast == contrast and not math.isnan(line.figures[0].value)
            ]
            if drawn:
                name = table.design.predictors[found.pair[1]].shown_name
                test = tr("interaction, {p}", p=p_phrase(_p(found))) if found.test else ""
                rows.append(ForestRow(name, NOT_DEFINED, test))
            rows += [
                ForestRow(_counted(one), one.figures[0], ratio_text(one.figures[0]))
                for one in drawn
            ]
        if not rows:
            continue
        if overall and contrast.term in overall.leading.adjusted:
            ratio = contrast.of(overall.leading.adjusted)[0]
            rows.append(ForestRow(tr("All patients"), ratio, ratio_text(ratio), pooled=True))
        yield forest_plot(
            tr("{name}, by subgroup", name=contrast.name),
            tr("Adjusted ratios with their 95% intervals. A measurement is shown at set values."),
            ratio_axis(table.wording),
            rows,
        )


def _counted(line: Line) -> str:
    count = line.stratum.patients
    return line.where if count is None else f"{line.where} (n = {count})"
