"""Findings about groups of patients who were not followed as far as the horizon."""

from dataclasses import dataclass

from clindesk.findings.definition import Asked, Caution, Finding, Flaw
from clindesk.findings.remedies import Remedy
from clindesk.text import mark, tr
from clindesk.text.times import time_text


@dataclass(frozen=True)
class UseHorizon(Remedy):
    """Makes this the horizon, in the unit of the follow-up time."""

    horizon: float

    @property
    def options(self) -> tuple[str, ...]:
        return "--horizon", f"{self.horizon:.15g}"


@dataclass(frozen=True)
class DropHorizons(Remedy):
    """Gives up the further horizons from this one on."""

    horizon: float


_WHO = {
    "all": mark("Hardly any patient was followed as far as {horizon}."),
    "level": mark(
        "Hardly any patient whose {column} is “{level}” was followed as far as {horizon}."
    ),
    "empty": mark("Hardly any patient with no value in {column} was followed as far as {horizon}."),
    "low": mark("Hardly any patient with a low {column} was followed as far as {horizon}."),
    "middle": mark(
        "Hardly any patient with {column} in a middle range was followed as far as {horizon}."
    ),
    "high": mark("Hardly any patient with a high {column} was followed as far as {horizon}."),
}


def _who(f: Finding) -> str:
    return tr(_WHO[f.details["group"]], **f.values() | {"horizon": _length(f, "at")})


def _length(f: Finding, name: str) -> str:
    return time_text(f.details[name], f.details[f"{name}_unit"])


def _earlier(f: Finding) -> list[Remedy]:
    if not f.details["main"]:
        return [DropHorizons(tr("Leave out that horizon"), f.details["horizon"])]
    label = tr("Predict the risk by {horizon}", horizon=_length(f, "instead"))
    return [UseHorizon(label, f.details["earlier"])]


HORIZON_OUT_OF_REACH = Asked(
    "horizon-out-of-reach",
    "serious",
    lambda f: (
        _who(f)
        + " "
        + tr("Their risk by then can be neither learnt nor checked. Choose an earlier horizon.")
    ),
    flaw=Flaw(
        mark("Do not rely on these results: some patients were not followed to the horizon."),
        mark("Choose an earlier horizon, and run again."),
        mark("Do not rely on this model: some of its patients were not followed to the horizon."),
    ),
    remedies=_earlier,
    as_is=mark("Keep this horizon"),
)
GROUP_OUT_OF_REACH = Caution(
    "group-out-of-reach",
    "warning",
    lambda f: (
        _who(f)
        + " "
        + tr("Their risks cannot be checked here, and the figures for all patients may be biased.")
    ),
)
