"""What isolation costs, and what it leaves behind: `python benchmarks/processes.py`.

The yardstick is pelita, another referee for bots: `pip install pelita`, or give `--pelita PATH`.
"""

import gc
import subprocess
import tempfile
from pathlib import Path

import click
import psutil
from common import TOY_RULES, Instant, median_seconds, report

from scrabble_ref import Dictionary, Referee

BOT = "TEAM_NAME = 'still'\ndef move(bot, state):\n    return bot.position\n"


def pelita_start(pelita: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("one.py", "two.py"):
            Path(folder, name).write_text(BOT)
        command = [pelita, "--null", "--rounds", "1", "--seed", "1", "one.py", "two.py"]
        return median_seconds(
            lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), 5
        )


def footprint() -> tuple[int, int, float]:
    gc.collect()
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    memory = sum(process.memory_info().rss for process in family) / 1e6
    return len(family) - 1, sum(process.num_fds() for process in family), round(memory, 1)


@click.command()
@click.option("--pelita", default="pelita", help="The pelita command.")
def main(pelita: str) -> None:
    # The real list, because the cost of a fork grows with the template's memory.
    words = Dictionary([*Dictionary.load("english"), *("A" * n for n in range(2, 16))])
    with Referee(words, rules=TOY_RULES, isolation="process") as referee:
        game = median_seconds(lambda: referee.play([Instant, Instant]), 200)
        start = pelita_start(pelita)
        measured = f"1/{start / game:.0f} ({game * 1000:.1f} ms against {start * 1000:.0f} ms)"
        report(
            "A whole isolated game, against pelita", measured, "at most 1/10", game <= start / 10
        )
        before = footprint()
        for _ in range(2000):
            referee.play([Instant, Instant])
        after = footprint()
    flat = before[:2] == after[:2] and after[2] < before[2] + 5
    report("2,000 games: processes, descriptors, MB", f"{before} to {after}", "flat", flat)
    left = footprint()[0]
    report("Processes after closing", str(left), "0", left == 0)


if __name__ == "__main__":
    main()
