# Bug (lost_wake_up): the bell is cleared after the job is read, erasing a ring made in between.
import threading

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver


class Doorbell(PlayScrabble):
    def __init__(self):
        self.bell = threading.Event()
        self.job = None
        self.done = False

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        threading.Thread(target=self.answer, args=(seat,), daemon=True).start()
        while True:
            self.job = (seat.round, seat.tiles)
            self.bell.set()
            seat.queue.latest()

    def answer(self, seat):
        board = None
        while not self.done:
            self.bell.wait()
            job = self.job
            self.bell.clear()
            if self.done:
                break

            def still_wanted(job=job):
                if self.done or self.job is not job:
                    raise Interrupted

            try:
                board = self.solver.solve(
                    job[1], previous=board, rules=seat.rules, checkpoint=still_wanted
                )
            except Interrupted:
                continue
            if board:
                seat.submit(board, round=job[0])

    def stop_playing(self):
        self.done = True
        self.bell.set()
