import dataclasses
import math

import pytest

from scrabble_ref import Rules, ScrabbleError
from scrabble_ref.game.rules import rack_sizes


def test_the_default_game_goes_from_seven_tiles_to_fifteen():
    assert rack_sizes(Rules()) == [7, 8, 9, 10, 11, 12, 13, 14, 15]


@pytest.mark.parametrize(
    ("start", "final", "step", "sizes"),
    [(2, 2, 1, [2]), (3, 9, 3, [3, 6, 9]), (3, 8, 3, [3, 6, 8]), (3, 4, 50, [3, 4])],
)
def test_any_length_of_game_ends_on_the_final_rack(start, final, step, sizes):
    assert rack_sizes(Rules(start_tiles=start, final_tiles=final, tiles_per_go=step)) == sizes


IMPOSSIBLE = {
    "start_tiles": [1, -7, 7.0, "7", True, None],
    "final_tiles": [6, 10**9],
    "tiles_per_go": [0, -1],
    "min_word_length": [1, 8],
    "deal": ["Shared", None, []],
    "round_timeout": [0, -1, math.nan, math.inf, "5", None, True, 2**1024],
    "setup_time": [-0.1, math.nan, math.inf],
    "bag": ["", "A B", "A1", ["A"]],
}


@pytest.mark.parametrize(
    ("name", "value"), [(name, value) for name, values in IMPOSSIBLE.items() for value in values]
)
def test_impossible_rules_are_refused_when_made(name, value):
    with pytest.raises(ScrabbleError, match=f"{name}|at least 8"):
        Rules(**{name: value})


def test_set_up_may_have_no_free_time():
    assert Rules(setup_time=0).setup_time == 0


def test_a_bag_is_kept_as_whole_capitals():
    assert Rules(bag="ab?n\N{COMBINING TILDE}").bag == "AB?Ñ"


def test_rules_are_frozen_values():
    assert len({Rules(bag="ab"), Rules(bag="AB"), Rules()}) == 2
    with pytest.raises(dataclasses.FrozenInstanceError):
        Rules().final_tiles = 7
