"""The methods' account of short models and points scores."""

from collections.abc import Iterator

from clindesk.engine.fitting.short.points import MOST_BANDS
from clindesk.engine.models.short import PREDICTORS, Points
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.spec.shortening import shortens
from clindesk.report.phrases import capitalised, subject
from clindesk.text import quoted_list, tr


def shortening_sentences(assessment: Assessment) -> Iterator[str]:
    """The methods' sentences on short lists of predictors. Nothing if no classifier made one."""
    result = assessment.result
    options = result.plan.options
    if not shortens(result.plan):
        return
    yield tr(
        "For a short list of predictors, a penalised {regression} was fitted to all of them in "
        "each training set, and those that best reproduced its log odds were added one at a time "
        "(projection predictive selection).",
        regression=tr("Cox regression") if result.target.timing else tr("logistic regression"),
    )
    if options.select_as_short:
        yield tr("Every classifier was given the first {n} of them.", n=options.select)
    if options.required:
        names = quoted_list(options.required, len(options.required))
        yield tr("Always kept: {columns}.", columns=names)
    if options.forbidden:
        names = quoted_list(options.forbidden, len(options.forbidden))
        yield tr("Never kept: {columns}.", columns=names)
    for key, evaluation in result.evaluations.items():
        if (model := evaluation.final).classifier.traits.shortens:
            yield tr(
                "{name} was a logistic regression on at most {n} of them, fitted to the full "
                "model's risks, with the median or commonest category for an empty cell.",
                name=capitalised(subject(assessment, key)),
                n=model.settings[PREDICTORS.name],
            )
        if key == Points.key:
            yield tr(
                "Its measurements were cut into at most {n} bands at round values, and its weights "
                "were scaled to a highest total of about 20 and rounded, in each training set.",
                n=MOST_BANDS,
            )
