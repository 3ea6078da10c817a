"""A slow referee changes nobody's game time. Each test holds it back by more than its margin."""

import asyncio
import copy
import pickle
import queue
import sysconfig
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from scrabble_ref import PlayScrabble, Referee, player
from scrabble_ref.isolation.linux import procfs
from tests.platforms import linux_only
from tests.toys import RULES, WORDS, after, burn, gos, line, of_kind

pytestmark = linux_only

DELAY = 0.04


@pytest.fixture
def hold_back(monkeypatch):
    """Makes the referee late for one of its steps, from the first draw until the game is over."""
    from scrabble_ref.isolation.linux.process import ForkedProcess  # it imports fcntl

    def hold_back(step, delay=DELAY, wait=time.sleep):
        send, playing = ForkedProcess.send, set()

        def note_stage(process, message):
            if message["type"] in ("draw", "over"):
                (playing.add if message["type"] == "draw" else playing.discard)(process)
            send(process, message)

        monkeypatch.setattr(ForkedProcess, "send", note_stage)
        owner, name = {
            "answer": (ForkedProcess, "send"),
            "illegal": (ForkedProcess, "send"),
            "notice": (ForkedProcess, "listen"),
            "sample": (procfs, "threads_and_reaped"),
            "signal": (ForkedProcess, "_enforce_limits"),
        }[step]
        method = getattr(owner, name)

        def late(*arguments):
            if playing and (step != "illegal" or arguments[-1].get("legal") is False):
                wait(delay)
            return method(*arguments)

        monkeypatch.setattr(owner, name, late)

    return hold_back


def play(*players, final_tiles=2):
    rules = replace(RULES, final_tiles=final_tiles)
    with Referee(WORDS, rules=rules, isolation="process") as referee:
        result = referee.play(players, seed=1)
    assert result.faults == {}
    return result


def assert_charged(player, least, most, **options):
    """A machine that starves the referee makes it miss a sleep, so such a game is played again."""
    for _ in range(4):
        times = [go.took for go in of_kind(play(player, **options), "go")]
        if min(times) > least:
            break
    assert least < min(times) and max(times) < most, times
    return times


def solve(seat, work):
    tiles, round = seat.tiles, seat.round
    return lambda: (work(), seat.submit(line(tiles), round=round))


def queue_worker(seat, work):
    jobs = queue.Queue()
    threading.Thread(target=lambda: [job() for job in iter(jobs.get, None)]).start()
    while True:
        jobs.put(solve(seat, work))
        seat.queue.latest()


def polling_manager(seat, work):
    with ThreadPoolExecutor(2) as pool:
        while True:
            pool.submit(solve(seat, work))
            while seat.queue.empty():
                time.sleep(0.001)
            seat.queue.latest()


def event_loop(seat, work):
    async def main():
        while True:
            await asyncio.to_thread(solve(seat, work))
            await asyncio.to_thread(seat.queue.latest)

    asyncio.run(main())


def with_heartbeat(seat, work):
    def beat():
        for _ in range(2000):
            time.sleep(0.005)

    threading.Thread(target=beat).start()
    queue_worker(seat, work)


def designed(design, work):
    return type("Ada", (PlayScrabble,), {"start_competition": lambda _, seat: design(seat, work)})


@pytest.mark.parametrize(
    ("design", "step"),
    [
        (queue_worker, "answer"),
        (queue_worker, "notice"),
        (queue_worker, "sample"),
        (polling_manager, "answer"),
        (event_loop, "notice"),
        (with_heartbeat, "notice"),
    ],
)
def test_a_player_with_threads_is_not_charged_for_the_referees_delay(hold_back, design, step):
    hold_back(step)
    for _ in range(3):  # the kernel may count a host's stall as the player's own CPU time
        goes = of_kind(play(designed(design, lambda: burn(0.002)), final_tiles=3), "go")
        if all(in_bounds := [0.002 <= go.took < DELAY * 0.75 for go in goes]):
            break
    assert in_bounds == [True, True], goes


def test_a_short_sleep_is_not_charged_until_the_referee_notices_its_end(hold_back):
    hold_back("notice", delay=0.1)
    [go] = of_kind(play(after(lambda: time.sleep(0.01))), "go")
    assert go.took < 0.06


@pytest.mark.skipif(procfs.scheduler_now() is None, reason="needs /proc/PID/sched")
def test_a_sleep_that_ends_before_the_referee_looks_is_charged(hold_back):
    def joins_a_sleeper():
        with ThreadPoolExecutor(1) as pool:
            pool.submit(time.sleep, 0.05).result()

    hold_back("notice", delay=0.2)
    assert_charged(after(joins_a_sleeper), 0.025, 0.15)


@pytest.mark.skipif(procfs.scheduler_now() is None, reason="needs /proc/PID/sched")
def test_time_that_a_host_steals_after_a_request_is_not_charged(hold_back, monkeypatch):
    """The scheduler's clock stands still while a virtual machine's host has the core."""
    scheduler_time, stolen = procfs.scheduler_time, []

    def less_stolen_time(*task):
        moment = scheduler_time(*task)
        return moment and moment - sum(max(0, min(moment, end) - start) for start, end in stolen)

    def steal(seconds):
        time.sleep(DELAY)  # the player sends its request meanwhile
        time.thread_time()
        start = scheduler_time("thread-self")
        time.sleep(seconds)
        stolen.append((start, start + seconds))

    monkeypatch.setattr(procfs, "scheduler_time", less_stolen_time)
    hold_back("notice", delay=0.1, wait=steal)
    [go] = of_kind(play(designed(queue_worker, lambda: time.sleep(0.002))), "go")
    assert go.took < 0.05


def test_a_worker_is_charged_for_what_it_does_while_its_manager_asks(hold_back):
    pauses = [
        lambda: burn(0.06),
        lambda: time.sleep(0.06),
        lambda: threading.Event().wait(0.06),
        lambda: asyncio.run(asyncio.sleep(0.06)),
    ]

    def asks_once(seat, _):
        for pause in pauses:
            worker = threading.Thread(target=pause)
            worker.start()
            time.sleep(0.005)
            seat.submit({})  # the answer to this is held for longer than the worker takes
            worker.join()
            seat.submit(line(seat.tiles))
            seat.queue.get()

    hold_back("illegal", delay=0.15)
    times = assert_charged(designed(asks_once, None), 0.035, 0.14, final_tiles=1 + len(pauses))
    assert len(times) == len(pauses)


def test_sleep_can_be_kept_in_a_class_and_copied_as_the_built_in_one_can():
    def naps():
        class Napper:
            nap = time.sleep

        Napper().nap(0.001)
        assert copy.deepcopy(time.sleep) is pickle.loads(pickle.dumps(time.sleep)) is time.sleep

    assert play(after(naps)).winner is not None


@pytest.mark.skipif(sysconfig.get_config_var("Py_GIL_DISABLED") == 1, reason="the GIL holds it up")
def test_a_worker_does_not_search_on_while_the_news_of_a_tile_is_held_up(hold_back):
    class Overtaken(PlayScrabble):
        def start_competition(self, seat):
            cancel = threading.Event()

            def search():
                while not cancel.is_set() and time.thread_time() < 5:
                    pass

            threading.Thread(target=search).start()
            seat.queue.get()
            cancel.set()
            seat.submit(line(seat.tiles))
            seat.queue.get()

    @player
    def opener(turn):
        return line(turn.tiles) if len(turn.tiles) == 2 else None

    hold_back("answer", delay=0.1)
    result = play(Overtaken, opener, final_tiles=3)
    assert gos(result) == [("opener", 1), ("Overtaken", 2)]
    assert of_kind(result, "go")[1].took < 0.025


def test_a_function_does_not_pay_for_the_referees_delay_in_interrupting_it(hold_back):
    @player
    def stubborn(turn):
        burn(5 if len(turn.tiles) == 2 else 0)
        return line(turn.tiles)

    @player
    def opener(turn):
        return line(turn.tiles) if len(turn.tiles) == 2 else None

    hold_back("signal", delay=0.1)
    assert of_kind(play(stubborn, opener, final_tiles=3), "go")[1].took < 0.015
