"""What the program tells the user, kept as data and put into words only when shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from clindesk.text.translate import tr

Severity = Literal["serious", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("serious", "warning", "note")


class InputError(Exception):
    """Something the user can put right. The sentence, from `mark`, names cause and remedy."""

    def __init__(self, sentence: str, /, **values: object) -> None:
        super().__init__(sentence)
        self.values = values

    def __str__(self) -> str:
        return tr(self.args[0], **self.values)


@dataclass(frozen=True)
class Finding:
    """A notice about a table or a run. Codes and detail names are stored, so they never change."""

    code: str
    severity: Severity = "note"
    columns: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON values only

    @property
    def key(self) -> str:
        """Names this finding among those of one run, so that it can be dismissed."""
        return "\t".join((self.code, *self.columns))


# Each layer that raises findings keeps one of these, from code to sentence.
Wording = Mapping[str, Callable[[Finding], str]]
