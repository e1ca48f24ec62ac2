"""What the default report leaves to the appendix, when it would be too long."""

from collections.abc import Callable, Iterator, Sequence

from clindesk.report.blocks import Block, Section, Spare
from clindesk.report.figures.shapes import Figure, Plot

_Choice = Callable[[Sequence[Block]], list[int]]  # of positions among a section's blocks


def _all(blocks: Sequence[Block]) -> list[int]:
    return list(range(len(blocks)))


def _figures(blocks: Sequence[Block]) -> list[int]:
    return [at for at, block in enumerate(blocks) if isinstance(block, Figure)]


def _forests(blocks: Sequence[Block]) -> list[int]:
    return [at for at, one in enumerate(blocks) if isinstance(one, Plot) and one.size == "rows"]


def _last_forest(blocks: Sequence[Block]) -> list[int]:
    return _forests(blocks)[-1:]


def _curves(blocks: Sequence[Block]) -> list[int]:
    return [at for at in _figures(blocks) if at not in _forests(blocks)]


# By the key of a section, the least needed first. These draw what a table or another figure gives,
_REPEATS: tuple[tuple[str, _Choice], ...] = (
    ("overview", _forests),
    ("subgroups", _figures),
    ("two-runs", _figures),
    ("added", _figures),
    ("overview", _curves),
    ("ratios", _last_forest),
)
# and these go only if smaller type is not enough.
_DETAILS: tuple[tuple[str, _Choice], ...] = (
    ("markers", _all),
    ("marker-values", _all),
    ("shapes", _all),
    ("centres", lambda blocks: _forests(blocks)[1:]),
    ("nomogram", _all),
    ("threshold", _figures),
    ("follow_up", _figures),
    ("equation", _all),
)


def spare_parts(sections: Sequence[Section], markers_only: bool) -> Iterator[Spare]:
    """The parts that may give way, the least needed first. Never a study's own tests."""
    for key, choose in (*_REPEATS, *_DETAILS):
        blocks = next((section.blocks for section in sections if section.key == key), ())
        if (positions := choose(blocks)) and not (markers_only and key == "markers"):
            yield Spare(key, tuple(positions), (key, choose) in _REPEATS)
