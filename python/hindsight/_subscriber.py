import contextlib
import functools
import json
import math
import secrets
import threading
import time
import weakref
from collections import deque
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator, Mapping, NamedTuple, Self, Sequence

import flatbuffers
import zmq

from ._batch import Event, build_offsets, build_table, decode_batch, finish, read_root, wire
from ._connection import DEFAULT_ENDPOINT, PROTOCOL_VERSION, Connector, Credentials, Error, silence

# A recorder answers within a second, so a longer wait means that the request or its answer was lost.
_ANSWER_SECONDS = 3.0
# An earlier recorder would pass over a request's group. This version has it refuse, in these words.
_GROUP_PROTOCOL_VERSION = 2
_TOO_OLD = "it uses protocol 2, and this build speaks protocol 1"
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
    epoch: int = 0  # Of its page, without which a member's cursor means nothing.


def _read_cursor(stored: Any, epoch: int) -> _Cursor:
    return _Cursor(stored.Position(), stored.Number(), epoch)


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


class _Line:
    """A socket that carries one request at a time."""

    def __init__(self, endpoint: str, credentials: Credentials | None) -> None:
        self._connect = Connector(endpoint, credentials).connect
        self._socket = self._connect()

    def exchange(self, request: bytes, seconds: float) -> bytes:
        """Empty if no answer came."""
        frame = b""
        try:
            if self._socket.poll(1000, zmq.POLLOUT):
                self._socket.send(request, zmq.DONTWAIT)
                if self._socket.poll(int(seconds * 1000)):
                    frame = self._socket.recv_multipart()[0]
        except zmq.Again:
            pass
        finally:
            # A late answer must not be taken for the next request's.
            if not frame:
                self._socket.close()
                self._socket = self._connect()
        return frame

    def close(self) -> None:
        self._socket.close()


class _Membership:
    """Renews a member's lease on a thread of its own, so that one which takes long over a message keeps its matches."""

    def __init__(self, line: _Line, lease: float, keep_alive: bytes, leave: bytes) -> None:
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(line, lease, keep_alive, leave), daemon=True,
                                        name="hindsight-lease")
        self._thread.start()

    def leave(self) -> None:
        self._leaving.set()
        if threading.current_thread() is not self._thread:  # The garbage collector may call from any.
            self._thread.join()

    def _run(self, line: _Line, lease: float, keep_alive: bytes, leave: bytes) -> None:
        with contextlib.closing(line):
            while not self._leaving.wait(lease / 4):
                line.exchange(keep_alive, 1)
            line.exchange(leave, 1)


class Subscriber:
    """Iterates over a recorder's log from any position on into what is live, with no gap and no repeat.

    A `name` resumes after what it last acknowledged. Otherwise it begins at the position `start`, or with None,
    at the end of history. It raises Error if the recorder refuses it, or is away for `patience` seconds at the
    start or, without `follow`, at any time. One thread at a time may use it.

    The members of a `group` share the matches, and each match goes to one of them at a time, in order. They must all
    `follow`, and ask for the same things. What a member had not acknowledged goes to the others when it is closed,
    or `lease` seconds after its process dies.
    """

    def __init__(self, endpoint: str = DEFAULT_ENDPOINT, *, credentials: Credentials | None = None, name: str = "",
                 start: int | None = 0, follow: bool = True, events: bool = True, findings: bool = False,
                 matches: Sequence[str] = (), sources: Sequence[str] = (), patience: float = 10,
                 group: str = "", lease: float = 10) -> None:
        if isinstance(matches, str) or isinstance(sources, str):
            raise TypeError("matches and sources are lists of names")
        self._endpoint = endpoint
        self._patience = math.inf if follow else patience
        self._text = {"name": name.encode(), "log": b"", "mark": b""}
        self._lists = {"matches": tuple(matches), "sources": tuple(sources)}
        self._numbers = {"version": PROTOCOL_VERSION, "follow": follow, "events": events, "findings": findings}
        if group:
            if not 0.1 <= lease <= 3600:
                raise ValueError("a lease is from 0.1 s to an hour")
            self._text["group"] = group.encode()
            self._numbers.update(version=_GROUP_PROTOCOL_VERSION, member=1 + secrets.randbits(63),
                                 lease=round(lease * 1000))
        self._leave: Callable[[], object] = lambda: None
        self._unread: deque[Any] = deque()
        self._last_page = False
        self._line = _Line(endpoint, credentials)
        try:
            page = self._ask("open", None if start is None else _Cursor(start, 0), patience)
        except BaseException:
            self.close()
            raise
        self._text["log"] = page.Log()
        self._text["mark"] = page.Mark() or b""
        self._numbers["until"] = page.Size()
        self._given = self._fetched = _read_cursor(page.Cursor(), page.Epoch())
        if group:
            membership = _Membership(_Line(endpoint, credentials), lease, self._request("keep_alive", None),
                                     self._request("leave", None))
            self._leave = weakref.finalize(self, membership.leave)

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
        self._given = _read_cursor(stored.End(), self._fetched.epoch) if self._unread else self._fetched
        return _read_message(stored)

    def acknowledge(self, timeout: float = math.inf) -> None:
        """Has the name or group resume after all that has been given. Raises Error unless confirmed in time."""
        self._ask("acknowledge", self._given, min(timeout, self._patience))

    def close(self) -> None:
        self._leave()
        self._line.close()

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
        self._fetched = _read_cursor(page.Cursor(), page.Epoch())
        self._last_page = page.Finished()
        self._unread.extend(map(page.Messages, range(page.MessagesLength())))
        if not self._unread:
            self._given = self._fetched

    def _ask(self, verb: str, cursor: _Cursor | None, patience: float) -> Any:
        deadline = time.monotonic() + patience
        while True:
            problem = silence(self._endpoint)
            if frame := self._line.exchange(self._request(verb, cursor), _ANSWER_SECONDS):
                page = read_root("Page", frame, b"HSPG")
                if not page.Refusal():
                    return page
                reason = page.Refusal().decode(errors="replace")
                if reason == _TOO_OLD:
                    reason = "it is of an earlier release, which has no groups; upgrade it"
                problem = f"{self._endpoint} refused the subscription: {reason}"
                if not page.Passing():
                    raise Error(problem)
                time.sleep(0.5)
            if time.monotonic() >= deadline:
                raise _Away(problem)

    def _request(self, verb: str, cursor: _Cursor | None) -> bytes:
        builder = flatbuffers.Builder(256)
        values: dict[str, Any] = {name: builder.CreateString(text) for name, text in self._text.items()}
        for name, items in self._lists.items():
            values[name] = build_offsets(builder, [builder.CreateString(item) for item in items])
        if cursor is not None:
            values["cursor"] = functools.partial(wire("Cursor").CreateCursor, builder, cursor.position, cursor.number)
            values["epoch"] = cursor.epoch
        root = build_table(builder, "FeedRequest", verb=getattr(wire("Verb").Verb, verb), **values, **self._numbers)
        return finish(builder, root, b"HSRQ")
