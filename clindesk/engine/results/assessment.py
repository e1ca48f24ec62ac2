"""The estimates of one result under one `Reporting`, each worked out when first asked for."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from clindesk.engine.fitting.tuning import merit
from clindesk.engine.metrics.comparisons import Comparison, compare
from clindesk.engine.metrics.confusion import confusion
from clindesk.engine.metrics.estimates import Estimate, estimate, estimate_all
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.regression.ratios import RatioTable
from clindesk.engine.results.case_control import as_reported
from clindesk.engine.results.cutoffs import Cutoff, cutoff
from clindesk.engine.results.horizons import AtHorizon, at_each_horizon, key_with_horizons
from clindesk.engine.results.permutation import tested_as
from clindesk.engine.results.ratios import RatioAnalyses
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import BEST_OF_ALL, SELECTION
from clindesk.text import tr

BASELINE = "baseline"  # always guessing the commonest class
SIGNIFICANCE = 0.05


class Assessment:
    """A result's estimates, by the key of a classifier, a score, `SELECTION` or `BASELINE`."""

    def __init__(self, result: Result, reporting: Reporting | None = None) -> None:
        self.source, self.reporting = result, reporting or Reporting()  # `result` may correct it
        self.result, self.target = as_reported(result, self.reporting), result.target
        self._cutoffs: dict[str, Cutoff] = {}
        self._estimates: dict[str, dict[str, Estimate]] = {}

    @cached_property
    def anonymous(self) -> "Assessment":
        """The assessment of `Result.anonymous` in the user's words, as every output has it."""
        words = self.reporting.words
        if (result := self.result.anonymous.in_words(words)) is self.result:
            return self
        names = {(one.column, value): name for one in words for value, name in one.names.items()}
        names |= {(one.column, one.value): one.stand_in for one in self.result.personal}
        chosen = self.reporting.references.items()
        references = {name: names.get((name, level), level) for name, level in chosen}
        return Assessment(result, replace(self.reporting, references=references, words=()))

    @property
    def commonest(self) -> int:
        """The class that `BASELINE` guesses."""
        return int(self.result.shares.argmax())

    def name(self, key: str) -> str:
        if key in CLASSIFIERS:
            return tr(CLASSIFIERS[key].name)
        if key == SELECTION:
            return tr("The choice, tested (nested)")
        if key == BEST_OF_ALL:
            return self.name(tested_as(self.result.plan, self.result.pick))
        if key == BASELINE:
            return tr("Always guessing “{name}”", name=self.target.classes[self.commonest])
        columns = {one.key: one.column for one in self.result.plan.roles.existing_scores}
        return self.result.table.column(columns[key]).shown_name

    def predictions(self, key: str) -> Predictions:
        if key != BASELINE:
            return self.result.predictions(key)
        tested = self.result.predictions(next(iter(self.result.evaluations)))
        shares = self.result.shares
        return replace(tested, risks=np.broadcast_to(shares, tested.risks.shape), fixed=True)

    def against_rest(self, key: str) -> Predictions:
        """Two-class predictions, whatever the outcome has: the rest, and the class to detect."""
        predictions = self.predictions(key)
        return predictions.against_rest(predictions.positive)

    def cutoff(self, key: str) -> Cutoff:
        if key == BASELINE:
            risk = 0.0 if self.commonest == self.target.positive else 1.0
            return Cutoff(risk, risk)
        if key not in self._cutoffs:
            self._cutoffs[key] = cutoff(self.result, key, self.reporting)
        return self._cutoffs[key]

    def estimates(self, key: str) -> dict[str, Estimate]:
        if key not in self._estimates:
            found = estimate_all(self.predictions(key), self.cutoff(key).applied)
            if self.cutoff(key).typed:
                found |= {m: self.estimate(key, m) for m in found if METRICS[m].uses_threshold}
            self._estimates[key] = found
        return self._estimates[key]

    def estimate(self, key: str, metric: str) -> Estimate:
        """One metric with its interval, which is quicker than all the `estimates`."""
        if self.result.plan.markers_only and metric == "auc":
            return self.result.panel.by_key[key].auc
        if key in self._estimates:
            return self._estimates[key][metric]
        predictions, cut = self.predictions(key), self.cutoff(key)
        if cut.typed and METRICS[metric].uses_threshold:
            predictions = replace(predictions, fixed=True)
        return estimate(predictions, metric, cut.applied)

    @cached_property
    def horizons(self) -> list[AtHorizon]:
        """Cox regression at each horizon, rising. Empty unless there are several."""
        if (key := key_with_horizons(self.result)) is None:
            return []
        return at_each_horizon(self.predictions(key), self.result.evaluations[key].also_at)

    def confusion(self, key: str) -> np.ndarray:
        return confusion(self.predictions(key), self.cutoff(key).applied)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Every pair of competitors, on the plan's metric."""
        result, metric = self.result, self.result.plan.metric
        if result.plan.markers_only:
            return result.panel.pairs
        keys = result.competitors
        if len(keys) < 2:
            return []
        cutoffs = {key: self.cutoff(key).applied for key in keys}
        judged = {key: result.judged(key) for key in keys}
        if not result.target.is_multiclass or not result.score_risks:
            return compare({key: self.predictions(key) for key in keys}, metric, cutoffs, judged)
        # A score speaks of one class, so it meets the classifiers on that class against the rest.
        among = compare({key: self.predictions(key) for key in result.evaluations}, metric, cutoffs)
        on_one = compare({key: self.against_rest(key) for key in keys}, metric, cutoffs, judged)
        return among + [pair for pair in on_one if pair.b in result.score_risks]

    def comparison(self, a: str, b: str) -> Comparison:
        """The pair's comparison, with the difference turned to be `a` minus `b`."""
        return next(pair for pair in self.comparisons if {pair.a, pair.b} == {a, b}).led_by(a)

    def is_ahead(self, a: str, b: str) -> bool:
        """Whether `a` beats `b` by more than chance explains. Check `verdict` before saying so."""
        return self.shows_lead(self.comparison(a, b))

    def shows_lead(self, pair: Comparison) -> bool:
        """Whether the pair's first is ahead, on the plan's metric."""
        gain = merit(self.result.plan.metric, np.array(pair.difference))
        return bool(gain > 0 and pair.p < SIGNIFICANCE)

    @cached_property
    def best(self) -> str:
        """The classifier with the best score, which flatters it."""
        keys, metric = list(self.result.evaluations), self.result.plan.metric
        values = np.array([self.estimate(key, metric).value for key in keys])
        return keys[int(merit(metric, values).argmax())]

    @cached_property
    def ratio_analyses(self) -> RatioAnalyses:
        return RatioAnalyses(self.result, self.reporting)

    @property
    def ratios(self) -> RatioTable:
        return self.ratio_analyses.table

    @property
    def quoted(self) -> str:
        """Whose score to expect of the pick: the rule's, since a winner's own is flattered."""
        return SELECTION if self.result.selection else self.result.pick

    def auc(self, key: str) -> Estimate:
        """The one AUC that is given for a competitor. The pick's allows for its being chosen."""
        return self.estimate(self.quoted if key == self.result.pick else key, "auc")

    @property
    def chance_test(self) -> str | None:
        """The key of the finished permutation test that speaks for the pick, if there is one."""
        tests = {key: test for key, test in self.result.permutations.items() if test.finished}
        keys = [key for key in (self.quoted, BEST_OF_ALL) if key in tests]
        return max(keys, key=lambda key: tests[key].planned, default=None)

    @property
    def focus(self) -> str:
        """The competitor that the detailed sections describe."""
        chosen = self.reporting.focus
        return chosen if chosen and chosen in self.result.competitors else self.result.pick

    @property
    def classifier(self) -> str:
        """The focus or, if that is an existing score, which has no model of its own, the pick."""
        return self.focus if self.focus in self.result.evaluations else self.result.pick
