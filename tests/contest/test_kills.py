"""A game in which a player was killed is played again, unless the player may be behind it."""

import json

from scrabble_ref import Rules
from scrabble_ref.contest.kills import Kills
from scrabble_ref.game.events import Dealt, Ended, Fault, Faulted, Started
from scrabble_ref.game.result import result_of
from scrabble_ref.store.fixture import Fixture
from scrabble_ref.store.record import Record
from tests.classroom import IDLE, hand_in, tournament
from tests.platforms import linux_only

KILLED = Fault("crash", "", cause="killed")


class Scripted:
    """An executor. For each game it is told who is killed in each attempt."""

    def __init__(self, games):
        self.attempts = [iter(attempts) for attempts in games]

    def run(self, fixtures):
        for fixture in fixtures:
            start = [Started(0, fixture.table, 0, Rules(), "cpu"), Dealt(0, 1, ("", ""))]
            killed = [
                Faulted(0, name, KILLED) for name in next(self.attempts[fixture.number]).split()
            ]
            yield Record.of(fixture, result_of([*start, *killed, Ended(0, None)]))


def stored_faults(*games, kills=None):
    kills = kills or Kills()
    fixtures = [Fixture(("ada", "bob"), number) for number in range(len(games))]
    records = filter(None, kills.records_that_count(Scripted(games), fixtures))
    records = sorted(records, key=lambda record: record.fixture)
    kills.warn()
    return [" ".join(json.loads(record.summary)["faults"]) for record in records]


def test_a_kill_that_does_not_repeat_is_nobodys_fault(caplog):
    assert stored_faults(["ada", ""], [""], ["ada", "bob", ""]) == ["", "", ""]
    assert "ada was killed in 2 games, which were played again" in caplog.text


def test_each_replay_is_on_a_deal_of_its_own():
    executor, fixture = Scripted([["ada", "bob", ""]]), Fixture(("ada", "bob"), 0)
    [record] = filter(None, Kills().records_that_count(executor, [fixture]))
    assert record.fixture == fixture.again("killed").again("killed")


def test_a_kill_in_one_replay_cancels_all_of_that_entrys_replays(caplog):
    assert stored_faults(["ada", ""], ["ada", "ada"], ["bob", ""]) == ["ada", "ada", ""]
    assert "--replay" in caplog.text


def test_an_entry_that_is_killed_in_many_games_gets_no_replay():
    assert stored_faults(*[["ada"]] * 5) == ["ada"] * 5


def test_kills_add_up_over_the_passes_of_a_run():
    kills = Kills()
    passes = [stored_faults(["ada", ""], kills=kills) for _ in range(5)]
    assert passes == [[""], [""], [""], ["ada"], ["ada"]]


def test_a_rival_is_not_blamed_for_dying_beside_an_entry_that_kills_itself():
    assert stored_faults(["ada bob", "ada"]) == ["ada"]


# Its games share one byte, so it is killed only in the first.
KILLED_ONCE = """
import mmap, os
from scrabble_ref import Board, player

killed = mmap.mmap(-1, 1)

@player
def ada(turn):
    if not killed[0]:
        killed[0] = 1
        os.kill(os.getpid(), 9)
    return Board().across(turn.tiles)
"""


@linux_only
def test_a_game_is_played_again_after_a_real_kill(tmp_path, caplog):
    standings = tournament(hand_in(tmp_path, ada=KILLED_ONCE, bob=IDLE), isolation="process").run()
    assert (standings.games, standings.fault_reports) == (2, [])
    assert standings.standings[0].wins == 2
    assert "ada was killed in 1 game" in caplog.text


def test_blame_lasts_into_a_knockout_and_no_kill_is_told_of_twice(caplog):
    kills = Kills()
    assert stored_faults(["ada", "ada"], ["bob", ""], kills=kills) == ["ada", ""]
    caplog.clear()
    assert stored_faults(["ada", ""], kills=kills) == ["ada"]
    assert "ada was killed again" in caplog.text and "bob" not in caplog.text
