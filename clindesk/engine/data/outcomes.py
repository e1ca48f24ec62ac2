"""What happened to some rows, as fitting and scoring need it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from clindesk.engine.survival.follow_up import FollowUp
from clindesk.engine.survival.null_draws import shuffled_follow_up
from clindesk.engine.survival.summary import FollowUpSummary


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each row's outcome, on the last axis. A leading axis holds vectors: the real, or shuffles."""

    classes: np.ndarray  # a row that is censored has 0, and weighs nothing
    follow_up: FollowUp | None = None

    def __len__(self) -> int:
        return len(self.classes)

    def __iter__(self) -> Iterator["Outcomes"]:
        return (self[at] for at in range(len(self)))

    def __getitem__(self, index: Any) -> "Outcomes":
        return Outcomes(self.classes[index], self.follow_up and self.follow_up[index])

    def take(self, rows: np.ndarray) -> "Outcomes":
        """The same rows of every vector."""
        return Outcomes(
            self.classes.take(rows, axis=-1), self.follow_up and self.follow_up[..., rows]
        )

    def shuffled(
        self, donors: np.ndarray, patients: np.ndarray, seed: int, first: int
    ) -> "Outcomes":
        """Shuffles × rows, numbered from `first`: each row with the outcome of its donor."""
        if self.follow_up is None:
            return self.take(donors)
        follow_up = shuffled_follow_up(self.follow_up, donors, patients, seed, first)
        return Outcomes(follow_up.is_case.astype(int), follow_up)

    @property
    def pooled(self) -> "Outcomes":
        """These outcomes with one censoring curve, by which observed risks are worked out."""
        return Outcomes(self.classes, self.follow_up and self.follow_up.pooled)

    @property
    def weights(self) -> np.ndarray | None:
        """Censoring weights, estimated from these rows alone. None if every outcome is known."""
        return None if self.follow_up is None else self.follow_up.weights_if_needed

    @property
    def reach_horizon(self) -> bool:
        """Whether these rows were followed long enough for their risk to be estimated."""
        return self.follow_up is None or self.follow_up.reaches_horizon

    @property
    def summary(self) -> FollowUpSummary | None:
        """Where the rows stand at the horizon, if there is one."""
        return FollowUpSummary.of(self.follow_up) if self.follow_up else None

    @property
    def is_known(self) -> np.ndarray:
        """Whether each row's class is known: it is not if censored before the horizon."""
        return ~self.follow_up.is_censored if self.follow_up else np.ones(self.classes.shape, bool)

    @property
    def strata(self) -> np.ndarray:
        """The classes, with the censored as one more."""
        if self.follow_up is None:
            return self.classes
        return np.where(self.follow_up.is_censored, 2, self.classes)

    @property
    def for_learning(self) -> np.ndarray:
        """The classes, with rows that weigh nothing in one that others hold, lest they add one."""
        if (weights := self.weights) is None:
            return self.classes
        held = np.take_along_axis(self.classes, weights.argmax(-1, keepdims=True), -1)
        return np.where(weights > 0, self.classes, held)

    @property
    def kinds(self) -> np.ndarray:
        """Numbers that are equal for one vector's rows with the very same outcome."""
        if self.follow_up is None:
            return self.classes
        ends = np.column_stack([self.follow_up.time, self.follow_up.status])
        return np.unique(ends, axis=0, return_inverse=True)[1]


def class_counts(outcomes: Outcomes, classes: int) -> np.ndarray:
    """Whole rows in each class. With censoring, as many as there would be had none been lost."""
    if (weights := outcomes.pooled.weights) is None:
        return np.bincount(outcomes.classes, minlength=classes)
    cases = round(weights @ outcomes.classes)
    return np.array([len(outcomes) - cases, cases])
