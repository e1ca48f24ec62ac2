"""Checks what a plan asks of its short models."""

from dataclasses import replace

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.features.interactions import interacting
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.models.short import PREDICTORS, Points
from clindesk.engine.spec.plan import Options, Plan
from clindesk.text import InputError, mark, tr


def shortens(plan: Plan) -> bool:
    """Whether anything in it chooses predictors as the short model does."""
    shortlisted = plan.options.select_as_short and plan.options.select
    return bool(shortlisted) or any(CLASSIFIERS[s.key].traits.shortens for s in plan.classifiers)


def complete_options(plan: Plan, dataset: Dataset) -> Options:
    """The options, with only those required and forbidden columns that are predictors and count."""
    options, names = plan.options, [predictor.name for predictor in dataset.predictors]
    if not shortens(plan):
        return replace(options, required=(), forbidden=(), select_as_short=False)
    required = tuple(name for name in names if name in options.required)
    forbidden = tuple(name for name in names if name in options.forbidden)
    for name in set(required) & set(forbidden):
        raise InputError(mark("“{column}” cannot be both required and forbidden."), column=name)
    if len(forbidden) == len(names):
        raise InputError(mark("Every predictor is forbidden. Allow at least one."))
    sizes = [options.select] if options.select_as_short else []
    for spec in (spec for spec in plan.classifiers if CLASSIFIERS[spec.key].traits.shortens):
        name = tr(CLASSIFIERS[spec.key].name)
        if options.pca or "pca" in (spec.space or {}):
            raise InputError(
                mark("{classifier} keeps predictors, not principal components. Turn PCA off."),
                classifier=name,
            )
        if spec.key == Points.key and dataset.target.is_multiclass:
            raise InputError(
                mark("A points score needs two classes. Merge some, or use the short model.")
            )
        size = spec.settings.get(PREDICTORS.name, PREDICTORS.default)
        sizes += [size] if isinstance(size, int) else []
    if required and options.select and not options.select_as_short:
        raise InputError(
            mark("Keeping only the strongest predictors could drop a required one. Turn that off.")
        )
    if len(required) > (room := min(filter(None, sizes), default=len(required))):
        raise InputError(
            mark("{count} predictors are required, but only {most} may be kept. Allow more."),
            count=len(required),
            most=room,
        )
    wanted = {*required, *_interacting(plan, dataset)} - set(forbidden)
    if len(wanted) <= room and (options.select_as_short or not options.select):
        required = tuple(name for name in names if name in wanted)
    return replace(options, required=required, forbidden=forbidden)


def _interacting(plan: Plan, dataset: Dataset) -> set[str]:
    """The predictors that a short list must keep for a regression to have its interactions."""
    traits = (CLASSIFIERS[spec.key].traits for spec in plan.classifiers)
    if not any(t.takes_curves and (t.shortens or plan.options.select_as_short) for t in traits):
        return set()
    return {dataset.predictors[at].name for pair in interacting(dataset.predictors) for at in pair}
