"""The process above each entry's fork server. It runs none of the entry's code.

Its standard input is a pipe from the referee. When that closes, for whatever reason, it kills
everything below it and removes the entry's folder. As a subreaper it inherits every orphan,
so neither `setsid` nor a double fork gets a process out of its reach.

Meanwhile it answers the calls that the players' seccomp filter refers to it.

It lives as long as its entry is kept warm, so it imports next to nothing, to stay small.
"""

import ctypes
import os
import select
import signal
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from scrabble_ref.entries.folders import remove
from scrabble_ref.isolation.child import referrals, sandbox
from scrabble_ref.isolation.linux import procfs
from scrabble_ref.isolation.streams import end_input

_PR_SET_CHILD_SUBREAPER = 36
_REFEREE = 0


def start_fork_server(settings: dict[str, Any]) -> socket.socket:
    """Return in the fork server, with the socket on which to hand over its filter's listener."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    # The supervisor too, so that a call that it makes for a player can do no more than the player.
    sandbox.drop_privileges(settings)
    receiving, sending = socket.socketpair()
    server = os.fork()
    if server:
        sending.close()
        _supervise(server, receiving, settings)
    receiving.close()
    os.setpgid(0, 0)  # a signal that a player sends to its own group must miss the supervisor
    end_input()
    return sending


def report(control: int, kind: str, number: int) -> None:
    """Write to the control socket, on a line of its own even if another was left unfinished."""
    os.write(control, f'\n{{"type":"{kind}","number":{number}}}\n'.encode())


def _supervise(server: int, handover: socket.socket, settings: dict[str, Any]) -> NoReturn:
    def reap(*_: object) -> None:
        with suppress(OSError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == server:
                    report(settings["control"], "exited", os.waitstatus_to_exitcode(ended[1]))

    try:
        signal.signal(signal.SIGCHLD, reap)
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.default_int_handler)
        reap()  # the server may have died before the handler was in place
        _answer_until_dismissed(server, handover, settings["scratch"])
    finally:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        # A process may fork between being listed and being killed. Its child is then ours, so
        # repeat until `wait` finds that there are no children left.
        with suppress(ChildProcessError):
            while True:
                procfs.kill(procfs.descendants(os.getpid()))
                os.wait()
        remove(Path(settings["folder"]))
        os._exit(0)


def _answer_until_dismissed(server: int, handover: socket.socket, scratch: str) -> None:
    poll = select.poll()
    poll.register(_REFEREE, select.POLLIN)
    poll.register(handover, select.POLLIN)
    while _REFEREE not in (ready := dict(poll.poll())):
        [(descriptor, events)] = ready.items()
        if descriptor == handover.fileno():
            poll.unregister(handover)
            for listener in socket.recv_fds(handover, 1, 1)[1]:
                poll.register(listener, select.POLLIN)
        elif events & select.POLLIN:
            # A signal between receiving a call and answering it could leave the caller waiting.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
            with suppress(OSError):
                referrals.answer_next(descriptor, scratch, server)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        elif events & select.POLLHUP:  # no process has the filter any more
            poll.unregister(descriptor)
