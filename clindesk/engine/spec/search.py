"""Search spaces, and the candidates that a search tries."""

import itertools
import math

import numpy as np

from clindesk.engine.models.parameters import Parameter, Settings, Space, Value
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.spec.plan import Plan
from clindesk.text import mark

HALVING_FACTOR = 3

_SELECT = Parameter(
    "select",
    mark("Predictors kept"),
    mark("How many of the strongest predictors are kept, ranked inside each training fold."),
    None,
    "integer",
    1,
    100_000,
    log=True,
    named={None: mark("all")},
)
_PCA = Parameter(
    "pca",
    mark("PCA components"),
    mark("How many principal components stand in for the predictors."),
    None,
    "integer",
    1,
    100_000,
    log=True,
    named={None: mark("no PCA")},
)


def searchable(key: str) -> dict[str, Parameter]:
    """Everything that a classifier's search space can hold."""
    parameters = (*CLASSIFIERS[key].parameters, _SELECT, _PCA)
    return {parameter.name: parameter for parameter in parameters}


def numbers(values: tuple[Value, ...]) -> list[float]:
    return [value for value in values if isinstance(value, int | float)]


def fixed_settings(plan: Plan, key: str) -> Settings:
    options = {"select": plan.options.select, "pca": plan.options.pca}
    return {**CLASSIFIERS[key].defaults(), **options, **plan.spec(key).settings}


def candidates(plan: Plan, key: str) -> tuple[Settings, ...]:
    """Complete settings, the same in every fold, from a plan that `settle` has been through."""
    fixed, space = fixed_settings(plan, key), plan.spec(key).space
    if not space:
        return (fixed,)
    if plan.search_used.grid:
        points = list(itertools.product(*space.values()))
    else:
        points = _draws(space, searchable(key), plan.draws, plan.validation.seed)
    return tuple({**fixed, **dict(zip(space, point, strict=True))} for point in points)


def rounds(plan: Plan, count: int) -> list[tuple[int, float]]:
    """For each round of a search: how many candidates run, and on what share of the patients."""
    sizes = [count]
    while plan.search.halving and sizes[-1] > HALVING_FACTOR:
        sizes.append(math.ceil(sizes[-1] / HALVING_FACTOR))
    return [(size, HALVING_FACTOR ** (at + 1 - len(sizes))) for at, size in enumerate(sizes)]


def _draws(
    space: Space, parameters: dict[str, Parameter], count: int, seed: int
) -> list[tuple[Value, ...]]:
    random = np.random.RandomState(seed)
    drawn: dict[tuple[Value, ...], None] = {}
    for _ in range(20 * count):  # a small space runs out of new points
        drawn[tuple(_draw(parameters[name], values, random) for name, values in space.items())] = (
            None
        )
        if len(drawn) == count:
            break
    return list(drawn)


def _draw(parameter: Parameter, values: tuple[Value, ...], random: np.random.RandomState) -> Value:
    """Uniform, or log-uniform, over the range of the numbers; a named value keeps its share."""
    picked = values[random.randint(len(values))]
    if parameter.kind == "choice" or not isinstance(picked, int | float):
        return picked
    low, high = min(numbers(values)), max(numbers(values))
    margin = 0.499 if parameter.kind == "integer" else 0  # so that the ends get a full share
    if parameter.log and low > 0:
        value = math.exp(random.uniform(math.log(low - margin), math.log(high + margin)))
    else:
        value = random.uniform(low - margin, high + margin)
    return _rounded(parameter, value)


def _rounded(parameter: Parameter, value: float) -> Value:
    return round(value) if parameter.kind == "integer" else float(f"{value:.3g}")


def edges(plan: Plan, key: str, chosen: Settings) -> list[str]:
    """The searched settings whose chosen value is at an end beyond which a better one may lie.

    Never the simple end: past it a model only shrinks towards saying nothing.
    """
    found, simple_to_complex = [], CLASSIFIERS[key].complexity(1)
    for name, values in (plan.spec(key).space or {}).items():
        parameter, value = searchable(key)[name], chosen[name]
        tried = numbers(tuple(candidate[name] for candidate in candidates(plan, key)))
        if parameter.kind == "choice" or len(set(values)) < 2 or not tried:
            continue
        order = numbers(simple_to_complex.get(name, ()))
        if order and order[0] > order[-1]:
            at_edge = value == min(tried) > parameter.low
        else:
            at_edge = value == max(tried) < parameter.high and None not in values  # None: no limit
        found += [name] * at_edge
    return found
