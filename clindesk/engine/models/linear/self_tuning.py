"""What logistic and Cox regression share: a penalty that tunes itself, and a risk's interval."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier, Training
from clindesk.engine.models.parameters import AUTO, C_RANGE, SHAPES, C, Parameter, Settings, Space
from clindesk.text import mark

if TYPE_CHECKING:
    from clindesk.engine.models.linear.evidence import Outcome

_OWN_C = replace(
    C,
    help=mark(
        "Automatic lets the training patients say how far each predictor's weight is to be "
        "trusted. A number treats all alike: higher values follow the patients more closely."
    ),
    default=AUTO,
    named={AUTO: mark("automatic")},
)


class SelfTuning(Classifier):
    """A ridge regression that, unless C is a number, learns a penalty for each effect."""

    parameters: ClassVar[tuple[Parameter, ...]] = (_OWN_C, SHAPES)

    @abstractmethod
    def outcomes(self, training: Training) -> list["Outcome"]:
        """The first vector's outcomes that are fitted apart, in the order of the rows of `coef`."""

    @abstractmethod
    def plain_seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        """What `seconds` gives when every C is a number."""

    def space(self, features: int) -> Space:
        """No search: one penalty for all, picked in inner folds, does worse than its own tuning."""
        return {}

    def complexity(self, features: int) -> Space:
        return {"C": C_RANGE}

    def for_shuffles(self, settings: Settings, predictors: int) -> Settings:
        """The settings at which tuning starts. No term is dropped at a fixed penalty."""
        return {**settings, "C": 1 / predictors} if settings["C"] == AUTO else settings

    def spread(self, training: Training, settings: Settings, arrays: Arrays) -> np.ndarray:
        from clindesk.engine.models.linear.evidence import posterior_draws, tuned_prior

        # Were the seed known, the exact covariance could be worked out from the draws.
        random = np.random.default_rng(np.packbits(training.outcomes[0] % 2).tolist())
        x, outcomes, parts = training.x, self.outcomes(training), []
        fitted = np.split(outputs.linear_values(arrays, x).T, len(outcomes))
        for outcome, scores in zip(outcomes, fitted, strict=True):
            if settings["C"] == AUTO:
                deviations = tuned_prior(x, outcome, training.term_groups).deviations
            else:
                deviations = np.full(x.shape[1], float(settings["C"] or 0) ** 0.5)
            parts.append(posterior_draws(x, outcome, scores, deviations, random))
        draws = np.concatenate(parts, axis=1)
        # The same sums of squares and products, in no more rows than there are weights.
        root = np.linalg.qr(draws.reshape(len(draws), -1) / np.sqrt(len(draws)), mode="r")
        return np.asarray(root, np.float32).reshape(-1, *draws.shape[1:])

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        shaped = any(each.get(SHAPES.name) == AUTO for each in candidates)
        terms = features * (2 if shaped and features <= 300 else 1)
        tuned, least = sum(each["C"] == AUTO for each in candidates), min(rows, terms)
        algebra = rows * terms * (2e-8 + (8e-10 if terms > rows else 4e-10) * least)
        one = (classes if classes > 2 else 1) * (1e-3 + 6e-7 * rows + algebra + 4e-10 * least**3)
        seconds = (
            tuned * vectors * (one + self.plain_seconds(rows, features, classes, [{"C": 1}], 1))
        )
        if fixed := [each for each in candidates if each["C"] != AUTO]:
            seconds += self.plain_seconds(rows, terms, classes, fixed, vectors)
        return seconds
