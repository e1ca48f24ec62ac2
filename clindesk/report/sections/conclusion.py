"""What a result comes to, in a few plain sentences."""

from collections.abc import Iterator

from clindesk.engine.checks.after import (
    beats_chance,
    findings,
    flaws,
    judged_by_permutation,
    standing_flaws,
)
from clindesk.engine.metrics.comparisons import allows_verdict
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.spec.plan import SELECTION
from clindesk.findings import Definition, Finding
from clindesk.findings.about_results import SCORE_DIRECTION
from clindesk.report.estimates import estimate_phrase, metric_name, p_phrase, share_text, unit_text
from clindesk.report.phrases import (
    capitalised,
    joined,
    subject,
    subjects,
    threshold_text,
)
from clindesk.text import mark, quoted, quoted_list, tr, trn

_USEFUL = 0.75
_WIDE = 0.2  # an AUC interval that spans two of the grades below

# The least AUC, and the lead sentence for two classes and for more.
_GRADES = (
    (
        0.9,
        mark("{name} tells patients with {target} from the others very well ({auc})."),
        mark("{name} tells the classes of {outcome} apart very well (mean {auc})."),
    ),
    (
        0.8,
        mark("{name} tells patients with {target} from the others well ({auc})."),
        mark("{name} tells the classes of {outcome} apart well (mean {auc})."),
    ),
    (
        0.7,
        mark("{name} tells patients with {target} from the others moderately well ({auc})."),
        mark("{name} tells the classes of {outcome} apart moderately well (mean {auc})."),
    ),
    (
        0.0,
        mark("{name} tells patients with {target} from the others only poorly ({auc})."),
        mark("{name} tells the classes of {outcome} apart only poorly (mean {auc})."),
    ),
)


def conclusion(assessment: Assessment) -> tuple[str, ...]:
    """The first sentence can stand alone."""
    if standing := standing_flaws(assessment):
        return tuple(_flawed(assessment, standing))
    lead, *rest = _sound(assessment) if beats_chance(assessment) else _by_chance(assessment)
    if flaws(assessment):
        lead += " " + tr("This holds only if the user was right to dismiss a serious caution.")
    scores = (against_score(assessment, score) for score in assessment.result.score_risks)
    return tuple(
        map(
            capitalised, (lead, *_unfinished(assessment), *rest, *scores, *_permutation(assessment))
        )
    )


def _headline(assessment: Assessment) -> str:
    return SELECTION if assessment.result.selection else assessment.best


def _auc(assessment: Assessment, key: str) -> str:
    return estimate_phrase("auc", assessment.estimate(key, "auc"))


def _flawed(assessment: Assessment, standing: list[Finding]) -> Iterator[str]:
    columns: dict[Definition, list[str]] = {}
    for finding in standing:
        columns.setdefault(finding.definition, []).extend(finding.columns)
    told = [(what.flaw, quoted_list(names, most=4)) for what, names in columns.items()]
    first, names = told[0]
    yield tr(first.headline, columns=names)
    yield from dict.fromkeys(tr(flaw.advice, columns=names) for flaw, names in told)
    yield tr(
        "Until then the figures here ({auc}) do not show how a model would do on new patients, "
        "nor which classifier is best.",
        auc=_auc(assessment, _headline(assessment)),
    )


def _by_chance(assessment: Assessment) -> Iterator[str]:
    result, key = assessment.result, _headline(assessment)
    if result.selection:
        lead = mark(
            "These classifiers do not predict {outcome} clearly better than chance (nested "
            "choice among them: {auc})."
        )
    else:
        lead = mark("{name} does not predict {outcome} clearly better than chance ({auc}).")
    yield tr(
        lead,
        name=subject(assessment, key),
        outcome=quoted(result.plan.roles.outcome),
        auc=_auc(assessment, key),
    )
    yield tr("Tossing a coin gives an AUC of 0.5. On this evidence no model here should be used.")
    if (high := assessment.estimate(key, "auc").high) >= _USEFUL:
        yield tr(
            "There are too few patients to rule out a useful model: the AUC could be as high as "
            "{high}.",
            high=unit_text(high),
        )
    if result.selection:
        yield tr(
            "Do not go by the highest score below: among several classifiers, one comes top by "
            "luck. The nested choice allows for that."
        )


def _sound(assessment: Assessment) -> Iterator[str]:
    # The simplest classifier may be too weak to lead, even though no other is clearly better.
    key = (
        assessment.suggested
        if beats_chance(assessment, assessment.suggested)
        else _headline(assessment)
    )
    yield from (
        _graded(assessment, key)
        if assessment.estimate(key, "auc").low > 0.5
        else _ungraded(assessment, key)
    )
    if len(assessment.result.evaluations) > 1:
        yield among_classifiers(assessment)
    if assessment.result.selection:
        metric = assessment.result.plan.metric
        yield tr(
            "If you take whichever classifier scores best, expect {score}. This “nested choice” "
            "allows for luck in picking.",
            score=estimate_phrase(metric, assessment.estimate(SELECTION, metric)),
        )


def _ungraded(assessment: Assessment, key: str) -> Iterator[str]:
    yield tr(
        "{name} predicts {outcome} better than chance by the permutation test, but how well is "
        "not known ({auc}).",
        name=subject(assessment, key),
        outcome=quoted(assessment.result.plan.roles.outcome),
        auc=_auc(assessment, key),
    )
    yield tr(
        "The test finds some link with the outcome, yet the AUC's interval reaches 0.5, which is "
        "tossing a coin. It takes more patients to tell whether a model would be of any use."
    )


def _graded(assessment: Assessment, key: str) -> Iterator[str]:
    auc = assessment.estimate(key, "auc")
    sentences = next(rest for least, *rest in _GRADES if not round(auc.value, 2) < least)
    yield tr(
        sentences[assessment.target.is_multiclass],
        name=subject(assessment, key),
        target=assessment.target.label,
        outcome=quoted(assessment.result.plan.roles.outcome),
        auc=_auc(assessment, key),
    )
    if auc.high - auc.low > _WIDE:
        yield tr(
            "With so few patients this is uncertain: the AUC could be as low as {low}, where "
            "tossing a coin gives 0.5.",
            low=unit_text(auc.low),
        )
    yield _in_practice(assessment, key)


def _in_practice(assessment: Assessment, key: str) -> str:
    def share(metric: str) -> str:
        return share_text(assessment.estimate(key, metric).value)

    if assessment.target.is_multiclass:
        tested = assessment.predictions(key).outcome
        return tr(
            "It names the right class {accuracy} of the time, against {baseline} for always "
            "guessing the commonest.",
            accuracy=share("accuracy"),
            baseline=share_text(float((tested == assessment.target.commonest).mean())),
        )
    return tr(
        "At a risk threshold of {risk} it finds {sensitivity} of the cases (sensitivity) and "
        "clears {specificity} of the others (specificity).",
        risk=threshold_text(assessment.cutoff(key).typical),
        sensitivity=share("sensitivity"),
        specificity=share("specificity"),
    )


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
        level = mark(
            "There is no clear difference between the classifiers, which does not prove them equal."
        )
        return joined(tr(level), _preference(assessment))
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
    if len(beaten) == len(keys) - 1:
        if doubt := no_recommendation(assessment):
            return joined(behind, doubt)
        return joined(
            behind,
            tr("That leaves {name} as the best.", name=subject(assessment, assessment.suggested)),
        )
    return joined(
        behind, tr("Among the rest there is no clear difference."), _preference(assessment)
    )


def no_recommendation(assessment: Assessment) -> str:
    """Why the suggested classifier is not recommended; empty if it is."""
    if standing_flaws(assessment) or not beats_chance(assessment):
        return tr("No classifier is recommended while a serious caution stands: see the summary.")
    if beats_chance(assessment, assessment.suggested):
        return ""
    name = subject(assessment, assessment.suggested)
    if judged_by_permutation(assessment, _headline(assessment)) and not judged_by_permutation(
        assessment, assessment.suggested
    ):
        return tr("The simplest is {name}, which had no permutation test of its own.", name=name)
    return tr("The simplest is {name}, but it is not clearly better than chance.", name=name)


def _preference(assessment: Assessment) -> str:
    return no_recommendation(assessment) or tr(
        "The simplest, and so the one to prefer, is {name}.",
        name=subject(assessment, assessment.suggested),
    )


def reversed_scores(assessment: Assessment) -> set[str]:
    columns = {one.columns[0] for one in SCORE_DIRECTION.among(findings(assessment))}
    return {
        existing.key
        for existing in assessment.result.plan.roles.existing_scores
        if existing.column in columns
    }


def against_score(assessment: Assessment, score: str) -> str:
    keys = list(assessment.result.evaluations)
    values = {"score": subject(assessment, score), "auc": _auc(assessment, score)}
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


def _permutation(assessment: Assessment) -> Iterator[str]:
    tests = {
        key: test for key, test in assessment.result.permutations.items() if len(test.shuffled)
    }
    key = next((key for key in (SELECTION, assessment.suggested, *tests) if key in tests), None)
    if key is None or len(tests[key].shuffled) < tests[key].planned:
        return
    outcome = tr(
        "Permutation test of {name}: {as_good} of {count} runs on shuffled outcomes did as well "
        "({p}).",
        name=tr("the nested choice") if key == SELECTION else subject(assessment, key),
        as_good=tests[key].as_good,
        count=tests[key].planned,
        p=p_phrase(tests[key].p),
    )
    overruled = tr(
        "The verdict here follows the AUC's interval, since only a test of the AUC with 99 "
        "shuffles or more overrules it."
    )
    agrees = (tests[key].p <= SIGNIFICANCE) == beats_chance(assessment, key)
    yield outcome if agrees else joined(outcome, overruled)


def _unfinished(assessment: Assessment) -> Iterator[str]:
    result = assessment.result
    keys = [spec.key for spec in result.plan.classifiers if spec.key not in result.evaluations]
    if waiting := [key for key in keys if key not in result.failures]:
        yield trn(
            "This is provisional: {n} classifier has not finished.",
            "This is provisional: {n} classifiers have not finished.",
            len(waiting),
        )
