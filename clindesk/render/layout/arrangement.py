"""Which blocks sit side by side."""

from collections.abc import Sequence

from clindesk.report.blocks import Block
from clindesk.report.figures.shapes import Matrix, Plot


def is_half(block: Block) -> bool:
    """Whether it may share a line with a neighbour."""
    if isinstance(block, Matrix):
        return len(block.x.names) <= 3 and len(block.y.names) <= 6
    return isinstance(block, Plot) and block.size == "half"


def paired(blocks: Sequence[Block]) -> list[list[int]]:
    """The positions of the blocks in each row: one, or two halves."""
    rows: list[list[int]] = []
    for index, block in enumerate(blocks):
        if rows and len(rows[-1]) == 1 and is_half(block) and is_half(blocks[index - 1]):
            rows[-1].append(index)
        else:
            rows.append([index])
    return rows
