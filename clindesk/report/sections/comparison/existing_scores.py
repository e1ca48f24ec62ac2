"""The recommended model against an existing score, in words."""

from clindesk.engine.checks.after import findings
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.results.gains import gain_over_score
from clindesk.findings.about_results import SCORE_DIRECTION
from clindesk.report.estimates import estimate_phrase, metric_name, p_phrase, rows_text
from clindesk.report.figures.comparison import difference_text
from clindesk.report.markers.verdicts import at_main_cutoff
from clindesk.report.phrases import joined, subject
from clindesk.report.sections.comparison.verdicts import no_verdict
from clindesk.report.sections.usefulness import judge_calibration
from clindesk.text import mark, tr

_VERDICTS = {  # by `standing`
    "beats": mark("{model} clearly beats the existing score {score} ({auc})."),
    "adds": mark(
        "{model}, which has the existing score {score} ({auc}) among its predictors, clearly "
        "adds to it."
    ),
    "worse": mark("The existing score {score} ({auc}) clearly beats {model}."),
    "does-not-beat": mark("{model} does not clearly beat the existing score {score} ({auc})."),
    "does-not-add": mark(
        "{model}, which has the existing score {score} ({auc}) among its predictors, does not "
        "clearly add to it."
    ),
}


def reversed_scores(assessment: Assessment) -> set[str]:
    """The keys of those that seem to run the other way."""
    columns = {one.columns[0] for one in SCORE_DIRECTION.among(findings(assessment))}
    scores = assessment.result.plan.roles.existing_scores
    return {existing.key for existing in scores if existing.column in columns}


def standing(assessment: Assessment, existing: ExistingScore) -> str | None:
    """The pick's verdict against a score, if any. One that uses the score can only add to it."""
    pair = gain_over_score(assessment, existing.key)
    if existing.key in reversed_scores(assessment) or not pair.verdict:
        return None
    uses_it = existing.column in assessment.result.plan.roles.predictors
    if assessment.shows_lead(pair):
        return "adds" if uses_it else "beats"
    if assessment.shows_lead(pair.led_by(existing.key)):
        return "worse"
    return "does-not-add" if uses_it else "does-not-beat"


def against_score(assessment: Assessment, existing: ExistingScore) -> str:
    """The verdict, then how the score does at its cut-off or as a risk."""
    values = {
        "model": subject(assessment, assessment.result.pick),
        "score": subject(assessment, existing.key),
        "auc": estimate_phrase("auc", assessment.estimate(existing.key, "auc")),
    }
    if existing.key in reversed_scores(assessment):
        return tr(
            "The existing score {score} ({auc}) seems to run the other way, so there is no "
            "verdict on it. Check its direction and run again.",
            **values,
        )
    if verdict := standing(assessment, existing):
        said = (tr(_VERDICTS[verdict], **values), _difference(assessment, existing))
    else:
        said = (tr("The existing score {score} has {auc}.", **values), no_verdict(assessment))
    as_risk = judge_calibration(assessment, existing.key).verdict if existing.is_risk else ""
    return joined(*said, as_risk, at_cutoff(assessment, existing))


def _difference(assessment: Assessment, existing: ExistingScore) -> str:
    result = assessment.result
    pair, judged = gain_over_score(assessment, existing.key), result.judged(existing.key)
    sentence = mark("The difference in {metric} is {difference}.")
    if not judged.all():
        sentence = mark("In the {rows} with the score, the difference in {metric} is {difference}.")
    stated = tr(
        sentence,
        rows=rows_text(result, int(judged.sum())),
        metric=metric_name(result.plan.metric),
        difference=difference_text(result.plan.metric, pair.estimate),
    )
    adjusted = tr(
        "That interval excludes 0, but allowing for the number of comparisons gives {p}.",
        p=p_phrase(pair.p),
    )
    seems_clear = pair.low > 0 or pair.high < 0
    return joined(stated, adjusted if seems_clear and pair.p >= SIGNIFICANCE else "")


def at_cutoff(assessment: Assessment, existing: ExistingScore) -> str:
    """The exact counts at a cut-off that the user typed; empty without one."""
    marker = assessment.result.panel.by_key[existing.key]
    return "" if existing.cutoff is None else at_main_cutoff(assessment, marker)
