"""A publisher's side of the ingest protocol. It belongs to the publisher's thread."""

import time

import flatbuffers
import zmq
from zmq.utils.monitor import recv_monitor_message

from ._batch import build_table, finish, read_root, wire
from ._connection import PROTOCOL_VERSION, Connector, Credentials, silence

# Silence for this long counts as a lost connection. It doubles each time, so that a slow disk is not flooded.
_FIRST_PATIENCE_SECONDS = 2.0
_MOST_PATIENCE_SECONDS = 32.0
_REOPEN_PAUSE_SECONDS = 0.1
_OVER_LIMIT_PAUSE_SECONDS = 1.0
_MOST_BYTES_IN_FLIGHT = 8 << 20
_MOST_BATCHES_IN_FLIGHT = 512
_FAILURES = (zmq.EVENT_DISCONNECTED | zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
             | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL)


class ToRecorder:
    """Sends each batch again, byte for byte, until it is acknowledged or refused for good."""

    def __init__(self, endpoint: str, credentials: Credentials | None, ticket: str) -> None:
        self._endpoint = endpoint
        self._connector = Connector(endpoint, credentials, has_ticket=bool(ticket))
        self._ticket = ticket.strip()
        self._offers: dict[int, tuple[bytes, bytes]] = {}
        self._patience = _FIRST_PATIENCE_SECONDS
        self._bytes = 0
        self.added = 0
        self.first_loss = ""
        self.delay = silence(endpoint)
        self._open()

    def has_room(self) -> bool:
        return self._bytes < _MOST_BYTES_IN_FLIGHT and len(self._offers) < _MOST_BATCHES_IN_FLIGHT

    def answered(self) -> int:
        """How many of the first batches need no more sending."""
        return next(iter(self._offers), self.added + 1) - 1

    def add(self, batch: bytes) -> None:
        if not self._offers:
            self._progress_at = time.monotonic()
        self.added += 1
        builder = flatbuffers.Builder(64)
        ticket = builder.CreateString(self._ticket) if self._ticket else None
        table = build_table(builder, "Offer", version=PROTOCOL_VERSION, id=self.added, ticket=ticket)
        offer = finish(builder, table, b"HSOF")
        self._offers[self.added] = (offer, batch)
        self._bytes += len(batch)

    def work(self, seconds: float) -> None:
        if self._reopen_at is not None:
            if time.monotonic() < self._reopen_at:
                time.sleep(seconds)
                return
            # A new socket has an empty queue, so copies do not pile up. Reconnecting the old one would not do:
            # for a moment it still takes messages for the connection that is closing, and loses them.
            self.close()
            self._open()
        self._send_more()
        while self._socket.poll(int(seconds * 1000)):
            self._take_answer(self._socket.recv_multipart()[0])
            seconds = 0
        self._read_monitor()
        if self._reopen_at is None and self._offers and time.monotonic() > self._progress_at + self._patience:
            self._patience = min(2 * self._patience, _MOST_PATIENCE_SECONDS)
            self._start_again(silence(self._endpoint))

    def close(self) -> None:
        if not self._socket.closed:
            self._socket.disable_monitor()
            self._monitor.close()
            self._socket.close()

    def _open(self) -> None:
        self._socket = self._connector.connect(_FAILURES)
        self._monitor = self._socket.get_monitor_socket()
        self._sent = 0  # The last offer sent on this connection.
        self._progress_at = time.monotonic()
        self._reopen_at: float | None = None

    def _start_again(self, why: str, pause: float = _REOPEN_PAUSE_SECONDS) -> None:
        self.delay = why
        self._reopen_at = time.monotonic() + pause

    def _read_monitor(self) -> None:
        """ZeroMQ loses what was in flight when it reconnects, and never tries again once a key is refused."""
        failures = set()
        while self._monitor.poll(0):
            failures.add(recv_monitor_message(self._monitor)["event"])
        if zmq.EVENT_HANDSHAKE_FAILED_AUTH in failures:
            self._start_again(f"{self._endpoint} refused our key: it is not on the allow-list, "
                              "and no tickets are taken there")
        elif failures:
            self._start_again(silence(self._endpoint))

    def _send_more(self) -> None:
        for number, frames in self._offers.items():
            if number <= self._sent:
                continue
            try:
                self._socket.send_multipart(frames, zmq.DONTWAIT)
            except zmq.Again:
                return
            self._sent = number

    def _take_answer(self, frame: bytes) -> None:
        answer = read_root("Answer", frame, b"HSAN")
        done = [answer.Acknowledged(index) for index in range(answer.AcknowledgedLength())]
        if done and self._reopen_at is None:
            self._patience = _FIRST_PATIENCE_SECONDS
            self.delay = silence(self._endpoint)
        for refusal in map(answer.Refused, range(answer.RefusedLength())):
            why = f"the recorder refused a batch: {(refusal.Reason() or b'').decode(errors='replace')}"
            if refusal.Kind() < wire("RefusalKind").RefusalKind.over_limit:
                self.first_loss = self.first_loss or why
                done.append(refusal.Id())
            elif refusal.Kind() == wire("RefusalKind").RefusalKind.over_limit:
                self._start_again(why, _OVER_LIMIT_PAUSE_SECONDS)
            else:
                self._start_again(why)
        # Only the oldest counts as progress, so a batch that went astray is noticed while later ones are answered.
        if self.answered() + 1 in done:
            self._progress_at = time.monotonic()
        for number in done:
            if frames := self._offers.pop(number, None):
                self._bytes -= len(frames[1])
