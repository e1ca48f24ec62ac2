"""Whether one competitor beats another, in words."""

from clindesk.engine.metrics.comparisons import allows_verdict
from clindesk.engine.results.assessment import Assessment
from clindesk.report.estimates import metric_name
from clindesk.report.phrases import joined, subjects
from clindesk.text import tr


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
    """The sentences on which of two or more classifiers are clearly behind."""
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
