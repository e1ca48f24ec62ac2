"""How the classifier and its settings were chosen, and what that choice is worth."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from clindesk.engine.checks.after import beats_chance
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.fitting.tuning import merit
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.spec.plan import SELECTION
from clindesk.engine.spec.search import edges, searchable
from clindesk.report.blocks import Block, Caution, Grid, Heading, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name, score_phrase
from clindesk.report.figures.search import fine_text, search_figures, setting_text, varied
from clindesk.report.phrases import joined, subject
from clindesk.report.sections.conclusion import quoted_score, rule_text
from clindesk.report.sections.findings import unreliable
from clindesk.text import tr, trn

_MOST_CHOICES = 8
_CLEAR_WIN = 0.8  # of the folds


def selection_section(assessment: Assessment) -> Section:
    """The nested choice: what the rule picked in each fold, and how that did."""
    return Section("selection", tr("How was the model chosen?"), tuple(_selection(assessment)))


def search_section(assessment: Assessment, key: str) -> Section:
    """One classifier's search; empty if it had none."""
    return Section("search", tr("Which settings work best?"), tuple(_search(assessment, key)))


def searched(assessment: Assessment) -> list[str]:
    return [key for key, each in assessment.result.evaluations.items() if len(each.candidates) > 1]


def searches_grid(assessment: Assessment) -> Grid:
    rows = tuple(
        (
            assessment.name(key),
            _choice(assessment, key),
            str(len(assessment.result.evaluations[key].candidates)),
        )
        for key in searched(assessment)
    )
    header = (tr("Classifier"), tr("Chosen on all rows"), tr("Candidates"))
    return Grid(tr("Every search"), header, rows, text_columns=2)


def _choice(assessment: Assessment, key: str, names: list[str] | None = None) -> str:
    """The final model's values of these settings; by default, of those that were searched."""
    settings = assessment.result.evaluations[key].final.settings
    parameters = (
        varied(assessment, key) if names is None else [searchable(key)[name] for name in names]
    )
    values = (f"{tr(p.label)} = {setting_text(p, settings[p.name])}" for p in parameters)
    return "; ".join(values)


def _selection(assessment: Assessment) -> Iterator[Block]:
    result, metric = assessment.result, assessment.result.plan.metric
    if result.selection is None:
        return
    yield Paragraph(
        tr(
            "The rule picks {rule}. A model picked in this way can expect {score} in new patients.",
            rule=rule_text(assessment),
            score=quoted_score(assessment, metric),
        ),
        lead=True,
    )
    yield from unreliable(assessment)
    wins, folds = Counter(result.selection.winners), len(result.selection.winners)
    yield Paragraph(
        f"{_nesting(folds, result.splits.inner_folds)} {_optimism(assessment)}".rstrip()
    )
    if folds > 1:
        yield _wins(assessment, wins)
    yield from _final_choice(assessment, result.selection.final)


def _nesting(outer: int, inner: int) -> str:
    if outer == 1:
        return tr(
            "The highest of several scores owes something to luck. So the choice itself was "
            "tested: {inner} inner folds of the training patients picked a classifier, which was "
            "then scored on the test set.",
            inner=inner,
        )
    return tr(
        "The highest of several scores owes something to luck. So the choice itself was tested: "
        "in each fold, {inner} inner folds of the training patients picked a classifier, which "
        "was then scored on patients that had no part in the choice (nested cross-validation).",
        inner=inner,
    )


def _wins(assessment: Assessment, wins: Counter[str]) -> Grid:
    result, metric, folds = assessment.result, assessment.result.plan.metric, wins.total()
    rows = [
        (
            assessment.name(key),
            tr("{count} of {total}", count=wins[key], total=folds),
            estimate_text(metric, assessment.estimate(key, metric)),
        )
        for key in sorted(result.evaluations, key=lambda key: -wins[key])
    ]
    rows.append(
        (
            assessment.name(SELECTION),
            "",
            estimate_text(metric, assessment.estimate(SELECTION, metric)),
        )
    )
    spread = tr(
        "When the picks are spread out, these patients do not show which classifier is best."
    )
    return Grid(
        tr("How often each classifier was picked"),
        (tr("Classifier"), tr("Folds"), tr("{metric} (95% CI)", metric=metric_name(metric))),
        tuple(rows),
        spread if max(wins.values()) < _CLEAR_WIN * folds else "",
    )


def _optimism(assessment: Assessment) -> str:
    metric = assessment.result.plan.metric
    plain, nested = (assessment.estimate(key, metric).value for key in (assessment.best, SELECTION))
    if not np.isfinite([plain, nested]).all():
        return ""
    values = {
        "name": assessment.name(assessment.best),
        "plain": fine_text(metric, plain),
        "nested": fine_text(metric, nested),
        "gap": fine_text(metric, abs(plain - nested)),
    }
    ahead = merit(metric, np.array(plain)) > merit(metric, np.array(nested))
    if ahead and values["gap"] != fine_text(metric, 0):
        return tr(
            "The best plain score, {plain} ({name}), is optimistic by about {gap}: the nested "
            "choice scored {nested}.",
            **values,
        )
    return tr(
        "Here the best plain score, {plain} ({name}), shows no optimism: the nested choice scored "
        "{nested}.",
        **values,
    )


def _final_choice(assessment: Assessment, final: str) -> Iterator[Block]:
    yield Heading(tr("The final choice"))
    settings = assessment.result.evaluations[final].final.settings
    own = [n for n in searchable(final) if n not in ("select", "pca") or settings[n] is not None]
    values = {"name": subject(assessment, final), "settings": _choice(assessment, final, own)}
    if final in searched(assessment):
        chosen = tr(
            "The rule's pick is {name}. Its settings after tuning on all rows are {settings}.",
            **values,
        )
    else:
        chosen = tr(
            "The rule's pick is {name}. Its settings, which were not tuned, are {settings}.",
            **values,
        )
    unfit = "" if recommended(assessment) else tr("It should not be used: see the summary.")
    yield Paragraph(joined(chosen, unfit))


def _search(assessment: Assessment, key: str) -> Iterator[Block]:
    if key not in searched(assessment):
        return
    plan, evaluation = assessment.result.plan, assessment.result.evaluations[key]
    yield Paragraph(
        tr(
            "{name} did best with {settings}. Tuned in this way, its score on patients that the "
            "search never saw was {score}.",
            name=assessment.name(key),
            settings=_choice(assessment, key),
            score=score_phrase(assessment, key),
        ),
        lead=True,
    )
    for name in edges(plan, key, evaluation.final.settings) if beats_chance(assessment) else ():
        yield Caution(
            tr(
                "{setting}: the best value is at the edge of the range that was tried, so a better "
                "one may lie beyond it. Widen the range and run again.",
                setting=tr(searchable(key)[name].label),
            ),
            "note",
        )
    how = tr(
        "{search}, {count} candidates. The scores plotted are inner ones, from the search on all "
        "rows. They serve only to choose, and are not for quoting.",
        search=tr(plan.search_used.name),
        count=len(evaluation.candidates),
    )
    if evaluation.trace.shape[1] > 1:
        how += " " + tr(
            "Only the first round tried every candidate, and on few patients, so its leader need "
            "not be the one chosen."
        )
    yield Paragraph(how)
    yield from search_figures(assessment, key)
    if len(assessment.result.splits.positions()) > 1:
        yield _fold_choices(assessment, key)


def _fold_choices(assessment: Assessment, key: str) -> Grid:
    evaluation, parameters = assessment.result.evaluations[key], varied(assessment, key)
    outer = evaluation.chosen[:-1].tolist()
    ranked = Counter(outer).most_common()
    rows = tuple(
        (
            *(setting_text(each, evaluation.candidates[at][each.name]) for each in parameters),
            tr("{count} of {total}", count=count, total=len(outer)),
        )
        for at, count in ranked[:_MOST_CHOICES]
    )
    caption = tr(
        "Each outer fold ran its own search. Scattered choices mean that these patients do not "
        "single out one setting."
    )
    if rest := ranked[_MOST_CHOICES:]:
        folds = sum(count for _, count in rest)
        caption += " " + trn("{n} fold chose otherwise.", "{n} folds chose otherwise.", folds)
    header = (*(tr(each.label) for each in parameters), tr("Folds"))
    return Grid(tr("What the outer folds chose"), header, rows, caption, len(parameters))
