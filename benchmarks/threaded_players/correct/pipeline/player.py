# No bug: a pipeline of two daemon threads joined by queues, which a sentinel shuts down.
from queue import Queue
from threading import Thread

from shapes import cross, hook

from scrabble_ref import PlayScrabble

END = object()


def lay_out(racks, boards, dictionary, rules):
    board = None
    while (rack := racks.get()) is not END:
        if not racks.empty():  # a newer rack, or the end, is waiting
            continue
        round, tiles = rack
        board = hook(board, tiles, dictionary, rules) or cross(tiles, dictionary, rules)
        if board:
            boards.put((round, board))
    boards.put(END)


def hand_in(boards, seat):
    while (item := boards.get()) is not END:
        round, board = item
        seat.submit(board, round=round)


class Pipeline(PlayScrabble):
    def __init__(self):
        self.racks = Queue()

    def start_competition(self, seat):
        boards = Queue()
        stages = [
            Thread(
                target=lay_out, args=(self.racks, boards, seat.dictionary, seat.rules), daemon=True
            ),
            Thread(target=hand_in, args=(boards, seat), daemon=True),
        ]
        try:
            for stage in stages:
                stage.start()
            while True:
                self.racks.put((seat.round, seat.tiles))
                seat.queue.latest()
        finally:
            self.racks.put(END)
            for stage in stages:
                if stage.is_alive():
                    stage.join()

    def stop_playing(self):
        self.racks.put(END)
