"""The host's interpreter is changed only while a game in threads needs it."""

import asyncio
import concurrent.futures.thread as thread_pool
import gc
import logging
import pdb
import queue
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from scrabble_ref import GameOver, PlayScrabble, Referee, ScrabbleError
from scrabble_ref.patches import ThreadMark, wrapping
from scrabble_ref.testing import rehearse
from tests.running.contract.test_own_threads import NewThreads, Pool, solve
from tests.toys import RULES, WORDS, Idle, Quick, gos, won_cleanly

PATIENCE = 30

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")


def host():
    """Every function of the library that a referee might wrap, and the settings."""
    modules = [threading, thread_pool, queue, pdb, sys]
    classes = [each for m in modules[:-1] for each in vars(m).values() if isinstance(each, type)]
    functions = {
        (owner, name): value
        for owner in modules + classes
        for name, value in vars(owner).items()
        if callable(value)
    }
    return functions, sys.getswitchinterval(), list(logging.getLogger("asyncio").filters)


def play_once(player):
    """With a referee that is never closed."""
    return Referee(WORDS, rules=RULES).play([player])


@pytest.mark.parametrize("clock", ["wall", "cpu"])
def test_the_host_is_as_it_was_after_close(clock):
    before, during = host(), []
    with Referee(WORDS, rules=RULES, clock=clock) as referee:
        assert host() == before
        for player in (NewThreads, Pool):
            referee.play([player], on_event=lambda _: during.append(host()))
    assert host() == before != during[0]


@pytest.mark.parametrize("run", [play_once, lambda player: rehearse(player, "AAAAAAAA", WORDS)])
def test_the_host_is_as_it_was_after_a_game_or_a_rehearsal_however_it_ends(run):
    before = host()
    run(Pool)
    with pytest.raises(ScrabbleError):
        run("no_such_module")
    assert host() == before


def test_a_game_in_processes_changes_nothing():
    before, during = host(), []
    with Referee(WORDS, rules=RULES, isolation="process", clock="wall") as referee:
        referee.play([Quick], on_event=lambda _: during.append(host()))
    assert during and all(each == before for each in during)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_two_referees_may_overlap_and_end_in_either_order(order):
    before = host()
    playing, release = ([threading.Event(), threading.Event()] for _ in range(2))

    def play(number):
        class Held(NewThreads):
            def start_competition(self, seat):
                playing[number].set()
                release[number].wait(PATIENCE)
                super().start_competition(seat)

        with Referee(WORDS, rules=RULES) as referee:
            return referee.play([Held])

    with ThreadPoolExecutor(2) as pool:
        games = []
        for number in (0, 1):
            games.append(pool.submit(play, number))
            assert playing[number].wait(PATIENCE)
        for number in order:
            assert host() != before
            release[number].set()
            assert len(gos(games[number].result())) == 3  # its workers were still waited for
    assert host() == before


def test_what_the_host_changes_during_a_game_is_kept(monkeypatch):
    interval, theirs = sys.getswitchinterval(), []
    monkeypatch.setattr(threading.Thread, "start", threading.Thread.start)  # to be put back

    class Meddler(PlayScrabble):
        def start_competition(self, seat):
            ours = threading.Thread.start
            theirs.append(lambda thread: ours(thread))
            threading.Thread.start = theirs[0]
            sys.setswitchinterval(0.002)

    try:
        play_once(Meddler)
        assert sys.getswitchinterval() == pytest.approx(0.002, abs=2e-6)
    finally:
        sys.setswitchinterval(interval + 0.0000005)
    assert len(gos(play_once(NewThreads))) == 3
    assert threading.Thread.start is theirs[0]


def test_a_wrapper_leaves_an_inherited_method_inherited_and_does_nothing_once_undone():
    class Heir(list):
        pass

    mark = ThreadMark()
    mark.value = "marked"
    with wrapping(mark, (Heir, "copy", lambda value, function, heir: value)):
        kept = Heir.copy  # as by somebody who wraps it in turn
        assert Heir().copy() == "marked"
    assert ("copy" in vars(Heir), kept(Heir([1]))) == (False, [1])


@pytest.mark.parametrize("in_games", [True, False], ids=["games", "rehearsals"])
def test_a_worker_that_begins_to_wait_between_two_games_is_waited_for(in_games):
    jobs, workers = queue.Queue(), []
    has_waited, between_games = threading.Event(), threading.Event()

    def serve():
        with suppress(queue.Empty):  # between rehearsals, only a queue that it has used is found
            (queue.Queue() if in_games else jobs).get(timeout=0.001)
        has_waited.set()
        while not between_games.wait(0.01):  # so short a wait counts as work
            pass
        for arguments in iter(jobs.get, None):
            solve(*arguments)

    class Keeper(NewThreads):
        def start_competition(self, seat):
            if not workers:
                workers.append(threading.Thread(target=serve))
                workers[0].start()
                has_waited.wait(PATIENCE)
                Quick().start_competition(seat)
            super().start_competition(seat)

        def hand_out(self, *arguments):
            jobs.put(arguments)

    referee = Referee(WORDS, rules=RULES)

    def solved():
        if in_games:
            return len(gos(referee.play([Keeper])))
        return sum(each.solved for each in rehearse(Keeper, "AAAA", WORDS, rules=RULES))

    solved()
    between_games.set()
    while not jobs.not_empty._waiters:
        workers[0].join(0.001)
    assert solved() == 3
    jobs.put(None)
    referee.close()


def test_game_over_ends_an_abandoned_thread_quietly_after_close():
    closed, threads, raised = threading.Event(), [], []

    def linger(seat):
        threads.append(threading.current_thread())
        closed.wait(PATIENCE)
        try:
            seat.queue.get()
        except GameOver:
            raised.append(1)
            raise

    class Lingering(PlayScrabble):
        def start_competition(self, seat):
            threading.Thread(target=linger, args=[seat]).start()
            linger(seat)

    class Rival(Quick):
        def start_competition(self, seat):
            while len(threads) < 2:
                closed.wait(0.001)
            super().start_competition(seat)

    with Referee(WORDS, rules=RULES) as referee:
        won_cleanly(referee.play([Lingering, Rival]), "Rival")
    closed.set()
    for thread in threads:
        thread.join()
    assert raised == [1, 1]


def test_a_task_that_is_freed_after_the_game_logs_only_a_real_error(caplog):
    gc.collect()
    caplog.clear()  # of what other tests have left
    tasks = []

    class Forgetful(PlayScrabble):
        def start_competition(self, seat):
            async def run(function, argument):
                function(argument)

            async def main():
                tasks.append(asyncio.create_task(run(int, "x")))
                tasks.append(asyncio.create_task(run(Idle().start_competition, seat)))
                await asyncio.wait(tasks)

            asyncio.run(main())

    rehearse(Forgetful, "AA", WORDS, rules=RULES)
    tasks.clear()
    gc.collect()
    assert [record.exc_info[0] for record in caplog.records] == [ValueError]
