"""Finishes only when one word takes all the tiles."""

from scrabble_ref import Board, player


@player
def anagram(turn):
    longest = max(turn.dictionary.words_from(turn.tiles), key=len, default="")
    return Board().across(longest) if len(longest) == len(turn.tiles) else None
