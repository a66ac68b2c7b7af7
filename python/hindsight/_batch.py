"""Events to and from the Batch table, through the modules that flatc generates."""

import functools
import importlib
import itertools
from dataclasses import dataclass
from typing import Any, Iterator, NamedTuple, Sequence, get_args

import flatbuffers

from . import events
from ._connection import Error
from ._fields import FlatEvent, Metadata, fields_of

_VERSION = 1
_TYPES = get_args(events.Body)


@dataclass(frozen=True)
class Event:
    seq: int
    frame: int
    time: float
    body: events.Body


class Stamped(NamedTuple):
    seq: int
    frame: int
    time: float
    event: FlatEvent


@functools.cache
def wire(table: str) -> Any:
    return importlib.import_module(f"{__package__}.wire.{table}")


@functools.cache
def _camel_case(field: str) -> str:
    return field.title().replace("_", "")


def build_table(builder: Any, table: str, **values: Any) -> int:
    """Leaves out a value of None. One that is callable builds a struct in place."""
    module = wire(table)
    getattr(module, table + "Start")(builder)
    for field, value in values.items():
        if value is not None:
            getattr(module, f"{table}Add{_camel_case(field)}")(builder, value() if callable(value) else value)
    return int(getattr(module, table + "End")(builder))


def build_offsets(builder: Any, offsets: Sequence[int]) -> int:
    builder.StartVector(4, len(offsets), 4)
    for offset in reversed(offsets):
        builder.PrependUOffsetTRelative(offset)
    return int(builder.EndVector())


def finish(builder: Any, root: int, identifier: bytes) -> bytes:
    builder.Finish(root, identifier)
    return bytes(builder.Output())


def read_root(table: str, frame: bytes, identifier: bytes) -> Any:
    if frame[4:8] != identifier:
        raise Error(f"expected a {table} from the recorder, and got something else")
    return getattr(wire(table), table).GetRootAs(frame)


class _Encoder:
    def __init__(self) -> None:
        self.builder = flatbuffers.Builder(1024)
        self.names: dict[bytes, int] = {}

    def event(self, event: FlatEvent) -> int:
        values = {
            name: self._field(name, metadata, value, event.type)
            for (name, metadata), value in zip(fields_of(event.type), event.values) if value is not None
        }
        body = build_table(self.builder, event.type.__name__, **values)
        return build_table(self.builder, "Event", body_type=_TYPES.index(event.type) + 1, body=body)

    def _field(self, name: str, metadata: Metadata, value: Any, owner: type) -> Any:
        if "list" not in metadata:
            return self._value(metadata, value)
        getattr(wire(owner.__name__), f"{owner.__name__}Start{_camel_case(name)}Vector")(self.builder, len(value))
        for item in reversed(value):
            if metadata["kind"] == "name":
                self.builder.PrependUint16(self._value(metadata, item))
            else:
                record = metadata["type"]
                members = (self._value(each, member) for (_, each), member in zip(fields_of(record), item))
                getattr(wire(record.__name__), "Create" + record.__name__)(self.builder, *members)
        return self.builder.EndVector()

    def _value(self, metadata: Metadata, value: Any) -> Any:
        if metadata["kind"] == "name":
            return self.names.setdefault(value, len(self.names) + 1) if value else 0
        if metadata["kind"] == "text":
            return self.builder.CreateString(value) if value else None
        return value


def _build_ticks(builder: Any, run: Sequence[Stamped]) -> int:
    clocks = itertools.groupby(run, lambda stamped: (stamped.time, stamped.frame))
    ticks = [(*clock, len(list(group))) for clock, group in clocks]
    wire("Batch").BatchStartTicksVector(builder, len(ticks))
    for tick in reversed(ticks):
        wire("Tick").CreateTick(builder, *tick)
    return int(builder.EndVector())


def encode_batch(match: bytes, source: bytes, previous_seq: int, run: Sequence[Stamped]) -> bytes:
    """`run` has no gap in seq."""
    encoder = _Encoder()
    builder = encoder.builder
    bodies = build_offsets(builder, [encoder.event(stamped.event) for stamped in run])
    ticks = _build_ticks(builder, run)
    names = build_offsets(builder, [builder.CreateString(name) for name in encoder.names])
    root = build_table(
        builder, "Batch", version=_VERSION, match=builder.CreateString(match), source=builder.CreateString(source),
        first_seq=run[0].seq, previous_seq=previous_seq, names=names, ticks=ticks, events=bodies)
    return finish(builder, root, b"HSBT")


def _read_value(metadata: Metadata, value: Any, names: Sequence[str]) -> Any:
    kind = metadata["kind"]
    if kind == "text":
        return (value or b"").decode()
    if kind == "name":
        return names[value]
    if kind == "record":
        return _read_record(metadata["type"], value, names)
    return get_args(metadata["type"])[value] if kind == "enumeration" and value is not None else value


def _read_record(record_type: Any, stored: Any, names: Sequence[str]) -> Any:
    values = {}
    for name, metadata in fields_of(record_type):
        stem = _camel_case(name)
        read = getattr(stored, stem)
        if "list" not in metadata:
            values[name] = _read_value(metadata, read(), names)
        elif not getattr(stored, stem + "IsNone")():
            count = getattr(stored, stem + "Length")()
            items = tuple(_read_value(metadata, read(index), names) for index in range(count))
            values[name] = dict(vars(item).values() for item in items) if "object" in metadata else items
    return record_type(**values)


def _read_body(event: Any, names: Sequence[str]) -> Any:
    if event.BodyType() > len(_TYPES):
        return events.Unknown(type=f"type_{event.BodyType()}")
    body_type = _TYPES[event.BodyType() - 1]
    stored = getattr(wire(body_type.__name__), body_type.__name__)()
    table = event.Body()
    stored.Init(table.Bytes, table.Pos)
    return _read_record(body_type, stored, names)


def decode_batch(frame: bytes) -> Iterator[Event]:
    """For a batch that a recorder has checked: Python's FlatBuffers has no verifier."""
    batch = read_root("Batch", frame, b"HSBT")
    if batch.Version() != _VERSION:
        raise Error(f"a batch has format {batch.Version()}, and this package reads format {_VERSION}")
    names = [""] + [batch.Names(index).decode() for index in range(batch.NamesLength())]
    places = itertools.count()
    for tick in map(batch.Ticks, range(batch.TicksLength())):
        for place in itertools.islice(places, tick.Events()):
            yield Event(batch.FirstSeq() + place, tick.Frame(), tick.Time(), _read_body(batch.Events(place), names))
