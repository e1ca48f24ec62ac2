"""Logistic regression with an L2 penalty; multinomial with three or more classes."""

from typing import Any

from clindesk.engine.models.classifier import Traits
from clindesk.engine.models.linear.penalised import Newton, Penalised
from clindesk.engine.models.parameters import Settings, Space
from clindesk.text import mark


class Logistic(Penalised):
    key = "logistic"
    name = mark("Logistic regression")
    description = mark(
        "Gives each predictor a weight and adds them up to a risk. It is the usual clinical model: "
        "easy to report, and hard to beat on small tables."
    )
    colour = 0
    by_default = True
    traits = Traits(has_equation=True, takes_curves=True)
    fast_path = Newton(hinge=False)

    def space(self, features: int) -> Space:
        return {"C": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression

        model, c = LogisticRegression(tol=1e-8, max_iter=10_000), float(settings["C"] or 0)
        # From scikit-learn 1.10, the same penalty is spelt alpha = 1 / C.
        return model.set_params(**({"alpha": 1 / c} if hasattr(model, "alpha") else {"C": c}))
