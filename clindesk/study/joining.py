"""Proposes how a second sheet is joined, and reads it again when the study is updated."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from clindesk.engine.spec.plan import Plan
from clindesk.findings.about_joins import TakeRow
from clindesk.jobs.job import Job
from clindesk.study.opening import read_anew
from clindesk.study.planning import first_plan
from clindesk.study.study import Study
from clindesk.tables.cleaning.recipe import Join, Recipe
from clindesk.tables.joining import NO_ROW, patient_numbers
from clindesk.tables.sheet import ReadOptions, Sheet
from clindesk.tables.sources import sources_of
from clindesk.tables.table import Table
from clindesk.text import InputError

_MOST_TRIED = 12  # columns of each sheet, in looking for the patient's code


def proposed_join(study: Study, sheet: Sheet) -> Join:
    """A join by the two columns that share most codes. The table's is an identifier, if any is."""
    own, other = sources_of(study.sheet, study.recipe), sources_of(sheet, Recipe())
    coded = [key for key in own.columns if study.table.column(key).kind in ("identifier", "text")]
    keys = coded or sorted(own.columns, key=lambda key: key not in other.columns)
    others = sorted(other.columns, key=lambda key: key not in keys)

    def merit(pair: tuple[str, str]) -> tuple[object, ...]:
        left, right = patient_numbers(own.columns[pair[0]].cells, other.columns[pair[1]].cells)
        shared = np.intersect1d(left[own.layout.rows], right[other.layout.rows])
        shared = shared[shared != NO_ROW]
        # Two columns that merely number their rows agree throughout, and mean nothing.
        counts = np.isin(study.table.column(pair[0]).levels[:3], ("1", "2", "3")).sum() == 3
        return len(shared) > 2 and not counts, len(shared), pair[0] == pair[1]

    key, other_key = max(product(keys[:_MOST_TRIED], others[:_MOST_TRIED]), key=merit)
    return Join(sheet, own.columns[key].name, other.columns[other_key].name)


def with_row_taken(recipe: Recipe, answer: TakeRow) -> Recipe:
    """The recipe, once the user has said which of a patient's rows a join takes."""
    steps = (
        replace(step, take=answer.take, date=answer.date, start=answer.start)
        if isinstance(step, Join) and step.title == answer.sheet
        else step
        for step in recipe.steps
    )
    return replace(recipe, steps=tuple(steps))


def replanned(table: Table, plan: Plan) -> Plan:
    """The plan after a join. A guessed outcome is guessed anew: the sheet may hold the real one."""
    return (first_plan(table) or plan) if plan.roles.outcome_guessed else plan


def joined_anew(job: Job, study: Study, sheet: Sheet) -> list[Join | None]:
    """Each join with its sheet read again, or None if that fails. `sheet` is the new table."""
    joins = study.recipe.joins
    found = (next(_versions(job, step.sheet, study.sheet, sheet), None) for step in joins)
    return [
        None if new is None else replace(step, sheet=new)
        for step, new in zip(joins, found, strict=True)
    ]


def _versions(job: Job, joined: Sheet, old: Sheet, new: Sheet) -> Iterator[Sheet]:
    """The joined sheet anew: in the new workbook if in the old; else beside it, or as before."""
    if not (joined.origin and new.origin):
        return
    path, table = Path(joined.origin.path), Path(new.origin.path)
    before = Path(old.origin.path) if old.origin else table
    beside = [table.with_name(path.name)] if path.parent == before.parent else []
    named = ReadOptions(joined.sheet_name if len(joined.sheet_names) > 1 else None)
    for place in [table] if path == before else [*beside, path]:
        with suppress(InputError):
            if (found := read_anew(job, place, joined, named)).sheet_name or not named.sheet:
                yield found
