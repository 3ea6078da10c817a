"""The referee's handle on an entry's fork server, whose own code is in child/fork_server.py.

    referee -> supervisor -> fork server -> the game's process -> whatever the player starts

A Python player is imported and set up once, in the fork server, so a game costs only a fork and
every game starts from the same state. If set-up leaves something that a fork would lose, or the
entry is a command, the server is *cold*: it sets nothing up, and each fork runs the whole program.

The server reports on a control socket. It and its games print to one pipe.
"""

import ctypes
import fcntl
import os
import select
import signal
import socket
import subprocess
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from scrabble_ref.core.faults import PlayerFailed
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Fault
from scrabble_ref.isolation import access, host, protocol
from scrabble_ref.isolation.linux import procfs
from scrabble_ref.isolation.process import Output, Timer
from scrabble_ref.isolation.workspace import Workspace

CHUNK = 2**16
WHEREABOUTS = signal.SIGPWR
"""It makes a Python player print its calls and end, with no core dump. Nothing else sends it."""
_PRINT_BUFFER = 2**18
_ADDR_NO_RANDOMIZE = 0x40000
_STEP_TIMEOUT = 30.0
"""Real seconds to wait for a step that takes milliseconds on a healthy machine."""


class NotStarted(ScrabbleError):
    """A fork server failed before any code of the entry's ran, so the machine is the cause."""


class PipeReader:
    """The read end of a pipe, which never blocks."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.lines = protocol.Lines()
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


def poll_for(*readers: PipeReader) -> "select.poll":
    poll = select.poll()
    for reader in readers:
        poll.register(reader.descriptor, select.POLLIN)
    return poll


class ForkServer:
    def __init__(self, workspace: Workspace, cold: bool, now: Timer) -> None:
        self.workspace = workspace
        self.now = now
        self.broken = False
        self.output = Output()
        """What has been printed since the last game ended."""
        self._cold = cold
        self._socket, theirs = socket.socketpair()
        printed, printing = os.pipe()
        self.control, self.printed = PipeReader(self._socket.fileno()), PipeReader(printed)
        with suppress(OSError):
            fcntl.fcntl(printed, fcntl.F_SETPIPE_SZ, _PRINT_BUFFER)
        try:
            self.supervisor = self._spawn(theirs.fileno(), printing)
        except OSError as error:
            _release(self._socket, printed, workspace)
            raise ScrabbleError(
                f"Cannot start a process for {workspace.entry.name}: {host.explained(error)}"
            ) from None
        finally:
            theirs.close()
            os.close(printing)
        self._shut_down = weakref.finalize(
            self, _shut_down, os.getpid(), self.supervisor, self._socket, printed, workspace
        )

    def _spawn(self, control: int, printing: int) -> subprocess.Popen[bytes]:
        workspace, support = self.workspace, host.landlock_support()
        readable, listable = access.grants(workspace.entry, workspace.folder)
        workspace.write_settings(
            control=control,
            readable=readable,
            listable=listable,
            whereabouts=WHEREABOUTS,
            moves_by_copying=support.denies_moves and not support.listens,
            command=workspace.cold_command() if self._cold else None,
        )
        with _fixed_addresses():
            return subprocess.Popen(
                workspace.boot_command("supervisor"),
                stdin=subprocess.PIPE,
                stdout=printing,
                stderr=printing,
                pass_fds=[control],
                cwd=workspace.scratch,
                env=access.environment(workspace.scratch, workspace.config.cores or 1),
                start_new_session=True,  # Ctrl-C is for the referee alone
            )

    def await_start(self) -> None:
        """Wait until the fork server is confined. No code of the entry's has run yet."""
        started = self.expect("started")
        children = procfs.descendants(self.supervisor.pid)
        if started is None or len(children) != 1:
            self.collect_output()
            cause = self.output.text().strip().rpartition("\n")[2] or (
                "it was killed, or never ran. The machine may be short of memory, or too busy."
            )
            raise NotStarted(f"A process for {self.workspace.entry.name} did not start: {cause}")
        [self.pid] = children
        self._descriptors = procfs.descriptors(self.pid)

    def is_forkable(self) -> bool:
        """Forks would lose set-up's threads, children and scratch files, and share open files."""
        alone = procfs.descendants(self.supervisor.pid) == [self.pid]
        one_thread = len(procfs.threads_and_reaped(self.pid)[0]) == 1
        nothing_open = procfs.descriptors(self.pid) <= self._descriptors
        return alone and one_thread and nothing_open and self.workspace.scratch_is_untouched()

    def fork(self) -> tuple[int, PipeReader, int]:
        """Start a game's process. Return its id, and its pipes for requests and for answers."""
        # Play is bound to one core. Until they are ready, the players may start side by side.
        # A cold server stays bound, so that every thread and process of its program is too.
        if not self._cold:
            self.unbind(self.pid)
        requests, their_requests = os.pipe()
        their_answers, answers = os.pipe()
        with suppress(OSError):
            socket.send_fds(self._socket, [b"!"], [their_answers, their_requests])
        os.close(their_requests)
        os.close(their_answers)
        pid = self.expect("forked")
        if pid is None or pid not in procfs.children(self.pid, [self.pid]):
            os.close(requests)
            os.close(answers)
            raise PlayerFailed(Fault("crash", "its process could not be started again"))
        with suppress(OSError):
            self._socket.send(b"!")
        return pid, PipeReader(requests), answers

    def unbind(self, pid: int) -> None:
        """Let it use any core, unless the players have been given theirs."""
        if self.workspace.config.cores is None:
            procfs.use_cores_of(os.getpid(), pid)

    def expect(self, kind: str, timeout: float = _STEP_TIMEOUT) -> int | None:
        """The number in the next control message, or None if it is not the one expected."""
        control, deadline = self.control, self.now() + timeout
        with suppress(PlayerFailed):
            while not control.at_end and (left := deadline - self.now()) > 0:
                if not control.lines.whole:
                    poll_for(control).poll(left * 1000)
                    control.fill()
                elif message := protocol.decode(control.lines.whole.popleft()):
                    return number_in(message) if message["type"] == kind else None
        return None

    def collect_output(self) -> None:
        for _ in range(_PRINT_BUFFER // CHUNK + 1):
            if not (data := self.printed.read()):
                break
            self.output.add(data)

    def players(self) -> list[int]:
        """The processes of the present game."""
        return [pid for pid in procfs.descendants(self.supervisor.pid) if pid != self.pid]

    def is_supervised(self) -> bool:
        """If the supervisor has been killed, do its job and kill what was below it."""
        if self.supervisor.poll() is None:
            return True
        if not self.broken:
            self.broken = True
            procfs.kill([*procfs.descendants(self.pid), self.pid])
        return False

    def clear(self, exit_reported: bool) -> None:
        """Kill all that a game started. A server that cannot be cleared is not used again.

        A process may fork between being listed and being killed, so the killing is repeated
        until none is left.
        """
        procfs.kill(self.players())
        if self.is_supervised() and not exit_reported:
            self.broken = self.expect("exited") is None
        deadline = self.now() + 1
        while not self.broken and (left := procfs.descendants(self.supervisor.pid)) != [self.pid]:
            procfs.kill(self.players())
            time.sleep(0.001)  # they are not our children, so there is nothing to wait on
            self.broken = not left or self.now() > deadline
        self.collect_output()
        self.output = Output()
        if not self.broken:
            self.workspace.reset_scratch()
            self.broken = self.workspace.broken
        if self.broken:
            self.close()

    def close(self) -> None:
        if self._shut_down.alive:
            self.collect_output()
            self._shut_down()


def number_in(report: protocol.Message) -> int | None:
    """The entry's set-up can write to the control socket too, so nothing on it is trusted."""
    return number if type(number := report.get("number")) is int else None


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


def _shut_down(
    owner: int,
    supervisor: subprocess.Popen[bytes],
    control: socket.socket,
    printed: int,
    workspace: Workspace,
) -> None:
    if os.getpid() == owner:  # a fork of the caller's program runs finalizers too
        procfs.kill(procfs.descendants(supervisor.pid))
        supervisor.communicate(b"!")  # it kills what is left, and exits
        _release(control, printed, workspace)


def _release(control: socket.socket, printed: int, workspace: Workspace) -> None:
    control.close()
    os.close(printed)
    workspace.remove()
