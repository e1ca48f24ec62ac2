"""Checks on a finished result, and the whole list of findings."""

from collections.abc import Iterable, Iterator

import numpy as np

from clindesk.engine.checks.bends import bends
from clindesk.engine.checks.follow_up import follow_up_answers
from clindesk.engine.checks.groups import subgroup_differences, weak_classes
from clindesk.engine.checks.size import size_findings
from clindesk.engine.checks.too_few import too_few_to_say
from clindesk.engine.checks.verdicts import verdicts
from clindesk.engine.metrics.confusion import folds_lacking_a_class
from clindesk.engine.metrics.thresholds import proposed
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.results.case_control import uncorrected
from clindesk.engine.spec.search import edges, searchable
from clindesk.findings import Finding, about_results, ranked
from clindesk.findings.about_setup import FEW_EVENTS, OVERALL_RISK
from clindesk.findings.alike import together
from clindesk.findings.questions import is_answered

OVERFITTING_GAP = 0.1  # training AUC minus test AUC
_OF_SIZE = (FEW_EVENTS, OVERALL_RISK)


def findings(assessment: Assessment) -> list[Finding]:
    """Everything found before and after the run, dismissed or not, the serious first."""
    result = assessment.result
    earlier = together(
        (finding for finding in result.findings if finding.definition not in _OF_SIZE),
        # Each flaw is named, and dismissed, on its own.
        lambda one: one.severity != "serious" and not is_dismissed(assessment, one),
    )
    if result.plan.markers_only:
        return ranked([*earlier, *_scores(assessment), *_answers(assessment)])
    checks = (
        _chance,
        _groups,
        _size,
        _overfitting,
        _bends,
        _calibration,
        _fits,
        _scores,
        _threshold,
        _answers,
    )
    return ranked([*earlier, *(finding for check in checks for finding in check(assessment))])


def is_dismissed(assessment: Assessment, finding: Finding) -> bool:
    """Whether the user has set this finding aside, or has answered that all is as it should be."""
    answered = finding.is_question and is_answered(finding, assessment.result.plan.as_is)
    return bool(answered and finding.as_is_answer) or finding.key in assessment.reporting.dismissed


def flaws(assessment: Assessment) -> list[Finding]:
    """The serious findings. Chance is a result, not a flaw: no dismissal undoes it."""
    serious = (one for one in findings(assessment) if one.severity == "serious")
    return [one for one in serious if one.definition is not about_results.NO_BETTER_THAN_CHANCE]


def standing_flaws(assessment: Assessment) -> list[Finding]:
    """The serious findings that the user has not dismissed."""
    return [one for one in flaws(assessment) if not is_dismissed(assessment, one)]


def miscalibration(assessment: Assessment, key: str) -> dict[str, float] | None:
    """The slope and intercept, if the risks are poorly calibrated."""
    found = verdicts(assessment, key).calibration
    line = {"slope": found.slope.value, "intercept": found.intercept.value}
    return line if found.is_poor else None


def beats_chance(assessment: Assessment, key: str | None = None) -> bool:
    """Whether the AUC's interval is above 0.5. The best is flattered, so by default the quoted."""
    return assessment.estimate(key or assessment.quoted, "auc").low > 0.5


def _chance(assessment: Assessment) -> Iterator[Finding]:
    test = assessment.result.permutations.get(assessment.chance_test or "")
    if not beats_chance(assessment):
        yield about_results.NO_BETTER_THAN_CHANCE.found((), {"too_few": too_few_to_say(assessment)})
    elif test and test.p > SIGNIFICANCE >= 1 / (test.planned + 1):
        yield about_results.NO_BETTER_THAN_CHANCE.found((), {"p": test.p}, "warning")


def _groups(assessment: Assessment) -> Iterator[Finding]:
    if beats_chance(assessment):
        yield from weak_classes(assessment)
    yield from subgroup_differences(assessment)


def _bends(assessment: Assessment) -> Iterable[Finding]:
    return bends(assessment) if beats_chance(assessment) else ()


def _size(assessment: Assessment) -> Iterator[Finding]:
    """The findings on sample size, afresh: an older study stored them on another assumption."""
    judged = verdicts(assessment)
    for finding in size_findings(assessment.result.dataset, assessment.result.plan):
        if finding.definition is FEW_EVENTS or judged.has_enough_patients:
            yield finding
    if found := judged.size_as_found:
        details = {"assumed": judged.size.auc, "found": found.auc, "patients": found.patients}
        needed = {"needed": found.size.against_overfitting}
        yield about_results.SIZE_ASSUMPTION.found(details=details | needed)


def _overfitting(assessment: Assessment) -> Iterator[Finding]:
    key = assessment.classifier
    scores = assessment.result.evaluations[key].training_auc
    if np.isnan(scores).all():
        return
    training, test = float(np.nanmean(scores)), assessment.auc(key).value
    if training - test > OVERFITTING_GAP:
        details = {"classifier": CLASSIFIERS[key].name, "training": training, "test": test}
        yield about_results.OVERFITTING.found(details=details)


def _calibration(assessment: Assessment) -> Iterator[Finding]:
    key = assessment.classifier
    if beats_chance(assessment) and (fit := miscalibration(assessment, key)):
        yield about_results.POOR_CALIBRATION.found(
            details={"classifier": CLASSIFIERS[key].name, **fit}
        )


def _fits(assessment: Assessment) -> Iterator[Finding]:
    result = assessment.result
    for key, failure in result.failures.items():
        name = CLASSIFIERS[key].name if key in CLASSIFIERS else ""
        details = {"classifier": name, "cause": failure.cause, "detail": failure.detail}
        yield about_results.FAILED.found(details=details)
    for key, evaluation in result.evaluations.items():
        if evaluation.unconverged or not evaluation.final.converged:
            folds = len(evaluation.training_auc)
            count = evaluation.unconverged + (not evaluation.final.converged)
            yield about_results.NOT_CONVERGED.found(
                details={"classifier": CLASSIFIERS[key].name, "count": count, "fits": folds + 1}
            )
        if beats_chance(assessment) and (
            names := edges(result.plan, key, evaluation.final.settings)
        ):
            labels = [searchable(key)[each].label for each in names]
            yield about_results.SEARCH_EDGE.found(
                details={"classifier": CLASSIFIERS[key].name, "settings": labels}
            )
    lacking = folds_lacking_a_class(assessment.predictions(assessment.best))
    if lacking and not result.splits.pooled:
        folds = result.splits.count * result.splits.repeats
        yield about_results.ONE_CLASS_FOLDS.found(details={"count": lacking, "folds": folds})


def _scores(assessment: Assessment) -> Iterator[Finding]:
    """Findings on scores that point the wrong way too faintly to have been asked about."""
    asked = [one.columns for one in about_results.SCORE_DIRECTION.among(assessment.result.findings)]
    for existing in assessment.result.plan.roles.existing_scores:
        auc = assessment.estimate(existing.key, "auc").value
        if auc < 0.45 and not existing.is_risk and (existing.column,) not in asked:
            details = {"auc": auc, "low_is_risk": existing.low_is_risk}
            yield about_results.SCORE_DIRECTION.found((existing.column,), details)


def _threshold(assessment: Assessment) -> Iterator[Finding]:
    if assessment.reporting.rule != "risk" and assessment.cutoff(assessment.focus).optimistic:
        yield about_results.OPTIMISTIC_THRESHOLD.found()
    if assessment.reporting.rule == "risk" and not assessment.target.is_multiclass:
        yield from _unsuited_threshold(assessment)


def _unsuited_threshold(assessment: Assessment) -> Iterator[Finding]:
    """A finding if it misses most of a rare class: half at 50% or beyond, else four fifths."""
    target, key = assessment.target, assessment.classifier
    shares = assessment.result.shares
    share, risk = float(shares[target.positive]), assessment.cutoff(key).typical
    suited, cases_are_rare = proposed(share), share < 0.5
    in_use, better = (risk, suited) if cases_are_rare else (1 - risk, 1 - suited)
    if suited == 0.5 or in_use <= 2 * better:
        return
    found = assessment.estimate(key, "sensitivity" if cases_are_rare else "specificity").value
    if found < (0.5 if in_use >= 0.5 else 0.2):
        rare = {"name": target.classes[int(shares.argmin())], "share": min(share, 1 - share)}
        details = {**rare, "risk": risk, "suited": suited, "sensitivity": found}
        yield about_results.THRESHOLD_UNSUITED.found(details=details)


def _answers(assessment: Assessment) -> Iterator[Finding]:
    answers = assessment.reporting.answers
    if answers.known_at_decision is False:
        yield about_results.LATE_PREDICTORS.found(
            details={"tests": True} if assessment.result.plan.markers_only else {}
        )
    yield from follow_up_answers(assessment.target, answers)
    yield from uncorrected(assessment.result, assessment.reporting)
