"""One run of a study as a whole report."""

from collections.abc import Iterator
from dataclasses import replace

from clindesk.engine.results.assessment import Assessment
from clindesk.report.applying.equation import equation_section
from clindesk.report.applying.external import external_sections
from clindesk.report.blocks import Block, Caution, Grid, Heading, Paragraph, Report, Section
from clindesk.report.methods.section import methods_section, settings_section
from clindesk.report.methods.tripod import tripod_section
from clindesk.report.phrases import RESEARCH_USE
from clindesk.report.sections.confusion import confusion_section
from clindesk.report.sections.curves import curves_section
from clindesk.report.sections.diagnostics import extra_sections
from clindesk.report.sections.findings import findings_section
from clindesk.report.sections.measures import (
    comparisons_section,
    measures_section,
    training_section,
)
from clindesk.report.sections.patients import patients_section
from clindesk.report.sections.subgroups import subgroups_section
from clindesk.report.sections.summary import summary_section
from clindesk.report.sections.usefulness import (
    calibration_section,
    decision_section,
    threshold_section,
)
from clindesk.study.study import Run, Study
from clindesk.text import tr

_MOST_EXTERNAL = 2
_ROOMY = 1600  # letters
_SHORT_NOTES = 400  # letters, which page one has room for


def build_report(study: Study, run: Run, full: bool = True) -> Report:
    assessment, reporting, result = Assessment(run.result, run.reporting), run.reporting, run.result
    notes = tuple(Paragraph(line) for line in reporting.notes.splitlines() if line.strip())
    apart = full and (len(reporting.notes) > _SHORT_NOTES or len(notes) > 3)
    external, summary = external_sections(run), summary_section(assessment)
    *body, notice = summary.blocks
    body += [*_elsewhere(external), _runs_tried(study)]
    if notes and not apart:
        body += [Heading(tr("Author's notes")), *notes]
    sections = [replace(summary, blocks=(*_uncrowded(body), notice))]
    if apart:
        sections.append(Section("notes", tr("Author's notes"), notes))
    if full:
        sections += _details(assessment, run, external)
        sections.append(tripod_section(assessment, run, [section.key for section in sections]))
    title = tr("Predicting “{outcome}”", outcome=result.plan.roles.outcome)
    byline = (reporting.author.strip(), result.table.name, result.date)
    return Report(
        reporting.title.strip() or title,
        " · ".join(filter(None, byline)),
        tr(RESEARCH_USE),
        tuple(sections),
    )


def _uncrowded(blocks: list[Block]) -> list[Block]:
    """Where page one would overflow its table gives way, since the plot says the essentials."""
    letters = sum(len(one.text) for one in blocks if isinstance(one, Paragraph | Caution))
    return [one for one in blocks if letters <= _ROOMY or not isinstance(one, Grid)]


def _elsewhere(external: list[Section]) -> Iterator[Block]:
    """Of the latest external validations, the lead sentence and any serious caution."""
    for section in external[-_MOST_EXTERNAL:]:
        yield Heading(section.title)
        for block in section.blocks:
            if isinstance(block, Paragraph) and block.lead:
                yield Paragraph(block.text)
            elif isinstance(block, Caution) and block.severity == "serious":
                yield block


def _runs_tried(study: Study) -> Block:
    if len(study.runs) < 2:
        return Paragraph(tr("This is the only run tried in this study."), small=True)
    return Caution(
        tr(
            "This is one of {n} runs tried in this study. If it was picked for its results, they "
            "are optimistic.",
            n=len(study.runs),
        ),
        "note",
    )


def _details(assessment: Assessment, run: Run, external: list[Section]) -> list[Section]:
    models = (evaluation.final for evaluation in assessment.result.evaluations.values())
    return [
        patients_section(assessment),
        findings_section(assessment),
        curves_section(assessment),
        *([comparisons_section(assessment)] if assessment.comparisons else []),
        threshold_section(assessment),
        calibration_section(assessment),
        decision_section(assessment),
        *([subgroups_section(assessment)] if assessment.reporting.subgroups else []),
        *external,
        measures_section(assessment, fold_table=False),
        confusion_section(assessment),
        training_section(assessment),
        *extra_sections(assessment),
        *(equation_section(model) for model in models if model.classifier.traits.has_equation),
        methods_section(assessment, run),
        settings_section(assessment, run),
    ]
