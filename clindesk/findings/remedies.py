"""What one click can do about a finding, as data. `study/remedies.py` carries it out."""

from collections.abc import Iterable
from dataclasses import dataclass

from clindesk.text import tr, trn


@dataclass(frozen=True)
class Remedy:
    label: str  # of the button, translated


@dataclass(frozen=True)
class AddStep(Remedy):
    """The cleaning steps belong to a higher layer, so this names one. See `recipe.step_for`."""

    step: str
    arguments: tuple[object, ...]


@dataclass(frozen=True)
class LeaveOut(Remedy):
    columns: tuple[str, ...]


@dataclass(frozen=True)
class GroupBy(Remedy):
    column: str


@dataclass(frozen=True)
class SetCentre(Remedy):
    column: str


class LeaveCentresOut(Remedy):
    pass


@dataclass(frozen=True)
class DirectScore(Remedy):
    column: str
    low_is_risk: bool


@dataclass(frozen=True)
class NameCodes(Remedy):
    """Opens the dialog that turns a column's codes into named categories."""

    column: str


@dataclass(frozen=True)
class AddSplines(Remedy):
    columns: tuple[str, ...]


class StopBalancing(Remedy):
    pass


class CrossValidate(Remedy):
    pass


@dataclass(frozen=True)
class SetThreshold(Remedy):
    risk: float


@dataclass(frozen=True)
class OpenPage(Remedy):
    page: str  # offered only once there is a run


def counting_as_missing(column: str, codes: Iterable[str]) -> AddStep:
    return AddStep(tr("Count as missing"), "DeclareMissing", (column, tuple(codes)))


def merging(column: str, rare: str, common: str) -> AddStep:
    label = tr("Merge “{rare}” into “{common}”", rare=rare, common=common)
    return AddStep(label, "MergeLevels", (column, (rare,), common))


def leaving_out(columns: tuple[str, ...]) -> LeaveOut:
    return LeaveOut(trn("Leave it out", "Leave them out", len(columns)), columns)
