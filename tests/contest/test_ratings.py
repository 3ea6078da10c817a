import math
import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrabble_ref.contest.ratings import ELO, rate


def simulated(strengths, size, deals, seed, shared=True):
    source, outcomes = random.Random(seed), Counter()
    for table in combinations(sorted(strengths), size):
        odds = [math.exp(strengths[name]) for name in table]
        for deal in range(deals):
            winners = source.choices(table, odds, k=size)
            outcomes.update((deal if shared else None, table, name) for name in winners)
    return outcomes


def strict_order(names, deals):
    """The earlier name wins both games of every deal."""
    return {(deal, t, t[0]): 2 for t in combinations(names, 2) for deal in range(deals)}


def width(rating):
    return rating.high - rating.low


FIVE = dict(zip("abcde", (1.0, 0.4, 0.0, -0.3, -1.1), strict=True))


# From choix 0.4.1: `opt_pairwise` and `opt_top1` on these games, with alpha=0.02, in Elo.
# They are recorded because choix needs scipy, which is slow to install.
CHOIX = {
    2: [144.69, 51.41, 1.05, -24.06, -173.1],
    3: [149.05, 85.55, 43.02, -46.01, -231.61],
    4: [193.46, 83.1, 33.82, -177.09, -133.29],
}


@pytest.mark.parametrize("size", CHOIX)
def test_the_fit_agrees_with_choix(size):
    fitted = [rating.rating for rating in sorted(rate(simulated(FIVE, size, 6, seed=size)))]
    assert fitted == pytest.approx(CHOIX[size], abs=0.1)


def test_the_order_of_games_changes_nothing():
    outcomes = simulated(FIVE, 3, 8, seed=1)
    mixed = dict(random.Random(0).sample(list(outcomes.items()), len(outcomes)))
    assert rate(mixed) == rate(outcomes)


def test_twenty_to_nil_is_told_apart_and_may_be_better_still():
    winner, loser = rate(strict_order("ab", 10))
    assert (winner.name, winner.tied_with_next) == ("a", False)
    assert 0 < winner.rating - winner.low < winner.high - winner.rating < 1500
    assert loser.high < 0 < winner.low
    assert loser.low == pytest.approx(-winner.high)


def test_a_strict_order_is_told_apart():
    ratings = rate(strict_order("abcd", 3))
    assert [rating.name for rating in ratings] == list("abcd")
    assert not any(rating.tied_with_next for rating in ratings)
    assert all(rating.low + 100 < rating.rating < rating.high - 100 for rating in ratings)


def test_one_deal_tells_nobody_apart():
    assert [rating.tied_with_next for rating in rate(strict_order("ab", 1))] == [True, False]


def test_a_pair_that_splits_every_deal_is_tied_and_still_uncertain():
    first, _ = rate({(deal, ("a", "b"), name): 1 for deal in range(10) for name in "ab"})
    assert first.tied_with_next
    assert first.low < -20 and first.high > 20


@pytest.mark.parametrize("outcomes", [{}, {(0, ("a", "b"), None): 2, (None, ("b", "c"), None): 2}])
def test_without_a_decided_game_nobody_is_rated(outcomes):
    assert rate(outcomes) == []


def test_a_player_with_no_decided_game_moves_nobody():
    outcomes = simulated(FIVE, 2, 10, seed=2)
    assert rate(outcomes + Counter({(0, ("a", "z"), None): 9})) == rate(outcomes)


def test_four_times_the_games_on_deals_of_their_own_halve_an_interval():
    outcomes = simulated(FIVE, 2, 20, seed=3, shared=False)
    more = {outcome: 4 * count for outcome, count in outcomes.items()}
    for few, many in zip(rate(outcomes), rate(more), strict=True):
        assert width(many) == pytest.approx(width(few) / 2, rel=0.05)


def test_an_interval_does_not_depend_on_how_many_deals_are_worked_on_at_once(monkeypatch):
    outcomes = simulated(FIVE, 2, 10, seed=4)
    whole = rate(outcomes)
    monkeypatch.setattr("scrabble_ref.contest.ratings._DEALS_AT_ONCE", 3)
    assert list(map(width, rate(outcomes))) == pytest.approx(list(map(width, whole)))


def test_groups_that_never_met_cannot_be_compared():
    tables = [("a", "b"), ("c", "d")]
    outcomes = {(deal, t, name): 1 for deal in range(20) for t in tables for name in t}
    assert all(width(rating) > 1000 for rating in rate(outcomes))


def test_repeating_the_same_deals_adds_little_certainty():
    outcomes = simulated(FIVE, 2, 20, seed=3)
    repeated = {outcome: 9 * count for outcome, count in outcomes.items()}
    for once, often in zip(rate(outcomes), rate(repeated), strict=True):
        assert width(often) == pytest.approx(width(once), rel=0.15)


@st.composite
def any_outcomes(draw):
    tables = list(combinations("abcdef", draw(st.integers(2, 4))))
    outcome = st.sampled_from(tables).flatmap(
        lambda table: st.tuples(
            st.none() | st.integers(0, 4), st.just(table), st.sampled_from([None, *table])
        )
    )
    return draw(st.dictionaries(outcome, st.sampled_from([1, 2, 50, 5000]), max_size=25))


@settings(max_examples=50)
@given(any_outcomes())
def test_every_rating_is_finite_and_inside_its_interval(outcomes):
    ratings = rate(outcomes)
    assert all(-math.inf < r.low < r.rating < r.high < math.inf for r in ratings)
    assert sum(rating.rating for rating in ratings) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("shared", [False, True])
def test_intervals_cover_the_truth_about_95_times_in_100(shared):
    covered = [
        rating.low < ELO * FIVE[rating.name] < rating.high
        for seed in range(200)
        for rating in rate(simulated(FIVE, 2, 10, seed, shared))
    ]
    assert 0.92 <= sum(covered) / len(covered) <= 0.98
