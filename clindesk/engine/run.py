"""From a table and a plan to a result."""

import datetime
import hashlib
import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from clindesk import __version__
from clindesk.engine.analyses.permutation.run import (
    add_default_test,
    add_permutation,
    default_test_cost,
    likely_pick,
    procedure_test_cost,
)
from clindesk.engine.analyses.sizes import add_size_curves, size_curve, size_curve_cost, size_tasks
from clindesk.engine.checks.before import check_before
from clindesk.engine.fitting.cost import Cost, check_reach, fold_cost, needs_inner
from clindesk.engine.fitting.evaluation import Evaluation, assemble, evaluate_fit, inner_risks
from clindesk.engine.fitting.existing_scores import check_tested, score_risks
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.fitting.nested_choice import select
from clindesk.engine.fitting.short.shortener import full_regression
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.validation import draw_splits
from clindesk.engine.results.permutation import is_regression
from clindesk.engine.results.result import Result
from clindesk.engine.spec.completion import complete_plan
from clindesk.engine.spec.plan import BEST_OF_ALL, PERMUTATION, SELECTION, Plan
from clindesk.engine.spec.scores import planned_dataset, without_fitting
from clindesk.engine.spec.search import candidates
from clindesk.jobs.job import Job, TaskFailed, checked, failure_cause
from clindesk.jobs.pool import Task
from clindesk.jobs.worker import Failure
from clindesk.tables.table import Table
from clindesk.text import InputError, mark

_WAIT_WITH_A_SEARCH = 4  # times as long


@cache
def versions() -> dict[str, str]:
    """The versions of the program and of the libraries that affect a result."""
    from importlib.metadata import version

    libraries = {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "numba")}
    return {"ClinDesk": __version__, "Python": platform.python_version(), **libraries}


def set_up(table: Table, plan: Plan) -> Fitter:
    """All that is known before any fit. Raises `InputError` if the plan cannot run."""
    plan = without_fitting(plan, table) if plan.markers_only else plan
    dataset = planned_dataset(table, plan)
    plan = complete_plan(plan, table, dataset)
    plan.validation.scheme.check_against(dataset)
    fitter = Fitter(dataset, plan, draw_splits(dataset, plan.validation))
    for existing in plan.roles.existing_scores if plan.classifiers else ():
        check_tested(table, dataset, fitter.splits, existing)
    check_reach(fitter)
    return fitter


def default_test_fits(fitter: Fitter, within: float, pick: str | None = None) -> bool:
    """Whether a run goes on to the default permutation test, given so many seconds of one core.

    A regression always does. Any other pick goes by the estimate for a typical machine, so a plan
    does the same on every computer.
    """
    within *= _WAIT_WITH_A_SEARCH if fitter.plan.search.tunes else 1
    if within <= 0 or not fitter.plan.classifiers or fitter.plan.permutations:
        return False
    pick = pick or likely_pick(fitter)
    return is_regression(fitter.plan, pick) or default_test_cost(fitter, pick).seconds <= within


def plan_cost(fitter: Fitter, earlier: Sequence[Result] = (), test_within: float = 0) -> Cost:
    """The work of a run, less what earlier results spare it."""
    plan, reused = fitter.plan, _reusable(_fingerprints(fitter), earlier)
    cost = Cost()
    for spec in plan.classifiers:
        inner = needs_inner(fitter, spec.key)
        if spec.key not in reused or (inner and not reused[spec.key].inner):
            cost += fold_cost(fitter, spec.key, inner) * _fit_count(fitter)
        if spec.key not in reused:
            cost += size_curve_cost(fitter, spec.key)
    if plan.permutations:
        keys = [spec.key for spec in plan.classifiers]
        cost += procedure_test_cost(fitter, keys, plan.permutations, plan.metric)
    if default_test_fits(fitter, test_within) and not _tested_twin(fitter, earlier):
        cost += default_test_cost(fitter, likely_pick(fitter))
    return cost


def longest_test_cost(fitter: Fitter, within: float) -> Cost:
    """What the default test adds to `plan_cost` should the pick turn out to be no regression."""
    others = [s.key for s in fitter.plan.classifiers if not is_regression(fitter.plan, s.key)]
    is_open = 0 < len(others) < len(fitter.plan.classifiers)
    if not (is_open and default_test_fits(fitter, within, others[0])):
        return Cost()
    longest, usual = (default_test_cost(fitter, key) for key in (others[0], likely_pick(fitter)))
    return Cost(longest.fits, max(longest.seconds - usual.seconds, 0))


def run(
    table: Table, plan: Plan, job: Job, earlier: Iterable[Result] = (), test_within: float = 0
) -> Result:
    """Runs the plan. A classifier with an earlier result's settings, rows and folds is reused.

    See `default_test_fits` for `test_within`.
    """
    earlier = tuple(earlier)
    fitter = set_up(table, plan)
    dataset, plan, splits = fitter.dataset, fitter.plan, fitter.splits
    if job.on_progress:
        job.expect(plan_cost(fitter, earlier, test_within).seconds)
    result = Result(
        table=table,
        plan=plan,
        splits=splits,
        findings=check_before(table, dataset, plan, splits),
        versions=versions(),
        date=datetime.date.today().isoformat(),
        scores_unfitted=True,
    )
    if plan.markers_only:
        return result
    risks = {s.key: score_risks(table, dataset, splits, s) for s in plan.roles.existing_scores}
    result = _evaluate(replace(result, score_risks=risks), fitter, job, earlier)
    if not result.evaluations:
        cause = failure_cause(next(iter(result.failures.values())))
        raise InputError(mark("No classifier could be fitted. {cause}"), cause=cause)
    if len(result.evaluations) > 1:
        result = replace(result, selection=select(fitter, result.evaluations, result.pick))
    result = add_size_curves(result, job, earlier)
    tested = plan.permutations or default_test_fits(fitter, test_within, result.pick)
    twin = None if plan.permutations else _tested_twin(fitter, earlier)
    if tested and twin and twin.pick == result.pick:
        return replace(result, permutations={BEST_OF_ALL: twin.permutations[BEST_OF_ALL]})
    return _test_against_chance(result, job) if tested else result


def _tested_twin(fitter: Fitter, earlier: Iterable[Result]) -> Result | None:
    """An earlier result with the very same fits, whose default test is done."""
    wanted = _fingerprints(fitter)
    for result in earlier:
        fitted = {key: evaluation.fingerprint for key, evaluation in result.evaluations.items()}
        if fitted == wanted and BEST_OF_ALL in result.permutations:
            return result
    return None


def _test_against_chance(result: Result, job: Job) -> Result:
    if job.on_partial:
        job.on_partial(result)
    plan = result.plan
    key = SELECTION if result.selection else result.pick
    try:
        if not plan.permutations:
            return add_default_test(result, job)
        return add_permutation(result, key, plan.permutations, plan.metric, plan.threshold, job)
    except TaskFailed as error:  # the comparison itself still stands
        return replace(result, failures={**result.failures, PERMUTATION: error.failure})


def _evaluate(result: Result, fitter: Fitter, job: Job, earlier: Iterable[Result]) -> Result:
    fingerprints = _fingerprints(fitter)
    reused = _reusable(fingerprints, earlier)
    done: dict[str, Evaluation] = {}
    failures: dict[str, Failure] = {}
    fits: dict[str, dict[int, Any]] = {key: {} for key in fingerprints}
    tasks: list[Task] = []
    for key in fingerprints:
        if key in reused and (reused[key].inner or not needs_inner(fitter, key)):
            done[key] = reused[key]
        else:
            tasks += _tasks(fitter, key, only_inner=key in reused)
    tasks.sort(key=lambda task: task.seconds)  # quick classifiers show first
    # A short model with nothing to tune gets its size curve while its folds are in the caches.
    sizing = {
        key: size_tasks(fitter, key, options[0])
        for key in fingerprints
        if CLASSIFIERS[key].traits.shortens
        and key not in reused
        and len(options := candidates(fitter.plan, key)) == 1
    }
    sized: dict[Task, Any] = {task: None for own in sizing.values() for task in own}
    first = next((at for at, task in enumerate(tasks) if task.bundle is not None), 0)
    tasks[first:first] = sized

    def so_far() -> Result:
        evaluations = {key: done[key] for key in fingerprints if key in done}
        failed = {key: failures[key] for key in fingerprints if key in failures}
        return replace(result, evaluations=evaluations, failures=failed)

    count = _fit_count(fitter)
    with job.answers(fitter, tasks, dropped=failures) as answers:
        for task, answer in answers:
            key = task.key
            if task in sized:
                sized[task] = answer
                continue
            if isinstance(answer, Failure):
                failures.setdefault(key, answer)
                continue
            fits[key][task.arguments[1]] = answer
            if len(fits[key]) < count:
                continue
            ordered = [fits[key][number] for number in range(count)]
            if key in reused:
                done[key] = replace(reused[key], inner=tuple(ordered))
            else:
                done[key] = assemble(fitter, key, fingerprints[key], ordered)
            if job.on_partial and len(done) + len(failures) < len(fingerprints):
                job.on_partial(so_far())
    curves = (
        size_curve(fitter, done[key], [checked(sized[task]) for task in own])
        for key, own in sizing.items()
        if key in done
    )
    return replace(so_far(), size_curves=tuple(curves))


def _fit_count(fitter: Fitter) -> int:
    return fitter.splits.repeats * fitter.splits.count + 1


def _tasks(fitter: Fitter, key: str, only_inner: bool) -> list[Task]:
    inner = needs_inner(fitter, key)
    seconds = fold_cost(fitter, key, inner).seconds
    numbers = reversed(range(_fit_count(fitter)))  # the final model takes longest
    # Short models start from the full regression, so one worker fits them all to a fold.
    shortening = [s.key for s in fitter.plan.classifiers if CLASSIFIERS[s.key].traits.shortens]
    shares = shortening and key in (*shortening, full_regression(fitter.dataset)[0])
    work, more = (inner_risks, ()) if only_inner else (evaluate_fit, (inner,))
    return [Task(work, (key, at, *more), key, seconds, at if shares else None) for at in numbers]


def _fingerprints(fitter: Fitter) -> dict[str, str]:
    dataset, plan, splits = fitter.dataset, fitter.plan, fitter.splits
    common = hashlib.sha256()
    for array in (dataset.x, dataset.patients, splits.folds, splits.blocks):
        common.update(array.tobytes())
    common.update(dataset.target.fingerprint)
    labels = (dataset.predictors, dataset.target.classes, dataset.grouped)
    fitting = (plan.options.balance, plan.validation.seed, splits.inner_folds, versions())
    common.update(repr((labels, fitting)).encode())
    if dataset.missing.flags or dataset.missing.regresses:
        common.update(dataset.missing.key.encode())
    fingerprints = {}
    for spec in plan.classifiers:
        tried = candidates(plan, spec.key)
        judged = (plan.search.key, plan.tune_by, plan.threshold)
        own = common.copy()
        own.update(repr((spec.key, tried, judged if len(tried) > 1 else None)).encode())
        if plan.options.select_as_short or CLASSIFIERS[spec.key].traits.shortens:
            own.update(repr(plan.options).encode())
        fingerprints[spec.key] = own.hexdigest()
    return fingerprints


def _reusable(fingerprints: Mapping[str, str], earlier: Iterable[Result]) -> dict[str, Evaluation]:
    return {
        key: evaluation
        for result in earlier
        for key, evaluation in result.evaluations.items()
        if evaluation.fingerprint == fingerprints.get(key)
    }
