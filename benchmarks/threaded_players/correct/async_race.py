# No bug: asyncio races two searches in threads, and takes a tile only when both have ended.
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


class AsyncRace(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        asyncio.run(self.play(seat))

    async def race(self, seat, last):
        stop = threading.Event()
        tasks = [
            asyncio.create_task(
                asyncio.to_thread(search, self.solver, seat.tiles, seat.rules, stop.is_set, start)
            )
            for start in ([last, None] if last else [None])
        ]
        try:
            done = set()
            while not done and seat.queue.empty():
                done, _ = await asyncio.wait(
                    tasks, timeout=0.004, return_when=asyncio.FIRST_COMPLETED
                )
        finally:
            stop.set()
        boards = await asyncio.gather(*tasks)
        return next(filter(None, boards), None)

    async def play(self, seat):
        board = None
        while True:
            board = await self.race(seat, board)
            if board:
                seat.submit(board)
            else:
                seat.give_up()
            seat.queue.latest()  # no task is left, so blocking the loop delays nothing
