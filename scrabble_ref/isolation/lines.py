"""Cutting a stream of bytes into lines of bounded length."""

from collections import deque

from scrabble_ref.isolation.wire import LONGEST_LINE, broke_protocol


class Lines:
    def __init__(self) -> None:
        self.whole: deque[bytes] = deque()
        self._rest = b""

    def feed(self, data: bytes) -> None:
        *lines, self._rest = (self._rest + data).split(b"\n")
        if max(map(len, [*lines, self._rest])) > LONGEST_LINE:
            raise broke_protocol(f"it sent an oversized message, of over {LONGEST_LINE:,} bytes")
        self.whole += lines
