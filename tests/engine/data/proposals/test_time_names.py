import numpy as np
import pytest

from clindesk.engine.data.proposals.follow_up import is_named_like_a_time
from clindesk.tables.table import Column


def is_timely(name):
    return is_named_like_a_time(Column(name, "number", np.arange(20.0)), "outcome")


@pytest.mark.parametrize("name", ["Hb (g/dL)", "PSA ng/mL", "ESR (mm/h)", "MTX mg/week", "pH"])
def test_a_measurement_is_no_time_for_a_letter_of_its_unit(name):
    assert not is_timely(name)


@pytest.mark.parametrize("name", ["OS (months)", "FU/mesi", "survDays", "tDeath", "time (d)"])
def test_a_time_is_known_however_its_unit_is_written(name):
    assert is_timely(name)
