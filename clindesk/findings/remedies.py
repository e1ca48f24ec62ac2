"""What one click can do about a finding, as data. `study/remedies.py` carries it out."""

from collections.abc import Iterable
from dataclasses import dataclass

from clindesk.findings.options import option, step_options
from clindesk.text import compact, tr, trn


@dataclass(frozen=True)
class Remedy:
    """Something that one click can do."""

    label: str  # of the button, translated

    @property
    def options(self) -> tuple[str, ...]:
        """The arguments that do the same when added to a command. Empty if there are none."""
        return ()


@dataclass(frozen=True)
class Several(Remedy):
    """The same answer to several findings at once."""

    remedies: tuple[Remedy, ...]


@dataclass(frozen=True)
class LeaveAsIs(Remedy):
    """Says that all is as it should be, so that the question is not asked again."""

    waivers: tuple[str, ...]

    @property
    def options(self) -> tuple[str, ...]:
        return option("--as-is", *self.waivers)


@dataclass(frozen=True)
class AddStep(Remedy):
    """The cleaning steps belong to a higher layer, so this names one. See `recipe.step_for`."""

    step: str
    arguments: tuple[object, ...]

    @property
    def options(self) -> tuple[str, ...]:
        return step_options(self.step, self.arguments)


@dataclass(frozen=True)
class LeaveOut(Remedy):
    """Takes columns out of the predictors."""

    columns: tuple[str, ...]

    @property
    def options(self) -> tuple[str, ...]:
        return option("--exclude", *self.columns)


@dataclass(frozen=True)
class GroupBy(Remedy):
    """Makes a column the patient column."""

    column: str

    @property
    def options(self) -> tuple[str, ...]:
        return option("--group", self.column)


@dataclass(frozen=True)
class SetCentre(Remedy):
    """Makes a column the centre column."""

    column: str


@dataclass(frozen=True)
class UseTime(Remedy):
    """Makes a column the follow-up time."""

    column: str
    horizon: float = 0.0  # as the window would propose it; 0 if it is not known

    @property
    def options(self) -> tuple[str, ...]:
        typed = (*option("--time", self.column), "--horizon", f"{self.horizon:.15g}")
        return typed if self.horizon else ()


@dataclass(frozen=True)
class Detect(Remedy):
    """Says which class is the case, or which status is the event."""

    name: str

    @property
    def options(self) -> tuple[str, ...]:
        return option("--positive", self.name)


@dataclass(frozen=True)
class Compete(Remedy):
    """Makes these statuses competing events."""

    levels: tuple[str, ...]

    @property
    def options(self) -> tuple[str, ...]:
        return option("--competing", *self.levels)


class KeepCopiesTogether(Remedy):
    """Puts a row and its copies in one fold."""


class ProposeThreshold(Remedy):
    """Suits the risk threshold to how common the outcome is."""


class UseDates(Remedy):
    """Opens the dialog that makes a follow-up time from two dates."""


class LeaveCentresOut(Remedy):
    """Validates by leaving one centre out at a time."""


@dataclass(frozen=True)
class DirectScore(Remedy):
    """Says which end of an existing score means risk."""

    column: str
    low_is_risk: bool

    @property
    def options(self) -> tuple[str, ...]:
        return option("--score-low" if self.low_is_risk else "--score-high", self.column)


@dataclass(frozen=True)
class NameCodes(Remedy):
    """Opens the dialog that turns a column's codes into named categories."""

    column: str


@dataclass(frozen=True)
class AddSplines(Remedy):
    """Lets the regressions bend along these predictors."""

    columns: tuple[str, ...]


class ChangeReading(Remedy):
    """Opens the dialog that says how the file is read."""


class StopBalancing(Remedy):
    """Turns class weights off."""


class CrossValidate(Remedy):
    """Replaces a hold-out with the default cross-validation."""


@dataclass(frozen=True)
class SetThreshold(Remedy):
    """Moves the risk threshold, which needs no new run."""

    risk: float


@dataclass(frozen=True)
class OpenPage(Remedy):
    """Goes to where the matter can be looked into."""

    page: str  # offered only once there is a run


class EnterPrevalence(OpenPage):
    @property
    def options(self) -> tuple[str, ...]:
        return option("--prevalence", "0.05")


def reading_options(_: object) -> list[Remedy]:
    return [ChangeReading(tr("Reading options…"))]


def counting_as_missing(column: str, codes: Iterable[str]) -> AddStep:
    """The step that empties the cells with these codes."""
    return AddStep(tr("Count as missing"), "DeclareMissing", (column, tuple(codes)))


def merging(column: str, rare: str, common: str) -> AddStep:
    """The step that reads a rare spelling as the common one."""
    label = tr("Merge “{rare}” into “{common}”", rare=rare, common=common)
    return AddStep(label, "MergeLevels", (column, (rare,), common))


def converting(column: str, factor: float, plus: float, *which: float | str | None) -> AddStep:
    """The step that converts a unit. `which` picks values out, as in `ConvertUnit`."""
    if plus:
        label = tr("Convert them to {unit}", unit="°F" if plus > 0 else "°C")
    elif factor > 1:
        label = tr("Multiply them by {factor}", factor=compact(factor, 5))
    else:
        label = tr("Divide them by {factor}", factor=compact(1 / factor, 5))
    return AddStep(label, "ConvertUnit", (column, factor, plus, *which))


def leaving_out(columns: tuple[str, ...]) -> LeaveOut:
    return LeaveOut(trn("Leave it out", "Leave them out", len(columns)), columns)
