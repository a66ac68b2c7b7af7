"""Reads a batch file, and writes the same events as the Python publisher would have encoded them."""

import sys

from hindsight._batch import Stamped, decode_batch, encode_batch, read_root
from hindsight._fields import FlatEvent
from hindsight._file import record_of


def main() -> None:
    while header := sys.stdin.buffer.read(12):
        batch = sys.stdin.buffer.read(int.from_bytes(header[4:8], "little"))
        root = read_root("Batch", batch, b"HSBT")
        run = [Stamped(event.seq, event.frame, event.time, FlatEvent(event.body)) for event in decode_batch(batch)]
        encoded = encode_batch(root.Match(), root.Source(), root.PreviousSeq(), run)
        sys.stdout.buffer.write(record_of(encoded))


if __name__ == "__main__":
    main()
