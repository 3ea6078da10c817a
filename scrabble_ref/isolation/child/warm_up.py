"""Doing before the clock starts what a new process would otherwise do on its player's time.

Python runs code slowly until it has run it a few times. And a fork shares its parent's memory, so
the first write to each page stops to copy it; merely using an object writes its reference count.
Each such page fault takes about 5 µs, which can decide a close race.

Nothing here runs any code of the player's, or knows anything of the game to come.
"""

from contextlib import suppress
from random import Random

from scrabble_ref.core.function_player import FunctionPlayer, Turn, TurnTaker
from scrabble_ref.core.player import GameOver, Seat
from scrabble_ref.game.checker import LEGAL
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.tiles import draws
from scrabble_ref.isolation.child.link import Channel, RemoteLink
from scrabble_ref.isolation.protocol import draw_message, encode, verdict_message
from scrabble_ref.player_threads import PlayerThreads, ThreadAwareLink
from scrabble_ref.words.dictionary import Dictionary

_RULES = Rules()
_RANDOM = Random(0)
_ANSWERS = [
    encode(message)
    for draw in draws("ABCDEFGHIJKLMNO", _RULES)
    for message in (draw_message(draw, quiet=1 / 3), verdict_message(LEGAL))
]
"""The racks grow as in a real game, because objects of each size have pages of their own."""


def _lay_in_a_row(turn: Turn) -> object:
    return {(0, column): tile for column, tile in enumerate(turn.tiles)}


_STAND_IN = TurnTaker(FunctionPlayer(_lay_in_a_row, None))


def play_dummy_game(dictionary: Dictionary, signalled: bool) -> None:
    """Take a stand-in player through all of our code that a round runs, with canned answers."""
    channel = Channel(-1, -1)
    channel.write = len
    channel.read = iter([*_ANSWERS, b""]).__next__
    link = RemoteLink(channel, _RULES, signalled)
    seat = Seat(ThreadAwareLink(link, PlayerThreads()), dictionary, _RULES, _RANDOM)
    with suppress(GameOver):
        link.begin({"type": "ready"})
        _STAND_IN.start_competition(seat)
