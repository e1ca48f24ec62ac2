"""Page one, which stands alone."""

from clindesk.engine.checks.after import findings
from clindesk.engine.results.assessment import BASELINE, Assessment
from clindesk.report.blocks import Block, Bullets, Grid, Heading, Paragraph, Section
from clindesk.report.estimates import metric_name
from clindesk.report.figures.comparison import auc_plot
from clindesk.report.figures.styles import contenders
from clindesk.report.phrases import (
    RESEARCH_USE,
    calling_rule,
    class_sizes,
    joined,
    macro_note,
    scheme_text,
    size_text,
)
from clindesk.report.sections.conclusion import conclusion
from clindesk.report.sections.findings import caution
from clindesk.report.sections.measures import cell
from clindesk.text import listing, quoted, tr, trn

__all__ = ["conclusion", "summary_section"]

# Letters of cautions that leave room on the page for one more of this severity.
_ROOM = {"serious": 1200, "warning": 800, "note": 600}


def summary_section(assessment: Assessment, cautions: bool = True) -> Section:
    """Without `cautions`, for the window, the conclusion and the plot come first."""
    lead, *rest = conclusion(assessment)
    caption = tr(
        "The AUC is how often a case gets a higher risk than a non-case: 0.5 is chance and 1 is "
        "perfect. Lines are 95% confidence intervals (CI)."
    )
    answer = (Paragraph(lead, lead=True), Bullets(tuple(rest)))
    plot, notice = auc_plot(assessment, joined(caption, macro_note(assessment))), _notice()
    blocks: tuple[Block, ...]
    if cautions:
        blocks = (
            *_question(assessment),
            *answer,
            plot,
            _table(assessment),
            *_cautions(assessment),
            notice,
        )
    else:
        blocks = (*answer, plot, _table(assessment), *_question(assessment), notice)
    return Section("summary", tr("Summary"), blocks)


def _question(assessment: Assessment) -> tuple[Block, ...]:
    result = assessment.result
    names = result.plan.roles.predictors
    outcome = (
        quoted(result.plan.roles.outcome)
        if assessment.target.is_multiclass
        else result.target.label
    )
    question = trn(
        "Question: how well can {outcome} be predicted from {names}?",
        "Question: how well can {outcome} be predicted from {n} predictors ({names})?",
        len(names),
        outcome=outcome,
        names=listing(names, most=len(names) if len(names) <= 8 else 6),
    )
    data = tr(
        "Data: {size} in {file}. The outcome was {classes}. Models were tested using {scheme}.",
        size=size_text(result),
        file=quoted(result.table.name),
        classes=class_sizes(result),
        scheme=scheme_text(result),
    )
    if result.dataset.grouped:
        data = joined(data, tr("Each patient's rows were kept together."))
    return Paragraph(question), Paragraph(data)


def _table(assessment: Assessment) -> Grid:
    usual = ("sensitivity", "specificity", "accuracy")
    judged_by = assessment.result.plan.metric
    metrics = (*usual, "brier" if judged_by in ("auc", *usual) else judged_by)
    note = tr("Brackets hold 95% CIs.")
    if "brier" in metrics:
        note = joined(note, tr("The Brier score is the error of the risks: lower is better."))
    return Grid(
        "",
        ("", *map(metric_name, metrics)),
        tuple(
            (
                assessment.name(key),
                *(cell(key, metric, assessment.estimate(key, metric)) for metric in metrics),
            )
            for key in (*contenders(assessment), BASELINE)
        ),
        joined(calling_rule(assessment), note),
    )


def _cautions(assessment: Assessment) -> list[Block]:
    every = [caution(assessment, finding) for finding in findings(assessment)]
    blocks: list[Block] = []
    used = 0
    for one in every:
        if used > _ROOM[one.severity]:
            break
        blocks.append(one)
        used += len(one.text)
    if left := len(every) - len(blocks):
        more = trn(
            "The full report lists {n} more finding.",
            "The full report lists {n} more findings.",
            left,
        )
        blocks.append(Paragraph(more, small=True))
    return [Heading(tr("Cautions")), *(blocks or [Paragraph(tr("The checks found nothing."))])]


def _notice() -> Paragraph:
    internal = tr("A model needs testing on patients from elsewhere before anyone acts on it.")
    return Paragraph(joined(tr(RESEARCH_USE), internal), small=True)
