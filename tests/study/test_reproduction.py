from dataclasses import replace

import pytest

from clindesk.store.files import load_study
from clindesk.study.reproduction import reproduced
from tests.store.make_format_sample import SAMPLES, STUDY


def test_running_again_tells_the_same_from_the_different():
    sample_path = max(SAMPLES.iterdir()) / STUDY
    old = load_study(sample_path).runs[-1].result
    same = reproduced(old, load_study(sample_path).runs[-1].result)
    assert (same.same, same.largest_difference) == (True, 0)

    forest = replace(old.evaluations["forest"], risks=old.evaluations["forest"].risks + 0.02)
    versions = {**old.versions, "numpy": "9"}
    moved = replace(old, evaluations={**old.evaluations, "forest": forest}, versions=versions)
    assert reproduced(old, moved).largest_difference == pytest.approx(0.02)
    assert "up to 2 percentage points" in reproduced(old, moved).describe()
    assert "→ 9" in reproduced(old, moved).describe()

    redrawn = replace(old, splits=replace(old.splits, folds=old.splits.folds[:, ::-1]))
    fewer = replace(old, evaluations={"forest": old.evaluations["forest"]})
    assert "folds are not the same" in reproduced(old, redrawn).describe()
    assert "only one of the times" in reproduced(old, fewer).describe()
