# Bug (lost_wake_up): take() tests for items outside the lock, so it can miss a put's notify.
import threading
from collections import deque

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver


def search(solver, tiles, rules, cancelled, previous=None):
    def checkpoint():
        if cancelled():
            raise Interrupted

    try:
        return solver.solve(tiles, previous=previous, rules=rules, checkpoint=checkpoint)
    except Interrupted:
        return None


class Inbox:
    def __init__(self):
        self.items = deque()
        self.changed = threading.Condition()
        self.closed = False

    def put(self, item):
        with self.changed:
            self.items.append(item)
            self.changed.notify()

    def take(self):
        while not self.items:
            with self.changed:
                if self.closed:
                    return None
                self.changed.wait()
        return self.items.popleft()

    def close(self):
        with self.changed:
            self.closed = True
            self.changed.notify_all()

    def has_news(self):
        return self.closed or len(self.items) > 0


class Consumer(threading.Thread):
    def __init__(self, inbox, solver, seat):
        super().__init__(name="consumer", daemon=True)
        self.inbox, self.solver, self.seat = inbox, solver, seat

    def run(self):
        while (item := self.inbox.take()) is not None:
            tiles, round = item
            board = search(self.solver, tiles, self.seat.rules, self.inbox.has_news)
            if board is not None:
                self.seat.submit(board, round=round)


class Producer(PlayScrabble):
    def __init__(self):
        self.inbox = Inbox()

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        self.inbox.put((seat.tiles, seat.round))
        Consumer(self.inbox, self.solver, seat).start()
        while True:
            draw = seat.queue.get()
            self.inbox.put((draw.tiles, draw.round))

    def stop_playing(self):
        self.inbox.close()
