"""CSV, TSV and pasted cells."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from clindesk.tables.readers.limits import check_extent, damaged
from clindesk.tables.readers.packing import make_sheet, pack_rows
from clindesk.tables.sheet import SEPARATORS, Progress, ReadOptions, Sheet
from clindesk.text import InputError, mark

_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 60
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
    if decoded is None:
        raise InputError(
            mark(
                "“{name}” could not be read as text. Choose another encoding, or save it again "
                "as xlsx or as CSV UTF-8."
            ),
            name=name,
        )
    return split_text(str(decoded), name, options.separator, decoded.encoding, progress)


def split_text(
    text: str, name: str, separator: str | None, encoding: str, progress: Progress
) -> Sheet:
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    head = text[:2000]
    if _MARKUP.match(head) or len(_CONTROL.findall(head)) > 2 + len(head) / 50:
        raise damaged(name)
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
    try:
        packed = pack_rows(_reader(text, separator, strict=True), False, lines, progress)
    except csv.Error:
        packed = pack_rows(_loosely_quoted_rows(text, separator), False, lines, progress)
    return make_sheet(name, *packed, encoding=encoding, separator=separator)


def _lines(text: str) -> Iterator[str]:
    # StringIO takes four bytes for a character, so it is given the text in pieces.
    start = 0
    while start < len(text):
        end = text.find("\n", start + 1_000_000) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def _reader(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _loosely_quoted_rows(text: str, separator: str) -> Iterator[list[str]]:
    """Stray quotation marks are harmless, unless one swallows the rows after it."""
    row_number = 1
    try:
        for row in _reader(text, separator):
            if any("\n" in cell or "\r" in cell for cell in row):
                break
            yield row
            row_number += 1
        else:
            return
    except csv.Error:
        pass
    raise InputError(
        mark(
            "Row {row} has a quotation mark that is never closed, or a cell too long to read. "
            "Correct that row, or save the table as xlsx."
        ),
        row=row_number,
    )


def _sample_rows(sample: str, separator: str) -> list[list[str]]:
    try:
        return list(islice(filter(None, _reader(sample, separator)), _SAMPLE_ROWS))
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
    evenly_spaced = len({len(row) for row in _sample_rows(sample, " ")}) == 1
    return " " if evenly_spaced and " " in sample else ","
