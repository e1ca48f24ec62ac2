"""A large table is prepared in blocks, and one too large for its bends is refused."""

import numpy as np
import pytest

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.missing import MEDIAN
from clindesk.engine.features import shapes
from clindesk.engine.features.preparation import prepare
from clindesk.engine.features.terms import Spline
from clindesk.engine.fitting import cost
from clindesk.engine.run import set_up
from clindesk.text import InputError
from tests.engine.making import PLAIN_LOGISTIC, patients, plan_of, table_of


def test_blocks_give_what_the_whole_table_does(monkeypatch):
    random = np.random.default_rng(0)
    x = np.column_stack([random.lognormal(size=(200, 5)), random.integers(3, size=200)])
    x[random.random(x.shape) < 0.1] = np.nan
    predictors = (*map(Predictor, "abcde"), Predictor("ward", ("A", "B", "C")))
    whole, features = prepare(x, 150, predictors, MEDIAN, False, False, True)
    monkeypatch.setattr(shapes, "_CELLS_AT_ONCE", 1_300)
    pieced, pieces = prepare(x, 150, predictors, MEDIAN, False, False, True)
    np.testing.assert_allclose(pieces, features, atol=1e-10)
    np.testing.assert_allclose(pieced.apply(x), features, atol=1e-10)
    assert sum(isinstance(term, Spline) for term in whole.terms) == shapes.most_bends(predictors)


@pytest.mark.parametrize("key", ["logistic", "short"])
def test_bends_count_towards_the_memory(monkeypatch, key):
    table = table_of(patients())
    plain = plan_of(table, PLAIN_LOGISTIC, "tree")
    dataset = set_up(table, plain).dataset
    monkeypatch.setattr(cost, "MAX_FEATURE_CELLS", len(dataset) * dataset.features)
    set_up(table, plain)
    with pytest.raises(InputError, match="memory"):
        set_up(table, plan_of(table, key))
