"""The size of a report of 10,000 games, and the time to write it against reading those games.

It also times `report --each` for a class of 30, against the public report.

The games are made up, not played: their boards have the right size and shape but spell nothing.
Their racks and word list are real, so the solver has real work.
"""

import json
import random
import re
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from common import report, seconds

from scrabble_ref import Board, Dictionary, Rules
from scrabble_ref.game import events
from scrabble_ref.game.result import result_of
from scrabble_ref.game.rules import rack_sizes
from scrabble_ref.game.tiles import deal
from scrabble_ref.report.files import write_each
from scrabble_ref.report.render import Reports
from scrabble_ref.running.mode import DEFAULT_MEMORY
from scrabble_ref.saving import save
from scrabble_ref.store.database import StoredEntry, open_store
from scrabble_ref.store.fixture import Fixture
from scrabble_ref.store.record import Record
from scrabble_ref.store.settings import Settings

GAMES = 10_000
DIFFERENT_GAMES = 50
CLASSIC = Rules(deal="mirrored")
MARATHON = replace(CLASSIC, start_tiles=21, final_tiles=72)
SEATS = ("<first seat>", "<second seat>")


def staircase(rack: str) -> Board:
    corners = ((4 * (at // 8), at % 8, tile) for at, tile in enumerate(rack))
    return Board({(c + max(0, n - 4), c + min(n, 4)): tile for c, n, tile in corners})


def made_up(rules: Rules, seed: int, faulty: bool) -> Iterator[events.Event]:
    chance, (winner, loser), sizes = random.Random(seed), SEATS, rack_sizes(rules)
    tiles = deal(rules, "en", 2, seed)[0]
    yield events.Started(0, SEATS, seed, rules, "cpu")
    for number, size in enumerate(sizes, start=1):
        board = staircase(tiles[:size])
        yield events.Dealt(number, number, (tiles[:size],) * 2)
        if chance.random() < 0.1:
            yield events.Illegal(number, loser, number, board, "not_a_word", (*board,), "?" * 200)
            yield events.Passed(number, loser, number)
        if faulty and number == len(sizes):
            yield events.Faulted(number, loser, events.Fault("exception", "m" * 500, "t\n" * 4000))
            yield events.Printed(number, loser, "output\n" * 1000)
        yield events.Go(number, winner, number, board, chance.expovariate(500))
    yield events.Ended(len(sizes), winner)


def fill(db: Path, names: list[str], rules: Rules, faulty: bool, games: int = GAMES) -> None:
    words, chance = Dictionary.load("english"), random.Random(1)
    settings = Settings(
        "tournament", rules, words.digest, "en", "process", "cpu", DEFAULT_MEMORY, None, 2, 1
    )
    models = [
        Record.of(Fixture(SEATS, 0), result_of([*made_up(rules, chance.getrandbits(128), faulty)]))
        for _ in range(DIFFERENT_GAMES)
    ]

    def record(number: int) -> Record:
        model, players = chance.choice(models), chance.sample(names, 2)
        texts = [model.summary, model.events]
        for seat, name in zip(SEATS, players, strict=True):
            texts = [text.replace(f'"{seat}"', json.dumps(name)) for text in texts]
        return Record(Fixture(tuple(sorted(players)), number), *texts)

    with open_store(db, writing=True) as store:
        store.create(settings, words)
        store.enter([StoredEntry(name, "", f"{name}.py") for name in names], ())
        store.schedule(games, ())
        store.add(map(record, range(games)))


def measure(title: str, names: list[str], rules: Rules, faulty: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "games.db")
        fill(db, names, rules, faulty)
        with open_store(db) as store:
            reading = seconds(lambda: all(json.loads(store.record(r).events) for r in store.rows()))
            for kind, author in (("public", None), ("private", names[0])):
                started = time.perf_counter()
                page = Reports(store).render(author)
                took, size = time.perf_counter() - started, len(page.encode())
                games = len(re.findall(r'"steps":', page))
                figures = f"{size / 1e6:.1f} MB, {games:,} replays"
                report(f"{title}, {kind}", figures, "under 10 MB", size < 10e6)
                report("  time to write", f"{took:.0f} s, {took / reading:.1f}x parsing the games")


def measure_each(games: int) -> None:
    """Both times are of the CPU, and run from opening the database to saving the last file."""
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "games.db")
        fill(db, [f"player{n}" for n in range(30)], CLASSIC, faulty=False, games=games)
        started = time.process_time()
        with open_store(db) as store:
            save(Path(folder, "public.html"), Reports(store).render(None).encode())
        public = time.process_time() - started
        write_each(str(db), Path(folder, "each"))
        each = time.process_time() - started - public
    figures = f"{each:.1f} s, {each / public:.1f}x the public report"
    report(f"30 private reports of {games:,} games", figures, "at most 3x", each <= 3 * public)


if __name__ == "__main__":
    for each_pair in (2, 20):
        measure_each(30 * 29 // 2 * each_pair)
    measure("30 players", [f"player{n}" for n in range(30)], CLASSIC, faulty=False)
    long_names = [f"{n:03}{'<&' * 120}" for n in range(300)]
    measure("300 long names, marathon, faults", long_names, MARATHON, faulty=True)
