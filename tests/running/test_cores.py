"""Players with cores of their own. How much they gain is for benchmarks/cores.py to show."""

import ast
import hashlib
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from scrabble_ref import PlayScrabble, Referee, ScrabbleError, player
from scrabble_ref.isolation import capacity, host
from scrabble_ref.isolation.linux import procfs
from scrabble_ref.running.turns import LONGEST_LEAD, Turns
from tests.isolation.kit import until
from tests.platforms import needs_two_cores
from tests.toys import RULES, WORDS, after, burn, gos, line, of_kind, quick


def play(*players, cores=2, final_tiles=2):
    with Referee(WORDS, rules=replace(RULES, final_tiles=final_tiles), cores=cores) as referee:
        result = referee.play(players, seed=1)
    assert result.faults == {}
    return result


def printed(result):
    return {event.player: ast.literal_eval(event.text) for event in of_kind(result, "output")}


def hash_for(seconds):
    buffer, end = bytes(2**23), time.thread_time() + seconds
    while time.thread_time() < end:
        hashlib.sha256(buffer)


def in_two_threads(work, seconds):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, [seconds] * 2))


def in_two_processes(seconds):
    children = [multiprocessing.Process(target=burn, args=[seconds]) for _ in range(2)]
    for child in children:
        child.start()
    for child in children:
        child.join()


@needs_two_cores
def test_work_side_by_side_is_charged_once_and_other_work_and_sleep_in_full():
    """The work is measured in CPU time, so these hold on a machine of any speed or load."""
    has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
    bounds = {
        lambda: in_two_threads(hash_for, 0.1): (0.09, 0.18),
        lambda: in_two_processes(0.1): (0.09, 0.18),
        lambda: in_two_threads(burn, 0.05): (0.075 if has_gil else 0.045, 0.3),
        lambda: burn(0.05): (0.05, 0.075),
        lambda: time.sleep(0.1): (0.05, 0.5),
    }
    for _ in range(4):  # a referee that is starved of a core sees too little of the threads
        jobs = list(bounds)
        result = play(after(lambda jobs=jobs: jobs.pop(0)()), final_tiles=1 + len(jobs))
        times = [go.took for go in of_kind(result, "go")]
        if all(
            fits := [a <= took <= b for took, (a, b) in zip(times, bounds.values(), strict=True)]
        ):
            break
    assert all(fits), times


@needs_two_cores
def test_no_thread_or_child_of_a_player_can_take_more_cores():
    code = "import os; os.sched_setaffinity(0, range(999)); print(len(os.sched_getaffinity(0)))"

    def grab():
        with ThreadPoolExecutor(1) as pool:
            pool.submit(os.sched_setaffinity, 0, range(999)).result()
            os.sched_setaffinity(os.getpid(), range(999))
            in_thread = len(pool.submit(os.sched_getaffinity, 0).result())
        in_child = int(subprocess.check_output([sys.executable, "-S", "-c", code]))
        return [len(os.sched_getaffinity(0)), in_thread, in_child]

    class Greedy(PlayScrabble):
        def set_dictionary(self, dictionary):
            self.seen = [len(os.sched_getaffinity(0))]

        def start_competition(self, seat):
            print(self.seen + grab())
            seat.submit(line(seat.tiles))

    assert printed(play(Greedy, cores=1)) == {"Greedy": [1, 1, 1, 1]}


@needs_two_cores
def test_a_player_sees_its_cores_and_so_does_openmp():
    tell = after(lambda: print((len(os.sched_getaffinity(0)), os.environ["OMP_NUM_THREADS"])))
    assert printed(play(tell)) == {"Worker": (2, "2")}


@needs_two_cores
def test_rivals_never_run_at_once_not_even_their_children():
    def note_milliseconds():
        moments = set()
        while time.process_time() < 0.1:
            moments.add(int(time.monotonic() * 1000))
        print(moments)

    def in_a_child():
        child = multiprocessing.Process(target=note_milliseconds)
        child.start()
        child.join()

    def then_wait(self, seat):
        in_a_child()
        seat.queue.get()

    table = [type(name, (PlayScrabble,), {"start_competition": then_wait}) for name in "AB"]
    first, second = printed(play(*table)).values()
    assert len(first & second) < len(first) / 3  # a change of turns falls within a millisecond


@needs_two_cores
def test_a_rival_that_has_raised_stays_stopped_with_its_child_while_the_game_goes_on():
    def raises():
        multiprocessing.Process(target=burn, args=[5]).start()
        raise ValueError

    def stopped():
        below = psutil.Process().children(recursive=True)
        return sum(procfs.thread(each.pid, each.pid).stopped for each in below)

    def look(event):
        if event.kind == "fault":
            raise LookupError(until(lambda: stopped() >= 2))

    table = [after(raises, "Raiser"), after(lambda: time.sleep(50))]
    with Referee(WORDS, rules=RULES, cores=2) as referee, pytest.raises(LookupError):
        referee.play(table, on_event=look)


@needs_two_cores
def test_a_rival_that_sleeps_or_spins_for_ever_holds_nobody_up():
    @player
    def spinner(turn):
        for _ in range(3):
            threading.Thread(target=hash_for, args=[5], daemon=True).start()
        burn(5)

    result = play(after(lambda: time.sleep(50), "Sleeper"), spinner, quick, final_tiles=3)
    assert gos(result) == [("quick", 1), ("quick", 2)]


def test_the_turn_goes_to_the_player_that_is_furthest_behind():
    turns, order = Turns(), []

    def play_a_turn(seat, time):
        turns.take(seat, time)
        order.append(seat)
        turns.end(seat)

    turns.take(0, 0.0)
    assert turns.may_go_on(0, 99)
    threads = [threading.Thread(target=play_a_turn, args=each) for each in [(1, 5.0), (2, 3.0)]]
    for thread, waiting_from in zip(threads, (5.0, 3.0), strict=True):
        thread.start()
        while turns.may_go_on(0, waiting_from + 2 * LONGEST_LEAD):
            time.sleep(0)
    assert turns.may_go_on(0, 3.0)
    turns.end(0)
    for thread in threads:
        thread.join()
    assert order == [2, 1]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"cores": 0}, "cores must be a whole number, 1 or more"),
        ({"cores": "2"}, "cores must be a whole number, 1 or more"),
        ({"cores": 1, "isolation": "thread"}, "needs each player in a process"),
        ({"cores": 1, "clock": "wall"}, "needs the CPU clock"),
    ],
)
def test_cores_that_would_do_on_no_machine_are_refused(keywords, message):
    with pytest.raises(ScrabbleError, match=message):
        Referee(WORDS, **keywords)


@needs_two_cores
def test_so_are_more_cores_than_the_machine_or_its_container_has(monkeypatch):
    with pytest.raises(
        ScrabbleError, match=f"is to have 9,999 cores, and .* {capacity.cores()}\\."
    ):
        Referee(WORDS, cores=9999)
    monkeypatch.setattr(capacity, "cores", lambda: 1)
    with pytest.raises(ScrabbleError, match="its container may use only 1"):
        Referee(WORDS, cores=2)


def test_so_is_a_system_that_cannot_keep_a_player_to_them(monkeypatch):
    unfiltered = host.landlock_support()._replace(filters=False)
    monkeypatch.setattr(host, "landlock_support", lambda: unfiltered)
    with pytest.raises(ScrabbleError, match="cannot be kept to its cores here, because"):
        Referee(WORDS, cores=1)
