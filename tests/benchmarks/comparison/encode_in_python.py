"""Reads a batch file, and writes the same events as the Python publisher would have encoded them."""

import sys

from hindsight._batch import Stamped, decode_batch, encode_batch, read_root
from hindsight._fields import FlatEvent


def main() -> None:
    while header := sys.stdin.buffer.read(8):
        batch = sys.stdin.buffer.read(int.from_bytes(header[4:], "little"))
        root = read_root("Batch", batch, b"HSBT")
        run = [Stamped(event.seq, event.frame, event.time, FlatEvent(event.body)) for event in decode_batch(batch)]
        encoded = encode_batch(root.Match(), root.Source(), root.PreviousSeq(), run)
        sys.stdout.buffer.write(header[:4] + len(encoded).to_bytes(4, "little") + encoded)


if __name__ == "__main__":
    main()
