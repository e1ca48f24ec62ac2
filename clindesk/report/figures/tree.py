"""A decision tree in the user's own column names, units and categories."""

import heapq
from collections.abc import Collection, Mapping

import numpy as np

from clindesk.engine.analyses.empty_cells import EmptyBranch, empty_branches
from clindesk.engine.analyses.interpretation import Split, split_at
from clindesk.engine.data.dataset import Dataset, Predictor
from clindesk.engine.fitting.model import Model
from clindesk.engine.models.trees.nodes import CRITERION
from clindesk.engine.results.result import Result
from clindesk.report.estimates import group_size, share_text
from clindesk.report.figures.shapes import Node, Tree
from clindesk.report.methods.follow_up import shares_note
from clindesk.report.phrases import joined
from clindesk.text import decimal_mark, mark, number, tr

MOST_LEAVES = 64
_MOST_CLASSES = 3  # named in one node


def source_of(model: Model, source: int, component: bool) -> Predictor:
    return Predictor(tr("Component {n}", n=source + 1)) if component else model.predictors[source]


def measurement(value: float, unit: str = "") -> str:
    """Every digit and no exponent, with the unit if there is one."""
    digits = np.format_float_positional(value + 0.0, 12, fractional=False, trim="-")
    return f"{digits.replace('.', decimal_mark())} {unit}".rstrip()


def split_text(model: Model, split: Split, yes: bool = True) -> str:
    """One side of a split, such as "age ≤ 54.5 years" or "sex = male"."""
    predictor = source_of(model, split.source, split.component)
    if split.empty:
        said = mark("{name} is empty") if yes else mark("{name} is not empty")
        return tr(said, name=predictor.shown_name)
    if predictor.two_values:
        return f"{predictor.shown_name} = {predictor.value_text(predictor.two_values[not yes])}"
    if split.level < 0:
        sign = ("≤" if split.inclusive else "<") if yes else (">" if split.inclusive else "≥")
        return f"{predictor.shown_name} {sign} {measurement(split.threshold, predictor.unit)}"
    return levels_text(predictor, [split.level], yes)


def with_empty_cells(condition: str, predictor: Predictor, branch: EmptyBranch | None) -> str:
    """The condition, saying if empty cells meet it; and saying only that if little else does."""
    if branch is None:
        return condition
    if branch.isolates:
        return tr("{name} is empty", name=predictor.shown_name)
    return tr("{condition} (or empty)", condition=condition)


def _question(
    model: Model, split: Split, empties: Mapping[int, EmptyBranch]
) -> tuple[str, int, int]:
    """A split's question, worded so "no" is no double negative, and the nodes for yes and no."""
    predictor, sides = source_of(model, split.source, split.component), (split.yes, split.no)
    turned = predictor.two_values or (split.no in empties and empties[split.no].isolates)
    turned = turned and not split.empty
    yes, no = sides[::-1] if turned else sides
    condition = split_text(model, split, not turned)
    return with_empty_cells(condition, predictor, empties.get(yes)), yes, no


def levels_text(predictor: Predictor, levels: Collection[int], among: bool) -> str:
    """Words for being among these categories, or not, in whichever way takes fewer words."""
    others = [at for at in range(len(predictor.levels)) if at not in levels]
    if not among and 0 < len(others) <= len(levels):
        levels, among = others, True
    names = [predictor.levels[at] for at in sorted(levels)]
    listed = names[-1]
    if len(names) > 1:
        listed = tr("{first} or {last}", first=", ".join(names[:-1]), last=listed)
    if among:
        return f"{predictor.shown_name} = {listed}"
    return tr("{name} is not {categories}", name=predictor.shown_name, categories=listed)


def tree_diagram(
    model: Model,
    result: Result,
    reached: Mapping[int, np.ndarray],
    outcome: str,
) -> Tree:
    """The tree, as far down as can be drawn."""
    dataset, opened = result.dataset, _opened(model, reached)
    empties = empty_branches(model, dataset.x)

    def drawn(node: int, branch: str) -> Node:
        shares = tuple(model.arrays["shares"][node].tolist())
        impurity = "{} {}".format(
            tr(CRITERION.named[model.settings["criterion"]]), number(model.arrays["impurity"][node])
        )
        size = group_size(result, reached[node])
        details = (*_share_lines(dataset, shares, outcome), size, impurity)
        split = split_at(model, node)
        if split is None or node not in opened:
            more = (tr("Split further"),) if split else ()
            return Node((*details, *more), shares, branch)
        question, yes, no = _question(model, split, empties)
        children = (drawn(yes, tr("yes")), drawn(no, tr("no")))
        return Node((question, *details), shares, branch, children)

    caption = tr(
        "Start at the top and follow the answers. Each box shows how its patients divide among "
        "the classes, and how mixed they are (impurity; 0 is a single class)."
    )
    if model.settings.get("prior"):
        caption += " " + tr(
            "A small group's shares are drawn towards those of the group above it, so they are "
            "risks rather than counts. Its impurity is that of its own patients."
        )
    caption = joined(caption, shares_note(dataset.target))
    return Tree(tr("The tree fitted to all rows"), caption, dataset.target.classes, drawn(0, ""))


def _opened(model: Model, reached: Mapping[int, np.ndarray]) -> set[int]:
    """The splits that are drawn: those of the largest groups."""
    opened: set[int] = set()
    waiting = [(0, 0)]
    while waiting and len(opened) < MOST_LEAVES - 1:
        _, node = heapq.heappop(waiting)
        if split := split_at(model, node):
            opened.add(node)
            for child in (split.yes, split.no):
                heapq.heappush(waiting, (-len(reached[child]), child))
    return opened


def _share_lines(dataset: Dataset, shares: tuple[float, ...], outcome: str) -> list[str]:
    """A node's shares as lines: of two classes, the one to detect; of more, the largest."""
    if len(shares) == 2:  # a bare "yes" would read as the answer to the question above it
        at = dataset.target.positive
        return [f"{outcome} = {dataset.target.classes[at]}: {share_text(shares[at])}"]
    largest = np.argsort(np.negative(shares), kind="stable")[:_MOST_CLASSES].tolist()
    return [
        f"{dataset.target.classes[at]}: {share_text(shares[at])}"
        for at in largest
        if shares[at] > 0
    ]
