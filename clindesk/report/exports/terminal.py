"""Sections as plain text."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from clindesk.report.blocks import Block, Bullets, Caution, Grid, Heading, Paragraph, Section
from clindesk.report.figures.shapes import Flow, Matrix, Plot
from clindesk.text.messages import severity_name

WIDTH = 100
_GAP = "  "
_LEAST = 20  # a column is never wrapped narrower than this


def as_text(sections: Iterable[Section]) -> str:
    """Sections as plain text. Figures have none, but for matrices, flows and plots with notes."""
    parts: list[list[str]] = []
    for section in map(Section.on_paper, sections):
        parts.append(_underlined(section.title, "="))
        parts += map(_lines, section.blocks)
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _wrapped(text: str, width: int = WIDTH, first: str = "") -> list[str]:
    # A table's own text must not be able to steer the terminal.
    lines = ("".join(c if c.isprintable() else " " for c in line) for line in text.splitlines())
    wrapper = textwrap.TextWrapper(
        width, initial_indent=first, subsequent_indent=" " * len(first), break_on_hyphens=False
    )
    return [part for line in lines for part in wrapper.wrap(line)]


def _underlined(text: str, rule: str) -> list[str]:
    lines = _wrapped(text)
    return [*lines, rule * max(map(len, lines))] if lines else []


def _lines(block: Block) -> list[str]:
    match block:
        case Heading():
            return _underlined(block.text, "-")
        case Paragraph():
            return _wrapped(block.text)
        case Bullets():
            return [line for item in block.items for line in _wrapped(item, first="- ")]
        case Caution():
            return _wrapped(block.text, first=f"{severity_name(block.severity)}: ")
        case Grid():
            return _grid(block)
        case Plot() if block.row_notes:
            rows = tuple(zip(block.y.names, block.row_notes, strict=True))
            return _grid(Grid(block.title, ("", block.x.label), rows))
        case Flow():
            return [*_wrapped(block.title), *_lines(Bullets(tuple(block.in_words())))]
        case Matrix():
            cells = tuple(
                (name, *(text.replace("\n", ", ") for text in row))
                for name, row in zip(block.y.names, block.texts, strict=True)
            )
            corner = f"{block.y.label} \\ {block.x.label}"
            return _grid(Grid(block.title, (corner, *block.x.names), cells, block.caption))
    return []


def _grid(grid: Grid) -> list[str]:
    rows = [grid.header, *([c if isinstance(c, str) else "" for c in row] for row in grid.rows)]
    natural = [
        max([1, *(len(line) for cell in column for line in cell.splitlines())])
        for column in zip(*rows, strict=True)
    ]
    lines = _wrapped(grid.title)
    for number, part in enumerate(_parts(natural, grid.text_columns)):
        widths = _fitted([natural[column] for column in part])
        left = [column < grid.text_columns for column in part]
        head, *body = (list(_row([row[c] for c in part], widths, left)) for row in rows)
        rule = _GAP.join("-" * width for width in widths)
        lines += [*([""] if number else []), *head, rule, *(line for row in body for line in row)]
    return lines + _wrapped(grid.caption)


def _parts(natural: Sequence[int], text_columns: int) -> list[list[int]]:
    """Sets of columns that can fit the width, each starting with the one or two that name a row."""
    naming = [0, 1] if 1 < text_columns < len(natural) else [0]
    parts = [[*naming]]
    for column in range(len(naming), len(natural)):
        if sum(min(natural[c], _LEAST) + len(_GAP) for c in (*parts[-1], column)) > WIDTH + len(
            _GAP
        ):
            parts.append([*naming])
        parts[-1].append(column)
    return parts


def _fitted(widths: list[int]) -> list[int]:
    room = WIDTH - len(_GAP) * (len(widths) - 1)
    most = next(n for n in range(room, 0, -1) if sum(min(width, n) for width in widths) <= room)
    return [min(width, most) for width in widths]


def _row(cells: Sequence[str], widths: Sequence[int], left: Sequence[bool]) -> Iterator[str]:
    wrapped = (_wrapped(cell, width) for cell, width in zip(cells, widths, strict=True))
    for texts in zip_longest(*wrapped, fillvalue=""):
        placed = zip(texts, widths, left, strict=True)
        yield _GAP.join(t.ljust(w) if at_left else t.rjust(w) for t, w, at_left in placed).rstrip()
