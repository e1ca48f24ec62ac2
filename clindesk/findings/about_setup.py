"""Findings of the checks that need no fit: on the patients, the predictors and the folds."""

from clindesk.findings.definition import (
    FEWEST_QUOTED,
    Asked,
    Caution,
    Finding,
    Flaw,
    Mended,
    by_rows,
)
from clindesk.findings.remedies import (
    AddStep,
    CrossValidate,
    Detect,
    GroupBy,
    KeepCopiesTogether,
    OpenPage,
    ProposeThreshold,
    Remedy,
    StopBalancing,
    converting,
    counting_as_missing,
    leaving_out,
)
from clindesk.text import compact, mark, percent, quoted, quoted_list, tr, trn

_MOST_COLUMNS = 6


def _leave_out(f: Finding) -> list[Remedy]:
    return [leaving_out(f.columns)]


def _leak(f: Finding) -> str:
    if f.details["by"] == "name":
        return tr(
            "Was {column} known at the moment of decision? Its name suggests that it was recorded "
            "afterwards, and it goes with the outcome. If it was, leave it out.",
            column=quoted_list(f.columns),
        )
    if f.severity != "serious":
        return tr(
            "{column} may give the outcome away: its values, or its being empty, tell the outcome "
            "of most patients. If it was recorded afterwards, leave it out.",
            column=quoted_list(f.columns),
        )
    if f.details["by"] == "derivation":
        return tr(
            "{column} gives the outcome away: it was worked out from the outcome, or shares a "
            "source with it. Leave it out, or the results mean nothing.",
            column=quoted_list(f.columns),
        )
    if f.details["by"] == "emptiness":
        return tr(
            "{column} gives the outcome away: whether it is empty tells the outcome of nearly "
            "every patient. It was probably recorded afterwards. Leave it out, or the results "
            "mean nothing.",
            column=quoted_list(f.columns),
        )
    return tr(
        "{column} gives the outcome away: on its own it tells the outcome of nearly every "
        "patient. If it defines the outcome or was recorded afterwards, leave it out, or the "
        "results mean nothing.",
        column=quoted_list(f.columns),
    )


OUTCOME_LEAK = Asked(
    "outcome-leak",
    "serious",
    _leak,
    flaw=Flaw(
        mark("Do not rely on these results: the outcome is given away by {columns}."),
        mark("Leave out {columns} and run again."),
        mark("Do not rely on this model: its outcome is given away by {columns}."),
    ),
    remedies=_leave_out,
    as_is=mark("It is known beforehand"),
    only_if=lambda f: not f.details.get("own_sign"),  # of one diagnosis among several
)


def _few_events(f: Finding) -> str:
    if f.severity == "note":
        return tr(
            "The {patients} patients are a little short of the {needed} or so that Riley's "
            "criteria ask for to limit overfitting (with {parameters} parameters and an "
            "expected AUC of {auc}).",
            **f.values(),
        )
    return tr(
        "There are too few patients for this many predictors: {patients}, with {events} in the "
        "smaller class, where Riley's criteria ask for about {needed} to limit overfitting (with "
        "{parameters} parameters and an expected AUC of {auc}). The model may change a lot with "
        "other patients. Add patients, or choose fewer predictors on clinical grounds.",
        **f.values(),
    )


FEW_EVENTS = Caution(
    "few-events",
    "warning",
    _few_events,
    when_applied=lambda f: trn(
        "Only {n} patient here is in the class “{name}”. A validation usually needs {wanted} or "
        "more: judge by the intervals, not by the single figures.",
        "Only {n} patients here are in the class “{name}”. A validation usually needs {wanted} or "
        "more: judge by the intervals, not by the single figures.",
        f.details["patients"],
        name=f.details["name"],
        wanted=f.details["wanted"],
    ),
)


def _mixed_scales(f: Finding) -> str:
    times = f.details["times"]
    return trn(
        "{column} seems to mix two units: {n} value differs from the rest by a factor of about "
        "{times} (row {row}). If so, correct it; for now it counts as written.",
        "{column} seems to mix two units: {n} values differ from the rest by a factor of about "
        "{times} (the first is in row {row}). If so, convert them; for now they count as written.",
        f.details["rows"],
        column=quoted_list(f.columns),
        times=compact(float(f"{max(times, 1 / times):.2g}"), 7),
        row=f.details["first"],
    )


def _scale_remedies(f: Finding) -> list[Remedy]:
    bound = f.details.get("bound")
    are_lower = (f.details["times"] < 1) == ((bound or 1) > 0)
    which = (bound, None) if are_lower else (None, bound)
    steps = (converting(f.columns[0], *each, *which) for each in f.details.get("conversions", ()))
    return [*steps, leaving_out(f.columns)] if f.severity != "note" else []


MIXED_SCALES = Asked(
    "mixed-scales",
    "warning",
    _mixed_scales,
    remedies=_scale_remedies,
    as_is=mark("They are in one unit"),
)
UNKNOWN_OUTCOME = Mended(
    "unknown-outcome",
    "serious",
    lambda f: trn(
        "The outcome {column} is {classes} in {n} row. That seems to mean “not known”, but it "
        "counts as a class, which distorts every score. Count it as missing.",
        "The outcome {column} is {classes} in {n} rows. That seems to mean “not known”, but it "
        "counts as a class, which distorts every score. Count it as missing.",
        f.details["rows"],
        column=quoted_list(f.columns),
        classes=quoted_list(f.details["levels"]),
    ),
    flaw=Flaw(
        mark("Do not rely on these results: unknown outcomes in {columns} count as a class."),
        mark("Count them as missing and run again."),
        mark("Do not rely on this model: it takes unknown outcomes in {columns} for a class."),
    ),
    remedies=lambda f: [counting_as_missing(f.columns[0], f.details["levels"])],
    # Beside 0 and 1, a -1 may as well be a third class.
    mend=lambda f: None if "-1" in f.details["levels"] else f.definition.remedies(f)[0],
    done=by_rows(
        "The outcome {column} was {levels} in {n} row, which was taken to have no outcome.",
        "The outcome {column} was {levels} in {n} rows, which were taken to have no outcome.",
    ),
    as_is=mark("It is a real class"),
)
CLASS_ASSUMED = Asked(
    "class-assumed",
    "warning",
    mark(
        "Which value of {column} is the one to detect? “{name}” is only a guess. With another, "
        "the risks are those of something else, and sensitivity and specificity change places."
    ),
    remedies=lambda f: [
        Detect(tr("Detect “{name}”", name=name), name) for name in f.details.get("levels", ())
    ],
    as_is="",
)
TINY_CLASS = Asked(
    "tiny-class",
    "serious",
    lambda f: tr(
        "Only {rows} rows of the outcome {column} are {classes}. So few cannot be learnt, yet "
        "each class weighs the same in the mean scores and may pull them down. Merge them with "
        "another class, or count them as missing.",
        rows=f.details["rows"],
        column=quoted_list(f.columns),
        classes=quoted_list(f.details["levels"]),
    ),
    flaw=Flaw(
        mark("Do not rely on these results: a class of {columns} has too few patients."),
        mark("Merge that class with another, or count it as missing, and run again."),
    ),
    remedies=lambda f: [counting_as_missing(f.columns[0], f.details["levels"])],
    as_is=mark("Keep every class"),
)
REPEATED_PATIENTS = Mended(
    "repeated-patients",
    "serious",
    mark(
        "{column} looks like a patient code, with {patients} patients in {rows} rows, but it is "
        "not the patient column. The same patient is then both learnt from and tested on, and the "
        "results are too good. Choose it as the patient column."
    ),
    when_applied=mark(
        "Some codes in {column} come back on several rows, but each row counts as a patient, as it "
        "did in training. The intervals may be too narrow: keep one row for each patient."
    ),
    flaw=Flaw(
        mark("Do not rely on these results: the same patients were used to learn and to test."),
        mark("Choose {columns} as the patient column and run again."),
        mark(
            "Do not rely on this model: in its study, the same patients were used to learn and to "
            "test."
        ),
    ),
    remedies=lambda f: [GroupBy(tr("Use as patient column"), f.columns[0])],
    mend=lambda f: GroupBy("", f.columns[0]),
    done=mark(
        "{column} was taken as the patient column, with {patients} patients in {rows} rows, so "
        "that each patient's rows stay together."
    ),
    as_is="",
)
MISSING_PATIENT = Caution(
    "missing-patient",
    "warning",
    by_rows(
        "{n} row has no patient code in {column}, and counts as a patient of its own.",
        "{n} rows have no patient code in {column}, and each counts as a patient of its own.",
    ),
)
DUPLICATE_ROWS = Mended(
    "duplicate-rows",
    "note",
    by_rows(
        "{n} row repeats an earlier row in every measurement. A patient entered twice can be both "
        "learnt from and tested on, which flatters the results. Check the file.",
        "{n} rows repeat an earlier row in every measurement. A patient entered twice can be both "
        "learnt from and tested on, which flatters the results. Check the file.",
    ),
    remedies=lambda f: [
        AddStep(tr("Leave the copies out"), "DropRows", (tuple(f.details["file_rows"]),))
    ],
    mend=lambda _: KeepCopiesTogether(""),
    done=by_rows(
        "{n} row repeats an earlier row in every measurement. The two count as one patient, and "
        "stay together in training or in testing.",
        "{n} rows repeat an earlier row in every measurement. Each counts as one patient with its "
        "original, and they stay together in training or in testing.",
    ),
    as_is="",
)


def _as_missing(f: Finding) -> AddStep:
    value = f.details["value"]
    code = value if isinstance(value, str) else f"{value + 0.0:.15g}"
    return counting_as_missing(f.columns[0], [code])


def _suspect(f: Finding, value: float | str) -> str:
    return trn(
        "{column} is {value} in {n} row, which does not fit its other values. Is that a code for "
        "“missing”? For now it counts as a real value.",
        "{column} is {value} in {n} rows, which does not fit its other values. Is that a code for "
        "“missing”? For now it counts as a real value.",
        f.details["rows"],
        column=quoted_list(f.columns),
        value=quoted(value) if isinstance(value, str) else compact(value, 7),
    )


def _suspect_on_paper(f: Finding) -> str:
    is_own = f.details.get("may_be_real") and f.details["rows"] < FEWEST_QUOTED
    return _suspect(f, tr("(withheld)") if is_own else f.details["value"])


SUSPECT_VALUES = Mended(
    "suspect-values",
    "warning",
    lambda f: _suspect(f, f.details["value"]),
    on_paper=_suspect_on_paper,
    remedies=lambda f: [_as_missing(f)],
    mend=lambda f: _as_missing(f) if f.details.get("plain") else None,
    done=lambda f: trn(
        "{column} was {value} in {n} row, which was taken as a code for “missing”.",
        "{column} was {value} in {n} rows, which was taken as a code for “missing”.",
        f.details["rows"],
        column=quoted_list(f.columns),
        value=compact(f.details["value"], 7),
    ),
    as_is=mark("It is a real value"),
    only_if=lambda f: not f.details.get("slight"),
)
RARE_OUTCOME = Mended(
    "rare-outcome",
    "note",
    lambda f: tr(
        "The threshold was left at 50%, where {suited} would suit classes as unequal as these.",
        suited=percent(f.details["suited"], 1),
    ),
    mend=lambda _: ProposeThreshold(""),
    done=lambda f: tr(
        "The risk threshold was set to {suited}, not 50%, since the overall risk is {share}.",
        suited=percent(f.details["suited"], int(f.details["suited"] * 100 % 1 > 1e-6)),
        share=percent(f.details["share"], 1),
    ),
    as_is="",
)
OVERALL_RISK = Caution(
    "overall-risk",
    "note",
    mark(
        "With an expected AUC of {auc}, the {patients} patients are enough for the predictors by "
        "Riley's criteria; a lower AUC may need more. About {needed} would also fix the overall "
        "risk to within 5 percentage points."
    ),
)
MISSING_OUTCOME = Caution(
    "missing-outcome",
    "note",
    by_rows(
        "{n} row has no outcome in {column}, and is left out.",
        "{n} rows have no outcome in {column}, and are left out.",
    ),
    when_applied=by_rows(
        "{n} row has no outcome in {column}. It has a risk, but is left out of the validation.",
        "{n} rows have no outcome in {column}. They have risks, but are left out of the "
        "validation.",
    ),
    flag=mark("no outcome"),
)
INCOMPLETE_ROWS = Caution(
    "incomplete-rows",
    "note",
    by_rows(
        "{n} row has an empty cell among the predictors, and is left out.",
        "{n} rows have an empty cell among the predictors, and are left out. If they differ from "
        "the rest, the results do not hold for all patients.",
    ),
)
MOSTLY_EMPTY = Caution(
    "mostly-empty",
    "warning",
    lambda f: tr(
        "More than half the cells are empty in {columns}, so most of what the models see there "
        "is filled in. Consider leaving that out.",
        columns=quoted_list(f.columns, _MOST_COLUMNS),
    ),
    when_applied=mark(
        "More than half the cells are empty in {columns}. They were filled in with the training "
        "patients' typical value, so the model works here with less than it was built on."
    ),
    remedies=_leave_out,
)
EMPTY_CELLS = Caution(
    "empty-cells",
    "note",
    lambda f: trn(
        "{n} row has empty cells, in {columns}. They are filled in from the training patients.",
        "{n} rows have empty cells, in {columns}. They are filled in from the training patients.",
        f.details["rows"],
        columns=quoted_list(f.columns, _MOST_COLUMNS),
    ),
)
IMBALANCE = Caution(
    "imbalance",
    "note",
    lambda f: tr(
        "Only {share} of the rows are “{name}”. Accuracy then looks good even for a useless "
        "model: go by the AUC, and choose a threshold that suits the decision.",
        share=percent(f.details["share"]),
        name=f.details["name"],
    ),
    remedies=lambda f: [OpenPage(tr("Choose a threshold"), "usefulness")],
)
IDENTIFIER = Caution(
    "identifier",
    "note",
    lambda f: trn(
        "{columns} is an identifier, and is not used as a predictor.",
        "{columns} are identifiers, and are not used as predictors.",
        len(f.columns),
        columns=quoted_list(f.columns, _MOST_COLUMNS),
    ),
    routine=True,
)
NOT_A_PREDICTOR = Caution(
    "not-a-predictor",
    "note",
    lambda f: tr(
        "Dates, free text and empty columns are not used as predictors: {columns}.",
        columns=quoted_list(f.columns, _MOST_COLUMNS),
    ),
    routine=True,
)
FEWER_FOLDS = Caution(
    "fewer-folds",
    "note",
    mark("The smallest class has only {used} patients, so there are {used} folds, not {asked}."),
)
SMALL_HOLDOUT = Caution(
    "small-holdout",
    "warning",
    lambda f: trn(
        "The test set has only {n} patient in the class “{name}”, where about {wanted} are needed. "
        "Other patients could give quite different figures: go by the intervals.",
        "The test set has only {n} patients in the class “{name}”, where about {wanted} are "
        "needed. Other patients could give quite different figures: go by the intervals.",
        f.details["patients"],
        name=f.details["name"],
        wanted=f.details["wanted"],
    ),
    remedies=lambda f: [CrossValidate(tr("Use cross-validation"))],
)
POOLED_SCORES = Caution(
    "pooled-scores",
    "note",
    mark(
        "Most folds hold a single class, so their scores are pooled. That would understate the "
        "AUC; to correct it, every training set is trimmed by a few rows, so that all have the "
        "same mix of classes."
    ),
)
BALANCED_RISKS = Caution(
    "balanced-risks",
    "warning",
    mark(
        "Class balancing is on, so the predicted values are scores, not true risks: they overstate "
        "the risk of the rarer class. Turn it off before using calibration or net benefit."
    ),
    when_applied=mark(
        "The classes were balanced in training, which inflates the risk of a rare class. Use these "
        "figures to rank patients, not as their true risks."
    ),
    remedies=lambda f: [StopBalancing(tr("Turn balancing off"))],
)
_SCORE_LEFT_EMPTY = by_rows(
    "{column} has no result in {n} row. It is judged and compared on the other rows.",
    "{column} has no result in {n} rows. It is judged and compared on the other rows.",
)
_SCORE_FILLED = by_rows(
    "The existing score {column} is empty in {n} row, which this earlier run filled with the "
    "median. That is unfair to the score: press Run to judge it on the rows that have it.",
    "The existing score {column} is empty in {n} rows, which this earlier run filled with the "
    "median. That is unfair to the score: press Run to judge it on the rows that have it.",
)
MISSING_SCORE = Caution(
    "missing-score",
    "note",
    lambda f: (_SCORE_FILLED if f.details.get("filled") else _SCORE_LEFT_EMPTY)(f),
)
