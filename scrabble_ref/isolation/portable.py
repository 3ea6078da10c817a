"""The fallback for machines without Linux's fork and clocks: a new process for each game.

It uses nothing but `subprocess`, threads and psutil, and measures real time. Windows cannot poll
a pipe, so each of the three standard streams has a thread that blocks on it. Queues join those
threads to the one that calls `listen` and `send`. A fourth thread measures the player's memory and
processes, which can take milliseconds, so that no board waits for that.
"""

import os
import queue
import shutil
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO

import psutil

from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation import access, host
from scrabble_ref.isolation.process import Output, PlayerProcess, SetUpWatch, Timer
from scrabble_ref.isolation.process_tree import CREATION_FLAGS, ProcessTree
from scrabble_ref.isolation.protocol import Lines, Message, broke_protocol, encode
from scrabble_ref.isolation.workspace import CannotStart, Config, Workspace

_INSPECTION_INTERVAL = 0.02
_BACKLOG = 64
_FINAL_OUTPUT_WAIT = 0.5
"""Seconds to wait for what a process wrote before it ended."""

_processes: "weakref.WeakSet[PortableProcess]" = weakref.WeakSet()
_workspaces: "weakref.WeakSet[Workspace]" = weakref.WeakSet()
_making = threading.Lock()
"""Held while a process or a file is made, so that `abandon_all` misses none."""


class PortableProcess(PlayerProcess):
    def __init__(self, workspace: Workspace, now: Timer) -> None:
        super().__init__(workspace, Output())
        try:
            self._process = subprocess.Popen(
                _command(workspace),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=workspace.directory,
                env=access.environment(workspace.scratch),
                start_new_session=True,
                creationflags=CREATION_FLAGS,
            )
        except (OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno in host.SHORTAGES:
                raise ScrabbleError(f"Cannot start a process: {host.explained(error)}") from None
            problem = workspace.with_advice(f"its program cannot be started ({error})")
            raise CannotStart(workspace.entry.name, problem) from None
        try:
            self._tree = ProcessTree(self._process.pid)
        except (OSError, psutil.Error) as error:
            with self._process:
                self._process.kill()
            raise ScrabbleError(
                f"This machine does not let the referee follow a player's processes: {error}. "
                "Use --isolation thread."
            ) from None
        self._usage = (0, 0)
        """The most processes and bytes of memory seen. Only the inspecting thread sets it."""
        self._lines = Lines()
        self._incoming: queue.Queue[bytes] = queue.Queue(_BACKLOG)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._ended = threading.Event()
        self._killing = threading.Lock()
        self._now = now
        self._lap = now()
        self._printer = _start(_pump, self._process.stderr, self.output.add)
        _start(_pump, self._process.stdout, self._received)
        _start(self._write, self._process.stdin)
        self._inspector = _start(self._inspect)

    def listen(self, timeout: float) -> tuple[Message | None, float]:
        message = self._next_message(timeout)
        last, self._lap = self._lap, self._now()
        processes, memory = self._usage
        self._enforce_limits(processes, memory > self.workspace.config.memory)
        return message, self._lap - last

    def resume(self) -> float:
        self._lap = self._now()
        return 0.0

    def send(self, message: Message) -> None:
        if self._outgoing.qsize() > _BACKLOG:
            raise broke_protocol("it does not read the referee's answers")
        self._outgoing.put(encode(message))

    def dismiss(self) -> None:
        # Note its children now: once it has exited, nothing leads from it to them.
        self._tree.members()
        super().dismiss()

    def hang_up(self) -> None:
        self._outgoing.put(b"")  # the sentinel on which the writing thread closes the pipe

    def signal(self, name: str) -> None:
        if hasattr(signal, name):
            self._process.send_signal(signal.Signals[name])

    def kill(self) -> None:
        with self._killing:  # once only: afterwards its ids may be another process's
            if not self._ended.is_set():
                self._ended.set()
                self._inspector.join()
                self._tree.kill()

    def end(self) -> None:
        self.kill()
        self._process.wait()
        self.hang_up()
        self._printer.join(1)
        # The reading thread may have seen `_ended` unset, and be blocked on a full queue that
        # nobody will read again. One free place lets it go on, and it queues nothing more.
        with suppress(queue.Empty):
            self._incoming.get_nowait()
        with _making:
            self.workspace.reset_scratch()

    def _inspect(self) -> None:
        pause = _INSPECTION_INTERVAL
        while not self._ended.wait(pause):
            started = time.thread_time()
            members, memory = self._tree.members(), 0
            for process in members:
                with suppress(psutil.Error, OSError):
                    memory += process.memory_info().rss
            self._usage = max(self._usage[0], len(members)), max(self._usage[1], memory)
            # This thread competes with the referee's others, so it rests nine tenths of the time.
            pause = max(_INSPECTION_INTERVAL, 9 * (time.thread_time() - started))

    def _next_line(self, timeout: float) -> bytes | None:
        if not self._lines.whole:
            # Its children may hold the pipe open after it has exited, so ask the system too.
            gone = self._process.poll() is not None
            try:
                data = self._incoming.get(timeout=_FINAL_OUTPUT_WAIT if gone else timeout)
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
        if not self._ended.is_set():
            self._incoming.put(data)

    def _write(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            for data in iter(self._outgoing.get, b""):
                stream.write(data)


def _command(workspace: Workspace) -> list[str]:
    """With the program's full path: Windows would look for ./NAME in the referee's own folder."""
    program, *arguments = workspace.cold_command()
    path = str(workspace.directory / program) if os.path.dirname(program) else program
    return [shutil.which(path) or path, *arguments]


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


class PortableLauncher:
    def __init__(self, snapshot: Snapshot, config: Config) -> None:
        self._snapshot = snapshot
        self._config = config
        self._workspace: Workspace | None = None

    def launch(self, watch: SetUpWatch) -> tuple[PlayerProcess, float]:
        with _making:
            if self._workspace is None or self._workspace.broken:
                self.close()
                workspace = Workspace(self._snapshot, self._config)
                _workspaces.add(workspace)
                workspace.write_settings()
                self._workspace = workspace
            process = PortableProcess(self._workspace, watch.now)
            _processes.add(process)
        return process, 0.0

    def close(self) -> None:
        if self._workspace is not None:
            self._workspace.remove()


def abandon_all() -> None:
    """Kill every player and remove its folder, just before this process exits in mid-game.

    Any thread may call it. On Linux each player's supervisor does this instead.
    """
    _making.acquire()  # never released, so that other threads make nothing more
    for process in _processes:
        process.kill()
    for workspace in _workspaces:
        workspace.remove()
