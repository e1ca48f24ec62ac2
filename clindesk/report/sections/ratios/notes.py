"""What a reader must know about a table of ratios: its limits, and how it was made."""

from collections.abc import Iterator
from typing import NamedTuple

from clindesk.engine.metrics.comparisons import holm
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.regression.collinearity import HIGH_INFLATION
from clindesk.engine.regression.ratios import MOSTLY_EMPTY, RatioTable
from clindesk.engine.regression.sample import ENOUGH_EVENTS, LEAST_EVENTS, MOST_PARAMETERS, Size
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
    "unstable": mark(
        "Many rows are incomplete, but the regression did not converge once they were imputed. "
        "Use fewer predictors."
    ),
}
_CENTRES = {
    "term": mark("Adjusted ratios also allow for the centre, with a term for each."),
    "conditional": mark(
        "Adjusted ratios also allow for the centre. Because the centres are small or many, they "
        "come from exact conditional logistic regression."
    ),
    "strata": mark("Adjusted ratios also allow for the centre: each is a stratum."),
}


class Note(NamedTuple):
    code: str  # for scripts
    caution: Caution


def obstacle_text(obstacle: str, size: Size) -> str:
    counts = {"rows": size.rows, "events": size.events, "parameters": size.parameters}
    return tr(_OBSTACLES[obstacle], least=LEAST_EVENTS, most=MOST_PARAMETERS, **counts)


def notes(table: RatioTable) -> Iterator[Note]:
    """The notes on a table of ratios, the gravest first."""
    if table.obstacle:
        if table.declined:
            code, lead = "declined", tr("No ratios are given.")
        elif table.imputations:
            code, lead = "imputed-only", tr("Only imputed ratios are given.")
        else:
            code, lead = "crude-only", ""
        yield Note(code, Caution(joined(lead, obstacle_text(table.obstacle, table.complete))))
    if table.not_imputed:
        text = tr(_NOT_IMPUTED[table.not_imputed], share=percent(MOSTLY_EMPTY))
        yield Note("not-imputed", Caution(text))
    if table.declined:
        return
    yield from _choices(table)
    size = table.whole if table.imputations else table.complete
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
    yield from _skewed(table)
    yield from _hazards(table)
    if table.firth:
        separated = tr(
            "Some values of the predictors occur with one outcome only (separation), so an "
            "ordinary ratio would be infinite. The ratios marked † come from Firth's method."
        )
        yield Note("firth", Caution(separated, "note"))


def _selector(key: str) -> str:
    return tr(CLASSIFIERS[key].name)


def _choices(table: RatioTable) -> Iterator[Note]:
    """Notes on whatever the user chose that has a catch, or could not be done."""
    predictors, references = table.design.predictors, table.design.references
    for at in table.lost_references:
        lost = tr(
            "No analysed row has the reference level that was chosen for “{name}”, so its ratios "
            "are against the commonest level. Choose another.",
            name=predictors[at].shown_name,
        )
        yield Note("reference-absent", Caution(lost))
    for at, emptiest in table.unmatched.items():
        unmatched = tr(
            "No complete row has “{level}”, the reference for “{name}”: “{other}” is often empty "
            "there. Only imputation can give ratios against it, by taking those cells to be like "
            "the others. If they mean “none”, say so or leave “{other}” out.",
            level=predictors[at].levels[references[at]],
            name=predictors[at].shown_name,
            other=predictors[emptiest].shown_name,
        )
        yield Note("reference-incomplete", Caution(unmatched))
    if table.of_centres:
        shared = tr(
            "These never differ within a centre, so they have no ratio adjusted for it: {names}.",
            names=quoted_list(predictors[at].shown_name for at in table.of_centres),
        )
        yield Note("of-centres", Caution(shared))
    if table.kept_by:
        chosen = tr(
            "These predictors were selected on the same patients ({name}), so their ratios tend to "
            "lie too far from 1 and their p-values are too small.",
            name=_selector(table.kept_by),
        )
        yield Note("selected", Caution(chosen))


def _skewed(table: RatioTable) -> Iterator[Note]:
    """Where a straight line finds nothing, but the logarithm does."""
    ratios, logged = table.leading.adjusted, table.as_logarithms
    flat = [at for at in logged if at in ratios and ratios[at].p >= SIGNIFICANCE]
    for at, p in zip(flat, holm([logged[at] for at in flat]), strict=True):
        if p < SIGNIFICANCE:
            found = tr(
                "“{name}” is skewed, so a few high values govern its ratio. Its logarithm is "
                "associated with the outcome (adjusted, in the complete rows, {p}).",
                name=table.design.name(int(table.design.source[at])),
                p=p_phrase(logged[at]),
            )
            remedy = tr("Give it a logarithm or a spline under “Curves and empty cells”.")
            yield Note("skewed", Caution(joined(found, remedy), on_paper=found))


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
    names = quoted_list(map(table.design.name, drifting))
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
    for *others, last in table.leading.redundant:
        yield tr(
            "“{name}” is collinear with {others}: it repeats them exactly, in whole or in part. "
            "The repeat has no adjusted ratio, and theirs include its effect. Leave one out.",
            name=names[last],
            others=quoted_list(names[at] for at in others or [last]),
        )
    if table.leading.inflated:
        yield tr(
            "These predictors are nearly collinear with others (variance inflation over {limit}), "
            "so their adjusted ratios are unsteady: {names}. Consider leaving one out.",
            limit=round(HIGH_INFLATION),
            names=quoted_list(names[at] for at in table.leading.inflated),
        )


def ratios_method(table: RatioTable) -> str:
    """The methods' sentences on the ratios. Empty if there are none."""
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
    if table.kept_by:
        kept = tr(
            "They include only the predictors kept by: {name}.", name=_selector(table.kept_by)
        )
        sentences.append(kept)
    if table.centre_method:
        sentences.append(tr(_CENTRES[table.centre_method]))
    if table.proportionality:
        sentences.append(tr("Proportional hazards were tested by Grambsch and Therneau's method."))
    if table.clustered:
        sentences.append(tr("Standard errors are clustered by patient."))
    if table.firth:
        sentences.append(
            tr("Under separation, Firth's penalised likelihood was used, and was profiled.")
        )
    if table.complete.rows < table.whole.rows and not table.imputations:
        complete = tr(
            "Crude and adjusted ratios use the {complete} of {rows} rows that have every "
            "predictor.",
            complete=table.complete.rows,
            rows=table.whole.rows,
        )
        sentences.append(complete)
    if table.imputations:
        imputed = tr(
            "Only {complete} of {rows} rows have every predictor, so the ratios use all rows: "
            "{count} imputations by chained equations, with the outcome, were pooled by Rubin's "
            "rules. They assume that values are missing at random.",
            complete=table.complete.rows,
            rows=table.whole.rows,
            count=table.imputations,
        )
        sentences.append(imputed)
    if table.leading.interactions:
        sentences.append(
            tr("Interactions were tested by Wald's test.")
            if table.clustered or table.imputations
            else tr("Interactions were tested by the likelihood ratio.")
        )
        pairs = table.design.interactions
        if any(table.design.predictors[at].knots for pair in pairs for at in pair):
            sentences.append(tr("A spline interacts through its straight term alone."))
    if table.leading.curves:
        sentences.append(tr("The terms of each restricted cubic spline were tested together."))
    return joined(*sentences)
