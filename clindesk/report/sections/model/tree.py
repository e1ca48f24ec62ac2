"""The decision tree: its diagram, its rules, and how much it changes from fold to fold."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from clindesk.engine.analyses.empty_cells import EmptyBranch, empty_branches
from clindesk.engine.analyses.interpretation import Split, rows_by_node, split_at
from clindesk.engine.fitting.model import Model
from clindesk.engine.models.trees.tree import DecisionTree
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.diagnostics import TreeStability, diagnostics_of
from clindesk.report.blocks import Block, Bullets, Caution, Grid, Heading, Paragraph, Section
from clindesk.report.estimates import group_size, score_phrase, share_text
from clindesk.report.figures.tree import (
    MOST_LEAVES,
    levels_text,
    measurement,
    source_of,
    split_text,
    tree_diagram,
    with_empty_cells,
)
from clindesk.text import listing, quoted, span, tr, trn

_KEY = DecisionTree.key
_MOST_RULES = 16
_MOST_SOURCES = 8
_MOST_COMPONENTS = 6
_STEADY = 0.8  # the share of folds that agree on the first split

Answer = tuple[Split, bool]


@dataclass(frozen=True)
class TreeRule:
    leaf: int
    conditions: tuple[str, ...]  # one for each predictor


def tree_section(assessment: Assessment) -> Section:
    """The decision tree's diagram and rules. Empty unless the run has a tree."""
    blocks = tuple(_blocks(assessment))
    return Section("tree", tr("What does the decision tree ask?"), blocks)


def tree_rules(model: Model, empties: Mapping[int, EmptyBranch] | None = None) -> list[TreeRule]:
    """A rule for each leaf of the tree."""
    rules = []
    waiting: list[tuple[int, tuple[Answer, ...]]] = [(0, ())]
    while waiting:
        node, answers = waiting.pop()
        if split := split_at(model, node):
            waiting.append((split.no, (*answers, (split, False))))
            waiting.append((split.yes, (*answers, (split, True))))
            continue
        by_source: dict[tuple[int, bool], list[Answer]] = {}
        for answer in answers:
            by_source.setdefault((answer[0].source, answer[0].empty), []).append(answer)
        conditions = []
        for each in by_source.values():
            last, yes = each[-1]
            predictor = source_of(model, last.source, last.component)
            branch = (empties or {}).get(last.yes if yes else last.no)
            conditions.append(with_empty_cells(_merged(model, each), predictor, branch))
        rules.append(TreeRule(node, tuple(conditions)))
    return rules


def tree_path(model: Model, x_row: np.ndarray) -> list[str]:
    """What the tree found true of one patient, from its first question to its last."""
    row = np.asarray(x_row, dtype=float).ravel()
    reached, steps, node = rows_by_node(model, row[None]), [], 0
    while split := split_at(model, node):
        yes = len(reached[split.yes]) > 0
        predictor = source_of(model, split.source, split.component)
        step, name = split_text(model, split, yes), predictor.shown_name
        if not (split.component or split.empty) and np.isnan(row[split.source]):
            stand_in = model.preparation.filled(row[None])[0, split.source]
            usual = predictor.value_text(float(f"{stand_in:.6g}"))
            step = tr("{name} is empty, and counts as {value}", name=name, value=usual)
        elif split.level >= 0 and row[split.source] < 0:
            category = predictor.levels[split.level]
            step = tr("{name} is not {categories}", name=name, categories=category)
        steps.append(step)
        node = split.yes if yes else split.no
    return list(dict.fromkeys(steps))


def _merged(model: Model, answers: Sequence[Answer]) -> str:
    """All the answers about one predictor. A later one always narrows an earlier one."""
    last = {yes: split for split, yes in answers}
    split = answers[-1][0]
    predictor = source_of(model, split.source, split.component)
    if predictor.two_values or split.empty:
        return split_text(model, *answers[-1])
    if split.level >= 0 and True not in last:
        return levels_text(predictor, {each.level for each, _ in answers}, False)
    if split.level >= 0 or len(last) == 1:
        return split_text(model, last[True in last], True in last)
    lower = measurement(last[False].threshold)
    return f"{lower} {'<' if last[False].inclusive else '≤'} {split_text(model, last[True])}"


def _blocks(assessment: Assessment) -> Iterator[Block]:
    if _KEY not in assessment.result.evaluations:
        return
    model, dataset = assessment.result.evaluations[_KEY].final, assessment.result.dataset
    first = split_at(model, 0)
    if first is None:
        yield Paragraph(
            tr(
                "The tree found no question to ask, so it gives every patient the same risk. Try "
                "a lower value for the fewest patients in a leaf."
            ),
            lead=True,
        )
        return
    empties = empty_branches(model, dataset.x)
    rules, reached = tree_rules(model, empties), rows_by_node(model, dataset.x)
    yield Paragraph(
        tr(
            "The tree sorts patients into {groups} groups, and first asks about {name}. On "
            "patients it had not seen, such a tree scored {score}.",
            groups=len(rules),
            name=quoted(source_of(model, first.source, first.component).shown_name),
            score=score_phrase(assessment, _KEY),
        ),
        lead=True,
    )
    yield tree_diagram(model, assessment.result, reached, assessment.target.shown_name)
    yield Paragraph(" ".join(_notes(assessment, len(rules), empties.values())), small=True)
    if model.preparation.components is not None:
        yield _components(model)
    yield from _rule_blocks(assessment, rules, reached)
    for part in diagnostics_of(assessment.result.diagnostics, TreeStability, _KEY):
        yield from _stability(model, part)


def _notes(assessment: Assessment, leaves: int, empties: Iterable[EmptyBranch]) -> Iterator[str]:
    if assessment.result.evaluations[_KEY].final.settings.get("prior"):
        yield tr("The shares of small groups are the least certain.")
    else:
        yield tr(
            "The shares are those of the patients the tree was built on. In new patients they will "
            "be less extreme, most of all in small groups."
        )
    if assessment.result.plan.options.balance:
        yield tr("Classes were balanced, so the shares are weighted and are not risks.")
    elif assessment.reporting.answers.sampled_separately:
        yield tr("Cases and controls were sampled separately, so the shares are not risks.")
    if np.isnan(assessment.result.dataset.x).any():
        if assessment.result.dataset.missing.regresses:
            yield tr("A missing value is estimated from the patient's other values.")
        else:
            yield tr("A missing value counts as the median, or as the commonest category.")
    if any(branch.isolates and branch.measured for branch in empties):
        yield tr(
            "“Is empty” is how the tree finds that value, so the few patients measured at or very "
            "near it go the same way."
        )
    if leaves > MOST_LEAVES:
        yield tr("Only the splits of the largest groups are drawn.")


def _components(model: Model) -> Grid:
    preparation, used = model.preparation, model.arrays["feature"]
    assert preparation.components is not None
    rows = []
    for component in np.unique(used[used >= 0])[:_MOST_COMPONENTS].tolist():
        weights = np.bincount(preparation.source, preparation.components[component] ** 2)
        heaviest = np.argsort(-weights, kind="stable")[:3]
        parts = (
            f"{model.predictors[at].shown_name} ({share_text(weights[at])})"
            for at in heaviest
            if weights[at] > 0
        )
        rows.append((source_of(model, component, True).name, listing(parts)))
    return Grid(
        tr("What the first components are made of"),
        (tr("Component"), tr("Largest parts")),
        tuple(rows),
        tr(
            "With PCA the tree asks about blends of predictors (components). Turn PCA off for "
            "rules that can be used at the bedside."
        ),
        text_columns=2,
    )


def _rule_blocks(
    assessment: Assessment, rules: list[TreeRule], reached: Mapping[int, np.ndarray]
) -> Iterator[Block]:
    model, dataset = assessment.result.evaluations[_KEY].final, assessment.result.dataset
    yield Heading(tr("Its rules, the largest group first"))
    rules = sorted(rules, key=lambda rule: -len(reached[rule.leaf]))
    sentences = []
    for rule in rules[:_MOST_RULES]:
        shares = model.arrays["shares"][rule.leaf]
        named = dataset.target.positive if len(shares) == 2 else int(shares.argmax())
        sentences.append(
            tr(
                "If {conditions}, then the chance that {outcome} is “{name}” is {share} ({size}).",
                outcome=assessment.target.shown_name,
                conditions=listing(rule.conditions, most=len(rule.conditions)),
                share=share_text(shares[named]),
                name=dataset.target.classes[named],
                size=group_size(assessment.result, reached[rule.leaf]),
            )
        )
    yield Bullets(tuple(sentences))
    if rest := rules[_MOST_RULES:]:
        yield Paragraph(
            trn(
                "{n} more rule covers the other {share} of the rows.",
                "{n} more rules cover the other {share} of the rows.",
                len(rest),
                share=share_text(sum(len(reached[rule.leaf]) for rule in rest) / len(dataset)),
            ),
            small=True,
        )


def _stability(model: Model, part: TreeStability) -> Iterator[Block]:
    yield Heading(tr("Would other patients give the same tree?"))
    folds = len(part.sources)
    if folds < 2:
        yield Paragraph(
            tr("With one test set, only one tree is built. Use k-fold validation to compare.")
        )
        return
    first = split_at(model, 0)
    assert first is not None
    same = int(_asks(part, first.source, first.component)[:, 0].sum())
    values = {
        "same": same,
        "folds": folds,
        "name": quoted(source_of(model, first.source, first.component).shown_name),
    }
    if same >= _STEADY * folds:
        yield Paragraph(
            tr(
                "The first question is steady: {same} of the {folds} trees built during validation "
                "also began with {name}. Questions lower down usually change more.",
                **values,
            )
        )
    else:
        yield Caution(
            tr(
                "The tree is unsteady: only {same} of the {folds} trees built during validation "
                "began with {name}. Read it as one of several trees that fit these patients.",
                **values,
            )
        )
    yield _stability_grid(model, part)


def _asks(part: TreeStability, source: int, component: bool) -> np.ndarray:
    return (part.sources == source) & (part.components == component)


def _stability_grid(model: Model, part: TreeStability) -> Grid:
    split = part.sources >= 0
    used = Counter(zip(part.sources[split].tolist(), part.components[split].tolist(), strict=True))
    asked = {each: _asks(part, *each) for each in used}
    ranked = sorted(used, key=lambda each: (-asked[each][:, 0].sum(), -used[each], each))
    rows = []
    for each in ranked[:_MOST_SOURCES]:
        predictor, asks = source_of(model, *each), asked[each]
        of_value = asks & ((part.levels >= 0) | ~np.isnan(part.thresholds))
        if not of_value.any():
            cuts = tr("not known")
        elif predictor.levels:
            commonest = Counter(part.levels[of_value].tolist()).most_common()
            cuts = listing((predictor.levels[level] for level, _ in commonest), most=3)
        elif predictor.two_values:
            cuts = predictor.value_text(predictor.two_values[1])
        else:
            low, high = part.thresholds[of_value].min(), part.thresholds[of_value].max()
            cuts = measurement(high, predictor.unit)
            cuts = cuts if low == high else span(measurement(low), cuts)
        counts = asks[:, 0].sum(), asks[:, 1:].any(axis=1).sum()
        rows.append((predictor.shown_name, cuts, *map(str, counts)))
    return Grid(
        tr("The top of the tree in {folds} folds", folds=len(part.sources)),
        (tr("Predictor"), tr("Split at"), tr("Asked first"), tr("Asked second")),
        tuple(rows),
        tr(
            "The number of folds whose tree asked about each predictor. Folds share most of their "
            "patients, so a new study would change the tree more than this."
        ),
        text_columns=2,
    )
