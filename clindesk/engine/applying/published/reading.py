"""An equation as a paper prints it becomes a constant and weighted parts. Nothing is executed."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from clindesk.engine.applying.published.print_styles import (
    LOST_POWER_OF_TEN,
    ONLY_THE_SCORE,
    POWER_OF_TEN,
    WORD,
    doubt,
    plain,
)
from clindesk.engine.features.arithmetic import OPERATIONS, VALUE, Steps, worked_out
from clindesk.tables.parsing.words import unit_key
from clindesk.tables.table import folded
from clindesk.text import InputError, mark

_LONGEST, _DEEPEST = 20_000, 20
_SIGNS = {"·": "*", "[": "(", "]": ")", ";": ","}
_WORDS = rf"{WORD}(?: (?![xX]\b){WORD})*"
_NAME = rf'"[^"]+"|{_WORDS}'
_FUNCTION = "(?i:ln|log10|log2|log|exp|sqrt|max|min)"
# Names that need no quotes, since they can be nothing else: age (years), (grade 3).
_BARE = rf"(?<![\w.])(?!(?:{_FUNCTION}|[xX])\b){_WORDS}"
_ODD_NAME = re.compile(
    rf'"[^"]*"|(?P<measured>{_BARE} [(\[](?P<unit>[^()\[\]"]+)[)\]])'
    rf"|(?<![^\W\d][(\[])(?<=[(\[])(?P<numbered>{_BARE} \d+)(?=[)\]])"
)
_NUMBER = r"(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-−+]?\d+)?"
_TOKEN = re.compile(
    rf"""\s*(?:
    [(\[]\s*(?P<tested>(?-x:{_NAME}))\s*(?P<test><=|>=|[<>=])
        \s*(?P<level>"[^"]+"|[^()\[\]"]+?)\s*[)\]]
    |(?P<function>{_FUNCTION})\s*(?=\()
    |(?P<number>{_NUMBER})
    |(?<=[\w")\]]\ )(?P<times>[xX])(?=\ (?:[\w("\[]|-\d))
    |(?P<name>(?-x:{_NAME}))
    |(?P<sign>\S))""",
    re.VERBOSE,
)
# What a pasted superscript leaves behind: (age/10)−0.5, (age − 50)+3.
_POWER = re.compile(r"(?<=[\w)\]])(?:-(?:0[.,]5|[123])|(?<=[)\]])\+[23])(?![\d.,])")

_UNREADABLE = mark(
    "The equation cannot be read from “{text}” on. Write each term like 0.04*age or "
    '0.7*(sex = male), and put an unusual name between quotes, like "CA 125".'
)
_LOST_POWER = mark(
    "“{text}” may have lost a superscript. Write a power with ^, like 10^-2, and otherwise put a "
    "space on each side of the sign."
)
_STRAY_NUMBER = mark(
    "The number at “{text}” multiplies no predictor. An equation has one constant, first or last: "
    "check for a lost sign or power, or add the constants up."
)
_REPEATED = mark(
    "The term at “{text}” repeats an earlier one, so a power or a sign may be lost. Write a square "
    "like age^2, and a part above 50 like max(age - 50; 0)."
)
_UNCLEAR = mark(
    "“{text}” can be read in two ways. Add brackets or a *, and leave out standard errors, "
    "footnotes and references."
)


@dataclass(frozen=True)
class Part:
    """Arithmetic on one name or, with a `level`, whether that name has the level."""

    name: str
    steps: Steps = (VALUE,)
    level: str | None = None


Sum = dict[Part | None, float]  # the weight of each part; that of None is the constant


def read_equation(text: str) -> Sum:
    """Raises `InputError` unless it is a sum whose every term has one name in it."""
    if len(text) > _LONGEST:
        raise InputError(mark("The equation is too long."))
    text = _ODD_NAME.sub(_in_quotes, plain(text))
    found = _Reader(text).whole() if text else {}
    if not names_in(found):
        raise InputError(mark("Type the equation, with at least one predictor."))
    if not all(map(math.isfinite, found.values())):
        raise InputError(mark("A number in the equation has no finite value. Check it."))
    if all(part is None or "exp" in part.steps for part in found):
        raise InputError(ONLY_THE_SCORE)
    return found


def _in_quotes(found: re.Match[str]) -> str:
    is_a_name = found["numbered"] or (found["measured"] and unit_key(found["unit"]))
    return f'"{found[0]}"' if is_a_name else found[0]


def names_in(parts: Sum) -> list[str]:
    return list(dict.fromkeys(part.name for part in parts if part))


def _number(text: str) -> float:
    return float(text.replace(",", ".").replace("−", "-").replace("–", "-"))


def numeric(level: str) -> float | None:
    return _number(level) if re.fullmatch(rf"[-−–+]?{_NUMBER}", level) else None


class _Reader:
    """Parses an equation by recursive descent, multiplying out sums and multiples on the way."""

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
        return self._doubt(_UNREADABLE, self._at)

    def _doubt(self, sentence: str, token: int) -> InputError:
        return doubt(sentence, self._text, self._tokens[max(token, 0)].start())

    def _is_spaced(self, token: int) -> bool:
        """Whether a space comes before that token."""
        return token < len(self._tokens) and self._tokens[token][0][0].isspace()

    def _comes_next(self, pattern: str) -> bool:
        """Whether the text that is still to be read starts so."""
        return bool(
            re.compile(rf"\s*{pattern}").match(self._text, self._tokens[self._at - 1].end())
        )

    def _sum(self) -> Sum:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise self._unreadable()
        terms = {self._at: self._product()}  # by their first tokens
        while sign := self._take("+", "-"):
            start = self._at
            terms[start] = _scaled(self._product(), 1 if sign == "+" else -1)
        self._check_terms(terms)
        self._depth -= 1
        total: Sum = defaultdict(float)
        for part, weight in (each for term in terms.values() for each in term.items()):
            total[part] += weight
        return dict(total)

    def _check_terms(self, terms: dict[int, Sum]) -> None:
        """Refuses a sum that no paper would print, but that damaged print leaves behind."""
        first, *later = starts = list(terms)
        if any(self._is_spaced(at - 1) for at in later):
            for at in later:
                if _POWER.match(self._text, self._tokens[at - 1].start()):
                    raise self._doubt(_LOST_POWER, at - 3)
        constants = [at for at in starts if not names_in(terms[at])]
        if 0 < len(constants) < len(starts) and constants not in ([first], starts[-1:]):
            raise self._doubt(_STRAY_NUMBER, next(at for at in constants if at != first))
        seen: set[Part] = set()
        for at, term in terms.items():
            if seen.intersection(term):
                raise self._doubt(_REPEATED, at)
            seen.update(filter(None, term))

    def _product(self) -> Sum:
        found, divided = self._signed(), False
        while True:
            sign, start = self._take("*", "/"), self._at
            opens = self._kind and self._tokens[start]["sign"] in ("(", "[")
            if not (sign or divided) and self._comes_next(POWER_OF_TEN):  # as in 4 10⁻²
                sign = "*"
            if not (sign or opens or self._kind in ("level", "function", "name")):
                return found
            if sign == "*" and self._comes_next(LOST_POWER_OF_TEN):
                raise self._doubt(_LOST_POWER, start - 2)
            factor = self._signed()
            # Side by side, 1/2age is unclear, and so is 0.04 (0.01), with its standard error.
            if not sign and (divided or not names_in(factor)):
                raise self._doubt(_UNCLEAR, start - 1)
            found, divided = _operated(sign or "*", found, factor), sign == "/"

    def _signed(self) -> Sum:
        sign, at = self._take("+", "-"), self._at
        before = self._tokens[at - 2]["sign"] if at > 1 else "("
        # After another sign, only as in “+ −0.3”: a footnote's * or a lowered + would stand there.
        if sign and before not in ("(", "[", ",", ";") and (sign == "+" or self._is_spaced(at)):
            raise self._doubt(_UNCLEAR, at - 3)
        found = self._atom()
        if self._take("₊"):
            found = _operated("max", found, {None: 0.0})
        if self._take("^"):
            if self._comes_next(r"-?1/\d"):
                raise self._doubt(_UNCLEAR, self._at - 2)
            below = self._take("+", "-") == "-"
            found = _operated("^", found, _scaled(self._atom(), -1 if below else 1))
        return _scaled(found, -1) if sign == "-" else found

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
            if re.match(r"0\d", token["number"]):  # 004 has lost its decimal point
                raise self._doubt(_UNREADABLE, self._at - 1)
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
    if len(names) > 1 and (operation == "exp" or (operation == "^" and names_in(last))):
        raise InputError(ONLY_THE_SCORE)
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
