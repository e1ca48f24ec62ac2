"""The findings about a second table or one patient, in words."""

from clindesk.engine.checks.wording import WORDING as _STUDY_WORDING
from clindesk.engine.checks.wording import listed_levels
from clindesk.text import Finding, Wording, compact, listing, mark, quoted, tr, trn


def _columns(finding: Finding) -> str:
    return listing(map(quoted, finding.columns))


_FLAWS = {
    "outcome-leak": mark("Do not rely on this model: its outcome is given away by {columns}."),
    "follow-up-time": mark(
        "Do not rely on this model: it uses follow-up time ({columns}) as a predictor."
    ),
    "repeated-patients": mark(
        "Do not rely on this model: in its study, the same patients were used to learn and to test."
    ),
    "unknown-outcome": mark(
        "Do not rely on this model: it takes unknown outcomes in {columns} for a class."
    ),
    "late-predictors": mark(
        "Do not rely on this model: some of its predictors are not known in time to be used."
    ),
}
_OTHER_FLAW = mark("Do not rely on this model: the checks on its study found a serious problem.")

WORDING: Wording = {
    "flawed-study": lambda f: tr(_FLAWS.get(f.details["cause"], _OTHER_FLAW), columns=_columns(f)),
    "no-better-than-chance": lambda f: tr(
        "Do not rely on this model: in its study, it was not clearly better than chance."
    ),
    "poor-calibration": lambda f: tr(
        "In its study, this model's risks did not agree with what happened. Do not take them at "
        "face value."
    ),
    "case-control": lambda f: tr(
        "This model's cases and controls were sampled separately, so its risks reflect that "
        "sampling. Use them to rank patients, not as their true risks."
    ),
    "unseen-level": lambda f: trn(
        "In {column}, {n} row holds {levels}, which the model never saw (it knows {known}). It "
        "counts as none of the known categories, so that risk is less reliable.",
        "In {column}, {n} rows hold {levels}, which the model never saw (it knows {known}). They "
        "count as none of the known categories, so those risks are less reliable.",
        f.details["rows"],
        column=_columns(f),
        levels=listed_levels(f),
        known=listed_levels(f, "known"),
    ),
    "outside-range": lambda f: trn(
        "{n} row has a value outside the range of the training patients, in {columns}. The model "
        "was never tested there.",
        "{n} rows have values outside the range of the training patients, in {columns}. The "
        "model was never tested there.",
        f.details["rows"],
        columns=_columns(f),
    ),
    "far-outside-range": lambda f: trn(
        "{n} row has a value far beyond those of the training patients, in {columns}. If it is "
        "in another unit or mistyped, that risk is wrong: check the flagged row.",
        "{n} rows have values far beyond those of the training patients, in {columns}. If they "
        "are in another unit or mistyped, those risks are wrong: check the flagged rows.",
        f.details["rows"],
        columns=_columns(f),
    ),
    "identifier": _STUDY_WORDING["identifier"],
    "value-outside-range": lambda f: tr(
        "{column} is {value}, outside the range of the training patients ({low} to {high}). The "
        "model was never tested there: check the value and its unit.",
        column=_columns(f),
        **{name: compact(value, 6) for name, value in f.details.items()},
    ),
    "unit-change": lambda f: tr(
        "The unit may have changed in {columns}: the median of {first} is {new} here, but was "
        "{old} in the training table. If so, the risks are wrong: convert the values first.",
        columns=_columns(f),
        first=quoted(f.columns[0]),
        old=compact(f.details["old"]),
        new=compact(f.details["new"]),
    ),
    "value-unit": lambda f: tr(
        "The value of {columns} is so far from those of the training patients that it may be in "
        "another unit. If so, this risk is wrong.",
        columns=_columns(f),
    ),
    "other-unit": lambda f: tr(
        "{column} is in {new} here, but was in {old} in the training table. Nothing was "
        "converted, so the risks are wrong: convert the values first.",
        column=_columns(f),
        **f.details,
    ),
    "mostly-empty": lambda f: tr(
        "More than half the cells are empty in {columns}. They were filled in with the training "
        "patients' typical value, so the model works here with less than it was built on.",
        columns=_columns(f),
    ),
    "filled-in": lambda f: trn(
        "{n} row has empty cells in {columns}, filled in with the training patients' typical "
        "value.",
        "{n} rows have empty cells in {columns}, filled in with the training patients' typical "
        "value.",
        f.details["rows"],
        columns=_columns(f),
    ),
    "left-empty": lambda f: tr(
        "Left empty, and taken to be the training patients' typical value: {columns}.",
        columns=_columns(f),
    ),
    "seen-patients": lambda f: trn(
        "{n} row has the same values as a row of the training table, and is probably the same "
        "patient. The model has already seen it, which flatters the results: remove it.",
        "{n} rows have the same values as rows of the training table, and are probably the same "
        "patients. The model has already seen them, which flatters the results: remove them.",
        f.details["rows"],
    ),
    "same-cohort": lambda f: tr(
        "This table has the same size, classes and averages as the one that the model learnt "
        "from, and is probably that very table. The results flatter the model, and are no "
        "validation."
    ),
    "overlap-unchecked": lambda f: tr(
        "Without the model's study, there is no way to check that these patients are new to it. "
        "If it learnt from some of them, the results flatter it."
    ),
    "equal-values": lambda f: trn(
        "{n} row has the same values as a row of the training table. That may be chance: check "
        "that it is another patient.",
        "{n} rows have the same values as rows of the training table. That may be chance: check "
        "that they are other patients.",
        f.details["rows"],
    ),
    "seen-codes": lambda f: trn(
        "{n} row has other values, but a code in {column} that is in the training table too. "
        "Unless each table numbers its own patients, the model has already seen this patient: "
        "remove the row.",
        "{n} rows have other values, but codes in {column} that are in the training table too. "
        "Unless each table numbers its own patients, the model has already seen these patients: "
        "remove the rows.",
        f.details["rows"],
        column=_columns(f),
    ),
    "no-outcome": lambda f: tr(
        "The table has no outcome in {column}, so the risks cannot be checked against what "
        "happened.",
        column=_columns(f),
    ),
    "missing-outcome": lambda f: trn(
        "{n} row has no outcome in {column}. It has a risk, but is left out of the validation.",
        "{n} rows have no outcome in {column}. They have risks, but are left out of the "
        "validation.",
        f.details["rows"],
        column=_columns(f),
    ),
    "unknown-class": lambda f: trn(
        "{n} row has an outcome that the model does not know ({levels}). It has a risk, but is "
        "left out of the validation.",
        "{n} rows have an outcome that the model does not know ({levels}). They have risks, but "
        "are left out of the validation.",
        f.details["rows"],
        levels=listed_levels(f),
    ),
    "absent-class": lambda f: tr(
        "No patient here has the outcome {levels}, so the validation says nothing about telling "
        "such patients from the others.",
        levels=listed_levels(f),
    ),
    "few-events": lambda f: trn(
        "Only {n} patient here is in the class “{name}”. A validation usually needs {wanted} or "
        "more: judge by the intervals, not by the single figures.",
        "Only {n} patients here are in the class “{name}”. A validation usually needs {wanted} or "
        "more: judge by the intervals, not by the single figures.",
        f.details["patients"],
        name=f.details["name"],
        wanted=f.details["wanted"],
    ),
    "no-patient-column": lambda f: tr(
        "The table has no patient column {column}, so each row counts as a patient. If some "
        "patients have several rows, the intervals are too narrow.",
        column=_columns(f),
    ),
    "repeated-patients": lambda f: tr(
        "Some codes in {column} come back on several rows, but each row counts as a patient, as "
        "it did in training. The intervals may be too narrow: keep one row for each patient.",
        column=_columns(f),
    ),
    "balanced-risks": lambda f: tr(
        "The classes were balanced in training, which inflates the risk of a rare class. Use "
        "these figures to rank patients, not as their true risks."
    ),
    "rows-left-out": lambda f: trn(
        "{n} row does not meet the study's conditions on {columns}. It was left out, and has no "
        "risk.",
        "{n} rows do not meet the study's conditions on {columns}. They were left out, and have "
        "no risk.",
        f.details["rows"],
        columns=_columns(f),
    ),
    "conditions-unmet": lambda f: tr(
        "No row meets the study's conditions on {columns}. All rows were scored nonetheless: "
        "check that the model is meant for these patients.",
        columns=_columns(f),
    ),
    "conditions-set-aside": lambda f: tr(
        "The study's conditions on {columns} were set aside, so every row was scored.",
        columns=_columns(f),
    ),
    "condition-skipped": lambda f: tr(
        "The study chose its patients by {columns}, which this table lacks. Check that the model "
        "is meant for these patients.",
        columns=_columns(f),
    ),
}

# What stands beside a flagged row.
FLAG_NAMES = {
    "unseen-level": mark("unseen category"),
    "outside-range": mark("outside the training range"),
    "far-outside-range": mark("far outside the training range"),
    "unit-change": mark("other unit?"),
    "filled-in": mark("filled in"),
    "seen-patients": mark("same values as a training patient"),
    "seen-codes": mark("same code as a training patient"),
    "missing-outcome": mark("no outcome"),
    "unknown-class": mark("unknown outcome"),
}
