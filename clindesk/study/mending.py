"""Mends what the data settle, for the window and the command line alike, and undoes it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from clindesk.engine.checks.before import check_before, rare_outcome
from clindesk.engine.checks.mendable import mendable_findings, repeated_patients, unclear_outcomes
from clindesk.engine.checks.reading import reading_findings
from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.run import set_up
from clindesk.engine.spec.plan import Plan
from clindesk.findings import Finding
from clindesk.findings.about_setup import RARE_OUTCOME, UNKNOWN_OUTCOME
from clindesk.findings.questions import is_waived, stop_for_questions
from clindesk.findings.remedies import AddStep, Compete, GroupBy, KeepCopiesTogether, Remedy
from clindesk.study.dated_outcome import dates_in
from clindesk.study.mend_counts import recounted
from clindesk.study.study import Study
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe, step_for
from clindesk.text import InputError

_MOST_ROUNDS = 4  # one mend may bring another to light, as emptying 999 does 99


def ready_to_run(study: Study, also: Sequence[Finding] = ()) -> Study:
    """The study with its mends. Raises `Unanswered` if a question is open, here or `also`."""
    study = mended(study)
    table, plan = study.table, study.plan
    assert plan is not None
    try:
        fitter = set_up(table, plan)
    except InputError:  # which an answer may put right
        stop_for_questions(reading_findings(table, plan), plan.as_is)
        raise
    found = check_before(table, fitter.dataset, fitter.plan, fitter.splits)
    stop_for_questions([*found, *also], plan.as_is)
    return study


def mended(study: Study, proposed: bool = False) -> Study:
    """The study with every mend that is not waived, or this very study if it needs none.

    With `proposed`, roles that the window's proposal already has count as mends too.
    """
    if study.plan is None:
        return study
    new, reverted = _without_lapsed(study)
    new = _with_plan(new, mended=recounted(new))
    for _ in range(_MOST_ROUNDS):
        assert new.plan is not None
        found = _unwaived(new.plan, mendable_findings(new.table, new.plan.roles))
        if not found:
            break
        built = new.recipe
        for finding in found:
            # A mend that the user took back by hand must not return.
            new = undone(new, finding) if finding.mend in reverted else _with_mend(new, finding)
        new = _rebuilt(new, built)
    assert new.plan is not None
    adopted = _unwaived(new.plan, _in_proposal(new)) if proposed else []
    new = _with_threshold(_with_plan(new, mended=_joined(new.plan.mended, adopted)))
    return study if (new.recipe, new.plan) == (study.recipe, study.plan) else new


def undone(study: Study, finding: Finding) -> Study:
    """The study without that mend, which is then waived. Its table is not built again."""
    assert study.plan is not None
    kept = tuple(each for each in study.plan.mended if each.mend != finding.mend)
    as_is = tuple(dict.fromkeys((*study.plan.as_is, *finding.waivers)))
    return _with_plan(_switched(study, finding.mend, on=False), mended=kept, as_is=as_is)


def _unwaived(plan: Plan, findings: Iterator[Finding]) -> list[Finding]:
    return [each for each in findings if each.mend and not is_waived(each, plan.as_is)]


def _joined(old: tuple[Finding, ...], new: list[Finding]) -> tuple[Finding, ...]:
    return (*old, *(each for each in new if each.mend not in [known.mend for known in old]))


def _with_plan(study: Study, **changes: object) -> Study:
    assert study.plan is not None
    return replace(study, plan=replace(study.plan, **changes))  # type: ignore[arg-type]


def _with_mend(study: Study, finding: Finding) -> Study:
    assert study.plan is not None
    if isinstance(finding.mend, GroupBy) and study.plan.roles.group:  # a code, and also a name
        return study
    records = _joined(study.plan.mended, [finding])
    return _with_plan(_switched(study, finding.mend, on=True), mended=records)


def _switched(study: Study, mend: Remedy | None, on: bool) -> Study:
    """The study with the mend in force, or not. Nothing else in the set-up is proposed afresh."""
    assert study.plan is not None
    roles, steps = study.plan.roles, study.recipe.steps
    match mend:
        case AddStep():
            step = step_for(mend)
            if on != (step in steps):
                steps = (*steps, step) if on else tuple(each for each in steps if each != step)
            return replace(study, recipe=replace(study.recipe, steps=steps))
        case GroupBy(column=column):
            others = tuple(name for name in roles.predictors if name != column)
            roles = replace(roles, group=column if on else None, predictors=others)
        case KeepCopiesTogether():
            roles = replace(roles, copies_together=on)
        case Compete(levels=levels):
            if roles.timing:
                others = tuple(each for each in roles.timing.competing if each not in levels)
                competing = tuple(sorted({*others, *levels})) if on else others
                roles = replace(roles, timing=replace(roles.timing, competing=competing))
        case _:
            return _with_plan(study, propose_threshold=on)
    return _with_plan(study, roles=roles)


def _is_in_force(study: Study, finding: Finding) -> bool:
    assert study.plan is not None
    if isinstance(mend := finding.mend, Compete):
        timing = study.plan.roles.timing
        return bool(timing and set(mend.levels) <= set(timing.competing))
    again = _switched(study, mend, on=True)
    return (again.recipe, again.plan) == (study.recipe, study.plan)


def _without_lapsed(study: Study) -> tuple[Study, list[Remedy | None]]:
    """The study without the records of mends that are not in force, and those mends."""
    assert study.plan is not None
    new, kept, reverted = study, [], []
    for finding in study.plan.mended:
        if (
            finding.definition is UNKNOWN_OUTCOME
            and study.plan.roles.outcome not in finding.columns
        ):
            new = _switched(new, finding.mend, on=False)  # in a predictor it may be a category
        elif _is_in_force(study, finding):
            kept.append(finding)
        else:
            reverted.append(finding.mend)
    return _rebuilt(_with_plan(new, mended=tuple(kept)), study.recipe), reverted


def _rebuilt(study: Study, built: Recipe) -> Study:
    """The study with the table of its recipe. `built` is the one that made its present table."""
    if study.recipe == built:
        return study
    table = build_table(study.sheet, study.recipe).sharing_columns_with(study.table)
    return replace(study, table=table)


def _in_proposal(study: Study) -> Iterator[Finding]:
    assert study.plan is not None
    roles = study.plan.roles
    bare = replace(roles, group=None)
    if roles.timing and not dates_in(study.recipe):  # with dates, the user said what competes
        bare = replace(bare, timing=replace(roles.timing, competing=()))
    for finding in (*repeated_patients(study.table, bare), *unclear_outcomes(study.table, bare)):
        if finding.mend and _is_in_force(study, finding):
            yield finding


def _with_threshold(study: Study) -> Study:
    """The study with a record that `complete_plan` will propose a threshold, unless waived."""
    plan = study.plan
    assert plan is not None
    if not plan.propose_threshold:
        return study
    others = tuple(each for each in plan.mended if each.definition is not RARE_OUTCOME)
    if plan.markers_only:  # which have no risks
        return _with_plan(study, mended=others)
    if is_waived(RARE_OUTCOME.found(), plan.as_is):
        return _with_plan(study, propose_threshold=False)
    try:
        found = rare_outcome(build_dataset(study.table, plan.roles))
    except InputError:
        return study
    return _with_plan(study, mended=(*others, *found))
