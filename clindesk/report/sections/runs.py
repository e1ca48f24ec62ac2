"""A study's runs side by side."""

from collections.abc import Sequence

from clindesk.engine.checks.after import standing_flaws
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Caution, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text
from clindesk.report.sections.conclusion import conclusion
from clindesk.study.study import Run
from clindesk.text import tr, trn


def runs_section(runs: Sequence[Run]) -> Section:
    """A line for each run of the study."""
    header = (
        tr("Run no."),
        tr("Outcome"),
        tr("Validation"),
        tr("Recommended model"),
        tr("Rows"),
        tr("Predictors"),
        tr("Classifiers"),
        tr("AUC (95% CI)"),
    )
    assessed = list(enumerate((Assessment(run.result, run.reporting) for run in runs), 1))
    rows = tuple(_row(number, assessment) for number, assessment in assessed)
    cautions = (
        Caution(tr("Run {n}: {flaw}", n=number, flaw=conclusion(assessment)[0]), "serious")
        for number, assessment in assessed
        if standing_flaws(assessment)
    )
    lead = trn(
        "This study has {n} run.",
        "This study has {n} runs. Picking the best of many runs flatters it, so the report says "
        "how many were tried.",
        len(runs),
    )
    grid = Grid(tr("Runs"), header, rows, text_columns=4)
    return Section("runs", tr("Runs"), (Paragraph(lead, lead=True), grid, *cautions))


def _row(number: int, assessment: Assessment) -> tuple[str, ...]:
    result = assessment.result
    plan, splits = result.plan, result.splits
    validation = plan.validation
    scheme = (
        tr(validation.scheme.name),
        validation.scheme.size(splits),
        tr("seed {seed}", seed=validation.seed),
        tr(plan.search.name) if plan.search.tunes else "",
    )
    return (
        f"{number} ({result.date})",
        f"{plan.roles.outcome} = {plan.roles.positive}",
        ", ".join(filter(None, scheme)),
        assessment.name(result.pick) if recommended(assessment) else "–",
        str(len(result.dataset)),
        str(len(result.dataset.predictors)),
        str(len(result.evaluations)),
        estimate_text("auc", assessment.estimate(assessment.quoted, "auc")),
    )
