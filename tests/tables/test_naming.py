from dataclasses import replace

import pytest

from clindesk.engine.data.dataset import Predictor


@pytest.mark.parametrize(
    ("name", "written", "two_values", "texts"),
    [
        ("smoker", ["0", "1", "", "1"], (0, 1), ["no (0)", "yes (1)"]),
        ("smoker", ["1", "2", "2", "1"], (1, 2), ["1", "2"]),
        ("sex", ["0", "1", "0", "1"], (0, 1), ["0", "1"]),
        ("dose", ["50 mg", "100 mg", "50 mg"], (50, 100), ["50 mg", "100 mg"]),
        ("stage", ["0", "1", "2", "1"], (), []),
        ("constant", ["1", "1", "1"], (), []),
    ],
)
def test_a_column_of_two_numbers_reads_as_those_two(read_cells, name, written, two_values, texts):
    column = read_cells(written, name=name).column(name)
    for each in (column, Predictor.of(column)):
        assert each.two_values == two_values
        assert [each.value_text(value) for value in two_values] == texts


def test_a_predictor_takes_its_columns_label_unit_and_reference(read_cells):
    column = read_cells(["b", "a", "c", "a"]).column("x")
    assert (Predictor.of(column).title, Predictor.of(column).reference) == ("x", None)
    named = Predictor.of(replace(column, caption="Ward", unit="floor", reference="c"))
    assert (named.shown_name, named.title, named.reference) == ("Ward", "Ward (floor)", 2)
    assert replace(named, caption="Ward (floor)").title == "Ward (floor)"
