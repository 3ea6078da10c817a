"""Ratings from a Bradley-Terry (Luce) fit, with intervals from resampled deals.

A player of strength s wins at a table with probability exp(s) / the sum of exp(s) there. The
fit is of all games at once, so their order cannot matter.

Resampling sets the size of an interval and the likelihood its shape. Resampling alone would call
an unbeaten player's rating certain, as it is unbeaten in every resample.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrabble_ref.tournament.schedule import Table

ELO = 400 / math.log(10)
PENALTY = 0.02
"""Times the sum of squared strengths. It keeps an unbeaten player's rating finite."""
NORMAL = 1.96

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
    if not names:
        return []
    names = sorted(names)
    games = _Games(names, outcomes)
    fit = _Fit(games)
    strengths, player = fit.strengths, np.eye(len(names))
    # Players with no decided game stay out of the mean, or their doubt would spread to all.
    mean = games.has_played / max(1, games.has_played.sum())
    order = sorted(range(len(names)), key=lambda at: -round(float(strengths[at]), 6))
    ratings = []
    for at, below in zip(order, [*order[1:], None], strict=True):
        doubt = _Doubt(fit, player[at] - mean)
        tied = below is not None and _Doubt(fit, player[at] - player[below]).allows(
            strengths[below] - strengths[at]
        )
        rating, low, high = (
            ELO * float(strengths[at] + shift) for shift in (0, doubt.limit(-1), doubt.limit(1))
        )
        ratings.append(Rating(names[at], rating, low, high, tied))
    return ratings


class _Games:
    """The decided games as arrays. `seats[s, t]` is the player in seat `s` of table `t`."""

    def __init__(self, names: Sequence[str], outcomes: Mapping[Outcome, int]) -> None:
        decided = {key: count for key, count in outcomes.items() if key[2] is not None and count}
        player = {name: at for at, name in enumerate(names)}
        tables = {table: at for at, table in enumerate(sorted({key[1] for key in decided}))}
        deals = {deal: at for at, deal in enumerate(sorted({key[0] for key in decided}))}
        self.players, self.deals = len(names), len(deals)
        seats = [[player[name] for name in table] for table in tables]
        self.seats = np.array(seats or np.empty((0, 2)), dtype=np.intp).T.copy()
        self.has_played = np.bincount(self.seats.ravel(), minlength=self.players) > 0
        rows = [
            (deals[deal], tables[table], player[winner], count)
            for (deal, table, winner), count in decided.items()
            if winner is not None
        ]
        columns = np.array(rows, dtype=np.intp).reshape(-1, 4).T
        # Sorted, so that not even rounding depends on the order of the games.
        self._deal, self._table, self._winner, self._count = columns[:, np.lexsort(columns)]
        self._at_table = _totals(self._table, self._count, len(tables))
        self._wins = _totals(self._winner, self._count, self.players)

    def misfit(self, strengths: Floats) -> tuple[float, Floats]:
        """Minus the penalised log-likelihood, and its gradient."""
        chance, log_total = self._chances(strengths)
        value = self._at_table @ log_total + (PENALTY * strengths - self._wins) @ strengths
        expected = _totals(self.seats, self._at_table * chance, self.players)
        return float(value), expected - self._wins + 2 * PENALTY * strengths

    def curvature(self, strengths: Floats) -> Floats:
        size, chance = self.players, self._chances(strengths)[0]
        expected = self._at_table * chance
        shared = _totals(
            self.seats[:, None] * size + self.seats, expected[:, None] * chance, size**2
        )
        own = _totals(self.seats, expected, size) + 2 * PENALTY
        return np.diag(own) - shared.reshape(size, size)

    def surprises(self, strengths: Floats) -> Floats:
        """For each deal and player, the wins less the wins expected."""
        row, size = self._deal * self.players, self.deals * self.players
        expected = self._count * self._chances(strengths)[0][:, self._table]
        surprise = _totals(row + self._winner, self._count, size)
        surprise -= _totals(row + self.seats[:, self._table], expected, size)
        return surprise.reshape(self.deals, self.players)

    def _chances(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Each seat's chance of winning, and the log of each table's total odds."""
        seated = strengths[self.seats]
        best = seated.max(axis=0)
        odds = np.exp(seated - best)
        total = odds.sum(axis=0)
        return odds / total, best + np.log(total)


class _Fit:
    """The strengths of least misfit, by Newton's method, and how far luck could move them."""

    def __init__(self, games: _Games) -> None:
        strengths = np.zeros(games.players)
        for _ in range(200):
            step = np.linalg.solve(games.curvature(strengths), games.misfit(strengths)[1])
            if np.abs(step).max() < 1e-9:
                break
            strengths -= _damped(step)
        self.games, self.strengths, self.misfit = games, strengths, games.misfit(strengths)[0]
        self.covariance = np.linalg.inv(games.curvature(strengths))
        """As it would be if every game were independent."""
        self.resamples = -games.surprises(strengths) @ self.covariance
        """How the strengths move, to first order, when each deal in turn is left out."""


class _Doubt:
    """How far a weighted sum of the strengths may be from its fitted value, at 95%."""

    def __init__(self, fit: _Fit, weights: Floats) -> None:
        self._fit, self._weights = fit, weights
        pull = fit.covariance @ weights
        self._variance = float(weights @ pull)
        self._path = pull / self._variance
        """How all the strengths follow, to first order, when the sum is shifted by 1."""
        self._allowance = _allowance(fit.resamples @ weights, self._variance)

    def allows(self, shift: float) -> bool:
        return self._excess(shift)[0] <= 0

    def limit(self, side: int) -> float:
        """The furthest shift allowed. The misfit is convex, so Newton's method keeps its side."""
        shift = side * math.sqrt(2 * self._allowance * self._variance)
        for _ in range(50):
            excess, slope = self._excess(shift)
            shift -= excess / slope
            if abs(excess / slope) < 0.01 * abs(shift):
                break
        return shift

    def _excess(self, shift: float) -> tuple[float, float]:
        """The misfit beyond the allowance, and its slope, once the rest have settled again."""
        fit, weights = self._fit, self._weights
        strengths = fit.strengths + shift * self._path
        for _ in range(50):
            misfit, gradient = fit.games.misfit(strengths)
            slope = float(gradient @ self._path)
            strain = gradient - slope * weights
            # Only in a lopsided field is the path so far off that a refit is worth its cost.
            if strain @ fit.covariance @ strain < 0.02 * self._allowance:
                break
            curvature = fit.games.curvature(strengths)
            step, pull = np.linalg.solve(curvature, np.stack([strain, weights], axis=1)).T
            strengths -= _damped(step - pull * (weights @ step) / (weights @ pull))
        return misfit - fit.misfit - self._allowance, slope


def _damped(step: NDArray[np.floating[Any]]) -> Floats:
    """A long Newton step would overshoot."""
    longest = float(np.abs(step).max())
    return step.astype(np.float64) * (math.log1p(longest) / longest if longest else 1)


def _allowance(resamples: Floats, variance: float) -> float:
    """How much more misfit than the least is still within an interval.

    Independent games allow NORMAL² / 2. But luck goes by deal, so that is scaled by the variance
    that the resamples show. They show little when deals or upsets are few, and then count for less.
    """
    deals = len(resamples)
    if deals < 2:
        return NORMAL**2 / 2
    resampled = deals * float(resamples.var(ddof=1))
    trust = 1 / (1 + 1 / (deals - 1) + variance)
    return (trust * _student(deals - 1) ** 2 * resampled / variance + (1 - trust) * NORMAL**2) / 2


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t, by its Cornish-Fisher series."""
    return NORMAL + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3 + 1.59 / freedom**4


def _totals(places: NDArray[np.intp], values: Floats, size: int) -> Floats:
    return np.bincount(places.ravel(), values.ravel(), size).astype(np.float64)
