"""What holds for every player in every mode.

A player may run in another process, so it tells a test what it saw by asserting (which makes
a fault) and by winning. Tests that need shared memory are in test_threads.py.
"""

import itertools
import queue
import signal
import sys
import threading
import time
from dataclasses import replace

import pytest

from scrabble_ref import (
    Dictionary,
    GameOver,
    PlayScrabble,
    Referee,
    ScrabbleError,
    player,
)
from tests.toys import RULES, WORDS, Idle, Quick, gos, line, of_kind, quick


@pytest.fixture
def play(mode):
    def play(*players, words=WORDS, seed=1, on_event=None, **rules):
        with Referee(words, rules=replace(RULES, **rules), **mode) as referee:
            return referee.play(players, seed=seed, on_event=on_event)

    return play


def won_cleanly(result, name):
    assert result.faults == {}
    assert result.winner == name


def test_the_first_legal_board_of_the_last_round_wins(play):
    seen = []
    result = play(Idle, Quick, on_event=seen.append)
    won_cleanly(result, "Quick")
    assert gos(result) == [("Quick", 1), ("Quick", 2), ("Quick", 3)]
    assert (result.players, result.seed, list(result.events)) == (("Idle", "Quick"), 1, seen)
    times = [event.time for event in result.events]
    assert times == sorted(times)


def test_when_all_pass_the_next_tile_is_dealt_and_nobody_wins(play):
    @player
    def passes(turn):
        return None

    class Returns(PlayScrabble):
        def start_competition(self, seat):
            pass

    result = play(Idle, passes, Returns)
    won_cleanly(result, None)
    assert [event.reason for event in of_kind(result, "stall")] == ["passed"] * 3


def test_waiting_with_a_timeout_is_not_passing(play):
    class Patient(PlayScrabble):
        def start_competition(self, seat):
            while True:
                seat.queue.get(timeout=50)

    result = play(Patient, round_timeout=0.02)
    won_cleanly(result, None)
    assert [event.reason for event in of_kind(result, "stall")] == ["timeout"] * 3


def test_a_timeout_on_the_queue_raises_empty(play):
    class Impatient(Quick):
        def start_competition(self, seat):
            for take in (seat.queue.get, seat.queue.latest):
                try:
                    take(timeout=0.002)
                except queue.Empty:
                    continue
                raise AssertionError("a tile came from nowhere")
            super().start_competition(seat)

    result = play(Impatient)
    won_cleanly(result, "Impatient")
    assert of_kind(result, "go")[0].time >= 0.004


def test_a_second_thread_may_wait_for_tiles_without_passing(play):
    class Listener(PlayScrabble):
        def start_competition(self, seat):
            heard = queue.Queue()

            def listen():
                try:
                    while True:
                        heard.put(seat.queue.get())
                except GameOver:
                    heard.put(None)

            threading.Thread(target=listen, daemon=True).start()
            seat.submit(line(seat.tiles))
            while draw := heard.get():
                seat.submit(line(draw.tiles))

    result = play(Listener, Idle)
    won_cleanly(result, "Listener")
    assert of_kind(result, "stall") == []


def test_a_player_may_ignore_new_tiles(play):
    class Behind(PlayScrabble):
        def start_competition(self, seat):
            while seat.queue.empty():
                pass
            assert seat.tiles == "AA"
            assert seat.submit(line("AA")).reason == "stale"
            assert seat.submit("not even a board").reason == "stale"
            assert seat.queue.get() == (2, "A", "AAA")
            assert seat.queue.get() == (3, "A", "AAAA")
            assert seat.submit(line(seat.tiles))

    @player
    def early(turn):
        return line(turn.tiles) if len(turn.tiles) < 4 else None

    result = play(Behind, early)
    won_cleanly(result, "Behind")
    assert of_kind(result, "illegal") == []


def test_a_player_pays_for_its_own_mistakes(play):
    class Clumsy(Quick):
        def start_competition(self, seat):
            for _ in range(50):
                verdict = seat.submit({(0, 0): "A", (5, 5): "A"})
                assert (verdict.reason, verdict.squares) == ("disconnected", ((5, 5),))
            super().start_competition(seat)

    result = play(Clumsy, Idle)
    won_cleanly(result, "Clumsy")
    assert [event.squares for event in of_kind(result, "illegal")] == [((5, 5),)] * 3


def test_the_player_is_not_trusted(play):
    class Fickle:
        """Legal the first time that it is read, and never again."""

        def __init__(self, tiles):
            self.once = iter(line(tiles).items())

        def items(self):
            return self.once

    class Endless:
        def items(self):
            return (((0, column), "A") for column in itertools.count())

    class Sly(PlayScrabble):
        def start_competition(self, seat):
            assert seat.submit(Endless()).reason == "malformed"
            cells = dict(line(seat.tiles))
            seat.submit(cells)
            cells.clear()
            while True:
                seat.submit(Fickle(seat.queue.get().tiles))

    result = play(Sly)
    won_cleanly(result, "Sly")
    assert [str(go.board) for go in of_kind(result, "go")] == ["AA", "AAA", "AAAA"]


def test_any_storage_will_do(play):
    class Column(list):
        def items(self):
            return (((row - 10**12, 7), letter) for row, letter in enumerate(self))

    @player
    def lists(turn):
        return Column(turn.tiles)

    won_cleanly(play(lists), "lists")


def test_one_go_a_round(play):
    class Eager(PlayScrabble):
        def start_competition(self, seat):
            while True:
                assert not seat.submit(line(seat.tiles + "A"))
                for _ in range(5):
                    seat.submit(line(seat.tiles))
                seat.queue.get()

    result = play(Eager, Eager)
    assert result.faults == {}
    assert [number for _, number in gos(result)] == [1, 2, 3]


def test_work_stops_when_it_is_stale(play):
    @player
    def slow_starter(turn):
        if len(turn.tiles) == 2:
            while True:
                try:
                    turn.checkpoint()
                except Exception:
                    raise AssertionError("Interrupted must not be an Exception") from None
        if len(turn.tiles) == 3:
            assert turn.previous is None
            return line("AAA")
        return turn.previous.across("A", at=(0, 3))

    @player
    def opener(turn):
        return line("AA") if len(turn.tiles) == 2 else None

    result = play(slow_starter, opener)
    won_cleanly(result, "slow_starter")
    assert gos(result) == [("opener", 1), ("slow_starter", 2), ("slow_starter", 3)]


def test_an_illegal_board_is_not_handed_back_as_previous(play):
    @player(setup=len)
    def hopeful(turn):
        assert turn.previous is None
        assert turn.prepared == len(turn.dictionary) == 39
        return line("AAAA")

    won_cleanly(play(hopeful), "hopeful")


def test_set_up_has_a_price(play):
    class Studious(Quick):
        def set_dictionary(self, dictionary):
            time.sleep(0.1)

    assert of_kind(play(Studious, setup_time=0), "go")[0].time >= 0.08


def test_set_up_that_never_ends_is_a_fault(play, monkeypatch):
    class Stuck(Quick):
        def set_dictionary(self, dictionary):
            time.sleep(20)

    monkeypatch.setattr("scrabble_ref.referee.runner.SETUP_GRACE", 1.5)
    result = play(Stuck, Quick, setup_time=0)
    assert result.winner == "Quick"
    assert result.faults["Stuck"].kind == "timeout"
    assert "set_dictionary" in result.faults["Stuck"].message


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


@pytest.mark.parametrize(
    ("bad", "kind", "cause"),
    [
        (Raises, "exception", "KeyError: 'Q'"),
        (Exits, "exit", "sys.exit(3)"),
        (BadConstructor, "exception", "needs"),
        (BadIndex, "exception", "no index"),
    ],
)
def test_one_failure_harms_one_player(play, bad, kind, cause):
    result = play(bad, AfterAStall)
    assert result.winner == "AfterAStall"
    [(name, fault)] = result.faults.items()
    assert (name, fault.kind) == (bad.__name__, kind)
    assert cause in fault.message


def test_a_fault_shows_the_players_own_traceback(play):
    traceback = play(Raises).faults["Raises"].traceback
    assert "in start_competition" in traceback
    assert "scrabble_ref/" not in traceback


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
            referee.play([Fresh, Idle], on_event=refuse)
        with pytest.raises(ScrabbleError, match="no_such_module"):
            referee.play([Fresh, "no_such_module"])
        won_cleanly(referee.play([Fresh]), "Fresh")


@pytest.mark.parametrize(
    ("start", "final", "per_go", "sizes"),
    [(2, 2, 1, [2]), (7, 15, 2, [7, 9, 11, 13, 15]), (3, 40, 20, [3, 23, 40])],
)
def test_any_length_of_game(play, start, final, per_go, sizes):
    result = play(quick, start_tiles=start, final_tiles=final, tiles_per_go=per_go)
    assert [len(go.board) for go in of_kind(result, "go")] == sizes


def test_the_seed_decides_the_tiles_and_each_players_random(play):
    class Tells(PlayScrabble):
        def start_competition(self, seat):
            raise ValueError(f"{seat.tiles} {seat.random.random()}")

    def told(seed):
        result = play(Tells, Tells, words=Dictionary(["AB"]), seed=seed, bag=None, start_tiles=4)
        return [result.faults[name].message for name in ("Tells", "Tells#2")]

    first = told(1)
    assert first == told(1)
    assert len({message.split()[2] for message in first + told(2)}) == 4


def test_a_function_that_misses_one_interruption_gets_another(play):
    @player
    def deaf_at_first(turn):
        if len(turn.tiles) == 2 and threading.current_thread() is threading.main_thread():
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
            signal.sigtimedwait([signal.SIGUSR1], 1)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGUSR1])
        while len(turn.tiles) == 2:
            turn.checkpoint()
        return line(turn.tiles)

    @player
    def opener(turn):
        time.sleep(0.05)
        return line("AA") if len(turn.tiles) == 2 else None

    won_cleanly(play(deaf_at_first, opener), "deaf_at_first")


def test_being_slow_to_unwind_is_not_blamed_on_stop_playing(play):
    class SlowToUnwind(Quick):
        def start_competition(self, seat):
            try:
                super().start_competition(seat)
            finally:
                time.sleep(0.249)

    won_cleanly(play(SlowToUnwind), "SlowToUnwind")
