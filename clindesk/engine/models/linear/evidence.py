"""A penalty for each effect, from the marginal likelihood, and the uncertainty that is left.

Weights have normal priors. An effect's variance is its family's times a factor of its own, and
both follow MacKay's updates. docs/statistician/regressions.md has the method.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from clindesk.engine.models.classifier import TermGroups
from clindesk.engine.survival.cox import RiskSets

_TURNS = 14  # each a Newton step, and an update of the variances
_SHARED_FROM, _OWN_FROM = 1, 3  # the turns from which families' and effects' variances are updated
_FRESH = (0, 1, 2, 4, 7, 10)  # the turns that work out the curvature anew, which is the dear part
_FAMILY_FREEDOM = 0.5  # the worth of a family's starting variance, in degrees of freedom
_OWN_FREEDOM = 2.0  # likewise, of an effect being like its family
_NEGLIGIBLE = 0.05  # the spread that an optional effect must give the scores, to be kept
_MOST_HALVINGS = 30
_MOST_DRAWS, _FEWEST_DRAWS, _MOST_CELLS = 400, 100, 400_000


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


class _Information:
    """That of one score's weights, with its intercept profiled out."""

    def __init__(self, x: np.ndarray, curvature: np.ndarray) -> None:
        self.total = float(curvature.sum()) + 1e-9
        self.mean = curvature @ x / self.total
        root = x - self.mean
        root *= np.sqrt(curvature)[:, None]
        self.wide = x.shape[1] > len(x)
        self.matrix = root if self.wide else root.T @ root


class _Posterior:
    """Of one score's weights, each divided by its prior's `deviations`.

    With more terms than rows it is solved in the rows' space, by Woodbury's identity.
    """

    def __init__(self, information: _Information, deviations: np.ndarray) -> None:
        self._wide, scaled = information.wide, information.matrix * deviations
        precision = scaled @ scaled.T if self._wide else scaled * deviations[:, None]
        precision.flat[:: len(precision) + 1] += 1
        factor, failed = dpotrf(precision.T, lower=True, overwrite_a=True)
        if failed:
            raise FloatingPointError("the information is not finite")
        self._inverse = dtrtri(factor, lower=True, overwrite_c=True)[0]
        # The covariance is root' root or, if wide, the identity less that.
        self._root = self._inverse @ scaled if self._wide else self._inverse

    @property
    def freedom(self) -> np.ndarray:
        """Terms: how far the data settle each weight, from 0 to 1."""
        squares = np.einsum("ij,ij->j", self._root, self._root)
        return squares if self._wide else 1 - squares

    def step(self, gradient: np.ndarray) -> np.ndarray:
        turned = self._root @ gradient @ self._root
        return gradient - turned if self._wide else turned

    def draws(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Draws × terms, around 0."""
        noise = random.standard_normal((count, len(self._root)))
        if not self._wide:
            return noise @ self._root
        prior = random.standard_normal((count, self._root.shape[1]))
        return prior - (prior @ self._root.T + noise @ self._inverse.T) @ self._root


class Prior(NamedTuple):
    """With each term multiplied by its deviation, the plain ridge at C = 1 is the tuned fit."""

    deviations: np.ndarray  # terms
    kept: np.ndarray  # terms: False for an optional one that moves next to nothing


def tuned_prior(x: np.ndarray, outcome: Outcome, groups: TermGroups) -> Prior:
    """The prior that best explains the outcome, from rows × terms."""
    scores, effect, family = len(outcome.start), groups.effect, groups.family
    # Several scores have one fewer that is free, and two of them make up each log-odds.
    free, contrast = (1.0, 1.0) if scores == 1 else (1 - 1 / scores, 2 / (scores - 1))
    start = 1 / groups.predictors / min(scores, 2)
    shared, own = np.full(family.max() + 1, start), np.ones(effect.max() + 1)
    weights, z = np.zeros((scores, x.shape[1])), np.repeat(outcome.start[:, None], len(x), axis=1)
    rows = outcome.at(z)
    for turn in range(_TURNS):
        if turn in _FRESH:
            inflation = design_effect(x, rows.residuals, outcome)
            informations = [_Information(x, each) for each in rows.curvature]
        deviations = np.sqrt(shared[family] * own[effect] / inflation)
        posteriors = [_Posterior(each, deviations) for each in informations]
        step, move = _newton_step(x, weights, deviations, rows, informations, posteriors)
        merit = rows.value - ((weights / deviations) ** 2).sum() / 2
        for _ in range(_MOST_HALVINGS):
            rows = outcome.at(z + move)
            if rows.value - (((weights + step) / deviations) ** 2).sum() / 2 >= merit - 1e-9:
                break
            step, move = step / 2, move / 2
        weights, z = weights + step, z + move
        size = (weights**2).sum(axis=0)
        freedom = free * np.sum([each.freedom for each in posteriors], axis=0)
        if turn >= _SHARED_FROM:
            shared = _variance(family, size / own[effect], freedom, start, _FAMILY_FREEDOM)
        if turn >= _OWN_FROM:
            own = _variance(effect, size / shared[family], freedom, 1.0, _OWN_FREEDOM)
    moved = np.bincount(effect, contrast * size * x.var(axis=0))[effect]
    kept = ~groups.optional | (moved >= _NEGLIGIBLE**2)
    return Prior(np.sqrt(shared[family] * own[effect] / inflation), kept)


def _newton_step(
    x: np.ndarray,
    weights: np.ndarray,
    deviations: np.ndarray,
    rows: Rows,
    informations: list[_Information],
    posteriors: list[_Posterior],
) -> tuple[np.ndarray, np.ndarray]:
    """The changes to scores × terms and, with the intercepts', to scores × rows."""
    sums, means = rows.residuals.sum(axis=1), np.array([each.mean for each in informations])
    gradients = (rows.residuals @ x - sums[:, None] * means) * deviations - weights / deviations
    step = deviations * [one.step(own) for one, own in zip(posteriors, gradients, strict=True)]
    shifts = sums / [each.total for each in informations] - (means * step).sum(axis=1)
    if len(step) > 1:  # what all classes have in common changes no risk
        step -= step.mean(axis=0)
    return step, step @ x.T + shifts[:, None]


def _variance(
    group: np.ndarray, size: np.ndarray, freedom: np.ndarray, usual: float, worth: float
) -> np.ndarray:
    """For each group: its squared weights over its degrees of freedom, drawn towards `usual`."""
    return (np.bincount(group, size) + worth * usual) / (np.bincount(group, freedom) + worth)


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
        information = _Information(x, curvature)
        slopes = _Posterior(information, deviations).draws(count, random) * deviations
        level = random.standard_normal(count) / np.sqrt(information.total)
        errors.append(np.column_stack([slopes, level - slopes @ information.mean]))
    return np.stack(errors, axis=1) * np.sqrt(design_effect(x, rows.residuals, outcome))
