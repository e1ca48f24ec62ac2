"""The sections on tests and markers, which a run has with or without classifiers."""

from collections.abc import Iterator

from clindesk.engine.data.small_counts import WITHHELD
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.results.marker_groups import aucs_by_group
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name, rows_word
from clindesk.report.figures.comparison import difference_label, difference_text
from clindesk.report.markers import verdicts
from clindesk.report.markers.figures import (
    MOST_DRAWN,
    leading,
    marked_cutoffs,
    roc_together,
    values_plot,
)
from clindesk.report.markers.tables import accuracy_grid, bands_grid
from clindesk.report.markers.wording import direction_text
from clindesk.report.phrases import joined
from clindesk.text import p_value, tr

_IN_BRIEF = 4  # markers whose bands and values the default report has room for
_MOST_PAIRS = 15  # beyond which only the best marker's are listed


def accuracy_section(
    assessment: Assessment, with_curves: bool = True, brief: bool = False
) -> Section:
    """The markers' accuracy, curves and bands. If `brief`, only the leading ones have bands."""
    markers = assessment.result.panel.markers
    blocks = (
        accuracy_grid(assessment, markers),
        *([roc_together(assessment, leading(assessment))] if with_curves else []),
        *bands_grid(assessment, leading(assessment, _IN_BRIEF, yes_no=False) if brief else markers),
    )
    return Section("markers", tr("Tests and markers"), blocks)


def values_section(assessment: Assessment, brief: bool = False) -> Section:
    markers = leading(assessment, _IN_BRIEF if brief else MOST_DRAWN, yes_no=False)
    plots = (plot for marker in markers for plot in values_plot(assessment, marker))
    return Section("marker-values", tr("The values in cases and in the others"), tuple(plots))


def cutoffs_section(assessment: Assessment, key: str) -> Section:
    """One marker in the window, where its cut-offs are typed and dragged."""
    panel = assessment.result.panel
    marker = panel.by_key.get(key, panel.best)
    dragged = (marked_cutoffs(assessment, marker) or marker.picked)[-1]
    blocks = (
        Paragraph(f"{direction_text(marker)}. {verdicts.at_cutoff(marker, dragged)}"),
        *values_plot(assessment, marker, draggable=True),
        accuracy_grid(assessment, [marker]),
        *bands_grid(assessment, [marker]),
    )
    return Section("cutoffs", tr("Cut-offs"), blocks)


def pairs_section(assessment: Assessment) -> Section:
    """The markers compared in pairs. Empty for one marker."""
    blocks: list[Block] = []
    if len(assessment.result.panel.markers) > 1:
        blocks += [Paragraph(verdicts.headline(assessment), lead=True), _auc_grid(assessment)]
    if said := joined(*verdicts.yes_no_verdicts(assessment)):
        blocks += [Paragraph(said), _yes_no_grid(assessment)]
    return Section("marker-pairs", tr("Is one test better than another?"), tuple(blocks))


def _auc_grid(assessment: Assessment) -> Grid:
    panel, pairs = assessment.result.panel, verdicts.auc_pairs(assessment)
    caption = tr(
        "The first minus the second, on the rows that have both (DeLong's test). The adjusted "
        "p-value allows for the number of pairs (Holm), and decides the verdict."
    )
    if len(pairs) > _MOST_PAIRS:
        best = panel.best.score.key
        pairs = [pair.led_by(best) for pair in pairs if best in (pair.a, pair.b)]
        caption = joined(caption, tr("The exported results have every pair."))
    rows = []
    for pair in pairs:
        first, second = panel.by_key[pair.a], panel.by_key[pair.b]
        p_values = map(p_value, (pair.p_unadjusted, pair.p)) if pair.verdict else [WITHHELD] * 2
        names = first.column.shown_name, second.column.shown_name
        shared = str((first.judged & second.judged).sum())
        rows.append((*names, shared, verdicts.auc_difference(pair), *p_values))
    size = rows_word(assessment.result)
    header = (tr("First"), tr("Second"), size, difference_label("auc"), "p", tr("Adjusted p"))
    return Grid(tr("Differences in AUC"), header, tuple(rows), caption, text_columns=2)


def _yes_no_grid(assessment: Assessment) -> Grid:
    pairs = assessment.result.panel.yes_no_pairs
    caption = tr(
        "McNemar's test on the rows that have both: among the cases for sensitivity, and among the "
        "others for specificity. The difference is the first minus the second, in percentage "
        "points."
    )
    if len(pairs) > 2 * _MOST_PAIRS:
        pairs = sorted(pairs, key=lambda pair: not pair.p < SIGNIFICANCE)[: 2 * _MOST_PAIRS]
        caption = joined(caption, tr("The exported results have every pair."))
    rows = tuple(
        (
            *map(verdicts.positive_text, (pair.first, pair.second)),
            metric_name(pair.metric),
            f"{pair.found.only_first:.0f} / {pair.found.only_second:.0f}",
            difference_text(pair.metric, pair.found.difference),
            *(p_value(p) if p >= 0 else WITHHELD for p in (pair.found.p, pair.p)),
        )
        for pair in pairs
    )
    header = (
        tr("First"),
        tr("Second"),
        tr("Measure"),
        tr("Only the first /\nsecond is right"),
        tr("Difference"),
        "p",
        tr("Adjusted p"),
    )
    return Grid(tr("Differences between yes/no tests"), header, rows, caption, text_columns=3)


def combining_section(assessment: Assessment) -> Section:
    """What combining the markers gains. Empty for one marker."""
    lead = verdicts.combining_verdict(assessment)
    rest = joined(*verdicts.combining_evidence(assessment))
    alone = assessment.result.plan.markers_only  # and then the Methods have it
    method = "" if alone else joined(*verdicts.combining_method(assessment))
    blocks = (Paragraph(text, lead=text is lead) for text in (lead, rest, method) if text)
    return Section("combining", tr("Does combining them help?"), tuple(blocks))


def groups_section(assessment: Assessment) -> Section:
    """Each marker's AUC in the user's subgroups and in each centre."""

    def rows() -> Iterator[tuple[str, ...]]:
        for marker in assessment.result.panel.markers:
            for at, one in enumerate(aucs_by_group(assessment, marker)):
                yield (
                    "" if at else marker.column.shown_name,
                    f"{one.column.shown_name}: {one.level}",
                    *(str(one.rows), str(one.cases)),
                    estimate_text("auc", one.auc),
                )

    header = (tr("Test"), tr("Subgroup"), rows_word(assessment.result), tr("Cases"))
    caption = tr("Small groups have wide intervals, and some will differ by chance alone.")
    grid = Grid("", (*header, tr("AUC (95% CI)")), tuple(rows()), caption, text_columns=2)
    return Section("subgroups", tr("Subgroups and centres"), (grid,) if grid.rows else ())
