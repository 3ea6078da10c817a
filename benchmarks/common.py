"""What the benchmarks share: a toy game that costs nothing to solve, and a line of results."""

import statistics
import time
from collections.abc import Callable

from scrabble_ref import Dictionary, PlayScrabble, Rules, Seat

TOY_WORDS = Dictionary("A" * length for length in range(2, 16))
TOY_RULES = Rules(bag="A")


def line(tiles: str) -> dict[tuple[int, int], str]:
    return {(0, column): tile for column, tile in enumerate(tiles)}


class Instant(PlayScrabble):
    def start_competition(self, seat: Seat) -> None:
        while True:
            seat.submit(line(seat.tiles))
            seat.queue.latest()


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    return statistics.median(seconds(work) for _ in range(repeats))


def report(figure: str, measured: str, target: str = "", met: bool | None = None) -> None:
    mark = {True: "met", False: "MISSED", None: ""}[met]
    print(f"{figure:48} {measured:44} {target:16} {mark}".rstrip(), flush=True)
