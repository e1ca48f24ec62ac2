"""How far a zipped workbook's sheets reach, measured before the reader sets memory aside.

A file of 2 kB can put one cell in the far corner of a sheet, or repeat one a billion times.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from clindesk.tables.readers.limits import MAX_CELLS, check_bytes, check_extent

_CHUNK = 1 << 20
_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,7})(\d{1,10})["'][^>/]*>(?!</)""")
_ROW = re.compile(rb"""<(?:\w+:)?row\b(?:[^>]*?\sr=["'](\d{1,10}))?""")
_UNPLACED_CELL = re.compile(rb"<(?:\w+:)?c(?:>| (?![^>]*\br=))")
_ANY_CELL = re.compile(rb"<(?:\w+:)?c[ />]")
_LONG_TEXT = 100
_DECLARED_TEXTS = re.compile(rb"""uniqueCount=["'](\d{1,20})""")
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^<]*<(?:\w+:)?v>(\d{1,10})""")
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_FROM_1904 = re.compile(rb"""date1904=["'](?:1|true)""")

Merged = tuple[tuple[int, int], tuple[int, int]]  # the first and last cell: row and column, from 0


class BrokenPart(Exception):
    """A part of the workbook is absent, or is not what its format says."""


@dataclass
class Extent:
    rows: int = 0
    columns: int = 0
    uncalculated: bool = False  # some formula has no stored result


def _members(archive: ZipFile) -> dict[str, str]:
    return {name.lower().replace("\\", "/"): name for name in archive.namelist()}


def opened(archive: ZipFile, part: str) -> IO[bytes]:
    """A member, whatever its letter case. Raises `BrokenPart` if it is absent or unreadable."""
    member = _members(archive).get(part.lower().replace("\\", "/"), part)
    try:
        return archive.open(member)
    except (KeyError, NotImplementedError, ValueError):
        raise BrokenPart from None


def _parsed(archive: ZipFile, part: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(opened(archive, part).read())
    except LookupError:  # it declares an encoding that does not exist
        raise BrokenPart from None


def counts_from_1904(archive: ZipFile, book: PurePosixPath) -> bool:
    """Whether an xlsx workbook has the calendar of Excel for the Mac."""
    return bool(_FROM_1904.search(opened(archive, str(book)).read()))


def main_part(archive: ZipFile) -> PurePosixPath | None:
    """Where an Office package says that its document is. None for any other archive."""
    members = _members(archive)
    links = _parsed(archive, "_rels/.rels") if "_rels/.rels" in members else ()
    for link in links:
        if link.get("Type", "").endswith("/officeDocument"):
            return PurePosixPath(link.get("Target", "").lower().lstrip("/"))
    return PurePosixPath("xl/workbook.xml") if "xl/workbook.xml" in members else None


def xlsx_parts(archive: ZipFile, book: PurePosixPath) -> dict[str, str]:
    """Each sheet's name, and the member of the archive that holds its cells."""
    members = _members(archive)
    links = _parsed(archive, str(book.parent / "_rels" / f"{book.name}.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {}
    for sheet in _parsed(archive, str(book)).findall(".//{*}sheet"):
        link = next((value for name, value in sheet.items() if name.endswith("}id")), "")
        target = targets.get(link, "").lower()
        if member := members.get(str(book.parent / target).lstrip("/")) or members.get(target):
            parts[sheet.get("name", "")] = member
    return parts


def _pieces(file: IO[bytes], ending: bytes) -> Iterator[bytes]:
    """The XML in pieces that hold whole elements."""
    rest = b""
    while chunk := file.read(_CHUNK):
        whole, end, rest = (rest + chunk).rpartition(ending)
        yield whole + end
        if len(rest) > 32 * _CHUNK:
            raise BrokenPart  # an element never ends
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((sign - 64) * 26**place for place, sign in enumerate(reversed(letters.upper())))


def long_shared_texts(archive: ZipFile) -> dict[int, int]:
    """The length of each long text that cells share, by its number. The reader copies them."""
    lengths: list[int] = []
    for member in archive.namelist():
        if member.lower().endswith("sharedstrings.xml"):
            with opened(archive, member) as file:
                for xml in _pieces(file, b"si>"):
                    if declared := _DECLARED_TEXTS.search(xml):
                        check_bytes(int(declared[1]) * len("<si><t></t></si>"))
                    lengths += map(len, _SHARED_TEXT_END.split(xml)[:-1])
    return {number: length for number, length in enumerate(lengths) if length > _LONG_TEXT}


def xlsx_extent(archive: ZipFile, member: str, long_texts: dict[int, int]) -> Extent:
    """A sheet's size, less cells that are only formatted. Measuring stops once past the limit."""
    extent, row, characters = Extent(), 0, 0
    with opened(archive, member) as file:
        for xml in _pieces(file, b"row>"):
            if cells := _FILLED_CELL.findall(xml):
                letters, numbers = map(set, zip(*cells, strict=True))
                extent.rows = max(extent.rows, *map(int, numbers))
                extent.columns = max(extent.columns, *map(_column_number, letters))
            all_placed = cells and 0 < xml.count(b"<c r=") == xml.count(b"<c")
            if not all_placed and _UNPLACED_CELL.search(xml):
                for number in _ROW.findall(xml):
                    row = int(number or row + 1)
                    extent.rows = max(extent.rows, row)
                widths = (len(_ANY_CELL.findall(part)) for part in xml.split(b"row>"))
                extent.columns = max(extent.columns, *widths)
            if long_texts:
                characters += sum(long_texts.get(int(n), 0) for n in _SHARED_CELL.findall(xml))
                check_bytes(characters)
            extent.uncalculated = extent.uncalculated or _lacks_result(xml)
            if extent.rows * extent.columns > MAX_CELLS:
                break
    return extent


def _lacks_result(xml: bytes) -> bool:
    """Whether some formula has no result. One whose result is empty text does have one."""
    return any(
        b't="str"' not in xml[xml.rfind(b"<c ", 0, match.start()) : match.start()]
        for match in _NO_RESULT.finditer(xml)
    )


class _OdsMeter:
    """The reader unpacks every sheet of an ods file at once, so their cells add up."""

    def __init__(self) -> None:
        self.earlier_cells = self.characters = 0
        self.rows = self.columns = self.row = self.column = 0
        self.row_repeats = self.copies = 1
        self.merged: dict[str, list[Merged]] = {}  # by sheet; the reader does not give these
        self.sheet = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            repeats = _count(attributes, "table:number-columns-repeated")
            if "table:number-rows-spanned" in attributes:
                self._note_merged(attributes)
            self.column += repeats
            self.copies = repeats * self.row_repeats
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self.rows, self.columns = self.row, max(self.columns, self.column)
                check_extent(self.rows + self.earlier_cells // self.columns, self.columns)
        elif tag == "table:table-row":
            self.row_repeats = _count(attributes, "table:number-rows-repeated")
            self.row, self.column = self.row + self.row_repeats, 0
        elif tag == "table:table":
            self.earlier_cells += self.rows * self.columns
            self.rows = self.columns = self.row = 0
            self.sheet = attributes.get("table:name", "")
        elif tag == "text:s":
            self.count(_count(attributes, "text:c"))

    def _note_merged(self, attributes: dict[str, str]) -> None:
        top, left = self.row - 1, self.column
        bottom = top + _count(attributes, "table:number-rows-spanned") - 1
        right = left + _count(attributes, "table:number-columns-spanned") - 1
        self.merged.setdefault(self.sheet, []).append(((top, left), (bottom, right)))

    def count(self, characters: int) -> None:
        self.characters += max(0, characters) * self.copies
        check_bytes(self.characters)


def _count(attributes: dict[str, str], name: str) -> int:
    try:
        return max(1, int(attributes.get(name, 1)))
    except ValueError:
        raise BrokenPart from None


def check_ods(archive: ZipFile) -> dict[str, list[Merged]]:
    """Each sheet's merged cells. Raises `InputError` if the file is past the limits."""
    meter, parser = _OdsMeter(), expat.ParserCreate("utf-8")
    parser.StartElementHandler = meter.start
    parser.CharacterDataHandler = lambda text: meter.count(len(text.strip()))
    with opened(archive, "content.xml") as file:
        parser.ParseFile(file)
    return meter.merged
