"""The solver against a brute force that fills every shape with every order of the tiles.

The cases come from a seeded `Random`: Hypothesis takes longer to make one than we do to try it.
"""

from collections import Counter
from functools import cache
from itertools import combinations_with_replacement, permutations, product
from operator import itemgetter
from random import Random

from scrabble_ref import Dictionary, Rules, check
from scrabble_ref.game.board import runs
from scrabble_ref.solver import Solver
from scrabble_ref.solver.extending import is_legal

LETTERS = "ABCD"


@cache
def shapes(size):
    """Every polyomino of `size` squares."""
    if size == 1:
        return {((0, 0),)}
    grown = set()
    for shape in shapes(size - 1):
        for (row, column), (down, across) in product(shape, [(0, 1), (1, 0), (0, -1), (-1, 0)]):
            squares = {*shape, (row + down, column + across)}
            top, left = min(r for r, _ in squares), min(c for _, c in squares)
            if len(squares) == size:
                grown.add(tuple(sorted((r - top, c - left) for r, c in squares)))
    return grown


@cache
def layouts(size):
    """For each shape, the places of the tiles in each of its runs."""
    return [
        [[shape.index(square) for square in run.squares] for run in runs(dict.fromkeys(shape, "A"))]
        for shape in shapes(size)
    ]


def has_a_board(rack, words):
    lengths = set(map(len, words))
    fillings = combinations_with_replacement(LETTERS, rack.count("?"))
    orders = {
        "".join(order)
        for blanks in fillings
        for order in permutations(rack.replace("?", "") + "".join(blanks))
    }
    for layout in layouts(len(rack)):
        fitting = orders if all(len(run) in lengths for run in layout) else ()
        for run in layout:
            letters_of = itemgetter(*run)
            fitting = [order for order in fitting if "".join(letters_of(order)) in words]
        if fitting:
            return True
    return False


def text(random, letters, shortest, longest):
    return "".join(random.choices(letters, k=random.randint(shortest, longest)))


def test_it_finds_a_board_exactly_when_there_is_one():
    random, answers = Random(1), Counter()
    for _ in range(1000):
        letters = LETTERS[: random.randint(2, 4)]
        words = {text(random, letters, 2, 4) for _ in range(random.randint(1, 10))}
        blanks, shortest = random.choice([0, 0, 0, 1, 2]), random.choice([2, 2, 3])
        answers[agrees(words, text(random, letters, 2, 6), blanks, shortest)] += 1
    assert min(answers[True], answers[False]) > 200


def agrees(words, tiles, blanks, shortest):
    """Whether there is a board, once the solver and the brute force have said the same."""
    rack = "?" * blanks + tiles[blanks:]
    dictionary, rules = Dictionary(words), Rules(min_word_length=shortest)
    solver = Solver(dictionary)
    exists = has_a_board(rack, {word for word in words if len(word) >= shortest})
    # The quick search hides most of the exhaustive one's work, so try that alone too.
    for buckets in (solver._buckets, {}):
        solver._buckets = buckets
        board = solver.solve(rack, rules=rules)
        right = check(board, rack, dictionary, rules=rules) if exists else board is None
        assert right, (words, rack, shortest)
    return exists


def test_a_blank_may_be_needed_for_a_letter_that_the_board_has_to_spare():
    # The words that cannot be spelled make A and C rare, so that XXB is not laid first.
    dictionary = Dictionary(["AX", "XXB", "XC", "YY", "ZZ"])
    solver = Solver(dictionary)
    solver._buckets = {}
    assert check(solver.solve("ABCX?"), "ABCX?", dictionary)


def test_a_previous_board_is_judged_as_the_checker_judges_it():
    random, reasons = Random(1), set()
    squares = list(product(range(3), repeat=2))
    for _ in range(1000):
        cells = {at: random.choice("AB") for at in random.sample(squares, random.randint(0, 9))}
        words = {text(random, "AB", 2, 3) for _ in range(20)}
        rules = Rules(min_word_length=random.choice([2, 3]))
        verdict = check(cells, cells.values(), Dictionary(words), rules=rules)
        assert is_legal(cells, words, rules.min_word_length) == bool(verdict), (cells, words)
        reasons.add(verdict.reason)
    assert reasons == {None, "lone_tile", "disconnected", "not_a_word", "too_short"}


def test_any_connected_board_is_found_again_from_its_own_words():
    random = Random(1)
    for _ in range(200):
        cells = connected_cells(random.randint(2, 14), random)
        dictionary, rack = Dictionary(run.word for run in runs(cells)), "".join(cells.values())
        assert check(Solver(dictionary).solve(rack), rack, dictionary), cells


def connected_cells(size, random):
    cells = {(0, 0): "A"}
    while len(cells) < size:
        row, column = random.choice(list(cells))
        down, across = random.choice([(0, 1), (1, 0), (0, -1), (-1, 0)])
        cells[row + down, column + across] = random.choice("ABCDEFGH")
    return cells
