"""One run of a study as a whole report."""

from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import islice

from clindesk.engine.applying.caveats import caveats_about, is_usable
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.fitting.model import Model
from clindesk.engine.models.trees.tree import DecisionTree
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.diagnostics import TreeStability
from clindesk.report.applying.equation import MOST_TERMS, equation_section
from clindesk.report.applying.external import external_sections
from clindesk.report.bedside.sections import bedside_sections
from clindesk.report.blocks import Block, Caution, Heading, Paragraph, Report, Section
from clindesk.report.figures.shapes import Plot
from clindesk.report.methods.formulas import formulas_section
from clindesk.report.methods.results import results_section
from clindesk.report.methods.section import methods_section, settings_section
from clindesk.report.methods.tripod import tripod_section
from clindesk.report.phrases import RESEARCH_USE
from clindesk.report.sections.choice import selection_section
from clindesk.report.sections.comparison.confusion import confusion_section
from clindesk.report.sections.comparison.curves import curves_section
from clindesk.report.sections.comparison.measures import (
    comparisons_section,
    measures_section,
    training_section,
)
from clindesk.report.sections.comparison.overview import overview_section
from clindesk.report.sections.diagnostics import requested_sections, searches_section
from clindesk.report.sections.findings import findings_section
from clindesk.report.sections.gains.added import added_section
from clindesk.report.sections.gains.runs import two_runs_section
from clindesk.report.sections.model.effects import inside_section
from clindesk.report.sections.model.terms import kept_section, shapes_section
from clindesk.report.sections.model.tree import tree_section
from clindesk.report.sections.patients import patients_section
from clindesk.report.sections.prognosis.risk_groups import prognosis_section
from clindesk.report.sections.ratios import ratios_section
from clindesk.report.sections.subgroups import subgroups_section
from clindesk.report.sections.summary import first_page
from clindesk.report.sections.transportability.centres import centres_section
from clindesk.report.sections.transportability.drift import drift_section
from clindesk.report.sections.usefulness import (
    calibration_section,
    decision_section,
    threshold_section,
)
from clindesk.study.study import Run, Study
from clindesk.text import mark, tr

_MOST_EXTERNAL = 2
_SHORT_NOTES = 400  # letters, which page one has room for
_SHORT_EQUATION = 45  # rows: about a page


class Length(Enum):
    """How much a report holds. The values are marked for translation."""

    SHORT = mark("Report")
    WITH_APPENDIX = mark("Report with appendix")
    ONE_PAGE = mark("One-page summary")


def build_report(study: Study, run: Run, length: Length = Length.SHORT) -> Report:
    """What the user asked for, such as subgroups or a second table, is in the short report too."""
    external, run = external_sections(run), run.anonymous()
    assessment, reporting, result = Assessment(run.result, run.reporting), run.reporting, run.result
    notes = tuple(Paragraph(line) for line in reporting.notes.splitlines() if line.strip())
    long_notes = len(reporting.notes) > _SHORT_NOTES or len(notes) > 3
    apart = long_notes and length is not Length.ONE_PAGE
    more = [*_elsewhere(external), *_runs_tried(study)]
    if notes and not apart:
        more += [Heading(tr("Author's notes")), *notes]
    summary, unsaid = first_page(assessment, more)
    sections = [summary, Section("notes", tr("Author's notes"), notes if apart else ())]
    if length is not Length.ONE_PAGE:
        sections += _body(assessment, run, summary, external, length)
        sections.append(two_runs_section(assessment, study.runs))
        sections += [findings_section(assessment, unsaid), methods_section(assessment, run)]
        sections.append(results_section(assessment, external))
    if length is Length.WITH_APPENDIX:
        given = {section.key for section in sections if section.blocks}
        sections += [each for each in _appendix(assessment, run) if each.key not in given]
        sections.append(tripod_section(assessment, run, [s.key for s in sections if s.blocks]))
    title = tr("Predicting “{outcome}”", outcome=result.plan.roles.outcome)
    if result.target.timing:
        title = tr("Predicting {target}", target=result.target.label)
    byline = (reporting.author.strip(), result.table.name, result.date)
    return Report(
        reporting.title.strip() or title,
        " · ".join(filter(None, byline)),
        tr(RESEARCH_USE),
        tuple(section for section in sections if section.blocks),
    )


def _elsewhere(external: list[Section]) -> Iterator[Block]:
    """Of the latest external validations, the lead sentence and any serious caution."""
    for section in external[-_MOST_EXTERNAL:]:
        yield Heading(section.title)
        for block in section.blocks:
            if isinstance(block, Paragraph) and block.lead:
                yield Paragraph(block.text)
            elif isinstance(block, Caution) and block.severity == "serious":
                yield block


def _runs_tried(study: Study) -> Iterator[Block]:
    """Nothing is said of a lone run: others may have been tried outside this study."""
    if len(study.runs) > 1:
        tried = tr(
            "This is one of {n} runs tried in this study. If it was picked for its results, they "
            "are optimistic.",
            n=len(study.runs),
        )
        yield Caution(tried, "note")


def _body(
    assessment: Assessment, run: Run, summary: Section, external: list[Section], length: Length
) -> Iterator[Section]:
    result, usable = assessment.result, recommended(assessment) is not None
    plotted = any(isinstance(block, Plot) for block in summary.blocks)
    yield patients_section(assessment, whole=length is Length.WITH_APPENDIX)
    if assessment.reporting.ratios:
        yield ratios_section(assessment)
    yield overview_section(assessment, with_aucs=usable or not plotted)
    yield from (prognosis_section(assessment), threshold_section(assessment))
    if assessment.focus != result.pick or (usable and not plotted):
        yield from (calibration_section(assessment), decision_section(assessment))
    yield added_section(assessment)
    yield from (
        centres_section(assessment, brief=length is Length.SHORT),
        drift_section(assessment),
    )
    if assessment.reporting.subgroups:
        yield subgroups_section(assessment)
    yield from (*external, *requested_sections(assessment))
    whole_tree = (
        length is Length.WITH_APPENDIX
        or assessment.focus == DecisionTree.key
        or any(isinstance(part, TreeStability) for part in result.diagnostics)
    )
    yield tree_section(assessment, brief=not whole_tree)
    yield from _terms(assessment)
    if model := _with_equation(assessment, [assessment.classifier]):
        most = _SHORT_EQUATION if length is Length.SHORT else MOST_TERMS
        yield equation_section(model, most, against=assessment.reporting.references)


def _terms(assessment: Assessment) -> Iterator[Section]:
    """Curves and a lasso are there only if asked for. The curves are those of one regression."""
    keys = list(dict.fromkeys([assessment.classifier, *assessment.result.evaluations]))
    curves = (shapes_section(assessment, key) for key in keys)
    yield from islice((section for section in curves if section.blocks), 1)
    yield from (kept_section(assessment, key) for key in keys)


def _appendix(assessment: Assessment, run: Run) -> Iterator[Section]:
    yield from (calibration_section(assessment), decision_section(assessment))
    yield from (ratios_section(assessment), measures_section(assessment, fold_table=False))
    if assessment.comparisons:
        yield comparisons_section(assessment)
    yield from (selection_section(assessment), searches_section(assessment))
    yield from (curves_section(assessment), confusion_section(assessment))
    yield from (training_section(assessment), inside_section(assessment, assessment.classifier))
    if model := _with_equation(assessment, [assessment.classifier, *assessment.result.evaluations]):
        yield from bedside_sections(assessment, model.key)
    yield from (settings_section(assessment), formulas_section(assessment.result))


def _with_equation(assessment: Assessment, keys: Iterable[str]) -> Model | None:
    """The first of these models that has an equation and is fit to be used."""
    models = (assessment.result.evaluations[key].final for key in keys)
    printable = (model for model in models if model.classifier.traits.has_equation)
    return next((m for m in printable if is_usable(caveats_about(assessment, m.key))), None)
