# No bug: a function player that forks a helper with state of its own, and joins it every turn.
import threading
from collections import Counter
from itertools import islice

from scrabble_ref import check, player


def add_teeth(cells, spine, column, left, words, cancelled):
    """Cross the spine with words in every second column, until no tile is left."""
    if not left:
        return cells
    if column >= len(spine) or cancelled():
        return None
    letter = spine[column]
    pool = left + Counter(letter)
    teeth = (w for w in words if letter in w and all(w.count(c) <= pool[c] for c in w))
    for word in islice(teeth, 3):
        top = -word.index(letter)
        grown = cells | {(top + i, column): c for i, c in enumerate(word)}
        if done := add_teeth(grown, spine, column + 2, pool - Counter(word), words, cancelled):
            return done
    return add_teeth(cells, spine, column + 1, left, words, cancelled)


def comb(tiles, dictionary, rules, cancelled):
    words = [
        w for w in dictionary.words_from(tiles.replace("?", "")) if len(w) >= rules.min_word_length
    ]
    words.sort(key=lambda w: len(w) + 4 * len(set(w) & set("QZXJV")), reverse=True)
    for spine in words[:15]:
        cells = {(0, i): c for i, c in enumerate(spine)}
        if done := add_teeth(cells, spine, 0, Counter(tiles) - Counter(spine), words, cancelled):
            return done
    return None


def extend(turn):
    previous = turn.previous or {}
    for row, col in previous:
        turn.checkpoint()
        for square in [(row + 1, col), (row, col + 1), (row - 1, col), (row, col - 1)]:
            cells = {**previous, square: turn.tiles[-1]}
            if check(cells, turn.tiles, turn.dictionary, rules=turn.rules):
                return cells
    return None


@player
def fork_join(turn):
    rack = (turn.tiles, turn.dictionary, turn.rules)
    unwanted = threading.Event()
    result = []
    helper = threading.Thread(target=lambda: result.append(comb(*rack, unwanted.is_set)))
    try:
        helper.start()
        if cells := extend(turn):
            return cells
        while helper.is_alive():
            turn.checkpoint()
            helper.join(0.005)
        return result[0]
    finally:
        unwanted.set()
        if helper.is_alive():
            helper.join()
