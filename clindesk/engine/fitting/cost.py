"""How many fits and how much time a plan takes, and whether it is within reach."""

from collections.abc import Sequence
from dataclasses import dataclass

from clindesk.engine.features.shapes import most_bends
from clindesk.engine.fitting.fitter import Fitter, own_settings
from clindesk.engine.fitting.short.shortener import full_regression
from clindesk.engine.models.parameters import AUTO, SHAPES, Settings
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.models.short import Short
from clindesk.engine.resampling.scheme import MAX_LEAVE_ONE_OUT
from clindesk.engine.spec.completion import feature_count
from clindesk.engine.spec.search import candidates, rounds
from clindesk.text import InputError, mark, tr

MAX_FEATURE_CELLS = 50_000_000
_MAX_KEPT_BYTES = 1 << 30
_CACHED_CELLS, _OUT_OF_CACHE = 1_000_000, 0.6  # a table this large is so much slower, cell for cell


@dataclass(frozen=True)
class Cost:
    """The estimated size of a job."""

    fits: int = 0
    seconds: float = 0.0  # on one core

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.fits + other.fits, self.seconds + other.seconds)

    def __mul__(self, times: int) -> "Cost":
        return Cost(self.fits * times, self.seconds * times)


def fold_cost(fitter: Fitter, key: str, inner: bool, vectors: int = 1) -> Cost:
    """The cost of one outer fold, with its inner folds if wanted or if a search needs them."""
    count, folds = len(candidates(fitter.plan, key)), fitter.splits.inner_folds
    schedule = rounds(fitter.plan, count)
    batches, batch = (vectors, 1) if len(schedule) > 1 else (1, vectors)
    cost = candidates_cost(fitter, key, batch, 1)
    if inner or count > 1:
        for alive, share in schedule:
            cost += candidates_cost(fitter, key, batch, alive, share * (1 - 1 / folds)) * folds
    cells = len(fitter.dataset) * fitter.dataset.features
    seconds = cost.seconds * batches * (1 + _OUT_OF_CACHE * min(1, cells / _CACHED_CELLS))
    if (terms := _shaped_terms(fitter, key)) and not _starts_from_anothers(fitter, key):
        sets = 1 + folds * (inner or count > 1)  # they are made once for each training set
        seconds += sets * (8e-4 + terms * (1e-5 + 7e-8 * len(fitter.dataset)))
    return Cost(cost.fits * batches, seconds)


def censoring_cost(fitter: Fitter) -> Cost:
    """The cost of one outcome vector's censoring weights in one fold, for all the classifiers."""
    dataset = fitter.dataset
    if dataset.target.outcomes.is_known.all():
        return Cost()
    return Cost(0, 1.4e-3 + len(dataset) * (6e-7 + 2e-8 * dataset.features))


def _starts_from_anothers(fitter: Fitter, key: str) -> bool:
    """Whether it is a short model whose full regression the plan fits anyway."""
    keys = (spec.key for spec in fitter.plan.classifiers)
    return CLASSIFIERS[key].traits.shortens and full_regression(fitter.dataset)[0] in keys


def _shaped_terms(fitter: Fitter, key: str) -> int:
    """The most terms among which that classifier chooses shapes; 0 if it chooses none."""
    shaped = (
        one.get(SHAPES.name) == AUTO and not one["pca"] for one in candidates(fitter.plan, key)
    )
    if CLASSIFIERS[key].traits.shortens or any(shaped):
        return fitter.dataset.features + most_bends(fitter.dataset.predictors)
    return 0


def candidates_cost(
    fitter: Fitter,
    key: str,
    vectors: int,
    count: int | None = None,
    share: float = 1,
    among: Sequence[Settings] = (),
) -> Cost:
    """The cost of `count` candidates, or all, on a share of one outer fold's training rows."""
    dataset, splits, plan = fitter.dataset, fitter.splits, fitter.plan
    options = [own_settings(settings) for settings in among or candidates(plan, key)]
    features, classes = feature_count(plan, dataset), len(dataset.target.classes)
    rows, count = share * (len(dataset) - len(splits.tested) / splits.count), count or len(options)
    # Outcome vectors cannot share the work when each selects its own predictors, or its own rows.
    path, known = CLASSIFIERS[key].fast_path, float(dataset.target.outcomes.is_known.mean())
    own_rows = known < 1 and not (path and path.takes_censored_rows)
    batches, batch = (vectors, 1) if plan.options.select or own_rows else (1, vectors)
    rows *= known if own_rows else 1
    tried = options[:: max(1, len(options) // count)][:count]
    if count == 1:
        tried = [options[len(options) // 2]]
    rows = max(2, round(rows))
    fitting = CLASSIFIERS[key].seconds(rows, features, classes, tried, batch)
    full, settings = full_regression(dataset)
    whole = CLASSIFIERS[full].seconds(rows, dataset.features, classes, [settings], batch)
    if plan.options.select_as_short:  # the classifiers share each choice's full regression
        whole += Short().seconds(rows, dataset.features, classes, [{}], batch)
        fitting += whole / len(plan.classifiers)
    elif CLASSIFIERS[key].traits.shortens and (batch > 1 or not _starts_from_anothers(fitter, key)):
        fitting += whole
    handling = 2e-4 + batch * (3e-8 * rows * classes * count + 3e-4 * (known < 1))
    if batch == 1:
        handling += 1.5e-8 * rows * dataset.features
    return Cost(count * batch, fitting + handling) * batches


def needs_inner(fitter: Fitter, key: str) -> bool:
    calibrated = fitter.plan.balances(key) or not CLASSIFIERS[key].traits.gives_risks
    return len(fitter.plan.classifiers) > 1 or calibrated


def check_reach(fitter: Fitter) -> None:
    """Refuse at once what would take days or exhaust the memory, and name the alternative."""
    dataset, splits, plan = fitter.dataset, fitter.splits, fitter.plan
    terms = max([dataset.features, *(_shaped_terms(fitter, spec.key) for spec in plan.classifiers)])
    if len(dataset) * terms > MAX_FEATURE_CELLS:
        widest = max(dataset.predictors, key=lambda predictor: len(predictor.levels))
        raise InputError(
            mark(
                "With one column for each category, the predictors would not fit in memory. "
                "Leave out “{column}”, which has {count} categories, or merge them."
            ),
            column=widest.name,
            count=len(widest.levels),
        )
    for spec in plan.classifiers:
        most = CLASSIFIERS[spec.key].traits.max_rows
        if most is not None and len(dataset) > most:
            raise OutOfReach(
                mark(
                    "{classifier} is out of reach on {rows} rows (its limit is {most}). Leave it "
                    "out: the random forest also finds curved boundaries."
                ),
                spec.key,
                classifier=tr(CLASSIFIERS[spec.key].name),
                rows=len(dataset),
                most=most,
            )
    keeping = sum(needs_inner(fitter, e.key) or bool(e.space) for e in plan.classifiers)
    kept = 8 * keeping * splits.count * splits.repeats * len(dataset) * len(dataset.target.classes)
    if splits.count > MAX_LEAVE_ONE_OUT or kept > _MAX_KEPT_BYTES:
        raise OutOfReach(
            mark(
                "{folds} folds on {rows} rows are out of reach. Use stratified 10-fold "
                "cross-validation, or fewer repeats: on a table of this size it is as precise."
            ),
            None,
            folds=splits.count * splits.repeats,
            rows=len(dataset),
        )


class OutOfReach(InputError):
    """A run too long to try. `key` is the classifier to leave out, or None if it is the scheme."""

    def __init__(self, sentence: str, key: str | None, /, **values: object) -> None:
        super().__init__(sentence, **values)
        self.key = key
