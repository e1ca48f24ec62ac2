"""The options that name tests and markers, their cut-offs and the order of their categories."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from clindesk.cli.answers import splits_at
from clindesk.engine.data.personal import quotable
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.data.target import find_class
from clindesk.engine.fitting.existing_scores import read_cutoff
from clindesk.tables.cleaning.recipe import NameLevels
from clindesk.tables.table import Column, Table, folded
from clindesk.text import InputError, mark, quoted_list

NO_MODELS = "none"
_NEED_A_CLASSIFIER = (
    "added",
    "calculator",
    "diagnose",
    "explain",
    "focus",
    "permutations",
    "pick_threshold",
    "predictions",
)


def wants_no_models(options: Namespace) -> bool:
    return options.models is not None and folded(options.models) == NO_MODELS


def check_without_classifiers(options: Namespace) -> None:
    """Raises `InputError` for an option that a run of markers alone could not honour."""
    for name in filter(vars(options).get, _NEED_A_CLASSIFIER):
        raise InputError(
            mark("{option} needs a classifier, and this run has tests and markers alone."),
            option=f"--{name.replace('_', '-')}",
        )


def existing_scores_from(options: Namespace, table: Table) -> tuple[ExistingScore, ...]:
    """The scores that the options name. A column's first cut-off is its usual one."""
    given = (
        *map(ExistingScore, options.score),
        *(ExistingScore(name, low_is_risk=True) for name in options.score_low),
        *(ExistingScore(name, is_risk=True) for name in options.risk),
    )
    scores = {table.column(one.column).name: one for one in given}
    for name, (usual, *_) in _cutoffs(options, table).items():
        scores[name] = replace(scores.get(name, ExistingScore(name)), cutoff=usual)
    return tuple(scores.values())


def further_cutoffs_from(options: Namespace, table: Table) -> dict[str, tuple[float, ...]]:
    return {name: tuple(rest) for name, (_, *rest) in _cutoffs(options, table).items() if rest}


def _cutoffs(options: Namespace, table: Table) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    for text in options.cutoff:
        if "=" not in text:
            raise InputError(
                mark("--cutoff takes COLUMN=VALUE, such as glucose=126, not “{text}”."), text=text
            )
        column, value = _assigned(text, table)
        low_is_risk = column in map(table.column, options.score_low)
        found.setdefault(column.name, []).append(read_cutoff(column, value, low_is_risk))
    return found


def orders_from(options: Namespace, table: Table) -> Iterator[NameLevels]:
    """The cleaning steps that `--order` stands for."""
    for text in options.order:
        column, written = _assigned(text, table)
        labels = column.as_classes()[0]
        places = [find_class(labels, name.strip()) for name in written.split(",")]
        if len(places) != len(labels) or set(places) != set(range(len(labels))):
            raise InputError(
                mark("--order takes COLUMN=A,B,C, with each of {names} once, the lowest first."),
                names=quoted_list(quotable(column, table), 20),
            )
        names = (labels[at] for at in places if at is not None)
        yield NameLevels(column.name, tuple((name, name) for name in names))


def _assigned(text: str, table: Table) -> tuple[Column, str]:
    """The column and the value in COLUMN=VALUE. Either side may hold an equals sign of its own."""
    splits = splits_at("=", text)
    known = (split for split in reversed(splits) if table.find(split[0]))
    name, value = next(known, splits[0] if splits else (text, ""))
    return table.column(name), value
