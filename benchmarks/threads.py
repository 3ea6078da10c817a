"""The threaded referee against its yardsticks: `python benchmarks/threads.py`.

With `--against FOLDER`, it only times a whole game, here and in that other checkout by turns.
"""

import gc
import os
import queue
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from pathlib import Path

import click
import psutil
from common import TOY_RULES, TOY_WORDS, Instant, line, median_seconds, report

from scrabble_ref import Dictionary, PlayScrabble, Referee, Seat, check
from scrabble_ref.running import referee as wiring

HERE = Path(__file__).resolve().parent
GAMES_ON_REQUEST = """
import sys, time
from common import TOY_RULES, TOY_WORDS, Instant, median_seconds
from scrabble_ref import Referee

with Referee(TOY_WORDS, rules=TOY_RULES) as referee:
    for _ in sys.stdin:
        cpu = time.process_time()
        real = median_seconds(lambda: referee.play([Instant, Instant]), 30)
        print(real, (time.process_time() - cpu) / 30, flush=True)
"""
"""A program of its own, as one process cannot import two versions of the package."""


def queue_round_trip(trips: int = 2000) -> float:
    there: queue.Queue[int | None] = queue.Queue()
    back: queue.Queue[int] = queue.Queue()

    def echo() -> None:
        for item in iter(there.get, None):
            back.put(item)

    threading.Thread(target=echo).start()
    started = time.perf_counter()
    for trip in range(trips):
        there.put(trip)
        back.get()
    there.put(None)
    return (time.perf_counter() - started) / trips


def whole_game(referee: Referee) -> None:
    pairs = [
        (median_seconds(lambda: referee.play([Instant, Instant]), 100), queue_round_trip())
        for _ in range(9)
    ]
    ratio = statistics.median(game / trip for game, trip in pairs)
    game = statistics.median(game for game, _ in pairs)
    measured = f"{ratio:.0f} round trips ({game * 1000:.1f} ms)"
    report("A whole two-player game", measured, "at most 200", ratio <= 200)


def whole_game_against(other: Path, starts: int = 10, turns: int = 8) -> None:
    """Short turns in alternating order, so that a noisy spell disturbs both checkouts alike.

    One process may be a few percent quicker than the next all its life, so there are several.
    """

    def start(checkout: Path) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [sys.executable, "-c", GAMES_ON_REQUEST],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=HERE,
            env={**os.environ, "PYTHONPATH": str(checkout.resolve())},
        )

    def turn(process: "subprocess.Popen[str]") -> list[float]:
        assert process.stdin and process.stdout
        print(file=process.stdin, flush=True)
        return [float(figure) for figure in process.stdout.readline().split()]

    pairs = []
    for _ in range(starts):
        with start(HERE.parent) as ours, start(other) as theirs:
            turn(ours)  # each warms up
            turn(theirs)
            for number in range(turns):
                times = {each: turn(each) for each in (ours, theirs)[:: (-1) ** number]}
                pairs.append((times[ours], times[theirs]))
    for index, clock in enumerate(["real time", "CPU"]):
        ratio = statistics.median(new[index] / old[index] for new, old in pairs)
        new, old = (statistics.median(pair[side][index] for pair in pairs) for side in (0, 1))
        measured = f"{ratio:.2f} times ({new * 1000:.2f} ms against {old * 1000:.2f})"
        report(f"A whole game against {other.name}, {clock}", measured, "at most 1", ratio <= 1)


def delivery(referee: Referee, games: int) -> float:
    """The median time from a go until the last of four busy players holds the tile."""
    called: dict[int, float] = {}
    held: dict[int, list[float]] = defaultdict(list)

    class Busy(PlayScrabble):
        def start_competition(self, seat: Seat) -> None:
            while True:
                held[len(seat.tiles)].append(time.perf_counter())
                while seat.queue.empty():
                    sum(range(100))
                seat.queue.get()

    class Caller(PlayScrabble):
        def start_competition(self, seat: Seat) -> None:
            while True:
                while len(held[len(seat.tiles)]) < 4:
                    time.sleep(0.001)
                called[len(seat.tiles) + 1] = time.perf_counter()
                seat.submit(line(seat.tiles))
                seat.queue.get()

    delays = []
    for _ in range(games):
        held.clear()
        referee.play([Caller, Busy, Busy, Busy, Busy])
        delays += [max(held[size]) - called[size] for size in range(8, 16)]
    return statistics.median(delays)


def tile_delivery(referee: Referee) -> None:
    ours, setting = delivery(referee, 20), wiring.SWITCH_INTERVAL
    wiring.SWITCH_INTERVAL = sys.getswitchinterval()
    default = delivery(referee, 5)
    wiring.SWITCH_INTERVAL = setting
    measured = f"1/{default / ours:.0f} ({ours * 1000:.1f} ms against {default * 1000:.0f} ms)"
    report("A tile reaches four busy players", measured, "at most 1/20", ours <= default / 20)


def wins_by_seat(referee: Referee) -> None:
    results = [referee.play([Instant] * 4) for _ in range(1000)]
    wins = Counter(result.winner for result in results)
    shares = [wins[name] / 10 for name in results[0].players]
    measured = ", ".join(f"{share:.1f}%" for share in shares)
    report("Wins by seat, 1,000 games", measured, "each 20-30%", all(20 <= s <= 30 for s in shares))


def endurance(referee: Referee) -> None:
    def after(games: int) -> tuple[int, float]:
        for _ in range(games):
            referee.play([Instant, Instant])
        gc.collect()
        return threading.active_count(), psutil.Process().memory_info().rss / 1e6

    (threads, memory), (threads_later, memory_later) = after(500), after(10_000)
    measured = f"threads {threads} to {threads_later}, {memory:.1f} to {memory_later:.1f} MB"
    flat = threads == threads_later and memory_later < memory + 2
    report("10,000 games on one referee", measured, "flat", flat)


def checking() -> None:
    words = Dictionary(["AAA", "AAAA"])

    def staircase(size: int) -> float:
        cells, row, column = {}, 0, 0
        for step in range(size):
            cells[row, column] = "A"
            turn = step // 2 % 2 if step < size - 2 else (size - 3) // 2 % 2
            row, column = row + turn, column + 1 - turn
        assert check(cells, "A" * size, words)
        return median_seconds(lambda: check(cells, "A" * size, words), 300)

    ratio = statistics.median(staircase(150) / staircase(15) for _ in range(9))
    report("Checking 150 tiles against 15", f"{ratio:.1f} times", "at most 12", ratio <= 12)


@click.command()
@click.option("--against", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(against: Path | None) -> None:
    if against is not None:
        if not (against / "scrabble_ref").is_dir():
            raise click.BadParameter(f"{against} has no scrabble_ref folder.")
        whole_game_against(against)
        return
    with Referee(TOY_WORDS, rules=TOY_RULES) as referee:
        for benchmark in (whole_game, tile_delivery, wins_by_seat, endurance):
            benchmark(referee)
    checking()


if __name__ == "__main__":
    main()
