"""What a run's final model bases its risks on, among the run's own patients."""

import numpy as np

from clindesk.engine.data.background import INVENTED, background_of
from clindesk.engine.fitting.cost import Cost
from clindesk.engine.results.result import Result
from clindesk.engine.results.shapley.explainer import explain_in_workers
from clindesk.engine.results.shapley.summary import Explanation, summarise_effects
from clindesk.jobs.job import Job

_MOST_ROWS = 1_000


def explanation(result: Result, key: str, job: Job, parameter: str | None) -> Explanation:
    dataset, model = result.dataset, result.evaluations[key].final
    background = model.background or background_of(
        dataset.x, dataset.patients, dataset.predictors, model.risks
    )
    random = np.random.RandomState(result.plan.validation.seed)
    rows = random.permutation(len(dataset))[:_MOST_ROWS]
    found = explain_in_workers(model, background, dataset.x[rows], dataset.target.positive, job)
    return summarise_effects(model, found, dataset.x[rows], dataset.patients[rows])


def explanation_cost(result: Result, key: str) -> Cost:
    model = result.evaluations[key].final
    if "shares" in model.arrays:  # trees, whose time goes by their leaves
        each = 3e-4 + 1e-8 * INVENTED * int((model.arrays["left"] < 0).sum())
        each *= 1 if model.offsets is None and "odds" not in model.arrays else len(model.used) / 2
    else:
        blend = 2.5e-8 if model.classifier.traits.has_equation else 8e-8
        each = min(0.03, blend * 64 * INVENTED * len(model.used))
    return Cost(0, min(len(result.dataset), _MOST_ROWS) * each)
