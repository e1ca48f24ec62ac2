"""A penalty for each effect, from the marginal likelihood, and the uncertainty that is left.

Weights have normal priors. An effect's variance is its family's times a factor of its own, and
both follow MacKay's updates. docs/statistician/regressions.md has the method.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import strsm
from scipy.linalg.lapack import dpotrf, dtrtri, spotrf

from clindesk.engine.models.classifier import TermGroups
from clindesk.engine.survival.cox import RiskSets

# The likelihood is approximated afresh in each round, which then updates the variances so often.
_UPDATES = (0, 2, 3, 3, 4)
_OWN_FROM = 2  # the round from which effects may differ from their family
_FAMILY_FREEDOM = 0.5  # the worth of a family's starting variance, in degrees of freedom
_OWN_FREEDOM = 2.0  # likewise, of an effect being like its family
_NEGLIGIBLE = 0.05  # the spread that an optional effect must give the scores, to be kept
_MOST_HALVINGS = 30
_MOST_DRAWS, _FEWEST_DRAWS, _MOST_CELLS = 400, 100, 400_000
_FACTORISE = {"f": spotrf, "d": dpotrf}


class Rows(NamedTuple):
    """A log-likelihood, and its derivatives by each row's scores."""

    value: float
    residuals: np.ndarray  # scores × rows
    curvature: np.ndarray  # scores × rows; what links two rows or two scores is left out


class Outcome(NamedTuple):
    """What a regression learns, as a function of scores × rows."""

    at: Callable[[np.ndarray], Rows]
    start: np.ndarray  # scores: the best intercepts, with no predictors
    weights: np.ndarray | None  # rows, which `at` has applied
    patients: np.ndarray | None  # rows


def classes_outcome(
    labels: np.ndarray, weights: np.ndarray | None, patients: np.ndarray | None
) -> Outcome:
    """The outcome of logistic regression: one score for two classes, or else one for each."""
    classes = int(labels.max()) + 1
    own = np.ones(len(labels)) if weights is None else weights
    held = (labels == np.arange(classes)[:, None]) * own
    logs = np.log(held.sum(axis=1) + 1e-9)

    def two(scores: np.ndarray) -> Rows:
        total = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))
        risks = np.exp(scores - total)
        value = held[1] @ scores[0] - own @ total[0]
        return Rows(value, held[1] - own * risks, own * risks * (1 - risks))

    def several(scores: np.ndarray) -> Rows:
        shifted = scores - scores.max(axis=0)
        odds = np.exp(shifted)
        total = odds.sum(axis=0)
        risks, value = odds / total, np.vdot(held, shifted) - own @ np.log(total)
        # Only the scores' differences count, so each holds more than its own second derivative.
        curvature = classes / (classes - 1) * own * risks * (1 - risks)
        return Rows(float(value), held - own * risks, curvature)

    if classes == 2:
        return Outcome(two, logs[1:] - logs[0], weights, patients)
    return Outcome(several, logs, weights, patients)


def hazard_outcome(time: np.ndarray, is_event: np.ndarray, patients: np.ndarray | None) -> Outcome:
    """The outcome of Cox regression, whose curvature is each row's expected number of events."""
    sets = RiskSets(np.empty((len(time), 0)), time, is_event)
    back = np.argsort(sets.order)

    def at(scores: np.ndarray) -> Rows:
        linear = np.maximum(scores.T[sets.order] - scores.max(), -300)
        hazards = np.exp(linear)
        totals = sets.over_rows(hazards)
        expected = (hazards * sets.over_events(1 / totals))[back].T
        return Rows(linear[sets.events].sum() - np.log(totals).sum(), is_event - expected, expected)

    return Outcome(at, np.zeros(1), None, patients)


def design_effect(x: np.ndarray, residuals: np.ndarray, outcome: Outcome) -> float:
    """How many times the likelihood overstates the information in rows × terms.

    It is the variance of the gradient, with a patient's rows summed, over what the likelihood
    takes it to be: 1 for independent rows without weights, and m for m copies of each.
    """
    weights, patients = outcome.weights, outcome.patients
    if weights is None and patients is None:
        return 1.0
    centred = x - x.mean(axis=0)
    parts = (residuals**2).sum(axis=0) * np.einsum("ij,ij->i", centred, centred)
    real = assumed = float(parts.sum())
    if weights is not None:
        assumed = float(parts[weights > 0] @ (1 / weights[weights > 0]))
    if patients is not None:
        order = np.argsort(patients, kind="stable")
        starts = np.flatnonzero(np.diff(patients[order], prepend=-1))
        summed = (np.add.reduceat((each[:, None] * centred)[order], starts) for each in residuals)
        real = max(real, sum(float(np.vdot(each, each)) for each in summed))
    return real / assumed if assumed > 0 else 1.0


class _Quadratic(ABC):
    """A likelihood of one score's weights, to second order, with its intercept profiled out."""

    def __init__(self, x: np.ndarray, curvature: np.ndarray) -> None:
        self.total = float(curvature.sum()) + 1e-9
        self.mean = curvature @ x / self.total
        root = x - self.mean
        root *= np.sqrt(curvature)[:, None]
        self._root = root  # rows × terms: the information is root' root

    def target(self, weights: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        """Its gradient at no weights, from that at these."""
        return gradient + self._root @ weights @ self._root

    @abstractmethod
    def posterior(self, variances: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Under that prior: the weights, and how far the data settle each, from 0 to 1."""

    @abstractmethod
    def draws(self, variances: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
        """Draws × terms from that posterior, around 0."""


def _cholesky(matrix: np.ndarray, added: np.ndarray | float) -> np.ndarray:
    """The lower factor, with so much added to the diagonal. `matrix` is spent."""
    matrix.ravel()[:: len(matrix) + 1] += added
    factor, failed = _FACTORISE[matrix.dtype.char](matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise FloatingPointError("the information is not finite")
    return np.asarray(factor)


def _inverse_root(matrix: np.ndarray, added: np.ndarray | float) -> np.ndarray:
    """The inverse of that factor, in double precision."""
    return np.asarray(dtrtri(_cholesky(matrix, added), lower=True, overwrite_c=True)[0])


class _ByTerms(_Quadratic):
    def __init__(self, x: np.ndarray, curvature: np.ndarray) -> None:
        super().__init__(x, curvature)
        self._information = self._root.T @ self._root

    def posterior(self, variances: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        precision = 1 / variances
        root = _inverse_root(self._information.copy(), precision)
        return root @ target @ root, 1 - precision * np.vecdot(root.T, root.T)

    def draws(self, variances: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
        root = _inverse_root(self._information.copy(), 1 / variances)
        return random.standard_normal((count, len(root))) @ root


class _ByRows(_Quadratic):
    """The quadratic for more terms than rows, solved in the rows' space by Woodbury's identity."""

    @cached_property
    def _single(self) -> np.ndarray:
        """The root in single precision: twice as quick, and enough for a penalty."""
        return self._root.astype(np.float32)

    def posterior(self, variances: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        deviations = np.sqrt(variances)
        scaled = self._single * deviations.astype(np.float32)
        factor = _cholesky(scaled @ scaled.T, 1)
        root = strsm(1, factor, scaled.T, side=1, lower=1, trans_a=1, overwrite_b=1)
        pull = (deviations * target).astype(np.float32)
        return deviations * (pull - root @ (pull @ root)), np.vecdot(root, root)

    def draws(self, variances: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
        scaled = self._root * np.sqrt(variances)
        inverse = _inverse_root(scaled @ scaled.T, 1)
        noise, prior = (random.standard_normal((count, size)) for size in scaled.shape)
        explained = (prior @ scaled.T + noise) @ inverse.T @ inverse @ scaled
        return (prior - explained) * np.sqrt(variances)


def _quadratic(x: np.ndarray, curvature: np.ndarray) -> _Quadratic:
    return (_ByRows if x.shape[1] > len(x) else _ByTerms)(x, curvature)


class Prior(NamedTuple):
    """A tuned penalty: with each term times its deviation, the ridge at C = 1 is the tuned fit."""

    deviations: np.ndarray  # terms
    kept: np.ndarray  # terms: False for an optional one that moves next to nothing
    weights: np.ndarray  # scores × terms: nearly those of the tuned fit
    levels: np.ndarray  # scores: likewise, their means over the rows


class _Variances:
    """The prior, as it is being learnt."""

    def __init__(self, groups: TermGroups, scores: int) -> None:
        self._effect = groups.effect
        self._family = np.zeros(self._effect.max() + 1, dtype=int)  # effects
        self._family[self._effect] = groups.family
        # Several scores have one fewer that is free, and two of them make up each log-odds.
        self._free = max(scores - 1, 1) / scores
        self._start = 1 / groups.predictors / min(scores, 2)
        self._own = np.ones(len(self._family))
        self.by_term = np.full(len(self._effect), self._start)

    def update(self, weights: np.ndarray, freedom: np.ndarray, apart: bool) -> None:
        """Sets the variances: squared weights over their freedom, drawn towards the usual one."""
        size = np.bincount(self._effect, np.vecdot(weights.T, weights.T))
        freedom = np.bincount(self._effect, freedom) * self._free
        shared = np.bincount(self._family, size / self._own) + _FAMILY_FREEDOM * self._start
        shared = (shared / (np.bincount(self._family, freedom) + _FAMILY_FREEDOM))[self._family]
        if apart:
            self._own = (size / shared + _OWN_FREEDOM) / (freedom + _OWN_FREEDOM)
        self.by_term = (shared * self._own)[self._effect]


def tuned_prior(x: np.ndarray, outcome: Outcome, groups: TermGroups) -> Prior:
    """The prior that best explains the outcome, from rows × terms."""
    scores, prior = len(outcome.start), _Variances(groups, len(outcome.start))
    weights, z = np.zeros((scores, x.shape[1])), np.repeat(outcome.start[:, None], len(x), axis=1)
    rows, best, freedom = outcome.at(z), weights.copy(), weights.copy()
    for number, updates in enumerate(_UPDATES):
        inflation, sums = design_effect(x, rows.residuals, outcome), rows.residuals.sum(axis=1)
        forms = [_quadratic(x, each) for each in rows.curvature]
        means = np.array([form.mean for form in forms])
        gradients = rows.residuals @ x - sums[:, None] * means
        targets = [form.target(weights[at], gradients[at]) for at, form in enumerate(forms)]
        for _ in range(updates or 1):
            variances = prior.by_term / inflation
            for at, form in enumerate(forms):
                best[at], freedom[at] = form.posterior(variances, targets[at])
            # What all classes have in common changes no risk.
            goal = best - best.mean(axis=0) if scores > 1 else best
            if updates:
                prior.update(goal, freedom.sum(axis=0), apart=number >= _OWN_FROM)
        step = goal - weights
        shifts = sums / [form.total for form in forms] - np.vecdot(means, best - weights)
        move = (best - weights) @ x.T + shifts[:, None]
        merit = rows.value - np.vdot(weights, weights / variances) / 2
        for _ in range(_MOST_HALVINGS):
            rows, moved = outcome.at(z + move), weights + step
            if rows.value - np.vdot(moved, moved / variances) / 2 >= merit - 1e-9:
                break
            step, move = step / 2, move / 2
        weights, z = weights + step, z + move
        del forms, form  # each is as large as the table
    contrast = 1 if scores == 1 else 2 / (scores - 1)
    spread = np.bincount(groups.effect, contrast * (weights**2).sum(axis=0) * x.var(axis=0))
    kept = ~groups.optional | (spread[groups.effect] >= _NEGLIGIBLE**2)
    return Prior(np.sqrt(prior.by_term / inflation), kept, weights, z.mean(axis=1))


def posterior_draws(
    x: np.ndarray,
    outcome: Outcome,
    scores: np.ndarray,
    deviations: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """Draws × scores × (terms, then the intercept): errors that the fitted weights may have.

    `scores` is the fit's own, scores × rows. The exact covariance is not kept, since the row of
    a patient who is alone in a category could be worked out from it.
    """
    rows, errors = outcome.at(scores), []
    count = max(_FEWEST_DRAWS, min(_MOST_DRAWS, _MOST_CELLS // x.shape[1]))
    for curvature in rows.curvature:
        form = _quadratic(x, curvature)
        slopes = form.draws(deviations**2, count, random)
        level = random.standard_normal(count) / np.sqrt(form.total)
        errors.append(np.column_stack([slopes, level - slopes @ form.mean]))
    return np.stack(errors, axis=1) * np.sqrt(design_effect(x, rows.residuals, outcome))
