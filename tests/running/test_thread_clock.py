"""The CPU clock in threads. Each test leaves a wide margin of game time, not of real time."""

import io
import os
import pdb
import queue
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from scrabble_ref import Board, PlayScrabble, Referee
from scrabble_ref.isolation import host
from tests.platforms import linux_only, needs_thread_clock
from tests.toys import RULES, WORDS, Idle, Quick, after, burn, gos, line, of_kind, won_cleanly

pytestmark = needs_thread_clock


@pytest.fixture(params=["this machine", "macOS"])
def any_system(request, monkeypatch):
    if request.param == "macOS":
        monkeypatch.delattr(time, "pthread_getcpuclockid", raising=False)
        monkeypatch.delattr(os, "sched_setaffinity", raising=False)
        monkeypatch.setattr("scrabble_ref.isolation.linux.procfs.read", lambda path: b"")
        monkeypatch.setattr(host, "is_contest_platform", lambda: False)


@pytest.fixture
def test_over():
    """Lets the threads go that a game has abandoned."""
    over = threading.Event()
    yield over
    over.set()


def play(*players, games=1, **rules):
    with Referee(WORDS, rules=replace(RULES, **rules), clock="cpu") as referee:
        results = [referee.play(players, seed=seed) for seed in range(games)]
    assert (results[-1].events[0].clock, results[-1].faults) == ("cpu", {})
    return results[-1]


def test_less_work_wins_every_round(any_system):
    result = play(after(lambda: burn(0.03), "Slow"), after(lambda: burn(0.005)))
    assert gos(result) == [("Worker", 1), ("Worker", 2), ("Worker", 3)]
    assert all(go.took >= 0.005 for go in of_kind(result, "go"))


@pytest.mark.parametrize("how", ["sleeps", "waits", "spins", "hangs in items()"])
def test_a_player_that_never_calls_its_seat_loses(any_system, test_over, how):
    def hang():
        while not test_over.is_set():
            if how == "sleeps":
                time.sleep(2)
            elif how == "waits":
                test_over.wait()

    class Silent(PlayScrabble):
        def items(self):
            hang()

        def start_competition(self, seat):
            seat.submit(self) if how == "hangs in items()" else hang()

    result = play(Silent, Quick)
    assert result.winner == "Quick"
    assert [event.player for event in of_kind(result, "abandoned")] == ["Silent"]


def test_a_silent_player_runs_out_of_time_and_its_lag_is_reported(any_system, test_over):
    result = play(after(test_over.wait, "Silent"), Idle, round_timeout=0.3)
    assert [event.reason for event in of_kind(result, "stall")] == ["timeout"] * 3
    assert [(lag.player, lag.round) for lag in of_kind(result, "lag")] == [("Silent", 2)]


def test_short_sleeps_are_warned_of_once(any_system, caplog):
    play(after(lambda: time.sleep(0.003), "Napper"), Idle, games=3, final_tiles=12)
    [warning] = caplog.messages
    assert warning.startswith("Napper seems to sleep")
    assert "needs processes to be timed" in warning


@linux_only
def test_sleep_is_charged_even_beside_a_rival_that_works():
    result = play(after(lambda: time.sleep(0.2), "Sleeper"), after(lambda: burn(0.01)))
    assert gos(result) == [("Worker", 1), ("Worker", 2), ("Worker", 3)]


@linux_only
def test_waiting_for_a_core_or_for_the_gil_is_not_charged(caplog):
    hog = "import time\nwhile time.process_time() < 20: pass"

    def beside_a_hog():
        os.sched_setaffinity(load.pid, os.sched_getaffinity(0))
        burn(0.06)

    with subprocess.Popen([sys.executable, "-c", hog]) as load:
        try:
            result = play(*[after(beside_a_hog)] * 3, final_tiles=2)
        finally:
            load.kill()
    assert 0.06 <= of_kind(result, "go")[0].took < 0.11
    assert caplog.messages == []


def in_a_thread():
    thread = threading.Thread(target=burn, args=[0.03])
    thread.start()
    thread.join()


def in_a_pool():
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(burn, [0.015, 0.015]))


@pytest.mark.parametrize("work", [in_a_thread, in_a_pool])
def test_a_players_own_threads_are_charged_and_warned_of(any_system, caplog, work):
    [go] = of_kind(play(after(work), final_tiles=2), "go")
    assert go.took >= 0.03
    [warning] = caplog.messages
    assert warning.startswith("Worker has threads of its own")


@linux_only
def test_a_worker_that_lives_on_is_charged_for_the_board_that_it_hands_over(test_over):
    def ask_a_worker():
        done = queue.Queue()
        threading.Thread(target=lambda: (burn(0.003), done.put(1), test_over.wait())).start()
        done.get()

    assert of_kind(play(after(ask_a_worker), final_tiles=2), "go")[0].took >= 0.003


def test_a_worker_may_submit_while_its_manager_waits(any_system):
    class Manager(PlayScrabble):
        def start_competition(self, seat):
            def solve(tiles, round):
                burn(0.005)
                seat.submit(line(tiles), round=round)

            while True:
                threading.Thread(target=solve, args=[seat.tiles, seat.round]).start()
                seat.queue.get()

    result = play(Manager, after(lambda: burn(0.1)))
    assert gos(result) == [("Manager", 1), ("Manager", 2), ("Manager", 3)]
    assert all(go.took >= 0.005 for go in of_kind(result, "go"))


def slow_board(where):
    """A legal board for AA, on which some of the player's own code takes 20 ms."""

    class Lazy(dict):
        def items(self):
            burn(0.02)
            return line("AA").items()

    class Zero:
        def __index__(self):
            burn(0.02)
            return 0

    class Square(tuple):
        def __iter__(self):
            burn(0.02)
            return iter((0, 0))

    if where == "items":
        return Lazy()
    if where == "a Board's cells":
        board = Board()
        board._cells = Lazy()
        return board
    return {(Zero(), 0) if where == "a row" else Square("AB"): "A", (0, 1): "A"}


@pytest.mark.parametrize("where", ["items", "a Board's cells", "a row", "a square"])
def test_solving_while_the_board_is_read_is_charged(where):
    class Sly(PlayScrabble):
        def start_competition(self, seat):
            seat.submit(slow_board(where))

    assert of_kind(play(Sly, final_tiles=2), "go")[0].took >= 0.02


def test_time_at_the_debuggers_prompt_is_not_charged(any_system):
    class Keyboard:
        def readline(self):
            burn(0.2)
            return "continue\n"

    def debug():
        pdb.Pdb(stdin=Keyboard(), stdout=io.StringIO(), readrc=False, nosigint=True).set_trace()

    won_cleanly(play(after(debug, "Debugged"), after(lambda: burn(0.1)), final_tiles=2), "Debugged")


def test_a_coarse_cpu_clock_gives_way_to_the_wall_clock(monkeypatch, caplog):
    fine = time.thread_time
    monkeypatch.setattr(time, "thread_time", lambda: fine() // 0.015625 * 0.015625)
    host.say_once.cache_clear()
    for _ in range(2):
        with Referee(WORDS, rules=RULES, clock="cpu") as referee:
            assert referee.play([Quick]).events[0].clock == "wall"
    [warning] = caplog.messages
    assert "too coarse" in warning
