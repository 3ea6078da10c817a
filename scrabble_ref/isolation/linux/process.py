"""A player's process on Linux: forked for each game, spoken to over pipes, and timed from outside.

One thread polls three things: the player's requests, what it prints, and the fork server's
control socket, which reports the player's exit. No read or write blocks, so a player cannot stall
the referee by filling one pipe while the referee waits on another.
"""

import _thread
import os
import re
import signal
import time
from contextlib import suppress
from functools import partial

from scrabble_ref.core.faults import Origin, PlayerFailed, origin_of
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.game.events import Fault
from scrabble_ref.isolation import protocol
from scrabble_ref.isolation.linux import procfs, with_gil
from scrabble_ref.isolation.linux.cores_meter import CoresMeter
from scrabble_ref.isolation.linux.fork_server import (
    CHUNK,
    WHEREABOUTS,
    ForkServer,
    NotStarted,
    PipeReader,
    number_in,
    poll_for,
)
from scrabble_ref.isolation.linux.meter import Meter
from scrabble_ref.isolation.process import ATTEMPTS, Output, PlayerProcess, SetUpWatch
from scrabble_ref.isolation.protocol import Message, broke_protocol
from scrabble_ref.isolation.workspace import Config, Workspace

_WATCH_INTERVAL = 0.05
_LAST_WORDS = 0.25
"""Seconds for a player that has passed its memory limit to print where it is."""
_CALL = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
"""As `faulthandler` prints it."""
_MOST_PRINTED = 100
_MOST_CALLS = 10


class ForkedProcess(PlayerProcess):
    """A game's process or, during set-up, the fork server, whose pipes are its control socket."""

    def __init__(self, server: ForkServer, pid: int, requests: PipeReader, answers: int) -> None:
        super().__init__(server.workspace, server.output)
        self._server = server
        self._pid = pid
        self._requests = requests
        self._answers = answers
        self._poll = poll_for(requests, server.printed, server.control)
        self._printed = self.output.total
        self._exit_reported = False
        self._last_checked = time.perf_counter()
        self._passed_memory_limit = False
        self._playing, self._killing = _thread.allocate_lock(), _thread.allocate_lock()
        os.set_blocking(answers, False)
        self._paused: list[int] = []
        supervisor, cores = server.supervisor.pid, self.workspace.config.cores
        meter = Meter if cores is None else partial(CoresMeter, cores)
        if pid == server.pid:
            self._meter: Meter = meter([supervisor], server.now)
        else:
            self._meter = meter([supervisor, server.pid], server.now, player=pid)
            self._playing.acquire()
            _thread.start_new_thread(self._watch_memory, ())  # a Thread is waited for as it starts

    def listen(self, timeout: float) -> tuple[Message | None, float]:
        if self._paused:
            self._end_pause()
            self._meter.answered()
        message = self._next_message(timeout)
        sample = self._meter.sample()
        # The player may have sent a request after we stopped reading and before the sample. It
        # then looks asleep, though it waits for us, and would be charged for that. So read again.
        if message is None and (message := self._next_message(0)) is not None:
            sample = self._meter.sample()
        # The meter finds the player only through its supervisor.
        if self._pid not in sample.memory and not self._server.is_supervised():
            raise self._death(-signal.SIGKILL)
        # A player that printed this much may have been blocked on a pipe that we had let fill.
        hindered = self.output.total - self._printed > CHUNK // 2
        self._printed, self._last_checked = self.output.total, time.perf_counter()
        spent = self._meter.lap(sample, requested=message is not None, hindered=hindered)
        over_memory = procfs.use_more_than(sample.memory, self.workspace.config.memory)
        self._enforce_limits(len(sample.memory), over_memory or self._passed_memory_limit)
        if message and message["type"] == "ready":
            procfs.use_cores_of(0, self._pid)
        elif message and message["type"] == "exited" and self._requests is self._server.control:
            self._server.collect_output()
            raise self._death(number_in(message))
        return message, spent

    def resume(self) -> float:
        return self._meter.resume()

    def pause(self) -> None:
        last = self._meter.last
        # A lone thread that waits for its answer is as good as stopped, and is spared the cost.
        is_still = len(last.threads) == 1 and last.asleep
        if isinstance(self._meter, CoresMeter) and not (is_still or self._paused):
            # The first is its process group, which also holds any child that is too new to be seen.
            self._paused = [-self._pid, *last.memory]
            procfs.kill(self._paused, "SIGSTOP")
            self._meter.note_stop()

    def _end_pause(self) -> None:
        procfs.kill(self._paused, "SIGCONT")
        self._paused = []

    @property
    def is_asleep(self) -> bool:
        return self._meter.last.asleep

    def send(self, message: Message) -> None:
        data = protocol.encode(message)
        try:
            # Were the GIL released, it could be long before this thread noted the time.
            written = with_gil.write(self._answers, data)
        except BlockingIOError:
            written = 0
        except ConnectionError:
            return  # it has gone, and listening will tell why
        finally:
            self._meter.answered()
            self._end_pause()
        if written < len(data):
            raise broke_protocol("it does not read the referee's answers")

    def hang_up(self) -> None:
        if self._answers >= 0:
            os.close(self._answers)
            self._answers = -1

    def signal(self, name: str) -> None:
        if not self._exit_reported:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.Signals[name])

    def dismiss(self) -> None:
        # The race is over, so the players may exit side by side. Freeing their memory is slow.
        if not self._exit_reported:
            self._server.unbind(self._pid)
        super().dismiss()

    def end(self) -> None:
        with self._killing:
            self._playing.release()
        self._meter.close()
        self._server.clear(self._exit_reported)
        os.close(self._requests.descriptor)
        self.hang_up()

    def _unlinked_bytes(self) -> int:
        return procfs.unlinked_bytes(self._pid)

    def _next_line(self, timeout: float) -> bytes | None:
        deadline = time.perf_counter() + timeout
        requests, control = self._requests, self._server.control
        while not requests.lines.whole:
            exited = requests is not control and bool(control.lines.whole)
            left = 0.0 if exited else max(0.0, deadline - time.perf_counter())
            ready = dict(self._poll.poll(left * 1000))
            if self._server.printed.descriptor in ready:
                self._server.collect_output()
            if requests.descriptor in ready:
                requests.fill()
            # Its children may hold the pipe open after it has exited, so a control message also
            # means the end. But requests that it sent before it exited are read first.
            elif exited or control.descriptor in ready:
                raise self._await_exit()
            if requests.at_end:
                raise self._await_exit()
            if not left:
                break
        return requests.lines.whole.popleft() if requests.lines.whole else None

    def _await_exit(self) -> PlayerFailed:
        status = self._server.expect("exited", timeout=2.0)
        self._exit_reported = status is not None
        self._server.collect_output()
        if self._passed_memory_limit:
            return PlayerFailed(self._out_of_memory())
        if status is None and self._server.control.at_end:
            # The supervisor holds that socket too, so it was ended, and has killed all below it.
            status = -signal.SIGKILL
        return self._death(status)

    def _watch_memory(self) -> None:
        """Each `listen` checks the limit. But a player may wait a whole round for an answer, and
        its other threads and processes run on meanwhile."""
        while not self._playing.acquire(timeout=_WATCH_INTERVAL):
            # With the lock, `end` cannot return meanwhile, so these are not the next game's
            # processes. If descriptors are short, the referee will say so.
            with self._killing, suppress(OSError):
                is_unheard = time.perf_counter() - self._last_checked > _WATCH_INTERVAL
                pids = self._server.players() if is_unheard and self._playing.locked() else []
                memory = {pid: procfs.thread(pid, pid).memory for pid in pids}
                if procfs.use_more_than(memory, self.workspace.config.memory):
                    self._passed_memory_limit = True
                    procfs.kill(pids)

    def _whereabouts(self) -> str:
        """The limit is checked from outside, so no exception says where the player was. But on a
        signal `faulthandler` prints its calls, even in the middle of a call into C."""
        if not self.is_python:
            return ""
        deadline = time.perf_counter() + _LAST_WORDS
        self._server.output = last_words = Output()
        self.signal(WHEREABOUTS.name)
        with suppress(PlayerFailed):  # raised when it has gone
            while (left := deadline - time.perf_counter()) > 0:
                self._next_line(left)
        self._server.output = self.output
        return _traceback_in(last_words.text())


def _traceback_in(printed: str) -> str:
    """The innermost calls, in the order and the form of Python's own tracebacks."""
    calls = [call for call in _CALL.findall(printed) if origin_of(call[0]) is not Origin.REFEREE]
    lines = [f'  File "{file}", line {line}, in {name}\n' for file, line, name in calls]
    if not lines:
        return ""
    text = "".join(["It was here (most recent call last):\n", *reversed(lines[:_MOST_CALLS])])
    if len(_CALL.findall(printed)) >= _MOST_PRINTED:
        text += "Its calls were 100 deep or more. Look for endless recursion.\n"
    return text


class ForkLauncher:
    """Keeps one fork server for an entry, and replaces it if it breaks."""

    def __init__(self, snapshot: Snapshot, config: Config) -> None:
        self._snapshot = snapshot
        self._config = config
        self._cold = bool(snapshot.command or config.program)
        self._server: ForkServer | None = None
        self._setup_time = 0.0
        self._failures: list[Fault] = []
        """Of the set-ups since the last that succeeded. A kill may be the machine's doing, and
        may stop at any time, so it is left out."""

    def launch(self, watch: SetUpWatch) -> tuple[PlayerProcess, float]:
        match self._failures:
            case [*_, before, last] if before.kind == last.kind:
                raise PlayerFailed(last)  # do not wait out a hang in set-up again for each game
        try:
            if self._server is not None and not self._server.broken:
                with suppress(PlayerFailed):  # it died while idle, which is not this game's fault
                    return self._fork(self._server)
            for _ in range(ATTEMPTS - 1):
                with suppress(NotStarted):
                    server = self._new_server(watch)
                    with suppress(PlayerFailed):
                        return self._fork(server)
            return self._fork(self._new_server(watch))
        except BaseException:
            self.close()
            raise

    def _fork(self, server: ForkServer) -> tuple[PlayerProcess, float]:
        return ForkedProcess(server, *server.fork()), self._setup_time

    def _new_server(self, watch: SetUpWatch) -> ForkServer:
        self.close()
        workspace = Workspace(self._snapshot, self._config)
        self._server = server = ForkServer(workspace, self._cold, watch.now)
        server.await_start()
        self._setup_time = 0.0
        if self._cold:
            return server
        process = ForkedProcess(server, server.pid, server.control, server.control.descriptor)
        process.send({"type": "continue"})  # its set-up is being timed, and may begin
        try:
            self._setup_time = watch(process)
        except PlayerFailed as failure:
            if failure.fault.cause != "killed":
                self._failures.append(failure.fault)
            raise
        self._failures.clear()
        self._cold = not server.is_forkable()
        return self._new_server(watch) if self._cold else server

    def close(self) -> None:
        if self._server is not None:
            self._server.close()
            self._server = None
