"""The parts of a report, which the window, the PDF and the terminal all show. Text is plain."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from clindesk.report.figures.shapes import Figure
from clindesk.text import Severity, quoted_list, tr


@dataclass(frozen=True)
class Heading:
    """Divides a section."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """Plain text, never markup."""

    text: str
    lead: bool = False  # the sentence that matters most
    small: bool = False


@dataclass(frozen=True)
class Bullets:
    """A list of plain sentences."""

    items: tuple[str, ...]


@dataclass(frozen=True)
class Caution:
    """Text set apart, and coloured by its severity."""

    text: str
    severity: Severity = "warning"
    on_paper: str = ""  # what a `Report` says instead, where the text may quote patients' cells


@dataclass(frozen=True)
class Pages:
    """A table cell that the PDF fills with the pages on which these sections start."""

    sections: tuple[str, ...]


@dataclass(frozen=True)
class Grid:
    """A table. A cell may hold line breaks."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str | Pages, ...], ...]
    caption: str = ""
    text_columns: int = 1  # so many leading columns are left-aligned words; the rest are figures
    row_help: tuple[str, ...] = ()  # explains each row, on request, in the window


Block = Heading | Paragraph | Bullets | Caution | Grid | Figure


@dataclass(frozen=True)
class Confidential:
    """Blocks about single patients. The window shows them; no section, and so no report, can."""

    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Section:
    """A titled run of blocks. One with no blocks is left out."""

    key: str
    title: str
    blocks: tuple[Block, ...]
    draft: bool = False  # text to start a manuscript from, which only Word carries
    model: str = ""  # the key of the one competitor whose figures it gives, if there is one

    def __post_init__(self) -> None:
        if not all(isinstance(block, Block) for block in self.blocks):
            raise TypeError(f"The section {self.key} holds something that may not be shared.")

    def on_paper(self) -> "Section":
        """This section without whatever it quotes of patients' cells for the window's sake."""
        return replace(self, blocks=tuple(map(_on_paper, self.blocks)))


@dataclass(frozen=True)
class Spare:
    """Blocks that a report may leave to the one with the appendix."""

    section: str  # the first with this key
    positions: tuple[int, ...]
    repeats: bool  # whether other blocks give the same figures


@dataclass(frozen=True)
class Report:
    """Sections for sharing. Whatever they quoted for the window's sake is gone once it is made."""

    title: str
    byline: str
    footer: str  # on every page
    sections: tuple[Section, ...]  # the first is page one, and stands alone
    spare: tuple[Spare, ...] = ()  # the least needed first

    def __post_init__(self) -> None:
        object.__setattr__(self, "sections", tuple(map(Section.on_paper, self.sections)))

    def without(self, parts: Iterable[int]) -> "Report":
        """The report less those of its `spare` parts, and with a last line that names them."""
        spare = [self.spare[at] for at in parts]
        gone = {(part.section, at) for part in spare for at in part.positions}
        sections, names = [], []
        for section in self.sections:
            own = {at: one for at, one in enumerate(section.blocks) if (section.key, at) in gone}
            gone -= {(section.key, at) for at in own}
            kept = tuple(one for at, one in enumerate(section.blocks) if at not in own)
            titles = [one.title for one in own.values() if isinstance(one, Grid | Figure)]
            names += titles if kept or not own else [section.title]
            sections.append(replace(section, blocks=kept))
        if names:
            note = tr(
                "For want of room, these are only in the report with the appendix: {names}.",
                names=quoted_list(names, len(names)),
            )
            last = sections.pop()
            sections.append(replace(last, blocks=(*last.blocks, Paragraph(note, small=True))))
        return replace(self, sections=tuple(sections), spare=())


def _on_paper(block: Block) -> Block:
    if isinstance(block, Caution) and block.on_paper:
        return Caution(block.on_paper, block.severity)
    return block
