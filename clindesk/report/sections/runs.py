"""A study's runs side by side."""

from collections.abc import Iterator, Sequence

from clindesk.engine.checks.after import standing_flaws
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Caution, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name
from clindesk.report.markers.summary import answers
from clindesk.report.phrases import joined, size_text, subject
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
        Caution(tr("Run {n}: {flaw}", n=number, flaw=_lead(assessment)), "serious")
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


def sensitivity_section(named: Sequence[Assessment]) -> Section:
    """The runs that the user has named, side by side whatever their rows."""
    blocks = (side_by_side(named),) if named else ()
    return Section("sensitivity", tr("Sensitivity analyses"), blocks)


def sensitivity_text(named: Sequence[Assessment]) -> Iterator[str]:
    """The same runs, as sentences for the Results."""
    for each in named:
        pick = each.result.pick
        yield tr(
            "In the analysis “{run}” ({size}), {name} had an AUC (95% CI) of {auc}.",
            run=each.reporting.name.strip(),
            size=size_text(each.result),
            name=subject(each, pick),
            auc=estimate_text("auc", each.auc(pick)),
        )
        if not recommended(each):
            yield tr("That model is not fit for use.")


def side_by_side(assessments: Sequence[Assessment], names: Sequence[str] = ()) -> Grid:
    """A line for each run, under its own name unless `names` are given."""
    metrics = ("calibration_slope", "observed_expected")
    rows = tuple(
        (
            name,
            each.name(each.result.pick) + ("" if recommended(each) else " †"),
            f"{each.target.counts[each.target.positive]}/{len(each.result.dataset)}",
            str(len(each.result.dataset.predictors)),
            estimate_text("auc", each.auc(each.result.pick)),
            *(estimate_text(one, each.estimate(each.result.pick, one)) for one in metrics),
        )
        for name, each in zip(
            names or [a.reporting.name for a in assessments], assessments, strict=True
        )
    )
    header = (
        "",
        tr("Model"),
        tr("Cases/rows"),
        tr("Predictors"),
        *map(metric_name, ("auc", *metrics)),
    )
    caption = tr(
        "Each run is judged on its own patients, with 95% CIs, so the differences are not tested."
    )
    unfit = "" if all(map(recommended, assessments)) else tr("† Not fit for use.")
    return Grid(tr("The runs side by side"), header, rows, joined(caption, unfit), text_columns=2)


def _lead(assessment: Assessment) -> str:
    return (answers if assessment.result.plan.markers_only else conclusion)(assessment)[0]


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
        " ".join(filter(None, (str(number), assessment.reporting.name, f"({result.date})"))),
        f"{plan.roles.outcome} = {plan.roles.positive}",
        ", ".join(filter(None, scheme)),
        assessment.name(result.pick) if recommended(assessment) else "–",
        str(len(result.dataset)),
        str(len(result.dataset.predictors)),
        str(len(result.evaluations)),
        estimate_text("auc", assessment.estimate(assessment.quoted, "auc")),
    )
