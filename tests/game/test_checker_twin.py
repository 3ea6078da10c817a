"""The checker against a slow, obvious twin that draws the whole grid."""

import re
from itertools import product
from random import Random

from scrabble_ref import Dictionary, Rules, check

SIZE = 5
WORDS = {"".join(w) for n in range(2, 6) for w in product("AB", repeat=n) if "BB" not in "".join(w)}
DICTIONARY = Dictionary(WORDS)


def touching(a, b):
    return abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1


def twin(cells, rack, shortest):
    """What is wrong first, and for bad words their squares."""
    if sorted("?" if letter.islower() else letter for letter in cells.values()) != sorted(rack):
        return {"missing_tiles", "extra_tiles", "no_blank"}, None
    if len(cells) < 2:
        return {"lone_tile"}, None
    reached = {min(cells)}
    for _ in cells:
        reached |= {a for a in cells if any(touching(a, b) for b in reached)}
    if reached != set(cells):
        return {"disconnected"}, None
    rows = [[(row, column) for column in range(SIZE)] for row in range(SIZE)]
    bad, reason = set(), "too_short"
    for line in [*rows, *zip(*rows, strict=True)]:
        text = "".join(cells.get(square, " ") for square in line).upper()
        for run in re.finditer(r"\S\S+", text):
            if run[0] not in WORDS:
                reason = "not_a_word"
            if run[0] not in WORDS or len(run[0]) < shortest:
                bad.update(line[run.start() : run.end()])
    return {reason if bad else None}, bad


def position(random):
    """Mostly joined boards with the right rack, so that every stage of the checker is reached."""
    grid = list(product(range(SIZE), repeat=2))
    cells = {}
    for _ in range(random.randint(1, 10)):
        free = [square for square in grid if square not in cells]
        near = [a for a in free if any(touching(a, b) for b in cells)]
        stray = random.random() < 0.05
        cells[random.choice(free if stray or not near else near)] = random.choice("AAAABab")
    rack = ["?" if letter.islower() else letter for letter in cells.values()]
    if random.random() < 0.15:
        rack[:1] = random.choices("AB?", k=random.randint(0, 2))
    return cells, "".join(random.sample(rack, len(rack)))


def test_the_checker_agrees_with_its_twin():
    random, reasons = Random(1), set()
    for _ in range(500):
        shortest, shift = random.choice([2, 2, 3]), random.choice([0, -3, 10**20])
        cells, rack = position(random)
        moved = {(row + shift, column - shift): tile for (row, column), tile in cells.items()}
        verdict = check(moved, rack, DICTIONARY, rules=Rules(min_word_length=shortest))
        expected, bad = twin(cells, rack, shortest)
        squares = {(row - shift, column + shift) for row, column in verdict.squares}
        assert verdict.reason in expected
        assert squares <= set(cells)
        assert bad is None or squares == bad
        reasons.add(verdict.reason)
    assert reasons >= {None, "lone_tile", "disconnected", "not_a_word", "too_short", "extra_tiles"}
