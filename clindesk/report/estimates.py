"""How estimates and counts are written, in figures, tables and sentences alike."""

import math
from dataclasses import astuple

import numpy as np

from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.findings.about_setup import REPEATED_PATIENTS
from clindesk.text import number, p_value, percent, span, tr, trn


def metric_name(metric: str) -> str:
    return tr(METRICS[metric].name)


def unit_text(value: float) -> str:
    """An AUC or the like, which is never rounded up to a perfect 1."""
    if 0 < 1 - value <= 0.005 + 1e-12 and 1 - value > 1e-12:
        return number(min(value, 0.999), 3)
    return number(value, 2)


def share_text(share: float) -> str:
    """A percentage that reads 0% or 100% only when it is."""
    if 1e-12 < share <= 0.005 or 1e-12 < 1 - share <= 0.005 + 1e-12:
        return percent(min(max(share, 0.001), 0.999), 1)
    return percent(share)


def patient_risk_text(risk: float) -> str:
    """One patient's risk as a percentage, never 0% or 100%: no model is certain."""
    if 0.001 <= risk <= 0.999:
        return percent(risk, 1)
    return f"< {percent(0.001, 1)}" if risk < 0.5 else f"> {percent(0.999, 1)}"


def value_text(metric: str, value: float) -> str:
    shown = METRICS[metric]
    if shown.is_share:
        return share_text(value)
    if value == math.inf:
        return "∞"
    if shown.decimals is not None:
        return number(value, shown.decimals)
    if not shown.at_most_one:
        return number(value, 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2)
    return unit_text(value)


def interval_text(metric: str, estimate: Estimate) -> str:
    if math.isnan(estimate.low) or math.isnan(estimate.high):
        return tr("not defined")
    low, high = value_text(metric, estimate.low), value_text(metric, estimate.high)
    return span(low.removesuffix("%"), high)


def estimate_text(metric: str, estimate: Estimate) -> str:
    """An estimate with its interval, such as "0.90 (0.84–0.94)"."""
    value = value_text(metric, estimate.value)
    if math.isnan(estimate.value) or math.isnan(estimate.low):
        return value
    return f"{value} ({interval_text(metric, estimate)})"


def plain_estimate_text(estimate: Estimate, decimals: int = 2, scale: float = 1) -> str:
    """Any figure with its interval, times `scale`, to a fixed number of decimals."""
    if math.isnan(estimate.value):
        return tr("not defined")
    value, low, high = (number(scale * each, decimals) for each in astuple(estimate))
    return f"{value} ({span(low, high)})"


def estimate_phrase(metric: str, estimate: Estimate) -> str:
    """An estimate for a sentence, such as "AUC 0.90, 95% CI 0.84–0.94"."""
    return tr(
        "{metric} {value}, 95% CI {interval}",
        metric=metric_name(metric),
        value=value_text(metric, estimate.value),
        interval=interval_text(metric, estimate),
    )


def score_phrase(assessment: Assessment, key: str) -> str:
    """A classifier's score on the plan's metric, for a sentence. An AUC is the one quoted."""
    metric = assessment.result.plan.metric
    found = assessment.auc(key) if metric == "auc" else assessment.estimate(key, metric)
    return estimate_phrase(metric, found)


def p_phrase(p: float) -> str:
    """A p-value for a sentence: "p = 0.012" or "p < 0.001"."""
    text = p_value(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def rows_are_patients(result: Result) -> bool:
    """Whether each row is a patient: not if one has several, or the checks found some seem to."""
    repeated = bool(REPEATED_PATIENTS.among(result.findings))
    return not (result.dataset.has_repeats or repeated)


def rows_word(result: Result) -> str:
    """A heading for counts of rows."""
    return counted_word(rows_are_patients(result))


def counted_word(are_patients: bool) -> str:
    return tr("Patients") if are_patients else tr("Rows")


def rows_text(result: Result, count: int) -> str:
    if rows_are_patients(result):
        return trn("{n} patient", "{n} patients", count)
    return trn("{n} row", "{n} rows", count)


def group_size(result: Result, rows: np.ndarray) -> str:
    """The size of a group of rows, given by their positions, with its patients if they differ."""
    counted = rows_text(result, len(rows))
    if not result.dataset.has_repeats:
        return counted
    patients = len(np.unique(result.dataset.patients[rows]))
    return trn("{rows}, {n} patient", "{rows}, {n} patients", patients, rows=counted)
