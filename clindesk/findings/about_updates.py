"""Findings of an update: the new table may mean something else by the outcome."""

from clindesk.findings.definition import Asked, Finding
from clindesk.findings.remedies import AddStep, Compete, Remedy, counting_as_missing
from clindesk.text import compact, mark, tr

_MOST_OFFERED = 5


def _meanings(f: Finding) -> list[Remedy]:
    column, (new, *_) = f.columns[0], f.details["levels"]
    same = [
        AddStep(tr("“{new}” means “{old}”", new=new, old=old), "MergeLevels", (column, (new,), old))
        for old in f.details["known"][:_MOST_OFFERED]
    ]
    competes = [Compete(tr("It rules the event out, as death does"), (new,))] * f.details["timed"]
    return [*same, *competes, counting_as_missing(column, (new,))]


def _conversion(f: Finding) -> list[Remedy]:
    factor = f.details["factor"]
    label = tr("Convert the times (× {factor})", factor=compact(factor))
    return [AddStep(label, "ConvertUnit", (f.columns[0], factor))] if factor else []


NEW_OUTCOME = Asked(
    "new-outcome-value",
    "serious",
    mark(
        "The outcome {column} has a value that the study has not met: {levels}. What does it "
        "mean? As it stands, it is neither the event nor a competing one."
    ),
    on_paper=mark(
        "The outcome {column} has a value that it did not have before the update. As it stands, "
        "it is neither the event nor a competing one."
    ),
    remedies=_meanings,
    as_is=mark("It is none of these"),
)
LOST_COMPETING = Asked(
    "competing-event-gone",
    "serious",
    mark(
        "No patient has {levels} in {column} any more, which competed with the event. If those "
        "patients now count as censored, the risks are too high."
    ),
    as_is=mark("Go on without it"),
)
RECODED_OUTCOME = Asked(
    "outcome-recoded",
    "serious",
    mark(
        "In {column}, most of the patients who had {levels} have something else after the update. "
        "If the codes have changed their meaning, write them as before or start a new study."
    ),
    as_is=mark("The codes mean what they did"),
)
TIME_RESCALED = Asked(
    "time-unit-changed",
    "serious",
    mark(
        "The events' times in {column} are about {times} times what they were before the update. "
        "If their unit has changed, the horizon means another length of time."
    ),
    remedies=_conversion,
    as_is=mark("The unit is the same"),
)
ALL = (NEW_OUTCOME, LOST_COMPETING, RECODED_OUTCOME, TIME_RESCALED)
