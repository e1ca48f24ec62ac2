"""The terms through which one predictor's effect depends on another."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.features.terms import Category, Empty, Product, Single, Spline, Term


def interacting(predictors: Sequence[Predictor]) -> Iterator[tuple[int, int]]:
    """The positions of A and B, for each interaction A:B that has both among these."""
    positions = {predictor.name: at for at, predictor in enumerate(predictors)}
    for at, predictor in enumerate(predictors):
        yield from ((at, positions[name]) for name in predictor.modifiers if name in positions)


def interaction_terms(
    terms: Sequence[Term], predictors: Sequence[Predictor], references: Mapping[int, int]
) -> list[Product]:
    """The products of each pair's `terms`, less the reference levels and any spline's bends."""

    def factors(at: int) -> list[Single]:
        own = (term for term in terms if isinstance(term, Single) and term.predictor == at)
        reference = Category(at, references.get(at, -1))
        return [term for term in own if term != reference and not isinstance(term, Spline | Empty)]

    pairs = interacting(predictors)
    return [Product(*both) for a, b in pairs for both in product(factors(a), factors(b))]
