"""How a marker, its direction and its cut-offs are written."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.fitting.existing_scores import strict_limit
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.markers.marker import Band, Marker
from clindesk.engine.results.markers.picking import Rule
from clindesk.tables.table import Column
from clindesk.text import compact, mark, quoted, tr

RULE_NAMES: dict[Rule, str] = {
    "typed": mark("Given"),
    "youden": mark("Youden's"),
    "rule-out": mark("Rule-out"),
    "rule-in": mark("Rule-in"),
}
MOST_NAMED = 20  # markers or cut-offs in one sentence
_MOST_DIGITS = 6  # of a measured value; one with more was worked out from others


def name_of(marker: Marker) -> str:
    """The marker's name, inside a sentence."""
    return quoted(marker.column.shown_name)


def value_text(column: Column, score: ExistingScore, value: float) -> str:
    """A number with its unit, or the category of that rank."""
    return column.value_text(score.order[int(value)] if score.order else value)


def bound_text(marker: Marker, value: float, reached: bool = True) -> str:
    """One side of a cut-off: "≥ 126 mg/dL", or "< 126 mg/dL" for values that do not reach it."""
    column, low = marker.column, marker.score.low_is_risk
    if (limit := strict_limit(column, value, low)) is not None:
        return f"{('≤>', '≥<')[low][reached]} {column.value_text(limit)}"
    if marker.is_yes_no and reached and marker.turned(value) == marker.levels[-1]:
        sign = "="
    else:
        sign = ("<≥", ">≤")[low][reached]
    return f"{sign} {value_text(column, marker.score, _shortened(marker, value))}"


def _shortened(marker: Marker, value: float) -> float:
    """A value with very many digits, cut to as few as flag the very same rows."""
    if float(f"{value:.{_MOST_DIGITS}g}") == value:
        return value
    bound = marker.turned(value)
    place = np.searchsorted(marker.levels, bound)
    if place == len(marker.levels) or marker.levels[place] != bound:  # typed, so it stays
        return value
    for digits in range(3, 13):
        step = 10.0 ** (math.floor(math.log10(abs(bound))) + 1 - digits)
        shorter = math.floor(bound / step) * step
        if np.searchsorted(marker.levels, shorter) == place:
            return marker.turned(shorter)
    return value


def cutoff_text(marker: Marker, value: float) -> str:
    """A marker with its cut-off, such as “glucose” ≥ 126."""
    return f"{name_of(marker)} {bound_text(marker, value)}"


def band_text(marker: Marker, band: Band) -> str:
    ends = ((band.reached, True), (band.not_reached, False))
    parts = [bound_text(marker, value, reached) for value, reached in ends if value is not None]
    return tr("{first} and {last}", first=parts[0], last=parts[1]) if parts[1:] else parts[0]


def direction_text(marker: Marker) -> str:
    """How it is read, with the order of its categories."""
    score, column = marker.score, marker.column
    if score.is_risk:
        return tr("{name}: a risk, judged as it stands", name=column.shown_name)
    if len(score.order) == 2:
        result = column.levels[score.order[not score.low_is_risk]]
        return tr("{name}: “{result}” counts as positive", name=column.shown_name, result=result)
    sentence = mark("{name}: high values mean risk")
    if score.low_is_risk:
        sentence = mark("{name}: low values mean risk")
    said = tr(sentence, name=column.shown_name)
    return f"{said} ({order_text(column, score.order)})" if score.order else said


def order_text(column: Column, order: tuple[int, ...]) -> str:
    return " < ".join(column.levels[at] for at in order)


def score_text(marker: Marker) -> str:
    """A marker's direction in words, with its usual cut-off if it has one."""
    said, cutoff = direction_text(marker), marker.score.cutoff
    if cutoff is None:
        return said
    return tr("{score}; positive if {rule}", score=said, rule=cutoff_text(marker, cutoff))


def typed_text(
    column: Column,
    score: ExistingScore,
    value: float,
    written: Callable[[float], str] = lambda number: compact(number, 15),
) -> str:
    """A cut-off as the user would type it."""
    if score.order:
        return column.levels[score.order[int(value)]]
    if (limit := strict_limit(column, value, score.low_is_risk)) is not None:
        return "><"[score.low_is_risk] + written(limit)
    return written(value)


def own_cutoffs(assessment: Assessment) -> Iterator[str]:
    """Where each score turns positive, in the figures that it shares with the classifiers."""
    result = assessment.result
    for key, marker in result.panel.by_key.items():
        cutoff = assessment.cutoff(key)
        if cutoff.value is not None:
            sentence = mark("The existing score is positive if {rule}.")
            if not (cutoff.typed or marker.is_yes_no):
                sentence = mark(
                    "The existing score is positive if {rule}, a cut-off found from these data to "
                    "suit that threshold."
                )
            yield tr(sentence, rule=cutoff_text(marker, cutoff.value))
        elif result.scores_unfitted and not marker.score.is_risk:
            yield tr("No value of {name} reaches that threshold.", name=name_of(marker))
