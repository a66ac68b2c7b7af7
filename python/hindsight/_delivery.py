"""A publisher's side of the ingest protocol. It belongs to the publisher's thread."""

import time

import flatbuffers
import zmq

from ._batch import build_table, finish, read_root, wire
from ._connection import PROTOCOL_VERSION, Credentials, connect, silence

# Silence for this long counts as a lost connection. It doubles each time, so that a slow disk is not flooded.
_FIRST_PATIENCE_SECONDS = 2.0
_MOST_PATIENCE_SECONDS = 32.0
_MOST_BYTES_IN_FLIGHT = 8 << 20
_MOST_BATCHES_IN_FLIGHT = 512


class ToRecorder:
    """Sends each batch again, byte for byte, until it is acknowledged or refused for good."""

    def __init__(self, endpoint: str, credentials: Credentials | None) -> None:
        self._socket = connect(endpoint, credentials)
        self._endpoint = endpoint
        self._credentials = credentials
        self._offers: dict[int, tuple[bytes, bytes]] = {}
        self._sent = 0  # The last offer sent on this connection.
        self._progress_at = 0.0
        self._patience = _FIRST_PATIENCE_SECONDS
        self._bytes = 0
        self.added = 0
        self.first_loss = ""
        self.delay = silence(endpoint)

    def has_room(self) -> bool:
        return self._bytes < _MOST_BYTES_IN_FLIGHT and len(self._offers) < _MOST_BATCHES_IN_FLIGHT

    def answered(self) -> int:
        """How many of the first batches need no more sending."""
        return next(iter(self._offers), self.added + 1) - 1

    def add(self, batch: bytes) -> None:
        self.added += 1
        builder = flatbuffers.Builder(64)
        offer = finish(builder, build_table(builder, "Offer", version=PROTOCOL_VERSION, id=self.added), b"HSOF")
        self._offers[self.added] = (offer, batch)
        self._bytes += len(batch)

    def work(self, seconds: float) -> None:
        if self._sent > self.answered() and time.monotonic() > self._progress_at + self._patience:
            # A new socket has an empty queue, so copies do not pile up. Reconnecting the old one would not do:
            # for a moment it still takes messages for the connection that is closing, and loses them.
            self._socket.close()
            self._socket = connect(self._endpoint, self._credentials)
            self._sent = 0
            self._patience = min(2 * self._patience, _MOST_PATIENCE_SECONDS)
        self._send_more()
        while self._socket.poll(int(seconds * 1000)):
            self._take_answer(self._socket.recv_multipart()[0])
            seconds = 0

    def _send_more(self) -> None:
        for number, frames in self._offers.items():
            if number <= self._sent:
                continue
            try:
                self._socket.send_multipart(frames, zmq.DONTWAIT)
            except zmq.Again:
                return
            if self._sent <= self.answered():
                self._progress_at = time.monotonic()
            self._sent = number

    def _take_answer(self, frame: bytes) -> None:
        answer = read_root("Answer", frame, b"HSAN")
        done = [answer.Acknowledged(index) for index in range(answer.AcknowledgedLength())]
        for refusal in map(answer.Refused, range(answer.RefusedLength())):
            self.delay = f"the recorder refused a batch: {(refusal.Reason() or b'').decode(errors='replace')}"
            if refusal.Kind() < wire("RefusalKind").RefusalKind.over_limit:
                self.first_loss = self.first_loss or self.delay
                done.append(refusal.Id())
        self._patience = _FIRST_PATIENCE_SECONDS
        # Only the oldest counts as progress, so a batch that went astray is noticed while later ones are answered.
        if self.answered() + 1 in done:
            self._progress_at = time.monotonic()
        for number in done:
            if frames := self._offers.pop(number, None):
                self._bytes -= len(frames[1])

    def close(self) -> None:
        self._socket.close()
