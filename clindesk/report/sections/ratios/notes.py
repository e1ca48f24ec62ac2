"""What a reader must know about a table of ratios: its limits, and how it was made."""

from collections.abc import Iterator
from typing import NamedTuple

from clindesk.engine.metrics.comparisons import holm
from clindesk.engine.regression.design import HIGH_INFLATION
from clindesk.engine.regression.ratios import (
    ENOUGH_EVENTS,
    LEAST_EVENTS,
    MOST_PARAMETERS,
    MOSTLY_EMPTY,
    RatioTable,
    Size,
)
from clindesk.engine.results.assessment import SIGNIFICANCE
from clindesk.report.blocks import Caution
from clindesk.report.estimates import p_phrase
from clindesk.report.phrases import joined
from clindesk.text import mark, percent, quoted_list, tr

_OBSTACLES = {
    "few-events": mark(
        "They need at least {least} events for each parameter. The {rows} complete rows have "
        "{events} events (patients in the rarer class) for {parameters} parameters. Use fewer "
        "predictors, or merge categories."
    ),
    "many-parameters": mark(
        "There are {parameters} parameters, and the limit is {most}. Use fewer predictors."
    ),
    "no-terms": mark("No predictor varies among the {rows} complete rows."),
    "unstable": mark("The regression did not converge. Use fewer predictors, or merge categories."),
}
_NOT_IMPUTED = {
    "mostly-empty": mark(
        "Many rows are incomplete, but they were not imputed, because a predictor is empty in "
        "over {share} of them. Leave it out."
    ),
    "too-large": mark(
        "Many rows are incomplete, but the table is too large to impute. Use fewer predictors."
    ),
}


class Note(NamedTuple):
    code: str  # for scripts
    caution: Caution


def obstacle_text(obstacle: str, size: Size) -> str:
    counts = {"rows": size.rows, "events": size.events, "parameters": size.parameters}
    return tr(_OBSTACLES[obstacle], least=LEAST_EVENTS, most=MOST_PARAMETERS, **counts)


def notes(table: RatioTable) -> Iterator[Note]:
    """The gravest first."""
    if table.obstacle:
        none = (
            tr("No ratios are given.") if table.declined else tr("Only imputed ratios are given.")
        )
        reason = joined(none, obstacle_text(table.obstacle, table.complete))
        yield Note("declined" if table.declined else "imputed-only", Caution(reason))
    if table.not_imputed:
        text = tr(_NOT_IMPUTED[table.not_imputed], share=percent(MOSTLY_EMPTY))
        yield Note("not-imputed", Caution(text))
    if table.declined:
        return
    size = table.whole if table.obstacle else table.complete
    if size.events < ENOUGH_EVENTS * size.parameters:
        few = tr(
            "There are few events: {events} (patients in the rarer class) for {parameters} "
            "parameters, under {enough} for each. The adjusted ratios may lie too far from 1.",
            events=size.events,
            parameters=size.parameters,
            enough=ENOUGH_EVENTS,
        )
        yield Note("few-events", Caution(few))
    yield from (Note("collinear", Caution(text)) for text in _collinear(table))
    yield from _hazards(table)
    if table.firth:
        separated = tr(
            "Some values of the predictors occur with one outcome only (separation), so an "
            "ordinary ratio would be infinite. The ratios marked † come from Firth's method."
        )
        yield Note("firth", Caution(separated, "note"))


def _hazards(table: RatioTable) -> Iterator[Note]:
    if table.competes:
        specific = tr(
            "These ratios are cause-specific. A predictor also changes the risk of the event "
            "through its effect on the competing events, which they do not show."
        )
        yield Note("cause-specific", Caution(specific, "note"))
    if (checked := table.proportionality) is None:
        return
    adjusted = holm(list(checked.by_predictor.values()))
    drifting = [
        at for at, p in zip(checked.by_predictor, adjusted, strict=True) if p < SIGNIFICANCE
    ]
    if checked.overall >= SIGNIFICANCE and not drifting:
        held = tr(
            "The ratios show no clear change over time (test of proportional hazards, {p}).",
            p=p_phrase(checked.overall),
        )
        yield Note("proportional", Caution(held, "note"))
        return
    names = quoted_list(table.design.predictors[at].shown_name for at in drifting)
    text = joined(
        tr(
            "The ratios change over time (test of proportional hazards, {p}), so read each as an "
            "average over the follow-up.",
            p=p_phrase(checked.overall),
        ),
        tr("This is clear for {names}.", names=names) if drifting else "",
        tr("The risks by the horizon are judged directly, by their calibration."),
    )
    yield Note("not-proportional", Caution(text))


def _collinear(table: RatioTable) -> Iterator[str]:
    names = [predictor.shown_name for predictor in table.design.predictors]
    for *others, last in table.redundant:
        yield tr(
            "“{name}” is collinear with {others}: it repeats them exactly, in whole or in part. "
            "The repeat has no adjusted ratio, and theirs include its effect. Leave one out.",
            name=names[last],
            others=quoted_list(names[at] for at in others or [last]),
        )
    if table.inflated:
        yield tr(
            "These predictors are nearly collinear with others (variance inflation over {limit}), "
            "so their adjusted ratios are unsteady: {names}. Consider leaving one out.",
            limit=round(HIGH_INFLATION),
            names=quoted_list(names[at] for at in table.inflated),
        )


def ratios_method(table: RatioTable) -> str:
    """For a paper's methods. Empty if there are no ratios."""
    if table.declined:
        return ""
    sentences = [
        tr(
            "{ratios} come from an unpenalised {model}, separate from the prediction models: "
            "crude with one predictor at a time, and adjusted with all together. Intervals and "
            "p-values are Wald's.",
            ratios=tr(table.wording.title),
            model=tr(table.wording.model),
        )
    ]
    if table.proportionality:
        sentences.append(tr("Proportional hazards were tested by Grambsch and Therneau's method."))
    if table.clustered:
        sentences.append(tr("Standard errors are clustered by patient."))
    if table.firth:
        sentences.append(
            tr("Under separation, Firth's penalised likelihood was used, and was profiled.")
        )
    if table.complete.rows < table.whole.rows and not table.obstacle:
        complete = tr(
            "Crude and adjusted ratios use the {complete} of {rows} rows that have every "
            "predictor.",
            complete=table.complete.rows,
            rows=table.whole.rows,
        )
        sentences.append(complete)
    if table.imputations:
        imputed = tr(
            "Imputed ratios are adjusted, and use all rows: {count} imputations by chained "
            "equations, with the outcome, were pooled by Rubin's rules. They assume that values "
            "are missing at random.",
            count=table.imputations,
        )
        sentences.append(imputed)
    if table.curves:
        sentences.append(tr("The terms of each restricted cubic spline were tested together."))
    return joined(*sentences)
