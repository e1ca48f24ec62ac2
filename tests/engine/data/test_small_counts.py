import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from clindesk.engine.data.small_counts import allows_quartiles, common_values, is_small, pooled


def test_patients_are_counted_and_not_their_rows():
    patients = np.repeat(np.arange(10), 6)
    values = np.select([patients < 4, patients < 9], [1.0, 2.0], np.nan)
    assert [each.tolist() for each in common_values(values, patients)] == [[2], [5]]
    assert is_small(patients[values == 1]) and not is_small(patients[values == 2])
    assert allows_quartiles(patients) and not allows_quartiles(patients[patients > 0])


@given(st.lists(st.integers(0, 6), min_size=5, max_size=60))
def test_pooling_leaves_no_small_group_and_loses_nobody(values):
    values, patients = np.array(values), np.arange(len(values))
    groups = pooled([(str(each), values == each) for each in np.unique(values)], patients)
    assert min(inside.sum() for _, inside in groups) >= 5
    assert (sum(inside.astype(int) for _, inside in groups) == 1).all()
