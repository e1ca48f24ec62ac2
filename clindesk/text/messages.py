"""What the program tells the user, kept as data and put into words only when shown."""

from typing import Literal

from clindesk.text.translate import tr

Severity = Literal["serious", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("serious", "warning", "note")


def severity_name(severity: Severity) -> str:
    return {"serious": tr("Serious"), "warning": tr("Warning"), "note": tr("Note")}[severity]


class InputError(Exception):
    """Something the user can put right. The sentence, from `mark`, names cause and remedy."""

    def __init__(self, sentence: str, /, **values: object) -> None:
        super().__init__(sentence)
        self.values = values

    def __str__(self) -> str:
        return tr(self.args[0], **self.values)
