"""Findings about follow-up times: ignoring them, and what limits an analysis that uses them."""

from dataclasses import replace

from clindesk.findings.about_applying import unit_answers
from clindesk.findings.definition import Asked, Caution, Finding, Flaw, Mended, by_rows
from clindesk.findings.remedies import (
    Compete,
    OpenPage,
    Remedy,
    UseDates,
    UseTime,
    counting_as_missing,
    leaving_out,
)
from clindesk.text import mark, percent, tr


def _follow_up(f: Finding) -> str:
    if f.details["used"]:
        return f.filled(
            mark(
                "{column} looks like follow-up time, which is known only afterwards and depends "
                "on the outcome. It cannot be a predictor: use it as the follow-up time, or leave "
                "it out."
            )
        )
    if f.details.get("dates"):
        return f.filled(
            mark(
                "The dates {columns} show that some patients were last seen early. They count as "
                "free of the event, which makes the risks too low. Use the time between the dates "
                "as the follow-up time, to predict the risk by a horizon."
            )
        )
    if f.details.get("cut"):
        return f.filled(
            mark(
                "The outcome was made by cutting {column}, which looks like follow-up time. That "
                "puts patients who were last seen early in one class with those who had the "
                "event. Choose the status as the outcome, and this as the follow-up time."
            )
        )
    if f.severity == "note":
        return f.filled(
            mark(
                "{column} looks like follow-up time. It is not used, so everyone counts as "
                "followed for the same time."
            )
        )
    return f.filled(
        mark(
            "{column} looks like follow-up time, and shows that some patients were last seen "
            "early. They count as free of the event, which makes the risks too low. Use the "
            "follow-up times, to predict the risk by a horizon."
        )
    )


def _follow_up_remedies(f: Finding) -> list[Remedy]:
    label, horizon = tr("Use the follow-up times"), f.details.get("horizon", 0.0)
    use = [UseDates(label) if f.details.get("dates") else UseTime(label, f.columns[0], horizon)]
    if f.details["used"]:
        leave = leaving_out(f.columns)
        return [leave] if f.details.get("timed") else [leave, *use]
    return [] if f.details.get("cut") else [*use, OpenPage(tr("Answer"), "report")]


FOLLOW_UP_TIME = Asked(
    "follow-up-time",
    "serious",
    _follow_up,
    flaw=Flaw(
        mark("Do not rely on these results: follow-up time ({columns}) is not allowed for."),
        mark("Use {columns} as the follow-up time, never as a predictor, and run again."),
        mark("Do not rely on this model: it does not allow for follow-up time ({columns})."),
    ),
    remedies=_follow_up_remedies,
    # A column of times that is neither a predictor nor the follow-up was set aside by the user.
    only_if=lambda f: f.details["used"] or f.details.get("dates"),
    as_is=lambda f: tr("It is known beforehand") if f.details["used"] else tr("Ignore the dates"),
)
LATE_ENTRY = Asked(
    "late-entry",
    "serious",
    mark(
        "{column} looks like the time at which each row's follow-up starts, as with late entry or "
        "start–stop rows. ClinDesk follows every row from time 0, so the risks would be too low. "
        "Give each patient one row, with the time from entry and the predictors known then."
    ),
    flaw=Flaw(
        mark("Do not rely on these results: follow-up starts at {columns}, not at time 0."),
        mark("Give each patient one row, with the time from entry, and run again."),
    ),
    as_is=lambda f: "" if f.details.get("sure") else tr("Everyone is followed from time 0"),
)
MISSING_TIME = Caution(
    "missing-time",
    "warning",
    by_rows(
        "{n} row has a status but no follow-up time in {column}, and is left out of the results. "
        "Fill it in if you can: a patient without the event has a time too, to the last contact.",
        "{n} rows have a status but no follow-up time in {column}, and are left out of the "
        "results. Fill them in if you can: patients without the event have a time too, to the "
        "last contact.",
    ),
    flag=mark("no follow-up time"),
)
FEW_AT_RISK = Caution(
    "few-at-risk",
    "warning",
    lambda f: tr(
        "Few patients were followed to the horizon without an event: {patients}, each of whom "
        "stands for {weight}. Every figure leans on them. An earlier horizon would be surer.",
        **f.values(),
    ),
)
_ALLOWED_FOR = mark(
    "Who is censored before the horizon ({censored} of the rows) depends on {columns}. The "
    "figures of performance allow for that. The curve of all patients together does not."
)
_NOT_ALLOWED_FOR = mark(
    "Who is censored before the horizon ({censored} of the rows) depends on {columns}. The "
    "censoring weights assume that it does not, so the measures, and the risks of models "
    "other than Cox regression, may be biased. Prefer Cox regression, or an earlier horizon."
)
DEPENDENT_CENSORING = Caution(
    "dependent-censoring",
    "warning",
    lambda f: tr(
        _ALLOWED_FOR if f.details.get("modelled") else _NOT_ALLOWED_FOR,
        censored=percent(f.details["share"]),
        **f.values(),
    ),
)
INFORMATIVE_CENSORING = Caution(
    "informative-censoring",
    "warning",
    mark(
        "Some patients left follow-up for reasons to do with their health. The risks are too low "
        "if the sicker were lost, and too high if the healthier were."
    ),
)


def _status_remedies(f: Finding) -> list[Remedy]:
    unknown = f.details.get("unknown")
    return [
        *(
            Compete(tr("“{name}” rules the event out", name=name), (name,))
            for name in f.details.get("doubtful", ())
        ),
        *(
            replace(
                counting_as_missing(f.columns[0], [n]), label=tr("“{name}” means not known", name=n)
            )
            for n in unknown or ()
        ),
    ]


STATUS_CENSORED = Mended(
    "status-censored",
    "warning",
    mark(
        "In {column}, these count as censored, that is, as still able to have the event: {levels}. "
        "If one rules the event out, as death does, mark it as a competing event, or the risks "
        "will be too high."
    ),
    on_paper=mark(
        "In {column}, every value but the event and any competing events counts as censored, that "
        "is, as still able to have the event. If one rules the event out, as death does, mark it "
        "as a competing event, or the risks will be too high."
    ),
    remedies=_status_remedies,
    mend=lambda f: Compete("", tuple(f.details["deaths"])) if f.details.get("deaths") else None,
    done=mark("In {column}, {deaths} was taken as a competing event: it rules the event out."),
    as_is=mark("All of them are censored"),
)
HORIZON_NOT_REACHED = Caution(
    "horizon-not-reached",
    "warning",
    mark(
        "No patient here was followed as far as the model's horizon ({horizon} in {column}), so "
        "the risks cannot be checked. Check that the times are in the model's unit."
    ),
)
OTHER_TIME_UNIT = Asked(
    "other-time-unit",
    "serious",
    mark(
        "The times in {column} seem to be in another unit: their median is {new} here, and was "
        "{old} in the training table. Convert them, or the validation is at the wrong horizon."
    ),
    on_paper=mark(
        "The times in {column} seem to be in another unit than in the training table. Convert "
        "them, or the validation is at the wrong horizon."
    ),
    remedies=unit_answers,
    as_is=mark("It is the same unit"),
)
