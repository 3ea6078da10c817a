"""How well each clock ranks players that do fixed work: `python benchmarks/fairness.py`.

"Bare" times the two amounts of work back to back after each game, with no referee. It shows how
well CPU time can tell them apart at all. It often does better than a game, in which the two turns
lie further apart.
"""

import math
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import click
from common import TOY_RULES, TOY_WORDS, Instant, line, median_seconds, report, seconds

from scrabble_ref import Dictionary, PlayScrabble, Referee, Seat


def work(steps: int) -> None:
    for _ in range(steps):
        pass


def steps_in(duration: float) -> int:
    return round(100_000 * duration / min(seconds(lambda: work(100_000)) for _ in range(3000)))


def worker(name: str, steps: int) -> type[PlayScrabble]:
    def start_competition(self: PlayScrabble, seat: Seat) -> None:
        while True:
            work(steps)
            seat.submit(line(seat.tiles))
            seat.queue.latest()

    return type(name, (PlayScrabble,), {"start_competition": start_competition})


def self_timed(name: str, steps: int, tell: Callable[[float], object]) -> type[PlayScrabble]:
    """After the game it tells the CPU that its last round's work took, by its own clock."""

    class SelfTimed(PlayScrabble):
        took = math.inf

        def start_competition(self, seat: Seat) -> None:
            while True:
                started = time.thread_time()
                work(steps)
                took = time.thread_time() - started
                # The same steps in every round: new ones would cost the last round page faults.
                self.took = took if len(seat.tiles) == seat.rules.final_tiles else math.inf
                seat.submit(line(seat.tiles))
                seat.queue.latest()

        def stop_playing(self) -> None:
            tell(self.took)

    return type(name, (SelfTimed,), {})


@contextmanager
def burners(count: int) -> Iterator[None]:
    code = "import time\nwhile time.process_time() < 600: pass"
    processes = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def is_quicker_with_no_referee(steps: int, rival_steps: int) -> bool:
    """The best that any CPU clock could do: both amounts of work, timed back to back."""

    def cpu(count: int) -> float:
        started = time.thread_time()
        work(count)
        return time.thread_time() - started

    # What runs straight after a game finds the caches cold. So warm them, and vary who goes first.
    work(steps)
    if random.random() < 0.5:
        return cpu(steps) < cpu(rival_steps)
    return cpu(rival_steps) > cpu(steps)


def shares_of_wins(
    isolation: str, clock: str, steps: int, rival_steps: int, games: int
) -> tuple[float, float]:
    """With a referee and with none. The two take turns, so that a noisy spell disturbs both."""
    players = [worker("first", steps), worker("second", rival_steps)]
    wins = bare = 0
    with Referee(TOY_WORDS, rules=TOY_RULES, isolation=isolation, clock=clock) as referee:
        for _ in range(games):
            wins += referee.play(players).winner == "first"
            bare += is_quicker_with_no_referee(steps, rival_steps)
    return 100 * wins / games, 100 * bare / games


class BothClocks(NamedTuple):
    wins: float
    """The first player's share of the games, in percent."""
    quicker: float
    """The share of the same games in which its last round's work took less CPU by its own clock."""
    extra: list[float]
    """The quartiles of what a last round was charged beyond that work, in µs."""


def race_by_both_clocks(
    words: Dictionary, isolation: str, steps: int, rival_steps: int, games: int
) -> BothClocks:
    took: dict[str, float] = {}
    players = [
        self_timed(name, count, partial(took.__setitem__, name) if isolation == "thread" else print)
        for name, count in (("first", steps), ("second", rival_steps))
    ]
    wins, quicker, extra = 0, 0, []
    with Referee(words, rules=TOY_RULES, isolation=isolation, clock="cpu") as referee:
        for game in range(games):
            result = referee.play(players[:: (-1) ** game])
            took |= {e.player: float(e.text) for e in result.events if e.kind == "output"}
            wins += result.winner == "first"
            quicker += took["first"] < took["second"]
            for event in result.events:
                if event.kind in ("go", "late") and len(event.board) == TOY_RULES.final_tiles:
                    extra.append((event.took - took[event.player]) * 1e6)
    return BothClocks(100 * wins / games, 100 * quicker / games, statistics.quantiles(extra, n=4))


def cost_against_the_wall_clock() -> float:
    """The real time of a game in threads on the CPU clock, for players that answer at once."""

    def cost(clock: str) -> float:
        with Referee(TOY_WORDS, rules=TOY_RULES, clock=clock) as referee:
            return median_seconds(lambda: referee.play([Instant, Instant]), 20)

    return statistics.median(cost("cpu") / cost("wall") for _ in range(9))


@click.command()
@click.option("--clock", "clocks", multiple=True, default=["cpu", "wall"])
@click.option("--games", default=300, help="Identical players get 10/3 as many.")
@click.option("--isolation", type=click.Choice(["process", "thread"]), default="process")
def main(isolation: str, clocks: list[str], games: int) -> None:
    millisecond = steps_in(0.001)
    races = [
        ("10% less work, 1 ms a round", 0.9, 1.0, games, 90, 100),
        ("Half the work, 0.1 ms a round", 0.05, 0.1, games, 95, 100),
        ("Identical players", 1.0, 1.0, games * 10 // 3, 45, 55),
    ]
    if isolation == "thread":
        races[:2] = [
            ("10% less work, 1 ms a round", 0.9, 1.0, games, 95, 100),
            ("10% less work, 0.1 ms a round", 0.09, 0.1, games, 85, 100),
        ]
    for load in (0, 2):
        with burners(load):
            for name, mine, theirs, count, least, most in races:
                steps = round(mine * millisecond), round(theirs * millisecond)
                shares = {each: shares_of_wins(isolation, each, *steps, count) for each in clocks}
                measured = ", ".join(
                    f"{clock} {wins:.1f}% (bare {bare:.0f}%)"
                    for clock, (wins, bare) in shares.items()
                )
                met = least <= shares["cpu"][0] <= most if "cpu" in shares else None
                report(f"{name}, {load} burners", f"{measured} of {count}", f"{least}-{most}%", met)
            if isolation == "thread":
                ratio = cost_against_the_wall_clock()
                measured = f"{ratio:.2f} times the wall clock's cost"
                report(f"A whole game, {load} burners", measured, "at most 1.5", ratio <= 1.5)
                continue
            steps = round(0.9 * millisecond), millisecond
            wins, quicker, _ = race_by_both_clocks(TOY_WORDS, isolation, *steps, games)
            measured = f"wins {wins:.1f}%, quicker by its own clock {quicker:.1f}%"
            report(f"10% less work, self-timed, {load} burners", measured)


if __name__ == "__main__":
    main()
