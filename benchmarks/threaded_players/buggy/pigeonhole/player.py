# Bug (busy_wait): if a job is taken before its flag is set, the worker then spins on the flag.
import threading

import layout

from scrabble_ref import PlayScrabble


class Pigeonhole(PlayScrabble):
    def __init__(self):
        self.lock = threading.Lock()
        self.flag = threading.Event()
        self.job = None
        self.closing = False

    def start_competition(self, seat):
        threading.Thread(target=self.work, args=(seat,)).start()
        while True:
            with self.lock:
                self.job = seat.round, seat.tiles
            self.flag.set()
            seat.queue.latest()

    def collect(self):
        with self.lock:
            job, self.job = self.job, None
            if job is not None:
                self.flag.clear()
            return job

    def work(self, seat):
        board = None
        while not self.closing:
            job = self.collect()
            if job is None:
                self.flag.wait()
                continue
            round, tiles = job
            rack = (tiles, seat.dictionary, seat.rules)
            board = layout.hook(board, *rack) or layout.cross(*rack)
            if board:
                seat.submit(board, round=round)

    def stop_playing(self):
        self.closing = True
        self.flag.set()
