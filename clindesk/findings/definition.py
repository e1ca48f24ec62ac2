"""A finding as it is stored, and the definition that gives it words and remedies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from clindesk.findings.remedies import LeaveAsIs, Remedy
from clindesk.text import SEVERITIES, Severity, listing, mark, number, quoted_list, tr, trn

DEFINITIONS: dict[str, "Definition"] = {}  # by code
FEWEST_QUOTED = 5  # who must share a value for it to be printed
VETTED = "vetted"  # the detail of a copy that holds nothing which may identify a patient
BY_ROW = "row:"  # with a row's number, it stands for such a value


@dataclass(frozen=True)
class Finding:
    """Something that a check saw. Codes and detail names are stored, so they never change."""

    code: str
    severity: Severity = "note"
    columns: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON values only

    @property
    def definition(self) -> "Definition":
        return DEFINITIONS[self.code]

    @property
    def key(self) -> str:
        """Names this finding among those of one run, so that it can be dismissed."""
        return "\t".join((self.code, *self.columns))

    @property
    def codes(self) -> tuple[str, ...]:
        """Its own code, and that of the finding which it passes on, if any."""
        detail = self.code in DEFINITIONS and self.definition.passes_on
        return (self.code, str(self.details.get(detail))) if detail else (self.code,)

    @property
    def is_question(self) -> bool:
        return self.definition.asks(self)

    @property
    def mend(self) -> Remedy | None:
        """What is done about it unasked, if the data settle that."""
        return self.definition.mend(self) if isinstance(self.definition, Mended) else None

    def as_mended(self) -> str:
        """What its mend did."""
        assert isinstance(self.definition, Mended)
        return self._said(self.definition.done)

    @property
    def waivers(self) -> tuple[str, ...]:
        """What `--as-is` takes for this very finding."""
        return tuple(f"{self.code}={column}" for column in self.columns) or (self.code,)

    @property
    def answers(self) -> list[Remedy]:
        """What one click can do. A question's last answer may be that all is as it should be."""
        offered = list(self.definition.remedies(self))
        if self.is_question and (self.as_is_answer or not offered):
            offered.append(LeaveAsIs(self.as_is_answer or tr("Leave it as it is"), self.waivers))
        return offered

    @property
    def as_is_answer(self) -> str:
        """The words in which the user says that all is as it should be, if there are any."""
        sentence = isinstance(self.definition, Asked) and self.definition.as_is
        return self._said(sentence) if sentence else ""

    @property
    def typed_answers(self) -> list[Remedy]:
        """The answers that the command line can give: at the least, to waive it."""
        offered = [answer for answer in self.answers if answer.options]
        return offered or [LeaveAsIs(tr("Leave it as it is"), self.waivers)]

    def text(self, applied: bool = False) -> str:
        """Its sentence: if `applied`, as for a model in use on a second table or one patient."""
        return self._said((applied and self.definition.when_applied) or self.definition.says)

    def on_paper(self, applied: bool = False) -> str:
        """The text without patients' cells and their rows, which may identify someone."""
        if self.definition.on_paper and not self.details.get(VETTED):
            return self._said(self.definition.on_paper)
        hidden: dict[str, Any] = {}
        if "cells" in self.details and not self.details.get(VETTED):
            hidden = {"cells": [], "rows": []}
        if rare := self.details.get("rare_codes"):
            codes = (tr("(withheld)") if code in rare else code for code in self.details["codes"])
            hidden["codes"] = list(dict.fromkeys(codes))
        return replace(self, details={**self.details, **hidden}).text(applied)

    def labelled(self, labels: Mapping[str, str]) -> "Finding":
        """The finding for print, with the user's labels in place of its columns' names."""
        return replace(self, columns=tuple(labels.get(name) or name for name in self.columns))

    def json(self, message: str) -> dict[str, Any]:
        """Its entry in a command's JSON, with that wording of it."""
        return {
            "code": self.code,
            "severity": self.severity,
            "columns": list(self.columns),
            "message": message,
        }

    def values(self) -> dict[str, Any]:
        """What a sentence may name: `column` or `columns`, and each detail as it is written."""
        values = {name: _written(name, each) for name, each in self.details.items()}
        if "cells" in values:
            values["cells"] = _cells(*(self.details[name] for name in ("cells", "rows", "count")))
        return values | dict.fromkeys(("column", "columns"), quoted_list(self.columns))

    def filled(self, sentence: str) -> str:
        return tr(sentence, **self.values())

    def _said(self, sentence: "Sentence") -> str:
        return self.filled(sentence) if isinstance(sentence, str) else sentence(self)


Sentence = str | Callable[[Finding], str]  # marked, for `Finding.filled`; or worked out


def by_rows(one: str, many: str) -> Callable[[Finding], str]:
    """A sentence, singular or plural by the detail `rows`, a count, which fills `{n}`."""
    return lambda finding: trn(one, many, finding.details["rows"], **finding.values())


def _written(name: str, detail: Any) -> Any:
    if isinstance(detail, list | tuple):
        return listing(map(str, detail)) if name == "rows" else quoted_list(detail)
    if name == "classifier":  # its marked name, since the classifiers belong to a higher layer
        return tr(detail)
    return number(detail) if isinstance(detail, float) else detail


def _cells(cells: list[str], rows: list[int], count: int) -> str:
    if not cells:
        return trn("{n} cell", "{n} cells", count)
    shown = [
        tr("“{cell}” in row {row}", cell=cell, row=row) if cell else tr("row {row}", row=row)
        for cell, row in zip(cells, rows, strict=True)
    ]
    more = count - len(shown)
    return listing([*shown, trn("{n} more", "{n} more", more)] if more else shown)


@dataclass(frozen=True)
class Flaw:
    """What is said while a serious finding stands. Marked sentences, which may name `columns`."""

    headline: str = mark("Do not rely on these results: the checks found a serious problem.")
    advice: str = mark("Put right what the serious caution describes, and run again.")
    caveat: str = mark(
        "Do not rely on this model: the checks on its study found a serious problem."
    )


@dataclass(frozen=True, eq=False)
class Definition(ABC):
    """All that is known about one code. Making it enters it in `DEFINITIONS`.

    Its class says what is done about it: it is `Mended`, `Asked`, or a `Caution`.
    """

    code: str
    severity: Severity  # unless the check says otherwise
    says: Sentence
    _: KW_ONLY
    when_applied: Sentence = ""  # if it reads differently for a second table or one patient
    on_paper: Sentence = ""  # if `says` quotes cells other than through `{cells}`
    flaw: Flaw = field(default_factory=Flaw)
    flag: str = ""  # marked; stands beside each row of a second table that it is about
    passes_on: str = ""  # the detail that holds another finding's code
    routine: bool = False  # true of most tables, so listed after the notes that need thought
    remedies: Callable[[Finding], Sequence[Remedy]] = lambda _: ()

    def __post_init__(self) -> None:
        if DEFINITIONS.setdefault(self.code, self) is not self:
            raise ValueError(f"The finding {self.code} is defined twice.")

    @abstractmethod
    def asks(self, finding: Finding) -> bool:
        """Whether work stops until the user answers."""

    def found(
        self,
        columns: Iterable[str] = (),
        details: Mapping[str, Any] | None = None,
        severity: Severity | None = None,
    ) -> Finding:
        return Finding(self.code, severity or self.severity, tuple(columns), details or {})

    def among(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if finding.definition is self]


class Caution(Definition):
    """A finding that nothing can mend, like too few patients, or that cannot change the answer."""

    def asks(self, finding: Finding) -> bool:
        return False


@dataclass(frozen=True, eq=False, kw_only=True)
class Asked(Definition):
    """A finding that only the user can settle, by one of its remedies. A note asks nothing."""

    as_is: Sentence  # labels the answer that changes nothing; empty if it has none
    only_if: Callable[[Finding], object] = lambda _: True  # otherwise it is a caution

    def asks(self, finding: Finding) -> bool:
        return finding.severity != "note" and bool(self.only_if(finding))


@dataclass(frozen=True, eq=False, kw_only=True)
class Mended(Asked):
    """Put right unasked where the data settle it, and asked about where they do not."""

    mend: Callable[[Finding], Remedy | None]
    done: Sentence  # what was done, for the methods

    def asks(self, finding: Finding) -> bool:
        return self.mend(finding) is None and super().asks(finding)


class MendedInReading(Definition):
    """Put right as the file is read, which its sentence says. Its remedies undo that."""

    def asks(self, finding: Finding) -> bool:
        return False


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """The serious first, then those of a kind that can be, and the routine last."""

    def place(one: Finding) -> tuple[int, bool, bool]:
        kind = one.definition
        routine = kind.routine or isinstance(kind, MendedInReading)
        return SEVERITIES.index(one.severity), kind.severity != "serious", routine

    return sorted(findings, key=place)
