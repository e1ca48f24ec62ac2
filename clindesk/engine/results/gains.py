"""What one set of predictions gains over another, on the same rows and folds."""

from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from clindesk.engine.metrics.comparisons import (
    Comparison,
    Verdict,
    compare,
    wald_comparison,
    with_holm,
)
from clindesk.engine.metrics.estimates import Estimate, estimate
from clindesk.engine.metrics.intervals import Z
from clindesk.engine.metrics.plot_points.benefit import (
    DECISION_THRESHOLDS,
    benefit_at,
    benefit_gain,
)
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.regression.inference import JointTest
from clindesk.engine.regression.ratios import added_test
from clindesk.engine.regression.sample import Size
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result

NET_BENEFIT = "net_benefit"


@dataclass(frozen=True)
class Change:
    """One measure, each figure with its 95% interval."""

    before: Estimate
    after: Estimate
    difference: Estimate  # after minus before, paired by patient


class Gains:
    """What one model gains on another, with net benefit at `threshold` and `added` predictors."""

    def __init__(
        self,
        result: Result,
        before: Predictions,
        after: Predictions,
        threshold: float,
        added: tuple[int, ...] = (),
        quoted: Estimate | None = None,  # the AUC that is given for `after`, if not its own
    ) -> None:
        self.result, self.before, self.after, self.added = result, before, after, added
        self.threshold = min(threshold, float(DECISION_THRESHOLDS[-1]))
        self.changes: dict[str, Change] = {}  # by metric, and `NET_BENEFIT`
        models = {"after": after, "before": before}
        for metric in ("auc", *(["c_index"] if after.follow_up else []), "brier"):
            (pair,) = compare(models, metric, dict.fromkeys(models, threshold))
            old, new = (estimate(each, metric, threshold) for each in (before, after))
            self.changes[metric] = Change(old, new, pair.estimate)
            if metric == "auc":
                self.verdict: Verdict = pair.standing
        difference = benefit_gain(after, before, self.threshold)
        self.changes[NET_BENEFIT] = Change(
            benefit_at(before, self.threshold), benefit_at(after, self.threshold), difference
        )

        own = self.changes["auc"]
        # What a classifier's AUC loses for its having been chosen is taken from both sides.
        self.allowance = own.after.value - quoted.value if quoted else 0.0
        lowered = Estimate(*np.clip(np.array(astuple(own.before)) - self.allowance, 0, 1).tolist())
        self.printed = self.changes | {"auc": Change(lowered, quoted or own.after, own.difference)}

    @cached_property
    def test(self) -> tuple[JointTest | None, Size]:
        """The test of the added predictors, in the unpenalised regression."""
        return added_test(self.result.dataset, self.added)


def added_gains(assessment: Assessment) -> Gains | None:
    """The gains of the predictors that were marked as new, if any were."""
    result, reduced = assessment.result, assessment.result.reduced
    if reduced is None:
        return None
    after, threshold = result.predictions(reduced.key), assessment.cutoff(reduced.key).typical
    before, quoted = replace(after, risks=reduced.risks), assessment.auc(reduced.key)
    return Gains(result, before, after, threshold, reduced.left_out, quoted)


def gain_over_score(assessment: Assessment, key: str) -> Comparison:
    """The pick less an existing score.

    Its quoted AUC allows for the other classifiers, so p is adjusted for the other scores alone.
    """
    result = assessment.result
    if result.plan.metric != "auc":
        return assessment.comparison(result.pick, key)
    pairs = with_holm([_quoted_gain(assessment, score) for score in result.score_risks])
    return next(pair for pair in pairs if pair.b == key)


def _quoted_gain(assessment: Assessment, key: str) -> Comparison:
    result = assessment.result
    sides = {result.pick: assessment.quoted, key: key}
    (quoted,) = compare(
        {name: assessment.against_rest(side) for name, side in sides.items()},
        "auc",
        dict.fromkeys(sides, 1.0),  # the AUC uses no threshold
        {name: result.judged(name) for name in sides},
    )
    if result.judged(key).all() and not result.target.is_multiclass:
        # They met fold by fold, but the score's AUC is that of all its rows at once.
        gain = assessment.auc(result.pick).value - assessment.auc(key).value
        variance = ((quoted.high - quoted.difference) / Z) ** 2
        quoted = wald_comparison(result.pick, key, gain, variance, quoted.verdict)
    return quoted


def are_paired(one: Result, other: Result) -> bool:
    """Whether two runs predicted the same outcomes of the same rows, in the same folds."""
    if one.plan.markers_only or other.plan.markers_only:
        return False
    first, second = (result.predictions(result.pick) for result in (one, other))
    rows = [result.table.file_rows[result.dataset.rows] for result in (one, other)]
    return (
        np.array_equal(*rows)
        and np.array_equal(one.splits.folds, other.splits.folds)
        and first.positive == second.positive
        and np.array_equal(first.outcome, second.outcome)
        and np.array_equal(first.patients, second.patients)
        and np.array_equal(first.row_weights, second.row_weights)
    )


def changed_predictors(one: Result, other: Result) -> list[str]:
    """The predictors that two paired runs both use, but with other values or in another form."""
    columns = dict(zip(other.dataset.predictors, other.dataset.x.T, strict=True))
    by_name = {predictor.name: predictor for predictor in columns}

    def is_same(at: int) -> bool:
        own = one.dataset.predictors[at]
        twin = by_name[own.name]
        relabelled = replace(twin, unit=own.unit, caption=own.caption)
        return own == relabelled and np.array_equal(one.dataset.x[:, at], columns[twin], True)

    names = enumerate(predictor.name for predictor in one.dataset.predictors)
    return [name for at, name in names if name in by_name and not is_same(at)]


def run_gains(assessment: Assessment, other: Assessment) -> Gains:
    """The gains over a paired run, each judged by the score it quotes, which no choice flatters."""
    before, after = (each.predictions(each.quoted) for each in (other, assessment))
    threshold = assessment.cutoff(assessment.result.pick).typical
    smaller, larger = sorted((other.result, assessment.result), key=lambda r: r.dataset.x.shape[1])
    kept, names = smaller.plan.roles.predictors, larger.plan.roles.predictors
    nested = set(kept) < set(names) and not changed_predictors(smaller, larger)
    added = tuple(at for at, name in enumerate(names) if nested and name not in kept)
    return Gains(larger, before, after, threshold, added)
