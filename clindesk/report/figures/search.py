"""What a hyper-parameter search tried, and how each candidate scored in the inner folds."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from clindesk.engine.fitting.tuning import merit
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.parameters import Parameter, Settings, Value
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.spec.search import rounds, searchable
from clindesk.report.estimates import metric_name, share_text
from clindesk.report.figures.shapes import (
    Axis,
    Figure,
    Line,
    Mark,
    Matrix,
    Plot,
    Points,
    Rule,
    Style,
)
from clindesk.report.figures.styles import metric_axis, style_of
from clindesk.text import compact, number, percent, tr

_MOST_NAMES = 12  # values along one side of a heat map or a categorical axis
_MOST_DROPPED = 150  # candidates drawn in the halving plot


def setting_text(parameter: Parameter, value: Value, digits: int = 4) -> str:
    if value in parameter.named:
        return tr(parameter.named[value])
    return compact(value, digits) if isinstance(value, int | float) else str(value)


def fine_text(metric: str, value: float) -> str:
    """One decimal more than usual, for scores that lie close together."""
    return percent(value, 1) if METRICS[metric].is_share else number(value, 3)


def varied(assessment: Assessment, key: str) -> list[Parameter]:
    tried = assessment.result.evaluations[key].candidates
    return [each for each in searchable(key).values() if len(_values(tried, each)) > 1]


def search_figures(assessment: Assessment, key: str) -> list[Figure]:
    """The figures of the search on all rows, which chose the final model's settings."""
    evaluation, parameters = assessment.result.evaluations[key], varied(assessment, key)
    sides = [len(_values(evaluation.candidates, each)) for each in parameters]
    figures: list[Figure]
    if len(sides) == 2 and assessment.result.plan.search_used.grid and max(sides) <= _MOST_NAMES:
        figures = [_heat_map(assessment, key, *parameters)]
    else:
        figures = [
            _against(assessment, key, each, alone=len(parameters) == 1) for each in parameters
        ]
    if evaluation.trace.shape[1] > 1:
        figures.append(_survivors(assessment, key))
    return figures


def _values(candidates: Iterable[Settings], parameter: Parameter) -> list[Value]:
    """The values tried: numbers in order, then named values such as "no limit"."""
    distinct = dict.fromkeys(candidate[parameter.name] for candidate in candidates)
    numbers = sorted(value for value in distinct if isinstance(value, int | float))
    return [*numbers, *(value for value in distinct if not isinstance(value, int | float))]


def _named_axis(parameter: Parameter, values: Sequence[Value]) -> Axis:
    names = tuple(setting_text(parameter, value) for value in values)
    return Axis(tr(parameter.label), names=names)


def _inner_axis(metric: str) -> Axis:
    label = tr("{metric} in the inner folds", metric=metric_name(metric))
    return replace(metric_axis(metric), label=label)


def _heat_map(assessment: Assessment, key: str, down: Parameter, across: Parameter) -> Matrix:
    evaluation, metric = assessment.result.evaluations[key], assessment.result.plan.tune_by
    rows, columns = (_values(evaluation.candidates, each) for each in (down, across))
    merits = np.full((len(rows), len(columns)), np.nan)
    texts = [[""] * len(columns) for _ in rows]
    for at, (candidate, value) in enumerate(
        zip(evaluation.candidates, evaluation.trace[-1, 0], strict=True)
    ):
        row, column = rows.index(candidate[down.name]), columns.index(candidate[across.name])
        merits[row, column] = merit(metric, value) if np.isfinite(value) else np.nan
        chosen = "\n" + tr("chosen") if at == evaluation.chosen[-1] else ""
        texts[row][column] = fine_text(metric, value) + chosen
    known = merits[np.isfinite(merits)]
    # Differences of a few thousandths must not look like day and night.
    shades = 1 - (known.max() - merits) / max(np.ptp(known), 0.05) if len(known) else merits
    return Matrix(
        _inner_axis(metric).label,
        tr("Each cell is one candidate. Stronger shades are better."),
        _named_axis(across, columns),
        _named_axis(down, rows),
        shades,
        tuple(map(tuple, texts)),
    )


def _against(assessment: Assessment, key: str, parameter: Parameter, alone: bool) -> Plot:
    evaluation, metric, style = (
        assessment.result.evaluations[key],
        assessment.result.plan.tune_by,
        style_of(assessment, key),
    )
    scores, chosen = evaluation.trace[-1, 0], int(evaluation.chosen[-1])
    values = _values(evaluation.candidates, parameter)
    tried = [candidate[parameter.name] for candidate in evaluation.candidates]
    named = [value for value in values if not isinstance(value, int | float)]
    marks: list[Mark] = []
    if named and len(values) <= _MOST_NAMES:
        axis, x = _named_axis(parameter, values), np.array([values.index(v) for v in tried], float)
    else:
        x = np.array([np.nan if value in named else value for value in tried], float)
        whole = parameter.kind == "integer" and len(values) <= _MOST_NAMES
        ticks = tuple(np.unique(x).tolist()) if whole and not parameter.log else ()
        axis = Axis(tr(parameter.label), log=parameter.log, ticks=ticks)
        for value in named:  # it has no place on the axis
            best = _best(metric, scores[[each == value for each in tried]])
            marks.append(Rule(best, False, label=setting_text(parameter, value)))
    if alone or assessment.result.plan.search_used.grid:
        places = np.unique(x[~np.isnan(x)])
        marks.append(Line(places, [_best(metric, scores[x == at]) for at in places], style))
    marks.append(Points(x, scores, style, tr("Candidates"), hollow=True))
    marks.append(Points([x[chosen]], [scores[chosen]], style, tr("Chosen")))
    caption = tr("Each point is one candidate, scored in the inner folds.")
    if not alone:
        caption = tr("Each point is one candidate. Its other settings vary too.")
    title, y = tr(parameter.label), _inner_axis(metric)
    return Plot(title, caption, axis, y, tuple(marks), "wide" if alone else "half")


def _best(metric: str, scores: np.ndarray) -> float:
    return float(scores[merit(metric, scores).argmax()])


def _survivors(assessment: Assessment, key: str) -> Plot:
    evaluation, plan, style = (
        assessment.result.evaluations[key],
        assessment.result.plan,
        style_of(assessment, key),
    )
    trace, schedule = evaluation.trace[-1], rounds(plan, len(evaluation.candidates))
    names = tuple(
        tr("{count} on {share}", count=count, share=share_text(share)) for count, share in schedule
    )
    steps = np.arange(len(trace), dtype=float)
    drawn = np.argsort(np.isnan(trace).sum(axis=0), kind="stable")[:_MOST_DROPPED]
    # One line for all, with a gap between candidates.
    x = np.tile(np.append(steps, np.nan), len(drawn))
    y = np.vstack([trace[:, drawn], np.full(len(drawn), np.nan)]).T.ravel()
    marks = (
        Line(x, y, Style(faint=True), tr("Dropped"), symbols=True),
        Line(steps, trace[:, evaluation.chosen[-1]], style, tr("Chosen"), symbols=True),
    )
    return Plot(
        tr("Survivors of each halving round"),
        tr(
            "The best third go on to the next round, which trains on more patients. Every round "
            "keeps at least five patients of each class, where there are so many."
        ),
        Axis(tr("Candidates, and the share of the patients they trained on"), names=names),
        _inner_axis(plan.tune_by),
        marks,
    )
