"""Small boards: a hook on the last one, or a cross of two words."""

from collections import Counter

from scrabble_ref import Board, check


def hook(previous, tiles, dictionary, rules):
    """Put the newest tile beside the last board."""
    if not previous or len(previous) != len(tiles) - 1:
        return None
    for r, c in previous:
        for square in ((r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c)):
            if square not in previous:
                board = {**previous, square: tiles[-1]}
                if check(board, tiles, dictionary, rules=rules):
                    return board
    return None


def cross(tiles, dictionary, rules):
    """One word, or two that share a letter."""
    words = [
        w for w in dictionary.words_from(tiles.replace("?", "")) if len(w) >= rules.min_word_length
    ]
    anagrams = {"".join(sorted(w)): w for w in words}
    for first in sorted(words, key=len, reverse=True)[:300]:
        rest = list((Counter(tiles) - Counter(first)).elements())
        if not rest:
            return Board().across(first)
        for column, letter in enumerate(first):
            if second := anagrams.get("".join(sorted([*rest, letter]))):
                return Board().across(first).down(second, at=(-second.index(letter), column))
    return None
