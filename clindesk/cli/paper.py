"""The options for Table 1, the ratios and the added value, checked before anything is fitted."""

from argparse import Namespace
from dataclasses import replace

from clindesk.cli.plans import reference_in
from clindesk.engine.analyses.added_value import new_positions
from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.results.characteristics import MOST_GROUPS, can_group
from clindesk.engine.results.described import can_describe
from clindesk.engine.results.reporting import Reporting, TableOne
from clindesk.engine.spec.plan import Plan
from clindesk.report.sections.ratios.terms import takes_a_unit
from clindesk.study.study import Study
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, mark
from clindesk.text.ranges import check_range


def with_paper(reporting: Reporting, options: Namespace, table: Table, plan: Plan) -> Reporting:
    """The reporting, with the tables that the options ask for."""
    by = table.column(options.table_one) if options.table_one else None
    if by and by.name != table.column(plan.roles.outcome).name and not can_group(by):
        raise InputError(
            mark("--table-one takes a number, or a category with 2 to {most} levels."),
            most=MOST_GROUPS,
        )
    if options.by_test_set and not plan.validation.scheme.one_test_set:
        raise InputError(
            mark("{option} needs {other}."), option="--by-test-set", other="--cv holdout|later"
        )
    return replace(
        reporting,
        table_one=TableOne(
            by.name if by else None,
            options.means,
            options.p_values,
            tuple(dict.fromkeys(_describable(table.column(name)) for name in options.describe)),
            options.by_test_set,
        ),
        name=options.name,
        three_decimals=options.three_decimals,
        ratios=options.regression or bool(options.per or options.versus),
        references=dict(_versus(text, table) for text in options.versus),
        ratio_units=dict(_unit(text, table, plan) for text in options.per),
    )


def _describable(column: Column) -> str:
    if not can_describe(column):
        raise InputError(
            mark("--describe takes numbers and categories, and “{column}” holds neither."),
            column=column.name,
        )
    return column.name


def _versus(text: str, table: Table) -> tuple[str, str]:
    step = reference_in(text, table, "--versus")
    if table.column(step.column).kind != "category":
        raise InputError(
            mark("{flag} needs categories. If “{column}” holds codes, add --category."),
            flag="--versus",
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
    """Its latest run is to be compared with that one, counted from 1."""
    *earlier, latest = study.runs
    if not earlier:
        raise InputError(mark("--against needs a study with two runs or more."))
    check_range("--against", number, 1, len(earlier))
    latest = replace(latest, reporting=latest.reporting_with(against=number - 1))
    return replace(study, runs=(*earlier, latest))
