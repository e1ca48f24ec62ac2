"""An equation as a paper prints it becomes a constant and weighted parts. Nothing is executed."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from clindesk.engine.features.arithmetic import OPERATIONS, VALUE, Steps, worked_out
from clindesk.tables.table import folded
from clindesk.text import InputError, mark

_LONGEST, _DEEPEST = 20_000, 20
_SPELLINGS = {"**": "^", "²": "^2", "³": "^3", "≤": "<=", "≥": ">=", "==": "=", "“": '"', "”": '"'}
_SIGNS = {"−": "-", "–": "-", "×": "*", "·": "*", "[": "(", "]": ")", ";": ","}
_WORD = r"[^\W\d][\w.]*"
_NAME = rf'"[^"]+"|{_WORD}(?: (?!x\b){_WORD})*'
_NUMBER = r"(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-−+]?\d+)?"
_TOKEN = re.compile(
    rf"""\s*(?:
    [(\[]\s*(?P<tested>(?-x:{_NAME}))\s*(?P<test><=|>=|[<>=])
        \s*(?P<level>"[^"]+"|[^()\[\]"]+?)\s*[)\]]
    |(?P<function>(?i:ln|log10|log2|log|exp|sqrt|max|min))\s*(?=\()
    |(?P<number>{_NUMBER})
    |(?<=[\d)\]]\ )(?P<times>[xX])(?=\ [\w("\[])
    |(?P<name>(?-x:{_NAME}))
    |(?P<sign>\S))""",
    re.VERBOSE,
)
_LEFT_SIDE = re.compile(rf"\s*{_WORD}( {_WORD})*\s*(\([^=\n]*\))?\s*=")


@dataclass(frozen=True)
class Part:
    """Arithmetic on one name or, with a `level`, whether that name has the level."""

    name: str
    steps: Steps = (VALUE,)
    level: str | None = None


Sum = dict[Part | None, float]  # the weight of each part; that of None is the constant


def read_equation(text: str) -> Sum:
    """Raises `InputError` unless it is a sum whose every term has one name in it."""
    for spelling, plain in _SPELLINGS.items():
        text = text.replace(spelling, plain)
    if left := _LEFT_SIDE.match(text):
        text = text[left.end() :]
    text = one_line(text)
    if len(text) > _LONGEST:
        raise InputError(mark("The equation is too long."))
    found = _Reader(text).whole() if text else {}
    if not names_in(found):
        raise InputError(mark("Type the equation, with at least one predictor."))
    if not all(map(math.isfinite, found.values())):
        raise InputError(mark("A number in the equation has no finite value. Check it."))
    return found


def names_in(parts: Sum) -> list[str]:
    return list(dict.fromkeys(part.name for part in parts if part))


def one_line(text: str) -> str:
    """A new line adds, unless a sign stands on either side of it."""
    joined = ""
    for line in filter(None, (" ".join(each.split()) for each in text.splitlines())):
        follows = not joined or joined[-1] in "+-−–*×·/^([" or line[0] in "+-−–*×·/^)]"
        joined += f" {line}" if follows else f" + {line}"
    return joined.strip()


def _number(text: str) -> float:
    return float(text.replace(",", ".").replace("−", "-").replace("–", "-"))


def numeric(level: str) -> float | None:
    return _number(level) if re.fullmatch(rf"[-−–+]?{_NUMBER}", level) else None


class _Reader:
    """By recursive descent. Sums and multiples are multiplied out on the way."""

    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, list(_TOKEN.finditer(text))
        self._at = self._depth = 0
        self._spellings: dict[str, str] = {}

    def whole(self) -> Sum:
        found = self._sum()
        if self._at < len(self._tokens):
            raise self._unreadable()
        return found

    @property
    def _kind(self) -> str | None:
        return self._tokens[self._at].lastgroup if self._at < len(self._tokens) else None

    def _take(self, *signs: str) -> str | None:
        sign = self._tokens[self._at]["sign"] if self._kind else None
        sign = "*" if self._kind == "times" else sign and _SIGNS.get(sign, sign)
        self._at += sign in signs
        return sign if sign in signs else None

    def _expect(self, sign: str) -> None:
        if not self._take(sign):
            raise self._unreadable()

    def _unreadable(self) -> InputError:
        if not self._kind:
            return InputError(mark("The equation is unfinished. Check its end and its brackets."))
        return InputError(
            mark(
                "The equation cannot be read from “{text}” on. Write each term like 0.04*age or "
                '0.7*(sex = male), and put an unusual name between quotes, like "CA 125".'
            ),
            text=self._text[self._tokens[self._at].start() :].strip()[:20],
        )

    def _sum(self) -> Sum:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise self._unreadable()
        total: Sum = defaultdict(float, self._product())
        while sign := self._take("+", "-"):
            for part, weight in self._product().items():
                total[part] += weight if sign == "+" else -weight
        self._depth -= 1
        return dict(total)

    def _product(self) -> Sum:
        found = self._signed()
        while True:
            sign = self._take("*", "/")
            opens = self._kind and self._tokens[self._at]["sign"] in ("(", "[")
            if not (sign or opens or self._kind in ("level", "function", "name")):
                return found
            found = _operated(sign or "*", found, self._signed())

    def _signed(self) -> Sum:
        negative = self._take("+", "-") == "-"
        found = self._atom()
        if self._take("^"):
            below = self._take("+", "-") == "-"
            found = _operated("^", found, _scaled(self._atom(), -1 if below else 1))
        return _scaled(found, -1) if negative else found

    def _atom(self) -> Sum:
        if self._take("("):
            found = self._sum()
            self._expect(")")
            return found
        kind = self._kind
        if kind not in ("number", "name", "level", "function"):
            raise self._unreadable()
        token = self._tokens[self._at]
        self._at += 1
        if kind == "number":
            return {None: _number(token["number"])}
        if kind == "name":
            return {Part(self._name(token["name"])): 1.0}
        if kind == "function":
            return self._call(token["function"].lower())
        name, level = self._name(token["tested"]), token["level"].strip('"')
        if token["test"] == "=":
            return {Part(name, level=level): 1.0}
        if (bound := numeric(level)) is None:
            self._at -= 1
            raise self._unreadable()
        return {Part(name, (VALUE, bound, token["test"])): 1.0}

    def _name(self, written: str) -> str:
        name = written.strip('"')
        return self._spellings.setdefault(folded(name), name)

    def _call(self, function: str) -> Sum:
        if function == "log":
            raise InputError(
                mark("“log” may mean two things. Write ln for the natural logarithm, or log10.")
            )
        self._expect("(")
        operands = [self._sum()]
        if len(OPERATIONS[function].needs) == 2:
            if not self._take(","):
                raise InputError(mark("Write max and min like this: max(age - 50; 0)."))
            operands.append(self._sum())
        self._expect(")")
        return _operated(function, *operands)


def _scaled(parts: Sum, factor: float) -> Sum:
    return {part: weight * factor for part, weight in parts.items()}


def _operated(operation: str, *operands: Sum) -> Sum:
    names = list(dict.fromkeys(name for each in operands for name in names_in(each)))
    first, last = operands[0], operands[-1]
    if operation == "*" and not names_in(first):
        return _scaled(last, first[None])
    if operation in "*/" and not names_in(last):
        factor = last[None]
        return _scaled(first, factor if operation == "*" else 1 / factor if factor else math.nan)
    if len(names) > 1:
        raise InputError(
            mark(
                "One term joins “{first}” and “{second}”, or a sign is missing between them. For "
                "an interaction or a ratio, add it to the table as a column of its own."
            ),
            first=names[0],
            second=names[1],
        )
    steps = (*(step for each in operands for step in _steps(each)), operation)
    if not names:
        return {None: float(worked_out(steps, np.empty(0)))}
    return {Part(names[0], steps): 1.0}


def _steps(parts: Sum) -> Steps:
    steps: Steps = ()
    for part, weight in parts.items():
        if part and part.level is not None:
            raise InputError(
                mark("The category “{level}” can only be multiplied by a number."), level=part.level
            )
        size = abs(weight) if steps else weight
        own = (size,) if not part else part.steps if size == 1 else (size, *part.steps, "*")
        steps = (*steps, *own, "-" if weight < 0 else "+") if steps else own
    return steps
