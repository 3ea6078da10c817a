"""A player's process as the referee sees it, on any platform.

The player sends a request and blocks; the referee sends one answer. So a runner calls `listen`
until a request comes, then `resume` and `send`. Time between `listen` and `resume` is the
referee's, and is not charged to the player. Whatever goes wrong with the process (it exits,
passes a limit or breaks the protocol) is raised as `PlayerFailed`.
"""

import math
import re
import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from scrabble_ref.core.faults import PlayerFailed, slow_setup
from scrabble_ref.core.player import SETUP_STAGES
from scrabble_ref.entries.loader import LoadError
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Cause, Fault
from scrabble_ref.isolation import protocol
from scrabble_ref.isolation.causes import NO_THREAD, with_cause
from scrabble_ref.isolation.protocol import Message, broke_protocol
from scrabble_ref.isolation.workspace import Workspace

MOST_PROCESSES = 64
_SCRATCH_INTERVAL = 0.05
"""The fewest seconds between two measurements of a scratch folder."""
ATTEMPTS = 3
"""How often a player's process is started for one game, if it is killed before it is ready."""

Timer = Callable[[], float]
"""Real time in seconds, less any for which the referee was suspended."""

_KILLED = (-9, -15, 128 + 9, 128 + 15)
"""The statuses after SIGKILL and SIGTERM, also as a shell reports them.

These may be the machine's doing, as when it runs out of memory. The referee kills a player only
after its fault or its game, so it did not send the signal. It may have been the player itself.
"""

KEPT = 8192
"""Bytes kept from the start of a game's output, and again from its end."""


class Output:
    """What a player printed, without the middle if that is too much to keep."""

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
        return (self._head + gap + self._tail).decode("utf-8", "replace").replace("\r\n", "\n")


# A runtime that is refused memory exits with an ordinary status or signal. What it printed is the
# only sign of the cause, so there is no typed alternative to searching that text.
_OUT_OF_MEMORY = re.compile(
    r"out of memory|OutOfMemoryError|MemoryError|Cannot allocate memory|bad_alloc"
    r"|allocation failed|memory allocation of",
    re.IGNORECASE,
)

# Windows has no death by a signal. The exit status is the code of the unhandled exception.
_WINDOWS_CRASHES = {
    0xC0000005: "an access violation",
    0xC000001D: "an illegal instruction",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000374: "a corrupted heap",
    0xC0000409: "an abort or a buffer overrun",
}


class PlayerProcess(ABC):
    def __init__(self, workspace: Workspace, output: Output) -> None:
        self.workspace = workspace
        self.output = output
        self.is_python = not workspace.entry.command
        """A Python player's messages have a pipe to themselves, so nothing on it is stray."""
        self._scratch_due = time.perf_counter() + _SCRATCH_INTERVAL

    @abstractmethod
    def listen(self, timeout: float) -> tuple[Message | None, float]:
        """The next request, if one comes in time, and the game time spent since the last call."""

    @abstractmethod
    def resume(self) -> float:
        """Call before answering. Return the CPU that the player used while it waited."""

    @abstractmethod
    def send(self, message: Message) -> None:
        """Never blocks."""

    @abstractmethod
    def hang_up(self) -> None:
        """Send no more: the player reads the end of its input."""

    @abstractmethod
    def signal(self, name: str) -> None:
        """Send the player a signal, if the system has it."""

    @abstractmethod
    def end(self) -> None:
        """Kill the game's processes, and return when they are gone."""

    @abstractmethod
    def _next_line(self, timeout: float) -> bytes | None:
        """Raises `PlayerFailed` once the process has gone."""

    def pause(self) -> None:  # noqa: B027 - only a player that has been given cores is paused
        """Stop all its threads and processes, until the next `send` or `listen`."""

    @property
    def is_asleep(self) -> bool:
        """Whether none of its threads was at work, at the end of the last `listen`."""
        return False

    def dismiss(self) -> None:
        """Tell the player that the game is over."""
        self._scratch_due = math.inf  # a full disk can no longer change the result
        if self.is_python:
            self.signal("SIGUSR2")
        self.send({"type": "over"})
        self.hang_up()

    def explained(self, fault: Fault) -> Fault:
        """The fault as its author should read it. Raises if a full disk may have caused it."""
        if fault.kind != "scratch":
            fault = self.scratch_fault(f"{fault.message} {fault.traceback}") or fault
        if fault.kind == "memory":
            fault = self._out_of_memory(fault.traceback)
        elif fault.kind in ("exception", "exit", "crash"):
            fault = replace(fault, message=self.with_cause(fault.message, fault.traceback))
        tidied = self.workspace.tidied
        return replace(fault, message=tidied(fault.message), traceback=tidied(fault.traceback))

    def with_cause(self, message: str, traceback: str) -> str:
        evidence = f"{traceback}\n{self.output.text()[-4000:]}"
        return with_cause(message, evidence, self.workspace.entry)

    def _enforce_limits(self, processes: int, over_memory: bool) -> None:
        if processes > MOST_PROCESSES:
            cause = f"ran more than {MOST_PROCESSES} processes at once"
            raise PlayerFailed(Fault("processes", cause))
        if over_memory:
            raise PlayerFailed(self._out_of_memory(self._whereabouts()))
        if (started := time.perf_counter()) > self._scratch_due:
            if fault := self.scratch_fault():
                raise PlayerFailed(fault)
            # Many files take long to measure, so that is given a tenth of the time at most.
            took = time.perf_counter() - started
            self._scratch_due = started + max(_SCRATCH_INTERVAL, min(10 * took, 1.0))

    def _whereabouts(self) -> str:
        """Where the system tells: end the player, and return a traceback of where it was."""
        return ""

    def scratch_fault(self, failure: str | None = None) -> Fault | None:
        return self.workspace.scratch_limit.check(self._unlinked_bytes(), failure)

    def _unlinked_bytes(self) -> int:
        """Where the system tells: the size of the player's open files that have no name."""
        return 0

    def _out_of_memory(self, traceback: str = "") -> Fault:
        megabytes = self.workspace.config.memory // 2**20
        return Fault("memory", f"passed the memory limit of {megabytes:,} MB", traceback)

    def _next_message(self, timeout: float) -> Message | None:
        deadline = time.perf_counter() + timeout
        while (line := self._next_line(max(0.0, deadline - time.perf_counter()))) is not None:
            if (message := protocol.decode(line)) is not None:
                return message
            if not self.is_python:
                self.output.add(line + b"\n")
            elif line:
                raise broke_protocol(f"it sent garbage, {protocol.excerpt(line)}")
            # A program that prints without pause must not keep its clock from being read.
            if time.perf_counter() > deadline + 0.001:
                break
        return None

    def _death(self, status: int | None) -> PlayerFailed:
        """Why the process ended, from its exit status and the last that it printed."""
        if status is None:
            return broke_protocol("it closed its pipe to the referee")
        final_output = self.output.text()[-4000:]
        # Python reports its own MemoryError; only a C library would abort over one.
        suspect = status == -signal.SIGABRT if self.is_python else status != 0
        # Java calls it an OutOfMemoryError when it cannot start a thread.
        if suspect and _OUT_OF_MEMORY.search(final_output) and not NO_THREAD.search(final_output):
            return PlayerFailed(self._out_of_memory(final_output))
        if status >> 28 == 0xC:  # the range of Windows' own errors
            message = f"crashed with {_WINDOWS_CRASHES.get(status, 'an error')} (0x{status:X})"
            return PlayerFailed(Fault("crash", message, final_output))
        if status >= 0:
            kind, message = "exit", self.workspace.with_advice(f"exited with status {status}")
        else:
            names = {int(s): f"{s.name} ({signal.strsignal(s)})" for s in signal.Signals}
            kind, message = "crash", f"was killed by {names.get(-status, f'signal {-status}')}"
        cause: Cause = "killed" if status in _KILLED else "" if status else "finished"
        return PlayerFailed(Fault(kind, message, final_output, cause=cause))


_LONGEST_START = 120.0
"""For starting Python and reading the word list, which are not the player's doing."""


class SetUpWatch:
    """Follows a process until it is "ready". `check` is called often, and may raise to give up."""

    def __init__(self, limit: float, check: Callable[[], None], now: Timer) -> None:
        self.now = now
        self.interruptible = False
        self.warning: str | None = None
        """What the loader in the process had to say about its player."""
        self._last: PlayerProcess | None = None
        self._limit = limit
        self._check = check

    def __call__(self, process: PlayerProcess) -> float:
        """Return the seconds of set-up. A Python player's start when it is imported."""
        self._last = process
        try:
            return self._follow(process)
        except PlayerFailed as failure:
            raise PlayerFailed(process.explained(failure.fault)) from None
        except LoadError as error:
            if fault := process.scratch_fault(str(error)):
                raise PlayerFailed(fault) from None
            message = process.with_cause(str(error), error.fault.traceback)
            raise LoadError(message, error.fault.traceback, error.fault.error) from None

    def printed(self) -> str:
        """What the last process followed has printed. It is still here if that one failed."""
        return self._last.workspace.tidied(self._last.output.text()) if self._last else ""

    def _follow(self, process: PlayerProcess) -> float:
        # `stage` is None while our own child starts Python, which is not charged to the player.
        stage, spent = None if process.is_python else "start-up", 0.0
        while spent <= (self._limit if stage else _LONGEST_START):
            self._check()
            message, seconds = process.listen(0.005)
            spent += seconds
            match message:
                case None:
                    pass
                case {"type": "ready", "protocol": protocol.PROTOCOL}:
                    self.interruptible = process.is_python and message.get("interrupt") is True
                    return spent if stage else 0.0
                case {"type": "stage", "stage": name} if process.is_python and name in SETUP_STAGES:
                    stage, spent = name, spent if stage else 0.0
                    if name == "the constructor" and (warning := message.get("warning")):
                        self.warning = protocol.text(warning)[:1000]
                    process.resume()
                    process.send({"type": "continue"})
                case _:
                    raise _not_ready(process, message)
        raise PlayerFailed(slow_setup(stage or "start-up", self._limit))


def _not_ready(process: PlayerProcess, message: Message) -> ScrabbleError | PlayerFailed:
    match message:
        case {"type": "leave"} if process.is_python:
            fault = protocol.fault_in(message) or Fault("exit", "left during set-up")
            if fault.kind != "import":
                return PlayerFailed(fault)
            tidied = process.workspace.tidied
            return LoadError(tidied(fault.message), tidied(fault.traceback), fault.error)
        case {"type": "ready"}:
            return broke_protocol(f'"ready" must say "protocol": {protocol.PROTOCOL}')
    return broke_protocol(f'it sent {protocol.excerpt(message["type"])} before "ready"')


class Launcher(Protocol):
    """Starts one entry's process for game after game."""

    def launch(self, watch: SetUpWatch) -> tuple[PlayerProcess, float]:
        """A process that awaits its "hello", and the seconds of set-up done before its fork."""

    def close(self) -> None: ...
