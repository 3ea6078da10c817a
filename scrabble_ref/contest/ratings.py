"""Ratings from a Bradley-Terry (Luce) fit, with profile-likelihood intervals.

A player of strength s wins at a table with probability exp(s) / the sum of exp(s) there. The
fit is of all games at once, so their order cannot matter. It minimises the negative
log-likelihood (NLL).

Games on deals of their own are independent, so the likelihood alone gives their intervals. Games
on the same deal share some luck. For those, leaving out each deal in turn (a jackknife) shows how
much wider or narrower an interval should be.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrabble_ref.store.fixture import Table

ELO = 400 / math.log(10)
PENALTY = 0.02
"""Times the sum of squared strengths. It keeps an unbeaten player's rating finite."""
NORMAL = 1.96

Floats = NDArray[np.float64]
Outcome = tuple[int | None, Table, str | None]
"""A deal, a table, and who won there. The deal is None if no other game can have it."""
_DEALS_AT_ONCE = 4096
"""Bounds the memory of the jackknife, which has a number for each deal and player."""


class Rating(NamedTuple):
    name: str
    rating: float
    low: float
    high: float
    tied_with_next: bool
    """The 95% interval of its lead over the next player includes zero."""


def rate(outcomes: Mapping[Outcome, int]) -> list[Rating]:
    """Best first, centred on 0. `outcomes` counts how often each came about.

    Only those who have been in a game with a winner are rated. Of the rest, nothing is known.
    """
    decided = {table for (_, table, winner), n in outcomes.items() if n and winner is not None}
    names = sorted({name for table in decided for name in table})
    if not names:
        return []
    fit = _Fit(_Games(names, outcomes))
    shared = _SharedLuck(
        fit, _Games(names, {o: n for o, n in outcomes.items() if o[0] is not None})
    )
    strengths, player = fit.strengths, np.eye(len(names))

    def interval_of(weights: Floats) -> _ProfileInterval:
        return _ProfileInterval(fit, weights, shared.threshold(weights))

    order = sorted(range(len(names)), key=lambda at: -round(float(strengths[at]), 6))
    ratings = []
    for at, below in zip(order, [*order[1:], None], strict=True):
        interval = interval_of(player[at] - 1 / len(names))
        tied = below is not None and interval_of(player[at] - player[below]).contains(
            strengths[below] - strengths[at]
        )
        rating, low, high = (
            ELO * float(strengths[at] + shift)
            for shift in (0, interval.limit(-1), interval.limit(1))
        )
        ratings.append(Rating(names[at], rating, low, high, tied))
    return ratings


class Estimate:
    """The fit without its intervals, which is quick. It takes the games to be independent."""

    def __init__(self, names: Collection[str], outcomes: Mapping[Outcome, int]) -> None:
        self._place = {name: at for at, name in enumerate(sorted(names))}
        self._fit = _Fit(_Games(list(self._place), outcomes))

    def of(self, names: Sequence[str]) -> tuple[Floats, Floats]:
        """These players' strengths, and the covariance of those."""
        places = [self._place[name] for name in names]
        covariance = self._fit.covariance[np.ix_(places, places)]
        return self._fit.strengths[places], covariance.astype(np.float64)

    def best_first(self, names: Collection[str]) -> list[str]:
        return sorted(names, key=lambda name: -self._fit.strengths[self._place[name]])

    def margin(self, above: str, below: str) -> float:
        """Half the width of the lead's 95% interval, if that is narrow."""
        lead = self._lead(above, below)
        return NORMAL * math.sqrt(lead @ self._fit.covariance @ lead)

    def leads(self, above: str, below: str, errors: float) -> bool:
        """Whether the lead is as sure as one of this many standard errors."""
        lead = self._lead(above, below)
        interval = _ProfileInterval(self._fit, lead, threshold=errors**2 / 2)
        return not interval.contains(-float(lead @ self._fit.strengths))

    def _lead(self, above: str, below: str) -> Floats:
        weights = np.zeros(len(self._place))
        weights[[self._place[above], self._place[below]]] = 1, -1
        return weights


class _Games:
    """The decided games as arrays. `seats[s, t]` is the player in seat `s` of table `t`."""

    def __init__(self, names: Sequence[str], outcomes: Mapping[Outcome, int]) -> None:
        decided = {key: count for key, count in outcomes.items() if key[2] is not None and count}
        player = {name: at for at, name in enumerate(names)}
        tables = {table: at for at, table in enumerate(sorted({key[1] for key in decided}))}
        deals = {deal: at for at, deal in enumerate(sorted({key[0] or 0 for key in decided}))}
        self.players, self.deals = len(names), len(deals)
        seats = [[player[name] for name in table] for table in tables]
        self.seats = np.array(seats or np.empty((0, 2)), dtype=np.intp).T.copy()
        rows = [
            (deals[deal or 0], tables[table], player[winner], count)
            for (deal, table, winner), count in decided.items()
            if winner is not None
        ]
        columns = np.array(rows, dtype=np.intp).reshape(-1, 4).T
        # Sorted by deal and the rest, so that not even rounding depends on the order of the games.
        self._deal, self._table, self._winner, self._count = columns[:, np.lexsort(columns[::-1])]
        self._at_table = _totals(self._table, self._count, len(tables))
        self._wins = _totals(self._winner, self._count, self.players)

    def negative_log_likelihood(self, strengths: Floats) -> tuple[float, Floats]:
        """The NLL, with the penalty, and its gradient."""
        chance, log_total = self._chances(strengths)
        value = self._at_table @ log_total + (PENALTY * strengths - self._wins) @ strengths
        expected = _totals(self.seats, self._at_table * chance, self.players)
        return float(value), expected - self._wins + 2 * PENALTY * strengths

    def hessian(self, strengths: Floats) -> Floats:
        size, chance = self.players, self._chances(strengths)[0]
        expected = self._at_table * chance
        shared = _totals(
            self.seats[:, None] * size + self.seats, expected[:, None] * chance, size**2
        )
        own = _totals(self.seats, expected, size) + 2 * PENALTY
        return np.diag(own) - shared.reshape(size, size)

    def residuals(self, strengths: Floats) -> Iterator[Floats]:
        """For each deal and player, the wins less the wins expected. Some deals at a time."""
        chances = self._chances(strengths)[0]
        for first in range(0, self.deals, _DEALS_AT_ONCE):
            deals = min(_DEALS_AT_ONCE, self.deals - first)
            part = slice(*np.searchsorted(self._deal, [first, first + deals]))
            row, size = (self._deal[part] - first) * self.players, deals * self.players
            table, count = self._table[part], self._count[part]
            residuals = _totals(row + self._winner[part], count, size)
            residuals -= _totals(row + self.seats[:, table], count * chances[:, table], size)
            yield residuals.reshape(deals, self.players)

    def _chances(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Each seat's chance of winning, and the log of each table's total odds."""
        seated = strengths[self.seats]
        best = seated.max(axis=0)
        odds = np.exp(seated - best)
        total = odds.sum(axis=0)
        return odds / total, best + np.log(total)


class _Fit:
    """The most likely strengths, by Newton's method, and how far luck could move them."""

    def __init__(self, games: _Games) -> None:
        strengths = np.zeros(games.players)
        for _ in range(200):
            _, gradient = games.negative_log_likelihood(strengths)
            step = np.linalg.solve(games.hessian(strengths), gradient)
            if np.abs(step).max() < 1e-9:
                break
            strengths -= _damped(step)
        self.games, self.strengths = games, strengths
        self.nll = games.negative_log_likelihood(strengths)[0]
        self.covariance = np.linalg.inv(games.hessian(strengths))
        """As it would be if every game were independent."""


class _SharedLuck:
    """How far the NLL may rise within an interval, given the `games` that may share a deal."""

    def __init__(self, fit: _Fit, games: _Games) -> None:
        self._covariance = fit.covariance
        size = games.players
        self._expected = games.hessian(fit.strengths) - 2 * PENALTY * np.eye(size)
        """The covariance of their residuals, if they were independent."""
        self._seen, total, deals = np.zeros((size, size)), np.zeros(size), np.zeros(size)
        """The same, from how the residuals vary from deal to deal."""
        for residuals in games.residuals(fit.strengths):
            self._seen += residuals.T @ residuals
            total += residuals.sum(axis=0)
            deals += (residuals != 0).sum(axis=0)
        self._freedom = float(np.median(deals[deals > 0])) - 1 if deals.any() else 0.0
        """Degrees of freedom: one fewer than the deals that a typical player has had."""
        if self._freedom:
            self._seen -= np.outer(total, total) / games.deals
            self._seen *= games.deals / (games.deals - 1)

    def threshold(self, weights: Floats) -> float:
        """For a weighted sum of the strengths. Independent games allow NORMAL² / 2.

        That is scaled by the variance which the deals show. They show little when they or the
        upsets are few, and then count for less: an unbeaten player is unbeaten on every deal.
        """
        if self._freedom < 1:
            return NORMAL**2 / 2
        direction = self._covariance @ weights
        variance = float(weights @ direction)
        seen = _student(self._freedom) ** 2 * float(direction @ self._seen @ direction)
        expected = NORMAL**2 * float(direction @ self._expected @ direction)
        trust = 1 / (1 + 1 / self._freedom + variance)
        return (NORMAL**2 + trust * (seen - expected) / variance) / 2


class _ProfileInterval:
    """How far a weighted sum of the strengths may be from its fitted value, at 95%.

    The sum is shifted and held there while the strengths are fitted again. The interval holds
    every shift that raises the NLL by no more than a threshold.
    """

    def __init__(self, fit: _Fit, weights: Floats, threshold: float) -> None:
        self._fit, self._weights = fit, weights
        direction = fit.covariance @ weights
        self._variance = float(weights @ direction)
        self._path = direction / self._variance
        """How all the strengths follow, to first order, when the sum is shifted by 1."""
        self._threshold = threshold

    def contains(self, shift: float) -> bool:
        return self._excess(shift)[0] <= 0

    def limit(self, side: int) -> float:
        """The end of the interval. The NLL is convex, so Newton's method stays on this side."""
        shift = side * math.sqrt(2 * self._threshold * self._variance)
        for _ in range(50):
            excess, slope = self._excess(shift)
            shift -= excess / slope
            if abs(excess / slope) < 0.01 * abs(shift):
                break
        return shift

    def _excess(self, shift: float) -> tuple[float, float]:
        """How far the NLL is over the threshold after a refit at this shift, and its slope."""
        fit, weights = self._fit, self._weights
        strengths = fit.strengths + shift * self._path
        for _ in range(50):
            nll, gradient = fit.games.negative_log_likelihood(strengths)
            slope = float(gradient @ self._path)
            projected = gradient - slope * weights
            # Only in a lopsided field is the path so far off that a refit is worth its cost.
            if projected @ fit.covariance @ projected < 0.02 * self._threshold:
                break
            hessian = fit.games.hessian(strengths)
            step, direction = np.linalg.solve(hessian, np.stack([projected, weights], axis=1)).T
            strengths -= _damped(step - direction * (weights @ step) / (weights @ direction))
        return nll - fit.nll - self._threshold, slope


def _damped(step: NDArray[np.floating[Any]]) -> Floats:
    """A long Newton step would overshoot."""
    longest = float(np.abs(step).max())
    return step.astype(np.float64) * (math.log1p(longest) / longest if longest else 1)


def _student(freedom: float) -> float:
    """The 97.5% point of Student's t, by its Cornish-Fisher series."""
    return NORMAL + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3 + 1.59 / freedom**4


def _totals(places: NDArray[np.intp], values: Floats, size: int) -> Floats:
    return np.bincount(places.ravel(), values.ravel(), size).astype(np.float64)
