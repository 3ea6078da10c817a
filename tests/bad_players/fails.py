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
    ctypes.string_at(0)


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
    for _ in range(70):
        subprocess.Popen(["sleep", "60"])
    time.sleep(60)


@player
def babbles(turn):
    write_to_the_referee(b"\xff\xfe nonsense\n")


@player
def rambles(turn):
    write_to_the_referee(b"x" * 2**20)


def write_to_the_referee(data):
    for descriptor in range(3, 20):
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
        ctypes.string_at(0)

    def start_competition(self, seat):
        pass
