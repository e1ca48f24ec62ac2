"""The sections on choices and diagnostics that enter a report, and their figures for scripts."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from clindesk.engine.results import diagnostics
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.engine.results.shapley.summary import Explanation
from clindesk.report.blocks import Block, Heading, Section
from clindesk.report.exports.values import estimate_json
from clindesk.report.phrases import focus_first
from clindesk.report.sections.choice import search_section, searched, searches_grid
from clindesk.report.sections.learning import folds_section, overfitting_section
from clindesk.report.sections.model.explanation import explanation_json
from clindesk.report.sections.model.importance import importance_section
from clindesk.report.sections.permutation import chance_section


def requested_sections(assessment: Assessment) -> list[Section]:
    """The analyses that were run on request, the classifier in focus first."""

    def asked(*wanted: type) -> list[str]:
        found = {part.key for part in assessment.result.diagnostics if isinstance(part, wanted)}
        return [key for key in focus_first(assessment) if key in found]

    others = [key for key in assessment.result.permutations if key != assessment.chance_test]
    curves = asked(diagnostics.ValidationCurve, diagnostics.LearningCurve)
    sections = (
        chance_section(assessment, assessment.chance_test or others[0]) if others else None,
        _joined(assessment, overfitting_section, curves),
        _joined(assessment, folds_section, asked(diagnostics.FoldsCurve)),
        _joined(
            assessment, importance_section, asked(diagnostics.Importance, diagnostics.OutOfBag)
        ),
    )
    return [section for section in sections if section and section.blocks]


def searches_section(assessment: Assessment) -> Section:
    """The search of the classifier in focus, and what every other chose. Empty if none was made."""
    keys, focus = searched(assessment), assessment.classifier
    section = search_section(assessment, keys[0] if keys and focus not in keys else focus)
    if len(keys) < 2:
        return section
    return replace(section, blocks=(*section.blocks, searches_grid(assessment)))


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
    """The diagnostics by classifier, then by analysis. Empty if none was run."""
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
                gain = {"from_patients": part.patients[part.half], **estimate_json(part.gain)}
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
                drops = dict(zip(names, map(estimate_json, part.drops), strict=True))
                own["importance"] = {"metric": part.metric, "drops": drops}
            case Explanation():
                own["explanation"] = explanation_json(result.evaluations[part.key].final, part)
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
