"""Every metric with its 95% interval."""

from clindesk.engine.metrics.influence import Linear
from clindesk.engine.metrics.intervals import NOT_DEFINED, Estimate
from clindesk.engine.metrics.kinds.metric import Evidence
from clindesk.engine.metrics.predictions import Predictions, Threshold
from clindesk.engine.metrics.registry import METRICS, metrics_for

__all__ = ["Estimate", "Performance", "estimate", "estimate_all", "per_class"]


class Performance(Evidence):
    """Metrics by their keys. `Performance.at(predictions, threshold)` makes one."""

    def linear(self, metric: str) -> Linear:
        """The figure with each row's influence, repeats × rows."""
        return METRICS[metric].linear(self)

    def estimate(self, metric: str) -> Estimate:
        if not self.predictions.row_weights.any():
            return NOT_DEFINED
        return METRICS[metric].estimate(self)

    def estimate_all(self) -> dict[str, Estimate]:
        return {metric: self.estimate(metric) for metric in metrics_for(self.predictions.follow_up)}


def estimate(predictions: Predictions, metric: str, threshold: Threshold) -> Estimate:
    """A metric with its interval. Of three or more classes a macro mean, but for calibration."""
    return Performance.at(predictions, threshold).estimate(metric)


def estimate_all(predictions: Predictions, threshold: Threshold) -> dict[str, Estimate]:
    """Every metric, by key."""
    return Performance.at(predictions, threshold).estimate_all()


def per_class(predictions: Predictions, threshold: Threshold = 0.5) -> list[dict[str, Estimate]]:
    """Each class against the rest, counted from the confusion matrix of all classes."""
    whole = Performance.at(predictions, threshold)
    return [whole.against_rest(detected).estimate_all() for detected in range(predictions.classes)]
