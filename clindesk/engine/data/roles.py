"""What each of a table's columns is for."""

from dataclasses import dataclass, replace

from clindesk.engine.data.curves import Curve
from clindesk.engine.data.missing import MEDIAN, MissingRule
from clindesk.engine.data.timing import Timing, event_statuses
from clindesk.tables.parsing.words import level_key


@dataclass(frozen=True)
class ExistingScore:
    """A test, marker or score that is judged as it stands, alone or against the classifiers."""

    column: str
    low_is_risk: bool = False
    is_risk: bool = False  # a share or a percentage, judged as it stands
    cutoff: float | None = None  # in the column's own units; a value that reaches it is positive
    # Of a category, once the plan is complete: positions in its levels, the lowest first. Its
    # values and cut-offs are then ranks in this order. A level with no place counts as empty.
    order: tuple[int, ...] = ()

    @property
    def key(self) -> str:
        return f"score:{self.column}"


@dataclass(frozen=True)
class Roles:
    """The part that each column plays, by name."""

    outcome: str
    positive: str
    predictors: tuple[str, ...]
    group: str | None = None
    existing_scores: tuple[ExistingScore, ...] = ()
    curves: tuple[Curve, ...] = ()
    missing: MissingRule = MEDIAN
    centre: str | None = None
    date: str | None = None  # when each patient was seen, for a test on later patients
    timing: Timing | None = None
    outcome_guessed: bool = False  # the table leaves room for doubt, and the user has not said
    class_guessed: bool = False
    interactions: tuple[tuple[str, str], ...] = ()  # A and B, where A's effect may depend on B
    copies_together: bool = False  # a row and its copies count as one patient

    @property
    def time(self) -> str | None:
        """The column of follow-up times."""
        return self.timing.column if self.timing else None

    @property
    def markers(self) -> tuple[str, ...]:
        """The columns of the existing scores."""
        return tuple(score.column for score in self.existing_scores)

    @property
    def is_timed(self) -> bool:
        return self.timing is not None

    def censoring_among(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        """Those of the outcome's values that only say why follow-up stopped."""
        events = set(map(level_key, event_statuses(self.positive, self.timing)))
        return tuple(label for label in labels if self.timing and level_key(label) not in events)

    @property
    def unconfirmed(self) -> bool:
        return self.outcome_guessed or self.class_guessed

    def detecting(self, label: str) -> "Roles":
        """These roles with the user's class to detect, which settles the outcome too."""
        return replace(self, positive=label, outcome_guessed=False, class_guessed=False)

    @property
    def taken(self) -> tuple[str, ...]:
        """The patient, centre, date and time columns, which are never proposed as predictors."""
        return tuple(filter(None, (self.group, self.centre, self.date, self.time)))

    def without(self, *columns: str | None) -> "Roles":
        """These roles with those columns relieved of any role among `taken`."""
        group, centre, date = (
            None if name in columns else name for name in (self.group, self.centre, self.date)
        )
        timing = None if self.time in columns else self.timing
        return replace(self, group=group, centre=centre, date=date, timing=timing)

    @property
    def active_interactions(self) -> tuple[tuple[str, str], ...]:
        """The interactions of two predictors. One whose column is unticked waits, like a curve."""
        return tuple(pair for pair in self.interactions if set(pair) <= set(self.predictors))

    def curve(self, column: str) -> Curve:
        return next((curve for curve in self.curves if curve.column == column), Curve(column))
