"""A confined player can use multiprocessing, and that opens no way to anything outside it."""

import queue
import subprocess
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

from scrabble_ref import PlayScrabble
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.player_threads import LONG_SLEEP
from scrabble_ref.races.finder import explore
from tests.isolation.kit import isolated, printed, write_player
from tests.platforms import needs_confinement
from tests.toys import line, won_cleanly

pytestmark = needs_confinement

CPU = "__import__('time').process_time()"
SET_UP = """
import multiprocessing as mp
from concurrent.futures import ProcessPoolExecutor

def add_one(count, lock, done):
    for _ in range(500):
        with lock:
            count.value += 1
    done.put(os.getpid())
"""
PLAY = """
with ProcessPoolExecutor(2) as pool:
    assert list(pool.map(abs, [-1, -2])) == [1, 2]
for method in ("spawn", "forkserver"):
    with mp.get_context(method).Pool(1) as pool:
        assert pool.map(abs, [-1]) == [1]
shared = count, _, done = mp.Value("i", lock=False), mp.Lock(), mp.Queue()
for _ in range(2):
    mp.Process(target=add_one, args=shared).start()
assert done.get() != done.get() and count.value == 1000
try:
    open("/dev/shm/scrabble-ref-test", "x")
except PermissionError:
    print("denied")
"""


def test_pools_queues_locks_and_values_work_without_dev_shm(tmp_path):
    with isolated(final_tiles=2) as referee:
        result = referee.play([write_player(tmp_path, PLAY, SET_UP)])
    won_cleanly(result, "ada")
    assert printed(result).split() == ["denied"]


def test_a_lock_from_set_up_that_one_game_leaves_held_is_free_in_the_next(tmp_path):
    set_up = "import multiprocessing; lock = multiprocessing.Lock()"
    path = write_player(tmp_path, "assert lock.acquire(block=False)", set_up)
    with isolated(final_tiles=2) as referee:
        for _ in range(2):
            won_cleanly(referee.play([path]), "ada")


def test_a_pool_has_a_process_for_each_core_that_the_player_may_use(tmp_path):
    play = "print(len(mp.Pool()._pool), ProcessPoolExecutor()._max_workers)"
    with isolated(final_tiles=2) as referee:
        assert printed(referee.play([write_player(tmp_path, play, SET_UP)])).split() == ["1", "1"]


def test_a_wait_for_a_tile_is_no_pass_while_a_process_is_working():
    class Manager(PlayScrabble):
        def start_competition(self, seat):
            with ProcessPoolExecutor(1) as pool:
                job = pool.submit(eval, f"any({CPU} > {2 * LONG_SLEEP} for _ in range(10**9))", {})
                job.add_done_callback(lambda _: seat.submit(line(seat.tiles)))
                seat.queue.get()

    with isolated(final_tiles=2) as referee:
        won_cleanly(referee.play([Manager]), "Manager")


def test_a_child_gets_on_with_its_work_during_a_wait_with_a_time_out():
    """Were each wait to pass in no real time, there would be time for hundreds."""

    class Poller(PlayScrabble):
        def start_competition(self, seat):
            child, waits = subprocess.Popen(["sleep", "0.1"]), 0
            while child.poll() is None:
                with suppress(queue.Empty):
                    waits += 1
                    seat.queue.get(timeout=0.1)
            print(waits)

    with isolated(final_tiles=2, round_timeout=1000) as referee:
        assert int(printed(referee.play([Poller]))) < 20


def test_the_race_finder_says_that_it_cannot_schedule_processes(tmp_path):
    found = explore(entry_for(write_player(tmp_path, PLAY, SET_UP)))
    assert (found.findings, found.kinds) == ([], None)
    assert "starts processes" in found.inconclusive
