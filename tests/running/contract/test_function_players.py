"""Interruption, and the previous board."""

import signal
import threading
import time

from scrabble_ref import player
from tests.platforms import linux_only
from tests.running.contract.modes import in_threads_and
from tests.toys import gos, line, won_cleanly


@in_threads_and("cpu", "fallback")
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


@in_threads_and("cpu")
def test_an_illegal_board_is_not_handed_back_as_previous(play):
    @player(setup=len)
    def hopeful(turn):
        assert turn.previous is None
        assert turn.prepared == len(turn.dictionary) == 39
        return line("AAAA")

    won_cleanly(play(hopeful), "hopeful")


@linux_only
@in_threads_and("cpu", "wall")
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
