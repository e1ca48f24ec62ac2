"""From the average risk to each patient's own."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from clindesk.engine.data.background import Background
from clindesk.engine.fitting.model import Model
from clindesk.engine.results.shapley.games import Game, game_of
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Task

_ROWS_AT_ONCE = 64
_VALUES_AT_ONCE = 20_000  # rows × terms
_SCORED_AT_ONCE = 8  # so few that trees are walked without loading numba


@dataclass(frozen=True, eq=False)
class RiskEffects:
    """Effects on the risk of one class. Each row's add up to its risk, less `baseline`."""

    columns: np.ndarray  # positions of the predictors that the model reads
    baseline: float  # the background's mean risk
    effects: np.ndarray  # rows × columns
    orderings: int  # how many were sampled; 0 if the effects are exact

    @property
    def mean_effects(self) -> np.ndarray:
        """Columns: the mean size of the effect, whichever its direction."""
        return np.asarray(abs(self.effects).mean(axis=0))


class Explainer:
    """Works out effects, which for a row depend on the model alone, never on the other rows."""

    def __init__(self, model: Model, background: Background) -> None:
        parts = np.array_split(background.x, -(-len(background.x) // _SCORED_AT_ONCE))
        self.baselines = background.weights @ np.concatenate(list(map(model.risks, parts)))
        game = game_of(model, background) if model.arrays else None
        self._game: Game | None = game if game and len(game.players) else None
        self.columns = self._game.players if self._game else np.zeros(0, dtype=int)
        terms = len(model.preparation.terms)
        self.rows_at_once = int(np.clip(_VALUES_AT_ONCE // max(terms, 1), 1, _ROWS_AT_ONCE))

    @property
    def seconds(self) -> float:
        """The time that it takes, roughly, for one row."""
        return self._game.seconds if self._game else 0.0

    def explain(self, x: np.ndarray, of: int) -> RiskEffects:
        """The effects on the risk of class `of`, for rows × predictors."""
        effects = np.zeros((len(x), len(self.columns)))
        if self._game:
            for start in range(0, len(x), self.rows_at_once):
                rows = slice(start, start + self.rows_at_once)
                effects[rows] = self._game.effects(x[rows], of)
        orderings = self._game.orderings if self._game else 0
        return RiskEffects(self.columns, float(self.baselines[of]), effects, orderings)


@lru_cache(maxsize=2)
def explainer_of(model: Model, background: Background) -> Explainer:
    """The model's explainer, cached so that the background is worked through once."""
    return Explainer(model, background)


def explain_in_workers(
    model: Model, background: Background, x: np.ndarray, of: int, job: Job
) -> RiskEffects:
    """What `Explainer.explain` gives, with progress and cancelling."""
    seconds, size = game_of(model, background).seconds if model.arrays else 0.0, _ROWS_AT_ONCE
    tasks = [
        Task(_some_rows, (x[start : start + size], of), model.key, size * seconds)
        for start in range(0, len(x), size)
    ]
    first, *others = job.gather((model, background), tasks)
    effects = np.concatenate([each.effects for each in (first, *others)])
    return RiskEffects(first.columns, first.baseline, effects, first.orderings)


def _some_rows(subject: tuple[Model, Background], x: np.ndarray, of: int) -> RiskEffects:
    return explainer_of(*subject).explain(x, of)
