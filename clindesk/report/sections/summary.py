"""Page one, which stands alone, and the window's first page."""

from collections.abc import Sequence
from dataclasses import replace

from clindesk.engine.checks.after import findings
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.results.assessment import Assessment
from clindesk.findings.about_results import CASE_CONTROL
from clindesk.report.blocks import Block, Bullets, Caution, Heading, Paragraph, Section
from clindesk.report.phrases import RESEARCH_USE, class_sizes, joined, scheme_text, size_text
from clindesk.report.sections.comparison.overview import auc_overview, measures_overview
from clindesk.report.sections.conclusion import conclusion
from clindesk.report.sections.findings import caution
from clindesk.report.sections.usefulness import judge_calibration, judge_decisions
from clindesk.text import listing, quoted, tr, trn

# Letters of text, with a line's worth for each block, that leave room on the page
_BESIDE_PLOTS = 3300  # for the plots,
_ALONE = 6000  # or for nothing else.
_LINE = 100


def summary_section(assessment: Assessment) -> Section:
    """The summary for the window and the terminal, which list the findings apart."""
    lead, *rest = conclusion(assessment)
    blocks = (
        Paragraph(lead, lead=True),
        Bullets(tuple(rest)),
        auc_overview(assessment),
        measures_overview(assessment),
        *_question(assessment),
        _notice(),
    )
    return Section("summary", tr("Summary"), blocks)


def first_page(assessment: Assessment, more: Sequence[Block]) -> Section:
    """The page, with `more` near its foot, and as many findings as it has room for.

    It is about the pick, whatever is in focus. Its plots give way to bad news, never the reverse.
    """
    own = assessment
    if assessment.focus != assessment.result.pick:
        own = Assessment(assessment.result, replace(assessment.reporting, focus=None))
        other = tr(
            "At the user's request, the later pages describe another model: {name}.",
            name=assessment.name(assessment.focus),
        )
        more = (Caution(other, "note"), *more)
    lead, *rest = conclusion(own)
    judges = (judge_calibration, judge_decisions) if recommended(own) else ()
    judged = [judge(own, own.result.pick) for judge in judges]
    verdicts = [each.verdict for each in judged]
    plots = [each.plot for each in judged] or [auc_overview(own)]
    opening = (*_question(own), Paragraph(lead, lead=True), Bullets((*rest, *verdicts)))
    closing = (*more, _notice())

    found = findings(own)
    cautions = [caution(own, finding) for finding in found]
    bad = sum(finding.severity != "note" for finding in found)
    used = _letters((*opening, *closing))
    roomy = used + _letters(cautions[:bad]) <= _BESIDE_PLOTS
    room = (_BESIDE_PLOTS if roomy else _ALONE) - used
    shown = sum(_letters(cautions[: at + 1]) <= room for at in range(len(cautions)))
    blocks = (
        *opening,
        *(plots if roomy else ()),
        Heading(tr("Cautions")),
        *cautions[:shown],
        *other_findings(len(found) - shown, len(found)),
        *closing,
    )
    return Section("summary", tr("Summary"), blocks, model=own.result.pick)


def _letters(blocks: Sequence[Block]) -> int:
    texts = [each.text for each in blocks if isinstance(each, Paragraph | Caution | Heading)]
    texts += [item for each in blocks if isinstance(each, Bullets) for item in each.items]
    return sum(len(text) + _LINE for text in texts)


def other_findings(left: int, total: int) -> list[Block]:
    if not total:
        return [Paragraph(tr("The checks found nothing."))]
    more = trn(
        "The full report lists {n} more finding.", "The full report lists {n} more findings.", left
    )
    return [Paragraph(more, small=True)] if left else []


def _question(assessment: Assessment) -> tuple[Block, ...]:
    result = assessment.result
    names = [predictor.shown_name for predictor in result.dataset.predictors]
    outcome = (
        quoted(result.target.shown_name) if assessment.target.is_multiclass else result.target.label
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
    if result.dataset.has_repeats:
        data = joined(data, tr("Each patient's rows were kept together."))
    data = joined(data, *(mend.as_mended() for mend in CASE_CONTROL.among(result.plan.mended)))
    return Paragraph(question), Paragraph(data)


def _notice() -> Paragraph:
    internal = tr("A model needs testing on patients from elsewhere before anyone acts on it.")
    return Paragraph(joined(tr(RESEARCH_USE), internal), small=True)
