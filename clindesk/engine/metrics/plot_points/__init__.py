"""The points of every plot of predictions.

With three or more classes the ROC and precision-recall curves are macro means, like the figures
printed beside them; pass `against_rest` for one class. The others are the positive class's.
"""

from clindesk.engine.metrics.plot_points.benefit import (
    DecisionCurve,
    decision_curve,
    worth_weighing,
)
from clindesk.engine.metrics.plot_points.points import IntervalCurve, Polyline
from clindesk.engine.metrics.plot_points.ranking import precision_recall, roc
from clindesk.engine.metrics.plot_points.risks import (
    calibration_points,
    risk_ceiling,
    risk_histograms,
    smooth_calibration,
)

__all__ = [
    "DecisionCurve",
    "IntervalCurve",
    "Polyline",
    "calibration_points",
    "decision_curve",
    "precision_recall",
    "risk_ceiling",
    "risk_histograms",
    "roc",
    "smooth_calibration",
    "worth_weighing",
]
