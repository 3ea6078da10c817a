"""Knows only everyday words, tries them at random, and asks `check` whether they fit."""

from functools import cache
from itertools import islice

from scrabble_ref import Board, Dictionary, Turn, check, player

VOCABULARY = 3000
HAND = 10  # tiles looked at together: a whole large rack spells too many words
PATIENCE = 150  # words tried on one rack before passing
STUCK = 12  # misses in a row before starting again


@cache  # set-up runs before every game
def everyday_words(dictionary: Dictionary) -> Dictionary:
    import wordfreq  # slow to import, and set-up is off the clock

    # The small list loads in a fraction of the time. It holds names and abbreviations too.
    ranked = wordfreq.iter_wordlist(dictionary.language, wordlist="small")
    legal = (word for word in ranked if word in dictionary)
    return Dictionary(islice(legal, VOCABULARY), language=dictionary.language)


@player(setup=everyday_words)
def novice(turn: Turn) -> Board | None:
    board, rack, misses = Board(), list(turn.tiles), 0
    for _ in range(PATIENCE):
        turn.checkpoint()
        if move := try_a_word(board, rack, turn):
            board, rack = move
            misses = 0
            if not rack:
                return board
        elif (misses := misses + 1) == STUCK:
            board, rack, misses = Board(), list(turn.tiles), 0
    return None


def try_a_word(board: Board, rack: list[str], turn: Turn) -> tuple[Board, list[str]] | None:
    """Lay a word through a random tile. If that is legal, return the board and the tiles left."""
    row, column = turn.random.choice(list(board) or [(0, 0)])
    crossed = board.get((row, column), "").upper()
    hand = turn.random.sample(rack, min(len(rack), HAND))
    words = [word for word in turn.prepared.words_from([*hand, crossed]) if crossed in word]
    if not words:
        return None
    word = max(turn.random.choices(words, k=2), key=len)

    across = (row, column - 1) not in board and (row, column + 1) not in board
    cells, left = dict(board), list(rack)
    for step, letter in enumerate(word, start=-word.index(crossed)):
        square = (row, column + step) if across else (row + step, column)
        if square not in cells:
            cells[square] = letter if letter in left else letter.lower()  # a blank
            left.remove(letter if letter in left else "?")

    laid = ["?" if letter.islower() else letter for letter in cells.values()]
    if len(left) < len(rack) and check(cells, laid, turn.prepared, rules=turn.rules):
        return Board(cells), left
    return None
