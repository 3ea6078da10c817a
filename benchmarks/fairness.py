"""How well each clock ranks players that do fixed work: `python benchmarks/fairness.py`."""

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


if __name__ == "__main__":
    main()
