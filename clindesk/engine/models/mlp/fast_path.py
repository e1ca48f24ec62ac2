"""MLPClassifier's training, compiled and in single precision, with the same random numbers."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from functools import lru_cache
from itertools import tee
from typing import Any

import numpy as np
from numpy import float32 as f32

from clindesk.engine.models.classifier import Arrays, Training
from clindesk.engine.models.compiled import inner_kernel, vector_kernel

Array = np.ndarray
_BATCH, _LEAST_BATCH = 200, 25
_PATIENCE = 10
_FEW_ROWS = 2_000  # up to here, the orders of the rows are small enough to keep for the next fold


def fits(
    training: Training, candidates: Sequence[Any], tolerance: float
) -> Iterator[tuple[int, int, Arrays]]:
    """Each candidate's position, each outcome vector's, and their network.

    Networks of one size draw the same random numbers, so these are drawn once.
    """
    rows, features = training.x.shape
    x = np.ones((rows, features + 1), f32)
    x[:, :-1] = training.x
    outcomes = training.outcomes.astype(np.int64, order="C")
    weights = np.ones(outcomes.shape) if training.weights is None else training.weights
    weights = weights.astype(f32, order="C")
    sizes = [settings["hidden_layer_sizes"] for settings in candidates]
    draws = _kept_draws if rows <= _FEW_ROWS else _draws
    for units in dict.fromkeys(sizes):
        hidden, output, orders = draws(training.seed, rows, features, units, training.classes)
        wanted = [(at, v) for at, n in enumerate(sizes) if n == units for v in range(len(outcomes))]
        courses = [copy(orders) for _ in wanted]
        del orders  # or it would hold on to every pass
        for at, vector in wanted:
            sample, start = (x, outcomes[vector], weights[vector]), (hidden.copy(), output.copy())
            yield at, vector, _trained(sample, *start, courses.pop(), candidates[at], tolerance)


def _draws(
    seed: int, rows: int, features: int, units: int, classes: int
) -> tuple[Array, Array, Iterator[Array]]:
    """The two layers' starting weights, and the orders of the rows, to be read through copies."""
    random = np.random.RandomState(seed)
    hidden = _layer(random, features, units)
    output = _layer(random, units, classes if classes > 2 else 1)
    return hidden, output, tee(_orders(random, rows), 1)[0]


_kept_draws = lru_cache(maxsize=8)(_draws)


def _orders(random: np.random.RandomState, rows: int) -> Iterator[Array]:
    """The order of the rows in one pass after another."""
    order = np.arange(rows, dtype=np.int32)
    while True:
        yield (order := order[random.permutation(rows)])


def batch_size(rows: int) -> int:
    """200 rows, or even batches if that would leave a tiny last one.

    A batch bears the whole penalty however small it is, so a few rows crush the weights.
    """
    if rows <= _BATCH or not 0 < rows % _BATCH < _LEAST_BATCH:
        return min(rows, _BATCH)
    even = math.ceil(rows / math.ceil(rows / _BATCH))
    return next(size for size in range(even, 0, -1) if not 0 < rows % size < _LEAST_BATCH)


def _trained(
    sample: tuple[Array, Array, Array],
    hidden: Array,
    output: Array,
    orders: Iterator[Array],
    settings: Any,
    tolerance: float,
) -> Arrays:
    alpha, rate = float(settings["alpha"]), float(settings["learning_rate_init"])
    curve: list[float] = []
    batch = batch_size(len(sample[0]))
    batches, best, idle = math.ceil(len(sample[0]) / batch), np.inf, 0
    while len(curve) < settings["max_iter"] and idle <= _PATIENCE:
        steps = len(curve) * batches
        loss = _epoch(*sample, next(orders), hidden, output, alpha, rate, steps, batch)
        curve.append(loss)
        idle = idle + 1 if loss > best - tolerance else 0
        best = min(best, loss)
    if not (np.isfinite(hidden).all() and np.isfinite(output).all()):
        raise ValueError("The network's weights are not finite.")
    return {
        "hidden_coef": hidden[0, :, :-1].T.astype(np.float64, order="C"),
        "hidden_intercept": hidden[0, :, -1].astype(np.float64),
        "output_coef": output[0, :, :-1].T.astype(np.float64, order="C"),
        "output_intercept": output[0, :, -1].astype(np.float64),
        "loss": np.array(curve),
        "converged": np.array(idle > _PATIENCE),
    }


def _layer(random: np.random.RandomState, inputs: int, units: int) -> Array:
    """Units × (inputs, then the intercept), thrice: Glorot's weights, and Adam's two moments."""
    bound = math.sqrt(6 / (inputs + units))
    layer = np.zeros((3, units, inputs + 1), f32)
    layer[0] = random.uniform(-bound, bound, (inputs + 1, units)).T
    return layer


@vector_kernel
def _epoch(
    x: Array,
    outcome: Array,
    weights: Array,
    order: Array,
    hidden: Array,
    output: Array,
    alpha: float,
    rate: float,
    steps: int,
    batch_rows: int,
) -> float:
    """One pass over the rows, and its mean loss. A batch's rows lie along the last axis."""
    units, outputs = hidden.shape[1], output.shape[1]
    hidden_gradient = np.empty((units, x.shape[1]), f32)
    output_gradient = np.empty((outputs, units + 1), f32)
    total = 0.0
    for start in range(0, len(x), batch_rows):
        chosen = order[start : start + batch_rows]
        size = len(chosen)
        batch = np.empty((size, x.shape[1]), f32)
        active, back = np.empty((units, size), f32), np.empty((units, size), f32)
        errors = np.empty((outputs, size), f32)
        mass = 0.0
        for row in range(size):
            source = np.uint64(chosen[row])
            mass += weights[source]
            for column in range(x.shape[1]):
                batch[row, column] = x[source, column]

        np.dot(hidden[0], batch.T, active)
        for out in range(outputs):
            for row in range(size):
                errors[out, row] = output[0, out, units]
            for unit in range(units):
                weight = output[0, out, unit]
                for row in range(size):
                    errors[out, row] += weight * max(active[unit, row], f32(0))
        loss = _log_loss(errors, chosen, outcome, weights)

        for out in range(outputs):
            for unit in range(units):
                weight, gradient = output[0, out, unit], f32(0)
                for row in range(size):
                    error = errors[out, row] if active[unit, row] > 0 else f32(0)
                    gradient += error * active[unit, row]
                    back[unit, row] = error * weight + (back[unit, row] if out else f32(0))
                output_gradient[out, unit] = gradient
            gradient = f32(0)
            for row in range(size):
                gradient += errors[out, row]
            output_gradient[out, units] = gradient
        np.dot(back, batch, hidden_gradient)

        steps += 1
        length = rate * math.sqrt(1 - 0.999**steps) / (1 - 0.9**steps)
        squares = _adam(hidden, hidden_gradient, f32(alpha), f32(1 / mass), f32(length))
        squares += _adam(output, output_gradient, f32(alpha), f32(1 / mass), f32(length))
        total += size * (loss + alpha * squares / 2) / mass
    return total / len(x)


@inner_kernel
def _log_loss(logits: Array, chosen: Array, outcome: Array, weights: Array) -> float:
    """The weighted loss. Its derivatives take the place of the logits."""
    loss = 0.0
    for row in range(len(chosen)):
        label, weight = outcome[chosen[row]], weights[chosen[row]]
        if len(logits) == 1:
            sign = f32(2 * label - 1)
            right = f32(1) / (f32(1) + math.exp(-sign * logits[0, row]))
            logits[0, row] = weight * sign * (right - f32(1))
        else:
            top, odds = logits[0, row], f32(0)
            for out in range(len(logits)):
                top = max(top, logits[out, row])
            for out in range(len(logits)):
                logits[out, row] = math.exp(logits[out, row] - top)
                odds += logits[out, row]
            right = logits[label, row] / odds
            for out in range(len(logits)):
                logits[out, row] *= weight / odds
            logits[label, row] -= weight
        loss -= weight * math.log(max(right, f32(2e-16)))
    return loss


@inner_kernel
def _adam(layer: Array, gradients: Array, alpha: f32, scale: f32, length: f32) -> f32:
    """Take one step, and return the sum of the penalised weights' squares before it."""
    squares, intercept = f32(0), gradients.shape[1] - 1
    for unit in range(len(gradients)):
        weights, means, variances = layer[0, unit], layer[1, unit], layer[2, unit]
        for term in range(len(weights)):
            weight = weights[term]
            penalised = weight if term < intercept else f32(0)
            squares += penalised * penalised
            gradient = (gradients[unit, term] + alpha * penalised) * scale
            # The tiny additions keep idle weights from subnormal numbers, which are slow.
            mean = f32(0.9) * means[term] + f32(0.1) * gradient + f32(1e-17)
            variance = f32(0.999) * variances[term] + f32(0.001) * gradient * gradient + f32(1e-30)
            means[term], variances[term] = mean, variance
            weights[term] = weight - length * mean / (math.sqrt(variance) + f32(1e-8))
    return squares
