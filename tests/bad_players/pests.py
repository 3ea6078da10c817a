"""Players that break no rule, and never finish a board."""

import hashlib
import os
import signal
import time

from scrabble_ref import Board, PlayScrabble


def for_ever():
    end = time.monotonic() + 100
    while time.monotonic() < end:
        yield


class IgnoresSignals(PlayScrabble):
    def start_competition(self, seat):
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        for _ in for_ever():
            pass


class StaysInC(PlayScrabble):
    def start_competition(self, seat):
        hashlib.pbkdf2_hmac("sha256", b"", b"", 10**8)


class StopsItself(PlayScrabble):
    def start_competition(self, seat):
        os.kill(os.getpid(), signal.SIGSTOP)


class FloodsBoards(PlayScrabble):
    def start_competition(self, seat):
        for _ in for_ever():
            seat.submit(Board().across("ZZ"))


class FloodsOutput(PlayScrabble):
    def start_competition(self, seat):
        for _ in for_ever():
            print("x" * 10_000)
