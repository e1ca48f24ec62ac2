import numpy as np
import pytest

from clindesk.engine.checks.mendable import repeated_patients
from clindesk.engine.data.proposals.patients import naming_columns, patient_columns
from clindesk.study.planning import first_plan
from clindesk.tables.build import build_table
from tests.engine.applying.clinic import sheet_of

LATIN, GREEK, HAN = (
    "bacodelifumarenosituva",
    "βακοδελιφυμαρενοσιτυ",
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭",
)


def table_of(header, write, letters=LATIN, visits=3, same_age=True, weights=None, count=50):
    random = np.random.RandomState(0)
    words = ["".join(random.choice(list(letters), 6)) for _ in range(2 * count)]
    labels = np.array([write(*pair) for pair in zip(words[::2], words[1::2], strict=True)])
    who = random.permutation(np.repeat(np.arange(count), visits))
    who = who if weights is None else random.choice(count, len(who), p=weights / weights.sum())
    ages = random.randint(30, 90, len(who))
    columns = {
        header: labels[who].tolist(),
        "age": (ages[who] if same_age else ages).tolist(),
        "crp": random.gamma(2, 5, len(who)).round(2).tolist(),
        "sbp": random.randint(100, 180, len(who)).tolist(),
        "outcome": random.choice(["yes", "no"], len(who)).tolist(),
    }
    return build_table(sheet_of(columns))


def full_name(first, last):
    return f"{first.title()} {last.title()}"


@pytest.mark.parametrize(
    "table",
    [
        ("Name of patient", full_name),
        ("x", full_name, LATIN, 3, False),
        ("Imię i nazwisko", full_name, LATIN, 30, True, None, 8),
        ("Naam", lambda first, last: f"{last.upper()}, {first[0].upper()}. de", LATIN, 2, False),
        ("Όνομα", full_name, GREEK, 3, False),
        ("姓名", lambda first, _: first[:3], HAN, 3, False),
        ("who", lambda first, _: first, LATIN, 8),
    ],
    ids=lambda table: table[0],
)
def test_names_are_the_patient_column_whatever_their_header(table):
    roles = first_plan(table_of(*table)).roles
    assert (roles.group, roles.predictors) == (table[0], ("age", "crp", "sbp"))


@pytest.mark.parametrize(
    "table",
    [
        ("diagnosis", full_name, LATIN, 4, False, 1 / np.arange(1, 51)),
        ("town", full_name, LATIN, 12, False, None, 20),
        ("procedure", lambda first, last: f"{first.title()} {last}", LATIN, 3, False),
    ],
    ids=lambda table: table[0],
)
def test_other_long_lists_are_not(table):
    assert patient_columns(table_of(*table)) == []


def with_repeated_names(repeats, same_people, beside, written=full_name):
    random = np.random.RandomState(1)
    words = ["".join(random.choice(list(LATIN), 6)) for _ in range(600)]
    names = np.array([written(*pair) for pair in zip(words[::2], words[1::2], strict=True)])
    named = np.r_[:300, :repeats]
    who = named if same_people else np.arange(len(named))
    days = random.randint(0, 20_000, len(named))[who]
    known = {
        "Patient code": [f"PZ{n}" for n in range(len(named))],
        "Date of birth": (np.datetime64("1940-01-01") + days).astype(str).tolist(),
        "Age": (85 - days // 365).tolist(),
    }
    columns = {
        "Name": names[named].tolist(),
        **{name: known[name] for name in beside},
        "crp": random.gamma(2, 5, len(named)).round(2).tolist(),
        "outcome": random.choice(["yes", "no"], len(named)).tolist(),
    }
    return build_table(sheet_of(columns))


@pytest.mark.parametrize("repeats", [5, 40])
@pytest.mark.parametrize("beside", ["Patient code", "Date of birth", "Age"])
@pytest.mark.parametrize("written", [full_name, "{}7 {}".format, lambda first, last: last])
def test_namesakes_are_different_patients_and_their_names_no_predictor(repeats, beside, written):
    table = with_repeated_names(repeats, False, [beside], written)
    plan = first_plan(table)
    assert plan.roles.group is None and "Name" not in plan.roles.predictors
    assert not [*repeated_patients(table, plan.roles)]
    assert "name" in naming_columns(table, None)


@pytest.mark.parametrize(
    ("repeats", "beside"),
    [(5, []), (5, ["Age"]), (5, ["Date of birth"]), (40, ["Patient code", "Age"])],
)
def test_a_few_returning_patients_are_grouped_by_name(repeats, beside):
    assert first_plan(with_repeated_names(repeats, True, beside)).roles.group == "Name"


@pytest.mark.parametrize("beside", [["Date of birth"], ["Patient code", "Age"]])
def test_names_that_all_repeat_are_one_patient_only_if_the_rest_agrees(beside):
    assert first_plan(with_repeated_names(300, False, beside)).roles.group is None
    assert first_plan(with_repeated_names(300, True, beside)).roles.group == "Name"
