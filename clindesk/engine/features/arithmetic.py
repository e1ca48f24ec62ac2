"""Arithmetic on one measurement, kept in postfix order: worked out, in words, or as a formula."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from clindesk.text import compact, decimal_mark

T = TypeVar("T")
Steps = tuple[float | str, ...]  # numbers, `VALUE`, and keys of `OPERATIONS`

VALUE = "value"
_SUM, _PRODUCT, _POWER, _WHOLE = range(4)


class Operation(NamedTuple):
    work: Callable[..., Any]
    words: str
    formula: str
    rank: int = _WHOLE  # how tightly it binds
    needs: tuple[int, ...] = (_SUM, _SUM)  # for each operand, the rank that spares it brackets


def _test(work: Callable[..., Any], words: str, sign: str) -> Operation:
    return Operation(
        lambda a, b: work(a, b) * 1.0, f"({{}} {words} {{}})", f"IF({{}}{sign}{{}},1,0)"
    )


def _function(work: Callable[..., Any], name: str) -> Operation:
    return Operation(work, f"{name}({{}})", f"{name.upper()}({{}})", needs=(_SUM,))


OPERATIONS = {
    "+": Operation(np.add, "{} + {}", "({}+{})", _SUM),
    "-": Operation(np.subtract, "{} − {}", "({}-{})", _SUM, (_SUM, _PRODUCT)),
    "*": Operation(np.multiply, "{} × {}", "({}*{})", _PRODUCT, (_PRODUCT, _PRODUCT)),
    "/": Operation(np.divide, "{} / {}", "({}/{})", _PRODUCT, (_PRODUCT, _POWER)),
    "^": Operation(np.power, "{}^{}", "({}^{})", _POWER, (_WHOLE, _WHOLE)),
    "=": _test(np.equal, "=", "="),
    "<": _test(np.less, "<", "<"),
    ">": _test(np.greater, ">", ">"),
    "<=": _test(np.less_equal, "≤", "<="),
    ">=": _test(np.greater_equal, "≥", ">="),
    "ln": _function(np.log, "ln"),
    "log10": _function(np.log10, "log10"),
    "log2": _function(np.log2, "log2")._replace(formula="LOG({},2)"),
    "exp": _function(np.exp, "exp"),
    "sqrt": _function(np.sqrt, "sqrt"),
    "max": Operation(np.maximum, "max({}{comma} {})", "MAX({},{})"),
    "min": Operation(np.minimum, "min({}{comma} {})", "MIN({},{})"),
}


def _run(steps: Steps, value: T, number: Callable[[float], T], operate: Callable[..., T]) -> T:
    stack: list[T] = []
    for step in steps:
        if not isinstance(step, str):
            stack.append(number(step))
        elif step == VALUE:
            stack.append(value)
        else:
            count = len(OPERATIONS[step].needs)
            stack[-count:] = [operate(OPERATIONS[step], *stack[-count:])]
    (answer,) = stack
    return answer


def worked_out(steps: Steps, values: np.ndarray) -> np.ndarray:
    """The steps' result for each value: NaN where there is none, as for the logarithm of 0."""
    with np.errstate(all="ignore"):
        found = _run(steps, values, np.asarray, lambda operation, *parts: operation.work(*parts))
    return np.where(np.isfinite(found), found, np.nan)


def in_words(steps: Steps, name: str) -> str:
    def operate(operation: Operation, *parts: tuple[str, int]) -> tuple[str, int]:
        pairs = zip(parts, operation.needs, strict=True)
        texts = (text if rank >= needed else f"({text})" for (text, rank), needed in pairs)
        comma = ";" if decimal_mark() == "," else ","
        return operation.words.format(*texts, comma=comma), operation.rank

    return _run(steps, (name, _WHOLE), lambda number: (compact(number, 12), _WHOLE), operate)[0]


def as_formula(steps: Steps, cell: str) -> str:
    return _run(steps, cell, "({!r})".format, lambda one, *parts: one.formula.format(*parts))
