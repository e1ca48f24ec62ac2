"""The command line that repeats a run."""

from collections.abc import Iterator
from dataclasses import asdict, astuple

from clindesk.engine.checks.before import rare_outcome
from clindesk.engine.data.curves import USUAL_KNOTS
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.missing import MEDIAN
from clindesk.engine.data.personal import quoted_values
from clindesk.engine.data.proposals.roles import propose_predictors
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.metrics.thresholds import proposed
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.case_control import uncorrected
from clindesk.engine.results.diagnostics import diagnostics_of
from clindesk.engine.results.markers.marker import Marker
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.result import Result
from clindesk.engine.results.shapley.summary import Explanation
from clindesk.engine.spec.completion import feature_count
from clindesk.engine.spec.plan import BEST_OF_ALL, ClassifierSpec, Plan
from clindesk.findings.options import step_flags
from clindesk.findings.questions import is_waived, typed
from clindesk.report.markers.wording import typed_text
from clindesk.report.methods.joins import join_arguments
from clindesk.report.sections.ratios.terms import ratio_flags, takes_a_unit
from clindesk.study.dated_outcome import dates_in, is_as_dated
from clindesk.study.study import Run
from clindesk.tables.cleaning.dated_outcome import DatedEnd
from clindesk.tables.cleaning.recipe import Join, NameLevels, Step
from clindesk.tables.table import number_label
from clindesk.text import tr

_MOST_EXCLUDED = 40

Flag = tuple[str, object]  # a value of None is left out, and True stands alone


def arguments(run: Run) -> list[str] | None:
    """What follows `clindesk`. None if the run had a step that no flag expresses."""
    result, plan = run.result, run.result.plan
    roles = plan.roles
    proposed = propose_predictors(result.table, roles.outcome, *roles.taken)
    used = set(roles.predictors)
    dates = _dates(run)
    others = (step for step in run.recipe.steps if not (dates and isinstance(step, DatedEnd)))
    steps = [_step(step) for step in others if not isinstance(step, Join)]
    excluded = [name for name in proposed if name not in used]
    if (
        not all(steps)
        or len(excluded) > _MOST_EXCLUDED
        or tuple(name for name in proposed if name in used) != roles.predictors
        or (plan.search.random and plan.draws != Plan.draws)
        # One flag sets the threshold both for choosing among models and for reading the result.
        or (
            run.reporting.risk not in (None, plan.threshold) and METRICS[plan.metric].uses_threshold
        )
    ):
        return None
    flags: list[Flag] = [
        *_reading(run),
        *(flag for step in steps for flag in step),
        *(dates or _outcome(roles)),
        *_horizons(roles.timing),
        *(("curves-by", name) for name in run.reporting.curves_for(plan.curves_by) if roles.timing),
        ("group", roles.group),
        ("centre", roles.centre),
        ("date", roles.date),
        *(("exclude", name) for name in excluded),
        *(flag for one in result.panel.markers for flag in _score(one, run.reporting)),
        *(("log", one.name) for one in result.dataset.predictors if one.log),
        *(_spline(one) for one in result.dataset.predictors if one.knots),
        *(("interaction", ":".join(pair)) for pair in roles.active_interactions),
        ("missing", None if roles.missing == MEDIAN else roles.missing.key),
        ("models", ",".join(spec.key for spec in plan.classifiers) or "none"),
        *(flag for spec in plan.classifiers for flag in _settings(result, spec)),
        *plan.validation.scheme.flags(),
        ("inner-folds", plan.validation.inner_folds),
        ("seed", plan.validation.seed),
        *_options(result),
        *_reporting(run.reporting, result),
        *_paper(run),
        *_waivers(result, run.reporting),
    ]
    words = (word for flag in flags for word in _words(*flag))
    return ["compare", result.table.name, *join_arguments(run.sheet, run.recipe), *words]


def command(run: Run) -> str | None:
    words = arguments(run)
    return None if words is None else typed(["clindesk", *words])


def _dates(run: Run) -> list[tuple[str, str]]:
    """The options for an outcome from dates, if they give this run's very outcome."""
    dates = dates_in(run.recipe)
    return dates.flags if dates and is_as_dated(run.recipe, run.result.target) else []


def _outcome(roles: Roles) -> Iterator[Flag]:
    yield from (("outcome", roles.outcome), ("positive", roles.positive), ("time", roles.time))
    if roles.timing:
        yield from (("competing", status) for status in roles.timing.competing)


def _horizons(timing: Timing | None) -> Iterator[Flag]:
    if timing:
        yield "horizon", f"{timing.horizon:.15g}"
        yield from (("also-at", f"{horizon:.15g}") for horizon in timing.also_at)


def _reading(run: Run) -> Iterator[Flag]:
    sheet = run.sheet
    yield "sheet", sheet.sheet_name if len(sheet.sheet_names) > 1 else None
    if sheet.separator:
        yield "encoding", None if sheet.encoding.startswith("utf") else sheet.encoding or None
        yield "separator", {",": None, "\t": "tab"}.get(sheet.separator, sheet.separator)
    yield "header-row", run.recipe.header_row
    yield "decimal", {".": "point", ",": "comma", None: None}[run.recipe.decimal]


def _step(step: Step) -> list[Flag]:
    if isinstance(step, NameLevels) and not step.names:
        return [("reference", f"{step.column}={step.reference}")]
    if tr("(withheld)") in quoted_values(step):  # in place of a value that may identify someone
        return []
    if isinstance(step, NameLevels):
        plain = all(code == name and "," not in code for code, name in step.names)
        order = ",".join(name for _, name in step.names)
        reference = f"{step.column}={step.reference}" if step.reference else None
        return [("order", f"{step.column}={order}"), ("reference", reference)] if plain else []
    return [(flag[2:], value) for flag, value in step_flags(type(step).__name__, astuple(step))]


def _spline(predictor: Predictor) -> Flag:
    usual = predictor.knots == USUAL_KNOTS
    return "spline", predictor.name if usual else f"{predictor.name}={predictor.knots}"


def _settings(result: Result, spec: ClassifierSpec) -> Iterator[Flag]:
    """Options for the settings that are not the default, or that a search would otherwise vary."""
    classifier, plan, space = CLASSIFIERS[spec.key], result.plan, spec.space or {}
    usual = (
        {} if not plan.tunes(spec.key) else classifier.space(feature_count(plan, result.dataset))
    )
    if list(space.items()) != [item for item in usual.items() if item[0] in space]:
        usual = {}
        for name, values in space.items():
            yield "space", f"{spec.key}.{name}={','.join(map(str, values))}"
    defaults = classifier.defaults()
    for name, value in spec.settings.items():
        if name not in space and (name in usual or value != defaults.get(name)):
            yield "set", f"{spec.key}.{name}={value}"


def _score(marker: Marker, reporting: Reporting) -> Iterator[Flag]:
    score = marker.score
    ordinary = "score-low" if score.low_is_risk else "score"
    yield "risk" if score.is_risk else ordinary, score.column
    for value in (score.cutoff, *reporting.cutoffs.get(score.column, ())):
        if value is not None:
            text = typed_text(marker.column, score, value, marker.column.label)
            yield "cutoff", f"{score.column}={text}"


def _options(result: Result) -> Iterator[Flag]:
    plan = result.plan
    yield "search", plan.search.key if plan.search.tunes else None
    yield "metric", None if plan.metric == Plan.metric else plan.metric
    implied = Plan.tune_by if plan.metric == Plan.metric else plan.metric
    yield "tune-by", plan.tune_by if plan.tune_by != implied else None
    yield "margin", None if plan.margin == plan.usual_margin else plan.margin
    yield "expected-auc", None if plan.expected_auc == Plan.expected_auc else plan.expected_auc
    default_test = "auto" if BEST_OF_ALL in result.permutations else None
    yield "permutations", plan.permutations or default_test
    yield from (("select", plan.options.select), ("pca", plan.options.pca))
    yield "select-by", "short" if plan.options.select_as_short else None
    yield from (("require", name) for name in plan.options.required)
    yield from (("forbid", name) for name in plan.options.forbidden)
    yield "balance", plan.options.balance or None


def _waivers(result: Result, reporting: Reporting) -> Iterator[Flag]:
    """The plan's waivers, and one for whatever else the run let stand, as an older one may."""
    as_is = result.plan.as_is
    standing = [one for one in result.findings if one.is_question or one.mend]
    standing += (one for one in uncorrected(result, reporting) if one.is_question)
    more = (one.code for one in standing if not is_waived(one, as_is))
    return (("as-is", each) for each in dict.fromkeys((*as_is, *more)))


def _reporting(reporting: Reporting, result: Result) -> Iterator[Flag]:
    plan = result.plan
    keys = [spec.key for spec in plan.classifiers]
    threshold = plan.threshold if reporting.risk is None else reporting.risk
    usual = threshold == Plan.threshold and not rare_outcome(result.dataset)
    if reporting.answers.sampled_separately and reporting.prevalence:
        suited = proposed(result.shares[result.target.positive])
        usual = reporting.risk is None and plan.threshold == suited
    yield "threshold", None if usual else threshold
    if reporting.rule != "risk":
        yield (
            "pick-threshold",
            reporting.rule
            if reporting.rule == "youden"
            else f"{reporting.rule}={reporting.target}",
        )
    yield "prevalence", reporting.prevalence
    for question, answer in asdict(reporting.answers).items():
        yield question.replace("_", "-"), {True: "yes", False: "no", None: None}[answer]
    yield "side-by-side", ",".join(key for key in reporting.side_by_side if key in keys) or None
    yield "focus", reporting.focus if reporting.focus in keys else None
    yield from (("subgroup", name) for name in reporting.subgroups)


def _paper(run: Run) -> Iterator[Flag]:
    reporting, reduced = run.reporting, run.result.reduced
    predictors = run.result.plan.roles.predictors
    yield "table-one", reporting.table_one.by
    yield "means", reporting.table_one.means or None
    yield "three-decimals", reporting.three_decimals or None
    yield "p-values", reporting.table_one.p_values or None
    yield from (("describe", name) for name in reporting.table_one.columns)
    one_test_set = run.result.plan.validation.scheme.one_test_set
    yield "by-test-set", (reporting.table_one.by_test_set and one_test_set) or None
    focus = Assessment(run.result, reporting).classifier if run.result.evaluations else ""
    yield "explain", bool(diagnostics_of(run.result.diagnostics, Explanation, focus)) or None
    if reporting.ratios:
        yield "regression", True
        yield from ratio_flags(Assessment(run.result, reporting))
        for predictor in run.result.dataset.predictors:
            if (level := reporting.references.get(predictor.name)) in predictor.levels:
                yield "versus", f"{predictor.name}={level}"
            if takes_a_unit(predictor) and (unit := reporting.ratio_units.get(predictor.name)):
                yield "per", f"{predictor.name}={number_label(unit)}"
    # The flag refits the classifier in focus, so it cannot stand for another's comparison.
    if reduced and reduced.key == focus:
        yield from (("added", predictors[at]) for at in reduced.left_out)


def _words(name: str, value: object) -> list[str]:
    if value is None:
        return []
    if value is True:
        return [f"--{name}"]
    return [f"--{name}={value}"] if str(value).startswith("-") else [f"--{name}", str(value)]
