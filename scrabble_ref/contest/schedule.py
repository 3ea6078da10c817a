"""Who plays whom. Nothing here depends on a result."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.seeds import shuffled
from scrabble_ref.store.fixture import Table

MOST_GAMES = 2_000_000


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
