"""Findings of reading a file: its sheets, its header, and rows that are not patients."""

from clindesk.findings.about_joins import JoinSheet
from clindesk.findings.definition import Asked, Caution, Finding, MendedInReading, Sentence
from clindesk.findings.remedies import AddStep, Remedy, reading_options
from clindesk.text import mark, tr


def _of_rows(one: str, many: str) -> Sentence:
    return lambda f: f.filled(one if len(f.details["rows"]) == 1 else many)


def _read_as_data(f: Finding) -> list[Remedy]:
    return [AddStep(tr("Read as data"), "IncludeRows", (tuple(f.details["rows"]),))]


ONE_COLUMN = Asked(
    "one-column",
    "serious",
    mark(
        "The table was read as one column, but cells such as “{cell}” seem to hold whole rows. For "
        "a text file, choose the separator. In a spreadsheet, split the column with Text to "
        "Columns."
    ),
    on_paper=mark("The table was read as one column, but its cells seem to hold whole rows."),
    remedies=reading_options,
    as_is=mark("It is one column"),
)
RENAMED_COLUMNS = MendedInReading(
    "renamed-columns",
    "note",
    mark("Columns whose name was empty or already taken are called {columns}."),
)
NO_HEADER = Asked(
    "no-header",
    "warning",
    mark(
        "No row of column names was found, so the columns go by their letters. If there is one, "
        "choose it as the header row."
    ),
    remedies=reading_options,
    as_is=mark("There is no header"),
)
SECOND_HEADER = MendedInReading(
    "second-header",
    "note",
    _of_rows(
        mark("Row {rows} was read as units or as part of the header, not as a patient."),
        mark("Rows {rows} were read as units or as part of the header, not as patients."),
    ),
    remedies=_read_as_data,
)
TITLE_ROWS = MendedInReading(
    "title-rows",
    "note",
    _of_rows(
        mark("Row {rows} lies above the column names, and was not read as a patient."),
        mark("Rows {rows} lie above the column names, and were not read as patients."),
    ),
)
ROW_NAMES = MendedInReading(
    "row-names",
    "warning",
    mark(
        "Every row has one cell more than the header, as in files written by R. The first cell was "
        "taken for the row's name and left out. Check that each column has its own values."
    ),
)
STRAY_QUOTES = Caution(
    "stray-quotes",
    "warning",
    _of_rows(
        mark(
            "Row {rows} has a lone quotation mark, which was read as it stands. If it means “the "
            "same as above”, put the value in its place."
        ),
        mark(
            "Rows {rows} have lone quotation marks, which were read as they stand. If they mean "
            "“the same as above”, put the values in their place."
        ),
    ),
)
DATA_ABOVE_HEADER = Asked(
    "data-above-header",
    "warning",
    mark(
        "The column names were taken from row {header_row}. What lies above it was skipped, though "
        "some of it looks like data (row {rows}). Check the header row."
    ),
    remedies=reading_options,
    as_is=mark("The header is right"),
)
TOTALS_ROW = MendedInReading(
    "totals-row",
    "note",
    _of_rows(
        mark("Row {rows} looks like a totals row and was left out."),
        mark("Rows {rows} look like totals and were left out."),
    ),
    remedies=_read_as_data,
)
SUMMARY_ROWS = MendedInReading(
    "summary-rows",
    "warning",
    _of_rows(
        mark("Row {rows} looks like counts or averages of the rows above, and was left out."),
        mark("Rows {rows} look like counts or averages of the rows above, and were left out."),
    ),
    remedies=_read_as_data,
)
FOOTNOTES = MendedInReading(
    "footnotes",
    "note",
    _of_rows(
        mark("Row {rows} looks like a note below the table and was left out."),
        mark("Rows {rows} look like notes below the table and were left out."),
    ),
    remedies=_read_as_data,
)
LEGEND_ROWS = MendedInReading(
    "legend-rows",
    "warning",
    _of_rows(
        mark("Row {rows} looks like a key below the table, not a patient, and was left out."),
        mark("Rows {rows} look like a key below the table, not patients, and were left out."),
    ),
    remedies=_read_as_data,
)
SECTION_ROWS = MendedInReading(
    "section-rows",
    "warning",
    _of_rows(
        mark(
            "Row {rows} holds only a heading and was left out. If it names a group of patients, "
            "give the group a column in the file."
        ),
        mark(
            "Rows {rows} hold only headings and were left out. If they name groups of patients, "
            "give the group a column in the file."
        ),
    ),
    remedies=_read_as_data,
)
REPEATED_HEADER = MendedInReading(
    "repeated-header",
    "note",
    _of_rows(
        mark("Row {rows} repeats the column names and was left out."),
        mark("Rows {rows} repeat the column names and were left out."),
    ),
    remedies=_read_as_data,
)
LONG_ROWS = Asked(
    "long-rows",
    "serious",
    _of_rows(
        mark(
            "Row {rows} has more cells than the header and was left out, since its values may be "
            "in the wrong columns. Look for a separator inside a cell."
        ),
        mark(
            "Rows {rows} have more cells than the header and were left out, since their values may "
            "be in the wrong columns. Look for a separator inside a cell."
        ),
    ),
    remedies=_read_as_data,
    as_is=mark("Leave such rows out"),
)
SHORT_ROWS = Caution(
    "short-rows",
    "warning",
    _of_rows(
        mark(
            "Row {rows} has fewer cells than the header, so its last columns count as missing. "
            "Check that the file is complete."
        ),
        mark(
            "Rows {rows} have fewer cells than the header, so their last columns count as missing. "
            "Check that the file is complete."
        ),
    ),
)
OTHER_SHEETS = Caution(
    "other-sheets",
    "note",
    mark("Only the sheet “{sheet}” was read. The workbook also has data in {sheets}."),
    remedies=lambda f: [
        JoinSheet(tr("Join “{sheet}”…", sheet=sheet), sheet) for sheet in f.details["sheets"][:3]
    ],
)
UNCALCULATED_FORMULAS = Caution(
    "uncalculated-formulas",
    "warning",
    mark(
        "Some formulas were saved without their results, and count as missing. Open the workbook "
        "in a spreadsheet program and save it again."
    ),
)
