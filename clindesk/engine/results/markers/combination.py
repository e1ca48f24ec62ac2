"""Whether all the markers together do better than the best of them alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.metrics.comparisons import Comparison, Verdict, compare
from clindesk.engine.metrics.estimates import Estimate, estimate
from clindesk.engine.metrics.ranks import pooled_auc
from clindesk.engine.regression.inference import JointTest
from clindesk.engine.regression.likelihood import maximise
from clindesk.engine.regression.logistic import LogisticLikelihood
from clindesk.engine.regression.ratios import Size, added_test
from clindesk.engine.results.markers.marker import Marker
from clindesk.engine.results.markers.setting import Setting

FEWEST_IN_A_CLASS = 10
MOST_COMBINED = 50
_RIDGE = 1.0  # on standardised markers: enough to keep the fit finite where the classes separate
_CLOSE_ENOUGH = 1e-2  # the last of Newton's steps is taken too, which squares this


@dataclass(frozen=True, eq=False)
class Combination:
    """A logistic regression of all the markers, on the rows that have them all."""

    rows: int
    best: Marker  # by its AUC on those rows
    logged: tuple[Marker, ...]
    auc: Estimate  # out of fold
    gain: Comparison  # over the best, fold by fold
    test: JointTest | None  # of the others, beside the best
    size: Size

    @property
    def verdict(self) -> Verdict:
        return self.gain.standing


def combination(markers: Sequence[Marker]) -> Combination | None:
    """The markers combined. None for one, for very many, or if too few patients have them all."""
    if not 1 < len(markers) <= MOST_COMBINED:
        return None
    setting = markers[0].setting
    complete = np.all([marker.present for marker in markers], axis=0)
    tested = complete & (setting.splits.folds[0] >= 0)
    if min(setting.class_sizes(tested)) < FEWEST_IN_A_CLASS:
        return None
    terms, logged = zip(*(_term(marker, complete) for marker in markers), strict=True)
    x = np.transpose(terms)
    is_case, weights, _ = setting.rows(complete)
    best = int(np.argmax([pooled_auc(is_case, m.values[complete], weights) for m in markers]))
    scores = _out_of_fold(setting, x, complete)[:, tested]
    alone = np.broadcast_to(markers[best].values[tested], scores.shape)
    both = {
        "all": setting.ranked(scores, tested, True),
        "best": setting.ranked(alone, tested, True),
    }
    (gain,) = compare(both, "auc", dict.fromkeys(both, 0.5))
    predictors = tuple(Predictor(marker.column.name) for marker in markers)
    others = tuple(at for at in range(len(markers)) if at != best)
    return Combination(
        int(complete.sum()),
        markers[best],
        tuple(marker for marker, is_logged in zip(markers, logged, strict=True) if is_logged),
        estimate(both["all"], "auc", 0.5),
        gain,
        *added_test(replace(setting.dataset, x=x, predictors=predictors), others),
    )


def _term(marker: Marker, rows: np.ndarray) -> tuple[np.ndarray, bool]:
    """Its standardised values, and whether they are logarithms. The outcome plays no part."""
    values = -marker.values if marker.score.low_is_risk else marker.values
    plain = _standard(values, rows)
    if marker.column.kind != "number" or marker.is_yes_no or np.nanmin(values) <= 0:
        return plain, False
    logs = _standard(np.log(values), rows)
    skew, of_logs = (float((own := each[rows]) @ own**2) / rows.sum() for each in (plain, logs))
    return (logs, True) if skew > max(1, abs(of_logs)) else (plain, False)


def _standard(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    own = values[rows]
    return (values - own.mean()) / (own.std() or 1)


def _out_of_fold(setting: Setting, x: np.ndarray, complete: np.ndarray) -> np.ndarray:
    """Repeats × rows: the linear predictor, fitted without the row's fold."""
    scores, start = np.zeros((setting.splits.repeats, len(x))), None
    for fold in setting.folds:
        train = fold.train[complete[fold.train]]
        is_case, weights, _ = setting.rows(train)
        weights = np.ones(len(train)) if weights is None else weights
        likelihood = LogisticLikelihood(x[train], is_case, weights, _RIDGE)
        if fitted := maximise(likelihood, start, settled=_CLOSE_ENOUGH):
            start = fitted.coefficients
            scores[fold.repeat, fold.test] = x[fold.test] @ start[:-1]
    return scores
