"""What happened over time to the patients who were given low, middle and high risks."""

import math
from collections.abc import Iterator

import numpy as np

from clindesk.engine.data.timing import Timing
from clindesk.engine.metrics.intervals import Sample
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.risk_groups import RiskGroup, risk_groups
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import counted_word, share_text
from clindesk.report.figures.shapes import Plot
from clindesk.report.figures.survival import groups_plot
from clindesk.report.phrases import joined, subject
from clindesk.report.sections.findings import unreliable
from clindesk.report.sections.prognosis.curves_by import risk_text
from clindesk.report.sections.prognosis.follow_up import follow_up_section
from clindesk.text import compact, span, tr


def risk_groups_section(assessment: Assessment) -> Section:
    """The risk groups of the competitor in focus. Empty without follow-up times."""
    blocks: tuple[Block, ...] = ()
    if timing := assessment.target.timing:
        key = assessment.focus
        predictions, name = assessment.predictions(key), subject(assessment, key)
        lead, *rest = group_blocks(predictions, timing, name, _inputs(assessment, key))
        blocks = (lead, *unreliable(assessment), *rest)
    return Section("risk_groups", tr("Risk groups"), blocks)


def _inputs(assessment: Assessment, key: str) -> np.ndarray | None:
    """Tested rows × what that competitor reads."""
    result = assessment.result
    if key in result.evaluations:
        return result.dataset.x[result.splits.tested][:, list(result.evaluations[key].final.used)]
    ranking = assessment.predictions(key).ranking
    return None if ranking is None else ranking[:, None]


def prognosis_section(assessment: Assessment) -> Section:
    """The follow-up and the risk groups together, for paper."""
    followed = follow_up_section(assessment.result.dataset).blocks
    blocks = side_by_side(*followed, *risk_groups_section(assessment).blocks)
    return Section("follow_up", tr("Follow-up and risk groups"), blocks)


def side_by_side(*blocks: Block) -> tuple[Block, ...]:
    """The sentences, then the curves as a pair, then the table."""
    return tuple(sorted(blocks, key=lambda one: (isinstance(one, Grid), isinstance(one, Plot))))


def group_blocks(
    predictions: Predictions, timing: Timing, name: str, inputs: np.ndarray | None = None
) -> Iterator[Block]:
    """The risk groups' sentence, curves and table. `name` is the model's, inside a sentence."""
    groups, follow_up = risk_groups(predictions, inputs), predictions.follow_up
    assert follow_up is not None
    if len(groups) < 2:
        too_few = tr(
            "The risks from {name} are too few, or too alike, to form risk groups.", name=name
        )
        yield Paragraph(joined(too_few))
        return
    names = (tr("Low"), tr("Middle"), tr("High"))[:: 1 if len(groups) > 2 else 2]
    named = list(zip(names, groups, strict=True))
    yield Paragraph(
        tr(
            "With {name}, the observed risk by {horizon} was {low} in the low-risk group and "
            "{high} in the high-risk one.",
            name=name,
            horizon=timing.horizon_text,
            low=risk_text(groups[0].observed),
            high=risk_text(groups[-1].observed),
        )
    )
    yield groups_plot(follow_up, timing, [(n, f"{n}: {_range_text(g)}", g.rows) for n, g in named])
    counted = counted_word(not Sample(predictions).clustered)
    yield Grid(
        tr("Risk by {horizon}", horizon=timing.horizon_text),
        (tr("Risk group"), counted, tr("Events"), tr("Mean predicted"), tr("Observed (95% CI)")),
        tuple(
            (
                f"{short}: {_range_text(group)}",
                str(group.rows.sum()),
                str(group.events),
                share_text(group.predicted),
                risk_text(group.observed),
            )
            for short, group in named
        ),
        tr(
            "The groups are about thirds of the predicted risk. Each patient's risk comes from a "
            "model that had not seen them."
        ),
    )


def _range_text(group: RiskGroup) -> str:
    low, high = (
        compact(100 * end, 6) if math.isfinite(end) else "" for end in (group.low, group.high)
    )
    if low and high:
        return span(low, f"{high}%")
    return f"≥ {low}%" if low else f"< {high}%"
