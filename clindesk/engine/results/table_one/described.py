"""Which columns Table 1 describes."""

import re

import numpy as np

from clindesk.engine.data.proposals.patients import naming_columns
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import TableOne
from clindesk.engine.results.result import Result
from clindesk.engine.results.table_one.characteristics import Groups
from clindesk.tables.naming import SEX_WORDS
from clindesk.tables.table import Column, folded

_ALL_SHOWN = 40  # predictors
_MAIN_SHOWN = 20  # when there are more
_MOST_SHOWN = 200  # when every one is asked for
_EXPECTED = re.compile(rf"(?<![a-z])(age|età|eta|{SEX_WORDS})(?![a-z])", re.IGNORECASE)


def can_describe(column: Column) -> bool:
    return column.kind in ("number", "category")


def describable(result: Result) -> list[Column]:
    """The columns that Table 1 can take: not those that say who a patient is."""
    table, roles = result.table, result.plan.roles
    personal = naming_columns(table, roles.group) - {*map(folded, roles.predictors)}
    return [one for one in table.columns if can_describe(one) and folded(one.name) not in personal]


def described_columns(assessment: Assessment, groups: Groups, whole: bool) -> list[Column]:
    """The user's choice. By default age and sex, the predictors, the scores and the outcome."""
    table, roles = assessment.result.table, assessment.result.plan.roles
    names = assessment.reporting.table_one.columns
    if not names:
        main = _main_predictors(assessment, whole)
        expected = [one.name for one in table.columns if _EXPECTED.search(one.name)][:2]
        scores = (existing.column for existing in roles.existing_scores)
        names = (*(name for name in expected if name not in main), *main, *scores, roles.outcome)
    able = describable(assessment.result)
    columns = map(table.column, dict.fromkeys(names))
    return [column for column in columns if column is not groups.column and column in able]


def _main_predictors(assessment: Assessment, whole: bool) -> list[str]:
    """Table 1's predictors, in order. Of too many: those that the model kept, or the strongest."""
    result = assessment.result
    names = np.array(result.plan.roles.predictors)
    if len(names) <= (_MOST_SHOWN if whole else _ALL_SHOWN):
        return names.tolist()
    if result.evaluations:
        names = names[result.evaluations[assessment.classifier].final.kept]
    if len(names) <= _ALL_SHOWN:
        return names.tolist()
    by_outcome = Groups(result, TableOne(result.plan.roles.outcome))
    gaps = [by_outcome.describe(result.table.column(name)).difference for name in names.tolist()]
    strongest = np.argsort(-np.abs(gaps), kind="stable")[: _MOST_SHOWN if whole else _MAIN_SHOWN]
    return names[np.sort(strongest)].tolist()
