"""Keeping one warm template for an entry, and forking a process from it for each game.

referee -> warden -> template -> the game's process -> whatever the player starts
"""

import ctypes
import os
import socket
import subprocess
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Fault
from scrabble_ref.isolation import access
from scrabble_ref.isolation.home import Home, Terms
from scrabble_ref.isolation.linux import procfs
from scrabble_ref.isolation.linux.forked import ForkedPeer
from scrabble_ref.isolation.linux.meter import Meter
from scrabble_ref.isolation.linux.pipes import Inlet, Wiring
from scrabble_ref.isolation.output import Output
from scrabble_ref.isolation.peer import Peer, SetUp
from scrabble_ref.plugin.faults import PlayerFailed
from scrabble_ref.plugin.parcel import Parcel

_ADDR_NO_RANDOMIZE = 0x40000
_PATIENCE = 30.0
"""Real seconds to wait for a step that takes milliseconds on a healthy machine."""


@contextmanager
def _fixed_addresses() -> Iterator[None]:
    """Processes that this thread starts get the same memory layout every time, if Linux allows.

    An unlucky random layout slows a template by a few percent, and all its games inherit that.
    """
    personality = ctypes.CDLL(None).personality
    before = personality(-1)
    personality(before | _ADDR_NO_RANDOMIZE)
    try:
        yield
    finally:
        personality(before)


class Template:
    """With `cold`, it sets nothing up, and each game's process starts a program afresh."""

    def __init__(self, home: Home, cold: bool) -> None:
        self.broken = False
        self._home = home
        self._cold = cold
        self._control, theirs = socket.socketpair()
        printed, printing = os.pipe()
        self._wiring = Wiring(self._control.fileno(), printed)
        try:
            home.write_orders(
                control=theirs.fileno(),
                readable=home.readable(),
                command=home.fresh_command() if cold else None,
            )
            with _fixed_addresses():
                self._warden = subprocess.Popen(
                    home.boot_command("warden"),
                    stdin=subprocess.PIPE,
                    stdout=printing,
                    stderr=printing,
                    pass_fds=[theirs.fileno()],
                    cwd=home.scratch,
                    env=access.environment(home.scratch),
                    start_new_session=True,  # Ctrl-C is for the referee alone
                )
        except OSError as error:
            _release(home, self._control, self._wiring)
            raise ScrabbleError(f"Cannot start a process for {home.entry.name}: {error}.") from None
        finally:
            theirs.close()
            os.close(printing)
        self.close = weakref.finalize(
            self, _dismiss, os.getpid(), self._warden, home, self._control, self._wiring
        )

    def start(self) -> Peer:
        """Wait until the template is confined. No code of the entry's has run yet."""
        started = self._wiring.news("started", "protocol", _PATIENCE)
        children = procfs.descendants(self._warden.pid)
        if started is None or len(children) != 1:
            self._wiring.collect_output()
            cause = self._wiring.output.text().strip().rpartition("\n")[2] or "no cause given"
            raise ScrabbleError(f"A process for {self._home.entry.name} did not start: {cause}")
        [self._pid] = children
        self._descriptors = procfs.descriptors(self._pid)
        meter = Meter(self._warden.pid, dormant=[self._warden.pid])
        pipes = (self._wiring.control, self._control.fileno())
        peer = ForkedPeer(self._home, self._wiring, pipes, meter, self._pid, lambda _: None)
        if not self._cold:  # read with a game's byte, this would make the template drop its pipes
            peer.send({"type": "continue"})
        return peer

    def is_forkable(self) -> bool:
        """Forks would lose set-up's threads, children and scratch files, and share open files."""
        alone = procfs.descendants(self._warden.pid) == [self._pid]
        one_thread = len(procfs.threads_and_reaped(self._pid)[0]) == 1
        nothing_open = procfs.descriptors(self._pid) <= self._descriptors
        return alone and one_thread and nothing_open and self._home.scratch_is_untouched()

    def fork(self) -> Peer:
        requests, their_requests = os.pipe()
        their_answers, answers = os.pipe()
        with suppress(OSError):
            socket.send_fds(self._control, [b"!"], [their_answers, their_requests])
        os.close(their_requests)
        os.close(their_answers)
        pid = self._wiring.news("forked", "pid", _PATIENCE)
        if pid is None or pid not in procfs.children(self._pid, [self._pid]):
            os.close(requests)
            os.close(answers)
            raise PlayerFailed(Fault("crash", "its process could not be started again"))
        meter = Meter(self._warden.pid, dormant=[self._warden.pid, self._pid])
        pipes = (Inlet(requests), answers)
        return ForkedPeer(self._home, self._wiring, pipes, meter, pid, self._end_game)

    def _end_game(self, peer: ForkedPeer) -> None:
        procfs.kill(self._players())
        if not peer.exit_reported:
            self.broken = self._wiring.news("exited", "status", _PATIENCE) is None
        deadline = time.monotonic() + 1
        while not self.broken and (survivors := self._players()):
            procfs.kill(survivors)
            time.sleep(0.001)  # they are not our children, so there is nothing to wait on
            self.broken = time.monotonic() > deadline
        self.broken |= procfs.descendants(self._warden.pid) != [self._pid]
        os.close(peer.requests.descriptor)
        peer.hang_up()
        self._wiring.collect_output()
        self._wiring.output = Output()
        if self.broken:
            self.close()
        else:
            self._home.reset_scratch()

    def _players(self) -> list[int]:
        return [pid for pid in procfs.descendants(self._warden.pid) if pid != self._pid]


def _dismiss(
    owner: int, warden: subprocess.Popen[bytes], home: Home, control: socket.socket, wiring: Wiring
) -> None:
    if os.getpid() == owner:  # a fork of the caller's program runs finalizers too
        procfs.kill(procfs.descendants(warden.pid))
        warden.communicate(b"!")  # it kills what is left, and exits
        wiring.collect_output()
        _release(home, control, wiring)


def _release(home: Home, control: socket.socket, wiring: Wiring) -> None:
    control.close()
    os.close(wiring.printed.descriptor)
    home.remove()


class TemplateLauncher:
    def __init__(self, parcel: Parcel, terms: Terms) -> None:
        self._parcel = parcel
        self._terms = terms
        self._cold = bool(parcel.entry.command)
        self._template: Template | None = None
        self._setup_time = 0.0
        self._failure: Fault | None = None

    def launch(self, follow: SetUp) -> tuple[Peer, float]:
        if self._failure is not None:  # a hang at import should cost its half minute only once
            raise PlayerFailed(self._failure)
        try:
            if self._template is not None and not self._template.broken:
                with suppress(PlayerFailed):  # it died while idle, which is not this game's fault
                    return self._template.fork(), self._setup_time
            self.close()
            self._template = self._warm_up(follow)
            return self._template.fork(), self._setup_time
        except BaseException:
            self.close()
            raise

    def _warm_up(self, follow: SetUp) -> Template:
        self._template = template = Template(Home(self._parcel, self._terms), self._cold)
        peer = template.start()
        self._setup_time = 0.0
        if self._cold:
            return template
        try:
            self._setup_time = follow(peer)
        except PlayerFailed as failure:
            self._failure = failure.fault
            raise
        if template.is_forkable():
            return template
        template.close()
        self._cold = True
        return self._warm_up(follow)

    def close(self) -> None:
        if self._template is not None:
            self._template.close()
            self._template = None
