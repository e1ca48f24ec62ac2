"""Finding the characters of an export that would be printed as empty boxes."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass

from clindesk.render.layout.fonts import can_draw
from clindesk.report.blocks import Block, Report
from clindesk.text import listing, tr


@dataclass(frozen=True)
class Rendered:
    """A file's content, with its `font_warning`."""

    content: bytes
    warning: str


def undrawable(content: Report | Block) -> list[str]:
    """The characters that neither the shipped fonts nor this computer's have."""
    letters = {letter for text in _texts(content) if not text.isascii() for letter in text}
    visible = (c for c in letters if unicodedata.category(c) not in ("Cc", "Cf", "Zl", "Zp"))
    return sorted(letter for letter in visible if not can_draw(letter))


def font_warning(content: Report | Block) -> str:
    """A warning of characters that no font can draw, or "". It names their code points too."""
    if not (missing := undrawable(content)):
        return ""
    return tr(
        "No font on this computer can draw {characters}, so empty boxes are printed instead. "
        "Reword the names or notes that hold them.",
        characters=listing((f"{letter} (U+{ord(letter):04X})" for letter in missing), 5),
    )


def _texts(part: object) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, tuple):
        for item in part:
            yield from _texts(item)
    elif is_dataclass(part):
        for field in fields(part):
            yield from _texts(getattr(part, field.name))
