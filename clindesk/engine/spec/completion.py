"""Checks a plan against its table, and spells out every default."""

import math
from dataclasses import replace

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.metrics.registry import selectable_metrics
from clindesk.engine.metrics.thresholds import proposed
from clindesk.engine.models.parameters import Parameter, Value
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.engine.spec.scores import complete_score
from clindesk.engine.spec.search import searchable
from clindesk.engine.spec.shortening import complete_options
from clindesk.tables.table import Table
from clindesk.text import InputError, listing, mark, tr
from clindesk.text.ranges import check_range

MAX_SEED = 2**31 - 1
MAX_SHUFFLES = 100_000
MAX_CANDIDATES = 1_000


def complete_plan(plan: Plan, table: Table, dataset: Dataset) -> Plan:
    """The plan with nothing left to defaults, so that it reads the same in any release."""
    _check_numbers(plan)
    offered = selectable_metrics(timed=dataset.target.is_timed)
    for metric in (plan.metric, plan.tune_by):
        if metric not in offered:
            raise InputError(
                mark("Classifiers cannot be ranked by “{name}”. Choose among {names}."),
                name=metric,
                names=listing(offered, most=20),
            )
    for spec in plan.classifiers:
        if spec.key not in CLASSIFIERS:
            raise InputError(
                mark("There is no classifier “{name}”. Choose among {names}."),
                name=spec.key,
                names=listing(CLASSIFIERS, most=20),
            )
        if reason := CLASSIFIERS[spec.key].objection(dataset.target.is_timed):
            raise InputError(
                mark("{classifier} cannot be used here. {reason} Leave it out."),
                classifier=tr(CLASSIFIERS[spec.key].name),
                reason=reason,
            )
    if not (plan.classifiers or plan.markers_only):
        raise InputError(mark("Nothing is chosen. Tick a classifier, or add a test or marker."))
    learns_from_times = (CLASSIFIERS[s.key].traits.learns_from_times for s in plan.classifiers)
    if dataset.target.also_at and not any(learns_from_times):
        raise InputError(
            mark("Further horizons come from Cox regression. Include it, or leave them out.")
        )
    classifiers = {spec.key: _spec(spec, plan, dataset) for spec in plan.classifiers}
    existing_scores = {
        existing.key: existing
        for existing in (complete_score(m, table, dataset) for m in plan.roles.existing_scores)
    }
    roles = replace(
        plan.roles,
        positive=dataset.target.detected,
        timing=dataset.target.timing,
        predictors=tuple(predictor.name for predictor in dataset.predictors),
        existing_scores=tuple(existing_scores.values()),
    )
    plan = replace(plan, options=complete_options(plan, dataset))
    ordered = tuple(classifiers[key] for key in CLASSIFIERS if key in classifiers)
    margin = plan.usual_margin if plan.margin is None else plan.margin
    if plan.propose_threshold and not dataset.target.is_multiclass:
        plan = replace(plan, threshold=proposed(dataset.target.prevalence))
    return replace(plan, propose_threshold=False, roles=roles, classifiers=ordered, margin=margin)


def feature_count(plan: Plan, dataset: Dataset) -> int:
    """About how many features reach a classifier."""
    features = dataset.features
    if plan.options.select:
        kept = min(1, plan.options.select / len(dataset.predictors))
        features = math.ceil(features * kept)
    return min(features, plan.options.pca or features)


def _check_numbers(plan: Plan) -> None:
    validation = plan.validation
    validation.scheme.check()
    check_range(tr("Inner folds"), validation.inner_folds, 2, 10)
    check_range(tr("Seed"), validation.seed, 0, MAX_SEED)
    check_range(tr("Predictors kept"), plan.options.select, 1, 100_000)
    check_range(tr("PCA components"), plan.options.pca, 1, 100_000)
    check_range(tr("Random draws"), plan.draws, 2, MAX_CANDIDATES)
    check_range(tr("Risk threshold"), plan.threshold, 0, 1)
    check_range(tr("Expected AUC"), plan.expected_auc, 0.55, 0.99)
    check_range(tr("Margin"), plan.margin, 0, 1)
    check_range(tr("Shuffles"), plan.permutations, 0, MAX_SHUFFLES)


def _spec(spec: ClassifierSpec, plan: Plan, dataset: Dataset) -> ClassifierSpec:
    classifier = CLASSIFIERS[spec.key]
    space = spec.space
    if not plan.tunes(spec.key):
        space = {}
    elif space is None:
        usual = classifier.space(feature_count(plan, dataset))
        space = {name: values for name, values in usual.items() if name not in spec.settings}
    space = {name: values for name, values in space.items() if values}
    for name, values in [*((n, (v,)) for n, v in spec.settings.items()), *space.items()]:
        for value in values:
            check_value(parameter_named(spec.key, name), value)
    if plan.search_used.grid:
        count = math.prod(len(values) for values in space.values())
        check_range(tr("Candidates in the grid"), count, 1, MAX_CANDIDATES)
    return ClassifierSpec(spec.key, {**classifier.defaults(), **spec.settings}, space)


def parameter_named(key: str, name: str) -> Parameter:
    """Raises `InputError` if the classifier has no such setting."""
    parameters = searchable(key)
    if name not in parameters:
        raise InputError(
            mark("{classifier} has no setting “{name}”. Choose among {names}."),
            classifier=tr(CLASSIFIERS[key].name),
            name=name,
            names=listing(parameters, most=20),
        )
    return parameters[name]


def check_value(parameter: Parameter, value: Value) -> None:
    if value in parameter.named:
        return
    if parameter.kind == "choice":
        raise InputError(
            mark("{name} cannot be “{value}”. Choose among {names}."),
            name=parameter.name,
            value=value,
            names=listing(map(str, parameter.named)),
        )
    if parameter.kind == "integer" and not isinstance(value, int):
        raise InputError(
            mark("{name} must be a whole number, not “{value}”."), name=parameter.name, value=value
        )
    if not isinstance(value, int | float):
        raise InputError(
            mark("{name} must be a number, not “{value}”."), name=parameter.name, value=value
        )
    check_range(parameter.name, value, parameter.low, parameter.high)


def read_value(parameter: Parameter, text: str) -> Value:
    """A typed setting. What makes no sense stays text, for `check_value` to refuse."""
    text = text.strip()
    for value, label in parameter.named.items():
        if text.casefold() in (str(value).casefold(), tr(label).casefold()):
            return value
    try:
        # "(16,)" is how scikit-learn writes a single hidden layer.
        number = float(text.strip("()[]").rstrip(",").replace(",", "."))
    except ValueError:
        return text
    return int(number) if parameter.kind == "integer" and number.is_integer() else number
