"""From what was measured of one entry to its mark, with the reason for each point that it lost.

`grade` and `check` both mark with this. A part that cannot be told has None for its points, and
then so has the mark: nobody passes or fails for want of a measurement.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scrabble_ref.formatting import count, duration, number, percent
from scrabble_ref.game.attempts import Attempt, median_time, solved_share
from scrabble_ref.races.findings import Exploration
from scrabble_ref.store.points import Points

CONCURRENCY = "concurrency"

_UNFINISHED = None, "This has not been measured yet."
_LOSSES = {
    "illegal": "It handed in an illegal board for {}.",
    "passed": "It passed on {}.",
    "timeout": "It ran out of time on {}.",
    "left": "It never tried {}, as it had a fault or returned early.",
}

_Share = tuple[float | None, str]
"""Of a part's points, and why."""


@dataclass(frozen=True)
class Against:
    """An entry's games against one rival. The rates are of the games that had a winner."""

    rival: str
    win_rate: float | None
    low: float | None
    high: float | None
    wins: int
    losses: int
    no_winner: int

    @classmethod
    def of(cls, name: str, rival: str, winners: Counter[str | None]) -> "Against":
        wins, decided = winners[name], winners.total() - winners[None]
        if not decided:
            return cls(rival, None, None, None, 0, 0, winners[None])
        low, high = wilson_interval(wins, decided)
        return cls(rival, wins / decided, low, high, wins, decided - wins, winners[None])

    def __str__(self) -> str:
        if self.win_rate is None:
            return "no winner" if self.no_winner else "-"
        return f"{self.win_rate:.0%} ({self.low:.0%} to {self.high:.0%})"


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays honest for few games and for a rate of 0 or 1."""
    z = 1.96
    middle = wins + z**2 / 2
    margin = z * math.sqrt(wins * (games - wins) / games + z**2 / 4)
    low, high = (round((middle + side) / (games + z**2), 9) for side in (-margin, margin))
    return low + 0.0, high  # the sum turns -0.0 into 0.0


@dataclass(frozen=True)
class Evidence:
    """What is None, or is not there, has not been measured in full."""

    is_set_aside: bool = False
    alone: Sequence[Attempt] | None = None
    races: Exploration | None = None
    against: Mapping[str, Against] = field(default_factory=dict)
    decision: bool | None = None
    """The organiser's word on the points for concurrency, which overrules the race finder."""


class Part(NamedTuple):
    name: str
    points: float | None
    out_of: float
    feedback: str

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    def __str__(self) -> str:
        return f"{number(self.points)} of {number(self.out_of)}"


@dataclass(frozen=True)
class Mark:
    parts: tuple[Part, ...]

    @property
    def points(self) -> float | None:
        return None if self.open_parts else self.so_far

    @property
    def so_far(self) -> float:
        return round(sum(part.points or 0.0 for part in self.parts), 2)

    @property
    def open_parts(self) -> list[Part]:
        return [part for part in self.parts if part.points is None]

    def to_dict(self) -> dict[str, object]:
        return {"mark": self.points, "parts": [part._asdict() for part in self.parts]}

    def __str__(self) -> str:
        text = f"{number(self.so_far)} of {number(sum(part.out_of for part in self.parts))}"
        still_open = sum(part.out_of for part in self.open_parts)
        return f"{text} so far, with {number(still_open)} still open" if still_open else text


def mark_of(evidence: Evidence, points: Points) -> Mark:
    """Each part is rounded by itself, so that the parts add up to the mark."""
    parts = []
    for name, worth, (share, feedback) in _shares(evidence, points):
        if evidence.is_set_aside:
            share, feedback = 0.0, "It was set aside, so it could not play."
        if worth:
            earned = None if share is None else round(worth * share, 2)
            parts.append(Part(name, earned, worth, feedback))
    return Mark(tuple(parts))


def _shares(evidence: Evidence, points: Points) -> Iterator[tuple[str, float, _Share]]:
    solved = _solved(evidence.alone)
    yield "solved", points.solved, solved
    yield CONCURRENCY, points.concurrency, _concurrency(evidence)
    if points.speed_target:
        yield "speed", points.speed, _as_far_as(solved, _speed(evidence.alone, points.speed_target))
    for rival, worth in points.against.items():
        yield f"against {rival}", worth, _as_far_as(solved, _wins(evidence.against.get(rival)))


def _solved(alone: Sequence[Attempt] | None) -> _Share:
    if alone is None:
        return _UNFINISHED
    if (share := solved_share(alone)) is None:
        return None, "No rack had a board, so there was nothing to solve."
    racks = [attempt for attempt in alone if attempt.solvable]
    lost = Counter("illegal" if a.was_illegal else a.outcome for a in racks if not a.solved)
    solved = f"It solved {len(racks) - lost.total():,} of {count(len(racks), 'solvable rack')}."
    losses = (text.format(count(lost[why], "rack")) for why, text in _LOSSES.items() if lost[why])
    return share, " ".join([solved, *losses])


def _concurrency(evidence: Evidence) -> _Share:
    races = evidence.races
    if evidence.alone is None or races is None:
        return _UNFINISHED
    if evidence.decision is not None:
        verb = "gave" if evidence.decision else "withheld"
        return float(
            evidence.decision
        ), f"The organiser {verb} these points by their own judgement."
    if not any(attempt.solved for attempt in evidence.alone):
        return 0.0, "It solved no rack, and these points are for threads in a player that does."
    if races.failures:
        return 0.0, f"The race finder found: {', '.join(found.kind for found in races.failures)}."
    if races.inconclusive:
        return (
            None,
            f"The race finder could not tell, so the organiser decides. {races.inconclusive}",
        )
    if not races.threads:
        return 0.0, "It has no thread of its own, as far as the race finder can see."
    tried = count(races.schedules, "schedule")
    return 1.0, f"It has threads of its own, solves racks, and showed no race in {tried}."


def _speed(alone: Sequence[Attempt] | None, target: float) -> _Share:
    """By the time, as an entry could raise its speed-up by dawdling on one core."""
    if (time := median_time(alone or ())) is None:
        return 0.0, "It finished no board."
    pace = target / max(time, target)
    verdict = "is within" if pace == 1 else f"earns {percent(pace)} against"
    return (
        pace,
        f"Its median of {duration(time)} a board {verdict} the target of {duration(target)}.",
    )


def _as_far_as(solved: _Share, earned: _Share) -> _Share:
    """Or it would pay to solve only the quick racks, and one lucky win could earn everything."""
    (share, why), (rate, feedback) = solved, earned
    if share is None or rate is None:
        return None, why if share is None else feedback
    if rate and share < 1:
        feedback += f" That counts for the {percent(share)} of the racks that it solved alone."
    return share * rate, feedback


def _wins(against: Against | None) -> _Share:
    if against is None:
        return None, "It has not played its games against this rival."
    if against.win_rate is None:
        return 0.0, f"None of its {count(against.no_winner, 'game')} had a winner."
    decided = count(against.wins + against.losses, "game")
    return against.win_rate, f"It won {against.wins:,} of the {decided} that had a winner."
