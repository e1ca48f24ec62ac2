"""What the methods text says of an outcome with follow-up times. Each is empty without them."""

from collections.abc import Mapping

from clindesk.engine.data.target import Target
from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.report.estimates import estimate_text
from clindesk.report.phrases import joined, subjects
from clindesk.report.sections.prognosis.curves_by import verdict, wanted_curves
from clindesk.report.sections.prognosis.follow_up import follow_up_text, median_text
from clindesk.report.sections.prognosis.horizons import horizons_text
from clindesk.text import listing, mark, quoted_list, tr


def definition(result: Result) -> str:
    target = result.target
    if target.timing is None:
        return ""
    timed = tr(
        "We predicted the risk of {target}, with follow-up time from “{column}”.",
        target=target.label,
        column=result.table.column(target.timing.column).shown_name,
    )
    if not target.timing.competing:
        return joined(timed, tr("Observed risks are Kaplan–Meier estimates."))
    competing = tr(
        "We treated {names} as competing with it; observed risks are Aalen–Johansen estimates.",
        names=quoted_list(target.timing.competing),
    )
    return joined(timed, competing)


def fitting(assessment: Assessment) -> str:
    follow_up, keys = assessment.target.follow_up, list(assessment.result.evaluations)
    if follow_up is None:
        return ""
    # A short model is made from Cox regression.
    traits = {key: CLASSIFIERS[key].traits for key in keys}
    weighted = [key for key, own in traits.items() if not (own.learns_from_times or own.shortens)]
    sentences = []
    if len(weighted) < len(keys):
        sentences.append(
            tr(
                "Cox regression had a ridge penalty and Efron's handling of ties, with follow-up "
                "cut at the horizon."
            )
        )
        if follow_up.also_at:
            sentences.append(
                tr("That was the last horizon; the same fit gave the risks by the earlier ones.")
            )
        if follow_up.at(follow_up.latest).competes:
            sentences.append(
                tr(
                    "Its risks joined a cause-specific model of the event with one of the "
                    "competing events."
                )
            )
    if weighted and follow_up.is_censored.any():
        sentences.append(
            tr(
                "For {names}, training rows were weighted by the inverse probability of censoring, "
                "estimated in the training data.",
                names=subjects(assessment, weighted),
            )
        )
    return joined(*sentences, comparing_curves(assessment))


def comparing_curves(assessment: Assessment) -> str:
    """The test of curves by group, if there was one."""
    tests = [curves.test for curves in wanted_curves(assessment) if curves.test]
    if not tests:
        return ""
    if any(test.is_gray for test in tests):
        return tr(
            "Groups' cumulative incidence over the whole follow-up was compared by Gray's test."
        )
    return tr("Groups' curves over the whole follow-up were compared by the log-rank test.")


def measuring(result: Result) -> str:
    if result.target.follow_up is None:
        return ""
    concordance = tr("Harrell's and Uno's C indices count events up to the horizon.")
    tested = result.target.follow_up[result.splits.tested]
    return joined(weighting(tested), shuffling(result), concordance)


def weighting(follow_up: FollowUp) -> str:
    """How the measures on these rows allow for censoring. Empty if nobody is censored."""
    if not follow_up.is_censored.any():
        return ""
    weighted = tr(
        "The AUC is the cumulative/dynamic one at the horizon. It, the counts and the other "
        "measures were weighted by the inverse probability of censoring."
    )
    source = mark("That probability came from one Kaplan–Meier curve for all patients.")
    if follow_up.leaving:
        source = mark(
            "That probability came from a penalised Cox model of censoring on the predictors, and "
            "was kept at 0.05 or more."
        )
    elif follow_up.covariates:
        source = mark(
            "That probability came from one Kaplan–Meier curve, as score tests showed no bearing "
            "of the predictors on censoring."
        )
    return joined(weighted, tr(source))


def one_curve_text(estimates: Mapping[str, Estimate]) -> str:
    """A validation's figures under one censoring curve, to set beside those of other papers."""
    if not estimates:
        return ""
    return tr(
        "With one Kaplan–Meier curve of censoring instead, the AUC was {auc} and the Brier score "
        "{brier}.",
        **{key: estimate_text(key, estimates[key]) for key in ("auc", "brier")},
    )


def shuffling(result: Result) -> str:
    """What a permutation test did about censoring that depends on the predictors."""
    follow_up = result.target.follow_up
    if not (result.permutations and follow_up and follow_up.at(follow_up.latest).leaving):
        return ""
    return tr(
        "The permutation test moved event times alone, and left each patient's censoring in "
        "place; unseen event times were drawn from the pooled curve, and unseen censoring times "
        "from that model."
    )


def allowing_in_size(result: Result) -> str:
    if result.target.outcomes.is_known.all():
        return ""
    return tr(
        "These numbers are for the risk at the horizon, and are raised to make up for the events "
        "that censoring hides."
    )


def settings(target: Target) -> list[tuple[str, str]]:
    """Rows for the table of settings."""
    if (timing := target.timing) is None:
        return []
    return [
        (tr("Follow-up time"), timing.column),
        (tr("Horizon"), timing.own_horizon_text),
        *((tr("Also by"), timing.at(each).own_horizon_text) for each in timing.also_at),
        (tr("Competing events"), listing(timing.competing) or "–"),
    ]


def standing(target: Target) -> str:
    """How long the patients were followed, and where they stood at the horizon."""
    if not (target.timing and target.follow_up):
        return ""
    return follow_up_text(target.follow_up, target.timing)


def observed(assessment: Assessment) -> str:
    """The median follow-up and the tests of any curves, for the Results."""
    target, dataset = assessment.target, assessment.result.dataset
    if not (target.timing and target.follow_up):
        return ""
    tests = (verdict(curves, dataset) for curves in wanted_curves(assessment))
    return joined(median_text(target.follow_up, target.timing), *tests)


def performance(assessment: Assessment) -> str:
    """The pick's C index, for the Results."""
    if not assessment.target.is_timed:
        return ""
    index = estimate_text("c_index", assessment.estimate(assessment.result.pick, "c_index"))
    return joined(tr("Harrell's C index was {index}.", index=index), horizons_text(assessment))


def shares_note(target: Target) -> str:
    """What a tree's shares stand for."""
    if target.timing is None:
        return ""
    horizon = target.timing.horizon_text
    return tr("The shares are risks by {horizon}, and allow for censoring.", horizon=horizon)
