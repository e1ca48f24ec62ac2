"""The ways to deal with a predictor's empty cells."""

from dataclasses import dataclass

from clindesk.text import mark


@dataclass(frozen=True)
class MissingRule:
    """A way to deal with empty cells. Its texts are marked for translation."""

    key: str
    name: str
    method: str  # a sentence for the methods
    flags: bool = False  # adds a term for "was empty"
    regresses: bool = False  # estimates the value from the other predictors
    drops_rows: bool = False


MEDIAN = MissingRule(
    "median",
    mark("Fill with the usual value (median)"),
    mark("Empty cells were filled with the median or the commonest category of the training rows."),
)
MISSING_RULES = {
    rule.key: rule
    for rule in (
        MEDIAN,
        MissingRule(
            "indicator",
            mark("Fill, and note that they were empty (indicator)"),
            mark(
                "Empty cells were filled with the median or the commonest category of the "
                "training rows, and each predictor that had any gained a missing-value indicator."
            ),
            flags=True,
        ),
        MissingRule(
            "regression",
            mark("Estimate from the other predictors (regression)"),
            mark(
                "Empty cells were estimated from the other predictors by ridge regressions, which "
                "were fitted to the training rows without the outcome."
            ),
            regresses=True,
        ),
        MissingRule(
            "complete",
            mark("Leave those rows out (complete cases)"),
            mark("Only the rows with a value for every predictor were analysed (complete cases)."),
            drops_rows=True,
        ),
    )
}
