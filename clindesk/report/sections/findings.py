"""The findings of a run in words, and the three questions that only the user can answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from clindesk.engine.checks.after import findings, is_dismissed, standing_flaws
from clindesk.engine.data.target import Target
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.case_control import AtPrevalence
from clindesk.engine.spec.plan import Plan
from clindesk.findings import Finding
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.text import mark, tr


@dataclass(frozen=True)
class Question:
    """A question that the report puts to its author. Its texts are marked for translation."""

    field: str  # of `Answers`
    text: str
    if_yes: str
    if_no: str
    if_unanswered: str
    timed: bool | None = None  # whether it is asked only with follow-up times, or only without

    def is_asked(self, target: Target) -> bool:
        return self.timed in (None, target.is_timed)


QUESTIONS = (
    Question(
        "known_at_decision",
        mark("Were all predictors known at the moment of decision?"),
        mark("The risks can be worked out when they are needed."),
        mark("The risks draw on later knowledge, and look better than they would in practice."),
        mark("If any was recorded later, the risks look better than they would in practice."),
    ),
    Question(
        "same_follow_up",
        mark("Was everyone followed for the same time?"),
        mark("The risks refer to that period."),
        mark("Some outcomes went unseen, so the risks are too low and refer to no fixed period."),
        mark("If not, some outcomes went unseen, and the risks are too low."),
        timed=False,
    ),
    Question(
        "unrelated_censoring",
        mark("Did follow-up end for reasons unrelated to the patients' health?"),
        mark("Those still followed can stand in for the censored."),
        mark("The risks are too low if the sicker were lost, and too high if the healthier were."),
        mark("If not, the risks may be too low or too high."),
        timed=True,
    ),
    Question(
        "sampled_separately",
        mark("Were cases and controls sampled separately?"),
        mark("Risks, predictive values and net benefit reflect the sampling, not real patients."),
        mark("The risks apply to patients among whom the outcome is about as common."),
        mark("If so, risks, predictive values and net benefit reflect the sampling."),
    ),
)


_known, _followed, _censored, _sampled = QUESTIONS
_OF_TESTS = (
    replace(
        _known,
        text=mark("Was every test done by the moment of decision?"),
        if_yes=mark("The results can be had when they are needed."),
        if_no=mark("The tests look better than they would in practice."),
        if_unanswered=mark("If any was done later, it looks better than it would in practice."),
    ),
    replace(
        _followed,
        if_yes=mark("Every patient had the same chance to be found a case."),
        if_no=mark("Some cases went unseen and count as others, which distorts the figures."),
        if_unanswered=mark("If not, some cases went unseen and count as others."),
    ),
    replace(
        _censored,
        if_no=mark("The figures may be biased, the predictive values above all."),
        if_unanswered=mark("If not, the figures may be biased, the predictive values above all."),
    ),
    replace(
        _sampled,
        if_yes=mark(
            "Predictive values hold only at a prevalence that was given, and clear-cut cases and "
            "healthy controls flatter a test."
        ),
        if_no=mark("The table's predictive values hold where the outcome is about as common."),
        if_unanswered=mark("If so, predictive values hold only at a prevalence that was given."),
    ),
)


def questions(plan: Plan | None) -> tuple[Question, ...]:
    """The author's questions, always in one order, worded for a model or for tests alone."""
    return _OF_TESTS if plan and plan.markers_only else QUESTIONS


def unreliable(assessment: Assessment) -> Iterator[Caution]:
    """A caution, if the run has a flaw, for a section whose figures that would undermine."""
    if standing_flaws(assessment):
        yield Caution(tr("Do not rely on these figures: see the summary."), "serious")


def caution(assessment: Assessment, finding: Finding) -> Caution:
    def framed(text: str) -> str:
        if is_dismissed(assessment, finding):
            text = tr("Dismissed by the user: {finding}", finding=text)
        return text

    found = filter(None, map(assessment.result.table.find, finding.columns))
    said = finding.labelled({column.name: column.caption for column in found})
    return Caution(framed(said.text()), said.severity, framed(said.on_paper()))


def findings_section(assessment: Assessment) -> Section:
    """All the findings, and the user's answers."""
    blocks: list[Block] = [caution(assessment, finding) for finding in findings(assessment)]
    if not blocks:
        blocks.append(Paragraph(tr("The checks on the table and the results found nothing.")))
    blocks.append(
        Grid(
            tr("What only the user knows"),
            (tr("Question"), tr("Answer"), tr("What it means")),
            tuple(
                _answer(assessment, question)
                for question in questions(assessment.result.plan)
                if question.is_asked(assessment.target)
            ),
            text_columns=3,
        )
    )
    return Section(
        "findings",
        tr("Findings of the checks"),
        tuple(blocks),
    )


def _answer(assessment: Assessment, question: Question) -> tuple[str, ...]:
    answer = getattr(assessment.reporting.answers, question.field)
    if answer is None:
        return tr(question.text), tr("No answer given"), tr(question.if_unanswered)
    if question.field == "sampled_separately" and isinstance(assessment.result, AtPrevalence):
        return tr(question.text), tr("Yes"), tr("They were corrected to the true prevalence.")
    if answer:
        return tr(question.text), tr("Yes"), tr(question.if_yes)
    return tr(question.text), tr("No"), tr(question.if_no)
