"""A model scores a second table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from clindesk.engine.applying import checks, doubts
from clindesk.engine.applying.applied import AppliedRisks
from clindesk.engine.applying.cohort import summarise
from clindesk.engine.applying.explaining import explain_table
from clindesk.engine.applying.matching import (
    Matching,
    Replayed,
    predictor_values,
    replayed,
)
from clindesk.engine.applying.outcome import Observed, UnknownClasses, read_outcome
from clindesk.engine.applying.overlap import same_in_summary, seen_before
from clindesk.engine.applying.ranges import risk_ranges
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.checks.mendable import repeated_patients
from clindesk.engine.checks.reading import reading_findings
from clindesk.engine.data.dataset import patient_numbers
from clindesk.engine.data.outcomes import Outcomes
from clindesk.engine.data.proposals.patients import grouping_columns, identifiers, naming_columns
from clindesk.engine.data.proposals.roles import MAX_CLASSES
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.fitting.risk_limits import risk_limits
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.findings import Finding, about_applying, about_cells, about_setup, ranked
from clindesk.findings.questions import is_answered, is_waived, open_questions
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.sheet import Sheet
from clindesk.tables.table import Column, Table, folded
from clindesk.text import InputError, mark, quoted_list

ENOUGH_EVENTS = 100  # the usual rule of thumb for an external validation

_SETTLED_BY_THE_MODEL = (
    about_cells.NEAR_MISS,
    about_cells.POSSIBLE_IDENTIFIER,
    about_cells.POSSIBLE_DATES,
)
_BY_NAME, _AUTOMATIC = Matching(), Recipe()


def apply_model(
    shared: SharedModel,
    sheet: Sheet,
    matching: Matching = _BY_NAME,
    training: Result | None = None,
    recipe: Recipe = _AUTOMATIC,
) -> AppliedRisks:
    """The model's risks in a sheet, read by `recipe`. `training` is its own run, if at hand."""
    read, answers = replayed(shared, sheet, recipe, matching), matching.answers
    suspects = list(doubts.missing_codes(shared, read.table))
    mended = [one for one in suspects if one.mend and not is_waived(one, matching.as_is)]
    if mended:
        matching = reduce(Matching.answered, (one.mend for one in mended if one.mend), matching)
        read = replayed(shared, sheet, recipe, matching)
    table = read.table
    x = predictor_values(shared, table, matching)
    bad = checks.unworkable(shared, x)
    has_risk = bad.sum(axis=1) == 0
    risks, ranges = _risks_and_ranges(shared, x, has_risk)
    observed = read_outcome(shared, table, matching, has_risk).given(x, shared.model.predictors)
    outcome = observed.classes
    group = shared.group if shared.group and table.find(shared.group) else None
    lacks_group = not shared.group and (outcome >= 0).any()
    for finding in repeated_patients(table, Roles(shared.outcome, "", ())) if lacks_group else ():
        if not (group or is_waived(finding, matching.as_is)):
            group, mended = finding.columns[0], [*mended, finding]
    patients = patient_numbers(table, group, np.arange(len(table)))
    is_validation = len(np.unique(patients[outcome >= 0])) >= FEWEST_PATIENTS
    stated = list(doubts.other_units(shared, read, matching.converted))
    units = list(doubts.units(shared, x, [one.columns[0] for one, _ in stated]))
    # Where only some rows are in another unit, converting them all would be wrong.
    mixed = [one.columns for one, _ in units]
    units += (notice for notice in stated if notice[0].columns not in mixed)
    notices = [
        *units,
        *checks.without_risk(shared, bad),
        *checks.far_outside_range(shared, x, {name for f, _ in units for name in f.columns}),
        *doubts.codings(shared, x, table),
        *checks.empty_cells(shared, x),
        *checks.outside_range(shared, x),
        *(seen_before(shared, training, table, x) if training else ()),
        *observed.notices,
    ]
    findings = [*(one for one in suspects if one not in mended), *(one for one, _ in notices)]
    findings += _reading(shared, table)
    questions = open_questions(findings, matching.as_is)
    findings = [
        doubts.as_answered(one) if is_answered(one, matching.as_is) else one for one in findings
    ]
    findings += [*read.findings, *_design_findings(shared, table, observed, patients, group)]
    findings += _identifiers(shared, table)
    findings += observed.shortfalls(shared, x, patients)
    if is_validation:
        known = outcome >= 0
        outcomes = Outcomes(outcome[known], observed.follow_up)
    else:
        known, outcomes = has_risk, Outcomes(np.full(has_risk.sum(), -1))
    cohort = summarise(shared.model, x[known], outcomes, patients[known])
    if any(each.was_on(cohort) for each in shared.recalibrations):
        findings.append(about_applying.RECALIBRATED_HERE.found())
    elif training is None and shared.published is None:
        findings += same_in_summary(shared, cohort)
    subgroups = tuple(_subgroup(shared, read, name) for name in matching.subgroups)
    score_columns = tuple(_score_column(shared, read, each.column) for each in matching.scores)
    name = f"{sheet.name}, {sheet.sheet_name}" if len(sheet.sheet_names) > 1 else sheet.name
    return AppliedRisks(
        key=shared.model.key,
        name=read.selection.name_of(name),
        selection=read.selection,
        file_rows=table.file_rows,
        data_rows=table.data_rows,
        risks=risks,
        limits=_limits(shared, x, has_risk, ranges),
        ranges=None if np.isnan(ranges).all() else ranges,
        outcome=outcome,
        patients=patients,
        cohort=cohort,
        findings=tuple(ranked(findings)),
        questions=tuple(questions),
        mended=tuple(mended),
        answers=answers,
        as_is=matching.as_is,
        flags=tuple(flag for _, flags in notices for flag in flags),
        renamed={name: own for name, own in read.found.items() if folded(name) != folded(own)},
        recoded={name: levels for name, levels in matching.levels.items() if levels},
        steps=read.steps,
        codes=_codes(table, group),
        follow_up=observed.follow_up,
        subgroups=subgroups,
        scores=matching.scores,
        score_columns=score_columns,
        also_at=shared.model.further_risks(x, has_risk),
        explanation=explain_table(shared, x, patients)
        if matching.explain and not questions
        else None,
    )


def _risks_and_ranges(
    shared: SharedModel, x: np.ndarray, has_risk: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Risks and their ranges, NaN in rows that can have none. Raises `InputError` if none can."""
    risks = np.full((len(x), len(shared.model.classes)), np.nan)
    ranges = np.full((len(x), 2), np.nan)
    risks[has_risk] = scored(shared, x[has_risk] if has_risk.any() else x)
    ranges[has_risk] = risk_ranges(shared, x[has_risk])
    return risks, ranges


def _limits(
    shared: SharedModel, x: np.ndarray, has_risk: np.ndarray, ranges: np.ndarray
) -> np.ndarray | None:
    """The risks' limits, never narrower than a filled-in value's range. NaN with no risk."""
    if (found := risk_limits(shared.model, x[has_risk])) is None:
        return None
    limits = np.full((len(x), *found.shape[1:]), np.nan)
    limits[has_risk] = found
    low, high = limits[:, shared.positive].T
    limits[:, shared.positive] = np.column_stack(
        [np.fmin(low, ranges[:, 0]), np.fmax(high, ranges[:, 1])]
    )
    return limits


def _extra(shared: SharedModel, read: Replayed, name: str) -> Column:
    """A column that the model need not know. One that it does is cleaned as in its study."""
    own = read.plain.find(name)
    known = {column: known for known, column in read.found.items()}.get(own.name) if own else name
    if known in shared.ends:
        raise InputError(
            mark("“{column}” is part of the outcome. Choose another column."), column=name
        )
    return (read.table.find(known) if known else None) or read.own_column(name)


def _subgroup(shared: SharedModel, read: Replayed, name: str) -> Column:
    if folded(name) in naming_columns(read.plain, read.found.get(shared.group or "")):
        raise InputError(
            mark("“{column}” may identify patients, so it cannot make subgroups."), column=name
        )
    return _extra(shared, read, name)


def _score_column(shared: SharedModel, read: Replayed, name: str) -> Column:
    column = _extra(shared, read, name)
    if column.kind != "number" or np.isnan(column.values).all():
        raise InputError(
            mark("“{column}” holds no numbers, so it cannot be an existing score."), column=name
        )
    return column


def apply_in_worker(
    _: object,
    shared: SharedModel,
    sheet: Sheet,
    matching: Matching,
    training: Result | None,
    recipe: Recipe = _AUTOMATIC,
) -> AppliedRisks | tuple[str, ...]:
    """Runs `apply_model`. An outcome coded otherwise gives its values, for the user to match."""
    try:
        return apply_model(shared, sheet, matching, training, recipe)
    except UnknownClasses as error:
        if len(error.labels) > MAX_CLASSES or shared.outcome in matching.levels:
            raise InputError(error.args[0], **error.values) from None
        return error.labels


def scored(shared: SharedModel, x: np.ndarray) -> np.ndarray:
    """Risks (rows × classes) for `x` (rows × predictors). Refuses values that give none."""
    with np.errstate(all="ignore"):
        risks = shared.model.risks(x)
    if (bad := checks.unworkable(shared, x).sum(axis=0)).any() or not np.isfinite(risks).all():
        raise InputError(
            mark(
                "The model cannot work with the values of {columns}: it cannot take the logarithm "
                "of 0, or numbers so large. Check them and their units."
            ),
            columns=quoted_list(
                shared.model.predictors[at].name for at in shared.used if bad[at] or not bad.any()
            ),
        )
    return risks


def _design_findings(
    shared: SharedModel, table: Table, observed: Observed, patients: np.ndarray, group: str | None
) -> Iterator[Finding]:
    yield from shared.caveats
    if shared.balanced:
        yield about_setup.BALANCED_RISKS.found()
    known = observed.classes >= 0
    if len(np.unique(patients[known])) < FEWEST_PATIENTS:
        if known.any():
            yield about_applying.TOO_FEW_OUTCOMES.found(details={"wanted": FEWEST_PATIENTS})
        return
    outcome, patients = Outcomes(observed.classes[known], observed.follow_up), patients[known]
    classes = shared.model.classes
    counts = [len(np.unique(patients[outcome.strata == at])) for at in range(len(classes))]
    rarest = int(np.argmin(counts))
    if not counts[rarest]:
        absent = [label for label, count in zip(classes, counts, strict=True) if not count]
        yield about_applying.ABSENT_CLASS.found((shared.outcome,), {"levels": absent})
    elif counts[rarest] < ENOUGH_EVENTS:
        details = {"patients": counts[rarest], "name": classes[rarest], "wanted": ENOUGH_EVENTS}
        yield about_setup.FEW_EVENTS.found(details=details)
    if shared.group and not table.find(shared.group):
        yield about_applying.NO_PATIENT_COLUMN.found((shared.group,))
    elif not group and (repeated := grouping_columns(table)):
        yield about_setup.REPEATED_PATIENTS.found((repeated[0],), severity="warning")


def _identifiers(shared: SharedModel, table: Table) -> Iterator[Finding]:
    known = (shared.outcome, shared.group)
    if names := tuple(column.name for column in identifiers(table) if column.name not in known):
        yield about_setup.IDENTIFIER.found(names)


def _reading(shared: SharedModel, table: Table) -> Iterator[Finding]:
    """How the file was read, as far as it concerns the model's columns."""
    read = set(map(folded, shared.kinds))
    roles = Roles(shared.outcome, shared.detected, tuple(shared.kinds))
    for finding in reading_findings(table, Plan(roles, (ClassifierSpec(shared.model.key),))):
        if not finding.columns or read & set(map(folded, finding.columns)):
            # The model settles each column's kind and categories, and says which it does not know.
            settled = finding.is_question and finding.definition in _SETTLED_BY_THE_MODEL
            yield replace(finding, severity="note") if settled else finding


def _codes(table: Table, group: str | None) -> Column | None:
    if group:
        return table.column(group)
    return next(iter(identifiers(table)), None)
