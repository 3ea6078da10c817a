"""A contest's SQLite database: its format, and every query.

Each write is one transaction, so a run that is killed keeps every game that it had stored.
People can edit the file, so a value that cannot be read is reported as damage and never as a
traceback.
"""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec

from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.result import GameResult
from scrabble_ref.races.findings import Exploration
from scrabble_ref.store import migrations
from scrabble_ref.store.bracket import KnockoutPlan, Match, MatchGame, matches_of
from scrabble_ref.store.database_file import connect, not_ours
from scrabble_ref.store.fixture import BudgetPlan, Fixture, GradingPlan, SchedulePlan, Table
from scrabble_ref.store.migrations import FORMAT
from scrabble_ref.store.record import Record, Summary, as_json
from scrabble_ref.store.settings import Settings
from scrabble_ref.words.dictionary import Dictionary

APPLICATION_ID = int.from_bytes(b"SCRB", "big")

SCHEMA = [
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE word_list (words BLOB NOT NULL)",
    """CREATE TABLE entries (name TEXT PRIMARY KEY, digest TEXT NOT NULL, source TEXT NOT NULL,
        uses_solver INTEGER NOT NULL, set_aside TEXT, cohort INTEGER NOT NULL DEFAULT 0,
        details TEXT, format INTEGER)""",
    """CREATE TABLE changes (name TEXT NOT NULL, old_digest TEXT NOT NULL,
        after_game INTEGER NOT NULL)""",
    "CREATE TABLE progress (scheduled INTEGER NOT NULL, cohort INTEGER NOT NULL DEFAULT 0)",
    "INSERT INTO progress VALUES (0, 0)",
    "CREATE TABLE sampled_tables (players TEXT PRIMARY KEY)",
    """CREATE TABLE games (id INTEGER PRIMARY KEY AUTOINCREMENT, players TEXT NOT NULL,
        number INTEGER NOT NULL, summary TEXT NOT NULL, checksum TEXT NOT NULL,
        void INTEGER NOT NULL DEFAULT 0, cohort INTEGER NOT NULL DEFAULT 0,
        replays TEXT NOT NULL DEFAULT '[]', knockout INTEGER NOT NULL DEFAULT 0)""",
    # SQLite itself refuses to count a game twice, even if a bug of ours stores it again.
    f"CREATE {migrations.PLAYED_ONCE}",
    "CREATE TABLE records (game INTEGER PRIMARY KEY REFERENCES games, events TEXT NOT NULL)",
    f"CREATE TABLE {migrations.EXPLORATIONS}",
]

UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
"""What a value that was edited by hand, or damaged, can raise."""

_PAGE = 2000

PlanName = Literal["grading_plan", "schedule", "budget", "knockouts"]
T = TypeVar("T")


@dataclass(frozen=True)
class StoredEntry:
    """One entry as the store knows it. `source` is how to name it to `scrabble-ref play`."""

    name: str
    digest: str
    source: str
    uses_solver: bool = False
    set_aside: Refusal | None = None
    cohort: int = 0
    """Entries that were entered by the same run have the same one. See `Fixture`."""
    format: int = FORMAT
    """That of the database in which its digest was taken."""


def _columns(entry: StoredEntry) -> list[object]:
    facts = dict(vars(entry.set_aside)) if entry.set_aside else {}
    why, details = facts.pop("message", None), as_json(facts) if facts else None
    who = [entry.name, entry.digest, entry.source, entry.uses_solver]
    return [*who, why, entry.cohort, details, entry.format]


class Row(NamedTuple):
    """A stored game without its events. A `void` one no longer counts."""

    id: int
    players: str
    number: int
    summary: str
    checksum: str
    void: int
    cohort: int
    replays: str
    knockout: int

    @property
    def fixture(self) -> Fixture:
        table, replays = _names(self.players), _names(self.replays)
        return Fixture(table, self.number, self.cohort, replays, self.knockout)


@lru_cache(maxsize=1024)
def _names(json_list: str) -> tuple[str, ...]:
    return tuple(json.loads(json_list))


@contextmanager
def open_store(path: str | PathLike[str] | None, *, writing: bool = False) -> Iterator["Store"]:
    """With no path, the store is in memory. Any SQLite error inside becomes a clear one."""
    file = None if path is None else Path(path)
    with connect(file, writing) as connection:
        store = Store(connection, file)
        if file is not None:
            store.check_format(writing)
        yield store


def _text_or_bytes(value: bytes) -> str | bytes:
    """Text that is not UTF-8 stays bytes, like a blob. It then spoils its row, not the query."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value


def _refuse_bytes(rows: Iterable[Iterable[object]]) -> None:
    if any(isinstance(value, bytes) for row in rows for value in row):
        raise ValueError("it holds bytes that are not UTF-8 text")


class Store:
    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.path = path
        self._connection = connection
        self._run = connection.execute
        self._format = FORMAT
        connection.text_factory = _text_or_bytes

    @contextmanager
    def reading(self, what: str, *, of_games: bool = True) -> Iterator[None]:
        """Report a value that cannot be read inside this block as damage to the file.

        Only of damage to games can `verify` say more. At any other it stops with this message.
        """
        try:
            yield
        except (ScrabbleError, zlib.error, *UNREADABLE) as error:
            more = "; `scrabble-ref verify` lists the damaged games" if of_games else ""
            raise ScrabbleError(
                f"{self.path} is damaged: {what} cannot be read ({error}). "
                f"Restore it from a copy{more}."
            ) from None

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._connection:  # commits, or rolls back
            self._run("BEGIN IMMEDIATE")
            yield

    def _all(self, what: str, query: str) -> list[Any]:
        """The rows of a query that gives no blobs."""
        # SQLite's complaint about a schema quotes it, so even the query can fail to decode.
        with self.reading(what, of_games=False):
            rows = self._run(query).fetchall()
            _refuse_bytes(rows)
        return rows

    @property
    def is_new(self) -> bool:
        return not self._all("its schema", "SELECT * FROM sqlite_master")

    def check_format(self, writing: bool) -> None:
        """Refuse a file that is not ours to read. A writer may also begin in an empty one."""
        assert self.path is not None
        with self._connection:
            self._run("BEGIN")  # or a run could migrate the file between two of these reads
            [owner] = self._run("PRAGMA application_id").fetchone()
            [version] = self._run("PRAGMA user_version").fetchone()
            # The size counts as well, since SQLite takes a file of one byte for an empty database.
            if writing and self.is_new and not (owner or version or self.path.stat().st_size):
                return
            if owner != APPLICATION_ID or version < 1:
                raise ScrabbleError(not_ours(self.path))
            if version > FORMAT:
                raise ScrabbleError(
                    f"{self.path} has format {version}, from a newer version of scrabble-ref; this "
                    f"one reads up to format {FORMAT}. Upgrade scrabble-ref to open it."
                )
            self._all("its schema", "SELECT * FROM sqlite_master")
            self._format = version
            if version < FORMAT:
                migrations.read_as_current(self._connection, version)

    def migrate(self) -> None:
        """Bring the file up to the present format. Its games stay as they are."""
        if self._format < FORMAT:
            with self._transaction():
                migrations.migrate(self._connection, self._format)
            self._format = FORMAT

    def create(self, settings: Settings, dictionary: Dictionary) -> None:
        values = [(name, as_json(value)) for name, value in settings.flat().items()]
        words = zlib.compress("\n".join(dictionary).encode(), 1)
        with self._transaction():
            for statement in SCHEMA:
                self._run(statement)
            self._connection.executemany("INSERT INTO settings VALUES (?, ?)", values)
            self._run("INSERT INTO word_list VALUES (?)", [words])

    @cached_property
    def settings(self) -> Settings:
        rows = self._all("its settings", "SELECT name, value FROM settings")
        with self.reading("its settings", of_games=False):
            return Settings.from_flat({name: json.loads(value) for name, value in rows})

    @cached_property
    def dictionary(self) -> Dictionary:
        language, row = self.settings.language, self._run("SELECT words FROM word_list").fetchone()
        with self.reading("its word list", of_games=False):
            return Dictionary(zlib.decompress(row[0]).decode().split("\n"), language=language)

    def entries(self) -> dict[str, StoredEntry]:
        query = "SELECT name, digest, source, uses_solver, set_aside, details, cohort, format"
        rows, entries = self._all("its entries", f"{query} FROM entries"), {}
        with self.reading("its entries", of_games=False):
            for name, digest, source, solver, why, details, *numbers in rows:
                facts = {"kind": "import", **json.loads(details or "{}"), "message": why}
                refusal = None if why is None else msgspec.convert(facts, Refusal)
                entry = StoredEntry(
                    str(name), digest, str(source), bool(solver), refusal, *map(int, numbers)
                )
                entries[entry.name] = entry
        return entries

    def next_cohort(self) -> int:
        """One that no entry has had, not even one that has since been taken out."""
        row = self._run("SELECT cohort FROM progress").fetchone()
        with self.reading("its progress", of_games=False):
            return int(row[0]) + 1

    def enter(self, entries: Collection[StoredEntry], voided: Collection[str]) -> None:
        """Replace the list of entries, and void the games of some, in one step."""
        with self._transaction():
            newest = max((entry.cohort for entry in entries), default=0)
            self._run("UPDATE progress SET cohort = max(cohort, ?)", [newest])
            for name in voided:
                self._run(
                    "INSERT INTO changes SELECT name, digest, ? FROM entries WHERE name = ?",
                    [self.last_id(), name],
                )
            for table in self.played() if voided else ():
                if not set(table).isdisjoint(voided):
                    query = """UPDATE games SET void = 1
                        WHERE players = ? AND void = 0 AND knockout = 0"""
                    self._run(query, [as_json(table)])
            kept = {entry.name for entry in entries}.difference(voided)
            for name in self._explored() - kept:
                self._run("DELETE FROM explorations WHERE name = ?", [name])
            for entry in entries:
                if entry.name not in voided:  # a new digest alone must not read as a change
                    self._run(
                        """UPDATE changes SET old_digest = ? WHERE name = ?
                        AND old_digest = (SELECT digest FROM entries WHERE name = ?)""",
                        [entry.digest, entry.name, entry.name],
                    )
            self._run("DELETE FROM entries")
            self._connection.executemany(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(_columns, entries)
            )

    def changes(self) -> dict[str, int]:
        """For each entry that was replaced or replayed, the last game stored before that."""
        query = "SELECT name, max(after_game) FROM changes GROUP BY name"
        return dict(self._all("its list of changes", query))

    def replayed(self) -> list[str]:
        """The entries whose games were struck out although their digest stayed the same."""
        query = """SELECT DISTINCT name FROM changes AS this WHERE old_digest = coalesce(
            (SELECT old_digest FROM changes WHERE name = this.name AND rowid > this.rowid
                ORDER BY rowid),
            (SELECT digest FROM entries WHERE name = this.name)) ORDER BY name"""
        return [str(name) for [name] in self._all("its list of changes", query)]

    def scheduled(self) -> int:
        """How many games count when the tournament is finished."""
        row = self._run("SELECT scheduled FROM progress").fetchone()
        with self.reading("its progress", of_games=False):
            return int(row[0])

    def sampled_tables(self) -> list[Table]:
        rows = self._run("SELECT players FROM sampled_tables ORDER BY rowid").fetchall()
        with self.reading("its schedule", of_games=False):
            return [_names(players) for [players] in rows]

    def schedule(self, games: int, sampled: Iterable[Table]) -> None:
        with self._transaction():
            self._run("UPDATE progress SET scheduled = ?", [games])
            self._connection.executemany(
                "INSERT OR IGNORE INTO sampled_tables VALUES (?)", ([as_json(t)] for t in sampled)
            )

    def _plan(self, name: PlanName, kind: type[T]) -> T | None:
        """A plan is stored among the settings, but unlike them it may change from run to run."""
        rows = dict(self._all("its plan", "SELECT name, value FROM settings"))
        with self.reading("its plan", of_games=False):
            value = json.loads(rows.get(name, "null"))
            return None if value is None else msgspec.convert(value, kind)

    def set_plan(self, name: PlanName, plan: object) -> None:
        query = "INSERT OR REPLACE INTO settings VALUES (?, ?)"
        self._run(query, [name, as_json(msgspec.to_builtins(plan))])

    def grading_plan(self) -> GradingPlan:
        return self._plan("grading_plan", GradingPlan) or GradingPlan(0, {})

    def schedule_plan(self) -> SchedulePlan | None:
        return self._plan("schedule", SchedulePlan)

    def budget(self) -> BudgetPlan | None:
        return self._plan("budget", BudgetPlan)

    def knockouts(self) -> list[KnockoutPlan]:
        """The last is the one that stands."""
        return self._plan("knockouts", list[KnockoutPlan]) or []

    def matches(self, plan: KnockoutPlan) -> list[Match]:
        with self.reading("a game of its knockout"):
            games = {
                row.fixture.slot: MatchGame(row.id, Summary.parse(row.summary).winner)
                for row in self.rows(knockout=plan.id)
            }
        return matches_of(plan, games)

    def counted(self) -> tuple[int, int]:
        """How many games count, and the last one's id. No game is added or struck out unseen."""
        query = "SELECT count(*), coalesce(max(id), 0) FROM games WHERE void = 0 AND knockout = 0"
        [(games, last)] = self._all("its list of games", query)
        return games, last

    def _explored(self) -> set[str]:
        return {name for [name] in self._all("its races", "SELECT name FROM explorations")}

    def explorations(self) -> dict[str, Exploration]:
        """What the race finder found in each entry that it has explored."""
        rows = self._all("its races", "SELECT name, result FROM explorations")
        with self.reading("its races", of_games=False):
            return {name: msgspec.json.decode(result, type=Exploration) for name, result in rows}

    def add_exploration(self, name: str, found: Exploration) -> None:
        query = "INSERT OR REPLACE INTO explorations VALUES (?, ?)"
        self._run(query, [name, as_json(found.to_dict())])

    def played(self) -> dict[Table, set[int]]:
        """The numbers of the games that count, by table."""
        numbers = defaultdict(set)
        query = "SELECT players, number, void FROM games WHERE void IS NOT 1 AND knockout = 0"
        rows = self._run(query)
        with self.reading("its list of games"):
            for players, number, void in rows:
                if not int(void):
                    numbers[_names(players)].add(int(number))
        return dict(numbers)

    def add(self, records: Iterable[Record]) -> None:
        """Store games, all or none. One that is stored already is left out."""
        with self._transaction():
            for record in records:
                fixture = record.fixture
                key = [as_json(fixture.table), fixture.number, fixture.knockout]
                query = """SELECT 1 FROM games
                    WHERE players = ? AND number = ? AND knockout = ? AND void = 0"""
                if self._run(query, key).fetchone():
                    continue
                deal = [fixture.cohort, as_json(fixture.replays)]
                game = self._run(
                    """INSERT INTO games (players, number, knockout, cohort, replays, summary,
                    checksum) VALUES (?, ?, ?, ?, ?, ?, ?)""",
                    [*key, *deal, record.summary, record.checksum],
                ).lastrowid
                self._run("INSERT INTO records VALUES (?, ?)", [game, record.events])

    def rows(self, *, void_too: bool = False, after: int = 0, knockout: int = 0) -> Iterator[Row]:
        """The games that count, or those of one `knockout`. With `void_too`, every stored game.

        They are read a page at a time, so that a slow reader never holds up a running tournament.
        """
        last, where = after, "id > ? AND (? OR knockout = ?) ORDER BY id LIMIT ?"
        while page := self._rows(where, last, void_too, knockout, _PAGE):
            yield from (row for row in page if void_too or not int(row.void))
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
        counts = dict(self._all("its count of games", "SELECT name, seq FROM sqlite_sequence"))
        with self.reading("its count of games", of_games=False):
            return int(counts.get("games", 0))

    def record(self, row: Row) -> Record:
        found = self._run("SELECT events FROM records WHERE game = ?", [row.id]).fetchone()
        return Record(row.fixture, row.summary, found[0] if found else "[]")

    def result(self, row: Row) -> GameResult:
        with self.reading(f"game {row.id}"):
            return self.record(row).result()
