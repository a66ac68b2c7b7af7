import os
import secrets
import threading
import time
from collections import deque
from datetime import datetime, timezone
from typing import Mapping, Self, Sequence

from . import events
from ._batch import Stamped, encode_batch
from ._connection import DEFAULT_ENDPOINT, Credentials, Error
from ._delivery import ToRecorder
from ._fields import FlatEvent, finite, name_bytes
from ._file import ToFile
from ._limits import MAX_NAME_BYTES, SEAL_BATCH_BYTES

_TURN_SECONDS = 0.01


def _with_random_suffix(name: str) -> str:
    suffix = f"~{secrets.token_hex(8)}"
    return name_bytes(name, may_be_empty=True)[:MAX_NAME_BYTES - len(suffix)].decode(errors="ignore") + suffix


class Source:
    """One process's part in one match, from Publisher.open_source(). Any thread may use it."""

    def __init__(self, publisher: "Publisher", match: str, name: str) -> None:
        #: As given, with a random suffix so that a restart is a new source. A client tells the server this.
        self.name = _with_random_suffix(name)
        self._publisher = publisher
        self._address = (name_bytes(match), name_bytes(self.name))
        self._clock = (0, 0.0)
        self._seq = 0
        self._sent_seq = 0
        self._stopped = False
        self._waiting: deque[Stamped] = deque()

    def set_clock(self, frame: int, seconds: float) -> None:
        """Stamps the events that follow. `seconds` is on a steady clock."""
        if not 0 <= frame < 2**64:
            raise ValueError(f"there is no frame {frame}")
        self._clock = (int(frame), finite(seconds))

    def write(self, body: events.Body) -> None:
        """Raises ValueError if the event is not valid. Unless the publisher blocks, it never waits."""
        self._publisher._write(self, FlatEvent(body))

    def stop(self, reason: str = "") -> None:
        """Writes `source_stopped`, which is never dropped. Later events are ignored."""
        self.write(events.SourceStopped(reason=reason))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Publisher:
    """Carries events to a recorder, or to `file`, on a thread of its own. Any thread may use it.

    Once `buffer_bytes` of events are waiting, more are dropped and counted, or with `blocking`, waited for.
    `ticket` is a matchmaker's JWT for one source of one match, and needs only the credentials' `server_key`.
    In a forked child it records nothing: events are dropped, flush() raises Error, and close() does nothing.
    """

    def __init__(self, endpoint: str = DEFAULT_ENDPOINT, *, credentials: Credentials | None = None,
                 file: str | os.PathLike[str] | None = None, blocking: bool = False,
                 buffer_bytes: int = 16 << 20, max_batch_age: float = 0.1, ticket: str = "") -> None:
        self.dropped_events = 0
        self._outlet: ToFile | ToRecorder = ToFile(file) if file else ToRecorder(endpoint, credentials, ticket)
        self._process = os.getpid()
        self._blocking = blocking
        self._room = buffer_bytes
        self._max_batch_age = max_batch_age
        self._changed = threading.Condition()
        self._due: dict[Source, None] = {}  # Those with events waiting, in turn.
        self._open: set[Source] = set()
        self._flushes = 0
        self._answered = 0
        self._running = True
        self._failure = ""
        self._thread = threading.Thread(target=self._run, name="hindsight publisher", daemon=True)
        self._thread.start()

    def open_source(self, match: str, name: str, role: events.Role, *, profile: events.Profile | None = None,
                    partial: bool = False, covers_verdicts: bool = False,
                    labels: Mapping[str, str] | None = None, traits: Sequence[str] = ()) -> Source:
        """Writes `source_started`. `partial` says that the game does not record everything, and
        `traits` how it differs from what the rules assume, such as "cumulative_acks"."""
        source = Source(self, match, name)
        source.write(events.SourceStarted(
            role=role, profile=profile, partial=partial, covers=["verdicts"] if covers_verdicts else [],
            wall_time=datetime.now(timezone.utc).isoformat(), labels=labels or {}, traits=traits))
        return source

    def flush(self, timeout: float = 10) -> None:
        """Waits until all that was written before the call is acknowledged, or is in the file.

        The file is not synced. Raises Error if the time is up first.
        """
        if self._is_in_forked_child():
            raise Error("a publisher does not survive fork(): create another in the child")
        deadline = time.monotonic() + timeout
        with self._changed:
            goals = [(source, source._waiting[-1].seq) for source in self._due]
            self._flushes += 1
            done = self._changed.wait_for(
                lambda: not self._running or all(source._sent_seq >= seq for source, seq in goals), timeout)
            batches = self._outlet.added
            done = done and self._changed.wait_for(
                lambda: not self._running or self._answered >= batches, deadline - time.monotonic())
            self._flushes -= 1
            problem = self._failure or self._outlet.first_loss
            if problem or not done or self._answered < batches:
                raise Error(problem or self._outlet.delay)

    def close(self, timeout: float = 10) -> None:
        """Stops the sources that are open, and flushes."""
        if self._is_in_forked_child():
            return
        try:
            with self._changed:
                for source in list(self._open):
                    source.stop()
            self.flush(timeout)
        finally:
            self._running = False
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _is_in_forked_child(self) -> bool:
        """There the thread is gone, and a lock that it held is never let go."""
        return os.getpid() != self._process

    def _write(self, source: Source, event: FlatEvent) -> None:
        if self._is_in_forked_child():
            self.dropped_events += 1
            return
        is_last = event.type is events.SourceStopped
        with self._changed:
            if self._blocking and not is_last:
                self._changed.wait_for(lambda: self._room > 0 or not self._running)
            if source._stopped:
                return
            source._seq += 1
            source._stopped = is_last
            (self._open.discard if is_last else self._open.add)(source)
            if not self._running or (self._room <= 0 and not is_last):
                self.dropped_events += 1
                return
            self._room -= event.size
            source._waiting.append(Stamped(source._seq, *source._clock, event))
            self._due[source] = None

    def _run(self) -> None:
        seal_at = 0.0
        try:
            while self._running:
                if self._flushes or self._room <= 0 or time.monotonic() >= seal_at:
                    seal_at = time.monotonic() + self._max_batch_age
                    self._seal_due()
                self._outlet.work(_TURN_SECONDS)
                with self._changed:
                    self._answered = self._outlet.answered()
                    self._changed.notify_all()
        except Exception as error:
            self._failure = f"the publisher has failed: {error}"
        with self._changed:
            self._running = False
            self._changed.notify_all()
        self._outlet.close()

    def _seal_due(self) -> None:
        with self._changed:
            turns = deque((source, source._seq) for source in self._due)
        while turns and self._outlet.has_room():
            source, last_seq = turns.popleft()
            if self._seal(source) and source._sent_seq < last_seq:
                turns.append((source, last_seq))

    def _seal(self, source: Source) -> bool:
        """Makes one batch, with the lock let go meanwhile so that writers do not wait. True if more remain."""
        run: list[Stamped] = []
        size = 0
        with self._changed:
            for stamped in source._waiting:
                if size >= SEAL_BATCH_BYTES or (run and stamped.seq != run[-1].seq + 1):
                    break
                run.append(stamped)
                size += stamped.event.size
        self._outlet.add(encode_batch(*source._address, source._sent_seq, run))
        with self._changed:
            for _ in run:
                source._waiting.popleft()
            source._sent_seq = run[-1].seq
            self._room += size
            del self._due[source]
            if source._waiting:
                self._due[source] = None
            return source in self._due
