"""One table of performance for several horizons."""

from collections.abc import Sequence
from dataclasses import replace

from clindesk.engine.data.timing import Timing
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.horizons import AtHorizon, key_with_horizons
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name, share_text
from clindesk.report.phrases import joined, subject
from clindesk.report.sections.findings import unreliable
from clindesk.report.sections.prognosis.curves_by import risk_text
from clindesk.text import listing, tr

_SHOWN = ("auc", "c_index", "brier", "observed_expected", "calibration_slope")


def horizons_section(assessment: Assessment) -> Section:
    """The figures at each horizon. Empty unless there are further horizons."""
    key, timing = key_with_horizons(assessment.result), assessment.target.timing
    if not (key and timing):
        return Section("horizons", "", ())
    main = tr(
        "The classifiers were compared, and the threshold set, at {horizon}.",
        horizon=timing.horizon_text,
    )
    lead = Paragraph(joined(horizons_text(assessment), main))
    grid = horizons_grid(_as_quoted(assessment, key), timing)
    blocks: tuple[Block, ...] = (lead, *unreliable(assessment), grid)
    return Section("horizons", tr("Risk by each horizon"), blocks, model=key)


def _as_quoted(assessment: Assessment, key: str) -> list[AtHorizon]:
    """The horizons, the main one with the AUC that the other pages give."""
    main = assessment.target.timing and assessment.target.timing.horizon
    auc = {"auc": assessment.auc(key)}
    return [
        replace(each, metrics={**each.metrics, **auc}) if each.horizon == main else each
        for each in assessment.horizons
    ]


def horizons_text(assessment: Assessment) -> str:
    """The AUC at each horizon, in a sentence. Empty unless there are further ones."""
    key, timing = key_with_horizons(assessment.result), assessment.target.timing
    if not (key and timing):
        return ""
    aucs = (
        tr(
            "{auc} at {horizon}",
            auc=estimate_text("auc", each.metrics["auc"]),
            horizon=timing.at(each.horizon).horizon_text,
        )
        for each in _as_quoted(assessment, key)
    )
    return tr(
        "From one fit of {name}, the AUC (95% CI) was {aucs}.",
        name=subject(assessment, key),
        aucs=listing(aucs),
    )


def horizons_grid(horizons: Sequence[AtHorizon], timing: Timing) -> Grid:
    """A column for each horizon."""
    ends = [each.predictions.follow_up for each in horizons if each.predictions.follow_up]
    rows = (
        (tr("Events"), *(str(each.is_case.sum()) for each in ends)),
        (tr("Still at risk"), *(str(each.is_event_free.sum()) for each in ends)),
        (tr("Observed risk"), *(risk_text(each.observed) for each in horizons)),
        (
            tr("Mean predicted"),
            *(share_text(each.predictions.risks[..., 1].mean()) for each in horizons),
        ),
        *(
            (metric_name(key), *(estimate_text(key, each.metrics[key]) for each in horizons))
            for key in _SHOWN
        ),
    )
    return Grid(
        tr("Performance at each horizon"),
        ("", *(timing.at(each.horizon).horizon_text for each in horizons)),
        rows,
        tr("Brackets hold 95% CIs. Each figure is from patients that the model had not seen."),
    )
