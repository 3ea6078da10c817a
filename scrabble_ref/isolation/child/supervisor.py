"""The process above each entry's fork server. It runs none of the entry's code.

Its standard input is a pipe from the referee. When that closes, for whatever reason, it kills
everything below it and removes the entry's folder. As a subreaper it inherits every orphan,
so neither `setsid` nor a double fork gets a process out of its reach.

It lives as long as its entry is kept warm, so it imports next to nothing, to stay small.
"""

import ctypes
import json
import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from scrabble_ref.entries.folders import remove
from scrabble_ref.isolation.linux import procfs
from scrabble_ref.isolation.streams import end_input

_PR_SET_CHILD_SUBREAPER = 36


def start_fork_server(settings: dict[str, Any]) -> None:
    """Return in the fork server. The supervisor itself never returns."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    server = os.fork()
    if server:
        _supervise(server, settings["control"], Path(settings["folder"]))
    os.setpgid(0, 0)  # a signal that a player sends to its own group must miss the supervisor
    end_input()


def _supervise(server: int, control: int, folder: Path) -> NoReturn:
    def reap(*_: object) -> None:
        with suppress(OSError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == server:
                    report = {"type": "exited", "status": os.waitstatus_to_exitcode(ended[1])}
                    os.write(control, b"\n%b\n" % json.dumps(report).encode())

    try:
        signal.signal(signal.SIGCHLD, reap)
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.default_int_handler)
        reap()  # the server may have died before the handler was in place
        os.read(0, 1)
    finally:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        # A process may fork between being listed and being killed. Its child is then ours, so
        # repeat until `wait` finds that there are no children left.
        with suppress(ChildProcessError):
            while True:
                procfs.kill(procfs.descendants(os.getpid()))
                os.wait()
        remove(folder)
        os._exit(0)
