"""The classifiers and the scheme that suit a table's size, and the words for that choice."""

from dataclasses import replace

import numpy as np

from clindesk.engine.data.dataset import classes_held, patient_numbers
from clindesk.engine.data.proposals.roles import MAX_CLASSES
from clindesk.engine.data.roles import Roles
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.models.short import Short
from clindesk.engine.resampling.holdout import Holdout
from clindesk.engine.resampling.k_fold import KFold, StratifiedKFold
from clindesk.engine.resampling.scheme import Scheme
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.tables.table import Table
from clindesk.text import listing, percent, tr

LARGE = 10_000  # rows, above which half as many folds will do
WIDE = 100  # predictors, or half as many if they outnumber the rows
VERY_LARGE = 25_000  # and above which every patient need not be tested three times
# Of the rarest class, in one test set: an AUC of 0.8 is then known to within about 0.025.
TO_TEST = 400


def suited(table: Table, plan: Plan) -> Plan:
    """A plan with the usual classifiers and scheme, cut down as far as the table's size allows."""
    beyond = _out_of_reach(table)
    classifiers = tuple(spec for spec in plan.classifiers if spec.key not in beyond)
    if _is_wide(table, plan.roles):
        classifiers = (ClassifierSpec(Short.key), *classifiers)
    return replace(_with(plan, _scheme(table, plan.roles)), classifiers=classifiers)


def resuited(old: Table, before: Plan, new: Table, after: Plan) -> Plan:
    """The plan whose proposed scheme follows a change of rows or roles. The user's own stays."""
    if after.validation.scheme != _scheme(old, before.roles):
        return after
    return _with(after, _scheme(new, after.roles))


def explanation(table: Table, plan: Plan) -> str:
    """What the plan does differently for the table's size. Empty if nothing."""
    scheme, said = plan.validation.scheme, []
    if len(table) > LARGE and scheme == _scheme(table, plan.roles):
        if isinstance(scheme, Holdout):
            said.append(
                tr(
                    "With {rows} rows, one test set is precise enough and far quicker than "
                    "cross-validation, so {share} of the patients are held out.",
                    rows=len(table),
                    share=percent(scheme.test_share),
                )
            )
        elif isinstance(scheme, KFold):
            said.append(
                tr(
                    "With {rows} rows, a shorter cross-validation than usual is proposed "
                    "({scheme}), which still tests every patient.",
                    rows=len(table),
                    scheme=scheme.size(None),
                )
            )
    chosen = {spec.key for spec in plan.classifiers}
    if Short.key in chosen and _is_wide(table, plan.roles):
        said.append(tr("With so many predictors, a short model is proposed too."))
    usual = (CLASSIFIERS[key] for key in _out_of_reach(table) if key not in chosen)
    if names := [tr(classifier.name) for classifier in usual if classifier.by_default]:
        said.append(
            tr("Left out, as too slow on so many rows: {classifiers}.", classifiers=listing(names))
        )
    return " ".join(said)


def _is_wide(table: Table, roles: Roles) -> bool:
    return len(roles.predictors) > min(WIDE, max(len(table), WIDE // 2))


def _with(plan: Plan, scheme: Scheme) -> Plan:
    return replace(plan, validation=replace(plan.validation, scheme=scheme))


def _out_of_reach(table: Table) -> list[str]:
    limits = {key: classifier.traits.max_rows for key, classifier in CLASSIFIERS.items()}
    return [key for key, most in limits.items() if most is not None and len(table) > most]


def _scheme(table: Table, roles: Roles) -> Scheme:
    if len(table) <= LARGE:
        return StratifiedKFold()
    classes = table.column(roles.outcome).as_classes()[1]
    rows = np.flatnonzero(classes >= 0)
    if len(rows) <= LARGE:
        return StratifiedKFold()
    if len(rows) <= VERY_LARGE:
        return StratifiedKFold(folds=5)
    if classes.max() >= MAX_CLASSES:  # no outcome: the run will say so
        return Holdout()
    held = classes_held(classes[rows], patient_numbers(table, roles.group, rows))
    enough = held.sum(axis=0).min() * Holdout().test_share >= TO_TEST
    return Holdout() if enough else StratifiedKFold(folds=5, repeats=1)
