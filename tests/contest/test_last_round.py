"""The standings' time for the round that decides a game."""

import pytest

from scrabble_ref.contest.standings import standings_of
from scrabble_ref.formatting import duration
from scrabble_ref.game import events as e
from scrabble_ref.store.database import open_store
from tests.reports import CAT, CATS, dealt, store_games


def standings(tmp_path, *races):
    """Each race is the microseconds that ada and bob took in the last round."""
    games = [
        (
            ("ada", "bob"),
            "ada",
            [
                dealt(1, "TCA"),
                e.Go(1, "bob", 1, CAT, 0.5),
                dealt(2, "TCAS"),
                e.Go(2, "ada", 2, CATS, ada / 1e6),
                *([e.Late(2, "bob", 2, CATS, bob / 1e6)] if bob else []),
            ],
        )
        for ada, bob in races
    ]
    with open_store(store_games(tmp_path / "results.db", games)) as store:
        return standings_of(store)


def test_it_is_the_median_of_the_last_boards_whether_first_or_late(tmp_path):
    result = standings(tmp_path, (9, 13), (10, 15), (700, None))
    times = [row.last_round_time for row in result.standings]
    assert times == [0.00001, 0.000014]
    assert [duration(time) for time in times] == ["0.010 ms", "0.014 ms"]


def test_a_player_that_finished_only_earlier_rounds_has_none(tmp_path):
    bob = standings(tmp_path, (10, None)).standings[1]
    assert (bob.median_time, bob.last_round_time) == (0.5, None)


@pytest.mark.parametrize(("bob", "warned"), [(19, True), (21, False)])
def test_neighbours_that_the_clock_cannot_tell_apart_are_named(tmp_path, bob, warned):
    warnings = standings(tmp_path, (10, bob)).warnings
    assert any("ada and bob differ by less than the cpu clock" in w for w in warnings) == warned
