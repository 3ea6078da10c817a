"""How often the 95% intervals cover the true ratings, in simulated tournaments.

About 4,000 intervals are counted for each of `FIELDS`, which vary the number of players and games,
the kind of deal and the spread of the true ratings.
"""

import random
from collections import Counter
from typing import NamedTuple

import numpy as np
from common import report, seconds

from scrabble_ref.contest.ratings import ELO, rate
from scrabble_ref.contest.schedule import round_robin, sample

INTERVALS = 4000


class Field(NamedTuple):
    players: int
    games: int
    """At each table."""
    deals: str = "mirrored"
    """Or "shared"; or "old", as all tables shared them in database format 2; or "half old"."""
    size: int = 2
    opponents: int | None = None
    spread: int = 150
    """The standard deviation of the true ratings."""

    def __str__(self) -> str:
        notes = [
            f"{self.players} players, {self.games} games, {self.deals}",
            self.size > 2 and f"tables of {self.size}",
            self.opponents and f"meet {self.opponents}",
            self.spread > 150 and f"spread {self.spread}",
        ]
        return ", ".join(filter(None, notes))


FIELDS = [
    *(Field(n, games) for n in (2, 4, 10, 30) for games in (6, 20, 80)),
    *(Field(n, 20, spread=spread) for n in (4, 10, 30) for spread in (400, 800)),
    Field(6, 21, size=3),
    Field(30, 20, opponents=6),
    *(Field(n, 20, deals) for n in (4, 10, 30) for deals in ("shared", "old", "half old")),
    Field(6, 21, "shared", size=3),
    Field(10, 20, "shared", spread=800),
]


def simulate(field: Field, seed: int) -> tuple[dict[str, float], Counter]:
    """The true ratings, and the outcomes.

    The highest strength plus Gumbel noise wins, which is Luce's model exactly. Where games have the
    same deal, half of them take their noise from it. That ties games together, and keeps each one's
    odds. The luck of a shared deal goes with the rack, and that of an old one with the player.
    """
    source = np.random.default_rng(seed)
    names = [f"p{at}" for at in range(field.players)]
    truth = source.normal(0, field.spread, field.players)
    truth -= truth.mean()
    if field.opponents:
        tables = sample(names, field.size, field.opponents, seed)
    else:
        tables = round_robin(names, field.size, 1)
    seats = np.array([[names.index(name) for name in table] for table in tables])
    outcomes = Counter()
    for game in range(field.games):
        number, turn = divmod(game, field.size)
        if turn == 0:
            of_rack, is_lucky = (
                source.gumbel(size=seats.shape),
                source.random((len(tables), 1)) < 0.5,
            )
        noise, deals = source.gumbel(size=seats.shape), [None] * len(tables)
        if field.deals == "shared":
            noise = np.where(is_lucky, np.roll(of_rack, turn, axis=1), noise)
            deals = [number * len(tables) + at for at in range(len(tables))]
        elif field.deals == "old" or (field.deals == "half old" and turn == 0):
            noise = np.where(is_lucky, source.gumbel(size=field.players)[seats], noise)
            deals = [game] * len(tables)
        winners = (truth[seats] / ELO + noise).argmax(axis=1).tolist()
        outcomes.update((d, t, t[seat]) for d, t, seat in zip(deals, tables, winners, strict=True))
    return dict(zip(names, truth.tolist(), strict=True)), outcomes


def coverage(field: Field) -> None:
    seeds, covered, widths = random.Random(str(field)), [], []
    while len(covered) < INTERVALS:
        truth, outcomes = simulate(field, seeds.getrandbits(64))
        for rating in rate(outcomes):
            covered.append(rating.low <= truth[rating.name] <= rating.high)
            widths.append(rating.high - rating.low)
    share = float(np.mean(covered))
    measured = f"{share:.1%} covered, median width {np.median(widths):.0f}"
    report(str(field), measured, "90% to 98%", 0.9 <= share <= 0.98)


def speed(field: Field) -> None:
    _, outcomes = simulate(field, 0)
    taken = seconds(lambda: rate(outcomes))
    report(str(field), f"{outcomes.total():,} games rated in {taken:.2f} s")


if __name__ == "__main__":
    for field in FIELDS:
        coverage(field)
    for field in (Field(30, 20), Field(300, 20), Field(300, 20, "shared")):
        speed(field)
