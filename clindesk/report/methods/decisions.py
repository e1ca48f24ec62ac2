"""What was mended before a run, and what the user answered: for the methods and the JSON."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from clindesk.engine.data.proposals.roles import propose_predictors
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.result import Result
from clindesk.findings import Finding
from clindesk.findings.about_setup import RARE_OUTCOME
from clindesk.findings.alike import together
from clindesk.findings.questions import is_answered, is_waived
from clindesk.text import quoted_list, tr

_MOST_NAMED = 12  # columns


def decisions(result: Result, reporting: Reporting) -> Iterator[str]:
    """A sentence for each mend, and for each answer that is no cleaning step."""
    plan, roles = result.plan, result.plan.roles
    yield from mends_and_answers(_in_force(result, reporting), result.findings, plan.as_is)
    proposed = propose_predictors(result.table, roles.outcome, *roles.taken)
    if result.evaluations and (left := [name for name in proposed if name not in roles.predictors]):
        yield tr("Left out of the predictors: {columns}.", columns=quoted_list(left, _MOST_NAMED))


def mends_and_answers(
    mends: Iterable[Finding], findings: Iterable[Finding], as_is: Collection[str]
) -> Iterator[str]:
    """A sentence for each mend, and for each finding that was answered or waived."""
    for mend in together(mends, least=4):
        yield tr("Mended by ClinDesk: {what}", what=mend.as_mended())
    for one in together(findings, lambda each: is_waived(each, as_is)):
        about = f"{one.code}: {quoted_list(one.columns, _MOST_NAMED)}" if one.columns else one.code
        if one.is_question and is_answered(one, as_is):
            answer = one.as_is_answer or tr("Leave it as it is")
            yield tr(
                "To a check ({check}) the user answered: “{answer}”.", check=about, answer=answer
            )
        elif (one.is_question or one.mend) and is_waived(one, as_is):
            yield tr("A check ({check}) was waived, so nothing was done about it.", check=about)


def _in_force(result: Result, reporting: Reporting) -> list[Finding]:
    """The run's mends, less that of the threshold if the user has since chosen another."""
    plan = result.plan
    kept = reporting.rule == "risk" and reporting.risk in (None, plan.threshold)
    return [mend for mend in plan.mended if kept or mend.definition is not RARE_OUTCOME]


def mended_json(result: Result, reporting: Reporting) -> dict[str, Any]:
    return mends_json(_in_force(result, reporting))


def mends_json(mends: Iterable[Finding]) -> dict[str, Any]:
    return {
        "mended": [
            {"code": mend.code, "columns": list(mend.columns), "message": mend.as_mended()}
            for mend in mends
        ]
    }
