"""Dataclasses to and from JSON records and arrays, by their type hints.

A record may refer only to earlier ones, so none can contain itself.
See docs/developer/file-format.md.
"""

import copy
import dataclasses
import hashlib
import math
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

ARRAY_KINDS = "biuf"  # booleans and numbers: nothing that numpy would pickle
_PLAIN = (NoneType, bool, int, str)


class Malformed(ValueError):
    """The records do not describe what the hints ask for."""


class Unknown(Malformed):
    """A class, field or choice that this release does not have."""


@dataclass(frozen=True, eq=False)
class Stored:
    """How a dataclass is written. Files hold `tag` and the fields' tags, never Python's names."""

    tag: str
    cls: type
    field_tags: Mapping[str, str] = field(default_factory=dict)  # where they differ from the names
    # Fields that hold a key, or a mapping from keys, with the keys that this release knows.
    keys: Mapping[str, Container[str]] = field(default_factory=dict)

    @cached_property
    def fields(self) -> dict[str, tuple[str, Any]]:
        """Each field's name and type hint, by its tag."""
        hints = get_type_hints(self.cls)
        names = [each.name for each in dataclasses.fields(self.cls) if each.init]
        return {self.field_tags.get(name, name): (name, hints[name]) for name in names}


class Vocabulary:
    """All that a file may hold. An object in one of the `registries` is stored as its key."""

    def __init__(
        self, *stored: Stored, registries: Mapping[type, Mapping[str, Any]] | None = None
    ) -> None:
        self.by_tag = {each.tag: each for each in stored}
        self.by_class = {each.cls: each for each in stored}
        self.registries = registries or {}


def encode(root: Any, vocabulary: Vocabulary) -> tuple[list[dict[str, Any]], list[np.ndarray]]:
    """The records, of which `root` is the last, and the arrays that they refer to."""
    encoder = Encoder(vocabulary, root)
    return encoder.records, encoder.arrays


class Encoder:
    def __init__(self, vocabulary: Vocabulary, root: Any) -> None:
        self._vocabulary = vocabulary
        self.root = root  # kept alive, since its parts are known by their ids
        self.records: list[dict[str, Any]] = []
        self.arrays: list[np.ndarray] = []
        self._objects: dict[int, int] = {}
        self._contents: dict[tuple[object, ...], int] = {}
        self.value(root)

    def additions(self, root: Any) -> tuple[list[dict[str, Any]], list[np.ndarray]]:
        """The records and arrays to append for another root, which shares parts with this one."""
        later = copy.copy(self)
        later.records, later.arrays = [*self.records], [*self.arrays]
        later._objects, later._contents = {**self._objects}, {**self._contents}
        later.value(root)
        return later.records[len(self.records) :], later.arrays[len(self.arrays) :]

    def value(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if type(value) in _PLAIN:
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": str(value)}
        if isinstance(value, tuple | list):
            return [self.value(each) for each in value]
        if isinstance(value, Mapping):
            return {"pairs": [[self.value(key), self.value(each)] for key, each in value.items()]}
        if isinstance(value, np.ndarray) and value.dtype.kind in ARRAY_KINDS:
            return {"array": self._array(value)}
        if type(value) in self._vocabulary.by_class:
            return {"object": self._object(value)}
        for registry in self._vocabulary.registries.values():
            for key, member in registry.items():
                if member == value:
                    return key
        raise TypeError(f"A {type(value).__name__} cannot be stored.")

    def _object(self, value: Any) -> int:
        if id(value) not in self._objects:
            stored = self._vocabulary.by_class[type(value)]
            fields = {
                tag: self.value(getattr(value, name)) for tag, (name, _) in stored.fields.items()
            }
            self._objects[id(value)] = len(self.records)
            self.records.append({"class": stored.tag, "fields": fields})
        return self._objects[id(value)]

    def _array(self, array: np.ndarray) -> int:
        """The array's number. Equal ones are stored once, as most of two runs' columns are."""
        digest = hashlib.sha256(array.ravel().data).digest()
        content = (digest, array.dtype.str, array.shape, np.isfortran(array))
        if content not in self._contents:
            self._contents[content] = len(self.arrays)
            self.arrays.append(array)
        return self._contents[content]


def decode(root: type, records: Any, arrays: Sequence[np.ndarray], vocabulary: Vocabulary) -> Any:
    """The root that the records describe. A field that a record lacks takes its default."""
    objects: list[Any] = []
    reader = _Reader(objects, arrays, vocabulary)
    for record in _expect(records, list):
        objects.append(reader.record(_expect(record, dict)))
    return _expect(objects[-1] if objects else None, root)


def _expect(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise Malformed(f"expected {kind.__name__}, not {type(value).__name__}")
    return value


class _Reader:
    def __init__(
        self, objects: Sequence[Any], arrays: Sequence[np.ndarray], vocabulary: Vocabulary
    ) -> None:
        self._vocabulary = vocabulary
        self._tagged: dict[str, Callable[[Any], Any]] = {
            "object": lambda number: _at(objects, number),
            "array": lambda number: _at(arrays, number),
            "record": lambda record: self.record(_expect(record, dict)),
            "float": _not_finite,
        }

    def record(self, record: dict[str, Any]) -> Any:
        stored = self._vocabulary.by_tag.get(_expect(record.get("class"), str))
        fields = _expect(record.get("fields"), dict)
        if stored is None or not fields.keys() <= stored.fields.keys():
            raise Unknown(record["class"])
        try:
            values = {
                name: self.value(fields[tag], hint)
                for tag, (name, hint) in stored.fields.items()
                if tag in fields
            }
            made = stored.cls(**values)
        except (Malformed, TypeError) as error:
            refusal = Unknown if isinstance(error, Unknown) else Malformed
            raise refusal(f"{stored.tag}: {error}") from error
        for name, known in stored.keys.items():
            held = getattr(made, name)
            if not all(key in known for key in ([held] if isinstance(held, str) else held)):
                raise Unknown(f"{stored.tag}.{name}")
        return made

    def value(self, raw: Any, hint: Any) -> Any:
        if type(raw) is hint:
            return raw
        origin, arguments = get_origin(hint), get_args(hint)
        if hint is Any:
            return self._untyped(raw)
        if origin in (Union, UnionType):
            return self._either(raw, arguments)
        if origin in (tuple, list):
            return origin(self._items(_expect(raw, list), origin, arguments))
        if origin in (Mapping, dict):
            pairs = _expect(_expect(raw, dict).get("pairs"), list)
            return dict(self._items(_expect(pair, list), tuple, arguments) for pair in pairs)
        if origin is Literal:
            return _chosen(raw, {choice: choice for choice in arguments})
        if hint in self._vocabulary.registries:
            return _chosen(raw, self._vocabulary.registries[hint])
        if hint is float and type(raw) is int:
            return raw
        return _expect(self._single(raw), hint)

    def _items(self, raw: list[Any], origin: type, hints: tuple[Any, ...]) -> Any:
        if origin is list or hints[-1] is ...:
            return [self.value(each, hints[0]) for each in raw]
        if len(raw) != len(hints):
            raise Malformed("wrong number of items")
        return [self.value(each, hint) for each, hint in zip(raw, hints, strict=True)]

    def _either(self, raw: Any, hints: tuple[Any, ...]) -> Any:
        refusal = Malformed("none of the types allowed")
        for hint in hints:
            try:
                return self.value(raw, hint)
            except Malformed as error:
                refusal = error if isinstance(error, Unknown) else refusal
        raise refusal

    def _untyped(self, raw: Any) -> Any:
        if isinstance(raw, list):
            return [self._untyped(each) for each in raw]
        if isinstance(raw, dict) and "pairs" in raw:
            return self.value(raw, Mapping[Any, Any])
        return self._single(raw)

    def _single(self, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        if len(raw) != 1 or not raw.keys() <= self._tagged.keys():
            raise Malformed("not a reference")
        [(tag, content)] = raw.items()
        return self._tagged[tag](content)


def _chosen(raw: Any, choices: Mapping[str, Any]) -> Any:
    if _expect(raw, str) not in choices:
        raise Unknown("not one of the choices")
    return choices[raw]


def _at(items: Sequence[Any], number: Any) -> Any:
    if not 0 <= _expect(number, int) < len(items):
        raise Malformed("a reference to nothing")
    return items[number]


def _not_finite(name: Any) -> float:
    if name not in ("nan", "inf", "-inf"):
        raise Malformed("not a number")
    return float(name)
