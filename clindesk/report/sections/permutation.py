"""The permutation test, in words."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.results.permutation import Permutation
from clindesk.engine.spec.plan import SELECTION
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import metric_name, p_phrase, value_text
from clindesk.report.figures.permutation import shuffle_histogram
from clindesk.report.figures.styles import contenders
from clindesk.text import compact, p_value, tr, trn


def chance_section(assessment: Assessment, key: str) -> Section:
    return Section("chance", tr("Could this be chance?"), tuple(_blocks(assessment, key)))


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
        yield Paragraph(" ".join(_method(assessment, key, test)), small=True)
        if tests.keys() - {key}:
            yield _all_tests(assessment)


def _verdict(name: str, test: Permutation) -> str:
    done = len(test.shuffled)
    if done < test.planned:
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
    if 1 / (done + 1) > SIGNIFICANCE:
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
        if dataset.grouped:
            yield tr("Outcomes were exchanged between whole patients.")
    if test.new_folds:
        yield tr("Outcomes were shuffled across the table, and the folds drawn again each time.")
    elif splits.count == 1:
        yield tr("Outcomes were shuffled inside the training set and inside the hold-out set.")
    else:
        yield tr("Outcomes were shuffled inside each fold, so every fold kept its mix of classes.")
    if key == SELECTION:
        yield tr("Every shuffle went through the whole procedure, the choice of classifier too.")
    else:
        yield tr("Every shuffle went through the whole procedure, with any tuning or selection.")
    if METRICS[test.metric].uses_threshold and not dataset.target.is_multiclass:
        yield tr("The risk threshold was {risk}.", risk=compact(100 * test.threshold) + "%")
    observed = value_text(test.metric, test.observed)
    headline = value_text(test.metric, assessment.estimate(key, test.metric).value)
    if observed != headline and splits.repeats > 1:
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
    yield trn(
        "With {n} shuffle, p cannot be lower than 1 in {total}.",
        "With {n} shuffles, p cannot be lower than 1 in {total}.",
        test.planned,
        total=test.planned + 1,
    )


def _moved(assessment: Assessment, key: str, test: Permutation) -> bool:
    return bool(np.any(assessment.cutoff(key).applied != test.threshold))


def _all_tests(assessment: Assessment) -> Grid:
    rows = []
    for key in contenders(assessment):
        if test := assessment.result.permutations.get(key):
            done = len(test.shuffled)
            rows.append(
                (
                    assessment.name(key),
                    metric_name(test.metric),
                    value_text(test.metric, test.observed),
                    tr("{count} of {total}", count=test.as_good, total=done),
                    p_value(test.p) if done == test.planned else tr("unfinished"),
                )
            )
    return Grid(
        tr("All the permutation tests"),
        (tr("Classifier"), tr("Measure"), tr("Real score"), tr("Shuffles as good"), "p"),
        tuple(rows),
        tr(
            "Each p-value is for that classifier alone. For one that was picked because it did "
            "best, quote the test of the nested choice."
        ),
        text_columns=2,
    )
