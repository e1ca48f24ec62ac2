"""A points score as it is read on the ward: no points are negative, and each total has a risk."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from clindesk.engine.features.terms import Category, Typed
from clindesk.engine.fitting.model import Model
from clindesk.engine.fitting.short.points import cut_of
from clindesk.engine.fitting.sigmoid import expit
from clindesk.engine.models.short import worth_of_a_point


@dataclass(frozen=True)
class Answer:
    """A band of a measurement, or some categories."""

    points: int
    low: float = -math.inf  # the band holds this value
    high: float = math.inf  # but not this one
    levels: tuple[int, ...] = ()


@dataclass(frozen=True)
class Item:
    predictor: int
    answers: tuple[Answer, ...]
    if_empty: int  # the points where its value is not known

    @property
    def points(self) -> set[int]:
        return {self.if_empty, *(answer.points for answer in self.answers)}


@dataclass(frozen=True)
class ScoreCard:
    """The log odds of the second class are `constant` plus `slope` times the total."""

    items: tuple[Item, ...]  # those with most points first
    constant: float
    slope: float

    @property
    def risks(self) -> dict[int, float]:
        """The risk at each total that can occur, in order."""
        totals = {0}
        for item in self.items:
            totals = {total + points for total in totals for points in item.points}
        return {n: float(expit(np.array(self.constant + self.slope * n))) for n in sorted(totals)}


def has_card(model: Model) -> bool:
    return "points" in model.arrays and model.adjustment is None


def score_card(model: Model) -> ScoreCard:
    items = [_item(model, at) for at in model.used]
    slope, lowest = worth_of_a_point(model.arrays), sum(min(item.points) for item in items)
    shown = sorted(map(_from_zero, items), key=lambda item: -max(item.points))
    return ScoreCard(tuple(shown), float(model.arrays["intercept"][0]) + slope * lowest, slope)


def total_points(model: Model, x: np.ndarray) -> np.ndarray:
    """Each row's total on the card."""
    lowest = sum(min(_item(model, at).points) for at in model.used)
    return np.asarray(model.preparation.apply(x) @ model.arrays["points"] - lowest, dtype=int)


def _item(model: Model, at: int) -> Item:
    """A predictor's lines on the card, found by scoring each answer with the model's own terms."""
    prepared = model.preparation
    own = model.arrays["points"] * (prepared.source == at)

    def points(value: float) -> int:
        row = prepared.fill.copy()
        row[at] = value
        return int(prepared.apply(row[None])[0] @ own)

    def answers() -> Iterator[Answer]:
        terms = [term for term in prepared.terms if term.predictors == (at,)]
        if levels := [term.level for term in terms if isinstance(term, Category)]:
            for worth, alike in groupby(sorted(levels, key=points), key=points):
                yield Answer(worth, levels=tuple(alike))
            return
        cuts = [cut_of(term) for term in terms if isinstance(term, Typed)]
        for low, high in zip([-math.inf, *cuts], [*cuts, math.inf], strict=True):
            yield Answer(points(low), low, high)

    return Item(at, tuple(answers()), points(math.nan))


def _from_zero(item: Item) -> Item:
    least = min(item.points)
    answers = tuple(replace(answer, points=answer.points - least) for answer in item.answers)
    return Item(item.predictor, answers, item.if_empty - least)
