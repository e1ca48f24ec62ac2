"""Checks on a split by centre or by date."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.data.centres import centre_columns
from clindesk.engine.data.dataset import Dataset
from clindesk.engine.resampling.splits import Splits
from clindesk.engine.spec.plan import Plan
from clindesk.findings import Finding, about_centres
from clindesk.tables.table import Table

_MANY = 0.05  # of the rows


def centre_findings(
    table: Table, dataset: Dataset, plan: Plan, splits: Splits
) -> Iterator[Finding]:
    roles, name = plan.roles, plan.validation.scheme.splits_by(plan.roles)
    for evident in centre_columns(table):
        if evident == roles.group:
            yield about_centres.CENTRE_AS_PATIENT.found((evident,))
        elif evident in roles.predictors and not roles.centre:
            yield about_centres.CENTRE_AS_PREDICTOR.found((evident,))
    if name is None:
        if dataset.centres and len(dataset.centres) > 1:
            yield about_centres.CENTRES_MIXED.found((dataset.centres.column,))
        return
    column = table.column(name)
    empty = np.isnan(column.values[dataset.rows])
    if empty.any():
        yield about_centres.UNPLACED_ROWS.found(
            (column.name,),
            {"rows": int(empty.sum())},
            "warning" if empty.mean() > _MANY else "note",
        )
    sides = np.unique(np.column_stack([dataset.patients, splits.folds[0]])[~empty], axis=0)
    if count := int((np.bincount(sides[:, 0]) > 1).sum()):
        yield about_centres.PATIENTS_ON_BOTH_SIDES.found((column.name,), {"patients": count})
