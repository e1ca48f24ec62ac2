"""Adds an analysis to a finished result."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from clindesk.engine.analyses import explanation, folds, importance, learning_curves, tree_internals
from clindesk.engine.fitting.cost import Cost
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.diagnostics import Diagnostic
from clindesk.engine.results.result import Result
from clindesk.jobs.job import Job
from clindesk.text import InputError, mark


@dataclass(frozen=True)
class _Kind:
    measure: Callable[[Result, str, Job, str | None], Diagnostic]
    cost: Callable[[Result, str], Cost]
    varies_by: str = ""  # the part's field that holds `parameter`


_KINDS = {
    "validation-curve": _Kind(
        learning_curves.validation_curve, learning_curves.validation_cost, "parameter"
    ),
    "learning-curve": _Kind(learning_curves.learning_curve, learning_curves.learning_cost),
    "folds": _Kind(folds.folds_curve, folds.folds_cost, "metric"),
    "explanation": _Kind(explanation.explanation, explanation.explanation_cost),
    "importance": _Kind(importance.importance, importance.importance_cost),
    "inside": _Kind(tree_internals.inside, tree_internals.inside_cost),
}
KINDS = tuple(_KINDS)


def applies(kind: str, key: str) -> bool:
    """Whether that kind of analysis exists for that classifier."""
    return kind in KINDS and key in (tree_internals.KEYS if kind == "inside" else CLASSIFIERS)


def diagnostic_cost(result: Result, kind: str, key: str) -> Cost:
    """What the analysis would take, without running it."""
    return _checked(result, kind, key).cost(result, key)


def add_diagnostic(
    result: Result, kind: str, key: str, job: Job, parameter: str | None = None
) -> Result:
    """The result with that diagnostic. `parameter` is the one to vary, or the metric for k."""
    analysis = _checked(result, kind, key)
    new = analysis.measure(result, key, job, parameter)

    def identity(part: Diagnostic) -> tuple[object, ...]:
        return type(part), part.key, getattr(part, analysis.varies_by, None)

    kept = (part for part in result.diagnostics if identity(part) != identity(new))
    return replace(result, diagnostics=(*kept, new))


def _checked(result: Result, kind: str, key: str) -> _Kind:
    if not applies(kind, key) or key not in result.evaluations:
        raise InputError(
            mark("This analysis is not available for “{name}”. Choose another classifier."),
            name=key,
        )
    return _KINDS[kind]
