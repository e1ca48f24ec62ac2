"""The user's words in a shared model, which still finds columns by the table's own."""

from dataclasses import replace

from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.wording import Wording, worded
from clindesk.engine.results.result import Result
from clindesk.tables.cleaning.dated_outcome import status_in_words


def worded_model(shared: SharedModel, result: Result, words: tuple[Wording, ...]) -> SharedModel:
    """The model of that result, holding the words: the outcome's among its `inputs`."""
    private = {(one.column, one.value) for one in shared.personal}
    fitting = [
        replace(one, names={v: n for v, n in one.names.items() if (one.column, v) not in private})
        for one in words
        if one.fits(result.table)
    ]
    caption = result.table.column(shared.outcome).caption
    if caption or any(one.column == shared.outcome for one in fitting):
        shared = replace(
            shared, inputs=(*shared.inputs, Predictor(shared.outcome, caption=caption))
        )
    return worded(shared, fitting, categories=False)


def _outcome(shared: SharedModel) -> Predictor:
    own = (column for column in shared.inputs if column.name == shared.outcome)
    return next(own, Predictor(shared.outcome))


def outcome_name(shared: SharedModel) -> str:
    """The outcome's label, or else the name of its column."""
    return _outcome(shared).shown_name


def renamed(column: Predictor, values: tuple[str, ...]) -> tuple[str, ...]:
    """Those values of the column, by the user's names for them."""
    names = dict(column.value_names)
    return tuple(names.get(value, value) for value in values)


def in_words(shared: SharedModel) -> SharedModel:
    """The anonymous model with the user's names. It is for print: no table would match it."""
    shared, outcome = shared.anonymous, _outcome(shared)
    model = replace(
        shared.model,
        classes=renamed(outcome, shared.model.classes),
        predictors=tuple(
            replace(one, levels=renamed(one, one.levels)) for one in shared.model.predictors
        ),
    )
    steps = status_in_words(shared.steps, outcome.name, outcome.caption, dict(outcome.value_names))
    return replace(shared, model=model, outcome=outcome.shown_name, steps=steps)
