"""Speaking to a template, or to a game's process forked from it, over pipes."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from scrabble_ref.isolation import wire
from scrabble_ref.isolation.home import Home
from scrabble_ref.isolation.limits import MOST_PROCESSES, TOO_MANY_PROCESSES, out_of_memory
from scrabble_ref.isolation.linux.meter import Meter
from scrabble_ref.isolation.linux.pipes import CHUNK, Inlet, Wiring, readable
from scrabble_ref.isolation.peer import Peer
from scrabble_ref.isolation.wire import Message, broke_protocol
from scrabble_ref.plugin.faults import PlayerFailed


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
        hindered = self.output.total - self._printed > CHUNK // 2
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
