"""Ratings from a Bradley-Terry (Luce) fit, with intervals from resampled deals.

A player of strength s wins at a table with probability exp(s) / the sum of exp(s) there. The
fit is of all games at once, so their order cannot matter.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrabble_ref.tournament.schedule import Table

ELO = 400 / math.log(10)
PENALTY = 0.02
"""Times the sum of squared strengths. It keeps an unbeaten player's rating finite."""
RESAMPLES = 400
DOUBT = 0.5
"""Imagined wins, and as many losses, for each player in each resample.

Resampling alone would call an unbeaten player's rating certain, as it is unbeaten every time.
"""

Floats = NDArray[np.float64]
Outcome = tuple[int, Table, str | None]
"""A deal, a table, and who won there."""


class Rating(NamedTuple):
    name: str
    rating: float
    low: float
    high: float
    tied_with_next: bool
    """The 95% interval of its lead over the next player includes zero."""


def rate(names: Sequence[str], outcomes: Mapping[Outcome, int]) -> list[Rating]:
    """Best first, centred on 0. `outcomes` counts how often each came about."""
    names = sorted(names)
    if not outcomes:
        spread = 1.96 * ELO / math.sqrt(2 * PENALTY)
        return [Rating(name, 0.0, -spread, spread, name != names[-1]) for name in names]
    games = _Games(names, outcomes)
    strengths = games.fit(games.wins(np.ones(games.deals)), np.zeros(len(names)))
    errors = _resampled(games, strengths) * _widening(games.deals)
    low, high = np.percentile(errors, [2.5, 97.5], axis=0)
    unseen = 1.96 / math.sqrt(2 * PENALTY) * (games.tables_of == 0)
    low, high = np.minimum(low, -unseen), np.maximum(high, unseen)
    order = sorted(range(len(names)), key=lambda at: -round(float(strengths[at]), 6))
    ratings = []
    for at, below in zip(order, [*order[1:], None], strict=True):
        tied = below is not None and (
            strengths[at] - strengths[below] + np.percentile(errors[:, at] - errors[:, below], 2.5)
            <= unseen[at] + unseen[below]
        )
        rating, least, most = (ELO * float(strengths[at] + e) for e in (0, low[at], high[at]))
        ratings.append(Rating(names[at], rating, least, most, bool(tied)))
    return ratings


class _Games:
    """The outcomes as arrays. `seats[t, s]` is the player in seat `s` of table `t`."""

    def __init__(self, names: Sequence[str], outcomes: Mapping[Outcome, int]) -> None:
        player = {name: at for at, name in enumerate(names)}
        tables = {table: at for at, table in enumerate(sorted({o[1] for o in outcomes}))}
        deals = {deal: at for at, deal in enumerate(sorted({o[0] for o in outcomes}))}
        self.players, self.deals = len(names), len(deals)
        self.seats = np.array([[player[name] for name in table] for table in tables])
        self.tables_of = np.bincount(self.seats.ravel(), minlength=self.players)
        decided = [
            (deals[deal], tables[table] * len(table) + table.index(winner), count)
            for (deal, table, winner), count in outcomes.items()
            if winner is not None
        ]
        self._deal, self._seat, self._count = np.array(decided, dtype=np.intp).reshape(-1, 3).T
        self._pairs = (self.seats[:, :, None] * self.players + self.seats[:, None, :]).ravel()

    def wins(self, weights: Floats) -> Floats:
        """The wins in each seat of each table, when each deal counts `weights` times."""
        wins = np.bincount(self._seat, self._count * weights[self._deal], self.seats.size)
        return wins.astype(np.float64).reshape(self.seats.shape)

    def fit(self, wins: Floats, start: Floats) -> Floats:
        """Newton's method on the penalised log-likelihood."""
        size, strengths = self.players, start
        games = wins.sum(axis=1, keepdims=True)
        for _ in range(200):
            odds = np.exp(strengths[self.seats])
            chance = odds / odds.sum(axis=1, keepdims=True)
            expected = games * chance
            slope = self._by_player(wins - expected) - 2 * PENALTY * strengths
            shared = (expected[:, :, None] * chance[:, None, :]).ravel()
            curve = np.diag(self._by_player(expected) + 2 * PENALTY)
            curve -= np.bincount(self._pairs, shared, size * size).reshape(size, size)
            step = np.linalg.solve(curve, slope)
            longest = np.abs(step).max()
            strengths = strengths + step * (math.log1p(longest) / longest if longest else 0)
            if longest < 1e-4:
                break
        return strengths

    def _by_player(self, values: Floats) -> Floats:
        return np.bincount(self.seats.ravel(), values.ravel(), self.players).astype(np.float64)


def _resampled(games: _Games, strengths: Floats) -> Floats:
    """How far the fit moves when the deals are drawn again. Luck goes by deal, not by game."""
    random = np.random.default_rng(0)
    doubt = DOUBT / games.tables_of[games.seats]
    fits = []
    for _ in range(RESAMPLES):
        weights = random.multinomial(games.deals, np.full(games.deals, 1 / games.deals))
        wins = games.wins(weights.astype(np.float64)) + random.gamma(doubt)
        fits.append(games.fit(wins, strengths))
    return np.array(fits) - strengths


def _widening(deals: int) -> float:
    """Resampling few deals understates the error: this is Student's t against the normal."""
    freedom = max(1, deals - 1)
    student = 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3 + 1.59 / freedom**4
    return student / 1.96 * math.sqrt(1 + 1 / freedom)
