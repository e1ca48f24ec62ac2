"""What may be noticed about a table, a run or new patients: one definition for each code."""

# Importing a topic enters its definitions in `DEFINITIONS`.
from clindesk.findings import (
    about_applying,
    about_cells,
    about_censoring,
    about_centres,
    about_dates,
    about_follow_up,
    about_groups,
    about_joins,
    about_layout,
    about_predictors,
    about_results,
    about_setup,
    about_updates,
)
from clindesk.findings.definition import DEFINITIONS, Definition, Finding, ranked

TOPICS = (
    about_layout,
    about_cells,
    about_joins,
    about_updates,
    about_setup,
    about_follow_up,
    about_censoring,
    about_dates,
    about_predictors,
    about_results,
    about_groups,
    about_centres,
    about_applying,
)

__all__ = ["DEFINITIONS", "TOPICS", "Definition", "Finding", "ranked"]
