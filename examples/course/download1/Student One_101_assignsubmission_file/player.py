"""Lays one word across, and the rest of the tiles as a word down from its first letter."""

from collections import Counter

from scrabble_ref import Board, player


@player
def corner(turn):
    for across in turn.dictionary.words_from(turn.tiles):
        rest = [across[0], *(Counter(turn.tiles) - Counter(across)).elements()]
        for down in turn.dictionary.words_from(rest):
            if len(down) == len(rest) and down[0] == across[0]:
                return Board().across(across).down(down, at=(0, 0))
    return None
