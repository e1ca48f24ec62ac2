"""An existing score, judged on the same folds as the classifiers."""

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.fitting.evaluation import by_row
from clindesk.engine.fitting.sigmoid import fit_sigmoid
from clindesk.engine.resampling.splits import Splits
from clindesk.tables.table import Table


def score_values(table: Table, dataset: Dataset, existing: ExistingScore) -> np.ndarray:
    """Turned so that high values mean risk. NaN where missing."""
    values = table.column(existing.column).values[dataset.rows]
    return -values if existing.low_is_risk else values


def filled(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Missing values take the median of `known`."""
    known = known[~np.isnan(known)]
    return np.where(np.isnan(values), np.median(known) if len(known) else 0.0, values)


def score_risks(values: np.ndarray, dataset: Dataset, splits: Splits) -> np.ndarray:
    """Repeats × tested rows × (rest, class to detect), mapped to risks in the training folds."""
    is_case = dataset.target.is_case.astype(int)
    fold_risks = []
    for repeat, number in splits.positions():
        fold = splits.fold(repeat, number, dataset.target.outcome)
        complete = filled(values, values[fold.train])
        decisions = np.column_stack([-complete, complete])
        sigmoid = fit_sigmoid(decisions[fold.train], is_case[fold.train])
        fold_risks.append(sigmoid.risks(decisions[fold.test]))
    return by_row(splits, fold_risks)
