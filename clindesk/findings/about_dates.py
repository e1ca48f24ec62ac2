"""Findings about an outcome that is, or could be, worked out from dates."""

from dataclasses import dataclass

from clindesk.findings.definition import Asked, Caution, Finding, Sentence
from clindesk.findings.options import option
from clindesk.findings.remedies import Remedy, UseDates
from clindesk.text import listing, mark, quoted_list, tr, trn


@dataclass(frozen=True)
class OutcomeDates:
    """The columns of dates from which an outcome is made."""

    start: str
    events: tuple[str, ...]  # the first of them to come is the event
    last_seen: str
    competing: tuple[str, ...] = ()

    @property
    def flags(self) -> list[tuple[str, str]]:
        """The command line's options, without their dashes, each with its column."""
        return [
            ("start", self.start),
            *(("event-date", name) for name in self.events),
            ("last-seen", self.last_seen),
            *(("competing-date", name) for name in self.competing),
        ]


@dataclass(frozen=True)
class TakeDates(Remedy):
    """Makes the outcome from these dates."""

    dates: OutcomeDates
    horizon: float  # in days, for the command line, which proposes none

    @property
    def options(self) -> tuple[str, ...]:
        flags = (*self.dates.flags, ("horizon", f"{self.horizon:.15g}"))
        return tuple(word for flag, value in flags for word in option(f"--{flag}", value))


def _ways_to_date(f: Finding) -> list[Remedy]:
    start, event, last_seen = (f.details[name] for name in ("start", "event", "last"))
    deaths = tuple(f.details["deaths"])
    names = {"event": quoted_list([event])}
    ways = {mark("Time to {event}"): OutcomeDates(start, (event,), last_seen)}
    if deaths:
        ways = {
            mark("Time to {event}; death competes"): OutcomeDates(
                start, (event,), last_seen, deaths
            ),
            mark("Time to {event} or death"): OutcomeDates(start, (event, *deaths), last_seen),
        }
    taken = (TakeDates(tr(way, **names), one, f.details["horizon"]) for way, one in ways.items())
    return [*taken, UseDates(tr("Choose the dates…"))]


OUTCOME_FROM_DATES = Asked(
    "outcome-from-dates",
    "serious",
    mark(
        "Patients seem to have been followed from “{start}” until “{event}” or “{last}”, for "
        "different lengths of time. A yes/no outcome would make the risks too low. Take the "
        "outcome from these dates?"
    ),
    remedies=_ways_to_date,
    as_is=mark("No: keep it a yes/no outcome"),
)


def _in_rows(sentence: str, named: bool) -> Sentence:
    """A sentence with the rows' numbers if `named`, for the user's eyes, or else their count."""

    def said(f: Finding) -> str:
        count, rows = f.details["count"], f.details["file_rows"]
        where = trn("{n} row", "{n} rows", count)
        if named:
            where = trn("row {rows}", "rows {rows}", count, rows=listing(map(str, rows), len(rows)))
            where += f" ({trn('{n} row', '{n} rows', count)})" * (count > len(rows))
        return tr(sentence, first=f.columns[0], second=f.columns[-1], rows=where)

    return said


_REVERSED = mark(
    "“{second}” comes before “{first}” in {rows}, which cannot be. Correct the dates. Until then, "
    "a row whose follow-up ends before it starts is left out, and any other counts by its first "
    "event."
)
_REVERSED_ON_PAPER = mark(
    "“{second}” came before “{first}” in {rows}. A row whose follow-up ended before it started was "
    "left out, and any other counted by its first event."
)
_ODD = mark("“{second}” comes before “{first}” in {rows}. The event counts on its own date.")
_DISAGREES = mark(
    "“{first}” and “{second}” disagree in {rows}: one has the event and the other does not. "
    "Correct them. Until then, only an event with a date counts."
)
_DISAGREES_ON_PAPER = mark(
    "“{first}” and “{second}” disagreed in {rows}. Only an event with a date was counted."
)
OUT_OF_ORDER = Asked(
    "dates-out-of-order",
    "warning",
    _in_rows(_REVERSED, named=True),
    on_paper=_in_rows(_REVERSED_ON_PAPER, named=False),
    as_is=mark("Go on with these dates"),
)
ODD_ORDER = Caution(
    "dates-in-odd-order",
    "warning",
    _in_rows(_ODD, named=True),
    on_paper=_in_rows(_ODD, named=False),
)
DATE_DISAGREES = Asked(
    "date-disagrees",
    "warning",
    _in_rows(_DISAGREES, named=True),
    on_paper=_in_rows(_DISAGREES_ON_PAPER, named=False),
    as_is=mark("Go by the dates"),
)
