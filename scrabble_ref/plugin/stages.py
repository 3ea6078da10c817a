"""A player's life before and after play. Each stage is announced, so that a hang can be placed."""

import sys
from collections.abc import Callable

from scrabble_ref.plugin.faults import fault_from
from scrabble_ref.plugin.player import PlayScrabble
from scrabble_ref.plugin.seat import GameOver
from scrabble_ref.plugin.turn import Player, instance_of
from scrabble_ref.words.dictionary import Dictionary

SETUP_STAGES = ("import", "the constructor", "set_dictionary")

Announce = Callable[[str], object]


def set_up(player: Player, dictionary: Dictionary, announce: Announce) -> PlayScrabble:
    announce("the constructor")
    instance = instance_of(player)
    announce("set_dictionary")
    instance.set_dictionary(dictionary)
    return instance


def stop(player: PlayScrabble, announce: Announce) -> None:
    # A player with no stop_playing of its own must never be blamed for a slow one.
    if type(player).stop_playing is not PlayScrabble.stop_playing:
        announce("stop_playing")
    try:
        player.stop_playing()
    except GameOver:
        pass
    except BaseException as error:  # too late to be a fault, but its author should know
        print(fault_from(error).traceback, end="", file=sys.stderr)
