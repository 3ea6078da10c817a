import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrabble_ref.authors.sequential import SequentialTest

PAIRS = [(2, 0), (1, 1), (0, 2), (1, 0), (0, 1), (0, 0)]


def after(pairs):
    test = SequentialTest()
    for pair in pairs:
        test.add_pair(*pair)
    return test


def test_a_clean_sweep_is_clear_after_sixteen_games():
    assert after([(2, 0)] * 7).verdict == "undecided"
    assert after([(2, 0)] * 8).verdict == "better"
    assert after([(0, 2)] * 8).verdict == "worse"


def test_games_with_no_winner_are_no_evidence():
    assert after([(0, 0)] * 500).interval == (0, 1)
    assert after([(2, 0), (0, 0), (1, 1)]).interval == after([(2, 0), (1, 1)]).interval


@given(st.lists(st.tuples(st.sampled_from(PAIRS), st.integers(1, 40)), max_size=6))
def test_the_interval_holds_the_score_and_agrees_with_the_verdict(runs):
    pairs = [pair for pair, times in runs for _ in range(times)]
    test = after(pairs)
    low, high = test.interval
    assert (test.verdict == "better") == (low >= 0.5)
    assert (test.verdict == "worse") == (high <= 0.5)
    if decided := sum(map(sum, pairs)):
        assert low <= sum(wins for wins, _ in pairs) / decided <= high


def test_a_long_match_gives_a_narrow_interval():
    low, high = after([(2, 0), (1, 1)] * 20_000).interval
    assert 0.73 < low < 0.75 < high < 0.77


@pytest.mark.parametrize("pairs", [[(2, 0), (1, 1), (1, 1), (0, 2)], [(2, 0), (0, 2)]])
def test_equal_players_seldom_get_a_verdict_however_often_one_looks(pairs):
    source, verdicts = random.Random(0), 0
    for _ in range(200):
        test = SequentialTest()
        for _ in range(50):
            test.add_pair(*source.choice(pairs))
            if test.verdict != "undecided":
                verdicts += 1
                break
    assert verdicts <= 10
