import numpy as np
import pytest

from clindesk.engine.data.centres import Centres
from clindesk.engine.data.dataset import Dataset, Predictor
from clindesk.engine.data.target import Target
from clindesk.engine.resampling import by_centre
from clindesk.text import InputError


def dataset_with(centres, outcome):
    rows, names = np.arange(len(centres)), tuple(map(str, range(centres.max() + 1)))
    target, x = Target("y", ("no", "yes"), 1, outcome), rows[:, None] * 1.0
    places = Centres("site", names, centres)
    return Dataset(rows, x, (Predictor("x"),), target, rows, False, centres=places)


def test_too_many_centres_are_refused_before_any_is_looked_at(monkeypatch):
    monkeypatch.setattr(by_centre, "check_training", None)
    with pytest.raises(InputError, match="6000"):
        by_centre.LeaveOneCentreOut().check_against(
            dataset_with(np.arange(6000), np.arange(6000) % 2)
        )


@pytest.mark.parametrize("seed", range(30))
def test_a_centre_is_refused_exactly_when_the_others_have_under_two_of_a_class(seed):
    random = np.random.default_rng(seed)
    centres, outcome = random.permutation(40) % 4, 1 * (np.arange(40) < 3 + seed % 2)
    check, dataset = by_centre.LeaveOneCentreOut().check_against, dataset_with(centres, outcome)
    if any(outcome[centres != out].sum() < 2 for out in range(4)):
        with pytest.raises(InputError):
            check(dataset)
    else:
        check(dataset)
