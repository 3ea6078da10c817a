"""Players that start threads of their own."""

import asyncio
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from scrabble_ref import PlayScrabble
from tests.running.contract.modes import in_threads_and
from tests.toys import Idle, Quick, gos, line, of_kind, won_cleanly

pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")


def spin():
    end = time.perf_counter() + 0.01
    while time.perf_counter() < end:
        pass


def solve(seat, tiles, round, work=spin):
    work()
    seat.submit(line(tiles), round=round)


def find_nothing(seat, tiles, round):
    spin()


class NewThreads(PlayScrabble):
    job = staticmethod(solve)

    def hand_out(self, *arguments):
        threading.Thread(target=self.job, args=arguments).start()

    def start_competition(self, seat):
        while True:
            self.hand_out(seat, seat.tiles, seat.round)
            seat.queue.get()


class Pool(NewThreads):
    def set_dictionary(self, dictionary):
        self.pool = ThreadPoolExecutor(2)

    def hand_out(self, *arguments):
        self.pool.submit(self.job, *arguments)

    def stop_playing(self):
        self.pool.shutdown(wait=False)


class Callback(Pool):
    def hand_out(self, *arguments):
        self.pool.submit(spin).add_done_callback(lambda _: self.job(*arguments))


class JobQueue(NewThreads):
    make_queue = queue.Queue
    timeout = None

    def set_dictionary(self, dictionary):
        self.jobs = self.make_queue()
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while True:
            try:
                arguments = self.jobs.get(timeout=self.timeout)
            except queue.Empty:
                continue
            if arguments is None:
                return
            self.job(*arguments)

    def hand_out(self, *arguments):
        self.jobs.put(arguments)

    def stop_playing(self):
        self.jobs.put(None)


class PolledQueue(JobQueue):
    timeout = 0.05


class Grandchild(NewThreads):
    def hand_out(self, *arguments):
        threading.Thread(target=super().hand_out, args=arguments).start()


class JoinsItsManager(NewThreads):
    def start_competition(self, seat):
        manager = threading.Thread(target=super().start_competition, args=[seat])
        manager.start()
        manager.join()


class ReturnsAtOnce(NewThreads):
    def start_competition(self, seat):
        threading.Thread(target=super().start_competition, args=[seat]).start()


MANAGERS = [
    NewThreads,
    Pool,
    Callback,
    JobQueue,
    PolledQueue,
    Grandchild,
    JoinsItsManager,
    ReturnsAtOnce,
]


@in_threads_and("cpu")
@pytest.mark.parametrize("manager", MANAGERS)
def test_a_wait_is_a_pass_only_once_the_workers_have_nothing_to_do(play, manager):
    class Manager(manager):
        @staticmethod
        def job(seat, tiles, round):
            (find_nothing if round == 2 else solve)(seat, tiles, round)

    result = play(Manager)
    won_cleanly(result, "Manager")
    assert gos(result) == [("Manager", 1), ("Manager", 3)]
    assert [(stall.round, stall.reason) for stall in of_kind(result, "stall")] == [(2, "passed")]
    assert of_kind(result, "output") == []  # and GameOver has ended the workers quietly


@pytest.mark.parametrize("manager", [NewThreads, JobQueue])  # the second starts one in set-up
def test_a_worker_that_pauses_is_still_working(play, manager):
    class Manager(manager):
        @staticmethod
        def job(seat, tiles, round):
            pause = time.sleep if round == 2 else threading.Event().wait
            solve(seat, tiles, round, work=lambda: pause(0.02))

    result = play(Manager)
    won_cleanly(result, "Manager")
    assert (len(gos(result)), of_kind(result, "output")) == (3, [])


@pytest.mark.skipif(not hasattr(time, "pthread_getcpuclockid"), reason="no CPU clocks of threads")
@in_threads_and("cpu")
def test_a_worker_in_any_other_wait_is_found_idle_in_the_end(play):
    class Manager(JobQueue):
        make_queue = queue.SimpleQueue
        job = staticmethod(find_nothing)

    assert [stall.reason for stall in of_kind(play(Manager, final_tiles=2), "stall")] == ["passed"]


@in_threads_and("cpu")
def test_a_board_for_a_round_that_has_ended_is_stale(play):
    class Slow(PlayScrabble):
        def start_competition(self, seat):
            tiles, round = seat.tiles, seat.round
            assert seat.queue.get().round == seat.round == round + 1 == 2
            assert seat.submit(line(tiles), round=round).reason == "stale"
            assert seat.submit(line(seat.tiles), round=2)
            seat.queue.get()
            seat.submit(line(seat.tiles), round=4)

    result = play(Slow)
    assert gos(result) == [("Slow", 2)]
    assert of_kind(result, "illegal") == []
    assert "round must be seat.round or an earlier one, not 4" in result.faults["Slow"].message


def test_a_pass_that_names_its_round_cannot_land_on_the_next_rack(play):
    class Late(PlayScrabble):
        def start_competition(self, seat):
            seat.give_up(round=1)
            assert seat.queue.get(timeout=50).round == 2
            seat.give_up(round=1)
            assert seat.submit(line(seat.tiles))
            seat.queue.get()
            seat.give_up(round=4)

    result = play(Late)
    assert gos(result) == [("Late", 2)]
    assert [event.round for event in of_kind(result, "pass")] == [1]
    assert "round must be seat.round or an earlier one, not 4" in result.faults["Late"].message


@in_threads_and("cpu", "wall")
def test_giving_up_passes_without_waiting(play):
    class Async(PlayScrabble):
        def start_competition(self, seat):
            asyncio.run(self.play(seat))

        async def play(self, seat):
            while seat.round < 3:
                seat.give_up()
                seat.give_up()
                await asyncio.to_thread(seat.queue.get, timeout=50)
            seat.submit(line(seat.tiles))

    result = play(Async, Idle)
    won_cleanly(result, "Async")
    assert [stall.reason for stall in of_kind(result, "stall")] == ["passed"] * 2


@in_threads_and("cpu")
def test_giving_up_on_an_old_rack_does_not_pass_on_the_new_one(play):
    class Behind(PlayScrabble):
        def start_competition(self, seat):
            seat.submit(line(seat.tiles))
            while seat.queue.empty():
                pass
            seat.give_up()
            seat.queue.get()
            Quick().start_competition(seat)

    result = play(Behind)
    assert (len(gos(result)), of_kind(result, "pass")) == (3, [])


@pytest.mark.parametrize("swallows_game_over", [False, True])
@in_threads_and("cpu", "fallback")
def test_a_loop_that_only_stop_playing_ends_does_end(play, swallows_game_over):
    class Flagged(PlayScrabble):
        playing = True
        stops = 0

        def start_competition(self, seat):
            end = time.monotonic() + 20
            while self.playing and time.monotonic() < end:
                try:
                    while self.playing and time.monotonic() < end:
                        time.sleep(0.001)
                except BaseException:
                    if not swallows_game_over:
                        raise

        def stop_playing(self):
            self.playing = False
            self.stops += 1
            if self.stops > 1:
                time.sleep(20)  # which would be a fault

    result = play(Flagged, Quick)
    won_cleanly(result, "Quick")
    assert of_kind(result, "abandoned") == []


@pytest.mark.parametrize("manager", [NewThreads, Pool])
@in_threads_and("cpu")
def test_an_exception_in_a_worker_is_reported_and_is_no_fault(play, manager):
    class Buggy(manager):
        @staticmethod
        def job(seat, tiles, round):
            seat.submit({"AAAA": line(tiles)}[tiles])

    result = play(Buggy)
    won_cleanly(result, "Buggy")
    first, *traceback = of_kind(result, "output")[0].text.splitlines()
    assert first.startswith("A thread of its own raised KeyError: 'AA' (")
    assert any("in job" in row for row in traceback)


@in_threads_and("cpu")
def test_a_jobs_exception_that_the_player_has_seen_is_not_reported(play):
    class Careful(Quick):
        def start_competition(self, seat):
            with ThreadPoolExecutor() as pool, suppress(ValueError):
                pool.submit(int, "x").result()
            super().start_competition(seat)

    result = play(Careful)
    won_cleanly(result, "Careful")
    assert of_kind(result, "output") == []
