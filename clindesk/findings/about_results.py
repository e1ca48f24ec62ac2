"""Findings about a finished run. They are worked out afresh, and not stored with it."""

from clindesk.findings.definition import Asked, Caution, Finding, Flaw, Mended
from clindesk.findings.remedies import DirectScore, EnterPrevalence, OpenPage, Remedy, SetThreshold
from clindesk.jobs.job import failure_cause
from clindesk.jobs.worker import Failure
from clindesk.text import compact, mark, p_value, percent, quoted_list, tr


def _failed(f: Finding) -> str:
    cause = failure_cause(Failure(f.details["cause"], f.details["detail"]))
    if not f.details["classifier"]:
        return tr("The permutation test has no result. {cause}", cause=cause)
    return tr("{classifier} has no result. {cause}", **f.values() | {"cause": cause})


FAILED = Caution("failed", "warning", _failed)


def _search_edge(f: Finding) -> str:
    return tr(
        "{classifier}: the best value of {settings} lies at the edge of the range searched. A "
        "wider range might do better.",
        classifier=tr(f.details["classifier"]),
        settings=quoted_list(map(tr, f.details["settings"])),
    )


SEARCH_EDGE = Caution("search-edge", "note", _search_edge)
ONE_CLASS_FOLDS = Caution(
    "one-class-folds",
    "note",
    mark(
        "A class is absent from {count} of the {folds} folds. The AUC of each class is the mean "
        "over the folds that hold it."
    ),
)
SCORE_DIRECTION = Asked(
    "score-direction",
    "warning",
    mark(
        "{column} points the wrong way (AUC {auc}). Check whether its high or its low values mean "
        "risk."
    ),
    remedies=lambda f: [DirectScore(tr("Reverse it"), f.columns[0], not f.details["low_is_risk"])],
    as_is=mark("The direction is right"),
)


def _chance(f: Finding) -> str:
    if f.details.get("too_few"):
        return tr(
            "The predictors are linked to the outcome, but there are too few patients to say how "
            "well they predict it."
        )
    if "p" in f.details:
        return tr(
            "The permutation test does not rule out luck (p = {p}). Treat the model as unproven "
            "until it has been tested on other patients.",
            p=p_value(f.details["p"]),
        )
    return tr(
        "The results are not clearly better than chance. Either these predictors say little about "
        "the outcome, or there are too few patients to show it."
    )


NO_BETTER_THAN_CHANCE = Caution(
    "no-better-than-chance",
    "serious",
    _chance,
    when_applied=mark(
        "Do not rely on this model: in its study, it was not clearly better than chance."
    ),
    remedies=lambda f: [OpenPage(tr("Look closer"), "chance")],
)
OVERFITTING = Caution(
    "overfitting",
    "warning",
    mark(
        "{classifier} does much better on the patients it learnt from (AUC {training}) than on new "
        "ones ({test}): it is overfitting. The lower figure is the one to trust."
    ),
    remedies=lambda f: [OpenPage(tr("Look closer"), "overfitting")],
)
POOR_CALIBRATION = Caution(
    "poor-calibration",
    "warning",
    mark(
        "{classifier} is poorly calibrated (slope {slope}, ideally 1; intercept {intercept}, "
        "ideally 0). It may rank patients well, but its risks should not be taken at face value."
    ),
    when_applied=mark(
        "In its study, this model's risks did not agree with what happened. Do not take them at "
        "face value."
    ),
    remedies=lambda f: [OpenPage(tr("Look closer"), "calibration")],
)
SIZE_ASSUMPTION = Caution(
    "size-assumption",
    "note",
    mark(
        "The sample size was judged for an AUC of {assumed}, which is far from the one found. For "
        "the AUC found, Riley's criteria call for {needed} patients to limit overfitting, and "
        "there are {patients}."
    ),
)
NOT_CONVERGED = Caution(
    "not-converged",
    "note",
    mark(
        "{classifier} was still learning when it reached its limit of iterations, in {count} of "
        "{fits} fits (it did not converge). A higher limit may change its results."
    ),
)
OPTIMISTIC_THRESHOLD = Caution(
    "optimistic-threshold",
    "warning",
    mark(
        "The threshold was picked on the same predictions that it is judged on, so sensitivity and "
        "specificity are optimistic."
    ),
)


def _risk(risk: float) -> str:
    return percent(risk, 0 if round(100 * risk, 6).is_integer() else 1)


THRESHOLD_UNSUITED = Caution(
    "threshold-unsuited",
    "warning",
    lambda f: tr(
        "A threshold of {risk} does not suit a class as rare as “{name}” ({share} of the rows): "
        "it recognises {found} of that class. Try {suited}, or the risk at which you would "
        "act.",
        risk=_risk(f.details["risk"]),
        name=f.details["name"],
        share=percent(f.details["share"], 1),
        found=percent(f.details["sensitivity"]),
        suited=_risk(f.details["suited"]),
    ),
    remedies=lambda f: [
        SetThreshold(
            tr("Use a threshold of {risk}", risk=_risk(f.details["suited"])), f.details["suited"]
        )
    ],
)
_LATE_PREDICTORS = mark(
    "Some predictors were not known at the moment of decision. The results overstate what can "
    "be done in practice: leave those predictors out."
)
_LATE_TESTS = mark(
    "Some tests were not done by the moment of decision. The results overstate what they can do "
    "in practice: leave those tests out."
)
LATE_PREDICTORS = Caution(
    "late-predictors",
    "serious",
    lambda f: tr(_LATE_TESTS if f.details.get("tests") else _LATE_PREDICTORS),
    flaw=Flaw(
        mark("Do not rely on these results: some predictors were not known in time to be used."),
        mark("Leave out what was not known at the moment of decision, and run again."),
        mark("Do not rely on this model: some of its predictors are not known in time to be used."),
    ),
    remedies=lambda _: [OpenPage(tr("Choose the predictors"), "data")],
)
UNEQUAL_FOLLOW_UP = Caution(
    "unequal-follow-up",
    "warning",
    mark(
        "Patients were followed for different times. Those followed briefly had less chance to "
        "have the outcome, so the risks are too low and refer to no fixed period."
    ),
)
_SAMPLED = mark(
    "Cases and controls were sampled separately. The risks, predictive values and net benefit "
    "then reflect the sampling, not your patients: enter the true prevalence."
)
_SAMPLED_WITH_TIMES = mark(
    "Cases and controls were sampled separately. With follow-up times that cannot be corrected, so "
    "the risks, curves and hazard ratios reflect the sampling. Use the whole cohort, or a yes/no "
    "outcome with its true prevalence."
)


def _prevalence_remedies(f: Finding) -> list[Remedy]:
    enter = EnterPrevalence(tr("Enter the prevalence, such as 5%"), "usefulness")
    return [] if f.details.get("timed") else [enter]


CASE_CONTROL = Mended(
    "case-control",
    "warning",
    lambda f: tr(_SAMPLED_WITH_TIMES if f.details.get("timed") else _SAMPLED),
    flaw=Flaw(
        mark("Do not rely on these results: they reflect how cases and controls were sampled."),
        mark("Use the whole cohort, or a yes/no outcome with its true prevalence, and run again."),
        mark("Do not rely on this model: it reflects how its cases and controls were sampled."),
    ),
    when_applied=mark(
        "This model's cases and controls were sampled separately, so its risks reflect that "
        "sampling. Use them to rank patients, not as their true risks."
    ),
    remedies=_prevalence_remedies,
    mend=lambda f: Remedy("") if f.details.get("prevalence") else None,
    done=lambda f: tr(
        "Cases and controls were sampled separately, so every risk was corrected to a prevalence "
        "of {share}%, and rows were weighted to it for calibration, predictive values and net "
        "benefit.",
        share=compact(100 * f.details["prevalence"]),
    ),
    as_is="",
    only_if=lambda f: "prevalence" in f.details or f.details.get("timed"),
)
