"""Brings a study up to date with a changed table, and finds what that changes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.data.proposals.patients import naming_columns, patient_columns
from clindesk.engine.data.proposals.roles import can_predict
from clindesk.engine.data.target import find_class
from clindesk.engine.spec.plan import Plan
from clindesk.findings import Finding
from clindesk.study.outcome_changes import outcome_changes
from clindesk.study.planning import carried_over
from clindesk.study.study import Study
from clindesk.tables.build import StepFailed, build_table
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.cleaning.recipe import DropRows, EditCell, IncludeRows, Join, Recipe, Step
from clindesk.tables.parsing.words import level_key
from clindesk.tables.row_matching import UNPAIRED, RowPairs, pair_rows
from clindesk.tables.sheet import Progress, Sheet
from clindesk.tables.table import Kind, Table, folded
from clindesk.text import InputError, mark

_HEADER_ROWS = 100
_READING = (
    steps.SetKind
    | steps.SetDecimal
    | steps.SetDateOrder
    | steps.KeepAsCategory
    | steps.KeepSpellings
    | IncludeRows
    | Join
)
# These name values, which the next version of a file may no longer hold.
_ABOUT_VALUES = (
    steps.DeclareMissing
    | steps.KeepAsCategory
    | steps.FillEmpty
    | steps.MergeLevels
    | steps.KeepRows
)

ROW_GONE = mark("Its row is gone, or can no longer be told from the others.")
CELL_CHANGED = mark("The file now has another value in that cell, which is used instead.")
COLUMN_GONE = mark("A column that it needs is gone or of another kind, or its name is taken.")


@dataclass(frozen=True)
class Lapse:
    """A step that no longer applies, and is dropped. Its row numbers are the old file's."""

    step: Step
    reason: str  # marked


@dataclass(frozen=True, eq=False)
class Update:
    """A study on its new table, with the runs that it had, and how the two tables differ."""

    study: Study
    added: tuple[int, ...]  # row numbers in the new file
    removed: tuple[int, ...]  # in the old file
    edited: tuple[int, ...]  # in the new file
    edited_cells: Mapping[str, int]  # by column
    keys: tuple[str, ...]  # the columns that told rows apart; none if content alone did
    new_columns: tuple[str, ...]
    lost_columns: tuple[str, ...]
    other_kinds: Mapping[str, Kind]  # the new kind of each column that is read differently
    new_levels: Mapping[str, tuple[str, ...]]
    lost_roles: tuple[str, ...]  # predictors and existing scores that can no longer be used
    lapses: tuple[Lapse, ...]
    idle: tuple[Step, ...]  # kept, though they change nothing in this table
    stale: tuple[str, ...]  # joined sheets that could not be read again, and stay as they were
    questions: tuple[Finding, ...]  # to be answered first: the study goes on as if they were waived


def update(
    study: Study,
    sheet: Sheet,
    progress: Progress = lambda _: None,
    joins: Sequence[Join | None] = (),
    answers: Callable[[Table], Iterable[Step]] = lambda _: (),
) -> Update:
    """The study on a new sheet. Raises `InputError` if it lacks the outcome or the patient column.

    `joins` take the places of the study's, in order. `answers` gives further steps for the table.
    """
    renewed = {old: new for old, new in zip(study.recipe.joins, joins, strict=False) if new}
    recipe, plan = _with_layout_found(study, sheet), study.plan
    later = (renewed.get(step, step) if isinstance(step, Join) else step for step in recipe.steps)
    recipe = replace(recipe, steps=tuple(later))
    old, _ = _built(study.sheet, _reading(study.recipe))
    new, _ = _built(sheet, _reading(recipe))
    progress(0.3)
    group = plan.roles.group if plan else None
    marked = [row for step in study.recipe.steps for row in _corrected_rows(step)]
    pairs = pair_rows(
        old,
        new,
        {*patient_columns(old), *([group] if group else [])},
        np.flatnonzero(np.isin(old.file_rows, marked)).tolist(),
    )
    progress(0.5)
    lapses = list(_rows_not_included(study, sheet))
    moved = tuple(_moved(recipe, old, new, pairs, lapses))
    table, recipe = _built(sheet, replace(recipe, steps=moved), lapses)
    if answered := [step for step in answers(table) if step not in recipe.steps]:
        recipe = _with_answers(recipe, answered)
        table = build_table(sheet, recipe)
    idle = tuple(_idle(sheet, recipe, table, progress))
    carried = plan and _same_roles(plan, table)
    questions: tuple[Finding, ...] = ()
    if plan and carried:
        rows = _positions(study.table, table, old, new, pairs)
        questions = tuple(outcome_changes(study.table, table, plan.roles, rows))
        table = replace(table, findings=(*questions, *table.findings))
        waived = (*carried.as_is, *(waiver for one in questions for waiver in one.waivers))
        carried = replace(carried, as_is=tuple(dict.fromkeys(waived)))

    paired = pairs.found != UNPAIRED
    edited = np.any([np.zeros(len(old), bool), *pairs.changed.values()], axis=0)
    return Update(
        replace(study, sheet=sheet, recipe=recipe, table=table, plan=carried),
        added=tuple(np.delete(new.file_rows, pairs.found[paired]).tolist()),
        removed=tuple(old.file_rows[~paired].tolist()),
        edited=tuple(sorted(new.file_rows[pairs.found[edited]].tolist())),
        edited_cells={name: int(rows.sum()) for name, rows in pairs.changed.items() if rows.any()},
        keys=pairs.keys,
        new_columns=tuple(column.name for column in new.columns if not old.find(column.name)),
        lost_columns=tuple(column.name for column in old.columns if not new.find(column.name)),
        other_kinds={
            column.name: column.kind
            for column in table.columns
            if (before := study.table.find(column.name)) and before.kind != column.kind
        },
        new_levels=dict(_new_levels(study.table, table, plan)),
        lost_roles=tuple(name for key, name in _used(plan).items() if key not in _used(carried)),
        lapses=tuple(lapses),
        idle=idle,
        stale=tuple(step.title for step in study.recipe.joins if step not in renewed),
        questions=questions,
    )


def _with_answers(recipe: Recipe, answers: list[Step]) -> Recipe:
    """The study with the answers, each of which holds before a column is made from its own."""
    made = [at for at, step in enumerate(recipe.steps) if isinstance(step, steps.MakesColumn)]
    names = {folded(step.name) for step in recipe.steps if isinstance(step, steps.MakesColumn)}
    early = [step for step in answers if names.isdisjoint(map(folded, steps.columns_read(step)))]
    late = (step for step in answers if step not in early)
    at = made[0] if made else len(recipe.steps)
    return replace(recipe, steps=(*recipe.steps[:at], *early, *recipe.steps[at:], *late))


def _positions(before: Table, after: Table, old: Table, new: Table, pairs: RowPairs) -> np.ndarray:
    """2 × pairs: where the rows paired in `old` and `new` stand in those tables once cleaned."""
    paired = pairs.found != UNPAIRED
    first, second = old.file_rows[paired], new.file_rows[pairs.found[paired]]
    kept = np.isin(first, before.file_rows) & np.isin(second, after.file_rows)
    return np.array(
        [before.file_rows.searchsorted(first[kept]), after.file_rows.searchsorted(second[kept])]
    )


def _reading(recipe: Recipe) -> Recipe:
    """Gives the file's own rows and values, as the study reads them."""
    return replace(recipe, steps=tuple(s for s in recipe.steps if isinstance(s, _READING)))


def _built(sheet: Sheet, recipe: Recipe, lapses: list[Lapse] | None = None) -> tuple[Table, Recipe]:
    """The table and its recipe without the steps that fail, which are added to `lapses`."""
    while True:
        try:
            return build_table(sheet, recipe), recipe
        except StepFailed as failure:
            if isinstance(failure.step, Join):  # too much rests on it to go on without
                raise
            recipe = replace(recipe, steps=tuple(s for s in recipe.steps if s is not failure.step))
            if lapses is not None:
                lapses.append(Lapse(failure.step, COLUMN_GONE))


def _cells(sheet: Sheet, rows: np.ndarray) -> dict[int, tuple[str, ...]]:
    """What is written in these rows of the file, empty cells aside, by their numbers."""
    at = np.flatnonzero(np.isin(sheet.row_numbers, rows))
    written = zip(*(column.cells(at) for column in sheet.columns), strict=True)
    return dict(
        zip(
            sheet.row_numbers[at].tolist(),
            (tuple(filter(None, row)) for row in written),
            strict=True,
        )
    )


def _with_layout_found(study: Study, sheet: Sheet) -> Recipe:
    """The recipe, with the header and the included rows where they stand in the new sheet."""
    recipe = study.recipe
    if recipe.header_row:
        names = set(_cells(study.sheet, np.array([recipe.header_row])).get(recipe.header_row, ()))
        rows = _cells(sheet, sheet.row_numbers[:_HEADER_ROWS])
        recipe = replace(recipe, header_row=max(rows, key=lambda row: len(names & set(rows[row]))))
    return replace(
        recipe,
        steps=tuple(
            IncludeRows(tuple(_found_again(step, study.sheet, sheet).values()))
            if isinstance(step, IncludeRows)
            else step
            for step in recipe.steps
        ),
    )


def _found_again(step: IncludeRows, old: Sheet, new: Sheet) -> dict[int, int]:
    """Each included row's new number, by its cells as written: it is in no table until included."""
    rows = {cells: row for row, cells in _cells(new, new.row_numbers).items()}
    wanted = _cells(old, np.array(step.rows))
    return {row: rows[cells] for row, cells in wanted.items() if cells in rows}


def _rows_not_included(study: Study, sheet: Sheet) -> Iterator[Lapse]:
    for step in study.recipe.steps:
        if isinstance(step, IncludeRows):
            found = _found_again(step, study.sheet, sheet)
            if lost := tuple(row for row in step.rows if row not in found):
                yield Lapse(IncludeRows(lost), ROW_GONE)


def _corrected_rows(step: Step) -> tuple[int, ...]:
    if isinstance(step, EditCell):
        return (step.row,)
    return step.rows if isinstance(step, DropRows) else ()


def _moved(
    recipe: Recipe, old: Table, new: Table, pairs: RowPairs, lapses: list[Lapse]
) -> Iterator[Step]:
    """The steps, with their rows' numbers in the new file. The rest are added to `lapses`."""

    def renumbered(rows: np.ndarray) -> dict[int, int]:
        before, after = old.file_rows[rows].tolist(), new.file_rows[pairs.found[rows]].tolist()
        return dict(zip(before, after, strict=True))

    # To leave out one of two perfect copies, it does not matter which.
    numbers, copies = renumbered(pairs.certain), renumbered(pairs.interchangeable)
    for step in recipe.steps:
        if isinstance(step, DropRows):
            if lost := tuple(row for row in step.rows if row not in copies):
                lapses.append(Lapse(DropRows(lost), ROW_GONE))
            if kept := sorted(copies[row] for row in step.rows if row in copies):
                yield DropRows(tuple(kept))
        elif isinstance(step, EditCell):
            changed = pairs.changed.get(old.column(step.column).name)
            if changed is None:
                lapses.append(Lapse(step, COLUMN_GONE))
            elif step.row not in numbers:
                lapses.append(Lapse(step, ROW_GONE))
            elif changed[old.file_rows == step.row].any():
                lapses.append(Lapse(step, CELL_CHANGED))
            else:
                yield replace(step, row=numbers[step.row])
        elif step != IncludeRows(()):
            yield step


def _idle(sheet: Sheet, recipe: Recipe, table: Table, progress: Progress) -> Iterator[Step]:
    tried = [step for step in recipe.steps if isinstance(step, _ABOUT_VALUES)]
    for done, step in enumerate(tried):
        progress(0.6 + 0.4 * done / len(tried))
        without = replace(recipe, steps=tuple(each for each in recipe.steps if each is not step))
        if _built(sheet, without)[0].holds_the_same_as(table):
            yield step


def _same_roles(plan: Plan, new: Table) -> Plan | None:
    """The plan on the new table, proposing nothing: a new column is no predictor until ticked."""
    roles = plan.roles
    for name in (roles.outcome, *roles.taken):
        if not new.find(name):
            raise InputError(
                mark(
                    "“{name}” has no column “{column}”, which the study cannot do without. Add or "
                    "rename that column, or open the file as a new study."
                ),
                name=new.name,
                column=name,
            )
    outcome = new.column(roles.outcome)
    positive = find_class(outcome.as_classes()[0], roles.positive)
    if positive is None:
        raise InputError(
            mark(
                "In “{name}”, the outcome “{column}” has no class “{label}”, which the study "
                "detects. Write the outcome as before, or open the file as a new study."
            ),
            name=new.name,
            column=outcome.name,
            label=roles.positive,
        )
    ticked = set(map(folded, roles.predictors))
    scores = (replace(s, column=c.name) for s in roles.existing_scores if (c := new.find(s.column)))
    roles = replace(
        roles,
        outcome=outcome.name,
        positive=outcome.as_classes()[0][positive],
        group=roles.group and new.column(roles.group).name,
        centre=roles.centre and new.column(roles.centre).name,
        date=roles.date and new.column(roles.date).name,
        predictors=tuple(
            c.name for c in new.columns if folded(c.name) in ticked and can_predict(c)
        ),
        existing_scores=tuple(scores),
    )
    return carried_over(replace(plan, roles=roles), new, new)


def _used(plan: Plan | None) -> dict[str, str]:
    if plan is None:
        return {}
    names = (*plan.roles.predictors, *(score.column for score in plan.roles.existing_scores))
    return {folded(name): name for name in names}


def _new_levels(old: Table, new: Table, plan: Plan | None) -> Iterator[tuple[str, tuple[str, ...]]]:
    """New values of categories, and of numbers serving as such: the outcome and yes/no columns."""
    naming = naming_columns(new, plan.roles.group if plan else None)
    outcome = plan and old.column(plan.roles.outcome)
    for column in new.columns:
        before = old.find(column.name)
        if not before or before.kind != column.kind or folded(column.name) in naming:
            continue
        if before.kind == "category" or before.two_values or before is outcome:
            known = set(map(level_key, before.as_classes()[0]))
            labels = column.as_classes()[0]
            if levels := tuple(label for label in labels if level_key(label) not in known):
                yield column.name, levels
