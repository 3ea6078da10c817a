"""How well each clock ranks players that do fixed work: `python benchmarks/fairness.py`."""

import math
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click
from common import TOY_RULES, TOY_WORDS, line, report, seconds

from scrabble_ref import PlayScrabble, Referee, Seat


def work(steps: int) -> None:
    for _ in range(steps):
        pass


def worker(name: str, steps: int) -> type[PlayScrabble]:
    def start_competition(self: PlayScrabble, seat: Seat) -> None:
        while True:
            work(steps)
            seat.submit(line(seat.tiles))
            seat.queue.latest()

    return type(name, (PlayScrabble,), {"start_competition": start_competition})


def self_timed(name: str, steps: int) -> type[PlayScrabble]:
    """It prints the CPU that its last round's work took, by its own clock."""

    class SelfTimed(PlayScrabble):
        took = math.inf

        def start_competition(self, seat: Seat) -> None:
            while True:
                started = time.thread_time()
                work(steps)
                if len(seat.tiles) == seat.rules.final_tiles:
                    self.took = time.thread_time() - started
                seat.submit(line(seat.tiles))
                seat.queue.latest()

        def stop_playing(self) -> None:
            print(self.took)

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


def share_of_wins(clock: str, steps: float, rival_steps: float, games: int) -> float:
    players = [worker("first", round(steps)), worker("second", round(rival_steps))]
    with Referee(TOY_WORDS, rules=TOY_RULES, isolation="process", clock=clock) as referee:
        return 100 * sum(referee.play(players).winner == "first" for _ in range(games)) / games


def shares_by_both_clocks(steps: float, rival_steps: float, games: int) -> tuple[float, float]:
    """In the same games: the first player's wins, and how often its work really took less CPU."""
    players = [self_timed("first", round(steps)), self_timed("second", round(rival_steps))]
    wins = quicker = 0
    with Referee(TOY_WORDS, rules=TOY_RULES, isolation="process") as referee:
        for _ in range(games):
            result = referee.play(players)
            took = {e.player: float(e.text) for e in result.events if e.kind == "output"}
            wins += result.winner == "first"
            quicker += took.get("first", math.inf) < took.get("second", math.inf)
    return 100 * wins / games, 100 * quicker / games


def share_with_no_referee(steps: float, rival_steps: float, games: int) -> float:
    """The best that any CPU clock could do: both amounts of work, timed back to back."""

    def cpu(count: float) -> float:
        started = time.thread_time()
        work(round(count))
        return time.thread_time() - started

    return 100 * sum(cpu(steps) < cpu(rival_steps) for _ in range(games)) / games


@click.command()
@click.option("--clock", "clocks", multiple=True, default=["cpu", "wall"])
@click.option("--games", default=300, help="Identical players get 10/3 as many.")
def main(clocks: list[str], games: int) -> None:
    millisecond = 100_000 * 0.001 / min(seconds(lambda: work(100_000)) for _ in range(3000))
    races = [
        ("10% less work, 1 ms a round", 0.9, 1.0, games, 90, 100),
        ("Half the work, 0.1 ms a round", 0.05, 0.1, games, 95, 100),
        ("Identical players", 1.0, 1.0, games * 10 // 3, 45, 55),
    ]
    for load in (0, 2):
        with burners(load):
            for name, mine, theirs, count, least, most in races:
                shares = {
                    clock: share_of_wins(clock, mine * millisecond, theirs * millisecond, count)
                    for clock in clocks
                }
                shares["bare"] = share_with_no_referee(
                    mine * millisecond, theirs * millisecond, count
                )
                measured = ", ".join(f"{clock} {share:.1f}%" for clock, share in shares.items())
                met = least <= shares["cpu"] <= most if "cpu" in shares else None
                report(f"{name}, {load} burners", f"{measured} of {count}", f"{least}-{most}%", met)
            wins, quicker = shares_by_both_clocks(0.9 * millisecond, millisecond, games)
            measured = f"wins {wins:.1f}%, quicker by its own clock {quicker:.1f}%"
            report(f"10% less work, self-timed, {load} burners", measured)


if __name__ == "__main__":
    main()
