"""Crude and adjusted ratios for a paper, as a table and a forest plot."""

import math
from collections.abc import Iterator, Mapping, Sequence

from clindesk.engine.data.small_counts import WITHHELD, small_counts_note
from clindesk.engine.regression.inference import LogRatio
from clindesk.engine.regression.ratios import RatioTable
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.results.result import Result
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import p_phrase, rows_text
from clindesk.report.figures.forest import ForestRow, forest_plot
from clindesk.report.figures.shapes import Axis, Band, Line, Plot, Rule, Style
from clindesk.report.phrases import case_note, joined
from clindesk.report.sections.ratios.notes import notes, ratios_method
from clindesk.report.sections.ratios.terms import Contrast, contrasts, ratio_text
from clindesk.text import listing, p_value, tr

_MOST_NAMED = 3
Fit = tuple[str, Mapping[int, LogRatio]]  # its heading, and its ratios


def ratios_section(assessment: Assessment) -> Section:
    """Crude and adjusted ratios as a table and a forest plot, or why there are none."""
    result, table = assessment.result, assessment.ratios
    cautions = tuple(note.caution for note in notes(table))
    if table.declined:
        return Section("ratios", tr(table.wording.title), cautions)
    lines = list(contrasts(table, result.dataset, assessment.reporting.ratio_units))
    meaning = joined(
        tr(table.wording.meaning, target=assessment.target.event_label),
        case_note(assessment) if assessment.target.is_multiclass else "",
        tr("An association need not be a cause."),
    )
    blocks: list[Block] = [
        Paragraph(_strongest(table, lines), lead=True),
        Paragraph(meaning),
        *cautions,
        _grid(result, table, lines),
        *_forest(table, lines),
        *(_curve(table, at) for at in table.curves),
    ]
    return Section("ratios", tr(table.wording.title), tuple(blocks))


def _strongest(table: RatioTable, lines: Sequence[Contrast]) -> str:
    found = []
    for line in lines:
        ratio, p = line.of(table.adjusted or table.imputed)
        if line.predictor in table.curves:
            p = table.curves[line.predictor].test.p
        if p < SIGNIFICANCE:
            figures = f"{tr(table.wording.short)} {ratio_text(ratio)}"
            name = line.in_full or line.name
            found.append((p, f"{name}, {p_phrase(p) if line.term is None else figures}"))
    if not found:
        return tr("After adjustment, no single predictor is clearly associated with the outcome.")
    named = "; ".join(text for _, text in sorted(found)[:_MOST_NAMED])
    return tr("The clearest associations after adjustment, with 95% CI: {list}.", list=named)


def _grid(result: Result, table: RatioTable, lines: Sequence[Contrast]) -> Grid:
    short = tr(table.wording.short)
    fits: list[Fit] = []
    if not table.obstacle:
        fits.append((tr("Crude {ratio}\n(95% CI)", ratio=short), table.crude))
        fits.append((tr("Adjusted {ratio}\n(95% CI)", ratio=short), table.adjusted))
    if table.imputations:
        fits.append((tr("Imputed {ratio}\n(95% CI)", ratio=short), table.imputed))
    rows = tuple(
        (line.name, *(cell for _, ratios in fits for cell in _cells(table, line, ratios)))
        for line in lines
    )
    dash = joined(small_counts_note(), tr("So it does for a ratio that cannot be estimated."))
    size = table.whole if table.obstacle else table.complete
    counted = rows_text(result, size.rows)
    if table.imputations and not table.obstacle:
        counted = tr("{size}; {whole} with imputation", size=counted, whole=table.whole.rows)
    return Grid(
        tr(
            "{ratios} for {target} ({size})",
            ratios=tr(table.wording.title),
            target=result.target.event_label,
            size=counted,
        ),
        (tr("Predictor"), *(text for heading, _ in fits for text in (heading, "p"))),
        rows,
        joined(
            ratios_method(table),
            tr("† Firth's method.") if table.firth else "",
            dash if any(WITHHELD in row for row in rows) else "",
        ),
    )


def _cells(table: RatioTable, line: Contrast, ratios: Mapping[int, LogRatio]) -> tuple[str, str]:
    if line.term is not None:
        ratio, p = line.of(ratios)
        if math.isnan(ratio.value):
            return WITHHELD, ""
        marker = " †" if ratios[line.term].firth else ""
        return ratio_text(ratio) + marker, "" if math.isnan(p) else p_value(p)
    if line.predictor in table.design.references:
        return tr("1 (reference)"), ""
    if ratios is table.adjusted and (curve := table.curves.get(line.predictor)):
        return tr("see its curve") + (" †" if curve.firth else ""), p_value(curve.test.p)
    return "", ""


def _forest(table: RatioTable, lines: Sequence[Contrast]) -> Iterator[Plot]:
    every = {tr("Complete rows"): table.adjusted, tr("Imputed"): table.imputed}
    fits = {name: ratios for name, ratios in every.items() if ratios}
    rows = []
    for line in lines:
        estimates = tuple(line.of(ratios)[0] for ratios in fits.values())
        if line.term is None and line.predictor in table.design.references:
            rows.append(ForestRow(line.name, (), tr("1 (reference)")))
        elif not all(math.isnan(each.value) for each in estimates):
            rows.append(ForestRow(line.name, estimates, "\n".join(map(ratio_text, estimates))))
    if any(row.estimates for row in rows):
        yield forest_plot(
            tr("{ratios}, adjusted", ratios=tr(table.wording.title)),
            tr("Lines are 95% intervals. One that crosses 1 shows no clear association."),
            _ratio_axis(table),
            rows,
            null=1.0,
            series=tuple(fits) if table.imputed else ("",),
        )


def _ratio_axis(table: RatioTable) -> Axis:
    return Axis(tr("{ratio} (95% CI)", ratio=tr(table.wording.ratio)), log=True)


def _curve(table: RatioTable, at: int) -> Plot:
    curve, predictor = table.curves[at], table.design.predictors[at]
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
    return Plot(title, caption, Axis(predictor.title), _ratio_axis(table), marks, "half")
