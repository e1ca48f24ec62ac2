"""Findings of joining a second sheet: who is unmatched or repeated, and which row is taken."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, product
from typing import Literal

from clindesk.findings.definition import Asked, Caution, Finding, MendedInReading
from clindesk.findings.options import option
from clindesk.findings.remedies import Remedy
from clindesk.text import listing, mark, quoted, tr, trn

_MOST_PAIRS = 4  # of a row's date and a start, among the answers


@dataclass(frozen=True)
class TakeRow(Remedy):
    """Says which of a patient's rows a join takes."""

    sheet: str  # its title
    take: Literal["first", "last"]
    date: str
    start: str

    @property
    def options(self) -> tuple[str, ...]:
        rule = "latest" if self.take == "last" and not self.start else self.take
        given = (("--join-row", rule), ("--join-date", self.date), ("--join-start", self.start))
        return tuple(w for flag, v in given if v for w in option(flag, f"{self.sheet}={v}"))


@dataclass(frozen=True)
class JoinSheet(Remedy):
    """Opens the dialog that joins another sheet of the workbook."""

    sheet: str


def patients_named(finding: Finding, most: int = 8) -> str:
    """The codes of a finding's patients, or the row of one who has none."""
    pairs = zip(finding.details["codes"], finding.details["rows"], strict=True)
    return listing(
        (quoted(code) if code else tr("row {row}", row=row) for code, row in pairs), most
    )


def _with_codes(count: Callable[[Finding], str]) -> Callable[[Finding], str]:
    return lambda f: f"{count(f)} " + tr("Codes: {codes}.", codes=patients_named(f))


def _unmatched(f: Finding) -> str:
    return trn(
        "{n} patient is not in “{sheet}”, and has empty cells in its columns.",
        "{n} patients are not in “{sheet}”, and have empty cells in its columns.",
        f.details["count"],
        sheet=f.details["sheet"],
    )


def _unused(f: Finding) -> str:
    return trn(
        "{n} patient of “{sheet}” is not in the table, and was left out.",
        "{n} patients of “{sheet}” are not in the table, and were left out.",
        f.details["count"],
        sheet=f.details["sheet"],
    )


def _repeated(f: Finding) -> str:
    return trn(
        "{n} patient has several rows in “{sheet}”, of which one is taken.",
        "{n} patients have several rows in “{sheet}”, of which one is taken.",
        f.details["count"],
        sheet=f.details["sheet"],
    )


def _only_later(f: Finding) -> str:
    return trn(
        "{n} patient has no row in “{sheet}” dated up to the start, and so has empty cells in its "
        "columns.",
        "{n} patients have no row in “{sheet}” dated up to the start, and so have empty cells in "
        "its columns.",
        f.details["count"],
        sheet=f.details["sheet"],
    )


def _which_row(f: Finding) -> str:
    why = tr(
        "Which row should be used? One from after the start would let a model see the future, "
        "unless it only gives the outcome."
    )
    return f"{(_repeated if f.details['repeated'] else _only_later)(f)} {why}"


def _rows_to_take(f: Finding) -> list[Remedy]:
    sheet, dates, starts = (f.details[name] for name in ("sheet", "dates", "starts"))
    date = dates[0] if len(dates) == 1 else ""
    up_to = [
        TakeRow(tr("The last “{date}” up to “{start}”", date=d, start=s), sheet, "last", d, s)
        for d, s in islice(product(dates, starts), _MOST_PAIRS)
    ]
    start = starts[0] if date and len(starts) == 1 else ""
    first = tr("The first, up to “{start}”", start=start) if start else tr("The first")
    return [
        *up_to,
        TakeRow(first, sheet, "first", date, start),
        TakeRow(tr("The last, even after the start"), sheet, "last", date, ""),
    ]


UNMATCHED = Caution("join-unmatched", "warning", _with_codes(_unmatched), on_paper=_unmatched)
UNUSED = Caution("join-unused", "warning", _with_codes(_unused), on_paper=_unused)
REPEATED = Caution("join-repeated", "note", _with_codes(_repeated), on_paper=_repeated)
ONLY_LATER = Caution("join-only-later", "warning", _with_codes(_only_later), on_paper=_only_later)
WHICH_ROW = Asked(
    "join-which-row",
    "serious",
    _with_codes(_which_row),
    on_paper=_which_row,
    remedies=_rows_to_take,
    as_is="",
)
LATER_ROWS = Caution(
    "join-later-rows",
    "warning",
    mark(
        "Each patient's last row of “{sheet}” was taken, however late. A predictor from it may "
        "have been measured after the outcome, which would flatter any model."
    ),
)
NOT_PATIENTS = MendedInReading(
    "join-skipped-rows",
    "note",
    mark("In “{sheet}”, what looks like totals, notes or broken rows was left out (row {rows})."),
)
ALL = (UNMATCHED, UNUSED, REPEATED, ONLY_LATER, WHICH_ROW, LATER_ROWS, NOT_PATIENTS)
