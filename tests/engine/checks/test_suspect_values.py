import numpy as np
import pytest

from clindesk.engine.checks.values import suspect_values
from tests.engine.making import patients, table_of


@pytest.mark.parametrize(
    ("make", "suspects"),
    [
        (lambda random: random.choice([-1, 1], 120, p=[0.75, 0.25]), []),
        (lambda random: random.poisson(0.8, 120), []),
        (lambda random: random.integers(40, 300, 120) * (random.random(120) > 0.45), [0]),
    ],
    ids=["two codes", "a count", "0 for not measured"],
)
def test_a_code_for_missing_is_told_from_a_real_value(make, suspects):
    table = table_of(patients(120).assign(x=make(np.random.default_rng(0))))
    found = suspect_values(table.columns)
    assert [finding.details["value"] for finding in found] == suspects
