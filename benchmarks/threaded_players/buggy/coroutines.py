# Bug (busy_wait): next_tile polls with asyncio.sleep(0), so the loop spins and never blocks.
import asyncio
import threading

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


async def next_tile(seat):
    while seat.queue.empty():
        await asyncio.sleep(0)


class Coroutines(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        asyncio.run(self.game(seat))

    async def answer(self, seat, cancel):
        board = await asyncio.to_thread(search, self.solver, seat.tiles, seat.rules, cancel.is_set)
        if board:
            seat.submit(board)
        else:
            seat.give_up()

    async def game(self, seat):
        while True:
            cancel = threading.Event()
            task = asyncio.create_task(self.answer(seat, cancel))
            try:
                await next_tile(seat)
            finally:
                cancel.set()
                await task
            seat.queue.latest()
