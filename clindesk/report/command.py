"""The command line that repeats a run."""

import re
import shlex
from collections.abc import Iterator

from clindesk.engine.classifiers import CLASSIFIERS
from clindesk.engine.plan import Entry, Plan, Validation
from clindesk.engine.proposal import propose_predictors
from clindesk.engine.result import Result
from clindesk.engine.settle import feature_count
from clindesk.store.study import Run
from clindesk.tables.recipe import Recipe

_MOST_EXCLUDED = 40

Flag = tuple[str, object]  # a value of None is left out, and True stands alone


def arguments(run: Run) -> list[str] | None:
    """What follows `clindesk`. None if the run had a setting that no flag expresses."""
    result, plan = run.result, run.result.plan
    roles = plan.roles
    proposed = propose_predictors(result.table, roles.outcome, roles.group)
    used = set(roles.predictors)
    excluded = [name for name in proposed if name not in used]
    same_predictors = tuple(name for name in proposed if name in used) == roles.predictors
    if not (same_predictors and len(excluded) <= _MOST_EXCLUDED and _has_flags(run)):
        return None
    flags: list[Flag] = [
        ("outcome", roles.outcome),
        ("positive", roles.positive),
        ("group", roles.group),
        *(("exclude", name) for name in excluded),
        *(("score-low" if one.low_is_risk else "score", one.column) for one in roles.markers),
        *(("subgroup", name) for name in run.lens.subgroups),
        ("models", ",".join(entry.key for entry in plan.entries)),
        *(flag for entry in plan.entries for flag in _settings(result, entry)),
        *_validation(plan.validation),
        *_options(plan, run.lens.risk),
    ]
    return ["compare", result.table.name, *(word for flag in flags for word in _words(*flag))]


def command(run: Run) -> str | None:
    words = arguments(run)
    return None if words is None else " ".join(["clindesk", *map(_quoted, words)])


def _has_flags(run: Run) -> bool:
    result, plan = run.result, run.result.plan
    held_out = plan.validation.scheme == "holdout"
    return (
        run.recipe == Recipe()
        and len(run.sheet.sheet_names) < 2
        and (not held_out or plan.validation.test_share == Validation.test_share)
        and ("random" not in plan.search or plan.draws == Plan.draws)
        and run.lens.rule == "risk"
        and all(_is_usual(result, entry) for entry in plan.entries)
    )


def _usual_space(result: Result, entry: Entry) -> dict[str, object]:
    if result.plan.search == "none":
        return {}
    return dict(CLASSIFIERS[entry.key].space(feature_count(result.plan, result.dataset)))


def _is_usual(result: Result, entry: Entry) -> bool:
    usual = _usual_space(result, entry)
    return all(usual.get(name) == values for name, values in (entry.space or {}).items())


def _settings(result: Result, entry: Entry) -> Iterator[Flag]:
    """Those that differ from the default, or that a search would otherwise vary."""
    defaults, usual = CLASSIFIERS[entry.key].defaults(), _usual_space(result, entry)
    for name, value in entry.settings.items():
        if name not in (entry.space or {}) and (name in usual or value != defaults.get(name)):
            yield "set", f"{entry.key}.{name}={value}"


def _validation(validation: Validation) -> Iterator[Flag]:
    yield "cv", validation.scheme
    if validation.scheme in ("stratified", "kfold"):
        yield from (("folds", validation.folds), ("repeats", validation.repeats))
    yield from (("inner-folds", validation.inner_folds), ("seed", validation.seed))


def _options(plan: Plan, risk: float | None) -> Iterator[Flag]:
    threshold = plan.threshold if risk is None else risk
    yield "search", None if plan.search == Plan.search else plan.search
    yield "metric", None if plan.metric == Plan.metric else plan.metric
    yield "threshold", None if threshold == Plan.threshold else threshold
    yield "permutations", plan.permutations or None
    yield from (("select", plan.options.select), ("pca", plan.options.pca))
    yield "balance", plan.options.balance or None


def _words(name: str, value: object) -> list[str]:
    if value is None:
        return []
    if value is True:
        return [f"--{name}"]
    return [f"--{name}={value}"] if str(value).startswith("-") else [f"--{name}", str(value)]


def _quoted(word: str) -> str:
    """In double quotes where that is safe, since Windows knows no others."""
    if re.fullmatch(r"[\w.,=/-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'
