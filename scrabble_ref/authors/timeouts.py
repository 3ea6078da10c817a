"""Why a player ran out of time.

A round that times out looks the same whether the player needed a moment more or would never have
finished. So one such deal is played again with more time, to see what the player does with it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from scrabble_ref.entries.entry import Entry
from scrabble_ref.game.attempts import Attempt
from scrabble_ref.game.rounds import rounds_of
from scrabble_ref.game.rules import Rules
from scrabble_ref.running.game_spec import GameSpec, Side
from scrabble_ref.running.referee import Referee

MORE_TIME = 4
LEAST_TIME = 1.0
"""The second try gets `MORE_TIME` times the round's time, and at least this many seconds."""


@dataclass(frozen=True)
class TimeoutCause:
    kind: Literal["slow", "slow_to_pass", "no_pass", "stuck", "late_start"]
    attempt: Attempt
    """The timeout that was looked into."""
    seconds: float
    """How long the player needed for that rack or, if it never finished, how long it was given."""


def cause_of_timeouts(
    entry: Entry,
    games: Mapping[int, list[Attempt]],
    rules: Rules,
    referee: Referee,
    setup_time: float,
    lag: float,
) -> TimeoutCause:
    """`games` are by seed, and hold a timeout. `lag` is the longest that a tile lay untaken."""
    seed, attempt = _clearest_timeout(games)
    limit = max(MORE_TIME * rules.round_timeout, LEAST_TIME)
    generous = replace(rules, round_timeout=limit, setup_time=rules.setup_time + 2 * setup_time)
    later = dict.fromkeys(range(attempt.round + 1, len(games[seed]) + 1), 0.0)  # of no interest
    result = referee.run(GameSpec([entry], seed, generous, Side(0, 1, later), unattended=True))
    round = rounds_of(result.events)[attempt.round - 1]
    if round.timed_out:
        # One that goes on taking tiles is alive, and only never says that it has given up.
        return TimeoutCause("stuck" if lag >= rules.round_timeout else "no_pass", attempt, limit)
    took = round.ended - round.began
    if setup_time > rules.setup_time and took < rules.round_timeout:
        return TimeoutCause("late_start", attempt, took)
    return TimeoutCause("slow" if round.go else "slow_to_pass", attempt, took)


def _clearest_timeout(games: Mapping[int, list[Attempt]]) -> tuple[int, Attempt]:
    """A game's first, as later ones may follow from it; of those, a small rack with a board."""
    firsts: dict[int, Attempt] = {}
    for seed, attempts in games.items():
        for attempt in attempts:
            if attempt.outcome == "timeout":
                firsts.setdefault(seed, attempt)
    return min(firsts.items(), key=lambda first: (not first[1].solvable, first[1].round))
