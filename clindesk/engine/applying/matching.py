"""Reading a second table as the training table was read."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np

from clindesk.engine.applying.selection import ChosenRows, selected
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.roles import ExistingScore
from clindesk.findings import Finding, about_applying
from clindesk.findings.about_layout import RENAMED_COLUMNS
from clindesk.findings.remedies import AddStep, LeaveAsIs, Remedy
from clindesk.tables.build import build_table
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.cleaning.recipe import ColumnStep, Recipe, Replay
from clindesk.tables.parsing.numbers import parse_number
from clindesk.tables.parsing.units import stated_unit
from clindesk.tables.parsing.words import MISSING, level_key
from clindesk.tables.sheet import Sheet
from clindesk.tables.table import Column, Table, folded, number_label
from clindesk.text import InputError, listing, mark, quoted

UNSEEN = -1


class Rows(Enum):
    """Which rows are scored, where the study had conditions. The values are for `--rows`."""

    ELIGIBLE = "eligible"  # conditions on patients hold; those on place and time do not
    OUTSIDE = "outside"  # the eligible ones from other places or times, or else the ineligible
    STUDY = "study"  # every condition holds
    ALL = "all"


@dataclass(frozen=True)
class Matching:
    """What the user says about a second table. Whatever it leaves out is matched by name."""

    # From the model's name for a column to the table's. None says that it was not recorded.
    columns: Mapping[str, str | None] = field(default_factory=dict)
    # By the model's name for a column: from a class or category in the table to the model's.
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    rows: Rows = Rows.ELIGIBLE
    only: tuple[steps.KeepRows, ...] = ()  # the user's conditions, under the table's own names
    subgroups: tuple[str, ...] = ()  # like the scores' columns, under the table's own names
    scores: tuple[ExistingScore, ...] = ()
    answers: tuple[ColumnStep, ...] = ()  # the steps that answer questions, under the model's names
    as_is: tuple[str, ...] = ()  # findings that are neither mended nor asked about; see `waivers`
    explain: bool = False  # whether each risk gets its Shapley values

    def answered(self, answer: Remedy) -> "Matching":
        """This matching, with that answer to a question, or that mend."""
        match answer:
            case about_applying.Recode(column=name, pairs=pairs):
                own = {**self.levels.get(name, {}), **dict(pairs)}
                return replace(self, levels={**self.levels, name: own})
            case AddStep():
                return self.with_steps(steps.step_for(answer))
            case LeaveAsIs():
                return replace(self, as_is=(*self.as_is, *answer.waivers))
        raise ValueError(f"{answer} is no answer about a second table.")

    def with_steps(self, *added: steps.Step) -> "Matching":
        """This matching with the steps. Merges join `levels`, so 1 can become 0 as 2 becomes 1."""
        new = self
        for step in added:
            if isinstance(step, steps.MergeLevels):
                pairs = tuple((level, step.into) for level in step.levels)
                new = new.answered(about_applying.Recode("", step.column, pairs))
            elif not isinstance(step, steps.RowStep):
                new = replace(new, answers=(*new.answers, step))
        return new

    @property
    def converted(self) -> list[str]:
        """The columns whose unit the user has converted."""
        return [step.column for step in self.answers if isinstance(step, steps.ConvertUnit)]


@dataclass(frozen=True, eq=False)
class Replayed:
    table: Table
    found: Mapping[str, str]  # from the model's name for a column to the file's
    steps: tuple[ColumnStep, ...]
    plain: Table  # every row, as the table reads by itself
    selection: ChosenRows
    findings: tuple[Finding, ...] = ()

    def own_column(self, name: str) -> Column:
        """A column of `plain`, on the rows that are scored."""
        column, rows = self.plain.column(name), self.plain.data_rows
        values = column.values[np.searchsorted(rows, self.table.data_rows)]
        return replace(column, values=values, unreadable_rows=rows[:0], unreadable_texts=())


def sources(shared: SharedModel, name: str) -> list[str]:
    """The column itself, then all that cleaning steps made it from."""
    return [name, *(each for own in _inputs(shared, name) for each in sources(shared, own))]


def _inputs(shared: SharedModel, name: str) -> tuple[str, ...]:
    step = shared.maker(name)
    return steps.columns_read(step) if step else ()


def loose_name(name: str) -> str:
    return re.sub(r"[\s_.]+", "", level_key(name))


def bare_name(name: str) -> str:
    """The name without a unit in brackets at its end."""
    return name[: -len(unit) - 2].strip() if (unit := stated_unit(name, "")) else name


def match_columns(shared: SharedModel, plain: Table, matching: Matching) -> dict[str, str]:
    """The column of `plain`, the table as it reads by itself, for each of the model's names."""
    found = {name: plain.column(own).name for name, own in matching.columns.items() if own}
    if len(set(found.values())) < len(found):
        raise InputError(mark("One column was chosen for two purposes. Choose each only once."))
    wanted = [name for name in (*shared.kinds, shared.group) if name]
    spare = [column.name for column in plain.columns]
    copies = {name for f in RENAMED_COLUMNS.among(plain.findings) for name in f.columns}

    def as_written(name: str) -> str:
        """The name without the number that told it from its namesake, as age from AGE."""
        return re.sub(r" \(\d+\)$", "", name) if name in copies else name

    for key in (as_written, folded, loose_name):
        taken = set(found.values())
        offered = _unique((key(name), name) for name in spare if name not in taken)
        asked = _unique((key(n), n) for n in wanted if n not in found and n not in matching.columns)
        found |= {name: offered[form] for form, name in asked.items() if form in offered}
    return found


def namesake(table: Table, name: str) -> Column | None:
    """The one column of that name or label, or else the one that differs only by a unit."""
    for form in (loose_name, lambda text: loose_name(bare_name(text))):
        if alike := [c for c in table.columns if form(name) in map(form, (c.name, c.caption))]:
            return table.find(name) or (alike[0] if len(alike) == 1 else None)
    return None


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    groups: dict[str, set[str]] = {}
    for key, value in pairs:
        groups.setdefault(key, set()).add(value)
    return {key: values.pop() for key, values in groups.items() if len(values) == 1}


def lacking(shared: SharedModel, name: str, among: Collection[str]) -> list[str]:
    """The file's columns that are needed to get this one, unless it is there ready made."""
    if name in among or folded(name) in map(folded, among):
        return []
    inputs = _inputs(shared, name)
    return [each for own in inputs for each in lacking(shared, own, among)] if inputs else [name]


def unsettled_predictors(
    shared: SharedModel, found: Mapping[str, str], matching: Matching
) -> list[str]:
    """The predictors that the table lacks, and of which the user has said nothing."""
    settled = {*found, *matching.columns}
    names = (shared.model.predictors[at].name for at in shared.used)
    return list(dict.fromkeys(each for name in names for each in lacking(shared, name, settled)))


def replayed(shared: SharedModel, sheet: Sheet, recipe: Recipe, matching: Matching) -> Replayed:
    """The table under the model's names, kinds and cleaning steps."""
    plain = build_table(sheet, recipe)
    found = match_columns(shared, plain, matching)
    if absent := unsettled_predictors(shared, found, matching):
        raise InputError(
            mark(
                "“{name}” has no column for {columns}, which the model needs. Rename the column, "
                "or name it with --column. If it was not recorded, add it and leave it empty."
            ),
            name=sheet.name,
            columns=listing(map(quoted, absent)),
        )
    group = found.get(shared.group or "")
    recipe, selection = selected(sheet, recipe, plain, matching.only, group)
    names = {own: name for name, own in found.items()}
    # A column that the user has set aside must not be read under the model's name after all.
    for name, own in matching.columns.items():
        if own is None and (column := plain.find(name)) and column.name not in names:
            names[column.name] = f"({column.name})"
    levels = {each.name: each.levels for each in shared.model.predictors if each.levels}
    levels[shared.outcome] = shared.outcome_values
    yes_no = (each.name for each in shared.model.predictors if each.two_values)
    kinds = {**shared.kinds}
    kinds |= {name: "category" for name in yes_no if matching.levels.get(name)}
    # The file's columns must be in the study's units before the study's steps read them.
    converting = (step for step in matching.answers if isinstance(step, steps.ConvertUnit))
    first = [step for step in converting if step.column in found]
    answers = [step for step in matching.answers if step not in first]

    def build(conditions: Sequence[steps.KeepRows], dropped: Iterable[int] = ()) -> Replayed:
        cleaning = [s for s in shared.steps if s in conditions or not isinstance(s, steps.KeepRows)]
        replay = Replay(
            Recipe(steps=(*_real_codes(levels), *first, *cleaning)), names, kinds, levels
        )
        own = replace(recipe, steps=(*recipe.steps, *answers, steps.DropRows(tuple(dropped))))
        table = build_table(sheet, own, replay=replay)
        applied = (step for step in cleaning if all(map(table.find, steps.columns_read(step))))
        return Replayed(table, found, tuple(applied), plain, selection)

    return _narrowed(shared, build, matching.rows)


def _real_codes(levels: Mapping[str, tuple[str, ...]]) -> list[ColumnStep]:
    """Steps that keep NA a category, as it was among DA and AD, in a table that has NA alone."""
    codes = {name: [c for c in each if level_key(c) in MISSING] for name, each in levels.items()}
    return [steps.KeepAsCategory(name, tuple(each)) for name, each in codes.items() if each]


def _narrowed(shared: SharedModel, build: Callable[..., Replayed], rows: Rows) -> Replayed:
    """The table under the study's conditions, but for those whose column is absent or empty."""
    whole = kept = build(())
    conditions = [step for step in shared.steps if isinstance(step, steps.KeepRows)]
    usable = [step for step in conditions if _has_values(whole.table.find(step.column))]
    # A study of one hospital, or of the early years, is tested on the others.
    eligibility = [step for step in usable if step.column not in shared.setting]
    unchecked = {step.column for step in conditions if step not in usable}
    unchecked -= {*sources(shared, shared.outcome), *shared.setting}
    findings = [about_applying.CONDITION_SKIPPED.found(sorted(unchecked))] if unchecked else []

    def columns(among: Iterable[steps.KeepRows]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(step.column for step in among))

    def meeting(among: Sequence[steps.KeepRows], dropped: Iterable[int] = ()) -> Replayed | None:
        try:
            return build(among, dropped)
        except InputError:  # all else has been built already, so no row is left
            return None

    setting = columns(step for step in usable if step not in eligibility)
    in_study = meeting(usable) if usable else whole
    inside = in_study.table.file_rows.tolist() if in_study else []
    held = usable if rows is Rows.STUDY else eligibility
    if rows is Rows.OUTSIDE:
        if not (others := meeting(eligibility if setting else (), inside)):
            raise InputError(mark("No row of this table lies outside the study's conditions."))
        details = {"rows": len(whole.table) - len(others.table)}
        kept = others
        findings.append(about_applying.OUTSIDE_ONLY.found(setting or columns(usable), details))
    elif rows is Rows.ALL:
        findings += [about_applying.CONDITIONS_SET_ASIDE.found(columns(usable))] * bool(usable)
    else:
        met = in_study if held == usable else meeting(held)
        kept = met or whole
        if not met:
            findings.append(about_applying.CONDITIONS_UNMET.found(columns(held)))
        elif left_out := len(whole.table) - len(kept.table):
            findings.append(about_applying.ROWS_LEFT_OUT.found(columns(held), {"rows": left_out}))
        if met and (elsewhere := len(kept.table) - len(inside)):
            findings.append(about_applying.OTHER_SETTING.found(setting, {"rows": elsewhere}))
    return replace(kept, findings=tuple(findings))


def _has_values(column: Column | None) -> bool:
    return column is not None and column.missing < len(column.values)


def _level_form(label: str) -> str:
    """A label without capitals or accents, and one spelling for 1, 01 and 1,0."""
    number = parse_number(label)
    if number is None or number.limit or number.unit:
        return level_key(label)
    return number_label(number.with_comma if np.isnan(number.with_point) else number.with_point)


def positions_among(labels: Sequence[str], known: Sequence[str]) -> list[int]:
    """Each label's position: by its exact spelling, else by any other, else `UNSEEN`."""
    exact = {label: at for at, label in enumerate(known)}
    loose = _unique((_level_form(label), label) for label in known)
    return [
        exact.get(label, exact.get(loose.get(_level_form(label), ""), UNSEEN)) for label in labels
    ]


def recoded(column: Column, known: Sequence[str], renamed: Mapping[str, str]) -> np.ndarray:
    """Positions in `known`, `UNSEEN` for any other value, and NaN for an empty cell."""
    labels, codes = column.as_classes()
    positions = positions_among([renamed.get(label, label) for label in labels], known)
    return np.array([*positions, np.nan])[codes]


def two_labels(predictor: Predictor) -> list[str]:
    """A yes/no number's two values, as text."""
    return [number_label(value) for value in predictor.two_values]


def predictor_values(shared: SharedModel, table: Table, matching: Matching) -> np.ndarray:
    """The table's values as the model reads them: rows × its predictors."""
    x = np.full((len(table), len(shared.model.predictors)), np.nan)
    for at in shared.used:
        predictor = shared.model.predictors[at]
        column = table.find(predictor.name)
        if column is not None and predictor.levels:
            values = recoded(column, predictor.levels, matching.levels.get(predictor.name, {}))
            x[:, at] = np.where(
                np.isin(values, shared.seen_levels(at)) | np.isnan(values), values, UNSEEN
            )
        elif column is not None and column.levels and predictor.two_values:
            values = recoded(column, two_labels(predictor), matching.levels.get(predictor.name, {}))
            x[:, at] = np.select([values == 0, values == 1], predictor.two_values, np.nan)
        elif column is not None:
            x[:, at] = column.values
    return x
