"""Does the new marker add anything?"""

from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.gains import added_gains
from clindesk.report.blocks import Block, Paragraph, Section
from clindesk.report.phrases import joined, subject
from clindesk.report.sections.gains import parts
from clindesk.text import mark, tr

_VERDICTS = {
    "better": mark("With {names}, {model} tells patients apart better: {auc}."),
    "worse": mark("With {names}, {model} tells patients apart less well: {auc}."),
    "unclear": mark(
        "With {names}, {model} is not clearly better at telling patients apart: {auc}."
    ),
    "no-verdict": mark("With and without {names}, {model} scores: {auc}."),
}


def added_section(assessment: Assessment) -> Section:
    """What the new predictors add. Empty until some have been marked as new."""
    result, gains = assessment.result, added_gains(assessment)
    blocks: list[Block] = []
    if gains and result.reduced:
        names, model = (
            parts.predictor_names(result, gains.added),
            subject(assessment, result.reduced.key),
        )
        lead = tr(_VERDICTS[gains.verdict], names=names, model=model, auc=parts.auc_phrase(gains))
        chosen = tr(
            "This classifier was one of several, all given the new predictors. Another might do "
            "better without them."
        )
        rest = joined(
            parts.verdict_note(gains.verdict),
            *parts.other_measures(gains),
            parts.regression_sentence(gains, gains.verdict),
            chosen if len(result.evaluations) > 1 else "",
        )
        blocks += [Paragraph(lead, lead=True), Paragraph(rest)]
        sides = tr("Without {names}", names=names), tr("With {names}", names=names)
        if len(gains.added) > 1:
            sides = tr("Without the new predictors"), tr("With the new predictors")
        blocks += parts.evidence(assessment, gains, *sides)
    return Section("added", tr("Does the new marker add anything?"), tuple(blocks))


def added_method(assessment: Assessment) -> str:
    """The methods' sentences on added value. Empty if no predictor was marked as new."""
    result = assessment.result
    if result.reduced is None:
        return ""
    return tr(
        "To measure the added value of {names}, {model} was fitted again without them, on the "
        "same folds; differences were paired by patient. Their terms were also tested together "
        "in an unpenalised regression.",
        names=parts.predictor_names(result, result.reduced.left_out),
        model=subject(assessment, result.reduced.key),
    )
