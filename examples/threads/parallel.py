"""A pool of processes, which share the search of the word list for the words of each rack."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor, wait

from scrabble_ref import Dictionary, PlayScrabble
from scrabble_ref.solver import Solver

WORKERS = 2
PARTS = 8
WORDS = []


def keep(words):
    WORDS[:] = words  # once in each worker, so that no job need carry them


def spelt_by(tiles, part):
    rack = Counter(tiles)
    return [word for word in WORDS[part::PARTS] if Counter(word) <= rack]


class Parallel(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.words = [word for word in dictionary if len(word) <= 5]

    def start_competition(self, seat):
        with ProcessPoolExecutor(WORKERS, initializer=keep, initargs=[self.words]) as pool:
            while True:
                if board := self.solve(seat, pool):
                    seat.submit(board)
                else:
                    seat.give_up()
                seat.queue.latest()

    def solve(self, seat, pool):
        jobs = [pool.submit(spelt_by, seat.tiles, part) for part in range(PARTS)]
        while wait(jobs, timeout=0.002).not_done:
            if not seat.queue.empty():
                for job in jobs:
                    job.cancel()  # those that have begun are short, so they may finish
                return None
        words = [word for job in jobs for word in job.result()]
        return words and Solver(Dictionary(words)).solve(seat.tiles, rules=seat.rules)
