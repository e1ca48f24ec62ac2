"""Would acting on the risks do more good than treating everyone, or no one?"""

from collections.abc import Sequence
from dataclasses import replace

from clindesk.engine.checks.verdicts import net_benefit
from clindesk.engine.metrics.plot_points.benefit import FEWEST_GAINING, DecisionCurve
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Paragraph, Section
from clindesk.report.figures.performance import Series, decision_plot, with_threshold
from clindesk.report.phrases import case_note, joined, subject, threshold_text
from clindesk.report.sections.comparison.roc import series_against_rest
from clindesk.report.sections.usefulness.parts import JudgedPlot, opening, rivals
from clindesk.text import mark, tr


def _verdict(name: str, curve: DecisionCurve, threshold: float | None) -> str:
    if (clear := curve.clear_range) is None:
        lead = mark("At no threshold is {name} clearly better than treating everyone or no one.")
        return tr(lead, name=name)
    outside = ""
    if threshold is not None and not clear[0] <= round(threshold, 3) <= clear[1]:
        risk = threshold_text(threshold)
        outside = tr("The threshold in use, {risk}, lies outside that range.", risk=risk)
    better = tr(
        "If you would act at a risk between {low} and {high}, {name} does clearly better than "
        "treating everyone or no one.",
        name=name,
        low=threshold_text(clear[0]),
        high=threshold_text(clear[1]),
    )
    return joined(better, outside)


def judge_series(
    series: Series, name: str, others: Sequence[Series] = (), threshold: float | None = None
) -> JudgedPlot:
    """The net benefit of any predictions. `name` is the model's, inside a sentence."""
    curve = net_benefit(series.predictions)
    return JudgedPlot(decision_plot(series, curve, others), _verdict(name, curve, threshold))


def judge_decisions(assessment: Assessment, key: str) -> JudgedPlot:
    """A model's decision curve beside the existing scores', or a score's beside the model's."""
    series, cutoff = series_against_rest(assessment, key), assessment.cutoff(key)
    threshold = None if cutoff.typed or assessment.target.is_multiclass else cutoff.typical
    return judge_series(series, subject(assessment, key), rivals(assessment, key), threshold)


def decision_section(assessment: Assessment) -> Section:
    """The focus's net benefit against treating everyone or no one."""
    key = assessment.focus
    plot, verdict = judge_decisions(assessment, key)
    if not (cutoff := assessment.cutoff(key)).typed:
        plot = with_threshold(plot, assessment.against_rest(key), cutoff.typical)
    meaning = tr(
        "Net benefit is the cases found per patient, less the false alarms weighted by the "
        "threshold: acting at a risk of 20% means accepting four false alarms for each case "
        "found. “Treating” stands for any action, such as a test or a referral. “Clearly” means "
        "that the gain over each policy is beyond chance, allowing for the many thresholds, with "
        "at least {n} cases found and {n} other patients cleared.",
        n=FEWEST_GAINING,
    )
    blocks = (
        *opening(assessment, verdict),
        replace(plot, size="wide"),
        Paragraph(joined(case_note(assessment), meaning), small=True),
    )
    return Section("decision", tr("Would it improve decisions?"), blocks)
