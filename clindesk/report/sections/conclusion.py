"""What a result comes to, in a few plain sentences."""

from collections.abc import Iterator

from clindesk.engine.checks.after import beats_chance, flaws, standing_flaws
from clindesk.engine.checks.too_few import PRECISION, patients_needed, too_few_to_say
from clindesk.engine.checks.verdicts import Verdicts, verdicts
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.results.centres import centres_of
from clindesk.engine.results.drift import drift
from clindesk.findings import Definition, Finding
from clindesk.report.estimates import estimate_phrase, metric_name, p_phrase, share_text, unit_text
from clindesk.report.phrases import capitalised, joined, subject, threshold_text
from clindesk.report.sections.comparison.existing_scores import against_score
from clindesk.report.sections.transportability.centres import expectation, risks_verdict
from clindesk.report.sections.transportability.drift import rate_change
from clindesk.text import compact, mark, quoted, quoted_list, tr, trn

_USEFUL = 0.75
_WIDE = 0.2  # an AUC interval that spans two of the grades below
_GRADES = (  # from the least AUC
    (0.9, mark("very well")),
    (0.8, mark("well")),
    (0.7, mark("moderately well")),
    (0.6, mark("only modestly")),
    (0.0, mark("only poorly")),
)


def conclusion(assessment: Assessment) -> tuple[str, ...]:
    """The conclusion's sentences, all about the run's pick. The first can stand alone."""
    if standing := standing_flaws(assessment):
        return tuple(_flawed(assessment, standing))
    lead, *rest = _sound(assessment) if beats_chance(assessment) else _by_chance(assessment)
    if flaws(assessment):
        lead += " " + tr("This holds only if the user was right to dismiss a serious caution.")
    scores = (
        against_score(assessment, score) for score in assessment.result.plan.roles.existing_scores
    )
    return tuple(map(capitalised, (lead, *_unfinished(assessment), *rest, *scores)))


def quoted_score(assessment: Assessment, metric: str = "auc") -> str:
    """What to expect of the pick in new patients, for a sentence."""
    return estimate_phrase(metric, assessment.estimate(assessment.quoted, metric))


def rule_text(assessment: Assessment) -> str:
    """How one of several classifiers was picked, to follow "it is" or "the rule picks"."""
    result = assessment.result
    if not result.plan.margin:
        sentence = mark("the one of {count} classifiers with the best {metric}")
    else:
        sentence = mark(
            "the simplest classifier, of {count} tried, that comes within {margin} of the best "
            "{metric}"
        )
    rule = tr(
        sentence,
        count=len(result.evaluations),
        margin=compact(result.plan.margin or 0),
        metric=metric_name(result.plan.metric),
    )
    inner = result.selection and result.selection.by_inner_folds
    return tr("{rule} in the inner folds", rule=rule) if inner else rule


def _flawed(assessment: Assessment, standing: list[Finding]) -> Iterator[str]:
    columns: dict[Definition, list[str]] = {}
    for finding in standing:
        columns.setdefault(finding.definition, []).extend(finding.columns)
    told = [(what.flaw, quoted_list(names, most=4)) for what, names in columns.items()]
    first, names = told[0]
    yield tr(first.headline, columns=names)
    yield from dict.fromkeys(tr(flaw.advice, columns=names) for flaw, names in told)
    yield tr(
        "Until then no model should be used: the figures here ({auc}) do not show how one would "
        "do on new patients, nor which classifier is best.",
        auc=quoted_score(assessment),
    )


def _by_chance(assessment: Assessment) -> Iterator[str]:
    result = assessment.result
    if too_few_to_say(assessment):
        lead = mark(
            "Too few patients to say how well {outcome} can be predicted ({auc}), so no model "
            "should be used yet."
        )
    elif len(result.evaluations) > 1:
        lead = mark(
            "No model should be used: these classifiers do not predict {outcome} clearly better "
            "than chance ({auc})."
        )
    else:
        lead = mark(
            "No model should be used: {name} does not predict {outcome} clearly better than "
            "chance ({auc})."
        )
    name, outcome = subject(assessment, result.pick), quoted(assessment.target.column)
    yield tr(lead, name=name, outcome=outcome, auc=quoted_score(assessment))
    coin = tr("Tossing a coin gives an AUC of 0.5.")
    high = assessment.estimate(assessment.quoted, "auc").high
    few = tr(
        "There are too few patients to rule out a useful model: the AUC could be as high as "
        "{high}.",
        high=unit_text(high),
    )
    yield joined(coin, few if high >= _USEFUL else "")
    if (needed := patients_needed(assessment)) and (high >= _USEFUL or too_few_to_say(assessment)):
        yield tr(
            "About {needed} patients like these {count} would give the AUC to within {margin}.",
            needed=needed,
            count=result.dataset.patient_count,
            margin=compact(PRECISION),
        )
    if result.selection:
        yield tr(
            "Do not go by the highest score: among several classifiers, one comes top by luck. "
            "The AUC quoted allows for that."
        )
    yield from _against_chance(assessment)


def _sound(assessment: Assessment) -> Iterator[str]:
    result, target = assessment.result, assessment.target
    auc = assessment.estimate(assessment.quoted, "auc")
    if target.is_multiclass:
        telling = mark(
            "On average over the classes of {outcome}, it tells each from the rest {well} ({auc})."
        )
    else:
        telling = mark("It tells patients with {target} from the others {well} ({auc}).")
    well = tr(next(well for least, well in _GRADES if round(auc.value, 2) >= least))
    named = {"target": target.label, "outcome": quoted(target.column)}
    telling = tr(telling, well=well, auc=quoted_score(assessment), **named)
    name = subject(assessment, result.pick)
    if reservation := _reservation(verdicts(assessment)):
        yield joined(tr("Best model tried: {name}.", name=name), telling, reservation)
    else:
        yield joined(tr("Recommended model: {name}.", name=name), telling)
    if auc.high - auc.low > _WIDE:
        yield tr(
            "With so few patients this is uncertain: the AUC could be as low as {low}, where "
            "tossing a coin gives 0.5.",
            low=unit_text(auc.low),
        )
    if result.selection:
        yield tr(
            "It is {rule}. The AUC above comes from testing that very rule on patients who had no "
            "part in the choice, so it is the one to quote.",
            rule=rule_text(assessment),
        )
    if result.plan.metric != "auc":
        yield tr("Expect {score}.", score=quoted_score(assessment, result.plan.metric))
    yield from elsewhere(assessment)
    yield _in_practice(assessment, result.pick)
    yield from _against_chance(assessment)


def _reservation(judged: Verdicts) -> str:
    """Why a model that beats chance is still not called recommended. Empty if it is."""
    if not judged.is_useful:
        return tr("It has not been shown to improve decisions.")
    return tr("Its risks need correcting before use.") if judged.calibration.is_poor else ""


def elsewhere(assessment: Assessment) -> Iterator[str]:
    """What to expect of the pick in another centre, or at a later time."""
    if (centres := centres_of(assessment, assessment.result.pick)) and centres.unseen:
        yield joined(expectation(centres), risks_verdict(centres))
    if changes := drift(assessment, assessment.result.pick):
        yield rate_change(changes)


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


def _against_chance(assessment: Assessment) -> Iterator[str]:
    if assessment.chance_test is None:
        return
    test = assessment.result.permutations[assessment.chance_test]
    counted = tr(
        "Permutation test: {as_good} of {count} runs on shuffled outcomes did as well ({p}).",
        as_good=test.as_good,
        count=len(test.shuffled),
        p=p_phrase(test.p),
    )
    if test.families > 1:
        counted = joined(counted, tr("That p is doubled, as two kinds of model were tried."))
    link = tr(
        "That points to some link with the outcome, but it takes more patients to tell whether a "
        "model would be of any use."
    )
    yield joined(counted, link if test.p <= SIGNIFICANCE and not beats_chance(assessment) else "")


def _unfinished(assessment: Assessment) -> Iterator[str]:
    result = assessment.result
    keys = [spec.key for spec in result.plan.classifiers if spec.key not in result.evaluations]
    if waiting := [key for key in keys if key not in result.failures]:
        yield trn(
            "This is provisional: {n} classifier has not finished.",
            "This is provisional: {n} classifiers have not finished.",
            len(waiting),
        )
