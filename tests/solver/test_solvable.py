from scrabble_ref import Dictionary, Rules
from scrabble_ref.solver import Solver, solvable

SOLVER = Solver(Dictionary(["at", "cat", "act"]))


def test_a_rack_is_solvable_if_it_has_a_board_under_the_rules():
    assert solvable.is_solvable(SOLVER, Rules(), "TA")
    assert not solvable.is_solvable(SOLVER, Rules(), "CCT")
    assert not solvable.is_solvable(SOLVER, Rules(min_word_length=3), "TA")


def test_a_rack_that_the_search_gives_up_on_counts_as_solvable(monkeypatch):
    monkeypatch.setattr(solvable, "MOST_STEPS", 0)
    assert solvable.is_solvable(SOLVER, Rules(), "CCT")
