"""Tournaments at scale: `python benchmarks/tournament.py [NAME]...`.

The entries answer at once, which is the worst case for any cost of the tournament's own. `spread`
stops a round robin of 17 at several points. `live` adds up the CPU time of a run's live pages,
less what it spares the last page, and compares that with how long the run took.
"""

import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

import click
import psutil
from common import TOY_RULES, report, seconds

from scrabble_ref import Dictionary, GameResult, LiveReport, Referee, Tournament, load
from scrabble_ref.contest.schedule import round_robin
from scrabble_ref.contest.standings import standings_of
from scrabble_ref.store.database import open_store
from scrabble_ref.store.fixture import Fixture
from scrabble_ref.store.record import Record
from scrabble_ref.store.verify import findings

ENTRY = """from scrabble_ref import Board, player
@player
def instant(turn):
    return Board().across(turn.tiles)
"""


def command(folder: Path, entries: int, db: str, *flags: object) -> list[str]:
    field, words = folder / f"field{entries}", folder / "words.txt"
    field.mkdir(exist_ok=True)
    for number in range(entries):
        (field / f"p{number:03}.py").write_text(ENTRY)
    if not words.exists():
        words.write_text("\n".join([*Dictionary.load("english"), *("A" * n for n in range(2, 16))]))
    given = [field, "--db", folder / db, "--dictionary", words, "--bag", "A", "--seed", 1, *flags]
    return [sys.executable, "-m", "scrabble_ref", "tournament", *map(str, given)]


def run(arguments: list[str]) -> None:
    subprocess.run(arguments, check=True, capture_output=True)


def speed(folder: Path) -> None:
    commands = [command(folder, 30, f"speed{n}.db", "--workers", n) for n in (1, 2)]
    pair = sorted((folder / "field30").iterdir())[:2]
    words = Dictionary.load(folder / "words.txt")
    with Referee(words, rules=TOY_RULES, isolation="process") as referee:

        def bare() -> float:
            referee.play(pair)
            return 400 / seconds(lambda: [referee.play(pair) for _ in range(400)])

        before = bare()
        one = 8700 / seconds(lambda: run(commands[0]))
        yardstick = (before + bare()) / 2
    two = 8700 / seconds(lambda: run(commands[1]))
    measured = f"{one / yardstick:.0%} ({one:.1f} against {yardstick:.1f} games/s)"
    report(
        "8,700 games, against the bare referee", measured, "at least 80%", one >= 0.8 * yardstick
    )
    measured = f"{two / one:.2f} times ({two:.1f} games/s)"
    report("Two workers against one", measured, "at least 1.6", two >= 1.6 * one)


def peak_memory(arguments: list[str]) -> float:
    peak = 0
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            with suppress(psutil.Error):
                family = [psutil.Process(child.pid), *psutil.Process(child.pid).children(True)]
                peak = max(peak, sum(map(_resident, family)))
            time.sleep(0.25)
    assert child.returncode == 0
    return peak / 1e6


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def memory(folder: Path) -> None:
    few, many = (
        peak_memory(
            command(folder, entries, f"memory{entries}.db", "--opponents", 10, "--games", 2)
        )
        for entries in (30, 300)
    )
    measured = f"{many / few:.2f} times ({many:.0f} against {few:.0f} MB)"
    report("Peak memory, 300 entries against 30", measured, "at most 2", many <= 2 * few)


def standings(folder: Path) -> None:
    run(command(folder, 2, "one.db", "--games", 1))
    times = []
    for games in (10_000, 100_000):
        path = shutil.copy(folder / "one.db", folder / f"standings{games}.db")
        with open_store(path, writing=True) as store:
            summary = store.row(1).summary
            tables = round_robin([f"q{number:02}" for number in range(30)], 2, 1)
            records = []
            for game in range(games - 1):
                table = tables[game % len(tables)]
                first, second = random.sample(table, 2)
                renamed = summary.replace("p000", first).replace("p001", second)
                records.append(Record(Fixture(table, game // len(tables)), renamed, "[]"))
            store.add(records)
            times.append(min(seconds(lambda: standings_of(store)) for _ in range(3)))
    few, many = times
    measured = f"{many / few:.1f} times ({many:.2f} against {few:.2f} s)"
    report("Standings, 100,000 games against 10,000", measured, "at most 12", many <= 12 * few)


def games_in(path: Path) -> list[tuple[str, int, str]]:
    query = (
        "SELECT players, number, substr(events, 1, 200) FROM games JOIN records ON game = id "
        "ORDER BY players, number"
    )
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()  # the start event holds the seed and the seats


def kills(folder: Path) -> None:
    whole, broken = (command(folder, 4, db, "--games", 300) for db in ("whole.db", "broken.db"))
    longest = seconds(lambda: run(whole)) / 8
    killed = 0
    for _ in range(20):
        with subprocess.Popen(
            broken, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as child:
            time.sleep(random.uniform(0, longest))
            killed += child.poll() is None
            child.kill()
    run(broken)
    with open_store(folder / "broken.db") as store:
        sound = not list(findings(store))
    games = games_in(folder / "broken.db")
    same = games == games_in(folder / "whole.db")
    measured = f"{killed} kills, {len(games):,} games, {'the same' if same else 'DIFFERENT'}"
    report("Killed at random, then resumed", measured, "the same", same and sound and killed == 20)


def spread(folder: Path) -> None:
    run(command(folder, 17, "spread.db"))
    tables = [game.players for game in load(folder / "spread.db").games()]
    for eighths in (1, 2, 4, 6):
        games = Counter(chain(*tables[: len(tables) * eighths // 8]))
        counts = [games[name] for name in set(chain(*tables))]
        measured = f"{min(counts)} to {max(counts)} games, for a mean of {sum(counts) // 17}"
        report(f"17 entries after {eighths}/8 of the games", measured)


def live(folder: Path) -> None:
    command(folder, 17, "live.db")
    db, path = folder / "live.db", folder / "live.html"
    kept, spent, versions = LiveReport(db, path), 0.0, set()

    def on_game(result: GameResult) -> None:
        nonlocal spent
        began = time.thread_time()
        kept(result)
        spent += time.thread_time() - began
        versions.update([path.stat().st_mtime] if path.exists() else [])

    words = Dictionary.load(folder / "words.txt")
    contest = Tournament(folder / "field17", words, bag="A", db=db)
    took = seconds(lambda: contest.run(on_game))
    spared = seconds(LiveReport(db, path).finish) - seconds(kept.finish)
    share = (spent - spared) / took
    measured = f"{share:.1%} ({spent:.1f} s, sparing {spared:.1f}), {len(versions)} in {took:.0f} s"
    report("Live pages, against the run", measured, "at most 5%", share <= 0.05)


BENCHMARKS = {each.__name__: each for each in (speed, memory, standings, kills, spread, live)}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(names: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in names or BENCHMARKS:
            BENCHMARKS[name](Path(folder))


if __name__ == "__main__":
    main()
