"""Everything that a tournament keeps, read from and written to its database."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.result import GameResult
from scrabble_ref.tournament import database
from scrabble_ref.tournament.intake import Entrant
from scrabble_ref.tournament.record import Record, as_json
from scrabble_ref.tournament.schedule import Fixture, Table
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.words.dictionary import Dictionary

UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
"""What a value that was edited by hand, or damaged, can raise."""

_PAGE = 2000


class Row(NamedTuple):
    """A stored game without its events. A `void` one no longer counts."""

    id: int
    players: str
    number: int
    summary: str
    checksum: str
    void: int

    @property
    def fixture(self) -> Fixture:
        return Fixture(_table(self.players), self.number)


@lru_cache(maxsize=1024)
def _table(players: str) -> Table:
    return tuple(json.loads(players))


@contextmanager
def open_store(path: str | PathLike[str] | None, *, writing: bool = False) -> Iterator["Store"]:
    """With no path, the store is in memory."""
    file = None if path is None else Path(path)
    with database.connected(file, writing=writing) as connection:
        yield Store(connection, file)


class Store:
    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.path = path
        self._connection = connection
        self._run = connection.execute

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """Blame the file for values that are not what was stored."""
        try:
            yield
        except (ScrabbleError, zlib.error, *UNREADABLE) as error:
            raise ScrabbleError(
                f"{self.path} is damaged: {what} cannot be read ({error}). "
                "Restore it from a copy; `scrabble-ref verify` lists the damaged games."
            ) from None

    @property
    def is_new(self) -> bool:
        return database.is_new(self._connection)

    def create(self, settings: Settings, dictionary: Dictionary) -> None:
        values = [(name, as_json(value)) for name, value in settings.flat().items()]
        words = zlib.compress("\n".join(dictionary).encode(), 1)
        with database.transaction(self._connection):
            for statement in database.SCHEMA:
                self._run(statement)
            self._connection.executemany("INSERT INTO settings VALUES (?, ?)", values)
            self._run("INSERT INTO word_list VALUES (?)", [words])

    @cached_property
    def settings(self) -> Settings:
        rows = self._run("SELECT name, value FROM settings").fetchall()
        with self.reading("its settings"):
            return Settings.from_flat({name: json.loads(value) for name, value in rows})

    @cached_property
    def dictionary(self) -> Dictionary:
        language, row = self.settings.language, self._run("SELECT words FROM word_list").fetchone()
        with self.reading("its word list"):
            return Dictionary(zlib.decompress(row[0]).decode().split("\n"), language=language)

    def entrants(self) -> dict[str, Entrant]:
        rows = self._run("SELECT name, digest, source, uses_solver, set_aside FROM entries")
        return {
            str(name): Entrant(str(name), digest, str(source), bool(solver), reason and str(reason))
            for name, digest, source, solver, reason in rows
        }

    def enter(self, entrants: Collection[Entrant], voided: Collection[str]) -> None:
        """Replace the list of entries, and void the games of some, in one step."""
        with database.transaction(self._connection):
            for name in voided:
                self._run(
                    "INSERT INTO changes SELECT name, digest, ? FROM entries WHERE name = ?",
                    [self.last_id(), name],
                )
            for table in self.played() if voided else ():
                if not set(table).isdisjoint(voided):
                    query = "UPDATE games SET void = 1 WHERE players = ? AND void = 0"
                    self._run(query, [as_json(table)])
            self._run("DELETE FROM entries")
            self._connection.executemany(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?)", map(astuple, entrants)
            )

    def changes(self) -> dict[str, int]:
        """For each entry that was replaced, the last game stored before that."""
        return dict(self._run("SELECT name, max(after_game) FROM changes GROUP BY name"))

    def scheduled(self) -> int:
        """How many games count when the tournament is finished."""
        row = self._run("SELECT scheduled FROM progress").fetchone()
        with self.reading("its progress"):
            return int(row[0])

    def sampled_tables(self) -> list[Table]:
        rows = self._run("SELECT players FROM sampled_tables ORDER BY rowid").fetchall()
        with self.reading("its schedule"):
            return [_table(players) for [players] in rows]

    def schedule(self, games: int, sampled: Iterable[Table]) -> None:
        with database.transaction(self._connection):
            self._run("UPDATE progress SET scheduled = ?", [games])
            self._connection.executemany(
                "INSERT OR IGNORE INTO sampled_tables VALUES (?)", ([as_json(t)] for t in sampled)
            )

    def played(self) -> dict[Table, set[int]]:
        """The numbers of the games that count, by table."""
        numbers = defaultdict(set)
        rows = self._run("SELECT players, number FROM games WHERE void = 0")
        with self.reading("its list of games"):
            for players, number in rows:
                numbers[_table(players)].add(number)
        return dict(numbers)

    def add(self, records: Iterable[Record]) -> None:
        """Store games, all or none. One that is stored already is left out."""
        with database.transaction(self._connection):
            for record in records:
                key = [as_json(record.fixture.table), record.fixture.number]
                query = "SELECT 1 FROM games WHERE players = ? AND number = ? AND void = 0"
                if self._run(query, key).fetchone():
                    continue
                game = self._run(
                    "INSERT INTO games (players, number, summary, checksum) VALUES (?, ?, ?, ?)",
                    [*key, record.summary, record.checksum],
                ).lastrowid
                self._run("INSERT INTO records VALUES (?, ?)", [game, record.events])

    def rows(self, *, void_too: bool = False) -> Iterator[Row]:
        """Read a page at a time, so that a slow reader never holds up a running tournament."""
        last = 0
        while page := self._rows("id > ? ORDER BY id LIMIT ?", last, _PAGE):
            yield from (row for row in page if void_too or not row.void)
            last = page[-1].id

    def row(self, game: int) -> Row:
        rows = self._rows("id = ?", game) if 0 < game <= self.last_id() else []
        if not rows:
            known = (
                f"Its games are 1 to {self.last_id()}." if self.last_id() else "It has none yet."
            )
            raise ScrabbleError(f"{self.path} has no game {game}. {known}")
        return rows[0]

    def _rows(self, where: str, *values: Any) -> list[Row]:
        query = f"SELECT {', '.join(Row._fields)} FROM games WHERE {where}"
        return list(map(Row._make, self._run(query, values)))

    def last_id(self) -> int:
        """How many games have ever been stored."""
        row = self._run("SELECT seq FROM sqlite_sequence WHERE name = 'games'").fetchone()
        return int(row[0]) if row else 0

    def record(self, row: Row) -> Record:
        found = self._run("SELECT events FROM records WHERE game = ?", [row.id]).fetchone()
        return Record(row.fixture, row.summary, found[0] if found else "[]")

    def result(self, row: Row) -> GameResult:
        with self.reading(f"game {row.id}"):
            return self.record(row).result()
