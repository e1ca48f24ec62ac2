"""Shapley values (SHAP) as pictures, in points of risk."""

from collections.abc import Iterator, Sequence

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.fitting.model import Model
from clindesk.engine.results.shapley.summary import (
    HIGH,
    LOW,
    MIDDLE,
    UNORDERED,
    Explanation,
    Profile,
)
from clindesk.report.figures.effects import cut_short
from clindesk.report.figures.shapes import Axis, Band, Boxes, Line, Mark, Plot, Points, Rule, Style
from clindesk.text import mark, number, tr

_LOWERS, _RAISES = Style(0), Style(13)
_GROUPS = (
    (LOW, _LOWERS, mark("Low value, or first of two")),
    (MIDDLE, Style(11), mark("Middle")),
    (HIGH, _RAISES, mark("High value, or second of two")),
    (UNORDERED, Style(), mark("Several categories, or not known")),
)
_THICKEST = 0.84  # of a row's height
_MOST_LEVELS = 8


def points_text(effect: float) -> str:
    """An effect on a risk, in signed percentage points."""
    points = round(100 * effect, 1) + 0.0
    return ("+" if points > 0 else "") + number(points, 1)


def _effect_axis() -> Axis:
    return Axis(
        tr("Effect on the risk (percentage points)"),
        journal_label=tr("SHAP value (percentage points)"),
    )


def summary_plot(model: Model, part: Explanation, risk: str) -> Plot:
    """A row for each predictor, as thick at each effect as the patients who have it are many."""
    heights = np.array([profile.density for profile in part.profiles])  # rows × groups × bins
    totals = heights.sum(axis=1, keepdims=True)
    # The root keeps a long tail in sight beside a heap at zero.
    thickness = _THICKEST * np.sqrt(totals / totals.max(axis=2, keepdims=True).clip(1e-9))
    heights = heights / totals.clip(1e-9) * thickness
    tops = np.arange(len(heights))[:, None, None] - thickness / 2 + heights.cumsum(axis=1)
    marks: list[Mark] = [Rule(0, True)]
    for group, style, label in _GROUPS:
        row, at = np.nonzero(heights[:, group])
        if len(row):
            left, right, top = 100 * part.edges[at], 100 * part.edges[at + 1], tops[row, group, at]
            marks.append(Boxes(left, right, top - heights[row, group, at], top, style, tr(label)))
    caption = tr(
        "How far each predictor moves a patient's risk from the average: to the right it raises "
        "it. A row is thick where there are many patients, in bins of five or more. Beside it: the "
        "mean size of the effect. {risk}.",
        risk=risk,
    )
    shown = [model.predictors[at] for at in part.columns[: len(part.profiles)]]
    return Plot(
        tr("What matters, and which way (SHAP summary)"),
        cut_short(caption, len(part.columns)),
        _effect_axis(),
        Axis("", names=tuple(map(_row_name, shown, part.profiles))),
        tuple(marks),
        "rows",
        tuple(number(100 * size, 1) for size in part.mean_effects[: len(shown)]),
    )


def riskiest_value(predictor: Predictor, profile: Profile) -> str:
    """The category, or the one of two values, with the highest mean effect."""
    return predictor.value_text(profile.stretches[profile.effects[:, 0].argmax(), 0])


def _row_name(predictor: Predictor, profile: Profile) -> str:
    name = predictor.shown_name
    if len(predictor.levels) == 2:
        return f"{name} ({' / '.join(predictor.levels)})"
    if predictor.levels and len(profile.stretches) > 1:
        return tr("{name} (highest: {level})", name=name, level=riskiest_value(predictor, profile))
    return name


def shape_plots(model: Model, part: Explanation, style: Style, most: int) -> Iterator[Plot]:
    """The effects of the strongest predictors along their values."""
    pairs = zip(part.columns.tolist(), part.profiles, strict=False)
    for at, profile in [pair for pair in pairs if len(pair[1].stretches) > 1][:most]:
        yield _shape(model.predictors[at], profile, style)


def _shape(predictor: Predictor, profile: Profile, style: Style) -> Plot:
    mean, low, high = 100 * profile.effects.T
    middles = profile.stretches.mean(axis=1)
    title = tr("The effect of {name}", name=predictor.shown_name)
    caption = tr("The mean effect, and the middle half of the patients, in groups of ten or more.")
    if predictor.levels or predictor.two_values:
        shown = np.sort(np.argsort(-abs(mean), kind="stable")[:_MOST_LEVELS])
        levels = Axis("", names=tuple(map(predictor.value_text, middles[shown])))
        points = Points(mean[shown], np.arange(len(shown)), style, x_ends=(low[shown], high[shown]))
        caption = cut_short(caption, len(mean), _MOST_LEVELS)
        return Plot(title, caption, _effect_axis(), levels, (Rule(0, True), points), "half")
    curve = (Band(middles, low, high, style), Line(middles, mean, style, symbols=True))
    axis = Axis(predictor.title)
    return Plot(title, caption, axis, _effect_axis(), (Rule(0, False), *curve), "half")


def steps_plot(names: Sequence[str], effects: np.ndarray, baseline: float, caption: str) -> Plot:
    """A waterfall from the average risk to one patient's, a predictor at a time."""
    ends, rows = baseline + np.cumsum(effects), np.arange(len(effects))
    bars = (
        Boxes((ends - effects)[own], ends[own], rows[own] - 0.3, rows[own] + 0.3, style, label)
        for own, style, label in (
            (effects > 0, _RAISES, tr("Raises the risk")),
            (effects < 0, _LOWERS, tr("Lowers the risk")),
        )
        if own.any()
    )
    return Plot(
        tr("Why this risk? (SHAP)"),
        caption,
        Axis(tr("Risk"), percent=True),
        Axis("", names=tuple(names)),
        (
            Rule(baseline, True, label=tr("Average")),
            Rule(float(ends[-1]), True, Style(8), tr("This patient")),
            *bars,
        ),
        "rows",
        tuple(map(points_text, effects)),
    )
