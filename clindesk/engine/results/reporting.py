"""How a result is looked at and written up. Changing any of it refits nothing."""

from dataclasses import dataclass
from typing import Literal

ThresholdRule = Literal["risk", "sensitivity", "specificity", "youden"]


@dataclass(frozen=True)
class Answers:
    """What only the user knows about the study. None is no answer."""

    known_at_decision: bool | None = None
    same_follow_up: bool | None = None
    sampled_separately: bool | None = None


@dataclass(frozen=True)
class Reporting:
    focus: str | None = None  # the classifier described in detail; None is the rule's pick
    rule: ThresholdRule = "risk"
    risk: float | None = None  # the threshold; None is the plan's
    target: float = 0.9  # the sensitivity or specificity aimed at
    prevalence: float | None = None
    subgroups: tuple[str, ...] = ()
    dismissed: tuple[str, ...] = ()  # keys of findings
    answers: Answers = Answers()
    title: str = ""
    author: str = ""
    notes: str = ""
