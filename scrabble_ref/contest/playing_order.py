"""The order of a schedule's games, so that a run that is stopped early leaves fair standings.

A few games against everyone say more than many against a few. So a round robin visits each table
several times, and each visit triples the games so far. But a worker keeps only a few entries set
up, and must set up the others again whenever it comes back to them. Where that would cost too
much, the games after the first visit are played in the order that needs the fewest set-ups.
"""

import math
import statistics
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import NamedTuple

from scrabble_ref.game.events import SetUp
from scrabble_ref.isolation.pool import KEPT_WARM
from scrabble_ref.store.database import Store
from scrabble_ref.store.fixture import Fixture, Table

SHARE_FOR_SET_UPS = 0.15
"""Of the games' time. The set-ups of an even order may take this, or else `FREE_SECONDS`."""
FREE_SECONDS = 40.0
LATEST = 100
QUICK_SET_UP = 0.1
"""What an entry's own set-up is taken to cost, until a game has shown it."""


class Costs(NamedTuple):
    """In seconds. The defaults are the referee's own part, which no game's record shows."""

    set_up: float = 0.2
    game: float = 0.02


def costs_in(store: Store) -> Costs:
    """By the latest games."""
    if store.settings.isolation == "thread":  # every game sets its players up anyway
        return Costs(set_up=0.0)
    with store.reading("its latest games"):
        rows = store.rows(after=store.last_id() - LATEST)
        games = [store.record(row).result().events for row in rows]
    set_ups = [event.took for event in chain(*games) if isinstance(event, SetUp)]
    own = Costs()
    return Costs(
        own.set_up + statistics.fmean(set_ups or [QUICK_SET_UP]),
        own.game + statistics.fmean([events[-1].time for events in games] or [0]),
    )


def parts_of_a_round_robin(fixtures: Sequence[Fixture], store: Store) -> Iterator[list[Fixture]]:
    """The first visit, and the rest. Ask for that once the first has shown what games cost."""
    for is_first in (True, False):
        if part := [each for each in fixtures if (each.number < len(each.table)) == is_first]:
            yield in_order(part, costs_in(store))


def parts_of_a_sample(fixtures: Sequence[Fixture], store: Store) -> Iterator[list[Fixture]]:
    """The first round, and the rest. So few entries meet that no table gets a second visit."""
    busy: dict[str, set[int]] = defaultdict(set)
    rounds = dict.fromkeys(_tables(fixtures), 0)
    for table in rounds:  # each goes into the first round in which its entries are free
        while any(rounds[table] in busy[name] for name in table):
            rounds[table] += 1
        for name in table:
            busy[name].add(rounds[table])
    yield [each for each in fixtures if not rounds[each.table]]
    rest = [each for each in fixtures if rounds[each.table]]
    yield _if_affordable(sorted(rest, key=lambda each: rounds[each.table]), rest, costs_in(store))


def in_order(fixtures: Sequence[Fixture], costs: Costs) -> list[Fixture]:
    tables = _tables(fixtures)
    games = 1 + max(each.number for each in fixtures)
    # A shared deal is played once from each seat. A last visit that would be short is joined on.
    visits = [end for n in range(games.bit_length()) if 2 * (end := len(tables[0]) * 3**n) <= games]
    return _if_affordable(_sorted(fixtures, _in_groups(tables), visits), fixtures, costs)


def _if_affordable(even: list[Fixture], fixtures: Sequence[Fixture], costs: Costs) -> list[Fixture]:
    allowed = max(FREE_SECONDS, SHARE_FOR_SET_UPS * len(fixtures) * costs.game)
    if _set_ups(even) * costs.set_up <= allowed:
        return even
    return _sorted(fixtures, _in_blocks(_tables(fixtures)))


def _tables(fixtures: Iterable[Fixture]) -> list[Table]:
    return list(dict.fromkeys(each.table for each in fixtures))


def _sorted(
    fixtures: Iterable[Fixture], tables: Sequence[Table], visits: Sequence[int] = ()
) -> list[Fixture]:
    """`visits` are the numbers at which a table's later visits begin."""
    turn = {table: at for at, table in enumerate(tables)}
    return sorted(fixtures, key=lambda each: (bisect_right(visits, each.number), turn[each.table]))


def _set_ups(fixtures: Iterable[Fixture]) -> int:
    """How often one worker would set up an entry."""
    warm = lru_cache(KEPT_WARM)(str)
    for table, _ in groupby(each.table for each in fixtures):
        for name in table:
            warm(name)
    return warm.cache_info().misses


def _places(tables: Iterable[Table]) -> dict[str, int]:
    return {name: at for at, name in enumerate(dict.fromkeys(chain.from_iterable(tables)))}


def _in_groups(tables: Sequence[Table]) -> list[Table]:
    """All entries take turns. They are cut into groups, of which a worker keeps one for each seat.

    The groups meet in rounds, and so do the entries within one meeting of groups. Both times, a
    round is those whose numbers have the same sum, modulo their count: that has each of them once.
    """
    place = _places(tables)
    size = len(place) if len(place) <= KEPT_WARM else max(1, KEPT_WARM // len(tables[0]))
    count = math.ceil(len(place) / size)

    def key(table: Table) -> tuple[int, list[int], int]:
        groups = sorted(place[name] * count // len(place) for name in table)
        return sum(groups) % count, groups, sum(place[name] for name in table) % size

    return sorted(tables, key=key)


def _in_blocks(tables: Sequence[Table]) -> list[Table]:
    """A block that a worker can keep plays each other entry in turn, before the next begins."""
    place, block = _places(tables), KEPT_WARM - 2

    def key(table: Table) -> tuple[int, list[int]]:
        places = sorted((place[name] for name in table), reverse=True)
        return places[-1] // block, places

    return sorted(tables, key=key)
