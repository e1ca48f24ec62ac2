"""The engine's findings in words."""

from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.spec.search import searchable
from clindesk.jobs.job import failure_cause
from clindesk.jobs.worker import Failure
from clindesk.text import Finding, Wording, compact, listing, number, percent, quoted, tr, trn


def _columns(f: Finding) -> str:
    return listing(map(quoted, f.columns), most=6)


def _classifier(f: Finding) -> str:
    return tr(CLASSIFIERS[f.details["key"]].name)


def _leak(f: Finding) -> str:
    if f.severity != "serious":
        return tr(
            "{column} may give the outcome away: its values, or its being empty, tell the outcome "
            "of most patients. If it was recorded afterwards, leave it out.",
            column=_columns(f),
        )
    if f.details["by"] == "emptiness":
        return tr(
            "{column} gives the outcome away: whether it is empty tells the outcome of nearly "
            "every patient. It was probably recorded afterwards. Leave it out, or the results "
            "mean nothing.",
            column=_columns(f),
        )
    return tr(
        "{column} gives the outcome away: on its own it tells the outcome of nearly every "
        "patient. If it defines the outcome or was recorded afterwards, leave it out, or the "
        "results mean nothing.",
        column=_columns(f),
    )


def _follow_up(f: Finding) -> str:
    if f.details["used"]:
        return tr(
            "{column} looks like follow-up time, which is known only afterwards and depends on "
            "the outcome. Leave it out. Was everyone followed for the same time? If not, a "
            "survival analysis is the right tool.",
            column=_columns(f),
        )
    return tr(
        "{column} looks like follow-up time. Was everyone followed for the same time? If not, a "
        "survival analysis is the right tool.",
        column=_columns(f),
    )


def _few_events(f: Finding) -> str:
    values = {**f.details, "auc": number(f.details["auc"])}
    if f.severity == "note":
        return tr(
            "The {patients} patients are a little short of the {needed} or so that Riley's "
            "criteria ask for to limit overfitting (with {parameters} parameters and an AUC of "
            "{auc}).",
            **values,
        )
    return tr(
        "There are too few patients for this many predictors: {patients}, with {events} in the "
        "smaller class, where Riley's criteria ask for about {needed} to limit overfitting (with "
        "{parameters} parameters and an AUC of {auc}). The model may change a lot with other "
        "patients. Add patients, or choose fewer predictors on clinical grounds.",
        **values,
    )


def listed_levels(f: Finding, detail: str = "levels") -> str:
    return listing(map(quoted, f.details[detail]))


def _mixed_scales(f: Finding) -> str:
    times = f.details["times"]
    return trn(
        "{column} seems to mix two units: {n} value differs from the rest by a factor of about "
        "{times} (row {row}). If so, correct the file; for now it counts as written.",
        "{column} seems to mix two units: {n} values differ from the rest by a factor of about "
        "{times} (the first is in row {row}). If so, correct the file; for now they count as "
        "written.",
        f.details["rows"],
        column=_columns(f),
        times=compact(float(f"{max(times, 1 / times):.1g}"), 7),
        row=f.details["first"],
    )


def _failed(f: Finding) -> str:
    cause = failure_cause(Failure(f.details["cause"], f.details["detail"]))
    if f.details["key"] not in CLASSIFIERS:
        return tr("The permutation test has no result. {cause}", cause=cause)
    return tr("{classifier} has no result. {cause}", classifier=_classifier(f), cause=cause)


def _search_edge(f: Finding) -> str:
    parameters = searchable(f.details["key"])
    return tr(
        "{classifier}: the best value of {settings} lies at the edge of the range searched. A "
        "wider range might do better.",
        classifier=_classifier(f),
        settings=listing(quoted(tr(parameters[name].label)) for name in f.details["names"]),
    )


WORDING: Wording = {
    "outcome-leak": _leak,
    "follow-up-time": _follow_up,
    "few-events": _few_events,
    "failed": _failed,
    "mixed-scales": _mixed_scales,
    "unknown-outcome": lambda f: trn(
        "The outcome {column} is {classes} in {n} row. That seems to mean “not known”, but it "
        "counts as a class, which distorts every score. Count it as missing.",
        "The outcome {column} is {classes} in {n} rows. That seems to mean “not known”, but it "
        "counts as a class, which distorts every score. Count it as missing.",
        f.details["rows"],
        column=_columns(f),
        classes=listed_levels(f),
    ),
    "tiny-class": lambda f: tr(
        "Only {rows} rows of the outcome {column} are {classes}. So few cannot be learnt, yet "
        "each class weighs the same in the mean scores and may pull them down. Merge them with "
        "another class, or count them as missing.",
        rows=f.details["rows"],
        column=_columns(f),
        classes=listed_levels(f),
    ),
    "search-edge": _search_edge,
    "repeated-patients": lambda f: tr(
        "{column} looks like a patient code, with {patients} patients in {rows} rows, but it is "
        "not the patient column. The same patient is then both learnt from and tested on, and "
        "the results are too good. Choose it as the patient column.",
        column=_columns(f),
        **f.details,
    ),
    "missing-patient": lambda f: trn(
        "{n} row has no patient code in {column}, and counts as a patient of its own.",
        "{n} rows have no patient code in {column}, and each counts as a patient of its own.",
        f.details["rows"],
        column=_columns(f),
    ),
    "duplicate-rows": lambda f: trn(
        "{n} row repeats an earlier row in every measurement. A patient entered twice can be both "
        "learnt from and tested on, which flatters the results. Check the file.",
        "{n} rows repeat an earlier row in every measurement. A patient entered twice can be both "
        "learnt from and tested on, which flatters the results. Check the file.",
        f.details["rows"],
    ),
    "suspect-values": lambda f: trn(
        "{column} is {value} in {n} row, far from its other values. If that is a code for "
        "“missing”, declare it so; for now it counts as a real value.",
        "{column} is {value} in {n} rows, far from its other values. If that is a code for "
        "“missing”, declare it so; for now it counts as a real value.",
        f.details["rows"],
        column=_columns(f),
        value=compact(f.details["value"], 7),
    ),
    "overall-risk": lambda f: tr(
        "With an AUC of {auc}, the {patients} patients are enough for the predictors by Riley's "
        "criteria; a lower AUC may need more. About {needed} would also fix the overall risk to "
        "within 5 percentage points.",
        **{**f.details, "auc": number(f.details["auc"])},
    ),
    "missing-outcome": lambda f: trn(
        "{n} row has no outcome in {column}, and is left out.",
        "{n} rows have no outcome in {column}, and are left out.",
        f.details["rows"],
        column=_columns(f),
    ),
    "mostly-empty": lambda f: tr(
        "More than half the cells are empty in {columns}, so most of what the models see there "
        "is filled in. Consider leaving that out.",
        columns=_columns(f),
    ),
    "empty-cells": lambda f: trn(
        "{n} row has empty cells, in {columns}. They are filled in from the training patients.",
        "{n} rows have empty cells, in {columns}. They are filled in from the training patients.",
        f.details["rows"],
        columns=_columns(f),
    ),
    "imbalance": lambda f: tr(
        "Only {share} of the rows are “{name}”. Accuracy then looks good even for a useless "
        "model: go by the AUC, and choose a threshold that suits the decision.",
        share=percent(f.details["share"]),
        name=f.details["name"],
    ),
    "identifier": lambda f: trn(
        "{columns} is an identifier, and is not used as a predictor.",
        "{columns} are identifiers, and are not used as predictors.",
        len(f.columns),
        columns=_columns(f),
    ),
    "not-a-predictor": lambda f: tr(
        "Dates, free text and empty columns are not used as predictors: {columns}.",
        columns=_columns(f),
    ),
    "fewer-folds": lambda f: tr(
        "The smallest class has only {used} patients, so there are {used} folds, not {asked}.",
        **f.details,
    ),
    "pooled-scores": lambda f: tr(
        "Most folds hold a single class, so their scores are pooled. That would understate the "
        "AUC; to correct it, every training set is trimmed by a few rows, so that all have the "
        "same mix of classes."
    ),
    "one-class-folds": lambda f: tr(
        "A class is absent from {count} of the {folds} folds. The AUC of each class is the mean "
        "over the folds that hold it.",
        **f.details,
    ),
    "balanced-risks": lambda f: tr(
        "Class balancing is on, so the predicted values are scores, not true risks: they "
        "overstate the risk of the rarer class. Turn it off before using calibration or net "
        "benefit."
    ),
    "missing-score": lambda f: trn(
        "The existing score {column} is empty in {n} row. It is filled in with the median, which "
        "weakens the score.",
        "The existing score {column} is empty in {n} rows. They are filled in with the median, "
        "which weakens the score.",
        f.details["rows"],
        column=_columns(f),
    ),
    "score-direction": lambda f: tr(
        "The existing score {column} points the wrong way (AUC {auc}). Check whether its high or "
        "its low values mean risk.",
        column=_columns(f),
        auc=number(f.details["auc"]),
    ),
    "no-better-than-chance": lambda f: tr(
        "The results are not clearly better than chance. Either these predictors say little "
        "about the outcome, or there are too few patients to show it."
    ),
    "overfitting": lambda f: tr(
        "{classifier} does much better on the patients it learnt from (AUC {training}) than on "
        "new ones ({test}): it is overfitting. The lower figure is the one to trust.",
        classifier=_classifier(f),
        training=number(f.details["training"]),
        test=number(f.details["test"]),
    ),
    "poor-calibration": lambda f: tr(
        "{classifier} is poorly calibrated (slope {slope}, ideally 1; intercept {intercept}, "
        "ideally 0). It may rank patients well, but its risks should not be taken at face value.",
        classifier=_classifier(f),
        slope=number(f.details["slope"]),
        intercept=number(f.details["intercept"]),
    ),
    "not-converged": lambda f: tr(
        "{classifier} was still learning when it reached its limit of iterations, in {count} of "
        "{fits} fits (it did not converge). A higher limit may change its results.",
        classifier=_classifier(f),
        count=f.details["count"],
        fits=f.details["fits"],
    ),
    "optimistic-threshold": lambda f: tr(
        "The threshold was picked on the same predictions that it is judged on, so sensitivity "
        "and specificity are optimistic."
    ),
    "late-predictors": lambda f: tr(
        "Some predictors were not known at the moment of decision. The results overstate what "
        "can be done in practice: leave those predictors out."
    ),
    "unequal-follow-up": lambda f: tr(
        "Patients were followed for different times. Those followed briefly had less chance to "
        "have the outcome, so the risks are too low and refer to no fixed period."
    ),
    "case-control": lambda f: tr(
        "Cases and controls were sampled separately. The risks, predictive values and net benefit "
        "then reflect the sampling, not your patients: enter the true prevalence."
    ),
}
