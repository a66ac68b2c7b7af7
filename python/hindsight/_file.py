"""A publisher's file. It belongs to the publisher's thread."""

import os
import struct
import time
import zlib
from collections import deque

_RETRY_SECONDS = 0.5
_MOST_WAITING_BYTES = 8 << 20


def record_of(batch: bytes) -> bytes:
    return b"\xf8hsb" + struct.pack("<II", len(batch), zlib.crc32(batch)) + batch


class ToFile:
    """Appends each batch to a file that every command reads. One that fails is written again whole."""

    first_loss = ""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        # Unbuffered, so that a record is one write and no other process's comes between its parts.
        self._file = open(path, "ab", buffering=0)
        self._path = os.fspath(path)
        self._waiting: deque[bytes] = deque()  # Records, of which the first has failed to be written.
        self._waiting_bytes = 0
        self._retry_at = 0.0
        self._problem = ""
        self.added = 0

    @property
    def delay(self) -> str:
        return self._problem or "the file was not written in time"

    def has_room(self) -> bool:
        return self._waiting_bytes < _MOST_WAITING_BYTES

    def answered(self) -> int:
        return self.added - len(self._waiting)

    def add(self, batch: bytes) -> None:
        self.added += 1
        self._waiting.append(record_of(batch))
        self._waiting_bytes += len(self._waiting[-1])
        if len(self._waiting) == 1:
            self._write_waiting()

    def work(self, seconds: float) -> None:
        if time.monotonic() >= self._retry_at:
            self._write_waiting()
        time.sleep(seconds)

    def close(self) -> None:
        self._write_waiting()
        self._file.close()

    def _write_waiting(self) -> None:
        try:
            while self._waiting:
                if self._file.write(self._waiting[0]) != len(self._waiting[0]):
                    raise OSError("a write was cut short, so the disk may be full")
                self._waiting_bytes -= len(self._waiting.popleft())
            self._problem = ""
        except OSError as error:
            self._problem = f"cannot write to {self._path}: {error.strerror or error}"
            self._retry_at = time.monotonic() + _RETRY_SECONDS
