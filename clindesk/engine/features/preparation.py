"""Imputation, scaling, one-hot coding, selection and PCA, learnt from training rows alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import cast

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.missing import MEDIAN, MissingRule
from clindesk.engine.data.spread import deviation
from clindesk.engine.features import shapes
from clindesk.engine.features.effects import reference_level
from clindesk.engine.features.imputation import Imputation, learn_imputation
from clindesk.engine.features.interactions import interaction_terms
from clindesk.engine.features.terms import (
    Category,
    Empty,
    Number,
    Product,
    Single,
    Spline,
    Term,
    measurement_terms,
)

_LEAST_VARIANCE = 1e-6  # of a standardised column: keeps a collinear one finite


@dataclass(frozen=True, eq=False)
class Preparation:
    """Turns predictors into features: its terms, standardised, or their principal components."""

    fill: np.ndarray  # predictors: the median, or the commonest category
    terms: tuple[Term, ...]
    centre: np.ndarray  # terms
    scale: np.ndarray  # terms
    components: np.ndarray | None = None  # components × terms, after PCA
    imputation: Imputation | None = None  # takes the place of `fill`

    @cached_property
    def source(self) -> np.ndarray:
        """Terms: the predictor that each comes from; for a product, the first of its two."""
        return np.array([term.predictors[0] for term in self.terms], dtype=int)

    def read_by(self, terms: np.ndarray) -> np.ndarray:
        """Predictors: whether any of the terms under this mask reads it."""
        read = np.zeros(len(self.fill), dtype=bool)
        read[[at for own in np.flatnonzero(terms) for at in self.terms[own].predictors]] = True
        return read

    @cached_property
    def _by_kind(self) -> dict[type[Term], tuple[list[int], list[Term]]]:
        kinds: dict[type[Term], list[int]] = {}
        for at, term in enumerate(self.terms):
            kinds.setdefault(type(term), []).append(at)
        return {kind: (own, [self.terms[at] for at in own]) for kind, own in kinds.items()}

    def mirrors(self, predictors: tuple[Predictor, ...]) -> tuple[int, ...]:
        """Features that are the second category of two, and come straight after the first."""
        if self.components is not None:
            return ()
        return tuple(at for at, own in self._later_categories if len(predictors[own].levels) == 2)

    @cached_property
    def _later_categories(self) -> list[tuple[int, int]]:
        """Each category that follows another of its predictor: its position, and the predictor."""
        positions = self._by_kind.get(Category, ([], []))[0]
        pairs = zip(positions[1:], pairwise(self.source[positions].tolist()), strict=True)
        return [(at, own) for at, (before, own) in pairs if own == before]

    def filled(self, x: np.ndarray) -> np.ndarray:
        """Rows × predictors, with a value in every empty cell."""
        usual = np.where(np.isnan(x), self.fill, x)
        return usual if self.imputation is None else self.imputation.estimated(x, usual)

    def expand(self, x: np.ndarray) -> np.ndarray:
        """Rows × terms in their own units, from rows × predictors."""
        blocks = list(shapes.blocks(len(x), len(self.terms)))
        if len(blocks) <= 1:
            return self._expanded(x)
        values = np.empty((len(x), len(self.terms)))
        for rows in blocks:
            values[rows] = self._expanded(x[rows])
        return values

    def _expanded(self, x: np.ndarray) -> np.ndarray:
        filled = self.filled(x)
        values = filled.take(self.source, axis=1)
        for kind, (positions, terms) in self._by_kind.items():
            if not issubclass(kind, Single):
                values[:, positions] = np.column_stack([term.at(filled.T) for term in terms])
            elif kind is not Number:  # which would only be copied
                given = x[:, self.source[positions]] if kind.sees_gaps else values[:, positions]
                values[:, positions] = kind.transform(cast(list[Single], terms), given)
        return values

    def apply(self, x: np.ndarray) -> np.ndarray:
        """Rows × features, from rows × predictors."""
        features = self.expand(x)
        features -= self.centre
        features /= self.scale
        return features if self.components is None else features @ self.components.T


def learn_preparation(
    x: np.ndarray,
    predictors: tuple[Predictor, ...],
    missing: MissingRule = MEDIAN,
    curves: bool = False,
) -> Preparation:
    """The preparation that `prepare` learns from the training rows × predictors."""
    return prepare(x, len(x), predictors, missing, curves, False, False)[0]


def prepare(
    rows: np.ndarray,
    training: int,
    predictors: tuple[Predictor, ...],
    missing: MissingRule,
    curves: bool,
    reference_coding: bool,
    shaped: bool,
) -> tuple[Preparation, np.ndarray]:
    """What the first `training` of rows × predictors teach, and all the rows' features under it.

    A predictor that is empty in all of those gets no term. `curves` gives predictors the
    logarithms, splines and interactions that they ask for. `reference_coding` leaves out each
    reference level and standardises every column, as a lasso needs. `shaped` adds every term that
    a self-tuning regression may keep.
    """
    x = rows[:training]
    columns = np.ascontiguousarray(x.T)
    present = len(x) - np.isnan(columns).sum(axis=1)
    ordered, each = np.sort(columns, axis=1), np.arange(len(columns))
    fill = (ordered[each, (present - 1) // 2] + ordered[each, present // 2]) / 2
    fill[present == 0] = 0

    free = np.flatnonzero([shaped and not (one.levels or one.curved) for one in predictors])
    bends = len(predictors) <= shapes.MOST_BENT
    automatic = shapes.shaped_terms(free, ordered[free], bends) if shaped else {}
    fewest_empty = 1 if missing.flags else shapes.FEWEST_EMPTY if shaped else len(x)
    terms: list[Term] = []
    references: dict[int, int] = {}
    for position in np.flatnonzero(present).tolist():
        predictor, values = predictors[position], ordered[position, : present[position]]
        if predictor.levels:
            counts = np.bincount(values.astype(int))
            fill[position] = counts.argmax()
            levels = counts.nonzero()[0].tolist()
            if curves or reference_coding:
                references[position] = reference_level(predictor, values)
            if reference_coding:
                levels.remove(references[position])
            terms += [Category(position, level) for level in levels]
        elif curves and predictor.curved:
            terms += measurement_terms(position, predictor, values)
        else:
            terms += automatic.get(position) or [Number(position)]
        if len(x) - len(values) >= fewest_empty:
            terms.append(Empty(position))

    imputation = None
    if missing.regresses:
        imputation = learn_imputation(x, np.where(np.isnan(x), fill, x), predictors)
    if curves and (products := interaction_terms(terms, predictors, references)):
        filled = Preparation(fill, (), np.zeros(0), np.ones(0), None, imputation).filled(x).T
        terms += [_from_the_means(product, filled) for product in products]
    unscaled = Preparation(fill, tuple(terms), np.zeros(0), np.ones(0), None, imputation)
    features = unscaled.expand(rows)
    if shaped:
        terms, features = shapes.disentangled(terms, features, training)
    expanded = features[:training]
    centre, scale = np.zeros(len(terms)), np.ones(len(terms))
    scaled = [at for at, term in enumerate(terms) if term.standardised or reference_coding]
    for block in shapes.blocks(len(scaled), training):
        values = np.ascontiguousarray(expanded.T[scaled[block]])
        centre[scaled[block]] = values.mean(axis=1)
        scale[scaled[block]] = np.where(np.ptp(values, axis=1) > 0, deviation(values, axis=1), 1.0)
    if shaped:
        spreads = zip(terms, scale.tolist(), strict=True)
        scale[:] = [shapes.prior_scale(term, spread, predictors) for term, spread in spreads]
    elif not reference_coding:
        for position in {term.predictor for term in terms if isinstance(term, Spline)}:
            own = [at for at in scaled if terms[at].predictors == (position,)]
            scale[own] *= _unshared(expanded[:, own] / scale[own])
    features -= centre
    features /= scale
    return Preparation(fill, tuple(terms), centre, scale, None, imputation), features


def _from_the_means(product: Product, columns: np.ndarray) -> Product:
    first, second = (float(term.at(columns).mean()) for term in (product.first, product.second))
    return replace(product, origins=(first, second))


def _unshared(columns: np.ndarray) -> np.ndarray:
    """Each column's standard deviation, once the others have explained what they can.

    A spline's columns are nearly collinear, so a bend takes large weights of opposite signs. On
    the usual scale, a ridge penalty would flatten it.
    """
    covariance = np.cov(columns, rowvar=False, bias=True) + _LEAST_VARIANCE * np.eye(len(columns.T))
    return np.diag(np.linalg.inv(covariance)) ** -0.5


def strongest(
    preparation: Preparation,
    features: np.ndarray,
    outcome: np.ndarray,
    count: int,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """The features of the `count` predictors with the highest ANOVA F.

    A predictor with categories ranks by its strongest one, and is kept whole. An interaction
    stays where both of its predictors do.
    """
    own = np.ones(len(outcome)) if weights is None else weights
    members = (outcome == np.unique(outcome[own > 0])[:, None]) * own
    centred = features - np.average(features, axis=0, weights=weights)
    between = ((members @ centred) ** 2 / members.sum(axis=1)[:, None]).sum(axis=0)
    total = np.einsum("i,ij,ij->j", own, centred, centred)
    # F rises with the share of the variance that lies between the classes.
    share = np.divide(between, total, out=np.zeros_like(total), where=total > 1e-12)
    strength = np.full(len(preparation.fill), -1.0)
    single = np.array([isinstance(term, Single) for term in preparation.terms], dtype=bool)
    np.maximum.at(strength, preparation.source[single], share[single])
    kept = set(np.argsort(-strength, kind="stable")[:count].tolist())
    return np.flatnonzero([kept.issuperset(term.predictors) for term in preparation.terms])


def restricted(preparation: Preparation, kept: np.ndarray) -> Preparation:
    """The preparation with only the terms at these positions."""
    terms = tuple(preparation.terms[at] for at in kept.tolist())
    centre, scale = preparation.centre[kept], preparation.scale[kept]
    return replace(preparation, terms=terms, centre=centre, scale=scale)


def with_components(preparation: Preparation, features: np.ndarray, count: int) -> Preparation:
    mean = features.mean(axis=0)
    _, spread, directions = np.linalg.svd(features - mean, full_matrices=False)
    # Past the rank there is only rounding error, which a tree would happily split on.
    rank = max(1, int((spread > 1e-9 * spread[0]).sum()))
    components = directions[: min(count, rank)]
    largest = components[np.arange(len(components)), np.abs(components).argmax(axis=1)]
    return replace(
        preparation,
        centre=preparation.centre + mean * preparation.scale,
        components=components * np.sign(largest)[:, None],
    )
