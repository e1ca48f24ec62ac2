import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clindesk.store.codec import Malformed, Unknown, decode, encode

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


def through_json(root):
    records, arrays = encode(root)
    return decode(Root, json.loads(json.dumps(records, allow_nan=False)), arrays)


values = st.none() | st.integers() | st.floats() | st.text()


@given(st.dictionaries(values, st.lists(values).map(tuple)))
def test_keys_and_values_keep_their_type_and_order(settings):
    root = Root(1, settings, {"pairs": [["a", 1.0], {"array": math.inf}]})
    assert repr(through_json(root)) == repr(root)


def test_what_is_shared_is_stored_once_and_stays_shared():
    leaf = Leaf(np.arange(3))
    root = Root(np.int64(1), leaves=(leaf, leaf, Leaf(np.arange(3)), Leaf(np.arange(3.0))))
    records, arrays = encode(root)
    assert (len(records), len(arrays)) == (4, 2)
    back = through_json(root)
    assert back.leaves[0] is back.leaves[1]
    assert back.leaves[3].array.dtype == float


def test_a_missing_field_takes_its_default():
    assert decode(Root, [{"class": "Root", "fields": {"count": 2}}], []) == Root(2)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"count": "1"},
        {"count": 1.5},
        {"count": 1, "side": "up"},
        {"count": 1, "leaves": [{"object": 0}]},
        {"count": 1, "leaves": [{"array": -1}]},
        {"count": 1, "settings": {"pairs": [[1]]}},
    ],
)
def test_a_value_against_its_hint_is_refused(fields):
    with pytest.raises(Malformed):
        decode(Root, [{"class": "Root", "fields": fields}], [np.zeros(1)])


@pytest.mark.parametrize(("name", "fields"), [("Path", {}), ("Root", {"count": 1, "later": 2})])
def test_only_known_classes_and_fields_are_read(name, fields):
    with pytest.raises(Unknown):
        decode(Root, [{"class": name, "fields": fields}], [])


def test_an_array_of_objects_is_never_stored():
    with pytest.raises(TypeError):
        encode(Leaf(np.array([None])))
