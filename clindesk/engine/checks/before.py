"""Checks that need no fit. Each is one function in `_CHECKS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clindesk.engine.checks.centres import centre_findings
from clindesk.engine.checks.follow_up import (
    follow_up_findings,
    ignored_times,
    late_entry,
    with_any_event,
)
from clindesk.engine.checks.leaks import derived_from_outcome, leaks, suspiciously_strong
from clindesk.engine.checks.mendable import mendable_findings
from clindesk.engine.checks.predictors import coded_categories, informative_missing
from clindesk.engine.checks.reading import reading_findings
from clindesk.engine.checks.scales import mixed_scales
from clindesk.engine.checks.size import size_findings, small_holdout
from clindesk.engine.checks.strength import auc_alone, auc_error
from clindesk.engine.data.copies import with_copies_as_one
from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.proposals.guesses import unknown_classes
from clindesk.engine.data.proposals.patients import patient_columns
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.fitting.existing_scores import score_values
from clindesk.engine.metrics.thresholds import proposed
from clindesk.engine.resampling.k_fold import KFold
from clindesk.engine.resampling.splits import Splits
from clindesk.engine.spec.plan import Plan
from clindesk.engine.spec.scores import only_markers
from clindesk.findings import Finding, about_setup, ranked
from clindesk.findings.about_results import SCORE_DIRECTION
from clindesk.findings.questions import is_waived
from clindesk.tables.table import Table
from clindesk.text import Severity

RARE_SHARE = 0.15
MOSTLY_EMPTY = 0.5
TINY_CLASS, TINY_SHARE = 10, 0.05


@dataclass(frozen=True)
class _SetUp:
    table: Table
    dataset: Dataset
    plan: Plan
    splits: Splits

    @cached_property
    def copies_as_one(self) -> Dataset:
        """The dataset with each copied row, which is no evidence, as its original's patient."""
        dataset = self.dataset
        if self.plan.roles.copies_together:
            return dataset
        patients = with_copies_as_one(self.table, dataset.rows, dataset.patients)
        return replace(dataset, patients=patients)


def check_before(table: Table, dataset: Dataset, plan: Plan, splits: Splits) -> tuple[Finding, ...]:
    """What can be seen to be wrong before anything is fitted."""
    set_up = _SetUp(table, dataset, plan, splits)
    checks = _WITHOUT_FITS if plan.markers_only else _CHECKS
    return tuple(finding for check in checks for finding in check(set_up))


def _hindsight(s: _SetUp) -> Iterator[Finding]:
    """One finding for each predictor that may not be known beforehand: the first that fits."""
    times = list(ignored_times(s.table, s.dataset, s.plan.roles))
    plain = s.copies_as_one.uncensored
    views = [plain, with_any_event(s.copies_as_one)] if s.dataset.target.timing else [plain]
    found: dict[tuple[str, ...], Finding] = {}
    for finding in (
        *derived_from_outcome(s.table, s.plan.roles),
        *times,
        *ranked(finding for view in views for finding in leaks(view)),
        *(finding for view in views for finding in suspiciously_strong(view)),
    ):
        found.setdefault(finding.columns, finding)
    yield from found.values()
    leaking = {one.columns[0] for one in found.values() if one.severity == "serious"}
    yield from informative_missing(s.dataset.uncensored, skipped=leaking)


def _missing_outcome(s: _SetUp) -> Iterator[Finding]:
    if dropped := s.dataset.incomplete:
        many = dropped > 0.1 * len(s.table)
        yield about_setup.INCOMPLETE_ROWS.found(
            (), {"rows": dropped}, "warning" if many else "note"
        )
    if left_out := s.table.column(s.plan.roles.outcome).missing:
        many = left_out > 0.1 * len(s.table)
        details = {"rows": left_out}
        yield about_setup.MISSING_OUTCOME.found(
            (s.plan.roles.outcome,), details, "warning" if many else "note"
        )


def _class_assumed(s: _SetUp) -> Iterator[Finding]:
    target = s.dataset.target
    if s.plan.roles.class_guessed:
        severity: Severity = "note" if target.is_multiclass else "warning"  # each is reported
        column = s.table.column(target.column)
        labels, codes = column.as_classes()
        counts = np.bincount(codes[codes >= 0])
        # A status that few patients have may describe one of them.
        held = [n for n, rows in zip(labels, counts, strict=True) if rows >= FEWEST_PATIENTS]
        levels = dict.fromkeys((target.detected, *(held if target.timing else labels)))
        details = {"name": target.detected, "levels": list(levels)}
        yield about_setup.CLASS_ASSUMED.found((target.column,), details, severity)


def _tiny_classes(s: _SetUp) -> Iterator[Finding]:
    """Findings on tiny classes, which weigh as much as any in a macro mean and can sink it."""
    counts = dict(zip(s.dataset.target.classes, s.dataset.target.counts.tolist(), strict=True))
    unknown = unknown_classes(s.dataset.target.classes)
    least = min(TINY_CLASS, TINY_SHARE * len(s.dataset))
    tiny = [name for name, rows in counts.items() if rows < least and name not in unknown]
    if tiny and len(counts) - len(unknown) - len(tiny) > 1:
        details = {"levels": tiny, "rows": sum(counts[name] for name in tiny)}
        yield about_setup.TINY_CLASS.found((s.plan.roles.outcome,), details)


def rare_outcome(dataset: Dataset) -> list[Finding]:
    """A finding if a threshold of 50% does not suit the outcome."""
    share = dataset.target.prevalence
    if dataset.target.is_multiclass or proposed(share) == 0.5:
        return []
    return [about_setup.RARE_OUTCOME.found((), {"share": share, "suited": proposed(share)})]


def _threshold_waived(s: _SetUp) -> Iterator[Finding]:
    if s.plan.threshold == 0.5:
        yield from (each for each in rare_outcome(s.dataset) if is_waived(each, s.plan.as_is))


def _left_out(s: _SetUp) -> Iterator[Finding]:
    roles = s.plan.roles
    others = [c for c in s.table.columns if c.name not in (roles.outcome, *roles.taken)]
    patients = set(patient_columns(s.table)) - set(roles.predictors)
    if names := tuple(c.name for c in others if c.kind == "identifier" or c.name in patients):
        yield about_setup.IDENTIFIER.found(names)
    if names := tuple(c.name for c in others if c.kind in ("date", "text", "empty")):
        yield about_setup.NOT_A_PREDICTOR.found(names)


def _mixed_scales(s: _SetUp) -> Iterator[Finding]:
    roles = s.plan.roles
    names = (*(() if s.plan.markers_only else roles.predictors), *roles.markers)
    return mixed_scales([*map(s.table.column, dict.fromkeys(names))], s.table.file_rows)


def _missing_patient(s: _SetUp) -> Iterator[Finding]:
    group = s.plan.roles.group
    if group and (rows := int(np.isnan(s.table.column(group).values[s.dataset.rows]).sum())):
        yield about_setup.MISSING_PATIENT.found((group,), {"rows": rows})


def _imbalance(s: _SetUp) -> Iterator[Finding]:
    counts = s.dataset.target.counts
    share = counts.min() / counts.sum()
    if share < RARE_SHARE * 2 / len(counts):
        details = {"name": s.dataset.target.classes[int(counts.argmin())], "share": float(share)}
        yield about_setup.IMBALANCE.found((s.plan.roles.outcome,), details)


def _empty_cells(s: _SetUp) -> Iterator[Finding]:
    missing = np.isnan(s.dataset.x)
    names = np.array([predictor.name for predictor in s.dataset.predictors], dtype=object)
    if (mostly := missing.mean(axis=0) > MOSTLY_EMPTY).any():
        yield about_setup.MOSTLY_EMPTY.found(tuple(names[mostly]))
    if missing.any():
        details = {"rows": int(missing.any(axis=1).sum())}
        yield about_setup.EMPTY_CELLS.found(tuple(names[missing.any(axis=0)]), details)


def _scheme(s: _SetUp) -> Iterator[Finding]:
    scheme = s.plan.validation.scheme
    if isinstance(scheme, KFold) and s.splits.count < scheme.folds:
        yield about_setup.FEWER_FOLDS.found(details={"asked": scheme.folds, "used": s.splits.count})
    if scheme.one_test_set:
        yield from small_holdout(s.dataset, s.splits.tested)
    if s.splits.pooled:
        yield about_setup.POOLED_SCORES.found()


def _existing_scores(s: _SetUp) -> Iterator[Finding]:
    for existing in s.plan.roles.existing_scores:
        if rows := int(np.isnan(score_values(s.table, s.dataset, existing)).sum()):
            severity: Severity = "warning" if rows > 0.05 * len(s.dataset) else "note"
            yield about_setup.MISSING_SCORE.found((existing.column,), {"rows": rows}, severity)


def _markers_follow_up(s: _SetUp) -> Iterator[Finding]:
    if s.plan.roles.timing:
        yield from follow_up_findings(s.table, only_markers(s.table, s.dataset, s.plan.roles))


def _score_directions(s: _SetUp) -> Iterator[Finding]:
    plain = s.dataset.uncensored
    is_case = plain.target.is_case
    for existing in s.plan.roles.existing_scores:
        auc = auc_alone(score_values(s.table, plain, existing), is_case)
        luck = auc_error(0.5, int(is_case.sum()), int((~is_case).sum()))
        if auc < 0.5 - max(0.03, 1.645 * luck) and not existing.is_risk:
            details = {"auc": auc, "low_is_risk": existing.low_is_risk}
            yield SCORE_DIRECTION.found((existing.column,), details)


_CHECKS: tuple[Callable[[_SetUp], Iterator[Finding]], ...] = (
    lambda s: reading_findings(s.table, s.plan),
    _class_assumed,
    lambda s: late_entry(s.table, s.dataset),
    _hindsight,
    lambda s: follow_up_findings(s.table, s.dataset),
    lambda s: mendable_findings(s.table, s.plan.roles),
    _missing_patient,
    _mixed_scales,
    lambda s: coded_categories(s.copies_as_one.uncensored),
    lambda s: size_findings(s.dataset, s.plan),
    _tiny_classes,
    _threshold_waived,
    _missing_outcome,
    _empty_cells,
    _imbalance,
    _left_out,
    _scheme,
    lambda s: centre_findings(s.table, s.dataset, s.plan, s.splits),
    _existing_scores,
    _score_directions,
)
# With markers alone, the predictors only describe the patients.
_WITHOUT_FITS: tuple[Callable[[_SetUp], Iterator[Finding]], ...] = (
    lambda s: derived_from_outcome(s.table, replace(s.plan.roles, predictors=s.plan.roles.markers)),
    lambda s: reading_findings(s.table, s.plan),
    lambda s: ignored_times(s.table, s.dataset, replace(s.plan.roles, predictors=())),
    lambda s: late_entry(s.table, s.dataset),
    lambda s: mendable_findings(s.table, s.plan.roles),
    _missing_patient,
    _mixed_scales,
    _class_assumed,
    _tiny_classes,
    _missing_outcome,
    _existing_scores,
    _score_directions,
    _markers_follow_up,
)
