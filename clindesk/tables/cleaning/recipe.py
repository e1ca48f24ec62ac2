"""How to read and clean a sheet. Studies store these classes, so their names never change."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from clindesk.findings.remedies import AddStep
from clindesk.tables.cleaning.derivations import Derivation
from clindesk.tables.sheet import ENCODINGS, SEPARATORS, Sheet
from clindesk.tables.table import KIND_NAMES, Kind, Table
from clindesk.text import compact, listing, mark, quoted, quoted_list, tr, trn

DecimalMark = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]
Test = Literal["in", "not-in", "<", "<=", ">", ">=", "present"]


def row_list(rows: Iterable[int]) -> str:
    """Row numbers for a sentence, cut short if they are many."""
    return listing(map(str, rows))


@dataclass(frozen=True)
class SetKind:
    """Overrides the kind that a column was read as."""

    column: str
    kind: Kind

    def describe(self) -> str:
        return tr(
            "The kind of “{column}” was set to: {kind}.",
            column=self.column,
            kind=tr(KIND_NAMES[self.kind]),
        )


@dataclass(frozen=True)
class SetDecimal:
    """Settles cells such as 1,234. Those that can be read in one way only are not affected."""

    column: str
    mark: DecimalMark

    def describe(self) -> str:
        if self.mark == ",":
            return tr("“{column}” was read with a decimal comma.", column=self.column)
        return tr("“{column}” was read with a decimal point.", column=self.column)


@dataclass(frozen=True)
class SetDateOrder:
    column: str
    order: DateOrder

    def describe(self) -> str:
        if self.order == "day-first":
            return tr("Dates in “{column}” were read with the day first.", column=self.column)
        return tr("Dates in “{column}” were read with the month first.", column=self.column)


@dataclass(frozen=True)
class DeclareMissing:
    """Counts the cells that hold a code as empty."""

    column: str
    codes: tuple[str, ...]  # as typed: "999" also matches 999.0

    def describe(self) -> str:
        return tr(
            "In “{column}”, cells holding {codes} were counted as missing.",
            column=self.column,
            codes=quoted_list(self.codes, len(self.codes)),
        )


@dataclass(frozen=True)
class KeepAsCategory:
    """Keeps codes such as NA as real values in this column."""

    column: str
    codes: tuple[str, ...]

    def describe(self) -> str:
        return tr(
            "In “{column}”, cells holding {codes} were kept as real values, not as missing.",
            column=self.column,
            codes=quoted_list(self.codes, len(self.codes)),
        )


@dataclass(frozen=True)
class KeepSpellings:
    """Lets letter case and accents tell this column's categories apart."""

    column: str

    def describe(self) -> str:
        return tr(
            "In “{column}”, categories that differ in capitals or accents were kept apart.",
            column=self.column,
        )


@dataclass(frozen=True)
class FillEmpty:
    """Gives empty cells this value, as in a column of ticks. Codes such as n.d. stay missing."""

    column: str
    value: str

    def describe(self) -> str:
        return tr(
            "In “{column}”, empty cells were read as “{value}”.",
            column=self.column,
            value=self.value,
        )


@dataclass(frozen=True)
class ConvertUnit:
    """Makes each value value × `factor` + `plus`: all of them, or those picked out in one way."""

    column: str
    factor: float
    plus: float = 0.0
    below: float | None = None
    above: float | None = None
    written: str = ""  # the unit in the cells to convert, which are otherwise read as missing

    def describe(self) -> str:
        sentence = mark("In “{column}”, all values were converted to another unit ({formula}).")
        if self.written:
            sentence = mark("In “{column}”, values given in {unit} were converted ({formula}).")
        elif self.below is not None:
            sentence = mark("In “{column}”, values below {bound} were converted ({formula}).")
        elif self.above is not None:
            sentence = mark("In “{column}”, values above {bound} were converted ({formula}).")
        formula = f"× {compact(self.factor, 6)}"
        if self.plus:
            formula += f" {'+' if self.plus > 0 else '−'} {compact(abs(self.plus), 6)}"
        bound = compact(self.below or self.above or 0, 6)
        return tr(sentence, column=self.column, unit=self.written, bound=bound, formula=formula)


@dataclass(frozen=True)
class MergeLevels:
    """Merges categories or, given one, renames it. A number column becomes a category."""

    column: str
    levels: tuple[str, ...]
    into: str

    def describe(self) -> str:
        return trn(
            "In “{column}”, {levels} became “{into}”.",
            "In “{column}”, {levels} were merged into “{into}”.",
            len(self.levels),
            column=self.column,
            levels=quoted_list(self.levels, len(self.levels)),
            into=self.into,
        )


@dataclass(frozen=True)
class NameLevels:
    """Makes a column's values ordered, named categories. Values that it does not list come last."""

    column: str
    names: tuple[tuple[str, str], ...] = ()  # each code with its name; codes of one name merge
    reference: str = ""  # a name

    def describe(self) -> str:
        sentences = []
        if self.names:
            levels = "; ".join(
                quoted(name) if name == code else f"{code} = {quoted(name)}"
                for code, name in self.names
            )
            sentences.append(
                tr("The categories of “{column}” are: {levels}.", column=self.column, levels=levels)
            )
        if self.reference:
            sentences.append(
                tr(
                    "The reference level of “{column}” is “{level}”.",
                    column=self.column,
                    level=self.reference,
                )
            )
        return " ".join(sentences)


@dataclass(frozen=True)
class LabelColumn:
    """What reports call a column. No value is converted to the unit."""

    column: str
    caption: str = ""
    unit: str = ""

    def describe(self) -> str:
        title = " ".join(
            filter(None, (self.caption or self.column, self.unit and f"({self.unit})"))
        )
        return tr("“{column}” is shown as “{title}”.", column=self.column, title=title)


@dataclass(frozen=True)
class OutcomeByCutoff:
    """A new column, `name`, of two classes. Labels left empty become such as "≥ 7" and "< 7"."""

    column: str
    name: str
    cutoff: float
    cutoff_is_high: bool = True
    high_label: str = ""
    low_label: str = ""

    @property
    def labels(self) -> tuple[str, str]:
        """The low class and the high one."""
        low, high = ("<", "≥") if self.cutoff_is_high else ("≤", ">")
        cutoff = f"{self.cutoff:.15g}"
        return self.low_label or f"{low} {cutoff}", self.high_label or f"{high} {cutoff}"

    def describe(self) -> str:
        return tr(
            "“{name}” was made from “{column}”: “{high}” where it is {sign} {cutoff}, otherwise "
            "“{low}”.",
            name=self.name,
            column=self.column,
            sign="≥" if self.cutoff_is_high else ">",
            cutoff=compact(self.cutoff, 15),
            low=self.labels[0],
            high=self.labels[1],
        )


@dataclass(frozen=True)
class OutcomeByClasses:
    """A new column, `name`. Values that no class lists are missing in it."""

    column: str
    name: str
    classes: Mapping[str, tuple[str, ...]]  # each new class, and the values it takes in

    def describe(self) -> str:
        return tr(
            "“{name}” was made from “{column}”: {classes}.",
            name=self.name,
            column=self.column,
            classes="; ".join(
                tr("“{label}” for {values}", label=label, values=quoted_list(values, len(values)))
                for label, values in self.classes.items()
            ),
        )


_KEPT = {
    "in": mark("Only rows where “{column}” is among {values} were kept."),
    "not-in": mark("Rows where “{column}” is among {values} were left out."),
    "<": mark("Only rows where “{column}” is below {values} were kept."),
    "<=": mark("Only rows where “{column}” is at most {values} were kept."),
    ">": mark("Only rows where “{column}” is above {values} were kept."),
    ">=": mark("Only rows where “{column}” is at least {values} were kept."),
    "present": mark("Only rows with a value in “{column}” were kept."),
}


@dataclass(frozen=True)
class KeepRows:
    """Keeps the rows that pass a test. One whose cell is missing passes "not-in" and no other."""

    column: str
    test: Test
    levels: tuple[str, ...] = ()  # for "in" and "not-in"
    bound: float | str = 0.0  # for comparisons: a number, or a date as YYYY-MM-DD

    def describe(self) -> str:
        if self.test in ("in", "not-in"):
            values = quoted_list(self.levels, len(self.levels))
        else:
            values = self.bound if isinstance(self.bound, str) else compact(self.bound, 15)
        return tr(_KEPT[self.test], column=self.column, values=values)


@dataclass(frozen=True)
class IncludeRows:
    """Reads rows that looked like totals, units or notes as patients after all."""

    rows: tuple[int, ...]  # the file's row numbers

    def describe(self) -> str:
        return trn(
            "Row {rows} of the file was read as data.",
            "Rows {rows} of the file were read as data.",
            len(self.rows),
            rows=row_list(self.rows),
        )


@dataclass(frozen=True)
class DropRows:
    """Leaves out rows that the user picked."""

    rows: tuple[int, ...]  # the file's row numbers, which an update keeps in step with the file

    def describe(self) -> str:
        return trn(
            "{n} row was picked out and left out.",
            "{n} rows were picked out and left out.",
            len(self.rows),
        )

    def identify(self) -> str:
        return trn(
            "Row {rows} of the file was left out.",
            "Rows {rows} of the file were left out.",
            len(self.rows),
            rows=row_list(self.rows),
        )


@dataclass(frozen=True)
class EditCell:
    """Reads the cell as if the file held `value`, wherever the step stands in the list."""

    row: int  # the file's row number, which an update keeps in step with the file
    column: str
    value: str | float

    def describe(self) -> str:
        return tr("One cell of “{column}” was corrected.", column=self.column)

    def identify(self) -> str:
        if self.value == "":
            return tr("In row {row}, “{column}” was emptied.", row=self.row, column=self.column)
        return tr(
            "In row {row}, “{column}” was corrected to “{value}”.",
            row=self.row,
            column=self.column,
            value=self.value if isinstance(self.value, str) else compact(self.value, 15),
        )


_ROW_TAKEN = {
    ("first", False): mark("Of a patient's rows, the first in the file was taken."),
    ("last", False): mark("Of a patient's rows, the last in the file was taken."),
    ("first", True): mark("Of a patient's rows, the first by “{date}” was taken."),
    ("last", True): mark("Of a patient's rows, the last by “{date}” was taken."),
}


@dataclass(frozen=True)
class Join:
    """Adds a second sheet's columns, from one row for each of the table's. It holds from the start.

    Until `take` is set it is the first row, and repeated or later rows are a question.
    """

    sheet: Sheet
    column: str  # the patient's code in the table
    other_column: str  # and in the second sheet
    take: Literal["", "first", "last"] = ""
    date: str = ""  # the second sheet's column that puts a patient's rows in order
    start: str = ""  # the table's column of dates; with `date`, no later row is taken

    @property
    def title(self) -> str:
        return self.sheet.title

    def describe(self) -> str:
        sentences = [mark("The columns of “{sheet}” were joined by “{column}”.")]
        if self.take:
            sentences.append(_ROW_TAKEN[self.take, bool(self.date)])
        if self.date and self.start:
            sentences.append(mark("Rows dated after “{start}” were not used."))
        names = {"column": self.column, "date": self.date, "start": self.start}
        return " ".join(tr(sentence, sheet=self.title, **names) for sentence in sentences)


ColumnStep = (
    SetKind
    | SetDecimal
    | SetDateOrder
    | DeclareMissing
    | KeepAsCategory
    | KeepSpellings
    | FillEmpty
    | ConvertUnit
    | MergeLevels
    | NameLevels
    | LabelColumn
    | OutcomeByCutoff
    | OutcomeByClasses
    | Derivation
    | KeepRows
)
# About this file's rows, so never part of a model.
RowStep = IncludeRows | DropRows | EditCell | Join
Step = ColumnStep | RowStep
MakesColumn = OutcomeByCutoff | OutcomeByClasses | Derivation


def columns_read(step: Step) -> tuple[str, ...]:
    """The columns that must exist for the step to apply."""
    if isinstance(step, IncludeRows | DropRows):
        return ()
    return step.inputs if isinstance(step, Derivation) else (step.column,)


def on_screen(step: Step) -> str:
    """A step in words, with the row and the value, which `describe` keeps out of reports."""
    return step.identify() if isinstance(step, DropRows | EditCell) else step.describe()


def step_for(remedy: AddStep) -> Step:
    """The step that a finding's remedy names."""
    step: Step = {kind.__name__: kind for kind in get_args(Step)}[remedy.step](*remedy.arguments)
    return step


@dataclass(frozen=True)
class Recipe:
    """How a sheet becomes a table; None is automatic. To undo a step, build again without it."""

    header_row: int | None = None  # the file's row number; 0 says that there is no header
    decimal: DecimalMark | None = None
    steps: tuple[Step, ...] = ()

    @property
    def joins(self) -> list[Join]:
        return [step for step in self.steps if isinstance(step, Join)]


@dataclass(frozen=True)
class Replay:
    """What a study asks of a second table. Steps on columns that it lacks are skipped."""

    recipe: Recipe = Recipe()  # the study's; what it says about its own file's layout is ignored
    names: Mapping[str, str] = field(default_factory=dict)  # the new table's name → the study's
    kinds: Mapping[str, Kind] = field(default_factory=dict)  # by the study's names
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # spellings to adopt

    @property
    def steps(self) -> tuple[ColumnStep, ...]:
        # A unit that was typed for the first table would hide another unit in the second.
        about_the_file = SetDecimal | SetDateOrder | LabelColumn | RowStep
        return tuple(step for step in self.recipe.steps if not isinstance(step, about_the_file))


_DECIMALS = {
    (".",): mark("Decimal mark: point."),
    (",",): mark("Decimal mark: comma."),
    (",", "."): mark("Decimal marks: both comma and point."),
}


def assumptions(table: Table) -> tuple[str, ...]:
    """What was assumed about the file, in short sentences."""
    assumed = table.assumed
    sentences = []
    if assumed.sheet:
        sentences.append(tr("Sheet: “{sheet}”.", sheet=assumed.sheet))
    if assumed.encoding:
        known = ENCODINGS.get(assumed.encoding)
        sentences.append(tr("Encoding: {name}.", name=tr(known) if known else assumed.encoding))
    if assumed.separator:
        known = SEPARATORS.get(assumed.separator)
        sentences.append(tr("Separator: {name}.", name=tr(known) if known else assumed.separator))
    if assumed.decimal_marks:
        sentences.append(tr(_DECIMALS[assumed.decimal_marks]))
    if assumed.header_row:
        sentences.append(tr("Column names are in row {row}.", row=assumed.header_row))
    if assumed.units_row:
        sentences.append(tr("Units are in row {row}.", row=assumed.units_row))
    if assumed.skipped_rows:
        sentences.append(
            trn(
                "Row {rows} was skipped.",
                "Rows {rows} were skipped.",
                len(assumed.skipped_rows),
                rows=row_list(assumed.skipped_rows),
            )
        )
    return tuple(sentences)
