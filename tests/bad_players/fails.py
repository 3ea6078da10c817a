"""Players that drop out at their first rack, each in its own way."""

import contextlib
import ctypes
import os
import signal
import stat
import subprocess
import sys
import time

from scrabble_ref import PlayScrabble, player

HOARD = []


def read_forbidden_memory():
    """Not in a call, because on Windows ctypes turns a crash in a call into an OSError."""
    return ctypes.c_int.from_address(8).value


@player
def raises(turn):
    return {}["Q"]


@player
def exits(turn):
    sys.exit(3)


@player
def vanishes(turn):
    os._exit(4)


@player
def segfaults(turn):
    print("my cache is out of memory, which is no cause of what follows")
    read_forbidden_memory()


@player
def asks(turn):
    input("Which word? ")


@player
def hoards(turn):
    while len(HOARD) < 300:
        HOARD.append(b"x" * 2**20)
    time.sleep(60)


@player
def hoards_crumbs(turn):
    """Leaves no room even to describe the error."""
    global HOARD
    for _ in range(5_000_000):
        HOARD = (HOARD,)
    time.sleep(60)


@player
def hoards_in_children(turn):
    for _ in range(4):
        subprocess.Popen([sys.executable, "-c", "import time; x = b'x' * 2**25; time.sleep(60)"])
    time.sleep(60)


@player
def breeds(turn):
    idler = ["cmd"] if os.name == "nt" else ["sleep", "60"]
    HOARD.extend(subprocess.Popen(idler, stdin=subprocess.PIPE) for _ in range(70))
    time.sleep(60)


@player
def babbles(turn):
    write_to_the_referee(b"\xff\xfe nonsense\n")


@player
def rambles(turn):
    write_to_the_referee(b"x" * 2**20)


def write_to_the_referee(data):
    for descriptor in reversed(range(3, 20)):  # Windows blocks on 3, which is being read
        with contextlib.suppress(OSError):
            if stat.S_ISFIFO(os.fstat(descriptor).st_mode):
                os.write(descriptor, data)
    time.sleep(60)


@player
def leaves_its_pipe_open(turn):
    if ctypes.PyDLL(None).fork() == 0:  # the tests of the fallback take os.fork away
        time.sleep(60)
    os._exit(5)


@player
def kills_its_group(turn):
    os.killpg(0, signal.SIGTERM)


class FailsInSetUp(PlayScrabble):
    def set_dictionary(self, dictionary):
        print("so far so good")
        raise ValueError("no index")

    def start_competition(self, seat):
        pass


class CrashesInSetUp(PlayScrabble):
    def __init__(self):
        read_forbidden_memory()

    def start_competition(self, seat):
        pass
