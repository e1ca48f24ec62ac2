"""The methods' account of how logistic and Cox regression were shaped and penalised."""

from collections.abc import Iterator

from clindesk.engine.equation import equation
from clindesk.engine.features.interactions import interacting
from clindesk.engine.features.shapes import MOST_BENT
from clindesk.engine.features.terms import Cube, Empty, Held
from clindesk.engine.fitting.model import Model
from clindesk.engine.models.parameters import AUTO
from clindesk.engine.results.assessment import Assessment
from clindesk.report.phrases import subjects
from clindesk.text import compact, listing, quoted_list, tr

_MOST_NAMED = 8


def regression_sentences(assessment: Assessment) -> Iterator[str]:
    """Sentences on the run's regressions, if any: interactions, penalty and automatic shapes."""
    result = assessment.result
    finals = {key: evaluation.final for key, evaluation in result.evaluations.items()}
    predictors = result.dataset.predictors
    pairs = [" × ".join(predictors[at].shown_name for at in two) for two in interacting(predictors)]
    if pairs and any(model.classifier.traits.takes_curves for model in finals.values()):
        yield tr(
            "Regressions included these interactions, as products: {pairs}.",
            pairs=listing(pairs, len(pairs)),
        )
        paired = [at for two in interacting(predictors) for at in two]
        for key, model in finals.items():
            if model.classifier.traits.takes_curves and not model.kept[paired].all():
                yield tr(
                    "In {names}, an interaction was lost where one of its predictors was not kept.",
                    names=subjects(assessment, [key]),
                )
    own = {key: model for key, model in finals.items() if model.classifier.traits.tunes_itself}
    if tuned := [key for key, model in own.items() if model.tuned_itself]:
        yield tr(
            "In {names}, each predictor had its own ridge penalty, learnt from the training set "
            "by marginal likelihood (empirical Bayes), so that weak predictors were shrunk most.",
            names=subjects(assessment, tuned),
        )
        if result.dataset.has_repeats:
            yield tr("That likelihood was discounted for how alike a patient's rows were.")
        if any(own[key].classifier.traits.learns_from_times for key in tuned):
            yield tr(
                "The baseline hazard was rescaled so that shrinking did not raise the mean risk."
            )
    for key, model in own.items():
        if key not in tuned and "C" not in (result.plan.spec(key).space or {}):
            yield tr(
                "In {names}, the ridge penalty was fixed (C = {value}).",
                names=subjects(assessment, [key]),
                value=compact(float(model.settings["C"] or 0), 6),
            )
    if shaped := [key for key, model in own.items() if _is_shaped(model)]:
        described = assessment.classifier if assessment.classifier in shaped else shaped[0]
        yield from _shapes(own[described], subjects(assessment, shaped))
        yield from _kept_shapes(own[described], subjects(assessment, [described]))


def _is_shaped(model: Model) -> bool:
    return model.settings.get("shapes") == AUTO and model.preparation.components is None


def _shapes(model: Model, names: str) -> Iterator[str]:
    kinds = {type(term) for term in model.preparation.terms}
    if Held in kinds:
        yield tr(
            "For {names}, continuous measurements were held within their rounded 1st and 99th "
            "centiles, and skewed ones were replaced by their logarithm.",
            names=names,
        )
    offered = []
    if Held in kinds and len(model.predictors) <= MOST_BENT:
        offered.append(tr("a bend in each of them (a restricted cubic spline of up to 4 knots)"))
    if Empty in kinds:
        offered.append(tr("a flag for each predictor with 5 or more empty cells"))
    if offered and model.tuned_itself:
        yield tr(
            "The fit was offered {terms}, and dropped those that hardly moved the risks.",
            terms=listing(offered),
        )
    elif offered:
        yield tr("The fit included {terms}.", terms=listing(offered))


def _kept_shapes(model: Model, name: str) -> Iterator[str]:
    terms = equation(model).terms if model.arrays else ()
    logged = [term.predictor for term in terms if isinstance(term, Held) and term.logged]
    bent = [t.predictor for t in terms if isinstance(t, Cube) and isinstance(t.base, Held)]
    flagged = [term.predictor for term in terms if isinstance(term, Empty)]

    def named(positions: list[int]) -> str:
        names = [model.predictors[at].shown_name for at in dict.fromkeys(positions)]
        return quoted_list(names, _MOST_NAMED)

    parts = [
        *([tr("the logarithm of {columns}", columns=named(logged))] if logged else []),
        *([tr("a bend in {columns}", columns=named(bent))] if bent else []),
        *([tr("a flag for an empty cell in {columns}", columns=named(flagged))] if flagged else []),
    ]
    if parts:
        yield tr("Fitted to all rows, {name} had {shapes}.", name=name, shapes="; ".join(parts))
