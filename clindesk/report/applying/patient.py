"""One patient's risk, and what led to it."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.analyses.interpretation import rows_by_node
from clindesk.engine.applying.apply import scored
from clindesk.engine.applying.patient import patient_findings
from clindesk.engine.applying.ranges import risk_ranges
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.fitting.risk_limits import risk_limits
from clindesk.engine.metrics.counts import classify
from clindesk.engine.models.trees.tree import DecisionTree
from clindesk.engine.results.score_card import has_card, total_points
from clindesk.findings import ranked
from clindesk.report.applying.explanation import patient_explanation
from clindesk.report.applying.model_card import research_use
from clindesk.report.applying.wording import cautions, decision_rule, no_interval, target
from clindesk.report.blocks import Block, Bullets, Grid, Heading, Paragraph
from clindesk.report.estimates import patient_risk_text
from clindesk.report.phrases import joined
from clindesk.report.sections.model.tree import tree_path
from clindesk.text import span, tr, trn


def patient_blocks(shared: SharedModel, x: np.ndarray) -> Iterator[Block]:
    """One patient's risk and its reasons. `x` has each predictor's value, NaN if not known."""
    classes, risks = shared.model.classes, scored(shared, x[None])[0]
    limits = risk_limits(shared.model, x[None])
    called = int(classify(risks, shared.positive, shared.threshold))
    if len(classes) > 2:
        likeliest = tr(
            "Most likely “{name}”: {risk}",
            name=classes[called],
            risk=patient_risk_text(risks[called]),
        )
        yield Heading(likeliest)
    else:
        risk = patient_risk_text(risks[shared.positive])
        yield Heading(tr("Risk of {target}: {risk}", target=target(shared), risk=risk))
    if has_card(shared.model):
        yield Paragraph(
            tr("Total points: {n}.", n=total_points(shared.model, x[None])[0]), lead=True
        )
    low, high = risk_ranges(shared, x[None])[0]
    if not np.isnan(low):
        depends = tr(
            "Depending on what was left empty, the risk of “{name}” could be anywhere from {low} "
            "to {high}.",
            name=shared.detected,
            low=patient_risk_text(low),
            high=patient_risk_text(high),
        )
        yield Paragraph(depends, lead=True)
    elif limits is not None:  # beside that range, an interval would only look too sure
        yield _interval(limits[0, called if len(classes) > 2 else shared.positive])
    if limits is None:
        yield Paragraph(no_interval())
    yield Paragraph(joined(tr("Predicted: “{name}”.", name=classes[called]), decision_rule(shared)))
    care = tr("Do not use this risk to decide on a patient's care.")
    yield Paragraph(joined(research_use(), care), small=True)
    found = patient_findings(shared, x)
    yield from cautions(ranked(found))
    if len(classes) > 2:
        yield _each_class(classes, risks, None if limits is None else limits[0])
    if by_horizon := shared.model.by_horizon.values():
        rows = tuple(
            (
                one.risk_name(shared.detected),
                patient_risk_text(one.risks(x[None])[0, shared.positive]),
            )
            for one in by_horizon
        )
        yield Grid(tr("Risk by each horizon"), ("", tr("Risk")), rows)
    explained = called if len(classes) > 2 else shared.positive
    yield from patient_explanation(shared, x, explained, lambda at: _named(shared, x, at))
    if shared.model.key == DecisionTree.key and (path := tree_path(shared.model, x)):
        yield Paragraph(tr("The path through the tree"), lead=True)
        yield Bullets(tuple(path))
        yield _leaf(shared, x)


def _interval(limits: np.ndarray) -> Paragraph:
    return Paragraph(
        tr(
            "95% interval: {low} to {high}. It shows how well the study pins down the risk of "
            "patients with these values, and does not allow for another hospital being different.",
            low=patient_risk_text(limits[0]),
            high=patient_risk_text(limits[1]),
        )
    )


def _each_class(classes: tuple[str, ...], risks: np.ndarray, limits: np.ndarray | None) -> Grid:
    columns = {tr("Class"): list(classes), tr("Risk"): list(map(patient_risk_text, risks))}
    if limits is not None:
        columns[tr("95% interval")] = [span(*map(patient_risk_text, own)) for own in limits]
    rows = tuple(tuple(cells[at] for cells in columns.values()) for at in np.argsort(-risks))
    return Grid(tr("Risk of each class"), tuple(columns), rows)


def _leaf(shared: SharedModel, x: np.ndarray) -> Paragraph:
    """Says how many training rows share the patient's leaf, whose risk is only as sure as that."""
    reached = rows_by_node(shared.model, x[None])
    leaf = max(node for node, rows in reached.items() if len(rows))
    return Paragraph(
        trn(
            "The risk rests on the {n} training row that took this path.",
            "The risk rests on the {n} training rows that took this path.",
            int(shared.model.arrays["rows"][leaf]),
        )
    )


def _named(shared: SharedModel, x: np.ndarray, at: int) -> str:
    predictor = shared.model.predictors[at]
    used = shared.model.preparation.filled(x[None])[0, at]
    value = predictor.value_text(float(f"{used:.6g}") if np.isnan(x[at]) else used)
    if np.isnan(x[at]):
        return tr("{name} (not known: taken as {value})", name=predictor.shown_name, value=value)
    return f"{predictor.shown_name} = {value}"
