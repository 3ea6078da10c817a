"""Who plays whom, and in which order. Nothing here depends on a result."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.seeds import shuffled
from scrabble_ref.isolation.pool import KEPT_WARM
from scrabble_ref.store.fixture import Fixture, Table

MOST_GAMES = 2_000_000
GAMES_PER_SET_UP = 5
"""The fewest games that make it worth setting up an entry once more."""


def check_size(
    names: Collection[str],
    size: int,
    games: int,
    opponents: int | None = None,
    fixed: Sequence[Table] = (),
) -> None:
    """Refuse too large a schedule without drawing it. The arguments are as for `sample`."""
    tables = math.comb(len(names), size)
    advice = "Play a sample with --opponents, or fewer --games."
    if opponents is not None:
        seats = len(names) * _tables_each(size, opponents)
        kept = sum(map(set(names).issuperset, fixed))
        tables = min(tables, max(-(-seats // size), kept))
        advice = "Give fewer --games or --opponents."
    if (total := tables * games) > MOST_GAMES:
        number = f"{total:,}" if total <= 10**12 else f"over {10**12:,}"
        raise ScrabbleError(
            f"{len(names)} players at tables of {size} would play {number} games, and the limit "
            f"is {MOST_GAMES:,}. {advice}"
        )


def _tables_each(size: int, opponents: int) -> int:
    return -(-opponents // (size - 1))  # rounds up; a float could overflow


def round_robin(names: Collection[str], size: int, games: int) -> list[Table]:
    check_size(names, size, games)
    return list(combinations(sorted(names), size))


def sample(
    names: Collection[str], size: int, opponents: int, seed: int, fixed: Sequence[Table] = ()
) -> list[Table]:
    """Tables at which each player meets about `opponents` others, and that link everyone up.

    The `fixed` tables were drawn earlier. They stay, and late entries are fitted in around them.
    """
    if opponents < 2 and size == 2:
        raise ScrabbleError("--opponents must be at least 2, or separate pairs cannot be compared.")
    order = shuffled(sorted(names), seed, "opponents")
    tables = [table for table in fixed if set(table).issubset(names)]
    if size == 2 and len(order) > 1 and not tables:
        tables = _ring(order, opponents)
    wanted = _tables_each(size, opponents)
    sampler = _Sampler(order, tables)
    while table := sampler.next_table(size, wanted):
        tables.append(table)
    return tables


def _ring(order: list[str], opponents: int) -> list[Table]:
    """Each meets others near and far on a ring and, if the number is odd, the one opposite.

    With near neighbours alone, the two sides of a large ring could hardly be compared.
    """
    count = len(order)
    opponents = min(opponents, count - 1)
    each_way, step = opponents // 2, 0
    pairs = []
    for nth in range(each_way):
        step = max(step + 1, int((count / 2) ** (nth / each_way)))
        pairs += [(at, at + step) for at in range(count)]
    if opponents % 2:
        pairs += [(at, at + count // 2) for at in range((count + 1) // 2)]
    return list(dict.fromkeys(tuple(sorted((order[a], order[b % count]))) for a, b in pairs))


class _Sampler:
    """Adds tables one by one, for the players with the fewest."""

    def __init__(self, order: list[str], tables: Sequence[Table]) -> None:
        self._order = order
        self._tables: set[Table] = set()
        self._seated: Counter[str] = Counter()
        self._met: dict[str, set[str]] = defaultdict(set)
        self._group = {name: {name} for name in order}
        for table in tables:
            self._add(table)

    def next_table(self, size: int, wanted: int) -> Table | None:
        linked = len(self._group[self._order[0]]) == len(self._order)
        for first in sorted(self._order, key=self._seated.__getitem__):
            if linked and self._seated[first] >= wanted:
                break
            seated = [first]
            while len(seated) < size and (rival := self._best_rival(seated, size)):
                seated.append(rival)
            if len(seated) == size:
                return self._add(tuple(sorted(seated)))
        return None

    def _best_rival(self, seated: list[str], size: int) -> str | None:
        def is_free(name: str) -> bool:
            last = len(seated) + 1 == size
            return name not in seated and not (last and (*sorted([*seated, name]),) in self._tables)

        def cost(name: str) -> tuple[int, bool, int]:
            linked = any(name in self._group[other] for other in seated)
            return self._seated[name], linked, len(self._met[name].intersection(seated))

        return min(filter(is_free, self._order), key=cost, default=None)

    def _add(self, table: Table) -> Table:
        self._tables.add(table)
        self._seated.update(table)
        if any(self._group[name] is not self._group[table[0]] for name in table):
            group = set().union(*(self._group[name] for name in table))
            self._group.update(dict.fromkeys(group, group))
        for name in table:
            self._met[name].update(table)
        return table


def fixtures_for(tables: Sequence[Table], games: int) -> Iterator[Fixture]:
    """A round robin's games, in an order that leaves fair standings if the run is stopped early.

    The tables are gone through several times, as a few games against everyone say more than many
    against a few. But a worker keeps only a few entries set up, and must set up the others again
    on each visit. So the first visit is just long enough to pay for that, and each later one
    triples the games so far.
    """
    if not (tables := _in_groups(tables)):
        return
    seats = len(tables[0])  # a shared deal is played once from each
    done, due = 0, seats * math.ceil(GAMES_PER_SET_UP * _set_ups(tables) / len(tables) / seats)
    while done < games:
        due = due if 2 * due <= games else games
        yield from (Fixture(table, number) for table in tables for number in range(done, due))
        done, due = due, 3 * due


def fixtures_of_a_sample(tables: Sequence[Table], games: int) -> Iterator[Fixture]:
    """In rounds, with each entry at one table. No group meets often enough for a second visit."""
    busy: dict[str, set[int]] = defaultdict(set)
    rounds = {}
    for table in tables:
        rounds[table] = next(
            n for n in range(len(tables)) if not any(n in busy[name] for name in table)
        )
        for name in table:
            busy[name].add(rounds[table])
    for table in sorted(tables, key=rounds.__getitem__):
        yield from (Fixture(table, number) for number in range(games))


def _set_ups(tables: Iterable[Table]) -> int:
    """How often a worker would set up an entry, to play these tables in this order."""
    warm = lru_cache(KEPT_WARM)(str)
    for name in chain(*tables):
        warm(name)
    return warm.cache_info().misses


def _in_groups(tables: Sequence[Table]) -> list[Table]:
    """An order in which all entries take turns, and yet a worker seldom has to set one up again.

    The entries are cut into groups, so that a worker can keep a group for each seat set up. The
    groups then meet in rounds, and so do the entries within one meeting of groups. Both times, a
    round is those whose numbers have the same sum, modulo their count: that has each of them once.
    """
    place = {name: at for at, name in enumerate(dict.fromkeys(chain(*tables)))}

    def key(table: Table) -> tuple[int, list[int], int]:
        size = len(place) if len(place) <= KEPT_WARM else max(1, KEPT_WARM // len(table))
        count = math.ceil(len(place) / size)
        groups = sorted(place[name] * count // len(place) for name in table)
        return sum(groups) % count, groups, sum(place[name] for name in table) % size

    return sorted(tables, key=key)
