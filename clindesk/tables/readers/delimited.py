"""CSV, TSV and pasted cells."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from clindesk.findings.about_layout import ROW_NAMES, STRAY_QUOTES
from clindesk.tables.parsing.words import COUNTER_WORDS, ID_WORDS, PERSON_WORDS, name_words
from clindesk.tables.readers.limits import (
    SUFFIXES,
    check_extent,
    damaged,
    other_encoding,
    other_format,
)
from clindesk.tables.readers.packing import make_sheet, pack_rows
from clindesk.tables.readers.quotes import CarefulRows, csv_rows
from clindesk.tables.sheet import SEPARATORS, Progress, ReadChoices, ReadOptions, Sheet, offering

_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 60
_HEAD = 2000
_LEAST_NAMED_ROWS = 5
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_LINE_END = re.compile(r"[\r\n]")
# Exports write ="007" to keep a spreadsheet from dropping the zeros.
_FORCED_TEXT = re.compile(r'(?<=[,;\t|\r\n])=("[^"\r\n]{1,80}")(?=[,;\t|\r\n]|\Z)')
_FENCE = re.compile(r"\A```\w*(?=[\r\n])|(?<=[\r\n])```\s*\Z")
_MARKUP = re.compile(r"\s*(<(\?xml|!doctype|html|table|head|meta)\b|%PDF-|\{\\rtf)", re.IGNORECASE)
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")
# A separator left inside a cell, other than a comma within a number.
_LEFTOVER = re.compile(r"[;\t|]|,(?:(?<!\d,)|(?!\d)|\d{1,2},)")


def read_delimited(data: bytes, name: str, options: ReadOptions, progress: Progress) -> Sheet:
    from charset_normalizer import from_bytes

    allowed = [options.encoding] if options.encoding else ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(
        data, cp_isolation=allowed, threshold=math.inf, steps=1, preemptive_behaviour=False
    )
    # The library ranks by how much a reading looks like prose, which signs such as ≥ do not.
    decoded = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    check_text(data[:_HEAD].decode("latin-1") if decoded is None else str(decoded), name)
    with offering(ReadChoices(encoding=True, separator=True)):
        if decoded is None:
            raise other_encoding(name)
        return split_text(str(decoded), name, options.separator, decoded.encoding, progress)


def check_text(text: str, name: str) -> None:
    """Refuse a web page, a document or a picture, and bytes that are no text at all."""
    head = text[:_HEAD].removeprefix("\ufeff")
    if _MARKUP.match(head):
        raise other_format(name)
    if len(_CONTROL.findall(head)) > 2 + len(head) / 50:
        raise damaged(name) if name.lower().endswith(SUFFIXES) else other_format(name)


def split_text(
    text: str, name: str, separator: str | None, encoding: str, progress: Progress
) -> Sheet:
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    if text.startswith("```"):
        text = _FENCE.sub("", text)
    if '="' in text:
        text = _FORCED_TEXT.sub(r"\1", text)
    if declared := _SEP_LINE.match(text):
        separator = separator or declared[1]
        text = text[declared.end() :]
    separator = separator or _likeliest_separator(text[:_SAMPLE_CHARACTERS])
    # Spreadsheets may write bare separators down to their last row.
    if last_line_end := _LINE_END.search(text, len(text.rstrip(f"{separator}\r\n "))):
        text = text[: last_line_end.end()]
    lines = max(text.count("\n"), text.count("\r")) + 1
    if '"' not in text:
        check_extent(lines - 1, text.count(separator) // lines + 1 if separator != " " else 1)
    sheet = _split_rows(text, name, separator, lines, progress)
    return replace(_without_row_names(sheet), encoding=encoding)


def _split_rows(text: str, name: str, separator: str, lines: int, progress: Progress) -> Sheet:
    with suppress(csv.Error):
        columns, widths = pack_rows(csv_rows(_lines(text), separator, True), False, lines, progress)
        # Fewer rows than lines: some cell runs over several, rightly or not.
        if len(widths) >= lines - text.endswith(("\r", "\n")):
            return make_sheet(name, columns, widths, separator=separator)
    rows = CarefulRows(list(_lines(text)), separator)
    packed = pack_rows(iter(rows), False, lines, progress)
    findings = (STRAY_QUOTES.found(details={"rows": rows.strays}),) if rows.strays else ()
    return make_sheet(name, *packed, separator=separator, findings=findings)


def _without_row_names(sheet: Sheet) -> Sheet:
    """The sheet without the name that R writes before each row, under no heading."""
    width, below = len(sheet.columns), slice(1, None)
    if len(sheet) <= _LEAST_NAMED_ROWS or sheet.row_widths[0] != width - 1 or width < 3:
        return sheet
    if (sheet.row_widths[below] != width).any() or not sheet.columns[-1].codes.any():
        return sheet
    first, second = (len({*column.cells(below)} - {""}) for column in sheet.columns[:2])
    header = [column.cells(slice(1))[0] for column in sheet.columns[:-1]]
    # Under "id" they are the file's own codes, and a comma in each row makes the extra cell.
    own_codes = name_words(header[0]) & (ID_WORDS | PERSON_WORDS | COUNTER_WORDS) and second < first
    if first < len(sheet) - 1 or own_codes:
        return sheet
    rows = chain([header], zip(*(column.cells(below) for column in sheet.columns[1:]), strict=True))
    columns, widths = pack_rows(rows, False, len(sheet), lambda share: None)
    findings = (*sheet.findings, ROW_NAMES.found())
    return replace(sheet, columns=tuple(columns), row_widths=widths, findings=findings)


def _lines(text: str) -> Iterator[str]:
    return chain.from_iterable(_pieces(text))


def _pieces(text: str) -> Iterator[io.StringIO]:
    """The text in pieces of whole lines, since StringIO takes four bytes for a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 1_000_000) + 1 or len(text)
        yield io.StringIO(text[start:end], newline="")
        start = end


def _sample_rows(sample: str, separator: str) -> list[list[str]]:
    try:
        return list(islice(filter(None, csv_rows(_lines(sample), separator)), _SAMPLE_ROWS))
    except csv.Error:
        return []


def _likeliest_separator(sample: str) -> str:
    """The one that splits most rows, evenly, and leaves no other behind. Ties go to the rarer."""

    def merit(separator: str) -> int:
        rows = _sample_rows(sample, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return -_SAMPLE_ROWS
        leftovers = sum(bool(_LEFTOVER.search("\0".join(row))) for row in rows)
        return widths.total() + max(widths.values()) - leftovers

    present = [separator for separator in SEPARATORS if separator != " " and separator in sample]
    if present:
        return max(present, key=merit) if len(present) > 1 else present[0]
    header, *widths = [len(row) for row in _sample_rows(sample, " ")] or [0]
    with_row_names = len(widths) >= _LEAST_NAMED_ROWS and set(widths) == {header + 1}
    return " " if header > 1 and (with_row_names or set(widths) <= {header}) else ","
