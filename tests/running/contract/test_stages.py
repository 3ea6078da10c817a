"""Set-up, faults and the end of a game."""

import sys
import time

import pytest

from scrabble_ref import Referee, ScrabbleError
from tests.running.contract.modes import in_threads_and
from tests.toys import RULES, WORDS, Idle, Quick, of_kind, won_cleanly


@in_threads_and("cpu", "wall")
def test_set_up_has_a_price(play):
    class Studious(Quick):
        def set_dictionary(self, dictionary):
            for _ in range(20):  # a stall of the machine is free, with any sleep that it covers
                time.sleep(0.005)

    assert of_kind(play(Studious, setup_time=0), "go")[0].time >= 0.08


@in_threads_and("cpu", "fallback")
def test_set_up_that_never_ends_is_a_fault(play, monkeypatch):
    class Stuck(Quick):
        def set_dictionary(self, dictionary):
            time.sleep(20)

    monkeypatch.setattr("scrabble_ref.core.faults.SETUP_GRACE", 1.5)
    result = play(Stuck, Quick, setup_time=0)
    assert result.winner == "Quick"
    assert result.faults["Stuck"].kind == "timeout"
    assert "set_dictionary" in result.faults["Stuck"].message


@in_threads_and("cpu", "fallback")
def test_a_game_ends_promptly(play):
    class Dawdler(Idle):
        def stop_playing(self):
            time.sleep(20)

    result = play(Dawdler, Quick)
    assert result.winner == "Quick"
    assert "stop_playing" in result.faults["Dawdler"].message
    assert result.events[-1].kind == "end"


class Raises(Quick):
    def start_competition(self, seat):
        raise KeyError("Q")


class Exits(Quick):
    def start_competition(self, seat):
        sys.exit(3)


class BadConstructor(Quick):
    def __init__(self, needs):
        pass


class BadIndex(Quick):
    def set_dictionary(self, dictionary):
        raise ValueError("no index")


class AfterAStall(Quick):
    """Passes once, so that it cannot win before its rival has acted."""

    def start_competition(self, seat):
        seat.queue.get()
        super().start_competition(seat)


@in_threads_and("cpu", "fallback")
def test_a_failure_harms_one_player_and_shows_its_own_traceback(play):
    expected = {
        Raises: ("exception", "KeyError: 'Q'"),
        Exits: ("exit", "sys.exit(3)"),
        BadConstructor: ("exception", "needs"),
        BadIndex: ("exception", "no index"),
    }
    result = play(*expected, AfterAStall)
    assert (result.winner, len(result.faults)) == ("AfterAStall", len(expected))
    for bad, (kind, cause) in expected.items():
        fault = result.faults[bad.__name__]
        assert fault.kind == kind and cause in fault.message
    assert "in start_competition" in result.faults["Raises"].traceback
    assert "scrabble_ref/" not in result.faults["Raises"].traceback


@in_threads_and("cpu", "fallback")
def test_a_referee_is_reusable(mode):
    def refuse(event):
        raise RuntimeError("the observer broke")

    class Fresh(Quick):
        def __init__(self):
            self.games = 0

        def start_competition(self, seat):
            self.games += 1
            assert self.games == 1
            super().start_competition(seat)

    with Referee(WORDS, rules=RULES, **mode) as referee:
        won_cleanly(referee.play([Fresh]), "Fresh")
        with pytest.raises(RuntimeError, match="observer"):
            referee.play([Fresh], on_event=refuse)
        with pytest.raises(ScrabbleError, match="no_such_module"):
            referee.play([Fresh, "no_such_module"])
        won_cleanly(referee.play([Fresh]), "Fresh")


@in_threads_and("cpu", "fallback")
def test_being_slow_to_unwind_is_not_blamed_on_stop_playing(play):
    class SlowToUnwind(Quick):
        def start_competition(self, seat):
            try:
                super().start_competition(seat)
            finally:
                time.sleep(20)

        def stop_playing(self):
            pass

    won_cleanly(play(SlowToUnwind), "SlowToUnwind")


@in_threads_and("cpu")
def test_a_class_with_no_stop_playing_is_never_blamed_for_a_slow_one(play):
    class Unlucky(Quick):
        def __init__(self):
            # As if the machine stalled just as the inherited, empty method was called.
            self.stop_playing = lambda: time.sleep(20)

    won_cleanly(play(Unlucky), "Unlucky")
