"""Simulated fields. A player's name ends in its rating, and an idle one never finishes."""

import random
from collections import Counter

import pytest

from scrabble_ref.contest.pairing import CHANCES, Pairing


def field(*ratings):
    return [f"p{at:02} {rating}" for at, rating in enumerate(ratings)]


def rating(name):
    return int(name.split()[1])


def play(names, budget, games=(), seed=1):
    """Resume from `games`, and return them all, each as a fixture and its winner."""
    pairing, luck, games = Pairing(names, seed), random.Random(len(games)), list(games)
    for fixture, winner in games:
        pairing.add(fixture, winner, filter(None, [winner]))
    while len(games) < budget and (fixtures := pairing.next_pass(budget - len(games))):
        for fixture in fixtures:
            able = [name for name in fixture.table if "idle" not in name]
            odds = [10 ** (rating(name) / 400) for name in able]
            winner = luck.choices(able, odds)[0] if able else None
            pairing.add(fixture, winner, filter(None, [winner]))
            games.append((fixture, winner))
    assert len({fixture for fixture, _ in games}) == len(games)
    return games


def games_each(games):
    return Counter(name for fixture, _ in games for name in fixture.table)


@pytest.mark.parametrize("size", [3, 10, 11])
def test_the_budget_is_spent_exactly_and_evenly(size):
    games = play(field(*range(0, 20 * size, 20)), 701)
    each = games_each(games).values()
    assert len(games) == 701
    assert min(each) > 0.85 * max(each)


def test_most_games_are_between_near_neighbours():
    games = play(field(*range(0, 2000, 100)), 2000)
    gaps = [abs(rating(fixture.table[0]) - rating(fixture.table[1])) for fixture, _ in games]
    assert sum(gap <= 300 for gap in gaps) > 0.7 * len(gaps)  # 28% of all tables are so close


def test_a_clear_order_is_settled_early():
    assert 30 <= len(play(field(0, 1000, 2000), 1000)) < 100


def test_equals_are_settled_once_their_gap_is_known_to_be_small():
    assert 1000 < len(play(field(0, 0), 10_000)) < 1500


def test_a_late_entry_catches_up_against_several_neighbours():
    names = field(*range(0, 600, 50))
    before = play(names, 600)
    games = play([*names, "late 300"], 800, before)
    each = games_each(games)
    assert each["late 300"] >= 100
    assert min(each.values()) > 0.7 * max(each.values())


def test_entries_that_never_finish_stop_meeting_but_go_on_playing():
    games = play([*field(*range(0, 80, 10)), "idle a", "idle b"], 900)
    each = games_each(games)
    assert sum(winner is None for _, winner in games) < 1.5 * CHANCES
    assert min(each.values()) > 0.8 * max(each.values())


@pytest.mark.parametrize("able", [[], field(0)])
def test_a_field_that_hardly_finishes_is_soon_settled(able):
    assert len(play([*able, "idle a", "idle b", "idle c"], 1000)) < 150


def test_the_seed_decides_the_pairing():
    names = field(*[0] * 10)
    assert play(names, 40) == play(names[::-1], 40) != play(names, 40, seed=2)
