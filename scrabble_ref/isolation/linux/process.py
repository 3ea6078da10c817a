"""Speaking to a fork server, or to a game's process forked from it, over pipes.

One thread polls three things: the player's requests, what it prints, and the fork server's
control socket, which reports the player's exit. No read or write blocks, so a player cannot stall
the referee by filling one pipe while the referee waits on another.
"""

import fcntl
import os
import select
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from scrabble_ref.core.faults import PlayerFailed
from scrabble_ref.isolation import protocol
from scrabble_ref.isolation.linux import procfs, with_gil
from scrabble_ref.isolation.linux.meter import Meter
from scrabble_ref.isolation.process import Output, PlayerProcess, Timer
from scrabble_ref.isolation.protocol import Lines, Message, broke_protocol
from scrabble_ref.isolation.workspace import Workspace

_CHUNK = 2**16
_PRINT_BUFFER = 2**18


class PipeReader:
    """The read end of a pipe, which never blocks."""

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


def _readable(readers: list[PipeReader], timeout: float) -> list[PipeReader]:
    poll = select.poll()
    for reader in readers:
        if not reader.at_end:
            poll.register(reader.descriptor, select.POLLIN)
    ready = dict(poll.poll(timeout * 1000))
    return [reader for reader in readers if reader.descriptor in ready]


class ServerPipes:
    """What a fork server shares with its games: a control socket, and the pipe they print to."""

    def __init__(self, control: socket.socket, printed: int, now: Timer) -> None:
        self.now = now
        self.socket = control
        self.control = PipeReader(control.fileno())
        self.printed = PipeReader(printed)
        self.output = Output()
        with suppress(OSError):
            fcntl.fcntl(printed, fcntl.F_SETPIPE_SZ, _PRINT_BUFFER)

    def close(self) -> None:
        self.socket.close()
        os.close(self.printed.descriptor)

    def collect_output(self) -> None:
        for _ in range(_PRINT_BUFFER // _CHUNK + 1):
            if not (data := self.printed.read()):
                break
            self.output.add(data)

    def expect(self, kind: str, key: str, timeout: float) -> int | None:
        """The number in the next control message, or None if it is not the one expected."""
        deadline = self.now() + timeout
        with suppress(PlayerFailed):
            while not self.control.at_end and (left := deadline - self.now()) > 0:
                if not self.control.lines.whole:
                    _readable([self.control], left)
                    self.control.fill()
                elif message := protocol.decode(self.control.lines.whole.popleft()):
                    expected = message["type"] == kind and type(message.get(key)) is int
                    return message[key] if expected else None
        return None


class ForkedProcess(PlayerProcess):
    """A game's process or, during set-up, the fork server, whose pipes are its control socket."""

    def __init__(
        self,
        workspace: Workspace,
        shared: ServerPipes,
        pipes: tuple[PipeReader, int],
        meter: Meter,
        pid: int,
        is_supervised: Callable[[], bool],
        on_end: Callable[["ForkedProcess"], None],
    ) -> None:
        super().__init__(workspace, shared.output)
        self.exit_reported = False
        self.requests, self.answers = pipes
        self._shared = shared
        self._meter = meter
        self._pid = pid
        self._is_supervised = is_supervised
        self._on_end = on_end
        self._printed = self.output.total
        os.set_blocking(self.answers, False)

    def listen(self, timeout: float) -> tuple[Message | None, float]:
        message = self._next_message(timeout)
        if not self._is_supervised():  # the meter finds the player only through its supervisor
            raise self._death(-signal.SIGKILL)
        sample = self._meter.sample()
        # The player may have sent a request after we stopped reading and before the sample. It
        # then looks asleep, though it waits for us, and would be charged for that. So read again.
        if message is None and (message := self._next_message(0)) is not None:
            sample = self._meter.sample()
        # A player that printed this much may have been blocked on a pipe that we had let fill.
        hindered = self.output.total - self._printed > _CHUNK // 2
        self._printed = self.output.total
        spent = self._meter.lap(sample, requested=message is not None, hindered=hindered)
        over_memory = self._meter.memory_over(self.workspace.config.memory)
        self._enforce_limits(self._meter.processes(), over_memory)
        if message and message["type"] == "exited" and self.requests is self._shared.control:
            status = message.get("status")
            self._shared.collect_output()
            raise self._death(status if type(status) is int else None)
        return message, spent

    def resume(self) -> float:
        return self._meter.resume()

    def send(self, message: Message) -> None:
        data = self._encode(message)
        try:
            # Were the GIL released, it could be long before this thread noted the time.
            written = with_gil.write(self.answers, data)
        except BlockingIOError:
            written = 0
        except ConnectionError:
            return  # it has gone, and listening will tell why
        finally:
            self._meter.answered()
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

    def dismiss(self) -> None:
        # The race is over, so the players may exit side by side. Freeing their memory is slow.
        if not self.exit_reported:
            procfs.use_cores_of(os.getpid(), self._pid)
        super().dismiss()

    def end(self) -> None:
        self._meter.close()
        self._on_end(self)

    def _unlinked_bytes(self) -> int:
        return procfs.unlinked_bytes(self._pid)

    def _next_line(self, timeout: float) -> bytes | None:
        deadline = time.perf_counter() + timeout
        requests, control, printed = self.requests, self._shared.control, self._shared.printed
        while not requests.lines.whole:
            left = max(0.0, deadline - time.perf_counter())
            exited = requests is not control and bool(control.lines.whole)
            ready = _readable([requests, printed, control], 0 if exited else left)
            if printed in ready:
                self._shared.collect_output()
            if requests in ready:
                requests.fill()
            # Its children may hold the pipe open after it has exited, so a control message also
            # means the end. But requests that it sent before it exited are read first.
            if requests.at_end or (requests not in ready and (exited or control in ready)):
                raise self._await_exit()
            if not left:
                break
        return requests.lines.whole.popleft() if requests.lines.whole else None

    def _await_exit(self) -> PlayerFailed:
        status = self._shared.expect("exited", "status", timeout=2.0)
        self.exit_reported = status is not None
        self._shared.collect_output()
        if status is None and self._shared.control.at_end:
            # The supervisor holds that socket too, so it was ended, and has killed all below it.
            status = -signal.SIGKILL
        return self._death(status)
