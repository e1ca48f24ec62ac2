"""One patient's values, as typed into a form."""

import math
from collections.abc import Iterator

import numpy as np

from clindesk.engine.applying import checks, cohort
from clindesk.engine.applying.shared import SharedModel
from clindesk.findings import Finding, about_applying
from clindesk.findings.about_setup import BALANCED_RISKS
from clindesk.tables.cleaning.recipe import DeclareMissing
from clindesk.tables.parsing.numbers import parse_number
from clindesk.tables.parsing.words import MISSING, level_key, unit_key
from clindesk.tables.table import folded
from clindesk.text import InputError, compact, decimal_mark, mark

_RANGES_NAMED = 5


def typed_number(shared: SharedModel, at: int, text: str) -> float:
    """NaN for nothing, and for whatever the study counted as missing."""
    predictor, text = shared.model.predictors[at], " ".join(text.split())
    codes = [
        code
        for step in shared.steps
        if isinstance(step, DeclareMissing) and folded(step.column) == folded(predictor.name)
        for code in step.codes
    ]
    if not text or level_key(text) in MISSING.union(map(level_key, codes)):
        return math.nan
    number = parse_number(text)
    if number is None or (number.unit and unit_key(number.unit) != unit_key(predictor.unit)):
        raise InputError(
            mark("“{text}” in “{column}” is not a plain number. Type one such as {example}."),
            text=text,
            column=predictor.name,
            example=compact(shared.model.preparation.fill[at]),
        )
    readings = {value for value in (number.with_point, number.with_comma) if not math.isnan(value)}
    if len(readings) > 1 and decimal_mark() not in text:
        low, high = sorted(readings, key=abs)
        raise InputError(
            mark("“{text}” in “{column}” could be {low} or {high}. Type it in one of those ways."),
            text=text,
            column=predictor.name,
            low=compact(low, 15),
            high=compact(high, 15),
        )
    value = min(readings, key=abs)
    declared = [code for code in map(parse_number, codes) if code and not code.limit]
    return math.nan if any(value in code[:2] for code in declared) else value


def patient_findings(shared: SharedModel, x: np.ndarray) -> Iterator[Finding]:
    """The checks made on a table, worded for one patient."""
    yield from shared.caveats
    predictors = shared.model.predictors
    for finding, _ in checks.changed_units(shared, x[None], None):
        yield about_applying.VALUE_UNIT.found(finding.columns)
    low, high = shared.cohort.quantiles[:, [cohort.LOWEST, cohort.HIGHEST]].T
    outside = [at for at in shared.used if x[at] < low[at] or x[at] > high[at]]
    if len(outside) > _RANGES_NAMED:
        names = tuple(predictors[at].name for at in outside)
        yield about_applying.OUTSIDE_RANGE.found(names, {"rows": 1}, "warning")
    else:
        for at in outside:
            details = {"value": x[at], "low": low[at], "high": high[at]}
            yield about_applying.VALUE_OUTSIDE_RANGE.found((predictors[at].name,), details)
    if empty := tuple(predictors[at].name for at in shared.used if np.isnan(x[at])):
        yield about_applying.LEFT_EMPTY.found(
            empty, severity="serious" if 2 * len(empty) > len(shared.used) else "note"
        )
    if shared.balanced:
        yield BALANCED_RISKS.found()
