"""The referee's end of a conversation with a player's process. Nothing that it says is trusted."""

import re
import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

from scrabble_ref.game.events import Fault
from scrabble_ref.isolation import wire
from scrabble_ref.isolation.home import Home
from scrabble_ref.isolation.limits import out_of_memory
from scrabble_ref.isolation.output import Output
from scrabble_ref.isolation.wire import Message, broke_protocol
from scrabble_ref.plugin.faults import PlayerFailed

_OUT_OF_MEMORY = re.compile(
    r"out of memory|OutOfMemoryError|MemoryError|Cannot allocate memory|bad_alloc"
    r"|allocation failed|memory allocation of",
    re.IGNORECASE,
)


class Peer(ABC):
    def __init__(self, home: Home, output: Output) -> None:
        self.home = home
        self.output = output
        self.is_python = not home.entry.command
        """A Python player's messages have a pipe to themselves, so nothing on it is stray."""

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

    def dismiss(self) -> None:
        """Tell the player that the game is over."""
        if self.is_python:
            self.signal("SIGUSR2")
        self.send({"type": "over"})
        self.hang_up()

    def explained(self, fault: Fault) -> Fault:
        """The fault as its author should read it."""
        if fault.kind == "memory":
            fault = out_of_memory(self.home.terms.memory, fault.traceback)
        return Fault(fault.kind, self.home.tidied(fault.message), self.home.tidied(fault.traceback))

    def _next_message(self, timeout: float) -> Message | None:
        deadline = time.perf_counter() + timeout
        while (line := self._next_line(max(0.0, deadline - time.perf_counter()))) is not None:
            if (message := wire.decode(line)) is not None:
                return message
            if not self.is_python:
                self.output.add(line + b"\n")
            elif line:
                raise broke_protocol(f"it sent garbage, {wire.excerpt(line)}")
            if time.perf_counter() > deadline + 0.001:  # a flood of stray lines
                break
        return None

    def _death(self, status: int | None) -> PlayerFailed:
        """Why the process ended, from its exit status and its last words."""
        if status is None:
            return broke_protocol("it closed its pipe to the referee")
        last_words = self.output.text()[-4000:]
        # Python reports its own MemoryError; only a C library would abort over one.
        suspect = status == -signal.SIGABRT if self.is_python else status != 0
        if suspect and _OUT_OF_MEMORY.search(last_words):
            return PlayerFailed(out_of_memory(self.home.terms.memory, last_words))
        if status >= 0:
            return PlayerFailed(Fault("exit", f"exited with status {status}", last_words))
        names = {
            int(known): f"{known.name} ({signal.strsignal(known)})" for known in signal.Signals
        }
        cause = names.get(-status, f"signal {-status}")
        return PlayerFailed(Fault("crash", f"was killed by {cause}", last_words))


SetUp = Callable[[Peer], float]
"""Follows a peer through its set-up, and returns the seconds that it took."""


class Launcher(Protocol):
    """Starts one entry's process for game after game."""

    def launch(self, follow: SetUp) -> tuple[Peer, float]:
        """A process that awaits its "hello", and the seconds of set-up that it has inherited."""

    def close(self) -> None: ...
