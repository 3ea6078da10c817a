"""Starts afresh each round: lays the most valuable word that fits, then the next, and so on."""

from collections import Counter
from functools import cache
from math import log

from scrabble_ref import Board, Dictionary, Turn, player

Square = tuple[int, int]
Cells = dict[Square, str]

EFFORT = 300  # tiles' worth of attempts, so that a large rack gets fewer
ACROSS, DOWN = (0, 1), (1, 0)


@cache  # set-up runs before every game
def letter_values(dictionary: Dictionary) -> dict[str, float]:
    """Rare letters are worth most, so that they are laid while there is still a choice."""
    counts = Counter("".join(dictionary))
    return {letter: log(counts.total() / count) ** 2 for letter, count in counts.items()}


@player(setup=letter_values)
def greedy(turn: Turn) -> Board | None:
    for _ in range(1 + EFFORT // len(turn.tiles)):
        # A little noise makes each attempt choose different words.
        values = {x: value * turn.random.uniform(0.3, 1) for x, value in turn.prepared.items()}
        rack = sorted(turn.tiles, key=lambda tile: -values.get(tile, 0))  # blanks come last
        cells: Cells = {}
        while rack and (new := best_word(cells, rack, values, turn)):
            for square, letter in new.items():
                cells[square] = letter if letter in rack else letter.lower()  # a blank
                rack.remove(letter if letter in rack else "?")
        if not rack:
            return Board(cells)
    return None


def best_word(cells: Cells, rack: list[str], values: dict[str, float], turn: Turn) -> Cells | None:
    """The new tiles of the most valuable word that fits at any of a few openings."""
    shortest, hand = turn.rules.min_word_length, hand_from(rack, turn)
    fitting = []
    for (row, column), (down, across) in openings(cells, turn)[:4]:
        turn.checkpoint()
        crossed = cells.get((row, column), "").upper()
        words = turn.dictionary.words_from([*hand, crossed])
        words = [word for word in words if crossed in word and len(word) >= shortest]
        for word in sorted(words, key=lambda word: -sum(values[x] for x in word))[:10]:
            steps = enumerate(word, start=-word.index(crossed))
            new = {(row + n * down, column + n * across): x for n, x in steps if n or not crossed}
            too_few_left = 0 < len(rack) - len(new) < shortest - 1
            if not too_few_left and all(is_clear(at, cells, (row, column)) for at in new):
                fitting.append(new)
    return max(fitting, key=lambda new: sum(values[x] for x in new.values()), default=None)


def hand_from(rack: list[str], turn: Turn) -> list[str]:
    """The two best tiles and a few others. A large rack or many blanks spell too many words."""
    shortest = turn.rules.min_word_length
    letters = [tile for tile in rack if tile != "?"]
    best, others = letters[:2], letters[2:]
    hand = best + turn.random.sample(others, min(len(others), shortest + 6))
    return hand + ["?"] * min(rack.count("?"), max(1, shortest - len(hand)))


def openings(cells: Cells, turn: Turn) -> list[tuple[Square, Square]]:
    """Each square that a new word could cross, with that word's direction, in random order."""
    found = [
        ((row, column), (down, across))
        for row, column in cells or [(0, 0)]
        for down, across in (ACROSS, DOWN)
        if (row - down, column - across) not in cells and (row + down, column + across) not in cells
    ]
    turn.random.shuffle(found)
    return found


def is_clear(square: Square, cells: Cells, crossing: Square) -> bool:
    """Whether a tile here would touch nothing but the tile that its word crosses."""
    row, column = square
    near = [square, (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
    return all(at == crossing or at not in cells for at in near)
