"""How figures, estimates and tests are written in JSON and in a workbook's cells."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import astuple
from typing import Any

import numpy as np

from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.regression.inference import JointTest
from clindesk.text import tr

Json = dict[str, Any]
Rows = list[tuple[object, ...]]
Sheet = tuple[tuple[str, ...], Rows]


def json_number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def count_json(value: float) -> int | float:
    return round(value) if abs(value - round(value)) < 1e-9 else float(value)


def named_numbers(names: Iterable[str], figures: Iterable[float]) -> Json:
    return dict(zip(names, map(json_number, figures), strict=True))


def estimate_json(estimate: Estimate | np.ndarray) -> Json:
    """A figure with its interval. An array holds the figure, then its low and high ends."""
    figures = astuple(estimate) if isinstance(estimate, Estimate) else estimate
    return named_numbers(("estimate", "low", "high"), figures)


def metrics_json(estimates: Mapping[str, Estimate]) -> Json:
    return {metric: estimate_json(estimate) for metric, estimate in estimates.items()}


def confusion_json(counts: np.ndarray) -> list[list[int | float]]:
    return [[count_json(count) for count in row] for row in counts.tolist()]


def joint_test_json(test: JointTest | None) -> Json:
    """The keys `p` and `test`, which are null without a test."""
    if test is None:
        return {"p": None, "test": None}
    details = {"method": test.method, "chi2": json_number(test.statistic), "df": test.freedom}
    return {"p": json_number(test.p), "test": details}


def estimate_headings() -> tuple[str, str, str]:
    return tr("Estimate"), tr("95% CI, low"), tr("95% CI, high")
