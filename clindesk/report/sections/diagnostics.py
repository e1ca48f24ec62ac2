"""The sections on choices and diagnostics that enter a report, and their figures for scripts."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from clindesk.engine.results import diagnostics
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import SELECTION
from clindesk.report.blocks import Block, Heading, Section
from clindesk.report.sections.choice import (
    search_section,
    searched,
    searches_grid,
    selection_section,
)
from clindesk.report.sections.effects import inside_section
from clindesk.report.sections.learning import folds_section, overfitting_section
from clindesk.report.sections.permutation import chance_section
from clindesk.report.sections.tree import tree_section


def extra_sections(assessment: Assessment) -> list[Section]:
    """Whatever was run on request; of the rest, only what concerns the classifier in focus."""
    focus = assessment.classifier

    def asked(*wanted: type) -> list[str]:
        keys = {part.key for part in assessment.result.diagnostics if isinstance(part, wanted)}
        return [
            key for key in dict.fromkeys([focus, *assessment.result.evaluations]) if key in keys
        ]

    tested = (
        key
        for key in (SELECTION, focus, *assessment.result.evaluations)
        if key in assessment.result.permutations
    )
    sections = (
        selection_section(assessment),
        _searches(assessment, focus),
        chance_section(assessment, next(tested, focus)),
        _joined(
            assessment,
            overfitting_section,
            asked(diagnostics.ValidationCurve, diagnostics.LearningCurve),
        ),
        _joined(assessment, folds_section, asked(diagnostics.FoldsCurve)),
        tree_section(assessment),
        _joined(
            assessment,
            inside_section,
            [focus, *asked(diagnostics.Importance, diagnostics.OutOfBag)],
        ),
    )
    return [section for section in sections if section and section.blocks]


def _searches(assessment: Assessment, focus: str) -> Section | None:
    keys = searched(assessment)
    if not keys:
        return None
    section = search_section(assessment, focus if focus in keys else keys[0])
    return (
        replace(section, blocks=(*section.blocks, searches_grid(assessment)))
        if keys[1:]
        else section
    )


def _joined(
    assessment: Assessment, section_of: Callable[[Assessment, str], Section], keys: Iterable[str]
) -> Section | None:
    """One section for all these classifiers, each under its name if there are several."""
    found = {key: section for key in keys if (section := section_of(assessment, key)).blocks}
    blocks: list[Block] = []
    for key, section in found.items():
        blocks += (
            [Heading(assessment.name(key)), *section.blocks] if len(found) > 1 else section.blocks
        )
    return replace(next(iter(found.values())), blocks=tuple(blocks)) if found else None


def diagnostics_json(result: Result) -> dict[str, Any]:
    """By classifier, then by analysis. Empty if none was run."""
    found: dict[str, dict[str, Any]] = {}
    for part in result.diagnostics:
        own = found.setdefault(part.key, {})
        match part:
            case diagnostics.ValidationCurve():
                own.setdefault("validation_curves", {})[part.parameter] = {
                    **_curve(part, values=part.values),
                    "best": part.values[part.best],
                    "best_zone": part.values[list(part.best_zone)],
                }
            case diagnostics.LearningCurve():
                gain = {"from_patients": part.patients[part.half], **_interval(part.gain)}
                own["learning_curve"] = {**_curve(part, patients=part.patients), "gain": gain}
            case diagnostics.FoldsCurve():
                own.setdefault("folds", {})[part.metric] = {
                    "k": part.folds,
                    "scores": part.scores.mean(axis=1),
                    "leave_one_out": part.leave_one_out and part.leave_one_out[0],
                    "suggested": part.suggested,
                }
            case diagnostics.Importance():
                names = (result.dataset.predictors[at].name for at in part.predictors)
                drops = dict(zip(names, map(_interval, part.drops), strict=True))
                own["importance"] = {"metric": part.metric, "drops": drops}
            case diagnostics.OutOfBag():
                scores = {"trees": part.trees, "scores": part.scores}
                own["out_of_bag"] = {"metric": part.metric, **scores}
            case diagnostics.TreeStability():
                own["first_splits"] = _first_splits(result, part)
    return _plain(found)


def _curve(
    part: diagnostics.ValidationCurve | diagnostics.LearningCurve, **x: np.ndarray
) -> dict[str, Any]:
    return {"metric": part.metric, **x, "training": part.training, "test": part.test[:, 0]}


def _interval(values: np.ndarray) -> dict[str, float]:
    return dict(zip(("estimate", "low", "high"), values, strict=True))


def _first_splits(result: Result, part: diagnostics.TreeStability) -> dict[str, int]:
    """In how many folds the tree began with each predictor."""
    counts: dict[str, int] = {}
    for source, component in zip(part.sources[:, 0], part.components[:, 0], strict=True):
        if source >= 0:
            name = (
                f"component {source + 1}" if component else result.dataset.predictors[source].name
            )
            counts[name] = counts.get(name, 0) + 1
    return counts


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
