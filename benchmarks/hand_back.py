"""What `scrabble-ref hand-back` costs for a class of 300, against `report --each`.

The class hands in on Moodle, and each entry is a copy of the bundled `incremental`. Both whole
commands are timed, in turns, as a machine's speed drifts.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from common import report, seconds

from scrabble_ref.bundled import bundled

STUDENTS = 300
PLAYER = (bundled("players") / "incremental.py").read_text(encoding="utf-8")


def make_class(home: Path) -> None:
    sheet = ["Identifier,Full name,Status,Grade,Maximum grade,Last modified (grade)"]
    for id in range(1000, 1000 + STUDENTS):
        folder = home / "download" / f"Student {id}_{id}_assignsubmission_file"
        folder.mkdir(parents=True)
        (folder / "player.py").write_text(PLAYER, encoding="utf-8")
        sheet.append(f"Participant {id},Student {id},Submitted,,100.00,-")
    (home / "sheet.csv").write_text("\n".join(sheet))


@click.command(help=__doc__)
@click.option("--games", type=click.IntRange(min=1), default=20, show_default=True)
@click.option("--turns", type=click.IntRange(min=1), default=5, show_default=True)
def main(games: int, turns: int) -> None:
    with tempfile.TemporaryDirectory() as home:

        def timed(line: str) -> float:
            command = [sys.executable, "-m", "scrabble_ref", *line.split()]
            return seconds(
                lambda: subprocess.run(command, cwd=home, check=True, capture_output=True)
            )

        make_class(Path(home))
        timed("collect download -o entries")
        timed(f"grade entries --db g.db --seed 1 --games {games}")
        pairs = [
            (
                timed(f"hand-back g.db --roster roster.csv --gradebook sheet.csv -o upload{turn}"),
                timed(f"report g.db --each reports{turn}"),
            )
            for turn in range(turns)
        ]
    ratios = sorted(ours / yardstick for ours, yardstick in pairs)
    ratio, took = statistics.median(ratios), statistics.median(ours for ours, _ in pairs)
    measured = f"{ratio:.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f}; {took:.1f} s)"
    report("hand-back against report --each", measured, "at most 1.2", ratio <= 1.2)


if __name__ == "__main__":
    main()
