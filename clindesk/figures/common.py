"""What every figure and table shares: a competitor's colour, and how estimates are written."""

import math
from collections.abc import Sequence

import numpy as np

from clindesk.engine.assessment import BASELINE, Assessment
from clindesk.engine.classifiers import CLASSIFIERS
from clindesk.engine.plan import SELECTION
from clindesk.engine.result import Result
from clindesk.engine.stats.intervals import Estimate
from clindesk.engine.stats.metrics import METRICS
from clindesk.figures.shapes import NEUTRAL, Axis, Points, Style
from clindesk.text import number, p_value, percent, span, tr, trn

_SELECTION_COLOUR = 8
_MOST_POINTS = 400


def style_of(a: Assessment, key: str) -> Style:
    if key in CLASSIFIERS:
        return Style(CLASSIFIERS[key].rank)
    if key == SELECTION:
        return Style(_SELECTION_COLOUR)
    if key == BASELINE:
        return NEUTRAL
    return Style(_SELECTION_COLOUR + 1 + list(a.result.marker_risks).index(key))


def contenders(a: Assessment) -> tuple[str, ...]:
    """The classifiers, the nested choice if there is one, then the existing scores."""
    result = a.result
    return (*result.evaluations, *([SELECTION] if result.selection else []), *result.marker_risks)


def metric_name(metric: str) -> str:
    return tr(METRICS[metric].name)


def unit_text(value: float, decimals: int = 2) -> str:
    """An AUC or the like, which is never rounded up to a perfect 1."""
    if 0 < 1 - value <= 0.5 * 10**-decimals + 1e-12 and 1 - value > 1e-12:
        return number(min(value, 0.999), 3)
    return number(value, decimals)


def share_text(share: float) -> str:
    """A percentage that reads 0% or 100% only when it is."""
    if 1e-12 < share <= 0.005 or 1e-12 < 1 - share <= 0.005 + 1e-12:
        return percent(min(max(share, 0.001), 0.999), 1)
    return percent(share)


def value_text(metric: str, value: float) -> str:
    if METRICS[metric].is_share:
        return share_text(value)
    if value == math.inf:
        return "∞"
    if metric == "brier":
        return number(value, 3)
    if metric.startswith(("lr_", "calibration_")):
        return number(value, 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2)
    return unit_text(value)


def interval_text(metric: str, estimate: Estimate) -> str:
    if math.isnan(estimate.low) or math.isnan(estimate.high):
        return tr("not defined")
    low, high = value_text(metric, estimate.low), value_text(metric, estimate.high)
    return span(low.removesuffix("%"), high)


def estimate_text(metric: str, estimate: Estimate, separator: str = " ") -> str:
    """Such as "0.90 (0.84–0.94)"."""
    value = value_text(metric, estimate.value)
    if math.isnan(estimate.value) or math.isnan(estimate.low):
        return value
    return f"{value}{separator}({interval_text(metric, estimate)})"


def estimate_phrase(metric: str, estimate: Estimate) -> str:
    """For a sentence, such as "AUC 0.90, 95% CI 0.84–0.94"."""
    return tr(
        "{metric} {value}, 95% CI {interval}",
        metric=metric_name(metric),
        value=value_text(metric, estimate.value),
        interval=interval_text(metric, estimate),
    )


def p_phrase(p: float) -> str:
    """ "p = 0.012" or "p < 0.001"."""
    text = p_value(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def count_text(count: float) -> str:
    """A count averaged over repeats has a decimal only if it needs one."""
    return number(count, 0 if abs(count - round(count)) < 1e-9 else 1)


def rows_are_patients(result: Result) -> bool:
    """Not where a patient has several rows, or the checks found that some seem to."""
    repeated = any(finding.code == "repeated-patients" for finding in result.findings)
    return not (result.dataset.grouped or repeated)


def rows_word(result: Result) -> str:
    """A heading for counts of rows."""
    return tr("Patients") if rows_are_patients(result) else tr("Rows")


def rows_text(result: Result, count: int) -> str:
    if rows_are_patients(result):
        return trn("{n} patient", "{n} patients", count)
    return trn("{n} row", "{n} rows", count)


def metric_axis(metric: str, low: float | None = None, high: float | None = None) -> Axis:
    logarithmic = metric.startswith("lr_")
    return Axis(metric_name(metric), low, high, log=logarithmic, percent=METRICS[metric].is_share)


def whiskers(estimates: Sequence[Estimate], rows: Sequence[float], style: Style) -> Points:
    """Estimates with their intervals, on those rows of a "rows" plot."""
    ends = [e.low for e in estimates], [e.high for e in estimates]
    return Points([e.value for e in estimates], list(rows), style, x_ends=ends)


def thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A curve in the unit square, without the corners that are too close together to see."""
    if len(x) <= _MOST_POINTS:
        return x, y
    travelled = np.append(0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))))
    moved = np.diff(np.floor(travelled * _MOST_POINTS / 2 / travelled[-1])) > 0
    kept = np.append(moved, True) | np.append(True, moved)
    return x[kept], y[kept]
