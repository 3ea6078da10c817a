"""How many bugs the race finder finds, how often it is wrong, and what it costs.

The players in threaded_players/ were written and labelled by a model that had not seen the finder.
Each buggy one names its bug's kind on its first line.
"""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click
from common import report, seconds

from scrabble_ref.entries.entry import entry_for
from scrabble_ref.races.finder import Effort, explore

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples" / "threads"
TUTORIAL = [EXAMPLES / f"{name}.py" for name in ("event_loop", "manager", "pool", "single")]
folders = partial(click.argument, "folders", nargs=-1, type=click.Path(exists=True, path_type=Path))


def players_in(*folders: Path) -> list[Path]:
    return sorted(
        path for folder in folders for path in folder.iterdir() if path.name[0] not in "._"
    )


def time_of(clone: str | Path, *arguments: object) -> float:
    words = [sys.executable, "-m", "scrabble_ref", *map(str, arguments)]
    return seconds(partial(subprocess.run, words, cwd=clone, capture_output=True, check=True))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@folders()
@click.option("--repeats", default=5, show_default=True)
def bugs(folders: tuple[Path, ...], repeats: int) -> None:
    """Explore buggy players, and repeat each finding in new processes."""
    players = players_in(*folders or [HERE / "threaded_players" / "buggy"])
    found, labelled, right, same, repeated = 0, 0, 0, 0, 0
    for path in players:
        findings = explore(entry := entry_for(path)).findings
        kinds = [finding.kind for finding in findings]
        label = re.match(
            r"# Bug \((\w+)\)", (path / "player.py" if path.is_dir() else path).read_text()
        )
        found += bool(findings)
        labelled, right = labelled + bool(label), right + bool(label and label[1] in kinds)
        for finding in findings * repeats:
            repeated += 1
            same += finding in explore(entry, schedule=finding.schedule).findings
        report(f"  {path.name}", " ".join(kinds) or "nothing")
    report("buggy players with a finding", f"{found} of {len(players)}")
    report("with one of the labelled kind", f"{right} of {labelled}")
    report("repeats with the same trace", f"{same} of {repeated}", "all", same == repeated)


@main.command("false-alarms")
@folders()
@click.option("--seeds", default=20, show_default=True)
@click.option("--workers", default=2, show_default=True)
def false_alarms(folders: tuple[Path, ...], seeds: int, workers: int) -> None:
    """Explore correct players, each with many seeds."""
    players = [*TUTORIAL, *players_in(HERE / "threaded_players" / "correct", *folders)]
    alarms = 0
    with ThreadPoolExecutor(workers) as pool:
        for path in players:
            efforts = [Effort(seed=seed) for seed in range(seeds)]
            runs = list(pool.map(partial(explore, entry_for(path)), efforts))
            wrong = [f"{f.kind} {f.schedule}" for run in runs for f in run.failures]
            wrong += [run.inconclusive for run in runs if run.inconclusive]
            alarms += len(wrong)
            report(
                f"  {path.name}", f"{sum(run.schedules for run in runs):,} schedules", *wrong[:1]
            )
    measured = f"{alarms}, in {len(players) * seeds} runs"
    report("false alarms and inconclusive runs", measured, "none", not alarms)


@main.command()
@click.option("--yardstick", default=HERE.parent, help="The clone whose `check` is the yardstick.")
def speed(yardstick: str) -> None:
    """Time `races` on the tutorial's players, against `check`."""

    for path in TUTORIAL:
        pairs = [
            (time_of(HERE.parent, "races", path), time_of(yardstick, "check", path))
            for _ in range(3)
        ]
        races, check = map(statistics.median, zip(*pairs, strict=True))
        measured = f"{races / check:.2f} times ({races:.1f} s; {check:.1f} s)"
        report(f"races against check, {path.name}", measured, "at most 3", races <= 3 * check)


@main.command("no-threads")
@click.argument("yardstick")
def no_threads(yardstick: str) -> None:
    """Time `grade` on ten copies of `incremental`, against the clone YARDSTICK."""
    with tempfile.TemporaryDirectory() as home:
        (folder := Path(home, "entries")).mkdir()
        for number in range(10):
            shutil.copy(HERE.parent / "players" / "incremental.py", folder / f"p{number}.py")

        def time_in(clone: str | Path) -> float:
            (db := Path(home, "grades.db")).unlink(missing_ok=True)
            return time_of(clone, "grade", folder, "--seed", "1", "--db", db)

        ratio = statistics.median(time_in(HERE.parent) / time_in(yardstick) for _ in range(7))
    report("grade of a class with no threads", f"{ratio:.2f} times", "at most 1.1", ratio <= 1.1)


if __name__ == "__main__":
    main()
