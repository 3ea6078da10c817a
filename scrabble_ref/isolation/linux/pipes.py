"""Reading what a template and its games write, without ever blocking on one pipe."""

import fcntl
import os
import select
import time
from contextlib import suppress

from scrabble_ref.isolation import wire
from scrabble_ref.isolation.lines import Lines
from scrabble_ref.isolation.output import Output
from scrabble_ref.plugin.faults import PlayerFailed

CHUNK = 2**16
_PRINT_BUFFER = 2**18


class Inlet:
    """The read end of a pipe."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.lines = Lines()
        self.at_end = False
        os.set_blocking(descriptor, False)

    def read(self) -> bytes:
        try:
            data = os.read(self.descriptor, CHUNK)
        except BlockingIOError:
            return b""
        except ConnectionError:
            data = b""
        self.at_end = not data
        return data

    def fill(self) -> None:
        self.lines.feed(self.read())


def readable(inlets: list[Inlet], timeout: float) -> list[Inlet]:
    poll = select.poll()
    for inlet in inlets:
        if not inlet.at_end:
            poll.register(inlet.descriptor, select.POLLIN)
    ready = dict(poll.poll(timeout * 1000))
    return [inlet for inlet in inlets if inlet.descriptor in ready]


class Wiring:
    """What a template shares with its games: a control socket, and the pipe they print to."""

    def __init__(self, control: int, printed: int) -> None:
        self.control = Inlet(control)
        self.printed = Inlet(printed)
        self.output = Output()
        with suppress(OSError):
            fcntl.fcntl(printed, fcntl.F_SETPIPE_SZ, _PRINT_BUFFER)

    def collect_output(self) -> None:
        for _ in range(_PRINT_BUFFER // CHUNK + 1):
            if not (data := self.printed.read()):
                break
            self.output.add(data)

    def news(self, kind: str, key: str, timeout: float) -> int | None:
        """The number in the next control message, or None if it is not the one expected."""
        deadline = time.perf_counter() + timeout
        with suppress(PlayerFailed):
            while not self.control.at_end and (left := deadline - time.perf_counter()) > 0:
                if not self.control.lines.whole:
                    readable([self.control], left)
                    self.control.fill()
                elif message := wire.decode(self.control.lines.whole.popleft()):
                    expected = message["type"] == kind and type(message.get(key)) is int
                    return message[key] if expected else None
        return None
