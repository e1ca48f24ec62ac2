"""An external validation's Results, as text for a paper, and its Limitations."""

from collections.abc import Iterator

from clindesk.engine.applying.applied import ValidationEstimates
from clindesk.engine.applying.recalibration import ModelUpdate
from clindesk.report.applying.adequacy import score_verdicts, size_verdict
from clindesk.report.applying.external import judgements
from clindesk.report.applying.recalibration import update_result
from clindesk.report.applying.wording import cautions, target
from clindesk.report.blocks import Block, Caution, Heading, Paragraph, Section
from clindesk.report.estimates import estimate_phrase, plain_estimate_text, share_text
from clindesk.report.phrases import joined, threshold_text
from clindesk.text import tr

_CALIBRATION = ("observed_expected", "calibration_slope", "brier")
_AT_THRESHOLD = ("sensitivity", "specificity", "precision", "npv")


def results_section(validated: ValidationEstimates, update: ModelUpdate | None) -> Section:
    """A draft of the Results. `update` is the recalibration that the report shows, if any."""
    paragraphs = (Paragraph(text) for text in _results(validated, update))
    return Section("results", tr("Results"), tuple(paragraphs), draft=True)


def _results(validated: ValidationEstimates, update: ModelUpdate | None) -> Iterator[str]:
    shared, found = validated.shared, validated.estimates

    def figures(metrics: tuple[str, ...]) -> str:
        return "; ".join(estimate_phrase(metric, found[metric]) for metric in metrics)

    patients = tr(
        "The validation included {patients} patients, of whom {cases} had {target}. The mean "
        "predicted risk was {risk}, and the observed risk {observed}.",
        patients=validated.applied.cohort.patients,
        cases=validated.patients_by_side[0],
        target=target(shared),
        risk=share_text(validated.predictions.mean_risk),
        observed=share_text(validated.predictions.observed_share),
    )
    ranking = ("auc", "c_index") if shared.timing else ("auc",)
    telling = tr("Discrimination: {figures}.", figures=figures(ranking))
    right = tr("Calibration and overall error: {figures}.", figures=figures(_CALIBRATION))
    yield joined(patients, telling, right, *judgements(validated), *score_verdicts(validated))
    yield tr(
        "At a risk threshold of {threshold}: {figures}. Net benefit was {benefit}, against "
        "{everyone} for treating everyone.",
        threshold=threshold_text(shared.threshold),
        figures=figures(_AT_THRESHOLD),
        benefit=plain_estimate_text(validated.net_benefit(), 3),
        everyone=plain_estimate_text(validated.net_benefit(True), 3),
    )
    if update:
        after = [estimate_phrase(metric, update.estimates[metric]) for metric in _CALIBRATION]
        yield joined(
            tr("The model was then recalibrated on these patients."),
            update_result(update),
            tr(
                "Cross-validated, the updated model gave {figures}. It needs a validation of its "
                "own.",
                figures="; ".join(after),
            ),
        )


def limitations_section(validated: ValidationEstimates) -> Section:
    """Every standing caution: this table's, and then those that came with the model."""
    caveats, findings = validated.shared.caveats, validated.applied.findings
    own = [one for one in findings if one not in caveats and not one.definition.routine]
    blocks: list[Block] = [Paragraph(size_verdict(validated)), *cautions(own)]
    earlier = (Caution(one.on_paper(), one.severity) for one in validated.shared.limitations)
    if inherited := [*cautions(caveats), *earlier]:
        blocks += (Heading(tr("Of the model's development")), *inherited)
    return Section("findings", tr("Limitations"), tuple(blocks))
