"""A run's regression for use on paper."""

from clindesk.engine.applying.caveats import caveats_about, is_usable
from clindesk.engine.applying.cohort import summarise
from clindesk.engine.results.assessment import Assessment
from clindesk.report.applying.equation import equation_section
from clindesk.report.bedside.nomogram import nomogram_section
from clindesk.report.blocks import Section


def bedside_sections(assessment: Assessment, key: str) -> tuple[Section, ...]:
    """The equation and the nomogram. None for another kind of model, or one unfit for use."""
    evaluation, dataset = assessment.result.evaluations.get(key), assessment.result.dataset
    if not (evaluation and evaluation.final.classifier.traits.has_equation):
        return ()
    if not is_usable(caveats_about(assessment, key)):
        return ()
    model = evaluation.final
    cohort = summarise(model, dataset.x, dataset.target.outcomes, dataset.patients)
    written = equation_section(model, against=assessment.reporting.references)
    return written, nomogram_section(model, cohort)
