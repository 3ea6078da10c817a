"""What a player printed, within a cap."""

KEPT = 8192
"""Bytes kept from the start of a game's output, and again from its end."""


class Output:
    def __init__(self) -> None:
        self.total = 0
        self._head = b""
        self._tail = b""

    def add(self, data: bytes) -> None:
        self.total += len(data)
        room = KEPT - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-KEPT:]

    def text(self) -> str:
        left_out = self.total - len(self._head) - len(self._tail)
        gap = f"\n[{left_out:,} bytes left out]\n".encode() if left_out else b""
        return (self._head + gap + self._tail).decode("utf-8", "replace")
