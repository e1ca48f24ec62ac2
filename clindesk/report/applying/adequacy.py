"""Is the second table large enough, and does the model beat an existing score there?"""

import math
from collections.abc import Iterator

from clindesk.engine.applying.adequacy import (
    ScoreTrial,
    precisions,
    score_trials,
)
from clindesk.engine.applying.applied import ValidationEstimates
from clindesk.engine.checks.verdicts import WANTED_WIDTHS
from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.results.assessment import SIGNIFICANCE
from clindesk.findings.about_applying import ABSENT_CLASS
from clindesk.findings.about_setup import FEW_EVENTS
from clindesk.report.blocks import Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name
from clindesk.report.figures.comparison import difference_text
from clindesk.report.phrases import joined
from clindesk.text import listing, mark, number, p_value, tr

_JUDGED = {
    "auc": mark("how well it tells patients apart (AUC)"),
    "observed_expected": mark("how far its risks are off on average (observed/expected)"),
    "calibration_slope": mark("how well its risks are spread (slope)"),
}


def size_verdict(validated: ValidationEstimates) -> str:
    """Whether the table is large enough, in words that agree with any caution on few events."""
    found, findings = precisions(validated), validated.applied.findings
    rough = [each for each in found if not each.suffices]
    few = FEW_EVENTS.among(findings) or ABSENT_CLASS.among(findings)
    if not (few or rough):
        return tr("This table is large enough to judge the model.")
    verdict = tr("This table is too small to measure the model's performance precisely.")
    if not few and len(rough) < len(found):
        verdict = tr(
            "This table is large enough to judge {enough}. It is too small to say precisely "
            "{rough}.",
            enough=listing(tr(_JUDGED[each.metric]) for each in found if each.suffices),
            rough=listing(tr(_JUDGED[each.metric]) for each in rough),
        )
    needed = max((each.needed or 0 for each in rough), default=0)
    more = tr("Judging the model fully would take about {count} patients like these.", count=needed)
    return joined(verdict, more if needed else "")


def size_section(validated: ValidationEstimates) -> Section:
    rows = tuple(
        (
            metric_name(each.metric),
            number(each.width) if math.isfinite(each.width) else "–",
            number(WANTED_WIDTHS[each.metric]),
            str(each.needed or "–"),
        )
        for each in precisions(validated)
    )
    grid = Grid(
        "",
        ("", tr("Width of the 95% interval"), tr("Width wanted"), tr("Patients needed")),
        rows,
        tr(
            "The width of observed/expected is relative to the ratio. Patients needed are "
            "projected from this table, since a width falls with the square root of their number."
        ),
    )
    lead = Paragraph(size_verdict(validated))
    return Section("size", tr("Is this table large enough?"), (lead, grid))


def score_verdicts(validated: ValidationEstimates) -> Iterator[str]:
    return map(_score_verdict, score_trials(validated))


def _score_verdict(trial: ScoreTrial) -> str:
    sentence = mark("The model does not clearly beat the existing score “{score}”.")
    if trial.score_auc.high < 0.5:
        sentence = mark("The existing score “{score}” seems to run the other way. Check that.")
    elif trial.pair.p < SIGNIFICANCE and trial.pair.difference > 0:
        sentence = mark("The model clearly beats the existing score “{score}”.")
    elif trial.pair.p < SIGNIFICANCE:
        sentence = mark("The existing score “{score}” clearly beats the model.")
    return tr(sentence, score=trial.score.column)


def scores_section(validated: ValidationEstimates) -> Section:
    """The model against each existing score. Empty without one."""
    title, trials = tr("Does it beat the existing score?"), score_trials(validated)
    if not trials:
        return Section("scores", title, ())
    rows = tuple(
        (
            trial.score.column,
            str(trial.rows),
            estimate_text("auc", trial.model_auc),
            estimate_text("auc", trial.score_auc),
            difference_text(
                "auc", Estimate(trial.pair.difference, trial.pair.low, trial.pair.high)
            ),
            "–" if math.isnan(trial.pair.p) else p_value(trial.pair.p),
        )
        for trial in trials
    )
    header = ("", tr("Rows"), tr("The model's AUC"), tr("The score's AUC"), tr("Difference"), "p")
    verdicts = Paragraph(joined(*map(_score_verdict, trials)))
    return Section("scores", title, (verdicts, Grid("", header, rows, score_method())))


def score_method() -> str:
    return tr(
        "Each existing score was compared with the model on the rows that have it, by the paired "
        "difference in AUC (DeLong), with Holm's adjustment."
    )
