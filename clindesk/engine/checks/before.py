"""Checks that need no fit. Each is one function in `_CHECKS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clindesk.engine.checks.centres import centre_findings
from clindesk.engine.checks.follow_up import follow_up_findings, ignored_times
from clindesk.engine.checks.leaks import derived_from_outcome, leaks
from clindesk.engine.checks.predictors import coded_categories, informative_missing
from clindesk.engine.checks.size import size_findings, small_holdout
from clindesk.engine.checks.values import mixed_scales, suspect_values
from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.proposals.guesses import unknown_classes
from clindesk.engine.data.proposals.patients import patient_columns
from clindesk.engine.fitting.existing_scores import score_values
from clindesk.engine.resampling.k_fold import KFold
from clindesk.engine.resampling.splits import Splits
from clindesk.engine.spec.plan import Plan
from clindesk.findings import Definition, Finding, about_setup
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
    def originals(self) -> np.ndarray:
        return _originals(self.table, self.dataset)

    @cached_property
    def copies_as_one(self) -> Dataset:
        """A copied row is no further evidence, so it counts with its original as one patient."""
        if (self.originals == np.arange(len(self.dataset))).all():
            return self.dataset
        patients = np.unique(self.dataset.patients[self.originals], return_inverse=True)[1]
        return replace(self.dataset, patients=patients)


def check_before(table: Table, dataset: Dataset, plan: Plan, splits: Splits) -> tuple[Finding, ...]:
    """What can be seen to be wrong before anything is fitted."""
    set_up = _SetUp(table, dataset, plan, splits)
    roles = plan.roles
    used = {
        roles.outcome,
        *roles.taken,
        *roles.predictors,
        *(m.column for m in roles.existing_scores),
    }
    # A column that was read badly may have been left out for that very reason.
    unusable = {
        column.name for column in table.columns if column.kind not in ("number", "category")
    }
    reading = [f for f in table.findings if not f.columns or (used | unusable) & set(f.columns)]
    checks = _WITHOUT_FITS if plan.markers_only else _CHECKS
    return (*reading, *(finding for check in checks for finding in check(set_up)))


def _leaks(s: _SetUp) -> Iterator[Finding]:
    derived = {finding.key: finding for finding in derived_from_outcome(s.table, s.plan.roles)}
    yield from derived.values()
    found = [finding for finding in leaks(s.copies_as_one.uncensored) if finding.key not in derived]
    yield from found
    leaking = {
        finding.columns[0]
        for finding in (*derived.values(), *found)
        if finding.severity == "serious"
    }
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
        yield about_setup.CLASS_ASSUMED.found((target.column,), {"name": target.detected}, severity)


def _stray_classes(s: _SetUp) -> Iterator[Finding]:
    """Each class weighs the same in a macro mean, so a few stray cells can sink every score."""
    counts = dict(zip(s.dataset.target.classes, s.dataset.target.counts.tolist(), strict=True))
    unknown = unknown_classes(s.dataset.target.classes)
    least = min(TINY_CLASS, TINY_SHARE * len(s.dataset))
    tiny = [name for name, rows in counts.items() if rows < least and name not in unknown]

    def finding(what: Definition, names: list[str]) -> Finding:
        details = {"levels": names, "rows": sum(counts[name] for name in names)}
        return what.found((s.plan.roles.outcome,), details)

    if unknown:
        yield finding(about_setup.UNKNOWN_OUTCOME, unknown)
    if tiny and len(counts) - len(unknown) - len(tiny) > 1:
        yield finding(about_setup.TINY_CLASS, tiny)


def _left_out(s: _SetUp) -> Iterator[Finding]:
    roles = s.plan.roles
    others = [c for c in s.table.columns if c.name not in (roles.outcome, *roles.taken)]
    patients = set(patient_columns(s.table)) - set(roles.predictors)
    if names := tuple(c.name for c in others if c.kind == "identifier" or c.name in patients):
        yield about_setup.IDENTIFIER.found(names)
    if names := tuple(c.name for c in others if c.kind in ("date", "text", "empty")):
        yield about_setup.NOT_A_PREDICTOR.found(names)


def _repeated_patients(s: _SetUp) -> Iterator[Finding]:
    roles = s.plan.roles
    if roles.group is not None:
        if rows := int(np.isnan(s.table.column(roles.group).values[s.dataset.rows]).sum()):
            yield about_setup.MISSING_PATIENT.found((roles.group,), {"rows": rows})
        return
    for name in patient_columns(s.table):
        codes = s.table.column(name).values[s.dataset.rows]
        codes = codes[~np.isnan(codes)]
        patients = len(np.unique(codes))
        if name not in (roles.outcome, roles.centre) and patients < len(codes):
            severity: Severity = "serious" if patients < 0.9 * len(codes) else "warning"
            details = {"patients": patients, "rows": len(codes)}
            yield about_setup.REPEATED_PATIENTS.found((name,), details, severity)


def _originals(table: Table, dataset: Dataset) -> np.ndarray:
    """For each row, the first that is alike in all but identifiers, unless chance explains it."""
    columns = [column for column in table.columns if column.kind != "identifier"]
    values = np.array([column.values[dataset.rows] for column in columns])
    values[np.isnan(values)] = np.inf
    mixed = (values + 0.0).view(np.uint64)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    salt = np.random.RandomState(0).randint(1, 2**62, (len(values), 1), dtype=np.int64)
    prints = ((mixed ^ (mixed >> np.uint64(32))) * salt.astype(np.uint64)).sum(axis=0)
    _, first, which = np.unique(prints, return_index=True, return_inverse=True)
    copy = first[which] != np.arange(len(prints))
    if dataset.grouped:  # a patient's own copies stay on one side of every fold
        copy &= dataset.patients != dataset.patients[first[which]]
    if not copy.any():
        return np.arange(len(prints))
    coincidence = 1.0
    for column in values:
        shares = np.unique(column, return_counts=True)[1] / len(column)
        # Symptoms and grades go together, so each tells patients apart less than it seems to.
        coincidence *= float(shares @ shares) ** (0.5 if len(shares) <= 5 else 1)
    by_chance = coincidence * len(prints) ** 2 / 2
    return np.where(copy & (copy.sum() > 100 * by_chance), first[which], np.arange(len(prints)))


def _duplicate_rows(s: _SetUp) -> Iterator[Finding]:
    copy = s.originals != np.arange(len(s.dataset))
    if copy.any():
        rows = s.table.file_rows[s.dataset.rows[copy]]
        many = copy.mean() > 0.02
        details = {"rows": len(rows), "file_rows": rows.tolist()}
        yield about_setup.DUPLICATE_ROWS.found(
            details=details, severity="warning" if many else "note"
        )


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
    if any(s.plan.balances(spec.key) for spec in s.plan.classifiers):
        yield about_setup.BALANCED_RISKS.found()


def _existing_scores(s: _SetUp) -> Iterator[Finding]:
    for existing in s.plan.roles.existing_scores:
        if rows := int(np.isnan(score_values(s.table, s.dataset, existing)).sum()):
            severity: Severity = "warning" if rows > 0.05 * len(s.dataset) else "note"
            yield about_setup.MISSING_SCORE.found((existing.column,), {"rows": rows}, severity)


_CHECKS: tuple[Callable[[_SetUp], Iterator[Finding]], ...] = (
    _leaks,
    lambda s: ignored_times(s.table, s.dataset, s.plan.roles),
    lambda s: follow_up_findings(s.table, s.dataset),
    _repeated_patients,
    _duplicate_rows,
    lambda s: suspect_values(s.dataset),
    lambda s: mixed_scales(s.dataset, s.table.file_rows),
    lambda s: coded_categories(s.copies_as_one.uncensored),
    lambda s: size_findings(s.dataset, s.plan),
    _class_assumed,
    _stray_classes,
    _missing_outcome,
    _empty_cells,
    _imbalance,
    _left_out,
    _scheme,
    lambda s: centre_findings(s.table, s.dataset, s.plan, s.splits),
    _existing_scores,
)
# With markers alone, the predictors only describe the patients.
_WITHOUT_FITS: tuple[Callable[[_SetUp], Iterator[Finding]], ...] = (
    lambda s: derived_from_outcome(s.table, replace(s.plan.roles, predictors=s.plan.roles.markers)),
    lambda s: ignored_times(s.table, s.dataset, s.plan.roles),
    _repeated_patients,
    _duplicate_rows,
    _class_assumed,
    _stray_classes,
    _missing_outcome,
    _existing_scores,
)
