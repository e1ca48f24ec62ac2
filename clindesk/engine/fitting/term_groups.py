"""What a regression that tunes itself is told about its terms."""

import numpy as np

from clindesk.engine.data.missing import MissingRule
from clindesk.engine.features.preparation import Preparation
from clindesk.engine.features.shapes import is_optional
from clindesk.engine.features.terms import Empty, Product, Spline, Term
from clindesk.engine.models.classifier import TermGroups

_MAIN, _BEND, _FLAG, _INTERACTION = range(4)


def term_groups(preparation: Preparation, missing: MissingRule) -> TermGroups:
    """The groups of its features. No bend or flag that the user asked for is optional."""
    if preparation.components is not None:
        return TermGroups.apart(len(preparation.components))
    numbers: dict[object, int] = {}
    family = np.array([_family(term) for term in preparation.terms], dtype=int)
    effect = [
        numbers.setdefault((term.predictors, isinstance(term, Spline), own), len(numbers))
        for term, own in zip(preparation.terms, family.tolist(), strict=True)
    ]
    optional = (family == _BEND) | (family == _FLAG) & (not missing.flags)
    return TermGroups(np.array(effect), family, optional, len(set(preparation.source.tolist())))


def _family(term: Term) -> int:
    if isinstance(term, Empty):
        return _FLAG
    if isinstance(term, Product):
        return _INTERACTION
    return _BEND if is_optional(term) else _MAIN
