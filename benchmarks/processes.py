"""What isolation costs, and what it leaves behind: `python benchmarks/processes.py`.

The yardstick is pelita, another referee for bots: `pip install pelita`. Only its `setup_game` and
first turn are timed, in this process, with two bots in subprocesses that it reaches over loopback.
Our players answer at once, and their fork servers are already running, as they are for all but an
entry's first game. About a third of a game's CPU time is forking and freeing its two processes.
"""

import gc
import os
import statistics
import tempfile
import time
from pathlib import Path

import click
import psutil
from common import TOY_RULES, Instant, median_seconds, report
from pelita import game as pelita
from pelita.maze_generator import generate_maze

from scrabble_ref import Dictionary, Referee

BOT = "TEAM_NAME = 'still'\ndef move(bot, state):\n    return bot.position\n"
GAMES_A_PAIR = 15


def pelita_start(bots: list[str]) -> float:
    maze = generate_maze(rng=1)
    started = time.perf_counter()
    state = pelita.setup_game(bots, layout_dict=maze, initial_timeout_length=60, print_result=False)
    state = pelita.play_turn(state)
    took = time.perf_counter() - started
    assert state["game_phase"] == "RUNNING", state["fatal_errors"]
    pelita.cleanup_remote_teams(state)
    return took


def whole_game(referee: Referee) -> None:
    result = referee.play([Instant, Instant])
    assert result.winner is not None


def against_pelita(referee: Referee, repeats: int) -> None:
    """The two take turns, so that a slow spell of the machine slows both."""
    with tempfile.TemporaryDirectory() as folder:
        bots = [str(Path(folder, name)) for name in ("one.py", "two.py")]
        for bot in bots:
            Path(bot).write_text(BOT)
        pelita_start(bots)  # the first time, its files are not yet in memory
        pairs = [
            (pelita_start(bots), median_seconds(lambda: whole_game(referee), GAMES_A_PAIR))
            for _ in range(repeats)
        ]
    low, ratio, high = statistics.quantiles((start / game for start, game in pairs), n=4)
    start, game = (statistics.median(column) * 1000 for column in zip(*pairs, strict=True))
    measured = f"{ratio:.1f} ({game:.1f} ms against {start:.0f} ms)"
    report("Whole games while pelita starts one", measured, "at least 15", ratio >= 15)
    report("  the middle half of the pairs", f"{low:.1f} to {high:.1f}")
    report("  load average", f"{os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


def footprint() -> tuple[int, int, float]:
    gc.collect()
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    memory = sum(process.memory_info().rss for process in family) / 1e6
    return len(family) - 1, sum(process.num_fds() for process in family), round(memory, 1)


def endurance(referee: Referee, games: int) -> None:
    before = footprint()
    for _ in range(games):
        whole_game(referee)
    after = footprint()
    flat = before[:2] == after[:2] and after[2] < before[2] + 5
    report(f"{games:,} games: processes, descriptors, MB", f"{before} to {after}", "flat", flat)


@click.command()
@click.option("--pairs", default=30, help="How often pelita and our games take turns.")
@click.option("--games", default=2000, help="Games in the search for leaks; 0 leaves it out.")
def main(pairs: int, games: int) -> None:
    # The real list, because the cost of a fork grows with the fork server's memory.
    words = Dictionary([*Dictionary.load("english"), *("A" * n for n in range(2, 16))])
    with Referee(words, rules=TOY_RULES, isolation="process") as referee:
        whole_game(referee)  # starts the fork servers, which a tournament does once an entry
        against_pelita(referee, pairs)
        if games:
            endurance(referee, games)
    left = footprint()[0]
    report("Processes after closing", str(left), "0", left == 0)


if __name__ == "__main__":
    main()
