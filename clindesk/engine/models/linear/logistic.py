"""Logistic regression with an L2 penalty; multinomial with three or more classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from clindesk.engine.models.classifier import Arrays, Training, Traits
from clindesk.engine.models.distinct_rows import distinct
from clindesk.engine.models.linear.penalised import Newton, Penalised
from clindesk.engine.models.linear.self_tuning import SelfTuning
from clindesk.engine.models.parameters import AUTO, Settings
from clindesk.text import mark

if TYPE_CHECKING:
    from clindesk.engine.models.linear.evidence import Outcome


class Logistic(SelfTuning, Penalised):
    key = "logistic"
    name = mark("Logistic regression")
    description = mark(
        "Gives each predictor a weight and adds them up to a risk. It is the usual clinical model: "
        "easy to report, and hard to beat on small tables."
    )
    colour = 0
    by_default = True
    traits = Traits(has_equation=True, takes_curves=True, tunes_itself=True)
    fast_path = Newton(hinge=False)

    def estimator(self, settings: Settings, seed: int) -> Any:
        """The plain model, for a number as C."""
        from sklearn.linear_model import LogisticRegression

        model, c = LogisticRegression(tol=1e-8, max_iter=10_000), float(settings["C"] or 0)
        # From scikit-learn 1.10, the same penalty is spelt alpha = 1 / C.
        return model.set_params(**({"alpha": 1 / c} if hasattr(model, "alpha") else {"C": c}))

    def outcomes(self, training: Training) -> list["Outcome"]:
        from clindesk.engine.models.linear.evidence import classes_outcome

        weights = None if training.weights is None else training.weights[0]
        return [classes_outcome(training.outcomes[0], weights, training.patients)]

    def fit(self, training: Training, settings: Settings) -> Arrays:
        if settings["C"] != AUTO:
            return super().fit(training, settings)
        from clindesk.engine.models.linear import evidence, fast_path

        prior = evidence.tuned_prior(training.x, self.outcomes(training)[0], training.term_groups)
        kept, factors = prior.kept, prior.deviations[prior.kept]
        scaled = replace(training.only(0), x=training.x.compress(kept, axis=1) * factors)
        if len(factors) <= 2 * len(training.x) and self._fast_path_for(scaled):
            plain = fast_path.refined(scaled, prior.weights[:, kept] / factors, prior.levels)
        else:
            plain = super().fit(scaled, {"C": 1})
        coef = np.zeros((len(plain["coef"]), training.x.shape[1]))
        coef[:, kept] = plain["coef"] * factors
        return {**plain, "coef": coef}

    def score_many(
        self, training: Training, candidates: Sequence[Settings], x: np.ndarray
    ) -> np.ndarray:
        if all(settings["C"] != AUTO for settings in candidates):
            return super().score_many(training, candidates, x)
        rows, place = distinct(x)  # identical rows must tie exactly
        return self._score_each(training, candidates, rows).take(place, axis=2)

    def plain_seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        return Penalised.seconds(self, rows, features, classes, candidates, vectors)
