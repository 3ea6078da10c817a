"""The solver, in scans of the word list: `python benchmarks/solver.py [--dictionary LIST]`.

The machine's speed drifts, so a scan is timed before and after each small group of racks.
"""

import random
import statistics
import time
import tracemalloc
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click
from common import report, seconds

from scrabble_ref import Board, Dictionary, Rules, check
from scrabble_ref.solver import Solver
from scrabble_ref.words.languages import tile_set

RACKS = Path(__file__).parent.parent / "tests" / "solver" / "racks"


class Bench:
    def __init__(self, name: str) -> None:
        self.dictionary = Dictionary.load(name)
        self.words = list(self.dictionary)
        [(self.index_scans, self.solver)] = self.timed([partial(Solver, self.dictionary)])

    def scan(self) -> float:
        letters = frozenset("AEINRST")
        return seconds(lambda: [w for w in self.words if letters.issuperset(w)])

    def timed(self, calls: Sequence[Callable[[], Any]]) -> list[tuple[float, Any]]:
        """For each call, the scans that it took and its result."""
        results, before = [], self.scan()
        for start in range(0, len(calls), 100):
            group = []
            for call in calls[start : start + 100]:
                started = time.perf_counter()
                result = call()
                group.append((time.perf_counter() - started, result))
            scan = min(before, before := self.scan())
            results += [(took / scan, result) for took, result in group]
        return results

    def solve(self, racks: list[str], previous: Sequence[Board] = ()) -> list[tuple[float, Any]]:
        boards = previous or [None] * len(racks)
        solve = self.solver.solve
        results = self.timed(
            [partial(solve, r, previous=b) for r, b in zip(racks, boards, strict=True)]
        )
        for rack, (_, board) in zip(racks, results, strict=True):
            assert board is None or check(board, rack, self.dictionary), rack
        return results


def fresh(size: int, count: int, blanks: int = 0, tiles: str = "english") -> list[str]:
    bag = tile_set(tiles)
    return ["".join(random.sample(bag, size - blanks)) + "?" * blanks for _ in range(count)]


def line(figure: str, scans: list[float], share: float, target: float | None) -> None:
    value = sorted(scans)[min(len(scans) - 1, int(share * len(scans)))]
    shown = [
        f"1/{1 / x:.0f}" if x < 0.3 else f"{x:.2g}" if x < 10 else f"{x:.0f}"
        for x in (value, target or 1)
    ]
    met = None if target is None else value <= target
    report(figure, f"{shown[0]} scans", f"at most {shown[1]}" if target else "", met)


def speed(bench: Bench) -> None:
    racks = fresh(16, 10_000)
    results = bench.solve([rack[:15] for rack in racks])
    everything = [scans for scans, _ in results]
    line("15 tiles, median", everything, 0.5, 1 / 100)
    line("15 tiles, p99", everything, 0.99, 1 / 4)
    line("15 tiles that have a board, p99", [s for s, board in results if board], 0.99, 1 / 4)
    with_blanks = [scans for scans, _ in bench.solve(fresh(15, 1000, 1) + fresh(15, 1000, 2))]
    line("15 tiles with blanks, median", with_blanks, 0.5, 1 / 100)
    line("15 tiles with blanks, p99", with_blanks, 0.99, 1 / 4)
    done = [(rack, board) for rack, (_, board) in zip(racks, results, strict=True) if board][:2000]
    longer = [rack for rack, _ in done]
    own = bench.solve(longer, [board for _, board in done])
    line("One more tile, median", [scans for scans, _ in own], 0.5, 1 / 500)
    foreign = bench.solve(longer, [Board(board) for _, board in done])
    line("One more tile on another's board, median", [scans for scans, _ in foreign], 0.5, None)
    line(
        "144 tiles, median",
        [s for s, _ in bench.solve(fresh(144, 30, tiles="big-144"))],
        0.5,
        1 / 4,
    )
    proofs = [scans for scans, board in bench.solve(fresh(7, 5000)) if board is None]
    line("Proving that 7 tiles have no board, p99", proofs, 0.99, 1)
    hard = [row.split("\t")[0] for row in (RACKS / "hard.tsv").read_text().splitlines()]
    line("The slowest hard rack", [scans for scans, _ in bench.solve(hard)], 1, 100)
    look_ups = bench.timed([partial(bench.dictionary.words_from, r) for r in fresh(7, 1000)])
    line("words_from on 7 tiles, median", [scans for scans, _ in look_ups], 0.5, None)


def completeness(bench: Bench) -> None:
    racks = [r for size in (7, 15, 21) for blanks in (0, 1, 2) for r in fresh(size, 300, blanks)]
    boards = sum(board is not None for _, board in bench.solve(racks))
    measured = f"{boards:,} boards, {len(racks) - boards} proofs"
    report(f"{len(racks):,} racks of 7, 15 and 21 tiles", measured, "all decided")


def overrun(bench: Bench) -> None:
    """Long shortest words keep the solver busy in each of its stages."""
    late = []
    for rack in fresh(15, 20) + fresh(40, 20, 2) + fresh(144, 20, tiles="big-144"):
        timeout, started = random.uniform(0, 0.1), time.perf_counter()
        with suppress(TimeoutError):
            bench.solver.solve(rack, timeout=timeout, rules=Rules(min_word_length=9, start_tiles=9))
        late.append(max(0.0, time.perf_counter() - started - timeout) * 1000)
    report(
        "Past the time-out", f"median {statistics.median(late):.1f} ms, worst {max(late):.1f} ms"
    )


@click.command()
@click.option("--dictionary", default="english")
def main(dictionary: str) -> None:
    bench = Bench(dictionary)
    report("One scan", f"{statistics.median(bench.scan() for _ in range(9)) * 1000:.1f} ms")
    line("Building the index", [bench.index_scans], 1, 50)
    for benchmark in (speed, completeness, overrun):
        benchmark(bench)
    words = Dictionary(bench.words)
    tracemalloc.start()
    Solver(words)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    report("Building the index, peak memory", f"{peak:.0f} MB", "at most 100", peak <= 100)


if __name__ == "__main__":
    main()
