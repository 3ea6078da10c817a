"""Checking every stored game again, for an appeal.

Each game's events are audited against the rules, and compared with its summary, its checksum and
the seed and seats that the tournament gave it. SQLite never reuses a game's id, so a gap in the
ids shows a deleted game.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.audit import Discrepancy, audit
from scrabble_ref.game.events import Started
from scrabble_ref.store.database import UNREADABLE, Row, Store
from scrabble_ref.store.fixture import Table
from scrabble_ref.store.record import Summary


class Finding(NamedTuple):
    game: int | None
    problem: str


def findings(store: Store) -> Iterator[Finding]:
    """Everything in the store that is not as the referee would have written it."""
    try:
        if store.dictionary.digest != store.settings.dictionary:
            raise ScrabbleError("The word list is not the one that the games were played with.")
    except ScrabbleError as error:
        yield Finding(None, str(error))
        return
    stored = store.last_id()  # read first, as a running tournament may add games meanwhile
    last, counting, knockouts = 0, _Counting(store), _Knockouts(store)
    for row in store.rows(void_too=True):
        yield from _missing(last + 1, row.id - 1)
        last = row.id
        try:
            _check(row, store)
            if row.knockout != 0:
                knockouts.check(row)
            else:
                counting.check(row)
        except (Discrepancy, ScrabbleError) as problem:
            yield Finding(row.id, str(problem))
        except UNREADABLE as error:
            yield Finding(row.id, f"its row cannot be read ({error})")
    yield from _missing(last + 1, stored)


class _Counting:
    """Checks that a game counts once, or is struck out for a changed or replayed entry."""

    def __init__(self, store: Store) -> None:
        self._settings = store.settings
        self._changes = store.changes()
        self._entered = store.entries()
        self._plan = store.grading_plan() if store.settings.kind == "grading" else None
        self._counted: set[tuple[Table, int]] = set()

    def check(self, row: Row) -> None:
        table = row.fixture.table
        superseded = any(row.id <= self._changes.get(name, 0) for name in table)
        if row.void:
            if not superseded:
                raise Discrepancy("it has been struck out, but none of its entries was changed")
            return
        if superseded:
            raise Discrepancy("it still counts, but one of its entries was changed after it")
        settings, plan = self._settings, self._plan
        fits = (
            len(table) == settings.table if plan is None else plan.includes(row.fixture, settings)
        )
        if not fits or not self._entered.keys() >= set(table):
            raise Discrepancy("its players are not one of the tournament's tables")
        if row.fixture.slot in self._counted:
            raise Discrepancy("it is counted twice")
        self._counted.add(row.fixture.slot)


class _Knockouts:
    """Checks that each game of a knockout was due, by its seeds and the games before it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._due: set[int] = set()

    def check(self, row: Row) -> None:
        if row.id not in self._due:  # a running tournament may have added it since the last look
            with suppress(ScrabbleError):  # a game that cannot be read has a finding of its own
                matches = chain(*map(self._store.matches, self._store.knockouts()))
                self._due = {game.game for match in matches for game in match.games}
        if row.id not in self._due:
            raise Discrepancy("its knockout's seeds and earlier games do not lead to it")


def _missing(first: int, last: int) -> list[Finding]:
    more = f", as have all up to game {last}" if last > first else ""
    return [Finding(first, f"it has been deleted{more}")] if first <= last else []


def _check(row: Row, store: Store) -> None:
    record, settings = store.record(row), store.settings
    result = record.result()
    fixture = record.fixture
    start = Started(0.0, fixture.seating(), fixture.seed(settings), settings.rules, settings.clock)
    for name, value in vars(start).items():
        if getattr(result.events[0], name) != value:
            raise Discrepancy(f"it does not have the {name} that the tournament gave it")
    audit(result.events, store.dictionary)
    summary = Summary.parse(row.summary)
    for name, value in vars(Summary.of(result)).items():
        if getattr(summary, name) != value:
            raise Discrepancy(f"the {name} in its summary and in its events differ")
    if record.checksum != row.checksum:
        raise Discrepancy("its record does not match the checksum stored with it")
