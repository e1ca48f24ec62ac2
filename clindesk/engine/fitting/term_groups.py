"""What a regression that tunes itself is told about its terms."""

import numpy as np

from clindesk.engine.data.missing import MissingRule
from clindesk.engine.features.preparation import Preparation
from clindesk.engine.features.shapes import is_optional
from clindesk.engine.features.terms import Empty, Product, Term
from clindesk.engine.models.classifier import TermGroups

_MAIN, _BEND, _FLAG, _INTERACTION = range(4)
_FAMILIES: dict[type[Term], int] = {Empty: _FLAG, Product: _INTERACTION}


def term_groups(preparation: Preparation, missing: MissingRule) -> TermGroups:
    """The groups of its features. No bend or flag that the user asked for is optional."""
    if preparation.components is not None:
        return TermGroups.apart(len(preparation.components))
    numbers: dict[tuple[tuple[int, ...], type[Term]], int] = {}
    families: list[int] = []
    effect = []
    for term in preparation.terms:
        key = term.predictors, type(term)  # so a measurement's bends are apart from its line
        if key not in numbers:
            numbers[key] = len(families)
            families.append(_BEND if is_optional(term) else _FAMILIES.get(type(term), _MAIN))
        effect.append(numbers[key])
    family = np.array(families)[effect]
    optional = (family == _BEND) | (family == _FLAG) & (not missing.flags)
    return TermGroups(np.array(effect), family, optional, len({own[0] for own, _ in numbers}))
