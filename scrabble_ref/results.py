"""A stored tournament or grading, for a script: all that the commands can read from a database."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from scrabble_ref.contest.grades import Grades, grades_of
from scrabble_ref.contest.standings import Standings, standings_of
from scrabble_ref.errors import ScrabbleError, require_count
from scrabble_ref.game.result import GameResult
from scrabble_ref.report.files import write_report
from scrabble_ref.store.database import open_store
from scrabble_ref.store.verify import findings
from scrabble_ref.words.dictionary import Dictionary


def load(db: str | os.PathLike[str]) -> "Results":
    """Read a stored contest. The file is not changed or kept open, so a run may add to it."""
    return Results(db)


@dataclass(frozen=True)
class StoredGame(GameResult):
    number: int
    """As a fault, a match, a report and `scrabble-ref replay` know it."""


class Results:
    def __init__(self, db: str | os.PathLike[str]) -> None:
        if not isinstance(db, (str, os.PathLike)):
            raise ScrabbleError(f"load needs the path of a database, not {db!r}.")
        with open_store(db) as store:
            self.kind, self.rules = store.settings.kind, store.settings.rules
        self._db = os.fspath(db)

    def __repr__(self) -> str:
        return f"<{self.kind} in {self._db}>"

    @cached_property
    def standings(self) -> Standings | Grades:
        """What `run()` returned, so for a grading its grades. They are read when first used."""
        with open_store(self._db) as store:
            return grades_of(store) if self.kind == "grading" else standings_of(store)

    @cached_property
    def dictionary(self) -> Dictionary:
        with open_store(self._db) as store:
            return store.dictionary

    def games(self, player: str | None = None, *, knockout: bool = False) -> Iterator[StoredGame]:
        """The games that count, or else the knockout's, read one at a time as they were stored."""
        with open_store(self._db) as store:
            if player is not None and player not in store.entries():
                raise ScrabbleError(f"{self._db} has no player named {player}.")
            ids = [plan.id for plan in store.knockouts()[-1:]] if knockout else [0]
            with store.reading("a game"):
                for row in (row for id in ids for row in store.rows(knockout=id)):
                    if player is None or player in row.fixture.table:
                        yield StoredGame(**vars(store.record(row).result()), number=row.id)

    def game(self, number: int) -> StoredGame:
        require_count("number", number, least=1)
        with open_store(self._db) as store:
            return StoredGame(**vars(store.result(store.row(number))), number=number)

    def verify(self) -> list[tuple[int | None, str]]:
        """Each altered game and its problem, as `scrabble-ref verify` finds them."""
        with open_store(self._db) as store:
            return list(findings(store))

    def write_report(self, path: str | os.PathLike[str], player: str | None = None) -> None:
        """The public report, or the private one for this player's author."""
        write_report(self._db, os.fspath(path), player)
