"""Checks and copies an event, so that one mistake is raised where it is made and cannot cost a whole batch."""

import dataclasses
import functools
import math
import operator
from datetime import datetime
from typing import Any, Mapping, get_args

from ._limits import MAX_EVENT_BYTES, MAX_KEY, MAX_LIST_ITEMS, MAX_NAME_BYTES

_HIGHEST = {"key": MAX_KEY, "integer": 2**64 - 1}
# More than any value takes in a batch, apart from its text.
_BYTES_PER_VALUE = 24

Metadata = Mapping[Any, Any]


@functools.cache
def fields_of(record_type: Any) -> tuple[tuple[str, Metadata], ...]:
    return tuple((field.name, field.metadata) for field in dataclasses.fields(record_type))


class FlatEvent:
    """An event's values in the order of its fields: text as bytes, enums as numbers, records as tuples."""

    def __init__(self, body: Any) -> None:
        self.type: Any = type(body)
        self.size = 2 * _BYTES_PER_VALUE
        self.values = self._record(body)
        if self.size > MAX_EVENT_BYTES:
            raise ValueError(f"{self.type.__name__}: its text and lists are past 256 KiB")

    def _record(self, record: Any) -> tuple[Any, ...]:
        values = []
        for name, metadata in fields_of(record.__class__):
            try:
                values.append(self._field(metadata, getattr(record, name)))
            except (AttributeError, OverflowError, TypeError, ValueError) as error:
                raise ValueError(f"{type(record).__name__}.{name}: {error}") from None
        return tuple(values)

    def _field(self, metadata: Metadata, value: Any) -> Any:
        if value is None and "optional" in metadata:
            return None
        if "list" not in metadata:
            return self._value(metadata, value)
        if isinstance(value, str) or len(value) > MAX_LIST_ITEMS:
            raise ValueError(f"takes a list of at most {MAX_LIST_ITEMS} items")
        if "object" in metadata:
            names = [name for name, _ in fields_of(metadata["type"])]
            value = [metadata["type"](**dict(zip(names, pair))) for pair in value.items()]
        return [self._value(metadata, item) for item in value] if value or "optional" in metadata else None

    def _value(self, metadata: Metadata, value: Any) -> Any:
        self.size += _BYTES_PER_VALUE
        kind = metadata["kind"]
        if kind in ("name", "text"):
            return self._text(metadata, value)
        if kind in _HIGHEST:
            if not 0 <= operator.index(value) <= _HIGHEST[kind]:
                raise ValueError(f"{value} is not from 0 to {_HIGHEST[kind]}")
            return int(value)
        if kind == "number":
            return finite(value)
        if kind == "enumeration":
            if value not in get_args(metadata["type"]):
                raise ValueError(f"{value!r} is not one of {', '.join(get_args(metadata['type']))}")
            return get_args(metadata["type"]).index(value)
        if kind == "record":
            if not isinstance(value, metadata["type"]):
                raise TypeError(f"takes a list of {metadata['type'].__name__}")
            return self._record(value)
        return bool(value)

    def _text(self, metadata: Metadata, value: str) -> bytes:
        if metadata["kind"] == "name":
            text = name_bytes(value, may_be_empty="needed" not in metadata and "list" not in metadata)
        else:
            text = str.encode(value, errors="replace")
        if "json" in metadata and "needed" in metadata and not text:
            raise ValueError("takes a JSON value, not empty text")
        if "timestamp" in metadata and value:
            text = datetime.fromisoformat(value).astimezone().isoformat().encode()
        self.size += len(text)
        return text


def name_bytes(name: str, may_be_empty: bool = False) -> bytes:
    text = str.encode(name, errors="replace")
    if len(text) > MAX_NAME_BYTES or not (text or may_be_empty):
        raise ValueError(f"a name takes 1 to {MAX_NAME_BYTES} bytes, not {len(text)}")
    return text


def finite(number: float) -> float:
    if not math.isfinite(number):
        raise ValueError(f"{number} is not a finite number")
    return float(number)
