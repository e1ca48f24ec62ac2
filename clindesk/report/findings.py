"""The findings of a run in words, and the three questions that only the user can answer."""

from dataclasses import dataclass

from clindesk.engine.assessment import Assessment
from clindesk.engine.checks import wording
from clindesk.engine.checks.after import findings
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.tables import notices
from clindesk.text import Finding, mark, tr

_WORDING = {**notices.WORDING, **wording.WORDING}


@dataclass(frozen=True)
class Question:
    """Texts are marked for translation."""

    field: str  # of `Answers`
    text: str
    if_yes: str
    if_no: str
    if_unanswered: str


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
    ),
    Question(
        "sampled_separately",
        mark("Were cases and controls sampled separately?"),
        mark("Risks, predictive values and net benefit reflect the sampling, not real patients."),
        mark("The risks apply to patients among whom the outcome is about as common."),
        mark("If so, risks, predictive values and net benefit reflect the sampling."),
    ),
)


def words(finding: Finding) -> str:
    return _WORDING[finding.code](finding)


def is_dismissed(a: Assessment, finding: Finding) -> bool:
    return finding.key in a.lens.dismissed


def caution(a: Assessment, finding: Finding, with_code: bool = False) -> Caution:
    text = words(finding)
    if is_dismissed(a, finding):
        text = tr("Dismissed by the user: {finding}", finding=text)
    return Caution(f"{text} [{finding.code}]" if with_code else text, finding.severity)


def findings_section(a: Assessment) -> Section:
    found = findings(a)
    blocks: list[Block] = [caution(a, finding, with_code=True) for finding in found]
    if not found:
        blocks.append(Paragraph(tr("The checks on the table and the results found nothing.")))
    blocks.append(
        Grid(
            tr("What only the user knows"),
            (tr("Question"), tr("Answer"), tr("What it does to the risks")),
            tuple(_answer(a, question) for question in QUESTIONS),
            text_columns=3,
        )
    )
    return Section("findings", tr("Findings of the checks"), tuple(blocks))


def _answer(a: Assessment, question: Question) -> tuple[str, ...]:
    answer = getattr(a.lens.answers, question.field)
    if answer is None:
        return tr(question.text), tr("No answer given"), tr(question.if_unanswered)
    if answer:
        return tr(question.text), tr("Yes"), tr(question.if_yes)
    return tr(question.text), tr("No"), tr(question.if_no)
