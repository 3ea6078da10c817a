import itertools
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from scrabble_ref import Board, Dictionary, Rules, ScrabbleError, check
from scrabble_ref.solver import Solver
from scrabble_ref.words.languages import tile_set


@cache
def english():
    dictionary = Dictionary.load("english")
    return dictionary, Solver(dictionary)


def solved(rack, **options):
    dictionary, solver = english()
    board = solver.solve(rack, **options)
    assert check(board, rack, dictionary, rules=options.get("rules", Rules()))
    return board


@pytest.mark.parametrize("size", [21, 25, 50, 72, 144])
def test_large_racks_are_solved(size):
    solved("".join(random.Random(size).sample(tile_set("big-144"), size)))


@pytest.mark.parametrize("rack", ["??", "?" * 15, "?" * 144, "QUZ?", "QQJJZZ????", "vvww??"])
def test_blanks_are_laid_in_lower_case(rack):
    assert sum(tile.islower() for tile in solved(rack).values()) == rack.count("?")


@pytest.mark.parametrize(
    ("shortest", "rack"), [(3, "AEINRSTLO"), (6, "AEINRSTLODE"), (12, "?" * 23)]
)
def test_any_shortest_word(shortest, rack):
    rules = Rules(min_word_length=shortest, start_tiles=15)
    assert min(map(len, solved(rack, rules=rules).words())) >= shortest


@pytest.mark.parametrize(
    "rack", ["", "A", "?", "VV", "QBCDFGJ", "QQQQQQQQQQQQQQQQQQQQQQQQQQQQ", "ÄB"]
)
def test_none_where_there_is_no_board(rack):
    assert english()[1].solve(rack) is None


@pytest.mark.parametrize("words", [["ΝΑΙ", "ΝΕΡΟ"], ["ДОМ", "ДУША"], ["ねこだ", "ねずみよ"]])
def test_any_alphabet(words):
    dictionary, rack = Dictionary(words), words[0] + words[1][1:]
    assert check(Solver(dictionary).solve(rack), rack, dictionary)


def test_a_blank_stands_only_for_a_letter_with_a_lower_case():
    assert Solver(Dictionary(["ねこ"])).solve("ね?") is None
    dictionary = Dictionary(["ねこ", "ねこだ", "ねこA"])
    solver = Solver(dictionary)
    assert solver.solve("ね?") is None
    for previous in (None, solver.solve("ねこ")):
        assert check(solver.solve("ねこ?", previous=previous), "ねこ?", dictionary)


def test_an_alphabet_of_hundreds_of_letters_with_one_letter_words():
    letters = "".join(map(chr, range(0x4E00, 0x5000)))
    dictionary = Dictionary([*letters, *(letters[at : at + 3] for at in range(0, 510, 2))])
    solver = Solver(dictionary)
    assert check(solver.solve(letters[400:407]), letters[400:407], dictionary)
    assert solver.solve(letters[0]) is None


def test_the_hash_seed_does_not_change_the_board():
    script = """
from scrabble_ref import Dictionary
from scrabble_ref.solver import Solver
solver = Solver(Dictionary("ABC DEF GHI ADG BEH CFI BAD CAB FED HID BED".split()))
print([solver.solve(rack) for rack in ("ABCDEFGHI", "ABCDEFG??", "BADEF")])
"""
    command = [sys.executable, "-c", script]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first == second


def test_another_thread_may_use_the_solver_in_the_middle_of_a_search():
    rack = "AJKLNNORRRSTWX"
    with ThreadPoolExecutor(1) as other:
        board = solved(rack, checkpoint=lambda: other.submit(solved, "QUIET?").result())
    assert board == solved(rack)


def test_an_empty_dictionary_has_no_boards():
    assert Solver(Dictionary([])).solve("??") is None


def test_a_board_that_no_order_of_legal_moves_builds_is_found():
    dictionary = Dictionary(["ABC", "DEF", "GHI", "ADG", "BEH", "CFI"])
    assert check(Solver(dictionary).solve("IHGFEDCBA"), "ABCDEFGHI", dictionary)


def test_the_same_tiles_give_the_same_board_in_any_order_and_any_solver():
    dictionary, solver = english()
    racks = ["AJKLNNORRRSTWX", "QVVEA?TSI", tile_set("english")[::2]]
    boards = [solver.solve(rack) for rack in racks]
    other = Solver(dictionary)
    assert [other.solve(rack[::-1]) for rack in racks[::-1]] == boards[::-1]


@pytest.mark.parametrize("added", ["S", "?", "OX", ""])
def test_a_previous_board_is_built_on(added):
    previous = Board.parse("CAt/O../W..")
    assert solved(f"W?CAO{added}", previous=previous).keys() >= previous.keys()


@pytest.mark.parametrize(
    "previous", [Board.parse("TCA"), Board.parse("DOG"), Board.parse("AT.C"), Board(), {1: 2}]
)
def test_a_previous_board_that_is_no_use_is_ignored(previous):
    solved("CATS", previous=previous)


@pytest.mark.parametrize(
    "previous",
    ["CAT", {(0, 0): "A", (0, 1.0): "T"}, {(0, 0): "C", (0, 1): "AT"}, {(0, 0): [], (0, 1): 3}],
)
def test_a_previous_that_is_no_board_is_ignored(previous):
    solved("CATS", previous=previous)


def test_a_previous_dict_is_built_on_and_left_as_it_was():
    previous = dict(Board.parse("CAT"))
    assert solved("CATS", previous=previous).items() > previous.items()
    assert previous == dict(Board.parse("CAT"))


def test_its_own_board_is_not_trusted_under_other_rules_or_words():
    board = solved("QI")
    assert Solver(Dictionary(["IS", "QAT"])).solve("QIS", previous=board) is None
    crossed = solved("QIATS", previous=solved("QIAT", previous=board))
    solved("QIATSU", previous=crossed, rules=Rules(min_word_length=3))


def test_a_whole_game_of_new_tiles():
    for seed in range(30):
        tiles, board = "".join(random.Random(seed).sample(tile_set("big-144") + "????", 40)), None
        for size in range(20, 41):
            board = solved(tiles[:size], previous=board)


def test_time_is_looked_at_after_every_step(monkeypatch):
    solver = english()[1]
    clock, steps = itertools.count(), []
    monkeypatch.setattr("scrabble_ref.solver.solver.time.perf_counter", lambda: next(clock))
    with pytest.raises(TimeoutError):
        solver.solve("AJKLNNORRRSTWXVV", timeout=50, checkpoint=lambda: steps.append(1))
    assert len(steps) == 50


def test_a_checkpoint_may_stop_it_and_the_solver_is_none_the_worse():
    calls = iter(range(20))
    with pytest.raises(RuntimeError, match="a tile"):
        english()[1].solve("AJKLNNORRRSTWXVV", checkpoint=lambda: next(calls) < 9 or stop())
    solved("RETAINS")


def stop():
    raise RuntimeError("a tile")


def test_what_is_not_a_tile_is_refused():
    with pytest.raises(ScrabbleError, match="'3' is not a tile"):
        english()[1].solve("AB3")
