"""A knockout's bracket. Only its seeds and games are stored, and all else follows from them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from scrabble_ref.game.seeds import derive
from scrabble_ref.store.fixture import Table

REPLAYS = 3
"""How often a drawn game is played again. If all those are drawn too, the match ends."""


@dataclass(frozen=True)
class KnockoutPlan:
    seeds: list[str]
    """The best first."""
    cohorts: list[int]
    """Those of the seeds, which differ once an entry has been changed or replayed."""
    best_of: int
    counted: tuple[int, int]
    """The games behind the standings that it was seeded from, as `Store.counted` gave them."""

    def __post_init__(self) -> None:
        if not 2 <= len(set(self.seeds)) == len(self.seeds):
            raise ValueError("a knockout needs two seeds or more, each of them once")

    @property
    def id(self) -> int:
        """Each of its games has this, so the same draw is never played twice, or changed unseen."""
        draw = json.dumps([self.seeds, self.cohorts, self.best_of])
        return 1 + derive(0, "knockout", draw) % 2**52

    @property
    def rounds(self) -> int:
        return (len(self.seeds) - 1).bit_length()


def first_round(seeds: Sequence[str]) -> list[str | None]:
    """From top to bottom, with None for a bye. The best seeds meet last."""
    places = [0]
    while len(places) < len(seeds):
        places = [each for at in places for each in (at, 2 * len(places) - 1 - at)]
    return [seeds[at] if at < len(seeds) else None for at in places]


@dataclass(frozen=True)
class MatchGame:
    game: int
    """Its id in the database."""
    winner: str | None


@dataclass(frozen=True)
class Match:
    round: int
    """From 1."""
    place: int
    """In its round, from 0 at the top. Byes take up places too."""
    players: list[str]
    """The higher seed first. The `seeds`, from 1, and the `wins` are in the same order."""
    seeds: list[int]
    wins: list[int]
    winner: str | None
    decided_by: Literal["wins", "lead", "seed"] | None
    """It is "lead" or "seed" if draws ended it. This and `winner` are None until it has ended."""
    games: list[MatchGame]

    @property
    def table(self) -> Table:
        return _table(self.players)


def _table(players: Iterable[str]) -> Table:
    return tuple(sorted(players))


def matches_of(plan: KnockoutPlan, games: Mapping[tuple[Table, int], MatchGame]) -> list[Match]:
    """Each match whose players are known, round by round. `games` are by table and number."""
    matches, lines = [], first_round(plan.seeds)
    for round in range(1, plan.rounds + 1):
        pairs, lines = zip(lines[::2], lines[1::2], strict=True), []
        for place, (upper, lower) in enumerate(pairs):
            if upper is not None and lower is not None:
                matches.append(_match(plan, round, place, (upper, lower), games))
                lines.append(matches[-1].winner)
            else:  # a bye in the first round, and later a match that waits for its players
                lines.append(upper if round == 1 else None)
    return matches


def _match(
    plan: KnockoutPlan,
    round: int,
    place: int,
    pair: Sequence[str],
    stored: Mapping[tuple[Table, int], MatchGame],
) -> Match:
    players, games = sorted(pair, key=plan.seeds.index), list[MatchGame]()
    wins, draws = [0, 0], 0
    decided_by: Literal["wins", "lead", "seed"] | None = None
    while decided_by is None and (game := stored.get((_table(pair), len(games)))):
        games.append(game)
        wins = [won + (game.winner == name) for won, name in zip(wins, players, strict=True)]
        draws = 0 if game.winner in players else draws + 1
        if 2 * max(wins) > plan.best_of:
            decided_by = "wins"
        elif draws > REPLAYS:
            decided_by = "seed" if wins[0] == wins[1] else "lead"
    winner = players[wins[1] > wins[0]] if decided_by else None
    seeds = [plan.seeds.index(name) + 1 for name in players]
    return Match(round, place, players, seeds, wins, winner, decided_by, games)
