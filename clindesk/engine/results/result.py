"""Everything that one run found. Estimates are worked out from it: see `assessment`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.personal import Personal, personal_levels, redacted
from clindesk.engine.data.rewriting import rewritten
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.data.target import Target
from clindesk.engine.data.wording import Wording, worded
from clindesk.engine.fitting.evaluation import Evaluation
from clindesk.engine.fitting.existing_scores import score_values, undecided
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.fitting.model import Model
from clindesk.engine.fitting.nested_choice import Selection, simplest_within_margin
from clindesk.engine.metrics.kinds.metric import Evidence
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.metrics.subgroups import subset
from clindesk.engine.resampling.splits import Splits
from clindesk.engine.results.diagnostics import Diagnostic, Reduced, SizeCurve
from clindesk.engine.results.markers.panel import Panel
from clindesk.engine.results.permutation import Permutation
from clindesk.engine.spec.plan import SELECTION, Plan
from clindesk.engine.spec.scores import planned_dataset
from clindesk.findings import Finding
from clindesk.jobs.worker import Failure
from clindesk.tables.table import Table
from clindesk.text import language


@dataclass(frozen=True, eq=False)
class Result:
    """A run's splits, evaluations and added analyses. Estimates come from an `Assessment`."""

    table: Table
    plan: Plan  # settled: every setting and search space is spelt out
    splits: Splits
    findings: tuple[Finding, ...]  # those known before the run
    versions: Mapping[str, str]
    date: str
    evaluations: Mapping[str, Evaluation] = field(default_factory=dict)  # simplest first
    score_risks: Mapping[str, np.ndarray] = field(default_factory=dict)
    selection: Selection | None = None
    failures: Mapping[str, Failure] = field(default_factory=dict)
    permutations: Mapping[str, Permutation] = field(default_factory=dict)
    diagnostics: tuple[Diagnostic, ...] = ()
    reduced: Reduced | None = None
    size_curves: tuple[SizeCurve, ...] = field(default=(), kw_only=True)  # of short models
    scores_filled: bool = False  # format 1 gave an existing score's empty cells its median
    scores_unfitted: bool = False  # before format 3, a score was judged fold by fold, like a model

    @cached_property
    def dataset(self) -> Dataset:
        return planned_dataset(self.table, self.plan)

    def fitter(self) -> Fitter:
        """A new fitter of the run's own rows, plan and folds."""
        return Fitter(self.dataset, self.plan, self.splits)

    @property
    def has_markers(self) -> bool:
        """Whether it judged any as they stand, so that `panel` agrees with its other figures."""
        return self.scores_unfitted and bool(self.plan.roles.existing_scores)

    @cached_property
    def panel(self) -> Panel:
        """The tests and markers as they stand."""
        return Panel(self.table, self.dataset, self.plan, self.splits)

    @property
    def personal(self) -> tuple[Personal, ...]:
        return personal_levels(self.table, self.plan.roles, self.dataset.rows)

    @property
    def anonymous(self) -> "Result":
        """This result as reports see it, with no category's name that may identify a patient."""
        if language() not in self._anonymous:
            self._anonymous[language()] = redacted(self, self.personal)
        return self._anonymous[language()]

    def in_words(self, words: tuple[Wording, ...]) -> "Result":
        """This result, with the user's labels, units and names of categories."""
        own = [one for one in words if one.fits(self.table)]
        if own and repr(own) not in self._worded:
            outcome = next((one for one in own if one.column == self.plan.roles.outcome), None)

            def classes(part: object) -> Model | None:
                if outcome and isinstance(part, Model):
                    return replace(part, classes=tuple(map(outcome.name, part.classes)))
                return None

            self._worded[repr(own)] = rewritten(worded(self, own), classes)
        return self._worded[repr(own)] if own else self

    @cached_property
    def _worded(self) -> dict[str, "Result"]:
        return {}

    @cached_property
    def _anonymous(self) -> dict[str, "Result"]:
        return {}

    @property
    def target(self) -> Target:
        return self.dataset.target

    @property
    def shares(self) -> np.ndarray:
        """Classes: their shares of the patients that the risks are for."""
        return self.target.shares

    def keeps_class_weights(self, key: str) -> bool:
        """Whether that classifier's risks are inflated by them, as only an older study's are."""
        evaluation = self.evaluations.get(key)
        return bool(evaluation and self.plan.balances(key) and not evaluation.weights_undone)

    @property
    def competitors(self) -> tuple[str, ...]:
        """The keys of the classifiers that ran, then those of the existing scores."""
        return (*self.evaluations, *self.score_risks)

    @cached_property
    def pick(self) -> str:
        """The simplest classifier within the margin of the best, fit for use or not.

        With markers alone it is the one with the highest AUC, which has no model or predictions.
        """
        if self.plan.markers_only:
            return self.panel.best.score.key
        if self.selection:
            return self.selection.final
        keys, metric = list(self.evaluations), METRICS[self.plan.metric]
        each = (Evidence.at(self.predictions(key), self.plan.threshold) for key in keys)
        values = np.array([metric.linear(evidence).value for evidence in each])
        return keys[simplest_within_margin(self.plan, values)]

    @property
    def is_compared(self) -> bool:
        """Whether every classifier has finished or failed."""
        return all(
            e.key in self.evaluations or e.key in self.failures for e in self.plan.classifiers
        )

    def predictions(self, key: str) -> Predictions:
        """A competitor's or the selection's predictions. A score's are of the rest and cases."""
        dataset, tested = self.dataset, self.splits.tested
        common = Predictions(
            outcome=dataset.target.outcome[tested],
            risks=self._risks(key),
            folds=self.splits.folds[:, tested],
            patients=dataset.patients[tested],
            positive=dataset.target.positive,
            fixed=self.plan.validation.scheme.one_test_set,
            pooled=self.splits.pooled,
            uneven=self.plan.validation.scheme.uneven_folds,
            chosen=key == SELECTION,
        ).followed(dataset.target.outcomes[tested].follow_up)
        existing = self.existing_score(key)
        if existing is None:
            return common
        values = score_values(self.table, dataset, existing)
        values = np.where(np.isnan(values), np.nanmedian(values), values)
        score = replace(
            common,
            outcome=(common.outcome == dataset.target.positive).astype(int),
            positive=1,
            ranking=values[tested],
            fixed=common.fixed or existing.is_risk or self.scores_unfitted,
            pooled=common.pooled or existing.is_risk or self.scores_unfitted,
        )
        return subset(score, self.judged(key))

    def judged(self, key: str) -> np.ndarray:
        """Tested rows: whether `predictions` has them. A score may give no result for some."""
        existing, tested = self.existing_score(key), self.splits.tested
        if existing is None or self.scores_filled:
            return np.ones(len(tested), bool)
        lacking = np.isnan(score_values(self.table, self.dataset, existing))
        if existing.cutoff is not None:
            column = self.table.column(existing.column)
            lacking |= undecided(column, existing, self.dataset.rows, existing.cutoff)
        return ~lacking[tested]

    def judged_rows(self, key: str) -> np.ndarray:
        """The table's row for each row of `predictions`."""
        return self.dataset.rows[self.splits.tested[self.judged(key)]]

    def existing_score(self, key: str) -> ExistingScore | None:
        """The existing score with that key, or None for any other competitor."""
        return next((one for one in self.plan.roles.existing_scores if one.key == key), None)

    def final_predictions(self, key: str) -> Predictions | None:
        """The predictions of a search's final settings, from the inner folds of all rows."""
        evaluation = self.evaluations.get(key)
        if evaluation is None or len(evaluation.candidates) < 2:
            return None
        target, folds = self.target, self.splits.whole().inner[None]
        risks = evaluation.inner[-1][None]
        return Predictions(
            target.outcome, risks, folds, self.dataset.patients, target.positive
        ).followed(target.follow_up)

    def _risks(self, key: str) -> np.ndarray:
        if key == SELECTION and self.selection:
            return self.selection.risks
        return self.score_risks[key] if key in self.score_risks else self.evaluations[key].risks
