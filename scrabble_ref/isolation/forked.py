"""Speaking to a template, or to a game's process forked from it, over pipes."""

import fcntl
import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from scrabble_ref.isolation import wire
from scrabble_ref.isolation.home import Home
from scrabble_ref.isolation.limits import MOST_PROCESSES, TOO_MANY_PROCESSES, out_of_memory
from scrabble_ref.isolation.lines import Lines
from scrabble_ref.isolation.meter import Meter
from scrabble_ref.isolation.output import Output
from scrabble_ref.isolation.peer import Peer
from scrabble_ref.isolation.wire import Message, broke_protocol
from scrabble_ref.plugin.faults import PlayerFailed

_CHUNK = 2**16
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
            data = os.read(self.descriptor, _CHUNK)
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
        for _ in range(_PRINT_BUFFER // _CHUNK + 1):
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


class ForkedPeer(Peer):
    def __init__(
        self,
        home: Home,
        wiring: Wiring,
        pipes: tuple[Inlet, int],
        meter: Meter,
        pid: int,
        on_end: Callable[["ForkedPeer"], None],
    ) -> None:
        super().__init__(home, wiring.output)
        self.exit_reported = False
        self.requests, self.answers = pipes
        self._wiring = wiring
        self._meter = meter
        self._pid = pid
        self._on_end = on_end
        self._printed = self.output.total
        os.set_blocking(self.answers, False)

    def listen(self, timeout: float) -> tuple[Message | None, float]:
        message = self._next_message(timeout)
        sample = self._meter.sample()
        # It may have looked asleep only because it had just sent a request.
        if message is None and (message := self._next_message(0)) is not None:
            sample = self._meter.sample()
        hindered = self.output.total - self._printed > _CHUNK // 2
        self._printed = self.output.total
        spent = self._meter.lap(sample, requested=message is not None, hindered=hindered)
        if self._meter.processes() > MOST_PROCESSES:
            raise PlayerFailed(TOO_MANY_PROCESSES)
        if self._meter.memory_over(self.home.terms.memory):
            raise PlayerFailed(out_of_memory(self.home.terms.memory))
        if message and message["type"] == "exited" and self.requests is self._wiring.control:
            status = message.get("status")
            self._wiring.collect_output()
            raise self._death(status if type(status) is int else None)
        return message, spent

    def resume(self) -> float:
        return self._meter.resume()

    def send(self, message: Message) -> None:
        data = wire.encode(message)
        try:
            written = os.write(self.answers, data)
        except BlockingIOError:
            written = 0
        except ConnectionError:
            return  # it has gone, and listening will tell why
        if written < len(data):
            raise broke_protocol("it does not read the referee's answers")

    def hang_up(self) -> None:
        if self.answers >= 0:
            os.close(self.answers)
            self.answers = -1

    def signal(self, name: str) -> None:
        if not self.exit_reported:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.Signals[name])

    def end(self) -> None:
        self._on_end(self)

    def _next_line(self, timeout: float) -> bytes | None:
        deadline = time.perf_counter() + timeout
        requests, control, printed = self.requests, self._wiring.control, self._wiring.printed
        while not requests.lines.whole:
            left = max(0.0, deadline - time.perf_counter())
            exited = requests is not control and bool(control.lines.whole)
            ready = readable([requests, printed, control], 0 if exited else left)
            if printed in ready:
                self._wiring.collect_output()
            if requests in ready:
                requests.fill()
            # The pipe alone does not tell, as a process's children may hold it open.
            if requests.at_end or (requests not in ready and (exited or control in ready)):
                raise self._obituary()
            if not left:
                break
        return requests.lines.whole.popleft() if requests.lines.whole else None

    def _obituary(self) -> PlayerFailed:
        status = self._wiring.news("exited", "status", timeout=2.0)
        self.exit_reported = status is not None
        self._wiring.collect_output()
        return self._death(status)
