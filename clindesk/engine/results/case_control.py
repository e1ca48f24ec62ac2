"""A run on cases and controls that were sampled apart, as it would be at the true prevalence."""

from dataclasses import dataclass, fields, replace
from weakref import WeakKeyDictionary

import numpy as np

from clindesk.engine.fitting.adjustment import offset_risks
from clindesk.engine.fitting.evaluation import Evaluation
from clindesk.engine.fitting.offsets import with_offsets
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.thresholds import proposed
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import Plan
from clindesk.findings import Finding
from clindesk.findings.about_results import CASE_CONTROL
from clindesk.findings.about_setup import RARE_OUTCOME
from clindesk.findings.questions import is_waived


@dataclass(frozen=True, eq=False, kw_only=True)
class AtPrevalence(Result):
    """A result with the sampling taken out of its risks, and weighted rows. It is never stored."""

    prevalence: float
    chosen: str  # the pick of the run itself

    @property
    def pick(self) -> str:  # type: ignore[override]
        return self.chosen

    @property
    def shares(self) -> np.ndarray:
        return self.target.shares * _class_weights(self, self.prevalence)

    def predictions(self, key: str) -> Predictions:
        return self._weighted(super().predictions(key))

    def final_predictions(self, key: str) -> Predictions | None:
        final = super().final_predictions(key)
        return final and self._weighted(final)

    def _weighted(self, predictions: Predictions) -> Predictions:
        """Predictions weighted by the whole table's sampling: a subgroup keeps its prevalence."""
        of_class, positive = _class_weights(self, self.prevalence), self.target.positive
        is_case = predictions.outcome == predictions.positive
        weights = np.where(is_case, of_class[positive], of_class[positive - 1])
        both = bool(is_case.any() and not is_case.all())
        return replace(predictions, weights=weights / weights.mean(), case_control=both)


_corrected: WeakKeyDictionary[Result, AtPrevalence] = WeakKeyDictionary()  # the latest of each


def sampling_findings(plan: Plan, reporting: Reporting) -> list[Finding]:
    """A mend or a question on case–control sampling. With times a flaw; with no model a caution."""
    if not reporting.answers.sampled_separately:
        return []
    if plan.roles.timing:
        return [CASE_CONTROL.found(details={"timed": True}, severity="serious")]
    if plan.markers_only:
        return [CASE_CONTROL.found()]
    return [CASE_CONTROL.found(details={"prevalence": reporting.prevalence})]


def uncorrected(result: Result, reporting: Reporting) -> list[Finding]:
    """The findings on case–control sampling, unless the result has been mended."""
    return [] if isinstance(result, AtPrevalence) else sampling_findings(result.plan, reporting)


def as_reported(result: Result, reporting: Reporting) -> Result:
    """The result at the true prevalence, if the user has said that it needs that and gave one."""
    finding = next(iter(uncorrected(result, reporting)), None)
    if not (finding and finding.mend and result.evaluations) or is_waived(
        finding, result.plan.as_is
    ):
        return result
    prevalence = finding.details["prevalence"]
    if result not in _corrected or _corrected[result].prevalence != prevalence:
        _corrected[result] = _at_prevalence(result, prevalence, finding)
    return _corrected[result]


def _class_weights(result: Result, prevalence: float) -> np.ndarray:
    """Classes: how many patients of the population a row stands for, averaging 1."""
    target = result.target
    weights = np.full(len(target.classes), (1 - prevalence) / (1 - target.prevalence))
    weights[target.positive] = prevalence / target.prevalence
    return weights


def _at_prevalence(result: Result, prevalence: float, mend: Finding) -> AtPrevalence:
    offsets, target, plan = np.log(_class_weights(result, prevalence)), result.target, result.plan
    of_scores = offsets[[target.positive - 1, target.positive]]

    def corrected(evaluation: Evaluation) -> Evaluation:
        return replace(
            evaluation,
            risks=offset_risks(evaluation.risks, offsets),
            inner=tuple(offset_risks(risks, offsets) for risks in evaluation.inner),
            final=with_offsets(evaluation.final, offsets),
        )

    own = {field.name: getattr(result, field.name) for field in fields(result)}
    own["evaluations"] = {key: corrected(each) for key, each in result.evaluations.items()}
    stated = {score.key for score in plan.roles.existing_scores if score.is_risk}
    own["score_risks"] = {
        key: risks if key in stated else offset_risks(risks, of_scores)
        for key, risks in result.score_risks.items()
    }
    for name in ("selection", "reduced"):
        if own[name]:
            own[name] = replace(own[name], risks=offset_risks(own[name].risks, offsets))
    if not target.is_multiclass and plan.threshold == proposed(target.prevalence):
        others = tuple(each for each in plan.mended if each.definition is not RARE_OUTCOME)
        plan = replace(plan, threshold=proposed(prevalence), mended=others)
    own["plan"] = replace(plan, mended=(*plan.mended, mend))
    found = AtPrevalence(**own, prevalence=prevalence, chosen=result.pick)
    vars(found)["dataset"] = result.dataset  # or it would be built again
    return found
