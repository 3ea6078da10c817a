"""Keeping one warm fork server for an entry, and forking a process from it for each game.

    referee -> supervisor -> fork server -> the game's process -> whatever the player starts

A Python player is imported and set up once, in the fork server, so a game costs only a fork and
every game starts from the same state. If set-up leaves something that a fork would lose, or the
entry is a command, the server is *cold*: it sets nothing up, and each fork runs the whole program.
"""

import ctypes
import os
import socket
import subprocess
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from scrabble_ref.core.faults import PlayerFailed
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Fault
from scrabble_ref.isolation import access, host
from scrabble_ref.isolation.linux import procfs
from scrabble_ref.isolation.linux.meter import Meter
from scrabble_ref.isolation.linux.process import ForkedProcess, PipeReader, ServerPipes
from scrabble_ref.isolation.linux.watchdog import Watchdog
from scrabble_ref.isolation.process import (
    ATTEMPTS,
    Output,
    PlayerProcess,
    SetUpWatch,
    Timer,
)
from scrabble_ref.isolation.workspace import Config, Workspace

_ADDR_NO_RANDOMIZE = 0x40000
_STEP_TIMEOUT = 30.0
"""Real seconds to wait for a step that takes milliseconds on a healthy machine."""


@contextmanager
def _fixed_addresses() -> Iterator[None]:
    """Processes that this thread starts get the same memory layout every time, if Linux allows.

    An unlucky random layout slows a fork server by a few percent, and all its games inherit that.
    """
    personality = ctypes.CDLL(None).personality
    before = personality(-1)
    personality(before | _ADDR_NO_RANDOMIZE)
    try:
        yield
    finally:
        personality(before)


class _NotStarted(ScrabbleError):
    """A fork server failed before any code of the entry's ran, so the machine is the cause."""


class ForkServer:
    """The referee's handle on a fork server, whose own code is in child/fork_server.py."""

    def __init__(self, workspace: Workspace, cold: bool, now: Timer) -> None:
        self.broken = False
        self._workspace = workspace
        self._cold = cold
        support = host.landlock_support()
        ours, theirs = socket.socketpair()
        printed, printing = os.pipe()
        self._shared = ServerPipes(ours, printed, now)
        try:
            readable, listable = workspace.grants()
            workspace.write_settings(
                control=theirs.fileno(),
                readable=readable,
                listable=listable,
                moves_by_copying=support.denies_moves and not support.listens,
                command=workspace.cold_command() if cold else None,
            )
            with _fixed_addresses():
                self._supervisor = subprocess.Popen(
                    workspace.boot_command("supervisor"),
                    stdin=subprocess.PIPE,
                    stdout=printing,
                    stderr=printing,
                    pass_fds=[theirs.fileno()],
                    cwd=workspace.scratch,
                    env=access.environment(workspace.scratch),
                    start_new_session=True,  # Ctrl-C is for the referee alone
                )
        except OSError as error:
            self._shared.close()
            workspace.remove()
            raise ScrabbleError(
                f"Cannot start a process for {workspace.entry.name}: {host.explained(error)}"
            ) from None
        finally:
            theirs.close()
            os.close(printing)
        self.close = weakref.finalize(
            self, _shut_down, os.getpid(), self._supervisor, workspace, self._shared
        )

    def start(self) -> PlayerProcess:
        """Wait until the fork server is confined. No code of the entry's has run yet."""
        started = self._shared.expect("started", "protocol", _STEP_TIMEOUT)
        children = procfs.descendants(self._supervisor.pid)
        if started is None or len(children) != 1:
            self._shared.collect_output()
            cause = self._shared.output.text().strip().rpartition("\n")[2] or (
                "it was killed, or never ran. The machine may be short of memory, or too busy."
            )
            raise _NotStarted(f"A process for {self._workspace.entry.name} did not start: {cause}")
        [self._pid] = children
        self._descriptors = procfs.descriptors(self._pid)
        meter = Meter(self._supervisor.pid, [self._supervisor.pid], self._shared.now)
        pipes = (self._shared.control, self._shared.socket.fileno())
        process = ForkedProcess(
            self._workspace,
            self._shared,
            pipes,
            meter,
            self._pid,
            self._is_supervised,
            lambda _: None,
        )
        # A warm server waits for this before its set-up. A cold one does not, and would take the
        # message for a request to fork that came without pipes, on which it exits.
        if not self._cold:
            process.send({"type": "continue"})
        return process

    def is_forkable(self) -> bool:
        """Forks would lose set-up's threads, children and scratch files, and share open files."""
        alone = procfs.descendants(self._supervisor.pid) == [self._pid]
        one_thread = len(procfs.threads_and_reaped(self._pid)[0]) == 1
        nothing_open = procfs.descriptors(self._pid) <= self._descriptors
        return alone and one_thread and nothing_open and self._workspace.scratch_is_untouched()

    def fork(self) -> PlayerProcess:
        # Play is bound to one core, but forking is not timed, so the servers may fork side by side.
        # A cold server stays bound, because its fork starts the player's program without waiting.
        if not self._cold:
            procfs.use_cores_of(os.getpid(), self._pid)
        requests, their_requests = os.pipe()
        their_answers, answers = os.pipe()
        with suppress(OSError):
            socket.send_fds(self._shared.socket, [b"!"], [their_answers, their_requests])
        os.close(their_requests)
        os.close(their_answers)
        pid = self._shared.expect("forked", "pid", _STEP_TIMEOUT)
        if pid is None or pid not in procfs.children(self._pid, [self._pid]):
            os.close(requests)
            os.close(answers)
            raise PlayerFailed(Fault("crash", "its process could not be started again"))
        procfs.use_cores_of(0, pid)
        idle = [self._supervisor.pid, self._pid]
        meter = Meter(self._supervisor.pid, idle, self._shared.now, player=pid)
        pipes = (PipeReader(requests), answers)
        process = ForkedProcess(
            self._workspace, self._shared, pipes, meter, pid, self._is_supervised, self._end_game
        )
        self._watchdog = Watchdog(process, self._supervisor.pid, self._pid)
        return process

    def _is_supervised(self) -> bool:
        """If the supervisor has been killed, do its job and kill what was below it."""
        if self._supervisor.poll() is None:
            return True
        if not self.broken:
            self.broken = True
            procfs.kill([*procfs.descendants(self._pid), self._pid])
        return False

    def _end_game(self, process: ForkedProcess) -> None:
        """Kill all that the game started. A server that cannot be cleared is not used again.

        A process may fork between being listed and being killed, so the killing is repeated
        until none is left.
        """
        self._kill_players(procfs.descendants(self._supervisor.pid))
        self._watchdog.stop()
        if self._is_supervised() and not process.exit_reported:
            self.broken = self._shared.expect("exited", "status", _STEP_TIMEOUT) is None
        deadline = self._shared.now() + 1
        while not self.broken and (left := procfs.descendants(self._supervisor.pid)) != [self._pid]:
            self._kill_players(left)
            time.sleep(0.001)  # they are not our children, so there is nothing to wait on
            self.broken = not left or self._shared.now() > deadline
        os.close(process.requests.descriptor)
        process.hang_up()
        self._shared.collect_output()
        self._shared.output = Output()
        if not self.broken:
            self._workspace.reset_scratch()
            self.broken = self._workspace.broken
        if self.broken:
            self.close()

    def _kill_players(self, pids: list[int]) -> None:
        procfs.kill([pid for pid in pids if pid != self._pid])


def _shut_down(
    owner: int, supervisor: subprocess.Popen[bytes], workspace: Workspace, shared: ServerPipes
) -> None:
    if os.getpid() == owner:  # a fork of the caller's program runs finalizers too
        procfs.kill(procfs.descendants(supervisor.pid))
        supervisor.communicate(b"!")  # it kills what is left, and exits
        shared.collect_output()
        shared.close()
        workspace.remove()


class ForkLauncher:
    def __init__(self, snapshot: Snapshot, config: Config) -> None:
        self._snapshot = snapshot
        self._config = config
        self._cold = bool(snapshot.command)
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
                    return self._server.fork(), self._setup_time
            for _ in range(ATTEMPTS - 1):
                self.close()
                with suppress(_NotStarted):
                    server = self._warm_up(watch)
                    with suppress(PlayerFailed):
                        return server.fork(), self._setup_time
            self.close()
            return self._warm_up(watch).fork(), self._setup_time
        except BaseException:
            self.close()
            raise

    def _warm_up(self, watch: SetUpWatch) -> ForkServer:
        workspace = Workspace(self._snapshot, self._config)
        self._server = server = ForkServer(workspace, self._cold, watch.now)
        process = server.start()
        self._setup_time = 0.0
        if self._cold:
            return server
        try:
            self._setup_time = watch(process)
        except PlayerFailed as failure:
            if failure.fault.cause != "killed":
                self._failures.append(failure.fault)
            raise
        self._failures.clear()
        if server.is_forkable():
            return server
        server.close()
        self._cold = True
        return self._warm_up(watch)

    def close(self) -> None:
        if self._server is not None:
            self._server.close()
            self._server = None
