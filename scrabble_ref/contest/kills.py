"""Deciding whether the machine or the player is to blame when a player is killed in mid-game.

Nothing tells who sent a SIGKILL. If each such game were simply played again, a player could kill
itself whenever it was losing. So these games are held back until the rest have been played, and are
then played again on trial, on new deals. An entry is to blame if it is killed there too, or has
been killed in too many games. Then all its games stand as first played, whatever the replays gave.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence

from scrabble_ref.contest.executors.jobs import Executor
from scrabble_ref.store.fixture import Fixture, Table
from scrabble_ref.store.record import Record, Summary

MOST_KILLS = 3
"""In how many games of one run an entry may be killed and still be taken for unlucky."""

_log = logging.getLogger("scrabble_ref")


class Kills:
    """The kills of one run. A run under a budget plays many passes, and they all add up here."""

    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._blamed: set[str] = set()
        self._told = Counter[str]()

    def records_that_count(
        self, executor: Executor, fixtures: Sequence[Fixture]
    ) -> Iterator[Record | None]:
        """One record for each fixture, with None in between as from `Executor.run`."""
        attempts: dict[tuple[Table, int], list[Record]] = {}
        kills, blamed = self._counts, self._blamed

        def settled(records: list[Record]) -> Record | None:
            """The first attempt in which nobody was killed without being to blame."""
            return next((each for each in records if _killed_in(each) <= blamed), None)

        while fixtures:
            for record in executor.run(fixtures):
                if not isinstance(record, Record):
                    yield None
                    continue
                killed, earlier = _killed_in(record), attempts.get(record.fixture.slot, [])
                kills.update(killed)
                blamed |= {name for name in killed if kills[name] > MOST_KILLS}
                blamed |= {name for each in earlier for name in killed & _killed_in(each)}
                if earlier or not killed <= blamed:
                    attempts[record.fixture.slot] = [*earlier, record]
                    yield None
                else:
                    yield record
            unsettled = [records for records in attempts.values() if settled(records) is None]
            fixtures = [records[-1].fixture.again("killed") for records in unsettled]
        yield from map(settled, attempts.values())

    def warn(self) -> None:
        """Of the kills since the last warning."""
        new, self._told = self._counts - self._told, self._counts.copy()
        for name, count in sorted(new.items()):
            if name in self._blamed:
                _log.warning(
                    f"{name} was killed again and again, so those games count as its faults. If "
                    "the machine did that, as when it is short of memory, run this again with "
                    "--replay."
                )
            else:
                games = "1 game, which was" if count == 1 else f"{count} games, which were"
                _log.warning(f"{name} was killed in {games} played again. Is memory short?")


def _killed_in(record: Record) -> set[str]:
    faults = record.result().faults if Summary.parse(record.summary).faults else {}
    return {name for name, fault in faults.items() if fault.cause == "killed"}
