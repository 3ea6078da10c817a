"""Cutting a stream of bytes into lines of bounded length."""

from collections import deque

from scrabble_ref.isolation.wire import LONGEST_LINE, broke_protocol


class Lines:
    def __init__(self) -> None:
        self.whole: deque[bytes] = deque()
        self._rest = bytearray()

    def feed(self, data: bytes) -> None:
        # Only the new bytes are searched and copied, as a line may come one byte at a time.
        *lines, rest = data.split(b"\n")
        if lines:
            lines[0] = bytes(self._rest) + lines[0]
            self._rest.clear()
        self._rest += rest
        if max([len(self._rest), *map(len, lines)]) > LONGEST_LINE:
            raise broke_protocol(f"it sent an oversized message, of over {LONGEST_LINE:,} bytes")
        self.whole += lines
