"""Every metric, in the order of the report's tables, and their values for one repeat."""

import numpy as np

from clindesk.engine.metrics import calibration, counts
from clindesk.engine.metrics.kinds.counted import (
    Accuracy,
    BalancedAccuracy,
    ErrorRate,
    LikelihoodRatio,
    MatthewsCorrelation,
    Share,
    ShareOfClass,
)
from clindesk.engine.metrics.kinds.metric import Metric, Repeat
from clindesk.engine.metrics.kinds.threshold_free import (
    Auc,
    AveragePrecision,
    CalibrationCoefficient,
    LogLoss,
    MeanLoss,
    ObservedOverExpected,
)
from clindesk.engine.metrics.kinds.timed import Concordance, HazardSlope
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.text import mark

_SENSITIVITY = ShareOfClass(
    "sensitivity",
    mark("Sensitivity (recall)"),
    mark("Cases found"),
    mark(
        "Of the patients with the outcome, the share that the model flags. A lower threshold "
        "finds more of them, and raises more false alarms."
    ),
    proportion=counts.sensitivity,
)
_SPECIFICITY = ShareOfClass(
    "specificity",
    mark("Specificity"),
    mark("Non-cases cleared"),
    mark(
        "Of the patients without the outcome, the share that the model clears. A higher "
        "threshold clears more of them, and misses more cases."
    ),
    proportion=counts.specificity,
)
_FPR = ErrorRate(
    "fpr",
    mark("Type I error (false positive rate)"),
    mark("False alarms"),
    mark(
        "Of the patients without the outcome, the share that the model flags by mistake. It "
        "is 100% minus the specificity."
    ),
    proportion=lambda c: (c.fp, c.tn + c.fp),
    complement=_SPECIFICITY,
)
_FNR = ErrorRate(
    "fnr",
    mark("Type II error (false negative rate)"),
    mark("Missed cases"),
    mark(
        "Of the patients with the outcome, the share that the model misses. It is 100% minus "
        "the sensitivity."
    ),
    proportion=lambda c: (c.fn, c.tp + c.fn),
    complement=_SENSITIVITY,
)
_ALL = (
    Auc(
        "auc",
        mark("AUC"),
        mark("Tells patients apart"),
        mark(
            "Take one patient with the outcome and one without: the AUC is how often the first "
            "gets the higher risk. Tossing a coin gives 0.5, and a perfect model gives 1."
        ),
    ),
    Concordance(
        "c_index",
        mark("C index (Harrell)"),
        mark("Puts events in order"),
        mark(
            "Take two patients, of whom one is known to have had the event first, by the horizon: "
            "the C index is how often that one gets the higher risk. Tossing a coin gives 0.5."
        ),
    ),
    Concordance(
        "uno_c",
        mark("C index (Uno)"),
        mark("Puts events in order, allowing for censoring"),
        mark(
            "Like Harrell's C index, but weighted so that it does not depend on how early "
            "patients were censored. It is the one to compare between cohorts."
        ),
        uno=True,
    ),
    Accuracy(
        "accuracy",
        mark("Accuracy"),
        mark("Patients classed correctly"),
        mark(
            "The share of all patients put in the right class. When one class is rare, always "
            "guessing the commonest class scores well too, so compare with that."
        ),
        is_share=True,
        baseline_varies=True,
    ),
    BalancedAccuracy(
        "balanced_accuracy",
        mark("Balanced accuracy"),
        mark("Correct, with classes counted equally"),
        mark(
            "The share classed correctly within each class, averaged over the classes. A rare "
            "class counts as much as a common one."
        ),
        is_share=True,
    ),
    _SENSITIVITY,
    _SPECIFICITY,
    _FPR,
    _FNR,
    Share(
        "precision",
        mark("Precision (PPV)"),
        mark("Alarms that are right"),
        mark(
            "Of the patients flagged, the share who have the outcome: the positive predictive "
            "value. It falls where the outcome is rarer than in this table."
        ),
        proportion=lambda c: (c.tp, c.tp + c.fp),
        baseline_varies=True,
    ),
    Share(
        "npv",
        mark("Negative predictive value (NPV)"),
        mark("All-clears that are right"),
        mark(
            "Of the patients cleared, the share who do not have the outcome. It falls where the "
            "outcome is commoner than in this table."
        ),
        proportion=lambda c: (c.tn, c.tn + c.fn),
        baseline_varies=True,
    ),
    Share(
        "f1",
        mark("F1 score"),
        mark("Balance of cases found and right alarms"),
        mark(
            "Sensitivity and precision in one figure, from 0 to 1, which is high only if both "
            "are. It gives no credit for patients who are rightly cleared."
        ),
        proportion=lambda c: (2 * c.tp, 2 * c.tp + c.fp + c.fn),
        is_share=False,
        baseline_varies=True,
    ),
    MatthewsCorrelation(
        "mcc",
        mark("Matthews correlation (MCC)"),
        mark("Agreement with the true outcome"),
        mark(
            "The correlation between the predicted class and the true one. Guessing gives 0 and "
            "perfect agreement gives 1, however rare the outcome."
        ),
    ),
    LikelihoodRatio(
        "lr_positive",
        mark("Positive likelihood ratio"),
        mark("How much an alarm raises the odds"),
        mark(
            "An alarm multiplies a patient's odds of the outcome by this number. At 1 it tells "
            "you nothing; above 10 it is strong evidence."
        ),
        top=_SENSITIVITY,
        bottom=_FPR,
    ),
    LikelihoodRatio(
        "lr_negative",
        mark("Negative likelihood ratio"),
        mark("How much an all-clear lowers the odds"),
        mark(
            "An all-clear multiplies a patient's odds of the outcome by this number. At 1 it "
            "tells you nothing; below 0.1 it is strong evidence."
        ),
        top=_FNR,
        bottom=_SPECIFICITY,
        higher_is_better=False,
    ),
    AveragePrecision(
        "average_precision",
        mark("Average precision"),
        mark("Right alarms, over all thresholds"),
        mark(
            "The share of alarms that are right, averaged as the threshold is lowered to find "
            "each case in turn. Guessing gives about the share of patients with the outcome, and "
            "a perfect model gives 1."
        ),
        baseline_varies=True,
    ),
    MeanLoss(
        "brier",
        mark("Brier score"),
        mark("Error of the risks"),
        mark(
            "The mean squared gap between each patient's risk and what happened. Lower is better, "
            "and 0 is perfect. It is naturally small when the outcome is rare."
        ),
        loss=lambda is_case, risk: np.square(risk - is_case),
    ),
    LogLoss(
        "log_loss",
        mark("Log-loss"),
        mark("Error of the risks, hard on confident mistakes"),
        mark(
            "Like the Brier score, but a risk near 0% or 100% that proves wrong costs far more. "
            "Lower is better, and 0 is perfect."
        ),
        higher_is_better=False,
        baseline_varies=True,
    ),
    ObservedOverExpected(
        "observed_expected",
        mark("Observed/expected"),
        mark("Cases seen for each one predicted"),
        mark(
            "The number of cases, over the number that the risks add up to. The ideal is 1. Above "
            "1, the risks are too low on average. Below 1, they are too high."
        ),
        higher_is_better=False,
    ),
    CalibrationCoefficient(
        "calibration_slope",
        mark("Calibration slope"),
        mark("Risks too extreme or too timid"),
        mark(
            "The ideal is 1. Below 1, high risks are too high and low risks too low, as happens "
            "with overfitting. Above 1, the risks stay too close to the average."
        ),
        fit=calibration.slope,
    ),
    CalibrationCoefficient(
        "calibration_intercept",
        mark("Calibration intercept"),
        mark("Risks too high or too low overall"),
        mark(
            "The ideal is 0. Below 0, the risks are too high on average. Above 0, they are too low."
        ),
        fit=calibration.intercept,
    ),
    HazardSlope(
        "cox_slope",
        mark("Calibration slope (Cox)"),
        mark("Risks too extreme or too timid, over time"),
        mark(
            "The calibration slope that papers on Cox models report. It uses the times of the "
            "events up to the horizon. The ideal is 1."
        ),
    ),
)
METRICS: dict[str, Metric] = {metric.key: metric for metric in _ALL}


def metrics_for(follow_up: FollowUp | None) -> dict[str, Metric]:
    """The metrics that suit an outcome with this follow-up, or with none."""
    return {key: metric for key, metric in METRICS.items() if metric.suits(follow_up)}


def selectable_metrics(timed: bool) -> list[str]:
    """The keys of those that can rank models, for an outcome with follow-up times or without."""
    return [key for key, one in METRICS.items() if one.selectable and (timed or one.suits(None))]


def score(
    metric: str,
    outcomes: np.ndarray,
    risks: np.ndarray,
    folds: np.ndarray,
    *,
    positive: int,
    threshold: float | np.ndarray,
    pooled: bool,
    weights: np.ndarray | None = None,
    follow_up: FollowUp | None = None,
) -> np.ndarray:
    """One repeat's figure, from outcomes and weights (..., rows) and risks (..., rows, classes).

    Leading axes broadcast. AUC is the mean over the folds that hold both classes, unless `pooled`.
    All else is taken over all rows at once. NaN is undefined.
    """
    repeat = Repeat(outcomes, risks, folds, positive, threshold, pooled, weights, follow_up)
    return METRICS[metric].score(repeat)
