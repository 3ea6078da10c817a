"""The fallback for machines without Linux's fork and clocks: a fresh process for each game.

It uses nothing but `subprocess`, threads and psutil, and measures real time.
"""

import os
import queue
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO

import psutil

from scrabble_ref.isolation import access, wire
from scrabble_ref.isolation.home import Home, Terms
from scrabble_ref.isolation.limits import MOST_PROCESSES, TOO_MANY_PROCESSES, out_of_memory
from scrabble_ref.isolation.lines import Lines
from scrabble_ref.isolation.output import Output
from scrabble_ref.isolation.peer import Peer, SetUp
from scrabble_ref.isolation.wire import Message, broke_protocol
from scrabble_ref.plugin.faults import PlayerFailed
from scrabble_ref.plugin.loader import LoadError
from scrabble_ref.plugin.parcel import Parcel

_INSPECTION_INTERVAL = 0.02
_BACKLOG = 64
_LAST_WORDS = 0.5
"""Seconds to wait for what a process wrote before it ended."""


class FreshPeer(Peer):
    def __init__(self, home: Home) -> None:
        super().__init__(home, Output())
        try:
            self._process = subprocess.Popen(
                home.fresh_command(),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=home.directory,
                env=access.environment(home.scratch),
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise LoadError(f"{home.entry.name} cannot be started: {error}.") from None
        self._family = {psutil.Process(self._process.pid)}
        self._lines = Lines()
        self._incoming: queue.Queue[bytes] = queue.Queue(_BACKLOG)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._ended = False
        self._lap = self._inspected = time.perf_counter()
        self._printer = _start(_pump, self._process.stderr, self.output.add)
        _start(_pump, self._process.stdout, self._received)
        _start(self._write, self._process.stdin)

    def listen(self, timeout: float) -> tuple[Message | None, float]:
        message = self._next_message(timeout)
        last, self._lap = self._lap, time.perf_counter()
        if self._lap > self._inspected + _INSPECTION_INTERVAL:
            self._inspected = self._lap
            self._enforce_limits()
        return message, self._lap - last

    def resume(self) -> float:
        self._lap = time.perf_counter()
        return 0.0

    def send(self, message: Message) -> None:
        if self._outgoing.qsize() > _BACKLOG:
            raise broke_protocol("it does not read the referee's answers")
        self._outgoing.put(wire.encode(message))

    def dismiss(self) -> None:
        self._living()  # once it has exited, its children can no longer be found
        super().dismiss()

    def hang_up(self) -> None:
        self._outgoing.put(b"")

    def signal(self, name: str) -> None:
        if hasattr(signal, name):
            self._process.send_signal(signal.Signals[name])

    def end(self) -> None:
        self._ended = True
        for process in self._living():
            with suppress(psutil.Error):
                process.kill()
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)  # orphans that were never seen
        self._process.wait()
        self.hang_up()
        self._printer.join(1)
        with suppress(queue.Empty):
            self._incoming.get_nowait()  # frees the reader, should it be waiting for room
        self.home.reset_scratch()

    def _living(self) -> set[psutil.Process]:
        """Descendants are remembered, so that those that are orphaned later are still known."""
        self._family = {process for process in self._family if process.is_running()}
        for process in list(self._family):
            with suppress(psutil.Error):
                self._family.update(process.children(recursive=True))
        return self._family

    def _enforce_limits(self) -> None:
        used = 0
        for process in self._living():
            with suppress(psutil.Error):
                used += process.memory_info().rss
        if len(self._family) > MOST_PROCESSES:
            raise PlayerFailed(TOO_MANY_PROCESSES)
        if used > self.home.terms.memory:
            raise PlayerFailed(out_of_memory(self.home.terms.memory))

    def _next_line(self, timeout: float) -> bytes | None:
        if not self._lines.whole:
            # The pipe alone does not tell, as a process's children may hold it open.
            gone = self._process.poll() is not None
            try:
                data = self._incoming.get(timeout=_LAST_WORDS if gone else timeout)
            except queue.Empty:
                if not gone:
                    return None
                data = b""
            if not data:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(2)
                self._printer.join(1)
                raise self._death(self._process.returncode)
            self._lines.feed(data)
        return self._lines.whole.popleft() if self._lines.whole else None

    def _received(self, data: bytes) -> None:
        if not self._ended:
            self._incoming.put(data)

    def _write(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            for data in iter(self._outgoing.get, b""):
                stream.write(data)


def _pump(stream: IO[bytes], deliver: Callable[[bytes], None]) -> None:
    """Deliver all that comes, and then `b""`."""
    with stream:
        while data := stream.read(2**16):
            deliver(data)
    deliver(b"")


def _start(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


class FreshLauncher:
    def __init__(self, parcel: Parcel, terms: Terms) -> None:
        self._home = Home(parcel, terms)
        self._remove = weakref.finalize(self, self._home.remove)
        self._home.write_orders()

    def launch(self, follow: SetUp) -> tuple[Peer, float]:
        return FreshPeer(self._home), 0.0

    def close(self) -> None:
        self._remove()
