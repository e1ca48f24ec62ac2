"""Whether running a study again gave what was saved."""

import math
from dataclasses import dataclass

import numpy as np

from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import SELECTION
from clindesk.text import Severity, compact, listing, tr

TOLERANCE = 1e-6  # of a risk: processors round differently, far below anything that is shown


@dataclass(frozen=True)
class Reproduction:
    """How a run made again compares with the stored one."""

    same_splits: bool  # the same rows, outcomes and folds
    same_models: bool  # the same classifiers and scores finished
    largest_difference: float  # between two risks for one row; NaN if none can be compared
    changed_versions: tuple[str, ...]  # such as "numpy 2.3.1 → 2.4.0"

    @property
    def same(self) -> bool:
        return self.same_splits and self.same_models and self.largest_difference <= TOLERANCE

    @property
    def severity(self) -> Severity:
        return "note" if self.same else "warning"

    def describe(self) -> str:
        if self.same:
            return tr("The run was reproduced: it gave the same folds and the same risks.")
        if not self.same_splits:
            said = tr("The run was not reproduced: its patients or folds are not the same.")
        elif not self.same_models:
            said = tr("The run was not reproduced: a classifier finished only one of the times.")
        else:
            said = tr(
                "The run was not reproduced exactly: the folds are the same, but a patient's "
                "risk differs by up to {points} percentage points.",
                points=compact(100 * self.largest_difference, 2),
            )
        if not self.changed_versions:
            return said
        changes = listing(self.changed_versions)
        return " ".join((said, tr("The software has changed: {changes}.", changes=changes)))


def reproduced(old: Result, new: Result) -> Reproduction:
    """Compares two runs. Make `new` with no earlier results, or it is only a copy of `old`."""
    same_splits = (
        old.dataset.target.classes == new.dataset.target.classes
        and np.array_equal(old.dataset.target.outcome, new.dataset.target.outcome)
        and np.array_equal(old.splits.folds, new.splits.folds)
        and np.array_equal(old.splits.blocks, new.splits.blocks)
    )
    before, after = _risks(old), _risks(new)
    shared = before.keys() & after.keys() if same_splits else set()
    if old.scores_filled:  # such a score is now judged on other rows, which no setting undoes
        shared = {key for key in shared if new.judged(key).all()}
    return Reproduction(
        same_splits,
        before.keys() == after.keys(),
        max((float(abs(before[key] - after[key]).max()) for key in shared), default=math.nan),
        tuple(
            f"{name} {version} → {new.versions[name]}"
            for name, version in old.versions.items()
            if new.versions.get(name, version) != version
        ),
    )


def _risks(result: Result) -> dict[str, np.ndarray]:
    if result.plan.markers_only:  # nothing is fitted, so their values stand for risks
        return {key: np.nan_to_num(one.values) for key, one in result.panel.by_key.items()}
    keys = (*result.competitors, SELECTION) if result.selection else result.competitors
    return {key: result.predictions(key).risks for key in keys}
