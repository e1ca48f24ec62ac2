"""The regressions that a run's reporting asks for, each fitted once."""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from clindesk.engine.data.dataset import Dataset, Predictor
from clindesk.engine.data.roles import Roles
from clindesk.engine.regression.ratios import RatioTable, ratio_table
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.result import Result
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Task
from clindesk.jobs.worker import report_progress
from clindesk.tables.table import Table


@dataclass(frozen=True)
class Regression:
    """All that decides a table of ratios, apart from the table of patients."""

    roles: Roles
    seed: int
    predictors: tuple[Predictor, ...]  # with their reference levels
    used: tuple[bool, ...]  # predictors
    subgroups: tuple[int, int] | None = None  # one predictor, and the one that it is split by

    def fit(self, dataset: Dataset, first: int = 0, count: int = 1) -> RatioTable:
        """The table of ratios. It reports progress as number `first` of a job's `count`."""
        x = np.where(self.used, dataset.x, np.nan)
        predictors = _split(self.predictors, *self.subgroups) if self.subgroups else self.predictors
        dataset = replace(dataset, x=x, predictors=predictors)
        return ratio_table(
            dataset, self.seed, lambda share: report_progress((first + share) / count)
        )


def _split(predictors: tuple[Predictor, ...], of: int, by: int) -> tuple[Predictor, ...]:
    """The predictors with that pair's interaction as the only one that the first has."""
    name = predictors[of].name
    split = [replace(p, modifiers=tuple(m for m in p.modifiers if m != name)) for p in predictors]
    split[of] = replace(split[of], modifiers=(predictors[by].name,))
    return tuple(split)


# By table, not by result: a run under way and each added analysis make new results.
_fitted: WeakKeyDictionary[Table, dict[Regression, RatioTable]] = WeakKeyDictionary()


class RatioAnalyses:
    """A result's tables of ratios. One that `work_out` has not made is fitted when it is read."""

    def __init__(self, result: Result, reporting: Reporting) -> None:
        self._result, self._reporting = result, reporting
        self.source = result.table
        self._known = _fitted.setdefault(result.table, {})
        kept = reporting.ratios_kept_by
        self.kept_by = kept if kept in self.selectors else None

    @property
    def selectors(self) -> list[str]:
        """The classifiers that kept only some of the predictors."""
        return [key for key, each in self._result.evaluations.items() if not each.final.kept.all()]

    @cached_property
    def _main(self) -> Regression:
        result, references = self._result, self._reporting.references
        predictors = tuple(
            one.against(references.get(one.name)) for one in result.dataset.predictors
        )
        used = [True] * len(predictors)
        if self.kept_by:
            used = result.evaluations[self.kept_by].final.kept.tolist()
        return Regression(result.plan.roles, result.plan.validation.seed, predictors, tuple(used))

    @cached_property
    def splits(self) -> list[tuple[int, int]]:
        """The predictor whose ratio is wanted by subgroup, with each one that makes subgroups."""
        main, of = self._main, self._reporting.ratio_of
        at = {one.name: at for at, one in enumerate(main.predictors) if main.used[at]}
        others = (name for name in self._reporting.ratio_by if name in at and name != of)
        return [(at[of], at[name]) for name in others] if of and of in at else []

    @property
    def pending(self) -> tuple[Regression, ...]:
        """The regressions that have still to be fitted."""
        wanted = (replace(self._main, subgroups=pair) for pair in (None, *self.splits))
        return tuple(each for each in wanted if each not in self._known)

    def work_out(self, job: Job) -> None:
        """Fit them in a worker, with progress. Cancelling ends it at once."""
        if pending := self.pending:
            (tables,) = job.gather(self._result.dataset, [Task(_fit_all, (pending,))])
            self._known.update(zip(pending, tables, strict=True))

    def _table(self, regression: Regression) -> RatioTable:
        if regression not in self._known:
            self._known[regression] = regression.fit(self._result.dataset)
        return self._known[regression]

    @property
    def table(self) -> RatioTable:
        table = self._table(self._main)
        lost = []
        for at, level in table.design.references.items():
            one = table.design.predictors[at]
            own = None if one.reference is None else one.levels[one.reference]
            wanted = self._reporting.references.get(one.name, own)
            if wanted not in (None, one.levels[level]) and at in table.design.source:
                lost.append(at)
        return replace(table, kept_by=self.kept_by, lost_references=tuple(lost))

    @property
    def subgroups(self) -> dict[tuple[int, int], RatioTable]:
        """By the predictor and the one that splits it: a regression in which those two interact."""
        return {pair: self._table(replace(self._main, subgroups=pair)) for pair in self.splits}


def _fit_all(dataset: Dataset, regressions: tuple[Regression, ...]) -> list[RatioTable]:
    return [each.fit(dataset, at, len(regressions)) for at, each in enumerate(regressions)]
