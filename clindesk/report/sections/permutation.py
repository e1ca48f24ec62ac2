"""The permutation test, in words."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.parameters import AUTO
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.results.permutation import REGRESSIONS, Permutation, tested_as
from clindesk.engine.spec.plan import BEST_OF_ALL, SELECTION
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import metric_name, p_phrase, value_text
from clindesk.report.figures.permutation import shuffle_histogram
from clindesk.report.figures.styles import contenders
from clindesk.text import compact, p_value, tr, trn


def chance_section(assessment: Assessment, key: str) -> Section:
    """The test of that key's whole procedure if one was run, or else the default test."""
    shown = key if key in assessment.result.permutations else BEST_OF_ALL
    return Section("chance", tr("Could this be chance?"), tuple(_blocks(assessment, shown)))


def chance_method(assessment: Assessment, key: str) -> str:
    """How that permutation test was made."""
    return " ".join(_method(assessment, key, assessment.result.permutations[key]))


def default_test_method(assessment: Assessment, test: Permutation) -> Iterator[str]:
    """The methods' sentences on the default permutation test."""
    yield tr(
        "A permutation test set the model's AUC in the first repeat against that under each "
        "shuffle of the outcome between patients. It was to end at {n} shuffles, or once {count} "
        "had scored as well (Besag–Clifford).",
        n=test.planned,
        count=test.stop_at,
    )
    yield from _allowances(assessment, test)


def _allowances(assessment: Assessment, test: Permutation) -> Iterator[str]:
    """What the default test does about the pick having been picked."""
    result = assessment.result
    named = tested_as(result.plan, result.pick)
    regression = named in REGRESSIONS
    tested = [
        each
        for key, each in result.evaluations.items()
        if tested_as(result.plan, key) == key
        and (test.families == 1 or (key in REGRESSIONS) == regression)
    ]
    if regression and (named != result.pick or result.plan.options.select_as_short):
        yield tr(
            "The test was made on the regression with every predictor, from which the short list "
            "is drawn."
        )
    if test.families > 1:
        yield tr(
            "The regressions were one family and the other classifiers another. Only the pick's "
            "family was tested, so p was doubled (Bonferroni)."
        )
    if sum(len(each.candidates) for each in tested) > 1:
        yield tr(
            "Each shuffle was given the best AUC of all the classifiers and settings tested, which "
            "allows for having picked among them (Westfall–Young)."
        )
    if regression and result.evaluations[named].final.settings["C"] == AUTO:
        yield tr(
            "For the real outcomes and the shuffles alike, the regression had a fixed penalty and "
            "every candidate term."
        )


def _blocks(assessment: Assessment, key: str) -> Iterator[Block]:
    tests = assessment.result.permutations
    if test := tests.get(key):
        yield Paragraph(_verdict(assessment.name(key), test), lead=True)
        yield shuffle_histogram(assessment, key)
        yield Paragraph(
            tr(
                "The p-value says how often luck would score this well if the predictors told "
                "nothing about the outcome. It is not the probability that the model is wrong. A "
                "small one does not show that the model is good enough to use, nor that the table "
                "is free of leaks or bias."
            )
        )
        yield Paragraph(chance_method(assessment, key), small=True)
        if tests.keys() - {key}:
            yield _all_tests(assessment)


def _verdict(name: str, test: Permutation) -> str:
    done = len(test.shuffled)
    if not test.finished:
        return tr(
            "{name}: {done} of {planned} shuffles done. So far, {count} scored as well as the real "
            "outcomes.",
            name=name,
            done=done,
            planned=test.planned,
            count=test.as_good,
        )
    if np.isnan(test.observed):
        return tr(
            "{name} cannot be tested on this measure ({metric}), which is not defined for its "
            "predictions. Test the AUC instead.",
            name=name,
            metric=metric_name(test.metric),
        )
    values = {"name": name, "count": test.as_good, "done": done, "p": p_phrase(test.p)}
    if test.families / (test.planned + 1) > SIGNIFICANCE:
        return tr(
            "{name}: there were too few shuffles to tell. {count} of {done} scored as well as the "
            "real outcomes ({p}). Use 99 or more.",
            **values,
        )
    if test.p <= SIGNIFICANCE:
        return tr(
            "{name}: chance is an unlikely explanation. {count} of {done} shuffles scored as well "
            "as the real outcomes ({p}).",
            **values,
        )
    return tr(
        "{name}: this could be chance. {count} of {done} shuffles scored as well as the real "
        "outcomes ({p}). That does not prove that there is nothing to find.",
        **values,
    )


def _method(assessment: Assessment, key: str, test: Permutation) -> Iterator[str]:
    dataset, splits = assessment.result.dataset, assessment.result.splits
    if dataset.outcome_varies:
        yield tr(
            "The null hypothesis is that a patient's run of outcomes is unrelated to that "
            "patient's predictors. Patients with the same number of rows exchanged their whole "
            "runs, so a trend from first to last row that all patients share counts as chance."
        )
    else:
        yield tr("The null hypothesis is that the outcome is unrelated to the predictors.")
        if dataset.has_repeats:
            yield tr("Outcomes were exchanged between whole patients.")
    if test.new_folds:
        yield tr("Outcomes were shuffled across the table, and the folds drawn again each time.")
    elif splits.count == 1:
        yield tr("Outcomes were shuffled inside the training set and inside the test set.")
    else:
        yield tr("Outcomes were shuffled inside each fold, so every fold kept its mix of classes.")
    if key == BEST_OF_ALL:
        yield from _allowances(assessment, test)
    elif key == SELECTION:
        yield tr("Every shuffle went through the whole procedure, the choice of classifier too.")
    else:
        yield tr("Every shuffle went through the whole procedure, with any tuning or selection.")
    if METRICS[test.metric].uses_threshold and not dataset.target.is_multiclass:
        yield tr("The risk threshold was {risk}.", risk=compact(100 * test.threshold) + "%")
    observed = value_text(test.metric, test.observed)
    own = assessment.quoted if key == BEST_OF_ALL else key
    headline = value_text(test.metric, assessment.estimate(own, test.metric).value)
    uneven = assessment.result.plan.validation.scheme.uneven_folds and not splits.pooled
    if observed != headline and uneven and test.metric == "auc":
        yield tr(
            "The real score here ({observed}) differs from the one quoted ({headline}): in this "
            "test every centre counts equally, however small.",
            observed=observed,
            headline=headline,
        )
    elif observed != headline and key == BEST_OF_ALL:
        yield tr(
            "The real score here ({observed}) differs from the one quoted ({headline}): a valid "
            "test takes the model at fixed settings, on the first repeat's folds alone.",
            observed=observed,
            headline=headline,
        )
    elif observed != headline and splits.repeats > 1:
        yield tr(
            "The real score here ({observed}) differs from the headline one ({headline}) because a "
            "valid test can use only the first of the {repeats} repeats.",
            observed=observed,
            headline=headline,
            repeats=splits.repeats,
        )
    if (
        observed != headline
        and METRICS[test.metric].uses_threshold
        and _moved(assessment, key, test)
    ):
        yield tr("The headline score ({headline}) uses another threshold.", headline=headline)
    if test.stopped_early:
        yield tr(
            "The test stopped once {count} shuffles had scored as well; p comes from their share.",
            count=test.stop_at,
        )
        return
    yield trn(
        "With {n} shuffle, p cannot be lower than 1 in {total}.",
        "With {n} shuffles, p cannot be lower than 1 in {total}.",
        test.planned,
        total=(test.planned + 1) // test.families,
    )


def _moved(assessment: Assessment, key: str, test: Permutation) -> bool:
    return bool(np.any(assessment.cutoff(key).applied != test.threshold))


def _all_tests(assessment: Assessment) -> Grid:
    rows = []
    for key in (BEST_OF_ALL, *contenders(assessment)):
        if test := assessment.result.permutations.get(key):
            done = len(test.shuffled)
            rows.append(
                (
                    tr("The pick, against the best of all")
                    if key == BEST_OF_ALL
                    else assessment.name(key),
                    metric_name(test.metric),
                    value_text(test.metric, test.observed),
                    tr("{count} of {total}", count=test.as_good, total=done),
                    p_value(test.p) if test.finished else tr("unfinished"),
                )
            )
    return Grid(
        tr("All the permutation tests"),
        (tr("Classifier"), tr("Measure"), tr("Real score"), tr("Shuffles as good"), "p"),
        tuple(rows),
        tr(
            "A classifier's p-value is for that classifier alone, and does not allow for picking "
            "among several. Quote the one in the summary."
        ),
        text_columns=2,
    )
