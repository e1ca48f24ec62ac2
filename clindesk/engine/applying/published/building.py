"""A typed equation and a table become a model like any other."""

import datetime
import math
import re
from dataclasses import replace

import numpy as np

from clindesk import __version__
from clindesk.engine.applying.cohort import summarise
from clindesk.engine.applying.matching import UNSEEN, loose_name, positions_among
from clindesk.engine.applying.origin import Published
from clindesk.engine.applying.published.naming import meanings_of, with_levels
from clindesk.engine.applying.published.print_styles import plain
from clindesk.engine.applying.published.reading import Part, Sum, numeric, read_equation
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.checks.values import suspect_values
from clindesk.engine.data.dataset import Predictor, patient_numbers
from clindesk.engine.data.personal import personal_levels, quotable
from clindesk.engine.data.proposals.patients import naming_columns
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.target import Target, read_target
from clindesk.engine.data.timed_target import read_timed_target
from clindesk.engine.features.arithmetic import VALUE
from clindesk.engine.features.preparation import Preparation, learn_preparation
from clindesk.engine.features.terms import Category, Number, Single, Typed
from clindesk.engine.fitting.model import Model
from clindesk.engine.metrics.intervals import NOT_DEFINED
from clindesk.engine.models.linear.cox import Cox
from clindesk.engine.models.linear.logistic import Logistic
from clindesk.engine.resampling.validation import Validation
from clindesk.findings.about_applying import TYPED_IN
from clindesk.tables.build import with_derived
from clindesk.tables.cleaning.derivations import Derivation
from clindesk.tables.table import Column, Table, folded
from clindesk.text import InputError, mark, quoted_list, tr
from clindesk.text.ranges import check_range

_MOST_UNDEFINED = 0.1  # of the rows: with more, the equation is at fault and not the rows
_FAR = 10  # a cut-off so many times beyond every value is in another unit


def published_model(
    published: Published, table: Table, dated: tuple[Derivation, ...] = ()
) -> SharedModel:
    """A typed equation as a model. The table gives categories, ranges and fills, but no weight.

    The `dated` steps make the outcome or its time out of the table's dates.
    """
    parts = read_equation(published.equation)
    _check(published, parts)
    meant, table = meanings_of(parts, published.columns, table), with_derived(table, dated)
    rows, target = _target(published, table)
    parts, matched = with_levels(parts, meant), {name: one.column for name, one in meant.items()}
    for name, column in matched.items():
        _check_column(published, table, name, column)
    columns = list(dict.fromkeys(matched.values()))
    weights: dict[Single, float] = {}
    for part, weight in parts.items():
        if part:
            column = matched[part.name]
            if (term := term_of(part, column, columns.index(column), table)) in weights:
                raise InputError(
                    mark(
                        "“{name}” would repeat another term of “{column}”. If it stands for a "
                        "power, write that like age^2."
                    ),
                    name=part.name,
                    column=column.name,
                )
            weights[term] = weight
    x = np.column_stack([column.values for column in columns])
    for code in filter(lambda one: one.mend, suspect_values(columns)):  # applying empties them too
        own = x[:, [column.name for column in columns].index(code.columns[0])]
        own[own == code.details["value"]] = np.nan
    for term in weights:  # such a value is no part of the ranges, and its row will get no risk
        x[np.isnan(term.of(x[:, term.predictor])), term.predictor] = np.nan
    model = _model(published, columns, x, weights, parts.get(None, 0.0), target)
    group = published.group and table.column(published.group).name
    roles = Roles(target.column, published.positive, tuple(c.name for c in columns), group)
    ends = [table.column(name) for name in _ends(published)]
    dates = dict.fromkeys(table.column(name) for step in dated for name in step.inputs)
    naming = naming_columns(table, group)
    personal = personal_levels(table, roles, rows)
    typed_levels = {folded(part.level) for part in parts if part and part.level}
    return SharedModel(
        model=model,
        outcome=target.column,
        positive=target.positive,
        threshold=published.threshold,
        group=group,
        steps=dated,
        inputs=tuple(Predictor(c.name, (), c.unit, c.caption) for c in dates),
        kinds={column.name: column.kind for column in (*columns, *ends, *dates)},
        cohort=summarise(model, x[rows], target.outcomes, patient_numbers(table, group, rows)),
        validation=Validation(),
        estimates={"auc": NOT_DEFINED},
        net_benefit=NOT_DEFINED,
        balanced=False,
        date=datetime.date.today().isoformat(),
        versions={"clindesk": __version__},
        naming=tuple(c.name for c in columns if c.levels and folded(c.name) in naming),
        caveats=(TYPED_IN.found(details={"name": table.name}),),
        timing=target.timing,
        statuses=target.statuses,
        personal=tuple(one for one in personal if folded(one.value) not in typed_levels),
        published=replace(published, columns={name: one.key for name, one in meant.items()}),
    )


def _check(published: Published, parts: Sum) -> None:
    if not published.source.strip():
        raise InputError(mark("Say where the equation comes from, such as its name or its paper."))
    check_range(tr("Threshold"), published.threshold, 0.001, 0.999)
    if published.timing and not 0 < published.baseline_survival < 1:
        raise InputError(mark("The baseline survival must lie between 0 and 1, such as 0.93."))
    if not published.timing and None not in parts:
        raise InputError(
            mark(
                "A logistic equation needs its intercept. If the paper gives none, type 0, and "
                "recalibrate the model before using its risks."
            )
        )


def _ends(published: Published) -> list[str]:
    return [published.outcome, *([published.timing.column] if published.timing else [])]


def _target(published: Published, table: Table) -> tuple[np.ndarray, Target]:
    if published.timing:
        return read_timed_target(table, published.outcome, published.positive, published.timing)
    rows, target = read_target(table.column(published.outcome), published.positive)
    if target.is_multiclass:
        raise InputError(
            mark("A logistic equation needs an outcome with two values, and “{column}” has more."),
            column=target.column,
        )
    return rows, target


def _check_column(published: Published, table: Table, name: str, column: Column) -> None:
    if column in map(table.find, _ends(published)):
        raise InputError(
            mark("“{column}” is part of the outcome, so it cannot be in the equation."),
            column=column.name,
        )
    # As IL − 6, “IL-6” would be a subtraction.
    pattern = rf"(?<![\w\"]){re.escape(name)}(?:[-+/] ?\d[\w.]*)"
    for written in re.findall(pattern, plain(published.equation)):
        if loose_name(column.name).startswith(loose_name(written)):
            raise InputError(
                mark('Put the name “{name}” between quotes, like "CA 125".'), name=written
            )
    if column.kind not in ("number", "category"):
        raise InputError(
            mark("“{column}” holds neither numbers nor categories. Choose another column."),
            column=column.name,
        )


def term_of(part: Part, column: Column, at: int, table: Table) -> Single:
    """The term that a part is of that column. Raises `InputError` if they do not fit."""
    if part.level is not None:
        return _category(part.level, column, at)
    if column.levels:
        raise InputError(
            mark(
                "“{column}” holds categories. Say which one counts, like this: ({name} = {level})."
            ),
            column=column.name,
            name=part.name,
            level=quotable(column, table)[0],
        )
    term = Number(at) if part.steps == (VALUE,) else Typed(at, part.steps)
    rows = np.flatnonzero(np.isnan(term.of(column.values)) & ~np.isnan(column.values))
    present = column.present
    if len(rows) > _MOST_UNDEFINED * len(present):
        raise InputError(
            mark(
                "{term} cannot be worked out in row {row} (such rows: {count}). See how the paper "
                "treats such values: it may add 1 before taking a logarithm."
            ),
            term=term.describe(Predictor(column.name))[0],
            row=int(table.file_rows[rows[0]]),
            count=len(rows),
        )
    match part.steps:
        case (_, float(limit), "<" | ">" | "<=" | ">=") if limit > 0 and len(present):
            if present.min() > _FAR * limit or present.max() < limit / _FAR:
                raise InputError(
                    mark(
                        "The limit in {term} is far from every value of that column. Write it in "
                        "the table's unit."
                    ),
                    term=term.describe(Predictor(column.name))[0],
                )
    return term


def _category(level: str, column: Column, at: int) -> Single:
    """A category's term. One that the table lacks is refused, or it would count for nobody."""
    labels, _ = column.as_classes()
    (position,) = positions_among([level], labels)
    if position == UNSEEN:
        raise InputError(
            mark(
                "No row has “{level}” in “{column}”. Write one of {levels}, or leave the term out "
                "if nobody here has it."
            ),
            level=level,
            column=column.name,
            levels=quoted_list(quotable(column), 12),
        )
    if column.levels:
        return Category(at, column.levels.index(labels[position]))
    return Typed(at, (VALUE, numeric(labels[position]) or 0.0, "="))


def _model(
    published: Published,
    columns: list[Column],
    x: np.ndarray,
    typed: dict[Single, float],
    constant: float,
    target: Target,
) -> Model:
    """The equation's model, with a term for each category. The unnamed ones are its reference."""
    predictors: list[Predictor] = []
    terms: list[Single] = []
    for at, column in enumerate(columns):
        levels = [Category(at, level) for level in range(len(column.levels))]
        reference = next((term.level for term in levels if term not in typed), None)
        predictors.append(replace(Predictor.of(column), reference=reference))
        terms += levels or (term for term in typed if term.predictors == (at,))
    fill = learn_preparation(x, tuple(predictors)).fill
    bare = Preparation(fill, tuple(terms), np.zeros(len(terms)), np.ones(len(terms)))
    # As in a fitted model, which the printed digits and a patient's shares of the score rely on.
    values, standardised = bare.expand(x), [term.standardised for term in terms]
    centre, spread = (each * standardised for each in (values.mean(axis=0), values.std(axis=0)))
    prepared = replace(bare, centre=centre, scale=np.where(spread > 1e-12, spread, 1))
    weights = np.array([typed.get(term, 0.0) for term in terms])
    arrays = {
        "coef": (weights * prepared.scale)[None],
        "intercept": np.array([constant + weights @ centre]),
    }
    if published.timing:
        arrays["baseline"] = np.array([[-math.log(published.baseline_survival)]])
    key = Cox.key if published.timing else Logistic.key
    return Model(
        key, {}, tuple(predictors), target.classes, prepared, arrays, (0, 1), timing=target.timing
    )
