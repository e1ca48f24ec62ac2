"""Two runs on the same rows and folds, and what differs between them."""

from collections.abc import Iterator, Sequence

from clindesk.engine.checks.after import standing_flaws
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.gains import are_paired, changed_predictors, run_gains
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.report.methods.section import settings_by_name
from clindesk.report.phrases import joined
from clindesk.report.sections.gains import parts
from clindesk.report.sections.runs import side_by_side
from clindesk.study.study import Run
from clindesk.text import listing, mark, tr

_MOST_NAMED = 20
_NOT_PAIRED = mark(
    "Run {n} has other rows, outcomes or folds, so the two cannot be compared patient by patient."
)
_VERDICTS = {
    "better": mark("This run tells patients apart better than run {n}: {auc}."),
    "worse": mark("This run tells patients apart less well than run {n}: {auc}."),
    "unclear": mark("This run and run {n} show no clear difference: {auc}."),
    "no-verdict": mark("This run and run {n} score: {auc}."),
}


def other_run(assessment: Assessment, runs: Sequence[Run]) -> Assessment | None:
    """The run that the user chose to compare with, if it is there and is not this one."""
    position = assessment.reporting.against
    if position not in range(len(runs)) or position is None:
        return None
    run = runs[position]
    if assessment.result.plan.markers_only or run.result.plan.markers_only:  # no model to compare
        return None
    other = Assessment(run.result, run.reporting).anonymous
    return None if assessment.result in (run.result, other.result) else other


def two_runs_section(assessment: Assessment, runs: Sequence[Run]) -> Section:
    """This run against another. Empty until that has been chosen."""
    other, number = other_run(assessment, runs), (assessment.reporting.against or 0) + 1
    blocks = tuple(_compared(assessment, other, number)) if other else ()
    return Section("two-runs", tr("Compared with run {n}", n=number), blocks)


def _compared(assessment: Assessment, other: Assessment, number: int) -> Iterator[Block]:
    before, after = tr("Run {n}", n=number), tr("This run")
    if not are_paired(assessment.result, other.result):
        names = (other.reporting.name or before, assessment.reporting.name or after)
        yield Paragraph(tr(_NOT_PAIRED, n=number))
        yield side_by_side((other, assessment), names)
        if rows := differences(other, assessment):
            yield Grid(tr("What differs"), ("", *names), rows, text_columns=3)
        return
    gains = run_gains(assessment, other)
    lead = tr(_VERDICTS[gains.verdict], n=number, auc=parts.auc_phrase(gains))
    yield Paragraph(lead, lead=True)
    if standing_flaws(other):
        flawed = tr("Do not rely on the figures of run {n}: see its summary.", n=number)
        yield Caution(flawed, "serious")
    nested = tr("A run with several classifiers is judged by its nested choice.")
    if rest := joined(
        parts.regression_sentence(gains) if gains.added else "",
        parts.verdict_note(gains.verdict),
        nested if assessment.result.selection or other.result.selection else "",
    ):
        yield Paragraph(rest)
    if rows := differences(other, assessment):
        yield Grid(tr("What differs"), ("", before, after), rows, text_columns=3)
    else:
        yield Paragraph(tr("The two runs have the same predictors and settings."))
    yield from parts.evidence(assessment, gains, before, after)


def differences(one: Assessment, other: Assessment) -> tuple[tuple[str, str, str], ...]:
    """A topic, and what each run has there."""
    first, second = (each.result.plan.roles.predictors for each in (one, other))
    only = (
        listing((name for name in own if name not in theirs), _MOST_NAMED) or "–"
        for own, theirs in ((first, second), (second, first))
    )
    paired = are_paired(one.result, other.result)
    changed = listing(changed_predictors(one.result, other.result) if paired else (), _MOST_NAMED)
    rows = [
        (tr("Predictors in this one only"), next(only), next(only)),
        (tr("Predictors with other values or another form"), "–", changed or "–"),
    ]
    old, new = settings_by_name(one), settings_by_name(other)
    rows += [(name, old.get(name, "–"), new.get(name, "–")) for name in old | new]
    return tuple(row for row in rows if row[1] != row[2])
