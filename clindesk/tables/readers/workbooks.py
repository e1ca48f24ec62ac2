"""xlsx, xls and ods workbooks."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
    XmlError,
    ZipError,
)

from clindesk.findings.about_layout import OTHER_SHEETS, UNCALCULATED_FORMULAS
from clindesk.tables.readers.extents import (
    BrokenPart,
    Extent,
    Merged,
    check_ods,
    counts_from_1904,
    long_shared_texts,
    main_part,
    opened,
    xlsx_extent,
    xlsx_parts,
)
from clindesk.tables.readers.limits import (
    check_bytes,
    check_extent,
    damaged,
    other_format,
    password_protected,
    reader_failed,
)
from clindesk.tables.readers.packing import make_sheet, pack_rows
from clindesk.tables.sheet import EXCEL_DAY_ONE, Progress, ReadChoices, Sheet, SheetColumn, offering
from clindesk.tables.table import folded
from clindesk.text import InputError, mark, quoted_list

_BROKEN_ARCHIVE = (BrokenPart, BadZipFile, zlib.error, EOFError, ParseError, ExpatError)
# The reader's other classes of error say that it was called wrongly.
_BROKEN_WORKBOOK = (CalamineError, XmlError, ZipError)
_ODS_DAY_ONE, _MAC_DAY_ONE = "1899-12-31", "1904-01-02"


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    """Turns a reader's failure into a refusal, called damage only if the file is at fault."""
    try:
        yield
    except PasswordError:
        raise password_protected(name) from None
    except BaseException as error:
        if isinstance(error, _BROKEN_ARCHIVE) or type(error) in _BROKEN_WORKBOOK:
            raise damaged(name) from None
        # A panic in the reader's Rust code arrives as a class that cannot be imported.
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise reader_failed(name) from None
        raise


@dataclass
class _Outline:
    """What is known of a workbook before its cells are loaded."""

    suffix: str  # its true one
    extents: dict[str, Extent] = field(default_factory=dict)  # for xlsx
    merged: dict[str, list[Merged]] = field(default_factory=dict)  # for ods, by sheet
    day_one: str = EXCEL_DAY_ONE


def read_workbook(path: Path, zipped: bool, wanted: str | None, progress: Progress) -> Sheet:
    with _refusing_damage(path.name):
        outline = _inspect_archive(path) if zipped else _inspect_old_format(path)
        suffix, extents = outline.suffix, outline.extents
        progress(0.1)
        with _open(path, suffix) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in sheets]
            if suffix != ".xlsx":
                extents = {name: _extent(book.get_sheet_by_name(name)) for name in names}
            if not names or not extents.keys() >= set(names):
                raise BrokenPart
            visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
            tables = _likely_tables({name: extents[name] for name in visible or names})
            name = tables[0] if wanted is None else _named(wanted, names)
            choices = ReadChoices(tuple(names), name)
            with offering(choices):
                check_extent(extents[name].rows, extents[name].columns)
            cells = book.get_sheet_by_name(name)
        progress(0.5)
        columns, widths = pack_rows(
            _rows(cells), True, extents[name].rows, lambda share: progress(0.5 + share / 2)
        )
        merged = outline.merged.get(name) if suffix == ".ods" else cells.merged_cell_ranges
        _fill_merged_cells(merged or [], columns)
    findings = [UNCALCULATED_FORMULAS.found()] if extents[name].uncalculated else []
    if wanted is None and len(tables) > 1:
        longer = any(extents[other].rows > extents[name].rows for other in tables)
        details = {"sheet": name, "sheets": tables[1:]}
        findings.append(
            OTHER_SHEETS.found(details=details, severity="warning" if longer else "note")
        )
    about = {"sheet_names": tuple(names), "sheet_name": name, "findings": tuple(findings)}
    with offering(choices):
        return make_sheet(path.name, columns, widths, day_one=outline.day_one, **about)


def _archive(path: Path) -> ZipFile:
    try:
        return ZipFile(path)
    except (NotImplementedError, UnicodeDecodeError):  # a version or a name that no zip file has
        raise BrokenPart from None


def _inspect_archive(path: Path) -> _Outline:
    with _archive(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise PasswordError
        if "objects.json" in archive.namelist():
            raise InputError(
                mark(
                    "“{name}” is a ClinDesk study or model, not a table. Open it as such, or "
                    "choose the table's own file."
                ),
                name=path.name,
            )
        if "content.xml" not in archive.namelist():
            book = main_part(archive)
            if book is None or book.suffix != ".xml" or book.parts[0] in ("word", "ppt"):
                raise other_format(path.name)
            parts, texts = xlsx_parts(archive, book), long_shared_texts(archive)
            extents = {name: xlsx_extent(archive, part, texts) for name, part in parts.items()}
            day_one = _MAC_DAY_ONE if counts_from_1904(archive, book) else EXCEL_DAY_ONE
            return _Outline(".xlsx", extents, day_one=day_one)
        if b"encryption-data" in opened(archive, "meta-inf/manifest.xml").read():
            raise PasswordError
        if b"spreadsheet" not in opened(archive, "mimetype").read():
            raise other_format(path.name)
        return _Outline(".ods", merged=check_ods(archive), day_one=_ODS_DAY_ONE)


def _inspect_old_format(path: Path) -> _Outline:
    # An xlsx file with a password is wrapped in the container of the xls format.
    data = path.read_bytes()
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise PasswordError
    if "WordDocument".encode("utf-16-le") in data and "Workbook".encode("utf-16-le") not in data:
        raise other_format(path.name)
    return _Outline(".xls")


def _open(path: Path, suffix: str) -> CalamineWorkbook:
    """Opens a workbook. The reader trusts a path's suffix, and can't report a password in bytes."""
    if path.suffix == suffix:
        return CalamineWorkbook.from_path(path)
    with path.open("rb") as file:
        return CalamineWorkbook.from_filelike(file)


def _extent(cells: CalamineSheet) -> Extent:
    return Extent(cells.end[0] + 1, cells.end[1] + 1) if cells.end else Extent()


def _likely_tables(extents: dict[str, Extent]) -> list[str]:
    """The sheets, in order, that are not small beside the largest, as notes and legends are."""
    sizes = {name: max(0, e.rows - 1) * max(0.1, e.columns - 1) for name, e in extents.items()}
    largest = max(sizes.values())
    return [name for name, size in sizes.items() if size > largest / 4] or list(sizes)[:1]


def _named(wanted: str, names: list[str]) -> str:
    for name in names:
        if folded(name) == folded(wanted):
            return name
    raise InputError(
        mark("The workbook has no sheet “{name}”. Choose among {sheets}."),
        name=wanted,
        sheets=quoted_list(names, 20),
    )


def _rows(cells: CalamineSheet) -> Iterator[list]:
    """Rows from A1 on. The reader gives the empty rows above the data, but not such columns."""
    if cells.start is not None:
        margin = [""] * cells.start[1]
        for row in cells.iter_rows():
            yield margin + row


def _fill_merged_cells(merged: list[Merged], columns: list[SheetColumn]) -> None:
    """Copies a cell merged downwards, such as a patient's code beside the visits, to each row."""
    for (top, left), (bottom, right) in merged:
        if left == right < len(columns) and top < len(columns[left].codes):
            columns[left].codes[top : bottom + 1] = columns[left].codes[top]
