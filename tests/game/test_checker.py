import tracemalloc

import pytest

from scrabble_ref import Board, Dictionary, Rules, check

WORDS = Dictionary(["AT", "TO", "CAT", "CATS", "COW", "DOG", "TOE", "AA", "A"])


def judged(text, tiles=None, **rules):
    board = Board.parse(text)
    return check(board, tiles or board.values(), WORDS, rules=Rules(**rules))


@pytest.mark.parametrize("text", ["AT", "C/A/T", "CAT/O/W", "AT/TO", "CAT/O.O/W.E"])
def test_a_crossword_of_all_the_tiles_is_legal(text):
    verdict = judged(text)
    assert verdict
    assert (verdict.reason, verdict.squares) == (None, ())


REFUSALS = {
    "an island": ("CATS.AT", None, "disconnected", [(0, 5), (0, 6)], "2 pieces"),
    "diagonal contact": ("CAT/...TO", None, "disconnected", [(1, 3), (1, 4)], "corners"),
    "a stray tile": ("S.CAT", None, "disconnected", [(0, 0)], "S (row 0, column 0)"),
    "parallel junk": ("CAT/..COW", None, "not_a_word", [(0, 2), (1, 2)], "TC (column 2, down)"),
    "a word that runs into a neighbour": (
        "CAT/O/WDOG",
        None,
        "not_a_word",
        [(2, 0), (2, 1), (2, 2), (2, 3)],
        "WDOG (row 2, across) is not in the dictionary.",
    ),
    "a word backwards": ("TA", None, "not_a_word", [(0, 0), (0, 1)], "TA (row 0, across)"),
    "a lone tile": ("A", None, "lone_tile", [(0, 0)], "two tiles"),
    "a missing tile": ("CAT", "CATS", "missing_tiles", [], "leaves out S"),
    "an empty board": ("", "AT", "missing_tiles", [], "leaves out A, T"),
    "an extra tile": ("CATS", "CAT", "extra_tiles", [(0, 3)], "has S beyond"),
    "a tile used twice": ("AA", "AT", "extra_tiles", [(0, 0), (0, 1)], "and leaves out T"),
    "a blank that the rack lacks": ("CaT", "CAT", "no_blank", [(0, 1)], "capitals"),
    "a lower-case board": ("at", "AT", "no_blank", [(0, 0), (0, 1)], "capitals"),
    "one blank too many": ("caT", "C?T", "no_blank", [(0, 0), (0, 1)], "your rack has 1"),
    "a blank in capitals": ("CAT", "C?T", "extra_tiles", [(0, 1)], "leaves out ?"),
    "a blank that spells junk": ("Ax", "A?", "not_a_word", [(0, 0), (0, 1)], "AX"),
    "a blank as two letters": ("Tœ", "T?", "malformed", [(0, 1)], "one letter"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_gives_the_squares_at_fault(case):
    text, tiles, reason, squares, advice = REFUSALS[case]
    verdict = judged(text, tiles)
    assert not verdict
    assert (verdict.reason, list(verdict.squares)) == (reason, squares)
    assert advice in verdict.message == str(verdict)


def test_a_known_word_can_be_too_short():
    verdict = judged("CAT/..O", min_word_length=3)
    assert (verdict.reason, verdict.squares) == ("too_short", ((0, 2), (1, 2)))
    assert "at least 3 letters" in verdict.message


def test_many_bad_runs_are_counted_and_all_marked():
    verdict = judged("XXX/XXX/XXX")
    assert len(verdict.squares) == 9
    assert verdict.message.count("XXX") == 3
    assert "6 runs" in verdict.message


def test_a_blank_stands_for_any_letter():
    assert judged("cAT/O/w", "?AT?O")
    assert check(Board.parse("AñO"), "A?O", Dictionary(["año"], language="es"))


def test_a_letter_with_its_own_tile_is_not_its_plain_twin():
    assert not check(Board.parse("ANO"), "ANO", Dictionary(["año"], language="es"))


def test_the_rack_may_be_in_any_case_and_order():
    assert judged("CAT", ["t", "c", "A"])


def test_a_board_may_lie_anywhere():
    assert check(Board().across("CAT", at=(-(10**100), 10**100)), "CAT", WORDS)


def test_far_apart_tiles_take_no_more_memory_than_near_ones():
    def peak(distance):
        board = Board().across("CAT").across("TO", at=(distance, distance))
        tracemalloc.start()
        try:
            verdict = check(board, "CATTO", WORDS)
            assert verdict.squares == ((distance, distance), (distance, distance + 1))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(10**18) < peak(5) + 20_000


def test_a_snake_of_thousands_of_tiles_needs_no_recursion():
    stairs = {(step // 2, (step + 1) // 2): "A" for step in range(3000)}
    assert check(stairs, "A" * 3000, WORDS)
