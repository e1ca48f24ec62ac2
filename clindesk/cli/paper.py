"""The options for Table 1, the ratios and the added value, checked before anything is fitted."""

from argparse import Namespace
from dataclasses import replace

from clindesk.cli.plans import reference_in
from clindesk.engine.analyses.added_value import new_positions
from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.results.reporting import Reporting, TableOne
from clindesk.engine.results.table_one.characteristics import MOST_GROUPS, can_group
from clindesk.engine.results.table_one.described import can_describe
from clindesk.engine.spec.plan import Plan
from clindesk.report.sections.ratios.terms import takes_a_unit
from clindesk.study.study import Study
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, mark
from clindesk.text.ranges import check_range

_ASK_FOR_RATIOS = (
    "regression",
    "per",
    "versus",
    "coefficients",
    "kept_by",
    "ratio_of",
    "interaction",
)


def with_paper(reporting: Reporting, options: Namespace, table: Table, plan: Plan) -> Reporting:
    """The reporting, with the tables that the options ask for."""
    grouping = table.column(options.table_one) if options.table_one else None
    if (
        grouping
        and grouping.name != table.column(plan.roles.outcome).name
        and not can_group(grouping)
    ):
        raise InputError(
            mark("--table-one takes a number, or a category with 2 to {most} levels."),
            most=MOST_GROUPS,
        )
    if options.by_test_set and not plan.validation.scheme.one_test_set:
        raise InputError(
            mark("{option} needs {other}."), option="--by-test-set", other="--cv holdout|later"
        )
    of, *by = _subgroup_columns(options, table, plan)
    return replace(
        reporting,
        table_one=TableOne(
            grouping.name if grouping else None,
            options.means,
            options.p_values,
            tuple(dict.fromkeys(_describable(table.column(name)) for name in options.describe)),
            options.by_test_set,
        ),
        name=options.name,
        three_decimals=options.three_decimals,
        ratios=any(vars(options)[name] for name in _ASK_FOR_RATIOS),
        references=dict(_versus(text, table, plan) for text in options.versus),
        coefficients=options.coefficients,
        ratios_kept_by=_selector(options.kept_by, plan),
        ratio_of=of,
        ratio_by=tuple(filter(None, by)),
        ratio_units=dict(_unit(text, table, plan) for text in options.per),
    )


def _describable(column: Column) -> str:
    if not can_describe(column):
        raise InputError(
            mark("--describe takes numbers and categories, and “{column}” holds neither."),
            column=column.name,
        )
    return column.name


def _selector(key: str | None, plan: Plan) -> str | None:
    keys = [spec.key for spec in plan.classifiers]
    if key is not None and key not in keys:
        raise InputError(
            mark("--kept-by takes one of the models that are run: {keys}."), keys=", ".join(keys)
        )
    return key


def _subgroup_columns(options: Namespace, table: Table, plan: Plan) -> list[str | None]:
    """The predictor whose ratio is wanted by subgroup, and then those that make the subgroups."""
    if not (options.ratio_of or options.ratio_by):
        return [None]
    asked = (options.ratio_of, *options.ratio_by)
    names = list(dict.fromkeys(name and table.column(name).name for name in asked))
    predictors = {one.name for one in build_dataset(table, plan.roles).predictors}
    if len(names) < 2 or not predictors.issuperset(names):
        raise InputError(
            mark("--ratio-of takes a predictor, and needs --ratio-by with another predictor.")
        )
    return names


def _versus(text: str, table: Table, plan: Plan) -> tuple[str, str]:
    step = reference_in(text, table, "--versus")
    if table.column(step.column).kind != "category":
        raise InputError(
            mark("{flag} needs categories. If “{column}” holds codes, add --category."),
            flag="--versus",
            column=step.column,
        )
    column = table.column(step.column)
    if (
        column.levels.index(step.reference)
        not in column.values[build_dataset(table, plan.roles).rows]
    ):
        raise InputError(
            mark("No analysed row has “{level}” in “{column}”. Choose another level for --versus."),
            level=step.reference,
            column=step.column,
        )
    return step.column, step.reference


def _unit(text: str, table: Table, plan: Plan) -> tuple[str, float]:
    column, _, written = text.rpartition("=")
    predictors = build_dataset(table, plan.roles).predictors
    try:
        amount, name = float(written.replace(",", ".")), table.column(column).name
    except ValueError:
        amount, name = 0, ""
    if name not in (predictor.name for predictor in filter(takes_a_unit, predictors)):
        raise InputError(
            mark("--per takes a numeric predictor and an amount, such as age=10, not “{text}”."),
            text=text,
        )
    check_range("--per", amount, 1e-9, 1e9)
    return name, amount


def added_from(options: Namespace, table: Table, plan: Plan) -> list[str]:
    """The predictors that are marked as new, as the table spells them."""
    names = [table.column(name).name for name in options.added]
    if names:
        predictors = build_dataset(table, plan.roles).predictors
        new_positions(tuple(predictor.name for predictor in predictors), names)
    return names


def set_against(study: Study, number: int) -> Study:
    """The study with its latest run set to be compared with run `number`, counted from 1."""
    *earlier, latest = study.runs
    if not earlier:
        raise InputError(mark("--against needs a study with two runs or more."))
    check_range("--against", number, 1, len(earlier))
    latest = replace(latest, reporting=latest.reporting_with(against=number - 1))
    return replace(study, runs=(*earlier, latest))
