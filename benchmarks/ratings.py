"""How often the 95% intervals cover the true ratings, in simulated tournaments."""

import random
from collections import Counter
from typing import NamedTuple

import numpy as np
from common import report, seconds

from scrabble_ref.tournament.ratings import ELO, rate
from scrabble_ref.tournament.schedule import round_robin, sample

INTERVALS = 4000


class Field(NamedTuple):
    players: int
    deals: int
    luck: str = ""
    """What luck goes with on a deal, at every table: the "player", the "rack", or nothing."""
    size: int = 2
    opponents: int | None = None
    spread: int = 150
    """The standard deviation of the true ratings."""

    def __str__(self) -> str:
        notes = [
            f"{self.players} players, {self.deals} deals",
            self.luck and f"{self.luck} luck",
            self.size > 2 and f"tables of {self.size}",
            self.opponents and f"meet {self.opponents}",
            self.spread > 150 and "uneven",
        ]
        return ", ".join(filter(None, notes))


FIELDS = [
    *(Field(n, deals, luck) for n in (4, 10, 30) for deals in (10, 40) for luck in ("", "player")),
    Field(2, 10),
    Field(4, 20, "rack"),
    Field(10, 10, "rack"),
    Field(4, 10, spread=400),
    Field(10, 10, "player", spread=400),
    Field(6, 10, size=3),
    Field(10, 20, "player", size=3),
    Field(30, 10, opponents=6),
    Field(30, 20, "player", opponents=6),
]


def simulate(field: Field, seed: int) -> tuple[dict[str, float], Counter]:
    """The true ratings, and the outcomes of each deal played once for each seat.

    The highest strength plus Gumbel noise wins, which is Luce's model exactly. With luck, half of
    the games take their noise from the deal, which ties games together and keeps each one's odds.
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
    for deal in range(field.deals):
        of_player, of_rack = source.gumbel(size=field.players), source.gumbel(size=field.size)
        for turn in range(field.size):
            noise = source.gumbel(size=seats.shape)
            if field.luck:
                shared = of_player[seats] if field.luck == "player" else np.roll(of_rack, turn)
                noise = np.where(source.random((len(tables), 1)) < 0.5, shared, noise)
            winners = (truth[seats] / ELO + noise).argmax(axis=1).tolist()
            outcomes.update((deal, t, t[seat]) for t, seat in zip(tables, winners, strict=True))
    return dict(zip(names, truth.tolist(), strict=True)), outcomes


def coverage(field: Field) -> None:
    seeds, covered, widths = random.Random(str(field)), [], []
    while len(covered) < INTERVALS:
        truth, outcomes = simulate(field, seeds.getrandbits(64))
        for rating in rate(list(truth), outcomes):
            covered.append(rating.low <= truth[rating.name] <= rating.high)
            widths.append(rating.high - rating.low)
    share = float(np.mean(covered))
    measured = f"{share:.1%} covered, median width {np.median(widths):.0f}"
    report(str(field), measured, "92% to 98%", 0.92 <= share <= 0.98)


def speed(field: Field) -> None:
    truth, outcomes = simulate(field, 0)
    taken = seconds(lambda: rate(list(truth), outcomes))
    report(str(field), f"{outcomes.total():,} games rated in {taken:.2f} s")


if __name__ == "__main__":
    for field in FIELDS:
        coverage(field)
    for field in (Field(30, 10), Field(300, 10, opponents=10), Field(300, 10)):
        speed(field)
