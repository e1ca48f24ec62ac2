"""Rows among the patients that are not patients: totals, notes, repeated headers, broken rows."""

import math
import re
from collections import Counter

import numpy as np

from clindesk.findings import Definition, Finding, about_layout
from clindesk.tables.parsing.layout import Layout, RowSample, is_value, is_word
from clindesk.tables.parsing.legends import legend_rows
from clindesk.tables.parsing.numbers import HAS_DIGIT, parse_number
from clindesk.tables.parsing.summary_rows import unlabelled_summaries
from clindesk.tables.parsing.words import TOTAL, TOTAL_ALONE
from clindesk.tables.sheet import SEPARATORS, Sheet, SheetColumn
from clindesk.text import InputError, mark

_FOOT_ROWS = 20
_DECIMALS = re.compile(r"[.,](\d+)$")
_SUBTOTAL = re.compile(r"\0((?:grand |sub-? ?)?total[eis]?\b[^\0]{0,30})(?=\0)", re.IGNORECASE)


def drop_strays(sheet: Sheet, sample: RowSample, layout: Layout, included: set[int]) -> None:
    def drop(what: Definition, positions: list[int]) -> None:
        positions = sorted(at for at in positions if sheet.row_numbers[at] not in included)
        if positions:
            layout.rows = np.setdiff1d(layout.rows, positions)
            rows = sheet.row_numbers[positions].tolist()
            layout.findings.append(what.found(details={"rows": rows}))

    if not len(layout.rows):
        return
    drop(about_layout.REPEATED_HEADER, _repeated_headers(sheet, sample, layout))
    totals, notes = _foot(sheet, sample, layout.rows)
    above = layout.rows[: len(layout.rows) - len(totals) - len(notes)]
    legend = legend_rows(sheet, sample, above)
    if len(legend) > len(unlabelled_summaries(sheet, sample, above) if legend else ()):
        drop(about_layout.LEGEND_ROWS, legend)
        more_totals, more_notes = _foot(sheet, sample, above[: -len(legend)])
        totals, notes = totals + more_totals, notes + more_notes
    drop(about_layout.TOTALS_ROW, list({*totals, *_subtotals(sheet, sample, layout.rows)}))
    drop(about_layout.FOOTNOTES, notes)
    drop(about_layout.SUMMARY_ROWS, unlabelled_summaries(sheet, sample, layout.rows))
    drop(about_layout.SECTION_ROWS, _headings(sheet, sample, layout.rows))
    if sheet.separator and layout.header_row and len(layout.rows):
        drop(about_layout.LONG_ROWS, _long_rows(sheet, layout))
        _report_short_rows(sheet, layout)


def unsplit_rows(sample: RowSample) -> list[Finding]:
    """A table of one column, most of whose cells are whole rows."""
    if len(sample.positions) == 1:
        cells = [row[0] for row in sample.rows if not is_value(row[0])]
        if any(sum(sign in c for c in cells) > 0.8 * len(sample.rows) for sign in SEPARATORS):
            return [about_layout.ONE_COLUMN.found(details={"cell": cells[-1][:60]})]
    return []


def _headings(sheet: Sheet, sample: RowSample, rows: np.ndarray) -> list[int]:
    """Rows such as CASES and CONTROLS: a word of its own in the first column, and nothing else."""
    first, *rest = (sheet.columns[at] for at in sample.positions)
    alone = rows
    for column in sheet.columns[sample.positions[0] + 1 :]:
        alone = alone[column.codes[alone] == 0]
    if len(rest) < 2 or not 0 < len(alone) <= len(rows) / 4:
        return []
    beside_data = Counter(first.cells(np.setdiff1d(rows, alone)))
    return [
        at
        for at, cell in zip(alone.tolist(), first.cells(alone), strict=True)
        # A code such as P017 is a patient of whom nothing is known.
        if is_word(cell) and not beside_data[cell] and (" " in cell or not HAS_DIGIT(cell))
    ]


def _holding(column: SheetColumn, rows: np.ndarray, texts: set[str]) -> np.ndarray:
    """Those of the rows whose cell is one of the texts."""
    wanted = np.fromiter(map(texts.__contains__, column.texts()), bool)
    return rows[np.append(wanted, np.zeros(len(column.numbers), bool))[column.codes[rows]]]


def _repeated_headers(sheet: Sheet, sample: RowSample, layout: Layout) -> list[int]:
    named = [at for at in sample.positions if is_word(layout.names[at])]
    if len(named) < 2:
        return []
    rows = layout.rows
    for at in sorted(named, key=lambda at: len(sheet.columns[at].joined_texts)):
        rows = _holding(sheet.columns[at], rows, {layout.names[at]})
        if not len(rows):
            return []
    if any(sample.numeric[sample.positions.index(at)] for at in named):
        return rows.tolist()
    # With no name above numbers, only names that no patient holds show these rows to be headers.
    held = (_holding(sheet.columns[at], layout.rows, {layout.names[at]}) for at in named)
    apart = any(len(holders) == len(rows) for holders in held)
    return rows.tolist() if apart and 4 * len(rows) < len(layout.rows) else []


def _subtotals(sheet: Sheet, sample: RowSample, rows: np.ndarray) -> list[int]:
    """Rows such as "Total", in a first column of numbers or one whose cells never repeat."""
    first = sheet.columns[sample.positions[0]]
    labels = set(_SUBTOTAL.findall(first.joined_texts + "\0"))
    if not labels or not (sample.numeric[0] or len(sample.tallies[0]) > 0.8 * len(sample.rows)):
        return []
    found = _holding(first, rows, labels)
    cells = zip(*(sheet.columns[at].cells(found) for at in sample.positions), strict=True)
    return [at for at, row in zip(found.tolist(), cells, strict=True) if _is_total(sample, row)]


def _is_total(sample: RowSample, row: tuple[str, ...]) -> bool:
    """A word such as "Mean" and otherwise only numbers; after "Total", no patient's category."""
    labels = [(at, cell) for at, cell in enumerate(row) if is_word(cell)]
    if not labels or any(not sample.numeric[at] and sample.tallies[at][c] > 1 for at, c in labels):
        return False
    if labels[0][1].lower().rstrip(":") in TOTAL_ALONE:
        return True
    return bool(TOTAL.fullmatch(labels[0][1])) and all(
        TOTAL.fullmatch(cell) or cell[0].isdigit() for _, cell in labels
    )


def _foot(sheet: Sheet, sample: RowSample, rows: np.ndarray) -> tuple[list[int], list[int]]:
    """The totals and the notes that follow the last patient."""
    totals: list[int] = []
    notes: list[int] = []
    last = rows[1:][-_FOOT_ROWS:]
    cells = zip(*(sheet.columns[at].cells(last) for at in sample.positions), strict=True)
    for at, row in reversed(list(zip(last.tolist(), cells, strict=True))):
        above = rows[rows < at]
        if _is_note(sample, row, sheet.row_numbers[at] > sheet.row_numbers[at - 1] + 1):
            notes.append(at)
        elif _is_foot_total(sheet, sample, row, above) or _adds_up(sheet, sample, row, above):
            totals.append(at)
        else:
            break
    return totals, notes


def _is_note(sample: RowSample, row: tuple[str, ...], after_gap: bool) -> bool:
    first = row[0]
    if len(row) < 2 or not is_word(first) or sample.tallies[0][first] > 1:
        return False
    if any(row[1:]):
        return len(row) > 3 and sample.is_remark(row) and not TOTAL.fullmatch(first)
    return after_gap or sample.numeric[0] or first.count(" ") > 1 or first[0] in "*#†("


def _is_foot_total(
    sheet: Sheet, sample: RowSample, row: tuple[str, ...], above: np.ndarray
) -> bool:
    """Whether a last row is a total. A category such as "media" also occurs further up."""
    if not _is_total(sample, row):
        return False
    at = next(at for at, cell in enumerate(row) if is_word(cell))
    column = sheet.columns[sample.positions[at]]
    leads = not any(row[:at])
    return leads and (sample.numeric[at] or not len(_holding(column, above, {row[at]})))


def _adds_up(sheet: Sheet, sample: RowSample, row: tuple[str, ...], above: np.ndarray) -> bool:
    """A totals row with no label: it has gaps, and its numbers are the sums or the means."""
    filled = [(at, cell) for at, cell in zip(sample.positions, row, strict=True) if cell]
    if not 0 < len(filled) < len(row) or len(above) < 4:
        return False
    if not all(is_value(cell) for _, cell in filled):
        return False
    if all(_is_sum(cell, sheet.columns[at], above) for at, cell in filled):
        return True
    # A whole number near the mean could well be a patient's.
    unlike_a_patient = not row[0] and any(_DECIMALS.search(cell) for _, cell in filled)
    return unlike_a_patient and all(_is_mean(cell, sheet.columns[at], above) for at, cell in filled)


def _is_mean(cell: str, column: SheetColumn, rows: np.ndarray) -> bool:
    """Whether the cell is the mean of those rows, to as many decimals as the cell shows."""
    target, decimals = parse_number(cell), _DECIMALS.search(cell)
    numbers = [number for number in map(parse_number, column.cells(rows)) if number]
    if target is None or len(numbers) < 3:
        return False
    rounding = 0.51 / 10 ** min(6, len(decimals[1]) if decimals else 0)
    means = np.mean([number[:2] for number in numbers], axis=0)
    return bool((abs(means[:, None] - np.array(target[:2])) <= rounding).any())


def _is_sum(total: str, column: SheetColumn, rows: np.ndarray) -> bool:
    target = parse_number(total)
    if target is None:
        return False
    # The first rows usually settle it, without reading a long column.
    first = filter(None, map(parse_number, column.cells(rows[:100])))
    if any(np.nanmin(number[:2]) >= np.nanmax(target[:2]) for number in first):
        return False
    numbers = [n for n in map(parse_number, column.cells(rows)) if n and n.with_point != 0]
    if len(numbers) < 3:
        return False
    return math.isclose(sum(n.with_point for n in numbers), target.with_point) or math.isclose(
        sum(n.with_comma for n in numbers), target.with_comma
    )


def _header_width(sheet: Sheet, layout: Layout) -> int:
    return int(sheet.row_widths[np.searchsorted(sheet.row_numbers, layout.header_row)])


def _long_rows(sheet: Sheet, layout: Layout) -> list[int]:
    """An unquoted separator has pushed these rows' cells into the wrong columns."""
    width, widths = _header_width(sheet, layout), sheet.row_widths[layout.rows]
    if widths.max() <= width:
        return []
    # A row may have been pushed along even though the cell that spills over is empty.
    long = widths > width if 2 * (widths > width).sum() < len(widths) else widths > widths.min()
    long &= widths > width
    for column in sheet.columns[width:]:
        long |= column.codes[layout.rows] != 0
    rows = layout.rows[long]
    if 4 * len(rows) > len(layout.rows):
        raise InputError(
            mark(
                "Row {row} has {cells} cells, but the header has {names}, and {count} rows in all "
                "have too many. A decimal comma or a separator inside a cell may be the cause. "
                "Choose another separator or header row, or save the table as xlsx."
            ),
            row=int(sheet.row_numbers[rows[0]]),
            cells=int(sheet.row_widths[rows[0]]),
            names=width,
            count=len(rows),
        )
    return rows.tolist()


def _report_short_rows(sheet: Sheet, layout: Layout) -> None:
    named = max((at + 1 for at, name in enumerate(layout.names) if name), default=0)
    short = layout.rows[sheet.row_widths[layout.rows] < named]
    if len(short):
        rows = sheet.row_numbers[short].tolist()
        layout.findings.append(about_layout.SHORT_ROWS.found(details={"rows": rows}))
