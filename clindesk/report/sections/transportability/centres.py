"""Will it work in another hospital?"""

import math
from collections.abc import Iterator

import numpy as np

from clindesk.engine.metrics.by_centre import (
    CENTRES_TO_PREDICT,
    LEAST_OF_EACH,
    LEAST_PATIENTS,
    ByCentre,
    Centre,
)
from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.centres import centres_of
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import (
    estimate_text,
    interval_text,
    metric_name,
    share_text,
    value_text,
)
from clindesk.report.figures.shapes import Axis, Plot, Points, Rule, Style
from clindesk.report.figures.styles import style_of, whiskers
from clindesk.report.phrases import case_note, joined
from clindesk.report.sections.findings import unreliable
from clindesk.text import listing, mark, quoted, tr, trn

_MOST_DRAWN = 30
_IDEAL = {"calibration_slope": 1.0, "observed_expected": 1.0}
_FAIR_RATIO = 1.25  # risks within a quarter of the truth
_READING = {
    "auc": mark("Further right is better. The upright line is the average centre."),
    "calibration_slope": mark("Left of 1 the risks are too extreme, and right of it too timid."),
    "observed_expected": mark("Left of 1 the risks are too high, and right of it too low."),
}


def centres_section(assessment: Assessment, brief: bool = False) -> Section:
    """The figures by centre, if there is one. If `brief`, centres not left out are not drawn."""
    title, key = tr("Will it work in another hospital?"), assessment.focus
    if (found := centres_of(assessment, key)) is None:
        return Section("centres", title, ())
    lead, *rest = centre_blocks(found, style_of(assessment, assessment.focus))
    if brief and not found.unseen:
        rest = [block for block in rest if isinstance(block, Grid)]
    note = Paragraph(case_note(assessment), small=True)
    return Section("centres", title, (lead, *unreliable(assessment), *rest, note))


def centre_blocks(found: ByCentre, style: Style) -> Iterator[Block]:
    """The answer on other centres, and then its figures."""
    yield Paragraph(expectation(found), lead=True)
    if risks := risks_verdict(found):
        yield Paragraph(risks)
    if any(pooled.centres > 1 for pooled in found.pooled.values()):
        yield _summary_grid(found)
    drawn = _largest(found)
    for metric in found.pooled:
        if any(math.isfinite(centre.estimates[metric].value) for centre in drawn):
            yield _forest(found, drawn, metric, style)
    if notes := joined(*_notes(found, drawn)):
        yield Paragraph(notes, small=True)


def expectation(found: ByCentre) -> str:
    """The AUC to expect elsewhere, or why that cannot be said."""
    auc = found.pooled["auc"]
    if auc.predicts:
        expected = tr(
            "In a new hospital like these, expect an AUC between {low} and {high} (95% prediction "
            "interval from {count} centres).",
            low=value_text("auc", auc.prediction_low),
            high=value_text("auc", auc.prediction_high),
            count=auc.centres,
        )
        useless = tr("In some, the model may do no better than chance.")
        return joined(expected, useless if auc.prediction_low <= 0.5 else "")
    values = [centre.estimates["auc"].value for centre in _pooled_in(found, "auc")]
    seen = tr(
        "In the {count} centres that are large enough to judge, the AUC ran from {low} to {high}.",
        count=len(values),
        low=value_text("auc", min(values, default=math.nan)),
        high=value_text("auc", max(values, default=math.nan)),
    )
    if found.unseen:
        why = tr(
            "What to expect in a new hospital cannot be said: that takes at least {least} "
            "centres, each with {each} cases and {each} non-cases.",
            least=CENTRES_TO_PREDICT,
            each=LEAST_OF_EACH,
        )
    else:
        why = tr(
            "The models had learnt from these same centres: to know what to expect in a new "
            "hospital, validate by leaving one centre out."
        )
    return joined(seen if len(values) > 1 else "", why)


def risks_verdict(found: ByCentre) -> str:
    """How far off the risks may be in a new centre. Empty if that cannot be said."""
    ratio = found.pooled["observed_expected"]
    if not ratio.predicts:
        return ""
    spread = tr(
        "For every 100 cases that the model predicts there, expect between {low} and {high}.",
        low=round(100 * ratio.prediction_low),
        high=round(100 * min(ratio.prediction_high, 1000)),
    )
    if ratio.prediction_low >= 1 / _FAIR_RATIO and ratio.prediction_high <= _FAIR_RATIO:
        return spread
    advice = tr("Check the risks on that hospital's patients, and recalibrate them if need be.")
    return joined(spread, advice)


def pooling_method() -> str:
    return tr(
        "The centres' AUC (as a logit), calibration slope and observed/expected ratio (as a "
        "logarithm) were pooled by random effects, with REML and Hartung and Knapp's interval; "
        "prediction intervals, where given, use t with k − 2 degrees of freedom for k centres."
    )


def _summary_grid(found: ByCentre) -> Grid:
    rows = tuple(
        (
            metric_name(metric),
            str(pooled.centres),
            estimate_text(metric, pooled.mean),
            interval_text(metric, _predicted(found, metric)) if pooled.predicts else "–",
            "–" if math.isnan(pooled.i_squared) else share_text(pooled.i_squared),
        )
        for metric, pooled in found.pooled.items()
    )
    header = ("", tr("Centres"), tr("Average centre (95% CI)"), tr("A new centre"), "I²")
    caption = tr(
        "“A new centre” is the 95% prediction interval. Where centres differ little, it is "
        "somewhat too narrow."
    )
    about_i = tr("I² is the share of the variation between centres that is not chance.")
    title = tr("Over all centres (random effects)")
    if any(pooled.predicts for pooled in found.pooled.values()):
        return Grid(title, header, rows, joined(caption, about_i))
    return Grid(title, (*header[:3], header[4]), tuple((*r[:3], r[4]) for r in rows), about_i)


def _predicted(found: ByCentre, metric: str) -> Estimate:
    pooled = found.pooled[metric]
    return Estimate(math.nan, pooled.prediction_low, pooled.prediction_high)


def _pooled_in(found: ByCentre, metric: str) -> list[Centre]:
    return [centre for centre in found.shown if metric in centre.contributions]


def _largest(found: ByCentre) -> list[Centre]:
    kept = {centre.name for centre in sorted(found.shown, key=lambda c: -c.rows)[:_MOST_DRAWN]}
    return [centre for centre in found.shown if centre.name in kept]


def _forest(found: ByCentre, drawn: list[Centre], metric: str, style: Style) -> Plot:
    pooled = found.pooled[metric]
    names = [f"{centre.name} ({centre.cases}/{centre.rows})" for centre in drawn]
    estimates = [centre.estimates[metric] for centre in drawn]
    notes = [estimate_text(metric, each) for each in estimates]
    counted = [at for at, centre in enumerate(drawn) if metric in centre.contributions]
    others = [at for at in range(len(drawn)) if at not in counted]
    marks: list[Points | Rule] = [
        whiskers([_on_axis(metric, estimates[at]) for at in counted], counted, style),
        Points(
            [_on_axis(metric, estimates[at]).value for at in others],
            np.array(others),
            style,
            hollow=True,
        ),
    ]
    if pooled.centres > 1:
        marks.append(whiskers([pooled.mean], [len(names)], Style()))
        names.append(tr("Average centre"))
        notes.append(estimate_text(metric, pooled.mean))
    if pooled.predicts:
        ends = ([pooled.prediction_low], [pooled.prediction_high])
        marks.append(Points([pooled.mean.value], [len(names)], x_ends=ends, hollow=True))
        names.append(tr("A new centre"))
        notes.append(interval_text(metric, _predicted(found, metric)))
    if math.isfinite(line := _IDEAL.get(metric, pooled.mean.value)):
        marks.insert(0, Rule(line, vertical=True))
    return Plot(
        tr("{metric} in each centre", metric=metric_name(metric)),
        joined(tr(_READING[metric]), tr("Lines are 95% intervals; in brackets, cases/all.")),
        Axis(metric_name(metric), log=metric == "observed_expected"),
        Axis("", names=tuple(names)),
        tuple(marks),
        size="rows",
        row_notes=tuple(notes),
    )


def _on_axis(metric: str, estimate: Estimate) -> Estimate:
    """An estimate as a log scale can hold it, since a ratio of 0 has no place there."""
    off = metric == "observed_expected" and not estimate.value > 0
    return Estimate(*np.full(3, np.nan)) if off else estimate


def _notes(found: ByCentre, drawn: list[Centre]) -> Iterator[str]:
    judged = found.shown
    if tiny := len(found.each) - len(judged):
        yield trn(
            "{n} centre with fewer than {least} patients was tested, but has no figures of its "
            "own.",
            "{n} centres with fewer than {least} patients were tested, but have no figures of "
            "their own.",
            tiny,
            least=LEAST_PATIENTS,
        )
    if found.joined:
        yield tr(
            "So that the totals give no patient's outcome away, the next smallest centre is shown "
            "and averaged with them added: “{name}”.",
            name=found.joined.name,
        )
    if short := [quoted(centre.name) for centre in judged if not centre.followed]:
        yield tr(
            "Where follow-up does not reach the horizon, a centre has no figures: {names}.",
            names=listing(short),
        )
    partly = (centre for centre in judged if centre.followed)
    if few := [quoted(centre.name) for centre in partly if "auc" not in centre.contributions]:
        yield tr(
            "With fewer than {least} cases or non-cases, a centre counts towards the average "
            "observed/expected ratio alone (as half a case if it has none): {names}.",
            least=LEAST_OF_EACH,
            names=listing(few),
        )
    if len(drawn) < len(judged):
        yield tr(
            "The plots show the {count} largest of {total} centres; the summaries use them all.",
            count=len(drawn),
            total=len(judged),
        )
