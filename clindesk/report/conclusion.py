"""What a result comes to, in a few plain sentences."""

from collections.abc import Iterator

from clindesk.engine.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.checks.after import (
    CHANCE,
    beats_chance,
    findings,
    is_dismissed,
    judged_by_permutation,
    standing_flaws,
)
from clindesk.engine.plan import SELECTION
from clindesk.engine.stats.comparisons import allows_verdict
from clindesk.figures.common import (
    estimate_phrase,
    metric_name,
    p_phrase,
    share_text,
    unit_text,
)
from clindesk.report.phrases import (
    capitalised,
    is_multiclass,
    joined,
    subject,
    subjects,
    target,
    threshold_text,
)
from clindesk.text import Finding, listing, mark, quoted, tr, trn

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

# The lead sentence, and what to do.
_FLAWS = {
    "outcome-leak": (
        mark("Do not rely on these results: the outcome is given away by {columns}."),
        mark("Leave out {columns} and run again."),
    ),
    "follow-up-time": (
        mark("Do not rely on these results: follow-up time ({columns}) is used as a predictor."),
        mark("Leave out {columns} and run again."),
    ),
    "repeated-patients": (
        mark("Do not rely on these results: the same patients were used to learn and to test."),
        mark("Choose {columns} as the patient column and run again."),
    ),
    "unknown-outcome": (
        mark("Do not rely on these results: unknown outcomes in {columns} count as a class."),
        mark("Count them as missing and run again."),
    ),
    "tiny-class": (
        mark("Do not rely on these results: a class of {columns} has too few patients."),
        mark("Merge that class with another, or count it as missing, and run again."),
    ),
    "late-predictors": (
        mark("Do not rely on these results: some predictors were not known in time to be used."),
        mark("Leave out what was not known at the moment of decision, and run again."),
    ),
}
_OTHER_FLAW = (
    mark("Do not rely on these results: the checks found a serious problem."),
    mark("Put right what the serious caution describes, and run again."),
)


def conclusion(a: Assessment) -> tuple[str, ...]:
    """The first sentence can stand alone."""
    serious = [finding for finding in findings(a) if finding.severity == "serious"]
    flaws = [finding for finding in serious if finding.code != CHANCE]
    if undismissed := [flaw for flaw in flaws if not is_dismissed(a, flaw)]:
        return tuple(_flawed(a, undismissed))
    lead, *rest = _by_chance(a) if len(serious) > len(flaws) else _sound(a)
    if flaws:
        lead += " " + tr("This holds only if the user was right to dismiss a serious caution.")
    scores = (against_score(a, score) for score in a.result.marker_risks)
    return tuple(map(capitalised, (lead, *_unfinished(a), *rest, *scores, *_permutation(a))))


def _headline(a: Assessment) -> str:
    return SELECTION if a.result.selection else a.best


def _auc(a: Assessment, key: str) -> str:
    return estimate_phrase("auc", a.estimate(key, "auc"))


def _flawed(a: Assessment, flaws: list[Finding]) -> Iterator[str]:
    columns: dict[str, list[str]] = {}
    for flaw in flaws:
        columns.setdefault(flaw.code, []).extend(map(quoted, flaw.columns))
    told = [
        [tr(sentence, columns=listing(names, most=4)) for sentence in _FLAWS.get(code, _OTHER_FLAW)]
        for code, names in columns.items()
    ]
    yield told[0][0]
    yield from dict.fromkeys(remedy for _, remedy in told)
    yield tr(
        "Until then the figures here ({auc}) do not show how a model would do on new patients, "
        "nor which classifier is best.",
        auc=_auc(a, _headline(a)),
    )


def _by_chance(a: Assessment) -> Iterator[str]:
    result, key = a.result, _headline(a)
    if result.selection:
        lead = mark(
            "These classifiers do not predict {outcome} clearly better than chance (nested "
            "choice among them: {auc})."
        )
    else:
        lead = mark("{name} does not predict {outcome} clearly better than chance ({auc}).")
    yield tr(
        lead, name=subject(a, key), outcome=quoted(result.plan.roles.outcome), auc=_auc(a, key)
    )
    yield tr("Tossing a coin gives an AUC of 0.5. On this evidence no model here should be used.")
    if (high := a.estimate(key, "auc").high) >= _USEFUL:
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


def _sound(a: Assessment) -> Iterator[str]:
    # The simplest classifier may be too weak to lead, even though no other is clearly better.
    key = a.suggested if beats_chance(a, a.suggested) else _headline(a)
    yield from _graded(a, key) if a.estimate(key, "auc").low > 0.5 else _ungraded(a, key)
    if len(a.result.evaluations) > 1:
        yield among_classifiers(a)
    if a.result.selection:
        metric = a.result.plan.metric
        yield tr(
            "If you take whichever classifier scores best, expect {score}. This “nested choice” "
            "allows for luck in picking.",
            score=estimate_phrase(metric, a.estimate(SELECTION, metric)),
        )


def _ungraded(a: Assessment, key: str) -> Iterator[str]:
    yield tr(
        "{name} predicts {outcome} better than chance by the permutation test, but how well is "
        "not known ({auc}).",
        name=subject(a, key),
        outcome=quoted(a.result.plan.roles.outcome),
        auc=_auc(a, key),
    )
    yield tr(
        "The test finds some link with the outcome, yet the AUC's interval reaches 0.5, which is "
        "tossing a coin. It takes more patients to tell whether a model would be of any use."
    )


def _graded(a: Assessment, key: str) -> Iterator[str]:
    auc = a.estimate(key, "auc")
    sentences = next(rest for least, *rest in _GRADES if not round(auc.value, 2) < least)
    yield tr(
        sentences[is_multiclass(a)],
        name=subject(a, key),
        target=target(a.result),
        outcome=quoted(a.result.plan.roles.outcome),
        auc=_auc(a, key),
    )
    if auc.high - auc.low > _WIDE:
        yield tr(
            "With so few patients this is uncertain: the AUC could be as low as {low}, where "
            "tossing a coin gives 0.5.",
            low=unit_text(auc.low),
        )
    yield _in_practice(a, key)


def _in_practice(a: Assessment, key: str) -> str:
    def share(metric: str) -> str:
        return share_text(a.estimate(key, metric).value)

    if is_multiclass(a):
        tested = a.predictions(key).outcome
        return tr(
            "It names the right class {accuracy} of the time, against {baseline} for always "
            "guessing the commonest.",
            accuracy=share("accuracy"),
            baseline=share_text(float((tested == a.commonest).mean())),
        )
    return tr(
        "At a risk threshold of {risk} it finds {sensitivity} of the cases (sensitivity) and "
        "clears {specificity} of the others (specificity).",
        risk=threshold_text(a.cutoff(key).typical),
        sensitivity=share("sensitivity"),
        specificity=share("specificity"),
    )


def no_verdict(a: Assessment) -> str:
    if allows_verdict(a.predictions(a.best)):
        return tr(
            "There is no verdict on which is better, because “{metric}” is not defined for all.",
            metric=metric_name(a.result.plan.metric),
        )
    return tr(
        "There is no verdict on which is better: that takes k-fold cross-validation with three "
        "or more repeats."
    )


def among_classifiers(a: Assessment) -> str:
    """For two or more classifiers."""
    keys = list(a.result.evaluations)
    if not all(pair.verdict for pair in a.comparisons if pair.b in keys):
        return no_verdict(a)
    beaten = [key for key in keys if any(a.is_ahead(other, key) for other in keys if other != key)]
    if not beaten:
        level = mark(
            "There is no clear difference between the classifiers, which does not prove them equal."
        )
        return joined(tr(level), _preference(a))
    winners = [
        key for key in keys if any(a.is_ahead(key, other) for other in beaten if other != key)
    ]
    if len(beaten) == 1:
        behind = tr(
            "{name} is clearly worse than {others}.",
            name=subjects(a, beaten),
            others=subjects(a, winners),
        )
    else:
        behind = tr(
            "{names} are each clearly worse than another classifier.", names=subjects(a, beaten)
        )
    if len(beaten) == len(keys) - 1:
        if doubt := no_recommendation(a):
            return joined(behind, doubt)
        return joined(behind, tr("That leaves {name} as the best.", name=subject(a, a.suggested)))
    return joined(behind, tr("Among the rest there is no clear difference."), _preference(a))


def no_recommendation(a: Assessment) -> str:
    """Why the suggested classifier is not recommended; empty if it is."""
    if standing_flaws(a) or not beats_chance(a):
        return tr("No classifier is recommended while a serious caution stands: see the summary.")
    if beats_chance(a, a.suggested):
        return ""
    name = subject(a, a.suggested)
    if judged_by_permutation(a, _headline(a)) and not judged_by_permutation(a, a.suggested):
        return tr("The simplest is {name}, which had no permutation test of its own.", name=name)
    return tr("The simplest is {name}, but it is not clearly better than chance.", name=name)


def _preference(a: Assessment) -> str:
    return no_recommendation(a) or tr(
        "The simplest, and so the one to prefer, is {name}.", name=subject(a, a.suggested)
    )


def reversed_scores(a: Assessment) -> set[str]:
    columns = {one.columns[0] for one in findings(a) if one.code == "score-direction"}
    return {marker.key for marker in a.result.plan.roles.markers if marker.column in columns}


def against_score(a: Assessment, score: str) -> str:
    keys = list(a.result.evaluations)
    values = {"score": subject(a, score), "auc": _auc(a, score)}
    if score in reversed_scores(a):
        return tr(
            "The existing score {score} ({auc}) seems to run the other way, so there is no "
            "verdict on it. Check its direction and run again.",
            **values,
        )
    if not all(a.comparison(key, score).verdict for key in keys):
        return tr("The existing score {score} has {auc}.", **values) + " " + no_verdict(a)
    if ahead := [key for key in keys if a.is_ahead(key, score)]:
        return trn(
            "{names} clearly beats the existing score {score} ({auc}).",
            "{names} clearly beat the existing score {score} ({auc}).",
            len(ahead),
            names=subjects(a, ahead),
            **values,
        )
    if all(a.is_ahead(score, key) for key in keys):
        return tr("The existing score {score} ({auc}) clearly beats every model.", **values)
    return tr("No model clearly beats the existing score {score} ({auc}).", **values)


def _permutation(a: Assessment) -> Iterator[str]:
    tests = {key: test for key, test in a.result.permutations.items() if len(test.shuffled)}
    key = next((key for key in (SELECTION, a.suggested, *tests) if key in tests), None)
    if key is None or len(tests[key].shuffled) < tests[key].planned:
        return
    outcome = tr(
        "Permutation test of {name}: {as_good} of {count} runs on shuffled outcomes did as well "
        "({p}).",
        name=tr("the nested choice") if key == SELECTION else subject(a, key),
        as_good=tests[key].as_good,
        count=tests[key].planned,
        p=p_phrase(tests[key].p),
    )
    overruled = tr(
        "The verdict here follows the AUC's interval, since only a test of the AUC with 99 "
        "shuffles or more overrules it."
    )
    agrees = (tests[key].p <= SIGNIFICANCE) == beats_chance(a, key)
    yield outcome if agrees else joined(outcome, overruled)


def _unfinished(a: Assessment) -> Iterator[str]:
    result = a.result
    keys = [entry.key for entry in result.plan.entries if entry.key not in result.evaluations]
    if waiting := [key for key in keys if key not in result.failures]:
        yield trn(
            "This is provisional: {n} classifier has not finished.",
            "This is provisional: {n} classifiers have not finished.",
            len(waiting),
        )
