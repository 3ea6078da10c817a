"""What only shared memory can show of players' threads. The rest is in running/contract/."""

import asyncio
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest

from scrabble_ref import GameOver, PlayScrabble, ScrabbleError
from scrabble_ref.testing import rehearse
from tests.running.contract.test_own_threads import MANAGERS, NewThreads, Pool, solve
from tests.toys import RULES, WORDS, Idle, Quick, gos, line, of_kind


def test_a_worker_that_is_kept_between_games_is_waited_for_in_each(referee):
    jobs, started = queue.Queue(), []

    def serve():
        for arguments in iter(jobs.get, None):
            solve(*arguments)

    class Keeper(NewThreads):
        def hand_out(self, *arguments):
            if not started:
                started.append(threading.Thread(target=serve))
                started[0].start()
            if len(arguments[1]) < 4:  # so that GameOver never reaches the worker
                jobs.put(arguments)

    assert [len(gos(referee.play([Keeper]))) for _ in range(3)] == [2, 2, 2]
    jobs.put(None)


@pytest.mark.parametrize("rehearsed", [False, True])
def test_a_kept_worker_that_is_still_busy_as_the_next_game_begins_is_waited_for(referee, rehearsed):
    jobs, workers = queue.Queue(), []
    next_game, caught_up = threading.Event(), threading.Event()

    def serve():
        while not next_game.is_set():  # as if it were finishing its last search
            time.sleep(0.001)
        with suppress(queue.Empty):
            jobs.get(timeout=0.001)
        caught_up.set()
        for seat, tiles, round in iter(jobs.get, None):
            time.sleep(0.01)
            with suppress(GameOver):
                seat.submit(line(tiles), round=round)

    class Keeper(NewThreads):
        def set_dictionary(self, dictionary):
            if workers:
                next_game.set()
                caught_up.wait()

        def start_competition(self, seat):
            if not workers:
                workers.append(threading.Thread(target=serve))
                workers[0].start()
                Quick().start_competition(seat)
            super().start_competition(seat)

        def hand_out(self, *arguments):
            jobs.put(arguments)

    for _ in range(2):
        if rehearsed:
            assert all(played.solved for played in rehearse(Keeper, "AAAA", WORDS, rules=RULES))
        else:
            assert referee.play([Keeper]).winner == "Keeper"
    jobs.put(None)


def test_a_pool_that_is_kept_between_games_is_waited_for_in_each(referee):
    with ThreadPoolExecutor(1) as pool:

        class Keeper(NewThreads):
            def hand_out(self, *arguments):
                pool.submit(solve, *arguments)

        assert [referee.play([Keeper]).winner for _ in range(3)] == ["Keeper"] * 3


def test_a_rivals_worker_does_not_keep_a_player_from_passing(referee):
    has_passed = threading.Event()

    class Busy(NewThreads):
        @staticmethod
        def job(*arguments):
            while not has_passed.is_set():
                pass
            solve(*arguments)

    result = referee.play([Busy, Idle], on_event=lambda e: e.kind == "pass" and has_passed.set())
    assert (result.winner, of_kind(result, "pass")[0].player) == ("Busy", "Idle")


def test_stop_playing_runs_once_when_it_is_called_from_outside(referee):
    stops, threads = [], []

    class Flagged(PlayScrabble):
        def start_competition(self, seat):
            threads.append(threading.current_thread())
            while not stops:
                pass

        def stop_playing(self):
            stops.append(threading.current_thread())

    referee.play([Flagged, Quick])
    threads[0].join()
    assert len(stops) == 1 and stops != threads


def test_threads_that_are_no_players_are_left_alone(referee):
    referee.play([NewThreads])  # inside its `with` block, the library stays wrapped
    with ThreadPoolExecutor() as pool:
        assert pool.submit(threading.Event().wait, 0).result() is False
    thread = threading.Thread(target=int)
    thread.start()
    thread.join()
    with pytest.raises(RuntimeError, match="once"):
        thread.start()


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_rehearsal_waits_for_workers(manager):
    assert [played.solved for played in rehearse(manager, "AAAA", WORDS, rules=RULES)] == [True] * 3


def test_a_rehearsal_ends_a_loop_that_only_stop_playing_ends():
    stops = []

    class Flagged(PlayScrabble):
        def start_competition(self, seat):
            seat.submit(line(seat.tiles))
            while not stops:
                pass

        def stop_playing(self):
            stops.append(1)

    assert rehearse(Flagged, "AA", WORDS, rules=RULES)[0].solved
    assert stops == [1]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("manager", [NewThreads, Pool])
def test_a_rehearsal_logs_a_workers_exception_and_still_returns_its_rounds(manager, caplog):
    workers = []

    class Buggy(manager):
        @staticmethod
        def job(seat, tiles, round):
            workers.append(threading.current_thread())
            raise KeyError(tiles)

    assert [played.solved for played in rehearse(Buggy, "AAA", WORDS, rules=RULES)] == [False] * 2
    assert "KeyError: 'AA'" in caplog.text and "raise KeyError(tiles)" in caplog.text
    for worker in workers:  # or pytest may hear of the exception during the next test
        worker.join()


@pytest.mark.parametrize("stuck", ["in mid-game", "after the end", "in a join"])
def test_a_rehearsal_that_deadlocks_says_so(stuck, monkeypatch):
    monkeypatch.setattr("scrabble_ref.testing.DEADLOCK_GRACE", 0.0)
    stops = []

    class Stuck(PlayScrabble):
        def start_competition(self, seat):
            inbox = queue.Queue()
            if stuck == "after the end":
                threading.Thread(target=Quick().start_competition, args=[seat]).start()
            if stuck == "in a join":
                worker = threading.Thread(target=inbox.get)
                worker.start()
                worker.join()
            else:
                inbox.get()

        def stop_playing(self):
            stops.append(1)

    with pytest.raises(ScrabbleError, match="Stuck waits for ever"):
        rehearse(Stuck, "AAA", WORDS, rules=replace(RULES, round_timeout=0.05))
    assert stops == [1]


def test_a_wait_with_a_timeout_is_no_deadlock(monkeypatch):
    monkeypatch.setattr("scrabble_ref.testing.DEADLOCK_GRACE", 0.0)

    class Dozing(PlayScrabble):
        def start_competition(self, seat):
            with pytest.raises(queue.Empty):
                queue.Queue().get(timeout=0.3)

    assert len(rehearse(Dozing, "AA", WORDS, rules=replace(RULES, round_timeout=0.01))) == 1


def test_a_worker_that_a_rehearsal_leaves_waiting_does_not_keep_python_from_exiting():
    release = threading.Event()
    workers = []

    class Forgetful(Quick):
        def start_competition(self, seat):
            workers.append(threading.Thread(target=release.wait, args=[30]))
            workers[0].start()
            super().start_competition(seat)

    rehearse(Forgetful, "AAA", WORDS, rules=RULES)
    release.set()
    assert workers[0].daemon


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("in_a_worker", [False, True])
def test_game_over_ends_a_task_group_quietly(in_a_worker):
    async def play(seat):
        async with asyncio.TaskGroup() as group:
            group.create_task(asyncio.to_thread(Quick().start_competition, seat))

    class Grouped(PlayScrabble):
        def start_competition(self, seat):
            if in_a_worker:
                worker = threading.Thread(target=asyncio.run, args=[play(seat)])
                worker.start()
                worker.join()
            else:
                asyncio.run(play(seat))

    assert [played.solved for played in rehearse(Grouped, "AAA", WORDS, rules=RULES)] == [True] * 2
