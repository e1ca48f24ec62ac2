"""The steps that work on typed columns: naming categories, making columns, keeping rows."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from clindesk.findings import Finding
from clindesk.findings.about_cells import BEYOND_CUTOFF, MIXED_UNITS, NEGATIVE_SPAN, NOT_DERIVED
from clindesk.tables.cleaning.dated_outcome import DatedStatus, DatedTime
from clindesk.tables.cleaning.derivations import Bands, Derivation, TimeBetween
from clindesk.tables.cleaning.recipe import (
    ColumnStep,
    ConvertUnit,
    DeclareMissing,
    KeepRows,
    LabelColumn,
    MergeLevels,
    NameLevels,
    OutcomeByClasses,
    OutcomeByCutoff,
    SetKind,
)
from clindesk.tables.parsing.dates import iso_date
from clindesk.tables.parsing.levels import encode, natural_order
from clindesk.tables.parsing.numbers import parse_number
from clindesk.tables.parsing.words import level_key, unit_key
from clindesk.tables.table import Column, Kind, folded
from clindesk.text import InputError, Severity, mark

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NOT_OF_KIND = {
    "number": mark("“{column}” does not hold numbers. Set its kind to number first."),
    "date": mark("“{column}” does not hold dates. Set its kind to date first."),
}


@dataclass
class Cleaner:
    """Carries out steps. Columns keep every row until the end; filters only narrow `kept`."""

    columns: dict[str, Column]  # by folded name
    kept: np.ndarray
    file_rows: np.ndarray
    findings: list[Finding] = field(default_factory=list)
    filtered: list[tuple[str, int]] = field(default_factory=list)  # as in `Table`

    def apply(self, step: ColumnStep) -> None:
        key = folded(step.column)
        column = self.columns[key]
        match step:
            case MergeLevels():
                if not step.into.strip():
                    raise InputError(mark("A category needs a name. Type one."))
                # The target takes in its own other spellings, as a second table may have them.
                merged = (*step.levels, step.into)
                self.columns[key] = _relabelled(column, {step.into.strip(): merged})
            case DeclareMissing() if column.kind == "category":
                self.columns[key] = _relabelled(column, {"": step.codes})
            case SetKind() if column.source and step.kind in ("category", "identifier", "text"):
                self.columns[key] = replace(column, kind=step.kind)
            case ConvertUnit():
                self.columns[key] = _converted(column, step)
            case NameLevels():
                self.columns[key] = _named(column, step)
            case LabelColumn():
                self.columns[key] = replace(column, caption=step.caption, unit=step.unit)
            case Derivation():
                self._derive(step)
            case OutcomeByClasses():
                made = _relabelled(column, dict(step.classes), keep_others=False)
                self._add_outcome(step.name, column, made.levels, made.values)
            case OutcomeByCutoff():
                self._cut(column, step)
            case KeepRows():
                meets = self._meets(column, step)
                self.filtered.append((column.name, int((self.kept & ~meets).sum())))
                self.kept &= meets

    def _add(self, made: Column) -> None:
        if not made.name.strip() or folded(made.name) in self.columns:
            raise InputError(
                mark("The new column needs a name of its own, and “{name}” is not one."),
                name=made.name,
            )
        self.columns[folded(made.name)] = replace(made, name=made.name.strip())

    def _add_outcome(
        self, name: str, source: Column, levels: tuple[str, ...], values: np.ndarray
    ) -> None:
        made = Column(name, "category", values, levels, source=source.source or source.name)
        self._add(replace(made, made_from=source.made_from))

    def _derive(self, step: Derivation) -> None:
        inputs = [self.columns[folded(name)] for name in step.inputs]
        for column in inputs:
            _require_kind(column, step.takes)
        if isinstance(step, Bands):
            inputs = [replace(one, values=self._placed(one, step.cutoffs)) for one in inputs]
        known = self.kept & ~np.isnan([column.values for column in inputs]).any(axis=0)
        made = step.derive(*inputs)
        sources, others = [*inputs], list(self.columns.values())
        if isinstance(step, DatedStatus):  # which keeps its yes/no forms out of the predictors
            sources += step.echoes(inputs, others)
        if isinstance(step, DatedTime):
            self.findings += step.findings(inputs, others, self.file_rows * self.kept)
        lineage = sorted({name for column in sources for name in column.lineage})
        self._add(replace(made, made_from=tuple(lineage)))
        if not isinstance(step, DatedTime) and (rows := int(np.isnan(made.values[known]).sum())):
            self.findings.append(NOT_DERIVED.found((made.name,), {"rows": rows}))
        if isinstance(step, TimeBetween) and (rows := int((made.values[known] < 0).sum())):
            self.findings.append(NEGATIVE_SPAN.found((made.name,), {"rows": rows}))

    def _cut(self, column: Column, step: OutcomeByCutoff) -> None:
        if level_key(step.labels[0]) == level_key(step.labels[1]):
            raise InputError(mark("The two classes have the same name. Give each its own."))
        high = self._compare(column, ">=" if step.cutoff_is_high else ">", step.cutoff)
        self._add_outcome(step.name, column, step.labels, high)

    def _compare(self, column: Column, test: str, bound: float) -> np.ndarray:
        """For each row, 1 if it meets the test, 0 if not, and NaN if that is not known."""
        _require_kind(column, "number")
        values = self._placed(column, (bound,), test in (">=", "<"))
        return np.where(np.isnan(values), np.nan, _COMPARISONS[test](values, bound))

    def _placed(self, column: Column, cutoffs: tuple[float, ...], high: bool = True) -> np.ndarray:
        values = column.placed(*cutoffs, cutoff_is_high=high)
        if rows := int((self.kept & np.isnan(values) & ~np.isnan(column.values)).sum()):
            severity: Severity = "warning" if rows > column.spare_rows else "note"
            details = {"rows": rows, "name": column.name}
            self.findings.append(BEYOND_CUTOFF.found((), details, severity))
        return values

    def _meets(self, column: Column, step: KeepRows) -> np.ndarray:
        if step.test == "present":
            return ~np.isnan(column.values)
        if step.test in ("in", "not-in"):
            labels, codes = column.as_classes()
            among = np.array([*_among(column, labels, step.levels), False])[codes]
            return among if step.test == "in" else ~among
        if column.kind != "date":
            return self._compare(column, step.test, _number(step.bound)) == 1
        bound = iso_date(str(step.bound))
        labels, codes = column.as_classes()
        meets = [_COMPARISONS[step.test](label[: len(bound)], bound) for label in labels]
        return np.array([*meets, False])[codes]

    def leaves_standing(self, finding: Finding) -> bool:
        """Whether a finding still holds: not one on another unit, once all cells are converted."""
        if finding.definition is not MIXED_UNITS:
            return True
        unread = self.columns[folded(finding.columns[0])].unreadable_texts
        return any(number and number.unit for number in map(parse_number, set(unread)))

    def finished(self) -> list[Column]:
        if self.kept.all():
            return list(self.columns.values())
        return [_narrowed(column, self.kept) for column in self.columns.values()]


def _number(bound: float | str) -> float:
    if not isinstance(bound, str):
        return bound
    number = parse_number(bound.strip())
    if number is None:
        raise InputError(mark("“{text}” is not a number. Type one such as 18."), text=bound)
    return number.value


def _require_kind(column: Column, kind: Kind) -> None:
    if column.kind not in (kind, "empty"):
        raise InputError(_NOT_OF_KIND[kind], column=column.name)


def written_in(column: Column, unit: str) -> dict[int, float]:
    """The numbers of the unread cells that give that unit, by position among the unread."""
    numbers = enumerate(map(parse_number, column.unreadable_texts))
    wanted = unit_key(unit)
    return {
        at: one.value for at, one in numbers if one and one.unit and unit_key(one.unit) == wanted
    }


def _converted(column: Column, step: ConvertUnit) -> Column:
    _require_kind(column, "number")
    values = column.values.copy()
    if step.written:
        found = written_in(column, step.written)
        values[column.unreadable_rows[list(found)]] = [
            value * step.factor + step.plus for value in found.values()
        ]
        left = [at for at in range(len(column.unreadable_texts)) if at not in found]
        texts = tuple(column.unreadable_texts[at] for at in left)
        rows = column.unreadable_rows[left]
        return replace(column, values=values, unreadable_rows=rows, unreadable_texts=texts)
    low = -np.inf if step.above is None else step.above
    picked = (values > low) & (values < (np.inf if step.below is None else step.below))
    values[picked] = values[picked] * step.factor + step.plus
    return replace(column, values=values)


def _among(column: Column, labels: tuple[str, ...], wanted: Iterable[str]) -> list[bool]:
    """Which labels are wanted: by exact spelling if the column has it, else by any."""
    wanted = set(wanted)
    loose = {level_key(text) for text in wanted.difference(labels)}
    if column.kind == "number":
        loose |= {text.replace(",", ".") for text in loose}
    return [label in wanted or level_key(label) in loose for label in labels]


def _relabelled(
    column: Column, classes: dict[str, tuple[str, ...]], keep_others: bool = True
) -> Column:
    labels, codes = column.as_classes()
    renamed = list(labels) if keep_others else [""] * len(labels)
    for label, members in classes.items():
        for at in np.flatnonzero(_among(column, labels, members)):
            renamed[at] = label
    if tuple(renamed) == column.levels:
        return column
    levels, positions = encode(renamed, renamed.index if column.ordered else natural_order)
    reference = dict(zip(labels, renamed, strict=True)).get(column.reference, "")
    kind = "category" if column.kind in ("number", "date") else column.kind
    values = np.append(positions, np.nan)[codes]
    return replace(column, kind=kind, levels=levels, values=values, reference=reference)


def _named(column: Column, step: NameLevels) -> Column:
    if not all(name.strip() for _, name in step.names):
        raise InputError(mark("A category needs a name. Type one."))
    labels, codes = column.as_classes()
    renamed = list(labels)
    # A second table may hold the names themselves. A code that is also a name counts as a code.
    for written, name in (*((name, name) for _, name in step.names), *step.names):
        for at in np.flatnonzero(_among(column, labels, [written])):
            renamed[at] = name
    order = [*(name for _, name in step.names), *renamed]
    levels, positions = encode(renamed, order.index)
    chosen = compress(levels, _among(column, levels, [step.reference]))
    return replace(
        column,
        kind="category",
        levels=levels,
        values=np.append(positions, np.nan)[codes],
        unit="",
        reference=next(chosen, ""),
        ordered=column.ordered or bool(step.names),
        given_names=(*column.given_names, *(name for code, name in step.names if name != code)),
    )


def _narrowed(column: Column, kept: np.ndarray) -> Column:
    still = kept[column.unreadable_rows]
    column = replace(
        column,
        values=column.values[kept],
        sides=column.sides[kept] if column.sides.size else column.sides,
        unreadable_rows=(kept.cumsum() - 1)[column.unreadable_rows[still]],
        unreadable_texts=tuple(column.unreadable_texts[at] for at in still.nonzero()[0]),
    )
    if column.kind == "number":
        return column
    levels, codes = column.as_classes()
    return replace(column, levels=levels, values=np.where(codes < 0, np.nan, codes))
