"""An entry's template: set up once, then forked for each game, so all games start alike.

It is told no secret of any game. It speaks to the referee over a control socket:

    template: "started", then "stage"... and "ready" if it sets a Python player up
    referee:  one byte with the two pipes of a game
    template: "forked" with the game's process id, and later "exited" with its status
"""

import gc
import os
import signal
import socket
import sys
from typing import Any, NoReturn

from scrabble_ref.isolation import wire
from scrabble_ref.isolation.child import host
from scrabble_ref.isolation.child.channel import Channel
from scrabble_ref.isolation.child.sandbox import confine


def main(orders: dict[str, Any]) -> NoReturn:
    control = socket.socket(fileno=orders["control"])
    control.set_inheritable(False)
    channel = Channel(control.fileno(), control.fileno())
    confine(orders["readable"], orders["scratch"], orders["memory"])
    channel.tell({"type": "started", "protocol": wire.PROTOCOL})
    prepared = None
    if orders["command"] is None:
        channel.hear()  # the referee is now timing this process
        prepared = host.prepare(orders, channel)
        gc.freeze()  # or each game's first collection would copy every page
        channel.tell({"type": "ready", "protocol": wire.PROTOCOL})
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # the player may have ignored it
    signal.alarm(0)  # one left over from set-up would end the template in some later game
    while len(pipes := socket.recv_fds(control, 1, 2)[1]) == 2:
        pid = os.fork()
        if pid == 0:
            control.close()
            os.setpgid(0, 0)  # a signal to its own group must miss the template
            if prepared is None:
                _run_command(orders["command"], orders["directory"], *pipes)
            host.play(prepared, Channel(*pipes))
        for pipe in pipes:
            os.close(pipe)
        channel.tell({"type": "forked", "pid": pid})
        channel.tell({"type": "exited", "status": os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])})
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
