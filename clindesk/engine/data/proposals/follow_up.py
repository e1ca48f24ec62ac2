"""Finds follow-up in a table, and proposes a horizon that it supports."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np

from clindesk.engine.data.timing import Timing
from clindesk.engine.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from clindesk.engine.survival.incidence import lost_share, numbers_at_risk
from clindesk.tables.cleaning.derivations import TIME_UNITS, TimeBetween, TimeUnit
from clindesk.tables.parsing.words import DEATH_WORDS, level_key, name_words
from clindesk.tables.table import Column, Table

LEAST_AT_RISK = 10  # at the horizon
_LEAST_IN_VIEW = 0.25  # so that no patient stands for more than four
_MOST_EVENTS = 2 / 3
_LEFT_EARLY = 0.05  # of the rows without the event

_UNIT_WORDS: dict[TimeUnit, str] = {
    "hours": "hours hrs ore h",
    "days": "days day giorni gg d",
    "weeks": "weeks week wks settimane",
    "months": "months month mos mo mesi m",
    "years": "years year yrs yr anni y",
}
_UNIT = f"(time|tempo|durata|duration|{'|'.join(' '.join(_UNIT_WORDS.values()).split())})"
_ENDPOINT = r"(fu|surv|survival|sopravvivenza|os|pfs|dfs|rfs|efs|followed|last contact)"
_EVENT = r"(event|evento|death|decesso|relapse|recurrence|recidiva|progression|censoring)"
_FOLLOW_UP = re.compile(
    rf"({_UNIT} (of |di )?)?(follow ?up|(overall )?{_ENDPOINT})( (in )?{_UNIT}|{_UNIT})*|edrel"
    rf"|(time|tempo)( {_UNIT})?|{_UNIT} (to|a|al|all|alla) {_EVENT}( {_UNIT})?|{_EVENT} ?time"
)
_RATE = re.compile(rf"(?i)\b(?!({_UNIT}|{_ENDPOINT}|{_EVENT})\b)\w+ ?/ ?\w+")  # such as mg/day
_CENSORING_WORDS = frozenset("censored censor cens censurato censurata lost perso persa".split())
ALIVE_WORDS = frozenset("alive living vivo viva vivente vita".split())
_WELL_WORDS = frozenset("no none free ned remission remissione nessuno nessuna ltfu".split())
_OTHER_CAUSE = frozenset("other unrelated altra altre without senza remission remissione".split())
_LINKING_WORDS = frozenset("of from in cause causes per causa disease malattia".split())
_STATUS_WORDS = DEATH_WORDS | frozenset(
    "status stato event evento relapse recurrence recidiva progression progressione".split()
)
_END = re.compile(
    r"follow ?up|\bfu\b|last (contact|seen|visit|news)|ultim[oa] (contatto|controllo|visita)"
    r"|\b(event|evento|exit|uscita|censor\w*)\b"
)
START_NAME = re.compile(
    r"diagnos|surgery|operation|intervento|entry|enrol|arruol|baseline|randomi|inclusion"
    r"|start|inizio|transplant|trapianto|index"
)
BIRTH_NAME = re.compile(r"birth|born|nascita|\bdob\b")
_TIME_LINKS = frozenset(
    "until till length stay observed observation follow fino alla study".split()
)
_USUAL_DAYS = (1, 2, 3, 7, 14, 30, 90, *(365.25 * years for years in (0.5, 1, 2, 3, 5, 10, 15, 20)))


def plain_name(column: Column) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", level_key(column.name)))


def time_columns(table: Table, outcome: str) -> list[Column]:
    """The columns named like a time to an event, with too many values to be a code or a count."""
    return [
        column
        for column in table.columns
        if column.kind == "number"
        and column.name != outcome
        and _FOLLOW_UP.fullmatch(plain_name(column))
        and len(np.unique(column.values)) > 7
    ]


def is_named_like_a_time(column: Column, outcome: str) -> bool:
    """Whether its name has only units, events and the outcome's words. `time_columns` asks more."""
    name = _RATE.sub("", column.name)
    words = name_words(re.sub(r"(?i)(?<=[a-z])(time|days)\b", r" \1", name))
    own = name_words(outcome)
    timely = {word for word in words if re.fullmatch(f"{_UNIT}|{_ENDPOINT}|t|tt.?|aval", word)}
    rest = {
        word for word in words - timely - own if len(word) > 3 and not re.fullmatch(_EVENT, word)
    }
    return bool(timely or words & own) and rest <= _TIME_LINKS and not words & {"age", "eta", "ga"}


def follow_up_dates(table: Table) -> tuple[str, str] | None:
    """The dates on which follow-up began and ended, if one is named like its end."""
    dates = [c for c in table.columns if c.kind == "date" and not BIRTH_NAME.search(plain_name(c))]
    ends = [column for column in dates if _END.search(plain_name(column))]
    starts = [column for column in dates if column not in ends]
    if not (starts and ends):
        return None
    start = max(starts, key=lambda column: bool(START_NAME.search(plain_name(column))))
    return start.name, min(ends, key=lambda column: column.missing).name


def days_between(table: Table, start: str, end: str) -> np.ndarray:
    return TimeBetween("", start, end).derive(table.column(start), table.column(end)).values


def time_unit(column: Column) -> TimeUnit | Literal[""]:
    """The unit of time that the column's unit, label or name gives, if any."""
    for text in (column.unit, column.caption, column.name):
        for unit, words in _UNIT_WORDS.items():
            if name_words(text) & set(words.split()):
                return unit
    return ""


def reads_as_death(label: str) -> bool:
    return bool(name_words(label) & DEATH_WORDS)


def reads_as_alive(label: str) -> bool:
    """Whether the status says that the patient could still have had the event."""
    return bool(name_words(label) & (ALIVE_WORDS | _CENSORING_WORDS | _WELL_WORDS))


def plain_deaths(labels: tuple[str, ...], event: str) -> tuple[str, ...]:
    """The statuses that plainly mean a death without the event, if another plainly means alive."""

    def is_plain(label: str) -> bool:
        more = name_words(label) - DEATH_WORDS
        if more & _OTHER_CAUSE:
            return more <= _OTHER_CAUSE | _LINKING_WORDS | name_words(event)
        return not (more or reads_as_death(event))

    deaths = [label for label in labels if reads_as_death(label)]
    some_alive = any(reads_as_alive(label) for label in labels if label not in deaths)
    return tuple(label for label in deaths if some_alive and label != event and is_plain(label))


def reads_as_censored(label: str) -> bool:
    return bool(name_words(label) & _CENSORING_WORDS)


def reads_as_status(column: Column) -> bool:
    return bool(name_words(column.name) & _STATUS_WORDS)


def some_left_early(time: np.ndarray, is_event: np.ndarray) -> bool:
    """Whether rows without the event were last seen while others were still having it."""
    events, others = (time[rows & ~np.isnan(time)] for rows in (is_event, ~is_event))
    if not (len(events) and len(others)):
        return False
    return bool((others < np.quantile(events, 0.95, method="lower")).mean() > _LEFT_EARLY)


def status_codes(labels: tuple[str, ...], event: str, competing: tuple[str, ...]) -> np.ndarray:
    """For each label: `EVENT`, `COMPETING` or `CENSORED`."""
    kinds = (EVENT if it == event else COMPETING if it in competing else CENSORED for it in labels)
    return np.fromiter(kinds, int)


def usual_horizons(unit: TimeUnit | Literal[""]) -> np.ndarray:
    """Round times in that unit, rising."""
    if not unit:
        return np.array([step * 10.0**power for power in range(-1, 6) for step in (1, 2, 3, 5)])
    usual = np.array([float(f"{days / TIME_UNITS[unit][1]:.7g}") for days in _USUAL_DAYS])
    return usual[(usual % 0.25 == 0) | (unit == "weeks")]


def supported_horizon(follow_up: FollowUp, unit: TimeUnit | Literal[""]) -> float:
    """The first round time to take in most events, or else the last that enough patients reach."""
    usual = usual_horizons(unit)
    at_risk, events = numbers_at_risk(follow_up, usual), follow_up.time[follow_up.status == EVENT]
    in_view = 1 - lost_share(follow_up).at(np.nextafter(usual, 0))
    seen = np.searchsorted(np.sort(events), usual, "right")
    enough = at_risk >= max(LEAST_AT_RISK, 0.1 * len(follow_up.time))
    supported = enough & (in_view >= _LEAST_IN_VIEW) & (seen > 1)
    if not supported.any():
        return float(f"{np.median(follow_up.time):.2g}")
    most = usual[supported & (seen >= _MOST_EVENTS * len(events))]
    return float(most[0] if len(most) else usual[supported][-1])


def timing_for(time: Column, status: Column, event: str, unit: TimeUnit | None = None) -> Timing:
    """A timing with the deaths that plainly compete, and a horizon that the times support."""
    labels, codes = status.as_classes()
    competing = plain_deaths(labels, event)
    timing = Timing(time.name, 1.0, competing, unit or time_unit(time))
    rows = (codes >= 0) & (time.values >= 0)
    if not rows.any():
        return timing
    follow_up = FollowUp(time.values[rows], status_codes(labels, event, competing)[codes[rows]], 0)
    return replace(timing, horizon=supported_horizon(follow_up, timing.unit))


def propose_timing(table: Table, outcome: str, event: str) -> Timing | None:
    """A timing, if a column of times shows that patients were followed for different lengths."""
    status = table.column(outcome)
    labels, codes = status.as_classes()
    is_event = codes == labels.index(event) if event in labels else codes < -1
    found = [
        column
        for column in time_columns(table, status.name)
        if not column.lineage & status.lineage
        and plain_name(column) not in ("time", "tempo")  # which may be any time at all
        and some_left_early(column.values[codes >= 0], is_event[codes >= 0])
    ]
    if not found:
        return None
    time = max(found, key=lambda column: len(name_words(column.name) & name_words(status.name)))
    return timing_for(time, status, event)
