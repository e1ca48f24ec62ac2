"""Which findings stop the work until the user answers, and how one is waived."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence

from clindesk.findings.definition import BY_ROW, DEFINITIONS, Finding, ranked
from clindesk.text import InputError, mark, tr, trn

EVERYTHING = "all"  # as a waiver


def waivers(typed: Iterable[str]) -> tuple[str, ...]:
    """The values of `--as-is`, each `all`, `CODE` or `CODE=COLUMN`, once their codes are known."""
    found = []
    for code, equals, column in (text.partition("=") for text in typed):
        code = code.strip().lower()
        if code not in DEFINITIONS and (code, equals) != (EVERYTHING, ""):
            raise InputError(
                mark("--as-is takes “all” or a finding's code, and “{name}” is neither."), name=code
            )
        found.append(code + equals + column.strip())
    return tuple(dict.fromkeys(found))


def is_waived(finding: Finding, as_is: Collection[str]) -> bool:
    """Whether it is neither mended nor asked about."""
    return EVERYTHING in as_is or finding.code in as_is or is_answered(finding, as_is)


def is_answered(finding: Finding, as_is: Collection[str]) -> bool:
    """Whether the user has said of this very finding that all is as it should be."""
    said = {each.casefold() for each in as_is}
    return all(each.casefold() in said for each in finding.waivers)


def open_questions(findings: Iterable[Finding], as_is: Collection[str] = ()) -> list[Finding]:
    """The findings that must be answered before any work, the gravest first."""
    return ranked(one for one in findings if one.is_question and not is_waived(one, as_is))


def stop_for_questions(
    findings: Iterable[Finding], as_is: Collection[str] = (), applied: bool = False
) -> None:
    """Raises `Unanswered` if any is open. `applied` is as in `Finding.text`."""
    if questions := open_questions(findings, as_is):
        raise Unanswered(questions, applied)


class Unanswered(InputError):
    """One message with every open question, and the options that answer it."""

    def __init__(self, questions: Sequence[Finding], applied: bool = False) -> None:
        super().__init__("")
        self.questions, self.applied = questions, applied

    def __str__(self) -> str:
        lines = [
            trn(
                "Nothing was done, because {n} question is open. Add the options of its answer.",
                "Nothing was done, because {n} questions are open. Add the options of each answer.",
                len(self.questions),
            )
        ]
        for question in self.questions:
            lines += ["", f"[{question.code}] {question.on_paper(self.applied)}"]
            lines += (f"  {one.label}:  {typed(one.options)}" for one in question.typed_answers)
        if any(BY_ROW in line for line in lines):
            lines += ["", by_row_note()]
        waiving = tr("To go on with nothing answered and nothing mended, add --as-is all.")
        return "\n".join([*lines, "", waiving])

    def json(self) -> dict[str, object]:
        return {
            "questions": [
                {
                    "code": question.code,
                    "columns": list(question.columns),
                    "message": question.on_paper(self.applied),
                    "answers": [list(answer.options) for answer in question.typed_answers],
                }
                for question in self.questions
            ]
        }


def by_row_note() -> str:
    return tr(
        "“row:N” stands for the value in row N, which too few patients share for it to be printed. "
        "Options take it as it is written."
    )


def typed(words: Iterable[str]) -> str:
    """The words as a shell takes them: in double quotes where safe, as Windows knows no others."""

    def quoted(word: str) -> str:
        if re.fullmatch(r"[\w.,:=/-]+", word):
            return word
        return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'

    return " ".join(map(quoted, words))
