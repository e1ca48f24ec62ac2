"""What an update changes. Only the window quotes cells; the terminal and the JSON number rows."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from clindesk.engine.data.personal import quotable, quoted_values
from clindesk.report.blocks import Block, Bullets, Caution, Paragraph, Section
from clindesk.study.updating import Update
from clindesk.tables.cleaning.recipe import EditCell, Step, columns_read, on_screen, row_list
from clindesk.tables.table import KIND_NAMES
from clindesk.text import listing, quoted, quoted_list, tr, trn


def changes_json(update: Update) -> dict[str, Any]:
    """The keys that `clindesk update` adds to those of `compare`."""
    return {
        "changes": {name: len(getattr(update, name)) for name in ("added", "removed", "edited")},
        "update": {
            "matched_by": list(update.keys),
            "new_columns": list(update.new_columns),
            "lost_columns": list(update.lost_columns),
            "other_kinds": dict(update.other_kinds),
            "new_categories": _new_levels(update, False),
            "no_longer_used": list(update.lost_roles),
            "dropped_steps": [
                {"step": _step(lapse.step, False), "reason": tr(lapse.reason)}
                for lapse in update.lapses
            ],
            "idle_steps": [_step(step, False) for step in update.idle],
            "not_read_again": list(update.stale),
        },
    }


def changes_section(update: Update, with_cells: bool = False) -> Section:
    """What an update would change, to be read before it is accepted."""
    counts = tr(
        "Rows added: {added}. Removed: {removed}. Edited: {edited}.",
        added=len(update.added),
        removed=len(update.removed),
        edited=len(update.edited),
    )
    blocks: list[Block] = [Paragraph(counts, lead=True), *map(Caution, _losses(update, with_cells))]
    if details := (*_rows(update), *_columns(update, with_cells)):
        blocks.append(Bullets(details))
    if update.keys:
        matched = tr("Rows were recognised by {columns}.", columns=quoted_list(update.keys))
    else:
        matched = tr(
            "No identifier tells the rows apart, so they were recognised by their values. A row "
            "that changed in several cells counts as one removed and one added."
        )
    blocks.append(Paragraph(matched, small=True))
    return Section("changes", tr("What has changed in the table"), tuple(blocks))


def _step(step: Step, with_cells: bool) -> str:
    if not with_cells and isinstance(step, EditCell):
        return tr("In row {row}, “{column}” was corrected.", row=step.row, column=step.column)
    if not with_cells and quoted_values(step):
        return tr("A step names values of “{column}”.", column=columns_read(step)[0])
    return on_screen(step)


def _new_levels(update: Update, with_cells: bool) -> dict[str, list[str]]:
    table = update.study.table
    common = cache(lambda name: set(quotable(table.column(name), table)))

    def shown(name: str, level: str) -> str:
        may_quote = with_cells or level in common(name)
        return level if may_quote else tr("(withheld)")

    return {name: [shown(name, each) for each in new] for name, new in update.new_levels.items()}


def _losses(update: Update, with_cells: bool) -> Iterator[str]:
    for sheet in update.stale:
        yield tr(
            "The joined sheet “{sheet}” could not be read again, so its cells stay as they were.",
            sheet=sheet,
        )
    for lapse in update.lapses:
        yield tr(
            "This step no longer applies, and is dropped: {step} {reason}",
            step=_step(lapse.step, with_cells),
            reason=tr(lapse.reason),
        )
    if update.lost_roles:
        yield tr(
            "No longer used as a predictor or score: {columns}.",
            columns=quoted_list(update.lost_roles),
        )
    for name, kind in update.other_kinds.items():
        yield tr("“{column}” is now read as: {kind}.", column=name, kind=tr(KIND_NAMES[kind]))


def _rows(update: Update) -> Iterator[str]:
    if update.added:
        yield tr("Added, by row of the new file: {rows}.", rows=row_list(update.added))
    if update.removed:
        yield tr("Removed, by row of the old file: {rows}.", rows=row_list(update.removed))
    if update.edited:
        cells = (
            trn("{column} ({n} cell)", "{column} ({n} cells)", count, column=quoted(name))
            for name, count in update.edited_cells.items()
        )
        yield tr(
            "Edited, by row of the new file: {rows}. The edits are in {columns}.",
            rows=row_list(update.edited),
            columns=listing(cells),
        )


def _columns(update: Update, with_cells: bool) -> Iterator[str]:
    if update.new_columns:
        yield tr(
            "New columns, which are not predictors until you tick them: {columns}.",
            columns=quoted_list(update.new_columns),
        )
    if update.lost_columns:
        yield tr("Columns that are gone: {columns}.", columns=quoted_list(update.lost_columns))
    for name, levels in _new_levels(update, with_cells).items():
        yield tr("New categories of “{column}”: {levels}.", column=name, levels=quoted_list(levels))
    for step in update.idle:
        yield tr("This step is kept, but changes nothing: {step}", step=_step(step, with_cells))
