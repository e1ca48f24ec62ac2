"""Findings that arise only when a model is used, on a second table or for one patient."""

from dataclasses import dataclass

from clindesk.findings.definition import DEFINITIONS, Asked, Caution, Finding, by_rows
from clindesk.findings.options import option
from clindesk.findings.remedies import Remedy, converting
from clindesk.text import compact, listing, mark, quoted_list, tr


@dataclass(frozen=True)
class Recode(Remedy):
    """Reads some of a second table's values as the model's, all at once."""

    column: str
    pairs: tuple[tuple[str, str], ...]

    @property
    def options(self) -> tuple[str, ...]:
        return option("--merge", *(f"{self.column}={old}={new}" for old, new in self.pairs))


def _recodings(f: Finding) -> list[Remedy]:
    return [
        Recode(
            listing(tr("“{own}” is “{name}”", own=old, name=new) for old, new in pairs),
            f.columns[0],
            tuple((old, new) for old, new in pairs),
        )
        for pairs in f.details.get("readings", ())
    ]


def unit_answers(f: Finding) -> list[Remedy]:
    """The answers that convert the column, or its values `below` or `above` a bound."""
    which = f.details.get("below"), f.details.get("above")
    return [converting(f.columns[0], *each, *which) for each in f.details.get("conversions", ())]


def _in_many_rows(f: Finding) -> bool:
    return bool(f.details.get("many"))


FLAWED_STUDY = Caution(
    "flawed-study",
    "serious",
    lambda f: f.filled(DEFINITIONS[f.details["cause"]].flaw.caveat),
    passes_on="cause",
)
UNSEEN_LEVEL = Asked(
    "unseen-level",
    "warning",
    by_rows(
        "In {column}, {n} row holds {levels}, which the model never saw (it knows {known}). It "
        "counts as none of the known categories, so that risk is less reliable.",
        "In {column}, {n} rows hold {levels}, which the model never saw (it knows {known}). They "
        "count as none of the known categories, so those risks are less reliable.",
    ),
    on_paper=by_rows(
        "In {column}, {n} row holds a category that the model never saw, so that risk is less "
        "reliable.",
        "In {column}, {n} rows hold categories that the model never saw, so those risks are less "
        "reliable.",
    ),
    flag=mark("unseen category"),
    remedies=_recodings,
    as_is=mark("It is another category"),
    only_if=_in_many_rows,
)
OTHER_CODING = Asked(
    "other-coding",
    "warning",
    mark("{column} held only {known} in the training table, but holds {levels} here."),
    on_paper=mark("{column} held only {known} in the training table, but holds other values here."),
    flag=mark("other coding?"),
    remedies=_recodings,
    as_is=mark("Take it as it is written"),
    only_if=_in_many_rows,
)
UNREADABLE_COLUMN = Asked(
    "unreadable-column",
    "serious",
    mark(
        "The model needs numbers in {column}, but most of its cells are text here. Correct the "
        "file, or they will be filled in from the training patients."
    ),
    flag=mark("not a number"),
    as_is=mark("Count them as missing"),
)
OUTSIDE_RANGE = Caution(
    "outside-range",
    "note",
    by_rows(
        "{n} row has a value outside the range of the training patients, in {columns}. The model "
        "was never tested there.",
        "{n} rows have values outside the range of the training patients, in {columns}. The model "
        "was never tested there.",
    ),
    flag=mark("outside the training range"),
)
FAR_OUTSIDE_RANGE = Asked(
    "far-outside-range",
    "warning",
    by_rows(
        "{n} row has a value far beyond those of the training patients, in {columns}. If it is in "
        "another unit or mistyped, that risk is wrong: check the flagged row.",
        "{n} rows have values far beyond those of the training patients, in {columns}. If they "
        "are in another unit or mistyped, those risks are wrong: check the flagged rows.",
    ),
    flag=mark("far outside the training range"),
    remedies=unit_answers,
    as_is=mark("They are in one unit"),
    only_if=_in_many_rows,
)
VALUE_OUTSIDE_RANGE = Caution(
    "value-outside-range",
    "warning",
    lambda f: tr(
        "{column} is {value}, outside the range of the training patients ({low} to {high}). The "
        "model was never tested there: check the value and its unit.",
        column=quoted_list(f.columns),
        **{name: compact(f.details[name], 6) for name in ("value", "low", "high")},
    ),
)
UNIT_CHANGE = Asked(
    "unit-change",
    "serious",
    lambda f: tr(
        "The unit may have changed in {columns}: the median is {new} here, but was {old} in the "
        "training table. If so, the risks are wrong until the values are converted.",
        columns=quoted_list(f.columns),
        old=compact(f.details["old"]),
        new=compact(f.details["new"]),
    ),
    on_paper=mark(
        "The unit may have changed in {columns}, whose values are far from those of the training "
        "table. If so, the risks are wrong until the values are converted."
    ),
    flag=mark("other unit?"),
    remedies=unit_answers,
    as_is=mark("It is the same unit"),
)
VALUE_UNIT = Asked(
    "value-unit",
    "serious",
    mark(
        "The value of {columns} is so far from those of the training patients that it may be in "
        "another unit. If so, this risk is wrong."
    ),
    remedies=unit_answers,
    as_is=mark("It is the same unit"),
)
OTHER_UNIT = Asked(
    "other-unit",
    "serious",
    mark(
        "{column} is in {new} here, but was in {old} in the training table. Nothing was converted, "
        "so the risks are wrong: convert the values first."
    ),
    remedies=unit_answers,
    as_is=mark("It is the same unit"),
)
FILLED_IN = Caution(
    "filled-in",
    "note",
    by_rows(
        "{n} row has empty cells in {columns}, filled in from what is typical of the training "
        "patients. Its risk comes with the range that it could have.",
        "{n} rows have empty cells in {columns}, filled in from what is typical of the training "
        "patients. Each of those risks comes with the range that it could have.",
    ),
    flag=mark("filled in"),
)
NO_RISK = Caution(
    "no-risk",
    "warning",
    by_rows(
        "{n} row has no risk: the model cannot work with its value in {columns}, as it cannot "
        "take the logarithm of 0. Check the flagged row.",
        "{n} rows have no risk: the model cannot work with their values in {columns}, as it "
        "cannot take the logarithm of 0. Check the flagged rows.",
    ),
    flag=mark("no risk can be worked out"),
)
LEFT_EMPTY = Caution(
    "left-empty",
    "note",
    mark("Left empty, and filled in from what is typical of the training patients: {columns}."),
)
SEEN_PATIENTS = Caution(
    "seen-patients",
    "serious",
    by_rows(
        "{n} row has the same values as a row of the training table, and is probably the same "
        "patient. The model has already seen it, which flatters the results: remove it.",
        "{n} rows have the same values as rows of the training table, and are probably the same "
        "patients. The model has already seen them, which flatters the results: remove them.",
    ),
    flag=mark("same values as a training patient"),
)
SAME_COHORT = Caution(
    "same-cohort",
    "serious",
    mark(
        "This table has the same size, classes and averages as the one that the model learnt from, "
        "and is probably that very table. The results flatter the model, and are no validation."
    ),
)
OVERLAP_UNCHECKED = Caution(
    "overlap-unchecked",
    "note",
    mark(
        "Without the model's study, there is no way to check that these patients are new to it. If "
        "it learnt from some of them, the results flatter it."
    ),
)
EQUAL_VALUES = Caution(
    "equal-values",
    "note",
    by_rows(
        "{n} row has the same values as a row of the training table. That may be chance: check "
        "that it is another patient.",
        "{n} rows have the same values as rows of the training table. That may be chance: check "
        "that they are other patients.",
    ),
)
SEEN_CODES = Caution(
    "seen-codes",
    "warning",
    by_rows(
        "{n} row has other values, but a code in {column} that is in the training table too. "
        "Unless each table numbers its own patients, the model has already seen this patient: "
        "remove the row.",
        "{n} rows have other values, but codes in {column} that are in the training table too. "
        "Unless each table numbers its own patients, the model has already seen these patients: "
        "remove the rows.",
    ),
    flag=mark("same code as a training patient"),
)
OWN_NUMBERING = Caution(
    "own-numbering",
    "note",
    mark(
        "Some codes or names in {column} are in the training table too, but their rows are not "
        "alike. They seem to be other patients."
    ),
)
NO_OUTCOME = Caution(
    "no-outcome",
    "note",
    mark(
        "The table has no outcome in {column}, so the risks cannot be checked against what "
        "happened."
    ),
)
TOO_FEW_OUTCOMES = Caution(
    "too-few-outcomes",
    "note",
    mark(
        "Fewer than {wanted} patients have an outcome, so the risks are not checked against what "
        "happened."
    ),
)
UNKNOWN_CLASS = Asked(
    "unknown-class",
    "warning",
    by_rows(
        "{n} row has an outcome that the model does not know ({levels}). It has a risk, but is "
        "left out of the validation.",
        "{n} rows have an outcome that the model does not know ({levels}). They have risks, but "
        "are left out of the validation.",
    ),
    on_paper=by_rows(
        "{n} row has an outcome that the model does not know, and is left out of the validation.",
        "{n} rows have an outcome that the model does not know, and are left out of the "
        "validation.",
    ),
    flag=mark("unknown outcome"),
    remedies=_recodings,
    as_is=lambda f: "" if f.details.get("every") else tr("Their outcome is not known"),
    only_if=_in_many_rows,
)
ABSENT_CLASS = Caution(
    "absent-class",
    "serious",
    mark(
        "No patient here has the outcome {levels}, so the validation says nothing about telling "
        "such patients from the others."
    ),
)
NO_PATIENT_COLUMN = Caution(
    "no-patient-column",
    "warning",
    mark(
        "The table has no patient column {column}, so each row counts as a patient. If some "
        "patients have several rows, the intervals are too narrow."
    ),
)
ROWS_LEFT_OUT = Caution(
    "rows-left-out",
    "warning",
    by_rows(
        "{n} row does not meet the study's conditions on {columns}. It was left out, and has no "
        "risk. If it is a patient you came to test, change which rows are scored.",
        "{n} rows do not meet the study's conditions on {columns}. They were left out, and have "
        "no risk. If they are the patients you came to test, change which rows are scored.",
    ),
)
OTHER_SETTING = Caution(
    "other-setting",
    "note",
    by_rows(
        "The study kept to some values of {columns}. {n} row here has another, and was scored all "
        "the same: other places and times are what a model is tested on.",
        "The study kept to some values of {columns}. {n} rows here have others, and were scored "
        "all the same: other places and times are what a model is tested on.",
    ),
)
OUTSIDE_ONLY = Caution(
    "outside-only",
    "note",
    mark("As asked, only rows outside the study's conditions on {columns} were scored."),
)
CONDITIONS_UNMET = Caution(
    "conditions-unmet",
    "serious",
    mark(
        "No row meets the study's conditions on {columns}. All rows were scored nonetheless: check "
        "that the model is meant for these patients."
    ),
)
CONDITIONS_SET_ASIDE = Caution(
    "conditions-set-aside",
    "note",
    mark("The study's conditions on {columns} were set aside, so every row was scored."),
)
CONDITION_SKIPPED = Caution(
    "condition-skipped",
    "note",
    mark(
        "The study chose its patients by {columns}, which this table lacks. Check that the model "
        "is meant for these patients."
    ),
)
TYPED_IN = Caution(
    "typed-in",
    "note",
    mark(
        "This equation was typed in: check it against its source, and check that each column is in "
        "the source's unit. Its own patients are unknown, so those of “{name}” stand for the "
        "training patients, in ranges and in the values given to empty cells."
    ),
)
RECALIBRATED_HERE = Caution(
    "recalibrated-here",
    "serious",
    mark(
        "The model was recalibrated on this very table, so its risks are bound to look right "
        "here. Validate it on other patients."
    ),
)
RECALIBRATED_ON_FEW = Caution(
    "recalibrated-on-few",
    "warning",
    mark(
        "The recalibration rests on only {patients} patients with “{name}”, where {wanted} are "
        "wanted, so its risks may still be off."
    ),
)
RECALIBRATED_WITHOUT = Caution(
    "recalibrated-without",
    "warning",
    mark(
        "The recalibration table mostly lacked {columns}. The updated risks suit patients who lack "
        "those values too, and may be off for others."
    ),
)
FLAWED_RECALIBRATION = Caution(
    "flawed-recalibration",
    "serious",
    mark(
        "Do not rely on this model: the checks found a serious problem in the table on which it "
        "was recalibrated."
    ),
)
