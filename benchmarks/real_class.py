"""How long a class of 30 takes, if its entries think for as long as students' players do.

The entries need from 50 ms to 2 s a rack, in equal ratios, so the slowest six never finish in the
default second. A whole round robin of them takes hours. So a sample of its games is played, in
which every entry has an equal part, and the time is scaled up.
"""

import tempfile
import time
from pathlib import Path

import click
from common import report

from scrabble_ref import Dictionary, Grading, Rules, Tournament

ENTRIES = 30
DEALS = 20
WORKERS = 2
RULES = Rules(bag="A", deal="mirrored", round_timeout=1.0)
ENTRY = """import time
from scrabble_ref import Board, player
@player
def student(turn):
    until = time.thread_time() + {think}
    while time.thread_time() < until:
        pass
    return Board().across(turn.tiles)
"""


def core_seconds_a_game(contest: Tournament | Grading) -> float:
    """Timed from the end of the first game, as the start of a run is paid only once."""
    ends: list[float] = []
    contest.run(lambda _: ends.append(time.perf_counter()))
    return WORKERS * (ends[-1] - ends[0]) / (len(ends) - 1)


@click.command(help=__doc__)
@click.option("--opponents", default=4, show_default=True, help="How many each entry meets.")
def main(opponents: int) -> None:
    words = Dictionary([*Dictionary.load("english"), *("A" * n for n in range(2, 16))])
    with tempfile.TemporaryDirectory() as folder:
        for number in range(ENTRIES):
            think = 0.05 * 40 ** (number / (ENTRIES - 1))
            Path(folder, f"p{number:02}.py").write_text(ENTRY.format(think=think))
        shared = {"games": 1, "seed": 1, "workers": WORKERS}
        tournament = Tournament([folder], words, rules=RULES, opponents=opponents, **shared)
        grading = Grading([folder], words, rules=RULES, **shared)
        for figure, contest, games in (
            ("The round robin", tournament, DEALS * ENTRIES * (ENTRIES - 1) // 2),
            ("grade", grading, DEALS * ENTRIES),
        ):
            each = core_seconds_a_game(contest)
            report(
                f"{figure}, {games:,} games",
                f"{each * games / 3600:.2f} core-hours ({each:.1f} s a game)",
            )


if __name__ == "__main__":
    main()
