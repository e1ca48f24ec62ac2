"""A run's regression for use on paper."""

from dataclasses import replace

from clindesk.engine.applying.caveats import caveats_about, is_usable
from clindesk.engine.applying.cohort import summarise
from clindesk.engine.fitting.model import Model
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.horizons import key_with_horizons
from clindesk.report.bedside.equation import equation_section
from clindesk.report.bedside.nomogram import nomogram_section
from clindesk.report.blocks import Section


def printed_equation(assessment: Assessment, key: str, most: int) -> tuple[Section, ...]:
    """The equation, if it has at most so many terms. None where `bedside_sections` has none."""
    model = _fit_for_paper(assessment, key)
    return (equation_section(model, most, against=_references(assessment)),) if model else ()


def bedside_sections(assessment: Assessment, key: str) -> tuple[Section, ...]:
    """The equation and the nomogram. None for another kind of model, or one unfit for use."""
    if (model := _fit_for_paper(assessment, key)) is None:
        return ()
    dataset = assessment.result.dataset
    cohort = summarise(model, dataset.x, dataset.target.outcomes, dataset.patients)
    written = equation_section(model, against=_references(assessment))
    return written, nomogram_section(model, cohort)


def horizons_nomogram(assessment: Assessment) -> tuple[Section, ...]:
    """The nomogram of the regression that has several horizons, whichever model is described."""
    key = key_with_horizons(assessment.result)
    sections = bedside_sections(assessment, key)[1:] if key else ()
    return tuple(replace(section, model=key or "") for section in sections)


def _fit_for_paper(assessment: Assessment, key: str) -> Model | None:
    evaluation = assessment.result.evaluations.get(key)
    if not (evaluation and evaluation.final.classifier.traits.has_equation):
        return None
    if not is_usable(caveats_about(assessment, key)):
        return None
    outcome, model = assessment.target.shown_name, evaluation.final
    return replace(model, classes=tuple(f"{outcome} = {name}" for name in model.classes))


def _references(assessment: Assessment) -> dict[str, str]:
    """The reference categories, which are those of any ratios in the report."""
    chosen = dict(assessment.reporting.references)
    if assessment.reporting.ratios:
        design = assessment.ratios.design
        columns = ((design.predictors[at], level) for at, level in design.references.items())
        chosen |= {column.name: column.levels[level] for column, level in columns}
    return chosen
