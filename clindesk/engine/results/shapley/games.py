"""The mean risk of a patient blended with the background, by each model's quickest route."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clindesk.engine.data.background import Background
from clindesk.engine.fitting.model import Model
from clindesk.engine.models import outputs
from clindesk.engine.models.svm.rbf import against_the_rest
from clindesk.engine.models.trees.leaf_risks import rescaled
from clindesk.engine.results.shapley.coalitions import Coalitions, coalitions
from clindesk.engine.results.shapley.leaves import MOST_ON_A_PATH, Leaves

_SECONDS = 0.03  # for one patient on a typical machine, which sets the number of orderings
_FEWEST_PAIRS, _MOST_PAIRS = 4, 32
_UNITS_AT_ONCE = 512
_VALUES_AT_ONCE = 1_000_000

Step = Callable[[np.ndarray], np.ndarray]


@dataclass(eq=False)
class Game(ABC):
    """Shares out the risk of one class among `players`, which are positions of predictors."""

    model: Model
    background: Background
    players: np.ndarray

    @abstractmethod
    def effects(self, x: np.ndarray, of: int) -> np.ndarray:
        """Shapley values: rows × players, from a few rows × predictors."""

    @property
    @abstractmethod
    def seconds(self) -> float:
        """The time that it takes, roughly, for one row."""

    @property
    def orderings(self) -> int:
        """How many are sampled; 0 if the values are exact."""
        return 0


@dataclass(eq=False)
class Trees(Game):
    """The game of a tree or forest: a sum over leaves, which gives exact values at any width."""

    leaves: Leaves

    @cached_property
    def _others(self) -> np.ndarray:
        return self.leaves.barred(self.model.preparation.apply(self.background.x))

    def effects(self, x: np.ndarray, of: int) -> np.ndarray:
        own = self.leaves.barred(self.model.preparation.apply(x))
        values = _leaf_shares(self.model, self.leaves)[:, of]
        return self.leaves.exact_effects(values, own, self._others, self.background.weights)

    @property
    def seconds(self) -> float:
        return 1e-8 * len(self.leaves.nodes) * len(self.background.x)


@dataclass(eq=False)
class Blends(Game):
    """Scores every blended row, which serves any model."""

    def effects(self, x: np.ndarray, of: int) -> np.ndarray:
        own, weights = self._parts(x), self.background.weights
        found = np.zeros((len(self.players), len(x)))
        for batch in self._coalitions:
            found += batch.effects(self._risks(batch, own)[..., of] @ weights)
        return found.T

    @property
    def seconds(self) -> float:
        return 2 * self._pairs * self._ordering_seconds

    @property
    def orderings(self) -> int:
        return getattr(self._coalitions[0], "among", 0)

    @property
    def _ordering_seconds(self) -> float:
        return (len(self.players) + 1) * len(self.background.x) * self._blend_seconds

    @property
    def _blend_seconds(self) -> float:
        arrays, terms = self.model.arrays, len(self.model.preparation.terms)
        return 1e-8 * (
            3 * terms + len(arrays.get("support", ())) + 3 * len(arrays.get("roots", ()))
        )

    @cached_property
    def _pairs(self) -> int:
        return int(np.clip(_SECONDS / 2 / self._ordering_seconds, _FEWEST_PAIRS, _MOST_PAIRS))

    @cached_property
    def _coalitions(self) -> list[Coalitions]:
        return coalitions(len(self.players), self._pairs)

    @cached_property
    def _others(self) -> np.ndarray:
        return self._parts(self.background.x)

    def _parts(self, x: np.ndarray) -> np.ndarray:
        """What `_risks` needs to know of these rows."""
        return x

    def _risks(self, batch: Coalitions, own: np.ndarray) -> np.ndarray:
        """Coalitions × rows × background × classes."""
        members = batch.combined(np.add, self.players[:, None] == np.arange(own.shape[1]))
        step = max(1, _VALUES_AT_ONCE // (own.size * len(self._others)))
        blends = (
            np.where(members[at : at + step, None, None], own[:, None], self._others)
            for at in range(0, len(members), step)
        )
        return np.concatenate([_flatly(self.model.risks, each) for each in blends])


@dataclass(eq=False)
class Sums(Blends):
    """The game for a model that starts by adding up what each term gives."""

    given: Step  # terms × rows × sums, from rows × terms
    scores: Step  # rows × classes, from rows × sums

    @property
    def _blend_seconds(self) -> float:
        spans = np.size(self.model.arrays.get("baseline", ()))
        return 4e-8 + 5e-9 * self._others.shape[-1] + 2e-8 * spans

    def _parts(self, x: np.ndarray) -> np.ndarray:
        return _by_player(self, self.given(_standardised(self.model, x)))

    def _risks(self, batch: Coalitions, own: np.ndarray) -> np.ndarray:
        others = batch.combined(np.add, self._others, outside=True)
        sums = batch.combined(np.add, own)[:, :, None] + others[:, None]
        return _flatly(lambda rows: self.model.risks_of_scores(self.scores(rows)), sums)


@dataclass(eq=False)
class Products(Blends):
    """The game of a weighted sum of units, each a product over the players: kernels, or leaves.

    A unit's product splits into the patient's part and the background's, so all the blends of a
    coalition are one multiplication of matrices.
    """

    factors: Step  # players × rows × units, from rows × predictors
    unit_weights: np.ndarray  # units × sums
    scores: Step  # rows × classes, from rows × sums

    @property
    def _blend_seconds(self) -> float:
        return 4e-8 + 8e-10 * self.unit_weights.size

    def _parts(self, x: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self.factors(x))

    def _risks(self, batch: Coalitions, own: np.ndarray) -> np.ndarray:
        sums = np.zeros(())
        for start in range(0, len(self.unit_weights), _UNITS_AT_ONCE):
            units = slice(start, start + _UNITS_AT_ONCE)
            mine = batch.combined(np.multiply, own[..., units])
            others = batch.combined(np.multiply, self._others[..., units], outside=True)
            others = others.astype(float, copy=False).swapaxes(1, 2)
            each = [(mine * weights) @ others for weights in self.unit_weights[units].T]
            sums = sums + np.stack(each, axis=-1)
        return _flatly(lambda rows: self.model.risks_of_scores(self.scores(rows)), sums)


@dataclass(eq=False)
class Reached(Blends):
    """The game of a forest whose risks are rescaled. A patient's blends reach few of its leaves."""

    leaves: Leaves
    values: np.ndarray  # leaves × sums
    scores: Step  # rows × classes, from rows × sums

    def effects(self, x: np.ndarray, of: int) -> np.ndarray:
        found = np.zeros((len(x), len(self.players)))
        for effects, own in zip(found, self._parts(x).T, strict=True):
            leaf, other, when = self.leaves.met(own, self._others)
            values = np.ascontiguousarray(self.values[leaf].T)
            for batch in self._coalitions:
                sums = batch.totals(when, other, values)
                risks = _flatly(lambda rows: self.model.risks_of_scores(self.scores(rows)), sums)
                effects += batch.effects(risks[..., of] @ self.background.weights)
        return found

    @property
    def _blend_seconds(self) -> float:
        return 4e-8 + 8e-10 * self.values.size

    @property
    def seconds(self) -> float:
        return 1.5e-3 * self._pairs + 2e-6 * len(self.values)

    def _parts(self, x: np.ndarray) -> np.ndarray:
        return self.leaves.barred(self.model.preparation.apply(x))


def game_of(model: Model, background: Background) -> Game:
    """The quickest game that suits the model, which must have learnt something."""
    arrays, prepared = model.arrays, model.preparation
    read = _features_read(model)
    if prepared.imputation or any(len(term.predictors) > 1 for term in prepared.terms):
        return Blends(model, background, np.array(model.used))
    players = np.unique(prepared.source[read])
    common = (model, background, players)
    if adding := _adding(model):
        return Sums(*common, *adding)
    if prepared.components is not None:
        return Blends(*common)
    if "dual" in arrays:
        return _kernels(Blends(*common))
    if "left" in arrays:
        leaves = Leaves(arrays, players.searchsorted(prepared.source))
        if len(players) and leaves.paths.shape[1] <= MOST_ON_A_PATH:
            return _trees(Blends(*common), leaves)
    return Blends(*common)


def _features_read(model: Model) -> np.ndarray:
    """Terms: whether it can move a risk."""
    arrays, components = model.arrays, model.preparation.components
    if "left" not in arrays:
        return model.weighted
    asked = arrays["feature"][arrays["left"] >= 0]
    if components is not None:
        return np.asarray(components[asked].any(axis=0))
    return np.isin(np.arange(len(model.weighted)), asked)


def _adding(model: Model) -> tuple[Step, Step] | None:
    """The two steps of `Sums`. None for a model that does not start by adding."""
    arrays, components = model.arrays, model.preparation.components
    if "variance" in arrays and components is None:
        mean, variance = arrays["mean"].T[:, None], arrays["variance"].T[:, None]
        return (
            lambda terms: (terms.T[..., None] - mean) ** 2 / variance + np.log(variance),
            lambda misfits: outputs.risks(np.log(arrays["prior"]) - misfits / 2),
        )
    name = next((name for name in ("coef", "hidden_coef") if name in arrays), None)
    if name is None:
        return None
    weights = arrays[name].T if name == "coef" else arrays[name]
    weights = weights if components is None else components.T @ weights
    classifier, rest = model.classifier, {**arrays, name: np.eye(weights.shape[1])}

    def scores(sums: np.ndarray) -> np.ndarray:
        if classifier.traits.has_equation:
            return classifier.link(arrays).risks(sums + arrays["intercept"])
        return classifier.score(rest, sums)  # its own, given the sums as its features

    return lambda terms: terms.T[..., None] * weights[:, None], scores


def _kernels(game: Game) -> Game:
    model, arrays = game.model, game.model.arrays
    owners, supports = (
        game.players.searchsorted(model.preparation.source),
        arrays["support"].T.copy(),
    )

    def factors(x: np.ndarray) -> np.ndarray:
        # Term by term and in place, since the background's factors take tens of megabytes.
        found = np.zeros((len(game.players), len(x), len(arrays["support"])))
        terms = zip(owners, model.preparation.apply(x).T, supports, strict=True)
        for player, own, support in terms:
            found[player] += (own[:, None] - support) ** 2
        found *= -arrays["gamma"]
        return np.exp(found, out=found)

    def scores(sums: np.ndarray) -> np.ndarray:
        return against_the_rest(sums + arrays["intercept"])

    return Products(model, game.background, game.players, factors, arrays["dual"], scores)


def _trees(game: Game, leaves: Leaves) -> Game:
    model, arrays = game.model, game.model.arrays
    common = (model, game.background, game.players)

    def factors(x: np.ndarray) -> np.ndarray:
        return leaves.admitted(model.preparation.apply(x), len(game.players)).swapaxes(1, 2)

    if "steps" in arrays:
        steps = arrays["steps"][leaves.nodes]
        return Products(*common, factors, steps, lambda s: outputs.risks(arrays["baseline"] + s))
    if model.adjustment or model.offsets is not None or "odds" in arrays:  # no plain sum, then
        odds = arrays.get("odds", np.ones(len(model.classes)))
        shares = _leaf_shares(model, leaves)
        return Reached(*common, leaves, shares, lambda s: rescaled(s.clip(0), odds))
    return Trees(*common, leaves)


def _leaf_shares(model: Model, leaves: Leaves) -> np.ndarray:
    return model.arrays["shares"][leaves.nodes] / len(model.arrays.get("roots", [0]))


def _standardised(model: Model, x: np.ndarray) -> np.ndarray:
    """Rows × terms, before any principal components."""
    prepared = model.preparation
    return (prepared.expand(x) - prepared.centre) / prepared.scale


def _by_player(game: Game, given: np.ndarray) -> np.ndarray:
    """Players × …, from terms × …. A term of any other predictor has no weight."""
    source = game.model.preparation.source
    order = np.flatnonzero(np.isin(source, game.players))
    order = order[source[order].argsort(kind="stable")]
    return np.add.reduceat(given[order], source[order].searchsorted(game.players))


def _flatly(risks: Step, rows: np.ndarray) -> np.ndarray:
    return risks(rows.reshape(-1, rows.shape[-1])).reshape(*rows.shape[:-1], -1)
