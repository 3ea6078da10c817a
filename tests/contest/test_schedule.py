import math
from collections import Counter
from functools import lru_cache
from itertools import chain
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrabble_ref import Rules
from scrabble_ref.contest.playing_order import (
    Costs,
    in_order,
    parts_of_a_round_robin,
    parts_of_a_sample,
)
from scrabble_ref.contest.schedule import round_robin, sample
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import SetUp
from scrabble_ref.isolation.pool import KEPT_WARM
from scrabble_ref.store.database import open_store
from scrabble_ref.store.fixture import Fixture
from tests.reports import dealt, store_games

quick = settings(deadline=None, derandomize=True, max_examples=150)
counts, sizes, seeds = st.integers(4, 40), st.integers(2, 4), st.integers(0, 99)
opponent_counts = st.integers(2, 12)


def field(count):
    return [f"p{at:03}" for at in range(count)]


def seated(tables):
    return Counter(name for table in tables for name in table)


def reached(tables, start, steps):
    found = {start}
    for _ in range(steps):
        found = found.union(*(table for table in tables if found.intersection(table)))
    return found


def assert_sound(tables, names, size, opponents):
    assert len(set(tables)) == len(tables)
    assert all(len(table) == size and list(table) == sorted(set(table)) for table in tables)
    assert reached(tables, names[0], len(names)) == set(names)
    wanted = min(math.ceil(opponents / (size - 1)), math.comb(len(names) - 1, size - 1))
    assert min(seated(tables).values()) >= wanted
    return wanted


def starts(tables):
    warm = lru_cache(KEPT_WARM)(str)
    for table in tables:
        for name in table:
            warm(name)
    return warm.cache_info().misses


def test_a_round_robin_has_every_table_once():
    assert round_robin("cab", 2, 20) == [("a", "b"), ("a", "c"), ("b", "c")]


def test_a_huge_round_robin_is_refused_with_a_way_out():
    with pytest.raises(ScrabbleError, match="--opponents"):
        round_robin(field(300), 4, 20)


def test_one_opponent_each_is_refused():
    with pytest.raises(ScrabbleError, match="at least 2"):
        sample(field(6), 2, 1, 0)


@quick
@given(counts, sizes, opponent_counts, seeds)
def test_a_sample_is_balanced_and_connected(count, size, opponents, seed):
    tables = sample(field(count), size, opponents, seed)
    wanted = assert_sound(tables, field(count), size, opponents)
    assert max(seated(tables).values()) <= wanted + 1


@pytest.mark.parametrize("count", range(3, 20))
def test_pairs_meet_as_many_opponents_as_asked(count):
    for opponents in range(2, count):
        assert len(sample(field(count), 2, opponents, 0)) == math.ceil(count * opponents / 2)


def test_a_large_sample_links_players_in_few_steps():
    names = field(300)
    assert reached(sample(names, 2, 10, 0), names[0], 6) == set(names)


def test_a_sample_depends_on_the_seed_and_not_on_the_order_of_names():
    names = field(20)
    assert sample(names, 2, 4, 1) == sample(names[::-1], 2, 4, 1) != sample(names, 2, 4, 2)


@quick
@given(counts, sizes, opponent_counts, seeds, st.integers(0, 5), st.integers(0, 3))
def test_late_entries_keep_the_earlier_tables(count, size, opponents, seed, late, gone):
    earlier = sample(field(count + gone), size, opponents, seed)
    names = field(count + gone + late)[gone:]
    tables = sample(names, size, opponents, seed, earlier)
    assert {table for table in earlier if set(table) <= set(names)} <= set(tables)
    assert_sound(tables, names, size, opponents)
    assert sample(names, size, opponents, seed, tables) == tables


@given(sizes, st.integers(0, 50))
def test_a_shared_deal_puts_everyone_in_every_seat(size, deal):
    shared, table = (
        SimpleNamespace(rules=Rules(deal="shared"), seed=7, kind="tournament"),
        tuple(field(size)),
    )
    games = [Fixture(table, deal * size + turn) for turn in range(size)]
    assert all(set(seat) == set(table) for seat in zip(*(g.seating() for g in games), strict=True))
    [seed] = {game.seed(shared) for game in games}
    assert Fixture(tuple("wxyz"[:size]), deal * size).seed(shared) != seed
    assert Fixture(table, (deal + 1) * size).seed(shared) != seed


def games_at(tables, games=20):
    return [Fixture(table, number) for table in tables for number in range(games)]


@quick
@given(st.integers(2, 60))
def test_where_set_ups_are_dear_a_round_robin_starts_each_player_once_a_block(count):
    fixtures = games_at(round_robin(field(count), 2, 3), 3)
    ordered = in_order(fixtures, Costs(set_up=30))
    assert sorted(ordered) == fixtures
    assert starts(f.table for f in ordered) <= sum(range(count, 0, -(KEPT_WARM - 2)))


@pytest.mark.parametrize(("count", "size"), [(5, 2), (12, 2), (17, 2), (30, 2), (60, 2), (14, 3)])
def test_a_round_robin_that_is_stopped_early_has_spread_its_games(count, size):
    names = field(count)
    fixtures = games_at(round_robin(names, size, 20))
    ordered = in_order(fixtures, Costs(game=1))
    assert sorted(ordered) == fixtures and starts(f.table for f in ordered) <= len(ordered) / 10
    for sixteenths in range(2, 17):
        played = ordered[: len(ordered) * sixteenths // 16]
        games, fair = Counter(chain(*(f.table for f in played))), len(played) * size / count
        assert all(0.6 * fair <= games[name] <= 1.6 * fair for name in names)


@pytest.fixture
def parts(tmp_path):
    """A schedule's parts, once a game of 9 s has shown how long a set-up `took`."""

    def parts(parts_of, tables, took):
        events = [*(SetUp(0, name, took) for name in ("ada", "bob")), dealt(1, "TCA")]
        db = store_games(tmp_path / f"{took}.db", [(("ada", "bob"), None, events)])
        with open_store(db) as store:
            first, rest = parts_of(games_at(tables), store)
        assert sorted(first + rest) == games_at(sorted(tables))
        return first, rest

    return parts


def test_a_first_visit_to_every_table_shows_what_the_rest_may_cost(parts):
    tables = round_robin(field(30), 2, 20)
    (first, dear), (_, cheap) = (parts(parts_of_a_round_robin, tables, took) for took in (60, 1))
    assert sorted(first) == games_at(tables, 2)
    assert starts(f.table for f in dear) <= 60 < 200 < starts(f.table for f in cheap)


@pytest.mark.parametrize("size", [2, 3])
def test_a_sample_is_played_in_rounds_unless_it_must_save_starts(parts, size):
    tables = sample(field(100), size, 10, 0)
    (first, dear), (_, cheap) = (parts(parts_of_a_sample, tables, took) for took in (60, 1))
    for round in (first, cheap):
        games = Counter(chain(*(f.table for f in round[: 20 * 90 // size])))
        assert (len(games), set(games.values())) == (90, {20})
    assert starts(f.table for f in dear) < starts(f.table for f in cheap)
