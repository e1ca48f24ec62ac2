"""What a model made of a second table, and how well it did there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.applying.selection import ChosenRows
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.metrics.confusion import confusion
from clindesk.engine.metrics.estimates import Estimate, estimate, estimate_all
from clindesk.engine.metrics.plot_points.benefit import benefit_at
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.results.horizons import AtHorizon, at_each_horizon
from clindesk.engine.results.shapley.summary import Explanation
from clindesk.engine.results.subgroups import Subdivision
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.findings import Finding
from clindesk.findings.about_applying import OUTSIDE_ONLY, ROWS_LEFT_OUT
from clindesk.tables.cleaning.recipe import ColumnStep
from clindesk.tables.table import Column


@dataclass(frozen=True, eq=False)
class Flag:
    """The rows that a finding is about."""

    code: str
    column: str  # empty if it is about the whole row
    rows: np.ndarray  # positions


@dataclass(frozen=True, eq=False)
class AppliedRisks:
    """A model's risks for a second table, with one entry in each array for each row scored."""

    key: str  # the classifier
    name: str  # of the table
    file_rows: np.ndarray
    data_rows: np.ndarray
    risks: np.ndarray  # rows × classes; NaN in a row whose values the model cannot work with
    outcome: np.ndarray  # positions among the model's classes; -1 where it is not known
    patients: np.ndarray
    cohort: Cohort  # of the rows with an outcome or, if too few have one, of all
    findings: tuple[Finding, ...]
    flags: tuple[Flag, ...]
    renamed: Mapping[str, str]  # columns that were matched under another name: model's → table's
    recoded: Mapping[str, Mapping[str, str]]  # the values that the user matched, by column
    steps: tuple[ColumnStep, ...]  # the study's cleaning steps that were repeated on it
    codes: Column | None = None  # the patients' codes, for the exported risks
    follow_up: FollowUp | None = None  # of the rows that have an outcome
    subgroups: tuple[Column, ...] = ()
    scores: tuple[ExistingScore, ...] = ()
    score_columns: tuple[Column, ...] = ()  # one for each of `scores`
    limits: np.ndarray | None = None  # rows × classes × (low, high), if the risks have intervals
    ranges: np.ndarray | None = None  # rows × 2: see `risk_ranges`
    questions: tuple[Finding, ...] = ()  # while any is open, no risk may be given out
    mended: tuple[Finding, ...] = ()
    answers: tuple[ColumnStep, ...] = ()  # the steps that the user's answers stand for
    as_is: tuple[str, ...] = ()
    explanation: Explanation | None = None
    also_at: Mapping[float, np.ndarray] = field(default_factory=dict)  # `risks` by other horizons
    selection: ChosenRows = field(default_factory=ChosenRows)

    def __len__(self) -> int:
        return len(self.risks)

    @property
    def has_risk(self) -> np.ndarray:
        return ~np.isnan(self.risks[:, 0])

    @property
    def has_outcome(self) -> bool:
        """Whether it is a validation, which takes too many patients to single one out."""
        return len(np.unique(self.patients[self.outcome >= 0])) >= FEWEST_PATIENTS

    @property
    def is_a_group(self) -> bool:
        """Whether a summary of its rows is about too many patients to single one out."""
        return self.cohort.patients >= FEWEST_PATIENTS

    @property
    def left_out(self) -> int:
        """How many rows of the table were not scored, because of the study's conditions."""
        found = (*ROWS_LEFT_OUT.among(self.findings), *OUTSIDE_ONLY.among(self.findings))
        return sum(finding.details["rows"] for finding in found)


class ValidationEstimates:
    """The estimates of an external validation. The model is fixed, so no variance is doubled."""

    def __init__(self, shared: SharedModel, applied: AppliedRisks) -> None:
        self.shared, self.applied = shared, applied
        known = applied.outcome >= 0
        self.predictions = Predictions(
            outcome=applied.outcome[known],
            risks=applied.risks[None, known],
            folds=np.zeros((1, known.sum()), dtype=int),
            patients=np.unique(applied.patients[known], return_inverse=True)[1],
            positive=shared.positive,
            fixed=True,
        ).followed(applied.follow_up)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return estimate_all(self.predictions, self.shared.threshold)

    @cached_property
    def by_one_curve(self) -> dict[str, Estimate]:
        """What most papers would report. Empty unless censoring was modelled on the predictors."""
        follow_up = self.predictions.follow_up
        if not (follow_up and follow_up.leaving):
            return {}
        pooled = self.predictions.followed(follow_up.pooled)
        return {key: estimate(pooled, key, 0.5) for key in ("auc", "brier", "observed_expected")}

    @cached_property
    def horizons(self) -> list[AtHorizon]:
        """The model at each of its horizons, rising. Empty unless it has several."""
        known, also_at = self.applied.outcome >= 0, self.applied.also_at.items()
        return at_each_horizon(self.predictions, {at: risks[None, known] for at, risks in also_at})

    @cached_property
    def against_rest(self) -> Predictions:
        return self.predictions.against_rest(self.shared.positive)

    @cached_property
    def patients_by_side(self) -> tuple[int, int]:
        """How many patients were seen to have the class to detect, and how many not to."""
        return self.against_rest.patients_by_side

    @cached_property
    def risks_are_off(self) -> bool:
        """Whether the calibration intercept is clearly not 0, or the slope clearly not 1."""
        ideals = {"calibration_intercept": 0, "calibration_slope": 1}
        found = ((estimate(self.predictions, key, 0.5), ideal) for key, ideal in ideals.items())
        return any(one.high < ideal or one.low > ideal for one, ideal in found)

    @cached_property
    def subdivision(self) -> Subdivision:
        known, predictions = np.flatnonzero(self.applied.outcome >= 0), self.against_rest
        threshold = self.shared.threshold if self.predictions.classes == 2 else 0.5
        return Subdivision(predictions, threshold, self.applied.subgroups, known)

    @cached_property
    def confusion(self) -> np.ndarray:
        return confusion(self.predictions, self.shared.threshold)

    def net_benefit(self, treat_all: bool = False) -> Estimate:
        return benefit_at(self.predictions, self.shared.threshold, treat_all)
