"""Players that never finish one of their steps."""

import time

from scrabble_ref import PlayScrabble


def loop():
    end = time.monotonic() + 100
    while time.monotonic() < end:
        pass


class InConstructor(PlayScrabble):
    def __init__(self):
        loop()

    def start_competition(self, seat):
        pass


class InSetDictionary(PlayScrabble):
    def set_dictionary(self, dictionary):
        time.sleep(100)

    def start_competition(self, seat):
        pass


class InStopPlaying(PlayScrabble):
    def start_competition(self, seat):
        pass

    def stop_playing(self):
        loop()
