"""Undo and redo, over everything in a study but its runs."""

from dataclasses import dataclass, replace
from typing import Self

from clindesk.study.study import Study

_MOST_CHANGES = 200
_MOST_CELLS = 30_000_000  # in the tables that are kept for undoing alone


@dataclass(frozen=True, eq=False)
class History:
    """The studies before and after the present one, nearest first."""

    past: tuple[Study, ...] = ()
    future: tuple[Study, ...] = ()

    def after_leaving(self, study: Study) -> Self:
        """A new change ends what could be redone."""
        past: list[Study] = []
        cells: dict[int, int] = {}  # by array, since tables share the columns that stayed the same
        for earlier in (study, *self.past)[:_MOST_CHANGES]:
            cells |= {id(column.values): len(column.values) for column in earlier.table.columns}
            cells |= {id(column.codes): len(column.codes) for column in earlier.sheet.columns}
            if past and sum(cells.values()) > _MOST_CELLS:
                break
            past.append(earlier)
        return replace(self, past=tuple(past), future=())

    def undone(self, study: Study) -> tuple[Self, Study]:
        history = replace(self, past=self.past[1:], future=(study, *self.future))
        return history, _with_runs(self.past[0], study)

    def redone(self, study: Study) -> tuple[Self, Study]:
        history = replace(self, past=(study, *self.past), future=self.future[1:])
        return history, _with_runs(self.future[0], study)


def _with_runs(other: Study, present: Study) -> Study:
    """The very same study if no run has changed, so that undoing back to a saved one is saved."""
    return other if other.runs is present.runs else replace(other, runs=present.runs)
