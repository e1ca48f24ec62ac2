"""How a result is looked at and written up. Changing any of it refits nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from clindesk.engine.data.wording import Wording

ThresholdRule = Literal["risk", "sensitivity", "specificity", "youden"]


@dataclass(frozen=True)
class Answers:
    """What only the user knows about the study. None is no answer."""

    known_at_decision: bool | None = None
    same_follow_up: bool | None = None
    sampled_separately: bool | None = None
    unrelated_censoring: bool | None = None


@dataclass(frozen=True)
class TableOne:
    """How the patients are described."""

    by: str | None = None  # the column that groups them; None is the outcome
    means: bool = False  # with standard deviations, in place of medians and quartiles
    p_values: bool = False
    columns: tuple[str, ...] = ()  # the user's choice, in their order; empty is the default
    by_test_set: bool = False  # training against test patients, in place of `by`


@dataclass(frozen=True)
class Reporting:
    """How a result is looked at. Changing it refits nothing."""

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
    table_one: TableOne = TableOne()
    ratios: bool = False  # whether the odds ratios were asked for
    ratio_units: Mapping[str, float] = field(default_factory=dict)  # by column: "per 10 years"
    references: Mapping[str, str] = field(default_factory=dict)  # for the ratios, by column
    coefficients: bool = False  # whether β and its standard error stand beside the ratios
    ratios_kept_by: str | None = None  # the classifier whose kept predictors alone get ratios
    ratio_of: str | None = None  # the predictor whose ratio is given within subgroups
    ratio_by: tuple[str, ...] = ()  # the predictors that make those subgroups
    against: int | None = None  # the position of another run of the study, to compare with
    name: str = ""  # of the run; those that have one are reported as sensitivity analyses
    three_decimals: bool = False  # for the AUC in the performance table
    curves_by: tuple[str, ...] | None = None  # None is the plan's

    def curves_for(self, planned: tuple[str, ...]) -> tuple[str, ...]:
        """The columns by which curves are drawn, given those chosen before the run."""
        return planned if self.curves_by is None else self.curves_by

    cutoffs: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # beyond the usual one
    words: tuple[Wording, ...] = ()

    def for_next_run(self, same_outcome: bool) -> "Reporting":
        """What the user wrote and asked for, less all that speaks of one run or its models."""
        if not same_outcome:
            return Reporting(answers=self.answers, author=self.author, words=self.words)
        return replace(self, focus=None, against=None, name="")

    side_by_side: tuple[str, ...] = ()  # competitors whose curves are drawn together
