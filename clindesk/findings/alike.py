"""Findings that say the same of several columns, shown as one message."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from clindesk.findings.definition import Finding
from clindesk.findings.remedies import Remedy, Several
from clindesk.text import mark, quoted_list, tr

_MOST_NAMED = 8  # columns


@dataclass(frozen=True)
class Alike(Finding):
    """Reads as the first of its parts, and names the others' columns. It is never stored."""

    parts: tuple[Finding, ...] = ()

    def text(self, applied: bool = False) -> str:
        return self._with_the_rest(self.parts[0].text(applied))

    def on_paper(self, applied: bool = False) -> str:
        return self._with_the_rest(self.parts[0].on_paper(applied))

    def as_mended(self) -> str:
        return self._with_the_rest(self.parts[0].as_mended())

    def labelled(self, labels: Mapping[str, str]) -> Finding:
        parts = tuple(part.labelled(labels) for part in self.parts)
        return replace(self, columns=super().labelled(labels).columns, parts=parts)

    def _with_the_rest(self, said: str) -> str:
        rest = [name for name in self.columns if name not in self.parts[0].columns]
        if not rest:
            return said
        sentence = mark("The same goes for {columns}.")
        if (
            len({str(part.details.get("count", part.details.get("rows"))) for part in self.parts})
            > 1
        ):
            sentence = mark("The same goes, in other numbers, for {columns}.")
        return f"{said} {tr(sentence, columns=quoted_list(rest, _MOST_NAMED))}"

    @property
    def answers(self) -> list[Remedy]:
        """The answers that every part has, each for all the parts at once."""
        offered = [{answer.label: answer for answer in part.answers} for part in self.parts]
        return [
            Several(tr("{answer} (all)", answer=label), tuple(each[label] for each in offered))
            for label in offered[0]
            if all(label in each for each in offered)
        ]


def parts_of(finding: Finding) -> tuple[Finding, ...]:
    return finding.parts if isinstance(finding, Alike) else (finding,)


def together(
    findings: Iterable[Finding],
    may_join: Callable[[Finding], bool] = lambda _: True,
    least: int = 2,
) -> list[Finding]:
    """The findings, with each `least` or more of one kind about other columns joined into one."""
    groups: dict[object, list[Finding]] = {}
    for at, one in enumerate(findings):
        kind = (one.code, one.severity, one.is_question, one.details.get("by"))
        groups.setdefault(kind if one.columns and may_join(one) else at, []).append(one)
    joined: list[Finding] = []
    for parts in groups.values():
        columns = tuple(dict.fromkeys(name for part in parts for name in part.columns))
        if len(parts) < least or columns == parts[0].columns:
            joined += parts
        else:
            first = parts[0]
            joined.append(Alike(first.code, first.severity, columns, first.details, tuple(parts)))
    return joined
