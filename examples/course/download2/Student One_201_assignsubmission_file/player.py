"""Crosses two words at any letter that they share."""

from collections import Counter

from scrabble_ref import Board, player


@player
def cross(turn):
    for across in sorted(turn.dictionary.words_from(turn.tiles), key=len, reverse=True):
        spare = list((Counter(turn.tiles) - Counter(across)).elements())
        for column, letter in enumerate(across):
            for down in turn.dictionary.words_from([letter, *spare]):
                if len(down) == len(spare) + 1:
                    return Board().across(across).down(down, at=(-down.index(letter), column))
    return None
