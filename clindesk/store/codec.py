"""Dataclasses to and from JSON records and arrays, by their type hints.

See docs/study-files.md. A record may refer only to earlier ones, so none can contain itself.
"""

import dataclasses
import hashlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

ARRAY_KINDS = "biuf"  # booleans and numbers: nothing that numpy would pickle
_PLAIN = (NoneType, bool, int, str)


class Malformed(ValueError):
    """The records do not describe what the hints ask for."""


class Unknown(Malformed):
    """A class or field that this release does not have."""


@cache
def stored_fields(cls: type) -> dict[str, Any]:
    hints = get_type_hints(cls)
    return {field.name: hints[field.name] for field in dataclasses.fields(cls) if field.init}


def stored_classes(root: type) -> dict[str, type]:
    """Every dataclass that the hints of `root` lead to, by name."""
    found: dict[str, type] = {}
    waiting = [root]
    while waiting:
        cls = waiting.pop()
        if cls.__name__ not in found:
            found[cls.__name__] = cls
            waiting += [each for hint in stored_fields(cls).values() for each in _named(hint)]
        elif found[cls.__name__] is not cls:
            raise TypeError(f"Two stored classes are called {cls.__name__}.")
    return found


def _named(hint: Any) -> Iterator[type]:
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        yield hint
    for argument in get_args(hint):
        yield from _named(argument)


def encode(root: Any) -> tuple[list[dict[str, Any]], list[np.ndarray]]:
    """The records, of which `root` is the last, and the arrays that they refer to."""
    encoder = _Encoder()
    encoder.value(root)
    return encoder.records, encoder.arrays


class _Encoder:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []
        self.arrays: list[np.ndarray] = []
        self._objects: dict[int, int] = {}
        self._contents: dict[tuple[object, ...], int] = {}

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
        if dataclasses.is_dataclass(value):
            return {"object": self._object(value)}
        raise TypeError(f"A {type(value).__name__} cannot be stored.")

    def _object(self, value: Any) -> int:
        if id(value) not in self._objects:
            cls: type = type(value)
            fields = {name: self.value(getattr(value, name)) for name in stored_fields(cls)}
            self._objects[id(value)] = len(self.records)
            self.records.append({"class": cls.__name__, "fields": fields})
        return self._objects[id(value)]

    def _array(self, array: np.ndarray) -> int:
        """Equal arrays are stored once: the tables of two runs differ in a column or two."""
        digest = hashlib.sha256(array.ravel().data).digest()
        content = (digest, array.dtype.str, array.shape, np.isfortran(array))
        if content not in self._contents:
            self._contents[content] = len(self.arrays)
            self.arrays.append(array)
        return self._contents[content]


def decode(root: type, records: Any, arrays: Sequence[np.ndarray]) -> Any:
    """A field that a record lacks takes its default."""
    classes = stored_classes(root)
    objects: list[Any] = []
    reader = _Reader(objects, arrays)
    for record in _expect(records, list):
        name = _expect(_expect(record, dict).get("class"), str)
        fields = _expect(record.get("fields"), dict)
        if name not in classes or not fields.keys() <= stored_fields(classes[name]).keys():
            raise Unknown(name)
        hints = stored_fields(classes[name])
        try:
            values = {key: reader.value(raw, hints[key]) for key, raw in fields.items()}
            objects.append(classes[name](**values))
        except (Malformed, TypeError) as error:
            raise Malformed(f"{name}: {error}") from error
    return _expect(objects[-1] if objects else None, root)


def _expect(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise Malformed(f"expected {kind.__name__}, not {type(value).__name__}")
    return value


class _Reader:
    def __init__(self, objects: Sequence[Any], arrays: Sequence[np.ndarray]) -> None:
        self._tagged: dict[str, Callable[[Any], Any]] = {
            "object": lambda number: _at(objects, number),
            "array": lambda number: _at(arrays, number),
            "float": _not_finite,
        }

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
            if raw not in arguments:
                raise Malformed("not one of the choices")
            return raw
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
        for hint in hints:
            try:
                return self.value(raw, hint)
            except Malformed:
                continue
        raise Malformed("none of the types allowed")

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


def _at(items: Sequence[Any], number: Any) -> Any:
    if not 0 <= _expect(number, int) < len(items):
        raise Malformed("a reference to nothing")
    return items[number]


def _not_finite(name: Any) -> float:
    if name not in ("nan", "inf", "-inf"):
        raise Malformed("not a number")
    return float(name)
