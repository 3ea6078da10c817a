"""Why a player ran out of time.

A round that times out looks the same whether the player needed a moment more or would never have
finished. So one such deal is played again with more time, to see what the player does with it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from scrabble_ref.entries.entry import Entry
from scrabble_ref.game import events
from scrabble_ref.game.attempts import Attempt
from scrabble_ref.game.rules import Rules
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


@dataclass
class _RoundEnded(Exception):
    """Raised by the observer, to call off the rest of the game."""

    event: events.Go | events.Stalled
    took: float


def cause_of_timeouts(
    entry: Entry,
    games: Mapping[int, list[Attempt]],
    rules: Rules,
    make_referee: Callable[..., Referee],
    *,
    setup_time: float,
    lag: float,
) -> TimeoutCause:
    """`games` are by seed, and hold a timeout. `lag` is the longest that a tile lay untaken."""
    seed, attempt = _clearest_timeout(games)
    limit = max(MORE_TIME * rules.round_timeout, LEAST_TIME)
    generous = replace(rules, round_timeout=limit, setup_time=rules.setup_time + 2 * setup_time)
    with make_referee(rules=generous) as referee:
        ended = _play_until(referee, entry, seed, attempt.round)
    if isinstance(ended.event, events.Stalled) and ended.event.reason == "timeout":
        # One that goes on taking tiles is alive, and only never says that it has given up.
        return TimeoutCause("stuck" if lag >= rules.round_timeout else "no_pass", attempt, limit)
    if setup_time > rules.setup_time and ended.took < rules.round_timeout:
        return TimeoutCause("late_start", attempt, ended.took)
    solved = isinstance(ended.event, events.Go)
    return TimeoutCause("slow" if solved else "slow_to_pass", attempt, ended.took)


def _clearest_timeout(games: Mapping[int, list[Attempt]]) -> tuple[int, Attempt]:
    """A game's first, as later ones may follow from it; of those, a small rack with a board."""
    firsts: dict[int, Attempt] = {}
    for seed, attempts in games.items():
        for attempt in attempts:
            if attempt.outcome == "timeout":
                firsts.setdefault(seed, attempt)
    return min(firsts.items(), key=lambda first: (not first[1].solvable, first[1].round))


def _play_until(referee: Referee, entry: Entry, seed: int, round: int) -> _RoundEnded:
    began = 0.0

    def observe(event: events.Event) -> None:
        nonlocal began
        if isinstance(event, events.Dealt):
            began = event.time
        elif isinstance(event, (events.Go, events.Stalled)) and event.round == round:
            raise _RoundEnded(event, event.time - began)

    try:
        referee.play([entry], seed=seed, on_event=observe)
    except _RoundEnded as ended:
        return ended
    raise AssertionError("every round ends in a go or a stall")
