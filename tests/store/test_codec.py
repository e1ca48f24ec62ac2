import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clindesk.store.codec import Malformed, Stored, Unknown, Vocabulary, decode, encode

Value = int | float | str | None


@dataclass(frozen=True, eq=False)
class Leaf:
    array: np.ndarray


@dataclass(frozen=True)
class Root:
    count: int
    settings: Mapping[Value, tuple[Value, ...]] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    leaves: tuple[Leaf, ...] = ()
    side: Literal["left", "right"] = "left"


WORDS = Vocabulary(Stored("Root", Root), Stored("Leaf", Leaf))


def through_json(root):
    records, arrays = encode(root, WORDS)
    return decode(Root, json.loads(json.dumps(records, allow_nan=False)), arrays, WORDS)


values = st.none() | st.integers() | st.floats() | st.text()


@given(st.dictionaries(values, st.lists(values).map(tuple)))
def test_keys_and_values_keep_their_type_and_order(settings):
    root = Root(1, settings, {"pairs": [["a", 1.0], {"array": math.inf}]})
    assert repr(through_json(root)) == repr(root)


def test_what_is_shared_is_stored_once_and_stays_shared():
    leaf = Leaf(np.arange(3))
    root = Root(np.int64(1), leaves=(leaf, leaf, Leaf(np.arange(3)), Leaf(np.arange(3.0))))
    records, arrays = encode(root, WORDS)
    assert (len(records), len(arrays)) == (4, 2)
    back = through_json(root)
    assert back.leaves[0] is back.leaves[1]
    assert back.leaves[3].array.dtype == float


def test_a_missing_field_takes_its_default():
    assert decode(Root, [{"class": "Root", "fields": {"count": 2}}], [], WORDS) == Root(2)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"count": "1"},
        {"count": 1.5},
        {"count": 1, "side": 2},
        {"count": 1, "leaves": [{"object": 0}]},
        {"count": 1, "leaves": [{"array": -1}]},
        {"count": 1, "settings": {"pairs": [[1]]}},
    ],
)
def test_a_value_against_its_hint_is_refused(fields):
    with pytest.raises(Malformed):
        decode(Root, [{"class": "Root", "fields": fields}], [np.zeros(1)], WORDS)


def test_a_class_and_its_fields_can_be_renamed_without_changing_the_file():
    @dataclass(frozen=True)
    class Renamed:
        total: int

    renamed = Vocabulary(Stored("Root", Renamed, {"total": "count"}))
    records = [{"class": "Root", "fields": {"count": 2}}]
    assert decode(Renamed, records, [], renamed) == Renamed(2)
    assert encode(Renamed(2), renamed)[0] == records


@pytest.mark.parametrize(
    ("name", "fields"),
    [("Path", {}), ("Root", {"count": 1, "later": 2}), ("Root", {"count": 1, "side": "up"})],
)
def test_only_known_classes_fields_and_choices_are_read(name, fields):
    with pytest.raises(Unknown):
        decode(Root, [{"class": name, "fields": fields}], [], WORDS)


def test_an_array_of_objects_is_never_stored():
    with pytest.raises(TypeError):
        encode(Leaf(np.array([None])), WORDS)
