"""The findings of reading in words, and the steps that answer them in one click."""

from collections.abc import Callable, Iterable

from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.cleaning.recipe import Step, quoted_list, row_list
from clindesk.text import Finding, Wording, listing, mark, tr, trn


def _values(finding: Finding) -> dict[str, object]:
    """Whatever a sentence may name. Those about cells show the first few, with their rows."""
    details = finding.details
    values = {**details, "columns": quoted_list(finding.columns)}
    if "cells" in details:
        cells = [
            tr("“{cell}” in row {row}", cell=cell, row=row)
            for cell, row in zip(details["cells"], details["rows"], strict=True)
        ]
        if more := details["count"] - len(cells):
            cells.append(trn("{n} more", "{n} more", more))
        values["cells"] = listing(cells)
    for name in ("codes", "sheets"):
        values[name] = quoted_list(details.get(name, ()))
    values["rows"] = row_list(details.get("rows", ()))
    return values


def _says(sentence: str) -> Callable[[Finding], str]:
    return lambda finding: tr(sentence, **_values(finding))


def _says_of_rows(one: str, many: str) -> Callable[[Finding], str]:
    return lambda finding: tr(
        one if len(finding.details["rows"]) == 1 else many, **_values(finding)
    )


def _says_by(detail: str, sentences: dict[str, str]) -> Callable[[Finding], str]:
    return lambda finding: tr(sentences[finding.details[detail]], **_values(finding))


def _merged_spellings(finding: Finding) -> str:
    groups = (
        tr("{spellings} as “{level}”", spellings=quoted_list(spellings), level=level)
        for level, *spellings in finding.details["groups"]
    )
    return tr(
        "In {columns}, different spellings were read as one: {groups}.",
        columns=quoted_list(finding.columns),
        groups="; ".join(groups),
    )


def _near_miss(finding: Finding) -> str:
    pairs = (
        tr("“{rare}” and “{common}”", rare=rare, common=common)
        for rare, common in finding.details["pairs"][:8]
    )
    return tr(
        "Are these the same category of {columns}: {pairs}? For now they are kept apart.",
        columns=quoted_list(finding.columns),
        pairs="; ".join(pairs),
    )


WORDING: Wording = {
    "ambiguous-number": _says_by(
        "mark",
        {
            ".": mark(
                "Which is the decimal mark in {columns}? The cells could be read in two ways: "
                "{cells}. For now it is the point, so 1.234 is just above one and 1,234 is above "
                "a thousand."
            ),
            ",": mark(
                "Which is the decimal mark in {columns}? The cells could be read in two ways: "
                "{cells}. For now it is the comma, so 1,234 is just above one and 1.234 is above "
                "a thousand."
            ),
        },
    ),
    "ambiguous-date": _says_by(
        "order",
        {
            "day-first": mark(
                "Does the day or the month come first in {columns}? The cells could be read in "
                "two ways: {cells}. For now the day comes first."
            ),
            "month-first": mark(
                "Does the day or the month come first in {columns}? The cells could be read in "
                "two ways: {cells}. For now the month comes first."
            ),
        },
    ),
    "detection-limit": _says(
        mark(
            "{columns} has values beyond a laboratory limit: {cells}. Each was read as the limit "
            "itself."
        )
    ),
    "unreadable-numbers": _says(
        mark("In {columns}, what could not be read as a number counts as missing: {cells}.")
    ),
    "unreadable-dates": _says(
        mark("In {columns}, what could not be read as a date counts as missing: {cells}.")
    ),
    "mixed-units": _says(
        mark(
            "{columns} is in {unit}, so values in other units count as missing: {cells}. Convert "
            "them in the file."
        )
    ),
    "partial-unit": _says(
        mark(
            "Only some cells of {columns} give a unit: {cells}. The numbers were read as they "
            "stand. Check that the others are in {unit} too."
        )
    ),
    "laboratory-flags": _says(
        mark(
            "In {columns}, marks after a number were taken for a laboratory's flags, not for "
            "units: {cells}. The numbers were read as they stand."
        )
    ),
    "blood-pressure": _says(
        mark(
            "{columns} has two numbers in a cell, like a blood pressure: {cells}. To use them, "
            "split it into two columns in the file."
        )
    ),
    "redcap-column": _says(
        mark("{columns} looks like one of REDCap's own columns, and was read as free text.")
    ),
    "empty-or-no": _says(
        mark(
            "{columns} holds only “{value}” and empty cells. Does an empty cell mean “no”? For "
            "now it counts as missing, so the column cannot tell patients apart."
        )
    ),
    "one-column": _says(
        mark(
            "The table was read as one column, but cells such as “{cell}” seem to hold whole "
            "rows. For a text file, choose the separator. In a spreadsheet, split the column "
            "with Text to Columns."
        )
    ),
    "stored-percentages": _says(
        mark(
            "{columns} mixes fractions with percentages typed as text: {cells}. The fractions "
            "were read as percentages, so a half is 50."
        )
    ),
    "mixed-column": _says(
        mark(
            "{columns} was not read as numbers, because much of it is text: {cells}. If it is a "
            "measurement, read it as numbers and the text will count as missing."
        )
    ),
    "numbers-as-dates": _says(mark("Numbers in {columns} were read as dates: {cells}.")),
    "missing-codes": _says(mark("In {columns}, cells holding {codes} count as missing.")),
    "code-or-category": _says(
        mark("In {columns}, cells holding {codes} count as missing, not as a category.")
    ),
    "code-kept": _says(
        mark(
            "In {columns}, cells holding {codes} count as a category, not as missing, because "
            "the other categories are similar codes."
        )
    ),
    "merged-spellings": _merged_spellings,
    "near-miss": _near_miss,
    "renamed-columns": _says(
        mark("Columns whose name was empty or already taken are called {columns}.")
    ),
    "no-header": _says(
        mark(
            "No row of column names was found, so the columns go by their letters. If there is "
            "one, choose it as the header row."
        )
    ),
    "second-header": _says(
        mark("Row {rows} was read as units or as part of the header, not as a patient.")
    ),
    "data-above-header": _says(
        mark(
            "The column names were taken from row {header_row}. What lies above it was skipped, "
            "though some of it looks like data (row {rows}). Check the header row."
        )
    ),
    "totals-row": _says_of_rows(
        mark("Row {rows} looks like a totals row and was left out."),
        mark("Rows {rows} look like totals and were left out."),
    ),
    "footnotes": _says_of_rows(
        mark("Row {rows} looks like a note below the table and was left out."),
        mark("Rows {rows} look like notes below the table and were left out."),
    ),
    "section-rows": _says_of_rows(
        mark(
            "Row {rows} holds only a heading and was left out. If it names a group of patients, "
            "give the group a column in the file."
        ),
        mark(
            "Rows {rows} hold only headings and were left out. If they name groups of patients, "
            "give the group a column in the file."
        ),
    ),
    "repeated-header": _says_of_rows(
        mark("Row {rows} repeats the column names and was left out."),
        mark("Rows {rows} repeat the column names and were left out."),
    ),
    "long-rows": _says_of_rows(
        mark(
            "Row {rows} has more cells than the header and was left out, since its values may be "
            "in the wrong columns. Look for a separator inside a cell."
        ),
        mark(
            "Rows {rows} have more cells than the header and were left out, since their values "
            "may be in the wrong columns. Look for a separator inside a cell."
        ),
    ),
    "short-rows": _says_of_rows(
        mark(
            "Row {rows} has fewer cells than the header, so its last columns count as missing. "
            "Check that the file is complete."
        ),
        mark(
            "Rows {rows} have fewer cells than the header, so their last columns count as "
            "missing. Check that the file is complete."
        ),
    ),
    "other-sheets": _says(
        mark("Only the sheet “{sheet}” was read. The workbook also has data in {sheets}.")
    ),
    "uncalculated-formulas": _says(
        mark(
            "Some formulas were saved without their results, and count as missing. Open the "
            "workbook in a spreadsheet program and save it again."
        )
    ),
}


def counting_as_missing(column: str, codes: Iterable[str]) -> tuple[str, Step]:
    return tr("Count as missing"), steps.DeclareMissing(column, tuple(codes))


def merging(column: str, rare: str, common: str) -> tuple[str, Step]:
    label = tr("Merge “{rare}” into “{common}”", rare=rare, common=common)
    return label, steps.MergeLevels(column, (rare,), common)


def remedies(finding: Finding) -> tuple[tuple[str, Step], ...]:
    """Each answer's button text, and the step to add to the recipe."""
    details = finding.details
    column = finding.columns[0] if finding.columns else ""
    codes = tuple(details.get("codes", ()))
    as_numbers = tr("Read as numbers"), steps.SetKind(column, "number")
    as_categories = tr("Read as categories"), steps.SetKind(column, "category")
    as_missing = counting_as_missing(column, codes)
    match finding.code:
        case "ambiguous-number":
            return (
                (tr("Decimal point"), steps.SetDecimal(column, ".")),
                (tr("Decimal comma"), steps.SetDecimal(column, ",")),
            )
        case "ambiguous-date":
            return (
                (tr("Day first"), steps.SetDateOrder(column, "day-first")),
                (tr("Month first"), steps.SetDateOrder(column, "month-first")),
            )
        case "unreadable-numbers":
            return as_missing, as_categories
        case "mixed-column":
            return as_numbers, as_categories
        case "numbers-as-dates":
            return (as_numbers,)
        case "redcap-column":
            return (as_categories,)
        case "empty-or-no":
            no = "0" if details["numeric"] else "no"
            return ((tr("Empty means no"), steps.FillEmpty(column, no)),)
        case "code-kept":
            return (as_missing,)
        case "code-or-category":
            return ((tr("Keep as a category"), steps.KeepAsCategory(column, codes)),)
        case "merged-spellings":
            return ((tr("Keep them apart"), steps.KeepSpellings(column)),)
        case "near-miss":
            return tuple(merging(column, rare, common) for rare, common in details["pairs"][:8])
        case "totals-row" | "footnotes" | "section-rows" | "second-header" | "long-rows":
            return ((tr("Read as data"), steps.IncludeRows(tuple(details["rows"]))),)
    return ()
