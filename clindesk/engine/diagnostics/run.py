"""Adds an analysis to a finished result, and finds it there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from types import UnionType
from typing import TypeVar

from clindesk.engine.classifiers import CLASSIFIERS
from clindesk.engine.diagnostics import curves, folds, importance, inside, parts
from clindesk.engine.diagnostics.parts import Diagnostic
from clindesk.engine.effort import Effort
from clindesk.engine.job import Job
from clindesk.engine.result import Result
from clindesk.text import InputError, mark

Part = TypeVar("Part", bound=Diagnostic)


@dataclass(frozen=True)
class _Kind:
    part: type | UnionType
    measure: Callable[[Result, str, Job, str | None], Diagnostic]
    effort: Callable[[Result, str], Effort]
    varies_by: str = ""  # the part's field that holds `parameter`


_KINDS = {
    "validation-curve": _Kind(
        parts.ValidationCurve, curves.validation_curve, curves.validation_effort, "parameter"
    ),
    "learning-curve": _Kind(parts.LearningCurve, curves.learning_curve, curves.learning_effort),
    "folds": _Kind(parts.FoldsCurve, folds.folds_curve, folds.folds_effort, "metric"),
    "importance": _Kind(parts.Importance, importance.importance, importance.importance_effort),
    "inside": _Kind(parts.OutOfBag | parts.TreeStability, inside.inside, inside.inside_effort),
}
KINDS = tuple(_KINDS)


def applies(kind: str, key: str) -> bool:
    return kind in KINDS and key in (inside.KEYS if kind == "inside" else CLASSIFIERS)


def diagnostic_effort(result: Result, kind: str, key: str) -> Effort:
    return _checked(result, kind, key).effort(result, key)


def add_diagnostic(
    result: Result, kind: str, key: str, job: Job, parameter: str | None = None
) -> Result:
    """`parameter` is a validation curve's hyper-parameter, or the metric for choosing k."""
    analysis = _checked(result, kind, key)
    new = analysis.measure(result, key, job, parameter)

    def identity(part: Diagnostic) -> tuple[object, ...]:
        return type(part), part.key, getattr(part, analysis.varies_by, None)

    kept = (part for part in result.diagnostics if identity(part) != identity(new))
    return replace(result, diagnostics=(*kept, new))


def find(result: Result, kind: str, key: str) -> Diagnostic | None:
    """The latest part of that kind."""
    wanted = _KINDS[kind].part
    found = (part for part in reversed(result.diagnostics) if isinstance(part, wanted))
    return next((part for part in found if part.key == key), None)


def parts_of(result: Result, wanted: type[Part], key: str) -> list[Part]:
    """Every part of that class, the latest last."""
    return [part for part in result.diagnostics if isinstance(part, wanted) and part.key == key]


def _checked(result: Result, kind: str, key: str) -> _Kind:
    if not applies(kind, key) or key not in result.evaluations:
        raise InputError(
            mark("This analysis is not available for “{name}”. Choose another classifier."),
            name=key,
        )
    return _KINDS[kind]
