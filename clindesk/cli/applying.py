"""The options of `apply` become a `Matching`, and those of `equation` a `Published`."""

import re
from argparse import Namespace
from typing import cast

from clindesk.cli.answers import answer_steps, gives_answers
from clindesk.cli.markers import existing_scores_from
from clindesk.cli.plans import timing_from
from clindesk.engine.applying.matching import Matching, Rows, replayed
from clindesk.engine.applying.origin import Published
from clindesk.engine.applying.published.naming import meanings_of
from clindesk.engine.applying.published.reading import read_equation
from clindesk.engine.applying.published.worked import worked_patient
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.findings.questions import waivers
from clindesk.report.applying.model_card import model_blocks
from clindesk.report.applying.typed import worked_blocks
from clindesk.report.blocks import Section
from clindesk.study.applying import OtherTable
from clindesk.study.study import Study
from clindesk.tables.cleaning.recipe import KeepRows, Test
from clindesk.tables.parsing.dates import iso_date
from clindesk.tables.parsing.numbers import typed_value
from clindesk.tables.table import Table, folded
from clindesk.text import InputError, mark, quoted_list, tr


def other_table_from(options: Namespace, opened: Study, shared: SharedModel) -> OtherTable:
    """The second table, with the answers to any questions, which name columns as the model does."""
    matching, named = _matching(options, opened.table, shared), opened.table
    if gives_answers(options):
        named = replayed(shared, opened.sheet, opened.recipe, matching).table
    matching = matching.with_steps(*answer_steps(options, named))
    return OtherTable(opened.sheet, opened.table, opened.recipe, matching)


def _matching(options: Namespace, table: Table, shared: SharedModel) -> Matching:
    if options.update and not options.recalibrate:
        raise InputError(mark("{option} needs {other}."), option="--update", other="--recalibrate")
    return Matching(
        columns={_known(shared, name): own for name, own in _columns(options).items()},
        rows=Rows(options.rows),
        only=_conditions(options.only, table),
        subgroups=tuple(dict.fromkeys(table.column(name).name for name in options.subgroup)),
        scores=existing_scores_from(options, table),
        as_is=waivers(options.as_is),
        explain=options.explain,
    )


def _known(shared: SharedModel, name: str) -> str:
    """The model's own spelling of one of its columns."""
    names = {folded(each): each for each in (*shared.kinds, shared.group) if each}
    if folded(name) not in names:
        raise InputError(
            mark("The model has no column “{name}”. Choose among {columns}."),
            name=name,
            columns=quoted_list(names.values(), 30),
        )
    return names[folded(name)]


def _conditions(texts: list[str], table: Table) -> tuple[KeepRows, ...]:
    """A row must meet them all, but may have any of the values given for one column."""
    limits: list[KeepRows] = []
    values: dict[tuple[str, Test], list[str]] = {}
    for text in texts:
        if not (match := re.fullmatch(r"(.+?)(!=|<=|>=|=|<|>)(.+)", text)):
            raise InputError(mark("--only takes a condition, such as centre=A or year>=2020."))
        name, sign, value = map(str.strip, match.groups())
        column = table.column(name)
        if sign in ("=", "!="):
            values.setdefault((column.name, "in" if sign == "=" else "not-in"), []).append(value)
        else:
            bound = iso_date(value) if column.kind == "date" else typed_value(value, column.name)
            limits.append(KeepRows(column.name, cast(Test, sign), bound=bound))
    return (*(KeepRows(*key, tuple(each)) for key, each in values.items()), *limits)


def published_from(options: Namespace, table: Table) -> Published:
    timing = timing_from(options, table)
    if bool(timing) != (options.baseline_survival is not None):
        raise InputError(mark("A Cox equation needs --time, --horizon and --baseline-survival."))
    positive = options.positive or propose_roles(table, options.outcome).positive
    return Published(
        options.source,
        options.equation,
        options.outcome,
        positive,
        _columns(options),
        options.group,
        timing,
        options.baseline_survival if timing else 1.0,
        options.threshold,
    )


def typed_sections(shared: SharedModel, table: Table) -> list[Section]:
    """What `equation` prints: the model as it was read, and a worked patient."""
    published = shared.published
    assert published is not None
    parts = read_equation(published.equation)
    meant = meanings_of(parts, published.columns, table)
    survival = published.baseline_survival if published.timing else None
    worked = worked_blocks(parts, worked_patient(parts, meant, table, survival), shared.timing)
    return [Section("model", tr("The model"), (*model_blocks(shared), *worked))]


def _columns(options: Namespace) -> dict[str, str]:
    pairs = [text.partition("=") for text in options.column]
    if not all(name.strip() and own.strip() for name, _, own in pairs):
        raise InputError(mark("--column takes NAME=COLUMN, such as age=eta."))
    return {name.strip(): own.strip() for name, _, own in pairs}
