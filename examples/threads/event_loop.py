"""An asyncio event loop that owns the seat, with the search in a thread."""

import asyncio
import threading
from contextlib import suppress
from functools import cache

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver

solver_for = cache(Solver)


class EventLoop(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = solver_for(dictionary)

    def start_competition(self, seat):
        asyncio.run(self.play(seat))

    async def play(self, seat):
        while True:
            if board := await self.solve(seat):
                seat.submit(board)
            else:
                seat.give_up()
            await asyncio.to_thread(seat.queue.latest)

    async def solve(self, seat):
        cancel = threading.Event()
        search = asyncio.create_task(asyncio.to_thread(self.work, seat.tiles, seat.rules, cancel))
        try:
            while seat.queue.empty() and not search.done():
                await asyncio.wait([search], timeout=0.001)
        finally:
            cancel.set()
        return await search

    def work(self, tiles, rules, cancel):
        def checkpoint():
            if cancel.is_set():
                raise Interrupted

        with suppress(Interrupted):
            return self.solver.solve(tiles, rules=rules, checkpoint=checkpoint)
        return None
