"""Crude and adjusted ratios for a paper, as a table and a forest plot."""

import math
from collections.abc import Iterator, Mapping, Sequence

from clindesk.engine.data.small_counts import WITHHELD, small_counts_note
from clindesk.engine.regression.inference import LogRatio
from clindesk.engine.regression.ratios import Ratios, RatioTable
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import p_phrase, rows_text
from clindesk.report.figures.forest import ForestRow, forest_plot, ratio_axis
from clindesk.report.figures.shapes import Axis, Band, Line, Plot, Rule, Style
from clindesk.report.phrases import case_note, joined
from clindesk.report.sections.ratios.interactions import (
    interaction_blocks,
    subgroup_blocks,
    verdict,
)
from clindesk.report.sections.ratios.notes import notes, ratios_method
from clindesk.report.sections.ratios.terms import Contrast, coefficient_text, contrasts, ratio_text
from clindesk.text import listing, p_value, tr

_MOST_NAMED = 8


def ratios_section(assessment: Assessment) -> Section:
    """Crude and adjusted ratios as a table and a forest plot, or why there are none."""
    result, table = assessment.result, assessment.ratios
    cautions = tuple(note.caution for note in notes(table))
    if table.declined:
        return Section("ratios", tr(table.wording.title), (*cautions, *_way_out(assessment)))
    lines = list(contrasts(table, result.dataset, assessment.reporting.ratio_units))
    meaning = joined(
        tr(table.wording.meaning, target=assessment.target.event_label),
        case_note(assessment) if assessment.target.is_multiclass else "",
        tr("An association need not be a cause."),
    )
    if not (table.leading.adjusted or table.leading.curves or table.leading.interactions):
        lead = tr("Only crude ratios can be given.")
    else:
        verdicts = (verdict(table, found) for found in table.leading.interactions)
        lead = joined(*_findings(assessment, lines), *verdicts)
    blocks: list[Block] = [
        Paragraph(lead, lead=True),
        Paragraph(meaning),
        *cautions,
        *subgroup_blocks(assessment, lines),
        _grid(assessment, table, lines),
        *interaction_blocks(assessment, lines),
        *_forest(table, lines),
        *(_curve(table, at) for at in table.leading.curves),
    ]
    return Section("ratios", tr(table.wording.title), tuple(blocks))


def _way_out(assessment: Assessment) -> Iterator[Paragraph]:
    """Where to ask for fewer ratios, if a classifier of the run kept fewer predictors."""
    analyses = assessment.ratio_analyses
    if analyses.selectors and not analyses.kept_by:
        yield Paragraph(
            tr(
                "Ratios can be given for just the predictors that a model kept: choose it beside "
                "“Predictors”, under “Subgroups, interactions and more”."
            )
        )


def _asked_about(assessment: Assessment) -> set[int]:
    reporting, result = assessment.reporting, assessment.result
    names = {*reporting.ratio_units, *reporting.references, reporting.ratio_of}
    named = (at for at, one in enumerate(result.dataset.predictors) if one.name in names)
    return {*named, *(result.reduced.left_out if result.reduced else ())}


def _findings(assessment: Assessment, lines: Sequence[Contrast]) -> Iterator[str]:
    """The predictors that the user asked about, and then the clear ones, the largest first."""
    table, positions = assessment.ratios, _asked_about(assessment)
    asked, clear = [], []
    for line in lines:
        ratio, p = line.of(table.leading.adjusted)
        figures, size = f"{tr(table.wording.short)} {ratio_text(ratio)}", ratio.value
        if curve := table.leading.curves.get(line.predictor):
            p, size = curve.test.p, curve.ratios[:, 0].max() / curve.ratios[:, 0].min()
            figures = p_phrase(p)
        text = f"{line.in_full or line.name}, {figures}"
        if line.predictor in positions and not math.isnan(p):
            asked.append(text)
        elif p < SIGNIFICANCE:
            clear.append((min(size, 1 / size) if size else 0, text))
    if asked:
        yield tr("After adjustment, with 95% CI: {list}.", list="; ".join(asked))
    named = "; ".join(text for _, text in sorted(clear)[:_MOST_NAMED])
    if clear and asked:
        yield tr(
            "Of the other predictors, clearly associated with the outcome: {list}.", list=named
        )
    elif clear:
        yield tr("The clearest associations after adjustment, with 95% CI: {list}.", list=named)
    elif not (asked or table.leading.interactions):
        yield tr("After adjustment, no single predictor is clearly associated with the outcome.")
    if len(clear) > _MOST_NAMED:
        yield tr("The table has the other clear ones ({count}).", count=len(clear) - _MOST_NAMED)


def _grid(assessment: Assessment, table: RatioTable, lines: Sequence[Contrast]) -> Grid:
    short, leading = tr(table.wording.short), table.leading
    adjusted = tr("Adjusted {ratio}\n(95% CI)", ratio=short)
    header = [tr("Predictor"), tr("Crude {ratio}\n(95% CI)", ratio=short), "p", adjusted, "p"]
    betas, checked = assessment.reporting.coefficients, table.imputations and not table.obstacle
    header += [tr("β (SE)")] if betas else []
    header += [tr("Adjusted, complete\nrows only")] if checked else []
    rows = tuple(
        (
            line.name,
            *_cells(table, line, leading.crude),
            *_adjusted_cells(table, line, leading),
            *([_coefficient(table, line)] if betas else []),
            *(_adjusted_cells(table, line, table.of_complete)[:1] if checked else ()),
        )
        for line in lines
    )
    dash = joined(small_counts_note(), tr("So it does for a ratio that cannot be estimated."))
    size = table.whole if table.imputations else table.complete
    counted = rows_text(assessment.result, size.rows)
    if table.imputations:
        counted = tr("{size}, with empty cells imputed", size=counted)
    return Grid(
        tr(
            "{ratios} for {target} ({size})",
            ratios=tr(table.wording.title),
            target=assessment.target.event_label,
            size=counted,
        ),
        tuple(header),
        rows,
        joined(
            ratios_method(table),
            tr("The coefficient β is the adjusted ratio's logarithm; SE is its standard error.")
            * betas,
            tr("† Firth's method.") if table.firth else "",
            dash if any(WITHHELD in row for row in rows) else "",
        ),
    )


def _interacts(table: RatioTable, line: Contrast) -> bool:
    return any(line.predictor in pair for pair in table.design.interactions)


def _is_reference(table: RatioTable, line: Contrast) -> bool:
    return line.term is None and line.predictor in table.design.references


def _cells(table: RatioTable, line: Contrast, ratios: Mapping[int, LogRatio]) -> tuple[str, str]:
    if line.term is None:
        return tr("1 (reference)") if _is_reference(table, line) else "", ""
    ratio, p = line.of(ratios)
    if math.isnan(ratio.value):
        return WITHHELD, ""
    marker = " †" if ratios[line.term].firth else ""
    return ratio_text(ratio) + marker, "" if math.isnan(p) else p_value(p)


def _adjusted_cells(table: RatioTable, line: Contrast, ratios: Ratios) -> tuple[str, str]:
    leads = ratios is table.leading
    if _interacts(table, line) and not _is_reference(table, line):
        return tr("see the interaction") if leads and ratios.interactions else "", ""
    if curve := ratios.curves.get(line.predictor):
        text = tr("see its curve") if leads else p_phrase(curve.test.p)
        return text + " †" * curve.firth, p_value(curve.test.p)
    return _cells(table, line, ratios.adjusted)


def _coefficient(table: RatioTable, line: Contrast) -> str:
    return "" if _interacts(table, line) else coefficient_text(line, table.leading.adjusted)


def _forest(table: RatioTable, lines: Sequence[Contrast]) -> Iterator[Plot]:
    ratios = {line: line.of(table.leading.adjusted)[0] for line in lines}
    drawn = {line: ratio for line, ratio in ratios.items() if not math.isnan(ratio.value)}
    predictors, rows = {line.predictor for line in drawn}, []
    for line in lines:
        if line in drawn:
            rows.append(ForestRow(line.name, drawn[line], ratio_text(drawn[line])))
        elif _is_reference(table, line) and line.predictor in predictors:
            rows.append(ForestRow(line.name, None, tr("1 (reference)")))
    if rows:
        yield forest_plot(
            tr("{ratios}, adjusted", ratios=tr(table.wording.title)),
            tr("Lines are 95% intervals. One that crosses 1 shows no clear association."),
            ratio_axis(table.wording),
            rows,
        )


def _curve(table: RatioTable, at: int) -> Plot:
    curve, predictor = table.leading.curves[at], table.design.predictors[at]
    ratios, lows, highs = curve.ratios.T
    tests = [tr("any association, {p}", p=p_phrase(curve.test.p))]
    if curve.bend:
        tests.append(tr("non-linearity, {p}", p=p_phrase(curve.bend.p)))
    caption = tr(
        "Against the median, {median}, and adjusted for the other predictors. The band is a 95% "
        "interval. Tests: {tests}.",
        median=predictor.value_text(float(f"{curve.reference:.4g}")),
        tests=listing(tests),
    )
    marks = (
        Band(curve.values, lows, highs, Style(0)),
        Rule(1.0, vertical=False),
        Line(curve.values, ratios, Style(0)),
    )
    title = f"{tr(table.wording.ratio)}: {predictor.shown_name}"
    return Plot(title, caption, Axis(predictor.title), ratio_axis(table.wording), marks, "half")
