"""The metrics, what they are called, and their values for one repeat."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.metrics import calibration, ranks
from clindesk.engine.metrics.counts import Counts, count_metric, mean_where
from clindesk.text import mark


@dataclass(frozen=True)
class Metric:
    """Texts are marked for translation."""

    key: str
    name: str
    plain: str
    help: str
    higher_is_better: bool = True
    selectable: bool = True  # has a direction, so models can be chosen and compared by it
    uses_threshold: bool = True
    is_share: bool = True  # shown as a percentage


_ALL = (
    Metric(
        "auc",
        mark("AUC"),
        mark("Tells patients apart"),
        mark(
            "Take one patient with the outcome and one without: the AUC is how often the first "
            "gets the higher risk. Tossing a coin gives 0.5, and a perfect model gives 1."
        ),
        uses_threshold=False,
        is_share=False,
    ),
    Metric(
        "accuracy",
        mark("Accuracy"),
        mark("Patients classed correctly"),
        mark(
            "The share of all patients put in the right class. When one class is rare, always "
            "guessing the commonest class scores well too, so compare with that."
        ),
    ),
    Metric(
        "balanced_accuracy",
        mark("Balanced accuracy"),
        mark("Correct, with classes counted equally"),
        mark(
            "The share classed correctly within each class, averaged over the classes. A rare "
            "class counts as much as a common one."
        ),
    ),
    Metric(
        "sensitivity",
        mark("Sensitivity (recall)"),
        mark("Cases found"),
        mark(
            "Of the patients with the outcome, the share that the model flags. A lower threshold "
            "finds more of them, and raises more false alarms."
        ),
    ),
    Metric(
        "specificity",
        mark("Specificity"),
        mark("Non-cases cleared"),
        mark(
            "Of the patients without the outcome, the share that the model clears. A higher "
            "threshold clears more of them, and misses more cases."
        ),
    ),
    Metric(
        "fpr",
        mark("Type I error (false positive rate)"),
        mark("False alarms"),
        mark(
            "Of the patients without the outcome, the share that the model flags by mistake. It "
            "is 100% minus the specificity."
        ),
        higher_is_better=False,
    ),
    Metric(
        "fnr",
        mark("Type II error (false negative rate)"),
        mark("Missed cases"),
        mark(
            "Of the patients with the outcome, the share that the model misses. It is 100% minus "
            "the sensitivity."
        ),
        higher_is_better=False,
    ),
    Metric(
        "precision",
        mark("Precision (PPV)"),
        mark("Alarms that are right"),
        mark(
            "Of the patients flagged, the share who have the outcome: the positive predictive "
            "value. It falls where the outcome is rarer than in this table."
        ),
    ),
    Metric(
        "npv",
        mark("Negative predictive value (NPV)"),
        mark("All-clears that are right"),
        mark(
            "Of the patients cleared, the share who do not have the outcome. It falls where the "
            "outcome is commoner than in this table."
        ),
    ),
    Metric(
        "f1",
        mark("F1 score"),
        mark("Balance of cases found and right alarms"),
        mark(
            "Sensitivity and precision in one figure, from 0 to 1, which is high only if both "
            "are. It gives no credit for patients who are rightly cleared."
        ),
        is_share=False,
    ),
    Metric(
        "mcc",
        mark("Matthews correlation (MCC)"),
        mark("Agreement with the true outcome"),
        mark(
            "The correlation between the predicted class and the true one. Guessing gives 0 and "
            "perfect agreement gives 1, however rare the outcome."
        ),
        is_share=False,
    ),
    Metric(
        "lr_positive",
        mark("Positive likelihood ratio"),
        mark("How much an alarm raises the odds"),
        mark(
            "An alarm multiplies a patient's odds of the outcome by this number. At 1 it tells "
            "you nothing; above 10 it is strong evidence."
        ),
        is_share=False,
    ),
    Metric(
        "lr_negative",
        mark("Negative likelihood ratio"),
        mark("How much an all-clear lowers the odds"),
        mark(
            "An all-clear multiplies a patient's odds of the outcome by this number. At 1 it "
            "tells you nothing; below 0.1 it is strong evidence."
        ),
        higher_is_better=False,
        is_share=False,
    ),
    Metric(
        "average_precision",
        mark("Average precision"),
        mark("Right alarms, over all thresholds"),
        mark(
            "The share of alarms that are right, averaged as the threshold is lowered to find "
            "each case in turn. Guessing gives about the share of patients with the outcome, and "
            "a perfect model gives 1."
        ),
        uses_threshold=False,
        is_share=False,
    ),
    Metric(
        "brier",
        mark("Brier score"),
        mark("Error of the risks"),
        mark(
            "The mean squared gap between each patient's risk and what happened. Lower is better, "
            "and 0 is perfect. It is naturally small when the outcome is rare."
        ),
        higher_is_better=False,
        uses_threshold=False,
        is_share=False,
    ),
    Metric(
        "calibration_slope",
        mark("Calibration slope"),
        mark("Risks too extreme or too timid"),
        mark(
            "The ideal is 1. Below 1, high risks are too high and low risks too low, as happens "
            "with overfitting. Above 1, the risks stay too close to the average."
        ),
        higher_is_better=False,
        selectable=False,
        uses_threshold=False,
        is_share=False,
    ),
    Metric(
        "calibration_intercept",
        mark("Calibration intercept"),
        mark("Risks too high or too low overall"),
        mark(
            "The ideal is 0. Below 0, the risks are too high on average. Above 0, they are too low."
        ),
        higher_is_better=False,
        selectable=False,
        uses_threshold=False,
        is_share=False,
    ),
)
METRICS: dict[str, Metric] = {metric.key: metric for metric in _ALL}


def classify(risks: np.ndarray, positive: int, threshold: float | np.ndarray) -> np.ndarray:
    """Of two classes, the positive one at or above the threshold; of more, the likeliest."""
    if risks.shape[-1] > 2:
        return risks.argmax(-1)
    return np.where(risks[..., positive] >= threshold, positive, 1 - positive)


def _counts(
    outcomes: np.ndarray, risks: np.ndarray, positive: int, threshold: float | np.ndarray
) -> Counts:
    rows, classes = risks.shape[-2:]
    numbers = np.arange(classes)[:, None]
    actual = outcomes[..., None, :] == numbers
    called = classify(risks, positive, threshold)[..., None, :] == numbers
    return Counts.of_margins((actual & called).sum(-1), actual.sum(-1), called.sum(-1), rows)


def _against_rest(
    metric: str, is_case: np.ndarray, risk: np.ndarray, folds: np.ndarray, pooled: bool
) -> np.ndarray:
    if metric == "brier":
        return np.square(risk - is_case).mean(-1)
    if metric == "average_precision":
        return ranks.average_precision(is_case, risk)
    if pooled:
        return ranks.pooled_auc(is_case, risk)
    aucs = ranks.fold_aucs(is_case, risk, folds)
    return mean_where(aucs, ~np.isnan(aucs))


def score(
    metric: str,
    outcomes: np.ndarray,
    risks: np.ndarray,
    folds: np.ndarray,
    *,
    positive: int,
    threshold: float | np.ndarray,
    pooled: bool,
) -> np.ndarray:
    """One repeat's figure, from outcomes (..., rows) and risks (..., rows, classes).

    AUC is the mean over the folds that hold both classes, unless `pooled`. All else is taken over
    all rows at once; average precision too, as it runs high in small folds. NaN is undefined.
    """
    if METRICS[metric].uses_threshold:
        return count_metric(metric, _counts(outcomes, risks, positive, threshold), positive)
    if metric in calibration.FITS:
        fit = calibration.FITS[metric]
        each = np.vectorize(lambda y, risk: fit(y, risk).value, signature="(n),(n)->()")
        return each(outcomes == positive, risks[..., positive])
    if risks.shape[-1] == 2:
        return _against_rest(metric, outcomes == positive, risks[..., positive], folds, pooled)
    is_case = outcomes[..., None, :] == np.arange(risks.shape[-1])[:, None]
    values = _against_rest(metric, is_case, risks.swapaxes(-1, -2), folds, pooled)
    return mean_where(values, is_case.any(-1))
