"""Players that do a fixed amount of work for each rack, in one thread or in several."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from threading import Thread

from common import line

from scrabble_ref import PlayScrabble

BUFFER = bytes(2**20)


def hashing(pieces):
    """hashlib frees the GIL while it works on a large buffer."""
    for _ in range(pieces):
        hashlib.sha256(BUFFER).digest()


def counting(pieces):
    for _ in range(pieces):
        total = 0
        for _ in range(20_000):
            total ^= 1


def one_thread(work, pieces, pool):
    work(pieces)


def two_halves(work, pieces, pool):
    list(pool.map(work, [pieces // 2] * 2))


def many_pieces(work, pieces, pool):
    list(pool.map(work, [1] * pieces))


def new_threads(work, pieces, pool):
    threads = [Thread(target=work, args=[pieces // 2]) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def six_threads(work, pieces, pool):
    with ThreadPoolExecutor(6) as six:
        list(six.map(work, [pieces // 6] * 6))


def player(name, split, work, pieces):
    def start_competition(self, seat):
        with ThreadPoolExecutor(2) as pool:
            while True:
                split(work, pieces, pool)
                seat.submit(line(seat.tiles))
                seat.queue.latest()

    return type(name, (PlayScrabble,), {"start_competition": start_competition})
