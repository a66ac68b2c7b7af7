import functools
import json
import math
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any, Iterator, Mapping, NamedTuple, Self, Sequence

import flatbuffers
import zmq

from ._batch import Event, build_offsets, build_table, decode_batch, finish, read_root, wire
from ._connection import DEFAULT_ENDPOINT, PROTOCOL_VERSION, Credentials, Error, connect, silence

# A recorder answers within a second, so a longer wait means that the request or its answer was lost.
_ANSWER_SECONDS = 3.0
_BATCH_SLOT = 18  # Of Message.batch in the vtable. flatc's accessor reads a byte a call.


@dataclass(frozen=True)
class Message:
    """Later releases may add subclasses."""

    position: int
    match: str
    source: str


@dataclass(frozen=True)
class Batch(Message):
    first_seq: int
    last_seq: int
    _stored: bytes = field(repr=False)

    @functools.cached_property
    def events(self) -> Sequence[Event]:
        return tuple(decode_batch(self._stored))


@dataclass(frozen=True)
class Pruned(Message):
    """These events are no longer in the log."""

    first_seq: int
    last_seq: int


@dataclass(frozen=True)
class Finding(Message):
    id: str
    rule: str
    severity: str
    seq: int
    message: str
    #: All of it, as `hindsight verify --format json` writes a finding.
    details: Mapping[str, Any]


@dataclass(frozen=True)
class LetGo(Message):
    """Live verification stopped checking this source after `last_seq`. With no `reason`, it went silent."""

    last_seq: int
    reason: str = ""


class _Away(Error):
    pass


class _Cursor(NamedTuple):
    position: int
    number: int


def _read_cursor(stored: Any) -> _Cursor:
    return _Cursor(stored.Position(), stored.Number())


def _read_message(stored: Any) -> Message:
    kinds = wire("MessageKind").MessageKind
    place = (stored.Position(), stored.Match().decode(), stored.Source().decode())
    if stored.Kind() == kinds.events:
        batch = stored._tab.String(stored._tab.Pos + stored._tab.Offset(_BATCH_SLOT))
        return Batch(*place, stored.FirstSeq(), stored.LastSeq(), batch)
    if stored.Kind() == kinds.finding:
        details = json.loads(stored.Finding().Json())
        return Finding(*place, details["id"], details["rule"], details["severity"], details["seq"],
                       details["message"], details)
    if stored.Kind() == kinds.let_go:
        return LetGo(*place, stored.LastSeq(), (stored.Reason() or b"").decode())
    return Pruned(*place, stored.FirstSeq(), stored.LastSeq()) if stored.Kind() == kinds.pruned else Message(*place)


class Subscriber:
    """Iterates over a recorder's log from any position on into what is live, with no gap and no repeat.

    A `name` resumes after what it last acknowledged. Otherwise it begins at the position `start`, or with None,
    at the end of history. It raises Error if the recorder refuses it, or is away for `patience` seconds at the
    start or, without `follow`, at any time. One thread at a time may use it.
    """

    def __init__(self, endpoint: str = DEFAULT_ENDPOINT, *, credentials: Credentials | None = None, name: str = "",
                 start: int | None = 0, follow: bool = True, events: bool = True, findings: bool = False,
                 matches: Sequence[str] = (), sources: Sequence[str] = (), patience: float = 10) -> None:
        if isinstance(matches, str) or isinstance(sources, str):
            raise TypeError("matches and sources are lists of names")
        self._endpoint = endpoint
        self._credentials = credentials
        self._patience = math.inf if follow else patience
        self._text = {"name": name.encode(), "log": b"", "mark": b""}
        self._lists = {"matches": tuple(matches), "sources": tuple(sources)}
        self._numbers = {"version": PROTOCOL_VERSION, "follow": follow, "events": events, "findings": findings}
        self._unread: deque[Any] = deque()
        self._last_page = False
        self._socket = connect(endpoint, credentials)
        try:
            page = self._ask("open", None if start is None else _Cursor(start, 0), patience)
        except BaseException:
            self.close()
            raise
        self._text["log"] = page.Log()
        self._text["mark"] = page.Mark() or b""
        self._numbers["until"] = page.Size()
        self._given = self._fetched = _read_cursor(page.Cursor())

    @property
    def finished(self) -> bool:
        """Never true with `follow`."""
        return self._last_page and not self._unread

    def next(self, timeout: float = math.inf) -> Message | None:
        """None if it has finished, or the time is up, which it may notice a few seconds late."""
        deadline = time.monotonic() + timeout
        while not self._unread and not self._last_page:
            self._fetch(deadline)
            if time.monotonic() >= deadline:
                break
        if not self._unread:
            return None
        stored = self._unread.popleft()
        self._given = _read_cursor(stored.End()) if self._unread else self._fetched
        return _read_message(stored)

    def acknowledge(self, timeout: float = math.inf) -> None:
        """Has the name resume after all that has been given. Raises Error if that is not confirmed in time."""
        self._ask("acknowledge", self._given, min(timeout, self._patience))

    def close(self) -> None:
        self._socket.close()

    def __iter__(self) -> Iterator[Message]:
        while message := self.next():
            yield message

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _fetch(self, deadline: float) -> None:
        left = max(deadline - time.monotonic(), 0)
        try:
            page = self._ask("fetch", self._fetched, min(left, self._patience))
        except _Away:
            if left >= self._patience:
                raise
            return
        self._numbers["token"] = page.Token()
        self._text["mark"] = page.Mark() or b""
        self._fetched = _read_cursor(page.Cursor())
        self._last_page = page.Finished()
        self._unread.extend(map(page.Messages, range(page.MessagesLength())))
        if not self._unread:
            self._given = self._fetched

    def _ask(self, verb: str, cursor: _Cursor | None, patience: float) -> Any:
        deadline = time.monotonic() + patience
        while True:
            problem = silence(self._endpoint)
            if frame := self._exchange(self._request(verb, cursor)):
                page = read_root("Page", frame, b"HSPG")
                if not page.Refusal():
                    return page
                problem = f"{self._endpoint} refused the subscription: {page.Refusal().decode(errors='replace')}"
                if not page.Passing():
                    raise Error(problem)
                time.sleep(0.5)
            if time.monotonic() >= deadline:
                raise _Away(problem)

    def _exchange(self, request: bytes) -> bytes:
        frame = b""
        try:
            if self._socket.poll(1000, zmq.POLLOUT):
                self._socket.send(request, zmq.DONTWAIT)
                if self._socket.poll(int(_ANSWER_SECONDS * 1000)):
                    frame = self._socket.recv_multipart()[0]
        except zmq.Again:
            pass
        finally:
            # A late answer must not be taken for the next request's.
            if not frame:
                self._socket.close()
                self._socket = connect(self._endpoint, self._credentials)
        return frame

    def _request(self, verb: str, cursor: _Cursor | None) -> bytes:
        builder = flatbuffers.Builder(256)
        values: dict[str, Any] = {name: builder.CreateString(text) for name, text in self._text.items()}
        for name, items in self._lists.items():
            values[name] = build_offsets(builder, [builder.CreateString(item) for item in items])
        if cursor is not None:
            values["cursor"] = functools.partial(wire("Cursor").CreateCursor, builder, *cursor)
        root = build_table(builder, "FeedRequest", verb=getattr(wire("Verb").Verb, verb), **values, **self._numbers)
        return finish(builder, root, b"HSRQ")
