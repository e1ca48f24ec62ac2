"""Tables are re-sorted, edited, extended and re-keyed, and a correction stays with its patient."""

import numpy as np
import pandas as pd
import pytest

from clindesk.study.study import Study
from clindesk.study.updating import update
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import DropRows, EditCell, Recipe
from clindesk.tables.readers.read import sheet_from_text

FIRST_ROW = 2
KEYS = ("none", "counter", "serial", "code")


def people(rng, first, count, rich):
    """The index says who each really is, and is not written to the file."""
    frame = pd.DataFrame(
        {
            "age": rng.integers(40, 85, count),
            "sex": rng.choice(["M", "F"], count),
            "stage": rng.choice(["I", "II", "III"], count),
            "died": rng.choice(["yes", "no"], count),
        },
        np.arange(first, first + count),
    )
    if rich:
        frame["weight"] = rng.normal(75, 12, count).round(1)
        frame["crp"] = rng.lognormal(2, 1, count).round(1)
    return frame


def keyed(frame, key, salt=0):
    keys = {
        "counter": {"no": np.arange(1, len(frame) + 1)},
        "serial": {"patient_id": [f"P{who:03}" for who in frame.index]},
        "code": {"patient_id": [f"K{(who + salt) * 7919 % 9973}" for who in frame.index]},
    }
    return frame.assign(**keys.get(key, {}))


def updated(old, new, *steps):
    sheet, later = (sheet_from_text(each.to_csv(index=False), "t.csv") for each in (old, new))
    recipe = Recipe(steps=steps)
    return update(Study(sheet, recipe, build_table(sheet, recipe)), later)


def tried(seed):
    """How many corrections followed their patient, were dropped aloud, and moved to another."""
    rng = np.random.default_rng(seed)
    rich, key = rng.random() < 0.6, rng.choice(KEYS)
    old = people(rng, 0, 40, rich)
    old.iloc[11] = old.iloc[30]
    marked = [11, 39, *rng.choice(range(12, 30), 3, replace=False)]
    new = old.copy()
    if rng.random() < 0.5:
        for who in rng.choice(old.index, 8):
            column = rng.choice(old.columns[1:])
            new.loc[who, column] = rng.choice(old[column])
    if rng.random() < 0.5:
        new = new.drop({39, *rng.choice(old.index, 2)})
    if rng.random() < 0.6:
        new = pd.concat([new, people(rng, 40, rng.integers(1, 15), rich)])
    if rng.random() < 0.6:
        new = new.sample(frac=1, random_state=seed).sort_values("stage")
    new_key, salt = (rng.choice(KEYS), rng.integers(4)) if rng.random() < 0.4 else (key, 0)
    steps = [EditCell(FIRST_ROW + int(who), "age", 100.0 + who) for who in marked]
    found = updated(keyed(old, key), keyed(new, new_key, salt), *steps)
    kept = found.study.recipe.steps
    moved = sum(new.index[step.row - FIRST_ROW] != step.value - 100 for step in kept)
    assert len(kept) + len(found.lapses) == len(steps)
    return len(kept) - moved, len(found.lapses), moved


def test_no_correction_moves_and_most_follow():
    followed, dropped, moved = np.sum([tried(seed) for seed in range(150)], axis=0)
    assert moved == 0
    assert followed > dropped > 0


@pytest.mark.parametrize("step", [EditCell(FIRST_ROW + 11, "age", 99.0), DropRows((13,))])
def test_a_new_code_column_shows_equal_rows_to_be_two_patients(step):
    old = people(np.random.default_rng(0), 0, 40, True)
    old.iloc[11] = old.iloc[30]
    found = updated(old, keyed(old[::-1], "serial"), step)
    assert [lapse.step for lapse in found.lapses] == [step]


def test_a_copy_stays_left_out_when_the_file_is_sorted():
    old = people(np.random.default_rng(0), 0, 40, True)
    old.iloc[11] = old.iloc[30]
    found = updated(old, old.sort_values("age"), DropRows((FIRST_ROW + 11,)))
    assert sorted(found.study.table.column("crp").values) == sorted(old.drop(11)["crp"])


def test_a_newcomer_under_the_last_rows_number_gets_no_correction():
    old = people(np.random.default_rng(0), 0, 40, False)
    new = old.copy()
    new.loc[39, "age"] += 9
    step = EditCell(FIRST_ROW + 39, "stage", "IV")
    assert not updated(keyed(old, "counter"), keyed(new, "counter"), step).study.recipe.steps
