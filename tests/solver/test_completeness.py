"""The solver against a brute force that fills every shape with every order of the tiles."""

from functools import cache
from itertools import permutations, product

from hypothesis import given, settings
from hypothesis import strategies as st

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
    fillings = product(LETTERS, repeat=rack.count("?"))
    orders = {
        order
        for blanks in fillings
        for order in permutations(rack.replace("?", "") + "".join(blanks))
    }
    return any(
        all("".join(order[place] for place in run) in words for run in layout)
        for layout in layouts(len(rack))
        if all(len(run) in lengths for run in layout)
        for order in orders
    )


@settings(max_examples=1000)
@given(
    st.sets(st.text(LETTERS, min_size=2, max_size=4), min_size=1, max_size=10),
    st.text(LETTERS, min_size=2, max_size=6),
    st.sampled_from([0, 0, 0, 1, 2]),
    st.sampled_from([2, 2, 3]),
)
def test_it_finds_a_board_exactly_when_there_is_one(words, tiles, blanks, shortest):
    rack = "?" * blanks + tiles[blanks:]
    dictionary, rules = Dictionary(words), Rules(min_word_length=shortest)
    solver = Solver(dictionary)
    exists = has_a_board(rack, {word for word in words if len(word) >= shortest})
    board = solver.solve(rack, rules=rules)
    assert bool(check(board, rack, dictionary, rules=rules)) if exists else board is None
    # The quick search hides most of the exhaustive one's work, so try that alone too.
    solver._buckets = {}
    board = solver.solve(rack, rules=rules)
    assert bool(check(board, rack, dictionary, rules=rules)) if exists else board is None


def test_a_blank_may_be_needed_for_a_letter_that_the_board_has_to_spare():
    # The words that cannot be spelled make A and C rare, so that XXB is not laid first.
    dictionary = Dictionary(["AX", "XXB", "XC", "YY", "ZZ"])
    solver = Solver(dictionary)
    solver._buckets = {}
    assert check(solver.solve("ABCX?"), "ABCX?", dictionary)


@settings(max_examples=300)
@given(
    st.dictionaries(st.tuples(st.integers(0, 2), st.integers(0, 2)), st.sampled_from("AB")),
    st.sets(st.text("AB", min_size=2, max_size=3), min_size=8),
    st.sampled_from([2, 3]),
)
def test_a_previous_board_is_judged_as_the_checker_judges_it(cells, words, shortest):
    verdict = check(cells, cells.values(), Dictionary(words), rules=Rules(min_word_length=shortest))
    assert is_legal(cells, words, shortest) == bool(verdict)


@settings(max_examples=300)
@given(st.integers(2, 14), st.randoms(use_true_random=False))
def test_any_connected_board_is_found_again_from_its_own_words(size, random):
    cells = {(0, 0): "A"}
    while len(cells) < size:
        row, column = random.choice(list(cells))
        down, across = random.choice([(0, 1), (1, 0), (0, -1), (-1, 0)])
        cells[row + down, column + across] = random.choice("ABCDEFGH")
    dictionary, rack = Dictionary(run.word for run in runs(cells)), "".join(cells.values())
    assert check(Solver(dictionary).solve(rack), rack, dictionary)
