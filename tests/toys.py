"""A game in which every tile is an A and every line of them is a word, and players for it."""

import time

from scrabble_ref import Board, Dictionary, PlayScrabble, Rules, player

WORDS = Dictionary("A" * length for length in range(2, 41))
RULES = Rules(bag="A", start_tiles=2, final_tiles=4, round_timeout=60)


def line(tiles):
    return Board().across(tiles)


def of_kind(result, kind):
    return [event for event in result.events if event.kind == kind]


def gos(result):
    return [(event.player, event.round) for event in of_kind(result, "go")]


def won_cleanly(result, name):
    assert result.faults == {}
    assert result.winner == name


def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def after(work, name="Worker"):
    def start_competition(self, seat):
        while True:
            work()
            seat.submit(line(seat.tiles))
            seat.queue.latest()

    return type(name, (PlayScrabble,), {"start_competition": start_competition})


class Quick(PlayScrabble):
    def start_competition(self, seat):
        while True:
            seat.submit(line(seat.tiles))
            seat.queue.latest()


class Idle(PlayScrabble):
    def start_competition(self, seat):
        while True:
            seat.queue.get()


@player
def quick(turn):
    return line(turn.tiles)
