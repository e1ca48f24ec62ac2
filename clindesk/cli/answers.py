"""The options that answer questions, and the cleaning steps that they stand for."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from clindesk.engine.data.quoting import Quoter, referred_to
from clindesk.findings.questions import Unanswered
from clindesk.findings.remedies import AddStep
from clindesk.tables.cleaning.recipe import SetKind, Step, step_for
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, listing, mark

_KINDS = ("number", "category", "date", "identifier", "text")
_MARKS = {"point": ".", "comma": ","}
_ORDERS = ("day-first", "month-first")


def _among(choices: Mapping[str, str] | tuple[str, ...]) -> Callable[[str], tuple[Any, ...]]:
    meanings = choices if isinstance(choices, Mapping) else {each: each for each in choices}
    return lambda text: (meanings[text.strip().lower()],)


def _merge(text: str) -> tuple[Any, ...]:
    rare, common = text.split("=", 1)
    return (rare,), common


def _conversion(text: str) -> tuple[Any, ...]:
    factor, *rest = text.split(":")
    named = dict(zip(rest[::2], rest[1::2], strict=True))
    written = named.pop("in", "")
    numbers = {name: float(value) for name, value in {**named, "factor": factor}.items()}
    known = numbers.keys() <= {"factor", "plus", "below", "above"}
    if not (known and all(map(math.isfinite, numbers.values())) and numbers["factor"] > 0):
        raise ValueError(text)
    below, above = numbers.get("below"), numbers.get("above")
    return numbers["factor"], numbers.get("plus", 0.0), below, above, written


# By option: its step, what follows COLUMN=, how that is read, and its help.
_STEPS: dict[str, tuple[str, str, Callable[[str], tuple[Any, ...]], str]] = {
    "--kind": ("SetKind", "|".join(_KINDS), _among(_KINDS), "what the column holds"),
    "--decimal-in": ("SetDecimal", "point|comma", _among(_MARKS), "its decimal mark"),
    "--date-order": ("SetDateOrder", "|".join(_ORDERS), _among(_ORDERS), "how its dates are read"),
    "--missing-code": ("DeclareMissing", "VALUE", lambda text: ((text,),), "counts as empty"),
    "--empty-means": ("FillEmpty", "VALUE", lambda text: (text,), "what its empty cells stand for"),
    "--merge": ("MergeLevels", "OLD=NEW", _merge, "read one category as another"),
    "--convert": (
        "ConvertUnit",
        "FACTOR[:plus:N][:below:N|:above:N|:in:UNIT]",
        _conversion,
        "multiply its values, or just some, into another unit",
    ),
}
_QUOTING = ("DeclareMissing", "MergeLevels")  # their values may be given by a row
# `compare` has the rest of these among its own options.
_ROLES = (
    (
        "--score-high",
        ("compare", "update"),
        "COLUMN",
        "this score's high values mean risk after all",
    ),
    ("--score-low", ("update",), "COLUMN", "this score's low values mean risk"),
    ("--exclude", ("update",), "COLUMN", "not a predictor"),
    ("--positive", ("update",), "VALUE", "the class to detect"),
    ("--competing", ("update",), "VALUE", "a status that rules the event out"),
    ("--time", ("update",), "COLUMN", "follow-up time"),
    ("--horizon", ("update",), "T", "predict the event by this time"),
)


def add_answer_options(parser: ArgumentParser, command: str) -> None:
    add = parser.add_argument_group("answers to questions; all repeatable").add_argument
    add(
        "--as-is",
        action="append",
        default=[],
        metavar="CODE[=COLUMN]",
        help="neither mend nor ask about this finding, or about “all”",
    )
    add("--category", action="append", default=[], metavar="COLUMN", help="its numbers are codes")
    for flag, (_, value, _, purpose) in _STEPS.items():
        add(flag, action="append", default=[], metavar=f"COLUMN={value}", help=purpose)
    for flag, commands, metavar, purpose in _ROLES:
        if command in commands:
            add(flag, action="append", default=[], metavar=metavar, help=purpose)


def gives_answers(options: Namespace) -> bool:
    return any(getattr(options, flag[2:].replace("-", "_")) for flag in _STEPS)


def answer_steps(options: Namespace, table: Table) -> tuple[Step, ...]:
    """The cleaning steps that these options stand for."""
    steps = []
    for flag, (step, form, read, _) in _STEPS.items():
        for text in getattr(options, flag[2:].replace("-", "_")):
            column, value = column_and_value(text, table)
            try:
                arguments = read(value) if value.strip() else None
            except (KeyError, ValueError):
                arguments = None
            if arguments is None:
                raise InputError(
                    mark("{flag} takes COLUMN={form}, not “{text}”."),
                    flag=flag,
                    form=form,
                    text=text,
                )
            if step in _QUOTING:
                arguments = _resolved(arguments, table.column(column), table)
            steps.append(step_for(AddStep("", step, (column, *arguments))))
    steps += (SetKind(table.column(name).name, "category") for name in options.category)
    return tuple(dict.fromkeys(steps))


def _resolved(part: Any, column: Column, table: Table) -> Any:
    if isinstance(part, tuple):
        return tuple(_resolved(each, column, table) for each in part)
    return referred_to(part, column, table)


@contextmanager
def asking(quoter: Callable[[], Quoter]) -> Iterator[None]:
    """Passes on any open questions, without the cells that may identify a patient."""
    try:
        yield
    except Unanswered as stop:
        raise Unanswered([*map(quoter().vetted, stop.questions)], stop.applied) from None


def column_and_value(text: str, table: Table) -> tuple[str, str]:
    """The two sides of COLUMN=VALUE, either of which may hold an equals sign of its own."""
    splits = splits_at("=", text)
    name, value = next((one for one in splits if table.find(one[0])), text.partition("=")[::2])
    return table.column(name).name, value


def splits_at(sign: str, text: str) -> list[tuple[str, str]]:
    """Each way to cut the text at that sign, which a column's name or a value may hold too."""
    return [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == sign]


def not_among(flag: str, name: str, names: Iterable[str]) -> InputError:
    """The refusal of an option's value, with those that it can take."""
    return InputError(
        mark("{flag} cannot take “{name}”. Choose among {names}."),
        flag=flag,
        name=name,
        names=listing(names, most=20),
    )
