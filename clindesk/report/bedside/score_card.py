"""A points score's card: the points of each answer, and the risk of each total."""

import math
from itertools import chain, zip_longest
from typing import Any

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.fitting.model import Model
from clindesk.engine.results.score_card import Answer, ScoreCard, score_card
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import patient_risk_text
from clindesk.text import compact, number, tr

_ACROSS = 5  # totals in a line
_LONGEST = 26  # lines of answers, beyond which each predictor gets just one


def card_section(model: Model) -> Section:
    """The points card of a model that `has_card`."""
    card = score_card(model)
    how = tr("Take the points of one line for each predictor, add them up, and look up the total.")
    blocks: tuple[Block, ...] = (
        Paragraph(how),
        _points_grid(model, card),
        _risk_grid(model, card),
    )
    return Section("card", tr("The points card"), blocks)


def _answer_text(predictor: Predictor, answer: Answer) -> str:
    if answer.levels:
        return ", ".join(predictor.levels[level] for level in answer.levels)
    if predictor.two_values:
        inside = (value for value in predictor.two_values if answer.low <= value < answer.high)
        return ", ".join(map(predictor.value_text, inside))
    low, high = (
        compact(end, 12) if math.isfinite(end) else "" for end in (answer.low, answer.high)
    )
    if low and high:
        return tr("{low} to under {high}", low=low, high=high)
    if low:
        return tr("{low} or more", low=low)
    return tr("under {high}", high=high) if high else tr("any value")


def _points_grid(model: Model, card: ScoreCard) -> Grid:
    rows: list[tuple[str, ...]] = []
    roomy = sum(len(item.answers) for item in card.items) <= _LONGEST
    for item in card.items:
        predictor = model.predictors[item.predictor]
        texts = [_answer_text(predictor, answer) for answer in item.answers]
        points = [str(answer.points) for answer in item.answers]
        if roomy:
            lines = zip_longest(
                [predictor.title], texts, points, [str(item.if_empty)], fillvalue=""
            )
            rows += lines
        else:
            pairs = (f"{text}: {worth}" for text, worth in zip(texts, points, strict=True))
            rows.append((predictor.title, "  |  ".join(pairs), str(item.if_empty)))
    middle = (tr("Value"), tr("Points")) if roomy else (tr("Values and their points"),)
    header = (tr("Predictor"), *middle, tr("Points if not known"))
    return Grid("", header, tuple(rows), text_columns=2)


def _risk_grid(model: Model, card: ScoreCard) -> Grid:
    """One table of the totals and their risks, which run down a few pairs of columns."""
    cells = [(str(total), patient_risk_text(risk)) for total, risk in card.risks.items()]
    height = math.ceil(len(cells) / _ACROSS)
    runs = [cells[start : start + height] for start in range(0, len(cells), height)]
    rows = tuple(tuple(chain(*line)) for line in zip_longest(*runs, fillvalue=("", "")))
    rule = tr(
        "The log odds are {constant} + {slope} × the total. Few patients have the most extreme "
        "totals, so those risks are the least sure.",
        constant=number(card.constant, 4),
        slope=number(card.slope, 5),
    )
    header = (tr("Total"), tr("Risk")) * len(runs)
    return Grid(model.risk_name(model.classes[1]), header, rows, rule, text_columns=0)


def card_json(model: Model) -> dict[str, Any]:
    """The points card as JSON. A band holds its `low` and not its `high`; an open end is null."""
    card = score_card(model)

    def entry(predictor: Predictor, answer: Answer) -> dict[str, Any]:
        if answer.levels:
            return {"levels": [predictor.levels[at] for at in answer.levels]}
        ends = {"low": answer.low, "high": answer.high}
        return {name: end if math.isfinite(end) else None for name, end in ends.items()}

    return {
        "predictors": [
            {
                "column": model.predictors[item.predictor].name,
                "bands": [
                    {**entry(model.predictors[item.predictor], answer), "points": answer.points}
                    for answer in item.answers
                ],
                "if_empty": item.if_empty,
            }
            for item in card.items
        ],
        "risks": [{"total": total, "risk": risk} for total, risk in card.risks.items()],
    }
