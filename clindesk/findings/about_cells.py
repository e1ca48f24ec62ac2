"""Findings of reading a column: whatever in its cells took a decision."""

from clindesk.findings.definition import Asked, Caution, Finding, MendedInReading, Sentence, by_rows
from clindesk.findings.remedies import AddStep, Remedy, converting, counting_as_missing, merging
from clindesk.text import mark, quoted_list, tr


def _by(detail: str, sentences: dict[str, str]) -> Sentence:
    return lambda f: f.filled(sentences[f.details[detail]])


def _step(f: Finding, label: str, step: str, *arguments: object) -> Remedy:
    return AddStep(label, step, (f.columns[0], *arguments))


def _as_numbers(f: Finding) -> Remedy:
    return _step(f, tr("Read as numbers"), "SetKind", "number")


def _as_categories(f: Finding) -> Remedy:
    return _step(f, tr("Read as categories"), "SetKind", "category")


def _as_missing(f: Finding) -> Remedy:
    return counting_as_missing(f.columns[0], f.details["codes"])


AMBIGUOUS_NUMBER = Asked(
    "ambiguous-number",
    "warning",
    _by(
        "mark",
        {
            ".": mark(
                "Which is the decimal mark in {columns}? The cells could be read in two ways: "
                "{cells}. For now it is the point, so 1.234 is just above one and 1,234 is above a "
                "thousand."
            ),
            ",": mark(
                "Which is the decimal mark in {columns}? The cells could be read in two ways: "
                "{cells}. For now it is the comma, so 1,234 is just above one and 1.234 is above a "
                "thousand."
            ),
        },
    ),
    remedies=lambda f: [
        _step(f, tr("Decimal point"), "SetDecimal", "."),
        _step(f, tr("Decimal comma"), "SetDecimal", ","),
    ],
    as_is="",
)
AMBIGUOUS_DATE = Asked(
    "ambiguous-date",
    "warning",
    _by(
        "order",
        {
            "day-first": mark(
                "Does the day or the month come first in {columns}? The cells could be read in two "
                "ways: {cells}. For now the day comes first."
            ),
            "month-first": mark(
                "Does the day or the month come first in {columns}? The cells could be read in two "
                "ways: {cells}. For now the month comes first."
            ),
        },
    ),
    remedies=lambda f: [
        _step(f, tr("Day first"), "SetDateOrder", "day-first"),
        _step(f, tr("Month first"), "SetDateOrder", "month-first"),
    ],
    as_is="",
)
SWAPPED_DATES = MendedInReading(
    "swapped-dates",
    "warning",
    mark(
        "In {columns}, the spreadsheet seems to have swapped the day and the month wherever it "
        "could: {cells}. They were swapped back. Check one against your records."
    ),
    remedies=lambda f: [_step(f, tr("Keep them as stored"), "SetDateOrder", f.details["order"])],
)
TIMES_AS_MINUTES = MendedInReading(
    "times-as-minutes",
    "note",
    mark("{columns} was read as hours and minutes, and turned into minutes: {cells}."),
    remedies=lambda f: [_as_categories(f)],
)
TIMES_OF_DAY = Caution(
    "times-of-day",
    "note",
    mark(
        "{columns} seems to hold times of day, so it was not read as numbers. If they are lengths "
        "of time, read them as numbers and they will be in minutes."
    ),
    remedies=lambda f: [_as_numbers(f)],
)
POSSIBLE_IDENTIFIER = Asked(
    "possible-identifier",
    "warning",
    mark(
        "Is {columns} a patient's code? It holds whole numbers that never repeat. For now it is a "
        "measurement, which may be used as a predictor."
    ),
    remedies=lambda f: [_step(f, tr("It is a code"), "SetKind", "identifier"), _as_numbers(f)],
    as_is="",
)
PADDED_NUMBERS = Asked(
    "padded-numbers",
    "warning",
    mark(
        "Is {columns} a measurement? Its numbers are written with leading zeros, as codes are, but "
        "they vary and repeat as measurements do. For now it is one, and may be a predictor."
    ),
    remedies=lambda f: [_as_numbers(f), _step(f, tr("It is a code"), "SetKind", "identifier")],
    as_is="",
)
DATES_AS_NUMBERS = MendedInReading(
    "dates-as-numbers",
    "warning",
    mark(
        "{columns} holds dates of about 1900, which is how a spreadsheet shows a number, such as a "
        "count of days, in a cell formatted as a date: {cells}. They were read as those numbers."
    ),
    remedies=lambda f: [_step(f, tr("They are dates"), "SetKind", "date")],
)
TWO_DIGIT_YEARS = MendedInReading(
    "two-digit-years",
    "note",
    mark(
        "The years of {columns} have two digits, and were read as {first} to {last}. If that is "
        "wrong, write them with four digits in the file."
    ),
    on_paper=mark("The years of {columns} have two digits, so their century was inferred."),
)
OPEN_BANDS = MendedInReading(
    "open-bands",
    "note",
    mark(
        "{columns} has a few values, with a band at one end: {cells}. It was read as categories, "
        "in the order of their numbers."
    ),
    remedies=lambda f: [_as_numbers(f)],
)
POSSIBLE_DATES = Asked(
    "possible-dates",
    "warning",
    mark(
        "Does {columns} hold dates? Its numbers are those that a spreadsheet shows for dates that "
        "have lost their format. For now it is a measurement, which may be used as a predictor."
    ),
    remedies=lambda f: [_step(f, tr("They are dates"), "SetKind", "date"), _as_numbers(f)],
    as_is="",
)
DETECTION_LIMIT = MendedInReading(
    "detection-limit",
    "note",
    mark(
        "{columns} has values beyond a laboratory limit: {cells}. Each counts as the limit "
        "itself, but stays on its own side of a cut-off, or is left out if that side is unknown."
    ),
)
UNREADABLE_NUMBERS = MendedInReading(
    "unreadable-numbers",
    "warning",
    mark("In {columns}, what could not be read as a number counts as missing: {cells}."),
    remedies=lambda f: [_as_missing(f), _as_categories(f)],
)
UNREADABLE_DATES = MendedInReading(
    "unreadable-dates",
    "warning",
    mark("In {columns}, what could not be read as a date counts as missing: {cells}."),
)
MIXED_UNITS = Asked(
    "mixed-units",
    "warning",
    mark("{columns} is in {unit}, so values in other units count as missing: {cells}."),
    remedies=lambda f: [
        converting(f.columns[0], factor, plus, None, None, unit)
        for factor, plus, unit in f.details.get("conversions", ())
    ],
    as_is=mark("Count them as missing"),
)
PARTIAL_UNIT = Caution(
    "partial-unit",
    "warning",
    mark(
        "Only some cells of {columns} give a unit: {cells}. The numbers were read as they stand. "
        "Check that the others are in {unit} too."
    ),
)
LABORATORY_FLAGS = MendedInReading(
    "laboratory-flags",
    "note",
    mark(
        "In {columns}, marks after a number were taken for a laboratory's flags, not for units: "
        "{cells}. The numbers were read as they stand."
    ),
)
BLOOD_PRESSURE = Caution(
    "blood-pressure",
    "warning",
    mark(
        "{columns} has two numbers in a cell, like a blood pressure: {cells}. To use them, split "
        "it into two columns in the file."
    ),
)
REDCAP_COLUMN = MendedInReading(
    "redcap-column",
    "note",
    mark("{columns} looks like one of REDCap's own columns, and was read as free text."),
    remedies=lambda f: [_as_categories(f)],
)
EMPTY_OR_NO = Asked(
    "empty-or-no",
    "warning",
    mark(
        "{columns} holds only “{value}” and empty cells. Does an empty cell mean “no”? For now it "
        "counts as missing, so the column cannot tell patients apart."
    ),
    on_paper=mark(
        "{columns} holds only one value and empty cells. These count as missing, not as “no”, so "
        "the column cannot tell patients apart."
    ),
    remedies=lambda f: [
        _step(f, tr("Empty means no"), "FillEmpty", "0" if f.details["numeric"] else "no")
    ],
    as_is=mark("Empty means not known"),
)
STORED_PERCENTAGES = MendedInReading(
    "stored-percentages",
    "warning",
    mark(
        "{columns} mixes fractions with percentages typed as text: {cells}. The fractions were "
        "read as percentages, so a half is 50."
    ),
)
MIXED_COLUMN = Asked(
    "mixed-column",
    "warning",
    mark(
        "{columns} was not read as numbers, because much of it is text: {cells}. If it is a "
        "measurement, read it as numbers and the text will count as missing."
    ),
    remedies=lambda f: [_as_numbers(f), _as_categories(f)],
    as_is="",
)
NUMBERS_AS_DATES = MendedInReading(
    "numbers-as-dates",
    "note",
    mark("Numbers in {columns} were read as dates: {cells}."),
    remedies=lambda f: [_as_numbers(f)],
)
MISSING_CODES = MendedInReading(
    "missing-codes", "note", mark("In {columns}, cells holding {codes} count as missing.")
)
CODE_OR_CATEGORY = MendedInReading(
    "code-or-category",
    "note",
    mark("In {columns}, cells holding {codes} count as missing, not as a category."),
    remedies=lambda f: [
        _step(f, tr("Keep as a category"), "KeepAsCategory", tuple(f.details["codes"]))
    ],
)
CODE_KEPT = Caution(
    "code-kept",
    "note",
    mark(
        "In {columns}, cells holding {codes} count as a category, not as missing, because the "
        "other categories are similar codes."
    ),
    remedies=lambda f: [_as_missing(f)],
)


def _merged_spellings(f: Finding) -> str:
    groups = (
        tr("{spellings} as “{level}”", spellings=quoted_list(spellings), level=level)
        for level, *spellings in f.details["groups"]
    )
    return tr(
        "In {columns}, different spellings were read as one: {groups}.",
        columns=quoted_list(f.columns),
        groups="; ".join(groups),
    )


MERGED_SPELLINGS = MendedInReading(
    "merged-spellings",
    "note",
    _merged_spellings,
    on_paper=mark("In {columns}, different spellings were read as one."),
    remedies=lambda f: [_step(f, tr("Keep them apart"), "KeepSpellings")],
)


def _near_miss(f: Finding) -> str:
    pairs = (
        tr("“{rare}” and “{common}”", rare=rare, common=common)
        for rare, common in f.details["pairs"][:8]
    )
    return tr(
        "Are these the same category of {columns}: {pairs}? For now they are kept apart.",
        columns=quoted_list(f.columns),
        pairs="; ".join(pairs),
    )


NEAR_MISS = Asked(
    "near-miss",
    "warning",
    _near_miss,
    on_paper=mark("Some categories of {columns} are spelt almost alike. They were kept apart."),
    remedies=lambda f: [merging(f.columns[0], *pair) for pair in f.details["pairs"][:8]],
    as_is=mark("They are different"),
)

NOT_DERIVED = Caution(
    "not-derived",
    "warning",
    by_rows(
        "{column} has no value in {n} row, where it would take the logarithm of zero or less, or "
        "divide by zero. It counts as missing there.",
        "{column} has no value in {n} rows, where it would take the logarithm of zero or less, or "
        "divide by zero. It counts as missing there.",
    ),
)

BEYOND_CUTOFF = Asked(
    "beyond-cutoff",
    "warning",
    by_rows(
        "“{name}” is cut at a value that leaves {n} result in doubt, as it gives only a laboratory "
        "limit. It counts as missing. A cut at the limit would keep it.",
        "“{name}” is cut at a value that leaves {n} results in doubt, as they give only a "
        "laboratory limit. They count as missing, which biases the rest. A cut at the limit would "
        "keep them.",
    ),
    as_is=mark("Count them as missing"),
)

NEGATIVE_SPAN = Asked(
    "dates-reversed",
    "warning",
    by_rows(
        "{column} is negative in {n} row, whose second date comes before the first. Check it.",
        "{column} is negative in {n} rows, whose second date comes before the first. Check them.",
    ),
    as_is=mark("The dates are right"),
)
