"""Whether the parts of an opened file fit together. A misfit raises, whatever the exception."""

from collections.abc import Iterable

import numpy as np

from clindesk.engine.applying.applied import AppliedRisks
from clindesk.engine.applying.cohort import QUANTILES, Cohort
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.fitting.evaluation import Evaluation
from clindesk.engine.fitting.model import Model
from clindesk.engine.resampling.splits import UNUSED
from clindesk.engine.results import diagnostics
from clindesk.engine.results.result import Result
from clindesk.engine.results.shapley.summary import Explanation
from clindesk.engine.spec.plan import BEST_OF_ALL, SELECTION, Plan
from clindesk.engine.spec.search import searchable
from clindesk.store.codec import Malformed, Unknown
from clindesk.study.applying import ModelStudy
from clindesk.study.study import Study
from clindesk.tables.sheet import Sheet
from clindesk.tables.table import Column, Table


def _require(holds: object, what: str) -> None:
    if not holds:
        raise Malformed(what)


def _positions(array: np.ndarray, shape: tuple[int, ...], low: int, stop: float) -> bool:
    return (
        array.shape == shape
        and array.dtype.kind in "iu"
        and bool(((array >= low) & (array < stop)).all())
    )


def _risks(array: np.ndarray, shape: tuple[int, ...]) -> bool:
    return array.shape == shape and bool((abs(array - 0.5) <= 0.5 + 1e-6).all())


def check_study(study: Study) -> None:
    for sheet in study.sheets:
        _check_sheet(sheet)
    for table in {study.table, *(run.result.table for run in study.runs)}:
        _check_table(table)
    if study.plan:
        _check_plan(study.plan)
    for run in study.runs:
        _check_result(run.result)
        _require(all(0 < unit < np.inf for unit in run.reporting.ratio_units.values()), "units")
        for applied in run.external:
            _check_applied(applied, run.result.evaluations[applied.key].final)


def check_shared(shared: SharedModel) -> None:
    _check_model(shared.model)
    _check_cohort(shared.cohort, shared.model)
    _require(0 <= shared.positive < len(shared.model.classes), "class to detect")
    _require("auc" in shared.estimates, "estimates")
    _require(all(each.totals.shape == (2,) for each in shared.recalibrations), "recalibrations")


def check_model_study(study: ModelStudy) -> None:
    check_shared(study.shared)
    for sheet in (study.other.sheet, *(step.sheet for step in study.other.layout.joins)):
        _check_sheet(sheet)
    _check_table(study.other.plain)


def _check_sheet(sheet: Sheet) -> None:
    rows = (len(sheet),)
    _require(_positions(sheet.row_numbers, rows, 1, np.inf), "row numbers")
    _require(_positions(sheet.row_widths, rows, 0, np.inf), "row widths")
    _require(len(sheet.column_names) in (0, len(sheet.columns)), "column names")
    for column in sheet.columns:
        entries = column.joined_texts.count("\0") + 1 + len(column.numbers)
        _require(column.numbers.ndim == 1 and _positions(column.codes, rows, 0, entries), "cells")


def _check_table(table: Table) -> None:
    for numbers in (table.file_rows, table.data_rows):
        _require(_positions(numbers, (len(table),), 1, np.inf), "row numbers")
    for column in table.columns:
        _check_column(column, len(table))


def _check_column(column: Column, rows: int) -> None:
    values = column.values
    _require(values.shape == (rows,) and values.dtype == np.float64, "column")
    if column.kind != "number":
        _require(not ((values < 0) | (values >= len(column.levels))).any(), "levels")
    _require(column.sides.shape in ((0,), (rows,)) and column.sides.dtype == np.int8, "limits")
    unreadable = (len(column.unreadable_texts),)
    _require(_positions(column.unreadable_rows, unreadable, 0, rows), "unreadable cells")


def _check_settings(key: str, *named: Iterable[str]) -> None:
    if not all(name in searchable(key) for names in named for name in names):
        raise Unknown("hyper-parameter")


def _check_plan(plan: Plan) -> None:
    for spec in plan.classifiers:
        _check_settings(spec.key, spec.settings, spec.space or ())


def _check_result(result: Result) -> None:
    _check_plan(result.plan)
    dataset, splits = result.dataset, result.splits
    rows, classes = len(dataset), len(dataset.target.classes)
    dealt = (splits.repeats, rows)
    _require(_positions(splits.folds, dealt, UNUSED, rows) and splits.inner_folds > 0, "folds")
    _require(_positions(splits.blocks, dealt, 0, np.inf), "blocks")
    _require(_positions(splits.priority, (rows,), 0, rows), "priority")
    _require(splits.patients is None or _positions(splits.patients, (rows,), 0, rows), "patients")
    _require(splits.quota is None or _positions(splits.quota, (classes,), 1, rows), "quota")
    tested = (splits.repeats, len(splits.tested))
    alone = result.plan.markers_only
    _require((result.evaluations or alone) and len(splits.tested), "nothing was tested")
    for key, evaluation in result.evaluations.items():
        final = evaluation.final
        _require(final.key == result.plan.spec(key).key, "classifier")
        _require(
            (final.predictors, final.classes) == (dataset.predictors, dataset.target.classes), "fit"
        )
        for risks in (evaluation.risks, *evaluation.also_at.values()):
            _require(_risks(risks, (*tested, classes)), "risks")
        _require({*evaluation.also_at} <= {*final.by_horizon}, "horizons")
        _check_evaluation(evaluation, result)
    scores = result.plan.roles.existing_scores
    _require(set(result.score_risks) == {each.key for each in scores if not alone}, "scores")
    for each in scores:
        levels = range(len(result.table.column(each.column).levels))
        placed = len({*each.order} & {*levels})
        _require(len(each.order) == placed >= bool(levels), "order of a score's categories")
    _require(all(_risks(each, (*tested, 2)) for each in result.score_risks.values()), "scores")
    if selection := result.selection:
        _require(len(selection.winners) == len(splits.positions()), "winners")
        _require({*selection.winners, selection.final} <= result.evaluations.keys(), "winners")
        _require(_risks(selection.risks, (*tested, classes)), "selection")
    for key, test in result.permutations.items():
        _require(key in (SELECTION, BEST_OF_ALL, *result.competitors), "permutation")
        _require(test.shuffled.ndim == 1, "permutation")
    if reduced := result.reduced:
        named = set(reduced.left_out) < set(range(len(dataset.predictors)))
        _require(reduced.key in result.evaluations and reduced.left_out and named, "reduced model")
        _require(_risks(reduced.risks, (*tested, classes)), "reduced model")
    for curve in result.size_curves:
        _require(curve.key in result.evaluations, "size curve")
        _require(_curve(curve.sizes, curve.sizes, curve.aucs), "size curve")
    for part in result.diagnostics:
        _require(part.key in result.evaluations and _fits(part, result), "diagnostic")


def _fits(part: diagnostics.Diagnostic, result: Result) -> bool:
    predictors = len(result.dataset.predictors)
    match part:
        case diagnostics.ValidationCurve():
            marked = max(part.best, *part.best_zone)
            return _curve(part.values, part.training, part.test) and marked < len(part.values)
        case diagnostics.LearningCurve():
            return _curve(part.patients, part.training, part.test) and part.gain.shape == (3,)
        case diagnostics.FoldsCurve():
            same = len(part.folds) == len(part.scores) == len(part.seconds)
            return same and part.scores.ndim == 2 and part.scores.shape == part.accuracy.shape
        case diagnostics.Importance():
            named = _positions(part.predictors, (len(part.drops),), 0, predictors)
            return named and part.drops.shape[1:] == (3,)
        case Explanation():
            return _positions(part.columns, part.mean_effects.shape, 0, predictors)
        case diagnostics.OutOfBag():
            return part.trees.shape == part.scores.shape
        case diagnostics.TreeStability():
            arrays = (part.sources, part.components, part.levels, part.thresholds)
            return len({array.shape for array in arrays}) == 1 and part.sources.ndim == 2


def _curve(x: np.ndarray, training: np.ndarray, test: np.ndarray) -> bool:
    return x.shape == training.shape and test.shape == (*x.shape, 3)


def _check_evaluation(evaluation: Evaluation, result: Result) -> None:
    splits, dataset = result.splits, result.dataset
    outer, candidates = len(splits.positions()), len(evaluation.candidates)
    _require(evaluation.training_auc.shape == (outer,), "training AUC")
    _require(_positions(evaluation.chosen, (outer + 1,), 0, candidates), "chosen")
    _require(evaluation.trace.ndim == 3 and len(evaluation.trace) == outer + 1, "trace")
    if evaluation.kept is not None:
        _require(evaluation.kept.shape == (outer, len(evaluation.final.predictors)), "kept")
    if evaluation.inner:
        folds = [splits.fold(*position, dataset.target.outcome) for position in splits.positions()]
        for fold, risks in zip([*folds, splits.whole()], evaluation.inner, strict=True):
            _require(risks.shape == (len(fold.train), len(dataset.target.classes)), "inner risks")
    _check_model(evaluation.final)


def _check_model(model: Model) -> None:
    _check_settings(model.key, model.settings)
    prepared, count = model.preparation, len(model.predictors)
    features = (len(prepared.source),)
    _require(prepared.fill.shape == (count,), "fill")
    _require(_positions(prepared.source, features, 0, count), "sources")
    for term in prepared.terms:
        term.label(model.predictors)  # raises if its category is not there
    _require(prepared.centre.shape == prepared.scale.shape == features, "scaling")
    _require(model.learnt == tuple(range(len(model.classes))), "classes")
    if background := model.background:
        _require(background.x.shape == (len(background.weights), count), "background")
    # Scoring one empty row passes through every array.
    with np.errstate(all="ignore"):
        each = [one.risks(np.full((1, count), np.nan)) for one in (model, *model.each_horizon)]
    _require(all(_risks(risks, (1, len(model.classes))) for risks in each), "scoring")
    if (spread := model.arrays.get("spread")) is not None:
        scores, weights = model.arrays["coef"].shape
        _require(spread.shape[1:] == (scores, weights + 1) and np.isfinite(spread).all(), "spread")


def _check_cohort(cohort: Cohort, model: Model) -> None:
    count = len(model.predictors)
    _require(len(cohort.class_counts) == len(model.classes) and cohort.rows > 0, "cohort")
    _require(cohort.present.shape == cohort.mean.shape == cohort.sd.shape == (count,), "cohort")
    _require(cohort.quantiles.shape == (count, len(QUANTILES)), "quantiles")
    levels = [len(each.levels) for each in model.predictors]
    _require(list(map(len, cohort.level_counts)) == levels, "level counts")


def _check_applied(applied: AppliedRisks, model: Model) -> None:
    rows, classes = len(applied), len(model.classes)
    for risks in (applied.risks, *applied.also_at.values()):
        _require(_risks(np.nan_to_num(risks), (rows, classes)), "external risks")
    _require(applied.ranges is None or applied.ranges.shape == (rows, 2), "external ranges")
    _require(applied.limits is None or applied.limits.shape == (rows, classes, 2), "intervals")
    _require(_positions(applied.outcome, (rows,), -1, classes), "external outcome")
    _require(np.isfinite(applied.risks[applied.outcome >= 0]).all(), "external risks")
    _require(_positions(applied.patients, (rows,), 0, rows), "external patients")
    for numbers in (applied.file_rows, applied.data_rows):
        _require(_positions(numbers, (rows,), 1, np.inf), "row numbers")
    for flag in applied.flags:
        _require(_positions(flag.rows, (len(flag.rows),), 0, rows), "flags")
    if follow_up := applied.follow_up:
        known = (int((applied.outcome >= 0).sum()),)
        _require(follow_up.time.shape == known and (follow_up.time >= 0).all(), "external times")
        _require(_positions(follow_up.status, known, 0, 3), "external statuses")
        if covariates := follow_up.covariates:
            _require(covariates.values.ndim == 2, "external predictors")
            places, count = np.asarray(follow_up.rows), len(covariates.values)
            _require(_positions(places, known, 0, count), "external predictors")
    for column in (*filter(None, [applied.codes]), *applied.subgroups, *applied.score_columns):
        _check_column(column, rows)
    _require(len(applied.scores) == len(applied.score_columns), "external scores")
    _check_cohort(applied.cohort, model)
