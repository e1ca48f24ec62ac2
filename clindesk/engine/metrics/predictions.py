"""One model's risks for rows that it was not fitted to."""

from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.survival.follow_up import FollowUp

Threshold = float | np.ndarray  # one for all, or repeats × rows


@dataclass(frozen=True, eq=False)
class Predictions:
    """What every estimate, comparison and curve is computed from."""

    outcome: np.ndarray  # rows; class numbers
    risks: np.ndarray  # repeats × rows × classes; each row adds up to 1
    folds: np.ndarray  # repeats × rows; the fold that tested the row, from 0
    patients: np.ndarray  # rows; without a patient column each row has its own number
    positive: int  # the class to detect
    fixed: bool = False  # one fixed model: a hold-out set or an external table
    pooled: bool = False  # most folds hold one class, so ranks are taken across folds
    # For an existing score, rows: its own values, which rank better than risks pooled from folds.
    ranking: np.ndarray | None = None
    # Rows: sampling weights with a mean of about 1. At 0 a row's outcome is unknown, and ignored.
    weights: np.ndarray | None = None
    uneven: bool = False  # folds are centres: each one's AUC counts by its precision
    chosen: bool = False  # each fold picked its own classifier
    follow_up: FollowUp | None = None  # set it through `followed`
    # The numbers of cases and of others were chosen, and `weights` lead to a known prevalence.
    case_control: bool = False

    def followed(self, follow_up: FollowUp | None) -> "Predictions":
        """These predictions with that follow-up, if any, and the censoring weights that it gives.

        Where nobody reaches the horizon, nothing can be estimated, and no row has weight.
        """
        if follow_up is None:
            return self
        reached = follow_up.reaches_horizon
        weights = follow_up.weights_if_needed if reached else np.zeros(len(self.outcome))
        return replace(self, follow_up=follow_up, weights=weights)

    def follow_up_of(self, rows: np.ndarray) -> FollowUp | None:
        """The follow-up of those rows, if there is any."""
        return self.follow_up and self.follow_up[rows]

    def allowing_for_weights(self, influence: np.ndarray) -> np.ndarray:
        """The rows' influence on a weighted figure, given that they also set censoring weights."""
        if self.follow_up is None or self.weights is None:
            return influence
        return self.follow_up.allowing_for_weights(influence)

    @property
    def classes(self) -> int:
        return self.risks.shape[-1]

    @property
    def row_weights(self) -> np.ndarray:
        """Rows: `weights`, or 1 for each."""
        return np.ones(len(self.outcome)) if self.weights is None else self.weights

    @property
    def observed_share(self) -> float:
        """The share of the class to detect; with censoring, the observed risk."""
        return float(np.average(self.outcome == self.positive, weights=self.weights))

    @property
    def sampling_weights(self) -> np.ndarray | None:
        """Rows: `weights`, unless they are for censoring, which hides outcomes but not risks."""
        return None if self.follow_up else self.weights

    @property
    def mean_risk(self) -> float:
        """The mean risk of the class to detect."""
        by_row = self.risks[..., self.positive].mean(axis=0)
        return float(np.average(by_row, weights=self.sampling_weights))

    @property
    def ranked(self) -> np.ndarray:
        """What AUC and average precision order the rows by: repeats × rows × classes."""
        if self.ranking is None:
            return self.risks
        scores = self.risks.astype(float)
        scores[..., self.positive] = self.ranking
        return scores

    @property
    def judged_classes(self) -> np.ndarray:
        """The classes whose figures against the rest are averaged."""
        if self.classes == 2:
            return np.array([self.positive])
        return np.flatnonzero(np.bincount(self.outcome, self.weights))

    @property
    def patients_by_side(self) -> tuple[int, int]:
        """How many patients were seen to have the class to detect, and how many not to."""
        is_case, known = self.outcome == self.positive, self.row_weights > 0
        sides = is_case & known, ~is_case & known
        cases, others = (len(np.unique(self.patients[side])) for side in sides)
        return cases, others

    def against_rest(self, detected: int) -> "Predictions":
        """Two classes: the rest (0) and `detected` (1)."""
        risk = self.risks[..., detected]
        return replace(
            self,
            outcome=(self.outcome == detected).astype(int),
            risks=np.stack([1 - risk, risk], axis=-1),
            positive=1,
        )
