"""A marker's AUC in the subgroups that the user chose, and in each centre."""

from typing import NamedTuple

import numpy as np

from clindesk.engine.metrics.estimates import Estimate, estimate
from clindesk.engine.metrics.subgroups import subset
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.markers.marker import Marker
from clindesk.engine.results.subgroups import pooled_levels
from clindesk.tables.table import Column


class GroupAuc(NamedTuple):
    column: Column
    level: str
    rows: int
    cases: int
    auc: Estimate


def aucs_by_group(assessment: Assessment, marker: Marker) -> list[GroupAuc]:
    """The markers' AUCs at each level. A level with too few patients is joined to another."""
    result, whole = assessment.result, marker.predictions
    names = filter(None, dict.fromkeys((*assessment.reporting.subgroups, result.plan.roles.centre)))
    judged, found = result.dataset.rows[marker.judged], []
    for column in map(result.table.column, names):
        for level, rows in pooled_levels(column, judged, whole.patients, result.plan.roles.centre):
            part = subset(whole, rows)
            counts = len(part.outcome), int(np.count_nonzero(part.outcome))
            found.append(GroupAuc(column, level, *counts, estimate(part, "auc", 0.5)))
    return found
