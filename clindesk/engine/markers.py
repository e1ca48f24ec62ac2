"""An existing score, judged on the same folds as the classifiers."""

import numpy as np

from clindesk.engine.dataset import Dataset
from clindesk.engine.evaluation import by_row
from clindesk.engine.plan import Marker
from clindesk.engine.sigmoid import fit_sigmoid
from clindesk.engine.splits import Splits
from clindesk.tables.table import Table


def marker_values(table: Table, dataset: Dataset, marker: Marker) -> np.ndarray:
    """Turned so that high values mean risk. NaN where missing."""
    values = table.column(marker.column).values[dataset.rows]
    return -values if marker.low_is_risk else values


def filled(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Missing values take the median of `known`."""
    known = known[~np.isnan(known)]
    return np.where(np.isnan(values), np.median(known) if len(known) else 0.0, values)


def marker_risks(values: np.ndarray, dataset: Dataset, splits: Splits) -> np.ndarray:
    """Repeats × tested rows × (rest, class to detect), mapped to risks in the training folds."""
    is_case = (dataset.outcome == dataset.positive).astype(int)
    fold_risks = []
    for repeat, number in splits.positions():
        fold = splits.fold(repeat, number, dataset.outcome)
        complete = filled(values, values[fold.train])
        decisions = np.column_stack([-complete, complete])
        sigmoid = fit_sigmoid(decisions[fold.train], is_case[fold.train])
        fold_risks.append(sigmoid.risks(decisions[fold.test]))
    return by_row(splits, fold_risks)
