"""Who plays whom under a budget: near neighbours, pass by pass, until the order is settled.

A pass is a few games at each of many tables of two, on new deals. To make one:

1. Fit the ratings to the games so far. If no two neighbours' order is in doubt, stop.
2. Work out what each possible table is worth: how much its games would tell about who is ahead of
   whom. The best tables are of near neighbours.
3. Take the best tables, one for each entry, seating those with the fewest games first.
4. Add tables for the entries that never finish. Two of those never meet, as nobody would win.

Only results and the secret seed decide a pairing. Times, and the order in which games ended, do
not. So an entry cannot choose its rival.
"""

import math
import statistics
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise

import numpy as np

from scrabble_ref.contest.ratings import ELO, Estimate, Floats, Outcome
from scrabble_ref.game.seeds import derive
from scrabble_ref.store.fixture import Fixture, Table

CHANCES = 20
"""An entry never finishes if it has not finished yet, in this many games that nobody won."""
FEWEST_GAMES = 20
"""No order is settled before every entry that finishes has played this many games."""
SURE = 3.0
"""The standard errors that settle a lead. It is tested after every pass, so 1.96 would not do."""
DEAD_HEAT = 20 / ELO
"""A lead that is known to within this, at 95%, is settled even if it may be zero."""
MOST_TABLES = 4
"""How many tables of one pass a late entry may have, to catch up."""


class Pairing:
    """`add` every stored game, and ask for the `next_pass`. `names` are those that can play."""

    def __init__(self, names: Collection[str], seed: int) -> None:
        self._names = sorted(names)
        self._seed = seed
        self._games = Counter[str]()
        self._outcomes = Counter[Outcome]()
        self._undecided = Counter[str]()
        self._finished: set[str] = set()
        self._next_number = 0

    def add(self, fixture: Fixture, winner: str | None, finished: Iterable[str]) -> None:
        """`finished` are the players who made a board in the last round."""
        self._outcomes[None, fixture.table, winner] += 1  # the fit itself has no use for the deal
        for name in fixture.table:
            self._games[name] += 1
            self._undecided[name] += winner is None
        self._finished.update(finished)
        self._next_number = max(self._next_number, fixture.number + 1)

    def next_pass(self, most: int) -> list[Fixture]:
        """Up to `most` games. There are none if no more can be learnt."""
        finishers = [n for n in self._names if n in self._finished or self._undecided[n] < CHANCES]
        if not finishers:
            return []
        estimate = Estimate({*self._names, *self._games}, self._outcomes)
        fewest = min(self._games[name] for name in finishers)
        if fewest >= FEWEST_GAMES and self._is_settled(estimate, finishers):
            return []
        # Passes grow as the ratings steady, since each must load the entries and wait for its last
        # game. They are even in length and start, so a shared deal is played from each seat.
        length = 2 * max(1, math.isqrt(fewest) // 2)
        first = self._next_number + self._next_number % 2
        worth = _worth(estimate, finishers, length, derive(self._seed, "pass", first))
        tables = self._best_tables(finishers, worth, length)
        tables += self._tables_for_the_rest(estimate.best_first(finishers)[::-1], tables, length)
        length = min(length, 2 * max(1, most // (2 * len(tables))))  # share out the last games
        return [Fixture(table, first + game) for table in tables for game in range(length)][:most]

    def _is_settled(self, estimate: Estimate, finishers: list[str]) -> bool:
        return all(
            estimate.margin(above, below) <= DEAD_HEAT or estimate.leads(above, below, SURE)
            for above, below in pairwise(estimate.best_first(self._names))
            if above in finishers or below in finishers
        )

    def _best_tables(self, names: list[str], worth: Floats, length: int) -> list[Table]:
        games = np.array([self._games[name] for name in names])
        usual = np.median(games)
        # A table is worth less with an entry that has had more games than usual, so that a late
        # entry's games are spread over several of its neighbours.
        discount = np.minimum(1, (usual + FEWEST_GAMES) / (games + FEWEST_GAMES)) ** 8
        worth = worth * discount * discount[:, None]
        # A table's turn is how many passes its less busy entry is ahead of the least busy of all.
        # From turn 2 on it must wait, which is how a late entry catches up.
        ahead = ((games - games.min()) // length).tolist()
        candidates = sorted(
            (turn, -value, one, other)
            for one, row in enumerate(worth.tolist())
            for other, value in enumerate(row[:one])
            if (turn := min(ahead[one], ahead[other])) < 2
        )
        seats = np.clip((usual - games) // length, 1, MOST_TABLES).tolist()
        tables: list[Table] = []
        for _, _, one, other in candidates:
            if seats[one] and seats[other]:
                seats[one] -= 1
                seats[other] -= 1
                tables.append((names[other], names[one]))
        return tables

    def _tables_for_the_rest(
        self, weakest_first: list[str], others: list[Table], length: int
    ) -> list[Table]:
        """Tables at which those that never finish, while they are behind, meet the finishers.

        These tell little, so there are no more of them than of the `others`.
        """
        games = self._games + Counter(name for table in others for name in table * length)
        # A lone finisher has no other table, so it goes on playing these until its lead is sure.
        usual = statistics.median(games[name] for name in weakest_first) if others else math.inf
        behind = [n for n in self._names if n not in weakest_first and games[n] < usual]
        seats = sorted(behind, key=games.__getitem__) * 2  # two tables each, to catch up
        pairs = zip(seats, sorted(weakest_first, key=games.__getitem__), strict=False)
        return [tuple(sorted(pair)) for pair in pairs][: max(1, len(others))]


def _worth(estimate: Estimate, names: list[str], games: int, seed: int) -> Floats:
    """For each two entries, how much `games` between them would narrow the leads that are in doubt.

    Games at a table narrow its own lead, and every other lead that is correlated with that one.
    Adding up those gains is known in the design of experiments as L-optimality. Simply pairing
    neighbours in the order of their ratings needs more games, most of all in a large field.
    """
    strengths, covariance = estimate.of(names)
    lead = strengths[:, None] - strengths
    variance = _of_differences(covariance) + np.eye(len(names))  # the 1s avoid dividing by zero
    # A lead is in doubt as far as it may be zero, so its weight is its normal density there.
    doubt = np.exp(-(lead**2) / (2 * variance)) / np.sqrt(variance)
    # For each table, the sum over all leads of (doubt) x (covariance with the table's lead)².
    weights = np.diag(doubt.sum(axis=1)) - doubt
    reach = _of_differences(covariance @ weights @ covariance)
    # An even game tells most. An uncertain lead makes an upset likelier than its fitted value does.
    upset = 1 / (1 + np.exp(np.abs(lead) / np.sqrt(1 + variance * np.pi / 8)))
    information = games * upset * (1 - upset)
    worth = reach * information / (1 + information * variance)
    # Luck breaks ties, and keeps anyone from working out what result would bring which rival.
    luck = np.random.default_rng(seed).lognormal(sigma=0.3, size=worth.shape)
    return np.asarray(np.maximum(worth, 1e-12) * luck)


def _of_differences(covariance: Floats) -> Floats:
    """The variance of each strength less each other."""
    own = covariance.diagonal()
    return np.asarray(own[:, None] + own - 2 * covariance)
