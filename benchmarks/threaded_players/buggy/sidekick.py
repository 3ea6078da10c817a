# Bug (wrong_rack): turns share a result slot, so a late helper's board goes to the next turn.
import threading

from scrabble_ref import Interrupted, player
from scrabble_ref.solver import Solver


class Desk:
    def __init__(self, dictionary):
        self.solver = Solver(dictionary)
        self.result = None
        self.ready = threading.Event()


def think(desk, tiles, previous, rules, abandoned):
    def checkpoint():
        if abandoned.is_set():
            raise Interrupted

    try:
        desk.result = desk.solver.solve(
            tiles, previous=previous, rules=rules, checkpoint=checkpoint
        )
    except Interrupted:
        return
    desk.ready.set()


@player(setup=Desk)
def sidekick(turn):
    desk = turn.prepared
    desk.ready.clear()
    abandoned = threading.Event()
    args = (desk, turn.tiles, turn.previous, turn.rules, abandoned)
    try:
        threading.Thread(target=think, args=args, daemon=True).start()
        while not desk.ready.wait(0.001):
            turn.checkpoint()
        return desk.result
    finally:
        abandoned.set()
