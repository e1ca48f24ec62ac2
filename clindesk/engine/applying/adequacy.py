"""Whether a second table is large enough to judge a model by, and how the model meets a score."""

import math
from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.applying.applied import ValidationEstimates
from clindesk.engine.checks.verdicts import WANTED_WIDTHS, width
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.data.rounding import rounded_up
from clindesk.engine.fitting.existing_scores import turned_values
from clindesk.engine.metrics.comparisons import Comparison, compare, holm
from clindesk.engine.metrics.estimates import Estimate, estimate
from clindesk.engine.metrics.subgroups import subset


@dataclass(frozen=True)
class Precision:
    """The width of one metric's interval. NaN if it has none."""

    metric: str
    width: float
    patients: int  # in this table

    @property
    def suffices(self) -> bool:
        return self.width <= WANTED_WIDTHS[self.metric]

    @property
    def needed(self) -> int | None:
        """How many such patients are needed, to two digits: a width falls with their root."""
        if not 0 < self.width < math.inf:
            return None
        rounded = rounded_up(self.patients * (self.width / WANTED_WIDTHS[self.metric]) ** 2)
        return min(rounded, self.patients) if self.suffices else rounded


def precisions(validated: ValidationEstimates) -> list[Precision]:
    found, patients = validated.estimates, validated.applied.cohort.patients
    return [Precision(metric, width(metric, found[metric]), patients) for metric in WANTED_WIDTHS]


@dataclass(frozen=True)
class ScoreTrial:
    """The AUCs of the model and of an existing score, on the rows that have the score."""

    score: ExistingScore
    rows: int
    model_auc: Estimate
    score_auc: Estimate
    pair: Comparison  # the model less the score


def score_trials(validated: ValidationEstimates) -> list[ScoreTrial]:
    """The model against each existing score, on the class to detect, with Holm's p-values."""
    applied, trials = validated.applied, []
    for score, column in zip(applied.scores, applied.score_columns, strict=True):
        values = turned_values(column, score, applied.outcome >= 0)
        if not (present := ~np.isnan(values)).any():
            continue
        model = subset(validated.against_rest, present)
        ranked = replace(model, ranking=values[present])
        both = {applied.key: model, score.key: ranked}
        (pair,) = compare(both, "auc", dict.fromkeys(both, 0.5))
        model_auc, score_auc = (estimate(each, "auc", 0.5) for each in both.values())
        trials.append(ScoreTrial(score, int(present.sum()), model_auc, score_auc, pair))
    adjusted = zip(trials, holm([trial.pair.p for trial in trials]), strict=True)
    return [replace(trial, pair=replace(trial.pair, p=p)) for trial, p in adjusted]
