"""The options of `compare` become a `Plan` and a `Reporting`."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from clindesk.cli.answers import answer_steps, not_among, splits_at
from clindesk.cli.follow_up import curves_from
from clindesk.cli.interactions import read_interactions
from clindesk.cli.markers import (
    check_without_classifiers,
    existing_scores_from,
    further_cutoffs_from,
    orders_from,
    wants_no_models,
)
from clindesk.cli.shortlist import check_shortlist, options_from
from clindesk.engine.analyses.registry import KINDS, applies
from clindesk.engine.data.curves import KNOT_COUNTS, USUAL_KNOTS, Curve
from clindesk.engine.data.missing import MISSING_RULES
from clindesk.engine.data.personal import quotable
from clindesk.engine.data.proposals.roles import MAX_CLASSES, propose_roles, with_proposed_class
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.target import class_named, find_class
from clindesk.engine.data.timing import Timing
from clindesk.engine.models.parameters import Value
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.k_fold import KFold, StratifiedKFold
from clindesk.engine.resampling.scheme import Scheme
from clindesk.engine.resampling.validation import SCHEMES, Validation
from clindesk.engine.results.reporting import Answers, Reporting
from clindesk.engine.spec.completion import parameter_named, read_value
from clindesk.engine.spec.plan import ClassifierSpec, Plan, default_classifiers
from clindesk.engine.spec.search_kinds import SEARCHES
from clindesk.findings.about_censoring import UseHorizon
from clindesk.findings.questions import waivers
from clindesk.findings.remedies import Compete, Detect, DirectScore, LeaveAsIs, LeaveOut, UseTime
from clindesk.study.remedies import with_remedy
from clindesk.study.sizing import suited
from clindesk.study.study import Study
from clindesk.tables.cleaning.recipe import NameLevels, Step
from clindesk.tables.parsing.numbers import typed_value
from clindesk.tables.table import Table, folded
from clindesk.text import InputError, mark
from clindesk.text.ranges import check_range


def steps_from(options: Namespace, table: Table) -> tuple[Step, ...]:
    """The cleaning steps that `--reference` and the answers stand for."""
    return (
        *answer_steps(options, table),
        *orders_from(options, table),  # first, since an order resets the reference
        *(reference_in(text, table, "--reference") for text in options.reference),
    )


def reference_in(text: str, table: Table, flag: str) -> NameLevels:
    """The step that COLUMN=LEVEL asks for. Either side may hold an equals sign of its own."""
    splits = splits_at("=", text)
    if not splits:
        raise InputError(
            mark("{flag} takes COLUMN=LEVEL, such as stage=I, not “{text}”."), flag=flag, text=text
        )
    name, level = next((split for split in splits if table.find(split[0])), splits[0])
    column = table.column(name)
    labels = column.as_classes()[0]
    at = find_class(labels, level)
    if at is None:
        raise not_among(flag, level, quotable(column, table))
    if column.kind == "number" and len(labels) > MAX_CLASSES:
        raise InputError(
            mark("“{column}” is a measurement, so it has no reference level."), column=column.name
        )
    return NameLevels(column.name, reference=labels[at])


def plan_from(options: Namespace, table: Table) -> Plan:
    """What the window would propose for this table, but for what the options say."""
    _check_splitting(options)
    roles = _roles(options, table)
    usual = suited(table, Plan(roles, default_classifiers(timed=roles.timing is not None)))
    plan = Plan(
        roles=roles,
        curves_by=curves_from(options, table, roles),
        classifiers=_classifier_specs(options, usual),
        validation=Validation(
            _scheme(options, usual.validation.scheme), options.inner_folds, options.seed
        ),
        options=options_from(options, table, roles),
        search=SEARCHES[options.search],
        metric=folded(options.metric or Plan.metric),
        tune_by=folded(options.tune_by or options.metric or Plan.tune_by),
        margin=options.margin,
        threshold=Plan.threshold if options.threshold is None else options.threshold,
        propose_threshold=options.threshold is None,
        expected_auc=options.expected_auc,
        permutations=0 if options.permutations == "auto" else options.permutations,
        as_is=waivers(options.as_is),
    )
    check_shortlist(plan)
    for name in options.score_high:
        plan = with_remedy(table, plan, DirectScore("", table.column(name).name, False))
    return plan


def _scheme(options: Namespace, usual: Scheme) -> Scheme:
    if options.cv:
        return SCHEMES[options.cv].taking(**vars(options))
    if (options.folds, options.repeats) != (None, None) and not isinstance(usual, KFold):
        usual = StratifiedKFold()
    given = {name: value for name, value in vars(options).items() if value is not None}
    return usual.taking(**usual.settings | given)


def with_answers(options: Namespace, study: Study) -> Study:
    """An updated study, with its set-up changed as the options of `update` say."""
    assert study.plan is not None
    table, plan = study.table, study.plan

    def columns(names: list[str]) -> tuple[str, ...]:
        return tuple(table.column(name).name for name in names)

    def classes(names: list[str]) -> tuple[str, ...]:
        outcome = table.column(plan.roles.outcome)
        labels = outcome.as_classes()[0]
        return tuple(labels[class_named(outcome, labels, name)] for name in names)

    if (options.time and not options.horizon) or (
        options.horizon and not (options.time or plan.roles.timing)
    ):
        raise InputError(mark("A time-to-event outcome needs both --time and --horizon."))
    horizon = typed_value(options.horizon[-1], "--horizon") if options.horizon else 0
    for remedy in (
        LeaveAsIs("", waivers(options.as_is)),
        LeaveOut("", columns(options.exclude)),
        *(Detect("", name) for name in classes(options.positive)),
        *(UseTime("", name, horizon) for name in columns(options.time)),
        *([UseHorizon("", horizon)] if horizon else []),
        *(Compete("", (name,)) for name in classes(options.competing)),
        *(DirectScore("", name, True) for name in columns(options.score_low)),
        *(DirectScore("", name, False) for name in columns(options.score_high)),
    ):
        plan = with_remedy(table, plan, remedy)
    return replace(study, plan=plan)


def _check_splitting(options: Namespace) -> None:
    needs = (
        ("--cv centre", options.cv == "centre", "--centre", options.centre),
        ("--cv later", options.cv == "later", "--date", options.date),
        ("--cv later", options.cv == "later", "--split-at", options.split_at),
        ("--split-at", options.split_at, "--cv later", options.cv == "later"),
    )
    for option, given, other, also in needs:
        if given and not also:
            raise InputError(mark("{option} needs {other}."), option=option, other=other)


def reporting_from(options: Namespace, table: Table, plan: Plan) -> Reporting:
    check_range("--prevalence", options.prevalence, 0.0001, 0.9999)
    subgroups = tuple(dict.fromkeys(table.column(name).name for name in options.subgroup))
    if {plan.roles.outcome, plan.roles.time} & {*subgroups}:
        raise InputError(mark("The outcome cannot make subgroups. Choose another column."))
    said = (
        options.known_at_decision,
        options.same_follow_up,
        options.sampled_separately,
        options.unrelated_censoring,
    )
    return Reporting(
        focus=options.focus
        and _among(options.focus, [spec.key for spec in plan.classifiers], "--focus"),
        prevalence=options.prevalence,
        # A typed threshold must not be taken for the proposal, which moves with the prevalence.
        risk=options.threshold if options.sampled_separately == "yes" else None,
        cutoffs=further_cutoffs_from(options, table),
        subgroups=subgroups,
        side_by_side=tuple(
            _among(name.strip(), [spec.key for spec in plan.classifiers], "--side-by-side")
            for name in filter(None, (options.side_by_side or "").split(","))
        ),
        answers=Answers(*(None if answer is None else answer == "yes" for answer in said)),
        title=options.title,
        author=options.author,
        notes=options.notes,
        **_threshold_rule(options.pick_threshold),
    )


def diagnostics_from(options: Namespace, plan: Plan) -> list[tuple[str | None, str]]:
    """Each classifier, or None for the one in focus, with a kind of analysis."""
    keys = [spec.key for spec in plan.classifiers]
    wanted: list[tuple[str | None, str]] = [(None, "explanation")] if options.explain else []
    for text in options.diagnose:
        model, _, kind = text.rpartition(".")
        kind = _among(kind, list(KINDS), "--diagnose")
        able = [key for key in keys if applies(kind, key)]
        if model or able != keys:
            wanted += [
                (key, kind) for key in ([_among(model, able, "--diagnose")] if model else able)
            ]
        else:
            wanted.append((None, kind))
    return wanted


def _among(text: str, names: list[str], flag: str) -> str:
    if folded(text) not in names:
        raise not_among(flag, text, names)
    return folded(text)


def _roles(options: Namespace, table: Table) -> Roles:
    roles = propose_roles(table, options.outcome, options.group, options.centre, options.date)
    named = options.positive is not None
    roles = roles.detecting(options.positive) if named else with_proposed_class(roles, table)
    excluded = {table.column(name).name for name in options.exclude}
    timing = timing_from(options, table)
    if timing:
        excluded |= {c.name for c in table.columns if timing.column in c.lineage}
    predictors = tuple(name for name in roles.predictors if name not in excluded)
    return replace(
        roles,
        timing=timing,
        curves=_curves(options, table, predictors),
        interactions=read_interactions(options.interaction, table, predictors),
        missing=MISSING_RULES[options.missing],
        predictors=predictors,
        existing_scores=existing_scores_from(options, table),
    )


def _curves(options: Namespace, table: Table, predictors: tuple[str, ...]) -> tuple[Curve, ...]:
    logged, knots = [table.column(name).name for name in options.log], {}
    for text in options.spline:
        name, _, count = text.rpartition("=")
        if table.find(text) or not (name and count.isdecimal()):
            name, count = text, USUAL_KNOTS
        check_range("--spline", int(count), KNOT_COUNTS[0], KNOT_COUNTS[-1])
        knots[table.column(name).name] = int(count)
    for name in (*logged, *knots):
        if name not in predictors:
            raise InputError(
                mark("“{column}” is not a predictor, so it cannot have a spline or a logarithm."),
                column=name,
            )
    curved = (name for name in predictors if name in logged or name in knots)
    return tuple(Curve(name, name in logged, knots.get(name, 0)) for name in curved)


def timing_from(options: Namespace, table: Table) -> Timing | None:
    also_at = tuple(vars(options).get("also_at", ()))
    if options.time is None and options.horizon is None and not (options.competing or also_at):
        return None
    if options.time is None or options.horizon is None:
        raise InputError(mark("A time-to-event outcome needs both --time and --horizon."))
    return Timing(
        table.column(options.time).name, options.horizon, tuple(options.competing), also_at=also_at
    )


def _classifier_specs(options: Namespace, usual: Plan) -> tuple[ClassifierSpec, ...]:
    keys = [spec.key for spec in usual.classifiers]
    if wants_no_models(options):
        check_without_classifiers(options)
        keys = []
    elif options.models is not None:
        keys = [_among(name, list(CLASSIFIERS), "--models") for name in options.models.split(",")]
    settings: dict[str, dict[str, Value]] = {key: {} for key in keys}
    spaces: dict[str, dict[str, tuple[Value, ...]]] = {}
    for text in options.set:
        key, name, written = _assignment(text, keys, "--set")
        settings[key][name] = read_value(parameter_named(key, name), written)
    for text in options.space:
        key, name, written = _assignment(text, keys, "--space")
        if not (SEARCHES[options.search].tunes or CLASSIFIERS[key].traits.always_tuned):
            raise InputError(mark("--space needs a search. Add --search grid."))
        values = (read_value(parameter_named(key, name), each) for each in written.split(","))
        spaces.setdefault(key, {})[name] = tuple(dict.fromkeys(values))
    return tuple(ClassifierSpec(key, chosen, spaces.get(key)) for key, chosen in settings.items())


def _assignment(text: str, keys: list[str], flag: str) -> tuple[str, str, str]:
    target, equals, value = text.partition("=")
    model, dot, name = target.partition(".")
    if not (equals and dot):
        raise InputError(
            mark("{flag} takes MODEL.NAME=VALUE, such as logistic.C=0.1, not “{text}”."),
            flag=flag,
            text=text,
        )
    if folded(model) in CLASSIFIERS and folded(model) not in keys:
        raise InputError(
            mark("{flag} names “{name}”, which is not being compared. Add it to --models."),
            flag=flag,
            name=model,
        )
    return _among(model, keys, flag), name.strip(), value


def _threshold_rule(text: str | None) -> dict[str, Any]:
    if text is None:
        return {}
    rule, _, written = text.partition("=")
    rule = _among(rule, ["youden", "sensitivity", "specificity"], "--pick-threshold")
    if rule == "youden":
        return {"rule": rule}
    try:
        target = float(written)
    except ValueError:
        raise InputError(
            mark("--pick-threshold needs a target, such as sensitivity=0.9.")
        ) from None
    check_range("--pick-threshold", target, 0.01, 1)
    return {"rule": rule, "target": target}
