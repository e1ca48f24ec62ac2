"""How long the patients were followed, what happened, and who was lost before the horizon."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.timing import Timing
from clindesk.engine.metrics.kinds.timed import observed_risk
from clindesk.engine.results.curves_by import curves_by_each
from clindesk.engine.spec.plan import Plan
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.engine.survival.summary import FollowUpSummary
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import share_text
from clindesk.report.figures.shapes import Plot
from clindesk.report.figures.survival import follow_up_plot
from clindesk.report.phrases import joined, risk_phrase
from clindesk.report.sections.prognosis.curves_by import curves_blocks
from clindesk.tables.table import Table
from clindesk.text import compact, listing, number, tr

_MOST_COMPARED = 5


def follow_up_section(dataset: Dataset) -> Section:
    """The curve and the counts of follow-up. Empty without follow-up times."""
    return Section("follow_up", tr("Follow-up"), tuple(_blocks(dataset)))


def set_up_blocks(table: Table, plan: Plan, dataset: Dataset) -> list[Block]:
    """The follow-up before a run, for the window alone, since it points at rows."""
    follow_up = dataset.target.follow_up
    wanted = curves_by_each(table, plan.roles, dataset, plan.curves_by)
    blocks = [*curves_blocks(wanted, dataset)]
    blocks += [
        replace(each, size="wide") if isinstance(each, Plot) else each for each in _blocks(dataset)
    ]
    if follow_up and follow_up.is_censored.any():
        blocks.append(_censored(table, dataset, follow_up.is_censored))
    return blocks


def _blocks(dataset: Dataset) -> Iterator[Paragraph | Plot]:
    target = dataset.target
    if target.timing and target.follow_up:
        yield from follow_up_blocks(
            target.follow_up, target.timing, target.event_label, dataset.patients
        )


def follow_up_blocks(
    follow_up: FollowUp, timing: Timing, event: str, patients: np.ndarray
) -> tuple[Paragraph, Plot]:
    risk = tr(
        "The observed risk of {target} is {risk}.",
        target=tr("{event} by {horizon}", event=event, horizon=timing.horizon_text),
        risk=risk_phrase(observed_risk(follow_up, patients)),
    )
    banded = len(np.unique(patients)) == len(patients)
    text = joined(risk, follow_up_text(follow_up, timing))
    return Paragraph(text), follow_up_plot(follow_up, timing, event, banded)


def median_text(follow_up: FollowUp, timing: Timing) -> str:
    median = FollowUpSummary.of(follow_up).median_follow_up
    if median is None:
        return tr("The median follow-up was not reached (reverse Kaplan–Meier).")
    return tr("Median follow-up was {time} (reverse Kaplan–Meier).", time=timing.length(median))


def follow_up_text(follow_up: FollowUp, timing: Timing) -> str:
    ends = FollowUpSummary.of(follow_up)
    parts = (
        tr("with the event, {n}", n=ends.events),
        tr("with a competing event, {n}", n=ends.competing) if ends.competing else "",
        tr("still at risk, {n}", n=ends.event_free),
        tr(
            "censored earlier, {n} ({share})",
            n=ends.censored,
            share=share_text(ends.censored / len(follow_up.time)),
        ),
    )
    standing = tr("At the horizon: {counts}.", counts="; ".join(filter(None, parts)))
    return joined(median_text(follow_up, timing), standing)


def _contrasts(dataset: Dataset, lost: np.ndarray) -> Iterator[tuple[float, str, str, str]]:
    """For each predictor, its largest standardised difference, its name and its two figures."""
    for predictor, values in zip(dataset.predictors, dataset.x.T, strict=True):
        sides = [values[rows & ~np.isnan(values)] for rows in (lost, ~lost)]
        if not all(map(len, sides)):
            continue
        if predictor.levels:
            tallies = (np.bincount(s.astype(int), minlength=len(predictor.levels)) for s in sides)
            means = np.array([each / each.sum() for each in tallies])
            variances = means * (1 - means)
        else:
            means, variances = (np.array([[f(s)] for s in sides]) for f in (np.mean, np.var))
        differences = (means[0] - means[1]) / np.sqrt(variances.mean(axis=0) + 1e-12)
        at = int(abs(differences).round(9).argmax())
        one, other = (share_text(m) if predictor.levels else compact(m, 3) for m in means[:, at])
        level = f": {predictor.levels[at]}" if predictor.levels else ""
        yield float(differences[at]), predictor.title + level, one, other


def _censored(table: Table, dataset: Dataset, lost: np.ndarray) -> Grid:
    found = sorted(_contrasts(dataset, lost), key=lambda each: -abs(each[0]))[:_MOST_COMPARED]
    caption = tr(
        "Means or shares, for the predictors that differ most. SMD: standardised mean difference. "
        "Low-risk patients stay longer, and so are censored more often; a warning appears if many "
        "are censored and the differences go beyond that. The censored are in rows {rows}.",
        rows=listing(map(str, table.file_rows[dataset.rows[lost]].tolist()), 10),
    )
    return Grid(
        tr("Who is censored before the horizon"),
        ("", tr("Censored"), tr("The others"), tr("SMD")),
        tuple((*texts, number(difference)) for difference, *texts in found),
        caption,
    )
