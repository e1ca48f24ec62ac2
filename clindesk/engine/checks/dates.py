"""Whether a yes/no outcome passes over the dates that time it."""

import numpy as np

from clindesk.engine.data.proposals.dates import dated_steps, proposed_dates
from clindesk.engine.data.proposals.follow_up import some_left_early, supported_horizon
from clindesk.engine.data.roles import Roles
from clindesk.engine.survival.follow_up import COMPETING, EVENT, FollowUp
from clindesk.findings import Finding
from clindesk.findings.about_dates import OUTCOME_FROM_DATES
from clindesk.tables.cleaning.dated_outcome import saying_yes
from clindesk.tables.table import Table


def unused_dates(table: Table, roles: Roles) -> Finding | None:
    """The question, if the outcome is only a guess or says whether the dated event happened."""
    dates = None if roles.timing else proposed_dates(table, roles.outcome)
    if dates is None:
        return None
    outcome = table.column(roles.outcome)
    if saying_yes(outcome, table.column(dates.events[0])) is None and not roles.outcome_guessed:
        return None
    status, time = (
        step.derive(*map(table.column, step.inputs)).values for step in dated_steps(table, dates)
    )
    known = ~np.isnan(time)
    follow_up = FollowUp(time[known], status[known].clip(max=COMPETING).astype(int), 0)
    if not some_left_early(follow_up.time, follow_up.status == EVENT):
        return None
    details = {"start": dates.start, "event": dates.events[0], "last": dates.last_seen}
    more = {"deaths": list(dates.competing), "horizon": supported_horizon(follow_up, "days")}
    return OUTCOME_FROM_DATES.found(dates.events, details | more)
