"""A model's intercept, or its intercept and slope, updated on a second table."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clindesk.engine.applying.applied import ValidationEstimates
from clindesk.engine.applying.caveats import is_usable
from clindesk.engine.applying.origin import Recalibration, totals_of
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.outcomes import Outcomes
from clindesk.engine.data.personal import Personal
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.fitting.adjustment import LEAST_RISK, Adjustment, LogHazard, LogOdds, Scale
from clindesk.engine.fitting.model import Model
from clindesk.engine.metrics.calibration import bounded_risks
from clindesk.engine.metrics.comparisons import compare
from clindesk.engine.metrics.estimates import Estimate, estimate_all
from clindesk.engine.metrics.plot_points.benefit import benefit_at
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.horizons import one_horizon
from clindesk.engine.resampling.k_fold import KFold
from clindesk.engine.resampling.validation import Validation
from clindesk.findings import Finding, about_applying
from clindesk.findings.about_results import CASE_CONTROL, NO_BETTER_THAN_CHANCE, POOR_CALIBRATION
from clindesk.findings.about_setup import FEW_EVENTS, MOSTLY_EMPTY
from clindesk.text import InputError, mark

# Stratified folds would all have the whole table's event rate, which flatters an intercept.
SCHEME = KFold(folds=10, repeats=3)
FEWEST = 10  # patients on each side of the outcome


def obstacle(validated: ValidationEstimates) -> InputError | None:
    """Why the model cannot be recalibrated on this table."""
    if len(validated.shared.model.classes) > 2:
        return InputError(mark("Only a model of two classes can be recalibrated."))
    if min(validated.patients_by_side) < FEWEST:
        return InputError(
            mark(
                "Recalibration needs at least {least} patients with the outcome and as many "
                "without it. Use a larger table."
            ),
            least=FEWEST,
        )
    return None


def wants_recalibration(validated: ValidationEstimates) -> bool:
    """Whether to advise an update: not where it would hide a serious fault, such as a unit."""
    sound = is_usable(validated.applied.findings) and not obstacle(validated)
    return sound and validated.risks_are_off


def updates(validated: ValidationEstimates) -> list["ModelUpdate"]:
    """The intercept's update and, unless it would turn the ranking round, the slope's too."""
    if problem := obstacle(validated):
        raise problem
    intercept, both = ModelUpdate(validated, False), ModelUpdate(validated, True)
    rises = validated.estimates["calibration_slope"].value > 0 and both.line[1] > 0
    return [intercept, both] if rises else [intercept]


def chosen_update(offered: list["ModelUpdate"], with_slope: bool | None = None) -> "ModelUpdate":
    """The update asked for. By default the slope, being noisy, changes only if clearly not 1."""
    if with_slope is None:
        slope = offered[0].validated.estimates["calibration_slope"]
        return offered[-1] if slope.high < 1 or slope.low > 1 else offered[0]
    if with_slope and len(offered) == 1:
        raise InputError(
            mark("No rising slope fits the risks in this table. Update the intercept alone.")
        )
    return offered[with_slope]


@dataclass(frozen=True, eq=False)
class ModelUpdate:
    validated: ValidationEstimates
    with_slope: bool

    @property
    def _model(self) -> Model:
        return self.validated.shared.model

    @cached_property
    def _is_sum(self) -> bool:
        """Whether the risk comes from one weighted sum, whose weights can take in the line."""
        return self._model.has_equation and len(self._model.arrays["coef"]) == 1

    @cached_property
    def _scale(self) -> Scale:
        is_cox = self._is_sum and self._model.classifier.traits.learns_from_times
        return LogHazard() if is_cox else LogOdds()

    @cached_property
    def _least(self) -> float:
        risks = self.validated.predictions.risks[0, :, 1]
        if self._is_sum or not np.isin(risks, (0, 1)).any():
            return LEAST_RISK
        bounded = bounded_risks(risks)
        return float(min(bounded.min(), 1 - bounded.max()))

    @cached_property
    def _values(self) -> np.ndarray:
        risks = self.validated.predictions.risks[0, :, 1]
        return self._scale.values(risks.clip(self._least, 1 - self._least))

    def _fit(self, rows: np.ndarray | slice) -> tuple[float, float]:
        """The intercept and slope in those rows, which alone give any censoring weights."""
        known = self.validated.predictions
        outcomes = Outcomes(known.outcome, known.follow_up)[rows]
        weights = np.ones(len(outcomes)) if outcomes.weights is None else outcomes.weights
        is_case = outcomes.classes == 1
        return self._scale.fit_line(self._values[rows], is_case, weights, self.with_slope)

    @cached_property
    def line(self) -> tuple[float, float]:
        """The intercept and the slope, from the whole table."""
        return self._fit(slice(None))

    @cached_property
    def predictions(self) -> Predictions:
        """Each patient's risk by a line that was fitted without them."""
        known = self.validated.predictions
        random, count = np.random.RandomState(0), known.patients.max() + 1
        turns = [random.permutation(count) for _ in range(SCHEME.repeats)]
        folds = np.array(turns)[:, known.patients] % SCHEME.folds
        risk = np.empty(folds.shape)
        for repeat, number in np.ndindex(SCHEME.repeats, SCHEME.folds):
            tested = folds[repeat] == number
            intercept, slope = self._fit(~tested)
            risk[repeat, tested] = self._scale.risks(intercept + slope * self._values[tested])
        risks = np.stack([1 - risk, risk], axis=-1)
        return replace(known, risks=risks, folds=folds, fixed=False)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The cross-validated figures. Those of ranking, being unchanged, stay external."""
        ranks = {key: one for key, one in self.validated.estimates.items() if METRICS[key].by_rank}
        return estimate_all(self.predictions, self.validated.shared.threshold) | ranks

    @cached_property
    def net_benefit(self) -> Estimate:
        return benefit_at(self.predictions, self.validated.shared.threshold)

    @cached_property
    def gain(self) -> Estimate:
        """The fall in the Brier score, in the same patients."""
        after = self.predictions
        risks = np.broadcast_to(self.validated.predictions.risks, after.risks.shape)
        both = {"before": replace(after, risks=risks), "after": after}
        (pair,) = compare(both, "brier", dict.fromkeys(both, 0.5))
        return Estimate(pair.difference, pair.low, pair.high)

    @cached_property
    def record(self) -> Recalibration:
        applied, (intercept, slope) = self.validated.applied, self.line
        return Recalibration(
            table=applied.name,
            date=datetime.date.today().isoformat(),
            patients=applied.cohort.patients,
            cases=self.validated.patients_by_side[0],
            intercept=intercept,
            slope=slope if self.with_slope else None,
            on_log_hazard=isinstance(self._scale, LogHazard),
            class_counts=applied.cohort.class_counts,
            totals=totals_of(applied.cohort),
        )

    @cached_property
    def shared(self) -> SharedModel:
        """The updated model. Its estimates are this table's, and its ranges stay as they were."""
        before = self.validated.shared
        return replace(
            before,
            model=self._updated_model(),
            validation=Validation(SCHEME),
            estimates=self.estimates,
            net_benefit=self.net_benefit,
            nested_auc=None,
            balanced=False,
            caveats=tuple(self._caveats()),
            recalibrations=(*before.recalibrations, self.record),
            personal=tuple(one for one in before.personal if not self._is_common(one)),
        )

    def _is_common(self, value: Personal) -> bool:
        """Whether many have the category here, so it names nobody, and the update needs it."""
        cohort = self.validated.applied.cohort
        spare_rows = cohort.rows - cohort.patients
        return any(
            (predictor.name, level) == (value.column, value.value)
            and count - spare_rows >= FEWEST_PATIENTS
            for predictor, counts in zip(self._model.predictors, cohort.level_counts, strict=True)
            for level, count in zip(predictor.levels, counts, strict=True)
        )

    def _updated_model(self) -> Model:
        # The update is learnt at the main horizon, and says nothing of any other.
        model = replace(self._model, arrays=one_horizon(self._model.arrays))
        intercept, slope = self.line
        if not self._is_sum:
            old = model.adjustment or Adjustment(0.0, 1.0, self._least)
            new = Adjustment(intercept + slope * old.intercept, slope * old.slope, old.least)
            return replace(model, adjustment=new)
        scaled = {"coef", "intercept", "spread"}
        arrays = {name: slope * each for name, each in model.arrays.items() if name in scaled}
        if isinstance(self._scale, LogHazard):
            hazard = model.arrays["baseline"].sum(axis=1, keepdims=True)
            arrays["baseline"] = np.exp(intercept) * hazard**slope
        else:
            arrays["intercept"] += intercept
        return replace(model, arrays={**model.arrays, **arrays})

    def _caveats(self) -> Iterator[Finding]:
        """The caveats that the update has not mended, and what was wrong with this table."""
        own, found = self.validated.shared.caveats, self.validated.applied.findings
        mended = {CASE_CONTROL, *[POOR_CALIBRATION] * self.with_slope}
        mended |= {about_applying.RECALIBRATED_ON_FEW, about_applying.RECALIBRATED_WITHOUT}
        yield from (caveat for caveat in own if caveat.definition not in mended)
        if not is_usable(finding for finding in found if finding not in own):
            yield about_applying.FLAWED_RECALIBRATION.found()
        if not (self.estimates["auc"].low > 0.5 or NO_BETTER_THAN_CHANCE.among(own)):
            yield NO_BETTER_THAN_CHANCE.found()
        for finding in FEW_EVENTS.among(found):
            yield about_applying.RECALIBRATED_ON_FEW.found(details=finding.details)
        for finding in MOSTLY_EMPTY.among(found):
            yield about_applying.RECALIBRATED_WITHOUT.found(finding.columns)
