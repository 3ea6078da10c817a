"""An entry's fork server: set up once, then forked for each game, so all games start alike.

It is told no secret of any game. It speaks to the referee over a control socket:

    server:  "started", then "stage"... and "ready" if it sets a Python player up
    referee: one byte with the two pipes of a game
    server:  "forked" with the game's process id, and later "exited" with its status
"""

import gc
import os
import signal
import socket
import sys
from typing import Any, NoReturn

from scrabble_ref.isolation import protocol
from scrabble_ref.isolation.child import player_main
from scrabble_ref.isolation.child.link import Channel
from scrabble_ref.isolation.child.sandbox import confine


def main(settings: dict[str, Any]) -> NoReturn:
    control = socket.socket(fileno=settings["control"])
    control.set_inheritable(False)
    channel = Channel(control.fileno(), control.fileno())
    confine(settings)
    channel.send({"type": "started", "protocol": protocol.PROTOCOL})
    prepared = None
    if settings["command"] is None:
        channel.receive()  # the referee is now timing this process
        prepared = player_main.prepare(settings, channel)
        gc.freeze()  # or each game's first collection would copy every page
        channel.send({"type": "ready", "protocol": protocol.PROTOCOL})
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # the player may have ignored it
    signal.alarm(0)  # an alarm set during set-up would kill this server in some later game
    while len(pipes := socket.recv_fds(control, 1, 2)[1]) == 2:
        pid = os.fork()
        if pid == 0:
            control.close()
            os.setpgid(0, 0)  # a signal to its own group must miss the fork server
            if prepared is None:
                _run_command(settings["command"], settings["directory"], *pipes)
            player_main.play(prepared, Channel(*pipes))
        for pipe in pipes:
            os.close(pipe)
        channel.send({"type": "forked", "pid": pid})
        channel.send({"type": "exited", "status": os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])})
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
