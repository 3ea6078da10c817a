"""A test of whether one player wins more often than another, which may be read after every game.

An ordinary 95% interval is valid for one look. Looked at after every game, it sooner or later
leaves out the truth. This test is made of imagined bets instead. To test the claim "the win rate is
at most r", start with a wealth of 1 and bet on wins, at odds that are fair if the rate is r. If the
claim is true, the chance that the wealth *ever* reaches 40 is at most 1 in 40 (Ville's inequality).
So a claim is rejected while its wealth is 40 or more, and likewise for "at least r" with bets on
losses. The rates that are left form the interval, known as a confidence sequence. The verdict is
whether it leaves out one half.

Each bet is on a pair of games, one from each seat, and is settled after both. So it does not matter
if a seat is lucky, or if both games have the same deal. A game with no winner returns its stake.
"""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Literal

Conclusion = Literal["better", "worse", "undecided"]

ERROR_RATE = 0.05
"""The most that the chance of a wrong interval can be, however often it is read."""
_REJECTING_WEALTH = 2 / ERROR_RATE  # half of the error is allowed on each side
_STAKES = [(step + 0.5) / 10 for step in range(10)]
"""Shares of the wealth to bet each time. The best depends on the unknown lead, so the wealth is
split evenly among them all."""


class SequentialTest:
    def __init__(self) -> None:
        self._pairs: Counter[tuple[int, int]] = Counter()

    def add_pair(self, wins: int, losses: int) -> None:
        """The order of the pairs must be fixed beforehand, or at least not depend on who won."""
        self._pairs[wins, losses] += 1

    @property
    def verdict(self) -> Conclusion:
        if _rejects_at_most(0.5, self._pairs):
            return "better"
        return "worse" if _rejects_at_most(0.5, self._reversed()) else "undecided"

    @property
    def interval(self) -> tuple[float, float]:
        """For the share of wins among the games that have a winner."""
        return _lower_bound(self._pairs), 1 - _lower_bound(self._reversed())

    def _reversed(self) -> dict[tuple[int, int], int]:
        """The same pairs, as the rival sees them."""
        return {(losses, wins): times for (wins, losses), times in self._pairs.items()}


def _rejects_at_most(rate: float, pairs: Mapping[tuple[int, int], int]) -> bool:
    # Half of the stake goes on each game, and a win pays it back 1 / rate times over.
    gains = [((wins / rate - wins - losses) / 2, times) for (wins, losses), times in pairs.items()]
    # As logarithms, because after thousands of games a wealth may not fit in a float.
    logs = [sum(times * math.log1p(stake * gain) for gain, times in gains) for stake in _STAKES]
    most = max(logs)
    mean = sum(math.exp(log - most) for log in logs) / len(logs)
    return most + math.log(mean) >= math.log(_REJECTING_WEALTH)


def _lower_bound(pairs: Mapping[tuple[int, int], int]) -> float:
    """The highest rate that is rejected. A higher rate pays less, so bisection finds it."""
    rejected, kept = 0.0, 1.0
    for _ in range(30):
        middle = (rejected + kept) / 2
        rejected, kept = (middle, kept) if _rejects_at_most(middle, pairs) else (rejected, middle)
    return rejected
