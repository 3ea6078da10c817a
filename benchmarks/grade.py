"""How the time that `scrabble-ref grade` takes grows with the class: 120 entries against 30.

Each entry is a copy of the bundled `incremental`, and plays the bundled list. The whole command is
timed. The small class is graded before and after the large one, as a machine's speed drifts.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from common import report, seconds

from scrabble_ref.bundled import bundled


def time_to_grade(entries: int, flags: list[str]) -> float:
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, "entries")
        folder.mkdir()
        for number in range(entries):
            shutil.copy(bundled("players") / "incremental.py", folder / f"p{number:03}.py")
        command = [sys.executable, "-m", "scrabble_ref", "grade", "entries", "--seed", "1", *flags]
        return seconds(lambda: subprocess.run(command, cwd=home, check=True, capture_output=True))


@click.command(help=__doc__)
@click.option("--games", type=click.IntRange(min=1), default=20, show_default=True)
@click.option("--against", multiple=True, metavar="PLAYER", help="A bundled rival.")
def main(games: int, against: tuple[str, ...]) -> None:
    flags = [f"--games={games}", *(f"--against={rival}" for rival in against)]
    before, large, after = (time_to_grade(entries, flags) for entries in (30, 120, 30))
    ratio = large / statistics.mean([before, after])
    measured = f"{ratio:.2f} times ({large:.0f} s; {before:.0f} and {after:.0f} s)"
    report("grade, 120 entries against 30", measured, "at most 4.5", ratio <= 4.5)


if __name__ == "__main__":
    main()
