"""A linear support vector machine: squared hinge loss, each class against the rest."""

from typing import Any

from clindesk.engine.models.classifier import Traits
from clindesk.engine.models.linear.penalised import Newton, Penalised
from clindesk.engine.models.parameters import Settings, Space
from clindesk.text import mark


class LinearSvm(Penalised):
    key = "svm-linear"
    name = mark("Linear SVM")
    description = mark(
        "A support vector machine that draws a straight boundary between the classes, with as wide "
        "a margin as it can. It copes well with many predictors."
    )
    colour = 2
    by_default = True
    traits = Traits(gives_risks=False)
    fast_path = Newton(hinge=True)

    def space(self, features: int) -> Space:
        return {"C": (0.001, 0.01, 0.1, 1.0, 10.0)}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(**settings, dual=False, tol=1e-8, max_iter=10_000)
