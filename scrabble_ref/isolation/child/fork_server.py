"""An entry's fork server: set up once, then forked for each game, so all games start alike.

It is told no secret of any game. It speaks to the referee over a control socket:

    server:  "started", then "stage"... and "ready" if it sets a Python player up
    referee: one byte with the two pipes of a game
    server:  "forked" with the game's process id
    referee: one byte, once it has seen that this is the server's child
    server:  "exited" with its status
"""

import os
import signal
import socket
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from scrabble_ref.isolation.child.sandbox import confine
from scrabble_ref.isolation.child.supervisor import report


def main(settings: dict[str, Any]) -> NoReturn:
    control = socket.socket(fileno=settings["control"])
    control.set_inheritable(False)
    # A cold server starts and forks sooner without this. Once confined, no server could cache
    # the bytecode.
    if not settings["command"]:
        from scrabble_ref.isolation.child.player_main import prepare_to_fork
    confine(settings)
    report(control.fileno(), "started", 0)
    play: Callable[[int, int], NoReturn]
    if settings["command"]:
        play = partial(_run_command, settings["command"], settings["directory"])
    else:
        play = prepare_to_fork(settings, control.fileno())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # the player may have ignored it
    signal.alarm(0)  # an alarm set during set-up would kill this server in some later game
    while len(pipes := socket.recv_fds(control, 1, 2)[1]) == 2:
        pid = os.fork()
        if pid == 0:
            control.close()
            os.setpgid(0, 0)  # a signal to its own group must miss the fork server
            play(*pipes)
        report(control.fileno(), "forked", pid)
        for pipe in pipes:
            os.close(pipe)
        # A process that ends at once is not reaped until the referee has seen it.
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        control.recv(1)
        report(control.fileno(), "exited", os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)


def _run_command(command: list[str], directory: str, incoming: int, outgoing: int) -> NoReturn:
    try:
        for pipe, standard in ((incoming, 0), (outgoing, 1)):
            os.dup2(pipe, standard)
            os.close(pipe)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these
            signal.signal(number, signal.SIG_DFL)
        os.chdir(directory)
        os.execvp(command[0], command)
    except (OSError, ValueError) as error:
        print(f"{command[0]} cannot be started: {error}", file=sys.stderr)
    finally:
        os._exit(127)
