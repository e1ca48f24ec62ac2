"""The rows that a regression is fitted to: their outcomes, patients and centres."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.regression.collinearity import Collinearity
from clindesk.engine.regression.hazards import HazardResponse
from clindesk.engine.regression.inference import RegressionFit
from clindesk.engine.regression.likelihood import Response, by_patient
from clindesk.engine.regression.logistic import BinaryResponse

LEAST_EVENTS, ENOUGH_EVENTS = 3, 10  # for each parameter
MOST_PARAMETERS = 200

Obstacle = Literal["few-events", "many-parameters", "no-terms", "unstable"]


@dataclass(frozen=True)
class Size:
    """What a regression is fitted to."""

    rows: int
    patients: int
    events: int  # patients, as the response counts them
    parameters: int  # without the intercepts

    @property
    def obstacle(self) -> Obstacle | None:
        if self.events < LEAST_EVENTS * max(self.parameters, 1):
            return "few-events"
        if self.parameters > MOST_PARAMETERS:
            return "many-parameters"
        return None if self.parameters else "no-terms"


def response_of(dataset: Dataset) -> Response:
    """The outcome as a regression sees it: of three or more classes, one against the rest."""
    follow_up = dataset.target.follow_up
    return HazardResponse(follow_up) if follow_up else BinaryResponse(dataset.target.is_case)


class Sample:
    """Some rows of a dataset. Every `matrix` is those rows × terms.

    `centres` is for all the dataset's rows. An adjusted fit compares patients within each, and so
    passes over a centre whose outcomes are all alike.
    """

    def __init__(self, dataset: Dataset, rows: np.ndarray, centres: np.ndarray | None) -> None:
        self.response, self.patients = response_of(dataset).take(rows), dataset.patients[rows]
        self.compared: np.ndarray | slice = slice(None)
        self.within, self._centres = self.response, None
        if centres is not None:
            self.compared = np.flatnonzero(self.response.informative(centres[rows]))
            self._centres = np.unique(centres[rows][self.compared], return_inverse=True)[1]
            self.within = self.response.take(self.compared).within(self._centres)

    def size(self, matrix: np.ndarray) -> Size:
        varying = np.count_nonzero(np.ptp(matrix, axis=0)) if len(matrix) > 1 else matrix.shape[1]
        events = self.response.events(self.patients)
        return Size(len(matrix), len(np.unique(self.patients)), events, int(varying))

    def collinearity(self, matrix: np.ndarray, source: np.ndarray) -> Collinearity:
        """The terms' collinearity, among the differences that an adjusted fit sees."""
        if self._centres is None:
            return Collinearity(matrix, source)
        if not len(self._centres):
            return Collinearity(0 * matrix, source)
        matrix = matrix[self.compared]
        # Taking a centre's first row off leaves exact zeros where a term is the centre's own.
        matrix = matrix - matrix[np.unique(self._centres, return_index=True)[1]][self._centres]
        means = by_patient(matrix, self._centres) / np.bincount(self._centres)[:, None]
        return Collinearity(matrix - means[self._centres], source)

    def crude(self, matrix: np.ndarray, near: RegressionFit | None = None) -> RegressionFit:
        return RegressionFit(self.response, matrix, self.patients, near)

    def adjusted(self, matrix: np.ndarray, near: RegressionFit | None = None) -> RegressionFit:
        return RegressionFit(self.within, matrix[self.compared], self.patients[self.compared], near)
