"""Whether one competitor beats another, in words."""

from clindesk.engine.checks.after import findings
from clindesk.engine.metrics.comparisons import allows_verdict
from clindesk.engine.results.assessment import Assessment
from clindesk.findings.about_results import SCORE_DIRECTION
from clindesk.report.estimates import estimate_phrase, metric_name
from clindesk.report.phrases import joined, subject, subjects
from clindesk.text import tr, trn


def no_verdict(assessment: Assessment) -> str:
    if allows_verdict(assessment.predictions(assessment.best)):
        return tr(
            "There is no verdict on which is better, because “{metric}” is not defined for all.",
            metric=metric_name(assessment.result.plan.metric),
        )
    return tr(
        "There is no verdict on which is better: that takes k-fold cross-validation with three "
        "or more repeats."
    )


def among_classifiers(assessment: Assessment) -> str:
    """For two or more classifiers."""
    keys = list(assessment.result.evaluations)
    if not all(pair.verdict for pair in assessment.comparisons if pair.b in keys):
        return no_verdict(assessment)
    beaten = [
        key
        for key in keys
        if any(assessment.is_ahead(other, key) for other in keys if other != key)
    ]
    if not beaten:
        return tr(
            "There is no clear difference between the classifiers, which does not prove them equal."
        )
    winners = [
        key
        for key in keys
        if any(assessment.is_ahead(key, other) for other in beaten if other != key)
    ]
    if len(beaten) == 1:
        behind = tr(
            "{name} is clearly worse than {others}.",
            name=subjects(assessment, beaten),
            others=subjects(assessment, winners),
        )
    else:
        behind = tr(
            "{names} are each clearly worse than another classifier.",
            names=subjects(assessment, beaten),
        )
    level = tr("Among the rest there is no clear difference.")
    return joined(behind, level if len(beaten) < len(keys) - 1 else "")


def reversed_scores(assessment: Assessment) -> set[str]:
    columns = {one.columns[0] for one in SCORE_DIRECTION.among(findings(assessment))}
    return {
        existing.key
        for existing in assessment.result.plan.roles.existing_scores
        if existing.column in columns
    }


def against_score(assessment: Assessment, score: str) -> str:
    keys = list(assessment.result.evaluations)
    values = {
        "score": subject(assessment, score),
        "auc": estimate_phrase("auc", assessment.estimate(score, "auc")),
    }
    if score in reversed_scores(assessment):
        return tr(
            "The existing score {score} ({auc}) seems to run the other way, so there is no "
            "verdict on it. Check its direction and run again.",
            **values,
        )
    if not all(assessment.comparison(key, score).verdict for key in keys):
        return tr("The existing score {score} has {auc}.", **values) + " " + no_verdict(assessment)
    if ahead := [key for key in keys if assessment.is_ahead(key, score)]:
        return trn(
            "{names} clearly beats the existing score {score} ({auc}).",
            "{names} clearly beat the existing score {score} ({auc}).",
            len(ahead),
            names=subjects(assessment, ahead),
            **values,
        )
    if all(assessment.is_ahead(score, key) for key in keys):
        return tr("The existing score {score} ({auc}) clearly beats every model.", **values)
    return tr("No model clearly beats the existing score {score} ({auc}).", **values)
