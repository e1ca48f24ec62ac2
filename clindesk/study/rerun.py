"""Runs an updated study's set-up unattended, with the analyses that its latest run had."""

import math
from dataclasses import replace

from clindesk.engine.analyses.added_value import add_reduced
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.engine.run import run
from clindesk.engine.spec.plan import BEST_OF_ALL
from clindesk.jobs.job import Job
from clindesk.study.planning import TEST_WITHIN
from clindesk.study.study import Run, Study


def run_again(study: Study, job: Job) -> Study:
    """The study with one more run. The test against chance and the added value are repeated."""
    assert study.plan is not None
    last = study.runs[-1] if study.runs else None
    within: float = TEST_WITHIN
    if last:
        within = math.inf if BEST_OF_ALL in last.result.permutations else 0
    result = run(study.table, study.plan, job, [each.result for each in study.runs], within)
    new = Run(study.sheet, study.recipe, result)
    if last:
        new = new.after(last)
        new = replace(new, reporting=replace(new.reporting, focus=last.reporting.focus))
        if added := _marked_as_new(last.result, result):
            key = Assessment(result, new.reporting).classifier
            new = replace(new, result=add_reduced(result, key, added, job))
    return replace(study, runs=(*study.runs, new))


def _marked_as_new(old: Result, new: Result) -> list[str]:
    """The predictors marked as new, as far as they are still predictors and leave some other."""
    marked = [old.plan.roles.predictors[at] for at in old.reduced.left_out] if old.reduced else []
    kept = [name for name in marked if name in new.plan.roles.predictors]
    return kept if len(kept) < len(new.plan.roles.predictors) else []
